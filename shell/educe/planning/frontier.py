"""The one frontier search. The systematic methods differ only in which node they take next."""

from __future__ import annotations

from collections.abc import Callable
from heapq import heappop, heappush
from itertools import count
from typing import Any, NamedTuple, TypeAlias

from educe.messages import planning as m
from educe.planning.problem import Budget, Cost, GaveUp, Problem, S
from educe.types.arithmetic import add

Node: TypeAlias = tuple[Cost, Cost, int, S, Cost, int, Any]
"""f, h and a serial number, by which nodes are ordered; then the state, g, the depth and the parent.
It is a plain tuple, because a search makes millions."""


class Phase(NamedTuple):
    """What changes in the course of a search, apart from its frontier."""

    depth_limit: int | None = None
    direction: str | None = None
    """`forward` or `backward`, in a bidirectional search."""
    temperature: float | None = None


Tracer: TypeAlias = Callable[[list[Node[S]], Phase], None]
"""Sees the frontier, as a heap, before each node is taken from it."""


class Order(NamedTuple):
    """What the priority f of a node adds up: its cost so far, its estimate, or its depth times this sign."""

    cost: bool = False
    estimate: bool = False
    depth: int = 0


ORDERS = {
    "bfs": Order(depth=1),
    "dfs": Order(depth=-1),
    "ucs": Order(cost=True),
    "greedy": Order(estimate=True),
    "astar": Order(cost=True, estimate=True),
}


class Cutoff(GaveUp):
    """There is no plan within the depth limit, but there may be one beyond it."""


def search(
    problem: Problem[S],
    order: Order,
    budget: Budget[S],
    tree: bool = False,
    limit: int | None = None,
    trace: Tracer[S] | None = None,
) -> list[S] | None:
    """A path to a goal, or None if there is none.

    A state is opened again when it is reached more cheaply, which keeps A* optimal with an estimate that is
    admissible but not consistent; under a depth limit, when it is reached in fewer moves.
    """
    by_cost, informed, by_depth = order
    is_goal, successors, estimate, spend = problem.is_goal, problem.successors, problem.estimate, budget.spend
    state, serial, limited, cut = problem.start, count(1), limit is not None, False
    h = estimate(state) if informed else 0
    frontier: list[Node[S]] = [(h, h, 0, state, 0, 0, None)]
    reached: dict[S, Cost] = {state: 0}
    """The best mark of each state: its cost, or its depth under a limit, or else 0 for any way to it."""
    while frontier:
        node = frontier[0]
        _, _, _, state, g, depth, _ = node
        if not tree and reached[state] < (g if by_cost else depth if limited else 0):
            heappop(frontier)  # a better way to this state has been found since
            continue
        if trace:
            trace(frontier, Phase(depth_limit=limit))
        heappop(frontier)
        if is_goal(state):
            return path_to(node)
        if depth == limit:
            cut = True
            continue
        depth += 1
        for child, cost in successors(state):
            cost = cost + g if type(cost) is int is type(g) else add(cost, g)  # the call would cost a tenth
            if not tree:
                mark = cost if by_cost else depth if limited else 0
                known = reached.get(child)
                if known is not None and known <= mark:
                    continue
                reached[child] = mark
            if informed:
                h = estimate(child)
                if by_cost and h < 0:
                    h = 0  # else a dear goal could come before a cheap one
                f = h if not by_cost else cost + h if type(cost) is int is type(h) else add(cost, h)
            else:
                f = cost if by_cost else by_depth * depth
            heappush(frontier, (f, h, next(serial), child, cost, depth, node))
        if tree:  # depth first, only the ancestors of the waiting nodes stay in memory
            spend(state, len(frontier), len(frontier) + (depth if by_depth < 0 else budget.expanded))
        else:
            spend(state, len(frontier), len(reached))
    if cut and (tree or limit in reached.values()):
        raise Cutoff(m.TOO_DEEP(depth=limit))
    return None


def deepen(
    problem: Problem[S], budget: Budget[S], tree: bool, limit: int | None, trace: Tracer[S] | None
) -> list[S] | None:
    """Iterative deepening."""
    depth = 0
    while True:
        try:
            return search(problem, ORDERS["dfs"], budget, tree, depth, trace)
        except Cutoff:
            if depth == limit:
                raise
            depth += 1


def path_to(node: Node[S] | None) -> list[S]:
    path = []
    while node:
        _, _, _, state, _, _, node = node
        path.append(state)
    return path[::-1]
