"""The rows of a `first` table and the branches of a long `else if` chain, each of which waits on those above it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from educe.ir import program as p
from educe.syntax import nodes as s


class Place(NamedTuple):
    """Where a rule stands in its chain."""

    above: Sequence[p.Labelled]
    """The earlier rows, each with its own condition."""
    own: p.Condition
    """The rule's condition without the failure of those rows."""
    selector: p.Atom | None = None
    """In a long chain: the test that stands for their failure."""


def selected(condition: p.Condition) -> Place | None:
    """For a condition that begins with the test of a selector."""
    first, *others = p.conjuncts(condition) or (p.ALWAYS,)
    if type(first) is p.Atom and first.attribute.selects and type(number := first.parts[-1]) is p.Const:
        return Place(first.attribute.rules[: number.value], p.And(tuple(others)), first)
    return None


def place_of(program: p.Program, rule: p.Labelled) -> Place | None:
    """None for a rule that waits on no row. A short `else if` chain is none either: it reads well as it is."""
    if found := selected(rule.condition):
        return found
    rows = program.branches.get(rule.order, ()) if rule.title else ()
    number = next((number for number, row in enumerate(rows) if row.span == rule.span), 0)
    statement = program.statements[rule.order] if number else None
    if not (isinstance(statement, s.Table) and statement.first):
        return None
    parts = p.conjuncts(rule.condition)
    scope = 0  # the rule and its row both begin with the table's `for`
    for part, same in zip(parts, p.conjuncts(rows[number].condition), strict=False):
        if part != same:
            break
        scope += 1
    if [type(part) for part in parts[scope : scope + number]] != [p.Not] * number:
        return None
    return Place(rows[:number], p.And((*parts[:scope], *parts[scope + number :])))
