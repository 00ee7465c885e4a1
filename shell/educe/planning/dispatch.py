"""Runs the method of a given name."""

from __future__ import annotations

from random import Random

from educe.ir import program as p
from educe.planning import bidirectional, frontier, local, online
from educe.planning.methods import DEPTH, INFORMED, Settings
from educe.planning.problem import Budget, NotApplicable, Problem, S
from educe.planning.space import StateSpace


def find_path(
    problem: Problem[S],
    method: str,
    settings: Settings,
    budget: Budget[S],
    plan: p.Plan,
    trace: frontier.Tracer[S] | None = None,
) -> list[S] | None:
    """None if there is no plan. Raises `GaveUp` if that is not settled."""
    if method in INFORMED and not plan.estimate:
        raise NotApplicable(
            f"this search needs an estimate, and plan {plan.name} has none",
            plan.span,
            "add `estimate EXPRESSION` before the full stop, or use ucs",
        )
    match method:
        case "dls":
            depth = DEPTH if settings.depth is None else settings.depth
            return frontier.search(problem, frontier.ORDERS["dfs"], budget, settings.tree, depth, trace)
        case "ids":
            return frontier.deepen(problem, budget, settings.tree, settings.depth, trace)
        case "hill" | "anneal":
            walk = local.climb if method == "hill" else local.anneal
            return walk(problem, budget, Random(settings.seed), settings.restarts, trace)
        case "lrta":
            return online.explore(problem, budget, trace)
        case "bidirectional" if isinstance(problem, StateSpace):
            return bidirectional.search(problem, budget, trace)
        case "bidirectional":
            raise NotApplicable(
                "bidirectional search cannot work from several starts", help="use ucs or astar"
            )
    return frontier.search(problem, frontier.ORDERS[method], budget, settings.tree, None, trace)
