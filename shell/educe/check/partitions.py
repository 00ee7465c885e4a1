"""Divides the values of a subject into regions, within each of which every test of the rules comes out the same.

With the tests `age < 18` and `age > 65`, the regions are below 18, 18, between, 65, and above 65. They are numbered,
so a test, its negation and the conjunction of two tests are each a set of numbers.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from educe.check import regions as r
from educe.check.regions import Regions
from educe.types import NUMBER
from educe.types.arithmetic import Number, add, divide, subtract
from educe.types.base import ValueType
from educe.types.domains import Domain
from educe.types.functions import compare
from educe.types.values import NOTHING, Value, spell, type_of


def distance(line: ValueType, one: Value, other: Value) -> Number:
    low, high = sorted(map(line.position, (one, other)))
    apart: Number = subtract(high, low)
    return apart


def _values_at(line: ValueType, positions: Iterable[Number]) -> Iterator[Value]:
    for position in positions:
        with suppress(ValueError):  # beyond the end of the calendar
            yield line.at(position)


class Interval(NamedTuple):
    low: Value
    has_low: bool
    high: Value
    has_high: bool

    def written(self, name: str) -> str:
        """As a condition on this name."""
        low, high = spell(self.low), spell(self.high)
        if low == high:
            return f"{name} = {low}"
        return f"{low} {'<=' if self.has_low else '<'} {name} {'<=' if self.has_high else '<'} {high}"


class Partition:
    """One sample for each region: the ordered ones first, then words, then `NOTHING` for all the rest."""

    def __init__(self, domain: Domain, constants: Collection[Value], closed: bool) -> None:
        """A `closed` subject always has a value of its domain."""
        self.domain = domain
        self.line = domain.type if domain.type.ordered else NUMBER
        """The type that orders its values. Of a subject without an ordered type, only the numbers are ordered."""
        if domain.choices:
            self.cuts = set(filter(self.orders, domain.choices.values()))
            self.ordered = sorted(self.cuts)
        else:
            self.cuts = set(filter(self._in_range, self._cuts_at(constants)))
            self.ordered = self._around(self.cuts | set(self._cuts_at((domain.low, domain.high))))
        words = [value for value in domain.choices.values() or constants if not self.orders(value)]
        listed = closed and bool(domain.choices or self.ordered and domain.type.ordered)
        self.samples: list[Value] = [*self.ordered, *words, *([] if listed else [NOTHING])]
        self.positions = {value: position for position, value in enumerate(self.samples)}
        self.all_ordered = r.run(0, len(self.ordered))
        self.everything = r.run(0, len(self.samples))

    def orders(self, value: Value) -> bool:
        return type_of(value).family == self.line.family

    def decides(self, operator: str, value: Value) -> bool:
        """Whether `where` can tell where this test holds. Off its line, a date may equal many different times."""
        return self.orders(value) or operator in ("=", "!=") and not type_of(value).temporal

    def _cuts_at(self, constants: Iterable[Value]) -> Iterator[Value]:
        """Where a test against one of the constants can begin or cease to hold."""
        for constant in filter(self.orders, constants):
            own = type_of(constant)
            if self.line.orders(constant):
                yield constant
            else:  # a date among times lasts until the next one; a time among dates is its day
                ends = [constant, *_values_at(own, [own.position(constant) + 1] if own.discrete else [])]
                yield from _values_at(self.line, map(self.line.position, ends))

    def _in_range(self, value: Value) -> bool:
        low, high = self.domain.low, self.domain.high
        return (low is None or compare(">=", value, low)) and (high is None or compare("<=", value, high))

    def _around(self, cuts: set[Value]) -> list[Value]:
        """A value at each cut, between each two, and beyond the outermost."""
        places = sorted(map(self.line.position, cuts))
        if not places:
            return [1] if self.domain.type.numeric else []
        if self.line.discrete:
            places = [near for x in places for near in (math.ceil(x) - 1, math.floor(x), math.floor(x) + 1)]
        else:
            middles = [divide(add(left, right), 2) for left, right in pairwise(places)]
            places += [*middles, subtract(places[0], 1), add(places[-1], 1)]
        return sorted(filter(self._in_range, set(_values_at(self.line, places))))

    def span_of(self, value: Value) -> tuple[int, int]:
        """For a value that it orders: how many samples are below it, and how many are not above it."""
        if value in self.positions:
            return self.positions[value], self.positions[value] + 1
        below, not_above = (
            bisect_left(self.ordered, True, key=partial(compare, sign, value)) for sign in ("<=", "<")
        )
        return below, not_above

    def where(self, operator: str, value: Value) -> Regions:
        """The regions in which `SUBJECT operator value` holds."""
        if self.orders(value):
            below, not_above = self.span_of(value)
            if operator not in ("=", "!="):
                cut = below if operator in ("<", ">=") else not_above
                return r.run(0, cut) if operator[0] == "<" else r.run(cut, len(self.ordered))
            equal = r.run(below, not_above)
        else:
            equal = r.of_numbers([self.positions[value]] if value in self.positions else [])
        return equal if operator == "=" else r.difference(self.everything, equal)

    def interval(self, first: int, last: int) -> Interval:
        """The values of a run of regions that has others on both sides."""
        low, high = self.ordered[first], self.ordered[last]
        if self.line.discrete or self.domain.choices:
            return Interval(low, True, high, True)
        return Interval(
            low if low in self.cuts else self.ordered[first - 1],
            low in self.cuts,
            high if high in self.cuts else self.ordered[last + 1],
            high in self.cuts,
        )
