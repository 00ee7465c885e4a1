"""Mappings, dataclasses, pydantic models and frames, as what the rest of the reading takes: mappings."""

from __future__ import annotations

import dataclasses
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any

from educe.types.words import fold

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
    fields: Mapping[Any, Any],
    is_name: Callable[[Any], bool],
    names: Collection[str],
    prefix: str = "",
    depth: int = 0,
) -> Iterator[tuple[Any, Any]]:
    """An object under a key that names nothing gives its own fields: `loan` with `rate` is `loan_rate`.

    One that is None or empty gives none, if it begins any of the folded `names`.
    """
    for key, raw in fields.items():
        name = f"{prefix}{key}" if prefix else key
        if is_name(name) or depth >= _DEEPEST:
            yield name, raw
        elif inner := as_mapping(raw):
            yield from flattened(inner, is_name, names, f"{name}_", depth + 1)
        elif not ((raw is None or inner is not None) and _begins_any(fold(str(name)), names)):
            yield name, raw


def _begins_any(start: str, names: Collection[str]) -> bool:
    return any(name.startswith(f"{start}_") for name in names)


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
