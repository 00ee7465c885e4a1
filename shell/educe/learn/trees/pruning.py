"""Pruning by cost and complexity: a subtree stays if it saves more mistakes than its leaves cost."""

from __future__ import annotations

import heapq
from collections.abc import Sequence

import numpy as np

from educe.learn.trees.induction import MOST_LEAVES, Level
from educe.reasoners.arrays import Array

PRICES = np.array([1e-9, *np.geomspace(2**-8, 2**16, 49)])
"""What a leaf might cost, in mistakes. Held-out rows choose among these."""


def best_first(levels: Sequence[Level]) -> list[Array]:
    """Whether each fork of each level is among those that its tree takes first, up to `MOST_LEAVES`."""
    counts = np.bincount(np.concatenate([level.trees[level.parents] for level in levels]))
    taken = [counts[level.trees[level.parents]] < MOST_LEAVES for level in levels]
    crowded = np.flatnonzero(counts >= MOST_LEAVES).tolist()
    forks = [{node: fork for fork, node in enumerate(level.parents.tolist())} for level in levels if crowded]
    for tree in crowded:
        waiting = [(0.0, 0, forks[0][tree])]
        for _ in range(MOST_LEAVES - 1):
            _, depth, fork = heapq.heappop(waiting)
            taken[depth][fork] = True
            for child in (2 * fork, 2 * fork + 1):
                if (below := forks[depth + 1].get(child)) is not None:
                    heapq.heappush(waiting, (-levels[depth + 1].forks.gain[below], depth + 1, below))
    return taken


def prune(levels: Sequence[Level], taken: Sequence[Array], numeric: bool) -> tuple[list[Array], Array]:
    """At each price, whether each fork of each level stays, and each tree's mistakes on its held-out rows."""
    staying = []
    costs = mistakes = np.zeros((0, len(PRICES)))
    for level, allowed in zip(levels[::-1], taken[::-1], strict=True):
        split_costs, split_mistakes = costs[::2] + costs[1::2], mistakes[::2] + mistakes[1::2]
        own = level.impurity if numeric else _mistakes(level.learned, level.learned, numeric)
        costs = own[:, None] + PRICES
        mistakes = _mistakes(level.learned, level.tested, numeric)[:, None].repeat(len(PRICES), axis=1)
        stays = (split_costs < costs[level.parents]) & allowed[:, None]
        costs[level.parents] = np.where(stays, split_costs, costs[level.parents])
        mistakes[level.parents] = np.where(stays, split_mistakes, mistakes[level.parents])
        staying.append(stays)
    return staying[::-1], mistakes


def _mistakes(learned: Array, tested: Array, numeric: bool) -> Array:
    """The mistakes that leaves fitted to `learned` make on `tested`. A squared error omits its constant part."""
    if numeric:
        mean = learned[1] / learned[0]
        found: Array = tested[0] * mean**2 - 2 * mean * tested[1]
    else:
        found = tested[0] - tested[1 + learned[1:].argmax(axis=0), np.arange(learned.shape[1])]
    return found
