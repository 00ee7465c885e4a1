"""Views of the conditions that a join cannot match by itself: `or` over facts, `every`, aggregates and the like."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from educe.engine.codegen.compiler import Compiler, State
from educe.engine.codegen.runtime import blame
from educe.engine.codegen.unit import Code, tuple_of
from educe.engine.datalog.aggregates import IncrementalAggregate
from educe.engine.datalog.triggers import Everything, Slices, Trigger, triggers_of
from educe.engine.memory import WorkingMemory
from educe.engine.plan import EvaluationPlan
from educe.engine.production.indexes import Fact
from educe.engine.production.stores import FactStore
from educe.engine.production.views import View
from educe.engine.strata import Changes
from educe.engine.table import Table, getter
from educe.errors import Error
from educe.ir import program as p
from educe.ir.analysis.binding import Positions
from educe.ir.attributes import Attribute
from educe.types.functions import FAILURES
from educe.types.values import UNKNOWN, Row, Value, picker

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
    return _reads(*conditions), _reads_today(*conditions), writer.function_of(name)


def _reads(*conditions: p.Condition) -> list[Attribute]:
    return list(dict.fromkeys(reference.attribute for reference in p.references(*conditions)))


def _reads_today(*conditions: p.Condition) -> bool:
    return any(type(node) is p.Today for node in p.walk(*conditions))


class Feed(NamedTuple):
    """One place where a condition reads a name."""

    attribute: Attribute
    constants: Sequence[tuple[int, Value]]
    positions: Positions
    key_of: Callable[[Row], Any]
    """From a row, the values that the solutions which it can touch have at `positions`."""
    cells_of: Callable[[Row], Value]
    columns: int
    """These two are the cells of a row that it reads, and a bit for each."""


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
        self.feeds = None if self.maintained or self.reads_today else self._feeds()
        """None unless each changed row tells by itself which solutions it can touch."""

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
            feeds.append(
                Feed(
                    attribute,
                    trigger.constants,
                    trigger.positions,
                    key_of,
                    getter(read),
                    sum(1 << i for i in read),
                )
            )
        return feeds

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
            writer.memoize(scope, condition)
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
                    trigger.suspects(rows, before_and_after, slices)
        except Everything:
            changes = None
        found = {positions: keys for (_, positions), keys in slices.items()}
        return _EVERYTHING if changes is None or () in found else found

    def _is_crisp(self, memory: WorkingMemory) -> bool:
        return self.definition.is_crisp and all(memory.contents(read).crisp for read in self.reads)

    def _crisp_solver(self, memory: WorkingMemory, positions: Positions) -> Solver:
        solver: Solver = self.definition.solver(positions, True)(memory.state)
        return solver

    def _solve(self, memory: WorkingMemory, positions: Positions, keys: Collection[Row]) -> dict[Row, None]:
        definition, state = self.definition, memory.state
        try:
            if self._is_crisp(memory):
                try:
                    return self._crisp_solver(memory, positions)(keys)
                except FAILURES:
                    pass  # some test is uncertain
            graded: Solver = definition.solver(positions, False)(state)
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
        stores: Mapping[Attribute, FactStore],
    ) -> None:
        super().__init__(attribute, definition, stale)
        self.stores = stores
        self._fresh = False
        self._keys: dict[Positions, dict[Row, None]] | None = None
        """Of the solutions that may have changed. None stands for all."""
        self._bound: dict[Positions, Solver] = {}

    def touch(self, feed: Feed, rows: Iterable[Row]) -> None:
        for row in rows if self._keys is not None else ():
            for position, value in feed.constants:
                if row[position] != value and row[position] is not UNKNOWN:
                    break
            else:
                if self._fresh:
                    self._fresh = False
                    self.stale.append(self)
                assert self._keys is not None
                keys, key, store = (
                    self._keys.setdefault(feed.positions, {}),
                    feed.key_of(row),
                    self.stores[feed.attribute],
                )
                keys[key] = None
                # While its rule sleeps, the keys must not outgrow the facts.
                if not key or store.has_gaps and UNKNOWN in key or len(keys) > 1000 + len(store.live):
                    self._keys = None
                    return

    def refresh(self, memory: WorkingMemory) -> None:
        self.update(memory, None)
        self._keys, self._fresh = {}, True

    def roll_back(self, time: int, noted: list[Any]) -> None:
        self._keys, self._fresh = None, False
        super().roll_back(time, noted)

    def _suspects(
        self, memory: WorkingMemory, changes: Changes | None
    ) -> Mapping[Positions, Collection[Row]]:
        return _EVERYTHING if self._keys is None else self._keys

    def _is_crisp(self, memory: WorkingMemory) -> bool:
        for feed in self.definition.feeds or ():
            if self.stores[feed.attribute].gap_columns & feed.columns:
                return False
        return self.definition.is_crisp

    def _crisp_solver(self, memory: WorkingMemory, positions: Positions) -> Solver:
        if positions not in self._bound:  # the tables stay the same objects
            self._bound[positions] = super()._crisp_solver(memory, positions)
        return self._bound[positions]
