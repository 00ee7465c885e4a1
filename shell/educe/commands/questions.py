"""How a question is put, and an answer repeated."""

from __future__ import annotations

from educe.commands.replies import Asking, Replies, Text
from educe.engine.belief import answered
from educe.engine.memory import WorkingMemory
from educe.engine.probe import Probe
from educe.explain.members import MemberNames
from educe.explain.templates import captioned
from educe.explain.values import belief_words
from educe.messages import COMMAS, Words
from educe.messages import replies as m
from educe.session.inputs.answers import Given
from educe.session.inputs.members import list_named, members_of
from educe.session.question import Question
from educe.types import type_of
from educe.types.domains import Domain
from educe.types.values import UNKNOWN, Value, show, spell


def _menu(question: Question) -> list[str]:
    """Choices that are numbers get no menu, whose own numbers would be taken for them."""
    choices = question.domain.choices.values()
    if not choices or question.domain.type.boolean or not all(type_of(x).textual for x in choices):
        return []
    return [question.labels.get(choice) or show(choice) for choice in question.choices]


def takes_any_text(question: Question) -> bool:
    """Then a command is taken for the answer, unless a `:` stands before it."""
    value_type = question.domain.type
    return value_type.textual and not value_type.enumerated


def _hint(question: Question) -> Words:
    domain = question.domain
    if domain.type.boolean:
        return m.YES_OR_NO()
    if not domain.type.numeric:
        return "" if takes_any_text(question) or _menu(question) else question.expects_words
    low, high = (None if end is None else _bound(domain, end) for end in (domain.low, domain.high))
    if domain.currency and low and high:
        return m.RANGE(low=low, high=high)
    if low and high:
        return (
            m.RANGE_IN_UNIT(low=low, high=high, unit=domain.unit)
            if domain.unit
            else m.RANGE(low=low, high=high)
        )
    kind = m.AN_AMOUNT() if domain.currency else m.A_WHOLE_NUMBER() if domain.type.discrete else m.A_NUMBER()
    if domain.unit:
        kind = m.IN_UNIT(kind=kind, unit=domain.unit)
    return m.AT_LEAST(kind=kind, low=low) if low else m.AT_MOST(kind=kind, high=high) if high else kind


def _bound(domain: Domain, end: Value) -> str:
    return domain.display(end) if domain.currency or domain.locale else show(end)


def asking(question: Question, again: bool = False) -> Asking:
    return Asking(question, _hint(question), _menu(question), again)


def guidance(question: Question) -> Replies:
    """The author's help, and how to answer."""
    if question.help:
        yield Text(question.help, "heading")
    yield Text(m.ANSWER_IS(expects=question.expects_words))
    boolean = question.domain.type.boolean
    examples = "`probably`, `probably not`, `yes 0.7`" if boolean else "`VALUE cf 0.8`"
    yield Text(m.IF_UNSURE(examples=examples))
    yield Text("")


def understood(given: Given, memory: WorkingMemory) -> Words:
    """An answer in the author's words, with its certainties."""
    if members := list_named(memory.plan.program, given.attribute):
        names = MemberNames(Probe(memory)).of_list(members)
        listed = [names.get(spell(member), spell(member)) for member in members_of(given)]
        if listed:
            return COMMAS(listed) if given.parts[-1][0] is not UNKNOWN else m.SO_FAR(members=COMMAS(listed))
    belief = answered(given.attribute, given.parts, memory.plan.program.threshold)
    return belief_words(captioned(given.attribute, given.key, Probe(memory)), belief)
