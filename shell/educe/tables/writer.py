"""Writing a table: CSV, TSV, JSON Lines, Parquet or xlsx. A file appears only when it is complete."""

from __future__ import annotations

import codecs
import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from educe.errors import Error
from educe.files import writing
from educe.tables.binary import write_parquet, write_xlsx
from educe.tables.cells import Columns, as_text
from educe.tables.reading import require
from educe.tables.spool import pieces
from educe.types.values import to_python

Write = Callable[[str], object]
_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".xlsx")
_FORMULA = r"(?:[\t\r]|\s*(?:[=@＝＠＋－]|[-+](?![\d.,' ]*+(?:[eE][-+]?\d+)?%?(?:\0|\Z))))"
_IS_FORMULA, _HAS_FORMULA = re.compile(_FORMULA), re.compile(rf"\0{_FORMULA}")


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """The extension gives the format."""
    plain = ([cell if type(cell) is Decimal else to_python(cell) for cell in row] for row in rows)
    write_columns(path, header, (list(zip(*piece, strict=True)) for piece in pieces(plain, 2000)))


def check_writable(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise Error(
            f"cannot tell how to write {path}",
            help="end its name with .csv, .tsv, .jsonl, .parquet or .xlsx",
            code="unknown-format",
        )
    if path.suffix.lower() == ".parquet":
        require("pyarrow.parquet", "parquet", f"writing {path}")
    if path.suffix.lower() == ".xlsx":
        require("openpyxl", "xlsx", f"writing {path}")


def write_columns(
    path: Path, header: Sequence[str], chunks: Iterable[Columns], types: Sequence[Any] = ()
) -> None:
    """`types` are the Arrow types of the first columns, where they are known."""
    check_writable(path)
    suffix = path.suffix.lower()
    with writing(path) as file:
        if suffix == ".parquet":
            write_parquet(file, _distinct(header), chunks, types)
        elif suffix == ".xlsx":
            write_xlsx(file, header, chunks)
        else:
            text = codecs.getwriter("utf-8")(file, "backslashreplace")
            if suffix in (".csv", ".tsv"):
                write_delimited(text.write, header, chunks, "\t" if suffix == ".tsv" else ",")
            else:
                write_json_lines(text.write, header, chunks)


def write_delimited(
    write: Write, header: Sequence[str], chunks: Iterable[Columns], delimiter: str = ","
) -> None:
    write(_quoted([_harmless(header)[0]], delimiter))
    for chunk in chunks:
        columns, joined = zip(*map(_harmless, chunk), strict=True)
        rows = zip(*columns, strict=True)
        if any(mark in text for text in joined for mark in (delimiter, '"', "\n", "\r")) or len(columns) < 2:
            write(_quoted(rows, delimiter))
        else:
            write("\n".join(map(delimiter.join, rows)) + "\n")


def _quoted(rows: Iterable[Sequence[str]], delimiter: str) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    quoting = csv.writer(text, delimiter=delimiter, lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row in rows:  # csv quotes only its own line end
        (quoting if "\r" in "".join(row) else writer).writerow(row)
    return text.getvalue()


def _harmless(cells: Sequence[Any]) -> tuple[Sequence[str], str]:
    """The cells as text, with an apostrophe before what a spreadsheet would run; and all of them joined."""
    try:
        joined = "\0".join(cells)
    except TypeError:
        cells = _texts(cells, as_text, "")
        joined = "\0".join(cells)
    suspect = not joined.isascii() or any(mark in joined for mark in "=+-@\t\r")
    if suspect and _HAS_FORMULA.search(f"\0{joined}"):
        cells = [f"'{cell}" if _IS_FORMULA.match(cell) else cell for cell in cells]
    return cells, joined


def _texts(cells: Sequence[Any], spell: Callable[[Any], str], empty: str) -> list[str]:
    """Results recur, so each is spelt once; but not across types, since Python takes True for 1."""
    kinds = set(map(type, cells)) - {type(None)}
    if len(kinds) <= 1 and kinds <= {bool, int, float, str}:
        texts = {cell: empty if cell is None else spell(cell) for cell in set(cells)}
        return list(map(texts.__getitem__, cells))
    return [empty if cell is None else spell(cell) for cell in cells]


def _distinct(header: Sequence[str]) -> list[str]:
    """Where a name is the only way to a column, a repeated one gets the number of its column."""
    names: dict[str, None] = {}
    for number, title in enumerate(header, 1):
        name = title
        while not name or name in names or name != title and name in header:
            name = f"{name or 'column'}_{number}"
        names[name] = None
    return list(names)


def write_json_lines(write: Write, header: Sequence[str], chunks: Iterable[Columns]) -> None:
    keys = (json.dumps(title).replace("%", "%%") for title in _distinct(header))
    layout = "{" + ", ".join(f"{key}: %s" for key in keys) + "}\n"
    for chunk in chunks:
        columns = (_texts(cells, _as_json, "null") for cells in chunk)
        write("".join(map(layout.__mod__, zip(*columns, strict=True))))


def _as_json(cell: Any) -> str:
    """Decimals keep their digits. JSON has no NaN and no infinity, so they are null, also inside a list."""
    if isinstance(cell, float | Decimal):
        return str(cell) if Decimal(cell).is_finite() else "null"
    if isinstance(cell, list | tuple):
        return f"[{', '.join(map(_as_json, cell))}]"
    if isinstance(cell, dict):
        return "{" + ", ".join(f"{json.dumps(str(key))}: {_as_json(cell[key])}" for key in cell) + "}"
    return json.dumps(cell if cell is None or isinstance(cell, str | int) else as_text(cell))
