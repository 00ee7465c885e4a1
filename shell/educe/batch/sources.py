"""A batch over whatever holds its rows: a table, a data frame, or any iterable of mappings."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from educe.batch.batch import Batch
from educe.batch.mappings import over_mappings
from educe.errors import AnswerError, Error
from educe.tables.frames import frame_library
from educe.tables.reading import Reading


def run_batch(batch: Batch, rows: Any, options: Mapping[str, Any]) -> Any:
    """A frame gives a frame, and anything else an iterator of dictionaries. `options` are the table reader's."""
    if batch.group or isinstance(rows, str | os.PathLike):
        from educe.batch.tabular import TableBatch

        table = TableBatch(batch, rows, Reading.of(options, '{}="{}"'))
        table.layout.warn(depth=2)
        if library := frame_library(rows):
            from educe.batch.frames import as_frame

            return as_frame(table.header, table.chunks(), library)
        return table.mappings()
    if options:
        cause = f"`{next(iter(options))}` is no option for rows that do not come from a file"
        raise Error(cause, code="bad-batch-option")
    if library := frame_library(rows):
        from educe.batch.frames import over_frame

        return over_frame(batch, rows, library)
    if isinstance(rows, Mapping) or not isinstance(rows, Iterable):
        mend = 'pass a list such as [{"age": 40}], a pandas or polars frame, or the path of a table'
        raise AnswerError(f"a {type(rows).__name__} is not a series of cases", help=mend, code="not-a-table")
    return over_mappings(batch, rows)
