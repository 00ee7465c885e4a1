"""`what if`: the conclusions under other answers, and how they differ."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from educe.engine.table import Table
from educe.errors import Error
from educe.explain.tree import Justification, shortened
from educe.explain.wording import measures, shares_text, values_text
from educe.ir import program as p
from educe.session.history import Advanced, Calls, spell_call
from educe.session.inputs.answers import Given
from educe.session.result import Outcome, Result, instances
from educe.types.values import UNKNOWN, Row, quote, spell

if TYPE_CHECKING:
    from educe.session.knowledge import KnowledgeBase
    from educe.session.session import Session

T = TypeVar("T")
_MOST_SHOWN = 40


class Change(NamedTuple):
    name: str
    before: Outcome
    after: Outcome
    goal: bool

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "goal": self.goal,
            "before": self.before.to_dict(),
            "after": self.after.to_dict(),
        }


def rehearse(session: Session, case: Mapping[Any, Any] | str = "") -> Session:
    """A copy with this case, whose action rules have fired as far as the session's own would."""
    entries, today = session.kb.read_case(case)
    answers = [entry for entry in entries if isinstance(entry, Given)]
    if len(answers) == len(entries) and not today:
        return with_answers(session, answers)
    twin = session.copy(rehearsal=True)
    twin.give(case)
    _settle(twin)
    return twin


def with_answers(session: Session, answers: Sequence[Given]) -> Session:
    """The same for answers alone. All those that revise a history share one replay of it."""
    history, revised = session.history.revised(session.asked, answers) if session.history else (None, set())
    if history and revised:
        twin = type(session)(session.kb, session.goals, session.today)
        twin.memory.state[-1] = Calls(session.calls, twin)
        twin.calls.rehearsing = True
        twin.replay(history)
    else:
        twin = session.copy(rehearsal=True)
    for given in answers:
        if given.instance not in revised:
            twin.accept(given)
    _settle(twin)
    return twin


def _settle(session: Session) -> None:
    if session.history and Advanced() in session.history.events:
        session.advance()
    elif session.kb.program.action_rules and not session.agenda.stopped and session.agenda.waiting(1):
        session.fire()


def what_if(session: Session, case: Mapping[Any, Any] | str) -> WhatIf:
    case = as_case(session.kb, case) if isinstance(case, str) else case
    return WhatIf(rehearse(session), rehearse(session, case))


def as_case(kb: KnowledgeBase, text: str) -> str:
    """After `what if`, people join answers with `and` and end with a question mark."""
    text = text.rstrip("? ")
    try:
        kb.read_case(text)
    except Error:
        text = re.sub(r"""("(?:[^"\\]|\\.)*"|'[^']*')|\s+and\s+""", lambda found: found[1] or "; ", text)
        kb.read_case(text)
    return text


def _standing(outcome: Outcome) -> str:
    """All that a person is told of an instance, so that two outcomes differ when these words do."""
    attribute, belief = outcome.captioned, outcome.belief
    if measures(belief) and not belief.believed:
        return "; ".join(f"{measure} {shares_text(table)}" for measure, table in measures(belief).items())
    held = ", ".join(spell(value) for value, _ in belief.provisional)
    if belief.status == "conflict":
        return f"in conflict ({held})" if held else "in conflict"
    text = values_text(attribute, belief)
    return f"{text} (provisionally {held})" if held else text


def _only_in(one: Iterable[T], other: Iterable[T]) -> list[T]:
    return list((Counter(one) - Counter(other)).elements())


def _calls_of(session: Session) -> list[str]:
    ledger = session.calls.ledger if session.kb.program.action_rules else []
    return [spell_call(call) for call, _ in ledger]


def _next_question(before: Session, after: Session) -> str | None:
    """What action rules would stop to ask, if that differs."""
    old, new = (session.history and session.history.question for session in (before, after))
    if not new or new == old:
        return None
    (attribute, key), _ = new
    return attribute.instance(key)


class WhatIf(Result):
    """The result that the other answers would give."""

    def __init__(self, before: Session, after: Session) -> None:
        result = after.result()
        super().__init__(result.kb, result.memory, result.goals, result.output, result.fired, result.log)
        self.before = before.result()
        self.question = _next_question(before, after)
        self.printed = _only_in(after.output, before.output)
        """The lines that only the other answers would print."""
        self.unprinted = _only_in(before.output, after.output)
        self.calls = _only_in(_calls_of(after), _calls_of(before))
        """The `call` actions that only they would make. None has been made."""
        self.worked_out()

    @cached_property
    def changes(self) -> list[Change]:
        """The goals that differ, and then the other conclusions."""
        others = [
            p.Goal(attribute, (UNKNOWN,) * attribute.arity)
            for attribute in self.kb.program.attributes
            if (attribute.derived or attribute.changed) and not (attribute.on_demand or attribute.hidden)
        ]
        found: dict[str, Change] = {}
        for goals, sought in ((self.goals, True), (others, False)):
            for goal in goals:
                for before, after in self._differences(goal):
                    if sought or not after.belief.given:
                        found.setdefault(after.name, Change(after.name, before, after, sought))
        return list(found.values())

    def _keys(self, goal: p.Goal) -> Iterable[Row]:
        """The instances that may differ. Of two plain tables, which may be huge, only the rows that do."""
        attribute, models = goal.attribute, (self.before.memory, self.memory)
        for memory in models:
            memory.ensure([attribute])
        old, new = tables = [memory.state[attribute.slot] for memory in models]
        plain = all(type(table) is Table and table.crisp and not table.beliefs for table in tables)
        if plain and set(goal.key) == {UNKNOWN}:
            rows = (
                row for one, other in ((old, new), (new, old)) for row in one.rows if row not in other.rows
            )
            return dict.fromkeys(row[: attribute.arity] for row in rows)
        return dict.fromkeys(key for memory in models for key, _ in instances(memory, goal))

    def _differences(self, goal: p.Goal) -> Iterator[tuple[Outcome, Outcome]]:
        for key in self._keys(goal):
            before, after = (result.outcome(goal.attribute, key) for result in (self.before, self))
            if before.belief is not after.belief:
                if before.values != after.values or _standing(before) != _standing(after):
                    yield before, after

    def to_dict(self) -> dict[str, Any]:
        changes = [change.to_dict() for change in self.changes]
        return super().to_dict() | {"changes": changes, "printed": self.printed, "calls": self.calls}

    def differences(self) -> Justification:
        """The changes in words."""
        shown = self.changes[:_MOST_SHOWN]
        nodes = [_described(change) for change in shown if change.goal]
        others = [_described(change) for change in shown if not change.goal]
        if self.goals and others and not nodes:
            nodes.append(Justification("no goal would change"))
        if others:
            total = len(others) + len(self.changes) - len(shown)
            nodes.append(Justification("also", supports=shortened(others, total, "changes")))
        else:
            nodes = shortened(nodes, len(self.changes), "changes")
        nodes += self._actions()
        return Justification("", supports=nodes or [Justification("nothing would change")], kind="group")

    def _actions(self) -> list[Justification]:
        actions = [
            *(f"would print {quote(line)}" for line in self.printed),
            *(f"would not print {quote(line)}" for line in self.unprinted),
            *(f"would call {call}" for call in self.calls),
        ]
        if self.question:
            actions.append(f"would next ask for {self.question}")
        nodes = [Justification(action, kind="action") for action in actions[:_MOST_SHOWN]]
        return shortened(nodes, len(actions), "actions")

    def __repr__(self) -> str:
        return str(self.differences())


def _described(change: Change) -> Justification:
    node = Justification(
        change.name, f"{_standing(change.before)} → {_standing(change.after)}", kind="change"
    )
    if change.goal and change.after.status == "unknown" and (missing := change.after.missing):
        node.supports = [Justification("would need", ", ".join(missing[:10]), kind="missing")]
    return node
