"""Opening a table by its location."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from educe.errors import Error
from educe.tables.access import is_url, public, sqlite_file
from educe.tables.content import Content, content_of
from educe.tables.delimited import open_delimited
from educe.tables.frames import frame_library, open_frame
from educe.tables.objects import open_json, open_mappings
from educe.tables.parquet import open_parquet, open_parquet_folder
from educe.tables.reading import Reading, empty_table
from educe.tables.servers import open_server
from educe.tables.sqlite import open_sqlite
from educe.tables.table import Table
from educe.tables.workbooks import open_workbook, sheet_titles
from educe.types.domains import Domain
from educe.types.values import Row

_TEXT, _SHEETS, _SQL = ("encoding", "delimiter", "quotes", "header"), ("sheet", "header"), ("table", "query")
_JSON = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"')
_MAGIC = {
    b"SQLite format 3\0": ".sqlite",
    b"PAR1\x15": ".parquet",
    b"PK\3\4": ".xlsx",
    b"\xd0\xcf\x11\xe0": ".xlsx",
}
_FORMATS = {
    suffix: (opener, options)
    for suffixes, opener, options in (
        (".xlsx .xlsm .xlsb .xls .ods", open_workbook, _SHEETS),
        (".parquet .pq", open_parquet, ()),
        (".jsonl .ndjson .json", open_json, ("encoding",)),
        (".sqlite .sqlite3 .db", open_sqlite, _SQL),
    )
    for suffix in suffixes.split()
}


def open_table(
    location: Any,
    reading: Reading | None = None,
    names: Collection[str] = (),
    relation: str | None = None,
) -> Table:
    """A file, a database URL, `-` for standard input, a frame, or a list of mappings.

    `names` are columns that it should have; they tell where the header is. A database gives the table that is
    called as the `relation`, unless `reading` says otherwise.
    """
    reading = reading or Reading()
    if not isinstance(location, str | os.PathLike):
        return (open_frame if frame_library(location) else open_mappings)(location, reading)
    name = os.fspath(location)
    file = sqlite_file(name)
    if is_url(name) and not file:
        return open_server(name, _fitting(reading, _SQL, public(name), relation))
    if name != "-" and os.path.isdir(name):
        return open_parquet_folder(Path(name), _fitting(reading, (), name, relation))
    content = content_of(file or name)
    opener, options = _FORMATS.get(".sqlite" if file else _suffix(content), (open_delimited, _TEXT))
    if content.compressed and "encoding" not in options:
        cause = f"{name} is compressed, and only a table of text is read that way"
        raise Error(cause, help="unpack it first", code="unreadable-table")
    return opener(content, _fitting(reading, options, content.name, relation), names)


def sheets_of(location: Any) -> list[str]:
    """The titles of the sheets that can be seen, if it is the file of a workbook."""
    if not (isinstance(location, str | os.PathLike) and os.path.isfile(location)):
        return []
    content = content_of(os.fspath(location))
    is_workbook = not content.compressed and _FORMATS.get(_suffix(content)) == (open_workbook, _SHEETS)
    return sheet_titles(content) if is_workbook else []


def _suffix(content: Content) -> str:
    """What the first bytes show, whatever the file is called."""
    start = content.start()
    if not start:
        raise empty_table(content.name)
    if _JSON.match(start):
        return ".json"
    return next((suffix for magic, suffix in _MAGIC.items() if start.startswith(magic)), content.suffix)


def _fitting(reading: Reading, options: Collection[str], name: str, relation: str | None) -> Reading:
    for option in ("delimiter", "quotes", "header", "sheet", *_SQL):
        if reading._asdict()[option] and option not in options:
            raise Error(
                f"the option `{option}` does not apply to {name}",
                help="leave it out",
                code="bad-table-option",
            )
    if reading.table and reading.query:
        raise Error("`table` and `query` exclude each other", help="keep one", code="bad-table-option")
    return reading._replace(table=reading.table or relation) if "table" in options else reading


class Data(NamedTuple):
    """A whole table as values."""

    names: list[str]
    domains: list[Domain]
    rows: list[Row]
    lines: list[int]
    """The place of each row, for `table.place`."""
    table: Table


def read_table(
    location: Any,
    reading: Reading | None = None,
    domains: Mapping[str, Domain | None] | None = None,
    others: bool = True,
) -> Data:
    """The columns in `domains`, which must be there, and every other named one unless `others` is false.

    A column without a domain gets one by inference: yesno, integer, number, date, time, word or text.
    Columns keep the table's order or, without `others`, that of `domains`.
    """
    table = open_table(location, reading, domains or ())
    wanted = {table.position(name, domain): domain for name, domain in (domains or {}).items()}
    if others:
        wanted = {table.position(title): None for title in table.header if title} | wanted
    columns = table.columns(wanted)
    lines, rows = [], []
    for line, row in table.rows(columns):
        lines.append(line)
        rows.append(row)
    if not rows:
        raise Error(f"{table.name} has a header but no rows", code="empty-table")
    return Data([c.name for c in columns], [c.domain for c in columns], rows, lines, table)
