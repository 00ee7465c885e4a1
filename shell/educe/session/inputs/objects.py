"""Mappings, dataclasses, pydantic models and frames, as what the rest of the reading takes: mappings."""

from __future__ import annotations

import dataclasses
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

_DEEPEST = 20


def as_mapping(raw: Any) -> Mapping[Any, Any] | None:
    """The fields of an object, or None if it is no object. A model's field that is None counts as left out."""
    if type(raw) is dict or isinstance(raw, Mapping):
        return raw
    pydantic = sys.modules.get("pydantic")  # there can be no model unless the host has imported it
    if dataclasses.is_dataclass(raw) and not isinstance(raw, type):
        pairs: Iterable[Any] = ((field.name, getattr(raw, field.name)) for field in dataclasses.fields(raw))
    elif pydantic and isinstance(raw, pydantic.BaseModel):
        pairs = raw
    else:
        return None
    return {name: value for name, value in pairs if value is not None}


def flattened(
    fields: Mapping[Any, Any], is_name: Callable[[Any], bool], prefix: str = "", depth: int = 0
) -> Iterator[tuple[Any, Any]]:
    """An object under a key that names nothing gives its own fields: `loan` with `rate` is `loan_rate`."""
    for key, raw in fields.items():
        name = f"{prefix}{key}" if prefix else key
        if not is_name(name) and depth < _DEEPEST and (inner := as_mapping(raw)):
            yield from flattened(inner, is_name, f"{name}_", depth + 1)
        else:
            yield name, raw


def records(rows: Any) -> Iterable[Any]:
    """The rows of any iterable or frame. Iterating over a frame itself gives its columns."""
    if isinstance(rows, list | tuple):
        return rows
    from educe.tables.frames import frame_library, open_frame
    from educe.tables.reading import Reading

    if not frame_library(rows):
        others: Iterable[Any] = rows
        return others
    table = open_frame(rows, Reading())
    return [dict(zip(table.header, cells, strict=True)) for _, cells in table.records()]
