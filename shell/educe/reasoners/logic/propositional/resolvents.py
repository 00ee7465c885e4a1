"""All the resolvents of satisfiable clauses: the work of a proof by Robinson's method that fails."""

from __future__ import annotations

from educe.reasoners.logic.certificates import ProofStep
from educe.reasoners.logic.formulas import Literal

MOST_CLAUSES = 200


def resolvents(inputs: list[ProofStep]) -> tuple[list[ProofStep], bool]:
    """The input clauses and their resolvents, and whether those are all. There are at most `MOST_CLAUSES`.

    Each clause in turn is resolved with those before it, as by hand. Repeats and tautologies are left out.
    """
    if len(inputs) > MOST_CLAUSES:
        return inputs[:MOST_CLAUSES], False
    steps = list(inputs)
    seen = {frozenset(step.literals) for step in steps}
    for later, step in enumerate(steps):  # the list grows as it is read
        for earlier in range(later):
            literals = _resolvent(steps[earlier], step)
            if literals is not None and frozenset(literals) not in seen:
                if len(steps) == MOST_CLAUSES:
                    return steps, False
                seen.add(frozenset(literals))
                steps.append(ProofStep(literals, "resolution", (earlier, later)))
    return steps, True


def _resolvent(one: ProofStep, other: ProofStep) -> tuple[Literal, ...] | None:
    """None unless the clauses clash on exactly one atom. With more, each resolvent is a tautology."""
    opposites = {(not sign, atom) for sign, atom in other.literals}
    pivots = [atom for sign, atom in one.literals if (sign, atom) in opposites]
    if len(pivots) != 1:
        return None
    return tuple(dict.fromkeys(each for each in one.literals + other.literals if each[1] != pivots[0]))
