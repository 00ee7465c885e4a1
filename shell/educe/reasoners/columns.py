"""Columns of states, for solvers that take many cases at once. States count as in `events.states_of`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.reasoners.arrays import Floats
from educe.reasoners.events import extent

_MOST_KEYS = 2**62
_SMALL_TABLE = 4096


def states_in(attribute: Attribute, column: Floats) -> Any:
    """The state in each row of a column that a `ColumnSolver` gets; -1 where it is unknown."""
    return np.fmax(column if attribute.valued else 1 - column, -1).astype(np.intp)


def passing_states(event: p.Condition) -> Any:
    """For each state of the one attribute that an event speaks of, whether the event holds."""
    return extent(event, lambda _, passes: np.array(passes))


def distinct_rows(columns: Iterable[tuple[Any, int]], rows: int) -> tuple[Any, Any]:
    """One row of each distinct case, and for every row the number of its case.

    Each column of codes comes with how many codes there can be.
    """
    keys, room = np.zeros(rows, np.int64), 1
    for codes, count in columns:
        if room * count > _MOST_KEYS:
            keys, room = np.unique(keys, return_inverse=True)[1], rows
        keys *= count
        keys += codes
        room *= count
    if room > max(4 * rows, _SMALL_TABLE):
        _, some, which = np.unique(keys, return_index=True, return_inverse=True)
        return some, which
    table = np.full(room, -1)  # quicker than sorting
    table[keys] = np.arange(rows)
    some = table[table >= 0]
    table[keys[some]] = np.arange(len(some))
    return some, table[keys]
