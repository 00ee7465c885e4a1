"""The rules of one fuzzy output, and where each stands in their circuit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from educe.ir import program as p
from educe.ir.membership import FuzzyTerm
from educe.reasoners.claimed import ClaimedRule
from educe.reasoners.fuzzy.circuit import Circuit


@dataclass(frozen=True, slots=True)
class Formula:
    """A term of a Sugeno output: a number or an expression, and no set."""

    name: str
    term: p.Term

    def __str__(self) -> str:
        return self.name


@dataclass(eq=False, slots=True, kw_only=True)
class FuzzyRule(ClaimedRule):
    term: FuzzyTerm | Formula
    weight: float


class RuleGates:
    """Adds rules to a circuit. Each list has one item for each rule."""

    def __init__(self, circuit: Circuit, rules: Sequence[FuzzyRule]) -> None:
        self.circuit = circuit
        self.rules = rules
        self.conditions = [circuit.condition(rule.condition) for rule in rules]
        """The gate that gives the degree of its condition."""
        self.strengths = [
            circuit.weighed(gate, rule.weight) for rule, gate in zip(rules, self.conditions, strict=True)
        ]
        """The gate that gives that degree times its weight."""
