"""What has happened in a consultation with action rules, so that an answer can be revised by replaying it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import TypeAlias

from educe.ir.attributes import Attribute
from educe.session.inputs.answers import Given, Instance
from educe.session.state import Checkpoint
from educe.types.values import Row

MOST_EVENTS = 50_000
"""Past this a consultation is a long-running monitor, and its journal is dropped."""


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
    once: bool = False
    """Whether a row that is there already was left as it is, and not stated again."""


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


@dataclass(frozen=True, slots=True)
class NewDay:
    """The clock passed midnight."""

    before: date
    after: date


@dataclass(frozen=True, slots=True)
class NewTime:
    """The clock has moved since a rule read `now()`."""

    before: datetime
    after: datetime


@dataclass(frozen=True, slots=True)
class Grouped:
    """The beginning or the end of a case, whose answers are one change."""

    begin: bool


Event: TypeAlias = Answered | Perceived | Added | Removed | Ran | Advanced | NewDay | NewTime | Grouped


@dataclass(slots=True)
class Journal:
    origin: Checkpoint
    events: list[Event] = field(default_factory=list)
    kept: list[Answered] = field(default_factory=list)
    """Answers to questions of an earlier run, which the present one has not asked for."""
    question: tuple[Instance, str | None] | None = None
    """What was asked last, and on what occasion."""

    def copy(self) -> Journal:
        return Journal(self.origin, list(self.events), list(self.kept), self.question)

    def first_day(self) -> date | None:
        """The date at the origin, if it has moved since."""
        return next((event.before for event in self.events if type(event) is NewDay), None)

    def first_time(self) -> datetime | None:
        return next((event.before for event in self.events if type(event) is NewTime), None)

    def answers(self) -> list[Answered]:
        return [event for event in (*self.kept, *self.events) if type(event) is Answered]

    def standing(self, given: Given) -> Answered | None:
        """The event that gave this very answer, unless it is older than the origin."""
        return next((event for event in self.answers() if event.given is given), None)

    def revised(
        self, asked: Mapping[Instance, Given], answers: Iterable[Given]
    ) -> tuple[Journal, set[Instance]]:
        """With each of these in place of the answer that stands for it, and the instances that had one."""
        replacing = {id(asked[new.instance]): new for new in answers if new.instance in asked}
        edits = {
            id(old): Answered(replacing[id(old.given)], old.occasion)
            for old in (self.answers() if replacing else ())
            if id(old.given) in replacing
        }
        journal = self.edited(lambda event: edits.get(id(event), event)) if edits else self
        return journal, {event.given.instance for event in edits.values()}

    def edited(self, edit: Callable[[Event], Event | None]) -> Journal:
        """With each event replaced, or left out where `edit` gives None."""
        kept = [event for event in map(edit, self.kept) if type(event) is Answered]
        return Journal(self.origin, [event for event in map(edit, self.events) if event], kept)

    def commit_kept(self) -> None:
        """A run does not ask, so the answers that were kept for later count from here on."""
        self.events += [Answered(event.given) for event in self.kept if not event.occasion]
        self.kept = [event for event in self.kept if event.occasion]
