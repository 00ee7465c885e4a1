"""Runs the `test` statements of a knowledge base."""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple

from educe.authoring.coverage import Coverage
from educe.authoring.expected import CF_TOLERANCE
from educe.counterfactuals.trials import Target
from educe.counterfactuals.why_not import explain
from educe.engine.memory import WorkingMemory
from educe.engine.probe import Probe, instantiate
from educe.errors import Error, Span
from educe.explain.citations import conflict_between
from educe.explain.how import How
from educe.explain.numbers import cf_figure, number, tell_apart
from educe.explain.summary import describe_conflicts
from educe.explain.tree import Justification
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.printer import Printer
from educe.messages import AND, COMMAS, Message, Words
from educe.messages import authoring as m
from educe.session.consultation import Consultation
from educe.session.inputs.answers import group_findings
from educe.session.inputs.cases import Entries
from educe.session.instances import can_conflict, instances
from educe.session.requirements import RequirementError, broken
from educe.session.rulebase import Rulebase
from educe.types.values import UNKNOWN, Row, quote

_DEPTH = 4
_SECONDS = 0.25


class Failure(NamedTuple):
    words: Words
    span: Span
    chain: str
    explanation: Justification | None = None

    @property
    def message(self) -> str:
        return str(self.words)

    def __str__(self) -> str:
        words = m.ONLY_BACKWARD(failure=self.words) if self.chain == "backward" else self.words
        text = f"{self.span.place}: {words}"
        return f"{text}\n{self.explanation}" if self.explanation else text

    def to_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"message": self.message, "line": self.span.line, "chain": self.chain}
        fields |= self.words.to_dict() if isinstance(self.words, Message) else {}
        return fields | {"explanation": self.explanation.to_dict()} if self.explanation else fields


class TestResult(NamedTuple):
    name: str
    span: Span
    failures: list[Failure]

    @property
    def passed(self) -> bool:
        return not self.failures

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "file": self.span.source.name,
            "line": self.span.line,
            "passed": self.passed,
            "failures": [failure.to_dict() for failure in self.failures],
        }


def run_test(rulebase: Rulebase, test: p.Test, coverage: Coverage | None = None) -> TestResult:
    """No `call` action reaches the host."""
    chain = "forward"
    try:
        session = Consultation(rulebase, rulebase.program.goals, test.today, rehearsal=True)
        answers = group_findings(test.given)
        try:
            session.give(Entries(list(answers), None))
        except RequirementError:
            return TestResult(
                test.name, test.span, _refusal(session.rehearse(answers).memory, test, coverage)
            )
        if coverage:
            coverage.follow(session, [expected.condition for expected in test.expectations])
        else:
            session.agenda.run()
        for chain in ("forward", "backward"):
            failures = _Judge(session, test, chain).failures()
            if failures:
                break
    except Error as error:
        failures = [Failure(error.message if error.blamed else error.cause, error.span or test.span, chain)]
    return TestResult(test.name, test.span, failures)


def _refusal(memory: WorkingMemory, test: p.Test, coverage: Coverage | None) -> list[Failure]:
    """The failures of a test whose answers break requirements. Any of those may be expected, but no conclusion."""
    breaches = broken(memory)
    messages = list(dict.fromkeys(breach.message(memory) for breach in breaches))
    if coverage:
        coverage.note_broken(breach.requirement for breach in breaches)
    failures = [
        Failure(
            m.OTHERWISE_REFUSED(expected=quote(x.refused), messages=AND(map(quote, messages))),
            x.span,
            "forward",
        )
        for x in test.expectations
        if x.refused is not None and x.refused not in messages
    ]
    others = [expected.span for expected in test.expectations if expected.refused is None]
    return failures + [Failure(m.REFUSED(message=quote(messages[0])), span, "forward") for span in others[:1]]


def run_tests(rulebase: Rulebase, coverage: Coverage | None = None) -> list[TestResult]:
    return [run_test(rulebase, test, coverage) for test in rulebase.program.tests]


def explain_failure(session: Consultation, condition: p.Condition) -> Justification:
    """A short `why not`."""
    target = Target(condition)
    return explain(session, target.memory_in(session), target, _DEPTH, _SECONDS)


class _Judge:
    """Checks the expectations of one test, in one direction of chaining."""

    def __init__(self, session: Consultation, test: p.Test, chain: str) -> None:
        self.session = session
        self.test = test
        self.chain = chain
        self.memory = session.memory_for((), chain)
        self.probe = Probe(self.memory)
        self.contested = {each.conflict.attribute for each in test.expectations if each.conflict}

    def failures(self) -> list[Failure]:
        return list(filter(None, map(self._failure, self.test.expectations)))

    def _failure(self, expected: p.Expectation) -> Failure | None:
        failure = partial(Failure, span=expected.span, chain=self.chain)
        if expected.printed is not None:
            return self._printed(expected.printed, failure)
        if expected.refused is not None:
            return self._not_refused(expected.refused, failure)
        if expected.conflict:
            return self._conflict(_goal(expected.conflict), failure)
        self.memory.ensure(reference.attribute for reference in p.references(expected.condition))
        return self._open_conflict(expected.condition, failure) or self._condition(expected, failure)

    def _how(self) -> How:
        return How(self.memory, self.session.agenda.log, _DEPTH - 1)

    def _why_not(self, target: Target) -> Justification:
        return explain(self.session, self.memory, target, _DEPTH, _SECONDS)

    def _printed(self, line: str, failure: partial[Failure]) -> Failure | None:
        if line in self.session.output:
            return None
        if printed := self.session.output[:10]:
            message = m.NOT_PRINTED(line=quote(line), lines=COMMAS(map(quote, printed)))
        else:
            message = m.NOTHING_PRINTED(line=quote(line))
        for rule in self.session.rulebase.program.action_rules:
            if any(action.verb == "print" and action.terms == (p.Const(line),) for action in rule.actions):
                return failure(message, explanation=self._why_not(Target(rule.condition, rule)))
        return failure(message)

    def _not_refused(self, text: str, failure: partial[Failure]) -> Failure:
        message = m.NOT_REFUSED(expected=quote(text))
        for requirement in self.session.rulebase.program.requirements:
            if requirement.message == p.Const(text) and not requirement.variables:
                self.memory.ensure([requirement.attribute])
                how = self._how()
                return failure(message, explanation=how.finish(how.grounds(requirement.condition, {})))
        return failure(message)

    def _conflict(self, goal: p.Goal, failure: partial[Failure]) -> Failure | None:
        if any(belief.status == "conflict" for _, belief in instances(self.memory, goal)):
            return None
        how, name = self._how(), goal.attribute.instance(goal.key)
        message = m.NO_CONFLICT(name=name)
        return failure(message, explanation=how.finish(how.instance(*goal)))

    def _open_conflict(self, condition: p.Condition, failure: partial[Failure]) -> Failure | None:
        for attribute, key in _read(self.memory, condition):
            belief = self.probe.belief(attribute, key)
            if belief.status == "conflict" and attribute not in self.contested:
                if belief.verdict:
                    return failure(
                        m.OPEN_CONFLICT(conflict=conflict_between(key, *belief.verdict.conflicts[0]))
                    )
                return failure(
                    m.OPEN_CONFLICT(conflict=describe_conflicts(attribute, key, belief)[0]["message"])
                )
        return None

    def _condition(self, expected: p.Expectation, failure: partial[Failure]) -> Failure | None:
        condition, cf = expected.condition, expected.cf
        strength = self.probe.strength(condition, {})
        if strength > 0 if cf is None else strength and abs(strength - cf) <= CF_TOLERANCE:
            return None
        if cf is not None and strength > 0:
            wanted, found = cf_figure(cf), cf_figure(strength)
            tell_apart([wanted, found])
            text = expected_text(expected._replace(cf=None))
            how, message = self._how(), m.OTHER_CF(expected=text, expected_cf=wanted, cf=found)
            return failure(message, explanation=how.finish(how.grounds(condition, {})))
        message = (m.FAILS if strength else m.IS_UNKNOWN)(expected=expected_text(expected))
        return failure(message, explanation=self._why_not(Target(condition)))


def expected_text(expected: p.Expectation) -> str:
    text = Printer(within=expected.condition)(expected.condition)
    return text if expected.cf is None else f"{text} cf {number(expected.cf)}"


def _goal(reference: p.Reference) -> p.Goal:
    return p.Goal(
        reference.attribute,
        tuple(instantiate(part, {}) for part in reference.parts[: reference.attribute.arity]),
    )


def _read(memory: WorkingMemory, condition: p.Condition) -> list[tuple[Attribute, Row]]:
    """The instances that a condition reads, and the unsettled attributes under them."""
    probe, found = Probe(memory), dict[tuple[Attribute, Row], None]()
    open_ = [_goal(reference) for reference in p.references(condition)]
    while open_:
        attribute, key = goal = open_.pop()
        if goal in found or not attribute.derived:
            continue
        if UNKNOWN not in key:
            found[goal] = None
            if not attribute.arity and probe.belief(attribute, ()).status == "unknown":
                open_ += (
                    p.Goal(read, ()) for read in memory.plan.component_of[attribute].reads if not read.arity
                )
        elif not attribute.on_demand and not attribute.asked and can_conflict(attribute):
            open_ += (p.Goal(attribute, each) for each, _ in instances(memory, goal) if UNKNOWN not in each)
    return list(found)
