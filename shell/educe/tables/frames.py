"""The cells of pandas, polars and Arrow columns. The libraries are imported only if the caller has done so."""

from __future__ import annotations

import re
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from educe.tables.reading import Reading, Record
from educe.tables.table import Table


def frame_library(rows: Any) -> str | None:
    """`pandas` or `polars` for a frame of theirs, and else None."""
    libraries = (
        kind.__module__.partition(".")[0]
        for kind in type(rows).__mro__
        if kind.__name__ in ("DataFrame", "LazyFrame")
    )
    return next((library for library in libraries if library in ("pandas", "polars")), None)


def collected(frame: Any) -> Any:
    return frame.collect() if type(frame).__name__ == "LazyFrame" else frame


def open_frame(frame: Any, reading: Reading) -> Table:
    frame = collected(frame)
    if frame_library(frame) == "polars":
        columns = list(map(polars_cells, frame.get_columns()))
    else:
        columns = [pandas_cells(series.array) for _, series in frame.items()]

    def records() -> Iterator[Record]:
        return enumerate(map(list, zip(*columns, strict=True)), 1)

    table = Table("the data", list(map(str, frame.columns)), records, reading)
    table.size = len(frame)
    return table


def widened(array: Any) -> Any:
    """A NumPy array in double precision. Cast directly, a float32 0.1 would be 0.10000000149, and pass `> 0.1`."""
    return array.astype(str).astype(float) if array.dtype.name in ("float32", "float16") else array


def pandas_floats(array: Any) -> Any:
    """A pandas array of floats, be they masked, sparse or Arrow's, as NumPy doubles."""
    pandas = import_module("pandas")
    if isinstance(array, pandas.arrays.SparseArray):
        return widened(array.to_dense())
    return widened(array.to_numpy(f"f{array.dtype.itemsize}", na_value=float("nan")))


def pandas_cells(array: Any) -> list[Any]:
    pandas = import_module("pandas")
    if isinstance(array, pandas.Categorical):
        values = [*pandas_cells(array.categories.array), None]  # the code of an empty cell is -1
        return list(map(values.__getitem__, array.codes.tolist()))
    if isinstance(array.dtype, pandas.ArrowDtype):
        return arrow_cells(import_module("pyarrow").array(array))
    return list((pandas_floats(array) if array.dtype.kind == "f" else array).tolist())


def polars_cells(series: Any) -> list[Any]:
    polars = import_module("polars")
    if series.dtype.is_float():
        return list(widened(series.to_numpy()).tolist())
    if isinstance(series.dtype, polars.List | polars.Array) and series.dtype.inner == polars.Float32:
        series = series.cast(polars.List(polars.String)).cast(polars.List(polars.Float64))
    return list(series.to_list())


def arrow_cells(column: Any) -> list[Any]:
    arrow = import_module("pyarrow")
    if arrow.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if column.type in ("float", "halffloat"):
        column = arrow.array(widened(column.to_numpy(False)), mask=column.is_null().to_numpy(False))
    elif re.fullmatch(r"\w*list<\w+: float( not null)?>.*", str(column.type)):
        column = column.cast(arrow.list_(arrow.string())).cast(arrow.list_(arrow.float64()))
    return list(column.to_pylist())
