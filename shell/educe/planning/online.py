"""LRTA*: an agent that explores. It learns where a move leads only by making it, so every move is part of its plan."""

from __future__ import annotations

from typing import Generic

from educe.messages import planning as m
from educe.planning.frontier import Phase, Tracer
from educe.planning.problem import Budget, Cost, GaveUp, Problem, S
from educe.types.arithmetic import add


class _Explorer(Generic[S]):
    def __init__(self, problem: Problem[S]) -> None:
        self.problem = problem
        self.learnt: dict[S, Cost] = {}
        """For each state that it has been in: the cost to a goal, as far as it has learnt."""
        self.untried: dict[S, list[tuple[S, Cost]]] = {}
        self.tried: dict[S, list[tuple[S, Cost]]] = {}

    def arrive(self, state: S) -> None:
        if state not in self.learnt:
            self.learnt[state] = max(0, self.problem.estimate(state))
            self.untried[state], self.tried[state] = list(self.problem.successors(state)), []

    def choose(self, state: S) -> tuple[S, Cost]:
        """It hopes that an untried move leads to the goal for no more than the estimate, and so tries those first."""
        if self.untried[state]:
            self.tried[state].append(edge := self.untried[state].pop(0))
            return edge
        edge = min(self.tried[state], key=lambda edge: add(edge[1], self.learnt[edge[0]]))
        self.learnt[state] = max(self.learnt[state], add(edge[1], self.learnt[edge[0]]))
        return edge

    def way_to_the_unknown(self, state: S) -> list[tuple[S, Cost]] | None:
        """The fewest known moves to a state with an untried one."""
        ways: dict[S, list[tuple[S, Cost]]] = {state: []}
        for here in (queue := [state]):
            if self.untried[here]:
                return ways[here]
            for edge in self.tried[here]:
                if edge[0] not in ways:
                    ways[edge[0]] = [*ways[here], edge]
                    queue.append(edge[0])
        return None


def explore(problem: Problem[S], budget: Budget[S], trace: Tracer[S] | None) -> list[S] | None:
    explorer, path, spent = _Explorer(problem), [problem.start], 0
    idle = 0
    """Moves since it last tried a new one. Moves that cost nothing teach it nothing, and could go on for ever."""
    way: list[tuple[S, Cost]] = []
    while True:
        explorer.arrive(state := path[-1])
        if trace:
            h = explorer.learnt[state]
            trace([(h, h, 0, state, spent, len(path) - 1, None)], Phase())
        if problem.is_goal(state):
            return path
        if (
            not way
            and not explorer.untried[state]
            and (idle > 4 * len(explorer.learnt) or not explorer.tried[state])
        ):
            if (found := explorer.way_to_the_unknown(state)) is None:
                if any(explorer.untried.values()):
                    raise GaveUp(m.DEAD_END(state=problem.describe(state)))
                return None
            way = found
        idle = 0 if explorer.untried[state] else idle + 1
        child, cost = way.pop(0) if way else explorer.choose(state)
        path.append(child)
        spent = add(spent, cost)
        budget.spend(state, 1, len(path) + 4 * len(explorer.learnt))
