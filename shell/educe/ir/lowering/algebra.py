"""Builds negations and equations in the form that the engine expects."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import replace
from functools import partial
from typing import Any

from educe.ir import program as p
from educe.ir.scopes import variables
from educe.types.values import NO

NEVER = p.Or(())


def is_fuzzy(condition: p.Reading) -> bool:
    """Whether a fuzzy test decides how strongly it holds."""
    if isinstance(condition, p.Junction | p.Not):
        return any(map(is_fuzzy, condition.children))
    return type(condition) is p.Degree


def negate(condition: p.Condition, bound: Set[str] = frozenset()) -> p.Condition:
    """`not`. It goes down to a fuzzy test, whose negation is 1 - μ and no mere swap of sign."""
    if type(condition) is p.Degree:
        return replace(condition, term=replace(condition.term, negated=not condition.term.negated))
    if not (isinstance(condition, p.Junction) and is_fuzzy(condition)):
        return p.Not(condition)
    binders = (node for node in p.walk(condition) if isinstance(node, p.Atom | p.Unify | p.Member))
    if type(condition) is p.And and not set(variables(*binders)) <= bound:
        return p.Not(condition)  # a part that binds a variable must stay under the same `not` as its tests
    parts = tuple(map(partial(negate, bound=bound), condition.parts))
    if type(condition) is p.AtLeast:
        return p.AtLeast(condition.quorum(-1), parts)
    return p.Or(parts) if type(condition) is p.And else p.conjoin(*parts)


def push_negations(node: Any) -> Any:
    """Take each `not` further down to its fuzzy tests, now that it is known which variables are bound outside it."""
    node = node.mapped(push_negations)
    stuck = type(node) is p.Not and not node.every and type(node.condition) is p.And and is_fuzzy(node)
    return negate(node.condition, node.shared) if stuck else node


def equation(left: p.Term, right: p.Term) -> p.Condition:
    """Take lists and structures apart side by side, so that both sides may hold variables."""
    for pattern, other in ((left, right), (right, left)):
        if type(pattern) is not p.Build:
            continue
        if type(other) is p.Var and other.name in variables(pattern):
            return p.conjoin(NEVER, p.Unify(other, p.Const(NO)))  # the occurs check
        if type(other) is p.Build:
            if pattern.name is None and other.name is None:
                heads = equation(pattern.parts[0], other.parts[0])
                return p.conjoin(heads, equation(_tail(pattern), _tail(other)))
            if (pattern.name, len(pattern.parts)) == (other.name, len(other.parts)):
                return p.conjoin(*map(equation, pattern.parts, other.parts))
            names = [n for n in p.walk(pattern, other) if type(n) is p.Var]
            return p.conjoin(NEVER, *(p.Unify(name, p.Const(NO)) for name in names))
    return p.Unify(left, right)


def _tail(items: p.Build) -> p.Term:
    return p.Build(None, items.parts[1:]) if len(items.parts) > 2 else items.parts[1]
