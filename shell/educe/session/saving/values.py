"""Values of the language as JSON, and back, without loss."""

from __future__ import annotations

from datetime import date, datetime
from decimal import Decimal, InvalidOperation
from itertools import chain
from typing import Any

from educe.types.domains import from_python
from educe.types.values import NO, NOTHING, UNKNOWN, YES, List, Row, Structure, Value, make_list, tidy

_MARKERS = {YES: True, NO: False, UNKNOWN: None, NOTHING: {"nothing": True}}
_EXACT = 2**53
"""JavaScript reads no larger whole number exactly."""


def write_value(value: Value) -> Any:
    kind = type(value)
    if kind is str or kind is int and abs(value) < _EXACT:
        return value
    if kind is int or kind is Decimal:
        return {"number": str(value)}
    if kind is date or kind is datetime:
        return {"date" if kind is date else "time": value.isoformat()}
    if kind is List:
        return list(map(write_value, value))
    if kind is Structure:
        return {"structure": value.name, "arguments": list(map(write_value, value.arguments))}
    return _MARKERS[value]


def read_value(raw: Any) -> Value:
    match raw:
        case str():
            return raw
        case None | bool() | int() | float():
            return from_python(raw, {})
        case list():
            return make_list(map(read_value, raw))
        case {"number": str(text)}:
            try:
                return tidy(Decimal(text))
            except InvalidOperation:
                pass
        case {"date": str(text)}:
            return date.fromisoformat(text)
        case {"time": str(text)}:
            return from_python(datetime.fromisoformat(text), {})
        case {"structure": str(name), "arguments": list(arguments)}:
            return Structure(name, tuple(map(read_value, arguments)))
        case {"nothing": True}:
            return NOTHING
    raise ValueError("this is no value")


def _are_plain(rows: list[Any]) -> bool:
    """Whether every cell is the same in JSON, as in most large tables."""
    return all(
        type(cell) is str or type(cell) is int and -_EXACT < cell < _EXACT
        for cell in chain.from_iterable(rows)
    )


def write_rows(rows: list[Row]) -> list[Any]:
    return rows if _are_plain(rows) else [list(map(write_value, row)) for row in rows]


def read_rows(raw: Any) -> list[Row]:
    if type(raw) is not list or not set(map(type, raw)) <= {list}:
        raise ValueError("this is no list of rows")
    return list(map(tuple, raw)) if _are_plain(raw) else [tuple(map(read_value, row)) for row in raw]
