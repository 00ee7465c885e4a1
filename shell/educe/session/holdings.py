"""What a session holds: its model, its agenda, and the history by which an answer can be revised."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any, cast

from educe.engine.codegen.runtime import Context
from educe.engine.memory import WorkingMemory
from educe.engine.production.agenda import Agenda
from educe.engine.production.matches import identity_of
from educe.engine.production.ports import AnswerPort, Port
from educe.errors import Error
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.session import history as h
from educe.session.history import Checkpoint, History
from educe.session.inputs.answers import Given, Instance
from educe.types.values import UNKNOWN, Row

if TYPE_CHECKING:
    from educe.session.knowledge import KnowledgeBase
    from educe.session.workspace import Workspace


class Holdings:
    dropped: Sequence[str] = ()
    """After `resume` or a reload: what no longer fitted the knowledge base."""

    def __init__(self, kb: KnowledgeBase, goals: Sequence[p.Goal], today: date | None = None) -> None:
        self.kb = kb
        self.goals = goals
        self.memory = WorkingMemory(kb.forward, Context(kb.functions, kb.program.words, today), kb.limits)
        self.output: list[str] = []
        """The lines that rules have printed."""
        self.on_print: Callable[[str], None] | None = None
        self.asked: dict[Instance, Given] = {}
        """The answers that stand, oldest first."""
        self.history: History | None = None
        """Kept only with action rules, from the first question or answer on."""
        self._agenda: Agenda | None = None
        self._ports: dict[str, tuple[Any, Port | AnswerPort]] = {}
        self._backward: WorkingMemory | None = None

    @property
    def agenda(self) -> Agenda:
        return self._agenda or self._open_agenda()

    def _open_agenda(self, graded: Iterable[Attribute] = (), carried: Checkpoint | None = None) -> Agenda:
        agenda = self._agenda = Agenda(self.memory, set(graded))
        agenda.say, agenda.on_forget, self._ports = self._say, self._forgotten, {}
        if carried:
            agenda.take_over(carried.waiting, carried.spent)
            agenda.fired, agenda.stopped = carried.fired, carried.stopped
            agenda.log.extend(carried.log)
        return agenda

    def _say(self, line: str) -> None:
        self.output.append(line)
        if self.on_print:
            self.on_print(line)

    def _forgotten(self, attribute: Attribute, pattern: Row) -> None:
        for held, key in list(self.asked):
            if held is attribute and all(
                want is UNKNOWN or want == cell for want, cell in zip(pattern, key, strict=True)
            ):
                del self.asked[held, key]

    @property
    def today(self) -> date | None:
        """The date, once it is pinned or a rule has read it."""
        context: Context = self.memory.state[-1]
        return context.date

    @property
    def calls(self) -> h.Calls:
        """The `call` actions from now on."""
        context = self.memory.state[-1]
        return context if type(context) is h.Calls else self._own_calls(context)

    def _own_calls(self, context: Context) -> h.Calls:
        calls = self.memory.state[-1] = h.Calls(context, cast("Workspace", self))
        if self._agenda:
            self._agenda.state[-1] = calls
        return calls

    def checkpoint(self, detached: bool = True) -> Checkpoint:
        memory, asked, agenda = (
            self.memory.branch() if detached else self.memory,
            dict(self.asked),
            self.agenda,
        )
        waiting = [identity_of(match) for match in agenda.waiting()]
        return Checkpoint(
            memory, asked, waiting, list(self.output), agenda.fired, agenda.stopped, list(agenda.log)
        )

    def restore(self, checkpoint: Checkpoint) -> None:
        context = self.memory.state[-1]
        self.memory, self.asked = checkpoint.memory.branch(), dict(checkpoint.asked)
        self.memory.state[-1], self.output, self._backward = context, list(checkpoint.output), None
        self._open_agenda(carried=checkpoint)

    def _admit_uncertainty(self, attribute: Attribute) -> None:
        """Action rules that read a name must be matched another way once it is no plain set."""
        agenda = self.agenda
        if attribute not in agenda.graded and not attribute.derived and not attribute.asked:
            if agenda.running:
                raise Error(
                    f"a host function cannot add the first unknown value to {attribute.name}",
                    help="add it after the run",
                )
            carried = self.checkpoint(detached=False)
            self.memory = self.memory.branch()
            self._open_agenda({*agenda.graded, attribute}, carried)

    def _begin(self) -> History:
        if self.history is None:
            self.history = History(self.checkpoint())
            self.calls.ledger.clear()
        return self.history

    def _note(self, event: h.Event) -> None:
        self._backward = None
        if self.history is None:
            return
        if self.agenda.running:  # it is a host function's doing
            if self.calls.effects is not None:
                self.calls.effects.append(event)
            return
        self.history.events.append(event)
        if type(event) is h.Answered and event.occasion is not None:
            self.history.question = None
        if len(self.history.events) > h.MOST_EVENTS:
            self.history = None
