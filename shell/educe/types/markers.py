"""The values that equal only themselves, and the names for values and rows."""

from __future__ import annotations

from typing import Any, TypeAlias

Value: TypeAlias = Any
"""Text, a number, `YES`, `NO`, a date, a time, a `List` or a `Structure`."""
Row: TypeAlias = tuple[Value, ...]


class Marker:
    """A value that equals only itself. Python's `True` would not do, because it equals 1."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> str:
        return self.name.upper()


YES = Marker("yes")
NO = Marker("no")
UNKNOWN = Marker("unknown")
"""Stands in a row for a missing answer or an empty cell: it might be any value."""
NOTHING = Marker("nothing")
"""The answer that an attribute has no value."""
