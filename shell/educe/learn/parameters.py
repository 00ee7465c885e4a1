"""The numbers of a knowledge base that tuning may move, and the text with other numbers in their place."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from educe.errors import Source, Span
from educe.ir import program as p
from educe.ir.lowering.conclusions import read_cf
from educe.ir.lowering.vocabulary import subject_of
from educe.ir.membership import SHAPES
from educe.syntax import nodes as s
from educe.types.arithmetic import is_number
from educe.types.words import fold

_CORNERS = ("triangle", "trapezoid", "rising", "falling", "pi", "points")


class Parameter(NamedTuple):
    span: Span
    what: str
    value: float
    low: float
    high: float
    digits: int
    shape: Span | None = None
    """The set whose corners must stay in order."""
    coincident: tuple[Span, ...] = ()
    """Other corners of the set at the same number, which move with it."""

    def spell(self, value: float) -> str:
        return f"{round(value, self.digits) + 0.0:.15g}"


def _number(node: s.Expression) -> float | None:
    return float(node.value) if isinstance(node, s.Literal) and is_number(node.value) else None


def find_parameters(program: p.Program, source: Source, names: Collection[str]) -> list[Parameter]:
    """The cfs and fuzzy sets in this source that bear on these names.

    A strict rule stays strict, and a cf keeps its sign.
    """
    parameters: list[Parameter] = []
    for _, statement in program.expanded:
        if statement.span.source is not source:
            continue
        if isinstance(statement, s.Rule):
            parameters += _of_rule(statement, names)
        elif isinstance(statement, s.Fuzzy) and statement.name.key in names:
            for name, node in statement.sets:
                parameters += _of_fuzzy_term(statement, f"{statement.name.text} {name.text}", node)
    distinct: dict[tuple[int, int], Parameter] = {}  # the results of a table's row share one cf
    for parameter in parameters:
        if parameter.span.source is source:
            distinct.setdefault((parameter.span.start, parameter.span.end), parameter)
    return list(distinct.values())


def _of_rule(rule: s.Rule, names: Collection[str]) -> Iterator[Parameter]:
    for conclusion in (conclusion for branch in rule.branches for conclusion in branch.conclusions):
        weight, subject = conclusion.weight, subject_of(conclusion.claim)
        if weight and weight.kind == "cf" and subject and fold(s.name_of(subject).text) in names:
            cf = read_cf(weight)
            if 0 < abs(cf) < 1:
                what = f"{f'rule {rule.name}, ' * bool(rule.name)}cf of {' '.join(conclusion.claim.span.text.split())}"
                ends = sorted(math.copysign(end, cf) for end in (min(0.01, abs(cf)), max(0.99, abs(cf))))
                yield Parameter(weight.words[0].span.to(weight.words[-1].span), what, cf, ends[0], ends[1], 2)


def _of_fuzzy_term(fuzzy: s.Fuzzy, what: str, node: s.Expression) -> Iterator[Parameter]:
    low, high = float(fuzzy.low), float(fuzzy.high)
    digits, reach = 2 - math.floor(math.log10((high - low) * 0.999)), (high - low) / 2

    def placed(span: Span, what: str, value: float) -> Parameter:
        return Parameter(
            span,
            what,
            value,
            max(min(low, value), value - reach),
            min(max(high, value), value + reach),
            digits,
        )

    if (value := _number(node)) is not None:
        yield placed(node.span, what, value)
    if not isinstance(node, s.Call) or node.name.key not in SHAPES:
        return
    kind, spots = node.name.key, dict[float, Parameter]()
    roles = ["x"] * len(node.arguments) if kind == "points" else SHAPES[kind].split(", ")
    for position, (role, argument) in enumerate(zip(roles, node.arguments, strict=True)):
        argument = argument.items[0] if isinstance(argument, s.ListOf) else argument
        value, label = _number(argument), f"{what}, {role}"
        if value is None:
            continue
        if kind not in _CORNERS and position:  # a width or a slope
            ends = sorted((value / 3, value * 3))
            if value:
                yield Parameter(
                    argument.span, label, value, ends[0], ends[1], 2 - math.floor(math.log10(abs(value)))
                )
        elif value in spots:
            spots[value] = spots[value]._replace(coincident=(*spots[value].coincident, argument.span))
        elif low < value < high or kind not in _CORNERS:  # a corner at an end keeps the range covered
            spots[value] = placed(argument.span, label, value)._replace(shape=node.span)
    yield from spots.values()


def settle(parameters: Sequence[Parameter], values: Sequence[float]) -> list[float]:
    """The values, rounded as they will be written, with the corners of each set in order."""
    settled = [
        parameter.value
        if abs(value - parameter.value) < 1e-9 * (parameter.high - parameter.low)
        else round(float(value), parameter.digits)
        for parameter, value in zip(parameters, values, strict=True)
    ]
    shapes: dict[Span, list[int]] = {}
    for index, parameter in enumerate(parameters):
        if parameter.shape:
            shapes.setdefault(parameter.shape, []).append(index)
    for indexes in shapes.values():
        for index, value in zip(indexes, sorted(settled[index] for index in indexes), strict=True):
            settled[index] = value
    return settled


def with_values(text: str, parameters: Sequence[Parameter], values: Sequence[float]) -> str:
    edits = [
        (span.start, span.end, parameter.spell(value))
        for parameter, value in zip(parameters, values, strict=True)
        if value != parameter.value
        for span in (parameter.span, *parameter.coincident)
    ]
    pieces, position = [], 0
    for start, end, spelt in sorted(edits):
        pieces += [text[position:start], spelt]
        position = end
    return "".join([*pieces, text[position:]])
