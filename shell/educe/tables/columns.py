"""How the cells of a column become values."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from datetime import time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

from educe.errors import AnswerError, Error
from educe.types import TEXT
from educe.types.arithmetic import tidy
from educe.types.domains import Domain
from educe.types.host import from_python
from educe.types.notation import NUMBER, UNSETTLED, Notation, date_readings, plain_number
from educe.types.values import UNKNOWN, YES, Value
from educe.types.words import TRUTHS, TYPED_TRUTHS, Lexicon, fold, read_word

REMEMBERED = 4096
_PLAIN_NUMBER = re.compile(r"(?!-0$)-?(0|[1-9]\d{0,99})(\.\d{0,27}[1-9])?", re.ASCII)
_EXACT = r"(?:0|[1-9]\d{0,7}+)(?>\.\d{1,20}+)?+|[1-9]\d{8,14}+(?>\.\d{1,12}+)?+"
"""Numbers of at most 28 digits, which need no rounding."""
_PLAIN_NUMBERS = re.compile(rf"(?>-?(?:{_EXACT})\n|\n)*+", re.ASCII)
_SHORTEST_NUMBERS = re.compile(r"(?>(?:0|-?[1-9]\d*+)?\n|-?(?:0|[1-9]\d*+)\.\d++(?<!0)\n)*+", re.ASCII)
_PLAIN_DATE = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d)?)?")


def plain_numbers(cells: Sequence[Any]) -> str | None:
    """The cells as lines, if each is empty or a text like `-12.5`. One match is quicker than one for each."""
    try:
        lines = "\n".join(cells) + "\n"
    except TypeError:
        return None
    return lines if _PLAIN_NUMBERS.fullmatch(lines) and lines.count("\n") == len(cells) else None


def takes_codes(domain: Domain) -> bool:
    """Whether its values are declared to be text or listed words, so that `007` is not `7`."""
    return bool(domain.choices) or domain.type.textual and not domain.type.untyped


def _padded(number: Decimal) -> str | None:
    """The digits of a number like JSON's `1.10`, which as a code is not `1.1`."""
    digits = str(number)
    return digits if re.fullmatch(r"\d+\.\d*[1-9]0+", digits) else None


class Column(dict[Any, Value]):
    """Reads the cells of one column: `column[cell]`. It remembers texts, because most recur."""

    def __init__(
        self,
        name: str,
        position: int,
        domain: Domain,
        words: Lexicon,
        notation: Notation = UNSETTLED,
        untyped: bool = False,
        lenient: bool = False,
    ) -> None:
        self.name = name
        self.position = position
        self.domain = domain
        """As declared, or as inferred from all cells."""
        self.words = words
        self.notation = notation
        self.untyped = untyped
        """The field has no declared type, so its values are whatever they would be in a rule."""
        self.lenient = lenient
        """The type comes from the field's joins, so a cell that does not fit it is kept, and not refused."""
        self.respelt = False
        """Whether some cell of an untyped column is read as a number that is written otherwise, as `1.10` is."""
        self.bounded = domain.low is not None or domain.high is not None or bool(domain.currency)
        """Whether some numbers do not fit it, so that each must be checked."""

    def __missing__(self, cell: Any) -> Value:
        if type(cell) is not str:
            short = type(cell) is int and self.domain.numeric and not self.bounded and cell.bit_length() < 64
            return cell if short else self.read(cell)
        domain = self.domain
        value = (
            plain_number(cell, not domain.type.discrete, self.notation.decimal) if domain.numeric else None
        )
        if value is None or self.bounded and not domain.admits(value):
            value = self.read(cell)
        if len(self) < (REMEMBERED if domain.numeric else 16 * REMEMBERED):
            self[cell] = value
        return value

    def plain(self, cells: Sequence[Any]) -> bool:
        """Whether the cells are all empty or numbers that fit, written as Python writes them."""
        if not self.domain.numeric or self.bounded or self.notation.decimal == "comma":
            return False
        lines = plain_numbers(cells)
        return lines is not None and not (self.domain.type.discrete and "." in lines)

    def many(self, cells: Sequence[Any]) -> list[Value]:
        if self.plain(cells):  # numbers seldom recur, so they are not looked up
            short = (cell.rstrip("0").rstrip(".") if "." in cell else cell for cell in cells)
            return [Decimal(cell) if "." in cell else int(cell) if cell else UNKNOWN for cell in short]
        try:
            return list(map(self.__getitem__, cells))
        except TypeError:  # a list among them cannot be remembered
            return [self[cell] if type(cell) is str else self.read(cell) for cell in cells]

    def with_numerals(self, texts: Collection[str]) -> Column:
        """The reader for an untyped column of these numbers. They are codes if two, like 1.10 and 1.1, would merge."""
        lines = "\n".join(texts) + "\n"
        self.respelt = not _SHORTEST_NUMBERS.fullmatch(lines)
        if not self.respelt:
            return self
        if self.notation.decimal != "comma" and _PLAIN_NUMBERS.fullmatch(lines) and "-0" not in lines:
            # They differ from their shortest forms only by zeros at the end, so no cell need be read.
            numbers = [text.rstrip("0").rstrip(".") if "." in text else text for text in texts]
        else:
            values = map(self.attempt, set(map(str.strip, texts)))
            numbers = [value for value in values if value is not UNKNOWN]
        return self.as_codes() if len(set(numbers)) < len(numbers) else self

    def is_numeral_kept_as_text(self, cell: Any) -> bool:
        value = self.attempt(cell)
        return isinstance(value, str) and bool(NUMBER.fullmatch(value))

    def as_codes(self) -> Column:
        """The same column, read so that cells that differ stay different."""
        return Column(
            self.name,
            self.position,
            Domain(TEXT, words=dict(self.words)),
            self.words,
            self.notation,
            untyped=True,
        )

    def read(self, cell: Any) -> Value:
        if type(cell) is Decimal and takes_codes(self.domain) and (digits := _padded(cell)):
            cell = digits
        if isinstance(cell, str | time | timedelta | UUID):  # the language has no type for the last three
            cell = str(cell).strip()
        if self.untyped and not self.domain.type.ordered:
            return self._guess(cell)
        try:
            return self.domain.read(cell, self.name, self.notation)
        except AnswerError:
            if not self.lenient:
                raise
            return self._guess(cell)

    def attempt(self, cell: Any) -> Any:
        """The value of a cell. A bad cell is given back as it is, so that only its own row fails, later."""
        try:
            return self[cell]
        except (Error, TypeError):
            return cell

    def _guess(self, cell: Any) -> Value:
        """In a mixed column `12` is the number that it is in other tables and in rules, and `007` is text."""
        if type(cell) is not str:
            return from_python(cell, self.words)
        if not cell:
            return UNKNOWN
        if _PLAIN_NUMBER.fullmatch(cell):
            return tidy(Decimal(cell))
        if _PLAIN_DATE.fullmatch(cell) and (moments := date_readings(cell, self.name)):
            return moments["dmy"]
        key = fold(cell)
        if key not in self.words and (self.domain.type.boolean or key in TRUTHS and cell != "NO"):
            return from_python(TYPED_TRUTHS[key] is YES if key in TYPED_TRUTHS else None, self.words)
        return read_word(cell, self.words)
