"""What a knowledge base says, as it is written. Nothing here is checked yet.

Every node is a named tuple whose `span` runs from its first token to its last. Brackets that only group
belong to the node around them, so in `(a + b) * c` the sum spans `a + b` and the product all of it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeAlias, dataclass_transform

from educe.errors import Span
from educe.messages import Message
from educe.types.values import Value, show

if TYPE_CHECKING:
    # mypy compares tuples field by field, which takes it many minutes over a recursive union of them.

    @dataclass_transform()
    class _Node:
        def _replace(self, **changes: Any) -> Self: ...

else:
    _Node = NamedTuple

# Expressions: conditions, conclusions and arithmetic alike


class Name(_Node):
    text: str
    key: str
    """The folded form, in which names compare."""
    span: Span


class Variable(_Node):
    name: str
    span: Span


class Literal(_Node):
    """A number, a date or quoted text."""

    value: Value
    span: Span
    shown: bool = False
    """It is text for people to read, whose braces hold expressions. `shown.py` finds them."""


class Named(_Node):
    name: Name
    value: Expression
    span: Span


class Call(_Node):
    name: Name
    arguments: tuple[Expression, ...]
    given: tuple[Expression, ...]
    """What follows the bar in `prob(a | b)`."""
    span: Span


class ListOf(_Node):
    items: tuple[Expression, ...]
    rest: Expression | None
    span: Span


class Arithmetic(_Node):
    operands: tuple[Expression, ...]
    operators: tuple[str, ...]
    span: Span


class Comparison(_Node):
    operands: tuple[Expression, ...]
    operators: tuple[str, ...]
    span: Span


class Words(_Node):
    """What follows `is`: a value, or hedges and a fuzzy term."""

    words: tuple[Name, ...]
    span: Span


class Is(_Node):
    subject: Expression
    negated: bool
    value: Expression
    span: Span


class In(_Node):
    subject: Expression
    negated: bool
    low: Expression
    high: Expression | None
    """None where `low` is a list."""
    span: Span


class HasValue(_Node):
    subject: Expression
    negated: bool
    span: Span


class As(_Node):
    subject: Expression
    variable: Variable
    span: Span


class Junction(_Node):
    word: str
    parts: tuple[Expression, ...]
    span: Span


class Not(_Node):
    part: Expression
    span: Span


class Quorum(_Node):
    at_most: bool
    number: Literal
    parts: tuple[Expression, ...]
    span: Span


class Conditional(_Node):
    condition: Expression
    then: Expression
    otherwise: Expression
    span: Span


class Aggregate(_Node):
    function: Name
    distinct: bool
    term: Expression
    condition: Expression
    span: Span


class Provable(_Node):
    formula: Span
    span: Span


Expression: TypeAlias = (
    Name
    | Variable
    | Literal
    | Named
    | Call
    | ListOf
    | Arithmetic
    | Comparison
    | Words
    | Is
    | In
    | HasValue
    | As
    | Junction
    | Not
    | Quorum
    | Conditional
    | Aggregate
    | Provable
)

# Parts of statements


class Weight(_Node):
    kind: str
    """`cf` or `mass`."""
    words: tuple[Name | Literal, ...]
    span: Span


class Conclusion(_Node):
    claim: Expression
    weight: Weight | None
    points: Expression | None
    """What `+=` adds."""
    span: Span


class Heading(_Node):
    """`rule NAME priority N:`"""

    label: Name | Literal
    priority: Literal | None
    span: Span


class Branch(_Node):
    condition: Expression | None
    conclusions: tuple[Conclusion, ...]
    """A row of a table may have none."""
    span: Span
    because: Literal | None = None
    """A row's own reason."""
    title: Message | None = None
    """How to cite the row of a table that it was made from. Its rules then have its span."""


class Row(_Node):
    """A line of a table. Each cell is the span of its text, without the blanks around it."""

    cells: tuple[Span, ...]
    span: Span


class Action(_Node):
    verb: str
    target: Conclusion | Variable | None
    fields: tuple[Expression, ...]
    span: Span


class Reaction(_Node):
    condition: Expression
    actions: tuple[Action, ...]
    span: Span


class Type(_Node):
    name: Name | None
    """None for `one of` and `any of`."""
    multi: bool
    choices: tuple[tuple[Name | Literal, Literal | None], ...]
    low: Value
    high: Value
    unit: str | None
    span: Span


class Origin(_Node):
    """What follows `from`: a location, with options such as `sheet "…"` and `query "…"`."""

    location: str
    options: dict[str, str]
    span: Span


class Expectation(_Node):
    condition: Expression | None
    weight: Weight | None
    within: Literal | None
    printed: str | None
    span: Span
    refused: str | None = None


# Statements


class Setting(_Node):
    """`title`, `include`, `threshold`, `locale` or `section`."""

    word: str
    value: Literal
    span: Span


class Strategy(_Node):
    methods: tuple[Name, ...]
    names: tuple[Name, ...]
    span: Span


class Goals(_Node):
    goals: tuple[Name | Call, ...]
    span: Span


class Declaration(_Node):
    """`ask`, `attribute` or `function`."""

    word: str
    subject: Name | Call
    type: Type | None
    text: Literal | None
    help: Literal | None
    span: Span


class AskEach(_Node):
    """A list of members. Its fields are `ask` declarations of a bare name."""

    name: Name
    owner: Name | None
    question: Literal
    more: Literal | None
    called: Literal | None
    fields: tuple[Declaration, ...]
    span: Span


class Page(_Node):
    names: tuple[Name, ...]
    span: Span


class Document(_Node):
    """It has a text or an origin."""

    name: Name
    text: Literal | None
    origin: Origin | None
    span: Span


class Requirement(_Node):
    condition: Expression
    message: Literal
    span: Span
    scope: tuple[Expression, ...] = ()


class Table(_Node):
    """A decision table. It has rows, the first of which is the header, or an origin."""

    label: Name | Literal
    first: bool
    rows: tuple[Row, ...]
    origin: Origin | None
    span: Span
    scope: tuple[Expression, ...] = ()

    @property
    def name(self) -> str:
        return label_text(self.label)


class Relation(_Node):
    name: Name
    fields: tuple[tuple[Name, Type | None], ...]
    origin: Origin | None
    span: Span
    defaults: tuple[Expression | None, ...] = ()
    """One for each field."""


class Inherit(_Node):
    names: tuple[Name, ...]
    via: Name
    span: Span


class Fuzzy(_Node):
    name: Name
    low: Value
    high: Value
    using: tuple[Name, ...]
    sets: tuple[tuple[Name, Expression], ...]
    span: Span


class Hedge(_Node):
    name: Name
    formula: Expression
    span: Span


class Axiom(_Node):
    formula: Span
    """The unparsed text, with its label if it has one."""
    span: Span


class Reasoner(_Node):
    name: Name
    kind: Name
    settings: tuple[Expression, ...]
    origin: Origin | None
    span: Span


class Rule(_Node):
    """A rule that concludes. The branches after the first are its `else` parts."""

    name: str | None
    priority: float
    branches: tuple[Branch, ...]
    because: Literal | None
    span: Span
    heading: Heading | None = None
    """Where the name and the priority are written, if they are."""
    scope: tuple[Expression, ...] = ()
    """The condition of each `for` before it. Every branch applies to each of their matches."""

    @property
    def conditional(self) -> bool:
        return self.branches[0].condition is not None or bool(self.scope)


class ActionRule(_Node):
    name: str | None
    priority: float
    reaction: Reaction
    because: Literal | None
    span: Span
    heading: Heading | None = None
    scope: tuple[Expression, ...] = ()


class Move(_Node):
    label: Name | Literal
    reaction: Reaction
    cost: Expression | None
    span: Span

    @property
    def name(self) -> str:
        return label_text(self.label)


class Plan(_Node):
    name: Name
    until: Expression
    estimate: Expression | None
    span: Span


class Test(_Node):
    name: str
    given: tuple[Conclusion, ...]
    expectations: tuple[Expectation, ...]
    span: Span


Statement: TypeAlias = (
    Setting
    | Strategy
    | Goals
    | Declaration
    | AskEach
    | Page
    | Document
    | Requirement
    | Table
    | Relation
    | Inherit
    | Fuzzy
    | Hedge
    | Axiom
    | Reasoner
    | Rule
    | ActionRule
    | Move
    | Plan
    | Test
)


def other_than_rules(statements: list[Statement]) -> list[Statement]:
    """Most of a large file is rules, which the passes over declarations need not look at."""
    return [statement for statement in statements if type(statement) is not Rule]


def label_text(label: Name | Literal) -> str:
    return label.text if isinstance(label, Name) else show(label.value)


def name_of(subject: Name | Call) -> Name:
    return subject if isinstance(subject, Name) else subject.name


def arguments_of(subject: Name | Call) -> tuple[Expression, ...]:
    return () if isinstance(subject, Name) else subject.arguments
