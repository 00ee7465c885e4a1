"""Writes the members of lists as a test or `--given` takes them: `child(name: "Sam", born: 2020-03-01)`."""

from __future__ import annotations

from collections.abc import Mapping

from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.members import Members
from educe.types import type_of
from educe.types.values import (
    NOTHING,
    UNKNOWN,
    List,
    Row,
    Structure,
    Value,
    make_list,
    quote,
    spell,
    spell_name,
)

_Instance = tuple[Attribute, Row]
_Parts = tuple[tuple[Value, float], ...]


class WrittenMembers:
    """Written members are numbered from 1, so one that came after a removed member gets another number."""

    def __init__(self, program: p.Program, answers: Mapping[_Instance, _Parts]) -> None:
        self._answers = dict(answers)
        self._numbered: dict[Value, Structure] = {}
        outermost = (members for members in program.lists.values() if members.owner is None)
        self.calls = [call for members in outermost for call in self._calls(members, ())]
        self.rest = {
            (attribute, tuple(map(self.renumbered, key))): parts
            for (attribute, key), parts in self._answers.items()
        }
        """The answers that stand on their own: all others, and those of a member that are uncertain or blank."""

    def renumbered(self, value: Value) -> Value:
        if type(value) is List:
            return make_list(map(self.renumbered, value))
        return self._numbered.get(value, value)

    def _calls(self, members: Members, key: Row) -> list[str]:
        parts = self._answers.get((members.attribute, key), ())
        listed = [value for value, _ in parts if members.holds(value)]
        if listed:
            del self._answers[members.attribute, key]
            if len(parts) > len(listed):  # the list is still open
                self._answers[members.attribute, key] = ((UNKNOWN, 1),)
        for number, member in enumerate(listed, 1):
            self._numbered[member] = members.member(tuple(map(self.renumbered, key)), number)
        return [self._call(members, member) for member in listed]

    def _call(self, members: Members, member: Structure) -> str:
        arguments = []
        for field in members.fields.values():
            if text := _plain(field.attribute, self._answers.get((field.attribute, (member,)), ())):
                arguments.append(f"{spell_name(field.attribute.name)}: {text}")
                del self._answers[field.attribute, (member,)]
        for inner in members.lists.values():
            empty = self._answers.get((inner.attribute, (member,))) == ((NOTHING, 1),)
            if empty:
                del self._answers[inner.attribute, (member,)]
            if (calls := self._calls(inner, (member,))) or empty:
                arguments.append(f"{spell_name(inner.name)}: [{', '.join(calls)}]")
        return f"{spell_name(members.name)}({', '.join(arguments)})"


def _plain(attribute: Attribute, parts: _Parts) -> str | None:
    """An answer as the value of a field, unless it is blank or uncertain."""
    if not parts or any(value is UNKNOWN or value is NOTHING or abs(cf) != 1 for value, cf in parts):
        return None
    if not attribute.valued:
        return "yes" if parts[0][1] > 0 else "no"
    if any(cf < 0 for _, cf in parts):
        return None
    free_text = not attribute.domain.choices
    values = [quote(value) if free_text and type_of(value).textual else spell(value) for value, _ in parts]
    return f"[{', '.join(values)}]" if attribute.kind is Kind.MULTI else values[0]
