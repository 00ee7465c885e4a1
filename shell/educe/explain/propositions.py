"""What the rules say of one proposition, and the shapes of the tests that read it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from educe.engine.belief import Belief
from educe.engine.probe import Bindings, Probe, bind_patterns
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.scopes import free, is_pattern
from educe.types.values import UNKNOWN, Row, Value

AnyRule = TypeVar("AnyRule", bound=p.Labelled, covariant=True)
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}


class Proposition(NamedTuple):
    attribute: Attribute
    key: Row
    value: Value
    """`YES` for a yes/no attribute. `UNKNOWN` stands for any value."""

    @property
    def row(self) -> Row:
        return self.attribute.row(self.key, self.value)

    def strength_in(self, belief: Belief) -> float:
        return belief.has_value if self.value is UNKNOWN else belief.test(self.value)

    def __str__(self) -> str:
        if self.value is UNKNOWN:
            return self.attribute.instance(self.key)
        return self.attribute.proposition(self.key, self.value)


class RuleFor(NamedTuple, Generic[AnyRule]):
    """A rule, with the bindings under which it is about a proposition."""

    rule: AnyRule
    bindings: Bindings


def concluding(sought: Proposition) -> Iterator[RuleFor[p.Rule]]:
    """The rules whose conclusion could be for or against it."""
    for rule in sought.attribute.rules:
        last = rule.head.parts[-1] if sought.attribute.valued else None
        computed = type(last) is p.Var and last.lifted
        bindings = bind_patterns(rule.head.parts, sought.key if computed else sought.row, {})
        if bindings is not None:
            yield RuleFor(rule, bindings)


def only_rules_conclude(attribute: Attribute) -> bool:
    """Whether a case would overrule the rules by giving this name.

    A case may give an input, a name that has only defaults or that actions change, and more rows of a table.
    """
    if attribute.asked or attribute.changed or attribute.field_domains or attribute.arity and attribute.facts:
        return False
    concluding = (not rule.stated and rule.priority != p.DEFAULT_PRIORITY for rule in attribute.rules)
    return attribute.provider is not None or any(concluding)


def stating(program: p.Program, sought: Proposition) -> Iterator[RuleFor[p.ActionRule]]:
    """The action rules that could state it."""
    for rule in program.action_rules:
        for action in rule.actions:
            if action.attribute is sought.attribute and action.verb in ("add", "set", "change"):
                if action.cf > 0 and (bindings := _giving(rule, action, sought.row)) is not None:
                    yield RuleFor(rule, bindings)
                    break


def _giving(rule: p.ActionRule, action: p.Action, row: Row) -> Bindings | None:
    terms = action.terms
    if action.fact:  # a field that `change` leaves out stays as it was matched
        old = next(x for x in p.conjuncts(rule.condition) if type(x) is p.Atom and x.fact == action.fact)
        terms = tuple(new or same for new, same in zip(terms, old.parts, strict=False))
    pairs = [(term, value) for term, value in zip(terms, row, strict=False) if term and is_pattern(term)]
    bindings = bind_patterns([term for term, _ in pairs], tuple(value for _, value in pairs), {})
    return bindings and {name: value for name, value in bindings.items() if name in free(rule.condition)}


class Comparison(NamedTuple):
    term: p.Term
    operator: str
    constant: Value


def comparison(node: p.Reading) -> Comparison | None:
    """The node as a test of a term against a constant, if it is one."""
    if type(node) is p.Atom and node.attribute.kind is Kind.SINGLE and type(node.parts[-1]) is p.Const:
        return Comparison(p.Read(node.attribute, node.parts[:-1]), "=", node.parts[-1].value)
    if isinstance(node, p.Comparison):
        if type(node.right) is p.Const and type(node.left) is not p.Const:
            return Comparison(node.left, node.operator, node.right.value)
        if type(node.left) is p.Const and type(node.right) is not p.Const:
            return Comparison(node.right, _MIRRORED[node.operator], node.left.value)
    return None


def join_order(probe: Probe, condition: p.Condition, bindings: Bindings) -> Sequence[p.Condition]:
    """The `and`-ed parts in the order in which the engine runs them."""
    with probe.memory.plan.initial.lock:
        return probe.compiler.modes.schedule(p.conjuncts(condition), bindings).steps
