"""Statements that stand for others. Later passes see only what they expand into."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

from educe.ir.expansion.documents import expand_document
from educe.ir.expansion.tables import expand_table
from educe.ir.lowering.vocabulary import Vocabulary
from educe.syntax import nodes as s

Expander: TypeAlias = Callable[[Any, Vocabulary], Iterable[s.Statement]]
"""Gives the statements that a written one stands for. They may need expanding in their turn."""

EXPANDERS: dict[type, Expander] = {s.Document: expand_document, s.Table: expand_table}


def expanded(statement: s.Statement, vocabulary: Vocabulary) -> Iterator[s.Statement]:
    expander = EXPANDERS.get(type(statement))
    if expander is None:
        yield statement
        return
    for part in expander(statement, vocabulary):
        if isinstance(statement, s.Table) and isinstance(part, s.Rule):
            part = part._replace(scope=statement.scope)
        yield from expanded(part, vocabulary)
