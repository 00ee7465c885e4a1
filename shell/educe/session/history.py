"""What has happened in a session with action rules, so that an answer can be revised by replaying it.

Actions cannot be undone, so a revision starts again from a checkpoint. An answer that a question prompted
is given again only when the replay asks for it, which makes the replay the very run that a new
consultation would be.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from educe.engine.codegen.runtime import Context
from educe.engine.memory import WorkingMemory
from educe.engine.plan import EvaluationPlan
from educe.engine.production.matches import Identity, Match
from educe.engine.questions.needs import Need
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.lowering.rules import action_terms
from educe.session.inputs.answers import Given, Instance
from educe.types.values import YES, Row, Value, spell

if TYPE_CHECKING:
    from educe.session.workspace import Workspace

Call: TypeAlias = tuple[str, Row]

MOST_EVENTS = 50_000
"""Past this a session is a long-running monitor, and its history is dropped."""


def spell_call(call: Call) -> str:
    function, arguments = call
    return f"{function}({', '.join(map(spell, arguments))})"


class Checkpoint(NamedTuple):
    """All that a session holds apart from what it can derive again."""

    memory: WorkingMemory
    asked: dict[Instance, Given]
    waiting: list[Identity]
    output: list[str]
    fired: int
    stopped: bool
    log: list[tuple[int, int, Match]]
    spent: set[Identity] | None = None
    """The matches that have fired and still hold, where the rules or facts are about to differ."""


@dataclass(frozen=True, slots=True, eq=False)
class Answered:
    given: Given
    occasion: str | None = None
    """None unless action rules asked for it. If rules `forget` the input, this tells which asking it was."""


@dataclass(frozen=True, slots=True)
class Perceived:
    given: Given


@dataclass(frozen=True, slots=True)
class Added:
    attribute: Attribute
    rows: list[Row]
    gaps: bool


@dataclass(frozen=True, slots=True)
class Removed:
    attribute: Attribute
    positions: tuple[int, ...]
    key: Row


@dataclass(frozen=True, slots=True)
class Ran:
    most: int | None


@dataclass(frozen=True, slots=True)
class Advanced:
    """The next question was sought."""


Event: TypeAlias = Answered | Perceived | Added | Removed | Ran | Advanced


class Calls(Context):
    """Makes each `call` action once, however often it is replayed."""

    __slots__ = ("effects", "ledger", "rehearsing", "session", "spare")

    def __init__(self, context: Context, session: Workspace) -> None:
        super().__init__(context.functions, context.words, context.date)
        self.session = session
        self.ledger: list[tuple[Call, list[Event]]] = []
        """The calls of the run as it stands, each with what the host did to the session meanwhile."""
        self.spare: dict[Call, list[list[Event]]] = {}
        """Calls that the host has had, but that the run as it stands has not come to."""
        self.effects: list[Event] | None = None
        self.rehearsing = False
        """No call reaches the host."""
        if isinstance(context, Calls):
            self.ledger, self.rehearsing = list(context.ledger), context.rehearsing
            self.spare = {call: list(effects) for call, effects in context.spare.items()}

    def rewind(self) -> None:
        for call, effects in self.ledger:
            self.spare.setdefault(call, []).append(effects)
        self.ledger = []

    def call(self, call: p.HostCall, arguments: Row, wanted: bool = True) -> Value:
        if wanted or not (self.session.history or self.rehearsing):
            return super().call(call, arguments, wanted)
        earlier = self.spare.get((call.function, arguments))
        effects = earlier.pop(0) if earlier else None
        self.ledger.append(((call.function, arguments), [] if effects is None else effects))
        if effects is None and not self.rehearsing:
            self.effects = self.ledger[-1][1]
            try:
                return super().call(call, arguments, wanted)
            finally:
                self.effects = None
        for event in effects or ():
            redo(self.session, event)
        return YES

    def latest(self) -> str:
        return spell_call(self.ledger[-1][0]) if self.ledger else ""


@dataclass(slots=True)
class History:
    origin: Checkpoint
    events: list[Event] = field(default_factory=list)
    kept: list[Answered] = field(default_factory=list)
    """Prompted answers that the run as it stands has not asked for."""
    question: tuple[Instance, str | None] | None = None
    """What was asked last, and on what occasion."""

    def copy(self) -> History:
        return History(self.origin, list(self.events), list(self.kept), self.question)

    def answers(self) -> list[Answered]:
        return [event for event in (*self.kept, *self.events) if type(event) is Answered]

    def standing(self, given: Given | None) -> Answered | None:
        return next((event for event in self.answers() if event.given is given), None) if given else None

    def revised(
        self, asked: Mapping[Instance, Given], answers: Iterable[Given]
    ) -> tuple[History, set[Instance]]:
        """With each of these in place of the answer that stands for it, and the instances that had one."""
        replacing = {id(asked[new.instance]): new for new in answers if new.instance in asked}
        edits = {
            id(old): Answered(replacing[id(old.given)], old.occasion)
            for old in (self.answers() if replacing else ())
            if id(old.given) in replacing
        }
        history = self.edited(lambda event: edits.get(id(event), event)) if edits else self
        return history, {event.given.instance for event in edits.values()}

    def edited(self, edit: Callable[[Event], Event | None]) -> History:
        """With each event replaced, or left out where `edit` gives None."""
        kept = [event for event in map(edit, self.kept) if type(event) is Answered]
        return History(self.origin, [event for event in map(edit, self.events) if event], kept)


def read_by_actions(plan: EvaluationPlan) -> set[Attribute]:
    nodes = (node for rule in plan.program.action_rules for node in (rule.condition, *action_terms(rule)))
    return plan.cone(reference.attribute for reference in p.references(*nodes))


def occasion_of(session: Workspace, need: Need) -> str | None:
    """After each suggestion "did that work?" is another question, which an earlier answer does not fit."""
    plan = session.kb.forward
    if need.attribute not in plan.compiler.once("read by actions", lambda: read_by_actions(plan)):
        return None  # no action depends on when it is answered
    actions = (action for rule in session.kb.program.action_rules for action in rule.actions)
    if not any(action.verb == "forget" and action.attribute is need.attribute for action in actions):
        return ""
    bound = sorted(spell(value) for name, value in need.bindings.items() if name[0] == "?")
    return " | ".join(["after", *session.output[-1:], session.calls.latest(), *bound])


def replay(session: Workspace, past: History) -> Need | None:
    """Do it all again on a session that is at the origin. Gives the question that it ends on, if any."""
    present = session.history = History(past.origin)
    shelf, need = list(past.kept), None

    def give_what_is_asked() -> bool:
        instance, occasion = present.question or (None, None)
        for event in shelf:
            if event.given.instance == instance and event.occasion in ("", occasion):
                shelf.remove(event)
                session.accept(event.given)
                return True
        return False

    for event in past.events:
        if type(event) is Advanced:
            while (need := session.advance()) and give_what_is_asked():
                pass
        elif type(event) is Answered and event.occasion is not None:
            shelf.append(event)
            give_what_is_asked()
        elif type(event) is Ran:  # a run does not ask, so it takes every answer that is there
            present.kept = shelf
            _enter_kept(session, present)
            session.run(event.most)
            shelf, present.kept = present.kept, []
        else:
            redo(session, event)
    present.kept = shelf
    _enter_kept(session, present)
    return need


def _enter_kept(session: Workspace, history: History) -> None:
    """They count as answers, though no action rule fires on them until it asks."""
    history.kept = [
        event for event in history.kept if event.occasion or event.given.instance not in session.asked
    ]
    for event in history.kept:
        if not event.occasion:
            session.enter(event.given)


def redo(session: Workspace, event: Event) -> None:
    match event:
        case Answered(given) if given.instance not in session.asked or session.agenda.running:
            session.accept(given, prompted=False)
        case Answered(given) if session.history and not session.history.standing(
            session.asked[given.instance]
        ):
            session.accept(given, prompted=False)  # it revises an answer from before the origin
        case Perceived(given):
            session.perceive(given)
        case Added(attribute, rows, gaps):
            session.add_rows(attribute, rows, gaps)
        case Removed(attribute, positions, key):
            session.remove_rows(attribute, positions, key)


def new_lines(before: Sequence[str], after: Sequence[str]) -> Sequence[str]:
    """What a replay printed from where it first differs."""
    pairs = enumerate(zip(before, after, strict=False))
    return after[next((number for number, (one, other) in pairs if one != other), len(before)) :]
