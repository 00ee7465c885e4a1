"""The answer to an `ask each`: its members, and how they are read from the host's objects.

The answer names each member. It ends with `AWAITING` while the question whether there is another is still to be
asked, and with `NO_ANSWER` if that was answered with `unknown`. Either way the list is open, and its count unknown.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import Any

from educe.errors import AnswerError, Error
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.members import Field, Members, list_of
from educe.messages import COMMAS
from educe.messages import answers as m
from educe.phrases import suggestion
from educe.session.inputs.answers import NO_ANSWER, NO_VALUE, Given, Parts, read_answer
from educe.session.inputs.lists import says_none, says_unknown
from educe.session.inputs.objects import as_mapping, flattened, records
from educe.types.host import is_missing
from educe.types.values import NOTHING, UNKNOWN, Row, Structure
from educe.types.words import fold

MOST_MEMBERS = 100_000
"""Of one list."""
AWAITING: Parts = ((UNKNOWN, 0),)
CLOSED: Parts = ()
Fault = tuple[str, Error]
"""What is wrong, and where."""


def list_named(program: p.Program, attribute: Attribute) -> Members | None:
    return program.lists.get(fold(attribute.name)) if attribute.kind is Kind.MULTI else None


def list_answer(attribute: Attribute, key: Row, members: Sequence[Structure], end: Parts) -> Given:
    if len(members) > MOST_MEMBERS:
        raise AnswerError(m.TOO_MANY_MEMBERS(path=attribute.instance(key), most=MOST_MEMBERS))
    return Given(attribute, key, (*[(member, 1) for member in members], *end) or NO_VALUE)


def members_of(given: Given | None) -> list[Structure]:
    return (
        [value for value, _ in given.parts if value is not UNKNOWN and value is not NOTHING] if given else []
    )


def end_of(given: Given | None) -> Parts:
    """A list that has no answer is awaiting one."""
    if given is None:
        return AWAITING
    return given.parts[-1:] if given.parts[-1][0] is UNKNOWN else CLOSED


def is_awaiting(given: Given | None) -> bool:
    return end_of(given) == AWAITING


@lru_cache(maxsize=1024)
def declared(field: Field) -> Attribute:
    """Its attribute, with the domain that its own list gives it. It is for reading and wording only."""
    shared = field.attribute.domain
    return replace(field.attribute, domain=replace(field.domain, locale=shared.locale, words=shared.words))


def field_of(program: p.Program, attribute: Attribute, key: Row) -> Field | None:
    members = list_of(program.lists, key[0]) if len(key) == 1 else None
    return members.fields.get(fold(attribute.name)) if members else None


def is_stray(program: p.Program, attribute: Attribute, key: Row) -> bool:
    """Whether it is a field of some list, or a list within one, and the key is no member that has it."""
    name = fold(attribute.name)
    having = [
        members for members in program.lists.values() if name in members.fields or name in members.lists
    ]
    return bool(having) and not any(members.holds(key[0]) for members in having)


def read_members(
    members: Members, key: Row, raw: Any, path: str | None = None, faults: list[Fault] | None = None
) -> list[Given]:
    """The answers of a whole list: first the list, then the fields of each member. They count from 1.

    With `faults`, those of its members are noted there, and not raised.
    """
    attribute = members.attribute
    path = path or attribute.instance(key)
    if type(raw) is not list:
        if is_missing(raw) or isinstance(raw, str) and (says_unknown(raw) or not raw.strip()):
            return [Given(attribute, key, NO_ANSWER)]
        if raw is False or isinstance(raw, str) and (says_none(raw) or fold(raw) == "no"):
            return [Given(attribute, key, NO_VALUE)]
        if isinstance(raw, str | bytes) or not isinstance(raw, Iterable) or as_mapping(raw) is not None:
            raise AnswerError(m.NOT_A_LIST(path=path), help=m.WRITE_MEMBERS(fields=COMMAS(_names(members))))
        raw = list(islice(records(raw), MOST_MEMBERS + 1))
    if len(raw) > MOST_MEMBERS:
        raise AnswerError(m.TOO_MANY_MEMBERS(path=path, most=MOST_MEMBERS))
    made = [members.member(key, number) for number in range(1, len(raw) + 1)]
    found = [list_answer(attribute, key, made, CLOSED)]
    for member, fields in zip(made, raw, strict=True):
        found += read_fields(members, member, fields, f"{path}[{member.arguments[-1]}]", faults)
    return found


def read_fields(
    members: Members, member: Structure, raw: Any, path: str, faults: list[Fault] | None = None
) -> list[Given]:
    fields = as_mapping(raw)
    if fields is None:
        mend = m.ITS_FIELDS(fields=COMMAS(_names(members)))
        return _note(faults, path, AnswerError(m.NOT_A_MEMBER(path=path), help=mend))
    found: list[Given] = []
    for name, value in flattened(fields, lambda name: _has(members, name), members.fields):
        try:
            found += _read_field(members, member, str(name), value, f"{path}.{name}", faults)
        except AnswerError as error:
            _note(faults, f"{path}.{name}", error)
    return found


def _read_field(
    members: Members, member: Structure, name: str, raw: Any, path: str, faults: list[Fault] | None
) -> list[Given]:
    if nested := members.lists.get(fold(name)):
        return read_members(nested, (member,), raw, path, faults)
    if not (field := members.fields.get(fold(name))):
        mend = suggestion(name, _names(members)) or m.ITS_FIELDS(fields=COMMAS(_names(members)))
        raise AnswerError(m.NO_SUCH_MEMBER_FIELD(path=path, name=members.name), help=mend)
    try:
        return [Given(field.attribute, (member,), read_answer(declared(field), raw))]
    except AnswerError as error:
        raise AnswerError(m.AT_PATH(path=path, cause=error.cause), help=error.mend, code=error.code) from None


def _note(faults: list[Fault] | None, path: str, error: AnswerError) -> list[Given]:
    if faults is None:
        raise error
    faults.append((path, error))
    return []


def _has(members: Members, name: Any) -> bool:
    return fold(str(name)) in members.fields or fold(str(name)) in members.lists


def _names(members: Members) -> list[str]:
    return [
        *(field.attribute.name for field in members.fields.values()),
        *(each.name for each in members.lists.values()),
    ]
