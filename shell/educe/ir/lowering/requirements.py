"""Lowers `require`: a hidden name that holds wherever the condition fails."""

from __future__ import annotations

from educe.ir import program as p
from educe.ir.attributes import Kind
from educe.ir.lowering.conditions import Lowering
from educe.ir.lowering.vocabulary import Vocabulary
from educe.ir.scopes import close_scopes, free, variables
from educe.syntax import nodes as s


def lower_requirement(vocabulary: Vocabulary, statement: s.Requirement, order: int) -> p.Requirement:
    lowering, span = Lowering(vocabulary), statement.span
    scope = p.conjoin(*map(lowering.condition, statement.scope))
    required = lowering.condition(statement.condition)
    message = lowering.template(statement.message)
    condition = p.conjoin(scope, p.Not(required))
    close_scopes([condition, message])
    names = tuple(name for name in variables(scope) if p.is_written(name) and name in free(scope))
    attribute = vocabulary.add(f"the requirement at {span.place}", len(names), Kind.YESNO, span)
    attribute.hidden = True
    head = p.Atom(attribute, tuple(p.Var(name) for name in names))
    close_scopes([condition, head, message])
    rule = p.Rule(
        name=None,
        span=span,
        order=order,
        because=message,
        condition=condition,
        tests=lowering.tests,
        has_variables=lowering.has_variables,
        head=head,
    )
    attribute.rules.append(rule)
    return p.Requirement(attribute, names, scope, required, message, span)
