"""Facts, and the hash and ordered indexes that find them."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from itertools import accumulate, chain
from operator import itemgetter
from typing import Any, Literal

from educe.engine.table import getter
from educe.ir.analysis.binding import Positions
from educe.types.functions import FAILURES
from educe.types.temporal import TEMPORAL
from educe.types.values import Row, Value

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

Order = tuple[Positions, int, int]
"""Of an ordered index: the positions of its key, its column and its reach."""
Wanted = Literal["all", "any", "min", "max"]
"""Which rows a search is for. With `any`, a row may come twice."""
_Sorted = tuple[list[Value], list[Fact], list[Value]]
"""Values in order, their facts, and for each the greatest reach so far."""

SMALL = 16
_NONE: _Sorted = [], [], []


def unique_index(positions: Positions, facts: Collection[Fact]) -> Index:
    return dict(zip(map(getter(positions), map(itemgetter(1), facts)), facts, strict=True))


def grouped(positions: Positions, facts: Collection[Fact]) -> Index:
    """An index of these facts, made without a loop in Python."""
    if not positions:
        return {(): list(facts)} if facts else {}
    index: Index = defaultdict(list)
    buckets = map(index.__getitem__, map(itemgetter(*positions), map(itemgetter(1), facts)))
    deque(map(list.append, buckets, facts), maxlen=0)
    return dict(index)


def enter(index: Index, positions: Positions, facts: Collection[Fact]) -> None:
    key_of = getter(positions)
    for fact in facts:
        if (key := key_of(fact[1])) in index:
            index[key].append(fact)
        else:
            index[key] = [fact]


def union(*probes: tuple[Index, Row, Iterable[Value], Row]) -> Bucket | None:
    """The facts under several keys. Each probe has some values, and the cells that stand around them in its key.

    None if one is a date or a time, which also equals values under other keys.
    """
    found: dict[float, Fact] = {}
    for index, before, values, after in probes:
        for value in values:
            if type(value) in TEMPORAL:
                return None
            held = index.get((*before, value, *after) if before or after else value, [])
            for fact in held if type(held) is list else [held]:
                found[fact[0]] = fact
    return sorted(found.values())


class OrderedIndex:
    """For each key, the facts in the order of one column.

    It is searched with the rule's own tests, so it agrees with them on every type. A fact whose value cannot be
    ordered among the others is a candidate in every search, and a search whose test has no value gives None.

    Lower bounds may be on another column, the `reach`, as for intervals. They are then tested on its running maximum.
    """

    __slots__ = ("column", "key_of", "positions", "reach", "sorted", "unordered")

    def __init__(self, positions: Positions, column: int, reach: int) -> None:
        self.positions = positions
        self.key_of = getter(positions)
        self.column = column
        self.reach = reach
        self.sorted: dict[Value, _Sorted] = {}
        self.unordered: dict[Value, dict[float, Fact]] = {}

    def clear(self) -> None:
        self.sorted.clear()
        self.unordered.clear()

    def _listed(self, facts: list[Fact]) -> _Sorted:
        values = [row[self.column] for _, row in facts]
        if self.reach == self.column:
            return values, facts, values
        return values, facts, list(accumulate([row[self.reach] for _, row in facts], max))

    def fill(self, facts: Iterable[Fact]) -> None:
        """Values of the commonest type go in first and in order, so that each is appended."""
        by_type: dict[type, list[Fact]] = defaultdict(list)
        column = self.column
        for fact in facts:
            by_type[type(fact[1][column])].append(fact)
        for group in sorted(by_type.values(), key=len, reverse=True):
            with suppress(*FAILURES):
                group = sorted(group, key=lambda fact: fact[1][column])
                if not self.sorted and len(group) > 1:
                    self.sorted |= {
                        key: self._listed(same) for key, same in grouped(self.positions, group).items()
                    }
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
        row = fact[1]
        key, value = self.key_of(row), row[self.column]
        values, facts, reaches = held = self.sorted.get(key) or self._listed([])
        try:
            if values and values[-1] < value:  # as times and serial numbers come
                place = len(values)
            else:
                place = bisect_right(values, value) if values else int(value < value)
                if place and facts[place - 1] > fact and values[place - 1] == value:
                    place = bisect_left(facts, fact, bisect_left(values, value), place)
            if reaches is not values:
                reach = max(row[self.reach], reaches[place - 1] if place else row[self.reach])
                end = bisect_left(reaches, reach, place)
                reaches[place:end] = [reach] * (end - place + 1)
        except FAILURES:
            self.unordered.setdefault(key, {})[fact[0]] = fact
            return
        if not values:
            self.sorted[key] = held
        values.insert(place, value)
        facts.insert(place, fact)

    def remove(self, fact: Fact) -> None:
        key, value = self.key_of(fact[1]), fact[1][self.column]
        if key in self.unordered and fact[0] in self.unordered[key]:
            del self.unordered[key][fact[0]]
            if not self.unordered[key]:
                del self.unordered[key]
            return
        values, facts, reaches = self.sorted[key]
        place = 0 if facts[0] is fact else bisect_left(values, value)
        if facts[place] is not fact:
            place = bisect_left(facts, fact, place, bisect_right(values, value))
        if reaches is not values:
            del reaches[place]  # a later maximum may now be too high, which only widens a search
        del values[place], facts[place]
        if not values:
            del self.sorted[key]

    def between(self, key: Value, lower: Bound, upper: Bound, downwards: bool) -> Bucket | None:
        """The facts that may pass both tests, oldest first. None if a scan by age would be quicker.

        `lower` fails for low values and `upper` for high ones. The dearer of the two is tried least often: that
        is `lower` when the search goes `downwards`.
        """
        values, facts, reaches = self.sorted.get(key, _NONE)
        try:
            if downwards:
                end = _end(values, upper)
                start = end - _run(lower, reaches, end - 1, -1, end)
            else:
                start = _start(reaches, lower)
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

    def rows(self, key: Value, lower: Bound, upper: Bound, wanted: Wanted) -> Iterator[Row]:
        """Those that may pass both tests, each once."""
        values, facts, reaches = self.sorted.get(key, _NONE)
        places, seen = range(len(facts)), set()
        with suppress(*FAILURES):
            places = range(_start(reaches, lower), _end(values, upper))
            if wanted in ("min", "max") and key not in self.unordered:
                places = places[-1:] if wanted == "max" else places[:1]
        for _, row in chain(map(facts.__getitem__, places), self.unordered.get(key, {}).values()):
            if row not in seen:
                seen.add(row)
                yield row

    def rising(self, key: Value, lower: Bound = None) -> Iterable[Fact]:
        """The ordered facts, from the first that may pass a test."""
        _, facts, reaches = self.sorted.get(key, _NONE)
        if lower:
            with suppress(*FAILURES):
                return map(facts.__getitem__, range(_start(reaches, lower), len(facts)))
        return facts

    def falling(self, key: Value) -> Iterable[Fact]:
        return reversed(self.sorted.get(key, _NONE)[1])


def _start(values: list[Value], lower: Bound) -> int:
    return bisect_left(values, True, key=lower) if lower else 0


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
