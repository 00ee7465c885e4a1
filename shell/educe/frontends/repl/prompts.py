"""How a question is put, and an answer repeated."""

from __future__ import annotations

import click

from educe.engine.belief import answered
from educe.engine.memory import WorkingMemory
from educe.engine.probe import Probe
from educe.explain.wording import captioned, values_text
from educe.frontends import terminal
from educe.session.inputs.answers import Given
from educe.session.question import Question
from educe.types.values import show

_MOST_CHOICES = 30
_MOST_IN_A_LINE = 8


def _menu(question: Question) -> list[str]:
    """Choices that are numbers get no menu, whose own numbers would be taken for them."""
    if question.type != "word" or not all(type(choice) is str for choice in question.choices):
        return []
    return [
        f"{n}. {question.labels.get(choice) or show(choice)}" for n, choice in enumerate(question.choices, 1)
    ]


def _hint(question: Question) -> str:
    domain = question.attribute.domain
    if question.type == "yesno":
        return "y/n"
    if not domain.numeric:
        return "" if question.type == "text" or _menu(question) else question.expects
    low, high = (None if end is None else show(end) for end in (domain.low, domain.high))
    kind = "a whole number" if question.type == "integer" else "a number"
    if low and high:
        return f"{low} to {high} {domain.unit or ''}".rstrip()
    bound = f", at least {low}" if low else f", at most {high}" if high else ""
    return f"{kind} in {domain.unit}{bound}" if domain.unit else kind + bound


def put(question: Question, again: bool = False) -> None:
    """When it is put `again`, a short menu shares its line."""
    menu, hints = _menu(question), [_hint(question)]
    if again and len(menu) <= _MOST_IN_A_LINE:
        menu, hints = [], [*hints, ", ".join(menu)]
    if question.multiple:
        hints.append("one or more, with commas between, or `none`")
    hint = "; ".join(filter(None, hints))
    terminal.say()
    click.echo(terminal.styled(question.prompt, bold=True) + terminal.styled(hint and f" ({hint})", dim=True))
    for line in menu[:_MOST_CHOICES]:
        terminal.say(f"  {line}")
    if menu[_MOST_CHOICES:]:
        terminal.tell(f"  … and {len(menu) - _MOST_CHOICES} more; Tab lists them")


def explain(question: Question) -> None:
    """The author's help, and how to answer."""
    if question.help:
        terminal.say(question.help, bold=True)
    terminal.say(f"The answer is {question.expects}.")
    example = "`probably`, `probably not`, `yes 0.7`" if question.type == "yesno" else "`VALUE cf 0.8`"
    terminal.say(f"If you are not sure: {example}, or `unknown`. A command always works after a `:`.\n")


def understood(given: Given, memory: WorkingMemory) -> str:
    belief = answered(given.attribute, given.parts, memory.plan.program.threshold)
    return values_text(captioned(given.attribute, given.key, Probe(memory)), belief)
