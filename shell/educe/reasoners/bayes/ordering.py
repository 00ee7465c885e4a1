"""The order in which variables are summed out, which decides how large the tables grow."""

from __future__ import annotations

import heapq
import math
import random
from collections.abc import Callable, Collection, Sequence
from itertools import combinations
from typing import TypeAlias

WORTH_REORDERING = 20_000
"""An order whose tables have fewer entries in all is good enough."""
_CROWD = 40
_RETRIES = 600
"""This many randomised orders are tried, divided by the number of tables."""

_Measure: TypeAlias = Callable[[list[int], int, int], float]
"""The cost of eliminating a variable, from the weights of its fill-in edges, its table's size, and its index."""


def _weighted_fill(added: list[int], entries: int, variable: int) -> float:
    return sum(added)


def _fill(added: list[int], entries: int, variable: int) -> float:
    return len(added)


def _table_size(added: list[int], entries: int, variable: int) -> float:
    return entries if added else 0


def _as_written(added: list[int], entries: int, variable: int) -> float:
    """Takes the variables in written order, which suits grids and time slices."""
    return variable if added else -1


def elimination_order(
    scopes: Sequence[Sequence[int]], sizes: Sequence[int], kept: Collection[int] = ()
) -> list[int]:
    """A greedy order. No one heuristic suits every graph, so if the first gives large tables, others are tried."""
    best = _greedy(scopes, sizes, kept, _weighted_fill)
    if best[0] <= WORTH_REORDERING:
        return best[1]
    noise = random.Random(0).random

    def randomised_fill(added: list[int], entries: int, variable: int) -> float:
        return sum(added) * (1 + 2 * noise())

    for measure in [_fill, _table_size, _as_written, *[randomised_fill] * (_RETRIES // len(scopes))]:
        best = min(best, _greedy(scopes, sizes, kept, measure))
        if best[0] <= WORTH_REORDERING:
            break
    return best[1]


def _greedy(
    scopes: Sequence[Sequence[int]], sizes: Sequence[int], kept: Collection[int], measure: _Measure
) -> tuple[float, list[int]]:
    """The entries of all the tables that arise, and the order."""
    neighbours: dict[int, set[int]] = {}
    for scope in scopes:
        for variable in scope:
            neighbours.setdefault(variable, set()).update(other for other in scope if other != variable)

    def cost(variable: int) -> tuple[float, int, int]:
        around = neighbours[variable]
        if len(around) > _CROWD:  # its table would be far too large, so do not count its fill-in
            return math.inf, len(around), variable
        added = [sizes[a] * sizes[b] for a, b in combinations(around, 2) if b not in neighbours[a]]
        entries = sizes[variable] * math.prod(sizes[other] for other in around)
        return measure(added, entries, variable), entries, variable

    costs = {variable: cost(variable) for variable in neighbours if variable not in kept}
    heap, total = sorted(costs.values()), 0
    order: list[int] = []
    while heap:
        score, entries, variable = entry = heapq.heappop(heap)
        if costs.get(variable) != entry:
            continue
        if score == math.inf:  # no order can save the rest
            return math.inf, order + sorted(costs, key=costs.__getitem__)
        del costs[variable]
        order.append(variable)
        total += entries
        around = neighbours.pop(variable)
        for other in around:
            neighbours[other] |= around
            neighbours[other] -= {other, variable}
        for other in around & costs.keys():
            costs[other] = cost(other)
            heapq.heappush(heap, costs[other])
    return total, order
