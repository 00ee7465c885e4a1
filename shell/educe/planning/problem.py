"""What every method needs of a search problem, and the limits that it works within."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from time import monotonic, thread_time
from typing import Generic, NamedTuple, Protocol, TypeVar

from educe.errors import Error
from educe.messages import Message
from educe.messages import planning as m
from educe.types.values import Value

Cost = Value
"""An exact number. Add costs with `types.arithmetic.add`: Python cannot add a decimal to a fraction."""
S = TypeVar("S", bound=Hashable)
"""The states of a problem. A path is a list of them, from the start to a goal."""

_NODE_BYTES = 330  # measured: a node, its numbers, and its places in the frontier and the reached set
_SECONDS_BETWEEN_CHECKS = 0.01


class Edge(NamedTuple):
    move: str
    bindings: dict[str, Value]
    cost: Cost
    printed: Sequence[str] = ()


class Problem(Protocol[S]):
    start: S

    def is_goal(self, state: S) -> bool: ...

    def successors(self, state: S) -> Sequence[tuple[S, Cost]]: ...

    def estimate(self, state: S) -> Cost: ...

    def edge(self, state: S, child: S) -> Edge:
        """The cheapest move between the two."""

    def describe(self, state: S) -> str: ...

    def size(self, state: S) -> int:
        """The bytes that this state takes."""

    def shared_size(self) -> int:
        """The bytes that all states so far take together, apart from their own."""


class NotApplicable(Error):
    """The method cannot work on this problem."""

    code = "search-not-applicable"


class GaveUp(Exception):
    """The search ended without settling whether there is a plan."""

    def __init__(self, reason: Message) -> None:
        super().__init__(reason)
        self.reason = reason


class Budget(Generic[S]):
    """Counts the work of one search, and ends it at a limit."""

    def __init__(
        self,
        problem: Problem[S],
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

    def spend(self, state: S, frontier: int, held: int) -> None:
        """A state has been expanded. Now `held` nodes are in memory, and `frontier` of them wait."""
        self.expanded += 1
        if frontier > self.largest_frontier:
            self.largest_frontier = frontier
        if self.expanded >= self.nodes:
            raise GaveUp(m.NODE_LIMIT(nodes=self.nodes))
        if monotonic() > self._next_check:  # the wall clock is much cheaper to read
            self.check(state, frontier, held)

    def check(self, state: S, frontier: int, held: int) -> None:
        self._next_check = monotonic() + _SECONDS_BETWEEN_CHECKS
        if self.elapsed > self.seconds:
            raise GaveUp(m.TIME_LIMIT(seconds=self.seconds))
        size = held * (_NODE_BYTES + self.problem.size(state)) + self.problem.shared_size()
        if size > self.megabytes * 1e6:
            raise GaveUp(m.MEMORY_LIMIT(megabytes=self.megabytes))
        if self.progress:
            self.progress(self.expanded, frontier)
