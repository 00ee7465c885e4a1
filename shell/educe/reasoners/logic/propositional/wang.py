"""Wang's algorithm: take the connectives apart until each line has one proposition on both sides."""

from __future__ import annotations

from functools import cache, partial
from typing import NamedTuple

from educe.messages import Message
from educe.messages import logic as m
from educe.reasoners.logic import formulas as f
from educe.reasoners.logic.certificates import SequentLine
from educe.reasoners.logic.deadline import Deadline, GaveUp
from educe.reasoners.logic.formulas import Formula, Problem, Term

_MOST_LINES = 50_000
Side = tuple[Formula, ...]


class Sequent(NamedTuple):
    left: Side
    right: Side


class Expansion(NamedTuple):
    """The rule of Wang's algorithm that takes one formula of a line apart."""

    subject: Formula
    on_left: bool
    step: Message
    branches: list[Sequent]
    """For each new line, what takes the formula's place."""


def wang(problem: Problem, deadline: Deadline) -> list[SequentLine]:
    """The tree, each line before those under it. It stops at an open line, which has no subject."""
    lines: list[SequentLine] = []
    first = Sequent(tuple(premise.formula for premise in problem.premises), tuple(problem.goals))
    stack: list[tuple[Sequent, int | None]] = [(first, None)]
    expand = cache(_expansion)
    while stack:
        deadline.check()
        if len(lines) == _MOST_LINES:
            raise GaveUp(m.TREE_TOO_LONG(limit=_MOST_LINES))
        (left, right), parent = stack.pop()
        rights = set(right)
        if shared := next((each for each in left if each.kind == "atom" and each in rights), None):
            lines.append(SequentLine(left, right, parent, m.CLOSED(formula=str(shared)), shared))
            continue
        options = [expand(each, True) for each in left if each.kind != "atom"]
        options += [expand(each, False) for each in right if each.kind != "atom"]
        if not options:
            lines.append(SequentLine(left, right, parent, m.OPEN(), None))
            break
        rule = min(options, key=lambda rule: len(rule.branches))
        if len(rule.branches) > 1:  # only splits are left
            assignment = {each.term: each not in rights for each in left + right if each.kind == "atom"}
            rule = min(options, key=partial(_cost, assignment))
        for branch in reversed(rule.branches):
            new_left = _replaced(left, rule.subject if rule.on_left else None, branch.left)
            new_right = _replaced(right, None if rule.on_left else rule.subject, branch.right)
            stack.append((Sequent(new_left, new_right), len(lines)))
        lines.append(SequentLine(left, right, parent, rule.step, rule.subject, len(rule.branches) > 1))
    return lines


def _expansion(formula: Formula, on_left: bool) -> Expansion:
    kind, parts, _ = formula

    def expansion(step: Message, *branches: Side, across: bool = False) -> Expansion:
        sequents = [Sequent(new, ()) if on_left != across else Sequent((), new) for new in branches]
        return Expansion(formula, on_left, step, sequents)

    if kind == "not":
        return expansion(m.MOVE_ACROSS(formula=str(formula)), parts, across=True)
    if kind == "implies":
        return expansion(m.REWRITE_IMPLICATION(), (f.join("or", [f.negation(parts[0]), parts[1]]),))
    if kind == "iff":
        both_ways = [Formula("implies", parts), Formula("implies", parts[::-1])]
        return expansion(m.REWRITE_EQUIVALENCE(), (f.join("and", both_ways),))
    if (kind == "and") == on_left:
        comma = m.COMMA_LEFT if on_left else m.COMMA_RIGHT
        return expansion(comma() if parts else m.DROP(formula=str(formula)), parts)
    if not parts:
        return expansion((m.CLOSED_LEFT if on_left else m.CLOSED_RIGHT)(formula=str(formula)))
    return expansion(m.SPLIT_LEFT() if on_left else m.SPLIT_RIGHT(), *((part,) for part in parts))


def _cost(assignment: dict[Term, bool], rule: Expansion) -> tuple[bool, int]:
    """Of two splits, the cheaper leaves fewer lines that the line's own propositions do not already close.

    A formula that those propositions already satisfy comes last: to split it would only copy the rest of
    the work into each branch.
    """
    truths = [_truth(part, assignment) for part in rule.subject.parts]
    return rule.on_left in truths, truths.count(None)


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
