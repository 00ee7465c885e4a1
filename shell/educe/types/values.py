"""Values of any type: lists and structures, the register of types, and what each does with a value."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any

from educe import limits
from educe.errors import LimitError
from educe.messages import values as m
from educe.types.arithmetic import (
    DECIMAL,
    NUMBERS,
    Number,
    WrongType,
    from_float,
    is_number,
    negative,
    tidy,
    too_large,
)
from educe.types.base import ValueType
from educe.types.markers import NO, NOTHING, UNKNOWN, YES, Marker, Row, Value
from educe.types.money import MONEY
from educe.types.numbers import INTEGER, NUMBER
from educe.types.temporal import DATE, TIME
from educe.types.text import TEXT, WORD, YESNO
from educe.types.words import CERTAINTY_WORDS, fold, quote, spell_name

__all__ = [
    "CERTAINTY_WORDS", "DECIMAL", "NO", "NOTHING", "NUMBERS", "UNKNOWN", "YES", "Marker", "Row", "Value",
    "fold", "from_float", "is_number", "negative", "quote", "spell_name", "tidy", "too_large",
]  # fmt: skip
"""Passed on, so that the rest of educe finds all that it needs of values here."""


class Compound:
    """Lists and structures keep their hash and measures, so no operation walks them twice."""

    __slots__ = ("depth", "hash", "size")
    depth: int
    hash: int
    size: int

    def __repr__(self) -> str:
        return spell(self)

    def _hold(self, part: Compound) -> None:
        self.depth = max(self.depth, part.depth + 1)
        self.size += part.size
        if self.depth > limits.VALUE_DEPTH or self.size > limits.VALUE_SIZE:
            raise LimitError(m.TOO_MANY_PARTS(depth=limits.VALUE_DEPTH, size=limits.VALUE_SIZE))


class List(Compound):
    """A linked list, so that `[?head | ?tail]` takes it apart and builds it without copying."""

    __slots__ = ("head", "tail")

    def __init__(self, head: Value, tail: List) -> None:
        self.head = head
        self.tail = tail
        self.hash = hash((head, tail.hash))
        self.size = tail.size + 1
        self.depth = tail.depth
        if type(head) in _COMPOUNDS:
            self._hold(head)

    def __hash__(self) -> int:
        return self.hash

    def __eq__(self, other: object) -> bool:
        if type(other) is not List:
            return False
        while self is not other:
            if self.hash != other.hash or self.size != other.size or self.head != other.head:
                return False
            self, other = self.tail, other.tail
        return True

    def __iter__(self) -> Iterator[Value]:
        while self is not EMPTY:
            yield self.head
            self = self.tail

    def __reduce__(self) -> tuple[Any, ...]:
        return make_list, (list(self),)


EMPTY = List.__new__(List)
EMPTY.hash, EMPTY.size, EMPTY.depth = 0, 0, 1


def make_list(items: Iterable[Value], tail: List = EMPTY) -> List:
    if type(tail) is not List:
        raise WrongType(tail, "list")
    for item in reversed(list(items)):
        tail = List(item, tail)
    return tail


class Structure(Compound):
    """A value such as `point(1, 2)`."""

    __slots__ = ("arguments", "name")

    def __init__(self, name: str, arguments: Row) -> None:
        self.name = name
        self.arguments = arguments
        self.hash = hash((name, arguments))
        self.size = len(arguments) + 1
        self.depth = 1
        for argument in arguments:
            if isinstance(argument, Compound):
                self._hold(argument)

    def __hash__(self) -> int:
        return self.hash

    def __eq__(self, other: object) -> bool:
        return (
            type(other) is Structure
            and self.hash == other.hash
            and self.name == other.name
            and self.arguments == other.arguments
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Structure, (self.name, self.arguments)


_COMPOUNDS = frozenset((List, Structure))


class ListType(ValueType):
    name = "list"
    noun = m.LIST()
    classes = (List, tuple)
    declarable = False

    def holds(self, value: Value) -> bool:
        return type(value) is List

    def show(self, value: Value) -> str:
        return f"[{', '.join(map(spell, value))}]"

    def to_python(self, value: Value) -> tuple[Any, ...]:
        return tuple(map(to_python, value))

    def to_json(self, value: Value) -> list[Any]:
        return list(map(to_json, value))

    def dump(self, value: Value) -> list[Any]:
        return list(map(dump, value))

    def sort_key(self, value: Value) -> tuple[int, Any]:
        return 3, list(map(sort_key, value))


class StructureType(ValueType):
    name = "structure"
    noun = m.STRUCTURE()
    classes = (Structure,)
    declarable = False

    def holds(self, value: Value) -> bool:
        return type(value) is Structure

    def show(self, value: Value) -> str:
        return f"{spell_name(value.name)}({', '.join(map(spell, value.arguments))})"

    def sort_key(self, value: Value) -> tuple[Any, ...]:
        """Among words by its name, and then by its arguments, so that `child(2)` comes before `child(10)`."""
        return 2, f"{spell_name(value.name)}(", list(map(sort_key, value.arguments))

    def dump(self, value: Value) -> dict[str, Any]:
        return {"structure": value.name, "arguments": list(map(dump, value.arguments))}

    def load(self, dumped: Mapping[str, Any]) -> Value:
        match dumped:
            case {"structure": str(name), "arguments": list(arguments)}:
                return Structure(name, tuple(map(load, arguments)))
        return super().load(dumped)


class AnyType(ValueType):
    """Where nothing is declared. The numbers among its values lie on a line."""

    name = "any"
    noun = m.ANY()
    declarable = False
    untyped = textual = True

    def holds(self, value: Value) -> bool:
        return True

    def orders(self, value: Value) -> bool:
        return is_number(value)

    def position(self, value: Value) -> Number:
        return NUMBER.position(value)

    def at(self, position: Number) -> Value:
        return NUMBER.at(position)

    def samples(self, low: Value, high: Value, near: Value) -> list[Value]:
        return NUMBER.samples(low, high, near) if is_number(near) else []

    def to_json(self, value: Value) -> Any:
        return value


LIST, STRUCTURE, ANY = ListType(), StructureType(), AnyType()
TYPES = {
    each.name: each for each in (YESNO, NUMBER, INTEGER, MONEY, TEXT, DATE, TIME, WORD, LIST, STRUCTURE, ANY)
}
_OWNERS = {python: each for each in TYPES.values() for python in each.classes}


def type_of(value: Value) -> ValueType:
    """The widest type that holds it. What is no value of the language, such as a float, is `ANY`."""
    return _OWNERS.get(type(value), ANY)


def show(value: Value) -> str:
    """A value as people read it in a sentence. A number has at most 28 significant digits."""
    return value if type(value) is str else type_of(value).show(value)


def spell(value: Value) -> str:
    """A value as it is written in a knowledge base, exactly: a third is `1/3`."""
    return type_of(value).spell(value)


def sort_key(value: Value) -> tuple[Any, ...]:
    """A total order on values, for results that must not depend on how they were derived."""
    return type_of(value).sort_key(value)


def to_python(value: Value) -> Any:
    """A value as the host program sees it."""
    return value if type(value) is str or type(value) is int else type_of(value).to_python(value)


def to_json(value: Value) -> Any:
    """A value, or what `to_python` made of it, for a result in JSON."""
    return type_of(value).to_json(value)


def dump(value: Value) -> Any:
    """A value as JSON from which `load` makes the very same."""
    return type_of(value).dump(value)


def load(dumped: Any) -> Value:
    """Raises `ValueError` for what `dump` never gives."""
    match dumped:
        case str():
            return dumped
        case None | bool():
            return UNKNOWN if dumped is None else YES if dumped else NO
        case int() | float():
            return NUMBER.load({"number": dumped})
        case list():
            return make_list(map(load, dumped))
        case {"nothing": True}:
            return NOTHING
        case dict() if names := dumped.keys() & TYPES.keys():
            return TYPES[min(names)].load(dumped)
    raise ValueError("this is no value")


def picker(indexes: Sequence[int]) -> Callable[[Sequence[Any]], Sequence[Any]]:
    """Like `itemgetter`, but it gives a sequence for one index, or none, too."""
    if len(indexes) > 1:
        return itemgetter(*indexes)
    return itemgetter(slice(indexes[0], indexes[0] + 1) if indexes else slice(0))
