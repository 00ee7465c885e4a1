"""The one reader of tabular data, and its writer.

    table = open_table("orders.csv", names=["id", "amount"])
    columns = table.columns({"id": Domain(TEXT), "amount": None})     # None: infer the type
    for line, (id, amount) in table.rows(columns): ...

`read_table` does the same for a whole table at once. An empty cell is `values.UNKNOWN`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from educe.tables.columns import Column
    from educe.tables.formats import Data, open_table, read_table
    from educe.tables.reading import Broken, Reading, Record
    from educe.tables.table import Table
    from educe.tables.writer import write_table

__all__ = [
    "Broken",
    "Column",
    "Data",
    "Reading",
    "Record",
    "Table",
    "open_table",
    "read_table",
    "write_table",
]


_HOMES = {
    **dict.fromkeys(("Broken", "Reading", "Record"), "reading"),
    **dict.fromkeys(("Data", "open_table", "read_table"), "formats"),
    "Column": "columns",
    "Table": "table",
    "write_table": "writer",
}


def __getattr__(name: str) -> Any:
    """A name is imported when it is first used, since most knowledge bases read no table."""
    if name not in _HOMES:
        raise AttributeError(name)
    return vars(import_module(f"{__name__}.{_HOMES[name]}"))[name]
