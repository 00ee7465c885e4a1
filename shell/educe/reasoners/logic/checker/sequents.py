"""Verifies the tree of Wang's algorithm, from the truth tables of the connectives alone."""

from __future__ import annotations

from itertools import product
from typing import TYPE_CHECKING

from educe.reasoners.logic.checker.basics import Tick, connect, require

if TYPE_CHECKING:
    from educe.reasoners.logic.certificates import SequentLine
    from educe.reasoners.logic.formulas import Formula, Problem

    Signed = set[tuple[bool, Formula]]
    """Formulas with the truth that a counter-model gives them: true on the left, and false on the right."""


def check_lines(problem: Problem, lines: list[SequentLine], tick: Tick = lambda: None) -> None:
    """The first line is the problem, and each line is closed or follows from those under it."""
    sides = [{(True, part) for part in line.left} | {(False, part) for part in line.right} for line in lines]
    stated = {(True, premise.formula) for premise in problem.premises}
    stated |= {(False, goal) for goal in problem.goals}
    require(lines and sides[0] <= stated, "the first line is not the problem")
    additions: list[list[Signed]] = [[] for _ in lines]
    for number, line in enumerate(lines[1:], 1):
        parent = -1 if line.parent is None else line.parent
        require(0 <= parent < number, f"line {number + 1} has no parent")
        additions[parent].append(sides[number] - sides[parent])
    for number, line in enumerate(lines):
        tick()
        signs = [sign for sign in (True, False) if (sign, line.subject) in sides[number]]
        require(signs, f"line {number + 1} is open")
        if line.subject and len(signs) == 1:
            for case in _cases(line.subject, signs[0]):
                covered = any(_entails(case, added) for added in additions[number])
                require(covered, f"line {number + 1} does not follow")


def _cases(formula: Formula, sign: bool) -> list[Signed]:
    """The ways in which a formula can have this truth value."""
    kind, parts, _ = formula
    if kind in ("and", "or"):
        signed = [(sign, part) for part in parts]
        return [set(signed)] if (kind == "and") == sign else [{part} for part in signed]
    require(kind in ("not", "implies", "iff"), "a line takes apart what has no connective")
    rows = product((True, False), repeat=len(parts))
    cases = [set(zip(row, parts, strict=True)) for row in rows if connect(kind, iter(row)) == sign]
    return [case for case in cases if not _is_contradictory(case)]


def _is_contradictory(case: Signed) -> bool:
    """The parts of `q ↔ ¬q` depend on each other, so some rows of the connective's table cannot occur."""
    return any(_entails(case - {(sign, part)}, {(not sign, part)}) for sign, part in case)


def _entails(case: Signed, others: Signed) -> bool:
    """Whether the truth values in `case` fix those in `others`, by the tables of the connectives."""

    def truth(formula: Formula) -> bool | None:
        if (True, formula) in case or (False, formula) in case:
            return (True, formula) in case
        is_connective = formula.kind in ("not", "and", "or", "implies", "iff")
        return connect(formula.kind, map(truth, formula.parts)) if is_connective else None

    return all(truth(formula) == sign for sign, formula in others)
