"""Checks whether an estimate is admissible and consistent, in every state that can be reached from the start.

It lists the whole state graph, and finds the true costs by a uniform-cost search backward from all goals. A fault
that is found in part of the graph is a fault of the whole, so a check that a limit cuts short can still say no.
"""

from __future__ import annotations

from dataclasses import dataclass
from heapq import heappop, heappush
from typing import Any, Generic, NamedTuple

from educe.messages import Message
from educe.messages import planning as m
from educe.planning.plans import Overshoot
from educe.planning.problem import Budget, Cost, GaveUp, Problem, S
from educe.planning.solution import excess
from educe.types.arithmetic import add
from educe.types.values import show, to_json, to_python

_EDGES_PER_NODE = 4
"""So many edges take the memory of one node."""


class Inconsistency(NamedTuple):
    """A move along which the estimate falls by more than the move costs."""

    state: str
    estimate: Cost
    move: str
    cost: Cost
    next_state: str
    next_estimate: Cost

    @property
    def words(self) -> Message:
        return m.INCONSISTENCY(**{name: show(value) for name, value in self._asdict().items()})


@dataclass(repr=False)
class EstimateCheck:
    states: int
    """How many were looked at."""
    overshoot: Overshoot | None
    """Where the estimate is furthest above the true cost."""
    inconsistency: Inconsistency | None
    """Where it falls furthest beyond the cost of a move."""
    reason_words: Message | None
    """Why not every state could be looked at."""
    note_words: list[Message]

    @property
    def admissible(self) -> bool | None:
        """None if that is not settled."""
        return False if self.overshoot else None if self.reason_words else True

    @property
    def consistent(self) -> bool | None:
        """A consistent estimate is 0 at a goal too, so one that overshoots is never consistent."""
        return False if self.inconsistency else self.admissible

    def to_dict(self) -> dict[str, Any]:
        faults = {"overshoot": self.overshoot, "inconsistency": self.inconsistency}
        return {
            "admissible": self.admissible,
            "consistent": self.consistent,
            "states": self.states,
            **{key: x and {name: to_json(v) for name, v in x._asdict().items()} for key, x in faults.items()},
            "reason": self.reason_words and str(self.reason_words),
            "notes": list(map(str, self.note_words)),
        }

    def __str__(self) -> str:
        holds = m.NOT_SETTLED() if self.reason_words else m.HOLDS()
        admissible = m.FAILS(cause=self.overshoot.words) if self.overshoot else holds
        consistent = m.FAILS(cause=self.inconsistency.words) if self.inconsistency else holds
        if self.overshoot and not self.inconsistency:
            consistent = m.FAILS(cause=m.NOT_ZERO_AT_GOAL())
        if self.reason_words:
            extent = m.SOME_STATES(count=self.states, cause=self.reason_words)
        else:
            extent = m.ALL_STATES(count=self.states)
        lines = [m.ADMISSIBLE(verdict=admissible), m.CONSISTENT(verdict=consistent), extent]
        return "\n".join(map(str, [*lines, *(m.NOTE(note=note) for note in self.note_words)]))

    __repr__ = __str__


class _Graph(Generic[S]):
    """The states that have been reached, numbered in breadth-first order."""

    def __init__(self, problem: Problem[S]) -> None:
        self.problem = problem
        self.states: list[S] = []
        self.estimates: list[Cost] = []
        self.goals: list[int] = []
        self.incoming: list[list[tuple[int, Cost]]] = []
        """For each state: those from which one move leads to it, with its cost."""
        self._numbers: dict[S, int] = {}

    def _number(self, state: S) -> int:
        number = self._numbers.setdefault(state, len(self.states))
        if number == len(self.states):
            self.states.append(state)
            self.estimates.append(max(0, self.problem.estimate(state)))  # as A* takes it
            self.incoming.append([])
            if self.problem.is_goal(state):
                self.goals.append(number)
        return number

    def explore(self, budget: Budget[S]) -> None:
        self._number(self.problem.start)
        edges = 0
        for number, state in enumerate(self.states):
            for child, cost in self.problem.successors(state):
                self.incoming[self._number(child)].append((number, cost))
                edges += 1
            budget.spend(state, len(self.states) - number - 1, len(self.states) + edges // _EDGES_PER_NODE)

    def true_costs(self) -> dict[int, Cost]:
        """Of the states from which a goal can be reached."""
        costs: dict[int, Cost] = {}
        frontier: list[tuple[Cost, int]] = [(0, goal) for goal in self.goals]
        while frontier:
            remaining, number = heappop(frontier)
            if number not in costs:
                costs[number] = remaining
                for parent, cost in self.incoming[number]:
                    if parent not in costs:
                        heappush(frontier, (add(remaining, cost), parent))
        return costs

    def worst_overshoot(self) -> Overshoot | None:
        costs, estimates = self.true_costs(), self.estimates
        worst = max(sorted(costs), key=lambda number: excess(estimates[number], costs[number]), default=None)
        if worst is None or not excess(estimates[worst], costs[worst]):
            return None
        state = self.problem.describe(self.states[worst])
        return Overshoot(state, to_python(estimates[worst]), to_python(costs[worst]))

    def worst_inconsistency(self) -> Inconsistency | None:
        estimates, most, worst = self.estimates, 0, None
        for child, parents in enumerate(self.incoming):
            for parent, cost in parents:
                if (fall := excess(estimates[parent], add(cost, estimates[child]))) > most:
                    most, worst = fall, (parent, child)
        if worst is None:
            return None
        edge = self.problem.edge(*(self.states[number] for number in worst))
        before, after = ((self.problem.describe(self.states[n]), to_python(estimates[n])) for n in worst)
        return Inconsistency(*before, edge.move, to_python(edge.cost), *after)


def check_estimate(problem: Problem[S], budget: Budget[S]) -> EstimateCheck:
    graph, reason = _Graph(problem), None
    try:
        graph.explore(budget)
    except GaveUp as gave_up:
        reason = gave_up.reason
    return EstimateCheck(len(graph.states), graph.worst_overshoot(), graph.worst_inconsistency(), reason, [])
