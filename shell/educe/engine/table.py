"""The rows of one name with arguments, indexed on whatever its readers bind."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from itertools import repeat
from operator import itemgetter

from educe.engine.belief import TRUE, Belief, Match, Summary, absent, believe, certain
from educe.ir.analysis.binding import Positions
from educe.ir.attributes import Attribute, Kind
from educe.types.values import UNKNOWN, Row, Structure, Value

Bucket = dict[Row, None] | tuple[Row, ...]
"""A few rows stand in a tuple, which takes a quarter of the memory and is quicker to read."""
Index = dict[Value, Bucket]
"""Keyed by the bare value for one position, and by a tuple for several."""


_FEW = 6
MOST_UNDECIDED = 1000
"""A blank key that fits more rows gives a `Summary` of them, so that its cost does not grow with the table."""


def getter(positions: Positions) -> Callable[[Row], Value]:
    return itemgetter(*positions) if positions else itemgetter(slice(0))


def gaps(row: Row) -> Positions:
    return tuple(i for i, value in enumerate(row) if value is UNKNOWN)


class Table:
    """Without grades and gaps it is a plain set, and compiled code reads `rows` and the indexes directly.

    Dictionaries stand for sets throughout, so that no order depends on the hash seed.
    """

    __slots__ = (
        "attribute",
        "beliefs",
        "cfs",
        "copies",
        "default",
        "grades",
        "indexes",
        "masks",
        "open",
        "resolve",
        "rowless",
        "rows",
        "width",
    )

    def __init__(self, attribute: Attribute, default: Belief | None = None) -> None:
        self.attribute = attribute
        self.width = attribute.arity + attribute.valued
        self.default = default or absent(attribute)
        self.open = not self.default.crisp or attribute.score and not default
        """Instances that it does not list may hold too."""
        self.rows: dict[Row, int] = {}
        """Every row that has not surely failed, with the time at which it was stated."""
        self.indexes: dict[Positions, tuple[Callable[[Row], Value], Index]] = {}
        self.grades: dict[Row, float] = {}
        """The strengths other than 1."""
        self.masks: dict[Positions, None] = {}
        """Where some row has, or once had, an unknown cell."""
        self.beliefs: dict[Row, Belief] = {}
        self.rowless: dict[Row, None] = {}
        """The instances among `beliefs` that have surely failed, and so have no row."""
        self.resolve: Callable[[Row], Belief] | None = None
        """Works out an instance that only a wildcard covers, since its own answers may rule it out."""
        self.cfs: dict[Row, tuple[float, ...]] = {}
        """For stated rows that are not simply certain: the cf of each statement."""
        self.copies: dict[Row, int] = {}
        """For each row that is stated more than once: how many times. Aggregates and scores count them all."""

    @property
    def crisp(self) -> bool:
        return not (self.grades or self.masks or self.open)

    @property
    def has_gaps(self) -> bool:
        """Whether a match may bind a variable to `UNKNOWN`."""
        return bool(self.masks) or self.default.has_gaps

    @property
    def has_wildcards(self) -> bool:
        """Whether some row stands for many instances."""
        return any(mask[0] < self.attribute.arity for mask in self.masks)

    def copy(self) -> Table:
        twin = Table.__new__(Table)
        for name in Table.__slots__:
            value = getattr(self, name)
            setattr(twin, name, value.copy() if type(value) is dict else value)
        twin.indexes = {}
        return twin

    def index(self, positions: Positions) -> Index:
        if positions not in self.indexes:
            get, index = getter(positions), Index()
            _enter(index, get, self.rows)
            self.indexes[positions] = get, index  # only when whole: other threads may share this table
        return self.indexes[positions][1]

    # Changes

    def add(self, row: Row, time: int = 0) -> None:
        """The row is new. If it has an unknown cell, `note_gaps` must see it too."""
        self.rows[row] = time
        for get, index in self.indexes.values():
            _enter(index, get, (row,))

    def extend(self, rows: dict[Row, int]) -> None:
        self.rows.update(rows)
        for get, index in self.indexes.values():
            _enter(index, get, rows)

    def remove(self, row: Row) -> None:
        del self.rows[row]
        for get, index in self.indexes.values():
            leave(index, get(row), row)

    def note_gaps(self, row: Row) -> None:
        if UNKNOWN in row:
            self.masks[gaps(row)] = None

    def put(self, key: Row, belief: Belief | None) -> list[Row]:
        """Replace what is believed of one instance. Gives the rows that this may have changed."""
        attribute, before = self.attribute, self.beliefs.pop(key, None)
        if belief is not None:
            self.beliefs[key] = belief
            if before is not None and before.same(belief):
                return []
        changed = list(self.lookup(tuple(range(attribute.arity)), key))
        for row in changed:
            self.remove(row)
            self.grades.pop(row, None)
            self.copies.pop(row, None)
        if belief and belief.copies:
            self.copies.update(((*key, *value), count) for value, count in belief.copies.items())
        rows = belief.rows(attribute, key) if belief else []
        self.rowless.pop(key, None)
        if belief and not rows:
            self.rowless[key] = None
        for row, strength in rows:
            self.add(row)
            self.note_gaps(row)
            changed.append(row)
            if strength != 1:
                self.grades[row] = strength
        if (self.open or self.masks) and belief is not before:  # values that no row lists have changed too
            changed.append(attribute.row(key, UNKNOWN))
        return changed

    # Reading

    def lookup(self, positions: Positions, key: Row) -> Collection[Row]:
        """The rows with exactly these values."""
        if len(positions) == self.width:
            return (key,) if key in self.rows else ()
        if not positions:
            return self.rows
        return self.index(positions).get(key[0] if len(key) == 1 else key, ())

    def candidates(self, positions: Positions, key: Row) -> Collection[Row]:
        """The rows with these values, or with unknown cells in their place."""
        if not self.masks:
            return self.lookup(positions, key)
        keys = {key: None}
        for mask in self.masks:
            keys[tuple(UNKNOWN if i in mask else value for i, value in zip(positions, key, strict=True))] = (
                None
            )
        return [row for variant in keys for row in self.lookup(positions, variant)]

    def match(self, positions: Positions, key: Row, skipped: Positions = ()) -> Iterable[Match]:
        """The rows that might have these values, each with its strength. `skipped` is where `_` stands."""
        if UNKNOWN in key:
            return self.match_undecided(positions, key, skipped)
        if not (self.grades or self.masks or self.open):
            return zip(self.lookup(positions, key), repeat(1))
        arity = self.attribute.arity
        if self.attribute.owned and arity in positions and (owner := _owner(key[-1])) is not UNKNOWN:
            if 0 in positions and key[0] != owner:
                return ()
            positions, key = (0, 1), (owner, key[-1])
        if positions[:arity] == tuple(range(arity)):
            belief = self.belief(key[:arity])
            if len(positions) == arity:
                return belief.rows(self.attribute, key)
            return [(key, strength) for _, strength in belief.match((0,), key[arity:])]
        found = self._scan(positions, key, skipped)
        if self.attribute.asked:
            found.append((_filled((UNKNOWN,) * self.width, positions, key), 0))
        return found

    def match_undecided(self, positions: Positions, key: Row, skipped: Positions) -> list[Match]:
        """Where no row can be more than undecided, since the key or a value to compare with is unknown."""
        positions = tuple(i for i, value in zip(positions, key, strict=True) if value is not UNKNOWN)
        key = tuple(value for value in key if value is not UNKNOWN)
        if not self.open and len(self.lookup(positions, key)) > MOST_UNDECIDED:
            return Summary([(_filled((UNKNOWN,) * self.width, positions, key), 0)])
        return [(row, min(strength, 0)) for row, strength in self.match(positions, key, skipped)]

    def _scan(self, positions: Positions, key: Row, skipped: Positions = ()) -> list[Match]:
        found: list[Match] = []
        covered: dict[Row, None] = {}
        arity = self.attribute.arity
        for row in self.candidates(positions, key):
            strength = self.grades.get(row, 1)
            if self.masks and UNKNOWN in row:
                if strength > 0 and any(i not in skipped for i in gaps(row)):
                    strength = 0
                wild, row = UNKNOWN in row[:arity], _filled(row, positions, key)
                if wild and UNKNOWN not in row[:arity] and (self.resolve or row[:arity] in self.beliefs):
                    covered[row[:arity]] = None
                    continue
            found.append((row, strength))
        for instance in covered:  # what is believed of the instance itself counts, and not the wildcard
            if instance not in self.beliefs:
                value = key[-1:] if arity in positions else ()
                found += self.match((*range(arity), arity)[: arity + len(value)], (*instance, *value))
        return found

    def belief(self, key: Row) -> Belief:
        if (belief := self.beliefs.get(key)) is not None:
            return belief
        if self.resolve and UNKNOWN not in key:
            return self.resolve(key)
        attribute, positions = self.attribute, tuple(range(len(key)))
        if self.masks or UNKNOWN in key:
            strengths: dict[Value, float] = {}
            for row, strength in self.match(positions, key) if UNKNOWN in key else self._scan(positions, key):
                value = attribute.value_in(row)
                strengths[value] = max(strength, strengths.get(value, -1))
            if not strengths and not (attribute.score and UNKNOWN in key):
                return self.default
            rest = strengths.pop(UNKNOWN, -1)
            return believe(attribute, strengths, 0 if self.open else rest)
        rows = self.lookup(positions, key)
        if not rows:
            return self.default
        if attribute.kind is Kind.MULTI:
            return Belief(Kind.MULTI, {row[-1]: 1 for row in rows})
        return certain(next(iter(rows))[-1]) if attribute.valued else TRUE

    def test(self, row: Row) -> float:
        if self.grades or self.masks or self.open or UNKNOWN in row:
            if self.attribute.owned and row[0] is not UNKNOWN and _owner(row[1]) not in (row[0], UNKNOWN):
                return -1
            return self.belief(row[:-1]).test(row[-1]) if self.attribute.valued else self.belief(row).truth
        return 1 if row in self.rows else -1

    def weighed(self, positions: Positions | None, key: Row) -> dict[Row, Belief]:
        """At least those instances with these values whose evidence had to be weighed."""
        return self.beliefs

    def holds(self, row: Row) -> bool:
        return row in self.rows and self.grades.get(row, 1) > 0


def _owner(member: Value) -> Value:
    """A member of a nested list is in its own owner's list alone, however open the other lists are."""
    return member.arguments[0] if type(member) is Structure and member.arguments else UNKNOWN


def _enter(index: Index, get: Callable[[Row], Value], rows: Collection[Row]) -> None:
    for row in rows:
        key = get(row)
        bucket = index.get(key)
        if bucket is None:
            index[key] = (row,)
        elif type(bucket) is dict:
            bucket[row] = None
        else:
            index[key] = grown(bucket, row)


def grown(bucket: Bucket, row: Row) -> Bucket:
    rows = (*bucket, row)
    return rows if len(rows) <= _FEW else dict.fromkeys(rows)


def leave(index: Index, key: Value, row: Row) -> None:
    bucket = index[key]
    if len(bucket) == 1:
        del index[key]
    elif isinstance(bucket, dict):
        del bucket[row]
    else:
        place = bucket.index(row)
        index[key] = bucket[:place] + bucket[place + 1 :]


def _filled(row: Row, positions: Positions, key: Row) -> Row:
    cells = list(row)
    for i, value in zip(positions, key, strict=True):
        cells[i] = value
    return tuple(cells)
