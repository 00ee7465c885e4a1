"""Quick fixes. A mend quotes what to write between backticks; each such text is tried, and offered if it helps."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from educe.errors import Error, Span
from educe.frontends.lsp.renaming import replaced
from educe.frontends.lsp.symbols import Role
from educe.frontends.lsp.workspace import Analysis, Workspace
from educe.messages import Message
from educe.syntax import nodes as s
from educe.types.words import quote

_QUOTED = re.compile(r"`([^`]+)`")
_FORM = re.compile(r"…|#|\b[A-Z]{4,}\b")
"""A text with a gap or a placeholder in it shows a form, and is nothing to paste."""


class Fix(NamedTuple):
    title: str
    span: Span
    text: str


def fixes(workspace: Workspace, analysis: Analysis, path: Path, error: Error) -> Iterator[Fix]:
    """Of an error or a fault that lies in this file."""
    if error.span is None:
        return
    for alternatives in (*_from_mend(error, error.span), *_from_kind(analysis, path, error, error.span)):
        for fix in alternatives:
            text = replaced(fix.span.source.text, [fix.span], fix.text)
            if _is_better(workspace.edited({path: text}).analysis(analysis.root), analysis):
                yield fix
                break


def _is_better(after: Analysis, before: Analysis) -> bool:
    """A statement that now parses may show errors that were hidden."""
    if len(after.syntax_errors) != len(before.syntax_errors):
        return len(after.syntax_errors) < len(before.syntax_errors)
    return len(after.errors) < len(before.errors) or not after.errors


def _from_mend(error: Error, span: Span) -> Iterator[list[Fix]]:
    """The text replaces what is marked. Failing that, it is for a misspelt word just before, or around, that."""
    if error.severity == "warning" and error.code != "single-variable":
        return
    source = span.source
    around = re.compile(r"[\w-]+").finditer(source.text, span.start - span.column + 1, span.end + 40)
    words = {word[0]: Span(source, *word.span()) for word in around if word.start() <= span.start}
    for text in (quoted.removesuffix("(…)") for quoted in _QUOTED.findall(error.help or "")):
        if not _FORM.search(text):
            close = [words[word] for word in get_close_matches(text, words.keys() - {text}, 1, 0.72)]
            title = f"Write `{text}`" if span.text else f"Add `{text}`"
            yield [Fix(title, place, _fitted(text, place)) for place in (span, *close)]


def _fitted(text: str, span: Span) -> str:
    """Without a first word that already stands before the span, and apart from the words on either side."""
    before, after = span.source.text[max(0, span.start - 20) : span.start], span.source.text[span.end :][:1]
    first, _, rest = text.partition(" ")
    text = rest if rest and before.split()[-1:] == [first] else text
    left, right = before[-1:].isalnum() and text[0].isalnum(), text[-1].isalnum() and after.isalnum()
    return " " * left + text + " " * right


def _from_kind(analysis: Analysis, path: Path, error: Error, span: Span) -> Iterator[list[Fix]]:
    statements = analysis.parsed[path].statements
    statement = next((each for each in statements if each.span.start <= span.start < each.span.end), None)
    if statement is None:
        return
    if error.code == "unknown-name":
        start = Span(span.source, statement.span.start, statement.span.start)
        question = quote(span.text.strip("'").replace("_", " ").capitalize() + "?")
        kinds = ("", ": number", ": text", ": date")
        yield [Fix(f"Ask for `{span.text}`", start, f"ask {span.text}{kind} {question}.\n") for kind in kinds]
    elif error.code == "unused-question" and isinstance(statement, s.Declaration):
        yield [Fix("Remove this question", _with_its_line(statement.span), "")]
    elif error.code in ("duplicate", "subsumed") and _is_one_rule(statement):
        yield [Fix("Remove this rule", _with_its_line(statement.span), "")]
    elif error.code == "misspelt" and isinstance(error.cause, Message):
        slip, word = (str(error.cause.arguments[name]) for name in ("slip", "word"))
        for mention in analysis.symbols.by_file.get(path, ()):
            if mention.symbol[:2] == (Role.VALUE, slip) and span.start <= mention.span.start < span.end:
                yield [Fix(f"Write `{word}`", mention.span, word)]


def _is_one_rule(statement: s.Statement) -> bool:
    """With several conclusions or branches, the fault may lie in only one of them."""
    if isinstance(statement, s.Rule):
        return len(statement.branches) == len(statement.branches[0].conclusions) == 1
    return isinstance(statement, s.ActionRule)


def _with_its_line(span: Span) -> Span:
    alone = span.column == 1 and span.source.text.startswith("\n", span.end)
    return Span(span.source, span.start, span.end + alone)
