"""Units are checked, and never converted. A product or a quotient has none."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from educe.errors import Error, Span
from educe.ir.lowering.vocabulary import Vocabulary
from educe.syntax import nodes as s

_KEEP_THE_UNIT = ("abs", "round", "floor", "ceil")
_CHOOSE = ("min", "max")
_AGGREGATES = ("sum", "avg", "min", "max")


class Measure(NamedTuple):
    """A part of an expression that says what kind of quantity the whole is."""

    name: str
    unit: str | None
    """None for a number with a percent sign."""
    span: Span


def check_units(vocabulary: Vocabulary, nodes: Iterable[s.Expression], *others: Measure) -> None:
    """Refuse expressions that are added, compared or put in each other's place, if their units differ."""
    if not vocabulary.has_units:
        return
    measures = [*others, *(measure for node in nodes for measure in _measures(vocabulary, node))]
    with_units = [measure for measure in measures if measure.unit]
    if not with_units:
        return
    first, *rest = with_units
    for other in rest:
        if other.unit != first.unit:
            raise Error(
                f"`{first.name}` and `{other.name}` have different units: {first.unit}, {other.unit}",
                other.span,
                "units are never converted: multiply or divide one by the factor between them, even if that is 1",
                code="mixed-units",
            )
    if first.unit == "%" and (percent := next((each for each in measures if each.unit is None), None)):
        raise Error(
            f"`{first.name}` is already in percent, and `{percent.name}` is a hundredth of {percent.name[:-1]}",
            percent.span,
            f"write `{percent.name[:-1]}`",
            code="percent-twice",
        )


def _measures(vocabulary: Vocabulary, node: s.Expression) -> Iterator[Measure]:
    if isinstance(node, s.Literal):
        if node.span.text.endswith("%") and not isinstance(node.value, str):
            yield Measure(node.span.text, None, node.span)
        return
    if isinstance(node, s.Name | s.Call):
        attribute = vocabulary.program.names.get(s.name_of(node).key)
        if attribute and attribute.arity == len(s.arguments_of(node)):
            if attribute.domain.unit:
                yield Measure(attribute.name, attribute.domain.unit.strip(), node.span)
            return
    for part in _parts_of_its_unit(node):
        yield from _measures(vocabulary, part)


def _parts_of_its_unit(node: s.Expression) -> tuple[s.Expression, ...]:
    if isinstance(node, s.Arithmetic):
        return node.operands if node.operators[0] in "+-" else ()
    if isinstance(node, s.Call):
        key = node.name.key
        return node.arguments if key in _CHOOSE else node.arguments[:1] if key in _KEEP_THE_UNIT else ()
    if isinstance(node, s.Conditional):
        return node.then, node.otherwise
    if isinstance(node, s.Aggregate):
        return (node.term,) if node.function.key in _AGGREGATES else ()
    return ()
