"""Parquet files, and the folders of them that Spark, Dask, pandas and polars write."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from educe.errors import Error
from educe.tables.access import files_under
from educe.tables.content import Content, file_content
from educe.tables.frames import arrow_cells
from educe.tables.reading import Reading, Record, require, unreadable
from educe.tables.table import Table

_EMPTY_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_KIND = "a Parquet file"


def open_parquet(content: Content, reading: Reading, names: Collection[str]) -> Table:
    return _joined(content.name, [(content, {})], reading)


def open_parquet_folder(folder: Path, reading: Reading) -> Table:
    """The files in the order of their names. A folder called `region=north` gives its files that column."""
    if (folder / "_delta_log").exists():
        cause = f"{folder} is a Delta table, whose files also hold its deleted rows"
        raise Error(cause, help="export it as Parquet", code="unreadable-table")
    parts = [
        (file_content(path), _partition(path.relative_to(folder)))
        for path in sorted(files_under(folder), key=_in_counting_order)
    ]
    if not parts or not all(content.start().startswith(b"PAR1") for content, _ in parts):
        mend = "name the file with the table; a folder is read only if all its files are Parquet"
        raise Error(f"{folder} is a folder", help=mend, code="unreadable-table")
    return _joined(str(folder), parts, reading)


def _in_counting_order(path: Path) -> str:
    """`part.2` comes before `part.10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path))


def _partition(path: Path) -> dict[str, str | None]:
    """The values stay text, as in a CSV file, so that `zip=00501` keeps its zeros."""
    pairs = (part.split("=", 1) for part in path.parent.parts if "=" in part)
    return {unquote(name): None if value == _EMPTY_PARTITION else unquote(value) for name, value in pairs}


def _joined(name: str, parts: list[tuple[Content, dict[str, str | None]]], reading: Reading) -> Table:
    parquet = require("pyarrow.parquet", "parquet", f"reading {name}")
    import pyarrow as arrow

    schemas, size = [], 0
    for content, _ in parts:
        with unreadable(content.name, _KIND), content.open() as raw, parquet.ParquetFile(raw) as file:
            schemas.append(file.schema_arrow)
            size += file.metadata.num_rows
    with unreadable(name, "one table"):
        schema = arrow.unify_schemas(schemas, promote_options="permissive") if parts[1:] else schemas[0]
    for key in dict.fromkeys(key for _, partition in parts for key in partition if key not in schema.names):
        schema = schema.append(arrow.field(key, arrow.string()))

    def records() -> Iterator[Record]:
        line = 1
        for content, partition in parts:
            with unreadable(content.name, _KIND), content.open() as raw:
                for batch in parquet.ParquetFile(raw, pre_buffer=False).iter_batches(2000, use_threads=False):
                    columns = _columns(batch, schema.names, partition)
                    yield from enumerate(map(list, zip(*columns, strict=True)), line)
                    line += batch.num_rows

    table = Table(name, schema.names, records, reading)
    table.size, table.types = size, schema.types
    return table


def _columns(batch: Any, names: list[str], partition: Mapping[str, str | None]) -> list[list[Any]]:
    """A column that this file lacks comes from the name of its folder, or else is empty."""
    columns = list(map(arrow_cells, batch.columns))
    if batch.schema.names == names:
        return columns
    own = dict(zip(batch.schema.names, columns, strict=True))
    return [own[name] if name in own else [partition.get(name)] * batch.num_rows for name in names]
