"""What the loader needs from the layers above it: reasoners, foreign formats, and access to files."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

from educe.errors import Span
from educe.ir.lowering.conditions import Lowering
from educe.ir.lowering.vocabulary import Vocabulary
from educe.ir.program import Term
from educe.ir.solver import FunctionSource
from educe.syntax import nodes as s
from educe.syntax.cells_sheet import DomainOfTitle, Sheet
from educe.syntax.parser import Parsed


class Extensions(Protocol):
    """One of these serves one load. Its methods are listed in the order in which they are called."""

    def locate(self, location: str, span: Span) -> Path:
        """The file that a statement names."""

    def read(self, path: Path, span: Span | None) -> Parsed | None:
        """The statements of a file in a foreign format, or None for a knowledge base."""

    def read_sheet(self, origin: s.Origin, name: str, domain_of: DomainOfTitle) -> Sheet:
        """The cells of the decision table of this name."""

    def open(
        self, statements: list[s.Statement], vocabulary: Vocabulary
    ) -> Mapping[str, FunctionSource[Lowering, Term]]:
        """Start the reasoners that the statements use, and let them declare their names. Gives them by kind."""

    def claims(self, conclusion: s.Conclusion) -> bool:
        """Whether a reasoner, and not the rule engine, draws this conclusion."""

    def finish(self, vocabulary: Vocabulary) -> None:
        """Called once every name is known: lower the claimed conclusions, and give attributes their providers."""
