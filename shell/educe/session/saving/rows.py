"""Rows as JSON, and back, without loss."""

from __future__ import annotations

from itertools import chain
from typing import Any

from educe.types.values import Row, dump, load

_EXACT = 2**53
"""JavaScript reads no larger whole number exactly."""


def _are_plain(rows: list[Any]) -> bool:
    """Whether every value is the same in JSON, as in most large tables."""
    return all(
        type(value) is str or type(value) is int and -_EXACT < value < _EXACT
        for value in chain.from_iterable(rows)
    )


def write_rows(rows: list[Row]) -> list[Any]:
    return rows if _are_plain(rows) else [list(map(dump, row)) for row in rows]


def read_rows(raw: Any) -> list[Row]:
    if type(raw) is not list or not set(map(type, raw)) <= {list}:
        raise ValueError("this is no list of rows")
    return list(map(tuple, raw)) if _are_plain(raw) else [tuple(map(load, row)) for row in raw]
