"""References and renaming, across all the knowledge bases that share a file."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from educe.errors import Error, Span
from educe.frontends.lsp.symbols import Mention, Role, Symbol
from educe.frontends.lsp.workspace import Analysis, Workspace, real
from educe.ir.membership import HEDGES
from educe.keywords import GRAMMAR_WORDS, KEYWORDS
from educe.syntax import nodes as s
from educe.syntax.tokens import PATTERNS
from educe.syntax.tree import walk
from educe.types.functions import FUNCTIONS
from educe.types.words import fold


def _refusal(cause: str) -> Error:
    return Error(cause, code="cannot-rename")


def file_of(span: Span) -> Path:
    return real(span.source.path or Path(span.source.name))


def analyses_with(workspace: Workspace, path: Path, symbol: Symbol) -> list[Analysis]:
    """Those of this file, and of every other file in which they mention the symbol, and so on."""
    if symbol.role in (Role.VARIABLE, Role.LABEL):
        return workspace.analyses(path)[:1]
    found, seen, waiting = dict[Path, Analysis](), {path}, [path]
    while waiting:
        for analysis in workspace.analyses(waiting.pop()):
            found[analysis.root] = analysis
            files = {source.path for source in {each.span.source for each in _mentions(analysis, symbol)}}
            new = {real(file) for file in files if file} & analysis.parsed.keys() - seen
            waiting += new
            seen |= new
    return list(found.values())


def _mentions(analysis: Analysis, symbol: Symbol) -> list[Mention]:
    return analysis.symbols.by_symbol.get(symbol, [])


def references(analyses: Iterable[Analysis], symbol: Symbol) -> list[Mention]:
    """Each place once, though several knowledge bases include it."""
    mentions = (each for analysis in analyses for each in _mentions(analysis, symbol))
    found = {(file_of(each.span), each.span.start): each for each in mentions}
    return [found[place] for place in sorted(found)]


def replaced(text: str, spans: Iterable[Span], new: str) -> str:
    parts, taken = list[str](), 0
    for span in sorted(spans, key=lambda span: span.start):
        parts += text[taken : span.start], new
        taken = span.end
    return "".join([*parts, text[taken:]])


def check_renamable(symbol: Symbol) -> None:
    if symbol.role in (Role.BUILT_IN, Role.TYPE) or symbol.role is Role.HEDGE and symbol.key in HEDGES:
        raise _refusal(f"`{symbol.key}` is a word of the language")


def rename(workspace: Workspace, path: Path, symbol: Symbol, new: str) -> tuple[str, dict[Path, list[Span]]]:
    """The new spelling, and where to write it. Raises `Error` unless the rules will mean what they meant."""
    check_renamable(symbol)
    new = _spelt(symbol, unicodedata.normalize("NFC", new.strip()))
    analyses = analyses_with(workspace, path, symbol)
    for analysis in analyses:
        if analysis.errors:
            raise _refusal(f"mend the errors of {analysis.root.name} first, since they may hide a use")
        _check_free(analysis, symbol, new)
        _check_reachable(analysis, symbol)
    places = defaultdict(list)
    for mention in references(analyses, symbol):
        places[file_of(mention.span)].append(mention.span)
    trial = workspace.edited({file: replaced(at[0].source.text, at, new) for file, at in places.items()})
    for analysis in analyses:
        _check_same(analysis, trial.analysis(analysis.root), symbol, new)
    return new, dict(places)


def _spelt(symbol: Symbol, new: str) -> str:
    word = new.removeprefix("?") if symbol.role is Role.VARIABLE else new
    if not re.fullmatch(PATTERNS["word"], word) or word[0] == "_" and symbol.role is not Role.VARIABLE:
        raise _refusal(f"`{new}` is no name: start with a letter, and join words with `_`")
    if symbol.key.startswith("?"):
        return f"?{word}"
    if (
        fold(word) in (*GRAMMAR_WORDS, *KEYWORDS, "today")
        or symbol.role is Role.NAME
        and fold(word) in FUNCTIONS
    ):
        raise _refusal(f"`{word}` is a word of the language")
    return word


def _check_free(analysis: Analysis, symbol: Symbol, new: str) -> None:
    """Names and values are not told apart here, because either can stand in some places of the other."""
    key, program = fold(new), analysis.program
    shared = symbol.role in (Role.NAME, Role.VALUE)
    if key == symbol.key:
        return
    for other, mentions in analysis.symbols.by_symbol.items():
        rivals = other.role in (Role.NAME, Role.VALUE) if shared else other.role is symbol.role
        if rivals and other.key == key and other.owner == symbol.owner:
            raise _refusal(f"`{new}` is already used at {mentions[0].span.place}")
    if (
        shared
        and (key in program.names or key in program.words)
        or symbol.role is Role.HEDGE
        and key in HEDGES
    ):
        raise _refusal(f"`{new}` is already in use")
    if symbol.role is Role.VALUE:
        _check_no_text_spells(analysis, symbol.key, key)


def _check_no_text_spells(analysis: Analysis, *keys: str) -> None:
    """Text that spells a word is that word, where rules compare the two."""
    for _, statement in analysis.program.expanded:
        for node in () if isinstance(statement, s.Setting) else walk(statement):
            if isinstance(node, s.Literal) and not node.shown and fold(str(node.value)) in keys:
                raise _refusal(f"the text {node.span.text} at {node.span.place} spells the same word")
            if isinstance(node, s.Expectation) and any(_has_word(text, keys[0]) for text in _expected(node)):
                raise _refusal(f"the test at {node.span.place} expects text with the word `{keys[0]}` in it")


def _expected(expectation: s.Expectation) -> list[str]:
    literals = (node.value for node in walk(expectation) if isinstance(node, s.Literal))
    return [str(text) for text in (expectation.printed, expectation.refused, *literals) if text]


def _has_word(text: str, key: str) -> bool:
    return bool(re.search(rf"(?<![^\W_]){re.escape(key)}(?![^\W_])", fold(text)))


def _check_reachable(analysis: Analysis, symbol: Symbol) -> None:
    """A workbook, a data file or another tool's model cannot be edited from here."""
    program = analysis.program
    templates = {real(source.path) for source, _ in analysis.symbols.templates.values() if source.path}
    editable = analysis.parsed.keys() | templates
    for source in {each.span.source for each in _mentions(analysis, symbol)}:
        if file_of(source.whole) not in editable:
            raise _refusal(
                f"`{symbol.key}` is also written in {source.name}, which cannot be changed from here"
            )
    for each in program.statements:
        if isinstance(each, s.Relation | s.Reasoner) and each.origin:
            is_column = isinstance(each, s.Relation) and symbol.owner == each.name.key
            is_node = (
                isinstance(each, s.Reasoner) and symbol.role is Role.NAME and symbol.key in _used_by(analysis)
            )
            if symbol.role is Role.VALUE or is_column or is_node:
                raise _refusal(f"`{symbol.key}` may be written in the data that {each.span.place} reads")


def _used_by(analysis: Analysis) -> set[str]:
    """The names that a reasoner decides."""
    return {key for key, each in analysis.program.names.items() if each.provider or each.estimate}


def _check_same(before: Analysis, after: Analysis, symbol: Symbol, new: str) -> None:
    """The files must still load, with each word in the role that it had."""
    if after.errors:
        raise _refusal(f"{before.root.name} would no longer load: {after.errors[0].message}")
    renamed = symbol._replace(key=fold(new))

    def symbols(analysis: Analysis) -> list[Symbol]:
        found = (renamed if each.symbol == symbol else each.symbol for each in analysis.symbols.mentions)
        return [each._replace(owner=renamed.key) if each.owner == symbol.key else each for each in found]

    if symbols(before) != symbols(after) or len(before.program.attributes) != len(after.program.attributes):
        raise _refusal(f"`{new}` would change what {before.root.name} means")
