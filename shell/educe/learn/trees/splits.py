"""The best split of many nodes on many columns at once.

A *tally* of some rows is their number, followed by the rows of each class or by the sum of a numeric target.
Tallies stand side by side as the columns of an array. Gini impurity and variance, times the rows, are both a
sum of squares that no split changes, less the tally's *purity*; so the best split has the most purity.
"""

from __future__ import annotations

from functools import cache

import numpy as np

from educe.reasoners.arrays import Array

_EVERY_SUBSET = 8
"""Up to this many words are divided in every possible way."""
_LEADING_CLASSES = 3


def purity(tallies: Array) -> Array:
    """Minus infinity for no rows, so that a split with an empty side never wins."""
    found: Array = np.einsum("k...,k...->...", tallies[1:], tallies[1:])
    found /= np.maximum(tallies[0], 1)
    found[tallies[0] == 0] = -np.inf
    return found


class Groups:
    """The rows of each *slot*, which is one node on one column, tallied by their value in that column.

    The groups of a slot stand together, in the order of their values. Each method gives the purity of every
    slot's best split, and for every group whether it then goes left.
    """

    def __init__(self, tallies: Array, sizes: Array, totals: Array) -> None:
        self.tallies = tallies
        self.sizes = sizes
        """The groups of each slot."""
        self.totals = totals
        """The tally of each slot."""
        self.starts = sizes.cumsum() - sizes

    def _spread(self, by_slot: Array) -> Array:
        return np.repeat(by_slot, self.sizes, axis=-1)

    def _running(self, tallies: Array) -> Array:
        """The cumulative tally of each group with those before it in its slot."""
        running = tallies.copy()
        running[:, self.starts[1:]] -= self.totals[:, :-1]
        return np.cumsum(running, axis=1, out=running)

    def _best_prefix(self, lefts: Array) -> tuple[Array, Array]:
        scores = purity(lefts) + purity(self._spread(self.totals) - lefts)
        best = np.maximum.reduceat(scores, self.starts)
        reaching = np.flatnonzero(scores >= self._spread(best))
        ends = reaching[reaching.searchsorted(self.starts)]
        return best, np.arange(len(scores)) <= self._spread(ends)

    def _better(self, one: tuple[Array, Array], other: tuple[Array, Array]) -> tuple[Array, Array]:
        wins = other[0] > one[0] + 1e-9
        return np.where(wins, other[0], one[0]), np.where(self._spread(wins), other[1], one[1])

    def cut(self, blanks: Array) -> tuple[Array, Array]:
        """Split at a number or a date. `blanks` says of each slot whether its first group is the blanks."""
        running = self._running(self.tallies)
        found = self._best_prefix(running)  # the blanks go left, or alone
        if not blanks.any():
            return found
        best, left = self._best_prefix(running - self._spread(self.tallies[:, self.starts] * blanks))
        left[self.starts[blanks]] = False
        return self._better(found, (best, left))

    def divide(self) -> tuple[Array, Array]:
        """Split into two sets of words."""
        if len(self.tallies) <= 3:  # for a number or two classes, the best set is a run in this order
            return self._best_run(self.tallies[1])
        best, left = np.full(len(self.sizes), -np.inf), np.zeros(self.tallies.shape[1], bool)
        if self.sizes.max() > _EVERY_SUBSET:
            for lead in 1 + np.argsort(-self.totals[1:], axis=0, kind="stable")[:_LEADING_CLASSES]:
                leading = self.tallies[self._spread(lead), np.arange(len(left))]
                best, left = self._better((best, left), self._best_run(leading))
        for size in range(2, min(self.sizes.max(), _EVERY_SUBSET) + 1):
            slots = np.flatnonzero(self.sizes == size)
            members, subsets = self.starts[slots, None] + np.arange(size), _subsets(size)
            lefts = self.tallies[:, members] @ subsets.T
            scores = purity(lefts) + purity(self.totals[:, slots, None] - lefts)
            best[slots], left[members] = scores.max(axis=1), subsets[scores.argmax(axis=1)]
        return best, left

    def _best_run(self, leading: Array) -> tuple[Array, Array]:
        order = np.lexsort((leading / self.tallies[0], self._spread(self.starts)))
        best, ordered = self._best_prefix(self._running(self.tallies[:, order]))
        left = np.empty_like(ordered)
        left[order] = ordered
        return best, left


@cache
def _subsets(count: int) -> Array:
    """One side of each way to divide so many things in two."""
    return (np.arange(1, 2 ** (count - 1))[:, None] >> np.arange(count) & 1).astype(float)
