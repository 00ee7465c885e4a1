"""Reads the order of an interview: the inputs as they are declared, their sections and their pages."""

from __future__ import annotations

from educe.errors import Error, Source
from educe.ir.attributes import Attribute
from educe.ir.lowering.vocabulary import Vocabulary
from educe.syntax import nodes as s


def read_sections(vocabulary: Vocabulary, statements: list[s.Statement]) -> None:
    """An included file starts in the section of its `include`, and its own sections end with it."""
    program = vocabulary.program
    current: dict[Source, str | None] = {}
    section: str | None = None
    for statement in s.other_than_rules(statements):
        section = current.setdefault(statement.span.source, section)
        if isinstance(statement, s.Setting) and statement.word == "section":
            section = current[statement.span.source] = statement.value.value
            program.sections += [] if section in program.sections else [statement.value.value]
        for name in _asked_names(statement):
            attribute = program.names.get(name.key)
            if attribute and attribute.position is None:
                attribute.section, attribute.position = section, len(program.inputs)
                program.inputs.append(attribute)
    for statement in statements:
        if isinstance(statement, s.Page):
            with vocabulary.collecting():
                _page(vocabulary, statement)


def _asked_names(statement: s.Statement) -> list[s.Name]:
    if isinstance(statement, s.AskEach):
        return [statement.name, *(s.name_of(field.subject) for field in statement.fields)]
    if isinstance(statement, s.Declaration) and statement.word == "ask":
        return [s.name_of(statement.subject)]
    return []


def _page(vocabulary: Vocabulary, statement: s.Page) -> None:
    page: list[Attribute] = []
    for name in statement.names:
        attribute = vocabulary.find(name)
        if not attribute.asked:
            mend = f'remove it, or declare `ask {name.text} "…?".`'
            raise Error(f"`{name.text}` is not an input", name.span, mend, code="bad-page")
        if attribute.page or attribute in page:
            raise Error(f"`{name.text}` is already on a page", name.span, "name it once", code="bad-page")
        if page and (attribute.section, attribute.arity) != (page[0].section, page[0].arity):
            apart = "in different sections" if attribute.arity == page[0].arity else "about different things"
            raise Error(
                f"`{page[0].name}` and `{name.text}` are asked {apart}",
                name.span,
                "put them on two pages",
                code="bad-page",
            )
        page.append(attribute)
    for attribute in page:
        attribute.page = tuple(page)
