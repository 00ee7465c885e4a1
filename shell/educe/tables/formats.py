"""Opening a table by its location."""

from __future__ import annotations

import os
import shutil
import stat
import sys
import tempfile
import weakref
from collections.abc import Collection, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from educe.errors import Error
from educe.tables.access import is_url, public, sqlite_file
from educe.tables.delimited import open_delimited
from educe.tables.reading import Reading
from educe.tables.servers import open_server
from educe.tables.sqlite import open_sqlite
from educe.tables.table import Table
from educe.tables.typed import open_json, open_parquet, open_rows
from educe.tables.workbooks import open_workbook
from educe.types.domains import Domain, Words
from educe.types.values import Row

_TEXT, _SHEETS, _SQL = ("encoding", "delimiter", "header"), ("sheet", "header"), ("table", "query")
_PIPED = "piped"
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
    if not isinstance(location, str | os.PathLike):
        return open_rows(location, reading or Reading())
    name, reading = os.fspath(location), reading or Reading()
    file = sqlite_file(name)
    if is_url(name) and not file:
        return open_server(name, _fitting(reading, _SQL, public(name), relation))
    name = file or name
    try:
        scratch = _copy_of_pipe(name)
        path = Path(scratch.name, _PIPED) if scratch else Path(name)
        suffix = _suffix(path, ".sqlite" if file else path.suffix.lower(), piped=bool(scratch))
    except (OSError, ValueError) as error:
        raise Error(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from None
    opener, options = _FORMATS.get(suffix, (open_delimited, _TEXT))
    reading = _fitting(reading, options, name, relation)
    table = opener(path, "<stdin>" if name == "-" else name, reading, names)
    if scratch:
        weakref.finalize(table, scratch.cleanup)
    return table


def _copy_of_pipe(name: str) -> tempfile.TemporaryDirectory[str] | None:
    """A pipe can be read only once. None for an ordinary file."""
    if name != "-" and stat.S_ISREG(os.stat(name).st_mode):
        return None
    with nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb") as pipe:
        scratch = tempfile.TemporaryDirectory()
        with Path(scratch.name, _PIPED).open("wb") as copy:
            shutil.copyfileobj(pipe, copy)
    return scratch


def _suffix(path: Path, named: str, piped: bool) -> str:
    """What the first bytes show, whatever the file is called."""
    with path.open("rb") as file:
        start = file.read(16)
    if piped and start.startswith(b"{"):
        return ".jsonl"
    return next((suffix for magic, suffix in _MAGIC.items() if start.startswith(magic)), named)


def _fitting(reading: Reading, options: Collection[str], name: str, relation: str | None) -> Reading:
    for option in ("delimiter", "header", "sheet", *_SQL):
        if getattr(reading, option) and option not in options:
            raise Error(f"the option `{option}` does not apply to {name}", help="leave it out")
    if reading.table and reading.query:
        raise Error("`table` and `query` exclude each other", help="keep one")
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
    words: Words | None = None,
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
    columns = table.columns(wanted, words)
    lines, rows = [], []
    for line, row in table.rows(columns):
        lines.append(line)
        rows.append(row)
    if not rows:
        raise Error(f"{table.name} has a header but no rows")
    return Data([c.name for c in columns], [c.domain for c in columns], rows, lines, table)
