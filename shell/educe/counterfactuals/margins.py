"""How far a number or a date that works can be moved, in words: `income above 1000`."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from educe.check.partitions import Partition
from educe.types.values import Value, show, tidy

_DIGITS = 4


class _Edge(NamedTuple):
    value: Value
    included: bool


def margin(
    name: str, value: Value, samples: list[Value], partition: Partition, works: Callable[[Value], bool]
) -> str:
    """Goes outward from `value` through the samples, and bisects where they stop working."""
    ordered = sorted(filter(partition.orders, samples))
    low = _edge(value, [other for other in reversed(ordered) if other < value], partition, works)
    high = _edge(value, [other for other in ordered if other > value], partition, works)
    if low and high and low.value == high.value:
        return f"{name} = {show(value)}"
    dated = type(value) is date
    lower = ("after", "on or after") if dated else ("above", "at least")
    upper = ("before", "on or before") if dated else ("below", "at most")
    bounds = [
        f"{words[edge.included]} {show(edge.value)}" for edge, words in ((low, lower), (high, upper)) if edge
    ]
    if not bounds:
        return f"{name} has any value (say {show(value)})"
    named = any(edge and edge.included and edge.value == value for edge in (low, high))
    text = f"{name} {' but '.join(bounds)}"
    return text if named else f"{text} (say {show(value)})"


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
