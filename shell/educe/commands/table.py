"""The one table of commands, which drives dispatch, help and completion."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Literal, NamedTuple, TypeAlias

from educe.commands import authoring, documents, interview, members, questions
from educe.commands.dialogue import Dialogue
from educe.commands.replies import Replies, Table
from educe.errors import Error
from educe.messages import Message, Wording
from educe.messages import replies as m
from educe.phrases import suggestion

Run: TypeAlias = Callable[[Dialogue, str], Replies]


class Command(NamedTuple):
    name: str
    argument: str
    summary: Wording
    run: Run
    completes: (
        Literal["names", "answers", "rules", "files", "bases", "commands", "lists", "members", "documents"]
        | None
    ) = None
    """What its argument is completed from. With `names`, `rules` or `answers`, it may call a member by name."""
    history: Literal["any", "name"] | None = None
    """The arguments that cannot give an answer away, and so may go into a history file: any, or a bare name."""


_AT_A_QUESTION = ("why", "how", "why not", "what if", "back", "change", "answers", "restart", "save", "quit")


def _help(dialogue: Dialogue, topic: str) -> Replies:
    if dialogue.question and not topic:
        yield from questions.guidance(dialogue.question)
        names = (*_AT_A_QUESTION, *(("add", "remove") if dialogue.rulebase.program.lists else ()))
        listed = [command for command in COMMANDS if command.name in names]
        yield _usages(listed, ("help all", m.HELP_ALL()))
    elif topic in ("", "all"):
        yield _usages(COMMANDS, ("? CONDITION", m.HELP_SHORT_QUERY()), ("STATEMENT.", m.HELP_STATEMENT()))
    elif listed := [command for command in COMMANDS if command.name.startswith(topic.casefold())]:
        yield _usages(listed)
    else:
        raise Error(m.NOT_A_COMMAND(word=topic), help=command_like(topic))


def _usages(commands: Iterable[Command], *more: tuple[str, Message]) -> Table:
    rows = [(f"{command.name} {command.argument}", command.summary()) for command in commands]
    return Table([*rows, *more], "commands")


def command_like(word: str) -> Message | None:
    return suggestion(word, [command.name for command in COMMANDS])


def _quit(dialogue: Dialogue, _: str) -> Replies:
    dialogue.finished = True
    yield from ()


def _deferred(module: str, name: str) -> Run:
    """For a command whose module is slow to import."""

    def run(dialogue: Dialogue, argument: str) -> Replies:
        yield from getattr(import_module(f"educe.commands.{module}"), name)(dialogue, argument)

    return run


COMMANDS = (
    Command("why", "[X]", m.HELP_WHY, interview.why, history="name"),
    Command("how", "[X]", m.HELP_HOW, interview.how, "names", history="name"),
    Command("reasons", "", m.HELP_REASONS, interview.reasons),
    Command("why not", "X", m.HELP_WHY_NOT, interview.why_not, "rules", history="name"),
    Command("what if", "ANSWERS", m.HELP_WHAT_IF, interview.what_if, "names"),
    Command("back", "", m.HELP_BACK, interview.back),
    Command("change", "NAME [ANSWER]", m.HELP_CHANGE, interview.change, "answers", history="name"),
    Command("add", "LIST [of MEMBER]", m.HELP_ADD, members.add, "lists", history="name"),
    Command("remove", "MEMBER", m.HELP_REMOVE, members.remove, "members"),
    Command("answers", "", m.HELP_ANSWERS, interview.answers),
    Command("document", "[NAME] [to FILE]", m.HELP_DOCUMENT, documents.document, "documents", history="name"),
    Command("consult", "[GOAL]", m.HELP_CONSULT, interview.consult, "names", history="name"),
    Command("restart", "", m.HELP_RESTART, interview.restart),
    Command("save", "[FILE]", m.HELP_SAVE, _deferred("saving", "save"), "files", history="any"),
    Command("resume", "[FILE]", m.HELP_RESUME, _deferred("saving", "resume"), "files", history="any"),
    Command("save test", "[NAME]", m.HELP_SAVE_TEST, _deferred("saving", "save_test")),
    Command("load", "KB", m.HELP_LOAD, authoring.load, "bases", history="any"),
    Command("reload", "", m.HELP_RELOAD, authoring.reload),
    Command("query", "CONDITION", m.HELP_QUERY, authoring.query, "names", history="name"),
    Command("facts", "[NAME]", m.HELP_FACTS, authoring.facts, "names", history="name"),
    Command("rules", "[NAME]", m.HELP_RULES, authoring.rules, "names", history="name"),
    Command("show", "NAME", m.HELP_SHOW, authoring.show, "rules", history="name"),
    Command("retract", "X", m.HELP_RETRACT, authoring.retract, "rules"),
    Command("agenda", "", m.HELP_AGENDA, authoring.agenda),
    Command("step", "[forward|backward] [N]", m.HELP_STEP, authoring.step, history="any"),
    Command("run", "", m.HELP_RUN, authoring.run),
    Command("trace", "[on|off]", m.HELP_TRACE, authoring.trace, history="any"),
    Command("check", "", m.HELP_CHECK, authoring.check),
    Command("test", "[coverage]", m.HELP_TEST, authoring.test, history="any"),
    Command("prove", "FORMULA", m.HELP_PROVE, _deferred("proving", "prove"), "names"),
    Command("plan", "[NAME] [SEARCH]", m.HELP_PLAN, _deferred("planning", "plan"), history="any"),
    Command(
        "plot", "X [over A, B] [to FILE]", m.HELP_PLOT, _deferred("pictures", "plot"), "names", history="name"
    ),
    Command("graph", "[KIND] [X] to FILE", m.HELP_GRAPH, _deferred("pictures", "graph"), "names"),
    Command("report", "FILE.html", m.HELP_REPORT, _deferred("pictures", "report"), "files", history="any"),
    Command("help", "[COMMAND|all]", m.HELP_HELP, _help, "commands", history="any"),
    Command("quit", "", m.HELP_QUIT, _quit),
)
_BY_NAME = {command.name: command for command in COMMANDS}
_OTHER_NAMES = {
    "exit": "quit",
    "explain": "why",
    "undo": "back",
    "whynot": "why not",
    "why-not": "why not",
    "what-if": "what if",
}


def find_command(line: str) -> tuple[Command, str] | None:
    """The command with the longest name that starts the line, and the rest of the line."""
    for count in (2, 1):
        parts = line.split(None, count)
        words, rest = parts[:count], "".join(parts[count:])
        name = " ".join(words).casefold().rstrip("?.!").removesuffix("()")
        if command := _BY_NAME.get(_OTHER_NAMES.get(name, name)):
            return command, rest.strip()
    return None
