"""Arithmetic, and the built-in functions and aggregates."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any, NamedTuple

from educe import limits
from educe.types.values import (
    DECIMAL,
    NO,
    YES,
    List,
    Value,
    from_float,
    is_number,
    make_list,
    negative,
    show,
    sort_key,
    spell,
    tidy,
    too_large,
)

FAILURES = (ArithmeticError, TypeError, ValueError)
"""What an expression raises when it has no value. Its test is then unknown."""

EXACT = Context(prec=2 * limits.DIGITS + 50, rounding=ROUND_HALF_UP)
_LARGEST: int = 10**limits.DIGITS


class NoValue(ValueError):
    """An expression reads something that has no value."""


def _bounded(number: int) -> int:
    if -_LARGEST < number < _LARGEST:
        return number
    raise too_large()


def _decimal(operation: Callable[[Value, Value], Decimal], left: Value, right: Value) -> Value:
    try:
        return tidy(operation(left, right))
    except TypeError:
        raise TypeError(f"{spell(right if is_number(left) else left)} is not a number") from None


def add(left: Value, right: Value) -> Value:
    if type(left) is int is type(right):
        return _bounded(left + right)
    return _decimal(DECIMAL.add, left, right)


def subtract(left: Value, right: Value) -> Value:
    if type(left) is int is type(right):
        return _bounded(left - right)
    return _decimal(DECIMAL.subtract, left, right)


def multiply(left: Value, right: Value) -> Value:
    if type(left) is int is type(right):
        return _bounded(left * right)
    return _decimal(DECIMAL.multiply, left, right)


def divide(left: Value, right: Value) -> Value:
    if right == 0:
        raise ZeroDivisionError("division by zero")
    if type(left) is int is type(right) and not left % right:
        return left // right
    return _decimal(DECIMAL.divide, left, right)


def power(base: Value, exponent: Value) -> Value:
    if not _number(base) and _number(exponent) < 0:
        raise ZeroDivisionError("division by zero")
    if base and abs(base) != 1 and abs(DECIMAL.log10(abs(base)) * _number(exponent)) > limits.DIGITS:
        raise too_large()
    if type(exponent) is not int:
        return from_float(math.pow(base, exponent))
    if type(base) is int and exponent >= 0:
        return base**exponent
    return _decimal(DECIMAL.power, base, exponent)


def _number(value: Value) -> Value:
    if not is_number(value):
        raise TypeError(f"{spell(value)} is not a number")
    return value


def _text(value: Value) -> str:
    if type(value) is not str:
        raise TypeError(f"{spell(value)} is not text")
    return value


def _moment(value: Value) -> datetime:
    if not isinstance(value, date):
        raise TypeError(f"{spell(value)} is not a date")
    return value if isinstance(value, datetime) else datetime.combine(value, time())


def _mod(left: Value, right: Value) -> Value:
    if right == 0:
        raise ZeroDivisionError("division by zero")
    if type(left) is int is type(right):
        return left % right
    remainder = _decimal(EXACT.remainder, left, right)
    return add(remainder, right) if remainder and (remainder < 0) != (right < 0) else remainder


def _round(number: Value, places: Value = 0) -> Value:
    if type(places) is not int or abs(places) > limits.DIGITS:
        raise ValueError(f"cannot round to {spell(places)} places")
    return tidy(EXACT.quantize(_number(number), Decimal(1).scaleb(-places)))


def _exp(number: Value) -> Value:
    return from_float(math.exp(_number(number)))


def _log(number: Value, base: Value = None) -> Value:
    if base is None:
        return from_float(math.log(_number(number)))
    return from_float(float(DECIMAL.divide(DECIMAL.ln(_number(number)), DECIMAL.ln(_number(base)))))


def _extreme(pick: Callable[[Sequence[Value]], Value]) -> Callable[..., Value]:
    return lambda *items: pick(list(items[0]) if len(items) == 1 and type(items[0]) is List else items)


def _truth(holds: bool) -> Value:
    return YES if holds else NO


def _contains(whole: Value, part: Value) -> Value:
    return _truth(part in whole if type(whole) is List else _text(part) in _text(whole))


def _length(value: Value) -> int:
    return sum(1 for _ in value) if type(value) is List else len(_text(value))


def _seconds(start: Value, end: Value) -> Value:
    return divide((_moment(end) - _moment(start)) // timedelta(microseconds=1), 10**6)


def _days(start: Value, end: Value) -> int:
    return (_moment(end).date() - _moment(start).date()).days


def _months(start: Value, end: Value) -> int:
    """Whole months, as an age is counted."""
    first, last = _moment(start), _moment(end)
    if last < first:
        return -_months(end, start)
    return 12 * (last.year - first.year) + last.month - first.month - (last.day < first.day)


def _years(start: Value, end: Value) -> int:
    return math.trunc(_months(start, end) / 12)


def _add_days(start: Value, days: Value) -> Value:
    _moment(start)
    return start + timedelta(days=float(_number(days)))


COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}


def ordered(left: Value, right: Value) -> tuple[Value, Value]:
    """Make a date comparable with a time, which Python refuses."""
    if isinstance(left, date) and isinstance(right, date):
        return _moment(left), _moment(right)
    if not (is_number(left) and is_number(right) or type(left) is str is type(right)):
        raise TypeError(f"cannot compare {spell(left)} with {spell(right)}")
    return left, right


class Function(NamedTuple):
    apply: Callable[..., Value]
    least: int
    most: int
    gives: str | None
    """The sort of its value: number, text, date or yesno."""


OPERATORS = {
    "+": Function(add, 2, 2, "number"),
    "-": Function(subtract, 2, 2, "number"),
    "*": Function(multiply, 2, 2, "number"),
    "/": Function(divide, 2, 2, "number"),
    "^": Function(power, 2, 2, "number"),
}
FUNCTIONS = {
    "abs": Function(lambda number: negative(number) if _number(number) < 0 else number, 1, 1, "number"),
    "round": Function(_round, 1, 2, "number"),
    "floor": Function(lambda number: math.floor(_number(number)), 1, 1, "number"),
    "ceil": Function(lambda number: math.ceil(_number(number)), 1, 1, "number"),
    "mod": Function(_mod, 2, 2, "number"),
    "sqrt": Function(lambda number: from_float(math.sqrt(_number(number))), 1, 1, "number"),
    "exp": Function(_exp, 1, 1, "number"),
    "log": Function(_log, 1, 2, "number"),
    "min": Function(_extreme(min), 1, 10_000, None),
    "max": Function(_extreme(max), 1, 10_000, None),
    "contains": Function(_contains, 2, 2, "yesno"),
    "starts_with": Function(lambda text, start: _truth(_text(text).startswith(_text(start))), 2, 2, "yesno"),
    "ends_with": Function(lambda text, end: _truth(_text(text).endswith(_text(end))), 2, 2, "yesno"),
    "lower": Function(lambda text: _text(text).lower(), 1, 1, "text"),
    "upper": Function(lambda text: _text(text).upper(), 1, 1, "text"),
    "length": Function(_length, 1, 1, "number"),
    "seconds": Function(_seconds, 2, 2, "number"),
    "days": Function(_days, 2, 2, "number"),
    "months": Function(_months, 2, 2, "number"),
    "years": Function(_years, 2, 2, "number"),
    "add_days": Function(_add_days, 2, 2, "date"),
}
BUILT_IN = OPERATORS | FUNCTIONS


class Total:
    def __init__(self) -> None:
        self.sum = Decimal(0)

    def add(self, number: Value, times: int) -> None:
        self.sum = EXACT.fma(number, times, self.sum)

    def value(self) -> Value:
        return total([self.sum])


def total(terms: Sequence[Value]) -> Value:
    if set(map(type, terms)) <= {int}:
        return _bounded(sum(terms))
    exact = Decimal(0)  # rounded once, so the order of the matches cannot matter
    for term in terms:
        exact = EXACT.add(exact, _number(term))
    return tidy(DECIMAL.plus(exact))


def _some(fold: Callable[[Sequence[Value]], Value]) -> Callable[[Sequence[Value]], Value]:
    def aggregate(terms: Sequence[Value]) -> Value:
        if not terms:
            raise NoValue("nothing matches")
        return fold(terms)

    return aggregate


AGGREGATES: dict[str, Callable[[Sequence[Value]], Value]] = {
    "count": len,
    "sum": total,
    "min": _some(min),
    "max": _some(max),
    "avg": _some(lambda terms: divide(total(terms), len(terms))),
    "list": _some(lambda terms: make_list(sorted(terms, key=sort_key))),
}


def describe_failure(failure: Exception) -> str:
    """Python's own words for a failure are replaced where they would mean little to an author."""
    text = show(failure.args[0]) if failure.args else ""
    if "not supported" in text or "unsupported" in text or "concatenate" in text:
        return "the values are of different types"
    if isinstance(failure, OverflowError):
        return "the result is too large"
    return "the result is not a real number" if "domain" in text or "<class" in text else text
