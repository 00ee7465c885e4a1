"""CSV and TSV."""

from __future__ import annotations

import csv
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from typing import Literal

from educe import limits
from educe.errors import Error
from educe.tables.content import Content
from educe.tables.header import Header, find_header, top_rows
from educe.tables.reading import Broken, Reading, Record, empty_table
from educe.tables.rows import fitted
from educe.tables.table import Table

_DELIMITERS = "\t;,|"
_SELDOM_QUOTED = "\t|"
"""Databases export with these delimiters and no quoting, and spreadsheets with quoting."""
_NAMED = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}


def open_delimited(content: Content, reading: Reading, names: Collection[str]) -> Table:
    name = content.name
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))
    given = _NAMED.get(reading.delimiter or "", reading.delimiter)
    if given and (len(given) != 1 or given in '"\r\n'):
        raise Error(f"a delimiter is one character or `tab`, not {given}", code="bad-table-option")

    def records(delimiter: str, quoted: bool) -> Iterator[Record]:
        return _split(content.lines(reading), delimiter, quoted, name, reading)

    quoted = reading.quotes != "none"
    headers: dict[str, Header] = {}
    refusals = []
    for delimiter in given or _DELIMITERS:
        top: list[Record] = []
        try:
            top.extend(top_rows(records(delimiter, quoted), reading))
        except _Unclosed as error:
            refusals.append(error)
        if header := find_header(top, names, reading):
            headers[delimiter] = header
    if not headers:
        raise refusals[0] if refusals else empty_table(name)
    best = given or _likeliest(headers)
    header = headers.get(best) or headers[","]
    if best in _SELDOM_QUOTED and not reading.quotes and any('"' in line for line in content.lines(reading)):
        _check_quoting(records(best, quoted), best, header, name, reading)
    rows = partial(fitted, partial(records, best, quoted), header)
    table = Table(name, header.names, rows, reading, "line", best)
    table.header_line = header.line
    return table


def _check_quoting(
    records: Iterable[Record], delimiter: str, header: Header, name: str, reading: Reading
) -> None:
    """In a file without quoting, two stray quotes would make one cell of all the rows between them."""
    between = len(header.names) - 1
    for line, cells in records:
        if between and line > header.line:
            if any(cell.count(delimiter) >= between and ("\n" in cell or "\r" in cell) for cell in cells):
                raise Error(
                    f"{name}:{line}: a quote is ambiguous: it may open a cell of several lines, "
                    "or be part of the text, with further rows below",
                    help=f"settle it with {reading.option('quotes', 'double', 'none')}",
                    code="ambiguous-table",
                )


def _likeliest(headers: dict[str, Header]) -> str:
    """The delimiter, by the header that each would give."""

    def rank(delimiter: str) -> tuple[int, bool, float, int, bool]:
        header = headers[delimiter]
        return header.matches, len(header.names) > 1, header.agreeing, len(header.names), delimiter == ","

    best = max(headers, key=rank)
    if best == "," and len(headers[best].names) == 1 and headers[best].agreeing < 1:
        return "\t"  # with one column, a comma is part of the cell
    return best


class _Unclosed(Error):
    """After a quote that is left open, nobody can tell where the next row starts."""


def _split(
    lines: Iterable[str], delimiter: str, quoted: bool, name: str, reading: Reading
) -> Iterator[Record]:
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True)
    otherwise = f"if quotes are part of the text, say {reading.option('quotes', 'none')}"
    line = 1
    while True:
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
            return
        except csv.Error:
            if reader.line_num > line:
                raise _Unclosed(
                    f"{name}:{line}: a quote opens a cell and is never properly closed",
                    help=f'close it, and double each quote inside a quoted cell, as in "5"" disk"; {otherwise}',
                    code="bad-row",
                ) from None
            yield line, Broken.of(["…"], 1, f"a quoted cell does not end at its closing quote; {otherwise}")
            line = reader.line_num + 1
