"""Reads formulas as people write them, in a knowledge base or at a prompt."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

import lark

from educe.errors import Error, LimitError, Span
from educe.messages import logic as m
from educe.reasoners.logic import formulas as f
from educe.reasoners.logic.formulas import Formula, Premise, Problem, Term
from educe.syntax import nodes as s
from educe.syntax.grammars import load_grammar
from educe.syntax.parser import parse_expression, source_of
from educe.types.values import Value, fold, negative, spell, spell_name, type_of

_EXAMPLE = "write it like `forall x: man(x) -> mortal(x)`, or `p -> q, p |- q`"
_TURNSTILE = "premises stand before `|-`, as in `p -> q, p |- q`; `=>` is an implication"
_SLIPS = {
    r"v\s": "write `or`, `|` or `∨`",
    r"xor\b|[⊕⊻]": "write `not (p <-> q)` for `p xor q`",
    r"(?:therefore|hence|so)\b": "write `|-` or `∴` before the conclusion",
    r"[<>+*/≤≥]|-(?!>)": "a formula has no arithmetic; its connectives are not, and, or, -> and <->",
}
"""The mend for a syntax error, by a pattern for the text at which the parser stopped."""
_KINDS = {"any": "or", "all": "and", "negation": "not", "implies": "implies", "iff": "iff"}
Node = lark.Tree[Any]


@cache
def _parser() -> lark.Lark:
    return load_grammar("formula", start=["axiom", "question", "formula"])


def _token_of(error: lark.UnexpectedInput) -> lark.Token | None:
    return error.token if isinstance(error, lark.UnexpectedToken) else None


def syntax_error(span: Span, error: lark.UnexpectedInput, mend: str) -> Error:
    token = _token_of(error)
    if token is not None and token.type == "$END":
        end = span.start + len(span.text.rstrip())
        unclosed = span.text.count("(") > span.text.count(")")
        cause = "a bracket is not closed" if unclosed else "the formula ends too soon"
        return Error(cause, Span(span.source, end, end + 1), mend, code="formula-syntax")
    start = span.start + (error.pos_in_stream or 0)
    place = Span(span.source, start, start + min(len(token or "?"), 40))
    return Error(f"`{place.text}` cannot stand here in a formula", place, mend, code="formula-syntax")


def refuse_depth(formula: Formula, span: Span) -> None:
    if f.too_deep(formula):
        raise _too_deep(span)


def _too_deep(span: Span) -> Error:
    return LimitError(
        f"this is nested more than {f.DEPTH} deep",
        span,
        "give an inner part a name of its own",
        code="formula-too-deep",
    )


def typed(text: str) -> Span:
    """A line from a prompt or a program, where a closing full stop is optional."""
    source = source_of("formula", text)
    return Span(source, 0, len(source.text.rstrip().removesuffix(".")))


def _with_turnstile(text: str) -> str:
    """Wang wrote `p, q -> r, s` for `p, q |- r, s`. Gives the text with that arrow replaced, at the same length.

    The arrow stands outside all brackets, and is the only one there, or the only double one.
    """
    try:
        _parser().parse(text, start="question")
        return text
    except lark.UnexpectedInput:
        pass
    depth, arrows = 0, []
    with suppress(lark.UnexpectedInput):  # the parser reports it
        for token in _parser().lex(text):
            if token.type == "TURNSTILE":
                return text
            depth += (token in ("(", "[")) - (token in (")", "]"))
            if token.type == "_IMPLIES" and not depth:
                arrows.append(token)
    arrows = [arrow for arrow in arrows if arrow[0] in "=⇒"] or arrows
    if len(arrows) != 1:
        return text
    return text[: arrows[0].start_pos] + "⊢".ljust(len(arrows[0])) + text[arrows[0].end_pos :]


def _parse(span: Span, start: str, arrow_sequent: bool = False) -> Node:
    try:
        tree = _parser().parse(_with_turnstile(span.text) if arrow_sequent else span.text, start=start)
    except lark.UnexpectedInput as error:
        raise _misread(span, start, error) from None
    level = [tree]
    for _ in range(f.DEPTH):
        level = [child for node in level for child in _parts(node) if isinstance(child, lark.Tree)]
        if not level:
            return tree
    raise _too_deep(span)


def _misread(span: Span, start: str, error: lark.UnexpectedInput) -> Error:
    token = _token_of(error)
    if start == "question" and token is not None and token.type == "$END" and _lacks_turnstile(span.text):
        return Error(
            "this is a list of formulas with no `|-` in it", span, _TURNSTILE, code="missing-turnstile"
        )
    position = error.pos_in_stream or 0
    if re.search(r"(forall|exists|∀|∃)\s*\??\w+\s+\??\w+\s*$", span.text[max(0, position - 200) : position]):
        return syntax_error(span, error, "put commas between the names, as in `forall x, y: …`")
    mends = (mend for slip, mend in _SLIPS.items() if re.match(slip, span.text[position:], re.IGNORECASE))
    return syntax_error(span, error, next(mends, _EXAMPLE))


def _lacks_turnstile(text: str) -> bool:
    try:
        _parser().parse(f"{text}\n|-", start="question")
    except lark.UnexpectedInput:
        return False
    return bool(text.strip())


def _parts(node: Node) -> list[Any]:
    """The operands of a node. A chain such as `a or b or c`, which the parser nests, is one flat list."""
    parts = node.children[::-1]
    while node.data in ("any", "all") and parts[-1].data == node.data:
        parts += parts.pop().children[::-1]
    return [_unbracketed(part) for part in reversed(parts)]


def _unbracketed(node: Any) -> Any:
    while isinstance(node, lark.Tree) and node.data == "brackets":
        node = node.children[0]
    return node


class Notation:
    """Names ignore case, so each is shown as it was first spelt. A predicate keeps one number of arguments."""

    def __init__(self) -> None:
        self.spellings: dict[str, str] = {}
        self.values: dict[Term, Value] = {}
        """What each constant stands for."""
        self.predicates: dict[str, tuple[str, int, Span]] = {}
        """By folded name: its spelling, its arity and its first use."""

    def constant(self, value: Value) -> Term:
        if type_of(value).textual:
            value = self.spellings.setdefault(fold(value), value)
        term = f.function(spell(value))
        self.values[term] = value
        return term

    def function(self, name: str, *arguments: Term) -> Term:
        return f.function(spell_name(self.spellings.setdefault(fold(name), name)), *arguments)

    def predicate(self, name: str, span: Span, *arguments: Term) -> Term:
        spelling, arity, first = self.predicates.setdefault(fold(name), (name, len(arguments), span))
        if arity != len(arguments):
            where = f"at {first.place}" if first.source is not span.source else f"in `{first.text}`"
            here = "1 argument" if len(arguments) == 1 else f"{len(arguments)} arguments"
            message = f"`{name}` has {here} here, but {arity} {where}"
            raise Error(message, span, "give it the same number everywhere", code="predicate-arity")
        return f.predicate(spell_name(spelling), *arguments)

    def formula(self, span: Span) -> Formula:
        return f.closed(_Reader(self, span).formula(_parse(span, "formula"), {}))

    def axiom(self, span: Span) -> Premise:
        label, node = _parse(span, "axiom").children
        cited = m.NAMED_AXIOM(name=str(label), place=span.place) if label else m.AXIOM(place=span.place)
        return Premise(f.closed(_Reader(self, span).formula(node, {})), cited)

    def question(self, span: Span, outer: Collection[str] = (), arrow_sequent: bool = False) -> Problem:
        """`A, B |- C, D`, or a lone conclusion. A free variable is universal, unless it is one of `outer`.

        With `arrow_sequent`, an arrow between two lists of formulas may stand for `|-`.
        """

        def read(node: Node) -> Formula:
            formula = _Reader(self, span).formula(node, {})
            universal = [name for name in f.free_variables(formula) if name not in outer]
            return f.quantify("forall", universal, formula)

        parts: list[Any] = _parse(span, "question", arrow_sequent).children
        if len(parts) == 1:
            return Problem([], [read(parts[0])])
        left, _, right = parts
        premises = [Premise(read(node)) for node in left.children] if left else []
        return Problem(premises, [read(node) for node in right.children] if right else [])

    def is_valued(self, name: str) -> bool:
        """Whether `name = value` speaks of an attribute of a knowledge base."""
        return False


class _Reader:
    def __init__(self, notation: Notation, span: Span) -> None:
        self.notation = notation
        self.span = span

    def formula(self, node: Node, bound: dict[str, str]) -> Formula:
        node = _unbracketed(node)
        parts = _parts(node)
        match node.data:
            case "any" | "all":
                return f.join(_KINDS[node.data], [self.formula(part, bound) for part in parts])
            case "truth":
                return f.TRUE if parts[0].casefold() in ("true", "⊤") else f.FALSE
            case "quantified":
                names = {fold(name).lstrip("?"): str(name) for name in parts[1].children}
                kind = "forall" if parts[0].casefold() in ("forall", "∀") else "exists"
                return f.quantify(kind, names.values(), self.formula(parts[2], bound | names))
            case "atom":
                return f.atom(self._atom(parts[0], bound))
            case "equal":
                return f.atom(self._equation(parts, bound))
            case "unequal":
                return f.negation(f.atom(self._equation(parts, bound)))
        return Formula(_KINDS[node.data], tuple([self.formula(part, bound) for part in parts]))

    def _at(self, token: lark.Token) -> Span:
        start = self.span.start + (token.start_pos or 0)
        return Span(self.span.source, start, start + len(token))

    def _atom(self, node: Any, bound: dict[str, str], *value: Term) -> Term:
        token, *arguments = node.children
        if token.type not in ("NAME", "QUOTED") or (not arguments and fold(token) in bound):
            mend = f"say something of it, as in `good({token})` or `{token} = a`"
            raise Error(
                f"`{token}` is a thing, but stands where a statement belongs",
                self._at(token),
                mend,
                code="term-as-formula",
            )
        return self.notation.predicate(_name(token), self._at(token), *self._terms(arguments, bound), *value)

    def _equation(self, sides: list[Any], bound: dict[str, str]) -> Term:
        for subject, value in (sides, sides[::-1]):
            token = subject.children[0]
            if token.type in ("NAME", "QUOTED") and fold(token) not in bound:
                if self.notation.is_valued(_name(token)):
                    return self._atom(subject, bound, *self._terms([value], bound))
        return f.EQUALS, *self._terms(sides, bound)

    def _terms(self, nodes: list[Any], bound: dict[str, str]) -> Iterator[Term]:
        for node in nodes:
            token, *arguments = node.children
            key, place = fold(token).lstrip("?"), self._at(token)
            if arguments:
                if key in bound:
                    raise Error(
                        f"`{token}` is a variable, so it takes no arguments",
                        place,
                        code="variable-as-function",
                    )
                yield self.notation.function(_name(token), *self._terms(arguments, bound))
            elif token.type == "VARIABLE" or (token.type == "NAME" and key in bound):
                yield bound.get(key, token.casefold())
            elif token.type not in ("NAME", "QUOTED"):
                yield self.notation.constant(_value(place))
            elif re.fullmatch("[u-z]", key):
                raise Error(
                    f"nothing binds `{token}`, so it could be a variable or a constant",
                    place,
                    f'write `forall {token}: …` or `exists {token}: …` before it, or `"{token}"` for a constant',
                    code="unbound-name",
                )
            else:
                yield self.notation.constant(_name(token))


def _name(token: lark.Token) -> str:
    return token[1:-1].strip() if token.type == "QUOTED" else str(token)


def _value(place: Span) -> Value:
    """A number, a date or quoted text, read as the rest of the language reads it."""
    signed = place.text[0] == "-"
    try:
        literal = parse_expression(place.text.removeprefix("-"))
    except Error as error:
        raise Error(error.message, place, error.help, code=error.code) from None
    assert isinstance(literal, s.Literal)
    return negative(literal.value) if signed else literal.value
