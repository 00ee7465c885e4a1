"""Estimates how many facts a condition finds, from an even sample of its store."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import filterfalse, islice

from educe.engine.codegen.compiler import Compiler, State
from educe.engine.production.kinds import is_quick, is_sum
from educe.engine.production.patterns import Pattern
from educe.engine.production.ranges import Choice, may_bound
from educe.engine.production.stores import FactStore
from educe.engine.table import getter
from educe.ir import program as p
from educe.ir.analysis.binding import Positions
from educe.ir.scopes import free
from educe.types.values import UNKNOWN, List, Row, sort_key

_SAMPLE = 400
_ITEMS = 4
"""What a list is taken to have."""


class Sizes:
    """For the conditions of one rule, by their numbers."""

    def __init__(
        self, compiler: Compiler, state: State, pattern: Pattern, stores: Sequence[FactStore]
    ) -> None:
        self.compiler = compiler
        self.state = state
        self.pattern = pattern
        self.stores = stores
        self._buckets: dict[tuple[int, Positions], float] = {}

    def _sample(self, number: int) -> tuple[list[Row], int]:
        """With how many facts each row stands for."""
        live = self.stores[number].live
        step = len(live) // _SAMPLE + 1
        return [row for _, row in islice(live.values(), 0, None, step)], step

    def bucket(self, number: int, key: Positions) -> float:
        if (number, key) in self._buckets:
            return self._buckets[number, key]
        cells = zip(*p.constants_of(self.pattern.conditions[number]), strict=True)
        constants = tuple([cell for cell in cells if cell[0] in key])

        def estimate() -> float:
            rows, step = self._sample(number)
            for position, value in constants:
                rows = [row for row in rows if row[position] == value]
            if not rows:
                return step / 2
            # The chance that two rows of the sample share their key tells the size of the bucket of an average row.
            pairs = sum([count * (count - 1) for count in Counter(map(getter(key), rows)).values()])
            return 1 + step * pairs / len(rows)

        size = self._buckets[number, key] = self.stores[number].statistic((key, constants), estimate)
        return size

    def union(self, number: int, key: Positions, choices: Iterable[Choice]) -> float:
        def count(choice: Choice) -> int:
            if type(choice.term) is p.Const and type(choice.term.value) is List and choice.is_list:
                return choice.term.value.size
            return _ITEMS if choice.is_list else 1

        return sum(
            count(each) * self.bucket(number, tuple(sorted([*key, each.position]))) for each in choices
        )

    def are_intervals(self, number: int, start: int, end: int) -> bool:
        """Whether the first quarter by one column also comes before the last quarter by the other."""

        def estimate() -> bool:
            rows = [row for row in self._sample(number)[0] if UNKNOWN not in (row[start], row[end])]
            ends, quarter = (
                [row[end] for row in sorted(rows, key=lambda row: sort_key(row[start]))],
                len(rows) // 4 + 1,
            )
            return not rows or max(map(sort_key, ends[:quarter])) <= min(map(sort_key, ends[-quarter:]))

        return self.stores[number].statistic((Sizes, start, end), estimate)

    def shares(self, number: int) -> tuple[float, float]:
        """Of an atom's facts: the share that its bounds let through, and the share that all its simple tests do."""

        def estimate() -> tuple[float, float]:
            parts = self.pattern.atoms[number].parts
            cells = {part.name: i for i, part in enumerate(parts) if type(part) is p.Var}
            own = [test for test in self.pattern.tests if free(test) <= cells.keys()]
            tests = [test for test in own if is_quick(test) or is_sum(test)]
            sample = self._sample(number)[0] if tests else []
            bounded = self._passing(sample, cells, filter(may_bound, tests))
            passing = self._passing(bounded, cells, filterfalse(may_bound, tests))
            return (len(bounded) + 0.5) / (len(sample) + 0.5), (len(passing) + 0.5) / (len(sample) + 0.5)

        return self.stores[number].statistic((self.pattern, number), estimate)

    def _passing(self, rows: list[Row], cells: dict[str, int], tests: Iterable[p.Condition]) -> list[Row]:
        for test in tests:
            names = tuple(sorted(free(test)))
            strength = self.compiler.strength(test, names)
            rows = [row for row in rows if strength(self.state, *[row[cells[name]] for name in names]) > 0]
        return rows
