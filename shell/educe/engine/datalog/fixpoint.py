"""What the two ways to derive a component's tables share: finding what a change can touch."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from educe.engine.datalog.component import TableStratum
from educe.engine.datalog.triggers import Everything, Slices, Trigger
from educe.engine.memory import WorkingMemory
from educe.engine.strata import Budget, Changes
from educe.engine.table import Table
from educe.ir.attributes import Attribute
from educe.types.values import UNKNOWN, Row


class Pass:
    """One derivation or revision of a stratum's tables."""

    def __init__(self, stratum: TableStratum, memory: WorkingMemory) -> None:
        self.stratum = stratum
        self.memory = memory
        self.state = memory.state
        self.deleted: dict[int, Table] = {}
        """By slot, the rows that the change took away."""
        self.changes: Changes = {}
        self.budget = Budget(memory.context, memory.limits, stratum.inventor) if stratum.inventor else None

    def _tables(self, attribute: Attribute) -> list[Table]:
        """The rows of a name both before and after the change."""
        table, touched = self.state[attribute.slot], self.changes.get(attribute.slot)
        if not touched:
            return [table]
        if attribute.slot not in self.deleted:
            gone = self.deleted[attribute.slot] = Table(attribute)
            gone.extend({row: 0 for row in touched if row not in table.rows})
            for row in gone.rows:
                gone.note_gaps(row)
        return [table, self.deleted[attribute.slot]]

    def suspects(self, touched: Iterable[tuple[int, Collection[Row]]]) -> Slices:
        """The instances whose matches may use one of the rows, which come by slot."""
        slices: Slices = {}
        for slot, rows in touched:
            if slot < 0:
                attribute = next(a for a in self.stratum.outputs if a.slot == ~slot)
                keys = {row[: attribute.arity]: None for row in rows}
                if any(UNKNOWN in key for key in keys):
                    raise Everything
                slices.setdefault((attribute, tuple(range(attribute.arity))), {}).update(keys)
            for trigger in self.stratum.triggers.get(slot, ()):
                trigger.suspects(self.undoing(trigger, rows), self._tables, slices)
        return slices

    def undoing(self, trigger: Trigger, rows: Collection[Row]) -> Collection[Row]:
        """Those of the rows that could undo a conclusion."""
        return rows


def widen(slices: Slices, more: Slices) -> None:
    for part, keys in more.items():
        slices.setdefault(part, {}).update(keys)
