"""Terms and conditions, with every name resolved. Each node says what it is, so no pass keeps a list of them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias, dataclass_transform

from educe.errors import Span
from educe.ir.membership import FuzzyTerm
from educe.ir.solver import Solver
from educe.types import ANY, DATE, LIST, NUMBER, TEXT, TIME, ValueType, type_of
from educe.types.domains import Domain
from educe.types.functions import BUILT_IN
from educe.types.values import EMPTY, STRUCTURE, Row, Value

if TYPE_CHECKING:
    from educe.ir.attributes import Attribute


class Node:
    """The flags describe the node itself. `all(n.crisp for n in walk(node))` asks about all that is under it."""

    __slots__ = ("free",)
    free: Collection[str]
    """Its free variables, noted by `scopes.free` when it is first asked, after the scopes are closed."""

    crisp: ClassVar[bool] = True
    """Code that knows only yes and no can compute it."""
    foreign: ClassVar[bool] = False
    """It runs code outside the engine: a host function, or a reasoner."""
    pure: ClassVar[bool] = True
    """Its result depends on nothing but its children and the working memory."""
    steady: ClassVar[bool] = True
    """Once it is certain, no further answer changes it."""
    invents: ClassVar[bool] = False
    """It can give a value that no fact holds, so a recursion through it need not end."""
    branches: ClassVar[bool] = False
    """It can match in several ways with the same bindings."""

    @property
    def children(self) -> tuple[Node, ...]:
        """In the order in which they are evaluated."""
        return ()

    @property
    def barrier(self) -> str | None:
        """How it is written, if more facts under it can make it less true. Recursion cannot pass through that."""
        return None

    @property
    def monotone(self) -> bool:
        return self.barrier is None

    def mapped(self, function: Callable[[Any], Any]) -> Self:
        """A copy with each child replaced by what the function makes of it."""
        node: Any = self
        changes: dict[str, Any] = {}
        for name in (each.name for each in fields(node)):
            value = getattr(node, name)
            if isinstance(value, Node):
                changes[name] = function(value)
            elif name == "parts":
                changes[name] = tuple(map(function, value))
            elif name == "shared":
                changes[name] = set(value)
        twin: Self = replace(node, **changes)
        return twin


@dataclass_transform(field_specifiers=(field,))
def _node(cls: type[Any]) -> type[Any]:
    # Nodes never change once loading is over, but are not frozen: that takes three times as long to build.
    return dataclass(slots=True, unsafe_hash=True)(cls)


class Term(Node):
    __slots__ = ()

    @property
    def type(self) -> ValueType:
        """As far as the term itself tells."""
        return ANY

    @property
    def family(self) -> str | None:
        return self.type.family


class Condition(Node):
    __slots__ = ()


class _WithParts(Node):
    __slots__ = ()
    parts: tuple[Node, ...]

    @property
    def children(self) -> tuple[Node, ...]:
        return self.parts


class Reference(_WithParts):
    """A node that reads a name."""

    __slots__ = ()
    attribute: Attribute
    parts: tuple[Term, ...]


class Scope(Node):
    """A node with variables of its own."""

    __slots__ = ()
    shared: set[str]
    """Those of its variables that are known outside it too."""


Reading: TypeAlias = Node
"""What a reasoner reads: the value of a term, the strength of a condition, or a `Whole` attribute."""


# Terms. A term of only `Const`, `Var` and `Build` is a pattern, which can bind variables.


@_node
class Const(Term):
    value: Value
    words: tuple[str, ...] = field(default=(), compare=False)
    """The words in it that were written without quotes."""

    @property
    def type(self) -> ValueType:
        return type_of(self.value)


WRITTEN, ANONYMOUS, LIFTED = "?", "_", "#"
"""How the name of a variable begins: `?x` as the author wrote it; `_1` for a `_` or a field that is left out;
`#1` for the result of an expression that loading lifted out of an argument."""


def is_written(variable: str) -> bool:
    return variable[0] == WRITTEN


def is_anonymous(variable: str) -> bool:
    return variable[0] == ANONYMOUS


def is_lifted(variable: str) -> bool:
    return variable[0] == LIFTED


@_node
class Var(Term):
    name: str
    span: Span | None = field(default=None, compare=False)
    distance: int | None = field(default=None, compare=False)
    """If rules share it: how far it stands from the start of each. Its `span` is then in the first of them."""

    def place_in(self, whole: Span) -> Span:
        """Where it is written in the rule or the query that spans `whole`."""
        if self.span and self.distance is not None:
            start = whole.start + self.distance
            return Span(whole.source, start, start + len(self.span.text))
        return self.span if self.span and self.span.source is whole.source else whole

    @property
    def written(self) -> bool:
        return is_written(self.name)

    @property
    def anonymous(self) -> bool:
        return is_anonymous(self.name)

    @property
    def lifted(self) -> bool:
        return is_lifted(self.name)


@_node
class Build(_WithParts, Term):
    """A structure, or, without a name, a list whose last part is its tail."""

    name: str | None
    parts: tuple[Term, ...]
    invents = True

    @property
    def type(self) -> ValueType:
        return LIST if self.name is None else STRUCTURE


@_node
class Apply(_WithParts, Term):
    """An operator or a built-in function."""

    function: str
    parts: tuple[Term, ...]
    operators: tuple[str, ...] = ()
    """For a chain such as `a + b - c`: the sign before each part but the first."""
    invents = True

    @property
    def type(self) -> ValueType:
        return BUILT_IN[self.function].gives


@_node
class Read(Reference, Term):
    """The best believed value of a single-valued attribute."""

    attribute: Attribute
    parts: tuple[Term, ...]

    @property
    def type(self) -> ValueType:
        return self.attribute.domain.type

    @property
    def family(self) -> str | None:
        return self.attribute.domain.family


@_node
class Template(_WithParts, Term):
    """Text that is shown, with values in it."""

    parts: tuple[Term, ...]
    crisp = False

    @property
    def type(self) -> ValueType:
        return TEXT


@_node
class Today(Term):
    """`today()` or, if it is `timed`, `now()`."""

    timed: bool = False
    pure = False

    @property
    def type(self) -> ValueType:
        return TIME if self.timed else DATE


@_node
class HostCall(_WithParts, Term):
    function: str
    parts: tuple[Term, ...]
    span: Span = field(compare=False)
    result: Domain = field(default_factory=Domain, compare=False)
    """Reads what the function returns."""
    foreign = invents = True
    pure = False


@_node
class External(_WithParts, Term):
    """A function that a reasoner provides, such as `prob(…)`. Its value is the solver's one output."""

    solver: Solver[Any, Any]
    parts: tuple[Reading, ...]
    text: str = field(compare=False)
    foreign = True
    crisp = pure = steady = False


@_node
class Whole(Reference):
    """Gives a reasoner all that is believed of an attribute, and not only its best value.

    Without its arguments, it gives a mapping from each instance that has an answer or weighed evidence.
    """

    attribute: Attribute
    parts: tuple[Term, ...] = ()


@_node
class Choice(Scope, Term):
    """`(if … then … else …)`."""

    condition: Condition
    then: Term
    otherwise: Term
    shared: set[str] = field(default_factory=set, compare=False)

    @property
    def children(self) -> tuple[Node, ...]:
        return self.condition, self.then, self.otherwise

    @property
    def barrier(self) -> str:
        return "if"


@_node
class Aggregate(Scope, Term):
    function: str
    term: Term
    condition: Condition
    distinct: bool
    shared: set[str] = field(default_factory=set, compare=False)

    @property
    def children(self) -> tuple[Node, ...]:
        return self.condition, self.term

    @property
    def barrier(self) -> str:
        return self.function

    @property
    def type(self) -> ValueType:
        return {"min": ANY, "max": ANY, "list": LIST}.get(self.function, NUMBER)

    @property
    def bounded(self) -> bool:
        """Whether its known matches bound it, and so may settle a comparison while others are undecided."""
        return self.function in ("count", "min", "max")


@_node
class Certainty(Scope, Term):
    condition: Condition
    shared: set[str] = field(default_factory=set, compare=False)
    crisp = steady = False

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.condition,)

    @property
    def barrier(self) -> str:
        return "certainty"

    @property
    def type(self) -> ValueType:
        return NUMBER


# Conditions


@_node
class Atom(Reference, Condition):
    """A proposition. Its parts are patterns: the arguments, then the value unless it is yes/no."""

    attribute: Attribute
    parts: tuple[Term, ...]
    fact: str | None = field(default=None, compare=False)
    """The variable that `as` gives the matching fact."""


@_node
class HasValue(Reference, Condition):
    attribute: Attribute
    parts: tuple[Term, ...]


class ValueTest(Condition):
    """A test of the values of its children. It is unknown if one of them has none."""

    __slots__ = ()


class Comparison(ValueTest):
    __slots__ = ()
    operator: str
    left: Term
    right: Term

    @property
    def children(self) -> tuple[Node, ...]:
        return self.left, self.right


@_node
class Compare(Comparison):
    """A comparison that binds nothing."""

    operator: str
    left: Term
    right: Term


@_node
class Unify(Comparison):
    """`=`, which binds the variables of a pattern on either side."""

    left: Term
    right: Term
    operator = "="


@_node
class Member(ValueTest):
    item: Term
    collection: Term
    branches = True

    @property
    def children(self) -> tuple[Node, ...]:
        return self.item, self.collection


@_node
class Degree(Condition):
    """A fuzzy test."""

    subject: Term
    term: FuzzyTerm
    threshold: float
    """At or below this strength the test fails. It is 0 where a rule may fire in part."""
    crisp = False

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.subject,)


@_node
class IsUnknown(Scope, Condition):
    """Holds where its condition neither holds nor fails."""

    condition: Condition
    shared: set[str] = field(default_factory=set, compare=False)
    steady = False

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.condition,)

    @property
    def barrier(self) -> str:
        return "is unknown"


@_node
class Not(Scope, Condition):
    condition: Condition
    every: bool = field(default=False, compare=False)
    """It was written `every(B for A)`, and its condition is `A and not B`."""
    shared: set[str] = field(default_factory=set, compare=False)

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.condition,)

    @property
    def barrier(self) -> str:
        return "every" if self.every else "not"


class Junction(_WithParts, Condition):
    """Holds when `needed` of its parts do. `and`, `or` and `at least` differ in that number alone."""

    __slots__ = ()
    parts: tuple[Condition, ...]

    @property
    def needed(self) -> int:
        raise NotImplementedError

    def quorum(self, sign: int) -> int:
        """How many parts must hold for it to hold or, with a `sign` of -1, must fail for it to fail."""
        return self.needed if sign > 0 else len(self.parts) - self.needed + 1

    def strength(self, strengths: Iterable[float]) -> float:
        """From the strengths of its parts: the k-th greatest."""
        return [1, *sorted(strengths, reverse=True), -1][self.needed]


@_node
class And(Junction):
    parts: tuple[Condition, ...]

    @property
    def needed(self) -> int:
        return len(self.parts)


@_node
class Or(Junction, Scope):
    parts: tuple[Condition, ...]
    shared: set[str] = field(default_factory=set, compare=False)
    branches = True

    @property
    def needed(self) -> int:
        return 1


@_node
class AtLeast(Junction, Scope):
    count: int
    parts: tuple[Condition, ...]
    shared: set[str] = field(default_factory=set, compare=False)

    @property
    def needed(self) -> int:
        return self.count


ALWAYS = And(())


def conjuncts(condition: Condition) -> tuple[Condition, ...]:
    return condition.parts if type(condition) is And else (condition,)


def conjoin(*conditions: Condition) -> Condition:
    parts: list[Condition] = []
    for condition in conditions:
        if type(condition) is And:
            parts += condition.parts
        else:
            parts.append(condition)
    return parts[0] if len(parts) == 1 else And(tuple(parts))


def constants_of(atom: Atom) -> tuple[tuple[int, ...], Row]:
    """The positions at which it has constants, and their values."""
    found = {i: part.value for i, part in enumerate(atom.parts) if type(part) is Const}
    return tuple(found), tuple(found.values())


def walk(*nodes: Node) -> Iterator[Node]:
    """Every node at or under these, in written order."""
    stack = list(reversed(nodes))
    while stack:
        node = stack.pop()
        yield node
        if type(node) is not Var and type(node) is not Const:
            stack += node.children[::-1]


def references(*nodes: Node) -> list[Reference]:
    return [node for node in walk(*nodes) if isinstance(node, Reference)]


def distinct_tests(nodes: Iterable[Node]) -> Iterable[Node]:
    """The conjuncts of these conditions, in written order. One that several of them share comes once."""
    return {id(x): x for node in nodes for x in (node.parts if type(node) is And else (node,))}.values()


def names_read(nodes: Iterable[Node]) -> list[Attribute]:
    return list(dict.fromkeys([reference.attribute for reference in references(*distinct_tests(nodes))]))


def reads_today(nodes: Iterable[Node]) -> bool:
    return any(type(node) is Today for node in walk(*nodes))


def written_items(term: Term) -> tuple[Term, ...]:
    """Those of a list that is written out in full, and has a variable or a formula among them."""
    if type(term) is Build and term.name is None and term.parts[-1] == Const(EMPTY):
        return term.parts[:-1]
    return ()


def unfolded(condition: Condition) -> Condition:
    """A rule's condition with the failure of each earlier branch spelt out, in place of a long chain's selector."""
    first, *others = conjuncts(condition) or (ALWAYS,)
    if type(first) is not Atom or not first.attribute.selects or type(number := first.parts[-1]) is not Const:
        return condition
    shared = {part.name for part in first.parts if type(part) is Var}
    earlier = first.attribute.rules[: number.value]
    return conjoin(*(Not(branch.condition, shared=shared) for branch in earlier), *others)
