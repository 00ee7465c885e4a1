"""Writing the formats whose cells have types: Parquet and xlsx."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from io import BytesIO
from itertools import chain
from typing import IO, Any

from educe import limits
from educe.errors import LimitError, printable
from educe.tables.cells import Columns, as_text, fits_float, is_near_float
from educe.tables.spool import Spool, pieces

_DECIMAL_DIGITS = 38
"""The most that Parquet's usual decimal type holds."""
_QUOTIENT_DIGITS = 28
"""A decimal with this many digits is a quotient that was rounded already, such as a third."""
_ARROW_TYPES: dict[str, set[type]] = {
    "bool": {bool},
    "int64": {int},
    "double": {int, float, Decimal},
    "date32": {date},
    "timestamp[us]": {date, datetime},
    "binary": {bytes},
}
"""The first that holds all kinds of a column's cells is its type; failing any, it is text."""


class _ColumnType:
    """Finds the Arrow type that holds every cell of a column with all its digits."""

    def __init__(self) -> None:
        self.kinds: set[type] = set()
        self.bits = 0
        """Of the longest whole number."""
        self.whole_digits = self.places = 0
        self.too_fine = False
        """Whether a float would change some decimal."""

    def add(self, cells: Sequence[Any]) -> None:
        kinds = set(map(type, cells)) - {type(None)}
        self.kinds |= kinds
        if int in kinds:
            self.bits = max(self.bits, *(cell.bit_length() for cell in cells if type(cell) is int))
        for cell in {cell for cell in cells if type(cell) is Decimal} if Decimal in kinds else ():
            _, digits, exponent = cell.as_tuple()
            if isinstance(exponent, int):
                self.whole_digits = max(self.whole_digits, cell.adjusted() + 1)
                self.places = max(self.places, -exponent)
                rounded = len(digits) >= _QUOTIENT_DIGITS and is_near_float(cell)
                self.too_fine = self.too_fine or not (rounded or fits_float(cell))

    def settled(self) -> Any:
        import pyarrow as arrow

        kinds = self.kinds
        name = next((name for name, holds in _ARROW_TYPES.items() if kinds and kinds <= holds), "string")
        if name == "int64" and self.bits > 63 or name == "double" and (self.too_fine or self.bits > 53):
            digits = max(self.whole_digits, math.ceil(self.bits * math.log10(2))) + self.places
            exact = float not in kinds and digits <= _DECIMAL_DIGITS
            return arrow.decimal128(_DECIMAL_DIGITS, self.places) if exact else "string"
        return name


def write_parquet(
    file: IO[bytes], header: Sequence[str], chunks: Iterable[Columns], types: Sequence[Any]
) -> None:
    """A column's type is known only after its last cell, so the rows wait on disk until then."""
    import pyarrow as arrow
    import pyarrow.parquet as parquet

    found = [_ColumnType() for _ in header[len(types) :]]

    def noted() -> Iterator[Columns]:
        for chunk in chunks:
            for column, cells in zip(found, chunk[len(types) :], strict=True):
                column.add(cells)
            yield chunk

    def batch(chunk: Columns) -> Any:
        arrays = map(arrow.array, map(_converted, chunk, schema.types), schema.types)
        return arrow.record_batch(list(arrays), schema=schema)

    spool = Spool(noted(), 1)
    schema = arrow.schema(list(zip(header, [*types, *(column.settled() for column in found)], strict=True)))
    with parquet.ParquetWriter(file, schema) as writer:
        for group in pieces(map(batch, spool), 16):
            writer.write_table(arrow.Table.from_batches(group))


def _converted(cells: Sequence[Any], kind: Any) -> Sequence[Any]:
    if kind == "string":
        return [cell if cell is None else as_text(cell).encode(errors="backslashreplace") for cell in cells]
    if kind == "double":
        return [cell if cell is None else float(cell) for cell in cells]
    if kind == "timestamp[us]":
        return [datetime.fromordinal(cell.toordinal()) if type(cell) is date else cell for cell in cells]
    return cells


def write_xlsx(file: IO[bytes], header: Sequence[str], chunks: Iterable[Columns]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("results")

    def stored(cell: Any) -> Any:
        if cell is None or _fits_sheet(cell):
            return cell
        text = printable(as_text(cell).replace("\r\n", "\n"))  # XML cannot hold control characters
        if len(text) > limits.CELL_CHARACTERS:
            raise _too_large(f"a cell of {limits.CELL_CHARACTERS:,} characters")
        written = WriteOnlyCell(sheet, text)
        written.data_type = "s"  # never a formula
        return written if text else None

    rows = chain([header], (row for chunk in chunks for row in zip(*chunk, strict=True)))
    try:
        for number, row in enumerate(rows, 1):
            if number > limits.SHEET_ROWS:
                raise _too_large(f"{limits.SHEET_ROWS:,} rows")
            sheet.append(list(map(stored, row)))
    finally:  # saving is also what removes its scratch file; in memory, it cannot stop halfway at a full disk
        book.save(packed := BytesIO())
    file.write(packed.getbuffer())


def _fits_sheet(cell: Any) -> bool:
    """A spreadsheet has 15 digits, no time zones, and no sound dates before March 1900."""
    if type(cell) is Decimal and not is_near_float(cell, 15):
        return False
    if type(cell) in (int, float, Decimal):
        return bool(cell == cell and abs(cell) < 1e15)
    if type(cell) in (date, datetime):
        return cell.year > 1900 and not (isinstance(cell, datetime) and cell.tzinfo)
    return type(cell) is bool


def _too_large(most: str) -> LimitError:
    return LimitError(f"a sheet holds at most {most}", help="write .csv or .parquet", code="table-too-large")
