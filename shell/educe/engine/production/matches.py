"""A match of an action rule. It is a bare tuple, since one is made for every firing.

It holds its pattern, the time of the change that made it true, a row for each of the pattern's atoms, and a
value for each of its variables.
"""

from __future__ import annotations

from typing import Any

from educe.engine.production.patterns import Pattern
from educe.ir import program as p
from educe.types.values import Row, Value

Match = tuple[Any, ...]
Identity = tuple[str, tuple[Row, ...], Row]


def rule_of(match: Match) -> p.ActionRule:
    pattern: Pattern = match[0]
    return pattern.rule


def facts_of(match: Match) -> list[tuple[p.Atom, Row]]:
    """The atoms that the author wrote, each with its row."""
    pattern: Pattern = match[0]
    return list(zip(pattern.atoms[: pattern.written], match[2:], strict=False))


def bindings_of(match: Match) -> dict[str, Value]:
    pattern: Pattern = match[0]
    return dict(zip(pattern.variables, match[2 + len(pattern.atoms) :], strict=True))


def identity_of(match: Match) -> Identity:
    """What makes it the same match in another agenda: its rule, facts and values."""
    pattern: Pattern = match[0]
    return pattern.rule.span.text, match[2 : 2 + pattern.written], match[2 + len(pattern.atoms) :]
