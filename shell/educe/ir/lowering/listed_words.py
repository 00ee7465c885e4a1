"""Settles `?state in [open, held]` where `held` is also the name of a number or a date.

A name that could be an attribute's value or a word is refused. Here it cannot be the value: it stands among
the words of a field that holds nothing but words.
"""

from __future__ import annotations

from collections import defaultdict

from educe.ir.program import Program
from educe.syntax import nodes as s
from educe.types.words import fold


def quote_listed_words(node: s.Expression, program: Program) -> s.Expression:
    """The list with such names as quoted text; anything else as it is."""
    if type(node) is not s.ListOf:
        return node
    names = [item for item in node.items if type(item) is s.Name]
    types = {name.key: program.names[name.key].domain.type for name in names if name.key in program.names}
    measures = {key for key, type_ in types.items() if type_.numeric or type_.temporal}
    if not measures or len(names) < len(node.items):
        return node
    if not _fill_only_fields_of_words({name.key for name in names} - measures, program):
        return node
    items = (s.Literal(name.text, name.span) if name.key in measures else name for name in names)
    return node._replace(items=tuple(items))


def _fill_only_fields_of_words(words: set[str], program: Program) -> bool:
    """Whether some fact states one of the words, and each field that has one has only words."""
    fields: dict[tuple[str, int], set[str | None]] = defaultdict(set)
    for statement in program.statements:
        if type(statement) is not s.Rule:
            continue
        for conclusion in (each for branch in statement.branches for each in branch.conclusions):
            if type(claim := conclusion.claim) is s.Call:
                for position, value in enumerate(claim.arguments):
                    if type(value) is s.Named and claim.name.key in program.names:
                        keys = [*map(fold, program.names[claim.name.key].fields), value.name.key]
                        position, value = keys.index(value.name.key), value.value
                    fields[claim.name.key, position].add(value.key if type(value) is s.Name else None)
    holding = [values for values in fields.values() if values & words]
    return bool(holding) and not any(None in values for values in holding)
