"""`table … from`: the cells of a decision table, as text."""

from __future__ import annotations

from decimal import Decimal
from pathlib import Path
from typing import Any

from educe.errors import Error
from educe.syntax.cells_sheet import DomainOfTitle, Sheet
from educe.syntax.nodes import Origin
from educe.tables.access import Access, is_url
from educe.tables.cells import as_text
from educe.tables.header import is_blank
from educe.tables.reading import Broken, too_many
from educe.tables.relations import citing, open_origin
from educe.tables.table import Table
from educe.types.domains import Domain
from educe.types.host import is_missing

_CONCLUDING_TITLES = ("then *", "add *")
_MOST_ROWS = 200_000


def read_sheet(origin: Origin, name: str, domain_of: DomainOfTitle, access: Access) -> Sheet:
    table = open_origin(origin, access, _CONCLUDING_TITLES, name, _MOST_ROWS)
    with citing(origin):
        table.prepare({i: _as_read(domain_of(title)) for i, title in enumerate(table.header)})
        rows, stored = [(table.header_line or 1, table.header)], set[tuple[int, int]]()
        shift = 0 if table.header_line else 1  # as in a sheet, the header is row 1
        for line, cells in table.records():
            if type(cells) is Broken:
                raise Error(f"{table.place(line)}: {cells.fault}", help=cells.mend, code="bad-row")
            if len(rows) > _MOST_ROWS:
                raise too_many(table.name, _MOST_ROWS)
            if not all(map(is_blank, cells)):
                rows.append((line + shift, [cell if type(cell) is str else _text(cell) for cell in cells]))
                stored.update((line + shift, i) for i, cell in enumerate(cells) if type(cell) is not str)
    return Sheet(_file_name(table), table.sheet, table.left, rows, stored, table.delimiter == ";")


def _as_read(domain: Domain) -> Domain | None:
    """Without a type, a column gets codes as they are shown, and its other numbers as they are stored."""
    return None if domain.type.untyped else domain


def _text(cell: Any) -> str:
    if is_missing(cell):
        return ""
    if isinstance(cell, float):
        return as_text(int(cell) if cell.is_integer() and abs(cell) < 1e15 else Decimal(repr(cell)))
    return as_text(cell).removesuffix("T00:00") if not isinstance(cell, list) else ", ".join(map(_text, cell))


def _file_name(table: Table) -> str:
    return table.name if is_url(table.name) else Path(table.name).name
