"""What a user means by a lone word after `how`, `why not` or `show`: a value, or a rule."""

from __future__ import annotations

from educe.errors import Error
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.types import type_of
from educe.types.values import UNKNOWN, Value
from educe.types.words import fold


def known_values(attribute: Attribute) -> list[Value]:
    """Those that are declared, and those that rules conclude."""
    heads = [rule.head.parts[-1] for rule in attribute.rules] if attribute.valued else []
    concluded = [head.value for head in heads if type(head) is p.Const]
    return list(dict.fromkeys([*attribute.domain.choices.values(), *concluded]))


def spelt_out(program: p.Program, text: str) -> str:
    """A lone value as the conclusion that it stands for. Any other text stays as it is."""
    key = fold(text.strip("'\""))
    if key in program.names:
        return text
    conclusions = [
        attribute.proposition((UNKNOWN,) * attribute.arity, value)
        for attribute in program.attributes
        if attribute.valued and attribute.derived and not attribute.hidden
        for value in known_values(attribute)
        if type_of(value).textual and fold(value) == key
    ]
    if len(conclusions) > 1:
        raise Error(
            f"`{text}` is a value of several attributes",
            help=f"write `{'` or `'.join(conclusions[:4])}`",
            code="ambiguous-value",
        )
    return conclusions[0] if conclusions else text


def all_rules(program: p.Program) -> list[p.Labelled]:
    return [*program.action_rules, *program.rules, *program.moves]


def rules_called(program: p.Program, text: str) -> list[p.Labelled]:
    """By name or by place, with or without the word `rule`. A written rule may have made several."""
    name = text[len("rule ") :] if text.casefold().startswith("rule ") else text
    key = fold(name.strip().strip("'\""))
    by_place = ":" in key
    return [
        rule
        for rule in all_rules(program)
        if rule.name and fold(rule.name) == key or by_place and fold(rule.span.place) == key
    ]
