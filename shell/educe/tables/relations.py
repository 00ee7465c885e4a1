"""`relation … from`: the rows of a table as stated facts."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import repeat
from pathlib import Path
from typing import Any

from educe.errors import Error, Source, Span
from educe.ir.attributes import Attribute, Fact
from educe.syntax.nodes import Origin
from educe.tables.access import Access, is_url
from educe.tables.columns import Column
from educe.tables.formats import open_table
from educe.tables.reading import Reading, too_many
from educe.tables.table import Table
from educe.types.domains import Domain
from educe.types.values import Row, to_python


class RowSource(Source):
    """A table as the source of facts. A span's offset is the number of its row, so it cites as `orders.csv:7`."""

    @cached_property
    def line_starts(self) -> Any:
        return range(1, 2**40)


def read_facts(
    attribute: Attribute,
    order: int,
    access: Access,
    most: int,
    others: Iterable[Attribute] = (),
) -> list[Fact]:
    """`others` are the names of the knowledge base, among which may be tables that this one is joined with."""
    table, columns = _opened(attribute, access, most)
    for i, domain in enumerate(attribute.columns):
        if columns[i].respelt and _is_joined_with_codes(domain, others, access, most):
            columns[i] = columns[i].as_codes()
    with citing(attribute.origin):
        lines, rows = _rows(table, columns, most)
    name = table.name if is_url(table.name) else Path(table.name).name
    # Building these tuples without their constructors halves the time for a large table.
    spans = map(partial(tuple.__new__, Span), zip(repeat(RowSource(name, "")), lines, lines))
    return list(map(partial(tuple.__new__, Fact), zip(rows, repeat(1), spans, repeat(order))))


@contextmanager
def citing(origin: Origin | None) -> Iterator[None]:
    """Gives an error the place of the statement that names the table."""
    try:
        yield
    except Error as error:
        raise type(error)(
            error.message, origin.span if origin else None, error.help, code=error.code
        ) from None


def open_origin(origin: Origin, access: Access, titles: Collection[str], name: str, most: int) -> Table:
    """The table after `from`. `titles` tell where its header is, and `name` which table of a database it is."""
    # The errors of `access` never quote the statement, which may hold a password.
    location = access.table(origin.location, origin.span)
    if is_url(origin.location) and isinstance(location, Path):
        location = f"sqlite:///{location}"
    with citing(origin):
        return open_table(location, Reading.of(origin.options)._replace(most=most), titles, name)


def _opened(attribute: Attribute, access: Access, most: int) -> tuple[Table, list[Column]]:
    assert attribute.origin is not None
    table = open_origin(attribute.origin, access, attribute.fields, attribute.name, most)
    with citing(attribute.origin):
        table = _with_defaults(table, attribute)
        return table, table.columns(dict(zip(attribute.fields, attribute.columns, strict=True)))


def _with_defaults(table: Table, attribute: Attribute) -> Table:
    """A field that has a default needs no column. An empty cell in a column that is there stays unknown."""
    for i, default in attribute.defaults.items():
        if table.find(attribute.fields[i], attribute.columns[i]) is None:
            table.add_column(attribute.fields[i], to_python(default.value))
    return table


def _is_joined_with_codes(domain: Domain, others: Iterable[Attribute], access: Access, most: int) -> bool:
    """If `1.10` is a code in one table, it must not be the number 1.1 in another that is joined with it.

    Untyped fields that are joined share their domain.
    """
    joined = [(a, i) for a in others if a.origin for i, shared in enumerate(a.columns) if shared is domain]
    for attribute, i in joined if len(joined) > 1 else ():
        table, columns = _opened(attribute, access, most)
        column = columns[i]
        with citing(attribute.origin):
            cells = () if column.domain.numeric else (cells[column.position] for _, cells in table.records())
            if any(map(column.is_numeral_kept_as_text, cells)):
                return True
    return False


def _rows(table: Table, columns: list[Column], most: int) -> tuple[list[int], list[Row]]:
    if (table.size or 0) > most:
        raise too_many(table.name, most)
    lines, rows = list[int](), list[Row]()
    for numbers, values in table.blocks(columns):
        lines += numbers
        rows += zip(*values, strict=True)
        if len(rows) > most:
            raise too_many(table.name, most)
    return lines, rows
