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

# How far from its centre a curve counts, in widths, where nothing gives a range.
_GAUSSIAN_REACH, _BELL_REACH, _SIGMOID_REACH = 8, 4, 9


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
ENDLESS = ("sigmoid", "sigmoid_product", "bell", "rising", "falling", "s_curve", "z_curve")
"""The shapes that do not come back to 0, so that their centroid depends on the range."""


def points(pairs: Iterable[Iterable[float]], span: Span) -> s.Call:
    listed = (s.ListOf(tuple(literal(number, span) for number in pair), None, span) for pair in pairs)
    return s.Call(named("points", span), tuple(listed), (), span)


def linear(numbers: Sequence[float], inputs: Sequence[s.Name], span: Span) -> s.Expression:
    """A factor for each input, and last a constant."""
    if len(numbers) != len(inputs) + 1:
        raise Error(f"`linear` takes {len(inputs) + 1} numbers here, not {len(numbers)}", span)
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
    """A range within which the terms do all their rising and falling."""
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
    if term.name.key.startswith("gaussian"):
        reaches = [_GAUSSIAN_REACH * deviation for deviation in numbers[1::2]]
    elif term.name.key.startswith("sigmoid"):
        reaches = [_SIGMOID_REACH / max(abs(slope), 1e-9) for slope in numbers[1::2]]
    elif term.name.key == "bell":
        reaches = [_BELL_REACH * numbers[1]]
    else:
        return numbers
    return [
        centre + side * reach
        for centre, reach in zip(numbers[::2], reaches, strict=False)
        for side in (-1, 1)
    ]
