"""What each rule and reasoner reads and gives, in the words that go on an arrow."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from educe.explain.wording import number
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.types.values import UNKNOWN, Value, spell

_MIRRORED = str.maketrans("<>", "><")


class Use(NamedTuple):
    """One place where a name is read or given."""

    attribute: Attribute
    value: Value = UNKNOWN
    """`UNKNOWN` unless it is one fixed value."""
    words: str = ""
    negated: bool = False
    unnamed: bool = False
    """A `prob` reads its whole network, though it names only some variables."""


class Step(NamedTuple):
    """A rule, or a reasoner's inference, as a box between what it reads and what it gives."""

    key: Hashable
    label: str
    kind: str
    reads: list[Use]
    gives: list[Use]
    priority: float = 0


def uses(*nodes: p.Reading) -> Iterator[Use]:
    stack = [(node, "", False) for node in reversed(nodes)]
    while stack:
        node, words, negated = stack.pop()
        if type(node) is p.External and (named := getattr(node.solver, "named", None)):
            read = (reference.attribute for reference in p.references(node))
            yield from (Use(a, UNKNOWN, "prob", negated, unnamed=a not in named) for a in read)
            continue
        if isinstance(node, p.Atom | p.Read | p.HasValue | p.Whole):
            yield Use(node.attribute, _value_of(node), words, negated)
        negated ^= type(node) is p.Not
        for child in reversed(p.children(node)):
            stack.append((child, _test_in_words(node) if type(child) is p.Read else "", negated))


def _test_in_words(node: p.Reading) -> str:
    match node:
        case p.Degree():
            return str(node.term)
        case p.Compare(sign, _, p.Const(value)):
            return f"{sign} {spell(value)}"
        case p.Compare(sign, p.Const(value), _):
            return f"{sign.translate(_MIRRORED)} {spell(value)}"
        case p.Unify(_, p.Const(value)):
            return f"= {spell(value)}"
    return ""


def _value_of(node: p.Reference) -> Value:
    fixed = type(node) is p.Atom and node.attribute.valued and node.parts[-1]
    return fixed.value if type(fixed) is p.Const else UNKNOWN


def _label(rule: p.Labelled) -> str:
    name = f"rule {rule.label}" if rule.label.isdigit() else rule.label
    if rule.priority == -math.inf:
        return f"{name}\ndefault"
    return f"{name}\npriority {rule.priority:g}" if rule.priority else name


def providers(program: p.Program) -> list[p.Provider]:
    return list(dict.fromkeys(a.provider for a in program.attributes if a.provider and not a.hidden))


def claimed_rules(provider: p.Provider | None) -> Sequence[p.Labelled]:
    """The written rules that a reasoner, and not the rule engine, draws its conclusion from."""
    return getattr(provider.solver, "rules", ()) if provider else ()


def steps(program: p.Program) -> Iterator[Step]:
    yield from map(_concluding, program.rules)
    yield from map(_acting, (*program.action_rules, *program.moves))
    for provider in providers(program):
        yield from _inferring(provider)
    for heir in program.attributes:
        if link := heir.inherits:
            yield Step(("inherit", link), "inherit", "rule", [Use(link)], [Use(heir)])


def _branch_key(rule: p.Labelled, reads: Sequence[Use]) -> Hashable:
    """The branches of an `else` differ in what they read, and so get a box each."""
    return rule.order, *dict.fromkeys(reads)


def _concluding(rule: p.Rule) -> Step:
    attribute, value = rule.head.attribute, _value_of(rule.head)
    words = "" if rule.strict else f"cf {number(rule.cf)}"
    if attribute.score:
        value, words = UNKNOWN, "adds" if value is UNKNOWN else f"adds {spell(value)}"
    reads, given = list(uses(rule.condition)), Use(attribute, value, words, rule.cf < 0)
    return Step(_branch_key(rule, reads), _label(rule), "rule", reads, [given], rule.priority)


def _acting(rule: p.ActionRule) -> Step:
    changes = [
        Use(action.attribute, UNKNOWN, action.verb, action.verb in ("remove", "forget"))
        for action in rule.actions
        if action.attribute
    ]
    terms = [term for action in rule.actions for term in action.terms if term is not None]
    return Step(rule, _label(rule), "action", list(uses(rule.condition, *terms)), changes)


def _inferring(provider: p.Provider) -> Iterator[Step]:
    for rule in claimed_rules(provider):
        reads, term = list(uses(rule.condition)), getattr(rule, "term", "")
        formula = list(uses(getattr(term, "term", p.ALWAYS)))  # a Sugeno term reads names too
        gives = [Use(output, words=str(term)) for output in provider.outputs]
        yield Step(_branch_key(rule, reads), _label(rule), "rule", reads + formula, gives)
    if not claimed_rules(provider):
        yield Step(
            provider, provider.name, "rule", list(uses(*provider.reads)), [*map(Use, provider.outputs)]
        )
