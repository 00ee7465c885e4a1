"""Without functions, clauses have finitely many instances, and those decide the problem (Herbrand)."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from itertools import combinations, product

from educe.reasoners.logic import formulas as f
from educe.reasoners.logic.certificates import Model, ProofStep
from educe.reasoners.logic.deadline import Deadline
from educe.reasoners.logic.formulas import EQUALS, Literals, Term
from educe.reasoners.logic.propositional.grounding import GroundClauses, herbrand_model
from educe.reasoners.logic.propositional.sat import SatSolver
from educe.reasoners.logic.superposition.terms import substitute

_MOST_INSTANCES = 150_000
_MOST_SPELT_OUT = 50
"""A refutation with more learned clauses than this shows each as one step."""


def search_instances(
    inputs: list[ProofStep], deadline: Deadline
) -> Generator[None, None, list[ProofStep] | Model | None]:
    atoms = [atom for step in inputs for _, atom in step.literals]
    constants = f.proper_terms(*atoms) or [f.function("thing")]
    if any(len(term) > 1 for term in constants):
        return None
    variables = [f.variables_in(step.literals) for step in inputs]
    equality = any(sign and atom[0] == EQUALS for step in inputs for sign, atom in step.literals)
    arities = {atom[0]: len(atom) - 1 for atom in atoms} if equality else {}
    instances = sum(len(constants) ** len(names) for names in variables if names)
    laws = sum(arity * len(constants) ** (arity + 1) // 2 for arity in arities.values())
    if instances + laws > _MOST_INSTANCES:
        return None

    ground = GroundClauses()
    for step, names in zip(inputs, variables, strict=True):
        for row in product(constants, repeat=len(names)):
            values = dict(zip(names, row, strict=True))
            literals = tuple((sign, substitute(atom, values)) for sign, atom in step.literals)
            ground.add(literals, step, values)
            yield
    for law in _equality_laws(constants, arities) if equality else ():
        ground.add(law, None)
        yield

    solver = SatSolver(len(ground.numbers), proving=True)
    satisfiable = yield from ground.solve(solver)
    if satisfiable is None:
        return None
    if not satisfiable:
        return ground.refutation(solver, len(solver.chains) < _MOST_SPELT_OUT, deadline.check)
    # Where no clause asks for an equation, none need hold.
    holding = [atom for atom in ground.holding(solver.true) if equality or atom[0] != EQUALS]
    return herbrand_model(holding, constants)


def _equality_laws(constants: list[Term], arities: dict[str, int]) -> Iterator[Literals]:
    """Equal things may replace each other, in each place of each predicate."""
    for a, b in combinations(constants, 2):
        unequal = False, (EQUALS, a, b)
        for symbol, arity in arities.items():
            for others in product(constants, repeat=arity - 1) if arity else ():
                for place in range(1 if symbol == EQUALS else arity):
                    one, other = ((symbol, *others[:place], c, *others[place:]) for c in (a, b))
                    yield unequal, (False, one), (True, other)
                    yield unequal, (False, other), (True, one)
