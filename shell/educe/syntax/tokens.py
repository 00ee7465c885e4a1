"""Cuts any text into tokens, also one that does not parse. For the formatter and for editors."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from educe.errors import Span

LETTER = r"[\w\u0300-\u1dff\u200c\u200d\u3099\u309a]"
PATTERNS = {
    "comment": r"#[^\n]*",
    "string": r'"(?:[^"\\]|\\.)*"|[“„][^”“]*[”“]',
    "quoted": r"'[^'\n]+'|‘[^’\n]+’",
    "variable": rf"\?{LETTER}+|_(?!\w)",
    "date": r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?(?!\d)",
    "dots": r"\.\.",
    "number": r"(?:\d+(?:_\d+)*(?:\.\d+(?:_\d+)*)?|\.\d+)(?:[eE][-+]?\d+)?",
    "word": rf"[^\W\d]{LETTER}*",
    "operator": r"<->|->|[+<>=!]=|<>|[-+*/^<>=−×÷≤≥≠%]",
    "mark": r"[^\s\u200b]",
}
"""By the kind of token, in the order in which they are tried."""
_TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in PATTERNS.items()), re.DOTALL)


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


def tokens(span: Span) -> Iterator[Token]:
    for found in _TOKEN.finditer(span.source.text, span.start, span.end):
        yield Token(found.lastgroup or "", found[0], *found.span())
