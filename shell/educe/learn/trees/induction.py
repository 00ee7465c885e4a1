"""Grows several trees on parts of one dataset together, a level at a time, so that NumPy gets long arrays."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from educe.learn.bitsets import numbered
from educe.learn.dataset import Dataset
from educe.learn.evaluation import Split
from educe.learn.trees.splits import Groups, purity
from educe.reasoners.arrays import Array

MOST_LEAVES = 2000
_BLOCK = 50_000
"""About this many entries are tallied at once, so that they stay in the processor's cache."""


class Members(NamedTuple):
    """Rows of the dataset, each with its node in the current level. A row stands once for each tree."""

    rows: Array
    nodes: Array

    @classmethod
    def of_roots(cls, parts: Sequence[Array]) -> Members:
        return cls(np.concatenate(parts), np.repeat(np.arange(len(parts)), [*map(len, parts)]))

    def within(self, chosen: Array) -> Members:
        """The members of the chosen nodes, with those nodes numbered anew from 0."""
        kept = chosen[self.nodes]
        return Members(self.rows[kept], (chosen.cumsum() - 1)[self.nodes[kept]])


class Splits(NamedTuple):
    """The splits of some nodes, in codes: 0 is a blank, and the values of a column count from 1."""

    column: Array
    gain: Array
    low: Array
    high: Array
    """Of an ordered column, the last code on the left, or 0 for none, and the first on the right."""
    left: Array
    """For each node, whether a blank, each word, and a word that no row has go left."""

    def take(self, nodes: Array | int) -> Splits:
        return Splits(*(field[nodes] for field in self))


class Level(NamedTuple):
    trees: Array
    """The tree of each node."""
    learned: Array
    tested: Array
    """The tallies of each node's rows, and of the held-out rows that reach it."""
    impurity: Array
    parents: Array
    """The nodes that are split. The children of the nth are the nodes 2n and 2n + 1 of the next level."""
    forks: Splits


class TreeBuilder:
    def __init__(self, data: Dataset) -> None:
        self.data = data
        self.ordered = np.array([feature.ordered for feature in data.inputs])
        self.values = [np.unique(entries[~np.isnan(entries)]) for entries in data.entries.T]
        """For each column, the entry that each code from 1 stands for."""
        self.codes = np.array(
            [
                np.where(np.isnan(entries), 0, values.searchsorted(entries) + 1)
                for entries, values in zip(data.entries.T, self.values, strict=True)
            ]
        )
        self.variety = np.array([*map(len, self.values)])
        self.most_words = int(self.variety[~self.ordered].max(initial=0))
        target = data.target
        self.truth = (data.truth - target.mean) / target.scale if target.ordered else data.labels

    def grow(self, parts: Sequence[Split], depth: int) -> Iterator[Level]:
        """One tree for each part. A tree may get over `MOST_LEAVES`, and `best_first` then picks its best splits."""
        learned, tested = (Members.of_roots(rows) for rows in zip(*parts, strict=True))
        trees = np.arange(len(parts))
        budget, preference = _Budget(len(parts)), self._preference(learned, len(parts))
        promise = np.full(len(parts), np.inf)  # the least gain on the way to each node
        while len(trees):
            tallies = self._tally(learned.nodes, learned.rows, len(trees))
            impurity = self._squares(learned, tallies) - purity(tallies)
            open_ = (
                (impurity > 1e-9) & budget.allows(trees, np.minimum(promise, impurity + 1e-6)) & (depth > 0)
            )
            forks = self._forks(learned.within(open_), tallies[:, open_], preference[trees[open_]])
            promise = np.minimum(promise[open_], forks.gain)
            worthy = (forks.gain > -np.inf) & budget.allows(trees[open_], promise)
            open_[open_], forks = worthy, forks.take(worthy)
            held_out = self._tally(tested.nodes, tested.rows, len(trees))
            yield Level(trees, tallies, held_out, impurity, np.flatnonzero(open_), forks)
            budget.spend(trees[open_], promise[worthy])
            learned, tested = (self._descend(members.within(open_), forks) for members in (learned, tested))
            trees, promise, depth = trees[open_].repeat(2), promise[worthy].repeat(2), depth - 1

    def _tally(self, groups: Array, rows: Array, count: int) -> Array:
        """The tally of each of `count` groups. `groups` gives each row's group, for one grouping or for several."""
        truth, flat = self.truth[rows], groups.ravel()
        if self.data.target.ordered:
            sums = np.bincount(flat, np.broadcast_to(truth, groups.shape).ravel(), count)
            return np.array([np.bincount(flat, minlength=count), sums], float)
        width = 1 + len(self.data.target.classes)
        counts = np.bincount((groups + (truth + 1) * count).ravel(), minlength=width * count)
        tallies = counts.reshape(width, count).astype(float)
        tallies[0] = tallies.sum(axis=0)
        return tallies

    def _squares(self, members: Members, tallies: Array) -> Array:
        numeric = self.data.target.ordered
        return np.bincount(members.nodes, self.truth[members.rows] ** 2) if numeric else tallies[0]

    def _preference(self, roots: Members, count: int) -> Array:
        """Each tree's rank for each column. Small nodes are full of ties: they go to the column with the
        fewest ways to fit by luck, and then to the one that says most about all rows."""
        scores = self._try_columns(roots, self._tally(roots.nodes, roots.rows, count))[0]
        return np.lexsort((-scores.round(9), np.broadcast_to(self.variety, scores.shape))).argsort()

    def _blocks(self, rows: int) -> Iterator[Array]:
        step = max(1, _BLOCK // rows)
        for kind in (self.ordered, ~self.ordered):
            columns = np.flatnonzero(kind)
            yield from (columns[start : start + step] for start in range(0, len(columns), step))

    def _try_columns(self, members: Members, tallies: Array) -> tuple[Array, list[_Trial]]:
        """The purity of each node's best split on each column, and those splits."""
        count = tallies.shape[1]
        scores, trials = np.empty((count, len(self.codes))), []
        for columns in self._blocks(len(members.rows)):
            room, slots = int(self.variety[columns].max()) + 1, len(columns) * count
            keys = self.codes[columns].take(members.rows, axis=1) + members.nodes * room
            keys += np.arange(len(columns))[:, None] * (count * room)
            distinct, numbers = numbered(keys.ravel(), slots * room)
            starts = distinct.searchsorted(np.arange(slots + 1) * room)
            table = self._tally(numbers.reshape(keys.shape), members.rows, len(distinct))
            groups = Groups(table, np.diff(starts), np.tile(tallies, len(columns)))
            blanks = distinct[groups.starts] % room == 0
            best, left = groups.cut(blanks) if self.ordered[columns[0]] else groups.divide()
            scores[:, columns] = best.reshape(len(columns), count).T
            trials.append(_Trial(columns, groups.sizes, distinct, room, table[0].copy(), left))
        return scores, trials

    def _forks(self, members: Members, tallies: Array, preference: Array) -> Splits:
        count = tallies.shape[1]
        low, high = np.zeros(count, np.intp), np.full(count, self.variety.max())
        sides = np.zeros((count, self.most_words + 2), bool)
        if not count:
            return Splits(low, np.zeros(0), low, high, sides)
        scores, trials = self._try_columns(members, tallies)
        best = scores.max(axis=1)
        column = np.where(scores >= best[:, None] - 1e-9, preference, len(self.codes)).argmin(axis=1)
        nodes, codes, rows, left = map(
            np.concatenate, zip(*(t.groups_of(column) for t in trials), strict=True)
        )
        np.maximum.at(low, nodes[left], codes[left])
        right = ~left & (codes > 0)
        np.minimum.at(high, nodes[right], codes[right])
        sides[:] = (2 * np.bincount(nodes, rows * left) >= tallies[0])[:, None]  # the unseen go with the most
        listed = (codes == 0) | ~self.ordered[column[nodes]]
        sides[nodes[listed], codes[listed]] = left[listed]
        return Splits(column, best - purity(tallies), low, high, sides)

    def _descend(self, members: Members, forks: Splits) -> Members:
        rows, nodes = members
        codes = self.codes[forks.column[nodes], rows]
        cuts = np.where(forks.low > 0, (forks.low + forks.high) // 2, 0)
        compared = self.ordered[forks.column][nodes] & (codes > 0)
        left = np.where(compared, codes <= cuts[nodes], forks.left[nodes, codes * ~compared])
        return Members(rows, 2 * nodes + ~left)


class _Trial(NamedTuple):
    """The best split of every node on each of some columns, group by group."""

    columns: Array
    sizes: Array
    keys: Array
    room: int
    rows: Array
    left: Array

    def groups_of(self, chosen: Array) -> tuple[Array, Array, Array, Array]:
        """For the groups of each node's chosen column: the node, the code, the rows and the side."""
        groups = np.flatnonzero((self.columns[:, None] == chosen).ravel().repeat(self.sizes))
        slots, codes = np.divmod(self.keys[groups], self.room)
        return slots % len(chosen), codes, self.rows[groups], self.left[groups]


class _Budget:
    """Stops growth where best-first expansion up to `MOST_LEAVES` would never arrive.

    A node's *promise* is the least gain on the path to it. Once a tree has enough splits of more promise, the
    node is out of reach.
    """

    def __init__(self, count: int) -> None:
        self.promises = [np.zeros(0)] * count
        self.least = np.full(count, -np.inf)

    def allows(self, trees: Array, promise: Array) -> Array:
        return promise >= self.least[trees]

    def spend(self, trees: Array, promise: Array) -> None:
        for tree, earlier in enumerate(self.promises):
            self.promises[tree] = best = np.sort(np.append(earlier, promise[trees == tree]))[
                1 - MOST_LEAVES :
            ]
            if len(best) == MOST_LEAVES - 1:
                self.least[tree] = best[0]
