"""The tree that a search grows, and the map of all the states that a plan can reach."""

from __future__ import annotations

from contextlib import suppress
from itertools import pairwise
from statistics import median

from educe.pictures.graphs import Edge, Graph
from educe.pictures.output import PictureError
from educe.planning import frontier
from educe.planning.methods import METHODS, Settings, find_method
from educe.planning.planner import find_plan
from educe.planning.problem import Budget, Cost, GaveUp, Problem, S
from educe.planning.solution import Solution
from educe.planning.space import StateSpace
from educe.session.consultation import Consultation
from educe.session.plans import planner_of
from educe.types.values import show

MOST_STEPS = 40
MOST_STATES = 300
_USUAL_LENGTH = 1.5
"""Of a move of the median cost on a map, in inches."""


def _space(consultation: Consultation, name: str | None) -> StateSpace:
    planner = planner_of(consultation, name)
    return StateSpace(planner.starts, planner.plan)


def _budget(problem: Problem[S]) -> Budget[S]:
    settings = Settings()
    return Budget(problem, settings.seconds, settings.megabytes)


def _ending(problem: Problem[S], path: list[S] | None, space: StateSpace) -> str:
    """A missing answer is not a no."""
    cost = f"cost {show(Solution(problem, path).remaining()[0][1])}" if path else ""
    return "; ".join(filter(None, [cost, str(space.undecided() or "")])) or "no plan"


def search_tree(consultation: Consultation, text: str | None) -> Graph:
    """`text` may name a plan and a method, and say `tree` to keep repeated states."""
    program, words = consultation.rulebase.program, (text or "").split()
    methods = [word for word in words if word.lower() in (*METHODS, "a*")]
    name = " ".join(word for word in words if word not in methods and word != "tree") or None
    plan, method = find_plan(program, name), find_method(methods[-1] if methods else "astar")
    if method not in frontier.ORDERS or method == "greedy" and not plan.estimate:
        drawn = [each for each in frontier.ORDERS if plan.estimate or each != "greedy"]
        mend = f"name one of {', '.join(drawn)}; `educe plan --trace` shows the others"
        raise PictureError(f"no tree is drawn of {method} here", help=mend, code="nothing-to-draw")
    space = _space(consultation, name)
    informed = bool(plan.estimate) and frontier.ORDERS[method].estimate
    graph, ending = _grown(space, frontier.ORDERS[method], "tree" in words, informed, space)
    graph.title = f"{plan.name} by {method}: {ending}"
    return graph


def _grown(
    problem: Problem[S], order: frontier.Order, repeats: bool, informed: bool, space: StateSpace
) -> tuple[Graph, str]:
    nodes: dict[int, frontier.Node[S]] = {}
    steps: dict[int, int] = {}
    """Both by the serial number of the node."""

    def note(waiting: list[frontier.Node[S]], _: frontier.Phase) -> None:
        nodes.update((node[2], node) for node in waiting)
        if len(steps) == MOST_STEPS:
            raise _Enough
        steps[waiting[0][2]] = len(steps) + 1

    path, ending = None, ""
    with suppress(_Enough, GaveUp):
        path = frontier.search(problem, order, _budget(problem), repeats, trace=note)
        ending = _ending(problem, path, space)
    graph, last = Graph("", "TB"), next(reversed(steps))
    on_path, end = set(), nodes[last] if path else None
    while end:
        on_path.add(end[2])
        end = end[6]
    for serial, (f, h, _, state, g, _, parent) in sorted(nodes.items()):
        figures = f"g={show(g)}" + f" h={show(h)}" * informed + f" f={show(f)}" * (informed and order.cost)
        step = f"{steps[serial]}. " if serial in steps else ""
        kind = "goal" if path and serial == last else "input" if step else "derived"
        here = graph.node(serial, f"{step}{problem.describe(state)}\n{figures}", kind)
        if parent:
            move, above = problem.edge(parent[3], state), graph.node(parent[2], "", "input")
            label = f"{move.move} {show(move.cost)}"
            graph.edges.append(Edge(above, here, label, serial not in steps, bold=serial in on_path))
    return graph, ending or f"the first {len(steps)} steps"


class _Enough(Exception):
    """The tree has as many steps as can be read."""


def state_map(consultation: Consultation, name: str | None) -> Graph:
    """The cheapest plan is bold. A move that can be undone at the same cost is one line."""
    space = _space(consultation, name)
    costs = _moves(space)
    try:
        path = frontier.search(space, frontier.ORDERS["ucs"], _budget(space))
    except GaveUp as gave_up:
        raise PictureError(gave_up.reason, code="nothing-to-draw") from None
    plan = find_plan(consultation.rulebase.program, name)
    graph, taken = Graph(f"{plan.name}: {_ending(space, path, space)}"), set(pairwise(path or ()))
    graph.is_map = True
    for state in dict.fromkeys([space.start, *(child for _, child in costs)]):
        kind = "goal" if space.is_goal(state) else "input" if state == space.start else "derived"
        graph.node(state, space.describe(state), kind)
    several = len(consultation.rulebase.program.moves) > 1
    labels = {pair: f"{space.edge(*pair).move} " * several + show(cost) for pair, cost in costs.items()}
    usual = median(map(float, costs.values())) if costs else 0
    for (state, child), label in labels.items():
        source, target = graph.node(state, "", ""), graph.node(child, "", "")
        both = labels.get((child, state)) == label
        if not both or source < target:
            bold = (state, child) in taken or both and (child, state) in taken
            length = _USUAL_LENGTH * min(max(float(costs[state, child]) / (usual or 1), 0.9), 2)
            graph.lengths[source, target] = length + len(label) / 12 * several
            graph.edges.append(Edge(source, target, label, bold=bold, both_ways=both))
    return graph


def _moves(problem: Problem[S]) -> dict[tuple[S, S], Cost]:
    """The cheapest move between each two states that can be reached."""
    states, costs = {problem.start}, dict[tuple[S, S], Cost]()
    for state in (queue := [problem.start]):
        for child, cost in problem.successors(state):
            if child != state and ((state, child) not in costs or cost < costs[state, child]):
                costs[state, child] = cost
            if child not in states:
                states.add(child)
                queue.append(child)
        if len(states) > MOST_STATES:
            mend = "draw the first steps of a search, with the kind `search`"
            raise PictureError(f"a map has room for {MOST_STATES} states", help=mend, code="graph-too-large")
    return costs
