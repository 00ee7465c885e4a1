"""The cells of a decision table that another file holds, and how loading asks for them."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from educe.syntax.nodes import Origin
from educe.types.domains import Domain


class Sheet(NamedTuple):
    """A table as its file shows it. Numbers, dates and truths that are stored as such come in the language's form."""

    file: str
    title: str | None
    """Of the sheet, in a workbook."""
    left: int
    """How many columns stand before the first one."""
    rows: list[tuple[int, list[str]]]
    """Each with its number in the file. The first is the header."""
    stored: set[tuple[int, int]]
    """By row and column, the cells that are not text in the file, and so need no option to be read."""
    semicolons: bool
    """Whether they separate its cells, as they do where `1.500` may be fifteen hundred."""


DomainOfTitle: TypeAlias = Callable[[str], Domain]
"""The declared type of the column with a title, on which the meaning of a cell's format depends."""
SheetReader: TypeAlias = Callable[[Origin, str, DomainOfTitle], Sheet]
"""Takes what follows `from`, and the name of the decision table."""
