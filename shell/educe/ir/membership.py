"""Fuzzy sets and hedges: the membership functions that give a number its degree, from 0 to 1."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, NamedTuple

Point = tuple[float, float]


class Hedge(NamedTuple):
    name: str
    apply: Callable[[float], float]


@dataclass(frozen=True, slots=True)
class Power:
    exponent: float

    def __call__(self, degree: float) -> float:
        return math.pow(degree, self.exponent)


def _indeed(degree: float) -> float:
    return 2 * degree**2 if degree <= 0.5 else 1 - 2 * (1 - degree) ** 2


HEDGES = {
    hedge.name.replace(" ", "_"): hedge
    for hedge in (
        Hedge("a little", Power(1.3)),
        Hedge("slightly", Power(1.7)),
        Hedge("very", Power(2)),
        Hedge("extremely", Power(3)),
        Hedge("more or less", Power(0.5)),
        Hedge("somewhat", Power(0.5)),
        Hedge("quite", Power(1.5)),
        Hedge("indeed", _indeed),
    )
}


@dataclass(frozen=True, slots=True)
class Polyline:
    """A piecewise-linear set, level beyond its first and last points."""

    xs: tuple[float, ...]
    ys: tuple[float, ...]

    def __call__(self, x: float) -> float:
        xs, ys = self.xs, self.ys
        right = bisect_right(xs, x)
        if right and xs[right - 1] == x:  # at a vertical edge the set includes its top
            return max(ys[bisect_left(xs, x) : right])
        if right == 0 or right == len(xs):
            return ys[-1 if right else 0]
        return ys[right - 1] + (ys[right] - ys[right - 1]) * (x - xs[right - 1]) / (xs[right] - xs[right - 1])


# Each curve takes `exp`, `minimum` and `maximum` from the module `m`, so that one formula serves both a
# float and a NumPy array, and the IR need not import NumPy.


def _logistic(m: Any, x: Any, centre: float, slope: float) -> Any:
    return 1 / (1 + m.exp(m.minimum(slope * (centre - x), 700)))


def _bell(m: Any, x: Any, centre: float, width: float, slope: float) -> Any:
    distance = m.minimum(abs((x - centre) / width), math.exp(min(345 / slope, 700)))
    return 1 / (1 + distance ** (2 * slope))


def _gaussian(m: Any, x: Any, mean: float, deviation: float) -> Any:
    z = (x - mean) / deviation
    return m.exp(-z * z / 2)


def _gaussians(m: Any, x: Any, left: float, rise: float, right: float, fall: float) -> Any:
    return _gaussian(m, m.minimum(x, left), left, rise) * _gaussian(m, m.maximum(x, right), right, fall)


def _s_curve(m: Any, x: Any, start: float, end: float) -> Any:
    if start == end:
        return (x >= end) * 1.0
    way = m.minimum(m.maximum((x - start) / (end - start), 0), 1)
    return 2 * m.minimum(way, 0.5) ** 2 + (0.5 - 2 * (1 - m.maximum(way, 0.5)) ** 2)


_FLOATS = SimpleNamespace(exp=math.exp, minimum=min, maximum=max)
_CURVES: dict[str, Callable[..., Any]] = {
    "gaussian": _gaussian,
    "gaussians": _gaussians,
    "sigmoid": _logistic,
    "sigmoid_difference": lambda m, x, a, b, c, d: abs(_logistic(m, x, a, b) - _logistic(m, x, c, d)),
    "sigmoid_product": lambda m, x, a, b, c, d: _logistic(m, x, a, b) * _logistic(m, x, c, d),
    "bell": _bell,
    "s_curve": _s_curve,
    "z_curve": lambda m, x, start, end: _s_curve(m, -x, -end, -start),
    "pi": lambda m, x, a, b, c, d: _s_curve(m, x, a, b) * _s_curve(m, -x, -d, -c),
}


@dataclass(frozen=True, slots=True)
class Curve:
    kind: str
    parameters: tuple[float, ...]

    def __call__(self, x: float) -> float:
        degree: float = _CURVES[self.kind](_FLOATS, x, *self.parameters)
        return degree

    def over(self, numpy: Any, xs: Any) -> Any:
        """The degrees of a whole array."""
        return _CURVES[self.kind](numpy, xs, *self.parameters)


Shape = Polyline | Curve

SHAPES = {
    "triangle": "left, peak, right",
    "trapezoid": "left, top left, top right, right",
    "rising": "from, to",
    "falling": "from, to",
    "gaussian": "mean, deviation",
    "sigmoid": "centre, slope",
    "bell": "centre, width, slope",
    "pi": "left, top left, top right, right",
    "s_curve": "from, to",
    "z_curve": "from, to",
    "gaussians": "left mean, left deviation, right mean, right deviation",
    "sigmoid_difference": "centre, slope, centre, slope",
    "sigmoid_product": "centre, slope, centre, slope",
    "points": "[x, degree], [x, degree], …",
}
_HEIGHTS = {"triangle": (0, 1, 0), "trapezoid": (0, 1, 1, 0), "rising": (0, 1), "falling": (1, 0)}


def polyline(points: Sequence[Point]) -> Polyline:
    """Raises `ValueError`, with a message for the author, if the points are no fuzzy set."""
    xs, ys = zip(*points, strict=True)
    if list(xs) != sorted(xs):
        raise ValueError("its numbers must go from small to large")
    if not all(0 <= y <= 1 for y in ys):
        raise ValueError("a degree must lie between 0 and 1")
    return Polyline(xs, tuple(map(float, ys)))


def make_shape(kind: str, numbers: Sequence[float]) -> Shape:
    """Raises `ValueError`, with a message for the author, if the numbers do not fit the shape."""
    if len(numbers) != len(SHAPES[kind].split(",")):
        raise ValueError(f"the form is `{kind}({SHAPES[kind]})`")
    if kind in _HEIGHTS:
        return polyline(list(zip(numbers, _HEIGHTS[kind], strict=True)))
    ends = {"pi": (numbers[:2], numbers[2:], numbers[::3]), "s_curve": (numbers,), "z_curve": (numbers,)}
    if any(start > end for start, end in ends.get(kind, ())):
        raise ValueError("its numbers must go from small to large")
    if kind == "gaussians" and min(numbers[1::2]) <= 0:
        raise ValueError("a deviation must be above 0")
    if kind in ("gaussian", "bell") and min(numbers[1:]) <= 0:
        raise ValueError(f"in `{kind}({SHAPES[kind]})` every number but the first must be above 0")
    return Curve(kind, tuple(numbers))


@dataclass(frozen=True, slots=True)
class FuzzyTerm:
    """A set with its hedges, as in `not very tall`. The hedges are in written order."""

    name: str
    shape: Shape
    hedges: tuple[Hedge, ...] = ()
    negated: bool = False

    def degree(self, x: float) -> float:
        degree = self.shape(x)
        for hedge in reversed(self.hedges):
            degree = hedge.apply(degree)
        return 1 - degree if self.negated else degree

    def __str__(self) -> str:
        return " ".join([*["not"] * self.negated, *(hedge.name for hedge in self.hedges), self.name])
