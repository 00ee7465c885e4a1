"""Settles `?state in [open, held]` where `held` is also the name of a number or a date.

A name that could be an attribute's value or a word is refused. Here it cannot be the value: it stands among
the words of a field that holds nothing but words.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from educe.ir.program import Program
from educe.syntax import nodes as s
from educe.types.words import fold


def names_meant_as_words(node: s.ListOf, program: Program) -> set[str]:
    """The keys of the attributes whose names are only words in this list."""
    keys = [_word(item) for item in node.items]
    if node.rest or None in keys:
        return set()
    listed = {key for key in keys if key}
    types = {key: program.names[key].domain.type for key in listed if key in program.names}
    measures = {key for key, type_ in types.items() if type_.numeric or type_.temporal}
    return measures if measures and _fill_only_fields_of_words(listed - measures, program) else set()


def _fill_only_fields_of_words(words: set[str], program: Program) -> bool:
    """Whether some fact states one of the words, and each field that has one has only words."""
    fields: dict[tuple[str, int], set[str | None]] = defaultdict(set)
    for claim in _claims(program):
        attribute = program.names.get(claim.name.key)
        keys = [fold(name) for name in attribute.fields] if attribute else []
        for position, value in enumerate(claim.arguments):
            if isinstance(value, s.Named) and value.name.key in keys:
                fields[claim.name.key, keys.index(value.name.key)].add(_word(value.value))
            else:
                fields[claim.name.key, position].add(_word(value))
    holding = [values for values in fields.values() if values & words]
    return bool(holding) and not any(None in values for values in holding)


def _claims(program: Program) -> Iterator[s.Call]:
    for statement in program.statements:
        if isinstance(statement, s.Rule):
            for branch in statement.branches:
                for conclusion in branch.conclusions:
                    if isinstance(conclusion.claim, s.Call):
                        yield conclusion.claim


def _word(value: s.Expression) -> str | None:
    return value.key if isinstance(value, s.Name) else None
