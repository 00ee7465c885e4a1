"""Forward chaining for names with arguments, kept true as the facts change."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

from educe.engine.datalog.component import TableStratum
from educe.engine.datalog.graded_pass import GradedPass
from educe.engine.datalog.seminaive import CrispPass
from educe.engine.datalog.triggers import Everything
from educe.engine.memory import WorkingMemory
from educe.engine.strata import Changes, Selection
from educe.engine.table import Table
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.types.functions import FAILURES


class Derivation(TableStratum):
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
        memory.context.work += 300 if crisp else 1000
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
