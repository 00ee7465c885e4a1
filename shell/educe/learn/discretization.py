"""Divides a column into a few categories, for the methods that count and cannot compare."""

from __future__ import annotations

import math

import numpy as np

from educe.learn.dataset import Dataset
from educe.learn.rules import ColumnTest, cut_between
from educe.reasoners.arrays import Array

FEW_VALUES = 10
_MOST_BANDS = 16


def categories(data: Dataset, column: int, supervised: bool = True) -> list[ColumnTest]:
    """Tests of which each known entry of the column passes exactly one."""
    feature, entries = data.inputs[column], data.entries[:, column]
    if not feature.ordered:
        return [ColumnTest(column, (position,)) for position in range(len(feature.classes))]
    values = np.unique(entries[~np.isnan(entries)])
    if feature.numeric and 0 < len(values) <= FEW_VALUES and (values % 1 == 0).all():
        return [ColumnTest(column, (value,)) for value in values.tolist()]
    return bands(data, column, supervised)


def bands(data: Dataset, column: int, supervised: bool = True) -> list[ColumnTest]:
    """Ranges of a numeric column, cut where the classes change or, failing that, into thirds."""
    entries = data.entries[:, column]
    known = ~np.isnan(entries)
    values, codes, counts = np.unique(entries[known], return_inverse=True, return_counts=True)
    ends = list(range(1, len(values)))
    if len(values) > FEW_VALUES:
        thirds = counts.cumsum().searchsorted(known.sum() * np.array([1, 2]) / 3) + 1
        ends = sorted(set(np.minimum(thirds, len(values) - 1).tolist()))
        if supervised:
            table = np.zeros((len(values), len(data.target.classes)))
            np.add.at(table, (codes, data.labels[known]), 1)
            ends = _informative_cuts(table) or ends
    cuts = [cut_between(data.inputs[column], float(values[end - 1]), float(values[end])) for end in ends]
    return [
        ColumnTest(column, None, *ends) for ends in zip([-math.inf, *cuts], [*cuts, math.inf], strict=True)
    ]


def _entropy(counts: Array) -> Array:
    shares = counts / counts.sum(axis=-1, keepdims=True)
    return -(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1)  # type: ignore[no-any-return]


def _informative_cuts(table: Array) -> list[int]:
    """Fayyad and Irani's method: cut for the least entropy, while that shortens the description."""
    cuts, spans = list[int](), [(0, len(table))]
    while spans and len(cuts) < _MOST_BANDS - 1:
        start, end = spans.pop(0)
        if end - start < 2:
            continue
        running = table[start:end].cumsum(axis=0)
        whole, lefts = running[-1], running[:-1]
        rows, sizes = whole.sum(), lefts.sum(axis=1)
        remaining = (sizes * _entropy(lefts) + (rows - sizes) * _entropy(whole - lefts)) / rows
        best = int(remaining.argmin())
        parts = (whole, lefts[best], whole - lefts[best])
        before, left, right = (np.count_nonzero(part) * float(_entropy(part)) for part in parts)
        cost = math.log2(rows - 1) + math.log2(3 ** int(np.count_nonzero(whole)) - 2) - before + left + right
        if _entropy(whole) - remaining[best] > cost / rows:
            cuts.append(start + best + 1)
            spans += [(start, cuts[-1]), (cuts[-1], end)]
    return sorted(cuts)


def codes_of(tests: list[ColumnTest], entries: Array) -> Array:
    """The position of the test that each row passes; one past the last for a blank."""
    codes = np.full(len(entries), len(tests), np.int32)
    for position, test in enumerate(tests):
        codes[test.holds(entries)] = position
    return codes
