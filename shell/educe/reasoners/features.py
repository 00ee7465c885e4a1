"""How an attribute becomes numbers for a network, and how a network's numbers become an attribute.

An *entry* of the feature matrix is one float: the number itself, 1 or 0 for yes or no, the position of a word
among its values, or the days to a date or time. NaN is unknown.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, Literal, TypeAlias, cast

import numpy as np

from educe.errors import Error
from educe.reasoners.arrays import Array
from educe.reasoners.plugin_solvers import plain
from educe.types import TYPES, ValueType, type_of
from educe.types.domains import Domain
from educe.types.host import from_python
from educe.types.temporal import moment
from educe.types.values import UNKNOWN, Value, show, spell
from educe.types.words import fold

Sort: TypeAlias = Literal["yesno", "word", "number", "date", "time"]
LARGEST = 1e100
_EPOCH = datetime(1970, 1, 1)


def written(value: Any) -> str:
    """A plain Python value as it is written in a knowledge base."""
    return spell(from_python(value, {}))


def is_nominal(type_: ValueType) -> bool:
    return not (type_.ordered or type_.boolean)


def _key(value: Any) -> str:
    return fold(show(from_python(value, {})))


@dataclass(frozen=True)
class Feature:
    name: str
    sort: Sort = "number"
    values: tuple[str | int | float, ...] = ()
    """The possible words."""
    mean: float = 0
    scale: float = 1
    blanks: bool = False
    """Some training rows left it blank, so a model has learned what an unknown means here."""

    @cached_property
    def value_type(self) -> ValueType:
        """The type that `sort` names. A model file stores only the name."""
        return TYPES[self.sort]

    @property
    def ordered(self) -> bool:
        return self.value_type.ordered

    @property
    def numeric(self) -> bool:
        return self.value_type.numeric

    @property
    def boolean(self) -> bool:
        return self.value_type.boolean

    @cached_property
    def nominal(self) -> bool:
        """Whether it takes one of its `values`, which have no order."""
        return is_nominal(self.value_type)

    @property
    def type(self) -> str | Sequence[Any]:
        return self.values if self.nominal else self.sort

    @property
    def classes(self) -> Sequence[Any]:
        return (False, True) if self.boolean else self.values

    @property
    def width(self) -> int:
        return (len(self.values) if self.nominal else 1) + self.blanks

    @cached_property
    def _positions(self) -> dict[Any, int]:
        exact = {value: position for position, value in enumerate(self.values) if type(value) is str}
        return {_key(value): position for position, value in enumerate(self.values)} | exact

    def encode(self, value: Any) -> float:
        """The entry for a plain Python value; -1 for a word that is not among `values`."""
        if value is None:
            return math.nan
        if self.nominal:
            position = self._positions.get(value)
            return self._positions.get(_key(value), -1) if position is None else position
        if not isinstance(value, int | float):
            if type_of(value).temporal:
                return (moment(value) - _EPOCH) / timedelta(days=1)
            raise ValueError(f"`{self.name}` is {written(value)}, where a number, or yes or no, is needed")
        try:
            return float(value)
        except OverflowError:
            raise ValueError(f"`{self.name}` is too large a number") from None

    def decode(self, entry: float) -> Any:
        if math.isnan(entry):
            return None
        if not self.ordered:
            return self.classes[int(entry)]
        if self.numeric:
            return float(entry)
        return self.value_type.at(self.value_type.position(_EPOCH + timedelta(seconds=round(entry * 86_400))))

    def concluded(self, shares: Sequence[float]) -> Any:
        """What a plug-in gives for these probabilities of the classes."""
        if self.boolean:
            return shares[1] > shares[0], max(shares)
        return {value: share for value, share in zip(self.values, shares, strict=True) if share}

    def signals(self) -> list[str]:
        """A name for each number that it feeds to a network."""
        names = [f"{self.name} is {written(value)}" for value in self.values] or [self.name]
        return names + [f"{self.name} is unknown"] * self.blanks


def read_column(name: str, domain: Domain, values: Sequence[Value]) -> tuple[Feature, Array]:
    """A column of a table, with the domain that the reader inferred."""
    distinct = [value for value in dict.fromkeys(values) if value is not UNKNOWN]
    if is_nominal(domain.type):
        feature = Feature(name, "word", tuple({_key(value): show(value) for value in distinct}.values()))
    else:
        feature = Feature(name, "number" if domain.numeric else cast(Sort, domain.type.name))
    entries = {value: feature.encode(plain(value)) for value in distinct} | {UNKNOWN: math.nan}
    if any(abs(entry) > LARGEST for entry in entries.values()):
        raise Error(
            f"the column `{name}` has a number beyond {LARGEST:g}",
            help="give it in a larger unit",
            code="number-too-large",
        )
    return feature, np.fromiter(map(entries.__getitem__, values), float, len(values))


def as_classes(feature: Feature, entries: Array) -> tuple[Feature, Array]:
    """A column of numbers without blanks, with each number as a class of its own."""
    if not feature.numeric:
        return feature, entries
    numbers, positions = np.unique(entries, return_inverse=True)
    values = tuple(int(number) if number.is_integer() else number for number in numbers.tolist())
    return Feature(feature.name, "word", values), positions.astype(float)


def feature_matrix(features: Sequence[Feature], cases: Sequence[Any]) -> Array:
    rows = [[feature.encode(case[feature.name]) for feature in features] for case in cases]
    return np.array(rows, dtype=float).reshape(len(cases), len(features))


class Encoder:
    """Numbers are scaled, yes and no are 1 and -1, and a word lights one signal of its own.

    An unknown gives 0, which is the mean, and lights a signal of its own.
    """

    def __init__(self, features: Sequence[Feature]) -> None:
        widths = np.array([feature.width for feature in features])
        self.width = int(widths.sum())
        self.starts = np.cumsum(widths) - widths
        words = np.array([feature.nominal for feature in features])
        blanks = np.array([feature.blanks for feature in features])
        self._required = np.flatnonzero(~blanks)
        self._words = np.flatnonzero(words)

        # Each signal reads one feature, and either scales its cell or compares it.
        self._owner = np.repeat(np.arange(len(features)), widths)
        self._position = np.arange(self.width) - self.starts[self._owner]
        self._is_word = words[self._owner]
        self._blank_signals = (self.starts + widths - 1)[blanks]
        self._mean = np.array([0.5 if f.boolean else f.mean for f in features])[self._owner]
        self._scale = np.array([0.5 if f.boolean else f.scale for f in features])[self._owner]

    def __call__(self, entries: Array) -> Array:
        spread = entries[:, self._owner]
        blank = np.isnan(spread)
        signals: Array = np.where(
            self._is_word, spread == self._position, (spread - self._mean) / self._scale
        )
        signals[blank] = 0
        signals[:, self._blank_signals] = blank[:, self._blank_signals]
        return signals

    def readable(self, entries: Array) -> Array:
        """The rows without an unknown or a word that training never met."""
        strange = np.isnan(entries[:, self._required]).any(axis=1) | (entries[:, self._words] < 0).any(axis=1)
        return np.logical_not(strange)
