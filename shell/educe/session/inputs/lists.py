"""Text that lists the values of a multi-valued input. It reads the same when typed, in a cell and in a case."""

from __future__ import annotations

import re
from contextlib import suppress

from educe.errors import AnswerError
from educe.ir.attributes import Attribute
from educe.messages import answers as m
from educe.types.notation import UNSETTLED, Notation
from educe.types.words import fold

_QUOTED = re.compile(r'"([^"]*)"')
_PIECES = {mark: re.compile(rf'\s*("[^"]*"(?=\s*(?:[{mark}]|$))|[^{mark}]+)') for mark in ";,"}
_GROUPED = re.compile(r"\D*\d+(?:[, ]\d+)+\D*")
_UNKNOWN_WORDS = ("unknown", "don't_know", "dont_know", "i_don't_know", "not_sure", "skip")


def is_choice(attribute: Attribute, text: str) -> bool:
    domain = attribute.domain
    return fold(text) in domain.choices or any(fold(label) == fold(text) for label in domain.labels.values())


def says_unknown(text: str) -> bool:
    return fold(text.replace("’", "'")) in _UNKNOWN_WORDS


def says_none(text: str) -> bool:
    return fold(text) in ("none", "nothing")


def unquoted(piece: str) -> str | None:
    """What stands between quotes is one value, just as it is written."""
    found = _QUOTED.fullmatch(piece)
    return found[1] if found else None


def split_values(attribute: Attribute, text: str, notation: Notation = UNSETTLED) -> list[str]:
    """Semicolons separate values. Where there is none commas do, and text with two readings is refused."""
    domain, text = attribute.domain, text.strip()
    if is_choice(attribute, text):
        return [text]
    if domain.choices:
        text = re.sub(r"(\s-?0),(?=\d)", r"\1.", text)  # the comma of `dim 0,8` starts no second choice
        listed = _split(text, ";")
        return [
            each
            for piece in listed
            for each in ([piece] if is_choice(attribute, piece) else _split(piece, ","))
        ]
    if ";" in _QUOTED.sub("", text):
        return _split(text, ";")
    if domain.type.numeric:
        return _numbers(attribute, text, notation)
    if domain.type.temporal:
        with suppress(AnswerError):  # the comma of `Jan 5, 2027`
            domain.read(text, attribute.name, notation)
            return [text]
    elif fold(text) in ("no", "0"):
        raise AnswerError(m.VALUE_OR_NONE(text=text, name=attribute.name), help=m.SAY_NONE(text=text))
    pieces = _split(text, ",")
    if joined := next((p for p in pieces if unquoted(p) is None and re.search(r"(?:^|\s)and\s", p)), None):
        raise AnswerError(
            m.ONE_OR_SEVERAL(text=joined, name=attribute.name), help=m.SEPARATE_TEXTS(text=joined)
        )
    return pieces


def _split(text: str, mark: str) -> list[str]:
    return [piece.strip() for piece in _PIECES[mark].findall(text) if piece.strip()]


def _numbers(attribute: Attribute, text: str, notation: Notation) -> list[str]:
    """A comma with a space after it separates. Any other may group digits, or be a decimal mark."""
    pieces = [piece.strip() for piece in re.split(r",(?:\s|$)", text) if piece.strip()]
    decimal_comma = notation.decimal == "," and text.count(",") == 1
    if len(pieces) == 1 and _GROUPED.fullmatch(pieces[0]) and "cf" not in text and not decimal_comma:
        raise AnswerError(m.ONE_OR_SEVERAL(text=text, name=attribute.name), help=m.SEPARATE_NUMBERS())
    return pieces
