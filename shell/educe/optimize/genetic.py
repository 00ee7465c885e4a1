"""The textbook genetic algorithm, on strings of bits. It keeps every step, so that one can be checked by hand."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from random import Random
from typing import NamedTuple

from educe.errors import Error

SELECTIONS = ("tournament", "roulette", "rank")
CROSSOVERS = ("one-point", "two-point", "uniform")
_MOST = 100_000


class Fitness(NamedTuple):
    """The greater is the fitter: first by the requirements, and then by the score."""

    shortfall: int
    """0, or minus the number of faults: requirements that are not met, and a score without a value."""
    score: Fraction


class Settings(NamedTuple):
    population: int = 40
    generations: int = 60
    selection: str = "tournament"
    crossover: str = "one-point"
    crossover_rate: float = 0.7
    mutation_rate: float | None = None
    """For each bit. By default one bit of a chromosome flips, on average."""
    elite: int = 1
    seed: int = 0
    start: Sequence[str] = ()
    """The first generation, which then sets the size of the population."""
    polish: bool = True

    def check(self, length: int) -> None:
        size = len(self.start) or self.population
        demands = {
            f"a population has 2 to {_MOST:,} members": 2 <= size <= _MOST,
            f"there can be 0 to {_MOST:,} generations": 0 <= self.generations <= _MOST,
            f"the selection is one of {', '.join(SELECTIONS)}": self.selection in SELECTIONS,
            f"the crossover is one of {', '.join(CROSSOVERS)}": self.crossover in CROSSOVERS,
            "a rate is from 0 to 1": 0 <= self.crossover_rate <= 1 and 0 <= (self.mutation_rate or 0) <= 1,
            "the elite must be smaller than the population": 0 <= self.elite < size,
            f"each chromosome to start with must be {length} bits, such as {'1'.zfill(length)}": all(
                len(bits) == length and not bits.strip("01") for bits in self.start
            ),
        }
        for demand, met in demands.items():
            if not met:
                raise Error(demand, code="bad-genetic-setting")


class Mating(NamedTuple):
    parents: tuple[str, str]
    swapped: tuple[int, ...]
    """The positions, from 0, at which the parents exchange their bits."""
    crossed: tuple[str, ...]
    children: tuple[str, ...]
    """After mutation. The last mating may have room for only one."""


class Generation(NamedTuple):
    chromosomes: list[str]
    fitnesses: list[Fitness]
    elite: list[str]
    """Those that were kept from the generation before."""
    matings: list[Mating]
    """Those that made the rest."""


def chances(fitnesses: Sequence[Fitness], selection: str) -> list[float]:
    """The probability that each member is picked as a parent."""
    if selection == "roulette":
        weights = _roulette(fitnesses)
    else:
        first: dict[Fitness, int] = {}
        last: dict[Fitness, int] = {}
        for rank, fitness in enumerate(sorted(fitnesses)):
            first.setdefault(fitness, rank)
            last[fitness] = rank
        # Equals share their ranks. The better of two draws has rank r, from 0, in 2r + 1 ways.
        weights = [Fraction(first[f] + last[f] + (2 if selection == "rank" else 1)) for f in fitnesses]
    total = sum(weights)
    return [float(weight / total) for weight in weights]


def _roulette(fitnesses: Sequence[Fitness]) -> list[Fraction]:
    """Only those with the fewest faults get a slice. Negative scores are first raised until the least is 0."""
    fewest = max(fitness.shortfall for fitness in fitnesses)
    floor = min([Fraction(0), *(fitness.score for fitness in fitnesses if fitness.shortfall == fewest)])
    slices = [(score - floor) * (shortfall == fewest) for shortfall, score in fitnesses]
    return slices if any(slices) else [Fraction(fitness.shortfall == fewest) for fitness in fitnesses]


def evolve(length: int, fitness_of: Callable[[str], Fitness], settings: Settings) -> Iterator[Generation]:
    """The first generation, and then each that is bred."""
    chance = Random(settings.seed)
    chromosomes = [*settings.start] or [
        f"{chance.getrandbits(length):0{length}b}" for _ in range(settings.population)
    ]
    generation = Generation(chromosomes, [*map(fitness_of, chromosomes)], [], [])
    yield generation
    for _ in range(settings.generations):
        elite = sorted(chromosomes, key=fitness_of, reverse=True)[: settings.elite]
        room = len(chromosomes) - len(elite)
        weights = chances(generation.fitnesses, settings.selection)
        parents = chance.choices(chromosomes, weights, k=room + room % 2)
        matings = [
            _mate(parents[i], parents[i + 1], min(2, room - i), settings, chance) for i in range(0, room, 2)
        ]
        chromosomes = [*elite, *(child for mating in matings for child in mating.children)]
        generation = Generation(chromosomes, [*map(fitness_of, chromosomes)], elite, matings)
        yield generation


def _mate(one: str, other: str, count: int, settings: Settings, chance: Random) -> Mating:
    length = len(one)
    crosses = length > 1 and chance.random() < settings.crossover_rate
    swapped = _positions(length, settings.crossover, chance) if crosses else ()
    first, second = list(one), list(other)
    for position in swapped:
        first[position], second[position] = other[position], one[position]
    crossed = ("".join(first), "".join(second))[:count]
    rate = 1 / max(length, 2) if settings.mutation_rate is None else settings.mutation_rate
    children = (
        "".join("10"[int(bit)] if chance.random() < rate else bit for bit in bits) for bits in crossed
    )
    return Mating((one, other), swapped, crossed, tuple(children))


def _positions(length: int, crossover: str, chance: Random) -> tuple[int, ...]:
    if crossover == "uniform":
        return tuple(position for position in range(length) if chance.random() < 0.5)
    if crossover == "two-point" and length > 2:
        return tuple(range(*sorted(chance.sample(range(1, length), 2))))
    return tuple(range(chance.randrange(1, length), length))
