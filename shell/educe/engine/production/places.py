"""The conditions of a program's action rules, found by the name and the constants of a fact."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter, itemgetter
from typing import TypeVar

from educe.engine.datalog.prefilter import Filter
from educe.engine.production.patterns import Pattern
from educe.engine.production.sites import Cells, Site
from educe.ir.analysis.binding import Positions
from educe.types.values import UNKNOWN, Row, Value

Key = TypeVar("Key")
Found = TypeVar("Found")
_MOST_REMEMBERED = 50_000
NO_FILTER = Filter(None, [])


class Remembered(dict[Key, Found]):
    """Finds what it lacks. A subscript is quicker than a call to a cached function."""

    __slots__ = ("find",)

    def __init__(self, find: Callable[[Key], Found]) -> None:
        self.find = find

    def __missing__(self, key: Key) -> Found:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        found = self[key] = self.find(key)
        return found


@dataclass(eq=False, slots=True)
class Place:
    """One condition of one rule."""

    rank: tuple[float, ...]
    """The number of the rule's stack, and then what orders the seeds of one change there. The least fires first."""
    pattern: Pattern
    number: int
    columns: frozenset[int] = frozenset()
    """Those that the condition reads."""
    row_filter: Filter = NO_FILTER
    """What the rule's tests and its other atoms ask of a row, as far as many rules can check it together."""

    @property
    def is_negated(self) -> bool:
        return self.number >= len(self.pattern.atoms)


Bundle = tuple[Place, ...]
"""The least urgent comes first, as a stack takes them."""
rank_of = attrgetter("rank")


class Places:
    """The atoms, or the negated atoms, on one name."""

    def __init__(self) -> None:
        self.groups: dict[Positions, dict[Row, list[Place]]] = {}
        self.positions: Positions = ()
        """Where any of them has a constant."""
        self.constants: dict[int, dict[Value, Value]] = {}
        """By position, each constant for itself. All other values fit the same places, and in a key are None."""
        self.narrowed = 0
        """How many have a filter that holds rows back."""

    def enter(self, positions: Positions, constants: Row, place: Place) -> None:
        if positions not in self.groups:
            self.positions = tuple(sorted({*self.positions, *positions}))
        for position, value in zip(positions, constants, strict=True):
            self.constants.setdefault(position, {UNKNOWN: UNKNOWN})[value] = value
        self.narrowed += any(place.row_filter)
        self.groups.setdefault(positions, {}).setdefault(constants, []).append(place)

    def keys(self, rows: Sequence[Row]) -> list[Value]:
        if not self.positions:
            return [()] * len(rows)
        columns = [map(self.constants[i].get, map(itemgetter(i), rows)) for i in self.positions]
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


class Concerned(Remembered[Value, Bundle]):
    """The places that a change concerns, by the key of its old row and then that of its new row."""

    __slots__ = ("atoms", "keyed", "negated")

    def __init__(self, negated: Places, atoms: Places) -> None:
        size, bare = len(negated.positions), len(negated.positions) + len(atoms.positions) == 1

        def find(key: Value) -> Bundle:
            cells = (key,) if bare else key
            places = negated.fitting(cells[:size], True) + atoms.fitting(cells[size:], False)
            return tuple(sorted(places, key=rank_of, reverse=True))

        super().__init__(find)
        self.negated, self.atoms = negated, atoms
        self.keyed = (negated.positions, atoms.positions) if negated.groups or atoms.groups else None


class Readers:
    """All the conditions on one name. The sessions of a program share it, and it holds none of their values."""

    def __init__(self) -> None:
        self.atoms, self.negated = Places(), Places()
        self.at: Remembered[Site, Concerned] = Remembered(self._at)

    def _at(self, site: Site) -> Concerned:
        """With a phase, it leaves out the rules that some other fact of that name must wake."""

        def is_awake(place: Place) -> bool:
            guard, phase = place.pattern.guard, site.phase
            return not (guard and phase and guard[:2] == phase[:2] and guard.key != phase.key)

        def is_freed(place: Place) -> bool:
            """If a negation reads none of the changed fields, the new fact blocks all that the old one did."""
            return is_awake(place) and (site.verb == "remove" or not place.columns.isdisjoint(site.fields))

        atoms = Places() if site.verb == "remove" else self.atoms.given(site.new, is_awake)
        return Concerned(self.negated.given(site.old, is_freed), atoms)
