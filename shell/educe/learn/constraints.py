"""The language of a version space: the conditions of a hypothesis, and how each is loosened or tightened."""

from __future__ import annotations

import math
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from educe.api import Session
from educe.errors import Error
from educe.learn.printer import comment
from educe.learn.rules import ColumnTest, answered
from educe.reasoners.arrays import Array
from educe.reasoners.features import Feature, written
from educe.session.consultation import Consultation
from educe.session.rulebase import load_rulebase
from educe.types.functions import COMPARISONS
from educe.types.values import spell_name
from educe.types.words import fold


@dataclass(frozen=True)
class Constraint:
    column: int

    @property
    def columns(self) -> tuple[int, ...]:
        return (self.column,)

    def holds(self, entries: Array) -> Array:
        raise NotImplementedError

    def spell(self, inputs: Sequence[Feature]) -> str:
        raise NotImplementedError

    def implies(self, other: Constraint) -> bool:
        return self == other

    def follows_from(self, others: Collection[Constraint]) -> bool:
        return any(other.implies(self) for other in others)

    def stretched(self, entries: Sequence[float], alternatives: bool) -> Constraint | None:
        """The least loosening that admits the row; None to drop the condition."""
        return None

    def excluding(self, entries: Sequence[float], alternatives: bool) -> list[Constraint]:
        """The loosest constraints that it implies and that the row, which fails it, still fails."""
        return [self]


@dataclass(frozen=True)
class Among(Constraint):
    """One value, some alternatives, or all that falls under one `kind` of a hierarchy."""

    values: frozenset[int]
    count: int
    """How many values the column has."""
    kind: Any = None
    height: int = 0
    """Of two kinds with the same values, the higher is the more general."""

    def holds(self, entries: Array) -> Array:
        return np.isin(entries[:, self.column], list(self.values))

    def implies(self, other: Constraint) -> bool:
        if not isinstance(other, Among) or other.column != self.column:
            return False
        return self.values < other.values or self.values == other.values and self._rank <= other._rank

    @property
    def _rank(self) -> tuple[int, str]:
        return self.height, str(self.kind)

    def follows_from(self, others: Collection[Constraint]) -> bool:
        sets = [other.values for other in others if isinstance(other, Among) and other.column == self.column]
        return bool(sets) and frozenset.intersection(*sets) <= self.values

    def stretched(self, entries: Sequence[float], alternatives: bool) -> Constraint | None:
        """Adds an alternative. A hierarchy is climbed by dropping this, since the constraints of its ancestors stay."""
        entry = entries[self.column]
        if (
            not alternatives
            or self.kind is not None
            or math.isnan(entry)
            or len(self.values) + 1 == self.count
        ):
            return None
        return replace(self, values=self.values | {int(entry)})

    def excluding(self, entries: Sequence[float], alternatives: bool) -> list[Constraint]:
        if not alternatives or self.kind is not None or math.isnan(entries[self.column]):
            return [self]
        return [replace(self, values=frozenset(range(self.count)) - {int(entries[self.column])})]

    def spell(self, inputs: Sequence[Feature]) -> str:
        feature = inputs[self.column]
        if self.kind is None:
            return ColumnTest(self.column, tuple(sorted(self.values))).spell(feature)
        variable = f"?v{self.column + 1}"
        test = f"{spell_name(feature.name)} is {variable} and falls_under({variable}, {written(self.kind)})"
        return answered(feature, test)


@dataclass(frozen=True)
class Bound(Constraint):
    """One end of an interval."""

    sign: str
    end: float

    def holds(self, entries: Array) -> Array:
        return COMPARISONS[self.sign](entries[:, self.column], self.end)  # type: ignore[return-value]

    def implies(self, other: Constraint) -> bool:
        if not isinstance(other, Bound) or (other.column, other.sign[0]) != (self.column, self.sign[0]):
            return False
        return self == other or bool(COMPARISONS[other.sign](self.end, other.end))

    def stretched(self, entries: Sequence[float], alternatives: bool) -> Constraint | None:
        """Moves the end out to the row's value."""
        return None if math.isnan(entries[self.column]) else replace(self, end=entries[self.column])

    def excluding(self, entries: Sequence[float], alternatives: bool) -> list[Constraint]:
        entry = entries[self.column]
        return [self if math.isnan(entry) else Bound(self.column, self.sign[0], entry)]

    def spell(self, inputs: Sequence[Feature]) -> str:
        feature = inputs[self.column]
        return answered(
            feature, f"{spell_name(feature.name)} {self.sign} {written(feature.decode(self.end))}"
        )


@dataclass(frozen=True)
class Same(Constraint):
    """Two columns of words have one value, whichever it is: the constants have become a variable."""

    other: int
    pairs: tuple[tuple[int, int], ...]

    @classmethod
    def of(cls, first: int, second: int, inputs: Sequence[Feature]) -> Same | None:
        positions = {value: position for position, value in enumerate(inputs[second].values)}
        pairs = tuple(
            (i, positions[value]) for i, value in enumerate(inputs[first].values) if value in positions
        )
        # Columns that share few words, such as a `warm` air and a `warm` sea, are not of one kind.
        alike = 2 * len(pairs) > min(len(positions), len(inputs[first].values)) and len(pairs) > 1
        return cls(first, second, pairs) if alike else None

    @property
    def columns(self) -> tuple[int, ...]:
        return self.column, self.other

    def holds(self, entries: Array) -> Array:
        first, second = entries[:, self.column], entries[:, self.other]
        return np.any([(first == one) & (second == other) for one, other in self.pairs], axis=0)  # type: ignore[no-any-return]

    def follows_from(self, others: Collection[Constraint]) -> bool:
        fixed = {c.column: min(c.values) for c in others if isinstance(c, Among) and len(c.values) == 1}
        return self in others or (fixed.get(self.column), fixed.get(self.other)) in self.pairs

    def spell(self, inputs: Sequence[Feature]) -> str:
        variable = f"?x{self.column + 1}_{self.other + 1}"
        features = (inputs[column] for column in self.columns)
        return " and ".join(answered(f, f"{spell_name(f.name)} is {variable}") for f in features)


def spell_all(constraints: Collection[Constraint], inputs: Sequence[Feature]) -> list[str]:
    """The conditions as text, by column. The lists of one column are merged, and what is implied is left out."""
    merged: dict[Any, Constraint] = {}
    for constraint in constraints:
        if isinstance(constraint, Among) and constraint.kind is None:
            earlier = merged.get(constraint.column, constraint)
            assert isinstance(earlier, Among)
            merged[constraint.column] = replace(constraint, values=constraint.values & earlier.values)
        elif not isinstance(constraint, Same) or not constraint.follows_from(set(constraints) - {constraint}):
            merged[constraint] = constraint
    spelt = sorted(
        (c.columns, isinstance(c, Bound) and c.sign[0] == "<", c.spell(inputs)) for c in merged.values()
    )
    return [text for *_, text in spelt]


class Hierarchy:
    """The `isa(child, parent)` facts of a knowledge base."""

    def __init__(self, path: str | os.PathLike[str] | None) -> None:
        self.links: list[tuple[Any, ...]] = []
        if path is not None:
            rulebase = load_rulebase(path)
            if "isa" not in rulebase.program.names or rulebase.attribute("isa").arity != 2:
                raise Error(
                    f"{path} states no hierarchy",
                    help="write facts such as `isa(square, polygon).`",
                    code="no-hierarchy",
                )
            self.links = sorted(Session(Consultation(rulebase, rehearsal=True)).facts("isa"), key=str)
        self.parents: dict[str, list[Any]] = {}
        for child, parent in self.links:
            self.parents.setdefault(fold(str(child)), []).append(parent)

    def above(self, value: Any) -> dict[str, Any]:
        """The value and its ancestors, by their folded form."""
        found, waiting = {}, [value]
        while waiting:
            kind = waiting.pop()
            if fold(str(kind)) not in found:
                found[fold(str(kind))] = kind
                waiting += self.parents.get(fold(str(kind)), ())
        return found

    def widen(self, feature: Feature) -> Feature:
        """Add the relatives that the table never shows, since the concept may cover them too."""
        kinds = {kind for value in feature.values for kind in self.above(value)}
        inner = {fold(str(parent)) for _, parent in self.links} | kinds
        leaves = (child for child, _ in self.links if fold(str(child)) not in inner)
        relatives = dict.fromkeys(leaf for leaf in leaves if kinds & self.above(leaf).keys())
        return replace(feature, values=(*feature.values, *relatives))

    def ancestors(self, column: int, feature: Feature, entry: int) -> Iterator[Among]:
        lines = [self.above(value) for value in feature.values]
        for key, kind in lines[entry].items() if lines else ():
            values = frozenset(position for position, line in enumerate(lines) if key in line)
            if 1 < len(values) < len(lines):
                yield Among(column, values, len(lines), kind, 10**6 - len(self.above(kind)))

    def statements(self, hypotheses: Iterable[Collection[Constraint]]) -> list[str]:
        """The facts and rules of the hierarchy, if some of these hypotheses climbs it."""
        if not any(isinstance(c, Among) and c.kind is not None for each in hypotheses for c in each):
            return []
        facts = [f"isa({written(child)}, {written(parent)})." for child, parent in self.links]
        rules = [
            "falls_under(?kind, ?kind) if isa(_, ?kind).",
            "falls_under(?thing, ?kind) if isa(?thing, ?parent) and falls_under(?parent, ?kind).",
        ]
        return ["\n".join([comment("The hierarchy that the conditions climb."), *facts, *rules])]
