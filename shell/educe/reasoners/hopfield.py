"""A Hopfield network: it stores patterns as minima of an energy, and recalls one by descending from a cue."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from educe.explain.tree import MOST_LISTED, Justification, shortened
from educe.messages import COMMAS, Message
from educe.messages import neural as m
from educe.messages.reasons import MORE_CHANGES
from educe.reasoners.arrays import Array
from educe.reasoners.choices import ANY_CASE
from educe.reasoners.features import Feature, feature_matrix
from educe.reasoners.protocol import Input, Plugin, Values
from educe.types.words import fold

_LEVEL = 1e-9
MOST_SHOWN = 12
"""The most units whose weight matrix is shown."""


class Recall(NamedTuple):
    state: Array
    changes: list[int]
    """The units that changed, in order."""
    energies: list[float]
    """The energy at the start, and after each change."""
    pattern: int | None
    """The stored pattern in which it came to rest."""
    rival: int | None
    """Another stored pattern that fits the cue at least as well."""

    @property
    def recalled(self) -> int | None:
        return self.pattern if self.rival is None else None


class HopfieldNetwork:
    """Units are 1 or -1. In a cue, 0 is unknown."""

    def __init__(self, patterns: Array, learning: str | None = None) -> None:
        self.patterns = patterns
        self._store(learning or "hebb")
        if learning is None and self.unstable():  # Hebb's rule holds few patterns, and none that are alike
            self._store("projection")

    def _store(self, learning: str) -> None:
        self.learning = learning
        inverse = self.patterns.T if learning == "hebb" else np.linalg.pinv(self.patterns)
        self.weights = inverse @ self.patterns
        np.fill_diagonal(self.weights, 0)

    def weight_rows(self) -> list[list[str]]:
        """The matrix, for people to read."""
        return [[f"{round(weight, 4) + 0.0:g}" for weight in row] for row in self.weights.tolist()]

    def unstable(self) -> bool:
        return bool(((self.patterns @ self.weights) * self.patterns < -_LEVEL).any())

    def recall(self, cue: Array) -> Recall:
        """Update one unit at a time: the unknown ones first, and always the one that lowers the energy most."""
        state = cue.astype(float)
        field = self.weights @ state
        changes, energies = list[int](), [float(-state @ field / 2)]
        while True:
            falls = np.abs(field) - state * field
            open_falls = np.where(state == 0, falls, 0)
            unit = int((open_falls if open_falls.max() > _LEVEL else falls).argmax())
            if falls[unit] <= _LEVEL:
                break
            step = np.sign(field[unit]) - state[unit]
            state[unit] += step
            field += step * self.weights[unit]
            changes.append(unit)
            energies.append(energies[-1] - float(falls[unit]))
        reached = np.flatnonzero((self.patterns * state >= 0).all(axis=1))
        if not reached.size or not cue.any():
            return Recall(state, changes, energies, None, None)
        fits = self.patterns @ cue
        rivals = [int(other) for other in np.flatnonzero(fits >= fits[reached[0]]) if other != reached[0]]
        return Recall(state, changes, energies, int(reached[0]), rivals[0] if rivals else None)


class Pattern(NamedTuple):
    name: str | int
    units: list[bool | Literal[1, 0, -1]]


class Hopfield(Plugin):
    class Settings(BaseModel):
        inputs: list[str] = Field(min_length=2)
        output: str
        patterns: list[Pattern] = Field(min_length=1)
        learning: Annotated[Literal["hebb", "projection"], ANY_CASE] | None = None

    def __init__(self, settings: Settings, file: Path | None = None) -> None:
        self.names = [pattern.name for pattern in settings.patterns]
        for name, units in settings.patterns:
            if len(units) != len(settings.inputs):
                raise ValueError(
                    f"`{name}` has {len(units)} units, but there are {len(settings.inputs)} inputs"
                )
        patterns = np.array([pattern.units for pattern in settings.patterns], dtype=float)
        self.bipolar = bool((patterns == -1).any())
        if self.bipolar and (patterns == 0).any():
            raise ValueError("write the patterns with 1 and -1, or with 1 and 0, but not with all three")
        _check_distinct("an input", [*map(fold, settings.inputs)])
        _check_distinct("the name of a pattern", [fold(str(name)) for name in self.names])
        _check_distinct("a pattern", [row.tobytes() for row in patterns])
        self.network = HopfieldNetwork(np.where(patterns > 0, 1.0, -1.0), settings.learning)
        self.units = [Feature(name) for name in settings.inputs]
        self.output = settings.output
        self.inputs = dict.fromkeys(settings.inputs, Input(optional=True))
        self.outputs = {settings.output: self.names}

    def _cue(self, values: Values) -> Array:
        cue: Array = np.nan_to_num(np.sign(feature_matrix(self.units, [values])[0]))
        for index, unit in enumerate(self.units):
            if values[unit.name] is False or values[unit.name] == 0 and not self.bipolar:
                cue[index] = -1
        return cue

    def infer(self, values: Values) -> Values:
        recalled = self.network.recall(self._cue(values)).recalled
        return {} if recalled is None else {self.output: self.names[recalled]}

    def explain(self, values: Values, output: str) -> Iterator[Justification]:
        cue = self._cue(values)
        if not cue.any():
            yield Justification(m.NO_INPUT_KNOWN())
            return
        if len(self.units) <= MOST_SHOWN:
            yield self._matrix()
        recall = self.network.recall(cue)
        state, steps = cue.copy(), []
        for unit, energy in zip(recall.changes, recall.energies[1:], strict=True):
            state[unit] = np.sign(self.network.weights[unit] @ state)
            turns = m.TURNS_ON if state[unit] > 0 else m.TURNS_OFF
            steps.append(Justification(turns(unit=self.units[unit].name), m.ENERGY_FALLS(energy=energy)))
        steps = shortened(steps[: 4 * MOST_LISTED], len(steps), MORE_CHANGES)
        first, last = (m.ENERGY(energy=recall.energies[end] + 0.0) for end in (0, -1))
        yield Justification(m.CUE(state=_draw(cue)), first, steps)
        yield Justification(m.AT_REST(state=_draw(recall.state)), COMMAS([last, self._resting_place(recall)]))

    def _matrix(self) -> Justification:
        rows = zip(self.units, self.network.weight_rows(), strict=True)
        rule = m.BY_HEBB() if self.network.learning == "hebb" else m.BY_PROJECTION()
        return Justification(
            m.WEIGHTS(), rule, [Justification(unit.name, ", ".join(row)) for unit, row in rows]
        )

    def _resting_place(self, recall: Recall) -> Message:
        if recall.pattern is not None:
            name = self.names[recall.pattern]
            if recall.rival is None:
                return m.PATTERN(name=name)
            return m.PATTERN_WITH_RIVAL(name=name, rival=self.names[recall.rival])
        inverses = np.flatnonzero((self.network.patterns == -recall.state).all(axis=1))
        return m.INVERSE(name=self.names[inverses[0]]) if inverses.size else m.NO_PATTERN()


def _check_distinct(what: str, items: Sequence[Hashable]) -> None:
    if len(set(items)) < len(items):
        raise ValueError(f"{what} is listed twice")


def _draw(state: Array) -> str:
    return "".join("?+-"[int(unit)] for unit in state)
