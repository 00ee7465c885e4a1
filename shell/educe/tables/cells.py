"""The cells of a table that is being written, and their text."""

from __future__ import annotations

import json
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, TypeAlias

from educe.types.values import show

Columns: TypeAlias = Sequence[Sequence[Any]]
"""Some rows, as one list of cells for each column. None is an empty cell."""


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
