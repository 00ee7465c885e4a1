"""A path that a search has found: its moves, and what remains to pay along it."""

from __future__ import annotations

from itertools import accumulate, pairwise
from typing import Any

from educe.planning.plans import Overshoot, tidied
from educe.planning.problem import Cost, Path, Problem

_ROUNDING = 10**12
"""Roots are floats, so an excess of less than one part in this many is no overshoot."""


class Route:
    def __init__(self, problem: Problem, path: Path) -> None:
        self.problem = problem
        self.path = path
        self.edges = [problem.edge(state, child) for state, child in pairwise(path)]

    def remaining(self) -> list[tuple[Any, Cost]]:
        """Each state with the cost from there to the end."""
        costs: list[Cost] = [*accumulate((edge.cost for edge in reversed(self.edges)), initial=0)]
        return list(zip(self.path, reversed(costs), strict=True))

    def overshoot(self) -> Overshoot | None:
        """The first state whose estimate is above what remains."""
        for state, remaining in self.remaining():
            estimate = self.problem.estimate(state)
            if (estimate - remaining) * _ROUNDING > remaining:
                return Overshoot(self.problem.describe(state), tidied(estimate), tidied(remaining))
        return None
