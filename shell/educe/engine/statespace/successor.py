"""Builds the state that a move leads to, without changing the state that is loaded."""

from __future__ import annotations

from bisect import bisect, insort
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import itemgetter
from typing import Any

from educe.engine.production.ports import AnswerPort, Observer, Port
from educe.engine.statespace.store import StateStore
from educe.errors import Error
from educe.ir.analysis.binding import Positions
from educe.ir.attributes import Attribute, Kind
from educe.ir.program import ActionRule
from educe.types.values import Row


class Successor:
    """The compiled actions of a move write to this, where those of an action rule write to the memory."""

    def __init__(self, store: StateStore, move: ActionRule) -> None:
        self.move = move
        self.store = store
        self.numbers: list[int] = []
        """The next state, so far. It is kept sorted, which costs less than to sort each successor."""
        self.printed: list[str] = []

    def updates(self, attribute: Attribute) -> RowUpdates | SnapshotUpdates:
        return (RowUpdates if attribute in self.store.plain else SnapshotUpdates)(self, attribute)

    def load(self) -> None:
        """For an action that must see what those before it have done."""
        self.store.load(tuple(self.numbers))


class RowUpdates:
    """The actions on a relation whose facts are all certain. Each puts a number in the state, or takes one out."""

    def __init__(self, successor: Successor, attribute: Attribute) -> None:
        self.store = successor.store
        self.next_state = successor.numbers
        self.numbers = successor.store.plain[attribute]
        self.attribute = attribute
        self.repeated = sum(action.attribute is attribute for action in successor.move.actions) > 1
        """The move changes this name more than once, so the loaded table may lag behind the next state."""
        self.set = self._setter() if attribute.valued and not self.repeated else self._set
        self.add = self.set if attribute.kind is Kind.SINGLE else self._insert

    def _has(self, number: int) -> bool:
        return (number in self.next_state) != (number < 0)

    def _toggle(self, number: int) -> None:
        if number in self.next_state:
            self.next_state.remove(number)
        else:
            insort(self.next_state, number)

    def _copies(self, row: Row) -> list[int]:
        """The numbers of the copies of a row, beyond the first, that the next state has."""
        return list(filter(self._has, self.numbers.copies.get(row, ())))

    def _insert(self, row: Row) -> None:
        number, state = self.numbers[row], self.next_state
        place = bisect(state, number)
        if place and state[place - 1] == number:
            if number < 0:  # a fact of the start is back
                del state[place - 1]
        elif number > 0:
            state.insert(place, number)

    def add_copy(self, row: Row) -> None:
        if self._has(self.numbers[row]):
            self._toggle(self.numbers.of_copy(row, len(self._copies(row))))
        else:
            self._insert(row)

    def remove(self, row: Row) -> None:
        """With all its copies."""
        number, state = self.numbers[row], self.next_state
        place = bisect(state, number)
        if place and state[place - 1] == number:
            if number > 0:
                del state[place - 1]
        elif number < 0:  # a fact of the start has gone
            state.insert(place, number)
        if self.numbers.copies:
            for number in self._copies(row):
                self._toggle(number)

    def remove_copy(self, row: Row) -> None:
        if self.numbers.copies and (copies := self._copies(row)):
            self._toggle(copies[-1])
        else:
            self.remove(row)

    def remove_matching(self, positions: Positions, key: Row) -> None:
        store = self.store
        for row in self.numbers.table.lookup(positions, key):
            self.remove(row)
        # What this move has already added is not in the table.
        for number in store.loaded.symmetric_difference(self.next_state) if self.repeated else ():
            _, _, row, attribute = store.differences[number]
            if attribute is self.attribute and tuple([row[i] for i in positions]) == key:
                self.remove(row)

    def _set(self, row: Row) -> None:
        if self.attribute.valued:
            self.remove_matching(tuple(range(self.attribute.arity)), row[:-1])
        self._insert(row)

    def _setter(self) -> Callable[[Row], None]:
        """A quicker `_set`, for a name that the move changes only once."""
        remove, insert, table = self.remove, self._insert, self.numbers.table
        positions = tuple(range(self.attribute.arity))
        key, held = itemgetter(*positions) if positions else None, table.rows
        index = table.index(positions) if positions else {}

        def set_(row: Row) -> None:
            for old in index.get(key(row), ()) if key else held:
                remove(old)
            insert(row)

        return set_

    def state(self, row: Row, cf: float, anew: bool) -> None:
        assert cf == -1  # any other makes the name uncertain
        self.remove(row)

    def change(self, old: Row, new: Row) -> Row:
        if not self._has(self.numbers[old]):
            message = f"`change` cannot find {self.attribute.instance(old)}: an earlier action removed it"
            raise Error(message, code="fact-already-removed")
        self.remove_copy(old)
        self.add_copy(new)
        return new


class SnapshotUpdates:
    """The actions on an input or an uncertain name. Each runs as in a run, on a copy, which is then numbered."""

    def __init__(self, successor: Successor, attribute: Attribute) -> None:
        self.successor = successor
        self.attribute = attribute

    @contextmanager
    def _on_a_copy(self) -> Iterator[Any]:
        successor, store, attribute = self.successor, self.successor.store, self.attribute
        successor.load()
        store.memory.owned.discard(attribute.slot)  # the table belongs to a snapshot
        answer = attribute.asked or attribute in store.plan.scalars
        yield (AnswerPort if answer else Port)(Observer(store.memory, store.changing), attribute)
        numbers = successor.numbers
        numbers[:] = [number for number in numbers if store.differences[number].attribute is not attribute]
        if number := store.number_of(store.memory, attribute):
            insort(numbers, number)
        store.state, store.loaded = None, set(numbers)

    def add(self, row: Row) -> None:
        with self._on_a_copy() as facts:
            facts.add(row)

    def set(self, row: Row) -> None:
        with self._on_a_copy() as facts:
            facts.set(row)

    def state(self, row: Row, cf: float, anew: bool) -> None:
        with self._on_a_copy() as facts:
            facts.state(row, cf, anew)

    def remove(self, row: Row) -> None:
        with self._on_a_copy() as facts:
            facts.remove(row)

    def remove_copy(self, row: Row) -> None:
        with self._on_a_copy() as facts:
            facts.take(row)

    def remove_matching(self, positions: Positions, key: Row) -> None:
        with self._on_a_copy() as facts:
            facts.remove_matching(positions, key)

    def change(self, old: Row, new: Row) -> Row:
        with self._on_a_copy() as facts:
            facts.change(old, new)
        return new
