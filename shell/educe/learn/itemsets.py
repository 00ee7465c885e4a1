"""Apriori: the sets of items that many baskets hold, and the rules among them. Baskets are bits of integers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import combinations, groupby
from operator import and_
from typing import NamedTuple, TypeAlias

from educe.errors import LimitError

MOST_SETS = 200_000
Itemset: TypeAlias = tuple[int, ...]
"""The numbers of some items, in order."""


class Association(NamedTuple):
    given: tuple[int, ...]
    then: int
    support: float
    confidence: float
    lift: float


def frequent_sets(holders: Mapping[int, int], least: float, length: int) -> dict[Itemset, int]:
    """How many baskets hold each set that at least `least` do. `holders` has those of each frequent item."""
    level: dict[Itemset, int] = {(item,): holders[item].bit_count() for item in sorted(holders)}
    counts = dict(level)
    for _ in range(1, length):
        families = {
            stem: [itemset[-1] for itemset in family]
            for stem, family in groupby(level, key=lambda itemset: itemset[:-1])
        }
        candidates = sum(len(ends) * (len(ends) - 1) // 2 for ends in families.values())
        if candidates > 10 * MOST_SETS or len(counts) > MOST_SETS:
            raise LimitError(
                "there are too many frequent sets",
                help="raise --support, or lower --length",
                code="model-too-large",
            )
        level = {}
        for stem, ends in families.items():
            for itemset, count in _joined(stem, ends, holders):
                if count >= least:
                    level[itemset] = count
        counts |= level
    return counts


def _joined(stem: Itemset, ends: Sequence[int], holders: Mapping[int, int]) -> Iterator[tuple[Itemset, int]]:
    """A frequent set is the union of two smaller ones that differ only in their last item."""
    for position, first in enumerate(ends[:-1], 1):
        holding = reduce(and_, map(holders.__getitem__, stem), holders[first])
        for second in ends[position:]:
            yield (*stem, first, second), (holding & holders[second]).bit_count()


def rules_among(counts: Mapping[Itemset, int], baskets: int) -> Iterator[Association]:
    """The rules that are surer than every simpler rule for the same item."""
    for itemset, count in counts.items():
        for then in itemset if len(itemset) > 1 else ():
            given = tuple(item for item in itemset if item != then)
            confidence = count / counts[given]
            simpler = (part for size in range(1, len(given)) for part in combinations(given, size))
            if all(counts[tuple(sorted((*part, then)))] / counts[part] < confidence for part in simpler):
                yield Association(
                    given, then, count / baskets, confidence, confidence * baskets / counts[then,]
                )
