"""The provers' public functions, which take formulas as text."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Protocol

from educe.errors import Error, LimitError
from educe.ir.program import Program
from educe.reasoners.logic import formulas as f
from educe.reasoners.logic.deadline import SECONDS, Deadline, GaveUp
from educe.reasoners.logic.display.normal_form import NormalForm
from educe.reasoners.logic.display.truth_table import TruthTable
from educe.reasoners.logic.existential import with_answers
from educe.reasoners.logic.formats.files import read_problem
from educe.reasoners.logic.formats.notation import Notation, typed
from educe.reasoners.logic.formulas import Formula, Premise, Problem
from educe.reasoners.logic.premises.stages import MemoryFor, question_in
from educe.reasoners.logic.proof import Proof
from educe.reasoners.logic.propositional import tables
from educe.reasoners.logic.prover import WANG, decide


class HasPremises(Protocol):
    """A knowledge base or a session: it proves a formula with premises of its own added."""

    def prove(self, text: str, method: str, seconds: float, answers: int | None) -> Proof: ...


def prove(
    text: str | os.PathLike[str],
    kb: HasPremises | None = None,
    method: str = "auto",
    seconds: float = SECONDS,
    answers: int | None = None,
) -> Proof:
    """Prove or refute `A, B |- C`, a lone formula, or the TPTP or DIMACS file at a `Path`.

    A knowledge base adds its axioms, certain facts and plain rules to the premises; a session adds its answers too.
    `answers` is the most that a conclusion with `exists` gets; without it, a few are sought for a short while.
    """
    _check_bounds(seconds, answers)
    if kb is not None and not isinstance(text, str):
        raise Error(
            "a problem file brings its own premises",
            help="leave out the knowledge base",
            code="problem-file-with-knowledge-base",
        )
    if kb is None:
        if isinstance(text, str):
            problem = Notation().question(typed(text), arrow_sequent=method in WANG)
        else:
            problem = read_problem(Path(text))
        deadline = Deadline(seconds)
        return with_answers(decide(problem, method, deadline), problem, answers, deadline)
    return kb.prove(str(text), method, seconds, answers)


def prove_from(
    program: Program,
    memory_for: MemoryFor,
    text: str,
    method: str = "auto",
    seconds: float = SECONDS,
    answers: int | None = None,
) -> Proof:
    """`prove`, with the axioms and plain rules of a program and the certain facts of one case as premises."""
    _check_bounds(seconds, answers)
    staged = question_in(program, memory_for, typed(text), arrow_sequent=method in WANG)
    deadline = Deadline(seconds)
    return with_answers(staged.decide(method, deadline), staged.whole, answers, deadline)


def _check_bounds(seconds: float, answers: int | None) -> None:
    if not seconds > 0:
        raise Error("the time limit must be above 0 seconds", code="invalid-prover-limit")
    if answers is not None and answers < 1:
        raise Error("the number of answers must be 1 or more", code="invalid-prover-limit")


def valid(formula: str, seconds: float = SECONDS) -> bool:
    """Whether it is true under every interpretation. Raises `LimitError` if the prover gives up."""
    return _follows(Problem([], _formulas(formula)), seconds)


def satisfiable(formula: str, seconds: float = SECONDS) -> bool:
    """Whether it is true under some interpretation."""
    return not _follows(Problem([*map(Premise, _formulas(formula))]), seconds)


def equivalent(one: str, other: str, seconds: float = SECONDS) -> bool:
    """Whether they are true under the same interpretations."""
    return _follows(Problem([], [Formula("iff", tuple(_formulas(one, other)))]), seconds)


def _formulas(*texts: str) -> list[Formula]:
    notation = Notation()
    return [notation.formula(typed(text)) for text in texts]


def _follows(problem: Problem, seconds: float) -> bool:
    proof = decide(problem, "auto", Deadline(seconds))
    if proof.status == "gave_up":
        raise LimitError(f"the prover {proof.verdict}", code="prover-gave-up")
    return proof.status == "proved"


def clauses(text: str) -> NormalForm:
    """The clauses of a formula, step by step. Of `A, B |- C`: those of the premises and the negated conclusion."""
    try:
        problem = Problem([*map(Premise, _formulas(text))])
    except Error:  # no lone formula
        problem = Notation().question(typed(text))
    return NormalForm(problem)


def truth_table(formula: str, *others: str) -> TruthTable:
    """One formula with a column for each of its parts, or several side by side."""
    formulas = _formulas(formula, *others)
    if not f.is_propositional(*formulas):
        raise Error(
            "a formula with a quantifier or an equation has no truth table",
            help="use `prove`",
            code="no-truth-table",
        )
    if (count := len(f.atoms(*formulas))) > tables.MOST_LISTED:
        message = f"a table of {count} propositions is too long to list; the limit is {tables.MOST_LISTED}"
        raise LimitError(message, help="use `prove`", code="truth-table-too-long")
    try:
        columns = tables.Columns(formulas, Deadline(SECONDS))
        truths = {str(each): columns.of(each) for each in formulas}
        table = columns.table(formulas)
    except GaveUp as error:
        raise LimitError(error.reason, code=error.reason.code) from None
    counts = {name: column.bit_count() for name, column in truths.items()}
    return TruthTable(table, counts, len(set(truths.values())) == 1 if others else None)
