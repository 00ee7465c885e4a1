"""Materialised views: stores whose facts are worked out from others, each stamped with when it came to hold."""

from __future__ import annotations

from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from educe.engine.codegen.compiler import Compiler, State
from educe.engine.codegen.runtime import blame
from educe.engine.codegen.unit import Code, tuple_of
from educe.engine.datalog.aggregates import IncrementalAggregate
from educe.engine.datalog.triggers import Everything, Slices, Trigger, triggers_of
from educe.engine.memory import WorkingMemory
from educe.engine.plan import EvaluationPlan
from educe.engine.production.journal import Journal
from educe.engine.production.patterns import Guard
from educe.engine.production.stores import Fact, FactStore
from educe.engine.strata import Changes, Stratum
from educe.engine.table import Table
from educe.errors import Error
from educe.ir import program as p
from educe.ir.analysis.binding import Positions
from educe.ir.attributes import Attribute
from educe.types.functions import FAILURES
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
    return _reads(*conditions), _reads_today(*conditions), writer.function_of(name)


def _reads(*conditions: p.Condition) -> list[Attribute]:
    return list(dict.fromkeys(reference.attribute for reference in p.references(*conditions)))


def _reads_today(*conditions: p.Condition) -> bool:
    return any(type(node) is p.Today for node in p.walk(*conditions))


class Definition:
    """What all sessions share of the solutions of one condition."""

    def __init__(self, attribute: Attribute, rule: p.ActionRule, plan: EvaluationPlan) -> None:
        (self.clause,) = attribute.rules
        self.compiler = plan.compiler
        condition = self.clause.condition
        nodes = list(p.walk(condition))
        self.reads, self.reads_today = _reads(condition), _reads_today(condition)
        self.is_crisp = all(node.crisp for node in nodes)
        maintained = plan.maintained.get(id(rule.condition), ())
        self.maintained = [each for each in maintained if any(node is each.node for node in nodes)]
        self.triggers: dict[int, list[Trigger]] = {}
        for trigger in triggers_of(self.clause, plan.is_listed):
            self.triggers.setdefault(trigger.reference.attribute.slot, []).append(trigger)

    def solver(self, positions: Positions, crisp: bool) -> Code:
        """Bound to the state, it gives the solutions that have one of some keys at these positions."""
        return self.compiler.once((self, positions, crisp), lambda: self._write(positions, crisp))

    def _write(self, positions: Positions, crisp: bool) -> Code:
        head, condition, scope = self.clause.head.parts, self.clause.condition, dict[str, str]()
        plain = self.compiler.crisp()
        writer = plain if crisp else self.compiler.graded()
        writer.aggregate_slots = {
            id(each.node): self.compiler.aggregate_slots[id(each.node)] for each in self.maintained
        }
        with writer.function("keys") as name:
            writer.emit("found = {}")
            with writer.nested():
                writer.bind_all([head[i] for i in positions], "keys", scope)
                if len(positions) == len(head):  # one way to hold is enough
                    holds = (
                        plain.holds(condition, scope) if crisp else f"{writer.strength(condition, scope)} > 0"
                    )
                elif crisp:
                    plain.loops(p.conjuncts(condition), scope)
                    holds = "True"
                else:
                    holds = f"{writer.join(p.conjuncts(condition), scope)} > 0"
                writer.emit(
                    f"if {holds}: found[{tuple_of(writer.pattern(part, scope) for part in head)}] = None"
                )
            writer.emit("return found")
        return writer.finish(name, "S")


class Solutions(View):
    """The bindings under which a condition holds. A change has only those worked out again that it can touch."""

    def __init__(self, attribute: Attribute, definition: Definition, stale: deque[View]) -> None:
        super().__init__(attribute, definition.reads, stale)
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
                facts.update((fact[0], fact) for fact in self.store.lookup(positions, key))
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
                    trigger.suspects(rows, before_and_after, slices)
        except Everything:
            changes = None
        found = {positions: keys for (_, positions), keys in slices.items()}
        return {(): [()]} if changes is None or () in found else found

    def _solve(self, memory: WorkingMemory, positions: Positions, keys: Collection[Row]) -> dict[Row, None]:
        definition, state = self.definition, memory.state
        found: dict[Row, None]
        try:
            if definition.is_crisp and all(state[slot].crisp for slot in self.tables):
                try:
                    found = definition.solver(positions, True)(state)(keys)
                    return found
                except FAILURES:
                    pass  # some test is uncertain
            found = definition.solver(positions, False)(state)(keys)
        except Error as error:
            raise blame(error, definition.clause) from error.__cause__
        return found
