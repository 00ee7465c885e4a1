"""Splits the lines of a decision table into cells. It needs no grammar, and so is quick for thousands of rows."""

from __future__ import annotations

import re

from educe.errors import Error, Span
from educe.syntax import nodes as s

_COMMENT = r"\#[^\n]*"
_LINES = rf"\|[^\n]*(?>(?:\n[ \t]*{_COMMENT})*\n[ \t]*\|[^\n]*)*+"
GRID = rf":(?>\s|{_COMMENT})*+(?<![^\n \t])(?P<grid>{_LINES})(?:\s*\.(?![.\d]))?"
"""A colon and the lines after it that start with a bar. Comments may stand between them, and a full stop after."""
STRAY_ROWS = rf"(?<=\n)[ \t]*+(?=\|[^\n]*\|[ \t]*(?:\n|$))(?P<stray>{_LINES})"
"""Such lines without the colon. The first must also end with a bar, since `| ?rest]` may start a line."""
_QUOTED = r""" "(?:[^"\\]|\\.)*" | [“„][^”“]*[”“] | (?<!\w)'[^']+'(?!\w) | ‘[^’]+’ """
_BRACKETED = r""" \w\( (?: [^()] | \([^()]*\) )* \) | \[ [^\[\]()]* \| [^\[\]()]* \] """
_CELL = re.compile(rf"\| \s*+ ( (?> \s*+ (?: {_QUOTED} | {_BRACKETED} | [^|\s\#] ) )*+ ) \s*+", re.VERBOSE)
"""A bar inside quotes, a call or a list does not end a cell. A `#` outside them ends the line."""
_DASHES = re.compile(r"[-|:+\s]*--[-|:+\s]*")


def rows_of(grid: Span) -> tuple[s.Row, ...]:
    """The header and the rows. A line of dashes is left out, and the last bar of a line is optional."""
    rows, start = [], grid.start
    for line in grid.text.split("\n"):
        if line.lstrip().startswith("|") and not _DASHES.fullmatch(line):
            rows.append(_row(Span(grid.source, start + line.index("|"), start + len(line))))
        start += len(line) + 1
    return tuple(rows)


def _row(line: Span) -> s.Row:
    source, position, cells = line.source, line.start, []
    while found := _CELL.match(source.text, position, line.end):
        cells.append(Span(source, *found.span(1)))
        bar, position = position, found.end()
    end = cells[-1].end
    if cells[-1].text in ("", "."):  # only what follows the last bar
        cells, end = cells[:-1], bar + 1
    return s.Row(tuple(cells), Span(source, line.start, end))


def stray_rows(rows: Span, after_table: bool) -> Error:
    mend = "end the line before it with a colon, as in `table NAME:`"
    if after_table:
        mend = "an empty line ends a table: remove it, or start it with `#`"
    first_line = Span(rows.source, rows.start, rows.start + len(rows.text.partition("\n")[0]))
    return Error("this row belongs to no table", first_line, mend, code="bad-table")


def without_rows(table: s.Table) -> Error:
    return Error(
        "this table has no rows",
        table.span,
        'start the next line with `|` and the names of the columns, or write `from "FILE"` in place of the colon',
        code="bad-table",
    )
