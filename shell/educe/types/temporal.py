"""The types `date` and `time`, and the calendar. A time is compared with a date by its day."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from typing import Any, ClassVar

from educe.messages import Words
from educe.messages import values as m
from educe.types.arithmetic import Number, WrongType, as_number, divide, multiply
from educe.types.base import Declared, ValueType
from educe.types.locales import Locale
from educe.types.markers import Value
from educe.types.notation import Notation, naive, read_date

TEMPORAL = frozenset((date, datetime))
_MICROSECOND = timedelta(microseconds=1)
_SAMPLED_DAYS = (0, 1, 7, 31, 366, 1830, 3660, 7320, 14640, 29280)


class DateType(ValueType):
    name = "date"
    family = "date"
    noun = m.DATE()
    example = "2027-01-31"
    classes: ClassVar[tuple[type, ...]] = (date,)
    temporal = ordered = discrete = True

    def holds(self, value: Value) -> bool:
        return type(value) in self.classes

    def convert(self, value: Value, text: str, declared: Declared, name: str, notation: Notation) -> Value:
        if type(value) is str:
            spelt = notation.locale.with_month_as_number(value) if notation.locale else value
            read = read_date(spelt, name, notation.dates)
            value = value if type(read) is str else read
        return self._fitted(value)

    def _fitted(self, value: Value) -> Value:
        """Spreadsheets and frames keep a date as its midnight."""
        return value.date() if type(value) is datetime and value.time() == time() else value

    def mend(self, text: str) -> Words | None:
        return m.SERIAL_NUMBER() if re.fullmatch(r"\d{5}([.,]\d+)?", text) else None

    def display(self, value: Value, declared: Declared, locale: Locale | None) -> str:
        if locale is None:
            return self.show(value)
        return locale.time(value) if type(value) is datetime else locale.day(value)

    def dump(self, value: Value) -> Any:
        return {self.name: value.isoformat()}

    def load(self, dumped: Mapping[str, Any]) -> Value:
        return date.fromisoformat(str(dumped[self.name]))

    def sort_key(self, value: Value) -> tuple[int, Any]:
        return 1, value.isoformat()

    def orders(self, value: Value) -> bool:
        return self.holds(value)

    def position(self, value: Value) -> Number:
        return moment(value).toordinal()

    def at(self, position: Number) -> Value:
        if not 1 <= position <= date.max.toordinal():
            raise ValueError("there is no such day")
        return date.fromordinal(round(position))

    def samples(self, low: Value, high: Value, near: Value) -> list[Value]:
        start = near if self.holds(near) and 100 < near.year < 9900 else self._fitted(date.today())
        return [start + timedelta(days * sign) for days in _SAMPLED_DAYS for sign in (1, -1)]


class TimeType(DateType):
    name = "time"
    noun = m.TIME()
    example = "2027-01-31T09:30"
    classes = (datetime,)
    discrete = False

    def _fitted(self, value: Value) -> Value:
        return moment(value) if type(value) is date else value

    def show(self, value: Value) -> str:
        return moment(value).isoformat(timespec="auto" if value.second or value.microsecond else "minutes")

    def load(self, dumped: Mapping[str, Any]) -> Value:
        return naive(datetime.fromisoformat(str(dumped[self.name])))

    def position(self, value: Value) -> Number:
        """In seconds."""
        position: Number = seconds(datetime.min, value)
        return position

    def at(self, position: Number) -> Value:
        try:
            return datetime.min + round(multiply(position, 10**6)) * _MICROSECOND
        except OverflowError:
            raise ValueError("there is no such time") from None


DATE, TIME = DateType(), TimeType()


def moment(value: Value) -> datetime:
    """A time, or the midnight at which a date begins."""
    if not isinstance(value, date):
        raise WrongType(value, "date")
    return value if isinstance(value, datetime) else datetime.combine(value, time())


def same_day(left: Value, right: Value) -> bool:
    """Whether these are a date and a time on that date, which Python holds to be different."""
    return {type(left), type(right)} == TEMPORAL and left.toordinal() == right.toordinal()


def seconds(start: Value, end: Value) -> Value:
    return divide((moment(end) - moment(start)) // _MICROSECOND, 10**6)


def days(start: Value, end: Value) -> int:
    return moment(end).toordinal() - moment(start).toordinal()


def months(start: Value, end: Value) -> int:
    """Whole months, as an age is counted."""
    first, last = moment(start), moment(end)
    if last < first:
        return -months(end, start)
    return 12 * (last.year - first.year) + last.month - first.month - (last.day < first.day)


def years(start: Value, end: Value) -> int:
    return math.trunc(months(start, end) / 12)


def add_days(start: Value, count: Value) -> Value:
    moment(start)
    return start + timedelta(days=float(as_number(count)))
