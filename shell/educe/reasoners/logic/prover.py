"""Chooses a method, runs it, and lets nothing out that the checker has not accepted."""

from __future__ import annotations

import math
from contextlib import suppress
from typing import Any

from educe.errors import Error
from educe.messages import logic as m
from educe.phrases import suggest
from educe.reasoners.logic import checker, portfolio
from educe.reasoners.logic import formulas as f
from educe.reasoners.logic.certificates import Derivation, Model, ProofStep
from educe.reasoners.logic.clausal import ClauseSet
from educe.reasoners.logic.deadline import Deadline, GaveUp, TimedOut
from educe.reasoners.logic.formulas import Problem, Term
from educe.reasoners.logic.proof import Proof
from educe.reasoners.logic.propositional import tables
from educe.reasoners.logic.propositional.grounding import GroundClauses, herbrand_model
from educe.reasoners.logic.propositional.python_sat import ask_python_sat
from educe.reasoners.logic.propositional.resolvents import resolvents
from educe.reasoners.logic.propositional.sat import SatSolver
from educe.reasoners.logic.propositional.wang import wang

_ALONE = 0.5
"""Seconds that the solver of this package gets before python-sat is asked."""
_TO_CONFIRM = 0.4
"""The share of the time limit that it then gets to find a proof, once python-sat says that there is one."""


def decide(problem: Problem, method: str, deadline: Deadline) -> Proof:
    if method not in METHODS:
        mend = suggest(method, METHODS) or f"use {', '.join(METHODS)}"
        raise Error(f"`{method}` is not a method", help=mend, code="unknown-method")
    if problem.is_too_deep:
        return Proof(problem, method, remark=m.PREMISE_TOO_DEEP(limit=f.DEPTH))
    named, method = method, _suitable("wang" if method in WANG else method, problem)
    proof = Proof(problem, method)
    try:
        _METHODS[method](proof, deadline)
        if named == "robinson" and proof.status == "refuted":
            _list_resolvents(proof)
    except GaveUp as error:
        return Proof(problem, method, remark=error.reason, timed_out=isinstance(error, TimedOut))
    except RecursionError:
        return Proof(problem, method, remark=m.TERMS_TOO_DEEP())
    except checker.Rejected as fault:
        return Proof(problem, method, remark=m.REJECTED(fault=str(fault)))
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
        code="method-not-first-order",
    )


def _accept_refutation(proof: Proof, clauses: ClauseSet, steps: list[ProofStep], deadline: Deadline) -> None:
    refutation = clauses.refutation(steps)
    checker.check_refutation(proof.problem, refutation, deadline.for_checking().check)
    proof.status, proof.refutation = "proved", refutation


def _accept_model(proof: Proof, model: Model, deadline: Deadline) -> None:
    checker.check_model(proof.problem, model, deadline.for_checking().check)
    proof.status, proof.world = "refuted", model


def _accept_assignment(proof: Proof, holding: list[Term], deadline: Deadline) -> None:
    """`holding` has the true atoms. Those that only name subformulas are left out of the model."""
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
        proof.remark = m.TABLE_NOT_SHOWN(rows=columns.height)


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
    solver = SatSolver(len(ground.numbers), proving=True)

    def solve() -> portfolio.Search:
        satisfiable = yield from ground.solve(solver)
        return satisfiable and solver.true

    own, found = solve(), None
    if proof.method == "sat" and (found := _briefly(own, _ALONE, deadline)) is None:
        found = portfolio.take_turns({ask_python_sat(len(ground.numbers), ground.clauses): 1}, deadline)
        if found is False and (found := _briefly(own, _TO_CONFIRM * deadline.seconds, deadline)) is None:
            proof.status, proof.checked = "proved", False
            proof.remark = m.BY_PYTHON_SAT()
            return
    if found is None:
        found = portfolio.take_turns({own: 1}, deadline)
    if found is None:
        raise GaveUp(m.OUT_OF_MEMORY())
    if found:
        _accept_assignment(proof, ground.holding(found), deadline)
    else:
        steps = ground.refutation(solver, proof.method == "robinson", deadline.for_checking().check)
        _accept_refutation(proof, clauses, steps, deadline)


def _list_resolvents(proof: Proof) -> None:
    """Show why resolution fails. The verdict stands already, and the work is small, so no deadline applies."""
    clauses = ClauseSet(proof.problem, Deadline(math.inf))
    steps, complete = resolvents(clauses.inputs)
    proof.resolvents = Derivation(steps, clauses.sources, clauses.definitions)
    checker.check_steps(proof.problem, proof.resolvents)
    proof.remark = m.NO_MORE_RESOLVENTS() if complete else m.MORE_RESOLVENTS(count=len(steps))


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
        proof.remark = m.SATURATED()


_METHODS = {
    "table": _by_table,
    "wang": _by_wang,
    "robinson": _by_clause_learning,
    "resolution": _by_resolution,
    "sat": _by_clause_learning,
}
WANG = ("wang", "harvard")
"""The names that courses give to Wang's algorithm."""
METHODS = ("auto", *_METHODS, "harvard")
