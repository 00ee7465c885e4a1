"""Asks Glucose, through the optional python-sat."""

from __future__ import annotations

from collections.abc import Generator

from educe.reasoners.logic.propositional.sat import SatClause

_CLAUSES_PER_TURN = 10_000
_CONFLICTS_PER_TURN = 5_000
_PROPAGATIONS_PER_TURN = 1_000_000
"""Python handles Ctrl-C between turns, so a turn must be short on a large problem too."""


def ask_python_sat(
    variables: int, clauses: list[SatClause]
) -> Generator[None, None, list[bool] | bool | None]:
    """An assignment in the form of `SatSolver.true`; False if there is none; None without the extra."""
    try:
        from pysat.solvers import Glucose4
    except ImportError:
        return None
    with Glucose4() as solver:
        for start in range(0, len(clauses), _CLAUSES_PER_TURN):
            solver.append_formula(clauses[start : start + _CLAUSES_PER_TURN])
            yield
        satisfiable = None
        while satisfiable is None:
            yield
            solver.conf_budget(_CONFLICTS_PER_TURN)
            solver.prop_budget(_PROPAGATIONS_PER_TURN)
            # Without `expect_interrupt`, python-sat installs a SIGINT handler of its own and leaves it by
            # a long jump, after which the signal stays blocked for the life of the process.
            satisfiable = solver.solve_limited(expect_interrupt=True)
        true = [False] * (2 * variables + 1)
        for literal in solver.get_model() or ():
            true[literal] = True
    return true if satisfiable else False
