"""The public face of a consultation. What only some callers need is imported on first use, for start-up time."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from datetime import date
from typing import TYPE_CHECKING, Any

from educe.session import host_facts
from educe.session.consultation import Consultation
from educe.session.firings import Firing
from educe.session.inputs.answers import Given
from educe.session.inputs.cases import Assumed, Case, read_with_assumptions, with_assumptions
from educe.session.queries import Answers
from educe.session.result import Result

if TYPE_CHECKING:
    from educe.counterfactuals.what_if import WhatIf
    from educe.counterfactuals.why_not import WhyNot
    from educe.explain.tree import Justification
    from educe.planning.planner import Planner
    from educe.planning.plans import Plan
    from educe.reasoners.logic import Proof
    from educe.session.question import Question


def consultation_of(session: Session) -> Consultation:
    return session._consultation


class Session:
    """One case over a shared knowledge base. Cheap to make; use each from one thread at a time."""

    def __init__(self, consultation: Consultation) -> None:
        self._consultation = consultation

    def copy(self) -> Session:
        """An independent session in the same state."""
        return Session(self._consultation.copy())

    @property
    def today(self) -> date | None:
        """The date, once it is pinned or a rule has read it."""
        self._consultation.timeline.follow_clock()
        return self._consultation.today

    # Questions and answers

    def next_question(self) -> Question | None:
        """The next question, or None when no answer could change a goal. It never blocks."""
        return self._consultation.next_question()

    def answer(self, name: str | Question, answer: Any, assume: Assumed = None) -> None:
        """Text is read as a person types it. Answering again changes the answer.

        A name that only rules conclude is refused, unless `assume` is true or names it.
        """
        consultation = self._consultation
        given = consultation.read_answer(name if isinstance(name, str | tuple) else name.name, answer)
        consultation.submit(with_assumptions(consultation.rulebase, given, assume))

    def give(self, case: Case | None = None, assume: Assumed = None) -> None:
        """Several answers and facts at once, in any form that `kb.run` takes."""
        self._consultation.give(read_with_assumptions(self._consultation.rulebase, case or {}, assume))

    @property
    def answers(self) -> list[Given]:
        """Those that stand, oldest first."""
        return self._consultation.answers

    def retract(self, name: str) -> bool:
        """Take an answer back, so that it is asked again if it matters. Other answers are kept."""
        return self._consultation.retract(name)

    def back(self) -> str | None:
        """Take the latest answer back, and give its name."""
        return self._consultation.back()

    def restart(self) -> None:
        """Take every answer back. Facts stay."""
        self._consultation.restart()

    # Facts and action rules

    def add(self, name: str, /, *values: Any, **fields: Any) -> bool | str:
        """State a fact, unless it is there, and give whether it is new. To a list, add a member and name it."""
        timeline = self._consultation.timeline
        adder = None if fields or timeline.journal else timeline.state.adders.get(name)
        added = adder(values) if adder else None
        return host_facts.add(timeline, name, values, fields) if added is None else added

    def add_all(self, name: str, rows: Iterable[Any]) -> int:
        """State many facts: sequences, mappings or a frame. Equal rows all count. Gives how many are new."""
        return host_facts.add_all(self._consultation.timeline, name, rows)

    def remove(self, name: str, /, *values: Any, **fields: Any) -> bool:
        """Remove a stated fact; with named fields, every fact that has them. Gives whether there was one."""
        return host_facts.remove(self._consultation.timeline, name, values, fields)

    def run(self, most: int | None = None) -> int:
        """Chain forward and fire action rules, without asking. Gives the number fired."""
        return self._consultation.timeline.run(most)

    def step(self) -> Firing | None:
        """Fire the first match on the agenda."""
        return self._consultation.step()

    def waiting(self, most: int | None = None) -> list[Firing]:
        """The agenda: the matches that can fire, in the order in which they would."""
        return self._consultation.waiting(most)

    @property
    def firings(self) -> list[Firing]:
        """The latest firings, oldest first."""
        return self._consultation.firings

    @property
    def output(self) -> list[str]:
        """The lines that rules have printed."""
        return self._consultation.output

    @property
    def on_print(self) -> Callable[[str], None] | None:
        """Called with each line that a rule prints."""
        return self._consultation.on_print

    @on_print.setter
    def on_print(self, on_print: Callable[[str], None] | None) -> None:
        self._consultation.on_print = on_print

    # Reading

    def result(self, chain: str = "forward") -> Result:
        """The goals as they stand. Later changes to the session leave it as it is."""
        return self._consultation.result(chain)

    def _repr_html_(self) -> str:
        return self.result()._repr_html_()

    def facts(self, name: str) -> list[tuple[Any, ...]]:
        """The rows of a name that hold, stated or derived: its arguments, then its value if it has one."""
        return self._consultation.facts(name)

    def query(self, text: str, chain: str | None = None, **values: Any) -> Answers:
        """All the answers of a condition, or the value of an expression. `x=…` gives `?x` a value."""
        return self._consultation.query(text, chain, **values)

    def how(self, text: str | None = None, depth: int | None = None) -> Justification:
        """The tree behind an attribute or a condition; without one, behind the goals."""
        return self._consultation.how(text, depth)

    def why_not(self, text: str, depth: int | None = None) -> WhyNot:
        """What stops a condition or a rule, and the smallest changes of answers that would make it hold."""
        from educe.counterfactuals.why_not import why_not

        return why_not(self._consultation, text, depth)

    def what_if(self, case: Case) -> WhatIf:
        """The result with these answers, and its `changes`. The session stays as it is."""
        from educe.counterfactuals.what_if import what_if

        return what_if(self._consultation, case)

    def planner(self, name: str | None = None, starts: Iterable[Case] = ()) -> Planner:
        """For a `plan` statement, from the facts as they stand. Each of `starts` is one way they may differ."""
        from educe.session.plans import planner_of

        return planner_of(self._consultation, name, starts)

    def plan(
        self, name: str | None = None, search: str = "astar", starts: Iterable[Case] = (), **settings: Any
    ) -> Plan:
        """Find moves that reach a goal. The session stays as it is."""
        return self.planner(name, starts).search(search, **settings)

    def prove(
        self, text: str, method: str = "auto", seconds: float = 10.0, answers: int | None = None
    ) -> Proof:
        """Prove or refute a formula. The answers count as premises."""
        from educe.reasoners.logic import prove_from

        consultation = self._consultation
        return prove_from(
            consultation.rulebase.program, consultation.memory_for, text, method, seconds, answers
        )

    # Saving

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file from which `kb.resume` goes on. Only its owner can read it."""
        from educe.session.saving.storage import save

        save(self._consultation, path)

    def to_dict(self) -> dict[str, Any]:
        """What `save` would write, ready for JSON. `kb.resume` takes it too."""
        from educe.session.saving.storage import to_dict

        return to_dict(self._consultation)

    @property
    def dropped(self) -> list[str]:
        """After `kb.resume`: what no longer fitted the knowledge base."""
        return list(map(str, self._consultation.dropped))

    @property
    def changed(self) -> list[str]:
        """After `kb.resume` under other rules: each outcome that differs from the one that was saved."""
        return list(map(str, self._consultation.changed))

    def as_test(self, name: str) -> str:
        """A `test` statement that gives these answers and expects these conclusions."""
        from educe.authoring.recording import as_test

        return as_test(self._consultation, name)
