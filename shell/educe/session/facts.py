"""The part of a session that an embedded monitor uses: facts that come and go, and runs."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from educe.engine.production.ports import AnswerPort, Port
from educe.errors import AnswerError
from educe.ir.attributes import Attribute
from educe.session import history as h
from educe.session.firings import Firing, firing_of
from educe.session.history import History
from educe.session.holdings import Holdings
from educe.types.values import UNKNOWN, Row

if TYPE_CHECKING:
    pass


class FactBase(Holdings):
    def _port(self, name: str) -> tuple[Any, Port | AnswerPort]:
        attribute = self.kb.attribute(name)
        if attribute.provider or attribute.score:
            raise AnswerError(
                f"{attribute.name} is worked out, so it has no facts to change",
                help="use `answer` to overrule it",
            )
        found = self._ports[name] = self.kb.rows(attribute), self.agenda.port(attribute)
        return found

    def add(self, name: str, /, *values: Any, **fields: Any) -> bool:
        """State a fact. Gives whether it is new."""
        rows, port = self._ports.get(name) or self._port(name)
        row = rows.named(values, fields) if fields else rows.row(values)
        if self.history or UNKNOWN in row:
            return bool(self.add_rows(port.attribute, [row], UNKNOWN in row))
        self._backward = None
        return port.add(row)

    def add_all(self, name: str, rows: Iterable[Any]) -> int:
        """State many facts: sequences, or mappings from field names. Gives how many are new."""
        reader, port = self._ports.get(name) or self._port(name)
        return self.add_rows(port.attribute, *reader.many(rows))

    def add_rows(self, attribute: Attribute, rows: list[Row], gaps: bool) -> int:
        self._note(h.Added(attribute, rows, gaps))
        if gaps:
            self._admit_uncertainty(attribute)
        port = self.agenda.port(attribute)
        return port.add(rows[0]) if len(rows) == 1 else port.add_all(rows)

    def remove(self, name: str, /, *values: Any, **fields: Any) -> bool:
        """Remove a stated fact; with named fields, every fact that has them. Gives whether there was one."""
        rows, port = self._ports.get(name) or self._port(name)
        if fields or self.history:
            cells = (
                sorted(rows.cells(values, fields).items())
                if fields
                else enumerate(values[: len(rows.row(values))])
            )
            given = {position: rows.cell(position, raw) for position, raw in cells}
            return self.remove_rows(port.attribute, tuple(given), tuple(given.values()))
        self._backward = None
        return port.remove(rows.row(values))

    def remove_rows(self, attribute: Attribute, positions: tuple[int, ...], key: Row) -> bool:
        self._note(h.Removed(attribute, positions, key))
        port = self.agenda.port(attribute)
        return (
            port.remove(key)
            if len(key) == attribute.arity + attribute.valued
            else port.remove_matching(positions, key)
        )

    def run(self, most: int | None = None) -> int:
        """Chain forward and fire action rules, without asking. Gives the number fired."""
        if self.history:
            self._note_run(self.history, most)
        self._backward = None
        fired = (self._agenda or self.agenda).run(most)
        if self.memory.plan.eager:
            self.memory.chain_forward()
        return fired

    def _note_run(self, history: History, most: int | None) -> None:
        """A run does not ask, so the answers that were kept for later count from here on."""
        history.events += [h.Answered(event.given) for event in history.kept if not event.occasion]
        history.kept = [event for event in history.kept if event.occasion]
        self._note(h.Ran(most))

    def fire(self) -> None:
        """Fire action rules without asking, and leave the rest to be worked out when it is read."""
        if self.kb.program.action_rules:
            if self.history:
                self._note_run(self.history, None)
            self._backward = None
            self.agenda.run()

    def step(self) -> Firing | None:
        """Fire the first rule on the agenda."""
        return self.firings[-1] if self.run(1) else None

    def waiting(self, most: int | None = None) -> list[Firing]:
        """The agenda: the matches that can fire, in the order in which they would."""
        return [firing_of(match) for match in self.agenda.waiting(most)]

    @property
    def firings(self) -> list[Firing]:
        """The latest firings, oldest first."""
        return [firing_of(match) for _, _, match in self.agenda.log]
