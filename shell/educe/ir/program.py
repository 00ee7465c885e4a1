"""The checked program: every name resolved, every condition and term in one plain form."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple, TypeAlias, dataclass_transform, get_args

from educe.errors import Span
from educe.ir.attributes import Attribute
from educe.ir.membership import FuzzyTerm, Hedge
from educe.syntax import nodes as syntax
from educe.types.values import Row, Value

DEFAULT_PRIORITY = -math.inf


class _Node:
    __slots__ = ("free",)
    free: set[str]
    """Its free variables, noted by `scopes.free` when it is first asked, after the scopes are closed."""


@dataclass_transform(field_specifiers=(field,))
def _node(cls: type[Any]) -> type[Any]:
    # Nodes never change, but are not frozen: a frozen class takes three times as long to build.
    return dataclass(slots=True, unsafe_hash=True)(cls)


# Terms. A term of only `Const`, `Var` and `Build` is a pattern, which can bind variables.


@_node
class Const(_Node):
    value: Value


@_node
class Var(_Node):
    name: str
    """`?x` as written; `_1` for a `_` or a field left out; `#1` for the result of an expression."""
    span: Span | None = field(default=None, compare=False)


@_node
class Build(_Node):
    """A structure, or, without a name, a list whose last part is its tail."""

    name: str | None
    parts: tuple[Term, ...]


@_node
class Apply(_Node):
    """An operator or a built-in function."""

    function: str
    parts: tuple[Term, ...]
    """`+` and `*` may have many, each joined to those before it by its entry in `operators`."""
    operators: tuple[str, ...] = ()


@_node
class Read(_Node):
    """The best believed value of a single-valued attribute."""

    attribute: Attribute
    parts: tuple[Term, ...]


@_node
class Template(_Node):
    """Text that is shown, with values in it."""

    parts: tuple[Term, ...]


@_node
class Today(_Node):
    pass


@_node
class HostCall(_Node):
    function: str
    parts: tuple[Term, ...]
    span: Span = field(compare=False)


@_node
class External(_Node):
    """A function that a reasoner provides, such as `prob(…)`. Its value is the solver's one output."""

    solver: Any
    parts: tuple[Reading, ...]
    text: str = field(compare=False)


@_node
class Whole(_Node):
    """Gives a reasoner all that is believed of an attribute, and not only its best value.

    Without its arguments, it gives a mapping from each instance that has an answer or weighed evidence.
    """

    attribute: Attribute
    parts: tuple[Term, ...] = ()


# A node with `shared` is a scope: of the variables in it, only those are known outside.


@_node
class Choice(_Node):
    condition: Condition
    then: Term
    otherwise: Term
    shared: set[str] = field(default_factory=set, compare=False)


@_node
class Aggregate(_Node):
    function: str
    term: Term
    condition: Condition
    distinct: bool
    shared: set[str] = field(default_factory=set, compare=False)


@_node
class Certainty(_Node):
    condition: Condition
    shared: set[str] = field(default_factory=set, compare=False)


Term: TypeAlias = (
    Const
    | Var
    | Build
    | Apply
    | Read
    | Template
    | Today
    | HostCall
    | External
    | Choice
    | Aggregate
    | Certainty
)

# Conditions


@_node
class Atom(_Node):
    """A proposition. Its parts are patterns: the arguments, then the value unless it is yes/no."""

    attribute: Attribute
    parts: tuple[Term, ...]
    fact: str | None = field(default=None, compare=False)
    """The variable that `as` gives the matching fact."""


@_node
class Compare(_Node):
    operator: str
    left: Term
    right: Term


@_node
class Unify(_Node):
    """`=`, which binds the variables of a pattern on either side."""

    left: Term
    right: Term


@_node
class Member(_Node):
    item: Term
    collection: Term


@_node
class HasValue(_Node):
    attribute: Attribute
    parts: tuple[Term, ...]


@_node
class IsUnknown(_Node):
    """Holds where its condition neither holds nor fails."""

    condition: Condition
    shared: set[str] = field(default_factory=set, compare=False)


@_node
class Degree(_Node):
    subject: Term
    term: FuzzyTerm
    threshold: float
    """At or below this strength the test fails. It is 0 where a rule may fire in part."""


@_node
class And(_Node):
    parts: tuple[Condition, ...]


@_node
class Or(_Node):
    parts: tuple[Condition, ...]
    shared: set[str] = field(default_factory=set, compare=False)


@_node
class Not(_Node):
    condition: Condition
    every: bool = field(default=False, compare=False)
    """It was written `every(B for A)`, and its condition is `A and not B`."""
    shared: set[str] = field(default_factory=set, compare=False)


@_node
class AtLeast(_Node):
    count: int
    parts: tuple[Condition, ...]
    shared: set[str] = field(default_factory=set, compare=False)


Condition: TypeAlias = (
    Atom | Compare | Unify | Member | HasValue | IsUnknown | Degree | And | Or | Not | AtLeast
)
Reading: TypeAlias = Term | Condition | Whole
"""What a reasoner reads: the value of a term, the strength of a condition, or a whole attribute."""
Reference: TypeAlias = Atom | Read | HasValue | Whole
Scope: TypeAlias = Or | Not | AtLeast | IsUnknown | Choice | Aggregate | Certainty
ALWAYS = And(())


def conjuncts(condition: Condition) -> tuple[Condition, ...]:
    return condition.parts if type(condition) is And else (condition,)


def constants_of(atom: Atom) -> tuple[tuple[int, ...], Row]:
    """Where it has constants, and which."""
    found = {i: part.value for i, part in enumerate(atom.parts) if type(part) is Const}
    return tuple(found), tuple(found.values())


def conjoin(*conditions: Condition) -> Condition:
    parts = tuple(part for condition in conditions for part in conjuncts(condition))
    return parts[0] if len(parts) == 1 else And(parts)


_CHILDREN: dict[type, Callable[[Any], tuple[Any, ...]]] = {
    **dict.fromkeys((Const, Var, Today), lambda node: ()),
    **dict.fromkeys((Compare, Unify), lambda node: (node.left, node.right)),
    **dict.fromkeys((Not, IsUnknown, Certainty), lambda node: (node.condition,)),
    Member: lambda node: (node.item, node.collection),
    Degree: lambda node: (node.subject,),
    Choice: lambda node: (node.condition, node.then, node.otherwise),
    Aggregate: lambda node: (node.condition, node.term),
}


def children(node: Reading) -> tuple[Reading, ...]:
    get = _CHILDREN.get(type(node))
    return get(node) if get else node.parts  # type: ignore[union-attr]


def walk(*nodes: Reading) -> Iterator[Reading]:
    """Every node at or under these, in written order."""
    stack = list(reversed(nodes))
    while stack:
        node = stack.pop()
        yield node
        if type(node) is not Var and type(node) is not Const:
            stack += children(node)[::-1]


_REFERENCES = frozenset(get_args(Reference))


def references(*nodes: Reading) -> list[Reference]:
    return [node for node in walk(*nodes) if type(node) in _REFERENCES]  # type: ignore[misc]


# Rules


@dataclass(eq=False, slots=True, kw_only=True)
class Labelled:
    name: str | None
    span: Span
    order: int
    """Its place among the statements."""
    priority: float = 0
    because: Term | None = None
    condition: Condition = ALWAYS
    tests: int = 0
    """How many tests its author wrote, which `strategy specificity` counts."""

    @property
    def label(self) -> str:
        return self.name or self.span.place

    def cite(self) -> str:
        if self.name:
            return f"rule {self.name} ({self.span.place})"
        return f"the {'default' if self.priority == DEFAULT_PRIORITY else 'rule'} at {self.span.place}"


@dataclass(eq=False, slots=True, kw_only=True)
class Rule(Labelled):
    """One conclusion with its condition. A written rule makes one for each conclusion and branch."""

    head: Atom
    cf: float = 1
    """Negative for a conclusion against the head."""
    stated: bool = False

    @property
    def strict(self) -> bool:
        return self.cf == 1 or self.cf == -1

    def cite(self) -> str:
        return f"the fact at {self.span.place}" if self.stated else Labelled.cite(self)


class Action(NamedTuple):
    verb: str
    """`add`, `set`, `remove`, `change`, `forget`, `print`, `call` or `stop`."""
    span: Span
    attribute: Attribute | None = None
    terms: tuple[Term | None, ...] = ()
    """A row, where None is `_` to `remove` and an unchanged field to `change`; or what to print or call."""
    fact: str | None = None
    cf: float = 1


@dataclass(eq=False, slots=True, kw_only=True)
class ActionRule(Labelled):
    actions: tuple[Action, ...]
    cost: Term | None = None
    """Set for a move, and only for a move."""


class Plan(NamedTuple):
    name: str
    until: Condition
    estimate: Term | None
    span: Span


@dataclass(eq=False, slots=True)
class Provider:
    """One inference of a reasoner: it reads some things and decides some attributes."""

    name: str
    solver: Any
    reads: tuple[Reading, ...]
    outputs: tuple[Attribute, ...]
    span: Span


class Finding(NamedTuple):
    """One part of an answer. The value may be `UNKNOWN` or `NOTHING`."""

    attribute: Attribute
    key: Row
    value: Value
    cf: float = 1


class Expectation(NamedTuple):
    span: Span
    condition: Condition = ALWAYS
    cf: float | None = None
    printed: str | None = None
    conflict: Whole | None = None


class Test(NamedTuple):
    name: str
    given: tuple[Finding, ...]
    today: date | None
    expectations: tuple[Expectation, ...]
    span: Span


class Goal(NamedTuple):
    attribute: Attribute
    key: Row
    """`UNKNOWN` stands for a variable."""


class Component(NamedTuple):
    """Names that depend on each other, and so are decided together."""

    attributes: tuple[Attribute, ...]
    reads: tuple[Attribute, ...]
    """What their rules read, apart from themselves."""
    stages: tuple[tuple[Rule, ...], ...]
    """Their rules. There are several stages where one value of a name rests on another of the same."""
    recursive: frozenset[Rule]

    @property
    def cyclic(self) -> bool:
        return bool(self.recursive) or len(self.stages) > 1


@dataclass(eq=False)
class Program:
    statements: list[syntax.Statement]
    title: str | None = None
    threshold: float = 0.2
    attributes: list[Attribute] = field(default_factory=list)
    """By slot."""
    names: dict[str, Attribute] = field(default_factory=dict)
    """By folded name."""
    words: dict[str, Value] = field(default_factory=dict)
    hedges: dict[str, Hedge] = field(default_factory=dict)
    functions: dict[str, syntax.Declaration] = field(default_factory=dict)
    strategy: tuple[str, ...] = ()
    action_rules: list[ActionRule] = field(default_factory=list)
    moves: list[ActionRule] = field(default_factory=list)
    plans: dict[str, Plan] = field(default_factory=dict)
    tests: list[Test] = field(default_factory=list)
    goals: list[Goal] = field(default_factory=list)
    components: list[Component] = field(default_factory=list)
    """Every name, each after all that it reads."""
    has_estimates: bool = False
    reasoners: Mapping[str, Any] = field(default_factory=dict)
    """By kind. They also lower the calls that later queries make."""

    @property
    def rules(self) -> list[Rule]:
        found = (rule for attribute in self.attributes if not attribute.hidden for rule in attribute.rules)
        return sorted(found, key=lambda rule: rule.order)
