"""Case-based reasoning: rote recall of an exact case, or else analogy from the nearest ones."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from educe.explain.tree import MOST_LISTED, Justification, shortened
from educe.limits import Limits
from educe.messages import SEMICOLONS
from educe.messages import neural as m
from educe.messages import reasoners as shared
from educe.messages.reasons import MORE_CASES
from educe.reasoners.arrays import Array
from educe.reasoners.choices import ANY_CASE
from educe.reasoners.features import Encoder, Feature, as_classes, feature_matrix, read_column, written
from educe.reasoners.neural.explanation import blanks
from educe.reasoners.protocol import Input, Plugin, Values
from educe.tables import Reading, read_table
from educe.types.values import UNKNOWN, show
from educe.types.words import fold

_BLOCK = 2_000_000
_MOST_DIFFERENCES = 5
_WORD_WEIGHT, _YESNO_WEIGHT = math.sqrt(0.5), 0.5
"""These scale the encoder's signals so that two different words, or yes and no, are at the distance 1."""


class Neighbours(NamedTuple):
    rows: Array
    distances: Array
    """In rising order. They are all 0, or none is."""

    @property
    def shares(self) -> Array:
        weights = 1 / self.distances if self.distances[0] else np.ones(len(self.rows))
        shares: Array = weights / weights.sum()
        return shares


def _fitted(feature: Feature, column: Array) -> Feature:
    known = column[~np.isnan(column)]
    if feature.ordered and len(known):
        feature = replace(feature, mean=float(known.mean()), scale=float(np.ptp(known)) or 1)
    return replace(feature, blanks=len(known) < len(column))


class CaseBase:
    """Distance is Euclidean. A number's whole range counts 1, and so do two different words."""

    def __init__(
        self, inputs: Sequence[Feature], entries: Array, target: Feature, truth: Array, k: int
    ) -> None:
        self.target, self.truth, self.entries, self.k = target, truth, entries, min(k, len(truth))
        self.inputs = [_fitted(feature, column) for feature, column in zip(inputs, entries.T, strict=True)]
        self.encoder = Encoder(self.inputs)
        weights = [_WORD_WEIGHT if f.nominal else _YESNO_WEIGHT if f.boolean else 1 for f in self.inputs]
        self.weights = np.repeat(weights, [feature.width for feature in self.inputs])
        self.points = self.encoder(entries) * self.weights
        self.halves = (self.points**2).sum(axis=1) / 2

    def nearest(self, entries: Array) -> Iterator[Neighbours]:
        """For each case, all identical past cases, or else the k nearest.

        Cases that tie with the kth count too, so that the order of the rows decides nothing.
        """
        size = max(1, _BLOCK // len(self.points))
        for start in range(0, len(entries), size):
            points = np.clip(self.encoder(entries[start : start + size]) * self.weights, -1e100, 1e100)
            rough = self.halves - points @ self.points.T  # quick, but it rounds: it only makes a shortlist
            bounds = np.partition(rough, self.k - 1, axis=1)[:, self.k - 1]
            for point, row, bound in zip(points, rough, bounds, strict=True):
                rows = np.flatnonzero(row <= bound + 1e-9 * (1 + abs(bound)))
                distances = np.sqrt(((self.points[rows] - point) ** 2).sum(axis=1))
                order = distances.argsort(kind="stable")
                last = distances[order[self.k - 1]] * (1 + 1e-9) if distances[order[0]] else 0
                order = order[distances[order] <= last]
                yield Neighbours(rows[order], distances[order])

    def mean(self, near: Neighbours) -> float:
        return float(f"{self.truth[near.rows].mean():.15g}")

    def votes(self, near: Neighbours) -> Array:
        votes = np.bincount(self.truth[near.rows].astype(int), near.shares, len(self.target.classes))
        return votes.round(12)


class Cases(Plugin):
    class Settings(BaseModel):
        inputs: list[str] = Field(min_length=1)
        output: str
        k: int = Field(3, ge=1)
        label: str | None = None
        task: Annotated[Literal["classes", "number"], ANY_CASE] | None = None

    takes_file = True
    file_options = ("encoding", "delimiter", "decimal", "dates", "header", "sheet", "table", "query")

    def __init__(self, settings: Settings, file: Path | None = None, **options: Any) -> None:
        if file is None:
            raise ValueError('the past cases are missing: add `from "cases.csv"`')
        names = [*settings.inputs, settings.output, *filter(None, [settings.label])]
        if len({*map(fold, names)}) < len(names):
            raise ValueError("a column is named twice")
        reading = Reading.of(options)._replace(most=Limits().facts)
        data = read_table(file, reading, dict.fromkeys(names), others=False)
        count = len(settings.inputs)
        solved = [number for number, row in enumerate(data.rows) if row[count] is not UNKNOWN]
        if not solved:
            raise ValueError(f"no case in {file.name} has a value for `{settings.output}`")
        columns = list(zip(*(data.rows[number] for number in solved), strict=True))
        *read, (target, truth) = map(read_column, names[: count + 1], data.domains, columns)
        if settings.task == "classes":
            target, truth = as_classes(target, truth)
        elif settings.task == "number" and not target.ordered:
            raise ValueError(f"`{settings.output}` is not a number in {file.name}")
        entries = np.column_stack([entries for _, entries in read])
        self.base = CaseBase([feature for feature, _ in read], entries, target, truth, settings.k)
        self.places = [f"{file.name}:{data.lines[number]}" for number in solved]
        self.labels = columns[-1] if settings.label else None
        self.inputs = {
            f.name: Input(f.type, str(shared.WHAT_IS(name=f.name)), f.blanks) for f in self.base.inputs
        }
        self.outputs = {target.name: target.type}

    def infer(self, values: Values) -> Values:
        return self.infer_many([values])[0]

    def infer_many(self, cases: Sequence[Values]) -> Sequence[Values]:
        base, target = self.base, self.base.target
        found = base.nearest(feature_matrix(base.inputs, cases))
        if target.ordered:
            return [{target.name: target.decode(base.mean(near))} for near in found]
        return [{target.name: target.concluded(base.votes(near).tolist())} for near in found]

    def explain(self, values: Values, output: str) -> Iterator[Justification]:
        base, target = self.base, self.base.target
        entries = feature_matrix(base.inputs, [values])
        [near] = base.nearest(entries)
        yield from blanks(base.inputs, entries[0], m.LIKE_PAST_BLANKS())
        shown = zip(near.rows[:MOST_LISTED], near.distances, near.shares, strict=False)
        nodes = [self._neighbour(entries[0], *neighbour) for neighbour in shown]
        if near.distances[0]:
            claim, note = m.BY_ANALOGY(), m.MEAN_OF_NEAREST if target.ordered else m.VOTE_OF_NEAREST
        else:
            claim, note = m.RECALLED(), m.MEAN_OF_IDENTICAL if target.ordered else m.VOTE_OF_IDENTICAL
        yield Justification(claim, note(count=len(near.rows)), shortened(nodes, len(near.rows), MORE_CASES))

    def _neighbour(self, entries: Array, row: int, distance: float, share: float) -> Justification:
        base, target, place = self.base, self.base.target, self.places[row]
        notes = [m.WAS(name=target.name, value=written(target.decode(base.truth[row])))]
        if distance:
            notes.append(m.DISTANCE(distance=float(distance)))
            if not target.ordered:
                notes.append(m.WEIGHT(weight=float(share)))
            differences = [
                f"{feature.name} {written(feature.decode(theirs))}"
                for feature, theirs, ours in zip(base.inputs, base.entries[row], entries, strict=True)
                if theirs != ours and not (math.isnan(theirs) and math.isnan(ours))
            ]
            notes.append(m.IT_HAD(differences=shared.abridged(differences, _MOST_DIFFERENCES)))
        claim = (
            m.NAMED_CASE(name=show(self.labels[row]), place=place) if self.labels else m.CASE_AT(place=place)
        )
        return Justification(claim, SEMICOLONS(notes), kind="fact", place=place)
