"""JSON that keeps every digit of a decimal."""

from __future__ import annotations

import json
from collections.abc import Mapping
from decimal import Decimal
from typing import Any


class ExactFloat(float):
    """A number with more digits than a float has. `json.dumps` takes it as a float; `dumps` writes them all."""

    decimal: Decimal


def json_number(number: Decimal) -> float:
    nearest = float(number)
    if Decimal(repr(nearest)) == number:
        return nearest
    exact = ExactFloat(nearest)
    exact.decimal = number
    return exact


def dumps(content: Any, indent: str = "\n") -> str:
    """As `json.dumps(content, indent=2)` lays it out: in ASCII, so that no text in it can drive a terminal."""
    if isinstance(content, ExactFloat):
        return str(content.decimal)
    inner = f"{indent}  "
    if isinstance(content, Mapping) and content:
        members = (f"{inner}{json.dumps(str(key))}: {dumps(item, inner)}" for key, item in content.items())
        return f"{{{','.join(members)}{indent}}}"
    if isinstance(content, list | tuple) and content:
        return f"[{','.join([inner + dumps(item, inner) for item in content])}{indent}]"
    return json.dumps(content)
