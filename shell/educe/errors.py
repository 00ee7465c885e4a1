"""Errors that people can act on: the place, the cause and the mend."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from educe.messages import Message

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_PASSWORD = re.compile(r'(?<=://)([^/@:\s"]*:)([^\s"]+)(?=@)')
_EXCERPT = 100
_MOST_SHOWN = 50


def printable(text: str) -> str:
    """Spell out control characters, so that users' text cannot drive a terminal."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


class Source:
    """The text of a file, or of one typed line."""

    def __init__(self, name: str, text: str, path: Path | None = None) -> None:
        self.name = name
        self.text = text
        self.path = path

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]

    @property
    def whole(self) -> Span:
        return Span(self, 0, len(self.text))

    def where(self, offset: int) -> str:
        """How an error names a place in it. A source that is no file of lines, such as a sheet, has its own way."""
        line, column = self.position(offset)
        return f"{self.name}:{line}:{column}"

    def position(self, offset: int) -> tuple[int, int]:
        """The line and the column, both counted from 1. Columns count characters."""
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1


class Span(NamedTuple):
    """A stretch of a source, from the offset `start` up to but not including `end`."""

    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.position(self.start)[0]

    @property
    def column(self) -> int:
        return self.source.position(self.start)[1]

    @property
    def end_line(self) -> int:
        return self.source.position(self.end)[0]

    @property
    def end_column(self) -> int:
        """The column just after the last character."""
        return self.source.position(self.end)[1]

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def place(self) -> str:
        """The short citation that explanations use, such as `car.kb:12`."""
        return f"{self.source.path.name if self.source.path else self.source.name}:{self.line}"

    def to(self, last: Span) -> Span:
        return Span(self.source, self.start, last.end)

    def excerpt(self) -> str:
        """The line, cut to what fits a screen, with carets under this span."""
        text = self.source.text
        if "://" in text:
            text = _PASSWORD.sub(lambda found: found[1] + "*" * len(found[2]), text)
        first = self.start - self.column + 1
        last = text.find("\n", self.start) % (len(text) + 1)
        left, right = max(first, self.start - _EXCERPT), min(last, self.start + _EXCERPT)
        before, marked, after = (
            printable(part.replace("\t", "    "))
            for part in (
                text[left : self.start],
                text[self.start : min(self.end, right)],
                text[self.end : right],
            )
        )
        before = before if left == first else f"…{before}"
        gutter = str(self.line)
        carets = " " * text_width(before) + "^" * max(1, text_width(marked))
        return f" {gutter} | {before}{marked}{after}\n {' ' * len(gutter)} | {carets}"


def text_width(text: str) -> int:
    """How many columns of a terminal the text takes."""
    return sum(
        0 if unicodedata.combining(char) else 2 if unicodedata.east_asian_width(char) in "WF" else 1
        for char in text
    )


class Error(Exception):
    """Anything that educe refuses or cannot do."""

    severity = "error"
    """`check` also gives warnings. While loading, an `echo` only follows from an earlier error, and is dropped."""
    blamed = False
    """Whether the message already names the rule that was running, so that outer rules leave it alone."""

    code = "error"
    """Names the kind of fault, and stays the same when its wording changes."""

    def __init__(
        self,
        message: str | Message,
        span: Span | None = None,
        help: str | Message | None = None,
        *,
        code: str | None = None,
    ) -> None:
        super().__init__(str(message))
        self.cause = message
        """The message as it was given, for a front end that translates. `mend` is the same for `help`."""
        self.mend = help
        self.message = str(message)
        self.span = span
        self.help = None if help is None else str(help)
        self.code = code or (self.code if isinstance(message, str) else message.code)

    @property
    def file(self) -> str | None:
        return self.span.source.name if self.span else None

    @property
    def line(self) -> int | None:
        return self.span.line if self.span else None

    @property
    def column(self) -> int | None:
        return self.span.column if self.span else None

    @property
    def end_line(self) -> int | None:
        return self.span.end_line if self.span else None

    @property
    def end_column(self) -> int | None:
        return self.span.end_column if self.span else None

    def __str__(self) -> str:
        place = f"{self.span.source.where(self.span.start)}: " if self.span else ""
        lines = [f"{place}{self.severity}: {self.message}"]
        if self.span:
            lines.append(self.span.excerpt())
        if self.help:
            lines.append(f"help: {self.help}")
        return printable("\n".join(lines))

    def to_dict(self) -> dict[str, Any]:
        fields = ("severity", "code", "message", "file", "line", "column", "end_line", "end_column", "help")
        return {field: getattr(self, field) for field in fields}


class LoadError(Error):
    """A text that does not load. `errors` holds every fault found; the first gives the place."""

    def __init__(self, errors: Sequence[Error]) -> None:
        distinct = {(error.file, error.line, error.column, error.message): error for error in errors}
        self.errors = sorted(distinct.values(), key=lambda e: (e.file or "", e.line or 0, e.column or 0))
        first = self.errors[0]
        super().__init__(first.cause, first.span, first.mend, code=first.code)

    def __reduce__(self) -> tuple[Any, ...]:
        return LoadError, (self.errors,)

    def __str__(self) -> str:
        shown = [str(error) for error in self.errors[:_MOST_SHOWN]]
        if len(self.errors) > _MOST_SHOWN:
            shown.append(f"… and {len(self.errors) - _MOST_SHOWN} more errors")
        return "\n\n".join(shown)


class AnswerError(Error):
    """An answer or a fact that does not fit its declaration."""


class LimitError(Error):
    """Input or a run that passed a stated limit."""


class HostError(Error):
    """A host function is missing or raised. Its own exception is the `__cause__`."""
