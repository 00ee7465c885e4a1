"""Finds the counts, sums and tests over whole relations that can be maintained incrementally.

The matches of such a part of a rule become a hidden relation, over which `datalog.aggregates` keeps a total.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.scopes import free


class Maintained(NamedTuple):
    """A part of a rule that shares no variable with the rest."""

    rule: p.Labelled
    node: p.Aggregate | p.Condition
    matches: Attribute


def _closed_parts(rule: p.Labelled) -> Iterator[p.Aggregate | p.Condition]:
    if isinstance(rule, p.Rule) and not free(rule.head) and not rule.head.attribute.score:
        if not rule.head.attribute.arity and free(rule.condition):
            yield rule.condition
            return
    for node in p.walk(*(part for part in p.conjuncts(rule.condition) if type(part) is not p.Atom)):
        if type(node) is p.Aggregate and node.function in ("count", "sum", "avg"):
            if not node.shared and not node.distinct:
                yield node
        elif (
            type(node) is p.Not and not node.shared and type(node.condition) is p.And and free(node.condition)
        ):
            yield node.condition


def find_maintained(
    program: p.Program, is_listed: Callable[[Attribute], bool], slot: int
) -> list[Maintained]:
    """Each takes two slots from `slot` on: one for its matches, and one for its total."""
    found: list[Maintained] = []
    rules = [rule for attribute in program.attributes if not attribute.on_demand for rule in attribute.rules]
    for rule in (*rules, *program.action_rules):
        for node in _closed_parts(rule):
            nodes = list(p.walk(node))  # where these branch, equal rows could be different matches
            reads = [reference.attribute for reference in p.references(node)]
            if reads and all(map(is_listed, reads)) and not any(n.branches or n.foreign for n in nodes):
                found.append(Maintained(rule, node, _matches(rule, node, slot + 2 * len(found))))
    return found


def _matches(rule: p.Labelled, node: p.Aggregate | p.Condition, slot: int) -> Attribute:
    condition = node.condition if isinstance(node, p.Aggregate) else node
    row = [p.Var(name) for name in sorted(free(condition))]
    if isinstance(node, p.Aggregate):
        row.append(p.Var("#term"))
        condition = p.conjoin(condition, p.Unify(row[-1], node.term))
    return hidden_relation(rule, row, condition, slot).attribute


def hidden_relation(rule: p.Labelled, row: Sequence[p.Var], condition: p.Condition, slot: int) -> p.Atom:
    """The head of a new relation that lists the matches of a condition. Its errors cite `rule`."""
    attribute = Attribute(rule.label, len(row), Kind.YESNO, rule.span, slot, hidden=True)
    head = p.Atom(attribute, tuple(row))
    attribute.rules.append(
        p.Rule(name=rule.name, span=rule.span, order=rule.order, head=head, condition=condition)
    )
    return head
