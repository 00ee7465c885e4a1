"""The named statements of a file, under its sections."""

from __future__ import annotations

from collections.abc import Iterable

from lsprotocol.types import DocumentSymbol, SymbolKind

from educe.errors import Span
from educe.frontends.lsp.positions import Positions
from educe.syntax import nodes as s


def outline(statements: Iterable[s.Statement], positions: Positions) -> list[DocumentSymbol]:
    """A section holds the questions that follow it."""
    top: list[DocumentSymbol] = []
    for statement in statements:
        if entry := _entry(statement, positions):
            is_question = entry.detail in ("ask", "ask each") or entry.detail == "require"
            if is_question and top and top[-1].detail == "section":
                top[-1].children = [*(top[-1].children or ()), entry]
                top[-1].range.end = entry.range.end
            else:
                top.append(entry)
    return top


def _entry(statement: s.Statement, positions: Positions) -> DocumentSymbol | None:
    named = _named(statement)
    if named is None:
        return None
    word, kind, span = named
    name = statement.name if isinstance(statement, s.Test) else span.text.strip('"“”„')
    entry = DocumentSymbol(
        name.strip() or word, kind, positions.range(statement.span), positions.range(span), word
    )
    if isinstance(statement, s.AskEach):
        entry.children = [each for field in statement.fields if (each := _entry(field, positions))]
    return entry


def _named(statement: s.Statement) -> tuple[str, SymbolKind, Span] | None:
    match statement:
        case s.Setting() if statement.word == "section":
            return "section", SymbolKind.Namespace, statement.value.span
        case s.Declaration():
            kind = SymbolKind.Function if statement.word == "function" else SymbolKind.Property
            return statement.word, kind, s.name_of(statement.subject).span
        case s.AskEach():
            return "ask each", SymbolKind.Array, statement.name.span
        case s.Relation():
            return "relation", SymbolKind.Struct, statement.name.span
        case s.Fuzzy() | s.Hedge() | s.Reasoner() | s.Plan() | s.Document():
            return type(statement).__name__.lower(), SymbolKind.Object, statement.name.span
        case s.Table() | s.Move():
            return type(statement).__name__.lower(), SymbolKind.Method, statement.label.span
        case s.Rule() | s.ActionRule() if statement.heading:
            return "rule", SymbolKind.Method, statement.heading.label.span
        case s.Rule() if statement.conditional:
            return "rule", SymbolKind.Method, statement.branches[0].conclusions[0].claim.span
        case s.Requirement():
            return "require", SymbolKind.Boolean, statement.message.span
        case s.Test():
            return "test", SymbolKind.Event, statement.span
    return None
