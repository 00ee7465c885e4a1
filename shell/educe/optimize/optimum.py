"""Runs the search, and reports on it."""

from __future__ import annotations

import math
import os
from collections.abc import Collection, Iterator
from fractions import Fraction
from itertools import islice, product
from typing import Any

from educe.api import KnowledgeBase, Session, load
from educe.api.session import consultation_of
from educe.errors import Error
from educe.explain.numbers import rounded
from educe.ir.attributes import Kind
from educe.optimize.genes import Point, decode, neighbours
from educe.optimize.genetic import Generation, Mating, Settings, chances, evolve
from educe.optimize.problem import Problem
from educe.phrases import aligned, counted
from educe.session.inputs.answers import Given
from educe.types.arithmetic import from_ratio
from educe.types.values import NOTHING, UNKNOWN, Value, spell, to_json, to_python

_MOST_PLACES = 15
_MOST_POLISHING_STEPS = 200
_MOST_AT_ONCE = 4096
_MOST_TRIALS = 50_000


def optimize(
    kb: KnowledgeBase | Session | str | os.PathLike[str],
    *,
    maximize: str | None = None,
    minimize: str | None = None,
    vary: Collection[str] | str = (),
    places: int | None = None,
    **settings: Any,
) -> Optimum:
    """The answers of a session stay fixed. `settings` are the fields of `Settings`."""
    objective = maximize or minimize
    if not objective or maximize and minimize:
        raise Error("name one thing, to maximize or to minimize", code="bad-genetic-setting")
    if not 0 <= (places or 0) <= _MOST_PLACES:
        raise Error(f"a number can have 0 to {_MOST_PLACES} places", code="bad-genetic-setting")
    if not isinstance(kb, Session):
        kb = (kb if isinstance(kb, KnowledgeBase) else load(kb)).session()
    names = [vary] if isinstance(vary, str) else vary
    problem = Problem(consultation_of(kb), objective, 1 if maximize else -1, names, places)
    return Optimum(problem, Settings(**settings))


class Optimum:
    """The best choice that the search has seen. Making one runs the search."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        length = sum(gene.bits for gene in problem.genes)
        settings.check(length)
        self._problem, self._settings = problem, settings
        self._generations = list(evolve(length, lambda bits: problem.fitness(self._point(bits)), settings))
        self._bred = max(problem.trials, key=problem.fitness)
        self.possible = math.prod(gene.values for gene in problem.genes)
        self._best = self._polished(self._bred) if settings.polish else self._bred
        self.objective = problem.objective
        self.tried = len(problem.trials)
        self.faults = problem.trial(self._best).faults
        """What is wrong with the nearest choice, if none meets the requirements."""
        self.found = not self.faults
        self.value = to_python(problem.trial(self._best).value) if self.found else None
        answers = problem.answers(self._best) if self.found else []
        self.inputs = {given.name: _python_value(given) for given in answers}
        """As a case for `kb.run`."""

    def _polished(self, best: Point) -> Point:
        """Breeding finds a good region, but seldom its very best point. A small space is simply gone through."""
        genes, fitness = self._problem.genes, self._problem.fitness
        if self.possible <= _MOST_AT_ONCE:
            return max((best, *product(*(range(gene.values) for gene in genes))), key=fitness)
        for _ in range(_MOST_POLISHING_STEPS):
            near = list(neighbours(genes, best))
            better = max((best, *near), key=fitness)
            if better == best:  # at the edge of a requirement, one input must give way for another to gain
                further = (point for step in near for point in neighbours(genes, step))
                better = max((best, *islice(further, _MOST_AT_ONCE)), key=fitness)
            if better == best or len(self._problem.trials) > _MOST_TRIALS:
                return better
            best = better
        return best

    def _point(self, chromosome: str) -> Point:
        return decode(self._problem.genes, chromosome)

    def _scores(self, generation: Generation) -> tuple[Value, Value, int]:
        """The best and the mean value of those that meet the requirements, and their number."""
        scores = [score for shortfall, score in generation.fitnesses if not shortfall]
        if not scores:
            return UNKNOWN, UNKNOWN, 0
        best, mean = (self._problem.sign * x for x in (max(scores), sum(scores, Fraction()) / len(scores)))
        return from_ratio(*best.as_integer_ratio()), from_ratio(*mean.as_integer_ratio()), len(scores)

    @property
    def history(self) -> list[dict[str, Any]]:
        """For each generation: its `best` and `mean` value, and how many of its members are `allowed`."""
        return [
            {
                "best": to_json(best) if count else None,
                "mean": to_json(mean) if count else None,
                "allowed": count,
            }
            for best, mean, count in map(self._scores, self._generations)
        ]

    def log(self) -> list[str]:
        rows = [
            [str(number), _shown(best), _shown(mean), str(count)]
            for number, (best, mean, count) in enumerate(map(self._scores, self._generations))
        ]
        return aligned([["generation", "best", "mean", "allowed"], *rows], right=range(4))

    def trace(self) -> Iterator[str]:
        """Every member, mating and mutation."""
        problem = self._problem
        heading = [
            "chromosome",
            *(gene.attribute.name for gene in problem.genes),
            self.objective,
            "chance",
            "",
        ]
        for number, generation in enumerate(self._generations):
            yield f"Generation {number}"
            yield from (f"  {bits} is kept" for bits in generation.elite)
            yield from (f"  {_mating(mating)}" for mating in generation.matings)
            rows, shares = [heading], chances(generation.fitnesses, self._settings.selection)
            for bits, share in zip(generation.chromosomes, shares, strict=True):
                value, faults, _ = problem.trial(point := self._point(bits))
                inputs = map(_spelt, problem.answers(point))
                rows.append([bits, *inputs, _shown(value), f"{share:.1%}", " ".join(faults)])
            yield from (f"  {line}" for line in aligned(rows, right=range(1, len(heading) - 1)))
        if self._best != self._bred:
            before, after = (_shown(problem.trial(point).value) for point in (self._bred, self._best))
            yield f"Polishing then leads from {before} to {after}."

    def to_dict(self) -> dict[str, Any]:
        inputs = {
            name: [*map(to_json, value)] if isinstance(value, list) else to_json(value)
            for name, value in self.inputs.items()
        }
        return {
            "objective": self.objective,
            "found": self.found,
            "value": to_json(self.value) if self.found else None,
            "inputs": inputs,
            "faults": self.faults,
            "tried": self.tried,
            "possible": self.possible,
            "generations": self.history,
        }

    def __repr__(self) -> str:
        problem, whole = self._problem, self.tried == self.possible
        inputs = [f"  {given.name} = {_spelt(given)}" for given in problem.answers(self._best)]
        if self.found:
            lines = [f"{self.objective} = {_shown(problem.trial(self._best).value)}", *inputs]
        else:
            lines = ["No choice that was tried is allowed. The nearest:", *inputs, *self.faults]
        if whole:
            return "\n".join([*lines, f"Every choice was tried: {self.tried:,} in all."])
        possible = (
            f"{self.possible:,}" if self.possible < 10**12 else f"about 10^{round(math.log10(self.possible))}"
        )
        return "\n".join(
            [
                *lines,
                f"The search tried {counted(self.tried, 'choice')} of {possible}, so there may be a better one.",
            ]
        )


def _shown(value: Value) -> str:
    return "none" if value is UNKNOWN else rounded(value)


def _python_value(given: Given) -> Any:
    if given.attribute.kind is Kind.YESNO:
        return given.parts[0][1] > 0
    values = [given.attribute.domain.to_python(value) for value, _ in given.parts if value is not NOTHING]
    return values if given.attribute.kind is Kind.MULTI else values[0]


def _spelt(given: Given) -> str:
    if given.attribute.kind is Kind.YESNO:
        return "yes" if given.parts[0][1] > 0 else "no"
    return ", ".join(spell(value) for value, _ in given.parts if value is not NOTHING) or "none"


def _mating(mating: Mating) -> str:
    """`1100 × 0111, swapping bits 3, 4 → 1111, 0100; 1111 mutates to 1011`"""
    positions = [position + 1 for position in mating.swapped]
    if len(positions) > 2 and positions[-1] - positions[0] < len(positions):
        swap = f"swapping bits {positions[0]} to {positions[-1]}"
    else:
        swap = f"swapping bit{'s' * (len(positions) > 1)} {', '.join(map(str, positions))}"
    crossing = (
        f"{' × '.join(mating.parents)}, {swap if positions else 'not crossed'} → {', '.join(mating.crossed)}"
    )
    pairs = zip(mating.crossed, mating.children, strict=True)
    return "; ".join([crossing, *(f"{old} mutates to {new}" for old, new in pairs if old != new)])
