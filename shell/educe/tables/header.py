"""Finding the header among titles and notes, and a column by its title."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from educe import limits
from educe.errors import Error
from educe.phrases import abridged, suggest
from educe.tables.reading import Broken, Reading, Record
from educe.types.domains import Domain
from educe.types.numbers import without_unit
from educe.types.words import fold

_IGNORED = re.compile(r"[\s_.\u200b\ufeff-]+|[:*?]+$")
_BRACKETED = re.compile(r"(.+?)[(\[]([^()\[\]]+)[)\]]")


class Header(NamedTuple):
    matches: int
    """How many of the expected names it has."""
    line: int
    names: list[str]
    agreeing: float
    """The share of the rows below that are as long."""


def loose(name: str) -> str:
    """A name without what differs between exports: `Battery Age`, `battery_age` and `batteryAge` are one."""
    return _IGNORED.sub("", unicodedata.normalize("NFKC", fold(name)))


def split_unit(title: str) -> tuple[str, str]:
    """`Age (months)` as a name and a unit; without brackets, the unit is empty."""
    found = _BRACKETED.fullmatch(title) if len(title) < 200 else None
    return (found[1].strip(), found[2].strip()) if found else (title, "")


class Heading:
    """The titles of a table's columns. `name` is the table's, for messages."""

    def __init__(self, name: str, titles: list[str]) -> None:
        self.name = name
        self.titles = titles
        self._folded: dict[str, list[int]] = {}
        self._loose: dict[str, list[int]] = {}
        for position, title in enumerate(titles):
            self._folded.setdefault(fold(title), []).append(position)
            self._loose.setdefault(loose(title), []).append(position)

    def find(self, name: str, domain: Domain | None = None) -> int | None:
        """The column with this name, apart from case, spaces, separators and the domain's unit in brackets."""
        found = self._folded.get(fold(name)) or self._loose.get(loose(name), [])
        if not found and domain and domain.unit:
            found = [
                position
                for position, (title, unit) in enumerate(map(split_unit, self.titles))
                if unit and loose(title) == loose(name) and without_unit(f"1{unit}", domain.unit) == "1"
            ]
        if len(found) > 1:
            numbers = " and ".join(str(position + 1) for position in found)
            raise Error(
                f"{self.name} has `{name}` twice, in columns {numbers}",
                help="rename one",
                code="column-twice",
            )
        return found[0] if found else None

    def position(self, name: str, domain: Domain | None = None) -> int:
        position = self.find(name, domain)
        if position is None:
            known = abridged([title[:40] for title in self.titles], 30)
            mend = suggest(name, self.titles) or f"its columns are {known}"
            raise Error(f"{self.name} has no column `{name}`", help=mend, code="no-such-column")
        return position


def is_blank(cell: Any) -> bool:
    return cell is None or type(cell) is str and not cell.strip()


def top_rows(records: Iterable[Record], reading: Reading) -> Iterator[Record]:
    """The first rows that are not empty, among which the header is sought."""
    filled = (record for record in records if not all(map(is_blank, record[1])))
    return islice(filled, limits.HEADER_ROWS + int(reading.header or 0))


def find_header(records: Iterable[Record], names: Collection[str], reading: Reading) -> Header | None:
    """The row with most of the names; without any, the first that is about as full as the rows below."""
    top = list(records)
    filled = {line: sum(not is_blank(cell) for cell in cells) for line, cells in top}
    rows = [(line, cells) for line, cells in top if filled[line] and not isinstance(cells, Broken)]
    if reading.header:
        rows = [(line, cells) for line, cells in rows if line >= int(reading.header)]
    if not rows:
        return None
    wanted = set(map(loose, names))
    starts = tuple(
        fold(name)[:-1] for name in names if name.endswith(" *")
    )  # `then *` is any title like `then fare`
    matches = {line: len(wanted.intersection(_names_in(cells))) if wanted else 0 for line, cells in rows}
    for line, cells in rows if starts else ():
        matches[line] = any(type(cell) is str and fold(cell).startswith(starts) for cell in cells)
    length = Counter(len(cells) for _, cells in reversed(rows)).most_common(1)[0][0]
    usual = Counter(filled[line] for line, _ in reversed(rows)).most_common(1)[0][0]

    def rank(record: Record) -> tuple[int, bool, bool]:
        line, cells = record
        # An index column may have no name, but a title leaves most cells of its row empty.
        unnamed = is_blank(cells[0])
        return matches[line], filled[line] + unnamed >= usual, len(cells) >= length - 1

    line, cells = rows[0] if reading.header else max(rows, key=rank)
    below = [len(others) == len(cells) for number, others in rows if number > line]
    titles = ["" if cell is None else str(cell).strip() for cell in cells]
    used = max(i for _, row in rows for i, cell in enumerate(row[: len(titles)]) if not is_blank(cell))
    return Header(matches[line], line, titles[: used + 1], sum(below) / len(below) if below else 1)


def _names_in(cells: list[Any]) -> Iterator[str]:
    for cell in cells:
        if type(cell) is str:
            yield loose(cell)
            if cell.endswith((")", "]")):
                yield loose(split_unit(cell)[0])
