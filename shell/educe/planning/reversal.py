"""What a search from the goal needs: the one goal state, and moves that run backward.

Both rest on counting. If no move makes a relation larger, and the goal names as many of its facts as the
start has, then the goal state has those facts and no others. On the way to it no `add` can have met a fact
that was already there, so undoing a move is removing one copy of what it added and adding one of what it removed.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterator

from educe.engine.probe import instantiate
from educe.engine.statespace.moves import CompiledMove, Edges
from educe.engine.statespace.queries import MatchQuery
from educe.engine.statespace.store import State
from educe.engine.statespace.views import Views
from educe.errors import Span
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.scopes import free
from educe.planning.inverse import Irreversible, as_atom, inverse
from educe.planning.problem import NotApplicable
from educe.planning.space import StateSpace
from educe.types.values import Row


def _refusal(why: str, span: Span) -> NotApplicable:
    return NotApplicable(f"bidirectional search cannot work here: {why}", span, "use ucs or astar")


class Reversal:
    def __init__(self, space: StateSpace) -> None:
        self.space = space
        self.store = store = space.store
        for attribute in store.changing:
            if attribute not in store.plain:
                why = f"moves change `{attribute.name}`, which is an input or has uncertain facts"
                raise _refusal(why, attribute.span)
        self.moves = [self._reversed(move.rule) for move in space.moves]
        self.goal = self._goal_state()

    def _reversed(self, rule: p.ActionRule) -> CompiledMove:
        try:
            return CompiledMove(self.space.views, inverse(self.store, rule), by_copies=True)
        except Irreversible as why:
            raise _refusal(f"move {rule.label} cannot be reversed, because {why}", rule.span) from None

    def _goal_state(self) -> State:
        store, plan = self.store, self.space.plan
        required: dict[Attribute, dict[Row, None]] = {attribute: {} for attribute in store.changing}
        for attribute, row in _required_facts(self.space.views, self.space.goal.condition):
            required[attribute][row] = None
        state = []
        for attribute, rows in required.items():
            numbers = store.plain[attribute]
            if len(rows) < (count := len(numbers.start_rows)):
                counts = f"{len(rows)} of the {count} facts of `{attribute.name}`"
                raise _refusal(f"the goal does not fix a whole state, for it names only {counts}", plan.span)
            state += numbers.numbers_for(rows, {})
        return tuple(sorted(state))

    def successors(self, state: State) -> Edges:
        """Two facts that a move removes may be one and the same, and then the counting does not hold."""
        edges = self.space.successors(state)
        if any(2 * bisect(child, 0) < len(child) for child, _ in edges):  # more have come than gone
            raise _refusal("a move has added more facts than it removed", self.space.plan.span)
        return edges

    def predecessors(self, state: State) -> Edges:
        """A reversed move only proposes a state; the move itself confirms it, and gives the cost."""
        self.store.load(state)
        proposed: Edges = []
        for move in self.moves:
            move.apply(move.matches.find(), state, proposed)
        return [
            (parent, cost)
            for parent in dict(proposed)
            for child, cost in self.space.successors(parent)
            if child == state
        ]


def _required_facts(views: Views, goal: p.Condition) -> Iterator[tuple[Attribute, Row]]:
    """Facts that every goal state has."""
    store, parts = views.store, p.conjuncts(goal)
    static = [part for part in parts if store.is_static(part)]
    solutions = _solutions(views, static)
    given = solutions[0] if len(solutions) == 1 else {}
    for part in parts:
        instances = [given]
        if type(part) is p.Not and not part.shared:  # `every(FACT for STATIC)`
            *over, last = p.conjuncts(part.condition) or (part,)
            if type(last) is not p.Not or not all(store.is_static(other) for other in over):
                continue
            part, instances = last.condition, _solutions(views, over)
        for atom in map(as_atom, p.conjuncts(part)):
            if type(atom) is p.Atom and atom.attribute in store.plain:
                for bindings in instances:
                    if free(atom) <= bindings.keys():
                        yield atom.attribute, tuple(instantiate(term, bindings) for term in atom.parts)


def _solutions(views: Views, parts: list[p.Condition]) -> list[dict[str, object]]:
    steps, bound = views.store.schedule(parts)
    names = sorted(bound)
    matches = MatchQuery(views, p.And(tuple(steps)), names).find()
    return [dict(zip(names, match, strict=True)) for match in matches]
