"""Lowers the statements that reason: rules, facts, action rules, moves, plans, goals and tests."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import filterfalse

from educe.errors import Error, Span
from educe.ir import program as p
from educe.ir.attributes import Fact, Kind
from educe.ir.lowering.actions import lower_actions
from educe.ir.lowering.algebra import is_fuzzy
from educe.ir.lowering.conclusions import lower_claim, lower_findings, read_cf
from educe.ir.lowering.conditions import Lowering
from educe.ir.lowering.vocabulary import Vocabulary, names_fields
from educe.ir.scopes import close_scopes, variables
from educe.syntax import nodes as s
from educe.types.values import UNKNOWN, spell


def branch_condition(
    lowering: Lowering, rule: s.Rule, branch: int, threshold: float | None = None
) -> p.Condition:
    """What must hold for one branch: the rule's `for`, its own condition, and none of those before it."""
    parts = [lowering.condition(scope, threshold) for scope in rule.scope]
    for earlier in rule.branches[:branch]:
        assert earlier.condition is not None
        condition = lowering.condition(earlier.condition, threshold)
        if is_fuzzy(condition):
            raise Error(
                "`else` cannot follow a fuzzy test, which holds and fails by degrees",
                earlier.condition.span,
                "write a second rule with `is not`",
                code="else-after-fuzzy",
            )
        parts.append(p.Not(condition))
    own = rule.branches[branch].condition
    return p.conjoin(*parts, lowering.condition(own, threshold) if own else p.ALWAYS)


def lower_rule(
    vocabulary: Vocabulary, rule: s.Rule, order: int, diverted: Callable[[s.Conclusion], bool]
) -> None:
    """`diverted` tells the conclusions that are a reasoner's."""
    for number, branch in enumerate(rule.branches):
        made: list[p.Rule] = []
        for conclusion in filterfalse(diverted, branch.conclusions):
            if lowered := _lower_conclusion(vocabulary, rule, number, conclusion, order):
                made.append(lowered)
                _refuse_two_values(made, conclusion.span)
                lowered.head.attribute.rules.append(lowered)


def _lower_conclusion(
    vocabulary: Vocabulary, rule: s.Rule, branch: int, conclusion: s.Conclusion, order: int
) -> p.Rule | None:
    """A plain fact is no rule, and goes straight to its attribute."""
    lowering = Lowering(vocabulary)
    condition: p.Condition = p.ALWAYS
    conditional = rule.conditional
    if conditional:
        with vocabulary.collecting():  # so that a fault in the conclusion is reported too
            condition = branch_condition(lowering, rule, branch)
    attribute, parts, cf = lower_claim(lowering, conclusion)
    if attribute.score and cf != 1:
        raise Error("points have no cf", conclusion.span, code="bad-certainty")
    if not (conditional or rule.priority or rule.because or attribute.score):
        if _is_stated(parts, conclusion):
            attribute.facts.append(Fact(vocabulary.constants(attribute, parts), cf, rule.span, order))
            return None
    equations: list[p.Condition] = []
    head = p.Atom(attribute, tuple([lowering.lift(part, conclusion.span, equations) for part in parts]))
    lowered = p.Rule(
        name=rule.name,
        span=rule.span,
        order=order,
        priority=rule.priority,
        because=lowering.template(rule.because) if rule.because else None,
        condition=p.conjoin(condition, *equations) if equations else condition,
        tests=lowering.tests,
        has_variables=lowering.has_variables,
        head=head,
        cf=cf,
    )
    lowered.condition = lowering.closed(lowered.condition, head, lowered.because or p.ALWAYS)
    return lowered


def _is_stated(parts: tuple[p.Term, ...], conclusion: s.Conclusion) -> bool:
    others = [part for part in parts if type(part) is not p.Const]
    return (
        not others or all(type(x) is p.Var and x.anonymous for x in others) and names_fields(conclusion.claim)
    )


def _refuse_two_values(rules: Sequence[p.Rule], span: Span) -> None:
    last = rules[-1]
    attribute = last.head.attribute
    for rule in rules[:-1]:
        same = rule.head.attribute is attribute and rule.head.parts[:-1] == last.head.parts[:-1]
        if same and attribute.kind is Kind.SINGLE and not attribute.score and rule.cf == last.cf == 1:
            values = [
                part.value for part in (rule.head.parts[-1], last.head.parts[-1]) if type(part) is p.Const
            ]
            raise Error(
                f"`{attribute.name}` has one value, and this rule gives it two",
                span,
                f"declare `attribute {attribute.name}: any of {', '.join(map(spell, values)) or '…'}.`, "
                "or give each a cf",
                code="two-values",
            )


def action_terms(rule: p.ActionRule) -> list[p.Term]:
    terms = [*(term for action in rule.actions for term in action.terms), rule.cost, rule.because]
    return [term for term in terms if term is not None]


def lower_action_rule(vocabulary: Vocabulary, statement: s.ActionRule | s.Move, order: int) -> p.ActionRule:
    lowering = Lowering(vocabulary)
    scope = statement.scope if isinstance(statement, s.ActionRule) else ()
    condition, actions = lower_actions(lowering, statement.reaction, scope)
    rule = p.ActionRule(
        name=statement.name,
        span=statement.span,
        order=order,
        condition=condition,
        tests=lowering.tests,
        actions=actions,
    )
    if isinstance(statement, s.Move):
        rule.cost = lowering.term(statement.cost) if statement.cost else p.Const(1)
    else:
        rule.priority = statement.priority
        rule.because = lowering.template(statement.because) if statement.because else None
    rule.condition = lowering.closed(condition, *action_terms(rule))
    return rule


def lower_wording(vocabulary: Vocabulary, statement: s.Declaration) -> None:
    """The question and the labels of an attribute, where they show values."""
    attribute = vocabulary.program.names.get(s.name_of(statement.subject).key)
    if attribute is None:
        return
    if statement.word == "ask" and statement.text:
        attribute.prompt = Lowering(vocabulary).template(statement.text)
    for value, label in attribute.domain.labels.items():
        with suppress(Error):  # braces around anything else are the label's own
            caption = Lowering(vocabulary).template(s.Literal(label, statement.span))
            if type(caption) is p.Template and all(
                name in attribute.fields or not p.is_written(name) for name in variables(caption)
            ):
                attribute.captions[value] = caption


def lower_plan(vocabulary: Vocabulary, statement: s.Plan) -> p.Plan:
    lowering = Lowering(vocabulary)
    until = lowering.condition(statement.until)
    estimate = lowering.term(statement.estimate) if statement.estimate else None
    close_scopes([until])
    close_scopes([estimate or p.ALWAYS])
    return p.Plan(statement.name.text, until, estimate, statement.span)


def lower_goal(vocabulary: Vocabulary, node: s.Expression) -> p.Goal:
    if not isinstance(node, s.Name | s.Call):
        raise Error(
            "a goal is the name of an attribute",
            node.span,
            "write it like `fault` or `identity(?o)`",
            code="bad-goal",
        )
    attribute = vocabulary.find(s.name_of(node))
    if isinstance(node, s.Name):
        return p.Goal(attribute, (UNKNOWN,) * attribute.arity)
    parts = Lowering(vocabulary, in_rule=False).arguments(attribute, node)
    return p.Goal(attribute, vocabulary.constants(attribute, parts))


def lower_test(vocabulary: Vocabulary, statement: s.Test) -> p.Test:
    given: list[p.Finding] = []
    today, expectations = None, []
    for conclusion in statement.given:
        with vocabulary.collecting():
            findings, date = lower_findings(vocabulary, (conclusion,))
            given += findings
            today = date or today
    for expectation in statement.expectations:
        with vocabulary.collecting():
            expectations.append(_expectation(Lowering(vocabulary, in_rule=False), expectation))
    return p.Test(statement.name, tuple(given), today, tuple(expectations), statement.span)


def _expectation(lowering: Lowering, written: s.Expectation) -> p.Expectation:
    node, span = written.condition, written.span
    if node is None:
        return p.Expectation(span, printed=written.printed, refused=written.refused)
    if isinstance(node, s.Call) and node.name.key == "conflict" and not lowering.attribute_of(node):
        if len(node.arguments) != 1:
            raise Error(
                "`conflict` takes one attribute", span, "write `conflict(action)`", code="bad-expectation"
            )
        attribute, key = lower_goal(lowering.vocabulary, node.arguments[0])
        return p.Expectation(span, conflict=p.Whole(attribute, tuple(map(p.Const, key))))
    condition = lowering.condition(node, threshold=0)
    if written.within:
        if type(condition) is not p.Unify:
            raise Error(
                "`within` goes with `=`",
                written.within.span,
                "write `a = 0.5 within 0.01`",
                code="bad-expectation",
            )
        gap = p.Apply("abs", (p.Apply("-", (condition.left, condition.right), ("-",)),))
        condition = p.Compare("<=", gap, p.Const(written.within.value))
    close_scopes([condition])
    return p.Expectation(span, condition, read_cf(written.weight) if written.weight else None)
