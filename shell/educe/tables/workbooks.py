"""Spreadsheets: xlsx, and the other kinds that calamine reads."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from datetime import time, timedelta
from pathlib import Path
from typing import Any

from educe.errors import Error
from educe.phrases import suggest
from educe.tables import xlsx
from educe.tables.header import Header, find_header, is_blank, top_rows
from educe.tables.reading import Reading, Record, require, unreadable
from educe.tables.rows import fitted
from educe.tables.table import Table
from educe.types.domains import Domain
from educe.types.values import fold

_OPEN_DOCUMENT = b"application/vnd.oasis.opendocument"
"""The format puts its media type at the start of the file."""


def open_workbook(path: Path, name: str, reading: Reading, names: Collection[str]) -> Table:
    calamine = require("python_calamine", "xlsx", f"reading {name}")
    with unreadable(name, "a workbook"):
        package = xlsx.inspect(path, name)
        with path.open("rb") as file:
            merges = _OPEN_DOCUMENT not in file.read(100)  # calamine cannot read those of an .ods
            file.seek(0)
            book = calamine.CalamineWorkbook.from_filelike(file)
        best: list[str] = []
        chosen = None
        for title in _titles(book, name, reading):
            grid = _Grid(book.get_sheet_by_name(title, load_merged_cells=merges), merges)
            header = find_header(top_rows(grid.records(), reading), names, reading)
            if header and (not chosen or header.matches > chosen.top.matches):
                best, chosen = [title], _Sheet(name, grid, header, package, reading)
            elif header and chosen and header.matches == chosen.top.matches:
                best.append(title)
    if not chosen:
        raise Error(f"{name} is empty", help="a table starts with a header row")
    if len(best) > 1:
        mend = f"choose one with {reading.option('sheet', *best[:5])}"
        raise Error(f"{name} is ambiguous: {len(best)} of its sheets could hold the table", help=mend)
    return chosen


def _titles(book: Any, name: str, reading: Reading) -> list[str]:
    """The sheet that is asked for, or else all that can be seen."""
    from python_calamine import SheetVisibleEnum

    if not reading.sheet:
        return [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    titles = [title for title in book.sheet_names if fold(title) == fold(reading.sheet)]
    if not titles:
        mend = suggest(reading.sheet, book.sheet_names) or f"it has {', '.join(book.sheet_names)}"
        raise Error(f"{name} has no sheet `{reading.sheet}`", help=mend)
    return titles


class _Grid:
    """The cells of a sheet as people see them. Its rows start at the first, its columns at the first used."""

    def __init__(self, sheet: Any, merges: bool) -> None:
        self.sheet = sheet
        self.left: int = sheet.start[1] if sheet.start else 0
        self.percentages: dict[int, list[int]] = {}
        """By row, the columns to give as `95%` rather than 0.95."""
        self._merges: dict[int, dict[int, int]] = {}
        """By first row and column, the last row of a cell that is merged downwards."""
        for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges and sheet.start else ():
            if bottom > top and 0 <= left - self.left < sheet.width:
                self._merges.setdefault(top + 1, {})[left - self.left] = bottom + 1

    def records(self) -> Iterator[Record]:
        spanning: list[tuple[int, int, Any]] = []
        for line, row in enumerate(self.sheet.iter_rows(preserve_errors=True) if self.sheet.start else (), 1):
            cells = [cell if type(cell) is str else _shown(cell) for cell in row]
            for column in self.percentages.get(line, ()):
                cells[column] = f"{cells[column] * 100:.15g}%"
            if spanning or line in self._merges:  # a merged cell speaks for each of its rows
                spanning = [(column, last, cell) for column, last, cell in spanning if last >= line]
                for column, _, cell in spanning:
                    cells[column] = cell
                spanning += [(i, last, cells[i]) for i, last in self._merges.get(line, {}).items()]
            yield line, cells


def _shown(cell: Any) -> Any:
    """A spreadsheet keeps 15 digits, so its 0.1 + 0.2 is 0.3, and it has no whole numbers of its own."""
    if type(cell) is float:
        return int(cell) if cell.is_integer() and abs(cell) < 1e15 else float(f"{cell:.15g}")
    if isinstance(cell, time | timedelta):
        return str(cell)
    return getattr(cell, "value", cell)  # an error, such as #DIV/0!


class _Sheet(Table):
    def __init__(
        self, name: str, grid: _Grid, top: Header, package: xlsx.Package | None, reading: Reading
    ) -> None:
        super().__init__(name, top.names, lambda: fitted(grid.records, top), reading)
        self.grid, self.top, self.package = grid, top, package

    def prepare(self, domains: Mapping[int, Domain | None]) -> None:
        """A cell's value is not all: 95% is stored as 0.95, and a formula may have been saved without one."""
        percent = {i for i, domain in domains.items() if domain and domain.without_unit("1%") == "1"}
        self.grid.percentages = {}
        if not self.package:
            self._check_fractions(percent)
        elif percent or self.package.uncalculated:
            with unreadable(self.name, "a workbook"):
                self._read_formats(self.package, domains, percent)

    def _read_formats(self, package: xlsx.Package, read: Collection[int], percent: Collection[int]) -> None:
        percentages: dict[int, list[int]] = {}
        written = package.cells(self.grid.sheet.name, self.grid.left, len(self.header))
        for (line, values), cells in zip(self.grid.records(), written, strict=False):
            for i in read if line > self.top.line else ():
                if i in percent and type(values[i]) in (int, float) and xlsx.is_percentage(cells[i]):
                    percentages.setdefault(line, []).append(i)
                elif cells[i].data_type == "f" and package.uncalculated and is_blank(values[i]):
                    raise Error(
                        f"{self.place(line)}: the formula in the column `{self.header[i]}` has no saved value",
                        help="open the workbook in a spreadsheet program, and save it again",
                    )
        self.grid.percentages = percentages

    def _check_fractions(self, percent: Collection[int]) -> None:
        """Only the formats of an xlsx can be read."""
        for i in percent:
            numbers = [abs(cells[i]) for _, cells in self.records() if type(cells[i]) in (int, float)]
            if 0 < max(numbers, default=0) <= 1:
                raise Error(
                    f"the column `{self.header[i]}` of {self.name} is ambiguous: 0.5 may be 50% or 0.5%",
                    help="save it as .xlsx or CSV",
                )
