"""The questions of a session, its answers, and their revision."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from educe.engine.belief import answered
from educe.engine.questions.needs import Need
from educe.ir.attributes import Kind
from educe.session import history as h
from educe.session import interview
from educe.session.facts import FactBase
from educe.session.history import History
from educe.session.inputs.answers import NO_ANSWER, Given, Instance, read_answer
from educe.session.inputs.typed import read_typed
from educe.types.values import NOTHING, UNKNOWN

if TYPE_CHECKING:
    from educe.session.question import Question


class Workspace(FactBase):
    def copy(self, rehearsal: bool = False) -> Self:
        """An independent session in the same state. In a `rehearsal` no `call` action reaches the host."""
        twin = type(self)(self.kb, self.goals, self.today)
        if not self.kb.program.action_rules:
            context, twin.memory, twin.asked = twin.memory.state[-1], self.memory.branch(), dict(self.asked)
            twin.memory.state[-1] = context
            return twin
        if rehearsal or self.history:
            twin._own_calls(self.memory.state[-1]).rehearsing |= rehearsal
        twin.restore(self.checkpoint(detached=False))
        twin.history = self.history and self.history.copy()
        return twin

    # Questions and answers

    def next_question(self) -> Question | None:
        """The next question, or None when no answer could change a goal. It never blocks."""
        from educe.session.question import Question

        need = self.advance()
        return need and Question(self.memory, need)

    def advance(self) -> Need | None:
        """Fire action rules until an answer is needed, and give that need."""
        if not self.kb.program.action_rules:
            return interview.for_goals(self.memory, self.goals, self.asked)
        history = self._begin()
        if history.kept:
            return self.replay(History(history.origin, [*history.events, h.Advanced()], history.kept))
        if not history.events or type(history.events[-1]) is not h.Advanced:
            history.events.append(h.Advanced())
        self._backward = None
        need = interview.for_agenda(self.agenda, self.asked)
        need = need or interview.for_goals(self.memory, self.goals, self.asked)
        history.question = need and ((need.attribute, need.key), h.occasion_of(self, need))
        return need

    def answer(self, name: str | Question, answer: Any) -> None:
        """Text is read as a person types it. Answering again changes the answer."""
        attribute, key = self.kb.instance(name if isinstance(name, str | tuple) else name.name)
        read = read_typed if isinstance(answer, str) else read_answer
        self.accept(Given(attribute, key, read(attribute, answer, self.kb.program.words)))

    def give(self, case: Mapping[Any, Any] | str) -> None:
        """Several answers and facts at once, in any form that `kb.run` takes."""
        found, today = self.kb.read_case(case)
        if today and today != self.today:
            self._own_calls(self.memory.state[-1]).date = today
            self._backward = None
            for step in self.memory.plan.steps:
                self.memory.restart(step)
            if self.history:
                self.replay(self.history)
        revised = self._revise([entry for entry in found if isinstance(entry, Given)])
        for entry in found:
            if not isinstance(entry, Given):
                self.add_rows(*entry)
            elif entry.instance not in revised:
                self.accept(entry)

    def _revise(self, answers: list[Given]) -> set[Instance]:
        """Those that change an answer in the history take one replay between them. Gives which did."""
        if not self.history or self.agenda.running:
            return set()
        history, revised = self.history.revised(self.asked, answers)
        if revised:
            self.replay(history)
        return revised

    def accept(self, given: Given, prompted: bool = True) -> None:
        """An answer. If it is not `prompted`, it is no reply to the question that was asked last."""
        if self._revise([given]):
            return
        if self.kb.program.action_rules:
            history = self.history if self.agenda.running else self._begin()
            question = history.question if history and prompted else None
            self._note(h.Answered(given, question[1] if question and question[0] == given.instance else None))
        self.enter(given)

    def perceive(self, given: Given) -> None:
        """A new reading of an input. Unlike a changed answer, it leaves what earlier ones caused."""
        self._note(h.Perceived(given))
        self.enter(given)

    def enter(self, given: Given) -> None:
        """Make an answer stand, without a word to the history."""
        attribute, key, parts = given
        self.asked.pop((attribute, key), None)
        self.asked[attribute, key] = given
        self._backward = None
        cell = attribute in self.memory.plan.scalars
        stated = not (attribute.asked or attribute.rules or attribute.provider or cell)
        certain = all(abs(cf) == 1 and value is not UNKNOWN for value, cf in parts)
        if stated and certain and self.kb.program.action_rules:
            self._state(given)
            return
        if stated and (self._agenda or self.kb.program.action_rules):
            self._admit_uncertainty(attribute)
        silent = parts == NO_ANSWER and attribute.derived
        self.memory.answer(
            attribute, key, None if silent else answered(attribute, parts, self.kb.program.threshold)
        )
        if self._agenda:
            self._agenda.catch_up()

    def _state(self, given: Given) -> None:
        """As a fact, so that actions can change it again."""
        attribute, key, parts = given
        port, emptied = self.agenda.port(attribute), parts[0][0] is NOTHING
        if emptied or attribute.kind is Kind.MULTI:
            port.remove_matching(tuple(range(attribute.arity)), key)
        for value, cf in () if emptied else parts:
            port.state(attribute.row(key, value), cf, False)

    @property
    def answers(self) -> list[Given]:
        return list(self.asked.values())

    # Revising

    def retract(self, name: str) -> bool:
        """Take an answer back, so that it is asked again if it matters. Other answers are kept."""
        given = self.asked.get(self.kb.instance(name))
        if given:
            self._withdraw(given)
        return given is not None

    def back(self) -> str | None:
        """Take the latest answer back, and give its name."""
        events = self.history.events if self.history else ()
        given = [event.given for event in events if type(event) is h.Answered] or self.answers
        if given:
            self._withdraw(given[-1])
        return given[-1].name if given else None

    def restart(self) -> None:
        """Take every answer back. Facts stay."""
        if self.history:
            self.replay(self.history.edited(lambda e: None if isinstance(e, h.Answered | h.Advanced) else e))
            self.calls.spare.clear()  # a new case makes its own calls
        for given in self.answers:
            self._withdraw(given)

    def _withdraw(self, given: Given) -> None:
        if self.history and (old := self.history.standing(given)):
            self.replay(self.history.edited(lambda event: None if event is old else event))
            return
        # The answer is older than the history, which would bring it back.
        self.history = self._backward = None
        del self.asked[given.instance]
        attribute, memory = given.attribute, self.memory
        memory.answer(attribute, given.key, None)
        if not (attribute.derived or attribute.asked) and attribute.slot in memory.stated:
            original = memory.plan.initial.stated[attribute.slot]
            self.add_rows(attribute, list(original.lookup(tuple(range(attribute.arity)), given.key)), False)
        if self._agenda:
            self._agenda.catch_up()

    def replay(self, history: History) -> Need | None:
        """Start again from the origin. Only lines that are new are printed. If it fails, nothing changes."""
        before, earlier_calls = dict(vars(self)), self.calls
        self.on_print, self.memory = None, self.memory.branch(detached=False)
        self._agenda = None
        calls = self._own_calls(earlier_calls)
        calls.rewind()
        try:
            self.restore(history.origin)
            need = h.replay(self, history)
        except BaseException:
            vars(self).update(before)
            calls.rewind()
            earlier_calls.spare = calls.spare
            for call, _ in earlier_calls.ledger:
                earlier_calls.spare[call].pop()
            raise
        self.on_print = before["on_print"]
        for line in h.new_lines(before["output"], self.output) if self.on_print else ():
            before["on_print"](line)
        return need
