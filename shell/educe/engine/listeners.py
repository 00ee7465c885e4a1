"""Finds the strata that a change to a table concerns, without trying the others."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from educe.engine.strata import Stratum
from educe.types.values import UNKNOWN, Row, Value


class Listeners(list[Stratum]):
    """All the strata that are told of one table's changes."""

    def __init__(self) -> None:
        self._general: list[Stratum] = []
        self._selective: dict[int, dict[Value, list[Stratum]]] = {}
        """By a position and the value there, the strata that read no other rows."""

    def enter(self, stratum: Stratum, slot: int) -> None:
        self.append(stratum)
        selection = stratum.selections.get(slot)
        if selection is None:
            self._general.append(stratum)
            return
        by_value = self._selective.setdefault(selection.position, {})
        for value in (*selection.values, UNKNOWN):  # an unknown cell may hold any value
            by_value.setdefault(value, []).append(stratum)

    def leave(self, stratum: Stratum) -> None:
        """For one that has no selection."""
        self.remove(stratum)
        self._general.remove(stratum)

    def clear(self) -> None:
        super().clear()
        self._general.clear()
        self._selective.clear()

    def concerned(self, rows: Collection[Row]) -> Iterable[tuple[Stratum, Collection[Row]]]:
        found: list[tuple[Stratum, Collection[Row]]] = [(stratum, rows) for stratum in self._general]
        for position, by_value in self._selective.items():
            selected: dict[Stratum, list[Row]] = {}
            for row in rows:
                for stratum in by_value.get(row[position], ()):
                    selected.setdefault(stratum, []).append(row)
            found += selected.items()
        return found
