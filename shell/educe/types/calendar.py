"""The built-in functions that take dates apart, make them and move them; and ranges of numbers or days."""

from __future__ import annotations

from calendar import monthrange
from datetime import MAXYEAR, MINYEAR, date, datetime, timedelta
from math import ceil, floor

from educe.errors import LimitError
from educe.messages import values as m
from educe.types.arithmetic import WrongType, as_number, as_whole, is_number, multiply
from educe.types.failures import Failure
from educe.types.markers import Value
from educe.types.temporal import TEMPORAL, moment
from educe.types.values import List, make_list, spell

MOST_IN_RANGE = 1_000_000


def as_time(value: Value) -> datetime:
    """A date has no hour, so it is not taken for its midnight here."""
    if type(value) is not datetime:
        raise WrongType(value, "time")
    return value


def make_date(*parts: Value) -> date:
    """From a year, a month and a day; or the day of a time."""
    if len(parts) == 1:
        return moment(parts[0]).date()
    if len(parts) != 3:
        raise Failure(m.DATE_ARGUMENTS())
    year, month, day = map(as_whole, parts)
    try:
        return date(year, month, day)
    except (ValueError, OverflowError):
        raise Failure(m.NO_SUCH_DATE(year=spell(year), month=spell(month), day=spell(day))) from None


def add_months(start: Value, count: Value) -> Value:
    """A day that the month lacks becomes its last. A time keeps its time of day."""
    first = moment(start)
    year, month = divmod(12 * first.year + first.month - 1 + as_whole(count), 12)
    if not MINYEAR <= year <= MAXYEAR:
        raise Failure(m.BEYOND_CALENDAR())
    return start.replace(year=year, month=month + 1, day=min(first.day, monthrange(year, month + 1)[1]))


def add_years(start: Value, count: Value) -> Value:
    return add_months(start, 12 * as_whole(count))


def add_seconds(start: Value, count: Value) -> datetime:
    try:
        return moment(start) + timedelta(microseconds=round(multiply(as_number(count), 10**6)))
    except OverflowError:
        raise Failure(m.BEYOND_CALENDAR()) from None


def _steps(first: Value, last: Value) -> range:
    if type(first) in TEMPORAL:
        low, high = first.toordinal(), moment(last).toordinal()
    else:
        low, high = ceil(as_number(first)), floor(as_number(last))
    if high - low >= MOST_IN_RANGE:
        raise LimitError(m.RANGE_TOO_LONG(first=spell(first), last=spell(last), most=MOST_IN_RANGE))
    return range(low, high + 1)


def is_between(value: Value, first: Value, last: Value) -> bool:
    """Whether `values_between` lists it, without the cost of the list."""
    steps = _steps(first, last)
    if type(first) in TEMPORAL:
        return type(value) in TEMPORAL and value.toordinal() in steps
    return is_number(value) and steps.start <= value < steps.stop and value == floor(value)


def values_between(first: Value, last: Value) -> List:
    """The whole numbers, or the days, from one end to the other. Empty if the last comes before the first."""
    steps = _steps(first, last)
    return make_list(map(date.fromordinal, steps) if type(first) in TEMPORAL else steps)
