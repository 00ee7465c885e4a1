"""`require`: which requirements the answers break, and which answers must go for them to hold again."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from educe.engine.belief import answered
from educe.engine.memory import WorkingMemory
from educe.engine.probe import Probe
from educe.errors import AnswerError
from educe.ir import program as p
from educe.session.inputs.answers import NO_ANSWER, Given
from educe.session.inputs.members import is_awaiting, list_named
from educe.session.instances import instances
from educe.types.values import UNKNOWN, Row, Structure
from educe.types.words import fold


class RequirementError(AnswerError):
    """Its message is the author's own."""

    code = "requirement"


class Breach(NamedTuple):
    """A requirement that fails, for one match of its `for`."""

    requirement: p.Requirement
    key: Row

    def message(self, memory: WorkingMemory) -> str:
        from educe.explain.templates import fill
        from educe.ir.domains import bound_by

        bindings = dict(zip(self.requirement.variables, self.key, strict=True))
        return fill(self.requirement.message, Probe(memory), bindings, bound_by(self.requirement.scope))

    def error(self, memory: WorkingMemory) -> RequirementError:
        return RequirementError(self.message(memory), code=RequirementError.code)


def broken(memory: WorkingMemory, known: Collection[Breach] = ()) -> list[Breach]:
    """In the order of the file, apart from those that are `known`. One that is undecided is not broken."""
    found = []
    for requirement in memory.plan.program.requirements:
        attribute = requirement.attribute
        for key, belief in instances(memory, p.Goal(attribute, (UNKNOWN,) * attribute.arity)):
            if belief.truth > 0 and (breach := Breach(requirement, key)) not in known:
                found.append(breach)
    return found


def refuse_broken(memory: WorkingMemory, known: Collection[Breach] = ()) -> None:
    if breaches := broken(memory, known):
        raise breaches[0].error(memory)


def later_answers(changed: Given, answers: Sequence[Given]) -> list[Given]:
    """Those that came after the one that is changed, or whose question is declared after it.

    A change makes an answer the latest one, so the order in which they came is not enough for a second change.
    """
    place = next((i for i, given in enumerate(answers) if given.instance == changed.instance), None)
    if place is None or is_awaiting(answers[place]):  # the next step of a list is a new answer
        return []
    declared_later = (
        given
        for given in answers[:place]
        if (given.attribute.position or 0) > (changed.attribute.position or 0)
    )
    later = (*declared_later, *answers[place + 1 :])
    return [given for given in later if given.attribute.asked and not _lists_subject(given, changed.key)]


def _lists_subject(given: Given, key: Row) -> bool:
    """Whether it is the list of the member that an answer is about, or of one of that member's owners.

    Such a list is closed after its members are described, but to take it back would lose them all.
    """
    while key and type(member := key[0]) is Structure:
        key = member.arguments[:-1]
        if given.key == key and fold(given.attribute.name) == member.name:
            return True
    return False


def to_ask_again(
    memory: WorkingMemory, candidates: Sequence[Given], known: Collection[Breach]
) -> list[Given]:
    """The fewest and latest of these answers without which nothing new is broken. Empty if there are no such."""
    memory, program = memory.branch(), memory.plan.program
    under = memory.plan.cone(breach.requirement.attribute for breach in broken(memory, known))
    read = [given for given in candidates if given.attribute in under and given.parts != NO_ANSWER]
    for given in read:
        memory.answer(*given.instance, None)
    if broken(memory, known):
        return []
    withdrawn = []
    for given in sorted(
        read, key=lambda given: not list_named(program, given.attribute)
    ):  # a whole list is the last to go
        memory.answer(*given.instance, answered(given.attribute, given.parts, program.threshold))
        if broken(memory, known):
            memory.answer(*given.instance, None)
            withdrawn.append(given)
    return withdrawn
