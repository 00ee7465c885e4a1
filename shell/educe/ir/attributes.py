"""The names of a knowledge base: attributes and relations, which are one thing here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

from educe.errors import Span
from educe.types.domains import Domain
from educe.types.values import UNKNOWN, YES, Row, Value, spell, spell_name

if TYPE_CHECKING:
    from educe.ir.membership import Shape
    from educe.ir.program import Const, Provider, Rule, Term
    from educe.syntax import nodes as syntax


class Kind(Enum):
    YESNO = "yes/no"
    SINGLE = "single-valued"
    MULTI = "multi-valued"


class Fact(NamedTuple):
    """A stated fact. A row is the arguments, then the value unless the name is yes/no."""

    row: Row
    cf: float
    span: Span
    order: int


@dataclass(eq=False, slots=True, repr=False)
class Attribute:
    """Loading fills this in; after that nothing changes it."""

    name: str
    arity: int
    kind: Kind
    span: Span
    slot: int
    """Its number, by which compiled code finds it."""
    domain: Domain = field(default_factory=Domain)
    declared: bool = False
    label: str | None = None
    question: str | None = None
    help: str | None = None
    fields: tuple[str, ...] = ()
    """The names of a relation's fields, or the variables that a declaration gives the arguments."""
    field_domains: tuple[Domain, ...] = ()
    argument_domains: tuple[Domain, ...] = ()
    """For the arguments of a name that is not declared as a relation. They have no type."""
    origin: syntax.Origin | None = None
    """The table that fills it. Equal rows of that all count."""
    fuzzy: syntax.Fuzzy | None = None
    sets: dict[str, Shape] = field(default_factory=dict)
    formulas: dict[str, syntax.Expression] = field(default_factory=dict)
    """Its fuzzy terms that are numbers or expressions."""
    rules: list[Rule] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    denials: list[Fact] = field(default_factory=list)
    """The facts stated with `not` that are no longer among `facts`. The provers need them."""
    provider: Provider | None = None
    estimate: Provider | None = None
    """Reports on it as a goal, from readings that may include its own answer: a network variable's posterior.
    No rule rests on that, so it is no step of a run. Its solver has `estimate(model, attributes)`."""
    inherits: Attribute | None = None
    strategy: tuple[str, ...] = ()
    score: bool = False
    changed: bool = False
    """Some action adds, sets or removes it."""
    graded: bool = False
    """Some stated fact of it is, or may become, uncertain or disputed."""
    on_demand: bool = False
    """Its rules cannot list its instances, so callers must name them."""
    hidden: bool = False
    selects: bool = False
    """It is the hidden selector of a long `else if` chain: its value is the number of the branch that applies."""
    owned: bool = False
    """It is a list within each member of another. Each of its values names its owner: `job(adult(1), 2)`."""
    prompt: Term | None = None
    caption: Term | None = None
    """Its label, if that holds an expression."""
    defaults: dict[int, Const] = field(default_factory=dict)
    """For the fields of a relation that a fact may leave out, by position."""
    position: int | None = None
    """Its place in `Program.inputs`, if `ask` declares it."""
    section: str | None = None
    page: tuple[Attribute, ...] = ()
    """The inputs that share a screen, this one among them."""
    captions: dict[Value, Term] = field(default_factory=dict)
    """The labels of its values that hold a `{name}` or a `{?x}`."""

    def __post_init__(self) -> None:
        self.argument_domains = tuple(Domain() for _ in range(self.arity))

    def __repr__(self) -> str:
        return self.name

    @property
    def columns(self) -> tuple[Domain, ...]:
        """The domain of each cell of a row."""
        arguments = self.field_domains or self.argument_domains
        return arguments if self.kind is Kind.YESNO else (*arguments, self.domain)

    def set_column(self, position: int, domain: Domain) -> None:
        columns = list(self.columns)
        columns[position] = domain
        self.argument_domains = tuple(columns[: self.arity])
        self.field_domains = self.field_domains and self.argument_domains
        self.domain = columns[-1] if self.valued else self.domain

    @property
    def texts(self) -> list[Term]:
        """Its question and its labels, where they show values. Their variables are its `fields`."""
        return [text for text in (self.prompt, self.caption, *self.captions.values()) if text]

    @property
    def asked(self) -> bool:
        return self.question is not None

    @property
    def valued(self) -> bool:
        return self.kind is not Kind.YESNO

    @property
    def assumable(self) -> bool:
        """It is an input with a `default`, which stands in only where there is no answer."""
        return self.asked and any(rule.is_default for rule in self.rules)

    @property
    def repeatable(self) -> bool:
        """Whether equal rows of it can be stated or answered, and then all count."""
        if self.kind is Kind.YESNO:
            return bool(self.arity) and not (self.asked or self.hidden)
        return self.kind is Kind.MULTI

    @property
    def derived(self) -> bool:
        """Whether anything but certain stated facts and answers decides it."""
        return bool(self.rules or self.provider or self.inherits or self.graded or self.asked and self.facts)

    def row(self, key: Row, value: Value) -> Row:
        return key if self.kind is Kind.YESNO else (*key, value)

    def value_in(self, row: Row) -> Value:
        return YES if self.kind is Kind.YESNO else row[-1]

    def instance(self, key: Sequence[Value] = ()) -> str:
        """How one instance is named in results: `fault`, `identity(o1)`."""
        if not self.arity:
            return self.name
        arguments = ("_" if value is UNKNOWN else spell(value) for value in key[: self.arity])
        return f"{self.name}({', '.join(arguments)})"

    def subject(self, key: Sequence[Value]) -> str:
        """The same as it is written in a knowledge base, where a name may need quotes."""
        return spell_name(self.name) + self.instance(key)[len(self.name) :]

    def proposition(self, key: Sequence[Value], value: Value, negated: bool = False) -> str:
        """As it is written: `not fever`, `lights is dim`, `age = 40`."""
        subject = self.subject(key)
        if self.kind is Kind.YESNO:
            return f"not {subject}" if negated else subject
        if negated or type(value) is str or self.kind is Kind.MULTI or value is UNKNOWN:
            return f"{subject} is {'not ' * negated}{spell(value)}"
        return f"{subject} = {spell(value)}"
