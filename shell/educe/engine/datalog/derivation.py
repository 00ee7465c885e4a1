"""Forward chaining for names with arguments, kept true as the facts change."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from educe.engine.combination import Verdict
from educe.engine.datalog.reweighing import GradedPass
from educe.engine.datalog.seminaive import CrispPass
from educe.engine.datalog.triggers import Everything, Trigger, triggers_of
from educe.engine.datalog.weighing import Weigher
from educe.engine.strata import Changes, Selection, Stratum, may_invent
from educe.engine.table import Table
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.types.functions import FAILURES
from educe.types.values import UNKNOWN, Row

if TYPE_CHECKING:
    from educe.engine.memory import WorkingMemory
    from educe.engine.plan import EvaluationPlan


class TableStep(Stratum):
    """Decides a component whose names are kept in tables."""

    def __init__(self, component: p.Component, plan: EvaluationPlan) -> None:
        super().__init__(component.attributes, component.reads)
        self.component = component
        self.plan = plan
        self.rules = [rule for stage in component.stages for rule in stage]
        self.tables += [~attribute.slot for attribute in self.outputs]
        self.timed = any(map(plan.is_timed, self.outputs))

    @cached_property
    def weighers(self) -> dict[Attribute, Weigher]:
        return {a: Weigher(self.plan.combiner(a, self.component.recursive)) for a in self.outputs}

    @cached_property
    def inventor(self) -> p.Rule | None:
        """A rule by which the recursion might never end."""
        return next(
            (rule for rule in self.rules if rule in self.component.recursive and may_invent(rule)), None
        )

    @cached_property
    def strict(self) -> bool:
        """Whether crisp facts can only give crisp conclusions here."""
        if any(a.kind is Kind.SINGLE or a.asked or a.graded or a.inherits for a in self.outputs):
            return False
        for rule in self.rules:
            for node in p.walk(rule.condition):
                counted = type(node) is p.AtLeast and rule in self.component.recursive
                if counted or not node.crisp:
                    return False
        return all(rule.cf == 1 for rule in self.rules)

    def verdict(self, memory: WorkingMemory, attribute: Attribute, key: Row) -> Verdict | None:
        weigher = self.weighers[attribute]
        known = tuple(i for i, cell in enumerate(key) if cell is not UNKNOWN or attribute.on_demand)
        claims = weigher.claims(memory, attribute.rules, known, [tuple(key[i] for i in known)])
        return weigher.settle(memory, key, claims.get(key, [])).verdict

    def is_crisp(self, memory: WorkingMemory) -> bool:
        return (
            self.strict
            and self not in memory.graded
            and all(memory.state[read.slot].crisp for read in self.reads)
            and not any(a.slot in memory.answers or memory.stated[a.slot].masks for a in self.outputs)
        )


class Derivation(TableStep):
    @cached_property
    def triggers(self) -> dict[int, list[Trigger]]:
        found: dict[int, list[Trigger]] = {}
        for rule in self.rules:
            for trigger in triggers_of(rule, self.plan.is_listed):
                found.setdefault(trigger.reference.attribute.slot, []).append(trigger)
        return found

    @cached_property
    def selections(self) -> Mapping[int, Selection]:
        if self.timed or self.outputs[0].inherits:
            return {}
        references: dict[Attribute, list[p.Reference]] = {}
        for reference in p.references(*(rule.condition for rule in self.rules)):
            references.setdefault(reference.attribute, []).append(reference)
        found = ((attribute.slot, _selection(each)) for attribute, each in references.items())
        return {slot: selection for slot, selection in found if selection}

    def update(self, memory: WorkingMemory, changes: Changes | None) -> None:
        crisp = self.is_crisp(memory)
        memory.context.work += 200 if crisp else 800
        if not crisp and self not in memory.graded:
            memory.graded.add(self)
            changes = None
        if changes is not None and self._is_revisable(memory):
            try:
                (CrispPass if crisp else GradedPass)(self, memory).revise(changes)
                return self._count_copies(memory)
            except (Everything, *FAILURES):
                memory.lose_track(self.outputs)
        before = [memory.state[attribute.slot] for attribute in self.outputs]
        try:
            self._restart(memory, CrispPass if crisp else GradedPass)
        except FAILURES:
            if not crisp:
                raise
            memory.graded.add(self)
            self._restart(memory, GradedPass)
        for attribute, old in zip(self.outputs, before, strict=True):
            memory.replaced(attribute, old)
        return self._count_copies(memory)

    def _count_copies(self, memory: WorkingMemory) -> None:
        """A name that has rules may have equal stated rows as well."""
        for attribute in self.outputs:
            table, stated = memory.table_of(attribute), memory.stated[attribute.slot]
            if not attribute.asked and table.copies != stated.copies:
                memory.touch(attribute.slot, [row for row, _ in table.copies.items() ^ stated.copies.items()])
                table.copies = dict(stated.copies)

    def _is_revisable(self, memory: WorkingMemory) -> bool:
        plain = not any(a.inherits or memory.state[a.slot].has_wildcards for a in self.outputs)
        return plain and len(self.component.stages) == 1

    def _restart(self, memory: WorkingMemory, engine: type[CrispPass | GradedPass]) -> None:
        for attribute in self.outputs:
            memory.state[attribute.slot] = Table(attribute)
        engine(self, memory).derive()
        tables = (memory.table_of(a) for a in (*self.outputs, *self.reads) if self.plan.is_table(a))
        memory.context.work += sum(len(table.rows) for table in tables) * (2 if engine is CrispPass else 30)


def _selection(references: list[p.Reference]) -> Selection | None:
    """The first argument that is a constant in each of them."""
    arguments = (reference.parts[: reference.attribute.arity] for reference in references)
    for position, column in enumerate(zip(*arguments, strict=False)):
        values = [part.value for part in column if type(part) is p.Const]
        if len(values) == len(references):
            return Selection(position, set(values))
    return None
