"""What every method needs of a search problem, and the limits that it works within."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from decimal import Decimal
from time import monotonic, thread_time
from typing import Any, NamedTuple, Protocol

from educe.errors import Error
from educe.types.values import Value

Cost = int | Decimal
Path = list[Any]
"""States, from the start to a goal."""

_NODE_BYTES = 330  # measured: a node, its numbers, and its places in the frontier and the reached set
_SECONDS_BETWEEN_CHECKS = 0.01


class Edge(NamedTuple):
    move: str
    bindings: dict[str, Value]
    cost: Cost
    printed: Sequence[str] = ()


class Problem(Protocol):
    start: Any

    def is_goal(self, state: Any) -> bool: ...

    def successors(self, state: Any) -> Sequence[tuple[Hashable, Cost]]: ...

    def estimate(self, state: Any) -> Cost: ...

    def edge(self, state: Any, child: Any) -> Edge:
        """The cheapest move between the two."""

    def describe(self, state: Any) -> str: ...

    def size(self, state: Any) -> int:
        """The bytes that this state takes."""

    def shared_size(self) -> int:
        """The bytes that all states so far take together, apart from their own."""


class NotApplicable(Error):
    """The method cannot work on this problem."""


class GaveUp(Exception):
    """The search ended without settling whether there is a plan. Its text says why."""


class Budget:
    """Counts the work of one search, and ends it at a limit."""

    def __init__(
        self,
        problem: Problem,
        seconds: float,
        megabytes: float,
        progress: Callable[[int, int], None] | None = None,
        nodes: float = math.inf,
    ) -> None:
        self.problem = problem
        self.seconds = seconds
        self.megabytes = megabytes
        self.progress = progress
        self.nodes = nodes
        self.expanded = 0
        self.largest_frontier = 1
        self._began = thread_time()
        self._next_check = 0.0

    @property
    def elapsed(self) -> float:
        return thread_time() - self._began

    def spend(self, state: Any, frontier: int, held: int) -> None:
        """A state has been expanded. Now `held` nodes are in memory, and `frontier` of them wait."""
        self.expanded += 1
        if frontier > self.largest_frontier:
            self.largest_frontier = frontier
        if self.expanded >= self.nodes:
            raise GaveUp(f"it reached the limit of {self.nodes:,} nodes")
        if monotonic() > self._next_check:  # the wall clock is much cheaper to read
            self.check(state, frontier, held)

    def check(self, state: Any, frontier: int, held: int) -> None:
        self._next_check = monotonic() + _SECONDS_BETWEEN_CHECKS
        if self.elapsed > self.seconds:
            raise GaveUp(f"it reached the limit of {self.seconds:g} seconds")
        size = held * (_NODE_BYTES + self.problem.size(state)) + self.problem.shared_size()
        if size > self.megabytes * 1e6:
            raise GaveUp(f"it reached the limit of {self.megabytes:g} MB")
        if self.progress:
            self.progress(self.expanded, frontier)
