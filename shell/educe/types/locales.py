"""How a locale writes numbers, money and dates, from Babel. It is imported on first use, for start-up time."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal, localcontext
from functools import cache
from typing import TYPE_CHECKING

from educe.types.arithmetic import EXACT

if TYPE_CHECKING:
    import babel

_DIRECTION_MARKS = dict.fromkeys(map(ord, "\u200e\u200f\u061c\u202a\u202b\u202c"))
_CLOCK = re.compile(
    r"(?i)[,\s]*(?<!\d)(\d\d?)(?:[:.]| ?h ?)(\d\d)(?:(?:[:.]| min )(\d\d)(?: s)?)?(\s?[ap]\.?m\.?)?$"
)
_LETTERS = re.compile(r"[^\W\d_]+")


@cache
def _data(tag: str) -> babel.Locale:
    import babel

    return babel.Locale.parse(tag, sep="-")


def plain_text(text: str) -> str:
    """Without the invisible marks of right-to-left writing, and with one ordinary space for any run of spaces."""
    return " ".join(text.translate(_DIRECTION_MARKS).split())


@dataclass(frozen=True, slots=True)
class Locale:
    tag: str
    """As in `en-GB`."""

    @classmethod
    def named(cls, text: str) -> Locale | None:
        """None if Babel knows no such locale."""
        import babel

        tag = text.strip().replace("_", "-")
        if not re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8}){0,3}", tag):
            return None
        try:
            return cls(str(_data(tag)).replace("_", "-"))
        except (ValueError, babel.UnknownLocaleError):
            return None

    # Showing. Babel computes in the thread's decimal context, which is the host's, so it gets educe's own.

    def number(self, number: Decimal, grouped: bool = True) -> str:
        """With all its decimals."""
        from babel.numbers import format_decimal

        with localcontext(EXACT):
            return format_decimal(
                number, locale=_data(self.tag), decimal_quantization=False, group_separator=grouped
            )

    def money(self, amount: Decimal, currency: str) -> str:
        """With the decimals of the currency, or more if the amount has them."""
        from babel.numbers import format_currency

        with localcontext(EXACT):
            return format_currency(amount, currency, locale=_data(self.tag), decimal_quantization=False)

    def day(self, day: date) -> str:
        from babel.dates import format_date

        return format_date(day, "long", _data(self.tag))

    def time(self, moment: datetime) -> str:
        from babel.dates import format_time, get_datetime_format

        locale = _data(self.tag)
        clock = format_time(moment.time(), "medium" if moment.second else "short", locale=locale)
        return (
            str(get_datetime_format("medium", locale)).replace("'", "").format(clock, self.day(moment.date()))
        )

    # Reading

    @property
    def decimal_mark(self) -> str:
        """`point` or `comma`."""
        from babel.numbers import get_decimal_symbol

        return "comma" if get_decimal_symbol(_data(self.tag)) == "," else "point"

    @property
    def date_order(self) -> str | None:
        """`dmy` or `mdy`. None where the year comes first, which settles nothing for `03/04/2027`."""
        fields = re.findall("[dMy]", _data(self.tag).date_formats["short"].pattern)
        return {"d": "dmy", "M": "mdy"}.get(fields[0])

    def currency_marks(self, currency: str) -> list[str]:
        """Its sign and its names."""
        from babel.numbers import get_currency_name, get_currency_symbol

        locale = _data(self.tag)
        return [
            get_currency_symbol(currency, locale),
            *(get_currency_name(currency, n, locale) for n in (1, 2, 5)),
        ]

    def with_month_as_number(self, text: str) -> str:
        """`5. Juni 2024` as `2024-6-5`, with any time of day after it. Other text stays as it is."""
        if len(text) >= 80:
            return text
        clock = _CLOCK.search(plain := plain_text(text).casefold())
        day_part = plain[: clock.start()] if clock else plain
        names, fillers = _months(self.tag)
        for name, month in names:
            before, found, after = day_part.partition(name)
            rest = f"{before} {after}"
            if found and not (name[0].isdigit() and before[-1:].isdigit()):
                numbers = sorted(re.findall(r"\d+", rest), key=len)
                if [len(n) // 4 for n in numbers] == [0, 1] and fillers.issuperset(_LETTERS.findall(rest)):
                    day = f"{numbers[1]}-{month}-{numbers[0]}"
                    if not clock:
                        return day
                    return f"{day} {':'.join(filter(None, clock.group(1, 2, 3)))}{clock[4] or ''}"
        return text


ENGLISH = Locale("en")


@cache
def _months(tag: str) -> tuple[list[tuple[str, int]], set[str]]:
    """Each name of a month with its number, the longest first; and the other words of a date, such as `de`."""
    locale = _data(tag)
    names = {
        plain_text(name).casefold().rstrip("."): month
        for context in ("stand-alone", "format")
        for width in ("abbreviated", "wide")
        for month, name in locale.months[context][width].items()
        if not name.rstrip(".").isdigit()
    }
    literal = re.sub(r"%\(\w+\)s", " ", locale.date_formats["long"].format)
    literal += f" {locale.eras['abbreviated'][1]}"  # Thai names the era
    return sorted(names.items(), key=lambda item: -len(item[0])), set(_LETTERS.findall(literal.casefold()))
