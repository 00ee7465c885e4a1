"""Bounds the depth of a statement, since later passes recurse over it."""

from __future__ import annotations

import re

from educe import limits
from educe.errors import LimitError, Span

OPAQUE = r""""(?:[^"\\]|\\.)*"|[“„][^”“]*[”“]|'[^'\n]+'|‘[^’\n]+’|\#[^\n]*"""
"""Quoted text and comments, inside which no mark counts."""
_MARK = re.compile(
    rf"""{OPAQUE}
    | (?P<open> [(\[] )
    | (?P<close> [)\]] )
    | (?P<prefix> \bnot\b | \^ | [-−](?=\s*[-−]) )
    | (?P<separator> [,;] | \b(?:and|or|then)\b )""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)


def refuse_deep_nesting(span: Span) -> None:
    if span.end - span.start <= limits.NESTING:
        return
    depth, outer = 0, [0]
    for mark in _MARK.finditer(span.source.text, span.start, span.end):
        if mark.lastgroup == "open":
            depth += 1
            outer.append(depth)
        elif mark.lastgroup == "close" and len(outer) > 1:
            depth = outer.pop() - 1
        elif mark.lastgroup == "prefix":
            depth += 1
        elif mark.lastgroup == "separator":
            depth = outer[-1]
        if depth > limits.NESTING:
            raise LimitError(
                f"this is nested more than {limits.NESTING} deep",
                Span(span.source, *mark.span()),
                "give an inner part a name of its own, in a separate rule",
                code="too-deep",
            )
