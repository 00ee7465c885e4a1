"""Sugeno inference and monotonic selection: each rule proposes a number, and its strength is the weight."""

from __future__ import annotations

import math
import operator
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from educe.errors import Error
from educe.explain.numbers import cf_figure
from educe.explain.tree import MOST_LISTED, Justification
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.membership import FuzzyTerm
from educe.messages import Message
from educe.messages import fuzzy as m
from educe.messages import reasoners as shared
from educe.reasoners.arrays import Floats
from educe.reasoners.fuzzy import outline
from educe.reasoners.fuzzy.explanation import in_digits, result_figure
from educe.reasoners.fuzzy.rules import Formula, FuzzyRule
from educe.reasoners.fuzzy.system import System
from educe.types.arithmetic import is_number
from educe.types.values import Value

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_HALVINGS = 60
_LARGEST = 10**300


class Proposal(NamedTuple):
    term: FuzzyTerm | Formula
    weight: float
    number: float
    """NaN if the term has no value."""


class Average(System):
    default_aggregation = "sum"

    @abstractmethod
    def proposals(self, heights: Sequence[float], readings: Sequence[Any]) -> list[Proposal]:
        """One for each term that fires."""

    @abstractmethod
    def proposed_columns(self, heights: Floats, columns: Mapping[Attribute, Floats]) -> Iterable[Floats]:
        """For each term, its number in each case. Raises `LookupError` if one cannot be found by columns."""

    @abstractmethod
    def describe(self, proposal: Proposal) -> Message: ...

    @property
    def title(self) -> str:
        """The name of the method, for a plot."""
        return "weighted sum" if self.method.defuzzifier == "weighted_sum" else "weighted average"

    def _total(self, heights: Iterable[Any]) -> Any:
        return 1 if self.method.defuzzifier == "weighted_sum" else sum(heights)

    def value(self, heights: Sequence[float], readings: Sequence[Any]) -> float | None:
        total = self._total(heights)
        value: float = sum([weight / total * x for _, weight, x in self.proposals(heights, readings)])
        return value if math.isfinite(value) else None

    def values(self, heights: Floats, columns: Mapping[Attribute, Floats]) -> Floats | None:
        weights = heights / self._total(heights)
        try:
            with np.errstate(all="ignore"):
                proposed = zip(weights, self.proposed_columns(heights, columns), strict=True)
                found = sum(np.where(weight > 0, weight * x, 0) for weight, x in proposed)
        except (LookupError, OverflowError):
            return None
        return np.where(np.isfinite(found), found, np.nan)

    def working(self, heights: Sequence[float], readings: Sequence[Any]) -> Justification:
        proposals, value = self.proposals(heights, readings), self.value(heights, readings)
        summed = self.method.defuzzifier == "weighted_sum"
        claim = m.WEIGHTED_SUM() if summed else m.WEIGHTED_AVERAGE()
        if value is None:
            return Justification(claim, m.TERM_WITHOUT_VALUE())
        products = [shared.TIMES(left=cf_figure(weight), right=in_digits(x)) for _, weight, x in proposals]
        formula = shared.abridged(products, MOST_LISTED, shared.PLUS)
        if not summed:
            formula = m.QUOTIENT(products=formula, total=cf_figure(sum(heights)))
        supports = [Justification(self.describe(proposal)) for proposal in proposals[:MOST_LISTED]]
        return Justification(
            claim, shared.EQUALS(formula=formula, value=result_figure(self.tidy(value))), supports
        )


class Sugeno(Average):
    def group_of(self, rule: FuzzyRule) -> p.Term:
        assert isinstance(rule.term, Formula)
        return rule.term.term

    def prepare(self) -> None:
        self._readings = [self.circuit.read(formula.term) for formula in self.terms]

    def needs(self, rule: FuzzyRule) -> list[int]:
        return [self.circuit.reads[self.group_of(rule)]]

    def proposals(self, heights: Sequence[float], readings: Sequence[Any]) -> list[Proposal]:
        return [
            Proposal(term, height, _as_float(readings[reading][0]))
            for term, height, reading in zip(self.terms, heights, self._readings, strict=True)
            if height
        ]

    def proposed_columns(self, heights: Floats, columns: Mapping[Attribute, Floats]) -> Iterable[Floats]:
        return (_evaluate(formula.term, columns) for formula in self.terms)

    def describe(self, proposal: Proposal) -> Message:
        return m.TERM_IS(term=str(proposal.term), value=in_digits(proposal.number))


def _as_float(value: Value) -> float:
    return float(value) if is_number(value) and -_LARGEST < value < _LARGEST else math.nan


def _evaluate(term: p.Term, columns: Mapping[Attribute, Floats]) -> Any:
    """Plain arithmetic on columns. Raises `LookupError` for anything else."""
    match term:
        case p.Const(value) if is_number(value):
            return np.float64(value)
        case p.Read(attribute, ()) if attribute.domain.numeric:
            return columns[attribute]
        case p.Apply(_, (first, *others), signs) if signs:
            result = _evaluate(first, columns)
            for sign, other in zip(signs, others, strict=True):
                result = _ARITHMETIC[sign](result, _evaluate(other, columns))
                if sign == "/":  # or a later division would turn the infinity into 0
                    result = np.where(np.isfinite(result), result, np.nan)
            return result
    raise LookupError


class Monotonic(Average):
    """Tsukamoto's method: a rule proposes the number whose degree is its own strength."""

    def group_of(self, rule: FuzzyRule) -> FuzzyRule:
        return rule

    def prepare(self) -> None:
        self._slopes: dict[FuzzyTerm, tuple[float, float]] = {}
        """For each term, the end of the range where it is lowest, and the end where it is highest."""
        for rule, term in zip(self.rules, self.terms, strict=True):
            if term not in self._slopes:
                self._slopes[term] = self._slope(term, rule)

    def _slope(self, term: FuzzyTerm, rule: FuzzyRule) -> tuple[float, float]:
        direction = outline.direction(term, self.low, self.high)
        if not direction:
            raise Error(
                f"`using monotonic` needs a set that only rises or only falls, and `{term}` is none",
                rule.span,
                "give it a shape such as `rising(a, b)`, or use the centroid",
                code="fuzzy-method",
            )
        return (self.low, self.high) if direction > 0 else (self.high, self.low)

    def proposals(self, heights: Sequence[float], readings: Sequence[Any]) -> list[Proposal]:
        found = []
        for term, height in zip(self.terms, heights, strict=True):
            if height:
                foot, top = self._slopes[term]
                wanted = min(height, term.degree(top))
                found.append(Proposal(term, height, _first_reaching(term.degree, wanted, foot, top)))
        return found

    def proposed_columns(self, heights: Floats, columns: Mapping[Attribute, Floats]) -> Iterable[Floats]:
        for term, height in zip(self.terms, heights, strict=True):
            foot, top = self._slopes[term]
            degrees, firing = partial(outline.degrees, term), height > 0
            wanted = np.minimum(height[firing], degrees(np.array([top])))
            found = np.zeros(len(height))
            found[firing] = _first_reaching(degrees, wanted, foot, np.full(len(wanted), top))
            yield found

    def describe(self, proposal: Proposal) -> Message:
        term, weight, x = proposal
        return m.TERM_REACHES(term=str(term), degree=cf_figure(weight), value=in_digits(x))


def _first_reaching(degree: Callable[[Any], Any], wanted: Any, foot: float, top: Any) -> Any:
    """Bisection, on a float or on an array: step down from the top wherever the degree is still enough."""
    step = top - foot
    for _ in range(_HALVINGS):
        step = step / 2
        top = top - step * (degree(top - step) >= wanted)
    return top
