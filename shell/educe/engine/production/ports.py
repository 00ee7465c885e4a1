"""Changes to the stated facts of one name. Each change is one tick of the clock, and tells the agenda."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from educe.engine.belief import answered
from educe.engine.datalog.prefilter import Prefilter
from educe.engine.probe import Probe
from educe.engine.production.shortcuts import Layout, shortcuts
from educe.engine.production.watches import seed_all
from educe.errors import Error
from educe.ir.analysis.binding import Positions
from educe.ir.attributes import Attribute, Kind
from educe.types.values import NOTHING, UNKNOWN, Row

if TYPE_CHECKING:
    from educe.engine.production.agenda import Agenda


class Port:
    add: Callable[[Row], bool]
    remove: Callable[[Row], bool]
    change: Callable[[Row, Row], Row]

    def __init__(self, agenda: Agenda, attribute: Attribute) -> None:
        self.agenda = agenda
        self.memory = memory = agenda.memory
        self.attribute = attribute
        self.table = memory.own(attribute)
        self.rows = self.table.rows
        self.slot = ~attribute.slot if attribute.derived else attribute.slot
        self.listeners = memory.listeners_of(self.slot)
        watch = agenda.watches.get(attribute)
        self.watch = watch if watch and watch.table is self.table else None
        self.single = attribute.kind is Kind.SINGLE
        self.key_positions = tuple(range(attribute.arity))
        self.ordinary = not (attribute.derived or attribute in agenda.graded)
        """Its rows are a plain set."""
        self._choose_ways()

    def _choose_ways(self) -> None:
        """A change to a plain set takes a shortcut, unless a step or a negation must hear of it."""
        self.add, self.remove, self.change = self._add, self._remove, self._change
        if self.ordinary and not self.listeners:
            seeds = self.watch and self.watch.seeds
            layout = Layout(tuple(self.table.indexes), seeds.positions if seeds and seeds.groups else None)
            add, remove, change = shortcuts(layout)(self)
            if not self.single:
                self.add = add
            if not (self.watch and self.watch.blockers):
                self.remove, self.change = remove, change

    def adapt(self) -> Port:
        """For a shortcut that finds the table with a new index or a new listener."""
        self._choose_ways()
        self.agenda.actions.clear()  # they hold the old shortcuts
        return self

    def lost(self, row: Row) -> Error:
        return Error(f"`change` cannot find {self.attribute.instance(row)}: an earlier action removed it")

    def _add(self, row: Row) -> bool:
        return self.state(row, 1, False)

    def add_all(self, rows: Iterable[Row]) -> int:
        """Each row is a change of its own; what follows from them all counts as one more."""
        if self.single or not self.ordinary:
            with self.agenda.deferring():
                return sum(map(self.add, rows))
        memory, fresh = self.memory, dict.fromkeys(rows, 0)
        for row in self.rows.keys() & fresh.keys() if self.rows else ():
            del fresh[row]
        stamped = dict(zip(fresh, range(memory.clock + 1, memory.clock + 1 + len(fresh)), strict=True))
        memory.clock += len(fresh)
        self.table.extend(stamped)
        if self.watch:
            seed_all([(self.watch, stamped)], Prefilter(self.agenda.state))
        memory.touch(self.slot, stamped)
        self.agenda.catch_up()
        return len(stamped)

    def _remove(self, row: Row) -> bool:
        if row not in self.rows:
            return False
        self._apply((row,), ())
        return True

    def remove_matching(self, positions: Positions, key: Row) -> bool:
        rows = list(self.table.lookup(positions, key))
        self._apply(rows, ())
        return bool(rows)

    def _change(self, old: Row, new: Row) -> Row:
        if old not in self.rows:
            raise self.lost(old)
        self._apply((old,), (new,) if new == old or new not in self.rows else ())
        return new

    def set(self, row: Row) -> None:
        held = self.table.lookup(self.key_positions, row[:-1]) if self.single and self.ordinary else ()
        if held:
            self.change(next(iter(held)), row)
        else:
            self.state(row, 1, True)

    def state(self, row: Row, cf: float, anew: bool) -> bool:
        """The general way. A value replaces the one before it, and so does `set` of any value."""
        attribute, table = self.attribute, self.table
        held = row in self.rows and table.cfs.get(row, (1,)) == (cf,) and table.grades.get(row, 1) == 1
        if held and not anew:
            return False
        if cf == -1 and not attribute.derived:
            return self.remove(row)
        rivals = self.single and cf > 0 or attribute.valued and anew and cf > 0
        self._apply(
            list(table.lookup(self.key_positions, row[:-1])) if rivals else [row] * (row in self.rows),
            (row,),
            cf,
        )
        return True

    def _apply(self, gone: Sequence[Row], come: Sequence[Row], cf: float = 1) -> None:
        memory, table = self.memory, self.table
        if gone:
            memory.last_removal = memory.clock
        time = memory.clock = memory.clock + 1
        for row in gone:
            table.remove(row)
        for row in come:
            table.add(row, time)
        if not self.ordinary:
            for row in (*gone, *come):
                table.cfs.pop(row, None)
                table.grades.pop(row, None)
                table.beliefs.pop(row[: self.attribute.arity], None)
            for row in come:
                table.note_gaps(row)
                if cf != 1:
                    table.cfs[row] = (cf,)
        if self.listeners:
            memory.touch(self.slot, (*gone, *come))
        self.agenda.announce(self.watch, gone, come, time)


class AnswerPort:
    """The same changes for an input, or for a name without arguments that is kept as a belief."""

    def __init__(self, agenda: Agenda, attribute: Attribute) -> None:
        self.agenda = agenda
        self.memory = agenda.memory
        self.attribute = attribute

    def _values(self, key: Row) -> dict[object, float]:
        """What is stated or answered of it now, leaving aside what rules conclude."""
        attribute = self.attribute
        if attribute.derived:
            belief = self.memory.answers.get(attribute.slot, {}).get(key)
        else:
            belief = Probe(self.memory).belief(attribute, key)
        return {value: cf for value, cf in belief.strengths.items() if cf > 0} if belief else {}

    def _answer(self, key: Row, values: dict[object, float] | None) -> None:
        threshold = self.memory.plan.program.threshold
        parts = values.items() if values else [(NOTHING, 1)]
        self.memory.answer(
            self.attribute, key, None if values is None else answered(self.attribute, parts, threshold)
        )
        self.agenda.announce(None, (), (), self.memory.clock)

    def state(self, row: Row, cf: float, anew: bool) -> bool:
        attribute = self.attribute
        key, value = row[: attribute.arity], attribute.value_in(row)
        values = self._values(key)
        if values.get(value) == cf and not anew:
            return False
        self._answer(key, {**(values if attribute.kind is Kind.MULTI and not anew else {}), value: cf})
        return True

    def add(self, row: Row) -> bool:
        return self.state(row, 1, False)

    def add_all(self, rows: Iterable[Row]) -> int:
        with self.agenda.deferring():
            return sum(map(self.add, rows))

    def set(self, row: Row) -> None:
        self.state(row, 1, True)

    def remove(self, row: Row) -> bool:
        attribute = self.attribute
        key = row[: attribute.arity]
        values = self._values(key)
        if values.pop(attribute.value_in(row), None) is None:
            return False
        self._answer(key, values if values or not (attribute.asked or attribute.derived) else None)
        return True

    def remove_matching(self, positions: Positions, key: Row) -> bool:
        """`forget`: the answer goes, and the input may be asked again."""
        attribute, memory = self.attribute, self.memory
        pattern = dict(zip(positions, key, strict=True))
        self.agenda.on_forget(attribute, tuple(pattern.get(i, UNKNOWN) for i in range(attribute.arity)))
        instances = (
            [held for slot, held in memory.times if slot == attribute.slot] if attribute.arity else [()]
        )
        matching = [
            held
            for held in instances
            if all(held[i] == value for i, value in pattern.items() if i < len(held))
        ]
        for held in matching:
            self._answer(held, None if attribute.asked or attribute.derived else {})
        return bool(matching)
