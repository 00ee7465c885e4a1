"""`what if`: the conclusions under other answers, and how they differ."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import unified_diff
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple, TypeGuard, TypeVar

from educe.engine.belief import Belief
from educe.engine.memory import WorkingMemory
from educe.engine.probe import Probe
from educe.engine.table import Table
from educe.errors import Error
from educe.explain.members import name_members
from educe.explain.tree import Justification, shortened, tell_numbers_apart
from educe.explain.values import belief_words, listed, measures, shares, written
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.expansion.documents import is_document
from educe.messages import COMMAS, SEMICOLONS, Words, reasons
from educe.messages import counterfactuals as m
from educe.session.consultation import Consultation
from educe.session.inputs.answers import Given
from educe.session.inputs.cases import Case
from educe.session.instances import instances
from educe.session.journal import Advanced
from educe.session.result import Outcome, Result
from educe.session.rulebase import Rulebase
from educe.types.values import UNKNOWN, YES, Row, Value, quote, spell, to_json

T = TypeVar("T")
_MOST_SHOWN = 40
Repeats = dict[Value, int]
"""Of one instance: each value that is stated or answered more than once, with how many times."""


class Change(NamedTuple):
    name: str
    before: Outcome
    after: Outcome
    goal: bool
    repeats: tuple[Repeats, Repeats]
    """Before and after. Equal rows all count, so a change may lie in these alone."""

    def to_dict(self) -> dict[str, Any]:
        before, after = map(_outcome_dict, (self.before, self.after), self.repeats)
        return {"name": self.name, "goal": self.goal, "before": before, "after": after}


def _outcome_dict(outcome: Outcome, repeats: Repeats) -> dict[str, Any]:
    repeated = [{"value": to_json(value), "times": times} for value, times in repeats.items()]
    return outcome.to_dict() | ({"repeats": repeated} if repeated else {})


def rehearse(session: Consultation, case: Case = "") -> Consultation:
    """A copy with this case, whose action rules have fired as far as the session's own would. It makes no call."""
    read = session.rulebase.read_case(case)
    entries, today = read
    answers = [entry for entry in entries if isinstance(entry, Given)]
    program = session.rulebase.program
    if len(answers) == len(entries) and not (today or answers and (program.lists or program.requirements)):
        return with_answers(session, answers)
    twin = session.copy(rehearsal=True)
    twin.give(read, append=isinstance(case, str))  # typed members come on top; a mapping has whole lists
    _settle(twin)
    return twin


def with_answers(session: Consultation, answers: Sequence[Given]) -> Consultation:
    """The same for answers alone."""
    twin = session.rehearse(answers)
    _settle(twin)
    return twin


def _settle(session: Consultation) -> None:
    """Go on as the session would: up to its next question if it is an interview, or else to the end of the run."""
    if session.journal and Advanced() in session.journal.events:
        session.advance()
    elif session.rulebase.program.action_rules and not session.agenda.stopped and session.agenda.waiting(1):
        session.fire()


def what_if(session: Consultation, case: Case) -> WhatIf:
    case = as_case(session.rulebase, case) if isinstance(case, str) else case
    return WhatIf(rehearse(session), rehearse(session, case))


def as_case(rulebase: Rulebase, text: str) -> str:
    """After `what if`, people join answers with `and` and end with a question mark."""
    text = text.rstrip("? ")
    try:
        rulebase.read_case(text)
    except Error:
        text = re.sub(r"""("(?:[^"\\]|\\.)*"|'[^']*')|\s+and\s+""", lambda found: found[1] or "; ", text)
        rulebase.read_case(text)
    return text


def standing(outcome: Outcome, repeats: Repeats) -> Words:
    """All that a person is told of an instance, so that two outcomes differ when these words do."""
    attribute, belief = outcome.captioned, outcome.belief
    if measures(belief) and not belief.believed:
        return SEMICOLONS(
            m.MEASURE(measure=name, shares=shares(table)) for name, table in measures(belief).items()
        )
    held = listed([spell(value) for value, _ in belief.provisional])
    if belief.status == "conflict":
        return m.IN_CONFLICT_BETWEEN(values=held) if held else m.IN_CONFLICT()
    words = belief_words(attribute, belief)
    if repeats and not attribute.valued:
        words = reasons.TIMES(value=words, count=repeats[YES])
    elif repeats and not belief.copies:  # stated rows: the words of an answer tell its repeats already
        each = (reasons.TIMES(value=written(value), count=times) for value, times in repeats.items())
        words = m.VALUES_REPEATED(belief=words, repeats=COMMAS(each))
    return m.PROVISIONALLY(belief=words, values=held) if held else words


def _repeats(memory: WorkingMemory, attribute: Attribute) -> dict[Row, Repeats]:
    """By instance."""
    found: dict[Row, Repeats] = {}
    for row, times in memory.copies(attribute).items():
        found.setdefault(row[: attribute.arity], {})[attribute.value_in(row)] = times
    return found


def _only_in(one: Iterable[T], other: Iterable[T]) -> list[T]:
    return list((Counter(one) - Counter(other)).elements())


def _calls_of(session: Consultation) -> list[str]:
    ledger = session.calls.ledger if session.rulebase.program.action_rules else []
    return [str(call) for call, _ in ledger]


def _next_question(before: Consultation, after: Consultation) -> str | None:
    """What action rules would stop to ask, if that differs."""
    old, new = (session.journal and session.journal.question for session in (before, after))
    if not new or new == old:
        return None
    (attribute, key), _ = new
    return attribute.instance(key)


class WhatIf(Result):
    """The result that the other answers would give."""

    def __init__(self, before: Consultation, after: Consultation) -> None:
        result = after.result()
        super().__init__(
            result.rulebase, result.memory, result.goals, result.output, result.fired, result.log
        )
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
            for attribute in self.rulebase.program.attributes
            if (attribute.derived or attribute.changed) and not (attribute.on_demand or attribute.hidden)
        ]
        found: dict[str, Change] = {}
        for goals, sought in ((self.goals, True), (others, False)):
            for goal in goals:
                for change in self._changes_of(goal, sought):
                    if sought or not change.after.belief.given:
                        found.setdefault(change.name, change)
        return list(found.values())

    def _keys(self, goal: p.Goal) -> Iterable[Row]:
        """The instances that may differ. Of two plain tables, which may be huge, only the rows that do."""
        attribute, memories = goal.attribute, (self.before.memory, self.memory)
        old, new = (memory.contents(attribute) for memory in memories)
        if _is_plain(old) and _is_plain(new) and set(goal.key) == {UNKNOWN}:
            rows = [
                row for one, other in ((old, new), (new, old)) for row in one.rows if row not in other.rows
            ]
            return dict.fromkeys(row[: attribute.arity] for row in (*rows, *old.copies, *new.copies))
        return dict.fromkeys(key for memory in memories for key, _ in instances(memory, goal))

    def _changes_of(self, goal: p.Goal, sought: bool) -> Iterator[Change]:
        attribute, results = goal.attribute, (self.before, self)
        for result in results:
            result.memory.ensure([attribute])
        old, new = (_repeats(result.memory, attribute) for result in results)
        for key in self._keys(goal):
            before, after = (result.outcome(attribute, key) for result in results)
            repeats = old.get(key, {}), new.get(key, {})
            if repeats[0] != repeats[1] or before.belief is not after.belief and _differ(before, after):
                yield Change(after.name, before, after, sought, repeats)

    def to_dict(self) -> dict[str, Any]:
        changes = [change.to_dict() for change in self.changes]
        return super().to_dict() | {"changes": changes, "printed": self.printed, "calls": self.calls}

    def differences(self) -> Justification:
        """The changes in words."""
        shown = self.changes[:_MOST_SHOWN]
        nodes = [_described(self.rulebase.program, change) for change in shown if change.goal]
        others = [_described(self.rulebase.program, change) for change in shown if not change.goal]
        if self.goals and others and not nodes:
            nodes.append(Justification(m.NO_GOAL_CHANGES()))
        if others:
            total = len(others) + len(self.changes) - len(shown)
            nodes.append(Justification(m.ALSO(), supports=shortened(others, total, reasons.MORE_CHANGES)))
        else:
            nodes = shortened(nodes, len(self.changes), reasons.MORE_CHANGES)
        nodes += self._actions()
        nodes = nodes or [Justification(m.NOTHING_CHANGES())]
        tree = tell_numbers_apart(Justification("", supports=nodes, kind="group"))
        for result in (self, self.before):  # a member that has gone has its name only in the session as it is
            name_members(tree, Probe(result.memory))
        return tree

    def _actions(self) -> list[Justification]:
        actions = [
            *(m.WOULD_PRINT(line=quote(line)) for line in self.printed),
            *(m.WOULD_NOT_PRINT(line=quote(line)) for line in self.unprinted),
            *(m.WOULD_CALL(call=call) for call in self.calls),
        ]
        if self.question:
            actions.append(m.WOULD_ASK(name=self.question))
        nodes = [Justification(action, kind="action") for action in actions[:_MOST_SHOWN]]
        return shortened(nodes, len(actions), m.MORE_ACTIONS)

    def __repr__(self) -> str:
        return str(self.differences())


def _is_plain(contents: Belief | Table) -> TypeGuard[Table]:
    return isinstance(contents, Table) and contents.crisp and not contents.beliefs


def _differ(before: Outcome, after: Outcome) -> bool:
    if list(before.belief.believed) != list(after.belief.believed):
        return True
    return str(standing(before, {})) != str(standing(after, {}))


def _changed_lines(change: Change) -> Justification:
    """Of a document."""
    before, after = (str(outcome.belief.value).splitlines() for outcome in (change.before, change.after))
    lines = islice(unified_diff(before, after, n=0, lineterm=""), 2, None)
    nodes = [Justification(f"{line[0]} {line[1:]}", kind="line") for line in lines if line[0] in "+-"]
    shown = shortened(nodes[:_MOST_SHOWN], len(nodes), reasons.MORE_CHANGES)
    return Justification(change.name, m.READS_OTHERWISE(), shown, kind="change")


def _described(program: p.Program, change: Change) -> Justification:
    if (
        change.before.belief.believed
        and change.after.belief.believed
        and is_document(program, change.after.attribute)
    ):
        return _changed_lines(change)
    before, after = map(standing, (change.before, change.after), change.repeats)
    node = Justification(change.name, m.BECOMES(before=before, after=after), kind="change")
    if change.goal and change.after.status == "unknown" and (missing := change.after.missing):
        node.supports = [Justification(m.WOULD_NEED(), COMMAS(missing[:10]), kind="missing")]
    return node
