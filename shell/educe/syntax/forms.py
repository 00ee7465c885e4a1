"""Parses each form of statement once.

A large file is thousands of statements that differ only in their names, numbers and quoted text. The
grammar cannot tell those apart, so Lark's tree for the first serves to build them all.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import accumulate, repeat
from operator import add
from typing import Any

import lark

from educe.errors import Span
from educe.keywords import GRAMMAR_WORDS
from educe.syntax import nodes as s
from educe.syntax.builder import DELIMITERS, Builder, construction
from educe.syntax.grammars import load_grammar
from educe.syntax.nesting import refuse_deep_nesting
from educe.types.values import picker

_FILLERS = ("STRING", "QUOTED", "VARIABLE", "NAME", "DATE", "NUMBER")
"""The terminals whose text may differ between statements of one form."""
_MOST_FORMS = 2_000
_MOST_PIECES = 500


class Form:
    """Where a statement's tokens and rules lie among its pieces, and the calls that build its syntax from them."""

    def __init__(self, tree: lark.Tree[lark.Token], offsets: list[int]) -> None:
        """`offsets` are where the pieces of the parsed text begin."""
        nodes = _in_order_of_reduction(tree)[:-1]  # a start rule only holds its one child
        self.tokens = [
            child
            for node in nodes
            for child in node.children
            if type(child) is lark.Token and child.type not in DELIMITERS
        ]
        spanned = [node for node in nodes if construction(node.data).takes_span]
        firsts = [*self.tokens, *(_outermost(node, iter) for node in spanned)]
        lasts = [*self.tokens, *(_outermost(node, reversed) for node in spanned)]
        self._starts = _anchor([token.start_pos or 0 for token in firsts], offsets)
        self._ends = _anchor([token.end_pos or 0 for token in lasts], offsets)

        # `build` keeps one list of values: None, the tokens' spans, the rules' spans, and what each rule built.
        numbers = {id(value): number for number, value in enumerate([None, *self.tokens])}
        extents = {id(node): number for number, node in enumerate(spanned, len(numbers))}
        numbers |= {id(node): number for number, node in enumerate(nodes, len(firsts) + 1)}
        self._calls = []
        for node in nodes:
            arguments = [numbers[key] for key in map(id, node.children) if key in numbers]
            if id(node) in extents:
                arguments.insert(0, extents[id(node)])
            self._calls.append((construction(node.data).method, picker(arguments)))

    def build(self, builder: Builder, offsets: list[int]) -> Any:
        places = zip(repeat(builder.span.source), self._starts(offsets), self._ends(offsets))
        values: list[Any] = [None, *map(tuple.__new__, repeat(Span), places)]
        for method, children in self._calls:
            values.append(method(builder, *children(values)) if method else tuple(children(values)))
        return values[-1]


def _in_order_of_reduction(tree: lark.Tree[lark.Token]) -> list[lark.Tree[lark.Token]]:
    """Left to right, unlike Lark's own walk, because a word keeps its first spelling."""
    nodes, stack = [], [tree]
    while stack:
        nodes.append(stack.pop())
        stack += [child for child in nodes[-1].children if isinstance(child, lark.Tree)]
    return nodes[::-1]


def _outermost(node: Any, order: Callable[[list[Any]], Iterator[Any]]) -> lark.Token:
    """The first token of a rule, or with `reversed` its last."""
    while type(node) is not lark.Token:
        node = next(filter(None, order(node.children)))
    return node


def _anchor(positions: list[int], offsets: list[int]) -> Callable[[list[int]], Any]:
    """Gives the same positions in another text, whose pieces begin at other offsets."""
    pieces = [bisect_right(offsets, position) - 1 for position in positions]
    distances = [position - offsets[piece] for position, piece in zip(positions, pieces, strict=True)]
    pick = picker(pieces)
    return lambda others: map(add, pick(others), distances)


class FormParser:
    def __init__(self) -> None:
        self._lark = load_grammar("language", start=["statement", "unfinished", "query", "findings"])
        self._forms: dict[tuple[str, ...], Form] = {}
        patterns = {terminal.name: terminal.pattern.to_regexp() for terminal in self._lark.terminals}
        self._split = re.compile(rf"(#[^\n]*|\.\.|{'|'.join(patterns[name] for name in _FILLERS)})").split
        self._date = re.compile(patterns["DATE"])
        self._keyword = re.compile("|".join(GRAMMAR_WORDS), re.IGNORECASE)
        self._kind = lru_cache(maxsize=10_000)(self._kind_of)

    def _kind_of(self, word: str) -> str:
        """What the grammar sees of a word: one character for a word that may vary, and more for any other."""
        if word[0].isdecimal():
            return "D" if "-" in word and self._date.match(word) else "0"
        if word == ".." or word.isalpha() and self._keyword.fullmatch(word):
            return f" {word}"
        return "N" if word[0].isalnum() else "# " if word[0] == "#" else word[0]

    def parse(self, span: Span, start: str, words: list[s.Name]) -> Any:
        """The syntax of the text. Its names that stand where a value may are added to `words`."""
        text = span.text
        pieces = self._split(text)  # the fixed text and the words, by turns
        offsets = list(accumulate(map(len, pieces), initial=span.start))
        pieces[1::2] = map(self._kind, pieces[1::2])
        key = (start, *pieces)
        form = self._forms.get(key)
        if form is None:
            refuse_deep_nesting(span)
            own = [offset - span.start for offset in offsets]
            form = Form(self._lark.parse(text, start=start), own)
            if len(pieces) < _MOST_PIECES and _fills_each_gap(form, pieces, own):
                if len(self._forms) == _MOST_FORMS:
                    self._forms = {}
                self._forms[key] = form
        builder = Builder(span)
        syntax = form.build(builder, offsets)
        words += builder.words_seen
        return syntax


def _fills_each_gap(form: Form, pieces: list[str], offsets: list[int]) -> bool:
    """Whether Lark took each word that may vary for one token. Inside a logical formula it does not."""
    tokens = {(token.start_pos, token.end_pos) for token in form.tokens if token.type in _FILLERS}
    gaps = (number for number in range(1, len(pieces), 2) if len(pieces[number]) == 1)
    return all((offsets[number], offsets[number + 1]) in tokens for number in gaps)


form_parser = cache(FormParser)
