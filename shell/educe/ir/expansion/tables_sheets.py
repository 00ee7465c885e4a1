"""The cells of a decision table from a spreadsheet or a database, written out as a knowledge base would have them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping

from educe.errors import Error, Source, Span
from educe.ir.expansion.tables_outline import CONCLUDING, Outline
from educe.ir.lowering.vocabulary import Vocabulary
from educe.syntax import nodes as s
from educe.syntax.cells import NO_TEST
from educe.syntax.cells_sheet import Sheet
from educe.types.domains import Domain
from educe.types.notation import date_readings, number_readings
from educe.types.numbers import without_unit
from educe.types.values import show, spell
from educe.types.words import TYPED_TRUTHS, fold, quote

_PLAIN = re.compile(r"(?:[<>]=? ?)?[1-9]\d*(?:\.\.[1-9]\d*)?|0|[^\W\d_]{2,}", re.ASCII)
"""Most cells are of these forms, and need no rewriting."""
_BETWEEN = r"^(?:not\b)?\s*\(?(?:[<>=!≤≥≠]+)?\s*|\s*\.\.\s*|\s(?:and|or)\s+[<>=!≤≥≠]*\s*|;\s*|\)$"
_AROUND_DATES = re.compile(f"({_BETWEEN})", re.IGNORECASE)
_AROUND_VALUES = re.compile(rf"({_BETWEEN}|,\s+)", re.IGNORECASE)
_WAS_A_RANGE = re.compile(
    r"\d{4}-\d\d-\d\d|\d\d?[-. ]+[^\W\d]{3}|[^\W\d]{3}[- ]\d\d?|\d\d?[./]\d\d?[./]\d{2,4}"
)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(T[\d:.]+)?")


class SheetSource(Source):
    """Its text has each row of the sheet on the line of the same number, so that a span's line is its row."""

    def __init__(self, sheet: Sheet, text: str) -> None:
        super().__init__(sheet.file, text)
        self.sheet, self.left, self.header = sheet.title, sheet.left, sheet.rows[0][1]
        self.cell_starts: dict[int, list[int]] = {}
        """By row, the offsets at which its cells begin."""

    def where(self, offset: int) -> str:
        row = self.position(offset)[0]
        place = f"{self.name}{f', sheet {self.sheet}' if self.sheet else ''}, row {row}"
        column = sum(start <= offset for start in self.cell_starts.get(row, ())) - 1
        if column < 0:
            return place
        title = f" ({self.header[column]})" if self.header[column] else ""
        return f"{place}, column {_letters(self.left + column)}{title}"


def _letters(column: int) -> str:
    """A spreadsheet's name for a column, counting from 0."""
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def rows_of_sheet(table: s.Table, outline: Outline, vocabulary: Vocabulary) -> tuple[s.Row, ...]:
    assert table.origin and vocabulary.read_sheet
    sheet = vocabulary.read_sheet(table.origin, table.name, outline.domain_of_title)
    titles = [_one_line(title) for title in sheet.rows[0][1]]
    writers = [_Writer(title, outline, table.origin.options, sheet.semicolons) for title in titles]
    faults: dict[tuple[int, int], Error] = {}
    written = [(sheet.rows[0][0], titles)]
    for line, cells in sheet.rows[1:]:
        texts = list(cells)
        for i, writer in enumerate(writers):
            try:
                texts[i] = writer[cells[i], (line, i) in sheet.stored]
            except Error as error:
                texts[i], faults[line, i] = _one_line(cells[i]), error
        written.append((line, texts))
    return _rows(sheet, written, faults, vocabulary.errors)


def _is_date(text: str) -> bool:
    """Also one without a year, such as `17-May`."""
    return bool(_WAS_A_RANGE.fullmatch(text) and date_readings(f"{text} 2028" if len(text) < 8 else text, ""))


def _one_line(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.replace("\u200b", "").split()))


def _rows(
    sheet: Sheet,
    written: list[tuple[int, list[str]]],
    faults: Mapping[tuple[int, int], Error],
    errors: list[Error],
) -> tuple[s.Row, ...]:
    """A cell with a fault gives the error its place, and is then left empty."""
    lines = [""] * written[-1][0]
    for line, texts in written:
        lines[line - 1] = f"| {' | '.join(texts)} |"
    source, rows = SheetSource(sheet, "\n".join(lines)), []
    for line, texts in written:
        first = source.line_starts[line - 1]
        cells, start = [], first + 2
        for i, text in enumerate(texts):
            cells.append(Span(source, start, start + len(text)))
            if faults and (error := faults.get((line, i))):
                errors.append(Error(error.cause, cells[-1], error.mend, code=error.code))
                cells[-1] = Span(source, start, start)
            start += len(text) + 3
        source.cell_starts[line] = [cell.start for cell in cells]
        rows.append(s.Row(tuple(cells), Span(source, first, start - 1)))
    return tuple(rows)


class _Writer(dict[tuple[str, bool], str]):
    """Rewrites the cells of one column from the notation of spreadsheets, such as `£1,200.50` or `13/04/2027`.

    It is indexed by a cell's text and by whether that is `stored`, and remembers, since most cells recur.
    """

    def __init__(self, title: str, outline: Outline, options: Mapping[str, str], semicolons: bool) -> None:
        self.semicolons = semicolons
        self.domain: Domain = outline.domain_of_title(title)
        self.attributes = outline.attributes
        self.concludes = bool(CONCLUDING.match(title))
        self.prose = outline.is_prose(title)
        self.decimal, self.dates = options.get("decimal"), options.get("dates")
        type_ = self.domain.type
        self.textual = type_.textual and not type_.untyped

    def __missing__(self, cell: tuple[str, bool]) -> str:
        written = self[cell] = self._written(_one_line(cell[0]), cell[1])
        return written

    def _written(self, text: str, stored: bool) -> str:
        type_ = self.domain.type
        if self.prose or text in NO_TEST or fold(text) in self.attributes or text[0] in '"“„':
            return text
        if fold(text) in ("n/a", "n.a."):
            mend = "leave the cell empty for no test or no value, or put it in quotes for the text"
            raise Error(f"`{text}` could mean any value or none", help=mend, code="ambiguous-cell")
        if type_.boolean:
            return show(TYPED_TRUTHS.get(fold(text), text))
        if self.textual:
            return self._text(text)
        if type_.numeric and _is_date(text):
            mend = "a spreadsheet turns a range such as 5-17 into a date; write it as `5..17`"
            raise Error(f"`{text}` is a date, in a column of numbers", help=mend, code="range-became-date")
        if stored or _PLAIN.fullmatch(text) or '"' in text:
            return text
        pieces = (_AROUND_DATES if type_.temporal else _AROUND_VALUES).split(text)
        pieces[::2] = map(self._date if type_.temporal else self._number, pieces[::2])
        return "".join(pieces)

    def _text(self, text: str) -> str:
        """Codes and sentences need no quotes in a column that is declared as text."""
        if re.search(r'"|\w\(|^\(if\b', text):
            return text
        if self.concludes:
            return quote(text)
        pieces = _AROUND_VALUES.split(text)
        pieces[::2] = (
            part if re.fullmatch(r"([^\W\d_][\w -]*)?", part) else quote(part) for part in pieces[::2]
        )
        return "".join(pieces)

    def _number(self, text: str) -> str:
        readings = number_readings(without_unit(text, self.domain.unit))
        if not readings or not self.domain.type.numeric and re.match(r"0\d", text):
            return self._date(text) if re.fullmatch(r"\d\d?[./]\d\d?[./]\d{4}", text) else text
        if self.decimal in readings:
            return spell(readings[self.decimal])
        mend = 'add `decimal "point"` or `decimal "comma"` after the name of the file'
        if "," in text and "." not in text and ("comma" in readings):
            cause = f"in `{text}` the comma may mark thousands or decimals, or stand between two numbers"
            mend += ", or a space after the comma"
        elif self.semicolons and len(set(readings.values())) > 1:
            cause = f"in `{text}` the point may mark thousands or decimals"
        else:
            return spell(readings["point"] if "point" in readings else readings["comma"])
        raise Error(cause, help=mend, code="ambiguous-number")

    def _date(self, text: str) -> str:
        readings = {} if _ISO_DATE.fullmatch(text) else date_readings(text, "this column")
        if self.dates in readings:
            return spell(readings[self.dates])
        if len(set(readings.values())) > 1:
            mend = 'add `dates "dmy"` or `dates "mdy"` after the name of the file'
            raise Error(f"in `{text}` the day or the month may come first", help=mend, code="ambiguous-date")
        return spell(next(iter(readings.values()))) if readings else text
