"""Commands for the person who is being interviewed."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from educe.engine.questions.needs import Need
from educe.errors import Error
from educe.frontends import terminal
from educe.frontends.repl import prompts
from educe.frontends.repl.desk import load
from educe.session.inputs.answers import Instance
from educe.session.knowledge import KnowledgeBase
from educe.session.locating import locate
from educe.session.question import Question

if TYPE_CHECKING:
    from educe.frontends.repl.shell import Shell


def why(shell: Shell, subject: str) -> None:
    question = shell.question
    if subject or question is None:
        return how(shell, subject)
    terminal.say_tree(question.why(shell.why_level))
    if shell.why_level >= len(question.levels):
        terminal.tell("There is no level above this.")
    shell.why_level += 1
    return None


def how(shell: Shell, subject: str) -> None:
    terminal.say_tree(shell.session.how(subject.rstrip("? ") or None))


def why_not(shell: Shell, subject: str) -> None:
    terminal.say_tree(shell.session.why_not(subject))


def what_if(shell: Shell, answers: str) -> None:
    if not answers:
        raise Error(
            "`what if` needs other answers", help="write it like `what if lights is dim; battery_age = 2`"
        )
    terminal.say_tree(shell.session.what_if(answers).differences())


def back(shell: Shell, _: str) -> None:
    if shell.session.back() is None:
        raise Error("there is no answer to take back")
    shell.go_on()


def _named(kb: KnowledgeBase, argument: str) -> tuple[str, Instance, str]:
    """The name that starts the argument, which may have spaces in it, and the rest."""
    ends = [found.start() for found in re.finditer(r"\s+|=|$", argument)][:20]
    for end in reversed(ends[1:]):
        with suppress(Error):
            return _split_at(kb, argument, end)
    return _split_at(kb, argument, ends[0])


def _split_at(kb: KnowledgeBase, argument: str, end: int) -> tuple[str, Instance, str]:
    name = argument[:end]
    return name, kb.instance(name), re.sub(r"(?i)^\s*(=|is\b|to\b)?\s*", "", argument[end:])


def change(shell: Shell, argument: str) -> None:
    if not argument:
        raise Error("`change` needs the name of an answer", help="`answers` lists them")
    name, (attribute, key), text = _named(shell.kb, argument)
    if not attribute.asked and not (text and (attribute, key) in shell.session.asked):
        raise Error(
            f"{attribute.name} is not a question", help="`answers` lists those that you have answered"
        )
    if text:
        shell.session.answer(name, text)
        shell.go_on()
    else:  # the old answer stands until there is a new one
        shell.ask(Question(shell.session.memory, Need(attribute, key)))


def answers(shell: Shell, _: str) -> None:
    memory = shell.session.memory
    lines = [f"{given.name}: {prompts.understood(given, memory)}" for given in shell.session.answers]
    terminal.say("\n".join(lines) or "no answers yet")


def consult(shell: Shell, subject: str) -> None:
    """The subject is a goal if it can be, and else a knowledge base."""
    if subject:
        try:
            shell.session.goals = shell.kb.goals(subject)
        except Error as error:
            try:
                locate(subject)
            except Error as other:
                raise (error if shell.kb.program.names and not subject.endswith(".kb") else other) from None
            load(shell, subject)
    elif not shell.kb.program.statements:
        raise Error("no knowledge base is loaded", help="try `load car`")
    shell.start()


def restart(shell: Shell, _: str) -> None:
    shell.session.restart()
    shell.traced = None if shell.traced is None else set()
    shell.start()
