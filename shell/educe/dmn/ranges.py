"""Sets of constants, which tell what a name can be and whether a table leaves a case out."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

_MOST_STEPS = 200_000

Sample = tuple[Any, int]
"""A constant with 0, or with -1 or 1 for the values just below or above it."""


class Range(NamedTuple):
    """An end that is None is missing. One constant is the range from it to itself."""

    low: Sample | None
    high: Sample | None

    @property
    def single(self) -> bool:
        return self.low == self.high and self.low is not None

    def __contains__(self, sample: Any) -> bool:
        return (self.low is None or self.low <= sample) and (self.high is None or sample <= self.high)


def only(constant: object) -> Range:
    return Range((constant, 0), (constant, 0))


class Constants(NamedTuple):
    """The values within some ranges or, if `negated`, all others."""

    ranges: tuple[Range, ...]
    negated: bool = False

    def has(self, sample: Sample | None) -> bool:
        """None is FEEL's null, which differs from each constant, but lies neither in a range nor outside it."""
        if sample is None:
            return self.negated and all(each.single for each in self.ranges)
        return any(sample in each for each in self.ranges) != self.negated

    @property
    def listed(self) -> list[Any] | None:
        """The values in their order, if they are just a list."""
        values = [each.low[0] for each in self.ranges if each.single and each.low]
        return values if len(values) == len(self.ranges) and not self.negated else None

    def within(self, other: Constants) -> bool:
        return all(other.has(sample) for sample in samples([self, other]) if self.has(sample))


EVERYTHING, NOTHING = Constants((), negated=True), Constants(())


def union(sets: Iterable[Constants]) -> Constants:
    """It may hold more than the sets do, but never less."""
    sets = list(sets)
    if any(each.negated for each in sets):
        return EVERYTHING
    return Constants(tuple(dict.fromkeys(each for constants in sets for each in constants.ranges)))


def samples(sets: Iterable[Constants]) -> list[Sample]:
    """One from each stretch of values that the sets do not tell apart."""
    ends = {end[0] for constants in sets for each in constants.ranges for end in each if end}
    return [(end, side) for end in ends or [0] for side in (-1, 0, 1)]


class Column(NamedTuple):
    values: Constants
    nullable: bool
    cells: Sequence[Constants]
    """What each row is sure to match."""


def is_complete(columns: Sequence[Column], rows: int) -> bool:
    """Whether some row is sure to match every case. Of a table that is too large to tell, it says no."""
    if any(all(column.cells[row] == EVERYTHING for column in columns) for row in range(rows)):
        return True
    steps, survivors = 0, {(1 << rows) - 1}
    for column in columns:
        by_cell: dict[Constants, int] = {}
        for row, cell in enumerate(column.cells):
            by_cell[cell] = by_cell.get(cell, 0) | 1 << row
        cases: list[Sample | None] = [*filter(column.values.has, samples([column.values, *by_cell]))]
        cases += [None] * column.nullable
        steps += len(cases) * (len(by_cell) + len(survivors))
        if steps > _MOST_STEPS:
            return False
        matching = {sum(bits for cell, bits in by_cell.items() if cell.has(case)) for case in cases}
        survivors = {before & bits for before in survivors for bits in matching}
    return 0 not in survivors
