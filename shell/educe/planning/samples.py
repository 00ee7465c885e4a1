"""Solved states with their true remaining costs, from which an estimate can be learnt.

Every part of a cheapest plan is a cheapest plan, so each state on one is a sample.
"""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

from educe.engine.statespace.store import State
from educe.errors import Error
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.messages import Message
from educe.messages import planning as m
from educe.planning.dispatch import find_path
from educe.planning.methods import CHEAPEST, Settings
from educe.planning.problem import Budget, Cost, GaveUp, NotApplicable
from educe.planning.solution import Solution
from educe.planning.space import StateSpace
from educe.tables import write_table
from educe.types.values import Value, fold, to_python

TARGET = "remaining"
_LONGEST_WALK = 40


@dataclass
class Samples:
    columns: list[str]
    """The attributes, then the remaining cost."""
    values: list[list[Value]] = field(default_factory=list, repr=False)
    solved: int = 0
    note_words: list[Message] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        return list(map(str, self.note_words))

    @property
    def rows(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, map(to_python, row), strict=True)) for row in self.values]

    def save(self, path: str | os.PathLike[str]) -> None:
        """As a table, in the format that the name's extension gives."""
        write_table(Path(path), self.columns, self.values)


def _features(space: StateSpace) -> list[Attribute]:
    """The author's own measures of a state; failing those, the stated attributes that moves change."""
    store = space.store

    def describes(attribute: Attribute) -> bool:
        if attribute.arity or attribute.hidden or attribute.kind is Kind.MULTI:
            return False
        learnt_earlier = fold(attribute.name) == TARGET
        return not learnt_earlier and not store.plan.cone([attribute]).isdisjoint(store.changing)

    single = [a for a in store.plan.program.attributes if a in store.varying and describes(a)]
    features = [a for a in single if a not in store.changing and p.Atom(a, ()) != space.plan.until]
    features = features or [a for a in single if a in store.changing]
    if not features:
        raise NotApplicable(
            "no attribute describes a state, so there is nothing to learn from",
            space.plan.span,
            "add formulas on the changing facts, such as `left = count(?s for dirty(?s)).`",
        )
    return features


def collect(space: StateSpace, method: str, problems: int, settings: Settings) -> Samples:
    """Solves the problem itself, and then others that start a random walk away from a solved state."""
    if method not in CHEAPEST:
        raise NotApplicable(f"{method} does not find true costs", help=f"use {' or '.join(CHEAPEST)}")
    features, random = _features(space), Random(settings.seed)
    samples = Samples([*(attribute.name for attribute in features), TARGET])
    budget = Budget(space, settings.seconds, settings.megabytes, settings.progress)
    remaining: dict[State, Cost] = {}
    for number in range(problems):
        if number:
            space.start = _wander(space, random.choice(list(remaining)), random)
        try:
            path = (
                None if space.start in remaining else find_path(space, method, settings, budget, space.plan)
            )
        except GaveUp as gave_up:
            if not remaining:
                raise Error(
                    f"there are no samples, because the search gave up: {gave_up.reason}", code="no-samples"
                ) from None
            samples.note_words.append(m.SAMPLING_CUT(cause=gave_up.reason))
            break
        if path:
            samples.solved += 1
            for state, cost in _true_costs(space, method, path):
                remaining.setdefault(state, cost)
        if not remaining:
            raise Error(
                "there are no samples, because no sequence of moves reaches the goal", code="no-samples"
            )
    if undecided := space.undecided():
        raise Error(
            f"the true costs are not known, because {undecided}",
            help="give the missing answers",
            code="true-costs-unknown",
        )
    memory = space.store.memory
    for state, cost in remaining.items():
        space.store.load(state)
        memory.ensure(features)
        samples.values.append([*(memory.belief(attribute).value for attribute in features), cost])
    return samples


def _wander(space: StateSpace, state: State, random: Random) -> State:
    before = None
    for _ in range(random.randint(1, _LONGEST_WALK)):
        if onward := [child for child, _ in space.successors(state) if child != before]:
            before, state = state, random.choice(onward)
    return state


def _true_costs(space: StateSpace, method: str, path: list[State]) -> list[tuple[State, Cost]]:
    solution = Solution(space, path)
    if method == "astar" and (overshoot := solution.overshoot()):
        raise Error(
            f"the true costs are not known, because {overshoot}",
            space.plan.span,
            "use ucs, or a plan whose estimate never overshoots",
            code="true-costs-unknown",
        )
    return solution.remaining()
