"""What all sessions share of the view of one condition: its code, and which solutions a changed row can touch."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from educe.engine.codegen.crisp import CrispWriter
from educe.engine.codegen.graded import GradedWriter
from educe.engine.codegen.terms import Scope
from educe.engine.codegen.unit import Code, tuple_of
from educe.engine.datalog.triggers import Trigger, triggers_of
from educe.engine.plan import EvaluationPlan
from educe.engine.production.kinds import calls_host, is_pure
from educe.engine.production.searches import MeteredWriter, SearchingWriter
from educe.engine.table import getter
from educe.ir import program as p
from educe.ir.analysis.binding import Positions
from educe.ir.attributes import Attribute
from educe.ir.scopes import free
from educe.types.values import Row, Value, picker


@dataclass(eq=False, slots=True)
class Feed:
    """One place where a condition reads a name."""

    trigger: Trigger
    key_of: Callable[[Row], Any]
    """From a row, the values that the solutions which it can touch have at the trigger's positions."""
    cells_of: Callable[[Row], Value]
    columns: int
    """These two are the cells of a row that it reads, and a bit for each."""

    @property
    def attribute(self) -> Attribute:
        return self.trigger.reference.attribute


class Definition:
    def __init__(self, attribute: Attribute, rule: p.ActionRule, plan: EvaluationPlan) -> None:
        (self.clause,) = attribute.rules
        self.compiler = plan.compiler
        condition = self.clause.condition
        nodes = list(p.walk(condition))
        self.reads, self.reads_today = p.names_read([condition]), p.reads_today([condition])
        self.is_crisp = all(node.crisp for node in nodes)
        self.whole = tuple(range(attribute.arity))
        maintained = plan.maintained.get(id(rule.condition), ())
        self.maintained = [each for each in maintained if any(node is each.node for node in nodes)]
        self.triggers: dict[int, list[Trigger]] = {}
        self.linked: dict[Trigger, list[p.Condition]] = {}
        """Where tests tie a changed row to the solutions, as in "some later order": the join that finds them."""
        for trigger in triggers_of(self.clause, plan.is_listed):
            self.triggers.setdefault(trigger.reference.attribute.slot, []).append(trigger)
            if steps := self._link(trigger, plan):
                self.linked[trigger] = steps
        self.feeds = None if self.maintained or self.reads_today else self._feeds()
        """None unless each changed row tells by itself which solutions it can touch."""

    def _link(self, trigger: Trigger, plan: EvaluationPlan) -> list[p.Condition]:
        """The atoms outside the condition are read as they are now. A change to one has a trigger of its own."""
        read, parts = trigger.reference, p.conjuncts(self.clause.condition)
        outer = [part for part in parts if type(part) is p.Atom and plan.is_listed(part.attribute)]
        if type(read) is not p.Atom or trigger.positions == self.whole or any(read is each for each in outer):
            return []
        tests = [part for part in trigger.beside if is_pure(part) and not calls_host(part)]
        steps, bound, _ = self.compiler.modes.schedule([*outer, *tests], free(read))
        own, wanted = free(read) - free(*outer), free(self.clause.head)
        links = any(free(step) & own and not free(step) <= free(read) for step in steps)
        return steps if links and wanted <= free(*outer) <= bound else []

    def _feeds(self) -> list[Feed] | None:
        head, feeds = self.clause.head.parts, []
        for trigger in (trigger for each in self.triggers.values() for trigger in each):
            parts, attribute = trigger.reference.parts, trigger.reference.attribute
            if len(trigger.hops) > 1:
                return None
            unread = [
                i
                for i, part in enumerate(parts)
                if type(part) is p.Var and part.anonymous and part not in head
            ]
            read = tuple([i for i in range(attribute.arity + attribute.valued) if i not in unread])
            key_of = picker([parts.index(head[i]) for i in trigger.positions])
            feeds.append(Feed(trigger, key_of, getter(read), sum(1 << i for i in read)))
        return feeds

    def solver(self, given: Positions | Trigger, crisp: bool, searches: bool) -> Code:
        """Its function gives the solutions that have one of some keys at these positions.

        For a linked trigger it takes changed rows, and gives the solutions that they can touch.
        """

        def write() -> Code:
            compiler = self.compiler
            writer = (
                SearchingWriter(compiler, searches)
                if crisp
                else MeteredWriter(compiler.modes, compiler.scalars.__contains__)
            )
            if isinstance(given, Trigger):
                return self._write(writer, given.reference.parts, p.conjoin(*self.linked[given]))
            return self._write(writer, [self.clause.head.parts[i] for i in given], self.clause.condition)

        return self.compiler.once((self, given, crisp, searches), write)

    def _write(self, writer: GradedWriter, given: Sequence[p.Term], condition: p.Condition) -> Code:
        head, scope = self.clause.head, dict[str, str]()
        writer.aggregate_slots = {
            id(each.node): self.compiler.aggregate_slots[id(each.node)] for each in self.maintained
        }
        with writer.function("keys") as name:
            writer.emit("found = {}")
            writer.memoize(scope, condition)
            with writer.nested():
                writer.bind_all(given, "keys", scope)
                _open_solutions(writer, head, condition, scope)
                writer.emit(f"found[{tuple_of(writer.pattern(part, scope) for part in head.parts)}] = None")
            writer.emit("return found")
        return writer.finish(name, "S", "stores", "meter", "rule")


def _open_solutions(writer: GradedWriter, head: p.Atom, condition: p.Condition, scope: Scope) -> None:
    """Leave the writer where the condition holds and the head is bound."""
    is_closed = free(head) <= scope.keys()  # one way to hold is enough
    parts = list(p.conjuncts(condition))
    if not isinstance(writer, CrispWriter):
        strength = writer.strength(condition, scope) if is_closed else writer.join(parts, scope)
        writer.open(f"if {strength} > 0:")
        return
    if is_closed:
        writer.open(f"if {writer.holds(condition, scope)}:")
        return
    for atom in [part for part in parts if type(part) is p.Atom and parts[1:]]:
        others = [each for each in parts if each is not atom]
        if free(atom) & free(head, *others) <= scope.keys():  # one of its rows is enough
            writer.open(f"if {writer.holds(atom, scope)}:")
            parts = others
    writer.loops(parts, scope)
