"""The values that an attribute or a field may take, and how values from outside become them."""

from __future__ import annotations

import math
import numbers
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from decimal import Decimal
from enum import Enum
from functools import cache
from typing import Any, TypeAlias

from educe import limits
from educe.errors import AnswerError
from educe.phrases import abridged, suggest
from educe.types.notation import UNSETTLED, Notation, number_readings, read_date, read_number
from educe.types.values import (
    NO,
    UNKNOWN,
    YES,
    Compound,
    Marker,
    Value,
    fold,
    from_float,
    is_number,
    make_list,
    show,
    spell,
    tidy,
    too_large,
)

Words: TypeAlias = Mapping[str, Value]
"""The words of a knowledge base, by their folded form."""

TRUTHS = {"yes": YES, "true": YES, "no": NO, "false": NO}
TYPED_TRUTHS = TRUTHS | {"y": YES, "t": YES, "1": YES, "1.0": YES, "n": NO, "f": NO, "0": NO, "0.0": NO}
BLANKS = frozenset({"unknown", "na", "n/a", "#n/a", "n.a.", "nan", "null", "\\n", "?", "_", "__", "–", "—"})
"""How exports spell an empty cell, folded. Each is a value like any other where the domain admits it."""
_SYMBOLS = {
    "$": ("usd", "dollars", "dollar"),
    "€": ("eur", "euros", "euro"),
    "£": ("gbp", "pounds", "pound"),
    "¥": ("jpy", "yen", "cny", "yuan"),
    "₹": ("inr", "rupees"),
    "%": ("percent", "per_cent"),
}


@dataclass(slots=True)
class Domain:
    sort: str = "any"
    """`yesno`, `word`, `number`, `integer`, `text`, `date`, `time`, or `any` where nothing is declared."""
    choices: dict[str, Value] = field(default_factory=dict)
    """The declared values of a `word` domain, by their folded form."""
    labels: dict[Value, str] = field(default_factory=dict)
    low: Value = None
    high: Value = None
    unit: str | None = None

    @property
    def numeric(self) -> bool:
        return self.sort in ("number", "integer")

    def describe(self) -> str:
        if self.sort == "word":
            return f"one of {abridged([spell(value) for value in self.choices.values()], 12)}"
        text = {
            "yesno": "yes or no",
            "number": "a number",
            "integer": "a whole number",
            "text": "text",
            "date": "a date such as 2027-01-31",
            "time": "a time such as 2027-01-31T09:30",
        }.get(self.sort, "any value")
        if self.low is not None and self.high is not None:
            text += f" from {show(self.low)} to {show(self.high)}"
        elif self.low is not None or self.high is not None:
            text += f" from {show(self.low)}" if self.high is None else f" up to {show(self.high)}"
        return f"{text} ({self.unit})" if self.unit else text

    def admits(self, value: Value) -> bool:
        match self.sort:
            case "any":
                return True
            case "word":
                return value in self.choices.values()
            case "yesno":
                return value is YES or value is NO
            case "text":
                return type(value) in (str, Marker)
            case "number" | "integer":
                fits = type(value) is int or self.sort == "number" and is_number(value)
            case _:
                fits = type(value) is (date if self.sort == "date" else datetime)
        return fits and (self.low is None or value >= self.low) and (self.high is None or value <= self.high)

    def read(self, raw: Any, words: Words, name: str, notation: Notation = UNSETTLED) -> Value:
        """An answer, a cell or a Python value as a value of this domain. `name` is for the error."""
        value = from_python(raw, {} if self.sort not in ("any", "text") else words)
        if value is UNKNOWN or self.sort == "any":
            return value
        if type(value) is str and not value.strip():
            return UNKNOWN
        converted = self._convert(value, words, name, notation)
        if converted is UNKNOWN or self.admits(converted):
            return converted
        close = suggest(show(value), map(show, self.choices.values()))
        if self.sort in ("date", "time") and re.fullmatch(r"\d{5}([.,]\d+)?", show(value)):
            close = "if it is a spreadsheet's serial number, format the column as a date"
        value = converted if is_number(converted) else value
        shown = spell(value)
        raise AnswerError(
            f"{shown[:80]}{'…' * (len(shown) > 80)} does not fit {name}, which takes {self.describe()}",
            help=close,
        )

    def _convert(self, value: Value, words: Words, name: str, notation: Notation) -> Value:
        if self.sort == "text":
            return from_python(show(value), words) if is_number(value) or isinstance(value, date) else value
        key = fold(show(value))
        if key not in self.choices and key not in BLANKS:
            key = bare(key)
        if self.sort == "word":
            if key in self.choices:
                return self.choices[key]
            labelled = [choice for choice, label in self.labels.items() if bare(fold(label)) == key]
            truths = [v for k, v in self.choices.items() if TRUTHS.get(k, UNKNOWN) is TYPED_TRUTHS.get(key)]
            if found := labelled or truths:
                return found[0]
            if type(value) is str and number_readings(value):
                return read_number(value, name, notation.decimal)
        if key in BLANKS:
            return UNKNOWN
        if self.sort == "yesno":
            return TYPED_TRUTHS.get(key, value)
        if self.numeric and type(value) is str:
            return read_number(self.without_unit(value), name, notation.decimal)
        if self.sort in ("date", "time"):
            moment = read_date(value, name, notation.dates) if type(value) is str else value
            if self.sort == "time" and type(moment) is date:
                return datetime.combine(moment, datetime.min.time())
            if self.sort == "date" and type(moment) is datetime and moment.time() == datetime.min.time():
                return moment.date()
            return moment
        return value

    def without_unit(self, text: str) -> str:
        """A number without its declared unit. Where none is declared, a currency sign may stand there."""
        return _unit_pattern(self.unit).sub("", text.strip(), count=1) if len(text) < 200 else text


@cache
def _unit_pattern(unit: str | None) -> re.Pattern[str]:
    spellings = [unit] if unit else [sign for sign in _SYMBOLS if sign != "%"]
    spellings += [sign for sign, names in _SYMBOLS.items() if unit and fold(unit) in names]
    either = "|".join(map(re.escape, spellings))
    return re.compile(rf"(?i)(?:^|(?<=^[-−(]))(?:{either})\s*(?=[-−+.\d])|(?<=\d)\s*(?:{either})(?=\)?$)")


def bare(key: str) -> str:
    """A folded word without full-width letters, quotes or invisible marks around it, or a full stop after it."""
    plain = key if key.isascii() else fold(unicodedata.normalize("NFKC", key))
    return plain.removesuffix(".").strip('"“”„\u200b\ufeff')


def read_word(text: str, words: Words) -> Value:
    return words.get(fold(text)) or unicodedata.normalize("NFC", text)


def is_missing(raw: Any) -> bool:
    """None, NaN, or what pandas has for them."""
    if isinstance(raw, float | Decimal):
        return raw.is_nan() if isinstance(raw, Decimal) else math.isnan(raw)
    return raw is None or type(raw).__name__ in ("NAType", "NaTType")


def from_python(raw: Any, words: Words, depth: int = 0) -> Value:
    """A value of the host program as a value of the language. `None` and NaN are unknown."""
    kind = type(raw)
    if kind is int:
        if raw.bit_length() > 3.33 * limits.DIGITS:
            raise too_large()
        return raw
    if isinstance(raw, str):
        return read_word(str.__str__(raw), words)
    if isinstance(raw, Enum) and not isinstance(raw, int):
        return read_word(raw.value if isinstance(raw.value, str) else raw.name, words)
    if kind is bool:
        return words.get("yes", YES) if raw else words.get("no", NO)
    if is_missing(raw):
        return UNKNOWN
    if isinstance(raw, float | Decimal):
        if isinstance(raw, float) and math.isinf(raw):
            raise AnswerError("infinity is not a number that rules can use")
        return tidy(raw) if isinstance(raw, Decimal) else from_float(float(raw))
    if isinstance(raw, datetime):
        moment = raw.astimezone(UTC) if raw.tzinfo else raw
        return datetime.combine(moment.date(), moment.time())
    if isinstance(raw, date | Compound | Marker):
        return raw
    if isinstance(raw, list | tuple) and depth < limits.VALUE_DEPTH:
        items = [from_python(item, words, depth + 1) for item in raw]
        return UNKNOWN if UNKNOWN in items else make_list(items)
    if isinstance(raw, numbers.Real) and not isinstance(raw, numbers.Integral):
        # A NumPy float32 has a shortest form of its own, which widening it would lose.
        return from_python(float(str(raw) if hasattr(raw, "dtype") else raw), words)
    if kind.__name__ == "UUID":
        return str(raw)
    if isinstance(raw, numbers.Integral):
        return int(raw)
    if getattr(raw, "shape", None) == ():  # a NumPy scalar
        return from_python(raw.item(), words)
    raise AnswerError(
        f"a Python {kind.__name__} is not a value that rules can use",
        help=f"pass text, a number, a bool, a date, None, or a list of these at most {limits.VALUE_DEPTH} deep",
    )
