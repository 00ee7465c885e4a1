"""Output sets as polylines, and how they are clipped and joined.

A figure is an array whose first row holds positions and whose other rows hold degrees, all linear from one
column to the next. A vertical edge is several columns at one position. The figures of many cases may stand
end to end in one array, where the position falls back from the high end to the low end between two cases.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from educe.ir.lowering.fuzzy_sets import Method
from educe.ir.membership import Curve, FuzzyTerm, Polyline, Power
from educe.reasoners.arrays import Floats

TOLERANCE = 1e-5
"""How far the polyline of a curved set may stray from it, in degree."""
_FIRST_SAMPLES = 257
_DENSE_SAMPLES = 4001
_MOST_SAMPLES = 20_000
_HALVINGS = 30


class Outlines(NamedTuple):
    """A joined set for each case, one a row. A short one repeats its last point."""

    xs: Floats
    ys: Floats


def degrees(term: FuzzyTerm, xs: Floats) -> Floats:
    """`term.degree` for a whole array."""
    shape = term.shape
    if isinstance(shape, Curve):
        with np.errstate(over="ignore"):
            found: Floats = shape.over(np, xs)
    else:
        found = np.interp(xs, shape.xs, shape.ys)
        for edge in _edges(shape):
            found[xs == edge] = shape(edge)
    return _hedged(term, np.clip(found, 0, 1))


def _hedged(term: FuzzyTerm, found: Floats) -> Floats:
    for _, apply in reversed(term.hedges):
        found = found**apply.exponent if isinstance(apply, Power) else np.array([*map(apply, found.tolist())])
    return 1 - found if term.negated else found


def _edges(shape: Polyline) -> set[float]:
    return {x for x, following in zip(shape.xs, shape.xs[1:], strict=False) if x == following}


def _samples(term: FuzzyTerm, low: float, high: float) -> Floats:
    """Where the term must be measured for straight lines to follow it."""
    shape = term.shape
    landmarks = shape.xs if isinstance(shape, Polyline) else shape.parameters
    corners = np.clip([low, high, *landmarks], low, high)
    if isinstance(shape, Polyline) and not term.hedges:
        return corners
    xs = np.union1d(corners, np.linspace(low, high, _FIRST_SAMPLES))
    for _ in range(_HALVINGS):
        ys, middles = degrees(term, xs), (xs[:-1] + xs[1:]) / 2
        exact = degrees(term, middles)
        # A rule may fire very weakly, so the tails need a relative bound.
        rough = abs((ys[:-1] + ys[1:]) / 2 - exact) > np.minimum(TOLERANCE, 0.01 * exact + 1e-30)
        if not rough.any() or len(xs) > _MOST_SAMPLES:
            break
        xs = np.union1d(xs, middles[rough])
    return xs


def figure_of(terms: Sequence[FuzzyTerm], low: float, high: float, dense: bool = False) -> Floats:
    """The terms as one figure. `dense` adds a grid, for an aggregation that makes curves of straight lines."""
    xs = np.unique(np.concatenate([_samples(term, low, high) for term in terms]))
    xs = np.union1d(xs, np.linspace(low, high, _DENSE_SAMPLES)) if dense else xs
    lines = [(row, term, term.shape) for row, term in enumerate(terms, 1) if isinstance(term.shape, Polyline)]
    edges = [x for x in {x for _, _, shape in lines for x in _edges(shape)} if low <= x <= high]
    xs = np.sort(np.concatenate([xs, edges, edges]))  # an edge has a left side, a top and a right side
    figure = np.array([xs, *(degrees(term, xs) for term in terms)])
    for row, term, shape in lines:
        for x in _edges(shape).intersection(edges):
            sides = shape.ys[bisect_left(shape.xs, x)], shape.ys[bisect_right(shape.xs, x) - 1]
            column = int(np.searchsorted(xs, x))
            figure[row, [column, column + 2]] = _hedged(term, np.array(sides))
    return figure


def split(figure: Floats, gaps: Floats) -> Floats:
    """Add a column wherever a row of `gaps` passes through 0."""
    signs = np.sign(gaps)
    within_case = figure[0, :-1] <= figure[0, 1:]
    rows, columns = np.nonzero((signs[:, :-1] * signs[:, 1:] < 0) & within_case)
    if not len(columns):
        return figure
    before = gaps[rows, columns]
    shares = before / (before - gaps[rows, columns + 1])
    order = np.lexsort((shares, columns))
    columns, shares = columns[order], shares[order]
    added = figure[:, columns] + (figure[:, columns + 1] - figure[:, columns]) * shares
    return np.insert(figure, columns + 1, added, axis=1)


def envelope(figure: Floats) -> Floats:
    """The maximum of the sets, as a figure of one."""
    while len(figure) > 2:
        figure = split(figure, figure[-2:-1] - figure[-1:])
        figure = np.vstack([figure[:-2], figure[-2:].max(axis=0)])
    return figure


def _case_bounds(xs: Floats) -> Any:
    """The column at which each case starts, and last the end."""
    seams = np.flatnonzero(xs[:-1] - xs[1:] > (xs[-1] - xs[0]) / 2)
    return np.concatenate([[0], seams + 1, [len(xs)]])


def _implied(figure: Floats, heights: Floats, implication: str) -> Floats:
    """Scale or clip each set. `heights` has a column for each case."""
    tops = heights.repeat(figure.shape[1] // heights.shape[1], axis=1)
    if implication == "product":
        figure[1:] *= tops
        return figure
    figure = split(figure, figure[1:] - tops)
    bounds = _case_bounds(figure[0])
    np.minimum(figure[1:], heights.repeat(bounds[1:] - bounds[:-1], axis=1), out=figure[1:])
    return figure


def _aggregated(figure: Floats, aggregation: str | None) -> Floats:
    if aggregation in (None, "maximum"):
        return envelope(figure)
    total = np.zeros(figure.shape[1])
    for row in figure[1:]:
        total += row * (1 - total) if aggregation == "probabilistic_sum" else row
    figure = np.vstack([figure[0], total])
    if aggregation == "bounded_sum":
        figure = split(figure, figure[1:] - 1)
        figure[1] = np.minimum(figure[1], 1)
    return figure


def joined(figure: Floats, sets: Any, heights: Floats, method: Method) -> Outlines:
    """Each case is a column of `sets`, which are rows of the figure, and of the heights to cut them to."""
    count, cases = sets.shape
    rows = np.concatenate([np.zeros((1, cases), int), sets])
    end_to_end = figure[rows].reshape(count + 1, -1)
    whole = _aggregated(_implied(end_to_end, heights, method.implication), method.aggregation)
    if cases == 1:
        return Outlines(whole[:1], whole[1:])
    bounds = _case_bounds(whole[0])
    starts, ends = bounds[:-1, None], bounds[1:, None]
    columns = np.minimum(starts + np.arange((ends - starts).max()), ends - 1)
    return Outlines(*whole.take(columns, axis=1))


def direction(term: FuzzyTerm, low: float, high: float) -> int:
    """1 if the term only rises over the range, -1 if it only falls, and otherwise 0."""
    steps = np.diff(degrees(term, np.unique(_samples(term, low, high))))
    return int((steps > 1e-12).any()) - int((steps < -1e-12).any())
