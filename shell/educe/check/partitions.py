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
from itertools import count, pairwise
from typing import NamedTuple

from educe.check import regions as r
from educe.check.regions import Regions
from educe.types import NUMBER
from educe.types.arithmetic import Number, add, divide, from_ratio, multiply, subtract
from educe.types.base import ValueType
from educe.types.domains import Domain
from educe.types.functions import compare
from educe.types.money import places_of
from educe.types.values import NOTHING, Value, spell, type_of


def distance(line: ValueType, one: Value, other: Value) -> Number:
    low, high = sorted(map(line.position, (one, other)))
    apart: Number = subtract(high, low)
    return apart


def _step(domain: Domain) -> Number | None:
    if domain.currency:
        return from_ratio(1, 10 ** places_of(domain.currency))
    return 1 if domain.type.discrete else None


def _values_at(line: ValueType, positions: Iterable[Number]) -> Iterator[Value]:
    for position in positions:
        with suppress(ValueError):  # beyond the end of the calendar
            yield line.at(position)


class Interval(NamedTuple):
    """An end that is None is open."""

    low: Value
    has_low: bool
    high: Value
    has_high: bool

    def written(self, name: str) -> str:
        """As a condition on this name."""
        below = "" if self.high is None else f" {'<=' if self.has_high else '<'} {spell(self.high)}"
        if self.low is None:
            return f"{name}{below or ' has a value'}"
        if self.high is None:
            return f"{name} {'>=' if self.has_low else '>'} {spell(self.low)}"
        if self.low == self.high:
            return f"{name} = {spell(self.low)}"
        return f"{spell(self.low)} {'<=' if self.has_low else '<'} {name}{below}"


class Partition:
    """One sample for each region: the ordered ones first, then words, then `NOTHING` for all the rest."""

    def __init__(self, domain: Domain, constants: Collection[Value], closed: bool) -> None:
        """A `closed` subject always has a value of its domain."""
        self.domain = domain
        self.line = domain.type if domain.type.ordered else NUMBER
        """The type that orders its values. Of a subject without an ordered type, only the numbers are ordered."""
        self.step = _step(domain)
        """The distance between neighbouring values, or None if others lie between any two."""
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
        if step := self.step:
            counts = (divide(place, step) for place in places)
            places = [
                multiply(n, step)
                for x in counts
                for n in (math.ceil(x) - 1, math.floor(x), math.floor(x) + 1)
            ]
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

    def example(self, region: int) -> Value:
        """Its sample; but for "any other text", a text that no test names."""
        sample = self.samples[region]
        if sample is NOTHING and self.domain.type.textual and not self.domain.type.untyped:
            return next(text for n in count(1) if (text := "other" + "_" * (n - 1)) not in self.positions)
        return sample

    def interval(self, first: int, last: int) -> Interval:
        """The values of a run of ordered regions."""
        return Interval(*self._end(first, -1), *self._end(last, 1))

    def _is_point(self, sample: Value) -> bool:
        return sample in self.cuts or sample in (self.domain.low, self.domain.high)

    def _end(self, region: int, outward: int) -> tuple[Value, bool]:
        sample = self.ordered[region]
        if not 0 <= region + outward < len(self.ordered):
            return (sample, True) if self._is_point(sample) else (None, False)
        if self.step or self._is_point(sample):
            return sample, True
        return self.ordered[region + outward], False
