"""Views of the conditions that a join cannot match by itself: `or` over facts, `every`, aggregates and the like."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from educe.engine.codegen.compiler import Compiler, State
from educe.engine.codegen.runtime import blame
from educe.engine.datalog.aggregates import IncrementalAggregate
from educe.engine.datalog.triggers import Everything, Slices, Trigger
from educe.engine.memory import WorkingMemory
from educe.engine.production.definitions import Definition, Feed
from educe.engine.production.indexes import SMALL, Fact
from educe.engine.production.meter import Meter
from educe.engine.production.stores import FactStore
from educe.engine.production.views import View
from educe.engine.strata import Changes
from educe.engine.table import Table
from educe.errors import Error
from educe.ir import program as p
from educe.ir.analysis.binding import Positions
from educe.ir.attributes import Attribute
from educe.types.functions import FAILURES
from educe.types.values import UNKNOWN, Row

Solver = Callable[[Collection[Row]], dict[Row, None]]
_EVERYTHING: Mapping[Positions, Collection[Row]] = {(): [()]}


class Switches(View):
    """The numbers of those conditions on names without arguments that hold."""

    def __init__(
        self, attribute: Attribute, conditions: Sequence[p.Condition], compiler: Compiler, stale: deque[View]
    ) -> None:
        reads, self.reads_today, self._solve = compiler.once(
            attribute, lambda: _switches(compiler, conditions)
        )
        super().__init__(attribute, reads, stale)

    def update(self, memory: WorkingMemory, changes: Changes | None) -> None:
        self.gone, self.come = [], []
        self._expect(self._solve(memory.state), self.store.live.values())


def _switches(
    compiler: Compiler, conditions: Sequence[p.Condition]
) -> tuple[list[Attribute], bool, Callable[[State], dict[Row, None]]]:
    writer = compiler.graded()
    with writer.function("S") as name:
        writer.emit("found = {}")
        for number, condition in enumerate(conditions):
            writer.emit(f"if {writer.strength(condition, {})} > 0: found[{number},] = None")
        writer.emit("return found")
    return p.names_read(conditions), p.reads_today(conditions), writer.function_of(name)


class Solutions(View):
    """The bindings under which a condition holds. A change has only those worked out again that it can touch."""

    def __init__(
        self, attribute: Attribute, definition: Definition, stale: deque[View], meter: Meter
    ) -> None:
        super().__init__(attribute, definition.reads, stale)
        self.meter = meter
        self.definition = definition
        self.reads_today = definition.reads_today
        self._running = [IncrementalAggregate(maintained) for maintained in definition.maintained]
        self._has_run = False

    def update(self, memory: WorkingMemory, changes: Changes | None) -> None:
        self.gone, self.come = [], []
        for aggregate in self._running if self._has_run else ():  # a first pass costs no less with them
            memory.refresh(aggregate)
        self._has_run = True
        rows: dict[Row, None] = {}
        facts: dict[float, Fact] = {}
        for positions, keys in self._suspects(memory, changes).items():
            rows |= self._solve(memory, positions, keys)
            for key in keys:
                for fact in self.store.lookup(positions, key):
                    facts[fact[0]] = fact
        if rows or facts:
            memory.context.work += len(rows) + len(facts)
            self._expect(rows, facts.values())

    def _suspects(
        self, memory: WorkingMemory, changes: Changes | None
    ) -> Mapping[Positions, Collection[Row]]:
        def before_and_after(attribute: Attribute) -> list[Table]:
            table, deleted = memory.table_of(attribute), Table(attribute)
            for row in (changes or {}).get(attribute.slot, ()):
                if row not in table.rows:
                    deleted.add(row)
                    deleted.note_gaps(row)
            return [table, deleted]

        slices: Slices = {}
        try:
            for slot, rows in changes.items() if changes is not None else ():
                for trigger in self.definition.triggers.get(slot, ()):
                    if (linked := self._linked(memory, trigger, rows)) is None:
                        trigger.suspects(rows, before_and_after, slices)
                    else:
                        slices.setdefault((self.store.attribute, self.definition.whole), {}).update(linked)
        except Everything:
            changes = None
        found = {positions: keys for (_, positions), keys in slices.items()}
        return _EVERYTHING if changes is None or () in found else found

    def _linked(
        self, memory: WorkingMemory, trigger: Trigger, rows: Collection[Row]
    ) -> dict[Row, None] | None:
        """The solutions that changed rows can touch, if tests tie them together, all is sure, and they are few."""
        steps = self.definition.linked.get(trigger)
        if not steps or not self._is_crisp(memory) or any(UNKNOWN in row for row in rows):
            return None
        solver, found = self._crisp_solver(memory, trigger), dict[Row, None]()
        room = SMALL + max(len(memory.table_of(each.attribute).rows) for each in p.references(*steps)) // 4
        try:
            for row in rows:
                found |= (touched := solver([row]))
                if (room := room - len(touched)) < 0:
                    return None
        except FAILURES:
            return None
        return found

    def _is_crisp(self, memory: WorkingMemory) -> bool:
        return self.definition.is_crisp and all(memory.contents(read).crisp for read in self.reads)

    def _crisp_solver(self, memory: WorkingMemory, given: Positions | Trigger) -> Solver:
        solver: Solver = self.definition.solver(given, True, False)(memory.state, None, self.meter, self.rule)
        return solver

    def _solve(self, memory: WorkingMemory, positions: Positions, keys: Collection[Row]) -> dict[Row, None]:
        definition, state = self.definition, memory.state
        try:
            if self._is_crisp(memory):
                try:
                    return self._crisp_solver(memory, positions)(keys)
                except FAILURES:
                    pass  # some test is uncertain
            graded: Solver = definition.solver(positions, False, False)(state, None, self.meter, self.rule)
            return graded(keys)
        except Error as error:
            raise blame(error, definition.clause) from error.__cause__


class DirectSolutions(Solutions):
    """Over plain stated facts. Their ports tell it of each change, which spares the working memory's bookkeeping."""

    def __init__(
        self,
        attribute: Attribute,
        definition: Definition,
        stale: deque[View],
        meter: Meter,
        stores: Mapping[Attribute, FactStore],
    ) -> None:
        super().__init__(attribute, definition, stale, meter)
        self.stores = stores
        self._fresh = False
        self._changed: dict[Feed, dict[Row, None]] | None = None
        """The rows since the last refresh. None stands for all."""
        self._bound: dict[Positions | Trigger, Solver] = {}

    def touch(self, feed: Feed, rows: Iterable[Row]) -> None:
        for row in rows if self._changed is not None else ():
            for position, value in feed.trigger.constants:
                if row[position] != value and row[position] is not UNKNOWN:
                    break
            else:
                if self._fresh:
                    self._fresh = False
                    self.stale.append(self)
                assert self._changed is not None
                changed = self._changed.setdefault(feed, {})
                changed[row] = None
                # While its rule sleeps, the rows must not outgrow the facts.
                if len(changed) > 1000 + len(self.stores[feed.attribute].live):
                    self._changed = None
                    return

    def refresh(self, memory: WorkingMemory) -> None:
        self.update(memory, None)
        self._changed, self._fresh = {}, True

    def roll_back(self, time: int, noted: list[Any]) -> None:
        self._changed, self._fresh = None, False
        super().roll_back(time, noted)

    def _suspects(
        self, memory: WorkingMemory, changes: Changes | None
    ) -> Mapping[Positions, Collection[Row]]:
        if self._changed is None:
            return _EVERYTHING
        found: dict[Positions, dict[Row, None]] = {}
        for feed, rows in self._changed.items():
            positions, keys = self.definition.whole, self._linked(memory, feed.trigger, rows)
            if keys is None:
                positions, keys = feed.trigger.positions, dict.fromkeys(map(feed.key_of, rows))
                if (
                    not positions
                    or self.stores[feed.attribute].has_gaps
                    and any(UNKNOWN in key for key in keys)
                ):
                    return _EVERYTHING
            if found.setdefault(positions, keys) is not keys:
                found[positions] |= keys
        return found

    def _is_crisp(self, memory: WorkingMemory) -> bool:
        for feed in self.definition.feeds or ():
            if self.stores[feed.attribute].gap_columns & feed.columns:
                return False
        return self.definition.is_crisp

    def _crisp_solver(self, memory: WorkingMemory, given: Positions | Trigger) -> Solver:
        if given not in self._bound:  # the tables stay the same objects
            self._bound[given] = self.definition.solver(given, True, True)(
                memory.state, self.stores, self.meter, self.rule
            )
        return self._bound[given]
