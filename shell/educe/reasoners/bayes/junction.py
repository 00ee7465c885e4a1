"""A junction tree, which gives every posterior in two passes (Hugin propagation)."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from educe.reasoners.arrays import Floats
from educe.reasoners.bayes.findings import Findings
from educe.reasoners.bayes.network import MOST_AXES, BayesianNetwork

TINY = 1e-250
"""Findings less likely than this may have lost digits to underflow."""
_MOST_ENTRIES = 10_000_000
_SMALL = 200  # up to this size, a NumPy call costs more than its arithmetic


def _size(network: BayesianNetwork, members: Collection[int]) -> int:
    return math.prod(network.shape(members))


def _cliques(network: BayesianNetwork) -> list[set[int]] | None:
    """The cliques in running-intersection order: what one shares with all later ones lies within one of those.

    None if their tables would take too much memory.
    """
    rank = network.rank
    buckets = {variable: {variable} for variable in network.order}
    below: dict[int, list[int]] = {variable: [] for variable in buckets}
    for family in network.families:
        buckets[min(family, key=rank.__getitem__)].update(family)
    cliques: dict[int, set[int]] = {}
    total = 0
    for variable, members in buckets.items():
        if rest := members - {variable}:
            parent = min(rest, key=rank.__getitem__)
            buckets[parent] |= rest
            below[parent].append(variable)
        for child in below[variable]:
            merged = members | cliques[child]
            if len(merged) == len(cliques[child]) or _size(network, merged) <= _SMALL:
                members = merged
                total -= _size(network, cliques.pop(child))
        total += _size(network, members)
        if total > _MOST_ENTRIES or len(members) > MOST_AXES:
            return None
        cliques[variable] = members
    return list(cliques.values())


class Link(NamedTuple):
    clique: int
    parent: int
    ones: Floats
    """Multiplying by these sums out the clique's own variables, which are the rows of its table."""
    positions: Any
    """For each entry of the parent's table, the matching entry of the separator."""


class JunctionTree:
    """Tables are flat. An array of positions says where each entry falls in a smaller table."""

    def __init__(self, network: BayesianNetwork, cliques: list[set[int]]) -> None:
        self.sizes = network.sizes
        self.tables: list[Floats] = []
        self.roots: list[int] = []
        self.links: list[Link] = []
        """The edges of the tree, from the roots outwards."""
        self._scopes: list[list[int]] = []
        self._holders: dict[int, list[int]] = {}
        for members in reversed(cliques):
            self._add(network, members)
        for variable, family in zip(network.variables, network.families, strict=True):
            home = self._smallest(family)
            self.tables[home] *= variable.table.ravel()[self._positions(home, family)]
        homes = {variable: self._smallest([variable]) for variable in self._holders}
        self.homes = {variable: (home, self._positions(home, [variable])) for variable, home in homes.items()}
        """For each variable, its smallest clique and its state at each entry there."""

    @classmethod
    def build(cls, network: BayesianNetwork) -> JunctionTree | None:
        cliques = _cliques(network)
        return cls(network, cliques) if cliques else None

    def _add(self, network: BayesianNetwork, members: set[int]) -> None:
        clique = len(self.tables)
        shared = [member for member in members if member in self._holders]
        own = [member for member in members if member not in self._holders]
        if shared:
            parent = self._smallest(shared)
            self.links.append(
                Link(clique, parent, np.ones(_size(network, own)), self._positions(parent, shared))
            )
        else:
            self.roots.append(clique)
        self._scopes.append(own + shared)
        self.tables.append(np.ones(_size(network, members)))
        for member in members:
            self._holders.setdefault(member, []).append(clique)

    def _smallest(self, scope: Sequence[int]) -> int:
        """The smallest clique that holds the scope. To save time, only the latest 20 that do are compared."""
        holders = min((self._holders[variable] for variable in scope), key=len)
        fitting = (clique for clique in reversed(holders) if set(scope).issubset(self._scopes[clique]))
        return min(islice(fitting, 20), key=lambda clique: len(self.tables[clique]))

    def _positions(self, clique: int, scope: Sequence[int]) -> Any:
        shape = [self.sizes[member] for member in self._scopes[clique]]
        states = dict(zip(self._scopes[clique], np.indices(shape, sparse=True), strict=True))
        positions = np.zeros(shape, np.intp)
        for variable in scope:
            positions = positions * self.sizes[variable] + states[variable]
        return positions.ravel()

    def marginals(self, targets: Sequence[int], findings: Findings) -> list[list[float]] | None:
        """None if the findings are impossible, or too unlikely to tell."""
        tables, homes, summed_by = list(self.tables), self.homes, np.bincount
        for variable, finding in findings.items():
            home, states = homes[variable]
            weights = states == finding if type(finding) is int else np.take(finding, states)
            tables[home] = tables[home] * weights
        messages = []
        for child, parent, ones, positions in reversed(self.links):  # collect
            tables[child] = tables[child].reshape(len(ones), -1)
            messages.append(message := ones.dot(tables[child]))
            tables[parent] = tables[parent] * message.take(positions)
        for root in self.roots:
            total = tables[root].sum()
            if total < TINY:
                return None
            tables[root] = tables[root] / total
        for child, parent, _, positions in self.links:  # distribute
            change = summed_by(positions, tables[parent]) / np.maximum(messages.pop(), 1e-300)
            tables[child] = (tables[child] * change).ravel()
        return [summed_by(homes[target][1], tables[homes[target][0]]).tolist() for target in targets]
