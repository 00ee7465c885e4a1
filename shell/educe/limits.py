"""Every stated limit. Each is set above what people really bring."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

FILE_BYTES = 50_000_000
NESTING = 50
INCLUDE_DEPTH = 50
DIGITS = 4_000
EXACT_DIGITS = 1_000
"""A decimal, numerator or denominator that needs more is rounded."""
VALUE_DEPTH = 200
VALUE_SIZE = 10_000_000

HEADER_ROWS = 100
"""A table's header is among this many rows at its top, not counting empty ones."""
JSON_KEYS = 20_000
WORKBOOK_BYTES = 2_000_000_000
SHEET_CELLS = 50_000_000
SHEET_ROWS = 1_048_576
CELL_CHARACTERS = 32_767
"""This and the rows are what an xlsx sheet can hold."""
QUERY_SECONDS = 60.0
RECURSIVE_QUERY_SECONDS = 6.0


class Limits(NamedTuple):
    """The limits of one run, which the host program may raise."""

    firings: int = 1_000_000
    """Action rules fired by one call of `run`."""
    facts: int = 3_000_000
    """Facts derived for one group of mutually recursive names, or added by one run."""
    calls: int = 500_000
    """Distinct calls that one question to an on-demand clause leads to."""
    seconds: float | None = None
    """Processor time for work that need not end, for a host that wants a deadline."""
    log: int = 10_000
    """The latest firings that a session remembers."""
    work: int = 100_000_000
    """For a run of action rules, or a recursion that makes new values. A fact tried in a join counts as one."""

    def changed(self, settings: Iterable[str]) -> Limits:
        """These limits with some replaced, each written `NAME=VALUE`. Raises `ValueError` for a bad one."""
        values: dict[str, Any] = {}
        for setting in settings:
            name, _, text = (part.strip() for part in setting.partition("="))
            if name not in self._fields:
                raise ValueError(
                    f"`{name}` is not a limit; write NAME=VALUE, with one of {', '.join(self._fields)}"
                )
            try:
                number = float(text.replace(",", ""))
            except ValueError:
                number = math.nan
            whole = name != "seconds"
            if not 0 <= number < 1e18 or whole and not number.is_integer():
                raise ValueError(
                    f"the limit `{name}` takes a {'whole ' * whole}number, 0 or more, not `{text}`"
                )
            values[name] = int(number) if whole else number
        return self._replace(**values)
