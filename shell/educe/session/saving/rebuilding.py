"""Builds a session from a snapshot, under a knowledge base that may have changed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from educe.engine.belief import answered
from educe.engine.production.matches import Identity
from educe.errors import Span
from educe.session import history as h
from educe.session.inputs.answers import Given
from educe.session.saving import snapshot as shot
from educe.session.saving.capture import capture
from educe.session.saving.fitting import Fitter
from educe.session.session import Session
from educe.types.values import UNKNOWN

if TYPE_CHECKING:
    from educe.session.knowledge import KnowledgeBase


def reanswer(old: Session, kb: KnowledgeBase, on_print: Callable[[str], None] | None = None) -> Session:
    """A fresh run on the answers that still fit."""
    taken = capture(old)
    answers = [
        change for change in taken.state.changes if type(change) is shot.Answer and change.kind != "set"
    ]
    taken.state = shot.State(changes=[replace(answer, kind="answer") for answer in answers])
    return _with_new_lines_shown(rebuild(kb, taken), old, on_print)


def carry_on(old: Session, kb: KnowledgeBase, on_print: Callable[[str], None] | None = None) -> Session:
    """The same answers, facts and agenda under other rules: what has fired does not fire again."""
    revisable = bool(old.history and old.history.answers())
    if revisable and old.agenda.fired and _grounds_of_actions(kb) != _grounds_of_actions(old.kb):
        revisable = False  # a replay would rewrite what has already happened
    return _with_new_lines_shown(rebuild(kb, capture(old, revisable)), old, on_print)


def _grounds_of_actions(kb: KnowledgeBase) -> set[Span]:
    """The places of the statements that can decide what fires."""
    names = h.read_by_actions(kb.forward)
    rules = [*kb.program.action_rules, *(rule for name in names for rule in name.rules)]
    return {rule.span for rule in rules} | {fact.span for name in names for fact in name.facts}


def _with_new_lines_shown(session: Session, old: Session, on_print: Callable[[str], None] | None) -> Session:
    if on_print:
        for line in h.new_lines(old.output, session.output):
            on_print(line)
    return session


def rebuild(kb: KnowledgeBase, taken: shot.Snapshot) -> Session:
    """It prints nothing, and makes no call again. The session's `dropped` lists what did not fit."""
    fitter = Fitter(kb)
    session = Session(kb, fitter.goals(taken.goals), taken.today)
    _restore_state(session, taken.state, fitter)
    _replay_history(session, taken, fitter)
    session.dropped = list(fitter.dropped)
    return session


def _restore_state(session: Session, state: shot.State, fitter: Fitter) -> None:
    acting = bool(session.kb.program.action_rules)
    if acting:
        session.agenda.deferred = True  # it is about to be replaced, so it need not follow the changes
    for change in state.changes:
        for event in fitter.events([change]):
            if type(change) is shot.Answer and isinstance(event, h.Answered | h.Perceived):
                _restore_answer(session, event.given, change.kind)
            elif type(change) is shot.Facts and type(event) is h.Added:
                _restore_facts(session, event, change.cf)
            elif type(event) is h.Removed:
                h.redo(session, event)
    if acting:
        waiting, spent = list(map(_identity, state.waiting)), set(map(_identity, state.spent))
        memory, asked = session.memory, session.asked
        session.restore(
            h.Checkpoint(memory, asked, waiting, state.output, state.fired, state.stopped, [], spent)
        )


def _identity(match: shot.Match) -> Identity:
    return match.rule, match.facts, match.values


def _restore_answer(session: Session, given: Given, kind: shot.AnswerKind) -> None:
    program = session.kb.program
    if kind == "set":
        session.memory.answer(*given.instance, answered(given.attribute, given.parts, program.threshold))
    elif kind == "overtaken" and program.action_rules:
        session.asked[given.instance] = given
    else:
        session.enter(given)


def _restore_facts(session: Session, added: h.Added, cf: float) -> None:
    attribute = added.attribute
    stated = session.memory.stated.get(attribute.slot)
    if cf == 1 and (not stated or stated.rows.keys().isdisjoint(added.rows)):
        h.redo(session, added)
        return
    for row in added.rows:  # one that the file states too was removed and stated anew
        session.remove_rows(attribute, tuple(range(len(row))), row)
        if cf == 1:
            session.add_rows(attribute, [row], UNKNOWN in row)
        elif attribute.derived:
            session.agenda.port(attribute).state(row, cf, False)


def _replay_history(session: Session, taken: shot.Snapshot, fitter: Fitter) -> None:
    events = list(fitter.events(taken.history))
    kept = [event for event in fitter.events(taken.kept) if type(event) is h.Answered]
    if not session.kb.program.action_rules:  # the rules that made it a history are gone
        for event in (*kept, *events):
            if type(event) is h.Answered:
                session.enter(event.given)
            else:
                h.redo(session, event)
    elif events or kept:
        session.calls.ledger = [
            ((call.function, fitter.row(call.arguments)), list(fitter.events(call.effects)))
            for call in taken.calls
        ]
        session.replay(h.History(session.checkpoint(), events, kept))
