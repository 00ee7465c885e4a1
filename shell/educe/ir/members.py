"""The lists that `ask each` declares, and their members.

A list is an asked attribute with several values, and each value is a member: `child(2)`, or in a list that has
an owner `job(adult(1), 2)`. A member is known by its number alone, so two with equal fields stay two.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from educe.errors import Span
from educe.ir.attributes import Attribute
from educe.ir.nodes import Term
from educe.types.domains import Domain
from educe.types.values import Row, Structure, Value


@dataclass(eq=False, slots=True)
class Field:
    """An input with one argument, as one list declares it. Lists may share the attribute, and word it apart."""

    attribute: Attribute
    domain: Domain
    """What this list allows. The attribute's own domain takes in that of every list."""
    question: str
    help: str | None
    span: Span
    prompt: Term | None = None


@dataclass(eq=False, slots=True, repr=False)
class Members:
    """One list. `Program.lists` has them all."""

    attribute: Attribute
    key: str
    """The folded name, which is also the name of its members' structures."""
    owner: Members | None = None
    fields: dict[str, Field] = field(default_factory=dict)
    """By folded name, in the order of declaration."""
    lists: dict[str, Members] = field(default_factory=dict)
    """The lists that each of its members has."""
    prompt: Term | None = None
    """The first question. Like `more`, it may show the owners."""
    more: Term | None = None
    called: Term | None = None

    def __repr__(self) -> str:
        return self.name

    @property
    def name(self) -> str:
        return self.attribute.name

    @property
    def variables(self) -> tuple[str, ...]:
        """What its texts call a member, and then each owner of that: `?job`, `?adult`."""
        return (f"?{self.key}", *(self.owner.variables if self.owner else ()))

    @property
    def texts(self) -> list[Term]:
        prompts = (field.prompt for field in self.fields.values())
        return [text for text in (self.prompt, self.more, self.called, *prompts) if text]

    def member(self, key: Row, number: int) -> Structure:
        """`key` holds the owner, if the list has one."""
        return Structure(self.key, (*key, number))

    def holds(self, value: Value) -> bool:
        """Whether the value has the form of a member of this list."""
        if type(value) is not Structure or value.name != self.key:
            return False
        *key, number = value.arguments or (None,)
        owned = len(key) == 1 and self.owner.holds(key[0]) if self.owner else not key
        return owned and type(number) is int and number > 0

    def bindings(self, member: Structure) -> dict[str, Value]:
        """The variables of `called` and of the fields' questions."""
        return {f"?{self.key}": member, **self.owner_bindings(member.arguments[:-1])}

    def owner_bindings(self, key: Row) -> dict[str, Value]:
        """The variables of the first question and of `more`. A rule may ask them of what is no member."""
        if self.owner is None:
            return {}
        return self.owner.bindings(key[0]) if self.owner.holds(key[0]) else {self.owner.variables[0]: key[0]}


def list_of(lists: Mapping[str, Members], value: Value) -> Members | None:
    """The list of which the value is a member."""
    members = lists.get(value.name) if type(value) is Structure else None
    return members if members and members.holds(value) else None
