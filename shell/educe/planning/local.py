"""Local search: one current state, moved so that the estimate falls. It can never show that there is no plan."""

from __future__ import annotations

import math
from random import Random
from typing import Any

from educe.planning.frontier import Watch
from educe.planning.problem import Budget, Cost, GaveUp, Path, Problem

_SIDEWAYS = 20
"""The most level steps in a row."""
_SCRAMBLE = 30
"""The most random moves before an early restart."""
_ROUND = 1000
"""Tries in the first round of annealing. Each later round has this many more."""
_COOLING = 100
"""In each round the temperature falls by this factor."""


class Walk:
    """The way from the start to the current state, with every loop cut out."""

    def __init__(self, problem: Problem, budget: Budget, watch: Watch | None) -> None:
        self.problem = problem
        self.budget = budget
        self.watch = watch
        self.costs: dict[Any, Cost] = {problem.start: 0}
        self.state = problem.start
        self._show()

    def _show(self) -> None:
        if self.watch:
            h = self.problem.estimate(self.state)
            self.watch([(h, h, 0, self.state, self.costs[self.state], len(self.costs) - 1, None)])

    def options(self) -> list[tuple[Any, Cost]]:
        edges = list(self.problem.successors(self.state))
        self.budget.spend(self.state, 1, len(self.costs) + len(edges))
        return edges

    def go(self, child: Any, cost: Cost) -> None:
        self.costs.setdefault(child, self.costs[self.state] + cost)
        while next(reversed(self.costs)) != child:
            self.costs.popitem()
        self.state = child
        self._show()

    @property
    def arrived(self) -> bool:
        return self.problem.is_goal(self.state)

    def path(self) -> Path:
        return list(self.costs)


def climb(problem: Problem, budget: Budget, random: Random, restarts: int, watch: Watch | None) -> Path:
    """Steepest descent. A restart first takes random moves from the start, so that the plan can be followed."""
    heights = []
    for attempt in range(restarts + 1):
        walk = Walk(problem, budget, watch)
        if attempt:
            _scramble(walk, random.randint(1, max(_SCRAMBLE, attempt)), random)
        heights.append(_descend(walk, random))
        if walk.arrived:
            return walk.path()
    raise GaveUp(
        f"it was still stuck after {restarts} restarts; the least estimate it reached was {min(heights)}"
    )


def _scramble(walk: Walk, moves: int, random: Random) -> None:
    for _ in range(moves):
        if walk.arrived or not (edges := walk.options()):
            break
        walk.go(*random.choice(edges))


def _descend(walk: Walk, random: Random) -> Cost:
    """Down to a goal, a hollow or a wide plateau. Gives the estimate there."""
    estimate = walk.problem.estimate
    height, sideways = estimate(walk.state), 0
    while not walk.arrived:
        rated = [(estimate(child), (child, cost)) for child, cost in walk.options()]
        least = min((h for h, _ in rated), default=height + 1)
        sideways = sideways + 1 if least == height else 0
        if least > height or sideways > _SIDEWAYS:
            break
        walk.go(*random.choice([edge for h, edge in rated if h == least]))
        height = least
    return height


def anneal(problem: Problem, budget: Budget, random: Random, restarts: int, watch: Watch | None) -> Path:
    """Takes a random move, and one that raises the estimate by d with probability exp(-d / temperature)."""
    walk = Walk(problem, budget, watch)
    best = height = problem.estimate(walk.state)
    if walk.arrived:
        return walk.path()
    # The estimate's own steps set the scale, so no temperature needs tuning to its units.
    steps = [abs(float(problem.estimate(child) - height)) for child, _ in walk.options()]
    heat = sum(steps) / len(steps) if any(steps) else 1.0
    for attempt in range(restarts + 1):
        walk = Walk(problem, budget, watch) if attempt else walk
        height, edges, length = problem.estimate(walk.state), walk.options(), _ROUND * (attempt + 1)
        for time in range(length):
            if not edges:
                break
            child, cost = random.choice(edges)
            h = problem.estimate(child)
            temperature = heat / _COOLING ** (time / length)
            if h <= height or random.random() < math.exp(float(height - h) / temperature):
                walk.go(child, cost)
                if walk.arrived:
                    return walk.path()
                height, best, edges = h, min(best, h), walk.options()
            elif not time % _ROUND:
                budget.check(walk.state, 1, len(walk.costs))
    raise GaveUp(f"it cooled {restarts + 1} times without a goal; the least estimate it reached was {best}")
