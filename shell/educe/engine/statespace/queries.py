"""Conditions and terms, compiled to read the state that the store has loaded."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from educe.engine.codegen.terms import Scope
from educe.engine.codegen.unit import tuple_of
from educe.engine.probe import Probe
from educe.engine.statespace.store import StateStore
from educe.engine.statespace.views import View, Views
from educe.engine.statespace.writer import StateWriter, can_be_crisp, reads_of
from educe.errors import LimitError
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.printer import is_lifted
from educe.types.functions import FAILURES, NoValue
from educe.types.values import Row, Value

Node = TypeVar("Node", bound=p.Reading)

MOST_MATCHES = 1_000_000
_MOST_UNFOLDED = 8


class Query:
    """Runs crisp code while all that it reads is certain, and the slower graded code otherwise."""

    def __init__(self, views: Views, node: p.Reading) -> None:
        self.views = views
        self.store = store = views.store
        self.node = node
        self.reads = reads_of(node)
        self._lagging = [a for a in self.reads if a in store.varying and a not in store.plain]
        """What it reads that loading a state does not by itself bring up to date."""
        self._bind: Callable[..., Any] | None = None
        self._code: Callable[..., Any] = self._on_memory
        """Raises one of `FAILURES` where it cannot tell."""
        self.undecided = False
        """Whether it has been unknown in some state, because an answer or a field of a fact is missing."""

    @contextmanager
    def _crisp_function(self, *parameters: str) -> Iterator[StateWriter]:
        """The block writes the body of the crisp function."""
        writer = StateWriter(self.store)
        with self.store.plan.initial.lock, writer.function(*parameters) as name:
            yield writer
        if can_be_crisp(self.node) and self._is_crisp([a for a in self.reads if a not in self._lagging]):
            self._bind = writer.finish(name, "S")
            if (views := self.views.under(self._lagging)) is not None:
                code = self._bind(self.views.state)
                self._code = partial(self._on_views, views, code) if views else code

    def _is_crisp(self, attributes: Sequence[Attribute]) -> bool:
        state = self.store.memory.state
        return all(state[attribute.slot].crisp for attribute in attributes)

    def _on_views(self, views: list[View], code: Callable[..., Any], *values: Value) -> Any:
        try:
            for view in views:
                view.refresh()
        except FAILURES:
            return self._on_memory(*values)
        return code(*values)

    def _on_memory(self, *values: Value) -> Any:
        """A derived table may be a new one in each state, so the code is bound to it again."""
        if not (self._bind and self._is_crisp(self._ensured())):
            raise NoValue("a test is uncertain")
        return self._bind(self.store.memory.state)(*values)

    def _ensured(self) -> list[Attribute]:
        self.store.memory.ensure(self._lagging)
        return self._lagging

    def _probe(self) -> Probe:
        self._ensured()
        return Probe(self.store.memory)

    def _note_if_unknown(self, strength: float) -> None:
        # With everything known, a test is unknown only where its arithmetic fails, and no answer mends that.
        if not strength and not self._is_crisp(self.reads):
            self.undecided = True


class GoalTest(Query):
    def __init__(self, views: Views, condition: p.Condition) -> None:
        self.condition = unfold(views.store, unfold_goal(views.store, condition))
        super().__init__(views, self.condition)
        with self._crisp_function() as writer:
            writer.emit(f"return {writer.holds(self.condition, {})}")

    def holds(self) -> bool:
        try:
            return bool(self._code())
        except FAILURES:
            strength = self._probe().strength(self.condition, {})
        self._note_if_unknown(strength)
        return strength > 0


class MatchQuery(Query):
    def __init__(self, views: Views, condition: p.Condition, names: Sequence[str]) -> None:
        super().__init__(views, condition)
        self.condition = condition
        self.names = names
        with self._crisp_function() as writer:
            scope: Scope = {}
            writer.emit("found = {}")
            with writer.block("for _ in ONCE:"):
                writer.loops(p.conjuncts(condition), scope)
                writer.emit(f"found[{tuple_of(scope[name] for name in names)}] = None")
                writer.emit(f"if len(found) > {MOST_MATCHES}: raise {writer.constant(_too_many)}()")
            writer.emit("return found")

    def find(self) -> dict[Row, None]:
        """The values of `names` in each match that holds."""
        try:
            return self._code()  # type: ignore[no-any-return]
        except FAILURES:
            self._ensured()
        found: dict[Row, None] = {}
        solutions = self.store.plan.compiler.solutions(self.condition, ())
        for bindings, strength in solutions(self.store.memory.state):
            if strength > 0:
                found[tuple([bindings[name] for name in self.names])] = None
                if len(found) > MOST_MATCHES:
                    raise _too_many()
            else:
                self._note_if_unknown(strength)
        return found


def _too_many() -> LimitError:
    message = f"it has more than {MOST_MATCHES:,} matches in one state"
    return LimitError(message, help="narrow its condition", code="too-many-matches")


class TermQuery(Query):
    def __init__(self, views: Views, term: p.Term, names: Sequence[str] = ()) -> None:
        super().__init__(views, term)
        self.term = term
        self.names = names
        scope = {name: f"a{number}" for number, name in enumerate(names)}
        with self._crisp_function(*scope.values()) as writer:
            writer.emit(f"return {writer.term(term, scope)}")

    def value(self, *values: Value) -> Value:
        """`UNKNOWN` if it has none."""
        try:
            return self._code(*values)
        except FAILURES:
            return self._probe().value(self.term, dict(zip(self.names, values, strict=True)))[0]


def _definition(store: StateStore, attribute: Attribute) -> p.Rule | None:
    """The one plain rule that decides a varying name without arguments, if nothing else has a say."""
    if attribute not in store.varying or attribute not in store.plan.scalars or attribute in store.changing:
        return None
    if len(attribute.rules) != 1 or attribute.facts or attribute.score or attribute.provider:
        return None
    rule = attribute.rules[0]
    return rule if rule.cf == 1 and attribute.slot not in store.memory.answers else None


def unfold(store: StateStore, node: Node, depth: int = _MOST_UNFOLDED) -> Node:
    """Put formulas in place of their names, which spares deriving them in every state."""
    found: Any = node
    if isinstance(node, p.Read) and depth and (rule := _definition(store, node.attribute)):
        formula = rule.condition
        if type(formula) is p.Unify and is_lifted(formula) and rule.head.parts == (formula.left,):
            found = unfold(store, formula.right, depth // 2)
    elif isinstance(node, p.Apply | p.And | p.Comparison):
        found = node.mapped(lambda child: unfold(store, child, depth))
    unfolded: Node = found
    return unfolded


def unfold_goal(store: StateStore, condition: p.Condition) -> p.Condition:
    """A goal that is one yes/no name, such as `solved`, as the condition of its rule."""
    for _ in range(_MOST_UNFOLDED):
        if (
            type(condition) is not p.Atom
            or condition.parts
            or not (rule := _definition(store, condition.attribute))
        ):
            break
        condition = rule.condition
    return condition
