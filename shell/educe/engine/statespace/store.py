"""The states of a search, and the one working memory into which each is loaded to be read.

A state lists only how it differs from the start, so facts that no move has changed are shared. Loading a state
applies those differences to the memory. Its indexes and derived facts then follow as they do in a run.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from educe.engine.belief import Belief
from educe.engine.memory import WorkingMemory
from educe.engine.table import Table
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.types.values import UNKNOWN, Row

State = tuple[int, ...]
"""The sorted numbers of its differences: below 0 a fact of the start that has gone, above 0 one that has come."""


class Snapshot(NamedTuple):
    """All that is stated or answered of an input or an uncertain name. A state holds it as one difference."""

    scalar: Belief | None
    table: Table | None
    answers: dict[Row, Belief]
    times: dict[tuple[int, Row], int]

    @staticmethod
    def take(memory: WorkingMemory, attribute: Attribute) -> Snapshot:
        slot = attribute.slot
        is_scalar = attribute in memory.plan.scalars and not attribute.derived
        return Snapshot(
            memory.belief(attribute) if is_scalar else None,
            memory.stated.get(slot),
            dict(memory.answers.get(slot, {})),
            {instance: time for instance, time in memory.times.items() if instance[0] == slot},
        )

    def content(self) -> Hashable:
        """Equal for snapshots that say the same, however they came about."""
        answers, rows = self.answers, frozenset[Any]()
        if table := self.table:
            rows = frozenset(
                (row, table.grades.get(row, 1), table.cfs.get(row), table.copies.get(row))
                for row in table.rows
            )
            answers = table.beliefs if table.open else answers
        return (
            self.scalar and _content(self.scalar),
            rows,
            frozenset((key, _content(belief)) for key, belief in answers.items()),
        )

    def beliefs(self) -> dict[Row, Belief]:
        if self.scalar:
            return {(): self.scalar}
        return self.table.beliefs if self.table and self.table.open else self.answers


def _content(belief: Belief) -> Hashable:
    return belief.rest, frozenset(item for item in belief.strengths.items() if item[1] != belief.rest)


class Difference(NamedTuple):
    """One way in which a state can differ from the start."""

    enter: Callable[[Any], None]
    """Called with `subject`, it applies the difference to the memory. `leave` undoes it."""
    leave: Callable[[Any], None]
    subject: Any
    """A row, or a snapshot."""
    attribute: Attribute


class RowNumbers(dict[Row, int]):
    """Numbers the rows of a relation that moves change, and whose facts are all certain."""

    def __init__(self, store: StateStore, attribute: Attribute, start: Table) -> None:
        self.store = store
        self.attribute = attribute
        self.start = start.rows
        self.table = store.memory.own(attribute)
        self.table.beliefs.clear()  # they repeat the rows, and would not follow them
        add: Callable[[Row], None] = self.table.add
        if any(stratum.timed for stratum in store.plan.eager):  # what a move states is later than the start
            add = partial(self.table.add, time=store.memory.clock + 1)
        remove: Callable[[Row], None] = self.table.remove
        self.switches = add, remove
        self.copies: dict[Row, list[int]] = {}
        """For a row that some state has more than once: the numbers of its second copy, its third and so on."""
        self._start_copies = start.copies
        for row, count in start.copies.items():
            self.of_copy(row, count - 2)

    @property
    def start_rows(self) -> list[Row]:
        """Each as often as it is stated."""
        return [row for row in self.start for _ in range(self._start_copies.get(row, 1))]

    def __missing__(self, row: Row) -> int:
        number = self[row] = self._new_number(row, row in self.start, *self.switches)
        return number

    def of_copy(self, row: Row, place: int) -> int:
        """The number of a copy. The second copy of a row has the place 0."""
        numbers = self.copies.setdefault(row, [])
        while len(numbers) <= place:
            at_start = len(numbers) + 2 <= self._start_copies.get(row, 1)
            numbers.append(self._new_number(row, at_start, partial(self._count, 1), partial(self._count, -1)))
        return numbers[place]

    def _count(self, more: int, row: Row) -> None:
        copies = self.table.copies
        if (count := copies.pop(row, 1) + more) > 1:
            copies[row] = count

    def _new_number(
        self, row: Row, at_start: bool, add: Callable[[Row], None], remove: Callable[[Row], None]
    ) -> int:
        differences = self.store.differences
        number = -len(differences) - 1 if at_start else len(differences) + 1
        enter, leave = (remove, add) if at_start else (add, remove)
        differences[number] = Difference(enter, leave, row, self.attribute)
        return number

    def numbers_for(self, rows: Collection[Row], copies: Mapping[Row, int]) -> list[int]:
        """The numbers of a state in which the relation has just these rows, some of them several times."""
        found = [self[row] for row in self.start if row not in rows]
        found += [self[row] for row in rows if row not in self.start]
        for row in {**self._start_copies, **copies}:
            fewer, more = sorted((self._start_copies.get(row, 1), copies.get(row, 1)))
            found += [self.of_copy(row, place) for place in range(fewer - 1, more - 1)]
        return found


class StateStore:
    def __init__(self, starts: Sequence[WorkingMemory], reads: Iterable[Attribute]) -> None:
        """States are counted from the first of `starts`. None of them is changed."""
        self.origin = origin = starts[0]
        self.plan = plan = origin.plan
        self.memory = origin.branch(detached=False)
        self.differences: dict[int, Difference] = {}
        self.state: State | None = ()
        """The one that is loaded; None while the memory holds a successor that is half made."""
        self.loaded: set[int] = set()
        self.changing = _changing(starts)
        """The stated names and inputs that differ between states."""
        self.plain = {
            a: RowNumbers(self, a, origin.stated[a.slot]) for a in self.changing if _is_plain(a, starts)
        }
        """Those whose facts are all certain. A state lists single rows of these, and snapshots of the rest."""
        self._snapshots = {
            (a, Snapshot.take(origin, a).content()): 0 for a in self.changing if a not in self.plain
        }
        self.varying = set(self.changing)
        """The changing names, and all that rules derive from them. Any other name is static."""
        for stratum in plan.eager:
            if not self.varying.isdisjoint([*stratum.reads, *stratum.outputs]):
                self.varying.update(stratum.outputs)
        self.needed = plan.cone(reads)
        self._share([a for a in self.needed if a.derived and a not in self.varying])

    def _share(self, static: list[Attribute]) -> None:
        """What no move can affect is derived once, for every search from this memory."""
        self.origin.ensure(sorted(static, key=lambda attribute: attribute.slot))
        for stratum in {self.plan.stratum_of[attribute.slot] for attribute in static}:
            self.memory.fresh.add(stratum)
            for output in stratum.outputs:
                self.memory.state[output.slot] = self.origin.state[output.slot]

    def is_static(self, node: p.Reading) -> bool:
        """Whether it comes out the same in every state."""
        return not any(reference.attribute in self.varying for reference in p.references(node))

    def schedule(self, parts: Sequence[p.Condition]) -> tuple[list[p.Condition], set[str]]:
        """Those of the parts that can be run, in an order for it, and the variables that they bind."""
        with self.plan.initial.lock:
            steps, bound, _ = self.plan.compiler.modes.schedule(parts, ())
        return steps, bound

    def load(self, state: State) -> None:
        if state is not self.state:
            differences, loaded, wanted = self.differences, self.loaded, set(state)
            for number in loaded - wanted:
                _, leave, subject, _ = differences[number]
                leave(subject)
            for number in wanted - loaded:
                enter, _, subject, _ = differences[number]
                enter(subject)
            self.state, self.loaded = state, wanted
            if self.memory.listeners:  # it has derived something from an earlier state
                for number in loaded ^ wanted:
                    _, _, row, attribute = differences[number]
                    if attribute in self.plain:
                        self.memory.touch(attribute.slot, (row,))

    def state_of(self, memory: WorkingMemory) -> State:
        found = []
        for attribute in self.changing:
            if attribute in self.plain:
                table = memory.stated[attribute.slot]
                found += self.plain[attribute].numbers_for(table.rows, table.copies)
            else:
                found.append(self.number_of(memory, attribute))
        return tuple(sorted(filter(None, found)))

    def number_of(self, memory: WorkingMemory, attribute: Attribute) -> int:
        """For a name that is not plain: the number of its snapshot, or 0 if it is as at the start."""
        snapshot = Snapshot.take(memory, attribute)
        key = attribute, snapshot.content()
        if key not in self._snapshots:
            number = self._snapshots[key] = len(self.differences) + 1
            self.differences[number] = Difference(
                lambda held: self._restore(attribute, held),
                lambda _: self._restore(attribute, Snapshot.take(self.origin, attribute)),
                snapshot,
                attribute,
            )
        return self._snapshots[key]

    def _restore(self, attribute: Attribute, snapshot: Snapshot) -> None:
        memory, slot = self.memory, attribute.slot
        memory.times = {key: time for key, time in memory.times.items() if key[0] != slot} | snapshot.times
        memory.answers.pop(slot, None)
        if snapshot.answers:
            memory.answers[slot] = dict(snapshot.answers)
        if snapshot.table:
            memory.stated[slot] = snapshot.table
        if attribute.derived:
            memory.restart(self.plan.stratum_of[slot])
        else:
            memory.state[slot] = snapshot.scalar or snapshot.table
            memory.lose_track([attribute])


def _changing(starts: Sequence[WorkingMemory]) -> list[Attribute]:
    program = starts[0].plan.program
    changed = {action.attribute for move in program.moves for action in move.actions}

    def differs(attribute: Attribute) -> bool:
        first, *others = (Snapshot.take(memory, attribute) for memory in starts)
        return any(other != first and other.content() != first.content() for other in others)

    return [a for a in program.attributes if a in changed or (len(starts) > 1 and differs(a))]


def _is_plain(attribute: Attribute, starts: Sequence[WorkingMemory]) -> bool:
    """Whether its facts are a set of certain rows, and stay one."""
    plan = starts[0].plan
    if attribute.asked or attribute.derived or attribute in plan.scalars:
        return False
    actions = (action for move in plan.program.moves for action in move.actions)
    if any(action.attribute is attribute and p.Const(UNKNOWN) in action.terms for action in actions):
        return False
    return all(memory.stated[attribute.slot].crisp for memory in starts)
