"""Each rule and reasoner as a box of a graph: the names that it reads, and those that it concludes or changes."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from educe.explain.numbers import number
from educe.explain.rows import selected
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.expansion.documents import is_document
from educe.ir.membership import FuzzyTerm
from educe.phrases import counted
from educe.pictures.solvers import concluded_term, named_by_prob, providers
from educe.reasoners.protocol import rules_run_by
from educe.syntax import nodes as s
from educe.types.values import UNKNOWN, Value, spell

_MIRRORED = str.maketrans("<>", "><")


class Mention(NamedTuple):
    """One place where a rule reads, concludes or changes a name."""

    attribute: Attribute
    value: Value = UNKNOWN
    """`UNKNOWN` unless it is one fixed value."""
    words: str = ""
    """The label of its arrow, such as `> 5` or `cf 0.8`."""
    negated: bool = False
    unnamed: bool = False
    """True for a variable that a `prob` depends on but does not name. It gets no arrow."""


class RuleBox(NamedTuple):
    """A rule, or a reasoner's inference, as a box between what it reads and what it gives."""

    key: Hashable
    label: str
    kind: str
    reads: list[Mention]
    gives: list[Mention]
    priority: float = 0


def mentions(*nodes: p.Reading) -> Iterator[Mention]:
    stack = [(node, "", False) for node in reversed(nodes)]
    while stack:
        node, words, negated = stack.pop()
        if type(node) is p.External and (named := named_by_prob(node)):
            read = (reference.attribute for reference in p.references(node))
            yield from (Mention(a, UNKNOWN, "prob", negated, unnamed=a not in named) for a in read)
            continue
        if isinstance(node, p.Reference):
            yield Mention(node.attribute, _value_of(node), words, negated)
        negated ^= type(node) is p.Not
        for child in reversed(node.children):
            stack.append((child, _test_in_words(node) if type(child) is p.Read else "", negated))


def _test_in_words(node: p.Reading) -> str:
    match node:
        case p.Degree():
            return str(node.term)
        case p.Comparison(operator=sign, right=p.Const(value)):
            return f"{sign} {spell(value)}"
        case p.Compare(sign, p.Const(value), _):
            return f"{sign.translate(_MIRRORED)} {spell(value)}"
    return ""


def _value_of(node: p.Reference) -> Value:
    fixed = type(node) is p.Atom and node.attribute.valued and node.parts[-1]
    return fixed.value if type(fixed) is p.Const else UNKNOWN


def _label(rule: p.Labelled) -> str:
    name = f"rule {rule.label}" if rule.label.isdigit() else rule.label
    if rule.priority == -math.inf:
        return f"{name}\ndefault"
    return f"{name}\npriority {rule.priority:g}" if rule.priority else name


def rule_boxes(program: p.Program) -> Iterator[RuleBox]:
    chains: dict[int, list[p.Rule]] = {}
    for rule in program.rules:
        if rule.title or selected(rule.condition):
            chains.setdefault(rule.order, []).append(rule)
        elif is_document(program, rule.head.attribute):
            yield _concluding(rule)._replace(label="document")
        else:
            yield _concluding(rule)
    yield from (_chain(program, rules) for rules in chains.values())
    yield from (_requiring(program, requirement) for requirement in program.requirements)
    yield from map(_acting, (*program.action_rules, *program.moves))
    for provider in providers(program):
        yield from _inferring(provider)
    for heir in program.attributes:
        if link := heir.inherits:
            yield RuleBox(("inherit", link), "inherit", "rule", [Mention(link)], [Mention(heir)])


def _branch_key(rule: p.Labelled, reads: Sequence[Mention]) -> Hashable:
    """The branches of an `else` differ in what they read, and so get a box each."""
    return rule.order, *dict.fromkeys(reads)


def _concluding(rule: p.Rule) -> RuleBox:
    attribute, value = rule.head.attribute, _value_of(rule.head)
    words = "" if rule.strict else f"cf {number(rule.cf)}"
    if attribute.score:
        value, words = UNKNOWN, "adds" if value is UNKNOWN else f"adds {spell(value)}"
    reads, given = list(mentions(rule.condition)), Mention(attribute, value, words, rule.cf < 0)
    return RuleBox(_branch_key(rule, reads), _label(rule), "rule", reads, [given], rule.priority)


def _chain(program: p.Program, rules: Sequence[p.Rule]) -> RuleBox:
    """A table, or a long `else if` chain, is one box. A box for each row would bury the rest of the graph."""
    first, statement = rules[0], program.statements[rules[0].order]
    rows = program.branches.get(first.order) or {rule.span: rule for rule in rules}.values()
    references = p.references(*(each.condition for each in (*rows, *rules)))
    reads = dict.fromkeys(Mention(each.attribute) for each in references if not each.attribute.selects)
    concluded = dict.fromkeys(rule.head.attribute for rule in rules)
    gives = [Mention(attribute, words="adds" * attribute.score) for attribute in concluded]
    if not isinstance(statement, s.Table):
        return RuleBox(first.order, f"{_label(first)}\n{len(rows):,} branches", "rule", [*reads], gives)
    label = f"table {statement.name}\n{'first of ' * statement.first}{counted(len(rows), 'row')}"
    return RuleBox(first.order, label, "table", [*reads], gives)


def _requiring(program: p.Program, requirement: p.Requirement) -> RuleBox:
    reads = [Mention(each.attribute) for each in p.references(requirement.scope, requirement.condition)]
    written = program.statements[requirement.attribute.rules[0].order]
    assert isinstance(written, s.Requirement)
    label = f"require {' '.join(written.condition.span.text.split())}"
    return RuleBox(requirement.attribute, label, "requirement", reads, [])


def _acting(rule: p.ActionRule) -> RuleBox:
    changes = [
        Mention(action.attribute, UNKNOWN, action.verb, action.verb in ("remove", "forget"))
        for action in rule.actions
        if action.attribute
    ]
    terms = [term for action in rule.actions for term in action.terms if term is not None]
    return RuleBox(rule, _label(rule), "action", list(mentions(rule.condition, *terms)), changes)


def _inferring(provider: p.Provider) -> Iterator[RuleBox]:
    for rule in rules_run_by(provider):
        reads, term = list(mentions(rule.condition)), concluded_term(rule)
        # A Sugeno term is an expression, which reads names too.
        formula = [] if term is None or isinstance(term, FuzzyTerm) else list(mentions(term.term))
        gives = [Mention(output, words=str(term or "")) for output in provider.outputs]
        yield RuleBox(_branch_key(rule, reads), _label(rule), "rule", reads + formula, gives)
    if not rules_run_by(provider):
        yield RuleBox(
            provider,
            provider.name,
            "rule",
            list(mentions(*provider.reads)),
            [*map(Mention, provider.outputs)],
        )
