"""What a spreadsheet's number format makes of a number that is really a code: 501 shown as `00501`."""

from __future__ import annotations

import operator
import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]|.', re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_DIGITS = ("0", "#", "?")
_OF_AMOUNTS = frozenset(",%Ee@")
"""Thousands separators, percentages and exponents belong to amounts. They are no part of a code."""


class _Section(NamedTuple):
    """One of the parts between the semicolons of a format. Its tokens are digit placeholders and literals."""

    condition: re.Match[str] | None
    whole: list[str]
    fraction: list[str]
    plain: bool
    """It has digits, and none of the marks of an amount."""

    def applies_to(self, number: float) -> bool:
        return not self.condition or _COMPARISONS[self.condition[1]](number, float(self.condition[2]))


@lru_cache(maxsize=256)
def _sections(pattern: str) -> list[_Section]:
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(pattern):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    return list(map(_section, parts))


def _section(tokens: list[str]) -> _Section:
    condition = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
    ratio = "/" in tokens and "?" in tokens
    plain = any(token in _DIGITS for token in tokens) and _OF_AMOUNTS.isdisjoint(tokens) and not ratio
    shown = [token for token in tokens if token[0] not in "[_*"]  # not colours, locales or padding
    point = shown.index(".") if shown.count(".") == 1 else len(shown)
    return _Section(condition, shown[:point], shown[point + 1 :], plain)


def is_percentage(pattern: str) -> bool:
    return any("%" in section.whole + section.fraction for section in _sections(pattern))


def is_code(pattern: str) -> bool:
    """Whether it pads with zeros or puts dashes between digits, as formats of postcodes and telephones do."""
    first = _sections(pattern)[0]
    written = "".join(map(_literal, first.whole))
    return first.plain and (first.whole.count("0") > 1 or bool(re.search("[0#]-[0#]", written)))


def has_fixed_decimals(pattern: str) -> bool:
    first = _sections(pattern)[0]
    return first.plain and "0" in first.fraction


def shown(number: float, pattern: str) -> str | None:
    """The text that the format gives. None if it is that of an amount, or if it would hide a digit."""
    section = next((section for section in _sections(pattern) if section.applies_to(number)), None)
    if not (section and section.plain and 0 <= number < 1e15):
        return None
    whole, _, fraction = f"{Decimal(repr(number)):f}".partition(".")
    before, after = list(whole.lstrip("0")), list(fraction.rstrip("0"))
    places = [i for i, token in enumerate(section.whole) if token in _DIGITS]
    if not places or len(after) > sum(token in _DIGITS for token in section.fraction):
        return None
    left = [_filled(token, before) for token in reversed(section.whole)][::-1]
    left[places[0]] = "".join(before) + left[places[0]]  # the first placeholder takes all further digits
    after.reverse()
    right = [_filled(token, after) for token in section.fraction]
    return "".join([*left, "." * bool(right), *right]).strip() or None


def _filled(token: str, digits: list[str]) -> str:
    """A placeholder takes the last of the digits."""
    if token not in _DIGITS:
        return _literal(token)
    return digits.pop() if digits else "0" * (token == "0")


def _literal(token: str) -> str:
    return token[1:-1] if token[0] == '"' else token[-1]
