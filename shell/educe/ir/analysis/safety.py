"""Refuses a variable that nothing binds, and finds the names that only run on demand."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from educe.errors import Error, Span
from educe.ir import program as p
from educe.ir.analysis.binding import Modes, bound_positions
from educe.ir.attributes import Attribute
from educe.ir.scopes import free


def check_bound(
    modes: Modes, condition: p.Condition, results: Sequence[p.Reading], span: Span, given: Iterable[str] = ()
) -> set[str]:
    """The variables that the condition binds. Each one in it, and in `results`, must be among them."""
    bound, stuck = modes.reach(p.conjuncts(condition), given)
    culprits: list[p.Reading] = [*stuck] or [
        result for result in results if not free(result) <= bound or not modes.can_judge(result, bound)
    ]
    if culprits:
        raise _unbound(modes, culprits, bound, span)
    return bound


def _unbound(modes: Modes, culprits: list[p.Reading], bound: set[str], span: Span) -> Error:
    culprit = next((node for node in culprits if type(node) is p.Atom), culprits[0])
    if free(culprit) <= bound and (inner := modes.stuck_inside(culprit, bound)):
        return _unbound(modes, inner, bound, span)
    missing = free(culprit) - bound
    variables = [node for node in p.walk(*culprits) if type(node) is p.Var and not node.lifted]
    variable = next((v for v in variables if v.name in missing), None)
    variable = variable or next((v for v in variables if v.name not in bound), None)
    name = "a variable" if variable is None else "`_`" if variable.anonymous else f"`{variable.name}`"
    span = variable.span if variable and variable.span and variable.span.source is span.source else span
    if type(culprit) is p.Atom and not modes.accepts(culprit.attribute, bound_positions(culprit, bound)):
        attribute = culprit.attribute
        why = (
            "is asked for one thing at a time"
            if attribute.asked
            else "runs on demand and cannot list its answers"
        )
        return Error(
            f"nothing binds {name}, and `{attribute.name}` {why}",
            span,
            f"add a condition that says what {name} can be",
            code="unbound-variable",
        )
    if type(culprit) is p.Or:
        return Error(
            f"not every side of this `or` binds {name}",
            span,
            "bind it on each side, or before the `or`",
            code="unbound-variable",
        )
    return Error(
        f"nothing binds {name}",
        span,
        f"name {name} in a relation or after `is` in the condition, outside `not`",
        code="unbound-variable",
    )


def check_rules(modes: Modes, attribute: Attribute) -> None:
    """Every rule must run at least when its caller names the instance."""
    runs_alone = modes.accepts(attribute, ())
    for rule in attribute.rules:
        if runs_alone and type(rule.because) is not p.Template:
            continue
        given = free(*rule.head.parts[: attribute.arity])
        check_bound(modes, rule.condition, [*rule.head.parts, rule.because or p.ALWAYS], rule.span, given)


def find_on_demand(modes: Modes, components: list[p.Component]) -> None:
    for component in components:
        names = component.attributes
        if any(name.arity and name.rules and not modes.accepts(name, ()) for name in names):
            for name in names:
                name.on_demand = True
