"""What calamine does not tell about an xlsx file: its size, the formats of its cells, and their formulas."""

from __future__ import annotations

import html
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from io import BytesIO
from typing import Any, NamedTuple

from educe import limits
from educe.errors import LimitError
from educe.tables.reading import require

_PLACE = re.compile(rb"""[\s:]r=["']([A-Z]{1,3})(\d{1,9})["']""")
_FORMAT_ONLY = re.compile(rb"<c [^<>]*/>")
_AFTER_FORMULA = rb"<(?:\w+:)?f(?:>[^<>]*</[\w:]+>| [^<>]*(?:/>|>[^<>]*</[\w:]+>))"
_NO_VALUE = re.compile(rb'<(?:\w+:)?c (?![^<>]*t="str")[^<>]*>' + _AFTER_FORMULA + rb"(?:<v ?/>|<v></v>)?</")
_ZERO_VALUE = re.compile(_AFTER_FORMULA + rb"<v>0</v>")
_LEFT_TO_EXCEL = re.compile(rb'<calcPr [^<>]*(?:fullCalcOnLoad="(?:1|true)"|calcOnSave="(?:0|false)")')
_FORMAT = re.compile(r'formatCode="([^"]*)"')
_BUILT_IN_FIXED = re.compile(r'<(?:\w+:)?xf [^<>]*numFmtId="2"')
"""The format `0.00`, which a file names by its number alone."""
_LONGEST_CELL = 50_000
_SMALLER = "delete the cells far below or beside the table, or save it as CSV"


class Package(NamedTuple):
    content: bytes
    uncalculated: bool
    """Whether some formula has no saved value, as when a program wrote the file."""
    placeholders: bool
    """Whether the program stored 0 for its formulas, and left them for Excel to work out, as XlsxWriter does."""
    formats: list[str]
    """The number formats that the workbook defines, in any sheet."""

    def cells(self, title: str, left: int, width: int) -> Iterator[Sequence[Any]]:
        """openpyxl's cells, row by row. It is many times slower than calamine, so it is asked only at need."""
        openpyxl = require("openpyxl", "xlsx", "reading the formats of a workbook")
        with warnings.catch_warnings(action="ignore"):  # of features that it would not write back
            book = openpyxl.load_workbook(BytesIO(self.content), read_only=True)
        with closing(book):
            book[title].reset_dimensions()  # some programs state them wrongly
            yield from book[title].iter_rows(min_col=left + 1, max_col=left + width)


def formula_area(cell: Any) -> tuple[int, int]:
    """How many rows and columns a cell's formula fills. An array formula is written in its first cell only."""
    from openpyxl.utils import range_boundaries
    from openpyxl.worksheet.formula import ArrayFormula

    if not isinstance(cell.value, ArrayFormula):
        return 1, 1
    left, top, right, bottom = range_boundaries(cell.value.ref)
    return bottom - top + 1, right - left + 1


def inspect(content: bytes, name: str) -> Package | None:
    """Refuses a workbook past the limits. Gives None for one that is no xlsx."""
    if not zipfile.is_zipfile(BytesIO(content)):
        return None
    with zipfile.ZipFile(BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.WORKBOOK_BYTES:
            cause = f"{name} unpacks to over {limits.WORKBOOK_BYTES // 10**6:,} MB"
            raise LimitError(cause, help=_SMALLER, code="table-too-large")
        parts = archive.namelist()
        sheets = [part for part in parts if "worksheets/" in part and part.endswith(".xml")]
        book, styles = (_part(archive, f"xl/{part}.xml") for part in ("workbook", "styles"))
        # Excel writes a chain of calculation whenever it saves formulas, so with one a 0 is a real result.
        placeholders = bool(_LEFT_TO_EXCEL.search(book)) and "xl/calcChain.xml" not in parts
        signs = [_NO_VALUE, _ZERO_VALUE] if placeholders else [_NO_VALUE]
        uncalculated = [_scan(archive, part, name, signs) for part in sheets]
    text = styles.decode(errors="replace")
    formats = [*map(html.unescape, _FORMAT.findall(text)), *["0.00"] * bool(_BUILT_IN_FIXED.search(text))]
    return Package(content, any(uncalculated), placeholders, formats) if sheets else None


def _part(archive: zipfile.ZipFile, part: str) -> bytes:
    if part not in archive.namelist():
        return b""
    with archive.open(part) as file:
        return file.read(limits.FILE_BYTES)


def _scan(archive: zipfile.ZipFile, part: str, name: str, signs: list[re.Pattern[bytes]]) -> bool:
    """Whether the sheet has one of the `signs` of a formula without a value.

    It also checks the size: calamine holds the whole rectangle around the cells, so a small file could ask
    for any amount of memory.
    """
    width, height, uncalculated, carried = 0, 0, False, b""
    with archive.open(part) as sheet:
        while piece := sheet.read(1 << 22):
            text, carried = carried + piece, piece[-_LONGEST_CELL:]  # a piece may end inside a cell
            places = _PLACE.findall(_FORMAT_ONLY.sub(b"", _whole_tags(text))) or [(b"A", b"0")]
            letters, numbers = zip(*places, strict=True)
            width = max(width, *map(_column_number, set(letters)))
            height = max(height, *map(int, set(numbers)))
            uncalculated = uncalculated or b"f>" in text and any(sign.search(text) for sign in signs)
    if width * height > limits.SHEET_CELLS:
        cause = f"a sheet of {name} spans over {limits.SHEET_CELLS:,} cells"
        raise LimitError(cause, help=_SMALLER, code="table-too-large")
    return uncalculated


def _whole_tags(text: bytes) -> bytes:
    return text[text.find(b"<") : text.rfind(b">") + 1]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
