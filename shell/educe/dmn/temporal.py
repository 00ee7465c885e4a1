"""FEEL's literals of dates, times and durations."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date, datetime, time
from fractions import Fraction

from educe.dmn.faults import invalid, unsupported
from educe.dmn.values import Kind, Scalar, constant

CLOCK = r"([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]"
_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
_ZONE = re.compile(r"(?::\d\d|\.\d+)(?:[Zz]|[-+]\d\d:\d\d|@.+)$")
_MONTHS = re.compile(r"(-?)P(?=\d)(?:(\d{1,9})Y)?(?:(\d{1,9})M)?")
_DAYS = re.compile(
    r"(-?)P(?=.)(?:(\d{1,9})D)?(?:T(?=.)(?:(\d{1,9})H)?(?:(\d{1,9})M)?(?:(\d{1,9}(?:\.\d{1,6})?)S)?)?"
)


def read_temporal(text: str, *kinds: Kind) -> Scalar:
    """The constant that the text spells. If `kinds` are given, it must be of one of them."""
    if _ZONE.search(text):
        raise unsupported(f"time zones, as in `{text}`", "write the time without its zone")
    if kinds == (Kind.MOMENT,) and re.fullmatch(_DATE, text):
        text += "T00:00:00"
    with suppress(ValueError):
        if (found := _read(text)) and (not kinds or found.kind in kinds):
            return found
    wanted = " or ".join(kind.value for kind in kinds) or "a date, a time or a duration"
    raise invalid(
        f"`{text}` is not {wanted} that educe can hold", "write 2027-01-31T09:30:00, P1Y2M or P1DT2H"
    )


def _read(text: str) -> Scalar | None:
    if re.fullmatch(_DATE, text):
        return constant(Kind.DATE, date.fromisoformat(text))
    if re.fullmatch(rf"{_DATE}T{CLOCK}(\.[0-9]{{1,6}})?", text):
        return constant(Kind.MOMENT, datetime.fromisoformat(text))
    if re.fullmatch(CLOCK, text):
        return constant(Kind.CLOCK, time.fromisoformat(text).isoformat())
    if found := _MONTHS.fullmatch(text):
        return _duration(Kind.MONTHS, found, (Fraction(12), Fraction(1)))
    if found := _DAYS.fullmatch(text):
        return _duration(Kind.DAYS, found, tuple(Fraction(1, parts) for parts in (1, 24, 1440, 86_400)))
    return None


def _duration(kind: Kind, found: re.Match[str], sizes: tuple[Fraction, ...]) -> Scalar:
    sign, *counts = found.groups()
    length = sum(Fraction(count or 0) * size for count, size in zip(counts, sizes, strict=True))
    return constant(kind, -length if sign else length)
