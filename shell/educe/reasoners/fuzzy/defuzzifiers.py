"""Defuzzification: the centroid, the bisector or a maximum of an aggregated set. Each row of an array is one case."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from educe.reasoners.arrays import Floats
from educe.reasoners.fuzzy.outline import Outlines

_NOISE = 1e-12
_SAME_PLACE = 1e-9
"""Positions closer than this share of the range count as one."""


def areas_under(xs: Floats, ys: Floats) -> Floats:
    """The area between each point and the next."""
    return (xs[:, 1:] - xs[:, :-1]) * (ys[:, :-1] + ys[:, 1:]) / 2


def _centroid(xs: Floats, ys: Floats) -> Any:
    areas, widths = areas_under(xs, ys), xs[:, 1:] - xs[:, :-1]
    moments = areas * xs[:, :-1] + widths**2 * (ys[:, :-1] + 2 * ys[:, 1:]) / 6
    return moments.sum(axis=1) / areas.sum(axis=1)


def _bisector(xs: Floats, ys: Floats) -> Any:
    """Searched from both ends, so that a gap between two equal halves gives its middle."""
    found = _halfway(np.concatenate([xs, -xs[:, ::-1]]), np.concatenate([ys, ys[:, ::-1]]))
    return (found[: len(xs)] - found[len(xs) :]) / 2


def _halfway(xs: Floats, ys: Floats) -> Any:
    """The first position with half of the area on its left."""
    areas = areas_under(xs, ys)
    sums = areas.cumsum(axis=1)
    half, cases = sums[:, -1] / 2, np.arange(len(xs))
    piece = (sums >= half[:, None] * (1 - _NOISE)).argmax(axis=1)
    start, end = (cases, piece), (cases, piece + 1)
    lacking = half - (sums[start] - areas[start])
    slope = (ys[end] - ys[start]) / (xs[end] - xs[start])
    degree_there = np.sqrt(np.maximum(0, ys[start] ** 2 + 2 * lacking * slope))
    inside = xs[start] + 2 * lacking / (ys[start] + degree_there)
    return np.where(lacking / areas[start] >= 1 - 10 * _NOISE, xs[end], inside)


def _maxima(xs: Floats, ys: Floats) -> Floats:
    """The positions, with NaN wherever the set is below its top."""
    return np.where(ys > 1 - _NOISE, xs, np.nan)


def _mean_of_maxima(xs: Floats, ys: Floats) -> Any:
    """The mean of the plateaus, weighted by their widths; or of the peaks, if there is no plateau."""
    tops, nearby = _maxima(xs, ys), _SAME_PLACE * (xs[0, -1] - xs[0, 0])
    widths = np.fmax(tops[:, 1:] - tops[:, :-1], 0)
    width = widths.sum(axis=1)
    middle = (widths * (xs[:, :-1] + xs[:, 1:])).sum(axis=1) / (2 * width)
    peaks = ~np.isnan(tops)
    peaks[:, 1:] &= ~(tops[:, 1:] - np.fmax.accumulate(tops, axis=1)[:, :-1] <= nearby)
    return np.where(width > nearby, middle, (xs * peaks).sum(axis=1) / peaks.sum(axis=1))


def _nearest_to_zero(xs: Floats, ys: Floats) -> Any:
    tops = _maxima(xs, ys)
    across_zero = ((tops[:, :-1] < 0) & (tops[:, 1:] > 0)).any(axis=1)
    return np.where(across_zero, 0, _by_magnitude(tops, np.fmin))


def _by_magnitude(tops: Floats, extreme: np.ufunc) -> Any:
    chosen = abs(tops) == extreme.reduce(abs(tops), axis=1, keepdims=True)
    return tops[np.arange(len(tops)), chosen.argmax(axis=1)]


_DEFUZZIFIERS: dict[str, Callable[[Floats, Floats], Any]] = {
    "centroid": _centroid,
    "bisector": _bisector,
    "mom": _mean_of_maxima,
    "som": lambda xs, ys: np.fmin.reduce(_maxima(xs, ys), axis=1),
    "lom": lambda xs, ys: np.fmax.reduce(_maxima(xs, ys), axis=1),
    "som_absolute": _nearest_to_zero,
    "lom_absolute": lambda xs, ys: _by_magnitude(_maxima(xs, ys), np.fmax),
}


def defuzzify(outlines: Outlines, method: str) -> Floats:
    """NaN where the set is empty within its range."""
    xs, ys = outlines
    with np.errstate(all="ignore"):
        found: Floats = _DEFUZZIFIERS[method](xs, ys / ys.max(axis=1, keepdims=True))
    return found
