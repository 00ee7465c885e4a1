"""Where loading finds the files and tables that a knowledge base names."""

from __future__ import annotations

import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from educe.errors import Span
from educe.ir import program as p
from educe.ir.attributes import Attribute, Fact
from educe.ir.expansion.documents import documents
from educe.ir.lowering.conditions import Lowering
from educe.ir.lowering.vocabulary import Vocabulary
from educe.ir.program import Program
from educe.ir.solver import FunctionSource
from educe.limits import FILE_BYTES, Limits
from educe.reasoners.plugins import Plugins
from educe.syntax import nodes as s
from educe.syntax.cells_sheet import DomainOfTitle, Sheet
from educe.tables.access import Access


class Attachments(NamedTuple):
    """What loading read besides the statements. With it they load again where there is no file or database."""

    files: dict[tuple[Path | None, str], bytes]
    """By the file of the statement, and the name that it gives."""
    tables: dict[str, list[Fact]]
    """By the name of the relation."""
    sheets: dict[str, Sheet]
    """By the name of the decision table."""


class Confined(Plugins):
    """Every file that a statement names goes through `access`, the tables of relations included."""

    def __init__(self, access: Access, limits: Limits | None) -> None:
        super().__init__()
        self.access = access
        self.limits = limits or Limits()
        self.attachments = Attachments({}, {}, {})

    def open(
        self, statements: list[s.Statement], vocabulary: Vocabulary
    ) -> Mapping[str, FunctionSource[Lowering, p.Term]]:
        self.attachments.files.clear()  # all so far were included files, whose statements these are
        reasoners = super().open(statements, vocabulary)
        if not documents(vocabulary.program):
            return reasoners
        from educe.documents.lowering import Documents

        return {**reasoners, "documents": Documents(vocabulary, self.locate)}

    def read_sheet(self, origin: s.Origin, name: str, domain_of: DomainOfTitle) -> Sheet:
        from educe.tables.decisions import read_sheet

        sheet = self.attachments.sheets[name] = read_sheet(origin, name, domain_of, self.access)
        return sheet

    def finish(self, vocabulary: Vocabulary) -> None:
        program = vocabulary.program
        for order, statement in enumerate(program.statements):
            if type(statement) is s.Relation and statement.origin and not vocabulary.errors:
                with vocabulary.collecting():
                    attribute = program.names[statement.name.key]
                    facts = self.facts(attribute, order, program)
                    self.attachments.tables[attribute.name] = facts
                    attribute.facts += facts
        super().finish(vocabulary)

    def facts(self, attribute: Attribute, order: int, program: Program) -> list[Fact]:
        from educe.tables.relations import read_facts

        return read_facts(attribute, order, self.access, self.limits.facts, program.attributes)

    def locate(self, location: str, span: Span) -> Path:
        path = self.access.locate(location, span)
        with suppress(OSError):  # the reader of the file reports this, with its place
            if path.stat().st_size <= FILE_BYTES:
                self.attachments.files[span.source.path, location] = path.read_bytes()
        return path


class Attached(Confined):
    """Reads from attachments, so it opens no file or database of the user's, and needs no password."""

    def __init__(self, attachments: Attachments, folder: Path, limits: Limits) -> None:
        super().__init__(Access(folder), limits)
        self.given = attachments
        self.scratch = tempfile.TemporaryDirectory()

    def locate(self, location: str, span: Span) -> Path:
        copy = Path(tempfile.mkdtemp(dir=self.scratch.name), Path(location).name)
        if (content := self.given.files.get((span.source.path, location))) is not None:
            self.attachments.files[span.source.path, location] = content
            copy.write_bytes(content)
        return copy

    def facts(self, attribute: Attribute, order: int, program: Program) -> list[Fact]:
        return self.given.tables[attribute.name]

    def read_sheet(self, origin: s.Origin, name: str, domain_of: DomainOfTitle) -> Sheet:
        sheet = self.attachments.sheets[name] = self.given.sheets[name]
        return sheet
