"""The t-norms and t-conorms that join degrees, each for one case and for columns of cases."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from educe.messages import Message
from educe.messages import fuzzy as m
from educe.reasoners.arrays import Floats


def _probabilistic_sum(parts: Iterable[Any]) -> Any:
    return reduce(lambda a, b: a + b * (1 - a), parts)


class Operator(NamedTuple):
    name: Message
    on_floats: Callable[[Any], Any]
    on_arrays: Callable[[Any], Any]


def _bounded_sum(parts: Sequence[float]) -> float:
    return min(1, sum(parts))


def _bounded_sums(parts: Sequence[Floats]) -> Any:
    return np.minimum(1, sum(parts))


def _bounded_difference(parts: Sequence[float]) -> float:
    return max(0, sum(parts) - (len(parts) - 1))


def _bounded_differences(parts: Sequence[Floats]) -> Any:
    return np.maximum(0, sum(parts) - (len(parts) - 1))


def _nth_best(count: int, parts: Sequence[float]) -> float:
    return sorted(parts)[-count]


def _nth_bests(count: int, parts: Sequence[Floats]) -> Any:
    return np.sort(parts, axis=0)[-count]


PRODUCT = Operator(m.PRODUCT(), math.prod, math.prod)
_PROBABILISTIC = Operator(m.PROBABILISTIC_SUM(), _probabilistic_sum, _probabilistic_sum)
_BOUNDED = Operator(m.BOUNDED_SUM(), _bounded_sum, _bounded_sums)
OPERATORS = {
    "minimum": Operator(m.MINIMUM(), min, partial(reduce, np.minimum)),
    "maximum": Operator(m.MAXIMUM(), max, partial(reduce, np.maximum)),
    "sum": Operator(m.SUM(), sum, sum),
    "and_product": PRODUCT,
    "and_bounded": Operator(m.BOUNDED_DIFFERENCE(), _bounded_difference, _bounded_differences),
    "or_probabilistic": _PROBABILISTIC,
    "probabilistic_sum": _PROBABILISTIC,
    "or_bounded": _BOUNDED,
    "bounded_sum": _BOUNDED,
}
"""By the word after `using`."""


def at_least(count: int) -> Operator:
    return Operator(m.BEST(count=count), partial(_nth_best, count), partial(_nth_bests, count))
