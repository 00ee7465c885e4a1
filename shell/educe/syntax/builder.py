"""Builds the syntax of one statement. Each rule of `language.lark` has a method, and a token is its span."""

from __future__ import annotations

import math
import re
from datetime import date, datetime
from decimal import Decimal
from itertools import pairwise
from typing import Any, NamedTuple

from educe import limits
from educe.errors import Error, LimitError, Span
from educe.syntax import nodes as s
from educe.syntax.nodes import Expression, Literal, Name
from educe.types.values import Value, fold, negative, show, tidy, too_large

_SPELLINGS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "−": "-", "×": "*", "÷": "/"}
_ESCAPES = {"n": "\n", "t": "\t", '"': '"', "\\": "\\"}
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}(\.\d+)?")

Expressions = tuple[Expression, ...]
Names = tuple[Name, ...]
Conclusions = tuple[s.Conclusion, ...]
Branches = tuple[s.Branch, ...]
Choice = tuple[Name | Literal, str | None]


class Arguments(NamedTuple):
    items: Expressions
    given: Expressions
    end: Span


class Builder:
    def __init__(self, span: Span) -> None:
        self.span = span
        self.words_seen: list[Name] = []
        """Names that stand where a value may, from which the words of the knowledge base come."""

    def _only(self, part: Any) -> Any:
        return part

    def _all(self, *parts: Any) -> tuple[Any, ...]:
        return parts

    statement = unfinished = query = findings = _only
    names = fields = field = conclusions = fuzzy_set = origin_option = _all

    # Words

    def name(self, token: Span) -> Name:
        text = token.text
        return Name(text, fold(text), token)

    def quoted_name(self, token: Span) -> Name:
        text = token.text[1:-1].strip()
        return Name(text, fold(text), token)

    def more_or_less(self, token: Span) -> Name:
        return Name(token.text, "more_or_less", token)

    def variable(self, token: Span) -> s.Variable:
        return s.Variable(token.text.casefold(), token)

    def string(self, token: Span) -> Literal:
        text = token.text[1:-1]
        if "\\" in text:
            text = re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[0]), text)
        return Literal(text, token)

    def number(self, token: Span) -> Literal:
        text = token.text
        try:
            if len(text) > limits.DIGITS or len(text) > 9 and len(text.lower().partition("e")[2]) > 8:
                raise too_large()
            return Literal(int(text) if text.isdigit() else tidy(Decimal(text)), token)
        except LimitError as error:
            raise LimitError(error.message, token) from None

    def signed(self, sign: Span | None, token: Span) -> Literal:
        number = self.number(token)
        if sign is None or sign.text == "+":
            return number
        return Literal(negative(number.value), sign.to(token))

    def date(self, token: Span) -> Literal:
        text = token.text
        try:
            return Literal((datetime if "T" in text else date).fromisoformat(text), token)
        except ValueError:
            raise Error(f"there is no such date as {text}", token, "write it as year-month-day") from None

    def words(self, *words: Name) -> s.Words:
        if len(words) > 1 and words[0].key in ("a", "an") and (len(words) == 2 or words[1].key != "little"):
            words = words[1:]
        self.words_seen.append(words[-1])
        return s.Words(words, words[0].span.to(words[-1].span))

    # Expressions

    def items(self, *items: Expression) -> Expressions:
        for item in items:
            value = item.value if type(item) is s.Named else item
            if type(value) is Name:
                self.words_seen.append(value)
        if len(items) > 2:
            _refuse_thousands(items)
        return items

    def named(self, name: Name, value: Expression) -> s.Named:
        return s.Named(name, value, name.span.to(value.span))

    def arguments(self, items: Expressions | None, given: Expressions | None, end: Span) -> Arguments:
        return Arguments(items or (), given or (), end)

    def call(self, name: Name, arguments: Arguments) -> s.Call:
        return s.Call(name, arguments.items, arguments.given, name.span.to(arguments.end))

    def list(self, start: Span, items: Expressions | None, rest: Expression | None, end: Span) -> s.ListOf:
        return s.ListOf(items or (), rest, start.to(end))

    def arithmetic(self, *parts: Any) -> s.Arithmetic:
        return s.Arithmetic(parts[::2], _operators(parts), _extent(parts))

    def comparison(self, *parts: Any) -> s.Comparison:
        return s.Comparison(parts[::2], _operators(parts), _extent(parts))

    def negative(self, sign: Span, operand: Expression) -> Expression:
        if type(operand) is Literal and isinstance(operand.value, int | Decimal):
            return Literal(negative(operand.value), sign.to(operand.span))
        return s.Arithmetic((Literal(0, sign), operand), ("-",), sign.to(operand.span))

    def conditional(self, *parts: Expression) -> Expression:
        *branches, otherwise = parts
        if len(branches) > 2 * limits.NESTING:
            message = f"this has more than {limits.NESTING} `else if` parts"
            raise LimitError(message, branches[-2].span, "write it as rules, or keep the cases in a relation")
        while branches:
            then, condition = branches.pop(), branches.pop()
            otherwise = s.Conditional(condition, then, otherwise, condition.span.to(otherwise.span))
        return otherwise

    def aggregate(
        self, name: Name, distinct: Span | None, term: Expression, condition: Expression, end: Span
    ) -> s.Aggregate:
        return s.Aggregate(name, distinct is not None, term, condition, name.span.to(end))

    def formula(self, *tokens: Span) -> Span:
        return tokens[0].to(tokens[-1])

    def provable(self, start: Span, formula: Span, end: Span) -> s.Provable:
        return s.Provable(formula, start.to(end))

    # Conditions

    def or_(self, *parts: Expression) -> s.Junction:
        return s.Junction("or", parts, _extent(parts))

    def and_(self, *parts: Expression) -> s.Junction:
        return s.Junction("and", parts, _extent(parts))

    def not_(self, word: Span, part: Expression) -> s.Not:
        return s.Not(part, word.to(part.span))

    def has_value(self, subject: Expression, words: Span) -> s.HasValue:
        return s.HasValue(subject, "no" in words.text.lower().split(), subject.span.to(words))

    def is_(self, subject: Expression, not_: Span | None, value: Expression) -> s.Is:
        return s.Is(subject, not_ is not None, value, subject.span.to(value.span))

    def in_(self, subject: Expression, not_: Span | None, low: Expression, high: Expression | None) -> s.In:
        return s.In(subject, not_ is not None, low, high, subject.span.to((high or low).span))

    def as_(self, subject: Expression, variable: s.Variable) -> s.As:
        return s.As(subject, variable, subject.span.to(variable.span))

    def quorum(self, words: Span, number: Literal, *parts: Expression) -> s.Quorum:
        return s.Quorum(words.text.lower().endswith("most"), number, parts, words.to(parts[-1].span))

    def none_of(self, words: Span, *parts: Expression) -> s.Not:
        return self.not_(words, self.or_(*parts))

    # Rules

    def certainty(self, *parts: Name | Literal | Span) -> s.Weight:
        words = tuple(self.name(part) if isinstance(part, Span) else part for part in parts)
        return s.Weight("cf", words, _extent(words))

    def mass(self, number: Literal) -> s.Weight:
        return s.Weight("mass", (number,), number.span)

    def conclusion(self, claim: Expression, weight: s.Weight | None) -> s.Conclusion:
        return s.Conclusion(claim, weight, None, claim.span)

    def score(self, subject: Expression, points: Expression) -> s.Conclusion:
        return s.Conclusion(subject, None, points, subject.span.to(points.span))

    def branch(self, condition: Expression, conclusions: Conclusions) -> s.Branch:
        return s.Branch(condition, conclusions)

    def if_then(self, *parts: Any) -> Branches:
        *branches, otherwise = parts
        return (*branches, s.Branch(None, otherwise)) if otherwise else tuple(branches)

    def clause(self, conclusions: Conclusions, condition: Expression | None) -> Branches:
        return (s.Branch(condition, conclusions),)

    def heading(self, label: Name | Literal, priority: Literal | None) -> tuple[str, float]:
        return _label(label), float(priority.value) if priority else 0

    def rule(
        self, heading: tuple[str, float] | None, body: Branches | s.Reaction, because: Literal | None
    ) -> s.Rule | s.ActionRule:
        name, priority = heading or (None, 0)
        if isinstance(body, s.Reaction):
            return s.ActionRule(name, priority, body, because, self.span)
        return s.Rule(name, priority, body, because, self.span)

    def default(self, clause: Branches, because: Literal | None) -> s.Rule:
        return s.Rule(None, -math.inf, clause, because, self.span)

    def reaction(self, condition: Expression, *actions: s.Action) -> s.Reaction:
        return s.Reaction(condition, actions)

    def action(self, verb: Span, target: s.Conclusion | None = None) -> s.Action:
        return s.Action(verb.text.lower(), target, (), verb)

    def change(self, verb: Span, fact: s.Variable, arguments: Arguments) -> s.Action:
        return s.Action("change", fact, arguments.items + arguments.given, verb)

    def move(self, label: Name | Literal, reaction: s.Reaction, cost: Expression | None) -> s.Move:
        return s.Move(_label(label), reaction, cost, self.span)

    def plan(self, name: Name, until: Expression, estimate: Expression | None) -> s.Plan:
        return s.Plan(name, until, estimate, self.span)

    def expectation(
        self, condition: Expression, weight: s.Weight | None, within: Literal | None
    ) -> s.Expectation:
        return s.Expectation(condition, weight, within, None, condition.span)

    def printed(self, text: Literal) -> s.Expectation:
        return s.Expectation(None, None, None, text.value, text.span)

    def test(self, name: Literal, given: Conclusions | None, *expectations: s.Expectation) -> s.Test:
        return s.Test(name.value, given or (), expectations, self.span)

    # Declarations

    def title(self, text: Literal) -> s.Setting:
        return s.Setting("title", text, self.span)

    def include(self, location: Literal) -> s.Setting:
        return s.Setting("include", location, self.span)

    def threshold(self, number: Literal) -> s.Setting:
        return s.Setting("threshold", number, self.span)

    def strategy(self, methods: Names, names: Names | None) -> s.Strategy:
        return s.Strategy(methods, names or (), self.span)

    def goal(self, *goals: Name | s.Call) -> s.Goals:
        return s.Goals(goals, self.span)

    def ask(
        self, subject: Name | s.Call, type_: s.Type | None, question: Literal, help_: Literal | None
    ) -> s.Declaration:
        return s.Declaration("ask", subject, type_, question, help_, self.span)

    def attribute(self, subject: Name | s.Call, type_: s.Type | None, label: Literal | None) -> s.Declaration:
        return s.Declaration("attribute", subject, type_, label, None, self.span)

    def function(self, subject: Name | s.Call) -> s.Declaration:
        self.words_seen.clear()  # parameters are not words
        return s.Declaration("function", subject, None, None, None, self.span)

    def relation(
        self, name: Name, fields: tuple[tuple[Name, s.Type | None], ...], origin: s.Origin | None
    ) -> s.Relation:
        return s.Relation(name, fields, origin, self.span)

    def origin(self, location: Literal, *options: tuple[Name, Literal]) -> s.Origin:
        return s.Origin(location.value, {name.key: text.value for name, text in options}, location.span)

    def inherit(self, names: Names, via: Name) -> s.Inherit:
        return s.Inherit(names, via, self.span)

    def fuzzy(
        self, name: Name, ends: tuple[Value, Value], using: Names | None, *sets: tuple[Name, Expression]
    ) -> s.Fuzzy:
        return s.Fuzzy(name, *ends, using or (), sets, self.span)

    def hedge(self, name: Name, formula: Expression) -> s.Hedge:
        return s.Hedge(name, formula, self.span)

    def axiom(self, formula: Span) -> s.Axiom:
        return s.Axiom(formula, self.span)

    def reasoner(self, name: Name, kind: Name | s.Call, origin: s.Origin | None) -> s.Reasoner:
        return s.Reasoner(name, s.name_of(kind), s.arguments_of(kind), origin, self.span)

    # Types

    def range(self, low: Literal | None, high: Literal | None) -> tuple[Value, Value]:
        return low and low.value, high and high.value

    def plain_type(self, name: Name, ends: tuple[Value, Value] | None, unit: Literal | None) -> s.Type:
        low, high = ends or (None, None)
        return s.Type(name, False, (), low, high, unit.value if unit else None, name.span)

    def any_type(self, plain: s.Type) -> s.Type:
        return plain._replace(multi=True)

    def choice(self, value: Name | Literal, label: Literal | None = None) -> Choice:
        return value, label.value if label else None

    def one_of(self, *choices: Choice) -> s.Type:
        return s.Type(None, False, choices, None, None, None, choices[0][0].span.to(choices[-1][0].span))

    def any_of(self, *choices: Choice) -> s.Type:
        return self.one_of(*choices)._replace(multi=True)


def _extent(parts: Expressions) -> Span:
    return parts[0].span.to(parts[-1].span)


def _operators(parts: tuple[Span, ...]) -> tuple[str, ...]:
    """They stand between the operands."""
    return tuple([_SPELLINGS.get(token.text) or token.text for token in parts[1::2]])


def _label(label: Name | Literal) -> str:
    return label.text if isinstance(label, Name) else show(label.value)


def _refuse_thousands(items: Expressions) -> None:
    """In `sale(a, 1,250)` the comma without a space may be meant as part of a number."""
    for left, right in pairwise(items):
        if right.span.start - left.span.end != 1:
            continue
        source = left.span.source
        found = _THOUSANDS.search(source.text, max(left.span.start, left.span.end - 4), right.span.end)
        if found and found.end() == right.span.end and re.search(r",\s", _extent(items).text):
            raise Error(
                f"`{found[0]}` could be one number or two",
                Span(source, *found.span()),
                f"write `{found[0].replace(',', '_')}` for one, or `{found[0].replace(',', ', ')}` for two",
            )
