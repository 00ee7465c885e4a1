"""Runs the method of a given name."""

from __future__ import annotations

from random import Random

from educe.ir import program as p
from educe.planning import bidirectional, frontier, local
from educe.planning.methods import DEPTH, INFORMED, Settings
from educe.planning.problem import Budget, NotApplicable, Path, Problem
from educe.planning.world import World


def find_path(
    problem: Problem,
    method: str,
    settings: Settings,
    budget: Budget,
    plan: p.Plan,
    watch: frontier.Watch | None = None,
) -> Path | None:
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
            return frontier.search(problem, frontier.ORDERS["dfs"], budget, settings.tree, depth, watch)
        case "ids":
            return frontier.deepen(problem, budget, settings.tree, settings.depth, watch)
        case "hill" | "anneal":
            walk = local.climb if method == "hill" else local.anneal
            return walk(problem, budget, Random(settings.seed), settings.restarts, watch)
        case "bidirectional" if isinstance(problem, World):
            return bidirectional.meet(problem, budget, watch)
        case "bidirectional":
            raise NotApplicable(
                "bidirectional search cannot work from several starts", help="use ucs or astar"
            )
    return frontier.search(problem, frontier.ORDERS[method], budget, settings.tree, None, watch)
