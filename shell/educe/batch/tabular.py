"""A batch over a table in a file or a database."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from educe.batch.batch import Batch
from educe.batch.chunks import Chunk
from educe.batch.inputs import Input, goal_name, inputs_of, prompt_of
from educe.ir.attributes import Kind
from educe.tables.formats import open_table
from educe.tables.reading import Broken, Reading, Record
from educe.types.notation import Notation

_MOST_CITED = 5


class TableBatch:
    """Opening it reads the header and settles each column's notation, so a doubt stops it before any work."""

    def __init__(self, batch: Batch, location: str | os.PathLike[str], reading: Reading) -> None:
        rulebase, evaluator = batch.rulebase, batch.evaluator
        self.batch = batch
        inputs = [*inputs_of(rulebase, evaluator.goals), *batch.choices.assumed]
        names = [*batch.choices.renames, *(a.name for a in inputs), *filter(None, map(prompt_of, inputs))]
        self.table = table = open_table(location, reading, [*names, *map(goal_name, evaluator.goals)])
        batch.settle(table.heading)
        evaluator = batch.evaluator
        self.layout = layout = batch.layout(table.heading)
        self.header = [*layout.kept, *evaluator.header]
        attributes = {position: name.attribute(rulebase) for name, position in layout.read.items()}
        lists = {i: a.domain for i, a in attributes.items() if a.kind is Kind.MULTI}
        domains = {i: a.domain for i, a in attributes.items() if i not in lists}
        self._columns = dict(zip(domains, table.columns(domains, lists), strict=True))
        self.rows = self.failed = 0
        self.cited: list[str] = []
        """The first few errors, with their places."""
        self.statuses = {columns.header[0]: Counter[str]() for columns in evaluator.columns}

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
            cells[name], notations[name] = kept[position], stated if column is None else column.notation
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
