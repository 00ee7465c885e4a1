"""The cells of a table that is being written, and their text."""

from __future__ import annotations

import json
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, TypeAlias

from educe.types.values import show

Columns: TypeAlias = Sequence[Sequence[Any]]
"""Some rows, as one list of cells for each column. None is an empty cell."""


_SMALL = 10**11
"""Below this, a float is right to four decimal places."""


def fits_float(number: Decimal, digits: int = 17) -> bool:
    """Whether a float, written with this many digits, gives the number back."""
    nearest = float(number)
    return (
        not number.is_finite() or Decimal(repr(nearest) if digits > 15 else f"{nearest:.{digits}g}") == number
    )


def is_near_float(number: Decimal, digits: int = 17) -> bool:
    """Whether a float would lose no more than the far decimals, as of a third, which no amount of money has."""
    return not number.is_finite() or number.copy_abs() < _SMALL or fits_float(number, digits)


def as_text(cell: Any) -> str:
    if type(cell) is float:
        return repr(cell)
    if type(cell) is bool:
        return "yes" if cell else "no"
    if type(cell) is Decimal and abs(cell.adjusted()) < 40:
        return f"{cell:f}"
    if isinstance(cell, list | tuple | dict):
        return json.dumps(cell, ensure_ascii=False, default=as_text)
    return cell.hex() if isinstance(cell, bytes) else show(cell)
