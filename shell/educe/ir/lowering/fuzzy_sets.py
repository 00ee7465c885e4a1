"""Lowers `fuzzy` and `hedge` statements."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from educe.errors import Error
from educe.ir import program as p
from educe.ir.lowering.conditions import Lowering
from educe.ir.lowering.vocabulary import Vocabulary
from educe.ir.membership import SHAPES, Hedge, Shape, make_shape, polyline
from educe.ir.scopes import variables
from educe.phrases import suggest
from educe.syntax import nodes as s
from educe.types.functions import COMPARISONS, FAILURES, FUNCTIONS
from educe.types.values import List, Value, from_float, is_number

_OPERATORS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": math.pow,
}
LARGEST = 10**100
"""An integer, since a host's decimal context may forbid comparing a decimal with a float."""
_METHODS = {
    "defuzzifier": "centroid bisector mom som lom som_absolute lom_absolute monotonic weighted_sum",
    "implication": "product",
    "aggregation": "maximum sum bounded_sum probabilistic_sum",
    "conjunction": "and_product and_bounded",
    "disjunction": "or_probabilistic or_bounded",
    "bounds": "unbounded",
}
_CHOICE_OF = {word: choice for choice, words in _METHODS.items() for word in words.split()}


class Method(NamedTuple):
    """What `using` chooses."""

    defuzzifier: str = "centroid"
    implication: str = "clip"
    aggregation: str | None = None
    """By default sets are joined by maximum, and the weights of formulas are summed."""
    conjunction: str = "minimum"
    disjunction: str = "maximum"
    bounds: str = "bounded"


def method_of(statement: s.Fuzzy) -> Method:
    chosen: dict[str, str] = {}
    for word in statement.using:
        if word.key not in _CHOICE_OF:
            mend = suggest(word.text, _CHOICE_OF) or f"the methods are {', '.join(_CHOICE_OF)}"
            raise Error(
                f"`{word.text}` is not a method of fuzzy inference",
                word.span,
                mend,
                code="unknown-fuzzy-word",
            )
        if (earlier := chosen.setdefault(_CHOICE_OF[word.key], word.key)) != word.key:
            raise Error(
                f"`{earlier}` and `{word.text}` exclude each other",
                word.span,
                "keep one",
                code="duplicate-declaration",
            )
    return Method(**chosen)


def _float(number: Value) -> float:
    if not -LARGEST <= number <= LARGEST:
        raise ValueError(f"its numbers must lie within ±{LARGEST:g}")
    return float(number)


def lower_sets(vocabulary: Vocabulary, statement: s.Fuzzy) -> None:
    attribute = vocabulary.program.names[statement.name.key]
    low, high, domain = statement.low, statement.high, attribute.domain
    if low < -LARGEST or high > LARGEST or not float(high) - float(low) > 1 / LARGEST:
        raise Error(
            "this range is too wide or too narrow to compute with",
            statement.name.span,
            "change its unit",
            code="bad-range",
        )
    if method_of(statement).bounds == "unbounded":  # but a range that its declaration gives still holds
        domain.low = None if domain.low == low else domain.low
        domain.high = None if domain.high == high else domain.high
    for name, node in statement.sets:
        if name.key in attribute.sets or name.key in attribute.formulas:
            raise Error(
                f"`{attribute.name}` already has a set `{name.text}`",
                name.span,
                "rename one",
                code="duplicate-declaration",
            )
        if isinstance(node, s.Call) and node.name.key in SHAPES:
            attribute.sets[name.key] = _shape(Lowering(vocabulary), node)
        elif isinstance(node, s.Call) and node.name.key not in {*FUNCTIONS, *vocabulary.program.names}:
            mend = suggest(node.name.text, SHAPES) or f"the shapes are {', '.join(SHAPES)}"
            raise Error(f"`{node.name.text}` is not a shape", node.name.span, mend, code="unknown-fuzzy-word")
        else:
            attribute.formulas[name.key] = node


def _shape(lowering: Lowering, node: s.Call) -> Shape:
    kind = node.name.key
    values: list[Value] = [
        term.value if type(term) is p.Const else None for term in map(lowering.term, node.arguments)
    ]
    pairs = [list(value) for value in values if type(value) is List]
    try:
        if kind != "points" and all(map(is_number, values)):
            return make_shape(kind, [*map(_float, values)])
        if kind == "points" and len(pairs) == len(values) > 0:
            if all(len(pair) == 2 and all(map(is_number, pair)) for pair in pairs):
                return polyline([(_float(x), _float(y)) for x, y in pairs])
        raise ValueError(f"the form is `{kind}({SHAPES[kind]})`, with plain numbers")
    except (ValueError, OverflowError) as error:
        raise Error(f"this is no {kind}: {error}", node.span, code="bad-fuzzy-definition") from None


@dataclass(frozen=True, slots=True)
class Formula:
    """A hedge that the knowledge base defines. It is interpreted in floats, as degrees are, and not compiled."""

    term: p.Term

    def __call__(self, degree: float) -> float:
        return min(1.0, max(0.0, _evaluate(self.term, degree)))


def _evaluate(node: p.Reading, degree: float) -> float:
    match node:
        case p.Var():
            return degree
        case p.Const(value):
            return float(value)
        case p.Apply(function, parts, ()):
            return float(FUNCTIONS[function].apply(*(from_float(_evaluate(part, degree)) for part in parts)))
        case p.Apply(_, parts, operators):
            result = _evaluate(parts[0], degree)
            for sign, part in zip(operators, parts[1:], strict=True):
                result = _OPERATORS[sign](result, _evaluate(part, degree))
            return result
        case p.Choice(p.Compare(sign, left, right), then, otherwise):
            holds = COMPARISONS[sign](_evaluate(left, degree), _evaluate(right, degree))
            return _evaluate(then if holds else otherwise, degree)
    raise TypeError


def lower_hedge(vocabulary: Vocabulary, statement: s.Hedge) -> None:
    name, term = statement.name, Lowering(vocabulary).term(statement.formula)
    try:
        degrees = [_evaluate(term, step / 100) for step in range(101)]
    except FAILURES:
        degrees = []
    if len(variables(term)) != 1 or not degrees or not all(-1e-9 <= degree <= 1 + 1e-9 for degree in degrees):
        raise Error(
            "a hedge is a formula in one variable that turns each degree from 0 to 1 into another such degree",
            statement.formula.span,
            f"write it like `hedge {name.text} = ?m ^ 0.8.`",
            code="bad-fuzzy-definition",
        )
    vocabulary.program.hedges[name.key] = Hedge(name.text, Formula(term))
