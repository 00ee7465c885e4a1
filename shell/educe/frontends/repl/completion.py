"""What Tab offers in the REPL: answers, commands, paths, and the names and values of the knowledge base."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document

from educe.errors import printable
from educe.frontends.repl.commands import COMMANDS, find_command
from educe.ir.lowering.conclusions import CERTAINTIES
from educe.ir.program import Program
from educe.session.locating import bundled
from educe.session.naming import known_values
from educe.session.question import Question
from educe.types.values import fold, show, spell_name

if TYPE_CHECKING:
    from educe.frontends.repl.shell import Shell

Offers = dict[str, str]
"""Words, each with what it means."""

KEYWORDS = (
    "and or not if then else is in as for when do cf because rule priority default ask attribute relation "
    "goal test given expect fuzzy every unknown add remove change set forget print call stop"
).split()
_COMMANDS = {command.name: command.summary for command in COMMANDS}
_BEFORE_A_VALUE = re.compile(r"([\w']+)(?:\([^()]*\))?\s+(?:is(?:\s+not)?|=|!=)\s+$")


class Completions(Completer):
    def __init__(self, shell: Shell) -> None:
        self.shell = shell

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterable[Completion]:
        text = document.text_before_cursor.lstrip(": ")
        word = re.findall(r"[\w']*\Z", text)[0]
        before = text.removesuffix(word)
        for name, summary in _COMMANDS.items() if before else ():
            if name.startswith(text.casefold()):  # one of two words, such as `why not`
                yield Completion(name, -len(text), display_meta=summary)
        found = find_command(text) if " " in text else None
        if found and (found[1] or text.endswith(" ")):
            command, argument = found
            if command.completes in ("files", "bases"):
                word = text.split(None, 1)[-1] if argument else ""
                yield from PathCompleter(expanduser=True).get_completions(Document(word), complete_event)
            offers = self._for_argument(command.completes, before)
        elif document.text.lstrip().startswith(":") and not before:
            offers = _COMMANDS
        else:
            offers = self._for_line(before)
        for offer, meaning in offers.items():
            if fold(offer.lstrip("'")).startswith(fold(word.lstrip("'"))):
                yield Completion(offer, -len(word), display_meta=printable(meaning))

    def _for_argument(self, source: str, before: str) -> Offers:
        program = self.shell.kb.program
        match source:
            case "bases":
                return dict.fromkeys(bundled(), "bundled")
            case "commands":
                return _COMMANDS
            case "answers":
                return {given.name: given.attribute.question or "" for given in self.shell.session.answers}
            case "names":
                return _values(program, before) or _names(program)
            case "rules":
                rules = {r.name: r.span.place for r in [*program.rules, *program.action_rules] if r.name}
                return _values(program, before) or _names(program) | rules
        return {}

    def _for_line(self, before: str) -> Offers:
        program, question = self.shell.kb.program, self.shell.question
        commands = {} if before else _COMMANDS
        if question and not before.startswith("?"):
            return _answers(question, before) | commands
        return _values(program, before) or commands | _names(program) | dict.fromkeys(KEYWORDS, "")


def _answers(question: Question, before: str) -> Offers:
    offers = {show(choice): question.labels.get(choice, "") for choice in question.choices}
    if not before:
        offers["unknown"] = "I do not know"
    if not question.attribute.valued or before.endswith(" "):
        offers |= dict.fromkeys(CERTAINTIES, "")
    return offers


def _names(program: Program) -> Offers:
    return {spell_name(a.name): a.label or a.question or "" for a in program.names.values()}


def _values(program: Program, before: str) -> Offers:
    """After `lights is `."""
    subject = _BEFORE_A_VALUE.search(before)
    attribute = program.names.get(fold(subject[1].strip("'"))) if subject else None
    return dict.fromkeys(map(show, [*known_values(attribute), *attribute.sets]), "") if attribute else {}
