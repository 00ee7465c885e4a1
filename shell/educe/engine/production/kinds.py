"""Tells tests and terms apart by what they cost and what they read."""

from __future__ import annotations

from educe.ir import program as p


def is_quick(test: p.Node) -> bool:
    """Whether it only compares variables and constants, and so takes no time and raises no error."""
    if isinstance(test, p.Junction | p.Not):
        return all(map(is_quick, test.children))
    return isinstance(test, p.ValueTest) and all(isinstance(side, p.Var | p.Const) for side in test.children)


def is_sum(test: p.Node) -> bool:
    """Whether it compares sums and differences of variables and constants. That is quick too, but may fail."""

    def adds(term: p.Node) -> bool:
        if type(term) is p.Apply and term.operators and set(term.operators) <= {"+", "-"}:
            return all(map(adds, term.parts))
        return isinstance(term, p.Var | p.Const)

    return type(test) is p.Compare and all(map(adds, test.children))


def is_plain_term(term: p.Term) -> bool:
    """Whether it reads nothing, and calls no host."""
    return all(isinstance(node, p.Var | p.Const | p.Apply | p.Build) for node in p.walk(term))


def calls_host(node: p.Node) -> bool:
    return any(each.foreign for each in p.walk(node))


def equates(node: p.Node) -> bool:
    return isinstance(node, p.Comparison) and node.operator in ("=", "!=")


def is_pure(node: p.Reading) -> bool:
    """Whether it depends on its variables alone. A host function is taken to."""
    return all(
        each.crisp and (each.pure or each.foreign) and not isinstance(each, p.Reference)
        for each in p.walk(node)
    )
