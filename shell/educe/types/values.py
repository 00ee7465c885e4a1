"""The values of the language, and how they are spelt."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime
from decimal import Context, Decimal
from functools import lru_cache
from operator import itemgetter
from typing import Any, TypeAlias

from educe import limits
from educe.errors import LimitError
from educe.keywords import RESERVED

Value: TypeAlias = Any
"""Text, `int`, `Decimal`, `YES`, `NO`, a date, a time, a `List` or a `Structure`."""
Row: TypeAlias = tuple[Value, ...]


DECIMAL = Context(prec=28, Emax=10**9, Emin=-(10**9))
"""A context of our own, because the host program may have changed the thread's."""


class Marker:
    """A value that equals only itself. Python's `True` would not do, because it equals 1."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> str:
        return self.name.upper()


YES = Marker("yes")
NO = Marker("no")
UNKNOWN = Marker("unknown")
"""Stands in a row for a missing answer or an empty cell: it might be any value."""
NOTHING = Marker("nothing")
"""The answer that an attribute has no value."""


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
            raise LimitError(
                f"a value is nested over {limits.VALUE_DEPTH} deep or has over {limits.VALUE_SIZE:,} parts"
            )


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
        raise TypeError("the rest of a list must be a list")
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
_SEPARATORS = re.compile(r"[\s_-]")
_WORD = re.compile(r"[^\W\d_]\w*")
NUMBERS = frozenset((int, Decimal))
CERTAINTY_WORDS = {"definitely": 1, "almost certainly": 0.8, "probably": 0.6, "maybe": 0.4}


@lru_cache(maxsize=65_536)
def fold(text: str) -> str:
    """The form in which names and words compare: no case, one separator, composed accents."""
    return _SEPARATORS.sub("_", unicodedata.normalize("NFC", text.strip().casefold()))


def picker(indexes: Sequence[int]) -> Callable[[Sequence[Any]], Sequence[Any]]:
    """Like `itemgetter`, but it gives a sequence for one index, or none, too."""
    if len(indexes) > 1:
        return itemgetter(*indexes)
    return itemgetter(slice(indexes[0], indexes[0] + 1) if indexes else slice(0))


def is_number(value: Value) -> bool:
    return type(value) is int or type(value) is Decimal


def tidy(number: Decimal) -> int | Decimal:
    """One form for each number, so that 2.50 is shown as 2.5 and 3.0 as 3."""
    if not number.is_finite() or abs(number.adjusted()) > limits.DIGITS:
        if not number:
            return 0
        raise too_large()
    whole = int(number)
    return whole if whole == number else number.normalize(DECIMAL)


def negative(number: Value) -> Value:
    return number.copy_negate() if type(number) is Decimal else -number


def too_large() -> LimitError:
    return LimitError(f"a number has more than {limits.DIGITS:,} digits")


def from_float(number: float) -> int | Decimal:
    """A float becomes the decimal of its shortest form."""
    if number.is_integer() and abs(number) < 1e15:
        return int(number)
    decimal = Decimal(repr(number))
    return decimal if abs(number) < 1e15 else tidy(decimal)


def show(value: Value) -> str:
    """A value as people read it in a sentence."""
    if type(value) is str:
        return value
    if type(value) is Decimal:
        return (
            f"{value.normalize(DECIMAL):f}" if abs(value.adjusted()) < 20 else f"{value.normalize(DECIMAL):e}"
        )
    if isinstance(value, datetime):
        return value.isoformat(timespec="auto" if value.second or value.microsecond else "minutes")
    if isinstance(value, List):
        return f"[{', '.join(map(spell, value))}]"
    if isinstance(value, Structure):
        return f"{spell_name(value.name)}({', '.join(map(spell, value.arguments))})"
    return str(value)


def quote(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("\t", "\\t")
    return f'"{escaped}"'


def spell(value: Value) -> str:
    """A value as it is written in a knowledge base."""
    if type(value) is str and (not _WORD.fullmatch(value) or value.casefold() in RESERVED):
        return quote(value)
    return show(value)


def spell_name(name: str) -> str:
    return name if _WORD.fullmatch(name) and name.casefold() not in RESERVED else f"'{name}'"


def sort_key(value: Value) -> tuple[int, Any]:
    """A total order on values, for results that must not depend on how they were derived."""
    if is_number(value):
        return 0, value
    if isinstance(value, date):
        return 1, value.isoformat()
    if isinstance(value, List):
        return 3, [sort_key(item) for item in value]
    return 2, show(value)


def to_python(value: Value) -> Any:
    """A value as the host program sees it."""
    kind = type(value)
    if kind is Marker:
        return True if value is YES else False if value is NO else None
    if kind is List:
        return tuple(map(to_python, value))
    return tidy(value) if kind is Decimal else value


def to_json(value: Value) -> Any:
    if isinstance(value, List | tuple):
        return [to_json(item) for item in value]
    value = to_python(value)
    if type(value) is Decimal:
        return float(value)
    return show(value) if isinstance(value, date | Structure) else value
