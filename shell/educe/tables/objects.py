"""Tables whose rows are objects with named cells: JSON, JSON Lines, and Python's mappings."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from educe import limits
from educe.errors import Error, LimitError
from educe.files import parse_json
from educe.tables.content import Content
from educe.tables.reading import Broken, Reading, Record
from educe.tables.table import Table

_ENVELOPES = ("data", "rows", "records", "items", "results", "value")
"""The keys under which web services and `DataFrame.to_json` put the array of rows."""


def open_json(content: Content, reading: Reading, names: Collection[str]) -> Table:
    """JSON Lines, or one JSON document: people save either under both extensions."""
    name = content.name

    def lines() -> Iterator[tuple[int, str]]:
        return ((line, text) for line, text in enumerate(content.lines(reading), 1) if text.strip())

    top = [text.strip() for _, text in islice(lines(), 2)]
    if top and (top[0].startswith("[") or top[0].startswith("{") and not _are_lines(top)):
        rows = _rows_in(_document(content, reading), names)
        return _of_objects(lambda: enumerate(rows, 1), name, reading, "row")

    def objects() -> Iterator[tuple[int, Any]]:
        for line, text in lines():
            try:
                yield line, parse_json(text)
            except ValueError as error:
                yield line, Broken.of([], 0, f"the line is not JSON: {getattr(error, 'msg', error)}")

    return _of_objects(objects, name, reading, "line")


def _are_lines(top: list[str]) -> bool:
    """Whether the first two lines are those of JSON Lines, of which one may be damaged."""
    for text in top if len(top) > 1 else ():
        with suppress(ValueError):
            if type(parse_json(text)) is dict and not top[0].endswith("["):
                return True
    return False


def _document(content: Content, reading: Reading) -> Any:
    lines, size = [], 0
    for line in content.lines(reading):
        lines.append(line)
        size += len(line)
        if size > limits.FILE_BYTES:
            cause = f"{content.name} is larger than the limit of {limits.FILE_BYTES // 10**6} MB"
            raise LimitError(cause, help="write one object on each line", code="table-too-large")
    try:
        return parse_json("".join(lines))
    except ValueError as error:
        raise Error(f"{content.name} is not JSON: {error}", code="unreadable-table") from None


def _rows_in(document: Any, names: Collection[str]) -> list[Any]:
    """The rows of an array, of an object around one, or of a layout of `DataFrame.to_json`; else it is one row."""
    if type(document) is list:
        return document
    titles, values = document.get("columns"), list(document.values())
    if type(titles) is list and type(rows := document.get("data")) is list:
        if all(type(row) is list and len(row) == len(titles) for row in rows):
            return [dict(zip(map(str, titles), row, strict=True)) for row in rows]
    for key, rows in document.items():
        if (key in _ENVELOPES or len(document) == 1) and key not in names and type(rows) is list:
            if rows and all(type(row) is dict for row in rows):
                return rows
    if values and all(type(value) is dict for value in values):
        if all(map(str.isdecimal, document)):
            return values
        if all(value.keys() == values[0].keys() for value in values) and all(map(str.isdecimal, values[0])):
            return [{title: column[index] for title, column in document.items()} for index in values[0]]
    return [document]


def open_mappings(rows: Any, reading: Reading) -> Table:
    if isinstance(rows, Mapping) or not isinstance(rows, Iterable):
        mend = "pass a path, a frame, or a list of dictionaries"
        raise Error(f"a {type(rows).__name__} is not a table", help=mend, code="not-a-table")
    listed = [{str(key): row[key] for key in row} if isinstance(row, Mapping) else row for row in rows]
    if not any(type(row) is dict and row for row in listed):
        mend = 'pass a list of dictionaries, like [{"age": 40}]'
        raise Error("the data has no rows", help=mend, code="empty-table")
    return _of_objects(lambda: enumerate(listed, 1), "the data", reading, "row")


def _of_objects(
    objects: Callable[[], Iterable[tuple[int, Any]]], name: str, reading: Reading, unit: str
) -> Table:
    """The columns are all keys, in the order in which they first come."""
    keys: dict[str, Any] = {}
    size = 0
    for _, found in objects():
        size += 1
        if type(found) is dict:
            keys.update(found)
            if len(keys) > limits.JSON_KEYS:
                cause = f"{name} has over {limits.JSON_KEYS:,} different keys, so it is no table"
                raise Error(cause, code="not-a-table")
    if not keys:
        mend = 'write one on each line, like {"age": 40}, or one array of them'
        line, first = next(iter(objects()), (0, None))
        cause = f"{name}:{line}: {first.fault}" if type(first) is Broken else f"{name} holds no JSON object"
        raise Error(cause, help=mend, code="empty-table")

    def records() -> Iterator[Record]:
        for line, found in objects():
            if type(found) is dict:
                yield line, list(map(found.get, keys))
            else:
                fault = found.fault if type(found) is Broken else "the row is not a JSON object"
                yield line, Broken.of([], len(keys), fault)

    table = Table(name, list(keys), records, reading, unit)
    table.size = size
    return table
