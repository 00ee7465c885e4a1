"""Uniform-cost search from the start and from the goal at once."""

from __future__ import annotations

from collections.abc import Callable
from heapq import heappop, heappush
from itertools import count

from educe.engine.statespace.moves import Edges
from educe.engine.statespace.store import State
from educe.planning.frontier import Node, Phase, Tracer, path_to
from educe.planning.problem import Budget, Cost
from educe.planning.reversal import Reversal
from educe.planning.space import StateSpace
from educe.types.arithmetic import add


class _Side:
    """One of the two searches."""

    def __init__(self, direction: str, state: State, neighbours: Callable[[State], Edges]) -> None:
        self.phase = Phase(direction=direction)
        self.neighbours = neighbours
        self.frontier: list[Node[State]] = [(0, 0, 0, state, 0, 0, None)]
        self.reached = {state: self.frontier[0]}
        self.serial = count(1)

    @property
    def radius(self) -> Cost:
        """No state that is still to be expanded is nearer."""
        return self.frontier[0][0]

    def cost_to(self, state: State) -> Cost:
        return self.reached[state][0]

    def expand(self, trace: Tracer[State] | None) -> tuple[State, list[State]] | None:
        """The nearest state, and those that it brings nearer. None if that node was out of date."""
        node = self.frontier[0]
        g, _, _, state, _, depth, _ = node
        current = self.reached[state] is node
        if trace and current:
            trace(self.frontier, self.phase)
        heappop(self.frontier)
        if not current:
            return None
        improved = []
        for child, cost in self.neighbours(state):
            cost = add(cost, g)
            if child not in self.reached or cost < self.cost_to(child):
                self.reached[child] = (cost, 0, next(self.serial), child, cost, depth + 1, node)
                heappush(self.frontier, self.reached[child])
                improved.append(child)
        return state, improved


def search(space: StateSpace, budget: Budget[State], trace: Tracer[State] | None) -> list[State] | None:
    reversal = Reversal(space)
    if space.is_goal(space.start):
        return [space.start]
    if not space.is_goal(reversal.goal):  # it is the only state that could be one
        return None
    forward = _Side("forward", space.start, reversal.successors)
    backward = _Side("backward", reversal.goal, reversal.predecessors)
    best: Cost | None = None
    middle = space.start
    while (
        forward.frontier
        and backward.frontier
        and (best is None or add(forward.radius, backward.radius) < best)
    ):
        side, other = sorted((forward, backward), key=lambda side: len(side.reached))
        if expansion := side.expand(trace):
            state, improved = expansion
            for child in filter(other.reached.__contains__, improved):
                cost = add(side.cost_to(child), other.cost_to(child))
                if best is None or cost < best:
                    best, middle = cost, child
            budget.spend(
                state, len(side.frontier) + len(other.frontier), len(side.reached) + len(other.reached)
            )
    if best is None:
        return None
    return path_to(forward.reached[middle]) + path_to(backward.reached[middle])[-2::-1]
