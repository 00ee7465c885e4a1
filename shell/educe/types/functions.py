"""The operators, comparisons, built-in functions and aggregates."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from educe import limits
from educe.messages import Words
from educe.messages import values as m
from educe.types import temporal
from educe.types.arithmetic import (
    DECIMAL,
    WrongType,
    add,
    as_number,
    divide,
    from_float,
    modulo,
    multiply,
    negative,
    power,
    rounded,
    subtract,
    to_decimal,
    total,
)
from educe.types.base import ValueType
from educe.types.markers import NO, YES, Value
from educe.types.numbers import NUMBER
from educe.types.temporal import DATE, TEMPORAL, same_day
from educe.types.text import TEXT, YESNO
from educe.types.values import ANY, TYPES, List, make_list, sort_key, spell, type_of

FAILURES = (ArithmeticError, TypeError, ValueError)
"""What an expression raises when it has no value. Its test is then unknown."""


class Failure(ValueError):
    """A computation that fails for a reason which its message gives."""

    def __init__(self, reason: Words) -> None:
        super().__init__(reason)
        self.reason = reason


class NoValue(Failure):
    """An expression reads something that has no value."""


def describe_failure(failure: Exception) -> Words:
    """One of `FAILURES`, in an author's terms."""
    match failure:
        case Failure():
            return failure.reason
        case WrongType():
            return m.NOT_OF_TYPE(value=spell(failure.value), type=TYPES[failure.wanted].noun)
        case TypeError():
            return m.DIFFERENT_TYPES()
        case ZeroDivisionError():
            return m.DIVISION_BY_ZERO()
        case OverflowError():
            return m.TOO_LARGE()
    return m.NOT_REAL()


# Comparisons


def equal(left: Value, right: Value) -> bool:
    return left == right or type(left) is not type(right) and same_day(left, right)


COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": equal,
    "!=": lambda left, right: not equal(left, right),
}
"""Those that order raise `TypeError` for a date beside a time, which `compare` mends."""


def compare(sign: str, left: Value, right: Value) -> bool:
    """A comparison as the language means it. Raises one of `FAILURES` for values without an order."""
    try:
        return COMPARISONS[sign](left, right)
    except TypeError:
        if TEMPORAL.issuperset((type(left), type(right))):
            return COMPARISONS[sign](left.toordinal(), right.toordinal())
        raise Failure(m.INCOMPARABLE(left=spell(left), right=spell(right))) from None


def is_member(value: Value, items: Iterable[Value]) -> bool:
    if type(value) in TEMPORAL:
        return any(equal(value, item) for item in items)
    return value in items


def _extreme(pick: Callable[..., Value], items: Sequence[Value]) -> Value:
    """On one day, a date counts as earlier than a time, so that the order of the items cannot matter."""
    if not items:
        raise NoValue(m.NO_MATCH())
    return pick(items, key=sort_key) if TEMPORAL.issuperset(map(type, items)) else pick(items)


def _least(items: Sequence[Value]) -> Value:
    return _extreme(min, items)


def _greatest(items: Sequence[Value]) -> Value:
    return _extreme(max, items)


def _listed(items: Sequence[Value]) -> Sequence[Value]:
    """The arguments of `min` or `max`, which may be one list."""
    return list(items[0]) if len(items) == 1 and type(items[0]) is List else items


# Numbers and text


def _round(number: Value, places: Value = 0) -> Value:
    if type(places) is not int or abs(places) > limits.DIGITS:
        raise Failure(m.BAD_PLACES(places=spell(places)))
    return rounded(number, places)


def _real(function: Callable[[float], float]) -> Callable[[Value], Value]:
    return lambda number: from_float(function(as_number(number)))


def _log(number: Value, base: Value = None) -> Value:
    if base is None:
        return from_float(math.log(as_number(number)))
    above, below = (DECIMAL.ln(to_decimal(as_number(each))) for each in (number, base))
    return from_float(float(DECIMAL.divide(above, below)))


def _text(value: Value) -> str:
    if type_of(value) is not TEXT:
        raise WrongType(value, "text")
    text: str = value
    return text


def _truth(holds: bool) -> Value:
    return YES if holds else NO


def _contains(whole: Value, part: Value) -> Value:
    return _truth(is_member(part, whole) if type(whole) is List else _text(part) in _text(whole))


def _length(value: Value) -> int:
    return sum(1 for _ in value) if type(value) is List else len(_text(value))


class Function(NamedTuple):
    apply: Callable[..., Value]
    least: int
    most: int
    """How many arguments it takes."""
    gives: ValueType
    takes: ValueType = ANY
    """The type of all its arguments, where they have one."""


OPERATORS = {
    "+": Function(add, 2, 2, NUMBER, NUMBER),
    "-": Function(subtract, 2, 2, NUMBER, NUMBER),
    "*": Function(multiply, 2, 2, NUMBER, NUMBER),
    "/": Function(divide, 2, 2, NUMBER, NUMBER),
    "^": Function(power, 2, 2, NUMBER, NUMBER),
}
FUNCTIONS = {
    "abs": Function(
        lambda number: negative(number) if as_number(number) < 0 else number, 1, 1, NUMBER, NUMBER
    ),
    "round": Function(_round, 1, 2, NUMBER, NUMBER),
    "floor": Function(lambda number: math.floor(as_number(number)), 1, 1, NUMBER, NUMBER),
    "ceil": Function(lambda number: math.ceil(as_number(number)), 1, 1, NUMBER, NUMBER),
    "mod": Function(modulo, 2, 2, NUMBER, NUMBER),
    "sqrt": Function(_real(math.sqrt), 1, 1, NUMBER, NUMBER),
    "exp": Function(_real(math.exp), 1, 1, NUMBER, NUMBER),
    "log": Function(_log, 1, 2, NUMBER, NUMBER),
    "min": Function(lambda *items: _least(_listed(items)), 1, 10_000, ANY),
    "max": Function(lambda *items: _greatest(_listed(items)), 1, 10_000, ANY),
    "contains": Function(_contains, 2, 2, YESNO),
    "starts_with": Function(
        lambda text, start: _truth(_text(text).startswith(_text(start))), 2, 2, YESNO, TEXT
    ),
    "ends_with": Function(lambda text, end: _truth(_text(text).endswith(_text(end))), 2, 2, YESNO, TEXT),
    "lower": Function(lambda text: _text(text).lower(), 1, 1, TEXT, TEXT),
    "upper": Function(lambda text: _text(text).upper(), 1, 1, TEXT, TEXT),
    "length": Function(_length, 1, 1, NUMBER),
    "seconds": Function(temporal.seconds, 2, 2, NUMBER, DATE),
    "days": Function(temporal.days, 2, 2, NUMBER, DATE),
    "months": Function(temporal.months, 2, 2, NUMBER, DATE),
    "years": Function(temporal.years, 2, 2, NUMBER, DATE),
    "add_days": Function(temporal.add_days, 2, 2, DATE),
}
BUILT_IN = OPERATORS | FUNCTIONS


def _average(terms: Sequence[Value]) -> Value:
    if not terms:
        raise NoValue(m.NO_MATCH())
    return divide(total(terms), len(terms))


def _sorted(terms: Sequence[Value]) -> Value:
    if not terms:
        raise NoValue(m.NO_MATCH())
    return make_list(sorted(terms, key=sort_key))


AGGREGATES: dict[str, Callable[[Sequence[Value]], Value]] = {
    "count": len,
    "sum": total,
    "min": _least,
    "max": _greatest,
    "avg": _average,
    "list": _sorted,
}
