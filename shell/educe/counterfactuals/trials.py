"""Tries changes of answers on copies of a session."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from typing import NamedTuple, TypeAlias

from educe.counterfactuals.what_if import with_answers
from educe.engine.memory import WorkingMemory
from educe.engine.probe import Probe
from educe.engine.production.matches import rule_of
from educe.errors import Error
from educe.ir import program as p
from educe.session.consultation import Consultation
from educe.session.inputs.answers import Given, Instance, Parts
from educe.session.requirements import broken

Intervention: TypeAlias = dict[Instance, Parts]
"""The answers that a trial gives in place of the session's own."""


class Target(NamedTuple):
    """A condition that should hold, or an action rule that should fire."""

    condition: p.Condition
    rule: p.Labelled | None = None

    @property
    def is_firing(self) -> bool:
        return type(self.rule) is p.ActionRule

    def memory_in(self, session: Consultation, memory: WorkingMemory | None = None) -> WorkingMemory:
        """A working memory of the session in which all that the condition reads is worked out."""
        reads = [reference.attribute for reference in p.references(self.condition)]
        memory = memory or session.memory_for(reads)
        memory.ensure(reads)
        return memory

    def is_met(self, session: Consultation, memory: WorkingMemory | None = None) -> bool:
        if self.is_firing:
            return any(rule_of(match) is self.rule for _, _, match in session.agenda.log)
        return Probe(self.memory_in(session, memory)).strength(self.condition, {}) > 0


def in_order(changes: Intervention) -> list[Given]:
    """As the file declares their inputs."""
    answers = (Given(attribute, key, parts) for (attribute, key), parts in changes.items())
    return sorted(answers, key=lambda given: (given.attribute.slot, given.name))


class Trials:
    def __init__(self, session: Consultation, target: Target) -> None:
        self.session = session
        self.target = target
        self._broken = set(broken(session.memory))
        self._outcomes: dict[frozenset[tuple[Instance, Parts]], bool] = {frozenset(): False}

    @cached_property
    def unchanged(self) -> Consultation:
        return with_answers(self.session, ())

    def changed(self, changes: Intervention) -> Consultation:
        return with_answers(self.session, in_order(changes)) if changes else self.unchanged

    def was_tried(self, changes: Intervention) -> bool:
        return frozenset(changes.items()) in self._outcomes

    def works(self, changes: Intervention) -> bool:
        key = frozenset(changes.items())
        if key not in self._outcomes:
            self._outcomes[key] = False
            with suppress(Error):  # answers that lead to an error, or break a requirement, are no remedy
                twin = self.changed(changes)
                self._outcomes[key] = self.target.is_met(twin) and not broken(twin.memory, self._broken)
        return self._outcomes[key]

    def minimal(self, changes: Intervention) -> Intervention:
        """These changes, which work, less any that they can do without."""
        while True:
            smaller = ({i: parts for i, parts in changes.items() if i != left_out} for left_out in changes)
            enough = next(filter(self.works, smaller), None)
            if enough is None:
                return changes
            changes = enough
