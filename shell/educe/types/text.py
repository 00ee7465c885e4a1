"""The types whose values are words: `text`, `one of …` and `yesno`."""

from __future__ import annotations

from typing import Any

from educe.messages import values as m
from educe.types.base import Declared, ValueType
from educe.types.markers import NO, NOTHING, UNKNOWN, YES, Marker, Value
from educe.types.notation import Notation, number_readings, read_number
from educe.types.words import BLANKS, TRUTHS, TYPED_TRUTHS, bare, fold, is_word, quote


class TextType(ValueType):
    name = "text"
    family = "text"
    noun = m.TEXT()
    classes = (str,)
    textual = True

    def holds(self, value: Value) -> bool:
        return type(value) in (str, Marker)  # the words `yes` and `no` are markers

    def spell(self, value: Value) -> str:
        text: str = value
        return text if is_word(text) else quote(text)

    def dump(self, value: Value) -> Any:
        return value


class ChoiceType(ValueType):
    """`one of` and `any of`. The declaration lists the values, which may be of any type."""

    name = "word"
    noun = m.TEXT()
    declarable = False
    enumerated = True

    def holds(self, value: Value) -> bool:
        return True

    def convert(self, value: Value, text: str, declared: Declared, name: str, notation: Notation) -> Value:
        key, choices = fold(text), declared.choices
        if key not in choices and key not in BLANKS:
            key = bare(key)
        if key in choices:
            return choices[key]
        labelled = [choice for choice, label in declared.labels.items() if bare(fold(label)) == key]
        truths = [choice for k, choice in choices.items() if TRUTHS.get(k, UNKNOWN) is TYPED_TRUTHS.get(key)]
        if found := labelled or truths:
            return found[0]
        if type(value) is str and number_readings(value):
            return read_number(value, name, notation.decimal)
        return value


class YesNoType(ValueType):
    name = "yesno"
    family = "yesno"
    noun = m.YESNO()
    classes = (Marker,)
    enumerated = boolean = True

    def holds(self, value: Value) -> bool:
        return value is YES or value is NO

    def convert(self, value: Value, text: str, declared: Declared, name: str, notation: Notation) -> Value:
        return TYPED_TRUTHS.get(bare(fold(text)), value)

    def to_python(self, value: Value) -> bool | None:
        return True if value is YES else False if value is NO else None

    def to_json(self, value: Value) -> bool | None:
        return self.to_python(value)

    def dump(self, value: Value) -> Any:
        return {"nothing": True} if value is NOTHING else self.to_python(value)

    def samples(self, low: Value, high: Value, near: Value) -> list[Value]:
        return [YES, NO]


TEXT, WORD, YESNO = TextType(), ChoiceType(), YesNoType()
