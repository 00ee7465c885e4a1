"""Which typed lines may be written to a history file. Answers are private, in whatever form they are typed."""

from __future__ import annotations

import re

from educe.commands.dialogue import Dialogue
from educe.commands.lines import Kind, classify
from educe.commands.table import find_command
from educe.syntax import nodes as s
from educe.syntax.parser import parse_statements, source_of
from educe.types.values import fold

_NAME_WITHOUT_VALUES = re.compile(r"(\w+|'[^']+')(\((?:\s*(?:\?\w+|_)\s*[,)])+)?")
"""`fault`, or `parent(?x, _)`."""


def holds_no_answer(dialogue: Dialogue, typed: str) -> bool:
    """Ask before the line is served. Only forms that cannot carry an answer pass.

    A line that passes and is then refused must not be kept either: it may be a stray answer, such as `load is heavy`.
    """
    if dialogue.question:
        return False
    kind, text = classify(dialogue, typed)
    if kind is Kind.STATEMENT:
        return _only_rules(text)
    found = find_command(text) if kind is Kind.COMMAND else None
    if found is None:
        return False
    command, argument = found
    if command.history == "name" and (named := _NAME_WITHOUT_VALUES.fullmatch(argument)):
        program, name = dialogue.rulebase.program, fold(named[1].strip("'"))
        rules = (*program.rules, *program.action_rules)
        return name in program.names or any(rule.name and fold(rule.name) == name for rule in rules)
    return not argument or command.history == "any"


def _only_rules(text: str) -> bool:
    """Rules with a condition, and declarations. A fact, a default or a test could state an answer."""
    parsed = parse_statements(source_of("typed", text))
    return not parsed.errors and all(
        isinstance(statement, s.ActionRule | s.Declaration)
        or isinstance(statement, s.Rule)
        and statement.branches[0].condition is not None
        for statement in parsed.statements
    )
