"""Runs a method on a plan, and says what came of it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from heapq import nsmallest
from typing import Any

from educe.engine.memory import WorkingMemory
from educe.errors import Error
from educe.ir import program as p
from educe.messages import planning as m
from educe.phrases import suggest
from educe.planning import frontier
from educe.planning.admissibility import EstimateCheck, check_estimate
from educe.planning.contingency import AndOrSearch, sensed_names
from educe.planning.dispatch import find_path
from educe.planning.methods import COMPARED, SECONDS_TO_COMPARE, find_method, read_settings
from educe.planning.plans import Comparison, FrontierEntry, Overshoot, Plan, PlanStep, TraceFrame
from educe.planning.problem import Budget, GaveUp, NotApplicable, Problem, S
from educe.planning.samples import Samples, collect
from educe.planning.sensorless import Sensorless
from educe.planning.solution import Solution
from educe.planning.space import StateSpace
from educe.types.values import fold, to_python

_MOST_FRAMES = 500
_MOST_ENTRIES = 12


def find_plan(program: p.Program, name: str | None) -> p.Plan:
    """Without a name, the first."""
    if not program.plans:
        raise Error(
            "the knowledge base has no plan",
            help="add one, such as `plan trip: until at(home).`",
            code="no-such-plan",
        )
    if name is None:
        return next(iter(program.plans.values()))
    if fold(name) not in program.plans:
        names = [plan.name for plan in program.plans.values()]
        raise Error(
            f"there is no plan `{name}`",
            help=suggest(name, names) or f"write {' or '.join(names)}",
            code="no-such-plan",
        )
    return program.plans[fold(name)]


class Planner:
    def __init__(self, starts: Sequence[WorkingMemory], name: str | None = None) -> None:
        """With several `starts`, a plan must reach the goal from whichever of them is the true one."""
        self.starts = starts
        self.plan = find_plan(starts[0].plan.program, name)

    def _problem(self, beliefs: bool = False) -> tuple[StateSpace, Problem[Any]]:
        space = StateSpace(self.starts, self.plan)
        if len(self.starts) == 1 and not beliefs:
            return space, space
        return space, Sensorless(space, [space.store.state_of(memory) for memory in self.starts])

    def search(self, method: str = "astar", **settings: Any) -> Plan:
        """`settings` are the fields of `Settings`."""
        method, chosen = find_method(method), read_settings(settings)
        if chosen.sense and method != "andor":
            raise NotApplicable(f"{method} does not sense", help="use andor, or name nothing to sense")
        if chosen.trace and method == "andor":
            raise NotApplicable("andor has no trace", help="its plan shows each branch")
        space, problem = self._problem(beliefs=method == "andor")
        result = Plan(self.plan.name, method, "none", trace=[] if chosen.trace else None)
        budget = Budget(problem, chosen.seconds, chosen.megabytes, chosen.progress)
        path = None
        try:
            if method != "andor" or not isinstance(problem, Sensorless):
                path = find_path(problem, method, chosen, budget, self.plan, _tracer(problem, result))
            elif found := AndOrSearch(problem, sensed_names(space, chosen.sense), budget).run():
                result.status, result.contingency, result.cost = "found", found[0], to_python(found[1])
                result.moves = found[0].moves
        except GaveUp as gave_up:
            result.status, result.reason_words = "gave_up", gave_up.reason
        result.expanded, result.largest_frontier = budget.expanded, budget.largest_frontier
        result.seconds, undecided = budget.elapsed, space.undecided()
        if path is not None:
            self._record(Solution(problem, path), result)
        if result.status == "none" and undecided:  # a missing answer is not a no
            result.status, result.reason_words = "gave_up", undecided
        elif result.status == "none":
            result.reason_words = m.NO_SURE_PLAN() if method == "andor" else m.NO_PLAN()
        elif undecided:
            result.note_words.append(m.OTHER_PLANS(cause=undecided))
        if space.estimator and space.estimator.lacking:
            result.note_words.append(m.ESTIMATE_MISSING())
        return result

    def _record(self, solution: Solution[S], result: Plan) -> None:
        result.status = "found"
        result.moves = [PlanStep.along(edge) for edge in solution.edges]
        result.cost = to_python(solution.remaining()[0][1])
        result.end = solution.problem.describe(solution.path[-1])
        if self.plan.estimate and result.search in ("astar", "greedy"):
            result.overshoot = solution.overshoot()
            if result.search == "astar" and not result.overshoot:
                result.overshoot = _hidden_overshoot(solution.problem, result)
        if result.overshoot:
            result.note_words.append(m.PERHAPS_DEARER(cause=result.overshoot.words))

    def compare(self, **settings: Any) -> Comparison:
        """Every method in turn, each within the limits."""
        if settings.get("seconds") is None:
            settings["seconds"] = SECONDS_TO_COMPARE
        found = Comparison()
        for method in COMPARED:
            try:
                found[method] = self.search(method, **settings)
            except NotApplicable as error:
                found[method] = Plan(self.plan.name, method, "not_applicable", reason_words=error.cause)
        return found

    def check_estimate(self, **settings: Any) -> EstimateCheck:
        """Whether the plan's estimate is admissible and consistent, as far as the limits let it look."""
        chosen = read_settings(settings)
        if not self.plan.estimate:
            mend = "add `estimate EXPRESSION` before the full stop"
            raise NotApplicable(f"plan {self.plan.name} has no estimate to check", self.plan.span, mend)
        space, problem = self._problem()
        found = check_estimate(problem, Budget(problem, chosen.seconds, chosen.megabytes, chosen.progress))
        found.reason_words = found.reason_words or space.undecided()
        if space.estimator and space.estimator.lacking:
            found.note_words.append(m.ESTIMATE_MISSING())
        return found

    def samples(self, method: str = "astar", problems: int = 100, **settings: Any) -> Samples:
        """Solved states with their true remaining costs, from which an estimate can be learnt."""
        if len(self.starts) > 1:
            raise NotApplicable("samples are of single states, so they need one start")
        return collect(
            StateSpace(self.starts, self.plan), find_method(method), problems, read_settings(settings)
        )


def _hidden_overshoot(problem: Problem[S], result: Plan) -> Overshoot | None:
    """An overshoot on the cheapest path keeps A* off that path, so only a search without the estimate can see it."""
    budget = Budget(problem, seconds=1 + result.seconds / 10, megabytes=100, nodes=50 + result.expanded // 20)
    with suppress(GaveUp, Error):  # an error that only this extra search meets must not lose the plan
        if cheapest := frontier.search(problem, frontier.ORDERS["ucs"], budget):
            return Solution(problem, cheapest).overshoot()
    return None


def _tracer(problem: Problem[S], result: Plan) -> frontier.Tracer[S] | None:
    frames = result.trace
    if frames is None:
        return None
    note = m.TRACE_CUT(steps=_MOST_FRAMES)
    by_depth = result.search in ("dfs", "dls", "ids")  # the deepest is first, so f is the depth negated

    def trace(nodes: list[frontier.Node[S]], phase: frontier.Phase) -> None:
        if len(frames) < _MOST_FRAMES:
            first = [
                FrontierEntry(problem.describe(state), *map(to_python, (g, h, -f if by_depth else f)))
                for f, h, _, state, g, _, _ in nsmallest(_MOST_ENTRIES, nodes)
            ]
            frames.append(TraceFrame(first, len(nodes), phase))
        elif note not in result.note_words:
            result.note_words.append(note)

    return trace
