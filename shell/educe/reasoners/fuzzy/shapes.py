"""Other tools' membership functions, as educe's shapes."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from educe.errors import Error, Span
from educe.ir.membership import SHAPES
from educe.reasoners.foreign import named
from educe.reasoners.fuzzy.translation import literal
from educe.syntax import nodes as s

# Without a RANGE, a curve is cut off where jFuzzyLogic cuts it off.
_GAUSSIAN_REACH = 4
"""In deviations."""
_SIGMOID_REACH = 9
"""Divided by the slope."""
_BELL_ODDS = 999
"""A bell ends where its degree has fallen to 1 in 1,000."""
_FARTHEST = 1e15
"""The most widths that a nearly flat curve may reach."""


class Form(NamedTuple):
    shape: str
    order: tuple[int, ...]
    """For each number of the shape, its place among the other tool's parameters."""

    @property
    def arity(self) -> int:
        return max(self.order) + 1

    def of(self, parameters: Sequence[float], span: Span) -> s.Call:
        shape, numbers = self.shape, [parameters[place] for place in self.order]
        if shape == "ramp":
            shape, numbers = "rising" if numbers[0] < numbers[1] else "falling", sorted(numbers)
        elif shape in ("gaussian", "gaussians", "bell"):  # the sign of a width makes no difference
            numbers[1::2] = map(abs, numbers[1::2])
        return s.Call(named(shape, span), tuple(literal(number, span) for number in numbers), (), span)


TRIANGLE = Form("triangle", (0, 1, 2))
TRAPEZOID = Form("trapezoid", (0, 1, 2, 3))
RECTANGLE = Form("trapezoid", (0, 0, 1, 1))
SINGLETON = Form("triangle", (0, 0, 0))
RAMP = Form("ramp", (0, 1))
MONOTONIC = ("rising", "falling", "sigmoid", "s_curve", "z_curve")


def points(pairs: Iterable[Iterable[float]], span: Span) -> s.Call:
    listed = (s.ListOf(tuple(literal(number, span) for number in pair), None, span) for pair in pairs)
    return s.Call(named("points", span), tuple(listed), (), span)


def linear(numbers: Sequence[float], inputs: Sequence[s.Name], span: Span) -> s.Expression:
    """A factor for each input, and last a constant."""
    if len(numbers) != len(inputs) + 1:
        raise Error(
            f"`linear` takes {len(inputs) + 1} numbers here, not {len(numbers)}", span, code="foreign-invalid"
        )
    products = [
        s.Arithmetic((literal(factor, span), name), ("*",), span)
        for factor, name in zip(numbers[:-1], inputs, strict=True)
        if factor
    ]
    constant = literal(numbers[-1], span)
    return s.Arithmetic((*products, constant), ("+",) * len(products), span) if products else constant


def shape_of(term: s.Expression) -> str | None:
    """None for a number or a formula."""
    return term.name.key if type(term) is s.Call and term.name.key in SHAPES else None


def hull(terms: Iterable[s.Expression]) -> tuple[float, float]:
    """The range of a variable that states none: from where its first term begins to where its last one ends."""
    corners = [x for term in terms for x in _corners(term) if math.isfinite(x)] or [0]
    low, high = min(corners), max(corners)
    return (low, high) if low < high else (low - 1, high + 1)


def _corners(term: s.Expression) -> list[float]:
    if type(term) is s.Literal:
        return [float(term.value)]
    if type(term) is not s.Call or not shape_of(term):
        return []
    firsts = (part.items[0] if type(part) is s.ListOf else part for part in term.arguments)
    numbers = [float(part.value) for part in firsts if type(part) is s.Literal]
    match term.name.key, numbers:
        case "gaussian", [mean, deviation]:
            return _around(mean, _GAUSSIAN_REACH * deviation)
        case "gaussians", [left, rise, right, fall]:
            return [left - _GAUSSIAN_REACH * rise, left, right, right + _GAUSSIAN_REACH * fall]
        case "bell", [centre, width, slope] if slope > 0:
            widths = math.exp(min(math.log(_BELL_ODDS) / (2 * slope), math.log(_FARTHEST)))
            return _around(centre, width * widths)
        case "sigmoid" | "sigmoid_difference" | "sigmoid_product", _:
            reaches = (_SIGMOID_REACH / max(abs(slope), 1 / _FARTHEST) for slope in numbers[1::2])
            return [
                x for centre, reach in zip(numbers[::2], reaches, strict=True) for x in _around(centre, reach)
            ]
    return numbers


def _around(centre: float, reach: float) -> list[float]:
    return [centre - reach, centre + reach]
