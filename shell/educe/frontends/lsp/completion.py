"""What may be typed at the cursor. It goes by the tokens before it, since a half-written statement has no syntax."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from lsprotocol.types import CompletionItemKind as Kind

from educe import keywords
from educe.errors import Source, Span
from educe.frontends.lsp.hover import describe_type
from educe.frontends.lsp.workspace import Analysis, Workspace
from educe.ir.attributes import Attribute
from educe.ir.expansion.tables_outline import CONCLUDING
from educe.ir.membership import SHAPES
from educe.syntax.grids import rows_of
from educe.syntax.parser import split_statements
from educe.syntax.tokens import LETTER, Token, tokens
from educe.types.domains import Domain
from educe.types.functions import FUNCTIONS
from educe.types.values import TYPES, spell
from educe.types.words import CERTAINTY_WORDS, fold, spell_name

Offer = tuple[str, Kind, str | None]
"""The text, its kind, and a word about it."""

_TYPED = re.compile(rf"\??{LETTER}*\Z")
_AGGREGATES = ("count", "sum", "min", "max", "avg", "list", "every", "certainty")
_QUOTES = ('"', "“", "„")


def complete(workspace: Workspace, path: Path, offset: int) -> tuple[Span, list[Offer]]:
    """The part of a word that is typed so far, and what may stand in its place."""
    source = workspace.source(path)
    line = Span(source, source.text.rfind("\n", 0, offset) + 1, _line_end(source, offset))
    found = _TYPED.search(source.text, max(line.start, offset - 200), offset)
    typed = Span(source, found.start() if found else offset, offset)
    starts = [span.start for span in split_statements(Source("", source.text[: typed.start] + "x"))]
    start = starts[-1] if starts else 0
    is_row = line.text.lstrip().startswith("|")
    analyses = workspace.analyses(path)[:1]
    if analyses[0].syntax_errors and not is_row:  # what is unfinished may have swallowed the next statement
        without = source.text[: min(start, line.start)] + source.text[line.end :]
        analyses += workspace.edited({path: without}).analyses(path)[:1]
    completer = _Completer(analyses, Span(source, start, line.end), typed)
    offers = completer.in_table(line) if is_row else completer.in_statement()
    return typed, list({offer[0]: offer for offer in offers}.values())


def _line_end(source: Source, offset: int) -> int:
    return source.text.find("\n", offset) % (len(source.text) + 1)


def _words(texts: Iterable[str], kind: Kind = Kind.Keyword) -> list[Offer]:
    return [(text, kind, None) for text in texts]


def _key(token: Token) -> str:
    return fold(token.text.strip("'‘’"))


def _open_bracket(before: list[Token]) -> tuple[int, int]:
    """The index of the innermost bracket that is still open, or -1, and the commas since."""
    depth = commas = 0
    for at in reversed(range(len(before))):
        text = before[at].text
        depth += (text in (")", "]")) - (text in ("(", "["))
        commas += text == "," and not depth
        if depth < 0:
            return at, commas
    return -1, 0


class _Completer:
    def __init__(self, analyses: list[Analysis], statement: Span, typed: Span) -> None:
        self.analyses = analyses
        self.statement = statement
        self.typed = typed
        self.names = {key: each for analysis in analyses for key, each in analysis.program.names.items()}
        self.hedges = {key for analysis in analyses for key in analysis.program.hedges}
        self.lists = analyses[-1].program.lists

    def _tokens_from(self, start: int) -> list[Token]:
        return list(tokens(Span(self.typed.source, start, self.typed.start)))

    def in_statement(self) -> list[Offer]:
        before, text = self._tokens_from(self.statement.start), self.typed.source.text
        if "#" in text[text.rfind("\n", 0, self.typed.start) + 1 : self.typed.start]:
            if not before or before[-1].kind == "comment":
                return []
        opening = next((token for token in before if token.text in _QUOTES), None)
        if opening:  # in text, only braces hold an expression
            brace = text.rfind("{", opening.start, self.typed.start)
            if brace < 0 or "}" in text[brace : self.typed.start]:
                return []
            return self._in_expression(self._tokens_from(brace + 1))
        before = [token for token in before if token.kind != "comment"]
        if not before:
            forms = [(word, Kind.Keyword, form) for word, form in keywords.STATEMENTS.items()]
            return [*forms, *_words(("if", "when", "not")), *self._all_names()]
        return self._in_declaration(before) or self._in_expression(before)

    def _in_declaration(self, before: list[Token]) -> list[Offer]:
        first, last = _key(before[0]), _key(before[-1])
        if first in ("ask", "attribute", "relation") and last in (":", "any"):
            types = _words((name for name, each in TYPES.items() if each.declarable), Kind.TypeParameter)
            return types + _words(("one of", "any of") if first != "relation" and last == ":" else ())
        if first == "fuzzy" and last == "=":
            return _words(SHAPES, Kind.Function)
        if last == "do" or last == ";" and any(_key(token) == "do" for token in before):
            return _words(keywords.ACTIONS)
        return _words(CERTAINTY_WORDS) if last == "cf" else []

    def _in_expression(self, before: list[Token]) -> list[Offer]:
        if self.typed.text.startswith("?"):
            return self._variables()
        if (subject := self._described(before)) is not None:
            return self._values(subject) or self._anything()
        return self._in_brackets(before) or self._anything()

    def _anything(self) -> list[Offer]:
        functions = _words(
            (*(name for name in FUNCTIONS if name.isidentifier()), *_AGGREGATES), Kind.Function
        )
        grammar = (*keywords.CONNECTIVES, *keywords.QUALIFIERS, *keywords.PHRASES)
        return [*_words(grammar), *functions, *self._variables(), *self._all_names()]

    def _all_names(self) -> list[Offer]:
        declared = (each for analysis in self.analyses for each in analysis.program.functions.values())
        offers = _words((each.subject.span.text.partition("(")[0] for each in declared), Kind.Function)
        for each in self.names.values():
            if not each.hidden:
                kind = Kind.Struct if each.arity else Kind.Property
                offers.append(
                    (spell_name(each.name), kind, each.question or each.label or describe_type(each))
                )
        return offers

    def _variables(self) -> list[Offer]:
        found = (each for each in tokens(self.statement) if each.kind == "variable" and each.text != "_")
        return _words((each.text for each in found if each.start != self.typed.start), Kind.Variable)

    def _subject(self, before: list[Token]) -> Attribute | None:
        """The attribute that these tokens end with, with its arguments or without."""
        if before and before[-1].text == ")":
            before = before[: max(0, _open_bracket(before[:-1])[0])]
        return self.names.get(_key(before[-1])) if before else None

    def _described(self, before: list[Token]) -> Attribute | None:
        """The attribute whose value comes next: after `is`, or in the list after `in`."""
        bracket, _ = _open_bracket(before)
        if bracket > 0 and before[bracket].text == "[" and _key(before[bracket - 1]) == "in":
            head = before[: bracket - 1]
            return self._subject(head[:-1] if head and _key(head[-1]) == "not" else head)
        end = len(before)
        while end and _key(before[end - 1]) in ("not", "a", "an", "the", *self.hedges):
            end -= 1
        return self._subject(before[: end - 1]) if end and _key(before[end - 1]) == "is" else None

    def _values(self, attribute: Attribute) -> list[Offer]:
        if not attribute.valued:
            return _words(("yes", "no", "unknown"), Kind.Constant)
        concluded = (each.vocabulary.concluded.get(attribute) or () for each in self.analyses)
        offers = _words((spell(value) for values in concluded for value in values), Kind.EnumMember)
        offers += _words(map(spell_name, (*attribute.sets, *attribute.formulas)), Kind.EnumMember)
        offers += _words(sorted(each for each in self.hedges if "_" not in each) if attribute.sets else ())
        offers += _choices(attribute.domain)
        return offers and [*offers, ("unknown", Kind.Constant, None)]

    def _in_brackets(self, before: list[Token]) -> list[Offer]:
        """Among the arguments of a relation: its fields, and the values of the one at hand."""
        bracket, position = _open_bracket(before)
        if bracket < 1 or before[-1].text not in ("(", ",", ":"):
            return []
        owner = before[bracket - 1]
        if owner.kind == "variable":  # `change ?f(`, where `as ?f` follows the relation
            bound = (at for at, each in enumerate(before[:-1]) if _key(each) == "as")
            at = next((at for at in bound if _key(before[at + 1]) == _key(owner)), 0)
            relation = self._subject(before[:at])
        else:
            relation = self.names.get(_key(owner))
        if relation is None:
            return []
        members = self.lists.get(fold(relation.name))
        fields = (
            [*members.fields, *members.lists]
            if members
            else relation.fields
            if relation.field_domains
            else ()
        )
        if before[-1].text == ":":
            key = _key(before[-2])
            if members:
                return self._values(self.names[key]) if key in self.names else []
            position = next((at for at, field in enumerate(fields) if fold(field) == key), relation.arity)
            fields = ()
        named = {_key(before[at - 1]) for at in range(bracket, len(before)) if before[at].text == ":"}
        offers = _words((f"{spell_name(field)}:" for field in fields if fold(field) not in named), Kind.Field)
        if position < relation.arity and not (named and fields):
            offers += _choices(relation.columns[position])
        return offers + self._variables()

    def in_table(self, line: Span) -> list[Offer]:
        source, typed = self.typed.source, self.typed
        cells = [row.cells for row in rows_of(Span(source, line.start, typed.start))]
        written = source.text[line.start : typed.start].rstrip()
        column = len(cells[0]) - (not written.endswith("|")) if cells else 0
        rows = rows_of(Span(source, self.statement.start, max(self.statement.start, line.start)))
        if not rows:
            return [*_words(("then", "add", "cf", "because")), *self._all_names()]
        title = rows[0].cells[column].text if 0 <= column < len(rows[0].cells) else ""
        if fold(title) == "cf":
            return _words(CERTAINTY_WORDS)
        if fold(title) == "because":
            return self._anything() if written.rfind("{") > written.rfind("}") else []
        subject = self.names.get(fold(title))
        subject = subject or self.names.get(fold(CONCLUDING.sub("", title).partition("(")[0].strip("' ")))
        return subject and self._values(subject) or [*self._variables(), *self._all_names()]


def _choices(domain: Domain) -> Iterator[Offer]:
    """The declared values, or else the words that rules and facts have there."""
    for value in (domain.choices or domain.words).values():
        yield spell(value), Kind.EnumMember, domain.labels.get(value)
