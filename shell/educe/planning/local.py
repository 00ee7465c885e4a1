"""Local search: one current state, moved so that the estimate falls. It can never show that there is no plan."""

from __future__ import annotations

import math
from random import Random
from typing import Generic

from educe.messages import planning as m
from educe.planning.frontier import Phase, Tracer
from educe.planning.problem import Budget, Cost, GaveUp, Problem, S
from educe.types.arithmetic import add
from educe.types.values import show

_SIDEWAYS = 20
"""The most level steps in a row."""
_SCRAMBLE = 30
"""The most random moves before an early restart."""
_ROUND = 1000
"""Tries in the first round of annealing. Each later round has this many more."""
_COOLING = 100
"""In each round the temperature falls by this factor."""


class Walk(Generic[S]):
    """The way from the start to the current state, with every loop cut out."""

    def __init__(self, problem: Problem[S], budget: Budget[S], trace: Tracer[S] | None) -> None:
        self.problem = problem
        self.budget = budget
        self.trace = trace
        self.costs: dict[S, Cost] = {problem.start: 0}
        self.state = problem.start

    def show(self, temperature: float | None = None) -> None:
        if self.trace:
            h = self.problem.estimate(self.state)
            node = (h, h, 0, self.state, self.costs[self.state], len(self.costs) - 1, None)
            self.trace([node], Phase(temperature=temperature))

    def options(self) -> list[tuple[S, Cost]]:
        edges = list(self.problem.successors(self.state))
        self.budget.spend(self.state, 1, len(self.costs) + len(edges))
        return edges

    def go(self, child: S, cost: Cost, temperature: float | None = None) -> None:
        self.costs.setdefault(child, add(self.costs[self.state], cost))
        while next(reversed(self.costs)) != child:
            self.costs.popitem()
        self.state = child
        self.show(temperature)

    @property
    def arrived(self) -> bool:
        return self.problem.is_goal(self.state)

    def path(self) -> list[S]:
        return list(self.costs)


def climb(
    problem: Problem[S], budget: Budget[S], random: Random, restarts: int, trace: Tracer[S] | None
) -> list[S]:
    """Steepest descent. A restart first takes random moves from the start, so that the plan can be followed."""
    heights = []
    for attempt in range(restarts + 1):
        walk = Walk(problem, budget, trace)
        walk.show()
        if attempt:
            _scramble(walk, random.randint(1, max(_SCRAMBLE, attempt)), random)
        heights.append(_descend(walk, random))
        if walk.arrived:
            return walk.path()
    raise GaveUp(m.STUCK(restarts=restarts, least=show(min(heights))))


def _scramble(walk: Walk[S], moves: int, random: Random) -> None:
    for _ in range(moves):
        if walk.arrived or not (edges := walk.options()):
            break
        walk.go(*random.choice(edges))


def _descend(walk: Walk[S], random: Random) -> Cost:
    """Down to a goal, a local minimum or a wide plateau. Gives the estimate there."""
    estimate = walk.problem.estimate
    height, sideways = estimate(walk.state), 0
    while not walk.arrived:
        rated = [(estimate(child), (child, cost)) for child, cost in walk.options()]
        least = min((h for h, _ in rated), default=math.inf)
        sideways = sideways + 1 if least == height else 0
        if least > height or sideways > _SIDEWAYS:
            break
        walk.go(*random.choice([edge for h, edge in rated if h == least]))
        height = least
    return height


def anneal(
    problem: Problem[S], budget: Budget[S], random: Random, restarts: int, trace: Tracer[S] | None
) -> list[S]:
    """Takes a random move, and one that raises the estimate by d with probability exp(-d / temperature)."""
    walk = Walk(problem, budget, trace)
    best = height = problem.estimate(walk.state)
    if walk.arrived:
        walk.show()
        return walk.path()
    # The estimate's own steps set the scale, so no temperature needs tuning to its units.
    steps = [abs(float(problem.estimate(child)) - float(height)) for child, _ in walk.options()]
    heat = sum(steps) / len(steps) if any(steps) else 1.0
    for attempt in range(restarts + 1):
        walk = Walk(problem, budget, trace) if attempt else walk
        walk.show(heat)
        height, edges, length = problem.estimate(walk.state), walk.options(), _ROUND * (attempt + 1)
        for time in range(length):
            if not edges:
                break
            child, cost = random.choice(edges)
            h = problem.estimate(child)
            temperature = heat / _COOLING ** (time / length)
            if h <= height or random.random() < math.exp((float(height) - float(h)) / temperature):
                walk.go(child, cost, temperature)
                if walk.arrived:
                    return walk.path()
                height, best, edges = h, min(best, h), walk.options()
            elif not time % _ROUND:
                budget.check(walk.state, 1, len(walk.costs))
    raise GaveUp(m.COOLED(rounds=restarts + 1, least=show(best)))
