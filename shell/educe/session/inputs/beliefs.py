"""From an answer straight to a belief, for running many cases."""

from __future__ import annotations

from typing import Any

from educe.engine.belief import Belief, Exactly, answered
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.session.inputs.answers import read_answer
from educe.types.arithmetic import from_float
from educe.types.notation import UNSETTLED, Notation, plain_number
from educe.types.values import NOTHING, UNKNOWN

_MOST_REMEMBERED = 1000
_LONGEST_REMEMBERED = 200
"""Longer text seldom recurs, and a server would keep whatever its visitors sent."""


class Beliefs(dict[Any, Belief]):
    """The belief that each answer to one input gives, remembered because most answers recur."""

    def __init__(self, attribute: Attribute, program: p.Program, notation: Notation = UNSETTLED) -> None:
        self.attribute = attribute
        self.program = program
        self.notation = notation
        domain = attribute.domain
        self.numeric = domain.type.numeric and attribute.kind is Kind.SINGLE
        self.currency = domain.currency
        self.low = -1e15 if domain.low is None else domain.low
        self.high = 1e15 if domain.high is None else domain.high
        self.fractions = domain.type.numeric and not domain.type.discrete

    def __missing__(self, raw: Any) -> Belief:
        kind = type(raw)
        number = None
        if kind is int:
            number = raw
        elif kind is float and self.fractions and -1e15 < raw < 1e15:
            number = from_float(raw)
        elif kind is str and self.numeric:
            number = plain_number(raw, self.fractions, self.notation.decimal)
        fits = self.numeric and number is not None and self.low <= number <= self.high
        if fits and (kind is int or not self.currency or self.attribute.domain.admits(number)):
            belief: Belief = Exactly(number)
        else:
            belief = self.read(raw)
        # Python takes True for 1, so only a yes/no input may remember either.
        if len(self) < _MOST_REMEMBERED and kind in (str, bool, int, type(None)):
            short = kind is not str or len(raw) <= _LONGEST_REMEMBERED
            if short and (raw not in (0, 1) or not self.attribute.valued):
                self[raw] = belief
        return belief

    def read(self, raw: Any) -> Belief:
        attribute = self.attribute
        parts = read_answer(attribute, raw, self.notation)
        value, cf = parts[0]
        plain = attribute.kind is Kind.SINGLE and not attribute.domain.choices
        if plain and len(parts) == cf == 1 and value is not UNKNOWN and value is not NOTHING:
            return Exactly(value)
        return answered(attribute, parts, self.program.threshold)
