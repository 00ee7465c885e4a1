"""How far a number or a date that works can be moved, in words: `income above 1000`."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from educe.check.partitions import Partition
from educe.messages import Words
from educe.messages import counterfactuals as m
from educe.types.values import Value, spell, tidy

_DIGITS = 4


class _Edge(NamedTuple):
    value: Value
    included: bool


def margin(
    name: str, value: Value, samples: list[Value], partition: Partition, works: Callable[[Value], bool]
) -> Words:
    """Goes outward from `value` through the samples, and bisects where they stop working."""
    ordered = sorted(filter(partition.orders, samples))
    low = _edge(value, [other for other in reversed(ordered) if other < value], partition, works)
    high = _edge(value, [other for other in ordered if other > value], partition, works)
    if low and high and low.value == high.value:
        return f"{name} = {spell(value)}"
    temporal = type(value) is date
    lower = (m.AFTER, m.ON_OR_AFTER) if temporal else (m.ABOVE, m.AT_LEAST)
    upper = (m.BEFORE, m.ON_OR_BEFORE) if temporal else (m.BELOW, m.AT_MOST)
    bounds = [
        words[edge.included](value=spell(edge.value)) for edge, words in ((low, lower), (high, upper)) if edge
    ]
    if not bounds:
        return m.ANY_VALUE(name=name, value=spell(value))
    span = (
        m.TWO_BOUNDS(name=name, low=bounds[0], high=bounds[1])
        if bounds[1:]
        else m.ONE_BOUND(name=name, bound=bounds[0])
    )
    named = any(edge and edge.included and edge.value == value for edge in (low, high))
    return span if named else m.FOR_EXAMPLE(range=span, value=spell(value))


def _edge(
    good: Value, outward: list[Value], partition: Partition, works: Callable[[Value], bool]
) -> _Edge | None:
    for bad in outward:
        if not works(bad):
            return _rounder(*_bisected(good, bad, partition, works), partition)
        good = bad
    return None


def _rounder(good: Value, bad: Value, partition: Partition) -> _Edge:
    """Of two neighbours, the one that the rules name, or else the one with fewer digits."""
    if good in partition.cuts or bad not in partition.cuts and _digits(good) <= _digits(bad):
        return _Edge(good, True)
    return _Edge(bad, False)


def _bisected(
    good: Value, bad: Value, partition: Partition, works: Callable[[Value], bool]
) -> tuple[Value, Value]:
    """Two neighbours, of which only the first works."""
    if type(good) is date:
        days = _on_grid(good.toordinal(), bad.toordinal(), lambda day: works(date.fromordinal(day)))
        return date.fromordinal(days[0]), date.fromordinal(days[1])
    if partition.domain.sort == "integer":
        return _on_grid(good, bad, works)
    ends = [Decimal(end) for end in (good, bad)]
    size = min((end.adjusted() for end in ends if end), default=0)
    step = Decimal(10) ** min(size + 1 - _DIGITS, *(int(end.as_tuple().exponent) - 1 for end in ends))
    steps = _on_grid(int(good / step), int(bad / step), lambda count: works(tidy(count * step)))
    return tidy(steps[0] * step), tidy(steps[1] * step)


def _on_grid(good: int, bad: int, works: Callable[[int], bool]) -> tuple[int, int]:
    while abs(good - bad) > 1:
        middle = (good + bad) // 2
        good, bad = (middle, bad) if works(middle) else (good, middle)
    return good, bad


def _digits(value: Value) -> int:
    return 0 if type(value) is date else len(Decimal(value).normalize().as_tuple().digits)
