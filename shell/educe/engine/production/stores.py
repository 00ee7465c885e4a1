"""The facts that action rules match (alpha memories), and their indexes."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from operator import indexOf, itemgetter
from typing import Any, TypeVar, cast

from educe.engine.table import gaps, getter
from educe.ir.analysis.binding import Positions
from educe.ir.attributes import Attribute
from educe.types.functions import FAILURES
from educe.types.temporal import TEMPORAL
from educe.types.values import UNKNOWN, Row, Value

T = TypeVar("T")
Fact = tuple[float, Row]
"""A stamp and a row. The stamp is the time of the change that made the fact, plus a fraction that orders the
facts of one change. No two facts of a store share a stamp, so facts compare by age."""
Bucket = list[Fact]
"""Oldest first. It may still list removed facts, but never at its end."""
Index = dict[Value, Any]
"""Keyed by the bare value for one position, and by a tuple for any other number. A unique index has a fact under
each key, and any other a bucket that is not empty."""
Bound = Callable[[Value], bool] | None
"""A test that changes its result at most once as the values of a column rise."""

SMALL = 16
USED: Index = {None: (0, ())}
_ROOM = 2000
_SAMPLE = 200
_SEARCH = 40
"""What starting a search costs, in facts."""


class FactStore:
    __slots__ = (
        "_searched",
        "_snapshots",
        "_statistics",
        "_witnesses",
        "attribute",
        "changed",
        "gap_columns",
        "gaps",
        "has_gaps",
        "indexes",
        "live",
        "on_date",
        "on_new_index",
        "ordered",
        "room",
        "swept_room",
        "undated",
        "unique",
        "used",
    )

    def __init__(self, attribute: Attribute, facts: Sequence[Fact] = ()) -> None:
        self.attribute = attribute
        self.live = dict(zip(map(itemgetter(0), facts), facts, strict=True))
        """By stamp, oldest first."""
        self.indexes: dict[Positions, Index] = {}
        self.ordered: dict[tuple[Positions, int], OrderedIndex] = {}
        self.used: Index = dict(USED) if facts else {}
        """Empty until the store has had a fact. It has the form of an index, so that it can guard a rule."""
        self.unique: dict[Positions, set[Callable[[], None]]] = {}
        """The indexes in which no two facts have shared a key so far, each with whom to tell when that ends."""
        self._snapshots: dict[Positions, tuple[int, Index]] = {}
        self._witnesses: dict[Positions, dict[Value, float]] = {}
        self._searched = 0
        self._statistics: dict[Hashable, tuple[int, int, Any]] = {}
        self.changed = 0
        """The time of its latest change."""
        self.has_gaps = False
        """Whether its rows may have unknown cells, which generated code must then look for."""
        self.gap_columns = 0
        """A bit for each column in which some row has an unknown cell."""
        self.gaps: dict[int, int] = {}
        """How many rows that is, by column."""
        self.on_new_index: Callable[[], None] = lambda: None
        """Also called when an index ceases to be unique, and at the first date."""
        self.undated: Positions = ()
        """The columns that are watched for dates and times, which equal each other by day, until one has had any."""
        self.on_date: Callable[[], None] = lambda: None
        self.room = self.swept_room = _ROOM
        """How many more removed facts the large buckets may list before a sweep, now and just after one."""

    def index(self, positions: Positions) -> Index:
        if positions not in self.indexes:
            facts = self.live.values()
            index = _keyed(positions, facts) if self.seems_unique(positions) else {}
            self.on_new_index()
            if len(index) == len(facts):
                self.unique[positions] = set()
            else:
                self.unique.pop(positions, None)
                index = _grouped(positions, facts)
            self.indexes[positions] = index
        return self.indexes[positions]

    def seems_unique(self, positions: Positions) -> bool:
        """Sure if the index exists, and otherwise a guess that spares making it."""
        if positions in self.indexes:
            return positions in self.unique

        def guess() -> bool:
            rows = list(map(itemgetter(1), islice(self.live.values(), _SAMPLE)))
            return len({*map(getter(positions), rows)}) == len(rows)

        return self.statistic(positions, guess)

    def statistic(self, key: Hashable, measure: Callable[[], T]) -> T:
        """What `measure` gave, until a quarter of the facts may be others."""
        time, size, value = self._statistics.get(key, (0, -1, None))
        if self.changed - time + abs(len(self.live) - size) > size // 4:
            value = measure()
            self._statistics[key] = self.changed, len(self.live), value
        return cast(T, value)

    def has_one_at_most(self, tell: Callable[[], None]) -> bool:
        """If so, `tell` is called when that ends."""
        if len(self.live) <= 1:
            self.index(())
        self.unique.get((), set()).add(tell)
        return () in self.unique

    def widen(self, positions: Positions, facts: Collection[Fact]) -> None:
        """Give a unique index buckets, and enter these facts. It stays the same dictionary."""
        self.on_new_index()
        for tell in self.unique[positions]:
            tell()
        del self.unique[positions]
        index = self.indexes[positions]
        index.update({key: [fact] for key, fact in index.items()})
        _enter(index, positions, facts)

    def ordered_index(self, positions: Positions, column: int) -> OrderedIndex:
        if (positions, column) not in self.ordered:
            index = OrderedIndex(positions, column)
            index.fill(self.live.values())
            self.on_new_index()
            self.ordered[positions, column] = index
        return self.ordered[positions, column]

    def lookup(self, positions: Positions, key: Row) -> list[Fact]:
        found = self.index(positions).get(key[0] if len(key) == 1 else key)
        if found is None:
            return []
        return [found] if positions in self.unique else [fact for fact in found if fact[0] in self.live]

    def snapshot(self, positions: Positions, time: int) -> Index | None:
        """An index of at least the facts as of a time. It has buckets, which may end in removed facts.

        None if an index that is kept up to date would cost less: unless a third of the facts are new since the last.
        """
        taken, index = self._snapshots.get(positions, (-1, {}))
        if taken < min(time, self.changed):
            third = next(islice(reversed(self.live), len(self.live) // 3, None), -1)
            if positions in self.indexes or third < taken + 1:
                self._snapshots.pop(positions, None)
                return None
            index = _grouped(positions, self.live.values())
            self._snapshots[positions] = max(time, self.changed), index
        return index

    def witnesses(self, positions: Positions) -> dict[Value, float]:
        """For some keys, the stamp of a fact that has the key. It may have been removed."""
        return self._witnesses.setdefault(positions, {})

    def find_witness(self, positions: Positions, key: Value) -> bool:
        """Whether a fact has the key. It notes the oldest, which the order of firing leaves for last.

        Once such searches have cost more than an index would have, it makes one.
        """
        if positions in self.indexes or self._searched > 2 * (self.changed + len(self.live)):
            return key in self.index(positions)
        keys = map(getter(positions), map(itemgetter(1), self.live.values()))
        try:
            place = indexOf(keys, key)
        except ValueError:
            self._searched += _SEARCH + len(self.live)
            return False
        self._searched += _SEARCH + place + len(self.live) // 16  # it also steps over what was removed
        self._witnesses[positions][key] = next(islice(self.live, place, None))
        return True

    def watch_for_dates(self, columns: Positions, on_date: Callable[[], None]) -> None:
        self.undated, self.on_date = columns, on_date
        self.look_for_dates(self.live.values())

    def look_for_dates(self, facts: Collection[Fact]) -> None:
        cells = (map(itemgetter(i), map(itemgetter(1), facts)) for i in self.undated)
        if not TEMPORAL.isdisjoint(map(type, chain.from_iterable(cells))):
            self.on_date()
            self.undated = ()
            self.on_new_index()

    def count_gaps(self, row: Row, step: int) -> None:
        """For a row that comes, with a `step` of 1, or goes, with -1."""
        if UNKNOWN in row:
            for column in gaps(row):
                self.gaps[column] = self.gaps.get(column, 0) + step
            self.gap_columns = sum([1 << column for column, count in self.gaps.items() if count])

    # Changes

    def insert(self, facts: list[Fact]) -> None:
        """They are newer than all others, and in order."""
        if facts:
            self.used |= USED
        if self.undated:
            self.look_for_dates(facts)
        self.live.update(zip(map(itemgetter(0), facts), facts, strict=True))
        for positions, index in self.indexes.items():
            if positions in self.unique:
                new = _keyed(positions, facts)
                if len(new) == len(facts) and new.keys().isdisjoint(index.keys()):
                    index |= new
                else:
                    self.widen(positions, facts)
            elif index or len(facts) <= SMALL:
                _enter(index, positions, facts)
            else:
                index.update(_grouped(positions, facts))
        for ordered in self.ordered.values():
            ordered.add_all(facts)

    def delete(self, fact: Fact) -> None:
        del self.live[fact[0]]
        for positions, index in self.indexes.items():
            key = getter(positions)(fact[1])
            if positions in self.unique:
                del index[key]
            elif (bucket := index[key])[-1] is fact:
                self.trim(index, key)
            elif len(bucket) <= SMALL:
                bucket.remove(fact)
            else:
                self.room -= 1  # finding it would cost more than a later sweep
        for ordered in self.ordered.values():
            ordered.remove(fact)

    def trim(self, index: Index, key: Value) -> None:
        """Take the removed facts off the end of a bucket."""
        bucket, live = index[key], self.live
        while bucket and bucket[-1][0] not in live:
            del bucket[-1]
        if not bucket:
            del index[key]

    def sweep(self) -> None:
        """Clear the removed facts out of all buckets. Scans do that too as they go, so this only saves memory."""
        spent, self.swept_room = self.swept_room - self.room, _ROOM + len(self.live) * len(self.indexes)
        if spent <= self.swept_room:  # the store has grown, and a sweep would not pay yet
            self.room = self.swept_room - spent
            return
        self.room = self.swept_room
        live = self.live
        for positions in self.indexes.keys() - self.unique.keys():
            for bucket in self.indexes[positions].values():
                if len(bucket) > SMALL:
                    bucket[:] = [fact for fact in bucket if fact[0] in live]

    def charge(self, tried: int) -> None:
        """A join has tried this many facts. The likely share of removed ones brings the sweep nearer."""
        spent = self.swept_room - self.room
        self.room -= tried * spent // (spent + 2 * self.swept_room)
        if self.room < 0:
            self.sweep()

    def roll_back(self, time: int, removed: list[Fact]) -> None:
        """Return to the facts as of a time. Generated code holds the dictionaries, so they stay the same objects."""
        removed += self.live.values()
        facts = sorted({fact[0]: fact for fact in removed if fact[0] < time + 1}.values())
        self.live.clear()
        self._snapshots.clear()
        for witnesses in self._witnesses.values():
            witnesses.clear()
        for index in self.indexes.values():
            index.clear()
        for ordered in self.ordered.values():
            ordered.clear()
        self.insert(facts)

    # Reading

    def parts(self, bucket: Bucket, below: float) -> Iterator[Bucket]:
        """The facts with a stamp below a bound, newest first and a few at a time. Some may have been removed.

        Often only the first is wanted, so a large bucket is never copied whole. It may change between parts.
        """
        live, size = self.live, 8
        while end := bisect_left(bucket, (below,)):
            start = end - size if end > size else 0
            part, above, below = bucket[start:end], below, bucket[start][0]
            if self.room < self.swept_room:
                part = bucket[start:end] = [fact for fact in part if fact[0] in live]
            part.reverse()
            yield part
            # If the join has used them all up, their memory is free for the facts that it makes next.
            if live.keys().isdisjoint(map(itemgetter(0), part)):
                del bucket[bisect_left(bucket, (below,)) : bisect_left(bucket, (above,))]
            if size < 128:
                size *= 4


def _keyed(positions: Positions, facts: Collection[Fact]) -> Index:
    return dict(zip(map(getter(positions), map(itemgetter(1), facts)), facts, strict=True))


def _grouped(positions: Positions, facts: Collection[Fact]) -> Index:
    """An index of these facts, made without a loop in Python."""
    if not positions:
        return {(): list(facts)} if facts else {}
    index: Index = defaultdict(list)
    buckets = map(index.__getitem__, map(itemgetter(*positions), map(itemgetter(1), facts)))
    deque(map(list.append, buckets, facts), maxlen=0)
    return dict(index)


def _enter(index: Index, positions: Positions, facts: Collection[Fact]) -> None:
    key_of = getter(positions)
    for fact in facts:
        if (key := key_of(fact[1])) in index:
            index[key].append(fact)
        else:
            index[key] = [fact]


class OrderedIndex:
    """For each key, the facts in the order of one column.

    It is searched with the rule's own tests, so it agrees with them on every type. A fact whose value cannot be
    ordered among the others is a candidate in every search, and a search whose test has no value gives None.
    """

    __slots__ = ("column", "key_of", "positions", "sorted", "unordered")

    def __init__(self, positions: Positions, column: int) -> None:
        self.positions = positions
        self.key_of = getter(positions)
        self.column = column
        self.sorted: dict[Value, tuple[list[Value], list[Fact]]] = {}
        self.unordered: dict[Value, dict[float, Fact]] = {}

    def clear(self) -> None:
        self.sorted.clear()
        self.unordered.clear()

    def fill(self, facts: Iterable[Fact]) -> None:
        """Values of the commonest type go in first and in order, so that each is appended."""
        by_type: dict[type, list[Fact]] = {}
        for fact in facts:
            by_type.setdefault(type(fact[1][self.column]), []).append(fact)
        for group in sorted(by_type.values(), key=len, reverse=True):
            with suppress(*FAILURES):
                group = sorted(group, key=lambda fact: fact[1][self.column])
                if not self.sorted and len(group) > 1:
                    for key, same in _grouped(self.positions, group).items():
                        self.sorted[key] = [row[self.column] for _, row in same], same
                    continue
            for fact in group:
                self.add(fact)

    def add_all(self, facts: list[Fact]) -> None:
        if len(facts) > SMALL:
            self.fill(facts)
        else:
            for fact in facts:
                self.add(fact)

    def add(self, fact: Fact) -> None:
        key, value = self.key_of(fact[1]), fact[1][self.column]
        values, facts = self.sorted.get(key) or ([], [])
        try:
            if values and values[-1] < value:  # as times and serial numbers come
                values.append(value)
                facts.append(fact)
                return
            place = bisect_right(values, value) if values else int(value < value)
        except FAILURES:
            self.unordered.setdefault(key, {})[fact[0]] = fact
            return
        if place and facts[place - 1] > fact and values[place - 1] == value:
            place = bisect_left(facts, fact, bisect_left(values, value), place)
        if not values:
            self.sorted[key] = values, facts
        values.insert(place, value)
        facts.insert(place, fact)

    def remove(self, fact: Fact) -> None:
        key, value = self.key_of(fact[1]), fact[1][self.column]
        if key in self.unordered and fact[0] in self.unordered[key]:
            del self.unordered[key][fact[0]]
            if not self.unordered[key]:
                del self.unordered[key]
            return
        values, facts = self.sorted[key]
        place = 0 if facts[0] is fact else bisect_left(values, value)
        if facts[place] is not fact:
            place = bisect_left(facts, fact, place, bisect_right(values, value))
        del values[place], facts[place]
        if not values:
            del self.sorted[key]

    def between(self, key: Value, lower: Bound, upper: Bound, downwards: bool) -> Bucket | None:
        """The facts that may pass both tests, oldest first. None if a scan by age would be quicker.

        `lower` fails for low values and `upper` for high ones. The dearer of the two is tried least often: that
        is `lower` when the search goes `downwards`.
        """
        values, facts = self.sorted.get(key) or ([], [])
        try:
            if downwards:
                end = _end(values, upper)
                start = end - _run(lower, values, end - 1, -1, end)
            else:
                start = bisect_left(values, True, key=lower) if lower else 0
                end = start + _run(upper, values, start, 1, len(values) - start)
        except FAILURES:
            return None
        if end - start > SMALL + len(values) // 8:
            return None
        found = facts[start:end]
        if key in self.unordered:
            found += self.unordered[key].values()
        found.sort()
        return found

    def rising(self, key: Value, lower: Bound = None) -> Iterable[Fact]:
        """The ordered facts, from the first that may pass a test."""
        values, facts = self.sorted.get(key) or ([], [])
        if lower:
            with suppress(*FAILURES):
                return map(facts.__getitem__, range(bisect_left(values, True, key=lower), len(facts)))
        return facts

    def falling(self, key: Value) -> Iterable[Fact]:
        return reversed(self.sorted[key][1]) if key in self.sorted else ()


def _end(values: list[Value], upper: Bound) -> int:
    return bisect_left(values, True, key=lambda value: not upper(value)) if upper else len(values)


def _run(test: Bound, values: list[Value], first: int, step: int, most: int) -> int:
    """How many values pass in a row from `first` on, found by doubling: a short run takes few tests."""
    if test is None:
        return most
    passed, tried = 0, 0
    while tried < most and test(values[first + step * tried]):
        passed, tried = tried + 1, 2 * tried + 1
    if passed >= tried:
        return passed
    return bisect_left(
        range(min(tried, most)), True, passed, key=lambda n: not test(values[first + step * n])
    )
