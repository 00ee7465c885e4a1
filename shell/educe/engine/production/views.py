"""Materialised views: stores whose facts are worked out from others, each stamped with when it came to hold."""

from __future__ import annotations

from abc import abstractmethod
from collections import deque
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from educe.engine.memory import WorkingMemory
from educe.engine.production.indexes import Fact
from educe.engine.production.journal import Journal
from educe.engine.production.patterns import Guard
from educe.engine.production.stores import FactStore
from educe.engine.strata import Changes, Stratum
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.types.values import Row, sort_key


class View(Stratum):
    """The working memory tells it of changes as it tells any stratum. It then queues in `stale`."""

    def __init__(self, attribute: Attribute, reads: Sequence[Attribute], stale: deque[View]) -> None:
        super().__init__((), reads)
        self.tables += [read.slot for read in reads]
        self.store = FactStore(attribute)
        self.stale = stale
        self.rule: p.ActionRule | None = None
        """The one rule that reads it, if there is only one."""
        self.guard: Guard | None = None
        self.gone: list[Fact] = []
        self.come: list[Row] = []
        """These two are what `update` has found, for `apply`."""
        self._whole = tuple(range(attribute.arity + attribute.valued))
        self._stamp: float = 0
        self.expire()

    def expire(self) -> None:
        self.stale.append(self)

    def refresh(self, memory: WorkingMemory) -> None:
        memory.refresh(self)

    def facts_with(self, row: Row) -> Sequence[Fact]:
        return self.store.lookup(self._whole, row) if self.store.live else ()

    @abstractmethod
    def update(self, memory: WorkingMemory, changes: Changes | None) -> None: ...

    def _expect(self, rows: Collection[Row], among: Iterable[Fact]) -> None:
        """`rows` are what holds now in some part of the view, and `among` the facts that it has there."""
        held = set()
        for fact in among:
            held.add(fact[1])
            if fact[1] not in rows:
                self.gone.append(fact)
        self.come += [row for row in rows if row not in held]

    def drop(self, fact: Fact, journal: Journal, time: int) -> None:
        journal.entries.append((time, self, fact))
        self.store.changed = time
        self.store.delete(fact)

    def apply(self, journal: Journal, time: int) -> list[Fact]:
        """Gives the new facts. The least value is the newest, so that no order depends on how they were derived."""
        gone, rows, self.gone, self.come = self.gone, self.come, [], []
        for fact in gone:
            self.drop(fact, journal, time)
        if self.store.room < 0:
            self.store.sweep()
        if not rows:
            return []
        if len(rows) == 1 and self._stamp < time:
            facts: list[Fact] = [(time, rows[0])]
        else:
            rows.sort(key=lambda row: [sort_key(value) for value in row], reverse=True)
            first = max(time, self._stamp)
            step = (time + 1 - first) / (len(rows) + 1)
            facts = [(first + step * number, row) for number, row in enumerate(rows, 1)]
        self.store.changed, self._stamp = time, facts[-1][0]
        self.store.insert(facts)
        return facts

    def roll_back(self, time: int, noted: list[Any]) -> None:
        self.gone, self.come, self._stamp = [], [], 0
        if self.store.changed > time:
            self.store.roll_back(time, noted)
            self.store.changed = time
        self.expire()


class Mirror(View):
    """The rows that hold of a concluded or uncertain name."""

    def __init__(self, attribute: Attribute, stale: deque[View]) -> None:
        super().__init__(attribute, (attribute,), stale)
        self.store.has_gaps = True

    def update(self, memory: WorkingMemory, changes: Changes | None) -> None:
        attribute, self.gone, self.come = self.reads[0], [], []
        source = memory.table_of(attribute)
        stated = memory.stated[attribute.slot].rows if not attribute.rules else {}
        rows = (
            changes[attribute.slot]
            if changes
            else {**{row: 0 for _, row in self.store.live.values()}, **source.rows}
        )
        for row in rows:
            facts, wanted = self.facts_with(row), source.holds(row) and source.copies.get(row, 1)
            restated = facts and stated.get(row, 0) > facts[-1][0]
            kept = 0 if restated else min(wanted, len(facts))
            self.gone += facts[kept:]
            self.come += [row] * (wanted - kept)
