"""AND-OR search: a plan with branches, for moves that have several outcomes and an agent that senses part of the state.

At an OR node, a belief state, the agent chooses an action. At an AND node the world chooses the outcome, and so the
percept, and the plan must go on from each. Belief states are expanded in the order of their cost from the start, and
the least worst-case cost of each is found backward from the goals, by Knuth's generalisation of Dijkstra's algorithm.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count

from educe.engine.statespace.store import State
from educe.errors import Error
from educe.ir.attributes import Attribute
from educe.messages import planning as m
from educe.phrases import suggest
from educe.planning.plans import Branch, Contingency, PlanStep
from educe.planning.problem import Budget, Cost, Edge, GaveUp
from educe.planning.sensorless import BeliefState, Sensorless
from educe.planning.space import StateSpace
from educe.types.arithmetic import add
from educe.types.values import Value, fold

Percept = tuple[str, ...]
"""The sensed facts that hold."""
_MOST_STEPS = 10_000
"""In a plan as it is written, where a part that several branches share is repeated."""


@dataclass(eq=False, slots=True)
class _Action:
    origin: BeliefState
    edge: Edge
    children: dict[Percept, BeliefState]


def sensed_names(space: StateSpace, names: Sequence[str]) -> list[Attribute]:
    known = space.store.plan.program.names
    for name in names:
        if fold(name) not in known or known[fold(name)].on_demand:
            mend = (
                suggest(name, [x.name for x in known.values()])
                or "name an attribute or a relation, without arguments"
            )
            raise Error(f"`{name}` is no name that can be sensed", help=mend, code="invalid-search-setting")
    return [known[fold(name)] for name in names]


class AndOrSearch:
    def __init__(self, problem: Sensorless, sensed: Sequence[Attribute], budget: Budget[BeliefState]) -> None:
        self.problem = problem
        self.sensed = sensed
        self.budget = budget
        self._percepts: dict[State, Percept] = {}
        self._roots = self._split(problem.start)
        self._goals: list[BeliefState] = []
        self._parents: dict[BeliefState, list[_Action]] = defaultdict(list)
        self._best: dict[BeliefState, tuple[Cost, _Action | None]] = {}
        self._written = 0

    def _split(self, states: Iterable[State]) -> dict[Percept, BeliefState]:
        groups: dict[Percept, list[State]] = defaultdict(list)
        for state in sorted(states):
            if state not in self._percepts:
                self._percepts[state] = self.problem.space.perceived(state, self.sensed)
            groups[self._percepts[state]].append(state)
        return {percept: tuple(group) for percept, group in groups.items()}

    def _actions(self, belief: BeliefState) -> Iterator[_Action]:
        """Moves of one name are the outcomes of one action. The agent chooses the variables that they all have."""
        named = defaultdict(list)
        for move, choice, results in self.problem.choices(belief):
            named[fold(move.rule.label)].append((move.rule.label, move.bindings(choice.items()), results))
        for outcomes in named.values():
            chosen = [name for name in outcomes[0][1] if all(name in bindings for _, bindings, _ in outcomes)]
            alike: dict[tuple[Value, ...], list[tuple[int, State, Cost]]] = defaultdict(list)
            for _, bindings, results in outcomes:
                alike[tuple(bindings[name] for name in chosen)] += [(at, *end) for at, end in results.items()]
            for values, ends in alike.items():
                moved = {at for at, _, _ in ends}
                states = {state for _, state, _ in ends} | {
                    s for at, s in enumerate(belief) if at not in moved
                }
                edge = Edge(
                    outcomes[0][0], dict(zip(chosen, values, strict=True)), max(x for _, _, x in ends)
                )
                yield _Action(belief, edge, self._split(states))

    def run(self) -> tuple[Contingency, Cost] | None:
        """The plan whose worst case costs least, or None if no plan without a loop is sure to reach the goal."""
        serial, expanded, due = count(), set[BeliefState](), 1
        frontier: list[tuple[Cost, int, BeliefState]] = [
            (0, next(serial), root) for root in self._roots.values()
        ]
        while frontier:
            g, _, belief = heappop(frontier)
            if belief in expanded:
                continue
            if (
                len(expanded) >= due
            ):  # a plan that costs C passes only through nodes that cost at most C to reach
                due *= 2
                if (cost := self._solve()) is not None and cost <= g:
                    return self._branches(self._roots), cost
            expanded.add(belief)
            if self.problem.is_goal(belief):
                self._goals.append(belief)
                continue
            for action in self._actions(belief):
                for child in action.children.values():
                    self._parents[child].append(action)
                    if child not in expanded:
                        heappush(frontier, (add(g, action.edge.cost), next(serial), child))
            self.budget.spend(belief, len(frontier), len(frontier) + 3 * len(expanded))
        return None if (cost := self._solve()) is None else (self._branches(self._roots), cost)

    def _solve(self) -> Cost | None:
        """The worst-case cost of the best plan within the nodes so far."""
        serial, self._best = count(), {}
        settled: dict[_Action, int] = defaultdict(int)
        queue: list[tuple[Cost, int, BeliefState, _Action | None]] = [
            (0, next(serial), x, None) for x in self._goals
        ]
        while queue:
            cost, _, belief, chosen = heappop(queue)
            if belief not in self._best:
                self._best[belief] = cost, chosen
                for action in self._parents[belief]:
                    settled[action] += 1
                    if settled[action] == len(action.children):  # this child is the dearest, being the last
                        heappush(queue, (add(cost, action.edge.cost), next(serial), action.origin, action))
        if not all(root in self._best for root in self._roots.values()):
            return None
        return max(self._best[root][0] for root in self._roots.values())

    def _from(self, belief: BeliefState) -> Contingency:
        steps: list[PlanStep] = []
        while action := self._best[belief][1]:
            self._written += 1
            if self._written > _MOST_STEPS:
                raise GaveUp(m.TOO_LONG(steps=_MOST_STEPS))
            steps.append(PlanStep.along(action.edge))
            if len(action.children) > 1:
                rest = self._branches(action.children)
                return Contingency([*steps, *rest.moves], rest.branches)
            (belief,) = action.children.values()
        return Contingency(steps, [])

    def _branches(self, children: dict[Percept, BeliefState]) -> Contingency:
        """Percepts with the same plan are one branch. The last is `else`, and an empty one is left out."""
        try:
            plans = {percept: self._from(belief) for percept, belief in children.items()}
        except RecursionError:
            raise GaveUp(m.TOO_DEEPLY_BRANCHED()) from None
        alike: dict[Hashable, list[Percept]] = defaultdict(list)
        for percept, plan in plans.items():
            alike[str(plan)].append(percept)
        groups = sorted(alike.values(), key=lambda group: plans[group[0]].is_empty)
        if len(groups) == 1:
            return plans[groups[0][0]]
        branches = []
        for place, group in enumerate(groups):
            later = [percept for other in groups[place + 1 :] for percept in other]
            tests = dict.fromkeys(_telling(percept, later) for percept in group)
            if not plans[group[0]].is_empty:
                branches.append(Branch(" or ".join(tests) or None, plans[group[0]]))
        return Contingency([], branches)


def _telling(percept: Percept, others: list[Percept]) -> str:
    """A short condition that holds of the percept and of none of the others."""
    tests = []
    while others:
        facts = dict.fromkeys([*percept, *(fact for other in others for fact in other)])
        fact = max(facts, key=lambda fact: sum((fact in other) != (fact in percept) for other in others))
        tests.append(fact if fact in percept else f"not {fact}")
        others = [other for other in others if (fact in other) == (fact in percept)]
    return " and ".join(tests)
