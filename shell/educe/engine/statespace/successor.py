"""Stands in for the agenda, so that the compiled actions of a move draft the next state."""

from __future__ import annotations

from bisect import bisect, insort
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING, Any, cast

from educe.engine.production.ports import AnswerPort, Port
from educe.errors import Error
from educe.ir.analysis.binding import Positions
from educe.ir.attributes import Attribute, Kind
from educe.ir.program import ActionRule
from educe.engine.statespace.store import StateStore
from educe.types.values import Row

if TYPE_CHECKING:
    from educe.engine.production.agenda import Agenda


class Successor:
    def __init__(self, store: StateStore, move: ActionRule) -> None:
        self.move = move
        self.store = store
        self.memory = store.memory
        self.numbers: list[int] = []
        """The next state, so far. It is kept sorted, which costs less than to sort each successor."""
        self.printed: list[str] = []
        self.say = self.printed.append
        self.watches: dict[Attribute, Any] = {}
        self.graded = store.changing

    def port(self, attribute: Attribute) -> PlainPort | SnapshotPort:
        return (PlainPort if attribute in self.store.plain else SnapshotPort)(self, attribute)

    def load(self) -> None:
        """For an action that must see what those before it have done."""
        self.store.load(tuple(self.numbers))

    def announce(self, *change: Any) -> None:
        """No action rule fires during a search."""

    on_forget = announce


class PlainPort:
    """Does to the draft what the engine's `Port` does to a plain table."""

    def __init__(self, draft: Successor, attribute: Attribute) -> None:
        self.store = draft.store
        self.draft = draft.numbers
        self.numbers = draft.store.plain[attribute]
        self.attribute = attribute
        self.repeated = sum(action.attribute is attribute for action in draft.move.actions) > 1
        """The move changes this name more than once, so the table may not show what the draft has."""
        self.set = self._setter() if attribute.valued and not self.repeated else self._set
        self.add = self.set if attribute.kind is Kind.SINGLE else self._insert

    def _insert(self, row: Row) -> None:
        number, draft = self.numbers[row], self.draft
        place = bisect(draft, number)
        if place and draft[place - 1] == number:
            if number < 0:  # a fact of the start is back
                del draft[place - 1]
        elif number > 0:
            draft.insert(place, number)

    def remove(self, row: Row) -> None:
        number, draft = self.numbers[row], self.draft
        place = bisect(draft, number)
        if place and draft[place - 1] == number:
            if number > 0:
                del draft[place - 1]
        elif number < 0:  # a fact of the start has gone
            draft.insert(place, number)

    def remove_matching(self, positions: Positions, key: Row) -> None:
        store = self.store
        for row in self.numbers.table.lookup(positions, key):
            self.remove(row)
        # What this move has already added is not in the table.
        for number in store.loaded.symmetric_difference(self.draft) if self.repeated else ():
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
        assert cf == -1  # any other makes the name graded
        self.remove(row)

    def change(self, old: Row, new: Row) -> Row:
        number = self.numbers[old]
        if (number in self.draft) == (number < 0):
            raise Error(f"`change` cannot find {self.attribute.instance(old)}: an earlier action removed it")
        self.remove(old)
        self._insert(new)
        return new


class SnapshotPort:
    """For inputs and uncertain facts: the engine's own port acts on a copy, and the copy is numbered."""

    def __init__(self, draft: Successor, attribute: Attribute) -> None:
        self.draft = draft
        self.attribute = attribute

    def __getattr__(self, verb: str) -> Callable[..., Any]:
        return partial(self._act, verb)

    def _act(self, verb: str, *arguments: Any) -> Any:
        draft, store, attribute = self.draft, self.draft.store, self.attribute
        memory = store.memory
        draft.load()
        memory.owned.discard(attribute.slot)  # the table belongs to a snapshot
        answer = attribute.asked or attribute in store.plan.scalars
        port = (AnswerPort if answer else Port)(cast("Agenda", draft), attribute)
        result = getattr(port, verb)(*arguments)
        draft.numbers[:] = [
            number for number in draft.numbers if store.differences[number].attribute is not attribute
        ]
        if number := store.number_of(memory, attribute):
            insort(draft.numbers, number)
        store.state, store.loaded = None, set(draft.numbers)
        return result
