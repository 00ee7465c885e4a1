"""Conditions as formulas in negation normal form, and a small backtracking search for their solutions.

A subject is something that rules test, such as `age` or `fever`, and is known here by its number. Its values
are divided into regions (see `partitions`), and a constraint says in which of them it lies.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import NamedTuple, TypeAlias

_MOST_STEPS = 400


class Constraint(NamedTuple):
    """The subject lies in one of the regions whose bits the mask has."""

    subject: int
    mask: int


class All(NamedTuple):
    parts: tuple[Formula, ...]


class Some(NamedTuple):
    parts: tuple[Formula, ...]


Formula: TypeAlias = Constraint | All | Some
Box: TypeAlias = dict[int, int]
"""The regions that are left to each subject. One that is not listed may be in any."""

Expand: TypeAlias = Callable[[Constraint], Formula]
"""Gives what must also hold when a constraint does: the conditions of the rules that conclude it."""

TRUE, FALSE = All(()), Some(())


def at_least(needed: int, parts: tuple[Formula, ...]) -> Formula:
    if needed == len(parts):
        return All(parts)
    return Some(parts if needed == 1 else tuple(map(All, combinations(parts, needed))))


def of_box(box: Box) -> Formula:
    return All(tuple(Constraint(*item) for item in box.items()))


def meet(one: Box, other: Box) -> Box | None:
    """The intersection, or None if it is empty."""
    box = dict(one)
    for subject, mask in other.items():
        box[subject] = left = box.get(subject, -1) & mask
        if not left:
            return None
    return box


def join(boxes: list[Box]) -> Box | None:
    """The least box around them all."""
    if not boxes:
        return None
    box = boxes[0]
    for other in boxes[1:]:
        box = {subject: mask | other[subject] for subject, mask in box.items() if subject in other}
    return box


def hull(formula: Formula) -> Box | None:
    """A box outside which the formula cannot hold; None if it plainly never does."""
    if isinstance(formula, Constraint):
        return {formula.subject: formula.mask} if formula.mask else None
    boxes = [hull(part) for part in formula.parts]
    if isinstance(formula, Some):
        return join([box for box in boxes if box is not None])
    whole: Box = {}
    for box in boxes:
        if box is None:
            return None
        for subject, mask in box.items():
            whole[subject] = whole.get(subject, -1) & mask
    return whole if all(whole.values()) else None


def subjects(formula: Formula) -> set[int]:
    return (
        {formula.subject} if isinstance(formula, Constraint) else set().union(*map(subjects, formula.parts))
    )


def solutions(formula: Formula, expand: Expand | None = None) -> Iterator[Box | None]:
    """Boxes in which the formula holds, and last None if the search gave up."""
    stack: list[tuple[Formula, list[Some], Box]] = [(formula, [], {})]
    for _ in range(_MOST_STEPS):
        if not stack:
            return
        part, choices, box = stack.pop()
        choices, box = list(choices), dict(box)
        if not _narrow(box, part, choices, expand):
            continue
        while choices and any(_settled(part, box) for part in choices[-1].parts):
            choices.pop()
        if choices:
            stack += ((part, choices[:-1], box) for part in reversed(choices[-1].parts))
        else:
            yield box
    if stack:
        yield None


def _narrow(box: Box, formula: Formula, choices: list[Some], expand: Expand | None) -> bool:
    """Apply all that leaves no choice, and add the rest to `choices`. Gives whether the box is left any region."""
    todo = [formula]
    while todo:
        part = todo.pop()
        if isinstance(part, All):
            todo += reversed(part.parts)
        elif isinstance(part, Some):
            if not part.parts:
                return False
            choices.append(part)
        else:
            before = box.get(part.subject, -1)
            box[part.subject] = left = before & part.mask
            if not left:
                return False
            if expand and left != before:
                todo.append(expand(part))
    return True


def _settled(formula: Formula, box: Box) -> bool:
    return isinstance(formula, Constraint) and not box.get(formula.subject, -1) & ~formula.mask


def possible(*formulas: Formula) -> bool:
    """False only if they surely cannot hold together."""
    return any(True for _ in solutions(All(formulas)))
