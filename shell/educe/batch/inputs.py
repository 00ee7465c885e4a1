"""The names that a column of a batch may stand for, and how a title names one."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence
from contextlib import suppress
from typing import NamedTuple

from educe.errors import AnswerError, Error
from educe.explain.propositions import only_rules_conclude
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.session.inputs.cases import Assumed, Case, split_assumed
from educe.session.rulebase import Rulebase
from educe.types.values import UNKNOWN, Row
from educe.types.words import fold, quote, spell_name

_INSTANCE = re.compile(r"'?([^(]+?)'?\s*\((.+)\)", re.DOTALL)
_LITERAL = re.compile(r"[^\W\d_]\w*|-?(0|[1-9]\d*)(\.\d*[1-9])?|\d{4}-\d\d-\d\d(T[\d:]+)?")
"""A word, a number or a date, which in a title means what it does in a rule."""
_AS_IN_A_RULE = re.compile(r'["\[]|\w\(')
"""A sign that the arguments are quoted text, a list or a structure."""


class Input(NamedTuple):
    """An attribute, or one instance of it, in a form that can be sent to a worker."""

    name: str
    key: Row = ()

    def attribute(self, rulebase: Rulebase) -> Attribute:
        return rulebase.program.names[fold(self.name)]


def goal_name(goal: p.Goal) -> str:
    return goal.attribute.name if UNKNOWN in goal.key else goal.attribute.instance(goal.key)


def prompt_of(attribute: Attribute) -> str | None:
    """The text of its question, which is the title of its column in what a web form exports."""
    prompt = attribute.prompt
    return prompt.value if isinstance(prompt, p.Const) and isinstance(prompt.value, str) else None


def is_input(attribute: Attribute) -> bool:
    """It is asked, or has nothing but defaults that could give it a value, like a variable of a network."""
    stated = attribute.facts or attribute.graded or any(rule.stated for rule in attribute.rules)
    decided = stated or attribute.arity or attribute.changed or only_rules_conclude(attribute)
    return not attribute.hidden and bool(attribute.asked or not decided)


def read_assumptions(
    rulebase: Rulebase, assume: Assumed, given: Container[Attribute]
) -> tuple[list[Attribute], tuple[Case, ...]]:
    """The names whose given values overrule the rules, and the cases that are assumed besides.

    It takes what `kb.run` does and, for a repeated `--assume`, a tuple in which names and cases are mixed.
    """
    parts = [split_assumed(rulebase, part, given) for part in (assume if type(assume) is tuple else [assume])]
    names = {attribute for allowed, _ in parts for attribute in allowed if not attribute.hidden}
    return sorted(names, key=lambda attribute: attribute.slot), tuple(case for _, case in parts if case)


def inputs_of(rulebase: Rulebase, goals: Sequence[p.Goal]) -> list[Attribute]:
    """A goal is never among them, so that the expected answer in a test file cannot steer the rules.

    Nor is what belongs to the members of a list, which comes in the cell of that list.
    """
    sought = {goal.attribute for goal in goals if UNKNOWN in goal.key or not goal.key}
    lists = rulebase.program.lists.values()
    of_members = {field.attribute for members in lists for field in members.fields.values()}
    of_members.update(members.attribute for members in lists if members.owner)
    return [a for a in rulebase.program.attributes if is_input(a) and a not in sought and a not in of_members]


def split_instance(title: str) -> tuple[str, str]:
    """`disabled(Ann)` as a name and its arguments; without brackets, the arguments are empty."""
    found = _INSTANCE.fullmatch(title)
    return (found[1], found[2].strip()) if found else (title, "")


def instance_titled(rulebase: Rulebase, attribute: Attribute, title: str) -> Input:
    """People leave the quotes out of a title, as in `disabled(Mary Jane)`."""
    written = split_instance(title)[1]
    arguments = [written] if attribute.arity == 1 else [part.strip() for part in written.split(",")]
    attempts = [written] if _AS_IN_A_RULE.search(written) else []
    attempts.append(", ".join(text if _LITERAL.fullmatch(text) else quote(text) for text in arguments))
    attempts.append(", ".join(map(quote, arguments)))  # for a word that is also a name or a keyword
    for attempt in attempts if written else ():
        with suppress(Error):
            return Input(attribute.name, rulebase.instance(f"{spell_name(attribute.name)}({attempt})")[1])
    raise AnswerError(
        f"`{title}` names no instance of {attribute.name}",
        help=f"write it like `{attribute.instance('abcdefghijkl'[: attribute.arity])}`",
        code="bad-instance-column",
    )
