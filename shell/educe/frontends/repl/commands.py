"""The one table of commands, which drives dispatch, help and completion."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from educe.errors import Error
from educe.frontends import terminal
from educe.frontends.repl import consulting, desk, prompts
from educe.phrases import suggest

if TYPE_CHECKING:
    from educe.frontends.repl.shell import Shell


class Command(NamedTuple):
    name: str
    argument: str
    summary: str
    run: Callable[[Shell, str], None]
    completes: str = ""
    """What its argument is completed from: `names`, `answers`, `rules`, `files`, `bases` or `commands`."""


_AT_A_QUESTION = ("why", "how", "why not", "what if", "back", "change", "answers", "restart", "save", "quit")


def show_help(shell: Shell, topic: str) -> None:
    if shell.question and not topic:
        prompts.explain(shell.question)
        listed = [command for command in COMMANDS if command.name in _AT_A_QUESTION]
        return _say_table(listed, {"help all": "The other commands"})
    if topic in ("", "all"):
        other_lines = {"? CONDITION": "Short for `query`", "STATEMENT.": "Add it to the knowledge base"}
        return _say_table(COMMANDS, other_lines)
    listed = [command for command in COMMANDS if command.name.startswith(topic.casefold())]
    if not listed:
        raise Error(f"`{topic}` is not a command", help=command_like(topic))
    return _say_table(listed, {})


def _say_table(commands: Iterable[Command], more: dict[str, str]) -> None:
    summaries = {f"{command.name} {command.argument}": command.summary for command in commands}
    for usage, summary in (summaries | more).items():
        terminal.say(f"  {usage:<23} {summary}")


def command_like(word: str) -> str | None:
    return suggest(word, [command.name for command in COMMANDS])


def leave(shell: Shell, _: str) -> None:
    shell.finished = True


def deferred(module: str, name: str) -> Callable[[Shell, str], None]:
    """For a command whose module is slow to import."""
    return lambda shell, argument: getattr(import_module(f"educe.frontends.repl.{module}"), name)(
        shell, argument
    )


COMMANDS = (
    Command("why", "[X]", "Why this question is asked; again, one level up", consulting.why),
    Command(
        "how", "[X]", "The rules, answers and arithmetic behind X, or the goals", consulting.how, "names"
    ),
    Command("why not", "X", "What stops X, and which answers would give it", consulting.why_not, "rules"),
    Command("what if", "ANSWERS", "What would change; nothing does", consulting.what_if, "names"),
    Command("back", "", "Take the last answer back", consulting.back),
    Command("change", "NAME [ANSWER]", "Answer a question again", consulting.change, "answers"),
    Command("answers", "", "List the answers so far", consulting.answers),
    Command("consult", "[GOAL]", "Start or go on asking", consulting.consult, "names"),
    Command("restart", "", "Forget every answer and start again", consulting.restart),
    Command(
        "save",
        "[FILE]",
        "Write the session; to a .kb file, the typed statements",
        deferred("keeping", "save"),
        "files",
    ),
    Command(
        "resume",
        "[FILE]",
        "Go on with a saved or interrupted session",
        deferred("keeping", "resume"),
        "files",
    ),
    Command(
        "save test", "[NAME]", "Add this consultation to the file as a test", deferred("keeping", "save_test")
    ),
    Command("load", "KB", "Read a knowledge base", desk.load, "bases"),
    Command("reload", "", "Read the file again, and keep the answers", desk.reload),
    Command("query", "CONDITION", "Its answers, or the value of an expression", desk.query, "names"),
    Command("facts", "[NAME]", "List what holds", desk.facts, "names"),
    Command("rules", "[NAME]", "List the rules, or those about a name", desk.rules, "names"),
    Command("show", "NAME", "A rule, or all that the file says of a name", desk.show, "rules"),
    Command("retract", "X", "Remove a fact, an answer or a rule", desk.retract, "rules"),
    Command("agenda", "", "The action rules that can fire, in order", desk.agenda),
    Command("step", "[N]", "Fire the first rule on the agenda", desk.step),
    Command("run", "", "Fire action rules until none can", desk.run),
    Command("trace", "[on|off]", "Show the rules as they hold", desk.trace),
    Command("check", "", "Find faults in the knowledge base", desk.check),
    Command("test", "[coverage]", "Run its tests, and list the rules that none fired", desk.test),
    Command(
        "prove",
        "FORMULA",
        "Prove or refute it; takes --method, --seconds, --answers, --steps",
        deferred("proving", "prove"),
        "names",
    ),
    Command("plan", "[NAME] [SEARCH]", "Find moves that reach a goal", deferred("planning", "plan")),
    Command(
        "plot",
        "X [over A, B] [to FILE]",
        "Draw fuzzy sets, a distribution or a surface",
        deferred("pictures", "plot"),
        "names",
    ),
    Command(
        "graph",
        "[KIND] [X] to FILE",
        "Draw the rules, a network or an explanation",
        deferred("pictures", "graph"),
        "names",
    ),
    Command(
        "report",
        "FILE.html",
        "Write the conclusions and their explanation as a page",
        deferred("pictures", "report"),
        "files",
    ),
    Command("help", "[COMMAND|all]", "This list", show_help, "commands"),
    Command("quit", "", "Leave", leave),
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
