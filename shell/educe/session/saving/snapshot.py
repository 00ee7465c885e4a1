"""A session as plain names and values, which no longer depend on one loading of a knowledge base.

These classes are the saved-session format too: pydantic reads and writes them.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias

from educe.session.saving.rows import read_rows, write_rows
from educe.types.values import dump, load

VERSION = 2


class _InJson(NamedTuple):
    """Tells pydantic how to read and write a field, without importing it before a file is needed."""

    read: Callable[[Any], Any]
    write: Callable[[Any], Any]

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        written = core_schema.plain_serializer_function_ser_schema(self.write)
        return core_schema.no_info_plain_validator_function(self.read, serialization=written)


class _ByKind:
    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic import Discriminator

        return handler.generate_schema(Annotated[source, Discriminator("kind")])


class _Certainty:
    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        return handler(source) | {"ge": -1, "le": 1}


SavedValue: TypeAlias = Annotated[Any, _InJson(load, dump)]
Values: TypeAlias = tuple[SavedValue, ...]
Rows: TypeAlias = Annotated[list[Values], _InJson(read_rows, write_rows)]
AnswerKind: TypeAlias = Literal["answer", "percept", "set", "overtaken"]
Cf: TypeAlias = Annotated[float, _Certainty()]


@dataclass(slots=True, kw_only=True)
class Answer:
    kind: AnswerKind = "answer"
    """`set` is a value that an action or the host set. `overtaken` is an answer that actions may have changed."""
    name: str
    arguments: Values = ()
    values: tuple[tuple[SavedValue, Cf], ...]
    question: bool = True
    """Whether the name was an input."""
    unit: str | None = None
    occasion: str | None = None


@dataclass(slots=True, kw_only=True)
class Facts:
    kind: Literal["add"] = "add"
    name: str
    rows: Rows
    """A row that is stated several times is listed as often."""
    cf: Cf = 1
    once: bool = False
    """Whether a row that is there already was left as it is."""


@dataclass(slots=True, kw_only=True)
class Removal:
    kind: Literal["remove"] = "remove"
    name: str
    positions: tuple[int, ...]
    rows: Rows


@dataclass(slots=True, kw_only=True)
class Run:
    kind: Literal["run", "ask", "begin", "end"]
    most: int | None = None


@dataclass(slots=True, kw_only=True)
class Day:
    kind: Literal["day"] = "day"
    before: date
    after: date


@dataclass(slots=True, kw_only=True)
class Time:
    kind: Literal["time"] = "time"
    before: datetime
    after: datetime


Event: TypeAlias = Annotated[Answer | Facts | Removal | Run | Day | Time, _ByKind()]


@dataclass(slots=True, kw_only=True)
class Match:
    rule: str
    """Its text."""
    facts: tuple[Values, ...] = ()
    values: Values = ()


@dataclass(slots=True, kw_only=True)
class Call:
    function: str
    arguments: Values = ()
    effects: list[Event] = field(default_factory=list)


@dataclass(slots=True, kw_only=True)
class Retired:
    """The highest number of a member that was removed from a list."""

    name: str
    arguments: Values = ()
    number: int


@dataclass(slots=True, kw_only=True)
class Outcome:
    goal: str
    exact: str
    """It differs whenever the outcome does."""
    text: str


@dataclass(slots=True, kw_only=True)
class State:
    changes: list[Event] = field(default_factory=list)
    """How it differs from a new session, oldest first."""
    waiting: list[Match] = field(default_factory=list)
    spent: list[Match] = field(default_factory=list)
    output: list[str] = field(default_factory=list)
    fired: int = 0
    stopped: bool = False


@dataclass(slots=True, kw_only=True)
class Snapshot:
    version: int = VERSION
    kb: str | None = None
    fingerprint: str | None = None
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    goals: list[str] | None = None
    today: date | None = None
    """The date of `state`."""
    now: datetime | None = None
    """Its time, if a rule has read that."""
    pinned: bool = True
    """Whether that date stays. Version 1 does not say, so its sessions keep the results that they had."""
    state: State = field(default_factory=State)
    history: list[Event] = field(default_factory=list)
    """With action rules: what happened after `state`."""
    kept: list[Answer] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    retired: list[Retired] = field(default_factory=list)
    replaced: list[Answer] = field(default_factory=list)
    """Answers that led to some of `calls`, and have since been changed or taken back."""
