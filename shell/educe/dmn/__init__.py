"""Reads DMN models, by translating them to the text of a knowledge base."""

from __future__ import annotations

from pathlib import Path

from educe.dmn.translation import translate
from educe.errors import Span
from educe.syntax.parser import Parsed, parse_statements, source_of

__all__ = ["read", "translate"]


def read(path: Path, span: Span | None) -> Parsed:
    """The statements that `educe convert` writes. Their places are lines of that text, and say so."""
    return parse_statements(source_of(f"{path.name} (converted)", translate(path, span)))
