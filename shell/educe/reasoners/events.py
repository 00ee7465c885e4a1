"""Events: what `prob`, `belief` and `plausibility` take. Each is a set of values of some attributes."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from educe.errors import Error
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.lowering.conditions import Lowering
from educe.syntax import nodes as s
from educe.types.functions import compare
from educe.types.values import NO, YES, Value

_Predicate = Callable[[Value], bool]


def states_of(attribute: Attribute) -> list[Value]:
    return list(attribute.domain.choices.values()) if attribute.valued else [YES, NO]


def lower_event(lowering: Lowering, nodes: Sequence[s.Expression]) -> p.Condition:
    """The event that all these expressions hold."""
    events = []
    for node in nodes:
        events.append(event := lowering.condition(node))
        if not is_event(event):
            raise Error(
                f"`{node.span.text}` is not an event",
                node.span,
                "an event is `a`, `a is v` or `a in [v, w]`, or several joined by `and`, `or` and `not`",
                code="not-an-event",
            )
    return p.conjoin(*events)


def is_event(node: p.Condition) -> bool:
    if isinstance(node, p.And | p.Or):
        return bool(node.parts) and all(map(is_event, node.parts))
    return is_event(node.condition) if type(node) is p.Not else _test(node) is not None


def _test(node: p.Condition) -> tuple[Attribute, _Predicate] | None:
    match node:
        case p.Atom(attribute, ()):
            return attribute, lambda state: state is YES
        case p.Atom(attribute, (p.Const(value),)) if not attribute.arity:
            return attribute, lambda state: state == value
        case p.Comparison(left=p.Read(attribute, ()), operator=sign, right=p.Const(value)):
            return attribute, lambda state: compare(sign, state, value)
        case p.Comparison(left=p.Const(value), operator=sign, right=p.Read(attribute, ())):
            return attribute, lambda state: compare(sign, value, state)
    return None


def attributes_in(*events: p.Condition) -> list[Attribute]:
    return p.names_read(events)


def extent(event: p.Condition, passing: Callable[[Attribute, list[bool]], Any]) -> Any:
    """The event as a set, in whatever form `passing` gives sets; that form needs `&`, `|` and `~`.

    `passing` gets an attribute and, for each of its states, whether the state passes one test of the event.
    """
    if isinstance(event, p.And | p.Or):
        join = operator.and_ if type(event) is p.And else operator.or_
        return reduce(join, (extent(part, passing) for part in event.parts))
    if type(event) is p.Not:
        return ~extent(event.condition, passing)
    found = _test(event)
    assert found is not None
    attribute, test = found
    return passing(attribute, [test(state) for state in states_of(attribute)])
