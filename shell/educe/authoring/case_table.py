"""A table of cases, read as a batch reads it, but row by row and without running anything."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

from educe.batch.batch import Batch
from educe.batch.chunks import ColumnAnswers
from educe.batch.layout import Spelling
from educe.batch.outcomes import complaint
from educe.batch.tabular import TableBatch
from educe.errors import Error
from educe.session.inputs.answers import Given
from educe.session.rulebase import Rulebase
from educe.tables.header import is_blank, loose
from educe.tables.reading import Reading
from educe.types.notation import UNSETTLED
from educe.types.values import show

_NAMING = ("test", "case", "name", "id")


class CaseSource(NamedTuple):
    """Where the cases are, and what the user says of their columns."""

    location: str | os.PathLike[str]
    reading: Reading = Reading()
    goals: Sequence[str] = ()
    renames: Mapping[str, str | None] = {}
    group: str | None = None
    today: date | None = None


class CaseRow(NamedTuple):
    line: int
    label: str | None
    """From a column such as `id`, if there is one that is no input."""
    answers: list[Given]
    fault: str | None
    """Why it cannot be read."""
    cells: Sequence[Any]


class CaseTable(TableBatch):
    def __init__(self, rulebase: Rulebase, source: CaseSource) -> None:
        spelling = Spelling(
            "--map '{}={}'", "--ignore '{}'", "a `test` statement that gives {}", "--group {}"
        )
        batch = Batch(
            rulebase,
            source.goals,
            today=source.today,
            renames=source.renames,
            group=source.group,
            spelling=spelling,
        )
        super().__init__(batch, source.location, source.reading)
        self.unread = {
            position: title
            for position, title in enumerate(self.table.header)
            if position not in self.layout.read.values() and source.renames.get(title, title) is not None
        }
        """The titles of the columns that are neither inputs nor ignored."""
        self.warnings = self.layout.warnings()

    def cases(self) -> Iterator[CaseRow]:
        rulebase = self.batch.rulebase
        naming = next(
            (at for word in _NAMING for at, title in self.unread.items() if loose(title) == word), None
        )
        for chunk, (lines, kept) in self._cut():
            columns = [
                ColumnAnswers(
                    name.attribute(rulebase),
                    name.key,
                    rulebase.program,
                    chunk.notations.get(name, UNSETTLED),
                    True,
                ).of(cells)
                for name, cells in chunk.cells.items()
            ]
            for index, (line, cells) in enumerate(zip(lines, zip(*kept, strict=True), strict=True)):
                read = [column[index] for column in columns]
                errors = "; ".join(complaint(each) for each in read if isinstance(each, Error))
                answers = [given for each in read if isinstance(each, tuple) for given in each]
                label = None if naming is None or is_blank(cells[naming]) else show(cells[naming])
                yield CaseRow(line, label, answers, chunk.faults.get(index) or errors or None, cells)
