"""Chooses a method, runs it, and lets nothing out that the checker has not accepted."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from educe.errors import Error
from educe.phrases import suggest
from educe.reasoners.logic import checker, portfolio
from educe.reasoners.logic import formulas as f
from educe.reasoners.logic.certificates import Model, Step
from educe.reasoners.logic.clausal import ClauseSet
from educe.reasoners.logic.deadline import Deadline, GaveUp, TimedOut
from educe.reasoners.logic.formulas import Problem, Term
from educe.reasoners.logic.proof import Proof
from educe.reasoners.logic.propositional import tables
from educe.reasoners.logic.propositional.grounding import GroundClauses, herbrand_model
from educe.reasoners.logic.propositional.python_sat import ask_python_sat
from educe.reasoners.logic.propositional.sat import Solver
from educe.reasoners.logic.propositional.wang import wang

_ALONE = 0.5
"""Seconds that the solver of this package gets before python-sat is asked."""
_TO_CONFIRM = 0.4
"""The share of the time limit that it then gets to find a proof, once python-sat says that there is one."""


def decide(problem: Problem, method: str, deadline: Deadline) -> Proof:
    if method not in METHODS:
        mend = suggest(method, METHODS) or f"use {', '.join(METHODS)}"
        raise Error(f"`{method}` is not a method", help=mend)
    if problem.is_too_deep:
        return Proof(problem, method, reason=f"a premise is nested more than {f.DEPTH} deep")
    method = _suitable(method, problem)
    proof = Proof(problem, method)
    try:
        _METHODS[method](proof, deadline)
    except GaveUp as error:
        return Proof(problem, method, reason=str(error), timed_out=isinstance(error, TimedOut))
    except RecursionError:
        return Proof(problem, method, reason="the terms have grown too deep")
    except checker.Rejected as fault:
        return Proof(problem, method, reason=f"a fault in educe: the checker rejected the result ({fault})")
    return proof


def _suitable(method: str, problem: Problem) -> str:
    if problem.is_propositional:
        return ("sat" if problem.name else "robinson") if method == "auto" else method
    if method in ("auto", "resolution"):
        return "resolution"
    culprit = next(claim.formula for claim in problem.claims if not f.is_propositional(claim.formula))
    raise Error(
        f"the method `{method}` is propositional, but there is a quantifier or an equation in {culprit}",
        help="use the method `resolution`",
    )


def _accept_refutation(proof: Proof, clauses: ClauseSet, steps: list[Step], deadline: Deadline) -> None:
    refutation = clauses.refutation(steps)
    checker.check_refutation(proof.problem, refutation, deadline.for_checking().check)
    proof.status, proof.refutation = "proved", refutation


def _accept_model(proof: Proof, model: Model, deadline: Deadline) -> None:
    checker.check_model(proof.problem, model, deadline.for_checking().check)
    proof.status, proof.world = "refuted", model


def _accept_assignment(proof: Proof, holding: list[Term], deadline: Deadline) -> None:
    """What holds may include names for subformulas, which are no part of the model."""
    atoms = proof.problem.atoms
    stated = set(atoms).intersection(holding)
    _accept_model(proof, herbrand_model([*stated], f.proper_terms(*atoms)), deadline)


def _by_table(proof: Proof, deadline: Deadline) -> None:
    problem, formulas = proof.problem, proof.problem.formulas
    columns = tables.Columns(formulas, deadline)
    against = columns.of(f.join("and", [claim.formula for claim in problem.claims]))
    if len(columns.atoms) <= tables.MOST_LISTED:
        proof.table = columns.table(formulas)
    if against:
        _accept_assignment(proof, columns.first_row(against), deadline)
    elif proof.table:
        checker.check_table(problem, proof.table, deadline.for_checking().check)
        proof.status = "proved"
    else:
        _by_clause_learning(proof, deadline)
        proof.reason = (
            f"None of the {columns.height:,} rows is a counter-model. A refutation is shorter to show."
        )


def _by_wang(proof: Proof, deadline: Deadline) -> None:
    proof.lines = lines = wang(proof.problem, deadline)
    if lines[-1].subject is None:
        _accept_assignment(proof, [formula.term for formula in lines[-1].left], deadline)
    else:
        checker.check_lines(proof.problem, lines, deadline.for_checking().check)
        proof.status = "proved"


def _by_clause_learning(proof: Proof, deadline: Deadline) -> None:
    """Each search here ends with an assignment, with False, or with None if it cannot tell."""
    clauses, ground = ClauseSet(proof.problem, deadline), GroundClauses()
    for step in clauses.inputs:
        ground.add(step.literals, step)
    solver = Solver(len(ground.numbers), proving=True)

    def solve() -> portfolio.Search:
        satisfiable = yield from ground.solve(solver)
        return satisfiable and solver.true

    own, found = solve(), None
    if proof.method == "sat" and (found := _briefly(own, _ALONE, deadline)) is None:
        found = portfolio.take_turns({ask_python_sat(len(ground.numbers), ground.clauses): 1}, deadline)
        if found is False and (found := _briefly(own, _TO_CONFIRM * deadline.seconds, deadline)) is None:
            proof.status, proof.checked = "proved", False
            proof.reason = (
                "python-sat finds the clauses unsatisfiable. With more time educe may find a proof."
            )
            return
    if found is None:
        found = portfolio.take_turns({own: 1}, deadline)
    if found is None:
        raise GaveUp("the search has reached its limit of memory")
    if found:
        _accept_assignment(proof, ground.holding(found), deadline)
    else:
        steps = ground.refutation(solver, proof.method == "robinson", deadline.for_checking().check)
        _accept_refutation(proof, clauses, steps, deadline)


def _briefly(search: portfolio.Search, seconds: float, deadline: Deadline) -> Any:
    with suppress(TimedOut):
        return portfolio.take_turns({search: 1}, deadline.within(min(seconds, deadline.left / 2)))
    return None


def _by_resolution(proof: Proof, deadline: Deadline) -> None:
    clauses = ClauseSet(proof.problem, deadline)
    found = portfolio.search(clauses, deadline)
    if isinstance(found, Model):
        _accept_model(proof, found, deadline)
    elif found:
        _accept_refutation(proof, clauses, found, deadline)
    else:
        proof.status, proof.checked = "refuted", False
        proof.reason = (
            "A complete strategy saturated the clauses without a contradiction. No finite model was found."
        )


_METHODS = {
    "table": _by_table,
    "wang": _by_wang,
    "robinson": _by_clause_learning,
    "resolution": _by_resolution,
    "sat": _by_clause_learning,
}
METHODS = ("auto", *_METHODS)
