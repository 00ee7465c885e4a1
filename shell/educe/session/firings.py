"""Matches of action rules, as the host program sees them."""

from __future__ import annotations

from typing import Any, NamedTuple

from educe.engine.production.matches import Match, bindings_of, facts_of, rule_of
from educe.ir import program as p
from educe.types.values import to_python


class Firing(NamedTuple):
    """A match of an action rule, fired or waiting."""

    rule: str
    place: str
    priority: float
    bindings: dict[str, Any]
    facts: tuple[str, ...]
    time: int
    """The change that made it true."""

    def __str__(self) -> str:
        return f"{self.rule}: {', '.join(self.facts)}" if self.facts else self.rule


def firing_of(match: Match) -> Firing:
    rule = rule_of(match)
    facts = tuple(
        atom.attribute.proposition(row[: atom.attribute.arity], atom.attribute.value_in(row))
        for atom, row in facts_of(match)
    )
    bindings = {
        name[1:]: to_python(value) for name, value in bindings_of(match).items() if p.is_written(name)
    }
    return Firing(rule.label, rule.span.place, rule.priority, bindings, facts, match[1])
