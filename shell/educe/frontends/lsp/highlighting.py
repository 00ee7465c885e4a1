"""Semantic tokens. Unlike an editor's own grammar, they tell a name from a value, and from a keyword spelt like it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from educe.errors import Source, Span
from educe.frontends.lsp.positions import Positions
from educe.frontends.lsp.symbols import Mention, Role
from educe.keywords import GRAMMAR_WORDS
from educe.syntax.tokens import tokens

_OF_ROLE = {
    Role.NAME: "property",
    Role.VALUE: "enumMember",
    Role.FIELD: "parameter",
    Role.VARIABLE: "variable",
    Role.HEDGE: "modifier",
    Role.LABEL: "method",
    Role.TYPE: "type",
    Role.BUILT_IN: "function",
}
_OF_TOKEN = {kind: kind for kind in ("comment", "string", "number", "variable", "operator")} | {
    "date": "number"
}
LEGEND = list(dict.fromkeys(("keyword", *_OF_ROLE.values(), *_OF_TOKEN.values())))


def highlight(mentions: Sequence[Mention], positions: Positions) -> list[int]:
    """As the protocol has them: five numbers for each token, with its place counted from the one before."""
    data: list[int] = []
    source, line, column = positions.source, 0, 0
    for start, end, kind in _stretches(source, mentions):
        for piece in source.text[start:end].split("\n"):  # a token may not span lines
            if piece:
                first, last = positions.position(start), positions.position(start + len(piece))
                step = first.character - column * (first.line == line)
                data += first.line - line, step, last.character - first.character, LEGEND.index(kind), 0
                line, column = first.line, first.character
            start += len(piece) + 1
    return data


def _stretches(source: Source, mentions: Sequence[Mention]) -> Iterator[tuple[int, int, str]]:
    """In order, and without overlaps: a name inside shown text cuts that text in two."""
    waiting, taken = [each for each in reversed(mentions) if each.span.start < each.span.end], 0
    for token in tokens(Span(source, 0, len(source.text))):
        is_keyword = token.kind == "word" and token.text.lower() in GRAMMAR_WORDS
        kind, taken = "keyword" if is_keyword else _OF_TOKEN.get(token.kind), max(taken, token.start)
        while waiting and waiting[-1].span.start < token.end:
            symbol, span, _ = waiting.pop()
            if span.start >= taken:
                if kind:
                    yield taken, span.start, kind
                yield span.start, span.end, _OF_ROLE[symbol.role]
                taken = span.end
        if kind and taken < token.end:
            yield taken, token.end, kind
