"""Runs a method on a plan, and says what came of it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from heapq import nsmallest
from typing import Any

from educe.engine.memory import WorkingMemory
from educe.errors import Error
from educe.ir import program as p
from educe.phrases import suggest
from educe.planning import frontier
from educe.planning.dispatch import find_path
from educe.planning.methods import METHODS, SECONDS_TO_COMPARE, find_method, read_settings
from educe.planning.plans import Comparison, Entry, Frame, Overshoot, Plan, Step, tidied
from educe.planning.problem import Budget, GaveUp, NotApplicable, Problem
from educe.planning.route import Route
from educe.planning.samples import Samples, collect
from educe.planning.sensorless import Sensorless
from educe.planning.world import World
from educe.types.values import fold

_MOST_FRAMES = 500
_MOST_ENTRIES = 12


def find_plan(program: p.Program, name: str | None) -> p.Plan:
    """Without a name, the first."""
    if not program.plans:
        raise Error("the knowledge base has no plan", help="add one, such as `plan trip: until at(home).`")
    if name is None:
        return next(iter(program.plans.values()))
    if fold(name) not in program.plans:
        names = [plan.name for plan in program.plans.values()]
        raise Error(f"there is no plan `{name}`", help=suggest(name, names) or f"write {' or '.join(names)}")
    return program.plans[fold(name)]


class Planner:
    def __init__(self, starts: Sequence[WorkingMemory], name: str | None = None) -> None:
        """With several `starts`, a plan must reach the goal from whichever of them is the true one."""
        self.starts = starts
        self.plan = find_plan(starts[0].plan.program, name)

    def search(self, method: str = "astar", **settings: Any) -> Plan:
        """`settings` are the fields of `Settings`."""
        method, chosen = find_method(method), read_settings(settings)
        world = World(self.starts, self.plan)
        problem: Problem = world
        if len(self.starts) > 1:
            problem = Sensorless(world, [world.store.state_of(memory) for memory in self.starts])
        result = Plan(self.plan.name, method, "none", trace=[] if chosen.trace else None)
        budget = Budget(problem, chosen.seconds, chosen.megabytes, chosen.progress)
        path = None
        try:
            path = find_path(problem, method, chosen, budget, self.plan, _tracer(problem, result))
        except GaveUp as reason:
            result.status, result.reason = "gave_up", str(reason)
        result.expanded, result.largest_frontier = budget.expanded, budget.largest_frontier
        result.seconds, undecided = budget.elapsed, world.undecided()
        if path is not None:
            self._record(Route(problem, path), result)
        if result.status == "none" and undecided:  # a missing answer is not a no
            result.status, result.reason = "gave_up", undecided
        elif result.status == "none":
            result.reason = "no sequence of moves reaches the goal"
        elif undecided:
            result.notes.append(f"{undecided}, so there may be other plans")
        if world.estimator and world.estimator.lacking:
            result.notes.append("the estimate had no value in some states, where 0 stood in for it")
        return result

    def _record(self, route: Route, result: Plan) -> None:
        result.status = "found"
        result.moves = [Step.along(edge) for edge in route.edges]
        result.end = route.problem.describe(route.path[-1])
        if self.plan.estimate and result.search in ("astar", "greedy"):
            result.overshoot = route.overshoot()
            if result.search == "astar" and not result.overshoot:
                result.overshoot = _hidden_overshoot(route.problem, result)
        if result.overshoot:
            result.notes.append(f"{result.overshoot}, so this plan may not be the cheapest")

    def compare(self, **settings: Any) -> Comparison:
        """Every method in turn, each within the limits."""
        if settings.get("seconds") is None:
            settings["seconds"] = SECONDS_TO_COMPARE
        found = Comparison()
        for method in METHODS:
            try:
                found[method] = self.search(method, **settings)
            except NotApplicable as error:
                found[method] = Plan(self.plan.name, method, "not_applicable", reason=error.message)
        return found

    def samples(self, method: str = "astar", problems: int = 100, **settings: Any) -> Samples:
        """Solved states with their true remaining costs, from which an estimate can be learnt."""
        if len(self.starts) > 1:
            raise NotApplicable("samples are of single states, so they need one start")
        return collect(World(self.starts, self.plan), find_method(method), problems, read_settings(settings))


def _hidden_overshoot(problem: Problem, result: Plan) -> Overshoot | None:
    """An estimate does most harm on a path that it has kept the search away from, so look a little there."""
    budget = Budget(problem, seconds=1 + result.seconds / 10, megabytes=100, nodes=50 + result.expanded // 20)
    with suppress(GaveUp, Error):  # a fault that only this look meets must not cost the plan
        if cheapest := frontier.search(problem, frontier.ORDERS["ucs"], budget):
            return Route(problem, cheapest).overshoot()
    return None


def _tracer(problem: Problem, result: Plan) -> frontier.Watch | None:
    frames = result.trace
    if frames is None:
        return None
    note = f"the trace stops after {_MOST_FRAMES} steps"
    by_depth = result.search in ("dfs", "dls", "ids")  # the deepest is first, so f is the depth negated

    def watch(nodes: list[frontier.Node]) -> None:
        if len(frames) < _MOST_FRAMES:
            first = [
                Entry(problem.describe(state), tidied(g), tidied(h), tidied(-f if by_depth else f))
                for f, h, _, state, g, _, _ in nsmallest(_MOST_ENTRIES, nodes)
            ]
            frames.append(Frame(first, len(nodes)))
        elif note not in result.notes:
            result.notes.append(note)

    return watch
