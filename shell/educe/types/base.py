"""What a value type is: the one place that knows how to read, show, order, serialise and sample its values."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Protocol

from educe.messages import Message, Words
from educe.types.arithmetic import Number
from educe.types.locales import Locale
from educe.types.markers import Value
from educe.types.notation import Notation


class Declared(Protocol):
    """What a declaration adds to its type."""

    @property
    def choices(self) -> Mapping[str, Value]: ...
    @property
    def labels(self) -> Mapping[Value, str]: ...
    @property
    def unit(self) -> str | None: ...


class ValueType(ABC):
    """Values stay native Python objects; a type is what is known about them. There is one instance of each."""

    name: ClassVar[str]
    """As a declaration spells it."""
    noun: ClassVar[Message]
    example: ClassVar[str | None] = None
    classes: ClassVar[tuple[type, ...]] = ()
    """The Python classes whose instances it shows and serialises. Each class has one such owner."""
    declarable: ClassVar[bool] = True
    family: ClassVar[str | None] = None
    """Values compare only within a family, which is named after its chief type. None says nothing of them."""

    untyped: ClassVar[bool] = False
    numeric: ClassVar[bool] = False
    monetary: ClassVar[bool] = False
    """Its unit is a currency, which `display` shows, and to which a concluded value is rounded."""
    temporal: ClassVar[bool] = False
    textual: ClassVar[bool] = False
    """Any text may be a value, so typed text is never taken apart, and may spell a word."""
    enumerated: ClassVar[bool] = False
    """Its values can be offered as a menu."""
    boolean: ClassVar[bool] = False
    ordered: ClassVar[bool] = False
    """Its values lie on a line, and a declaration may give it a range."""
    discrete: ClassVar[bool] = False
    """No value lies between two neighbours on that line."""

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> str:
        return self.name.upper()

    # Reading

    @abstractmethod
    def holds(self, value: Value) -> bool:
        """Whether the value is of this type."""

    def fits(self, value: Value, declared: Declared) -> bool:
        """Whether it is of this type as it was declared, as an amount has no more places than its currency."""
        return self.holds(value)

    def unit_fault(self, unit: str | None) -> Words | None:
        """What is wrong with declaring it with this unit, or with none."""
        return None

    def convert(self, value: Value, text: str, declared: Declared, name: str, notation: Notation) -> Value:
        """The value of this type that was meant, or `value` itself. `text` shows it, and `name` is for errors."""
        return value

    def mend(self, text: str) -> Words | None:
        """Advice for a value that does not fit."""
        return None

    def advice(self, value: Value, declared: Declared) -> Words | None:
        """Why a value that was read does not fit."""
        return None

    # Showing and serialising

    def show(self, value: Value) -> str:
        """As people read it in a sentence."""
        return str(value)

    def spell(self, value: Value) -> str:
        """As a knowledge base writes it. Two different values are never spelt alike."""
        return self.show(value)

    def display(self, value: Value, declared: Declared, locale: Locale | None) -> str:
        """As the person who is advised reads it."""
        return self.show(value)

    def exported(self, value: Value, declared: Declared) -> Any:
        """`to_python`, in the form that the declaration gives it."""
        return self.to_python(value)

    def to_python(self, value: Value) -> Any:
        return value

    def to_json(self, value: Value) -> Any:
        return self.show(value)

    def dump(self, value: Value) -> Any:
        """As JSON without loss. What JSON has no form for is an object whose first key is the type's name."""
        return {self.name: self.spell(value)}

    def load(self, dumped: Mapping[str, Any]) -> Value:
        """The inverse of `dump` for such an object. Raises `ValueError`."""
        raise ValueError("this is no value")

    # Ordering and sampling

    def sort_key(self, value: Value) -> tuple[Any, ...]:
        """Its place among values of all types."""
        return 2, self.show(value)

    def orders(self, value: Value) -> bool:
        """Whether the value has a place on this type's line, as 2.5 has among whole numbers."""
        return False

    def position(self, value: Value) -> Number:
        """Its exact place on the line."""
        raise TypeError(f"{self.name} has no order")

    def at(self, position: Number) -> Value:
        """The value at a place on the line, or the nearest one. Raises `ValueError` beyond the line's ends."""
        raise TypeError(f"{self.name} has no order")

    def samples(self, low: Value, high: Value, near: Value) -> list[Value]:
        """A spread of values worth trying. Each argument may be None, and a sample may lie out of range."""
        return []
