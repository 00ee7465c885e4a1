"""Splits the lines of a decision table into cells. It needs no grammar, and so is quick for thousands of rows."""

from __future__ import annotations

import re

from educe.errors import Error, Span
from educe.syntax import nodes as s

_COMMENT = r"\#[^\n]*"
_LINES = rf"\|[^\n]*(?:(?:\n[ \t]*{_COMMENT})*\n[ \t]*\|[^\n]*)*+"
GRID = rf":(?:\s|{_COMMENT})*+(?<![^\n \t])(?P<grid>{_LINES})(?:\s*\.(?![.\d]))?"
"""A colon and the lines after it that start with a bar. Comments may stand between them, and a full stop after."""
_HOLDS_BARS = r""" "(?:[^"\\]|\\.)*" | [“„][^”“]*[”“] | (?<!\w)'[^']+'(?!\w) | \([^()]*\) | \[[^\[\]]*\] """
_CELL = re.compile(rf"\| \s*+ ( (?: \s*+ (?: {_HOLDS_BARS} | [^|\s] ) )*+ ) \s*+", re.VERBOSE)
_DASHES = re.compile(r"[-|:+\s]*--[-|:+\s]*")
_AFTER_LAST_BAR = re.compile(r"\|\s*\.?\s*(?:#.*)?")


def rows_of(grid: Span) -> tuple[s.Row, ...]:
    """The header and the rows. A line of dashes is left out, and the last bar of a line is optional."""
    source, text = grid.source, grid.source.text
    rows = []
    start = grid.start
    for line in grid.text.split("\n"):
        first, end, start = (
            start + len(line) - len(line.lstrip()),
            start + len(line.rstrip()),
            start + len(line) + 1,
        )
        if text[first] != "|" or _DASHES.fullmatch(line):
            continue
        cells = []
        for cell in _CELL.finditer(text, first, end):
            ends_line = cell.end() == end or text.startswith("#", cell.start(1)) and text[end - 1] != "|"
            if ends_line and _AFTER_LAST_BAR.fullmatch(text, cell.start(), end):
                end = cell.start() + 1
                break
            cells.append(Span(source, *cell.span(1)))
        rows.append(s.Row(tuple(cells), Span(source, first, end)))
    return tuple(rows)


def without_rows(table: s.Table) -> Error:
    return Error(
        "this table has no rows",
        table.span,
        'start the next line with `|` and the names of the columns, or write `from "FILE"` in place of the colon',
        code="bad-table",
    )
