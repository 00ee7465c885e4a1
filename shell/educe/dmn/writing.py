"""Spells the parts of a knowledge base, so that whatever another tool's file holds stays a name or text."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

from educe.errors import Error, printable
from educe.keywords import GRAMMAR_WORDS
from educe.types.words import is_word, quote

WIDTH = 110


def spelt(name: str) -> str:
    """A name, in quotes if it needs any."""
    if is_word(name) and name.casefold() not in GRAMMAR_WORDS:
        return name
    for opening, closing in ("''", "‘’"):
        if closing not in name and "\n" not in name and name.strip():
            return f"{opening}{name}{closing}"
    raise Error(f"`{name}` cannot be written as a name", help="rename it", code="foreign-unsupported")


def shown(text: str) -> str:
    """Quoted text for a question, a label or a reason. Braces become brackets, since they would fill in values."""
    return quote(printable(" ".join(text.split())).replace("{", "(").replace("}", ")"))


def comment(text: str) -> list[str]:
    paragraphs = (printable(" ".join(line.split())) for line in text.splitlines())
    return [
        f"# {line}" for each in paragraphs for line in textwrap.wrap(each, WIDTH - 2, break_long_words=False)
    ]


def listed(start: str, items: Sequence[str], end: str = ".") -> list[str]:
    """A statement with a list in it, on as many lines as it needs."""
    lines = [start]
    for number, item in enumerate(items, 1):
        piece = item + ("," if number < len(items) else end)
        if number > 1 and len(lines[-1]) + len(piece) >= WIDTH:
            lines.append(" ")
        lines[-1] += f" {piece}"
    return lines


def grid(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """The lines of a decision table. One long cell does not widen its whole column."""
    widths = [min(max(3, *map(len, column)), 60) for column in zip(header, *rows, strict=True)]
    lines = ["  | " + " | ".join(map(str.ljust, row, widths)) + " |" for row in (header, *rows)]
    return [lines[0], "  |" + "|".join("-" * (width + 2) for width in widths) + "|", *lines[1:]]
