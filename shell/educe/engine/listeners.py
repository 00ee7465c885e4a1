"""Finds the steps that a change to a table concerns, without trying the others."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from educe.engine.strata import Stratum
from educe.types.values import UNKNOWN, Row, Value


class Listeners(list[Stratum]):
    """All the steps that are told of one table's changes."""

    def __init__(self) -> None:
        self._general: list[Stratum] = []
        self._selective: dict[int, dict[Value, list[Stratum]]] = {}
        """By a position and the value there, the steps that read no other rows."""

    def enter(self, step: Stratum, slot: int) -> None:
        self.append(step)
        selection = step.selections.get(slot)
        if selection is None:
            self._general.append(step)
            return
        by_value = self._selective.setdefault(selection.position, {})
        for value in (*selection.values, UNKNOWN):  # an unknown cell may hold any value
            by_value.setdefault(value, []).append(step)

    def leave(self, step: Stratum) -> None:
        """For one that has no selection."""
        self.remove(step)
        self._general.remove(step)

    def clear(self) -> None:
        super().clear()
        self._general.clear()
        self._selective.clear()

    def concerned(self, rows: Collection[Row]) -> Iterable[tuple[Stratum, Collection[Row]]]:
        found: list[tuple[Stratum, Collection[Row]]] = [(step, rows) for step in self._general]
        for position, by_value in self._selective.items():
            selected: dict[Stratum, list[Row]] = {}
            for row in rows:
                for step in by_value.get(row[position], ()):
                    selected.setdefault(step, []).append(row)
            found += selected.items()
        return found
