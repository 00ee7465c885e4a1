"""Sets of regions, kept as runs, so that a range takes the same room however many regions it spans."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TypeAlias

Regions: TypeAlias = tuple[int, ...]
"""Ascending numbers, in pairs: where each run starts, and where it has ended. `(2, 5)` is 2, 3 and 4."""

EVERY: Regions = (0, sys.maxsize)


def run(start: int, stop: int) -> Regions:
    return (start, stop) if start < stop else ()


def runs(regions: Regions) -> Iterator[tuple[int, int]]:
    return zip(regions[::2], regions[1::2], strict=True)


def each(regions: Regions) -> Iterator[int]:
    return chain.from_iterable(range(start, stop) for start, stop in runs(regions))


def size(regions: Regions) -> int:
    return sum(regions[1::2]) - sum(regions[::2])


def nth(regions: Regions, place: int) -> int:
    for start, stop in runs(regions):
        if place < stop - start:
            return start + place
        place -= stop - start
    raise IndexError(place)


def of_numbers(numbers: Iterable[int]) -> Regions:
    return union((number, number + 1) for number in numbers)


def intersection(one: Regions, other: Regions) -> Regions:
    if len(one) == 2 == len(other):
        start, stop = max(one[0], other[0]), min(one[1], other[1])
        return (start, stop) if start < stop else ()
    edges: list[int] = []
    i = j = 0
    while i < len(one) and j < len(other):
        edges += run(max(one[i], other[j]), min(one[i + 1], other[j + 1]))
        if one[i + 1] < other[j + 1]:
            i += 2
        else:
            j += 2
    return tuple(edges)


def union(sets: Iterable[Regions]) -> Regions:
    edges: list[int] = []
    for start, stop in sorted(chain.from_iterable(map(runs, sets))):
        if edges and start <= edges[-1]:
            edges[-1] = max(stop, edges[-1])
        else:
            edges += start, stop
    return tuple(edges)


def difference(one: Regions, other: Regions) -> Regions:
    return intersection(one, (-1, *other, sys.maxsize))


def is_subset(one: Regions, other: Regions) -> bool:
    return intersection(one, other) == one
