"""Changes to the stated facts and answers of one name. Each change is one tick of the clock."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from educe.engine.belief import Belief, answered
from educe.engine.memory import WorkingMemory
from educe.engine.probe import Probe
from educe.engine.production.indexes import Fact
from educe.engine.production.journal import Journal
from educe.engine.production.sites import Site, Update
from educe.engine.production.views import View
from educe.errors import Error
from educe.ir.analysis.binding import Positions
from educe.ir.attributes import Attribute, Kind
from educe.types.values import NOTHING, UNKNOWN, Row, Value


class Observer:
    """Hears of the changes that ports make. This one ignores them; the agenda matches rules."""

    def __init__(self, memory: WorkingMemory, graded: Collection[Attribute] = ()) -> None:
        self.memory = memory
        self.graded = graded
        """The stated names that hold uncertain answers."""
        self.journal = Journal(memory)
        self.on_forget: Callable[[Attribute, Row], None] = lambda attribute, key: None
        self.deferred = False
        """What follows from changes is left for later."""

    @property
    def began(self) -> int:
        """The clock before the firing that is under way."""
        return self.memory.clock

    @property
    def is_behind(self) -> bool:
        """Whether something must be worked out before the next match can be found."""
        return False

    def announce(self, time: int) -> None:
        """The working memory has been told of the change at this time."""

    def catch_up(self) -> None:
        """What follows from changes that were not announced counts as one more change."""

    @contextmanager
    def deferring(self) -> Iterator[None]:
        """What follows from all the changes inside counts as one change after them."""
        before, self.deferred = self.deferred, True
        try:
            yield
        finally:
            self.deferred = before
        self.catch_up()

    @contextmanager
    def whole(self) -> Iterator[None]:
        """The changes inside happen all or not at all."""
        journal, time, busy = self.journal, self.memory.clock, self.journal.busy
        try:
            journal.busy = True
            with self.deferring():
                yield
        except BaseException:
            if not busy:
                journal.roll_back(time)
            raise
        finally:
            journal.busy = busy


class Port:
    """For a name that is kept in a table."""

    def __init__(self, observer: Observer, attribute: Attribute, mirror: View | None = None) -> None:
        """Action rules match the facts of the `mirror`, if there is one."""
        self.observer = observer
        self.journal = observer.journal
        self.memory = memory = observer.memory
        self.attribute = attribute
        self.mirror = mirror
        self.table = memory.own(attribute)
        self.rows = self.table.rows
        self.slot = ~attribute.slot if attribute.derived else attribute.slot
        self.listeners = memory.listeners_of(self.slot)
        self.single = attribute.kind is Kind.SINGLE
        self.key_positions = tuple(range(attribute.arity))
        self.ordinary = not (attribute.derived or attribute in observer.graded)
        """Its rows have no cf."""
        self.has_gaps = bool(self.table.masks)
        self.changed = 0
        self.journal.owners.append(self)

    def admit_gaps(self) -> None:
        self.has_gaps = True

    def lost(self, row: Row) -> Error:
        message = f"`change` cannot find {self.attribute.instance(row)}: an earlier action removed it"
        return Error(message, code="changed-fact-gone")

    def add(self, row: Row) -> bool:
        """Gives whether the row is new. If it is not, nothing happens."""
        if self.single or self.has_gaps or self.listeners or not self.ordinary:
            return self.state(row, 1, False)
        if row in self.rows:
            return False
        time = self.changed = self.memory.clock = self.memory.clock + 1
        try:
            self.table.add(row, time)
        except BaseException:
            self.journal.abandon(time - 1)
            raise
        return True

    def add_all(self, rows: Iterable[Row]) -> int:
        """Every row counts, also one that is there, and each is a change of its own. Gives how many are new."""
        with self.observer.whole():
            if self.single or not self.attribute.repeatable:
                return sum(self.add(row) for row in rows)
            before = len(self.rows)
            if self.ordinary:
                self._extend(list(rows))
            else:
                for row in rows:
                    if row in self.rows and row not in self.table.cfs:
                        self._apply((), (row,))
                    else:
                        self.add(row)
            return len(self.rows) - before

    def _extend(self, rows: list[Row]) -> None:
        memory, table = self.memory, self.table
        first = memory.clock + 1
        stamped = dict(zip(rows, range(first, first + len(rows)), strict=True))
        held = [row for row in stamped if row in self.rows] if self.rows else []
        for row in held:
            self._remember(row)
        self.changed = memory.clock = memory.clock + len(rows)
        if held or len(stamped) < len(rows):
            for time, row in enumerate(rows, first):
                self._enter(row, time)
        else:
            table.extend(stamped)
        for row in stamped if self.has_gaps else ():
            table.note_gaps(row)
        memory.touch(self.slot, stamped)

    def remove(self, row: Row) -> bool:
        """All its copies go."""
        if row not in self.rows:
            return False
        self._apply((row,), ())
        return True

    def remove_matching(self, positions: Positions, key: Row) -> bool:
        rows = self._lookup(positions, key)
        if rows:
            self._apply(rows, ())
        return bool(rows)

    def _lookup(self, positions: Positions, key: Row) -> list[Row]:
        return list(self.table.lookup(positions, key))

    def set(self, row: Row) -> None:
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
            self._lookup(self.key_positions, row[:-1]) if rivals else [row] * (row in self.rows), (row,), cf
        )
        return True

    # What `as` names is one copy of a row

    def take(self, row: Row) -> None:
        if row in self.rows:
            self._apply((row,), (), every=False)

    def change(self, old: Row, new: Row) -> Row:
        if old not in self.rows:
            raise self.lost(old)
        self._apply((old,), (new,), every=False)
        return new

    def successor(self, row: Row) -> Fact | None:
        """For a matched fact that an earlier action has replaced by an equal one."""
        facts = self.mirror.facts_with(row) if self.mirror else ()
        return facts[-1] if facts and facts[-1][0] >= self.observer.began + 1 else None

    def _drop(self, fact: Fact) -> bool:
        assert self.mirror
        found = fact if fact[0] in self.mirror.store.live else self.successor(fact[1])
        if found and fact[1] in self.rows:
            self.mirror.drop(found, self.journal, self.memory.clock + 1)
        return found is not None

    def update(self, site: Site) -> Update:
        if site.verb == "change":
            return Update(partial(self._change_fact, site.fields))
        return Update(self.add if site.verb == "add" else self._remove_fact)

    def _remove_fact(self, fact: Fact) -> None:
        if self._drop(fact):
            self.take(fact[1])

    def _change_fact(self, fields: Positions, fact: Fact, *values: Value) -> Fact:
        given = dict(zip(fields, values, strict=True))
        new = tuple([given.get(position, cell) for position, cell in enumerate(fact[1])])
        if not self._drop(fact):
            raise self.lost(fact[1])
        self.change(fact[1], new)
        return self.successor(new) or (-1, new)

    # Carrying a change out

    def _apply(self, gone: Sequence[Row], come: Sequence[Row], cf: float = 1, every: bool = True) -> None:
        memory, table = self.memory, self.table
        time, rows = memory.clock + 1, (*gone, *come)
        try:
            for row in rows:
                self._remember(row)
            self.changed = memory.clock = time
            for row in gone:
                self._leave(row, every)
            for row in come:
                self._enter(row, time)
                table.note_gaps(row)
            for row in () if self.ordinary else rows:
                table.cfs.pop(row, None)
                table.grades.pop(row, None)
                table.beliefs.pop(row[: self.attribute.arity], None)
            if cf != 1:
                table.cfs.update(dict.fromkeys(come, (cf,)))
            if self.listeners:
                memory.touch(self.slot, rows)
            self.observer.announce(time)
        except BaseException:
            self.journal.abandon(time - 1)
            raise

    def _enter(self, row: Row, time: int) -> None:
        if row in self.rows:
            self.table.copies[row] = self.table.copies.get(row, 1) + 1
        else:
            self.table.add(row, time)

    def _leave(self, row: Row, every: bool) -> None:
        copies = self.table.copies.pop(row, 1)
        if every or copies == 1:
            self.table.remove(row)
        elif copies > 2:
            self.table.copies[row] = copies - 1

    def _entries(self, row: Row) -> list[tuple[dict[Row, Any], Row]]:
        table = self.table
        instance = row[: self.attribute.arity]
        entries: list[tuple[dict[Row, Any], Row]] = [(table.rows, row), (table.copies, row)]
        if not self.ordinary:
            entries += [(table.cfs, row), (table.grades, row), (table.beliefs, instance)]
        return entries

    def _remember(self, row: Row) -> None:
        self.journal.note(self, [(held, key, held.get(key)) for held, key in self._entries(row)])

    def roll_back(self, time: int, noted: list[Any]) -> None:
        if self.changed <= time:
            return
        for held, key, value in (entry for entries in reversed(noted) for entry in entries):
            if value is None:
                held.pop(key, None)
            else:
                held[key] = value
        kept = {row: when for row, when in self.rows.items() if when <= time}
        noted.insert(0, [(self.rows, row, when) for row, when in kept.items()])
        for row in [row for row in self.table.copies if row not in kept]:
            del self.table.copies[row]
        self._refill(kept)
        self.changed = time

    def _refill(self, rows: dict[Row, int]) -> None:
        """Generated code holds the table's dictionaries, so they stay the same objects."""
        self.rows.clear()
        for _, index in self.table.indexes.values():
            index.clear()
        self.table.extend(dict(sorted(rows.items(), key=lambda item: item[1])))


class AnswerPort:
    """The same changes for an input, or for a name without arguments that is kept as a belief."""

    def __init__(self, observer: Observer, attribute: Attribute) -> None:
        self.observer = observer
        self.memory = observer.memory
        self.attribute = attribute
        observer.journal.owners.append(self)

    def admit_gaps(self) -> None:
        """A belief can always be unknown."""

    def _answered(self, key: Row) -> Belief | None:
        """What is stated or answered of it now, leaving aside what rules conclude."""
        if self.attribute.derived:
            return self.memory.answers.get(self.attribute.slot, {}).get(key)
        return Probe(self.memory).belief(self.attribute, key)

    def _values(self, key: Row) -> list[tuple[Value, float]]:
        """Each value with its cf, as many times as it was given."""
        belief = self._answered(key)
        if belief is None:
            return []
        believed = (pair for pair in belief.strengths.items() if pair[1] > 0)
        return [pair for pair in believed for _ in range(belief.copies.get(pair[:1], 1))]

    def _answer(self, key: Row, values: list[tuple[Value, float]] | None) -> None:
        memory, journal, attribute = self.memory, self.observer.journal, self.attribute
        time, given = memory.clock, memory.times.get((attribute.slot, key))
        belief = None
        if values is not None:
            belief = answered(attribute, values or [(NOTHING, 1)], memory.plan.program.threshold)
        try:
            journal.note(self, (key, given, None if given is None else self._answered(key)))
            memory.answer(attribute, key, belief)
            self.observer.announce(memory.clock)
        except BaseException:
            journal.abandon(time)
            raise

    def roll_back(self, time: int, noted: list[Any]) -> None:
        for key, given, belief in reversed(noted):
            self.memory.answer(self.attribute, key, belief)
            if belief is not None:
                self.memory.times[self.attribute.slot, key] = given

    def state(self, row: Row, cf: float, anew: bool) -> bool:
        attribute = self.attribute
        key, value = row[: attribute.arity], attribute.value_in(row)
        values = self._values(key)
        if (value, cf) in values and not anew:
            return False
        others = (
            [pair for pair in values if pair[0] != value] if attribute.kind is Kind.MULTI and not anew else []
        )
        self._answer(key, [*others, (value, cf)])
        return True

    def add(self, row: Row) -> bool:
        return self.state(row, 1, False)

    def update(self, site: Site) -> Update:
        """Its facts have no names, and so can only be added."""
        return Update(self.add)

    def add_all(self, rows: Iterable[Row]) -> int:
        attribute, new = self.attribute, 0
        with self.observer.whole():
            for row, count in (
                Counter(rows).items() if attribute.kind is Kind.MULTI else ((row, 1) for row in rows)
            ):
                added = self.add(row)
                new += added
                if attribute.kind is Kind.MULTI and count > added:
                    self._answer(row[:-1], self._values(row[:-1]) + [(row[-1], 1)] * (count - added))
        return new

    def set(self, row: Row) -> None:
        self.state(row, 1, True)

    def remove(self, row: Row) -> bool:
        attribute = self.attribute
        key, value = row[: attribute.arity], attribute.value_in(row)
        values = self._values(key)
        left = [pair for pair in values if pair[0] != value]
        if len(left) < len(values):
            self._answer(key, left if left or not (attribute.asked or attribute.derived) else None)
        return len(left) < len(values)

    def remove_matching(self, positions: Positions, key: Row) -> bool:
        """`forget`: the answer goes, and the input may be asked again."""
        attribute, memory = self.attribute, self.memory
        pattern = dict(zip(positions, key, strict=True))
        self.observer.on_forget(attribute, tuple(pattern.get(i, UNKNOWN) for i in range(attribute.arity)))
        instances = (
            [held for slot, held in memory.times if slot == attribute.slot] if attribute.arity else [()]
        )
        matching = [
            held
            for held in instances
            if all(held[i] == value for i, value in pattern.items() if i < len(held))
        ]
        for held in matching:
            self._answer(held, None if attribute.asked or attribute.derived else [])
        return bool(matching)
