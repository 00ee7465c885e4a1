"""SQLite files, opened so that a query can only read, and must end."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Collection
from contextlib import closing
from pathlib import Path
from typing import Any

from educe import limits
from educe.errors import LimitError
from educe.files import cannot_read
from educe.tables.content import Content
from educe.tables.queries import chosen_table, not_a_query, spooled
from educe.tables.reading import Reading
from educe.tables.table import Table

_READS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_WRITES = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
"""Virtual tables prepare these even when they are only read. Running one fails on a read-only connection."""
_READING_PRAGMAS = ("table_info", "table_xinfo")
_READ_SETTINGS = ("data_version", "page_size")
"""The pragmas by which full-text tables read a setting."""
_TABLES = """
    select name from sqlite_master as listed
    where type in ('table', 'view') and name not glob 'sqlite_*' and not exists (
        select * from sqlite_master
        where sql like 'create virtual table%' and substr(listed.name, 1, length(name)) = name
        and substr(listed.name, length(name) + 1) in (
            '_data', '_idx', '_content', '_docsize', '_config', '_segments', '_segdir', '_stat',
            '_node', '_rowid', '_parent'))
"""
"""Without the shadow tables in which full-text and R-tree tables keep their indexes."""


def open_sqlite(content: Content, reading: Reading, names: Collection[str]) -> Table:
    with content.on_disk() as path:
        return _read(path, content.name, reading)


def _read(path: Path, name: str, reading: Reading) -> Table:
    guard = _Guard()
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            query = reading.query or _whole_table(connection, name, reading)
            connection.isolation_level = None
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limits.FILE_BYTES)
            connection.set_authorizer(guard.authorize)
            connection.set_progress_handler(guard.is_late, 10_000)
            cursor = connection.execute(query)
            if not cursor.description:
                raise not_a_query(name)
            return spooled(name, [column[0] for column in cursor.description], cursor, reading)
    except (sqlite3.Error, ValueError) as error:
        if guard.refused or type(error) is sqlite3.OperationalError and _tried_to_write(error):
            raise not_a_query(name) from None
        if guard.is_late():
            raise LimitError(
                f"the query on {name} was still running after {guard.seconds:.0f} seconds",
                help="if it is recursive, add a condition that ends it",
                code="query-too-slow",
            ) from None
        raise cannot_read(name, error) from None


def _tried_to_write(error: sqlite3.Error) -> bool:
    """An error that Python raises itself, as for text that is not UTF-8, has no code."""
    return vars(error).get("sqlite_errorcode") == sqlite3.SQLITE_READONLY


def _whole_table(connection: sqlite3.Connection, name: str, reading: Reading) -> str:
    table = chosen_table([table for (table,) in connection.execute(_TABLES)], name, reading)
    return 'select * from "{}"'.format(table.replace('"', '""'))


class _Guard:
    """A read-only connection could still attach other files, or run for ever."""

    def __init__(self) -> None:
        self.start = time.thread_time()
        self.seconds = limits.QUERY_SECONDS
        self.refused = False

    def authorize(self, action: int, subject: str | None, argument: str | None, *_: Any) -> int:
        if action == sqlite3.SQLITE_RECURSIVE:
            self.seconds = limits.RECURSIVE_QUERY_SECONDS
        if action == sqlite3.SQLITE_PRAGMA:
            self.refused |= not (subject in _READING_PRAGMAS or subject in _READ_SETTINGS and not argument)
        else:
            self.refused |= action not in _READS + _WRITES
        return sqlite3.SQLITE_DENY if self.refused else sqlite3.SQLITE_OK

    def is_late(self) -> bool:
        return time.thread_time() - self.start > self.seconds
