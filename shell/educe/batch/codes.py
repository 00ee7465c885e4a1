"""Cells as the codes that a `ColumnSolver` takes: a number, 1 or 0 for yes or no, or the position of a value."""

from __future__ import annotations

import re
from math import nan
from typing import Any

import numpy as np

from educe.batch.chunks import ColumnAnswers
from educe.engine.belief import Belief
from educe.ir.attributes import Attribute, Kind
from educe.types.values import YES

UNFIT = np.inf
"""The code of a cell whose row must be worked out alone: an error, or an answer with a certainty."""
_LARGEST = 1e15
"""Up to here a float holds every whole number."""
_FEW_VALUES = 100
_PLAIN_NUMBERS = re.compile(r"(?>-?\d{1,15}(?:\.\d{1,17})?\0)*+", re.ASCII)


class Factor:
    """A column as positions among its few values, so that each value is read once."""

    def __init__(self, positions: Any, values: list[Any]) -> None:
        self.positions = positions
        self.values = values

    def __getitem__(self, rows: Any) -> Factor:
        return Factor(self.positions[rows], self.values)

    def tolist(self) -> list[Any]:
        return list(map(self.values.__getitem__, self.positions.tolist()))


def code_of(attribute: Attribute, belief: Any) -> float:
    if not isinstance(belief, Belief) or attribute.kind is Kind.MULTI:
        return UNFIT
    if belief.status == "unknown" and not belief.evidence:
        return nan
    if belief.cf != 1:
        return UNFIT
    if attribute.kind is Kind.YESNO:
        return float(belief.value is YES)
    if attribute.domain.choices:
        return list(attribute.domain.choices.values()).index(belief.value)
    return float(belief.value) if attribute.domain.numeric and abs(belief.value) < _LARGEST else UNFIT


def fits(attribute: Attribute, numbers: Any) -> Any:
    domain = attribute.domain
    low = -_LARGEST if domain.low is None else float(domain.low)
    high = _LARGEST if domain.high is None else float(domain.high)
    within = (numbers >= low) & (numbers <= high)
    return within & (numbers == np.floor(numbers)) if domain.type.discrete else within


def codes_of(reader: ColumnAnswers, cells: Any) -> Any:
    if isinstance(cells, Factor):
        if len(cells.values) > len(cells.positions) + _FEW_VALUES:
            return codes_of(reader, cells.tolist())
        return codes_of(reader, cells.values).take(cells.positions)
    if reader.numeric and _are_plain_numbers(reader, cells):
        numbers = np.asarray(cells, float)
        return np.where(fits(reader.attribute, numbers) | np.isnan(numbers), numbers, UNFIT)
    if isinstance(cells, np.ndarray):  # numbers that stand for states
        values, positions = np.unique(cells, return_inverse=True)
        return codes_of(reader, values.tolist()).take(positions)
    beliefs = reader.of(cells)
    codes = {belief: code_of(reader.attribute, belief) for belief in set(beliefs)}
    return np.fromiter(map(codes.__getitem__, beliefs), float, len(beliefs))


def _are_plain_numbers(reader: ColumnAnswers, cells: Any) -> bool:
    kinds = {float} if isinstance(cells, np.ndarray) else set(map(type, cells))
    if kinds == {str} and reader.notation.decimal != "comma":
        return bool(_PLAIN_NUMBERS.fullmatch("\0".join(cells) + "\0"))
    return kinds <= {float, type(None)}
