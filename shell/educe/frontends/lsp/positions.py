"""Between the editor's positions and the parser's offsets.

The editor counts code units in the text as it is. The parser counts characters, in a text that has no byte order
mark, `\\n` at the ends of lines, and composed accents. Both have the same lines.
"""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable

from lsprotocol import types

from educe.errors import Source, Span

_LINE_END = re.compile(r"\r\n?|\n")


class Positions:
    def __init__(self, text: str, source: Source, units: Callable[[str], int]) -> None:
        """`text` is the editor's, and `source` the parser's. `units` measures text as the editor does."""
        self.lines = _LINE_END.split(text)
        self.source = source
        self.units = units

    def position(self, offset: int) -> types.Position:
        number, column = (each - 1 for each in self.source.position(min(offset, len(self.source.text))))
        line = self.lines[number]
        if line.isascii():
            return types.Position(number, column)
        count = bisect_right(range(len(line) + 1), column, key=lambda count: _parsed_length(line[:count])) - 1
        return types.Position(number, self.units(line[:count]))

    def offset(self, position: types.Position) -> int:
        """A position past the end of a line, or of the text, is at that end."""
        if position.line >= len(self.lines):
            return len(self.source.text)
        line = self.lines[position.line]
        counts = range(len(line) + 1)
        count = bisect_right(counts, position.character, key=lambda count: self.units(line[:count])) - 1
        return self.source.line_starts[position.line] + _parsed_length(line[:count])

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(span.start), self.position(span.end))

    @property
    def whole(self) -> types.Range:
        return types.Range(types.Position(0, 0), self.position(len(self.source.text)))


def _parsed_length(text: str) -> int:
    return len(unicodedata.normalize("NFC", text.removeprefix("\ufeff")))
