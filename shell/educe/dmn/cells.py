"""The input columns of a decision table: what their cells test, and how each is written."""

from __future__ import annotations

from typing import NamedTuple

from educe.dmn import operators as op
from educe.dmn.conditions import ALWAYS, NEVER, Condition
from educe.dmn.elements import Element
from educe.dmn.expressions import Bounds, Scope, Tests
from educe.dmn.faults import unsupported
from educe.dmn.feel import Node, with_subject
from educe.dmn.model import Model
from educe.dmn.ranges import EVERYTHING, NOTHING, Column, Constants, only
from educe.dmn.values import NULL, Kind, Scalar, Truth, Untyped, Value, kind_of, settled

_BOOLEANS = Constants((only(False), only(True)))
_CONDITIONS = ("comparison", "between", "membership", "all_of", "any_of")
_LONGEST_HEADING = 60


class Cell(NamedTuple):
    condition: Condition = ALWAYS
    text: str = ""
    """What stands under the column's own heading."""
    besides: Condition = ALWAYS
    """What the text leaves unsaid. It gets a column of its own, with `yes` or `no` in it."""
    matched: Constants = EVERYTHING
    """The values that are sure to pass."""


class InputColumn:
    def __init__(self, model: Model, element: Element, scope: Scope) -> None:
        self.model = model
        expression = element.first("inputExpression") or element
        alias = element.get("inputVariable")
        subject = scope.value(model.expression(expression))
        if alias and not expression.text_of("text"):
            subject = scope.lookup(alias)
        self._is_blank = not alias and not expression.text_of("text")
        type = model.type_of(expression)
        if isinstance(subject, Untyped) and not subject.value:
            subject.label = element.get("label") or subject.label
            if type.kind or type.collection:
                subject.settle(type)
        if isinstance(subject, Scalar) and not _is_fit_for_a_heading(subject):
            subject = scope.draft.keep(subject, scope.target.helper(element.get("label") or "input"))
        self.subject: Value = subject
        self.scope = scope
        self._alias = alias or "cellInput" * model.camunda
        """Camunda's name for `?`."""
        self._listed = None if model.camunda else element.first("inputValues")
        self._cells: dict[tuple[str, str], Cell] = {}

    @property
    def heading(self) -> str:
        return str(settled(self.subject))

    def cell(self, element: Element) -> Cell:
        key = element.text_of("text"), element.get("expressionLanguage")
        if key not in self._cells:
            nodes = [with_subject(node, self._alias) for node in self.model.tests(element)]
            self._cells[key] = self._read(nodes) if nodes else Cell()
        return self._cells[key]

    def _read(self, nodes: list[Node]) -> Cell:
        """In Camunda, a cell may be a condition that names its operands itself."""
        is_boolean = kind_of(self.subject) is Kind.BOOLEAN
        if self.model.camunda and not is_boolean and len(nodes) == 1 and nodes[0].kind in _CONDITIONS:
            condition = op.as_truth(self.scope.having({"?": self.subject}).value(nodes[0])).holds
            return Cell(condition, "", condition, NOTHING)
        if self._is_blank:
            raise unsupported("a test in a column without an input expression", "write what the column tests")
        return self._written(self.scope.tests(self.subject, nodes))

    def _written(self, tests: Tests) -> Cell:
        subject, condition = settled(self.subject), tests.outcome.holds
        matched = EVERYTHING if condition == ALWAYS else tests.constants or NOTHING
        whole = Cell(condition, "", condition, matched)
        if not isinstance(subject, Scalar) or not tests.bounds or condition in (ALWAYS, NEVER):
            return whole
        ends = [(sign, settled(end)) for bounds in tests.bounds for sign, end in bounds]
        if not all(isinstance(end, Scalar) and end.guard == ALWAYS for _, end in ends):
            return whole
        if subject.kind is Kind.TEXT and any(sign not in ("=", "!=") for sign, _ in ends):
            return whole
        plain = subject.named and all(
            s in ("=", "!=") and isinstance(e, Scalar) and op.is_literal(e) for s, e in ends
        )
        guard = ALWAYS if plain else subject.guard
        refused = any(s == "!=" and isinstance(e, Scalar) and op.is_refused(subject, e) for s, e in ends)
        if refused or guard != ALWAYS and (tests.negated or any(sign == "!=" for sign, _ in ends)):
            return whole
        texts = [text for bounds in tests.bounds if (text := _alternative(subject, bounds))]
        text = ", ".join(texts)
        return Cell(condition, f"not ({text})" if tests.negated else text, guard, matched) if texts else whole

    def admitted(self) -> Condition:
        """The table gives null for a value that the column's list of input values lacks."""
        subject = self.subject.value if isinstance(self.subject, Untyped) else self.subject
        if not isinstance(subject, Scalar) or subject is NULL:
            return ALWAYS
        return op.is_within(subject, self.model.constants(self._listed, subject.kind))

    def coverage(self, cells: list[Cell]) -> Column:
        subject = self.subject.value if isinstance(self.subject, Untyped) else self.subject
        matched = [cell.matched for cell in cells]
        if isinstance(subject, Scalar | Truth):
            possible = subject.possible if isinstance(subject, Scalar) else _BOOLEANS
            return Column(possible, subject.guard != ALWAYS, matched)
        return Column(EVERYTHING, True, matched)


def _is_fit_for_a_heading(subject: Scalar) -> bool:
    short = subject.constant is None and subject.guard == ALWAYS and len(subject.text) <= _LONGEST_HEADING
    return subject.named or short


def _alternative(subject: Scalar, bounds: Bounds) -> str:
    """Empty for a value that the subject's question does not accept."""
    signs = [sign for sign, _ in bounds]
    ends = [end for _, value in bounds if isinstance(end := settled(value), Scalar)]
    if signs == ["="]:
        [end] = ends
        return (
            "" if op.is_refused(subject, end) else end.text if end.named or op.is_literal(end) else f"= {end}"
        )
    if signs == [">=", "<="] and all(map(op.is_literal, ends)) and ends[0].constant <= ends[1].constant:
        return f"{ends[0]}..{ends[1]}"
    return " and ".join(f"{sign} {end}" for sign, end in zip(signs, ends, strict=True))
