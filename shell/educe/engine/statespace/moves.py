"""A move, compiled: its matches in the loaded state, and the state and the cost that each leads to."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from educe.engine.codegen.graded import GradedWriter
from educe.engine.codegen.terms import Scope
from educe.engine.codegen.unit import tuple_of
from educe.engine.production.firing import checked_row, write_action
from educe.errors import Error
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.lowering.rules import action_terms
from educe.ir.scopes import free, variables
from educe.engine.statespace.successor import Successor
from educe.planning.problem import Cost
from educe.engine.statespace.queries import MatchQuery
from educe.engine.statespace.views import Views
from educe.engine.statespace.store import State, StateStore
from educe.engine.statespace.writer import plain_read, reads_of
from educe.types.functions import describe_failure
from educe.types.values import Row, Value, is_number, spell

Edges = list[tuple[State, Cost]]
Apply = Callable[[Iterable[Row], State, Edges], None]


class CompiledMove:
    def __init__(self, views: Views, rule: p.ActionRule) -> None:
        self.store = store = views.store
        self.rule = rule
        self.facts = {a.fact: a for a in p.conjuncts(rule.condition) if type(a) is p.Atom and a.fact}
        """The atoms that `as` names."""
        bound, needed = free(rule.condition), free(*self.facts.values(), *action_terms(rule))
        self.names = [n for n in variables(rule.condition) if n in bound and (n[0] == "?" or n in needed)]
        """A match is a value for each of these."""
        self.matches = MatchQuery(views, rule.condition, self.names)
        self.draft = Successor(store, rule)
        self.apply = self._compile([action for action in rule.actions if action.attribute])
        """Adds an edge for each match. The state must be loaded, and is so again afterwards."""

    def bindings(self, values: Iterable[tuple[int, Value]]) -> dict[str, Value]:
        """From places in a match to the variables that the author named."""
        return {self.names[place]: value for place, value in values if self.names[place][0] == "?"}

    def printed(self, match: Row, state: State) -> list[str]:
        """What the move would print. A search itself never prints, calls or stops."""
        if not any(action.verb == "print" for action in self.rule.actions):
            return []
        self.draft.printed.clear()
        self._apply_aloud([match], state, [])
        return list(self.draft.printed)

    @cached_property
    def _apply_aloud(self) -> Apply:
        return self._compile([action for action in self.rule.actions if action.verb not in ("call", "stop")])

    def _compile(self, actions: list[p.Action]) -> Apply:
        store = self.store
        writer = _EffectWriter(store, self.rule, self.names)
        with store.plan.initial.lock, writer.function("matches", "state", "edges") as name:
            writer.open(f"for {tuple_of(writer.scope.values())} in matches:")
            writer.actions(actions, self.facts, writer.cost())
        apply: Apply = writer.finish(name, "S", "agenda")(store.memory.state, self.draft)
        return apply


class _EffectWriter(GradedWriter):
    """Writes the body of the loop over a move's matches. In the code, `agenda` is the move's `Successor`."""

    def __init__(self, store: StateStore, rule: p.ActionRule, names: list[str]) -> None:
        super().__init__(store.plan.compiler.modes, store.plan.scalars.__contains__)
        self.store = store
        self.rule = rule
        self.scope: Scope = {name: self.fresh() for name in names}

    def constant(self, value: Any) -> str:
        return super().constant(_checking_once() if value is checked_row else value)

    def variable(self, local: str) -> str:
        return local

    def term(self, term: p.Term, scope: Scope) -> str:
        if type(term) is p.Read and term.attribute.valued and term.attribute in self.store.plain:
            return plain_read(self, term, scope)
        return super().term(term, scope)

    def row(self, atom: p.Atom) -> str:
        return tuple_of(self.pattern(part, self.scope) for part in atom.parts)

    def cost(self) -> str:
        """The cost is that of the state before the move."""
        term, rule = self.rule.cost, self.constant(self.rule)
        assert term
        if type(term) is p.Const:
            return self.constant(_valid_cost(term.value, self.rule))
        if derived := [attribute for attribute in reads_of(term) if attribute.derived]:
            self.emit(f"agenda.memory.ensure({self.constant(derived)})")
        if type(term) is not p.Var:
            self.emit("w = [1]")
        self.emit(f"try: cost = {self.term(term, self.scope)}")
        self.emit(f"except FAILURES as failure: raise {self.constant(_no_cost)}(failure, {rule}) from None")
        self.emit(f"if type(cost) is not int or cost < 0: {self.constant(_valid_cost)}(cost, {rule})")
        return "cost"

    def actions(self, actions: list[p.Action], facts: dict[str, p.Atom], cost: str) -> None:
        """The actions in order, as the engine writes them for a run."""
        store, draft = self.store, self.hoist("agenda.numbers")
        self.emit(f"{draft}[:] = state")
        rows = {fact: self.fresh("r") for fact in facts}
        for fact, atom in facts.items():
            self.emit(f"{rows[fact]} = {self.row(atom)}")
        changed: set[Attribute | None] = set()
        unloaded = False
        for action in actions:
            if changed & store.plan.cone(reads_of(*(term for term in action.terms if term))):
                self.emit("agenda.load()")
                unloaded = True
            write_action(self, action, rows.get(action.fact or "", ""), self.scope)
            changed.add(action.attribute)
            unloaded |= bool(action.attribute) and action.attribute not in store.plain
        self.emit(f"edges.append((tuple({draft}), {cost}))")
        if unloaded:
            self.emit(f"{self.constant(store.load)}(state)")


def _checking_once() -> Callable[[Attribute, Row, p.Action], Row]:
    """A search states the same rows again and again, and a row that fits its declaration always will."""
    fitting: set[Row] = set()

    def check(attribute: Attribute, row: Row, action: p.Action) -> Row:
        if row not in fitting:
            fitting.add(checked_row(attribute, row, action))
        return row

    return check


def _valid_cost(cost: Value, rule: p.ActionRule) -> Value:
    if not is_number(cost) or cost < 0:
        raise Error(f"the cost is {spell(cost)}", rule.span, "a cost is a number, 0 or more")
    return cost


def _no_cost(failure: Exception, rule: p.ActionRule) -> Error:
    message = f"the cost has no value: {describe_failure(failure)}"
    return Error(message, rule.span, "test for that in the move's condition")
