"""The working behind a belief: what each rule claims, and how the claims were settled."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from educe.ir import program as p
from educe.types.values import Value


class Claim(NamedTuple):
    """A rule's best match for one value. The value is `UNKNOWN` if a missing answer would give it."""

    rule: p.Rule
    value: Value
    strength: float

    @property
    def contribution(self) -> float:
        return self.strength * self.rule.cf


class Tally(NamedTuple):
    """The evidence on one proposition, at the highest priority that has any."""

    priority: float
    claims: list[Claim]
    belief: float
    disbelief: float
    cf: float


@dataclass(slots=True)
class Verdict:
    """The working behind a belief, from which explanations are made."""

    claims: Sequence[Claim]
    tallies: dict[Value, Tally] = field(default_factory=dict)
    defeats: dict[Claim, tuple[Claim, str]] = field(default_factory=dict)
    """Each loser of a clash, with a winner and the method that decided."""
    conflicts: list[tuple[Claim, Claim]] = field(default_factory=list)
    waits: dict[Value, list[Claim]] = field(default_factory=dict)
    """Each waiting value, with the claims that might yet overturn it."""
    kept: list[Value] = field(default_factory=list)
    overridden: set[Value] = field(default_factory=set)
