"""What could be typed next: answers, commands, and the names and values of the knowledge base."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeAlias

from educe.commands.dialogue import Dialogue
from educe.commands.members import shown_names
from educe.commands.table import COMMANDS, Command, find_command
from educe.ir.expansion.documents import documents
from educe.ir.lowering.conclusions import CERTAINTIES
from educe.ir.program import Program
from educe.keywords import KEYWORDS
from educe.messages import Words
from educe.messages import replies as m
from educe.session.locating import bundled
from educe.session.naming import known_values
from educe.session.question import Question
from educe.types.values import fold, show, spell_name

Meanings: TypeAlias = Mapping[str, Words]

_COMMANDS: dict[str, Words] = {command.name: command.summary() for command in COMMANDS}
_BEFORE_A_VALUE = re.compile(r"([\w']+)(?:\([^()]*\))?\s+(?:is(?:\s+not)?|=|!=)\s+$")


class Offer(NamedTuple):
    text: str
    replaces: int
    """How many characters before the cursor."""
    meaning: Words


def offers(dialogue: Dialogue, typed: str) -> Iterator[Offer]:
    """`typed` is the line up to the cursor."""
    text = typed.lstrip(": ")
    word = re.findall(r"[\w']*\Z", text)[0]
    before = text.removesuffix(word)
    for name, summary in _COMMANDS.items() if before else ():
        if name.startswith(text.casefold()):  # one of two words, such as `why not`
            yield Offer(name, len(text), summary)
    if command := _past_its_name(text):
        path = path_begun(typed)
        word = word if path is None else path
        meanings = _for_argument(dialogue, command, before)
    elif typed.lstrip().startswith(":") and not before:
        meanings = _COMMANDS
    else:
        meanings = _for_line(dialogue, before)
    for offer, meaning in meanings.items():
        if fold(offer.lstrip("'")).startswith(fold(word.lstrip("'"))):
            yield Offer(offer, len(word), meaning)


def path_begun(typed: str) -> str | None:
    """What has been typed of a path, where a command wants one. The front end knows which files to offer."""
    text = typed.lstrip(": ")
    command = _past_its_name(text)
    if command and command.completes in ("files", "bases"):
        return "".join(text.split(None, 1)[1:])
    return None


def _past_its_name(text: str) -> Command | None:
    found = find_command(text) if " " in text else None
    return found[0] if found and (found[1] or text.endswith(" ")) else None


def _for_argument(dialogue: Dialogue, command: Command, before: str) -> Meanings:
    program = dialogue.rulebase.program
    match command.completes:
        case "bases":
            return dict.fromkeys(bundled(), m.BUNDLED())
        case "commands":
            return _COMMANDS
        case "lists":
            return {members.name: members.attribute.question or "" for members in program.lists.values()}
        case "members":
            return {name: notation for notation, name in shown_names(dialogue).items()}
        case "documents":
            return {each.name.text: each.span.place for each in documents(program).values()}
        case "answers":
            return {given.name: given.attribute.question or "" for given in dialogue.consultation.answers}
        case "names":
            return _values(program, before) or _names(program)
        case "rules":
            rules = {r.name: r.span.place for r in [*program.rules, *program.action_rules] if r.name}
            return _values(program, before) or _names(program) | rules
    return {}


def _for_line(dialogue: Dialogue, before: str) -> Meanings:
    program, question = dialogue.rulebase.program, dialogue.question
    commands = {} if before else _useful_commands(program)
    if question and not before.startswith("?"):
        return _answers(question, before) | commands
    return _values(program, before) or {**commands, **_names(program), **dict.fromkeys(KEYWORDS, "")}


def _useful_commands(program: Program) -> dict[str, Words]:
    """Without those about lists or documents where the knowledge base has none, which would crowd out answers."""
    has = {"lists": program.lists, "members": program.lists, "documents": documents(program)}
    return {each.name: _COMMANDS[each.name] for each in COMMANDS if has.get(each.completes or "", True)}


def _answers(question: Question, before: str) -> dict[str, Words]:
    meanings: dict[str, Words] = {
        show(choice): question.labels.get(choice, "") for choice in question.choices
    }
    if not before:
        meanings["unknown"] = m.DO_NOT_KNOW()
    if not question.attribute.valued or before.endswith(" "):
        meanings |= dict.fromkeys(CERTAINTIES, "")
    return meanings


def _names(program: Program) -> dict[str, str]:
    return {spell_name(a.name): a.label or a.question or "" for a in program.names.values()}


def _values(program: Program, before: str) -> Meanings:
    """After `lights is `."""
    subject = _BEFORE_A_VALUE.search(before)
    attribute = program.names.get(fold(subject[1].strip("'"))) if subject else None
    return dict.fromkeys(map(show, [*known_values(attribute), *attribute.sets]), "") if attribute else {}
