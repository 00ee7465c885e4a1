"""Which rules the tests of a knowledge base have fired."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from educe.check.analysis import reasoner_rules
from educe.check.faults import conclusion
from educe.engine.memory import WorkingMemory
from educe.engine.probe import Bindings, Probe
from educe.errors import Error
from educe.ir import program as p
from educe.ir.printer import is_lifted
from educe.messages import Message
from educe.messages import authoring as m
from educe.session.consultation import Consultation
from educe.session.inputs.answers import Instance
from educe.session.rulebase import Rulebase
from educe.types.values import UNKNOWN

_MOST_CALLS = 1000
_MOST_MATCHES = 50
_MOST_FIRINGS_WATCHED = 200


class Coverage:
    """A rule has fired if its condition held in some test.

    Each `else` and each row of a table counts as a rule of its own. A requirement fires when a test breaks it.
    """

    def __init__(self, rulebase: Rulebase) -> None:
        program = rulebase.program
        by_reasoners = [rule for attribute in program.attributes for rule in reasoner_rules(attribute)]
        self._requirements = {requirement.attribute.rules[0] for requirement in program.requirements}
        branches: dict[Hashable, p.Labelled] = {}
        self._branch_of: dict[p.Labelled, p.Labelled] = {}
        for rule in sorted(
            [*program.rules, *program.action_rules, *by_reasoners, *self._requirements],
            key=lambda rule: rule.order,
        ):
            written = (
                rule.span if rule.title else tuple(x for x in p.conjuncts(rule.condition) if not is_lifted(x))
            )
            self._branch_of[rule] = branches.setdefault((rule.order, written), rule)
        self.rules = list(branches.values())
        self._unfired = dict.fromkeys(self.rules)
        self._callers = [
            rule
            for rule in self.rules
            if not _is_called(rule) and any(r.attribute.on_demand for r in p.references(rule.condition))
        ]

    @property
    def unfired(self) -> list[p.Labelled]:
        return list(self._unfired)

    def note_broken(self, requirements: Iterable[p.Requirement]) -> None:
        for requirement in requirements:
            self._unfired.pop(requirement.attribute.rules[0], None)

    def follow(self, session: Consultation, expected: Iterable[p.Condition]) -> None:
        """Run the action rules of a test, and look at the state between firings too."""
        agenda = session.agenda
        for _ in range(_MOST_FIRINGS_WATCHED if self._may_hold_briefly(session) else 0):
            self._observe(session.memory, ())
            if not agenda.run(1) or agenda.stopped:
                break
        if not agenda.stopped:
            agenda.run()
        for rule in agenda.fired_rules():
            self._unfired.pop(rule, None)
        self._observe(session.memory, expected)

    def _may_hold_briefly(self, session: Consultation) -> bool:
        """Whether a rule that concludes could hold only for a while."""
        concluding = any(type(rule) is not p.ActionRule for rule in self._unfired)
        return concluding and bool(session.rulebase.program.action_rules)

    def _observe(self, memory: WorkingMemory, expected: Iterable[p.Condition]) -> None:
        observer = _Observer(memory)
        for condition in expected:
            observer.holds(condition, {})
        concluding = (rule for rule in self._unfired if type(rule) is not p.ActionRule)
        for rule in dict.fromkeys((*concluding, *self._callers)):
            if not _is_called(rule) and observer.holds(rule.condition, {}) and type(rule) is not p.ActionRule:
                if not observer.is_answered(rule):
                    self._unfired.pop(rule, None)
        if any(map(_is_called, self._unfired)):
            for clause in observer.called_clauses():
                self._unfired.pop(self._branch_of[clause], None)

    def _described(self, rule: p.Labelled) -> Message:
        if rule in self._requirements:
            return m.REQUIREMENT_AT(place=rule.span.place)
        return (
            m.RULE_FOR(rule=rule.cite(), conclusion=conclusion(rule))
            if isinstance(rule, p.Rule)
            else rule.cite()
        )

    def to_dict(self) -> dict[str, Any]:
        unfired = [
            {
                "rule": rule.label,
                "file": rule.span.source.name,
                "line": rule.span.line,
                "text": str(self._described(rule)),
            }
            for rule in self._unfired
        ]
        return {"rules": len(self.rules), "fired": len(self.rules) - len(unfired), "unfired": unfired}

    def __str__(self) -> str:
        fired = m.COVERAGE(fired=len(self.rules) - len(self._unfired), rules=len(self.rules))
        return "\n".join(
            [str(fired), *(f"  {m.NEVER_FIRED(rule=self._described(rule))}" for rule in self._unfired)]
        )


class _Observer:
    """Tells which rules hold in one state.

    Clauses that run on demand leave no trace in the memory, so it notes the calls that conditions make.
    """

    def __init__(self, memory: WorkingMemory) -> None:
        self.probe = Probe(memory)
        self._called: set[Instance] = set()
        self._to_follow: deque[Instance] = deque()

    def holds(self, condition: p.Condition, bindings: Bindings) -> bool:
        references = p.references(condition)
        with suppress(Error):  # no test reads it, or that test reports the error
            self.probe.memory.ensure(reference.attribute for reference in references)
            matches = [found for found, strength in self.probe.solutions(condition, bindings) if strength > 0]
            for found in matches[:_MOST_MATCHES] or [dict(bindings)]:
                for reference in references:
                    if reference.attribute.on_demand:
                        self._note((reference.attribute, self.probe.key(reference, found)))
            return bool(matches)
        return False

    def is_answered(self, rule: p.Labelled) -> bool:
        """Whether it is the default of an input that has an answer, and so is not assumed."""
        if (
            not isinstance(rule, p.Rule)
            or rule.priority != p.DEFAULT_PRIORITY
            or not rule.head.attribute.asked
        ):
            return False
        attribute, key = rule.head.attribute, self.probe.key(rule.head, {})
        self.probe.memory.ensure([attribute])
        belief = self.probe.belief(attribute, key)
        return belief.given and not belief.says_nothing

    def _note(self, call: Instance) -> None:
        if call not in self._called and len(self._called) < _MOST_CALLS:
            self._called.add(call)
            self._to_follow.append(call)

    def called_clauses(self) -> Iterator[p.Rule]:
        """Those that hold for the calls so far, and for the calls that they make in turn."""
        while self._to_follow:
            attribute, key = self._to_follow.popleft()
            for clause in attribute.rules:
                bindings = self.probe.head_bindings(clause, key)
                if bindings is not None and UNKNOWN not in bindings.values():
                    if self.holds(clause.condition, bindings):
                        yield clause


def _is_called(rule: p.Labelled) -> bool:
    return isinstance(rule, p.Rule) and rule.head.attribute.on_demand
