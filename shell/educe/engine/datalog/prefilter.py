"""A semi-join prefilter: narrows the rows that a rule starts from, by work that many rules can share.

Sorted rows give each rule its range, and a set of a partner's keys gives it a semi-join. The rule still makes
all its own tests, so a prefilter may let any row through.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from operator import itemgetter
from typing import NamedTuple

from educe.engine.table import Table, getter
from educe.ir import program as p
from educe.ir.analysis.binding import Positions
from educe.types.values import NUMBERS, Row, Value, is_number

_WORTH_SORTING = 100


class Bounds(NamedTuple):
    column: int
    low: Value
    high: Value


class Partner(NamedTuple):
    """Another atom of the rule, which has constants."""

    slot: int
    positions: Positions
    key: Value
    """Its constants, as an index has them."""
    shared: int
    """Its position that holds the variable in `column` of the first atom."""
    column: int


class Filter(NamedTuple):
    """What the rows of one atom of a rule must pass."""

    bounds: Bounds | None
    partners: list[Partner]


class Prefilter:
    """Lasts for one pass over tables that do not change meanwhile."""

    def __init__(self, state: Sequence[Table]) -> None:
        self.state = state
        self._sorted: dict[tuple[int, int], tuple[list[Row], list[Value]] | None] = {}
        self._seen: dict[tuple[int, int], Collection[Row]] = {}
        """By the identity of a set of rows, which is kept alive so that no other object takes that identity."""
        self._keys: dict[tuple[int, Positions, int], dict[Value, set[Value]]] = {}
        self._passed: Counter[tuple[int, Positions, int]] = Counter()

    def narrow(self, rows: Collection[Row], row_filter: Filter) -> Collection[Row]:
        if row_filter.bounds and len(rows) >= _WORTH_SORTING:
            rows = self._within(rows, row_filter.bounds)
        for slot, positions, key, shared, column in row_filter.partners:
            if (keys := self._keys_of((slot, positions, shared), len(rows))) is not None:
                wanted = keys.get(key, ())
                rows = [row for row in rows if row[column] in wanted]
        return rows

    def _within(self, rows: Collection[Row], bounds: Bounds) -> Collection[Row]:
        column, low, high = bounds
        key = id(rows), column
        if key not in self._seen:  # the first rule to ask is better off with a plain scan
            self._seen[key] = rows
            return rows
        if key not in self._sorted:
            self._sorted[key] = _in_order(rows, column)
        if (found := self._sorted[key]) is None:
            return rows
        ordered, values = found
        start = 0 if low is None else bisect_left(values, low)
        return ordered[start : None if high is None else bisect_right(values, high)]

    def _keys_of(self, view: tuple[int, Positions, int], count: int) -> dict[Value, set[Value]] | None:
        """A partner's values by its constants, once enough rows have come to pay for reading it whole."""
        if view not in self._keys:
            slot, positions, shared = view
            rows = self.state[slot].rows
            self._passed[view] += count
            if self._passed[view] < len(rows):
                return None
            keys = self._keys[view] = defaultdict(set)
            for key, row in zip(map(getter(positions), rows), rows, strict=True):
                keys[key].add(row[shared])
        return self._keys[view]


def _in_order(rows: Collection[Row], column: int) -> tuple[list[Row], list[Value]] | None:
    """The rows and their values in a column, if all are numbers."""
    value_in = itemgetter(column)
    if not NUMBERS.issuperset(map(type, map(value_in, rows))):
        return None
    ordered = sorted(rows, key=value_in)
    return ordered, list(map(value_in, ordered))


def filter_of(atom: p.Atom, partners: Iterable[p.Atom], tests: Iterable[p.Condition]) -> Filter:
    """`partners` are the rule's other atoms over plain tables."""
    columns = {part.name: i for i, part in enumerate(atom.parts) if type(part) is p.Var}
    found = []
    for partner in partners:
        positions, key = p.constants_of(partner)
        for shared, part in enumerate(partner.parts if positions else ()):
            if type(part) is p.Var and part.name in columns:
                slot, column = partner.attribute.slot, columns[part.name]
                found.append(Partner(slot, positions, key if key[1:] else key[0], shared, column))
                break
    return Filter(_bounds(columns, tests), found)


def _bounds(columns: dict[str, int], tests: Iterable[p.Condition]) -> Bounds | None:
    """One of the columns, with the least and greatest number that the tests allow there."""
    lows: dict[int, Value] = {}
    highs: dict[int, Value] = {}
    for test in tests:
        if type(test) is p.Compare and test.operator != "!=":
            less, greater = (test.left, test.right) if "<" in test.operator else (test.right, test.left)
            for side, limit, ends in ((less, greater, highs), (greater, less, lows)):
                if type(side) is p.Var and side.name in columns:
                    if type(limit) is p.Const and is_number(limit.value):
                        ends[columns[side.name]] = limit.value
    column = min(lows.keys() & highs.keys() or lows.keys() | highs.keys(), default=None)
    return None if column is None else Bounds(column, lows.get(column), highs.get(column))
