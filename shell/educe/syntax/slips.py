"""Refuses digits that the grammar reads as numbers, but that their author may mean as something else.

`2024-4-6` is a subtraction to the grammar, and `555-1234` is -679. Spaces round the signs always make it
arithmetic, and quotes always make it text.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from itertools import pairwise

from educe.errors import Error, Span
from educe.syntax import nodes as s

_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}(\.\d+)?")
_DIGIT_GROUPS = re.compile(r"(?<![\w.])\d++(?>[-−/]\d++)++(?!\w|\.\d)")
_SIGN = re.compile(r"[-−/]")
_YEAR = re.compile(r"(?:19|20)\d\d")
_LEADING_ZERO = re.compile(r"0\d+")


def refuse_thousands(items: Sequence[s.Expression]) -> None:
    """In `sale(a, 1,250)` the comma without a space may be meant as part of a number."""
    for left, right in pairwise(items):
        if right.span.start - left.span.end != 1:
            continue
        source = left.span.source
        found = _THOUSANDS.search(source.text, max(left.span.start, left.span.end - 4), right.span.end)
        if (
            found
            and found.end() == right.span.end
            and re.search(r",\s", items[0].span.to(items[-1].span).text)
        ):
            raise Error(
                f"`{found[0]}` could be one number or two",
                Span(source, *found.span()),
                f"write `{found[0].replace(',', '_')}` for one, or `{found[0].replace(',', ', ')}` for two",
                code="ambiguous-number",
            )


def refuse_date_or_code(node: s.Arithmetic) -> None:
    """Whole numbers joined without spaces, in the shape of a date, a phone number or a code."""
    for left, right in pairwise(node.operands):
        if right.span.start - left.span.end == 1 and type(left) is type(right) is s.Literal:
            break
    else:
        return
    source = node.span.source
    numbers = {part.span.end for part in node.operands if type(part) is s.Literal}
    for found in _DIGIT_GROUPS.finditer(source.text, node.span.start, node.span.end):
        groups, span = _SIGN.split(found[0]), Span(source, *found.span())
        if not {span.start + len(groups[0]), span.end} <= numbers:  # as in `x*555-1234`
            continue
        if _looks_like_date(groups, slashes="/" in found[0]):
            raise Error(
                f"`{span.text}` looks like a date, but reads as arithmetic",
                span,
                f"write {date_spellings(groups) or 'a date as year-month-day'}, or `{_spaced(span)}` to calculate",
                code="ambiguous-date",
            )
        if any(map(_LEADING_ZERO.match, groups)) or "/" not in found[0] and _looks_like_code(groups):
            raise _code_or_arithmetic(span)


def refuse_hyphenated(node: s.Arithmetic) -> None:
    """As an argument or in a list, even `12-3` is more likely a code or a range than a subtraction."""
    if _DIGIT_GROUPS.fullmatch(node.span.text) and "/" not in node.span.text:
        raise _code_or_arithmetic(node.span)


def refuse_leading_zero(node: s.Expression) -> None:
    span = node.span
    if _LEADING_ZERO.fullmatch(span.source.text, span.start, span.end) and type(node) is s.Literal:
        raise Error(
            f"`{span.text}` reads as the number {node.value}, without its leading zero",
            span,
            f'write `"{span.text}"` for a code, or `{node.value}` for the number',
            code="ambiguous-code",
        )


def _looks_like_date(groups: list[str], slashes: bool) -> bool:
    match [len(group) for group in groups]:
        case [4, 1 | 2, 1 | 2]:
            year = groups[0]
        case [1 | 2, 1 | 2, 4]:
            year = groups[2]
        case [1 | 2, 1 | 2, 2]:
            return bool(date_spellings(groups))
        case _:
            return False
    return bool(_YEAR.match(year) or not slashes and year[2:] != "00" and date_spellings(groups))


def _looks_like_code(groups: list[str]) -> bool:
    """People who subtract seldom go below zero, or take long numbers from each other unless they are round."""
    first, *rest = map(int, groups)
    lengths = [len(group) for group in groups]
    if first < sum(rest):
        return min(lengths) >= 2 or max(lengths[1:]) >= 3
    if len(groups) == 2 and all(map(_YEAR.fullmatch, groups)):
        return False
    return sum(lengths) >= 7 and any(len(group) >= 3 and group[-1] != "0" for group in groups[1:])


def date_spellings(groups: Sequence[str]) -> str:
    """How to write each date that three groups of digits could mean; empty if they mean none."""
    first, second, third = groups
    if len(first) == 4:
        orders = [(first, second, third)]
    else:
        year = third if len(third) == 4 else ("19" if third >= "69" else "20") + third
        orders = [(year, second, first), (year, first, second)]
    dates = []
    for order in orders:
        with suppress(ValueError):
            dates.append(f"`{date(*map(int, order))}`")
    return " or ".join(dict.fromkeys(dates))


def _spaced(span: Span) -> str:
    return _SIGN.sub(r" \g<0> ", span.text)


def _code_or_arithmetic(span: Span) -> Error:
    return Error(
        f"`{span.text}` could be a code or a calculation",
        span,
        f'write `"{span.text}"` for the text, or `{_spaced(span)}` to calculate',
        code="ambiguous-code",
    )
