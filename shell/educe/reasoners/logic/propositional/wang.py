"""Wang's algorithm: take the connectives apart until each line has one proposition on both sides."""

from __future__ import annotations

from functools import cache, partial
from typing import NamedTuple

from educe.reasoners.logic import formulas as f
from educe.reasoners.logic.certificates import Line
from educe.reasoners.logic.deadline import Deadline, GaveUp
from educe.reasoners.logic.formulas import Formula, Problem, Term

_MOST_LINES = 50_000
Side = tuple[Formula, ...]


class Sequent(NamedTuple):
    left: Side
    right: Side


class Move(NamedTuple):
    """What can be done with one formula of a line."""

    subject: Formula
    on_left: bool
    text: str
    branches: list[Sequent]
    """For each new line, what takes the formula's place."""


def wang(problem: Problem, deadline: Deadline) -> list[Line]:
    """The tree, each line before those under it. It stops at an open line, which has no subject."""
    lines: list[Line] = []
    first = Sequent(tuple(premise.formula for premise in problem.premises), tuple(problem.goals))
    stack: list[tuple[Sequent, int | None]] = [(first, None)]
    move_for = cache(_move)
    while stack:
        deadline.check()
        if len(lines) == _MOST_LINES:
            raise GaveUp(
                f"the tree has more than {_MOST_LINES:,} lines; Robinson's method may need far fewer"
            )
        (left, right), parent = stack.pop()
        rights = set(right)
        if shared := next((each for each in left if each.kind == "atom" and each in rights), None):
            lines.append(Line(left, right, parent, f"closed: {shared} is on both sides", shared))
            continue
        moves = [move_for(each, True) for each in left if each.kind != "atom"]
        moves += [move_for(each, False) for each in right if each.kind != "atom"]
        if not moves:
            lines.append(Line(left, right, parent, "open: no proposition is on both sides", None))
            break
        move = min(moves, key=lambda move: len(move.branches))
        if len(move.branches) > 1:  # only splits are left
            assignment = {each.term: each not in rights for each in left + right if each.kind == "atom"}
            move = min(moves, key=partial(_cost, assignment))
        for branch in reversed(move.branches):
            new_left = _replaced(left, move.subject if move.on_left else None, branch.left)
            new_right = _replaced(right, None if move.on_left else move.subject, branch.right)
            stack.append((Sequent(new_left, new_right), len(lines)))
        lines.append(Line(left, right, parent, move.text.format(move.subject), move.subject))
    return lines


def _move(formula: Formula, on_left: bool) -> Move:
    kind, parts, _ = formula
    side = "left" if on_left else "right"

    def move(text: str, *branches: Side, across: bool = False) -> Move:
        sequents = [Sequent(new, ()) if on_left != across else Sequent((), new) for new in branches]
        return Move(formula, on_left, text, sequents)

    if kind == "not":
        return move("move {} across", parts, across=True)
    if kind == "implies":
        return move("write → with ¬ and ∨", (f.join("or", [f.negation(parts[0]), parts[1]]),))
    if kind == "iff":
        both_ways = [Formula("implies", parts), Formula("implies", parts[::-1])]
        return move("write ↔ as two implications", (f.join("and", both_ways),))
    sign = "∧" if kind == "and" else "∨"
    if (kind == "and") == on_left:
        return move(f"{sign} on the {side} becomes a comma" if parts else "drop {}", parts)
    if not parts:
        return move(f"closed: {{}} is on the {side}")
    return move(f"split the {sign} on the {side}", *((part,) for part in parts))


def _cost(assignment: dict[Term, bool], move: Move) -> tuple[bool, int]:
    """Of two splits, the cheaper leaves fewer lines that the line's own propositions do not already close.

    A formula that those propositions already satisfy comes last: to split it would only copy the rest of
    the work into each branch.
    """
    truths = [_truth(part, assignment) for part in move.subject.parts]
    return move.on_left in truths, truths.count(None)


def _truth(formula: Formula, assignment: dict[Term, bool]) -> bool | None:
    """Kleene's three-valued truth: None where it depends on a proposition that has no value yet."""
    kind, parts, term = formula
    if kind == "atom":
        return assignment.get(term)
    truths = [_truth(part, assignment) for part in parts]
    if kind == "iff":
        return None if None in truths else truths[0] == truths[1]
    if kind in ("not", "implies") and truths[0] is not None:
        truths[0] = not truths[0]
    decisive = kind != "and"
    return decisive if decisive in truths else None if None in truths else not decisive


def _replaced(side: Side, old: Formula | None, new: Side) -> Side:
    if old is None:
        return tuple(dict.fromkeys(side + new)) if new else side
    return tuple(dict.fromkeys(part for formula in side for part in (new if formula == old else (formula,))))
