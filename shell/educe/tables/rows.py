"""The rows of data below a header: no empty ones, no header of a further page, no units and no totals."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from typing import Any

from educe.errors import Error
from educe.tables.header import Header, is_blank
from educe.tables.reading import Broken, Record
from educe.types.notation import number_readings
from educe.types.numbers import without_unit

_UNIT = re.compile(r"-*|[(\[][^\d,;]{1,12}[23]?[)\]]")
_TOTALS = {
    case(word) + colon
    for word in ("total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "totaal", "summa")
    for case in (str.lower, str.upper, str.title, str.capitalize)
    for colon in ("", ":")
}


def fitted(records: Callable[[], Iterable[Record]], header: Header) -> Iterator[Record]:
    """The rows of data, each as wide as the header. `records` is called again only to check a row of totals."""
    rows = _below(records(), header)
    if len(header.names) == 1:
        yield from rows
        return
    last = next(rows, None)
    if last and _is_units(last[1]):
        last = next(rows, None)
    if not last:
        return
    for record in rows:
        yield last
        last = record
    line, cells = last
    if cells[0] in _TOTALS:
        if _adds_up(cells, (above for number, above in records() if header.line < number < line)):
            return
        if any(map(is_blank, cells)):
            fault = "the last row looks like totals, but does not add up; delete it, or move it up"
            cells = Broken.of(cells, len(cells), fault)
    yield line, cells


def _below(records: Iterable[Record], header: Header) -> Iterator[Record]:
    start, names, width = header.line, header.names, len(header.names)
    for line, cells in records:
        if line <= start or not cells:
            continue
        if type(cells) is Broken:
            yield line, Broken.of(cells, width, cells.fault, cells.mend)
            continue
        repeated = cells[0] == names[0] and width > 1 and cells[:width] == names
        if not repeated and not (is_blank(cells[0]) and all(map(is_blank, cells))):
            yield line, cells if len(cells) == width else _resized(cells, width)


def _resized(cells: list[Any], width: int) -> list[Any]:
    if len(cells) > width and all(map(is_blank, cells[width:])):
        return cells[:width]
    count = f"{len(cells)} cell{'s' * (len(cells) != 1)}"
    mend = "give each column one cell, and quote a cell that holds the delimiter"
    return Broken.of(cells, width, f"the row has {count}, but the header has {width}", mend)


def _is_units(cells: list[Any]) -> bool:
    return type(cells) is list and all(type(cell) is str and _UNIT.fullmatch(cell.strip()) for cell in cells)


def _adds_up(totals: list[Any], rows: Iterable[list[Any]]) -> bool:
    """Whether some cell is the sum of several above it, with either decimal mark."""
    stated = {(i, mark): x for i, cell in enumerate(totals) for mark, x in _readings(cell).items() if x}
    sums, terms = dict.fromkeys(stated, 0.0), dict.fromkeys(stated, 0)
    for cells in rows:
        for i, mark in stated:
            if number := i < len(cells) and _readings(cells[i]).get(mark):
                sums[i, mark] += number
                terms[i, mark] += 1
    return any(terms[key] > 1 and math.isclose(sums[key], x, abs_tol=0.0051) for key, x in stated.items())


def _readings(cell: Any) -> dict[str, float]:
    try:
        if type(cell) is not str:
            return dict.fromkeys(("point", "comma"), float(cell))
        return {mark: float(Decimal(x)) for mark, x in number_readings(without_unit(cell, None)).items()}
    except (Error, TypeError):
        return {}
