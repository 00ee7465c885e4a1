"""The domain in which the value of a term is shown, so that a sum of amounts is shown as money too."""

from __future__ import annotations

from collections.abc import Mapping

from educe.ir import program as p
from educe.types.domains import Domain

_KEEP_THE_CURRENCY = frozenset({"sum", "min", "max", "avg", "abs", "round", "floor", "ceil", "bands"})


def bound_by(condition: p.Condition) -> dict[str, p.Term | Domain]:
    """For each variable that the condition binds, the column or the term that gives it its values."""
    found: dict[str, p.Term | Domain] = {}
    if type(condition) is p.Atom:
        for part, column in zip(condition.parts, condition.attribute.columns, strict=False):
            if type(part) is p.Var:
                found[part.name] = column
    elif type(condition) is p.Unify and type(condition.left) is p.Var:
        found[condition.left.name] = condition.right
    elif isinstance(condition, p.Junction):
        for inner in reversed(condition.parts):
            found |= bound_by(inner)
    return found


def domain_of(term: p.Term, variables: Mapping[str, p.Term | Domain]) -> Domain | None:
    """None if the term is no more than a number, a date or a text."""
    if type(term) is p.Read:
        return term.attribute.domain
    if type(term) is p.Var:
        source = variables.get(term.name)
        others = {name: each for name, each in variables.items() if name != term.name}
        return domain_of(source, others) if isinstance(source, p.Term) else source
    if type(term) is p.Choice:
        return domain_of(term.then, variables) or domain_of(term.otherwise, variables)
    if type(term) is p.Aggregate:
        inner = domain_of(term.term, {**bound_by(term.condition), **variables})
        return inner if term.function == "list" else _money(inner, term.function in _KEEP_THE_CURRENCY)
    if type(term) is p.Apply and term.parts:
        return _of_application(term, [_money(domain_of(part, variables)) for part in term.parts])
    return None


def _of_application(term: p.Apply, amounts: list[Domain | None]) -> Domain | None:
    found = [amount for amount in amounts if amount]
    if not found or len({amount.currency for amount in found}) > 1:
        return None
    if not term.operators:
        return found[0] if term.function in _KEEP_THE_CURRENCY else None
    if term.operators[0] in "+-":
        return found[0]
    # An amount times or over plain numbers is an amount. One amount over another is a plain number.
    signs = ("*", *term.operators)
    return (
        found[0] if len(found) == 1 and signs[amounts.index(found[0])] == "*" and "^" not in signs else None
    )


def _money(domain: Domain | None, kept: bool = True) -> Domain | None:
    return domain if kept and domain and domain.currency else None
