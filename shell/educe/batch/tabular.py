"""A batch over a table in a file or a database."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from educe.batch.batch import Batch
from educe.batch.case_tables import open_cases
from educe.batch.chunks import Chunk
from educe.batch.households import Households
from educe.batch.inputs import Input
from educe.ir.attributes import Kind
from educe.tables.reading import Broken, Reading, Record
from educe.types.notation import Notation

_MOST_CITED = 5


class TableBatch:
    """Opening it reads the header and settles each column's notation, so a doubt stops it before any work."""

    def __init__(self, batch: Batch, location: Any, reading: Reading) -> None:
        rulebase = batch.rulebase
        self.batch = batch
        self.table = table = open_cases(batch, location, reading)
        if isinstance(table, Households):
            renames = {
                title: name for title, name in batch.choices.renames.items() if title not in table.renamed
            }
            batch.choices = batch.choices._replace(renames=renames)
        batch.settle(table.heading)
        evaluator = batch.evaluator
        self.layout = layout = batch.layout(table.heading, self._holds_objects)
        if isinstance(table, Households):
            lacking = (field.attribute for field in table.lacking)
            layout.missing += dict.fromkeys(field.name for field in lacking if field in layout.needed)
        self.header = [*layout.kept, *evaluator.header]
        attributes = {
            position: name.attribute(rulebase)
            for name, position in layout.read.items()
            if not layout.is_inside_object(name)
        }
        lists = {i: a.domain for i, a in attributes.items() if a.kind is Kind.MULTI}
        domains = {i: a.domain for i, a in attributes.items() if i not in lists}
        self._columns = dict(zip(domains, table.columns(domains, lists), strict=True))
        self.rows = self.failed = 0
        self.cited: list[str] = []
        """The first few errors, with their places."""
        self.statuses = {columns.header[0]: Counter[str]() for columns in evaluator.columns}

    def _holds_objects(self, position: int) -> bool:
        typed = not (self.table.delimiter or self.table.sheet or isinstance(self.table, Households))
        return typed and any(isinstance(cells[position], Mapping) for _, cells in self.table.records())

    def _cut(self) -> Iterator[tuple[Chunk, Any]]:
        """Each chunk, with the numbers of its rows and all its columns."""
        records, size = self.table.records(), self.batch.evaluator.chunk_size
        while True:
            found = self._chunk(list(islice(records, size)))
            if not found:
                return
            yield found

    def _chunk(self, records: list[Record]) -> tuple[Chunk, Any] | None:
        if not records:
            return None
        lines, rows = zip(*records, strict=True)
        faults = {index: row.fault for index, row in enumerate(rows) if type(row) is Broken}
        kept = list(zip(*rows, strict=True))
        stated = Notation(self.table.reading.decimal, self.table.reading.dates)
        cells: dict[Input, Any] = {}
        notations = {}
        for name, position in self.layout.read.items():
            column = self._columns.get(position)
            cells[name] = self.layout.cells(name, kept[position])
            notations[name] = stated if column is None else column.notation
            if column is not None and (column.untyped or column.domain.type.textual):
                cells[name] = list(map(column.attempt, kept[position]))
        return Chunk(len(rows), cells, notations, faults), (lines, kept)

    def chunks(self) -> Iterator[list[Any]]:
        """The columns of the result, chunk by chunk."""
        evaluator = self.batch.evaluator
        for (lines, kept), columns in self.batch.run(self._cut()):
            columns = evaluator.listed(columns)
            self.rows += len(lines)
            for name, counts in self.statuses.items():
                counts.update(filter(None, columns[evaluator.header.index(f"{name}_status")]))
            errors = [
                (n, error) for n, error in zip(lines, columns[evaluator.error_column], strict=True) if error
            ]
            self.failed += len(errors)
            self.cited += [f"{self.table.place(n)}: {e}" for n, e in errors[: _MOST_CITED - len(self.cited)]]
            yield [*kept, *columns]

    def mappings(self) -> Iterator[dict[str, Any]]:
        for chunk in self.chunks():
            for row in zip(*chunk, strict=True):
                yield dict(zip(self.header, row, strict=True))
