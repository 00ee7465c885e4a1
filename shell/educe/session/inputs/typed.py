"""Answers as people type them at a question."""

from __future__ import annotations

import re
from typing import Any

from educe.errors import AnswerError
from educe.ir.attributes import Attribute, Kind
from educe.ir.lowering.conclusions import CERTAINTIES
from educe.messages import OR
from educe.messages import answers as m
from educe.session.inputs.answers import (
    NO_ANSWER,
    NO_VALUE,
    WITH_CF,
    Parts,
    check_cf,
    checked,
    read_certainty,
    read_part,
)
from educe.session.inputs.lists import is_choice, says_none, says_unknown, split_values, unquoted
from educe.types import type_of
from educe.types.values import YES, Value
from educe.types.words import TYPED_TRUTHS, bare, fold

_LONGEST_FIRST = sorted(CERTAINTIES, key=len, reverse=True)


def read_typed(attribute: Attribute, text: str) -> Parts:
    """An answer as it is typed at a question: also a prefix, a menu number, and certainties in words."""
    text, domain = text.strip(), attribute.domain
    if not text:
        raise AnswerError(m.EMPTY(name=attribute.name, domain=domain.describe()), help=m.SAY_UNKNOWN())
    if is_choice(attribute, text):
        return (read_part(attribute, text, 1, domain.notation),)
    if says_unknown(text):
        return NO_ANSWER
    if attribute.kind is Kind.MULTI and says_none(text):
        return NO_VALUE
    return checked(
        attribute, [_typed_part(attribute, piece) for piece in _pieces(attribute, text)] or NO_ANSWER
    )


def _pieces(attribute: Attribute, text: str) -> list[str]:
    """One for each value that the text names."""
    domain, multi = attribute.domain, attribute.kind is Kind.MULTI
    if multi and domain.choices and re.fullmatch(r"[1-9]\d*(\s+[1-9]\d*)+", text):  # menu numbers
        return text.split()
    if multi or domain.choices:
        return split_values(attribute, text, domain.notation)
    return [re.sub(r"(\s-?0),(?=\d)", r"\1.", text) if domain.type.boolean else text]


def _typed_part(attribute: Attribute, text: str) -> tuple[Value, float]:
    if attribute.kind is Kind.MULTI and (quoted := unquoted(text)) is not None:
        return read_part(attribute, quoted, 1, attribute.domain.notation)
    text, cf = _certainty_after(attribute, text)
    if attribute.domain.type.enumerated and not is_choice(attribute, text):
        if word := next((word for word in _LONGEST_FIRST if text.casefold().startswith(f"{word} ")), None):
            text, cf = text[len(word) :].strip(), CERTAINTIES[word]
        if text.casefold().startswith("not "):
            text, cf = text[len("not ") :].strip(), -cf
        text = _chosen(attribute, text)
    return read_part(attribute, text, cf, attribute.domain.notation)


def _certainty_after(attribute: Attribute, text: str) -> tuple[str, float]:
    """`dim 0.8` as `dim` and 0.8. At a yes/no question a certainty alone means yes."""
    type_ = attribute.domain.type
    found = None if is_choice(attribute, text) else WITH_CF.fullmatch(text)
    if not found:
        return text, 1.0
    if found["word"]:
        meant = bool(found["value"]) or type_.boolean
    elif not found["value"]:
        meant = type_.boolean and not text.isdecimal()  # that is a menu number
    else:
        meant = not type_.textual and _may_be_certainty(attribute, found["value"], found["cf"])
    if not meant:
        return text, 1.0
    return found["value"] or "yes", check_cf(read_certainty(found["cf"]), attribute.name)


def _may_be_certainty(attribute: Attribute, value: str, last: str) -> bool:
    """After a choice any number is meant as one. After a number or a date it may be a part of that: `5 June 24`."""
    if attribute.domain.type.enumerated:
        return True
    if re.fullmatch(r"\d{2,}", last) or abs(read_certainty(last)) > 1:
        return False
    try:
        attribute.domain.read(value, attribute.name, attribute.domain.notation)
    except AnswerError:
        return False
    return True


def read_yes_or_no(text: str) -> bool | None:
    """The answer to whether a list has a member, or another. None for `unknown`."""
    if says_unknown(text.strip()):
        return None
    if (truth := TYPED_TRUTHS.get(bare(fold(text.strip())))) is None:
        raise AnswerError(m.YES_OR_NO(text=text.strip()[:80]), help=m.ONE_AT_A_TIME())
    return truth is YES


def _chosen(attribute: Attribute, text: str) -> Any:
    """The choice that a menu number or a unique prefix stands for."""
    domain = attribute.domain
    choices = list(domain.choices.values()) or ["yes", "no"]
    if is_choice(attribute, text) or not all(type_of(choice).textual for choice in choices):
        return text
    if text.isdecimal() and len(text) < 6 and 1 <= int(text) <= len(choices):
        return choices[int(text) - 1]
    starts = [
        c for c in choices if any(fold(name).startswith(fold(text)) for name in (c, domain.labels.get(c, c)))
    ]
    if len(starts) > 1:
        raise AnswerError(m.AMBIGUOUS_PREFIX(text=text, choices=OR(starts[:8])), help=m.TYPE_MORE())
    return starts[0] if starts else text
