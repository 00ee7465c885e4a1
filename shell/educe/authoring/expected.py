"""Compares an outcome with the cell of a table that says what is expected of it."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from educe.errors import AnswerError
from educe.explain.numbers import cf_figure, tell_apart
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.messages import COMMAS, Message, Words
from educe.messages import authoring as m
from educe.session.inputs.answers import check_cf, read_answer
from educe.session.result import Outcome
from educe.types import NUMBER, type_of
from educe.types.arithmetic import rounded, to_decimal
from educe.types.domains import Domain
from educe.types.notation import Notation
from educe.types.values import NO, NOTHING, YES, Value, fold, is_number, quote, show

CF_TOLERANCE = 0.0005 + 1e-9
_STATUSES = ("concluded", "none", "unknown", "conflict")
_MOST_EXACT_PLACES, _FEWEST_PLACES = 6, 2
_FLOAT_NOISE = Fraction(1, 10**14)
"""A spreadsheet keeps 15 digits."""


class Mismatch(NamedTuple):
    words: Message
    condition: p.Condition | None = None
    """What should have held, for `why not`."""


def _got(outcome: Outcome) -> Words:
    values = [value for value, _ in outcome.belief.believed]
    if outcome.status != "concluded":
        return outcome.status
    return COMMAS(map(_shown, values if outcome.attribute.kind is Kind.MULTI else values[:1]))


def _shown(value: Value) -> str:
    return quote(text) if "\n" in (text := show(value)) else text


def _mismatch(outcome: Outcome, expected: Words, condition: p.Condition | None = None) -> Mismatch:
    return Mismatch(m.EXPECTED_GOT(name=outcome.name, expected=expected, got=_got(outcome)), condition)


def _holds(outcome: Outcome, value: Value) -> p.Condition:
    attribute = outcome.attribute
    atom = p.Atom(attribute, tuple(map(p.Const, attribute.row(outcome.key, value))))
    return p.Not(atom) if value is NO and not attribute.valued else atom


def mismatch_of_status(outcome: Outcome, cell: Any, notation: Notation) -> Mismatch | None:
    if (status := fold(show(cell))) not in _STATUSES:
        raise AnswerError(
            f"{show(cell)} is no status", help=f"write {', '.join(_STATUSES)}", code="bad-expectation"
        )
    if status == outcome.status:
        return None
    return Mismatch(m.EXPECTED_GOT(name=outcome.name, expected=status, got=outcome.status))


def mismatch_of_cf(outcome: Outcome, cell: Any, notation: Notation) -> Mismatch | None:
    expected = check_cf(Domain(NUMBER).read(cell, f"the cf of {outcome.name}", notation), outcome.name)
    if abs(expected - outcome.belief.cf) <= CF_TOLERANCE:
        return None
    wanted, found = cf_figure(expected), cf_figure(outcome.belief.cf)
    tell_apart([wanted, found])
    return Mismatch(m.EXPECTED_CF_GOT(name=outcome.name, expected=wanted, got=found))


def mismatch_of_value(outcome: Outcome, cell: Any, notation: Notation) -> Mismatch | None:
    """`unknown`, `none` and `conflict` stand for a status, unless the outcome has such a value."""
    attribute, believed = outcome.attribute, [value for value, _ in outcome.belief.believed]
    word = fold(show(cell))
    if word in _STATUSES[1:] and word not in (*attribute.domain.choices, *(fold(show(x)) for x in believed)):
        if word == outcome.status:
            return None
        blank = p.Not(p.HasValue(attribute, tuple(map(p.Const, outcome.key))))
        return _mismatch(outcome, word, blank if word == "none" and attribute.valued else None)
    if attribute.kind is Kind.MULTI:
        return _mismatch_of_several(outcome, cell, notation)
    expected = _read(attribute, cell, outcome.belief.value, notation)
    if outcome.status == "concluded" and _is_same(attribute, expected, outcome.belief.value):
        return None
    return _mismatch(outcome, _shown(expected), _holds(outcome, expected))


def _mismatch_of_several(outcome: Outcome, cell: Any, notation: Notation) -> Mismatch | None:
    attribute, believed = outcome.attribute, [value for value, _ in outcome.belief.believed]
    expected = [value for value, _ in read_answer(attribute, cell, notation) if value is not NOTHING]
    lacking = [x for x in expected if not any(_is_same(attribute, x, value) for value in believed)]
    extra = [value for value in believed if not any(_is_same(attribute, x, value) for x in expected)]
    if not lacking and not extra:
        return None
    condition = _holds(outcome, lacking[0]) if lacking else p.Not(_holds(outcome, extra[0]))
    return _mismatch(outcome, COMMAS(map(_shown, expected)), condition)


def _read(attribute: Attribute, cell: Any, got: Value, notation: Notation) -> Value:
    """Where no type is declared, the cell is read as the type of what was concluded, or else as a number."""
    if not attribute.valued:
        return YES if read_answer(attribute, cell, notation)[0][1] > 0 else NO
    if attribute.domain.type.untyped:
        own = type_of(got)
        with suppress(AnswerError):
            if not own.textual:
                return Domain(own if own.ordered or got in (YES, NO) else NUMBER).read(
                    cell, attribute.name, notation
                )
    return attribute.domain.read(cell, attribute.name, notation)


def _places(number: Value) -> int:
    return -min(0, int(to_decimal(number).as_tuple().exponent))


def _is_same(attribute: Attribute, expected: Value, got: Value) -> bool:
    """A result with many decimals, such as a third, need only agree to the places that are written."""
    if is_number(expected) and is_number(got):
        if expected == got or _places(got) <= _MOST_EXACT_PLACES:
            return bool(expected == got)
        near = abs(Fraction(expected) - Fraction(got)) <= abs(Fraction(got)) * _FLOAT_NOISE
        return near or rounded(got, max(_places(expected), _FEWEST_PLACES)) == expected
    if attribute.domain.type.untyped:
        return fold(show(expected)) == fold(show(got))
    return bool(expected == got or show(expected).split() == show(got).split())
