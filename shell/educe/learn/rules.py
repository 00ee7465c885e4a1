"""Learned rules: their text, and a vectorised prediction of what the engine will conclude from them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from educe.engine.belief import passes
from educe.learn.bitsets import bits_of, mask_of
from educe.learn.dataset import THRESHOLD, Dataset, Fitted
from educe.learn.printer import comment, joined, shown
from educe.reasoners.arrays import Array
from educe.reasoners.features import Feature, written
from educe.types.values import spell_name

LOW_THRESHOLD = 0.1


class ColumnTest(NamedTuple):
    """A test that a column's entry is among `values` or, if those are None, above `low` and at most `high`."""

    column: int
    values: tuple[float, ...] | None = None
    low: float = -math.inf
    high: float = math.inf
    blank: bool = False
    """Whether an unknown passes."""

    def holds(self, entries: Array) -> Array:
        column = entries[:, self.column]
        found = (
            (column > self.low) & (column <= self.high)
            if self.values is None
            else np.isin(column, self.values)
        )
        return found | np.isnan(column) if self.blank else found

    def meet(self, other: ColumnTest) -> ColumnTest:
        values = None if self.values is None else tuple(v for v in self.values if v in (other.values or ()))
        low, high = max(self.low, other.low), min(self.high, other.high)
        return ColumnTest(self.column, values, low, high, self.blank and other.blank)

    def spell(self, feature: Feature) -> str:
        name = spell_name(feature.name)
        if self.values == () or self.low >= self.high:
            return f"{_subject(feature)} is unknown"
        if not (test := self._known(feature, name)):
            return f"{_subject(feature)} is not unknown"
        return f"({test} or {_subject(feature)} is unknown)" if self.blank else answered(feature, test)

    def _known(self, feature: Feature, name: str) -> str:
        """What a known entry must pass; empty if each does."""
        if self.values is None:
            low, high = (
                written(feature.decode(end)) if math.isfinite(end) else "" for end in (self.low, self.high)
            )
            if low and high:
                return f"{low} < {name} <= {high}"
            return f"{name} > {low}" if low else f"{name} <= {high}" if high else ""
        others = [position for position in range(len(feature.classes)) if position not in self.values]
        if not others and len(feature.classes) > 1:
            return ""
        if feature.boolean:
            return name if self.values[0] else f"not {name}"
        negated = not feature.ordered and len(self.values) > max(3, len(others))
        values = [written(feature.decode(entry)) for entry in (others if negated else self.values)]
        if len(values) > 1:
            return f"{name} {'not ' * negated}in [{', '.join(values)}]"
        return f"{name} {'=' if feature.ordered else 'is not' if negated else 'is'} {values[0]}"


def _subject(feature: Feature) -> str:
    """What stands before `is unknown`. If "unknown" is also one of its words, the bare name would mean that."""
    name = spell_name(feature.name)
    return f"lower({name})" if feature.nominal and feature.encode("unknown") >= 0 else name


def answered(feature: Feature, test: str) -> str:
    """The test, made to fail on an unknown if training met blanks, so that later rules need not wait for it."""
    return f"{_subject(feature)} is not unknown and {test}" if feature.blanks else test


def cut_between(feature: Feature, low: float, high: float) -> float:
    """A threshold with few digits near the middle, such that low <= threshold < high."""
    middle = low / 2 + high / 2
    if not feature.numeric:
        return math.floor(middle) if feature.value_type.discrete else low
    for digits in range(1, 18):
        cut = float(f"{middle:.{digits}g}")
        if low <= cut < high and abs(cut - middle) <= (high - low) / 4:
            return cut
    return low


def short_cf(share: float) -> float:
    """Three decimals, but a doubt is never rounded away."""
    return 1 if share == 1 else min(round(share, 3), 0.999)


def conclusion(target: Feature, entry: float, cf: float = 1) -> str:
    name = spell_name(target.name)
    if target.boolean:
        claim = name if entry else f"not {name}"
    else:
        claim = f"{name} {'=' if target.ordered else 'is'} {written(target.decode(entry))}"
    return claim if cf == 1 else f"{claim} cf {cf}"


def rule_text(
    name: str, tests: Iterable[str], conclusions: Iterable[str], because: str, priority: int = 0
) -> str:
    heading = f"rule {name}{f' priority {priority}' * bool(priority)}:"
    condition, then = joined(tests, " and ", "  if "), joined(conclusions, "; ", "  then ")
    return f"{heading}\n{condition}\n{then}\n  because {shown(because)}."


@dataclass
class LearnedRule:
    tests: Sequence[ColumnTest]
    conclusions: Sequence[tuple[float, float]]
    """Entries of the target with their cfs, the best first."""
    because: str
    priority: int = 0


@dataclass
class RuleList(Fitted):
    """Where several rules hold, the first one counts. A rule without tests is the default."""

    data: Dataset
    rules: list[LearnedRule] = field(default_factory=list)

    @property
    def used(self) -> set[int]:
        return {test.column for rule in self.rules for test in rule.tests}

    def predict(self, entries: Array) -> Array:
        entries = np.asfortranarray(entries)
        # The rows with a blank where training met none, on which a test is undecided.
        strange = [
            0 if feature.blanks else bits_of(np.isnan(entries[:, column]))
            for column, feature in enumerate(self.data.inputs)
        ]

        @cache
        def outcome(test: ColumnTest) -> tuple[int, int]:
            """The rows on which it holds, and those on which it does not fail."""
            holding = bits_of(test.holds(entries))
            return holding, holding | strange[test.column]

        open_ = (1 << len(entries)) - 1
        concluded: dict[float, int] = {}
        undecided: dict[float, int] = {}
        for rule in self.rules:
            rows = possible = open_
            for holding, unrefuted in map(outcome, rule.tests):
                rows, possible = rows & holding, possible & unrefuted
            entry, cf = rule.conclusions[0]
            open_ ^= rows
            if possible != rows:
                undecided[entry] = undecided.get(entry, 0) | possible ^ rows
            for other, waiting in undecided.items():  # an earlier rule might yet conclude otherwise
                if other != entry:
                    rows &= ~waiting
            if passes(cf, LOW_THRESHOLD):
                concluded[entry] = concluded.get(entry, 0) | rows
        said = np.full(len(entries), np.nan)
        for entry, rows in concluded.items():
            said[mask_of(rows, len(entries))] = entry
        return said

    def statements(self, prefix: str) -> list[str]:
        texts, concluded = [], cache(partial(conclusion, self.data.target))
        spelt = cache(lambda test: test.spell(self.data.inputs[test.column]))
        if any(not passes(cf, THRESHOLD) for rule in self.rules for _, cf in rule.conclusions):
            note = comment(f"Some cfs below would not pass the usual threshold of {THRESHOLD}.")
            texts.append(f"{note}\nthreshold {LOW_THRESHOLD}.")
        if any(self.data.inputs[column].blanks for column in self.used):
            texts.append(
                comment("Where a column had blanks, the rules treat an unknown as they treated those.")
            )
        for number, rule in enumerate(self.rules, 1):
            conclusions = [concluded(entry, cf) for entry, cf in rule.conclusions]
            if rule.tests:
                name = spell_name(f"{prefix}_{number}")
                texts.append(
                    rule_text(name, map(spelt, rule.tests), conclusions, rule.because, rule.priority)
                )
            else:
                texts.append(f"default {'; '.join(conclusions)}\n  because {shown(rule.because)}.")
        return texts
