"""Planning without sensors: a node is a belief state, the set of states that the world may be in."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from educe.engine.statespace.moves import CompiledMove
from educe.engine.statespace.store import State
from educe.ir import program as p
from educe.ir.scopes import free
from educe.planning.problem import Cost, Edge
from educe.planning.space import StateSpace
from educe.types.values import Row, Value

BeliefState = tuple[State, ...]
"""The states that are possible, sorted and without repeats."""
Outcomes = dict[Row, tuple[State, Cost]]
"""By match, where one move leads from one state."""
Results = dict[int, tuple[State, Cost]]
"""By the place of each possible state in which it applies, where one choice leads."""

_MOST_DESCRIBED = 4
_OUTCOME_BYTES = 450


class _Variables(NamedTuple):
    """Places in a move's matches."""

    chosen: list[int]
    others: list[int]
    """The likeliest choice first."""


class _Option(NamedTuple):
    move: CompiledMove
    choice: dict[int, Value]
    child: BeliefState
    cost: Cost


def _variables(space: StateSpace, move: CompiledMove) -> _Variables:
    """The agent chooses the variables that range freely, as ?b in `square(?b)`, and those that only name an
    option, as ?way in `next(?way, ?a, ?b)`. What the move reads off the state is not its to choose.
    """
    rule, parts = move.rule, p.conjuncts(move.rule.condition)
    varying = [part for part in parts if not space.store.is_static(part)]
    sensed = free(*(part for part in varying if type(part) is not p.Not))
    ranges = [part for part in parts if isinstance(part, p.Atom | p.Member) and part not in varying]
    effects = [term for action in rule.actions if action.attribute for term in action.terms if term]
    nodes = p.walk(rule.condition, *effects, rule.cost or p.ALWAYS)
    uses = Counter(node.name for node in nodes if type(node) is p.Var)
    chosen = {name for name, number in uses.items() if number == 1 and p.is_written(name)} - sensed
    chosen |= free(*(part for part in ranges if free(part).isdisjoint(sensed)))
    others = sorted((name for name in move.names if name not in chosen), key=sensed.__contains__)
    places = [place for place, name in enumerate(move.names) if name in chosen]
    return _Variables(places, list(map(move.names.index, others)))


class Sensorless:
    """A move leaves a state in which it does not apply as it is, and costs the most that it might."""

    def __init__(self, space: StateSpace, starts: Sequence[State]) -> None:
        self.space = space
        self.start: BeliefState = tuple(sorted(set(starts)))
        self._variables = {move: _variables(space, move) for move in space.moves}
        self._outcomes: dict[State, dict[CompiledMove, Outcomes]] = {}
        self._remembered = 0

    def is_goal(self, possible: BeliefState) -> bool:
        return all(map(self.space.is_goal, possible))

    def estimate(self, possible: BeliefState) -> Cost:
        return max(map(self.space.estimate, possible))

    def _from(self, state: State) -> dict[CompiledMove, Outcomes]:
        """One state is in many sets, so its moves are worked out once."""
        if state not in self._outcomes:
            found = self._outcomes[state] = {move: {} for move in self.space.moves}
            for move, match, child, cost in self.space.options(state):
                found[move][match] = child, cost
                self._remembered += 1
        return self._outcomes[state]

    def choices(self, possible: BeliefState) -> Iterator[tuple[CompiledMove, dict[int, Value], Results]]:
        """Each move with each way to choose its variables, and where that leads from the states in which it applies."""
        outcomes = [self._from(state) for state in possible]
        for move, variables in self._variables.items():
            places, choices = _choices([found[move] for found in outcomes], variables)
            for choice, results in choices.items():
                yield move, dict(zip(places, choice, strict=True)), results

    def _options(self, possible: BeliefState) -> Iterator[_Option]:
        for move, choice, results in self.choices(possible):
            children = {results[i][0] if i in results else state for i, state in enumerate(possible)}
            yield _Option(move, choice, tuple(sorted(children)), max(cost for _, cost in results.values()))

    def successors(self, possible: BeliefState) -> list[tuple[BeliefState, Cost]]:
        return [(option.child, option.cost) for option in self._options(possible)]

    def edge(self, possible: BeliefState, child: BeliefState) -> Edge:
        leading = (option for option in self._options(possible) if option.child == child)
        move, choice, _, cost = min(leading, key=lambda option: option.cost)
        return Edge(move.rule.label, move.bindings(choice.items()), cost)

    def describe(self, possible: BeliefState) -> str:
        if len(possible) > _MOST_DESCRIBED:
            return f"one of {len(possible):,} states"
        return " or ".join(f"{{{self.space.describe(state)}}}" for state in possible)

    def size(self, possible: BeliefState) -> int:
        return sys.getsizeof(possible)

    def shared_size(self) -> int:
        return self.space.shared_size() + (self._remembered + len(self._outcomes)) * _OUTCOME_BYTES


def _choices(outcomes: list[Outcomes], variables: _Variables) -> tuple[list[int], dict[Row, Results]]:
    """The fewest variables that leave one outcome in each state, and the results by their values."""
    for more in range(len(variables.others) + 1):
        places = sorted(variables.chosen + variables.others[:more])
        if (choices := _by_choice(outcomes, places)) is not None:
            return places, choices
    raise AssertionError("a whole match has one outcome")


def _by_choice(outcomes: list[Outcomes], places: list[int]) -> dict[Row, Results] | None:
    """None if some choice could have two outcomes in one state."""
    choices: dict[Row, Results] = {}
    for number, found in enumerate(outcomes):
        for match, result in found.items():
            results = choices.setdefault(tuple([match[place] for place in places]), {})
            if results.setdefault(number, result) != result:
                return None
    return choices
