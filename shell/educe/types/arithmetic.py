"""Exact arithmetic.

Each number has one form: an `int` if it is whole, a `Decimal` if its decimals end, and otherwise a `Fraction`.
A result that would need more than `limits.EXACT_DIGITS` digits is rounded to 28, so a loop cannot blow up.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from decimal import (
    ROUND_HALF_EVEN,
    ROUND_HALF_UP,
    Context,
    Decimal,
    DecimalException,
    DivisionByZero,
    Inexact,
    InvalidOperation,
    Overflow,
)
from fractions import Fraction
from typing import TypeAlias

from educe import limits
from educe.errors import LimitError
from educe.messages import values as m
from educe.types.markers import Value

Number: TypeAlias = int | Decimal | Fraction
NUMBERS = frozenset((int, Decimal, Fraction))


def _context(digits: int, rounding: str, *traps: type[DecimalException]) -> Context:
    """Every setting is given, because the host program may have changed the defaults."""
    return Context(
        digits, rounding, -(10**8), 10**8, 1, 0, [], [InvalidOperation, DivisionByZero, Overflow, *traps]
    )


DECIMAL = _context(28, ROUND_HALF_EVEN)
"""For what cannot be exact."""
EXACT = _context(2 * limits.DIGITS + limits.EXACT_DIGITS + 50, ROUND_HALF_UP)
"""Wide enough for a sum of any decimals that the language holds."""
_WIDE = _context(limits.EXACT_DIGITS, ROUND_HALF_EVEN)
_CHECKED = _context(limits.EXACT_DIGITS, ROUND_HALF_EVEN, Inexact)
_LARGEST: int = 10**limits.DIGITS
_LARGEST_EXACT: int = 10**limits.EXACT_DIGITS


class WrongType(TypeError):
    """An operand that an operation cannot take. It is worded only if somebody asks why there is no value."""

    def __init__(self, value: Value, wanted: str) -> None:
        super().__init__(value, wanted)
        self.value = value
        self.wanted = wanted
        """The name of the type that the operation takes."""


def too_large() -> LimitError:
    return LimitError(m.TOO_MANY_DIGITS(most=limits.DIGITS))


def is_number(value: Value) -> bool:
    return type(value) in NUMBERS


def as_number(value: Value) -> Value:
    if type(value) not in NUMBERS:
        raise WrongType(value, "number")
    return value


def as_whole(value: Value) -> int:
    if type(value) is not int:
        raise WrongType(value, "integer")
    return value


def _bounded(number: int) -> int:
    if -_LARGEST < number < _LARGEST:
        return number
    raise too_large()


def tidy(number: Decimal) -> int | Decimal:
    """A decimal in its one form, so that 2.50 is shown as 2.5 and 3.0 as 3."""
    if not number.is_finite() or abs(number.adjusted()) > limits.DIGITS:
        if not number:
            return 0
        raise too_large()
    whole = int(number)
    if whole == number:
        return whole
    try:
        return _CHECKED.normalize(number)
    except Inexact:
        return tidy(DECIMAL.plus(number))


def from_ratio(numerator: int, denominator: int) -> Number:
    common = math.gcd(numerator, denominator) * (1 if denominator > 0 else -1)
    numerator, denominator = numerator // common, denominator // common
    if denominator == 1:
        return _bounded(numerator)
    if denominator >= _LARGEST_EXACT or abs(numerator) >= _LARGEST_EXACT:
        return tidy(DECIMAL.divide(numerator, denominator))
    places = denominator.bit_length()
    if pow(10, places, denominator):  # it has a factor other than 2 and 5, so the decimals never end
        return Fraction(numerator, denominator)
    return tidy(EXACT.scaleb(numerator * 10**places // denominator, -places))


def from_float(number: float) -> int | Decimal:
    """A float becomes the decimal of its shortest form."""
    if number.is_integer() and abs(number) < 1e15:
        return int(number)
    decimal = Decimal(repr(number))
    return decimal if abs(number) < 1e15 else tidy(decimal)


def to_decimal(number: Number) -> Decimal:
    """The same number or, if its decimals never end, its first 28 digits."""
    if isinstance(number, Fraction):
        return DECIMAL.divide(number.numerator, number.denominator)
    return Decimal(number)


def _ratios(left: Value, right: Value) -> tuple[int, int, int, int]:
    (a, b), (c, d) = as_number(left).as_integer_ratio(), as_number(right).as_integer_ratio()
    return a, b, c, d


def negative(number: Value) -> Value:
    return number.copy_negate() if type(number) is Decimal else -number


def _operation(
    decimal: Callable[[Value, Value], Decimal], ratio: Callable[[int, int, int, int], tuple[int, int]]
) -> Callable[[Value, Value], Value]:
    """An operation on numbers that are not both whole."""

    def apply(left: Value, right: Value) -> Value:
        if type(left) is not Fraction and type(right) is not Fraction:
            try:
                return tidy(decimal(left, right))
            except TypeError:
                pass  # `_ratios` names the operand that is no number
        return from_ratio(*ratio(*_ratios(left, right)))

    return apply


_add = _operation(EXACT.add, lambda a, b, c, d: (a * d + c * b, b * d))
_subtract = _operation(EXACT.subtract, lambda a, b, c, d: (a * d - c * b, b * d))
_multiply = _operation(EXACT.multiply, lambda a, b, c, d: (a * c, b * d))


def add(left: Value, right: Value) -> Value:
    return _bounded(left + right) if type(left) is int is type(right) else _add(left, right)


def subtract(left: Value, right: Value) -> Value:
    return _bounded(left - right) if type(left) is int is type(right) else _subtract(left, right)


def multiply(left: Value, right: Value) -> Value:
    return _bounded(left * right) if type(left) is int is type(right) else _multiply(left, right)


def divide(left: Value, right: Value) -> Value:
    if right == 0:
        raise ZeroDivisionError
    if type(left) is int is type(right):
        return from_ratio(left, right) if left % right else left // right
    a, b, c, d = _ratios(left, right)
    return from_ratio(a * d, b * c)


def power(base: Value, exponent: Value) -> Value:
    numerator, denominator = as_number(base).as_integer_ratio()
    if as_number(exponent) < 0 and not numerator:
        raise ZeroDivisionError
    if abs(numerator) not in (0, denominator):
        magnitude = math.log10(abs(numerator)) - math.log10(denominator)
        if abs(float(to_decimal(exponent)) * magnitude) > limits.DIGITS:
            raise too_large()
    if type(exponent) is not int:
        return from_float(math.pow(base, exponent))
    if exponent < 0:
        numerator, denominator = denominator, numerator
    bits = abs(exponent) * (max(abs(numerator), abs(denominator)).bit_length() - 1)
    if abs(denominator) > 1 and bits > _LARGEST_EXACT.bit_length():
        return tidy(DECIMAL.power(_WIDE.divide(numerator, denominator), abs(exponent)))
    return from_ratio(numerator ** abs(exponent), denominator ** abs(exponent))


def modulo(left: Value, right: Value) -> Value:
    """Floored, so the result has the sign of `right`."""
    if right == 0:
        raise ZeroDivisionError
    if type(left) is int is type(right):
        return left % right
    a, b, c, d = _ratios(left, right)
    return from_ratio(a * d % (c * b), b * d)


def half_up(numerator: int, denominator: int) -> int:
    """The nearest whole number to a ratio, with a half going away from zero."""
    nearest = (2 * abs(numerator) + denominator) // (2 * denominator)
    return -nearest if numerator < 0 else nearest


def rounded(number: Value, places: int = 0, rounding: Callable[[int, int], int] = half_up) -> Number:
    """To so many decimal places. `rounding` makes a ratio whole."""
    numerator, denominator = as_number(number).as_integer_ratio()
    if places <= 0:
        unit: int = 10**-places
        return _bounded(rounding(numerator, denominator * unit) * unit)
    return tidy(EXACT.scaleb(rounding(numerator * 10**places, denominator), -places))


class Total:
    """A running sum whose value does not depend on the order in which its terms came and went."""

    __slots__ = ("_decimal", "_numerators")

    def __init__(self) -> None:
        self._decimal = Decimal(0)
        self._numerators: dict[int, int] = {}
        """The fractions, by denominator."""

    def add(self, number: Value, times: int = 1) -> None:
        """A negative `times` takes the number away."""
        if type(as_number(number)) is not Fraction:
            self._decimal = EXACT.fma(number, times, self._decimal)
        elif numerator := self._numerators.pop(number.denominator, 0) + number.numerator * times:
            self._numerators[number.denominator] = numerator

    def value(self) -> Number:
        if not self._numerators:
            return tidy(self._decimal)
        common = 1
        for denominator in self._numerators:
            common = math.lcm(common, denominator)
            if common >= _LARGEST_EXACT:
                return self._approximate()
        numerator = sum(part * (common // denominator) for denominator, part in self._numerators.items())
        a, b = self._decimal.as_integer_ratio()
        return from_ratio(a * common + numerator * b, b * common)

    def _approximate(self) -> Number:
        approximate = self._decimal
        for denominator, numerator in self._numerators.items():
            approximate = EXACT.add(approximate, DECIMAL.divide(numerator, denominator))
        return tidy(DECIMAL.plus(approximate))


def total(terms: Sequence[Value]) -> Value:
    if set(map(type, terms)) <= {int}:
        return _bounded(sum(terms))
    running = Total()
    for term in terms:
        running.add(term)
    return running.value()
