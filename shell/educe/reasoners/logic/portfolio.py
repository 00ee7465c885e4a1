"""Searches take turns on one processor, since no one of them is best on every problem."""

from __future__ import annotations

from collections.abc import Generator
from functools import cache, partial
from typing import Any, TypeAlias

from educe.messages import logic as m
from educe.reasoners.logic.certificates import Model, ProofStep
from educe.reasoners.logic.clausal import ClauseSet
from educe.reasoners.logic.deadline import Deadline, GaveUp, TimedOut
from educe.reasoners.logic.finite_models import search_models
from educe.reasoners.logic.formulas import EQUALS
from educe.reasoners.logic.instances import search_instances
from educe.reasoners.logic.superposition.saturation import SATURATED, Saturation
from educe.reasoners.logic.superposition.strategies import Inputs, Strategy

Search: TypeAlias = Generator[None, None, Any]
"""A search is a generator. It yields often to give up its turn, and returns its result, or None for none."""

_TURN = 0.015
_LOOK_FOR_MODEL = 0.3
"""Seconds spent on a model to show and check, once saturation has settled that there is one."""
_LOOK_LONGER = 4
"""A large problem gets more: this many times what saturation took."""

GENERAL = [
    (Strategy("largest", "swswswa", foreign=3), 5),
    (Strategy("maximal", "sssssssswa", unfold=True, paths=True, compact=True, variable=8), 2),
    (Strategy("largest", "swswswa", foreign=3, compact=True, relevant=True, variable=2), 2),
    (Strategy("maximal", "swswa", unfold=True, foreign=4, variable=2), 2),
    (Strategy("support", "wwwwa"), 2),
    (Strategy("maximal", "wwwwwwwwa", unfold=True, paths=True, variable=2), 2),
    (Strategy("largest", "ssssssswa", unfold=True, paths=True, foreign=4, variable=3), 2),
    (Strategy("largest", "wwwwa", paths=True, variable=2), 1),
    (Strategy("none", "sssssssswa", unfold=True, paths=True, compact=True, relevant=True, variable=8), 1),
]
"""Each strategy with its share of the time."""
EQUATIONAL = [
    (Strategy("largest", "swwwwswwwwwwwwa", foreign=3), 8),
    (Strategy("largest", "wwwwwwwwa", paths=True, variable=2), 4),
]


_MODELS_SHARE = 3
_INSTANCES_SHARE = 6


def take_turns(shares: dict[Search, int], deadline: Deadline) -> Any:
    """The first result. Each search has a share of the time; one that has ended leaves its own to the rest."""
    spent = dict.fromkeys(shares, 0.0)
    while spent:
        search = min(spent, key=lambda search: spent[search] / shares[search])
        now = start = deadline.clock()
        end = min(deadline.end, start + _TURN * shares[search])
        try:
            while now <= end:
                next(search)
                now = deadline.clock()
            spent[search] += now - start
        except StopIteration as stop:
            if stop.value is not None:
                return stop.value
            del spent[search]
        except RecursionError:  # its terms have grown too deep
            del spent[search]
        deadline.check()
    return None


def search(clauses: ClauseSet, deadline: Deadline) -> list[ProofStep] | Model | None:
    """A refutation or a model. None means that a complete strategy has saturated the clauses."""
    prepare, began = cache(partial(Inputs, clauses)), deadline.clock()

    def saturate(strategy: Strategy) -> Search:
        return (yield from Saturation(prepare(strategy.relevant), strategy).run())

    inputs = clauses.inputs
    equational = all(len(step.literals) == 1 and step.literals[0][1][0] == EQUALS for step in inputs)
    first, *others = [(saturate(each), share) for each, share in (EQUATIONAL if equational else GENERAL)]
    models, instances = search_models(inputs), search_instances(inputs, deadline)
    shares = dict([first, (models, _MODELS_SHARE), *others, (instances, _INSTANCES_SHARE)])
    found = take_turns(shares, deadline)
    if found is None:
        raise GaveUp(m.SEARCHES_TOO_LARGE())
    if found is SATURATED:
        brief = deadline.within(_LOOK_FOR_MODEL + _LOOK_LONGER * (deadline.clock() - began))
        try:
            found = take_turns({models: 1, instances: 1}, brief)
        except TimedOut:
            return None
    return found  # type: ignore[no-any-return]
