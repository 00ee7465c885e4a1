"""A problem file. Both formats are found under the suffix `.cnf`, so the content decides."""

from __future__ import annotations

from pathlib import Path

from educe.errors import Error
from educe.reasoners.logic.formats import dimacs, tptp
from educe.reasoners.logic.formulas import Problem


def read_problem(path: Path) -> Problem:
    source = tptp.read_source(path)
    if tptp.recognises(source.text):
        return tptp.read_tptp(source)
    if dimacs.recognises(source.text):
        return dimacs.read_dimacs(source)
    raise Error(
        f"{path} is neither a TPTP problem nor DIMACS clauses",
        help='those start with `fof(`, `cnf(`, `include(` or `p cnf`; give formulas in quotes, as in "p -> q, p |- q"',
        code="unknown-problem-format",
    )
