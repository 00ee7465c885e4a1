"""What is known of a change from the action that makes it. Code for that site need not look those things up."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from educe.engine.production.patterns import Guard, Pattern
from educe.ir import program as p
from educe.ir.analysis.binding import Positions
from educe.types.values import UNKNOWN, Value

Cells = tuple[tuple[int, Value], ...]
"""Some positions of a row, each with its value."""


class Site(NamedTuple):
    verb: str
    """`add`, `remove` or `change`."""
    fields: Positions = ()
    """Those that a `change` gives values."""
    old: Cells = ()
    new: Cells = ()
    """These two are the constants of the fact that goes and of the fact that comes."""
    phase: Guard | None = None
    """The guard of the action's rule, which most likely still holds."""


ADD, REMOVE = Site("add"), Site("remove")


class Update:
    """Holds the function that makes a site's change. That may be replaced, so a caller looks it up each time.

    It takes a row to add, or a matched fact and the values for its fields, and then gives the changed fact.
    """

    __slots__ = ("apply",)

    def __init__(self, apply: Callable[..., Any]) -> None:
        self.apply = apply


def site_of(pattern: Pattern, number: int, negated: Positions, matched: Positions) -> Site:
    """For the action with this number, which adds a row, or removes or changes a matched fact.

    It keeps the constants at the positions where conditions have any, so that more actions share it.
    """
    *earlier, action = actions = pattern.rule.actions[: number + 1]
    old: dict[int, Value] = {}
    if action.fact and all(each.fact != action.fact for each in earlier):
        old = _constants(next(atom for atom in pattern.atoms if atom.fact == action.fact).parts)
    fields = tuple([i for i, term in enumerate(action.terms) if action.fact and term is not None])
    new = {i: value for i, value in old.items() if i not in fields} | _constants(action.terms)
    guard = pattern.guard
    lasts = guard and all(each.attribute is not guard.attribute for each in actions)
    return Site(
        action.verb,
        fields,
        tuple([cell for cell in old.items() if cell[0] in negated]),
        () if action.verb == "remove" else tuple([(i, new[i]) for i in matched if i in new]),
        guard._replace(number=0) if guard and lasts else None,
    )


def _constants(terms: Iterable[p.Term | None]) -> dict[int, Value]:
    return {
        i: term.value for i, term in enumerate(terms) if type(term) is p.Const and term.value is not UNKNOWN
    }
