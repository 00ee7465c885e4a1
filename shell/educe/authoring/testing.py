"""Runs the `test` statements of a knowledge base."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from educe.counterfactuals.trials import Target
from educe.counterfactuals.why_not import explain
from educe.engine.memory import WorkingMemory
from educe.engine.probe import Probe, instantiate
from educe.errors import Error, Span
from educe.explain.how import How
from educe.explain.summary import describe_conflicts
from educe.explain.tree import Justification
from educe.explain.wording import number
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.printer import Printer
from educe.session.inputs.answers import group_findings
from educe.session.result import can_conflict, instances
from educe.session.session import Session
from educe.types.values import UNKNOWN, Row, quote

if TYPE_CHECKING:
    from educe.authoring.coverage import Coverage
    from educe.session.knowledge import KnowledgeBase

_CF_TOLERANCE = 0.0005 + 1e-9
_DEPTH = 4
_SECONDS = 0.25


class Failure(NamedTuple):
    message: str
    span: Span
    chain: str
    explanation: Justification | None = None

    def __str__(self) -> str:
        text = f"{self.span.place}: {self.message}"
        if self.chain == "backward":
            text += " (only chaining backward)"
        return f"{text}\n{self.explanation}" if self.explanation else text

    def to_dict(self) -> dict[str, Any]:
        fields = {"message": self.message, "line": self.span.line, "chain": self.chain}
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


def run_test(
    kb: KnowledgeBase, test: p.Test, coverage: Coverage | None = None, rehearsal: bool = False
) -> TestResult:
    """In a `rehearsal` no `call` action reaches the host."""
    chain = "forward"
    try:
        session = Session(kb, kb.program.goals, test.today)
        session.calls.rehearsing = rehearsal
        for answer in group_findings(test.given):
            session.accept(answer)
        if coverage:
            coverage.follow(session, test)
        else:
            session.agenda.run()
        for chain in ("forward", "backward"):
            failures = _Judge(session, test, chain).failures()
            if failures:
                break
    except Error as error:
        failures = [Failure(error.message, error.span or test.span, chain)]
    return TestResult(test.name, test.span, failures)


def run_tests(kb: KnowledgeBase, coverage: Coverage | None = None) -> list[TestResult]:
    return [run_test(kb, test, coverage) for test in kb.program.tests]


class _Judge:
    """Of one test's expectations, in one direction of chaining."""

    def __init__(self, session: Session, test: p.Test, chain: str) -> None:
        self.session = session
        self.test = test
        self.chain = chain
        self.memory = session.model_for((), chain)
        self.probe = Probe(self.memory)
        self.contested = {each.conflict.attribute for each in test.expectations if each.conflict}

    def failures(self) -> list[Failure]:
        return list(filter(None, map(self._failure, self.test.expectations)))

    def _failure(self, expected: p.Expectation) -> Failure | None:
        failure = partial(Failure, span=expected.span, chain=self.chain)
        if expected.printed is not None:
            return self._printed(expected.printed, failure)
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
        printed = ", ".join(map(quote, self.session.output[:10])) or "nothing"
        message = f"expected {quote(line)} to be printed, but the run printed {printed}"
        for rule in self.session.kb.program.action_rules:
            if any(action.verb == "print" and action.terms == (p.Const(line),) for action in rule.actions):
                return failure(message, explanation=self._why_not(Target(rule.condition, rule)))
        return failure(message)

    def _conflict(self, goal: p.Goal, failure: partial[Failure]) -> Failure | None:
        if any(belief.status == "conflict" for _, belief in instances(self.memory, goal)):
            return None
        how, name = self._how(), goal.attribute.instance(goal.key)
        message = f"expected a conflict on {name}, but there is none"
        return failure(message, explanation=how.finish(how.instance(*goal)))

    def _open_conflict(self, condition: p.Condition, failure: partial[Failure]) -> Failure | None:
        for attribute, key in _read(self.memory, condition):
            belief = self.probe.belief(attribute, key)
            if belief.status == "conflict" and attribute not in self.contested:
                return failure(f"open conflict: {describe_conflicts(attribute, key, belief)[0]['message']}")
        return None

    def _condition(self, expected: p.Expectation, failure: partial[Failure]) -> Failure | None:
        condition, cf = expected.condition, expected.cf
        strength = self.probe.strength(condition, {})
        if strength > 0 if cf is None else strength and abs(strength - cf) <= _CF_TOLERANCE:
            return None
        text = expected_text(expected)
        if strength > 0:
            how, message = self._how(), f"expected {text}, but it holds with cf {number(strength)}"
            return failure(message, explanation=how.finish(how.grounds(condition, {})))
        message = f"expected {text}, but it {'fails' if strength else 'is unknown'}"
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
