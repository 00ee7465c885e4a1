"""Mamdani inference: each rule cuts a set to its strength, and the joined sets give the number."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from educe.explain.numbers import cf_figure
from educe.explain.tree import MOST_LISTED, Justification
from educe.ir.attributes import Attribute
from educe.messages import fuzzy as m
from educe.messages import reasoners as shared
from educe.reasoners.arrays import Floats
from educe.reasoners.fuzzy.defuzzifiers import areas_under, defuzzify
from educe.reasoners.fuzzy.explanation import in_digits, result_figure
from educe.reasoners.fuzzy.layers import MOST_FIRING, MOST_SETS, Layers
from educe.reasoners.fuzzy.operators import OPERATORS
from educe.reasoners.fuzzy.outline import Outlines, figure_of, joined
from educe.reasoners.fuzzy.rules import FuzzyRule
from educe.reasoners.fuzzy.system import System

_CHUNK_ENTRIES = 30_000
"""Cases are taken in chunks of about this many numbers, which fit into the processor's cache."""


class Mamdani(System):
    def group_of(self, rule: FuzzyRule) -> Hashable:
        method = self.method
        linear = method.implication == "product" and method.aggregation == "sum"
        return rule.term if linear or method.aggregation in (None, "maximum") else rule

    def prepare(self) -> None:
        method = self.method
        rows = {term: row for row, term in enumerate(dict.fromkeys(self.terms), 1)}
        self._rows = np.array([rows[term] for term in self.terms])
        self._figure = figure_of(
            [*rows], self.low, self.high, dense=method.aggregation == "probabilistic_sum"
        )
        # Two kinds of centroid come from tables, and need no outline.
        centroid = method.defuzzifier == "centroid"
        usual = centroid and method.implication == "clip" and method.aggregation in (None, "maximum")
        self._layers = Layers(self._figure) if usual and len(rows) <= MOST_SETS else None
        self._summed = Layers(self._figure) if centroid and method.aggregation == "sum" else None

    def outline(self, heights: Sequence[float]) -> Outlines:
        """The aggregated set of one case in which some height is above 0."""
        column = np.array(heights, float)
        firing = column.nonzero()[0][:, None]
        return joined(self._figure, self._rows[firing], column[firing], self.method)

    def value(self, heights: Sequence[float], readings: Sequence[Any]) -> float | None:
        if self._layers is not None and len(heights) - heights.count(0) <= MOST_FIRING:
            return self._layers.centroid(heights)
        found = float(defuzzify(self.outline(heights), self.method.defuzzifier)[0])
        return None if math.isnan(found) else found

    def values(self, heights: Floats, columns: Mapping[Attribute, Floats]) -> Floats | None:
        if self._summed is not None:
            return self._summed.centroids_of_sum(
                self._rows - 1, heights, self.method.implication == "product"
            )
        if self._layers is None:
            return self._from_outlines(heights)
        many = np.count_nonzero(heights, axis=0) > MOST_FIRING
        found = self._layers.centroids(heights * ~many)
        if many.any():
            found[many] = self._from_outlines(heights[:, many])
        return found

    def _from_outlines(self, heights: Floats) -> Floats:
        distinct, which = np.unique(heights, axis=1, return_inverse=True)
        most_firing = np.count_nonzero(distinct, axis=0).max(initial=1)
        firing = np.argsort(distinct == 0, axis=0, kind="stable")[:most_firing]
        sets, tops = self._rows[firing], np.take_along_axis(distinct, firing, axis=0)
        found = np.empty(distinct.shape[1])
        step = max(1, _CHUNK_ENTRIES // (most_firing * self._figure.shape[1]))
        for start in range(0, len(found), step):
            chunk = slice(start, start + step)
            outlines = joined(self._figure, sets[:, chunk], tops[:, chunk], self.method)
            found[chunk] = defuzzify(outlines, self.method.defuzzifier)
        return found[which.ravel()]

    def working(self, heights: Sequence[float], readings: Sequence[Any]) -> Justification:
        method, value = self.method, self.value(heights, readings)
        cut = m.SCALED if method.implication == "product" else m.CLIPPED
        pairs = zip(self.terms, heights, strict=True)
        firing = [cut(term=str(term), height=cf_figure(height)) for term, height in pairs if height]
        sets = shared.abridged(firing, MOST_LISTED)
        if len(firing) > 1:
            sets = m.JOINED(sets=sets, operator=OPERATORS[method.aggregation or "maximum"].name)
        claim = m.DEFUZZIFIERS[method.defuzzifier](sets=sets)
        if value is None:
            return Justification(claim, m.NO_AREA())
        value = self.tidy(value)
        if method.defuzzifier != "centroid":
            return Justification(claim, shared.NUMBER(number=result_figure(value)))
        area = float(areas_under(*self.outline(heights)).sum())
        note = m.MOMENT_BY_AREA(
            moment=in_digits(area * value), area=in_digits(area), value=result_figure(value)
        )
        return Justification(claim, note)
