"""A case as a mapping from names to answers and facts."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from datetime import date
from typing import Any, NamedTuple, Protocol, TypeAlias

from educe.errors import AnswerError
from educe.explain.propositions import only_rules_conclude
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.messages import answers as m
from educe.session.inputs.answers import NO_ANSWER, Given, read_answer
from educe.session.inputs.members import declared, field_of, list_named, read_fields, read_members
from educe.session.inputs.objects import as_mapping, flattened
from educe.session.inputs.rows import Rows
from educe.types import DATE
from educe.types.domains import Domain
from educe.types.values import UNKNOWN, Row, Structure
from educe.types.words import fold

_DATE = Domain(DATE)


class Facts(NamedTuple):
    attribute: Attribute
    rows: list[Row]
    gaps: bool
    """Whether any cell is unknown."""


Entry: TypeAlias = Given | Facts
Case: TypeAlias = Any
"""Text, a mapping, a dataclass or a pydantic model."""
Assumed: TypeAlias = Case | Iterable[str] | bool | None
"""What overrules the rules on purpose: a case of its own, or names in the case, or with `True` all of them."""


class Entries(NamedTuple):
    """A case that has been read."""

    entries: list[Entry]
    today: date | None
    """If the case pins it."""


class Names(Protocol):
    """What reading a case needs of a `Rulebase`."""

    program: p.Program

    def attribute(self, name: str) -> Attribute: ...

    def instance(self, name: str | tuple[Any, ...]) -> tuple[Attribute, Row]: ...

    def member(self, name: str) -> Structure | None: ...

    def rows(self, attribute: Attribute) -> Rows: ...

    def read_case(self, case: Case) -> Entries: ...


def read_today(raw: Any) -> date | None:
    today = _DATE.read(raw, "today")
    return None if today is UNKNOWN else today


def read_mapping(kb: Names, case: Any) -> Entries:
    fields, names = as_mapping(case), kb.program.names
    if fields is None:
        raise AnswerError(m.NOT_A_CASE(), help=m.WRITE_CASE())

    def is_name(name: Any) -> bool:
        return (
            name in names
            or not isinstance(name, str)
            or fold(name.strip("'")) in names
            or "(" in name
            or "[" in name
        )

    entries: list[Entry] = []
    today = None
    named: dict[Attribute, tuple[str, list[Given]]] = {}
    for name, raw in flattened(fields, is_name, names):
        if name == "today" and name not in names:
            today = read_today(raw)
        elif isinstance(name, str) and "(" not in name and "[" not in name:
            attribute = names.get(name) or kb.attribute(name)
            if attribute.arity:
                entries += _instances(kb, name, raw)
                continue
            answers = read_answers(kb.program, attribute, (), raw)
            other, earlier = named.setdefault(attribute, (name, answers))
            if earlier != answers:
                raise AnswerError(
                    m.NAMED_TWICE(name=attribute.name, first=other, second=name), help=m.KEEP_ONE()
                )
            entries += answers
        elif isinstance(name, str) and (member := kb.member(name)):
            entries += read_fields(kb.program.lists[member.name], member, raw, name)
        else:
            entries += read_answers(kb.program, *kb.instance(name), raw)
    return Entries(entries, today)


def read_answers(program: p.Program, attribute: Attribute, key: Row, raw: Any) -> list[Given]:
    """The answer for one instance or, if that is a list, for it and its members."""
    if members := list_named(program, attribute):
        return read_members(members, key, raw)
    field = field_of(program, attribute, key)
    return [Given(attribute, key, read_answer(declared(field) if field else attribute, raw))]


def _instances(kb: Names, name: str, raw: Any) -> list[Entry]:
    """Of a name with arguments: answers by their arguments, or rows."""
    if isinstance(raw, Mapping):
        named = (((name, *key) if isinstance(key, tuple) else (name, key), each) for key, each in raw.items())
        return [given for one, each in named for given in read_answers(kb.program, *kb.instance(one), each)]
    if isinstance(raw, str) or not isinstance(raw, Iterable):
        raise AnswerError(m.HAS_ARGUMENTS(name=name), help=m.GIVE_ROWS(name=name))
    attribute = kb.attribute(name)
    return [Facts(attribute, *kb.rows(attribute).many(raw))]


def refuse_concluded(entry: Entry) -> None:
    """An empty answer overrules nothing."""
    if only_rules_conclude(entry.attribute) and (
        entry.parts != NO_ANSWER if isinstance(entry, Given) else entry.rows
    ):
        raise AnswerError(m.CONCLUDED(name=entry.attribute.name), help=m.ASSUME_IT())


def split_assumed(kb: Names, assume: Assumed, given: Container[Attribute]) -> tuple[set[Attribute], Case]:
    """The names that a case may give, and the values that are assumed besides.

    Text is a case, unless it is just one of the names that are `given`.
    """
    if not assume:
        return set(), {}
    if assume is True:
        return set(kb.program.attributes), {}
    if as_mapping(assume) is not None:
        return set(), assume
    if isinstance(assume, str):
        named = kb.program.names.get(fold(assume))
        return ({named}, {}) if named and (named in given or named.valued or named.arity) else (set(), assume)
    names = list(assume) if isinstance(assume, Iterable) else [assume]
    if not all(isinstance(name, str) for name in names):
        raise AnswerError(m.BAD_ASSUMPTION(), help=m.WRITE_ASSUMPTION())
    return set(map(kb.attribute, names)), {}


def read_with_assumptions(kb: Names, case: Case, assume: Assumed = None) -> Entries:
    """A case from outside, which may give what only rules conclude just as far as that is assumed."""
    return with_assumptions(kb, kb.read_case(case), assume)


def with_assumptions(kb: Names, case: Entries, assume: Assumed) -> Entries:
    entries, today = case
    allowed, values = split_assumed(kb, assume, {entry.attribute for entry in entries})
    for entry in entries:
        if entry.attribute.question is None and entry.attribute not in allowed:
            refuse_concluded(entry)
    more, pinned = kb.read_case(values) if values else ([], None)
    return Entries(entries + more, pinned or today)
