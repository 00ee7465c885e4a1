"""The exact centroid of clipped sets that are joined by maximum, from tables.

Cut the joined set into horizontal layers at the heights of its sets. Within a layer the same sets are tall
enough, so it is a slice of their unclipped union. The area and the moment of a union below any level are
piecewise polynomials, worked out once for each union that occurs.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from educe.reasoners.arrays import Floats
from educe.reasoners.fuzzy.outline import envelope

MOST_SETS = 62
MOST_FIRING = 9
"""With more sets firing at once, the same union seldom occurs twice, and its table does not pay."""
_MOST_BANDS = 200_000


class Union(NamedTuple):
    levels: list[float]
    """The degrees at which its outline has a corner."""
    bands: Floats
    """From each level to the next: its floor, its depth, then the coefficients of area and of moment."""
    listed: Any
    """`bands` again, as lists if they are few, since one case reads those faster."""


def _union(xs: Floats, ys: Floats) -> Union:
    xs, ys = np.r_[xs[0], xs, xs[-1]], np.r_[0, ys, 0]
    levels = np.unique(ys)
    depth = np.diff(levels, append=levels[-1] + 1)
    # Each sloping side bounds the union in the bands that it passes through.
    ends: Any = np.searchsorted(levels, ys)
    first, counts = np.minimum(ends[:-1], ends[1:]), abs(np.diff(ends))
    side = np.repeat(np.arange(len(counts)), counts)
    band = first[side] + np.arange(len(side)) - np.repeat(np.cumsum(counts) - counts, counts)
    run, rise = np.diff(xs)[side], np.diff(ys)[side]
    start = xs[side] + run * ((levels[band] - ys[side]) / rise)
    shift = run * (depth[band] / rise)
    # With u the share of a band's depth, a side stands at start + shift * u. Integrating x and x² / 2 over u
    # gives these coefficients of u, u² (area) and u, u², u³ (moment). Falling sides add, and rising ones take.
    terms = start, shift / 2, start**2 / 2, start * shift / 2, shift**2 / 6
    a1, a2, m1, m2, m3 = (depth * np.bincount(band, -np.sign(rise) * term, len(levels)) for term in terms)
    area, moment = (np.r_[0, np.cumsum(whole[:-1])] for whole in (a1 + a2, m1 + m2 + m3))
    bands = np.column_stack([levels, depth, area, a1, a2, moment, m1, m2, m3])
    return Union(levels.tolist(), bands, bands.tolist() if len(bands) < 200 else bands)


def _below(band: Any, level: Any) -> tuple[Any, Any]:
    """The area and the moment of a union below a level within this band."""
    floor, depth, area, a1, a2, moment, m1, m2, m3 = band
    u = (level - floor) / depth
    return area + u * (a1 + u * a2), moment + u * (m1 + u * (m2 + u * m3))


def _below_each(bands: Floats, levels: Floats) -> tuple[Any, Any]:
    return _below(bands.T.take(np.searchsorted(bands[:, 0], levels, "right") - 1, axis=1), levels)


def _groups(keys: Any) -> list[Any]:
    """For each distinct key, where it stands."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(keys) else []


class Layers(dict[int, Union]):
    """The unions of a figure's sets, by bit mask."""

    def __init__(self, figure: Floats) -> None:
        low, high = float(figure[0, 0]), float(figure[0, -1])
        self.centre, self.radius = (low + high) / 2, (high - low) / 2
        self.figure = np.vstack([(figure[0] - self.centre) / self.radius, figure[1:]])
        self.bits = [1 << i for i in range(len(figure) - 1)]
        self.held = 0

    def __missing__(self, mask: int) -> Union:
        if self.held > _MOST_BANDS:
            self.clear()
            self.held = 0
        rows = [0, *(row for row, bit in enumerate(self.bits, 1) if mask & bit)]
        union = self[mask] = _union(*envelope(self.figure[rows]))
        self.held += len(union.levels)
        return union

    def centroid(self, heights: Sequence[float]) -> float | None:
        area = moment = 0.0
        mask = 0
        layers = sorted(zip(heights, self.bits, strict=False), reverse=True)
        layers.append((0, 0))
        for (top, bit), (bottom, _) in zip(layers, layers[1:], strict=False):
            if not top:
                break
            mask |= bit
            if top > bottom:
                levels, _, bands = self[mask]
                more_area, more_moment = _below(bands[bisect_right(levels, top) - 1], top)
                area, moment = area + more_area, moment + more_moment
                if bottom:
                    less_area, less_moment = _below(bands[bisect_right(levels, bottom) - 1], bottom)
                    area, moment = area - less_area, moment - less_moment
        return float(self.centre + self.radius * (moment / area)) if area > 0 else None

    def centroids_of_sum(self, sets: Iterable[int], heights: Floats, scaled: bool) -> Floats:
        """The centroids when the sets are aggregated by sum, so that their areas and moments simply add up."""
        area, moment = np.zeros((2, heights.shape[1]))
        for number, height in zip(sets, heights, strict=True):
            level, factor = (np.ones(1), height) if scaled else (height, 1)
            more_area, more_moment = _below_each(self[self.bits[number]].bands, level)
            area += more_area * factor
            moment += more_moment * factor
        return self._positions(area, moment)

    def _positions(self, area: Floats, moment: Floats) -> Floats:
        return self.centre + self.radius * (moment / np.where(area > 0, area, np.nan))

    def centroids(self, heights: Floats) -> Floats:
        """`centroid` for each column of heights; NaN stands for None."""
        area, moment = np.zeros((2, heights.shape[1]))
        narrowest = np.min_scalar_type(2 * self.bits[-1] - 1)  # small masks sort faster
        bits = np.array(self.bits, narrowest)[:, None]
        for number, top in enumerate(heights):
            # The layer that ends at this set's height. Of equal heights, the last one takes it.
            rows = np.flatnonzero((top > 0) & ~(heights[number + 1 :] == top).any(axis=0))
            others, top = heights.take(rows, axis=1), top[rows]
            taller = others >= top
            masks, bottom = (bits * taller).sum(axis=0, dtype=bits.dtype), (others * ~taller).max(axis=0)
            for group in _groups(masks):
                bands = self[int(masks[group[0]])].bands
                upper, lower = _below_each(bands, top[group]), _below_each(bands, bottom[group])
                area[rows[group]] += upper[0] - lower[0]
                moment[rows[group]] += upper[1] - lower[1]
        return self._positions(area, moment)
