"""The conditions of a program's action rules, found by the name and the constants of a fact."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import NamedTuple

from educe.engine.datalog.prefilter import Filter
from educe.engine.production.patterns import Pattern
from educe.engine.production.sites import Cells
from educe.engine.table import getter
from educe.ir.analysis.binding import Positions
from educe.types.values import UNKNOWN, Row, Value


class Place(NamedTuple):
    """One condition of one rule."""

    rank: tuple[float, ...]
    """The number of the rule's stack, and then what orders the seeds of one change there. The least fires first."""
    pattern: Pattern
    number: int
    columns: frozenset[int] = frozenset()
    """Those that the condition reads."""
    row_filter: Filter = Filter(None, [])
    """What the rule's tests and its other atoms ask of a row, as far as many rules can check it together."""

    @property
    def is_negated(self) -> bool:
        return self.number >= len(self.pattern.atoms)


class Places:
    """The atoms, or the negated atoms, on one name."""

    def __init__(self) -> None:
        self.groups: dict[Positions, dict[Row, list[Place]]] = {}
        self.positions: Positions = ()
        """Where any of them has a constant."""
        self.constants: dict[int, dict[Value, Value]] = {}
        """By position, each constant for itself. All other values fit the same places, and in a key are None."""
        self.key_of = getter(())
        self.narrowed = 0
        """How many have a filter that holds rows back."""

    def enter(self, positions: Positions, constants: Row, place: Place) -> None:
        if positions not in self.groups:
            self.positions = tuple(sorted({*self.positions, *positions}))
            self.key_of = getter(self.positions)
        for position, value in zip(positions, constants, strict=True):
            self.constants.setdefault(position, {UNKNOWN: UNKNOWN})[value] = value
        self.narrowed += any(place.row_filter)
        self.groups.setdefault(positions, {}).setdefault(constants, []).append(place)

    def keys(self, rows: Sequence[Row]) -> list[Value]:
        columns = [map(self.constants[i].get, map(itemgetter(i), rows)) for i in self.positions]
        if not columns:
            return [()] * len(rows)
        return list(zip(*columns, strict=True) if columns[1:] else columns[0])

    def given(self, cells: Cells, admits: Callable[[Place], bool]) -> Places:
        """The admitted ones that a row with these cells may fit, by their other constants."""
        found, known = Places(), dict(cells)
        for positions, by_constants in self.groups.items():
            others = tuple([i for i in positions if i not in known])
            for constants, places in by_constants.items():
                wanted = dict(zip(positions, constants, strict=True))
                if all(wanted.get(i, value) == value for i, value in cells):
                    for place in filter(admits, places):
                        found.enter(others, tuple([wanted[i] for i in others]), place)
        return found

    def fitting(self, key: Row, unknown_fits: bool) -> list[Place]:
        """`key` has a row's cells at `positions`."""
        cells = dict(zip(self.positions, key, strict=True))
        found: list[Place] = []
        for positions, by_constants in self.groups.items():
            values = tuple([cells[i] for i in positions])
            if unknown_fits and UNKNOWN in values:
                for constants, places in by_constants.items():
                    pairs = zip(values, constants, strict=True)
                    if all(value is UNKNOWN or value == each for value, each in pairs):
                        found += places
            else:
                found += by_constants.get(values, ())
        return found
