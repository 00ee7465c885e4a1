"""Commands for the person who is being interviewed."""

from __future__ import annotations

import re
from contextlib import suppress

from educe.commands import questions
from educe.commands.authoring import load
from educe.commands.dialogue import Dialogue
from educe.commands.members import field_change
from educe.commands.replies import Explanation, Notice, Replies, Text
from educe.engine.probe import Probe
from educe.engine.questions.needs import Need
from educe.errors import Error
from educe.explain.members import MemberNames
from educe.messages import replies as m
from educe.session.inputs.answers import Instance
from educe.session.locating import locate
from educe.session.rulebase import Rulebase
from educe.types.values import Row


def why(dialogue: Dialogue, subject: str) -> Replies:
    question = dialogue.question
    if subject or question is None:
        yield from how(dialogue, subject)
        return
    level, dialogue.why_level = dialogue.why_level, dialogue.why_level + 1
    yield Explanation(question.why(level))
    if level >= len(question.levels):
        yield Notice(m.TOP_LEVEL())


def how(dialogue: Dialogue, subject: str) -> Replies:
    yield Explanation(dialogue.consultation.how(subject.rstrip("? ") or None))


def reasons(dialogue: Dialogue, _: str) -> Replies:
    from educe.explain import public

    result = dialogue.consultation.result()
    yield Explanation(
        public.reasons(result.memory, result.log, [(o.attribute, o.key) for o in result.values()])
    )


def why_not(dialogue: Dialogue, subject: str) -> Replies:
    yield Explanation(dialogue.session.why_not(subject))


def what_if(dialogue: Dialogue, answers: str) -> Replies:
    if not answers:
        raise Error(m.WHAT_IF_NEEDS(), help=m.WRITE_LIKE(example="what if lights is dim; battery_age = 2"))
    yield Explanation(dialogue.session.what_if(answers).differences())


def back(dialogue: Dialogue, _: str) -> Replies:
    if dialogue.consultation.back() is None:
        raise Error(m.NOTHING_TO_TAKE_BACK())
    dialogue.go_on()
    yield from ()


def _leading_name(rulebase: Rulebase, argument: str) -> tuple[str, Instance, str]:
    """The name that starts the argument, which may have spaces in it, and the rest."""
    ends = [found.start() for found in re.finditer(r"\s+|=|$", argument)][:20]
    for end in reversed(ends[1:]):
        with suppress(Error):
            return _split_at(rulebase, argument, end)
    return _split_at(rulebase, argument, ends[0])


def _split_at(rulebase: Rulebase, argument: str, end: int) -> tuple[str, Instance, str]:
    name = argument[:end]
    return name, rulebase.instance(name), _without_link(argument[end:])


def _without_link(text: str) -> str:
    return re.sub(r"(?i)^\s*(=|is\b|to\b)?\s*", "", text)


def change(dialogue: Dialogue, argument: str) -> Replies:
    if not argument:
        raise Error(m.CHANGE_NEEDS(), help=m.SEE_ANSWERS())
    if of_member := field_change(dialogue, argument):
        member, field, text = of_member
        fields = dialogue.rulebase.program.lists[member.name].fields
        if field is None:
            dialogue.go_on()
            dialogue.queued = [Need(each.attribute, (member,)) for each in fields.values()]
            return
        key: Row = (member,)
        attribute = fields[field].attribute
        name, text = attribute.subject(key), _without_link(text)
    else:
        name, (attribute, key), text = _leading_name(dialogue.rulebase, argument)
    if not attribute.asked and not (text and (attribute, key) in dialogue.consultation.asked):
        raise Error(m.NOT_A_QUESTION(name=attribute.name), help=m.SEE_ANSWERED())
    if text:
        yield from dialogue.submit(dialogue.consultation.read_answer(name, text))
        dialogue.go_on()
    else:
        yield from dialogue.ask_again(Need(attribute, key))


def answers(dialogue: Dialogue, _: str) -> Replies:
    memory, given = dialogue.consultation.memory, dialogue.consultation.answers
    names = MemberNames(Probe(memory))
    for answer in given:
        yield Text(m.ANSWER(name=names.in_text(answer.name), value=questions.understood(answer, memory)))
    if not given:
        yield Text(m.NO_ANSWERS())


def consult(dialogue: Dialogue, subject: str) -> Replies:
    """The subject is a goal if it can be, and else a knowledge base."""
    if subject:
        try:
            dialogue.consultation.goals = dialogue.rulebase.goals(subject)
        except Error as error:
            try:
                locate(subject)
            except Error as other:
                raise (
                    error if dialogue.rulebase.program.names and not subject.endswith(".kb") else other
                ) from None
            yield from load(dialogue, subject)
    elif not dialogue.rulebase.program.statements:
        raise Error(m.NOTHING_LOADED(), help=m.TRY_LOAD())
    yield from dialogue.start()


def restart(dialogue: Dialogue, _: str) -> Replies:
    dialogue.consultation.restart()
    dialogue.traced = None if dialogue.traced is None else set()
    yield from dialogue.start()
