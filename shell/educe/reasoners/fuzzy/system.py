"""The rules of one fuzzy output, as a solver."""

from __future__ import annotations

from educe.ir.solver import Wanted
from educe.messages import Message

from educe.reasoners.arrays import Floats

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from educe.engine.belief import UNDECIDED, Belief, Exactly
from educe.explain.tree import Justification
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.lowering.fuzzy_sets import method_of
from educe.ir.membership import FuzzyTerm
from educe.ir.printer import Printer
from educe.reasoners.claimed import ClaimedRule, reasons
from educe.reasoners.fuzzy.circuit import OPERATORS, Circuit
from educe.reasoners.fuzzy.explanation import Explanation
from educe.reasoners.protocol import Grounds
from educe.types.values import from_float, is_number, picker


_DIGITS = 13
_CHUNK_ENTRIES = 4_000_000
_CHUNK_ROWS = 256, 16_384
_EXACT = 2**52
"""Beyond this a float has no fraction to round."""


@dataclass(frozen=True, slots=True)
class Formula:
    """A term that is a number or an expression."""

    name: str
    term: p.Term

    def __str__(self) -> str:
        return self.name


@dataclass(eq=False, slots=True, kw_only=True)
class FuzzyRule(ClaimedRule):
    term: FuzzyTerm | Formula
    weight: float


class Inferred(Exactly):
    """A number that rules worked out, and no answer."""

    __slots__ = ()
    given = False


class System(ABC):
    """A subclass turns the heights of the concluded terms into a number."""

    default_aggregation = "maximum"

    def __init__(self, attribute: Attribute, rules: Sequence[FuzzyRule], default: p.Term | None) -> None:
        assert attribute.fuzzy is not None
        self.attribute = attribute
        self.rules = rules
        self.low, self.high = float(attribute.fuzzy.low), float(attribute.fuzzy.high)
        self.method = method_of(attribute.fuzzy)
        self.circuit = circuit = Circuit(self.method)
        self.condition_gates = [circuit.condition(rule.condition) for rule in rules]
        self.strength_gates = [
            circuit.weighed(gate, rule.weight) for rule, gate in zip(rules, self.condition_gates, strict=True)
        ]
        groups: dict[Any, list[int]] = {}
        for index, rule in enumerate(rules):
            groups.setdefault(self.group_of(rule), []).append(index)
        self.terms: list[Any] = [rules[group[0]].term for group in groups.values()]
        join = OPERATORS[self.method.aggregation or self.default_aggregation]
        height_gates = [
            circuit.join(join, [self.strength_gates[i] for i in group]) for group in groups.values()
        ]
        self._heights, self._strengths = picker(height_gates), picker(self.strength_gates)
        self.default = None if default is None else circuit.read(default)
        """The reading that gives the number when no rule fires."""
        # Rounding keeps float noise from tests such as `tip >= 15`.
        self.scale = 10.0 ** (_DIGITS - math.ceil(math.log10(max(abs(self.low), abs(self.high)))))
        self.prepare()
        self.reads = (*circuit.reads, *reasons(rules))

    @abstractmethod
    def group_of(self, rule: FuzzyRule) -> Any:
        """Rules of one group conclude one term, at the aggregate of their strengths."""

    @abstractmethod
    def prepare(self) -> None:
        """Once `terms` are known, and while the circuit still takes readings."""

    @abstractmethod
    def value(self, heights: Sequence[float], readings: Sequence[Any]) -> float | None:
        """Some height is above 0."""

    @abstractmethod
    def values(self, heights: Floats, columns: Mapping[Attribute, Floats]) -> Floats | None:
        """For each column of heights, of which some is above 0, the number or NaN."""

    @abstractmethod
    def working(self, heights: Sequence[float], readings: Sequence[Any]) -> Justification:
        """How `value` comes about."""

    def needs(self, rule: FuzzyRule) -> list[int]:
        """The readings that the rule's conclusion takes."""
        return []

    def tidy(self, value: float) -> float:
        return round(value * self.scale) / self.scale if abs(value * self.scale) < _EXACT else value

    def heights(self, readings: Sequence[Any]) -> Sequence[float] | None:
        """One for each of `terms`; None while a missing input could change a rule."""
        least, greatest = self.circuit.run(readings)
        if least is not greatest and self._strengths(least) != self._strengths(greatest):
            return None
        return self._heights(least)

    def infer(self, readings: Sequence[Any]) -> Sequence[Belief]:
        heights = self.heights(readings)
        if heights is None:
            return [UNDECIDED]
        if any(heights):
            value = self.value(heights, readings)
            return [UNDECIDED if value is None else Inferred(from_float(self.tidy(value)))]
        if self.default is not None and is_number(default := readings[self.default][0]):
            return [Inferred(default)]
        return [UNDECIDED]

    def infer_columns(self, columns: Mapping[Attribute, Floats], rows: int) -> Sequence[Floats] | None:
        found = np.empty(rows)
        step = int(np.clip(_CHUNK_ENTRIES // len(self.circuit.gates), *_CHUNK_ROWS))
        for start in range(0, rows, step):
            chunk = {attribute: column[start : start + step] for attribute, column in columns.items()}
            numbers = self._numbers(chunk, min(step, rows - start))
            if numbers is None:
                return None
            found[start : start + step] = numbers
        return [found]

    def _numbers(self, columns: Mapping[Attribute, Floats], rows: int) -> Floats | None:
        if not (ran := self.circuit.run_columns(columns, rows)):
            return None
        degrees, complete = ran
        heights = np.array(self._heights(degrees))
        fired = complete & heights.any(axis=0)
        values = self.values(heights.compress(fired, axis=1), {a: xs[fired] for a, xs in columns.items()})
        if values is None:
            return None
        found, scaled = np.full(rows, np.nan), values * self.scale
        found[fired] = np.where(abs(scaled) < _EXACT, np.rint(scaled) / self.scale + 0.0, values)  # no -0.0
        if self.default is not None and type(default := self.reads[self.default]) is p.Const:
            found[complete & ~fired] = float(default.value)
        return found

    def seek(self, readings: Sequence[Any], output: int) -> Wanted:
        least, greatest = self.circuit.run(readings)
        wanted: dict[int, FuzzyRule] = {}
        for rule, gate in zip(self.rules, self.strength_gates, strict=True):
            for reading in self.circuit.bearing_on(gate, least, greatest):
                wanted.setdefault(reading, rule)
        for rule, strength in zip(self.rules, self._strengths(greatest), strict=True):
            for reading in self.needs(rule) if strength else ():
                wanted.setdefault(reading, rule)
        for reading, rule in wanted.items():
            yield reading, f"{rule.cite()} says {self._said(rule)}"
        if self.default is not None and not any(self._strengths(greatest)):
            yield self.default, "no rule fires, so its default applies"

    def _said(self, rule: FuzzyRule) -> str:
        claim = f"{self.attribute.name} is {rule.term}"
        if rule.condition == p.ALWAYS:
            return claim
        return f"{claim} if {Printer(None, rule.condition)(rule.condition)}"

    def explain(self, readings: Sequence[Any], output: int, grounds: Grounds) -> list[Justification]:
        return Explanation(self, readings, grounds).nodes()
