"""Clauses that remember how they were derived."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeAlias

from educe.reasoners.logic.certificates import ProofStep
from educe.reasoners.logic.formulas import EQUALS, Literal, Literals, Term, variables_in
from educe.reasoners.logic.superposition.terms import Bindings, Instance, substitute

ParentUse: TypeAlias = "tuple[Clause, Bindings | None]"
"""A parent, with the renaming or matcher that was applied to it before the unifier."""


class Clause:
    __slots__ = ("input", "literals", "rule", "supported", "unifier", "uses", "variables")

    def __init__(
        self, literals: Literals, rule: str, uses: tuple[ParentUse, ...], instance: Instance
    ) -> None:
        self.literals = literals
        self.rule = rule
        self.uses = uses
        # The instance is kept as plain tuples, which the garbage collector need not visit again and again.
        self.unifier = (*instance.bindings, *instance.bindings.values())
        self.variables = tuple(instance)
        self.input: ProofStep | None = None
        self.supported = False
        """Whether it is in the set of support: it descends from the question."""

    def instance(self) -> Instance:
        """The substitution that made the clause from its parents."""
        half = len(self.unifier) // 2
        instance = Instance(dict(zip(self.unifier[:half], self.unifier[half:], strict=True)))
        for variable in self.variables:  # in their first order, so that each gets the same number again
            substitute(variable, instance)
        return instance


def from_input(step: ProofStep, supported: bool) -> Clause:
    clause = Clause(step.literals, step.rule, (), Instance({}))
    clause.input, clause.supported = step, supported
    return clause


def derive(
    literals: Iterable[Literal], rule: str, uses: tuple[ParentUse, ...], unifier: Bindings
) -> Clause | None:
    """The instance of these literals, without repeats or `t ≠ t`. None if it is a tautology."""
    instance = Instance(unifier)
    signs: dict[Term, bool] = {}
    for sign, atom in literals:
        atom = substitute(atom, instance)
        if atom[0] == EQUALS:
            if atom[1] == atom[2]:
                if sign:
                    return None
                continue
            if signs and (mirrored := (EQUALS, atom[2], atom[1])) in signs:
                atom = mirrored
        if signs.setdefault(atom, sign) != sign:
            return None
    clause = Clause(tuple(zip(signs.values(), signs, strict=True)), rule, uses, instance)
    clause.supported = uses[0][0].supported or uses[-1][0].supported
    return clause


def steps_to(last: Clause) -> list[ProofStep]:
    numbers: dict[Clause, int] = {}
    steps: list[ProofStep] = []
    stack = [last]
    while stack:
        clause = stack[-1]
        if missing := [parent for parent, _ in clause.uses if parent not in numbers]:
            stack += reversed(missing)
        elif stack.pop() not in numbers:
            numbers[clause] = len(steps)
            steps.append(clause.input or _step(clause, numbers))
    return steps


def _step(clause: Clause, numbers: dict[Clause, int]) -> ProofStep:
    uses: dict[object, tuple[int, Bindings]] = {}
    instance = clause.instance()
    for parent, first in clause.uses:
        names = variables_in(parent.literals)
        values = {name: substitute(first[name] if first else name, instance) for name in names}
        uses[parent, *values.values()] = numbers[parent], values
    parents, substitutions = zip(*uses.values(), strict=True)
    return ProofStep(clause.literals, clause.rule, parents, substitutions)
