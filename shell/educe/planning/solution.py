"""A path that a search has found: its moves, and what remains to pay along it."""

from __future__ import annotations

from itertools import accumulate, pairwise
from typing import Generic

from educe.planning.plans import Overshoot
from educe.planning.problem import Cost, Problem, S
from educe.types.arithmetic import add, divide, subtract
from educe.types.values import to_python

_ROUNDING = 10**12
"""Roots are floats, so an excess of less than one part in this many is no overshoot."""


def excess(estimate: Cost, cost: Cost) -> Cost:
    """By how much an estimate is too high, or 0."""
    if estimate <= cost:
        return 0
    difference = subtract(estimate, cost)
    return difference if difference > divide(cost, _ROUNDING) else 0


class Solution(Generic[S]):
    def __init__(self, problem: Problem[S], path: list[S]) -> None:
        self.problem = problem
        self.path = path
        self.edges = [problem.edge(state, child) for state, child in pairwise(path)]

    def remaining(self) -> list[tuple[S, Cost]]:
        """Each state with the cost from there to the end."""
        costs: list[Cost] = [*accumulate((edge.cost for edge in reversed(self.edges)), add, initial=0)]
        return list(zip(self.path, reversed(costs), strict=True))

    def overshoot(self) -> Overshoot | None:
        """The first state whose estimate is above what remains."""
        for state, remaining in self.remaining():
            estimate = self.problem.estimate(state)
            if excess(estimate, remaining):
                return Overshoot(self.problem.describe(state), to_python(estimate), to_python(remaining))
        return None
