"""Joins the author's Markdown with values, which stay plain text whatever characters they hold."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import groupby

from educe.errors import printable

# Only what could be markup is escaped, so that `Anne-Marie`, `a_b@c.org` and `Smith & Sons` read as typed.
_INLINE = re.compile(r"[\\`*\[\]<>|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#|\w|\Z)|(?<!\S)#(?=#*\s*\Z)")
_STARTS_A_BLOCK = re.compile(r"\A(?:(?=#+(?!\S)|[-+](?!\S)|[-=:][-=: ]*\Z)|\d{1,9}(?=[.)](?!\S)))")
_ONLY_MARKERS = re.compile(r"(?:[ \t>]|[-+*][ \t]|\d+[.)][ \t])*")
"""The start of a line, after which a block may still begin."""
_CANNOT_BREAK = re.compile(rf"{_ONLY_MARKERS.pattern}(?:#+[ \t]|\|)")
"""The start of a heading, or of the row of a table."""


class Plain(str):
    """Text that must not be read as Markdown."""


def joined(parts: Iterable[str]) -> str:
    written: list[str] = []
    line = ""
    for is_plain, run in groupby(filter(None, parts), key=lambda part: isinstance(part, Plain)):
        text = "".join(run)
        if is_plain:
            text = _escaped(text, line)
            if (len(line) - len(line.rstrip("\\"))) % 2:  # the author's backslash would undo an escape
                text = "\\" + text
        elif text[0] == "[" and line.endswith("!"):  # the two would make an image
            written[-1] = written[-1][:-1] + "\\!"
        written.append(text)
        line = (line + text).rpartition("\n")[2]
        line = line if len(line) < 200 else line[:50] + line[-100:]  # only its two ends matter
    return "".join(written)


def _escaped(text: str, line: str) -> str:
    """`line` is what stands before the text on its line. Several lines stay several, within their paragraph."""
    lines = text.splitlines()
    if len(lines) != 1 or lines[0] != text:
        lines = [each.strip() for each in lines if each.strip()]
        if _CANNOT_BREAK.match(line):
            lines = [" ".join(lines)]
    escaped = [_INLINE.sub(r"\\\g<0>", printable(each)) for each in lines]
    for number, each in enumerate(escaped):
        if number or _ONLY_MARKERS.fullmatch(line):
            escaped[number] = _STARTS_A_BLOCK.sub(r"\g<0>\\", each.lstrip())
        elif line.endswith("]") and each.startswith(("(", ":")):  # the two would make a link
            escaped[number] = "\\" + each
    return "  \n".join(escaped)


def to_html(markdown: str) -> str:
    """CommonMark with tables. Raw HTML is shown as text, and a link cannot run a script."""
    from markdown_it import MarkdownIt

    html: str = MarkdownIt("js-default").render(markdown)
    return html
