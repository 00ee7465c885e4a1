"""`relation … from`: the rows of a table as stated facts."""

from __future__ import annotations

from functools import cached_property, partial
from itertools import repeat
from pathlib import Path
from typing import Any

from educe.errors import Error, Source, Span
from educe.ir.attributes import Attribute, Fact
from educe.tables.access import Access, is_url
from educe.tables.formats import open_table
from educe.tables.reading import Reading, too_many
from educe.tables.table import Table
from educe.types.domains import Domain, Words
from educe.types.values import Row


class RowSource(Source):
    """A table as the source of facts. A span's offset is the number of its row, so it cites as `orders.csv:7`."""

    @cached_property
    def line_starts(self) -> Any:
        return range(1, 2**40)


def read_facts(attribute: Attribute, order: int, access: Access, words: Words, most: int) -> list[Fact]:
    origin = attribute.origin
    assert origin is not None
    location = access.table(origin.location, origin.span)
    file = isinstance(location, Path)
    try:
        reading = Reading.of(origin.options)._replace(most=most)
        if is_url(origin.location) and file:
            location = f"sqlite:///{location}"
        table = open_table(location, reading, attribute.fields, attribute.name)
        lines, rows = _read(table, attribute, words, most)
    except Error as error:
        raise type(error)(error.message, origin.span, error.help, code=error.code) from None
    name = Path(table.name).name if file else table.name
    # Building these tuples without their constructors halves the time for a large table.
    spans = map(partial(tuple.__new__, Span), zip(repeat(RowSource(name, "")), lines, lines))
    return list(map(partial(tuple.__new__, Fact), zip(rows, repeat(1), spans, repeat(order))))


def _read(table: Table, attribute: Attribute, words: Words, most: int) -> tuple[list[int], list[Row]]:
    domains = (
        Domain(d.expected, words=d.words) if d.expected and d.expected.textual else d
        for d in attribute.columns
    )
    columns = table.columns(dict(zip(attribute.fields, domains, strict=True)), words)
    if (table.size or 0) > most:
        raise too_many(table.name, most)
    lines, rows = list[int](), list[Row]()
    for numbers, values in table.blocks(columns):
        lines += numbers
        rows += zip(*values, strict=True)
        if len(rows) > most:
            raise too_many(table.name, most)
    return lines, rows
