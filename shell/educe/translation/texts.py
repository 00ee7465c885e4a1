"""The texts of a knowledge base that the person being advised reads, and its statements with others in their place."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeGuard

from educe.errors import Source, Span
from educe.ir.program import Program
from educe.syntax import nodes as s
from educe.syntax.cells import CellReader
from educe.types.words import fold, quote


class Text(NamedTuple):
    text: str
    span: Span
    role: str
    """What it is, as a note for the translator."""


Translate = Callable[[Text], str | None]
"""None leaves a text as it is."""


def with_texts(program: Program, translate: Translate) -> Iterator[s.Statement]:
    """Quoted text that rules compare or conclude is a value, and is never changed."""
    tables = {table.span: table for table in program.tables}
    asked = {s.name_of(each.subject).key for each in program.statements if _is_question(each)}
    for statement in program.statements:
        if isinstance(statement, s.Table):
            yield _table(tables[statement.span], translate)
        elif isinstance(statement, s.Declaration) and statement.word == "attribute":
            name = s.name_of(statement.subject)
            bare = not statement.text and name.key not in asked and isinstance(statement.subject, s.Name)
            label = _label(name, "a name", translate) if bare else _text(statement.text, "a label", translate)
            yield statement._replace(text=label, type=_type(statement.type, translate))
        else:
            yield _statement(statement, translate)


def _is_question(statement: s.Statement) -> TypeGuard[s.Declaration]:
    return isinstance(statement, s.Declaration) and statement.word == "ask"


def _statement(statement: Any, translate: Translate) -> Any:
    def replaced(**roles: str) -> Any:
        fields = statement._asdict()
        return statement._replace(
            **{name: _text(fields[name], role, translate) for name, role in roles.items()}
        )

    if _is_question(statement):
        return replaced(text="a question", help="help")._replace(type=_type(statement.type, translate))
    if isinstance(statement, s.Setting):
        return replaced(value=f"the {statement.word}") if statement.word in _HEADINGS else statement
    if isinstance(statement, s.AskEach):
        fields = tuple(_statement(field, translate) for field in statement.fields)
        return replaced(question="a question", more="a question", called="a member")._replace(fields=fields)
    if isinstance(statement, s.Requirement):
        return replaced(message="why an answer is refused")
    if isinstance(statement, s.Document):
        return replaced(text="a document")
    if isinstance(statement, s.Rule):
        return replaced(because="a reason") if statement.because else statement
    if isinstance(statement, s.ActionRule):
        actions = tuple(_action(action, translate) for action in statement.reaction.actions)
        return replaced(because="a reason")._replace(reaction=statement.reaction._replace(actions=actions))
    return statement


_HEADINGS = ("title", "section", "introduction")


def _text(literal: s.Literal | None, role: str, translate: Translate) -> s.Literal | None:
    if literal is None or not literal.value.strip():
        return literal
    return literal._replace(value=translate(Text(literal.value, literal.span, role)) or literal.value)


def _label(value: s.Name | s.Literal, role: str, translate: Translate) -> s.Literal | None:
    """A name or a choice that has no label is shown itself, so its translation becomes its label."""
    written = value.text.replace("_", " ") if isinstance(value, s.Name) else value.value
    label = translate(Text(written, value.span, role)) if isinstance(written, str) and written else None
    return s.Literal(label, value.span, shown=True) if label else None


def _type(type_: s.Type | None, translate: Translate) -> s.Type | None:
    if type_ is None or not type_.choices:
        return type_
    choices = tuple(
        (value, _text(label, "a choice", translate) if label else _label(value, "a choice", translate))
        for value, label in type_.choices
    )
    return type_._replace(choices=choices)


def _action(action: s.Action, translate: Translate) -> s.Action:
    target = action.target
    if action.verb == "print" and isinstance(target, s.Conclusion) and isinstance(target.claim, s.Literal):
        if target.claim.shown and (printed := _text(target.claim, "what is printed", translate)):
            return action._replace(target=target._replace(claim=printed))
    return action


def _table(table: s.Table, translate: Translate) -> s.Table:
    """It has the rows that were read from its sheet, so it needs no origin."""
    header, *rows = table.rows
    reader = CellReader((), table.span)

    def cell(title: Span, span: Span) -> Span:
        reason = reader.reason(span) if fold(title.text) == "because" else None
        text = reason and translate(Text(reason.value, span, "a reason"))
        return Source(span.place, quote(text)).whole if text else span

    changed = (row._replace(cells=tuple(map(cell, header.cells, row.cells))) for row in rows)
    return table._replace(rows=(header, *changed), origin=None)
