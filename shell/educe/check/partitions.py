"""Cuts the values of a subject into regions, within which no test of the knowledge base changes its mind.

A set of regions is a bit mask, so a test, its negation and the meeting of two tests are one integer each.
"""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from datetime import date
from decimal import Decimal
from itertools import pairwise

from educe.types.domains import Domain
from educe.types.values import NOTHING, Value, is_number, show, tidy


def bits(mask: int) -> Iterator[int]:
    """The positions of the set bits, lowest first."""
    while mask:
        yield lowest(mask)
        mask &= mask - 1


def lowest(mask: int) -> int:
    return (mask & -mask).bit_length() - 1


class Partition:
    """One sample for each region: the ordered ones first, then words, then `NOTHING` for all the rest."""

    def __init__(self, domain: Domain, constants: Collection[Value], closed: bool) -> None:
        """A `closed` subject always has a value of its domain."""
        self.domain = domain
        self.cuts = {value for value in constants if self.orders(value) and self._within(value)}
        if domain.choices:
            self.cuts = set(filter(self.orders, domain.choices.values()))
            ordered = sorted(self.cuts)
        elif domain.sort == "date":
            days = {cut.toordinal() + step for cut in self._with_ends() for step in (-1, 0, 1)}
            dates = (date.fromordinal(day) for day in sorted(days) if 1 <= day <= date.max.toordinal())
            ordered = list(filter(self._within, dates))
        else:
            ordered = self._numbers()
        self.ordered = ordered
        words = [value for value in domain.choices.values() or constants if not self.orders(value)]
        listed = closed and bool(domain.choices or ordered and domain.sort != "any")
        self.samples: list[Value] = [*ordered, *words, *([] if listed else [NOTHING])]
        self.positions = {value: position for position, value in enumerate(self.samples)}
        self.all_ordered = (1 << len(ordered)) - 1
        self.everything = (1 << len(self.samples)) - 1

    def orders(self, value: Value) -> bool:
        return type(value) is date if self.domain.sort == "date" else is_number(value)

    def _within(self, value: Value) -> bool:
        low, high = self.domain.low, self.domain.high
        return (low is None or value >= low) and (high is None or value <= high)

    def _with_ends(self) -> set[Value]:
        return self.cuts | set(filter(self.orders, (self.domain.low, self.domain.high)))

    def _numbers(self) -> list[Value]:
        cuts = sorted(self._with_ends())
        if not cuts:
            return [1] if self.domain.numeric else []
        if self.domain.sort == "integer":
            points = {whole for cut in cuts for whole in (math.ceil(cut) - 1, int(cut), math.floor(cut) + 1)}
        else:
            middles = (tidy(Decimal(left + right) / 2) for left, right in pairwise(cuts))
            points = {*cuts, *middles, cuts[0] - 1, cuts[-1] + 1}
        return sorted(filter(self._within, points))

    def mask(self, operator: str, value: Value) -> int:
        """The regions in which `SUBJECT operator value` holds."""
        if operator in ("=", "!="):
            equal = 1 << self.positions[value] if value in self.positions else 0
            return equal if operator == "=" else self.everything & ~equal
        cut = (bisect_left if operator in ("<", ">=") else bisect_right)(self.ordered, value)
        below = (1 << cut) - 1
        return below if operator[0] == "<" else self.all_ordered & ~below

    def ends(self, first: int, last: int) -> tuple[Value, bool, Value, bool]:
        """The low and high end of a run of inner regions, each followed by whether it is included."""
        low, high = self.ordered[first], self.ordered[last]
        if self.domain.sort in ("integer", "date") or self.domain.choices:
            return low, True, high, True
        return (
            low if low in self.cuts else self.ordered[first - 1],
            low in self.cuts,
            high if high in self.cuts else self.ordered[last + 1],
            high in self.cuts,
        )

    def describe(self, name: str, first: int, last: int) -> str:
        low, has_low, high, has_high = self.ends(first, last)
        if low == high:
            return f"{name} = {show(low)}"
        return f"{show(low)} {'<=' if has_low else '<'} {name} {'<=' if has_high else '<'} {show(high)}"
