"""What SQLite and database servers share: choosing a table, and setting the rows of a query aside."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from educe.errors import Error
from educe.phrases import suggest
from educe.tables.reading import Reading, Record, too_many
from educe.tables.spool import Spool
from educe.tables.table import Table
from educe.types.words import fold

_PLAIN = {str, int, float, bool, bytes, Decimal, type(None)}


def not_a_query(name: str) -> Error:
    return Error(
        f"{name} is opened read-only",
        help="the query must be a single `select`, with no `;` inside",
        code="not-a-query",
    )


def chosen_table(tables: list[str], name: str, reading: Reading) -> str:
    """The one that `reading` names, in any case, or else the only one."""
    wanted = reading.table
    if wanted in tables:
        return wanted
    found = [table for table in tables if not wanted or fold(table) == fold(wanted)]
    if len(found) == 1:
        return found[0]
    options = f"{reading.option('table', *tables[:8])}, or {reading.option('query', 'select …')}"
    mend = f"choose with {options}" if tables else None
    if wanted:
        raise Error(
            f"{name} has no table `{wanted}`", help=suggest(wanted, tables) or mend, code="no-such-table"
        )
    raise Error(f"{name} has {len(found)} tables", help=mend, code="ambiguous-table")


def spooled(name: str, header: list[str], rows: Iterable[Any], reading: Reading) -> Table:
    """The query runs once, however often the table is read."""

    def numbered() -> Iterator[Record]:
        for line, row in enumerate(rows, 1):
            if reading.most and line > reading.most:
                raise too_many(name, reading.most)
            yield line, [cell if type(cell) in _PLAIN else _plain(cell) for cell in row]

    return Table(name, header, Spool(numbered()).__iter__, reading)


def _plain(cell: Any) -> Any:
    """What a driver has a class of its own for, such as a UUID, is text to the rules."""
    if type(cell) is memoryview:
        return bytes(cell)
    return cell if isinstance(cell, date | list | dict) else str(cell)
