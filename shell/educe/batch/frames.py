"""A batch over a pandas or polars frame. Its columns stay in NumPy arrays wherever they can."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from decimal import Decimal
from importlib import import_module
from typing import Any

import numpy as np

from educe.batch.batch import Batch
from educe.batch.chunks import Chunk
from educe.batch.codes import Factor
from educe.batch.inputs import Input
from educe.tables.cells import as_text, is_near_float
from educe.tables.frames import collected, pandas_cells, pandas_floats, polars_cells, widened
from educe.tables.header import Heading


def over_frame(batch: Batch, frame: Any, library: str) -> Any:
    frame = collected(frame)
    kind = Pandas(frame) if library == "pandas" else Polars(frame)
    heading = Heading("the frame", list(map(str, kind.names)))
    batch.settle(heading)
    layout, evaluator = (
        batch.layout(heading, lambda position: type(kind.cells(position)) is list),
        batch.evaluator,
    )
    layout.warn(depth=3)
    inputs = {name: layout.cells(name, kind.cells(position)) for name, position in layout.read.items()}
    done = [columns for _, columns in batch.run(_chunks(inputs, len(frame), evaluator.chunk_size))]
    added = {
        name: _joined([part[i] for part in done], name in evaluator.numeric)
        for i, name in enumerate(evaluator.header)
    }
    renames = {old: new for old, new in zip(kind.names, layout.kept, strict=True) if str(old) != new}
    return kind.extended(renames, added)


def as_frame(header: list[str], chunks: Iterable[list[Any]], library: str) -> Any:
    """A new frame of whole rows, for a batch whose rows are not those of the frame that it was given."""
    done, module = list(chunks), import_module(library)
    columns = {name: _joined([part[i] for part in done], False) for i, name in enumerate(header)}
    if library == "pandas":
        return Pandas(module.DataFrame(index=range(len(columns[header[0]])))).extended({}, columns)
    return module.DataFrame([Polars(module.DataFrame()).series(*column) for column in columns.items()])


def _chunks(inputs: dict[Input, Any], size: int, stratum: int) -> Iterator[tuple[Chunk, None]]:
    for start in range(0, size, stratum):
        cells = {name: column[start : start + stratum] for name, column in inputs.items()}
        yield Chunk(min(stratum, size - start), cells, {}, {}), None


def _joined(parts: list[Any], numeric: bool) -> Any:
    """One array from the chunks of a column. Decimals become floats, unless that would change an amount."""
    if parts and all(isinstance(part, np.ndarray) for part in parts):
        return np.concatenate(parts) if parts[1:] else parts[0]
    cells = [cell for part in parts for cell in part]
    kinds = set(map(type, cells))
    filled = kinds - {type(None)}
    if filled <= {int, float, Decimal, np.float64} and (filled - {int} or numeric and not filled):
        exact = [Decimal(cell) if type(cell) is int else cell for cell in cells]
        if all(is_near_float(cell) for cell in exact if type(cell) is Decimal):
            return np.array(exact, float)
        return np.fromiter(exact, object, len(exact))
    if kinds == {bool} or kinds == {int} and max(map(abs, cells)) < 2**63:
        return np.array(cells)
    return np.fromiter(cells, object, len(cells))


def _fit_polars(cells: Collection[int | Decimal | None]) -> bool:
    """Whole numbers must fit 64 bits, and decimals one scale of 38 digits."""
    numbers = [cell for cell in cells if cell is not None]
    places = [len(f"{cell:f}".partition(".")[2]) for cell in numbers if type(cell) is Decimal]
    return max(map(abs, map(int, numbers))) < (10 ** (38 - max(places)) if places else 2**63)


class Pandas:
    def __init__(self, frame: Any) -> None:
        self.pandas = import_module("pandas")
        self.frame = frame
        self.names = list(frame.columns)

    def cells(self, position: int) -> Any:
        frame = self.frame
        array = (frame[self.names[position]] if frame.columns.is_unique else frame.iloc[:, position]).array
        dtype = array.dtype
        if dtype.type is str and isinstance(array, self.pandas.arrays.ArrowExtensionArray):
            return _arrow_factor(array)
        if dtype.kind == "f":
            return pandas_floats(array)
        if dtype.kind in "iu" and not array.isna().any():
            return array.to_numpy()
        # In a column of mixed types, factorizing would take True for 1.
        if self.pandas.api.types.infer_dtype(array) in ("string", "boolean", "categorical"):
            positions, values = array.factorize()
            return Factor(positions + 1, [None, *pandas_cells(values)])
        return pandas_cells(array)

    def extended(self, renames: dict[Any, str], added: dict[str, Any]) -> Any:
        pandas, index = self.pandas, self.frame.index
        columns = {  # as a series, text keeps None for an empty cell, and is not searched for a type
            name: pandas.Series(cells, index, object, copy=False) if cells.dtype == object else cells
            for name, cells in added.items()
        }
        own = self.frame.rename(columns=renames) if renames else self.frame
        return pandas.concat([own, pandas.DataFrame(columns, index, copy=False)], axis=1)


def _arrow_factor(text: Any) -> Factor:
    """Twice as quick as through pandas."""
    pyarrow = import_module("pyarrow")
    whole = pyarrow.array(text)
    whole = whole.combine_chunks() if isinstance(whole, pyarrow.ChunkedArray) else whole
    encoded = whole.dictionary_encode(null_encoding="encode")
    return Factor(encoded.indices.to_numpy(), encoded.dictionary.to_pylist())


class Polars:
    def __init__(self, frame: Any) -> None:
        self.polars = import_module("polars")
        self.frame = frame
        self.names = frame.columns

    def cells(self, position: int) -> Any:
        series = self.frame.to_series(position)
        whole = series.dtype.is_integer() and "128" not in str(series.dtype)  # NumPy has none so long
        if series.dtype.is_float() or whole and not series.null_count():
            return widened(series.to_numpy())
        if series.dtype == self.polars.String:
            values = series.drop_nulls().unique()
            positions = series.cast(self.polars.Enum(values)).to_physical().cast(int).fill_null(len(values))
            return Factor(positions.to_numpy(), [*values.to_list(), None])
        return polars_cells(series)

    def extended(self, renames: dict[Any, str], added: dict[str, Any]) -> Any:
        return self.frame.rename(renames).with_columns([self.series(*column) for column in added.items()])

    def series(self, name: str, array: Any) -> Any:
        polars = self.polars
        if array.dtype != object:
            return polars.Series(name, array, nan_to_null=True)
        cells = array.tolist()
        kinds = set(map(type, cells)) - {type(None)}
        if (
            len(kinds) == 1
            and kinds.isdisjoint((str, list))
            and (kinds.isdisjoint((int, Decimal)) or _fit_polars(cells))
        ):
            return polars.Series(name, cells)
        texts = cells if kinds <= {str} else [None if cell is None else as_text(cell) for cell in cells]
        return polars.Series(name, texts, polars.String)
