"""What each word of a knowledge base stands for, and every place where it is written."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeAlias

from educe.documents import template as t
from educe.errors import Error, Source, Span
from educe.ir.expansion.tables_outline import CONCLUDING
from educe.ir.program import Program
from educe.keywords import CONSTANTS
from educe.syntax import nodes as s
from educe.syntax.cells import within
from educe.syntax.tokens import tokens
from educe.syntax.tree import Node, children, walk
from educe.types.functions import FUNCTIONS
from educe.types.words import fold

_QUANTIFIED = re.compile(r"(?i)(?:\b(?:forall|exists)\b|[∀∃])([^:.]*):")
_LOGICAL_WORDS = frozenset("forall exists and or not iff implies xor".split())

Template: TypeAlias = tuple[Source, Callable[[Span], Span]]
"""Its text, and what moves a span of that to where the author wrote it."""


class Role(Enum):
    NAME = "name"
    """An attribute, a relation or a host function."""
    VALUE = "value"
    """A word, a fuzzy set or the name of a structure."""
    FIELD = "field"
    VARIABLE = "variable"
    HEDGE = "hedge"
    LABEL = "label"
    """Of a rule, a table, a move, a plan or a reasoner."""
    TYPE = "type"
    BUILT_IN = "built-in"


class Symbol(NamedTuple):
    role: Role
    key: str
    owner: str | int | None = None
    """The relation of a field, or the order of a variable's statement."""


class Mention(NamedTuple):
    symbol: Symbol
    span: Span
    declares: bool = False


class Symbols:
    """Nothing is worked out until it is asked for, since most loads only serve to find errors."""

    def __init__(self, program: Program, templates: Mapping[Span, Template]) -> None:
        """`templates` are by the span of their `document` statement."""
        self.program = program
        self.templates = templates

    @cached_property
    def mentions(self) -> list[Mention]:
        """The cells of a column share their header's name, which is listed once."""
        program, found = self.program, dict[Span, Mention]()
        for order, statement in [*enumerate(program.statements), *self._from_tables()]:
            reader = _Reader(program, order, statement)
            for mention in reader.statement(self._template(statement)):
                found.setdefault(mention.span, mention)
        return list(found.values())

    def _from_tables(self) -> Iterator[tuple[int, s.Statement]]:
        written = self.program.statements
        return (each for each in self.program.expanded if isinstance(written[each[0]], s.Table))

    def _template(self, statement: s.Statement) -> list[s.Expression]:
        if isinstance(statement, s.Document) and statement.span in self.templates:
            with suppress(Error):
                return list(_expressions(t.parse_template(*self.templates[statement.span], [])))
        return []

    @cached_property
    def by_symbol(self) -> dict[Symbol, list[Mention]]:
        found = defaultdict(list)
        for mention in self.mentions:
            found[mention.symbol].append(mention)
        return dict(found)

    @cached_property
    def by_file(self) -> dict[Path, list[Mention]]:
        """By real path, in the order written."""
        found = defaultdict(list)
        for mention in self.mentions:
            found[mention.span.source].append(mention)
        return {
            Path(os.path.realpath(source.path)): sorted(mentions, key=lambda mention: mention.span.start)
            for source, mentions in found.items()
            if source.path
        }

    def at(self, path: Path, offset: int) -> Mention | None:
        """The cursor may also stand just after the word."""
        touching = [each for each in self.by_file.get(path, ()) if each.span.start <= offset <= each.span.end]
        return touching[-1] if touching else None

    def definitions(self, symbol: Symbol) -> list[Span]:
        """Its declarations; failing those, what concludes or states it; failing that, its first mention."""
        mentions = self.by_symbol.get(symbol, [])
        if declared := [each.span for each in mentions if each.declares]:
            return declared
        attribute = self.program.names.get(symbol.key) if symbol.role is Role.NAME else None
        if attribute:
            spans = [*(rule.span for rule in attribute.rules), *(fact.span for fact in attribute.facts[:1])]
            return list(dict.fromkeys(spans)) or [attribute.span]
        return [each.span for each in mentions[:1] if symbol.role not in (Role.BUILT_IN, Role.TYPE)]


def _expressions(pieces: Iterable[t.Piece]) -> Iterator[s.Expression]:
    for piece in pieces:
        if isinstance(piece, t.Placeholder):
            yield piece.expression
        elif isinstance(piece, t.For):
            yield from (piece.condition, *_expressions(piece.body))
        elif isinstance(piece, t.If):
            for branch in piece.branches:
                yield from filter(None, (branch.condition, *_expressions(branch.body)))


def relation_of(variable: str, statement: Node) -> str | None:
    """The key of the relation whose row `as` binds the variable to."""
    for node in walk(statement):
        if isinstance(node, s.As) and node.variable.name == variable and isinstance(node.subject, s.Call):
            return node.subject.name.key
    return None


class _Reader:
    """Gives each name of one statement its role, by where it stands."""

    def __init__(self, program: Program, order: int, statement: s.Statement) -> None:
        self.program = program
        self.order = order
        self.whole = statement
        self.found: list[Mention] = []

    def statement(self, template: list[s.Expression]) -> list[Mention]:
        """A name may be noted twice. The first note, which knows more of where it stands, is the right one."""
        for node in (self.whole, *template):
            self.visit(node)
        return self.found

    def note(self, role: Role, name: Node | None, declares: bool = False, owner: str | None = None) -> None:
        if isinstance(name, s.Name):
            role = Role.BUILT_IN if role is Role.VALUE and name.key in CONSTANTS else role
            self.found.append(Mention(Symbol(role, name.key, owner), name.span, declares))

    def visit(self, node: Node) -> None:
        if isinstance(node, s.Name):
            return self.note(self._role_alone(node.key), node)
        if isinstance(node, s.Variable):
            return self._variable(node)
        self._parts_of_expression(node)
        self._parts_of_statement(node)
        for child in children(node):
            self.visit(child)
        return None

    def _role_alone(self, key: str) -> Role:
        if key in self.program.names or key in self.program.functions:
            return Role.NAME
        if key in self.program.words:
            return Role.VALUE
        return Role.BUILT_IN if key in (*CONSTANTS, "today") else Role.NAME

    def _variable(self, variable: s.Variable) -> None:
        key, (source, start, end) = fold(variable.name[1:]), variable.span
        if (
            isinstance(self.whole, s.AskEach) and key in self.program.lists
        ):  # `?child` is named after its list
            self.found.append(Mention(Symbol(Role.NAME, key), Span(source, start + 1, end)))
        elif variable.name != "_":
            self.found.append(Mention(Symbol(Role.VARIABLE, variable.name, self.order), variable.span))

    def _parts_of_expression(self, node: Node) -> None:
        match node:
            case s.Words():
                for hedge in node.words[:-1]:
                    self.note(Role.HEDGE, hedge)
                self._value(node.words[-1])
            case s.Call():
                self._call(node)
            case s.Aggregate():
                self.note(Role.BUILT_IN, node.function)
            case s.Weight():
                for word in node.words:
                    self.note(Role.BUILT_IN, word)
            case s.Action() if isinstance(node.target, s.Variable) and node.fields:
                self._arguments(node.fields, relation_of(node.target.name, self.whole) or "")
            case s.Provable() | s.Axiom():
                self._formula(node.formula)

    def _value(self, node: Node) -> None:
        """Where a word may stand. An attribute with a value is read there, unless a declaration lists the word."""
        if isinstance(node, s.Name):
            attribute = self.program.names.get(node.key)
            is_read = attribute and attribute.valued and not attribute.arity
            self.note(Role.NAME if is_read and node.key not in self.program.words else Role.VALUE, node)

    def _call(self, call: s.Call) -> None:
        key, program = call.name.key, self.program
        attribute = program.names.get(key)
        offered = any(key in reasoner.functions for reasoner in program.reasoners.values())
        if key in program.functions:
            self.note(Role.NAME, call.name)
        elif attribute and (attribute.arity or key in program.lists):
            self.note(Role.NAME, call.name)
            self._arguments(call.arguments, key)
        elif offered or key in FUNCTIONS or key in ("certainty", "conflict", "today"):
            self.note(Role.BUILT_IN, call.name)
        else:
            self.note(Role.VALUE, call.name)
            self._arguments(call.arguments, key)

    def _arguments(self, arguments: Iterable[s.Expression], owner: str) -> None:
        for argument in arguments:
            if isinstance(argument, s.Named):
                if owner in self.program.lists:
                    self.note(Role.NAME, argument.name)
                self.note(Role.FIELD, argument.name, owner=owner)
            value = argument.value if isinstance(argument, s.Named) else argument
            for item in value.items if isinstance(value, s.ListOf) else (value,):
                self._value(item)

    def _parts_of_statement(self, node: Node) -> None:
        match node:
            case s.Declaration():
                self.note(Role.NAME, s.name_of(node.subject), True)
                for parameter in s.arguments_of(node.subject):
                    self.note(Role.FIELD, parameter, True, s.name_of(node.subject).key)
            case s.Type():
                self.note(Role.TYPE, node.name)
                for choice, _ in node.choices:
                    self.note(Role.VALUE, choice, True)
            case s.Relation():
                self.note(Role.NAME, node.name, True)
                for field, _ in node.fields:
                    self.note(Role.FIELD, field, True, node.name.key)
            case s.AskEach() | s.Document():
                self.note(Role.NAME, node.name, True)
            case s.Fuzzy():
                self._fuzzy(node)
            case s.Hedge():
                self.note(Role.HEDGE, node.name, True)
            case s.Strategy():
                for method in node.methods:
                    self.note(Role.BUILT_IN, method)
            case s.Heading() | s.Move():
                self.note(Role.LABEL, node.label, True)
            case s.Table():
                self.note(Role.LABEL, node.label, True)
                self._header(node.rows[0].cells if node.rows else ())
            case s.Plan():
                self.note(Role.LABEL, node.name, True)
            case s.Reasoner():
                self.note(Role.LABEL, node.name, True)
                self.note(Role.BUILT_IN, node.kind)
                for setting in node.settings:
                    self.note(Role.BUILT_IN, setting.name if isinstance(setting, s.Named) else None)

    def _fuzzy(self, fuzzy: s.Fuzzy) -> None:
        attribute = self.program.names.get(fuzzy.name.key)
        self.note(Role.NAME, fuzzy.name, not (attribute and attribute.asked))
        for method in fuzzy.using:
            self.note(Role.BUILT_IN, method)
        for name, shape in fuzzy.sets:
            self.note(Role.VALUE, name, True)
            if isinstance(shape, s.Call) and shape.name.key not in self.program.names:
                self.note(Role.BUILT_IN, shape.name)

    def _header(self, cells: Iterable[Span]) -> None:
        """A column whose cells are all empty is in no rule."""
        for cell in cells:
            concluding = None if fold(cell.text) in self.program.names else CONCLUDING.match(cell.text)
            title = within(cell, concluding.end()) if concluding else cell
            if fold(title.text) in self.program.names:
                self.note(Role.NAME, s.Name(title.text, fold(title.text), title))

    def _formula(self, formula: Span) -> None:
        """A formula has a grammar of its own. Its words are names and values unless a quantifier binds them."""
        bound = {
            fold(word) for names in _QUANTIFIED.findall(formula.text) for word in re.findall(r"\w+", names)
        }
        found = [token for token in tokens(formula) if token.kind != "comment"]
        for number, token in enumerate(found):
            key = fold(token.text.strip("'‘’"))
            span = Span(formula.source, token.start, token.end)
            if token.kind == "variable":
                self._variable(s.Variable(token.text.casefold(), span))
            elif token.kind in ("word", "quoted") and key not in _LOGICAL_WORDS:
                name = s.Name(token.text, key, span)
                following = found[number + 1].text if number + 1 < len(found) else ""
                if key in bound and following != "(":
                    self.found.append(Mention(Symbol(Role.VARIABLE, key, self.order), name.span))
                elif not number and following == ":":
                    self.note(Role.LABEL, name, True)
                else:
                    self.note(
                        Role.NAME if following == "(" or key in self.program.names else Role.VALUE, name
                    )
