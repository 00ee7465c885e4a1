"""Hands a typed line to what serves it, and turns every error into a reply."""

from __future__ import annotations

from educe.commands import lines, questions
from educe.commands.dialogue import TYPED, Dialogue
from educe.commands.lines import Kind
from educe.commands.members import in_notation
from educe.commands.replies import Notice, Refusal, Replies, Text, Understood
from educe.commands.table import command_like, find_command
from educe.errors import AnswerError, Error
from educe.messages import replies as m
from educe.session.inputs.answers import Given
from educe.session.question import Question
from educe.session.saving.restore import carry_on
from educe.types.values import fold


def respond(dialogue: Dialogue, typed: str) -> Replies:
    """The replies to a line, up to the next question or the conclusions."""
    yield from guarded(dialogue, serve(dialogue, typed))
    if not dialogue.finished:
        yield from guarded(dialogue, dialogue.advance())


def guarded(dialogue: Dialogue, replies: Replies) -> Replies:
    """The same replies, with what rules print between them, and with a refusal in place of an error."""
    for reply in _refusing(dialogue, replies):
        yield from _printed(dialogue)
        yield reply
    yield from _printed(dialogue)


def _refusing(dialogue: Dialogue, replies: Replies) -> Replies:
    try:
        yield from replies
    except Error as error:
        yield Refusal(error)
        if dialogue.question:
            yield questions.asking(dialogue.question, again=True)


def _printed(dialogue: Dialogue) -> list[Text]:
    texts = [Text(line) for line in dialogue.printed]
    dialogue.printed.clear()
    return texts


def serve(dialogue: Dialogue, typed: str) -> Replies:
    """The replies to the line alone. A line that cannot be served raises `Error`."""
    if "\0" in typed:
        raise Error(m.NOT_PLAIN_TEXT(), help=m.SAVE_AS_UTF8())
    question = dialogue.question
    kind, text = lines.classify(dialogue, typed)
    if kind is Kind.ANSWER and question:
        yield from _answer(dialogue, question, text)
    elif kind is Kind.COMMAND:
        yield from _command(dialogue, text)
    elif kind is Kind.STATEMENT:
        yield from _add_statements(dialogue, text)
    elif kind is Kind.NONSENSE:
        word = text.split()[0]
        raise Error(m.NOT_A_COMMAND(word=word), help=command_like(word) or m.KINDS_OF_LINE())
    if question and question is dialogue.question and kind is not Kind.COMMENT and not dialogue.finished:
        yield questions.asking(question, again=True)


def _command(dialogue: Dialogue, text: str) -> Replies:
    found = find_command(text)
    assert found is not None
    command, argument = found
    if argument and not command.argument:
        raise Error(m.TAKES_NOTHING(command=command.name), help=m.SEE_HELP(command=command.name))
    if command.name != "why":
        dialogue.why_level = 0
    if command.completes in ("names", "rules", "answers"):
        argument = in_notation(dialogue, argument)
    return command.run(dialogue, argument)


def _answer(dialogue: Dialogue, question: Question, text: str) -> Replies:
    try:
        answer = lines.read_answer(dialogue.consultation, question, text)
    except AnswerError as error:
        mend = error.mend or command_like(text) or m.ANSWER_AGAIN()
        raise AnswerError(error.cause, error.span, mend, code=error.code) from None
    given, domain = answer.entries[0], question.domain
    assert isinstance(given, Given)
    if find_command(text) and not domain.choices:
        yield Understood(m.TAKEN_AS_ANSWER(command=text))
    elif domain.choices or domain.locale and domain.type.temporal:
        meaning = questions.understood(given, dialogue.consultation.memory)
        if fold(str(meaning)) != fold(text):
            yield Understood(meaning)
    yield from dialogue.submit(answer)


def _add_statements(dialogue: Dialogue, text: str) -> Replies:
    name = TYPED + (str(dialogue.additions + 1) if dialogue.additions else "")
    rulebase = dialogue.rulebase.revised(dialogue.rulebase.program.statements, text, name)
    consultation = carry_on(dialogue.consultation, rulebase, dialogue.on_print)
    dialogue.additions += 1
    yield from dialogue.adopt(consultation)
    yield Notice(m.ADDED())
