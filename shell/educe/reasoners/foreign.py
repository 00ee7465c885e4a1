"""What the readers of other tools' formats share."""

from __future__ import annotations

import math
import re
from bisect import bisect_left
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

import lark

from educe.errors import Error, Source, Span
from educe.files import read_text
from educe.syntax import nodes as s
from educe.syntax.grammars import load_grammar
from educe.syntax.parser import source_of
from educe.types.words import fold

Tree = lark.Tree[lark.Token]
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_MOST_EXPECTED = 9
_UNDECODED = re.compile("[\udc80-\udcff]")


@cache
def _parser(grammar: str) -> lark.Lark:
    return load_grammar(grammar, propagate_positions=True)


class ForeignFile:
    """The text of another tool's file.

    These formats name no encoding, and their comments are often in an old one. So bytes that are not UTF-8 are
    let through as U+FFFD, and a reader refuses them only where they would become part of a name.
    """

    def __init__(self, path: Path, span: Span | None, encoding: str | None = None) -> None:
        """`span` is the statement that named the file."""
        text = source_of("", read_text(path, span, encoding=encoding, errors="surrogateescape")).text
        self._undecoded = [] if text.isascii() else [found.start() for found in _UNDECODED.finditer(text)]
        self.source = Source(str(path), _UNDECODED.sub("\ufffd", text) if self._undecoded else text, path)

    def check_decoded(self, start: int, end: int, mend: str = "save the file again as UTF-8") -> None:
        index = bisect_left(self._undecoded, start)
        if index < len(self._undecoded) and (position := self._undecoded[index]) < end:
            span = Span(self.source, position, position + 1)
            raise Error("this character is not UTF-8 text", span, mend, code="not-utf8")


class Reader:
    """One file, parsed with the grammar that is named after its format."""

    def __init__(self, file: ForeignFile, grammar: str, text: str | None = None) -> None:
        """`text` is parsed in place of the file's own, and has everything at the same position."""
        self.file = file
        self.source = source = file.source
        self.start = first_line(source)
        try:
            self.tree = _parser(grammar).parse(text or source.text)
        except lark.UnexpectedInput as error:
            position = error.pos_in_stream or 0
            file.check_decoded(position, position + 1)
            raise _syntax_error(error, source, grammar) from None

    def span(self, node: lark.Token | Tree) -> Span:
        if isinstance(node, lark.Token):
            return Span(self.source, node.start_pos or 0, node.end_pos or 0)
        return self.start if node.meta.empty else Span(self.source, node.meta.start_pos, node.meta.end_pos)

    def name(self, token: lark.Token) -> s.Name:
        return named(unquoted(token), self.span(token))


def _syntax_error(error: lark.UnexpectedInput, source: Source, grammar: str) -> Error:
    ended = isinstance(error, lark.UnexpectedToken) and error.token.type == "$END"
    start = len(source.text.rstrip()) if ended else error.pos_in_stream or 0
    word = re.search(r"\w+|\S", source.text[start : start + 40])
    terminals: Collection[str] = ()
    if isinstance(error, lark.UnexpectedToken):
        terminals = error.expected
    elif isinstance(error, lark.UnexpectedCharacters):
        terminals = error.allowed or ()
    wanted = sorted({_describe(_parser(grammar), terminal) for terminal in terminals})
    mend = f"expected {' or '.join(wanted)}" if 0 < len(wanted) <= _MOST_EXPECTED else None
    if not word:
        return Error("the file ends too early", Span(source, start, start), mend, code="foreign-syntax")
    span = Span(source, start + word.start(), start + word.end())
    return Error(f"`{word[0]}` cannot stand here in a .{grammar} file", span, mend, code="foreign-syntax")


def _describe(parser: lark.Lark, terminal: str) -> str:
    if terminal in ("$END", "<END-OF-FILE>"):
        return "the end of the file"
    pattern = parser.get_terminal(terminal).pattern
    return f"`{pattern.value}`" if pattern.type == "str" else terminal.strip("_").lower().replace("_", " ")


def first_line(source: Source) -> Span:
    return Span(source, 0, len(source.text.partition("\n")[0]))


def parts_of(tree: Tree, *kinds: str) -> list[Any]:
    """The children that these rules of the grammar made."""
    return [child for child in tree.children if isinstance(child, lark.Tree) and child.data in kinds]


def named(text: str, span: Span) -> s.Name:
    if not text.strip():
        raise Error("this name is empty", span, code="foreign-syntax")
    return s.Name(text.strip(), fold(text), span)


def unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def read_numbers(text: str, span: Span) -> list[float]:
    """Finite numbers, with spaces or commas between them."""
    words = text.replace(",", " ").split()
    for word in words:
        if not _NUMBER.fullmatch(word) or not math.isfinite(float(word)):
            raise Error(f"`{word[:40]}` is not a finite number", span, code="foreign-number")
    return [*map(float, words)]
