"""Tells a structure, such as `point(1, 2)`, from a call of a function. The two are written alike."""

from __future__ import annotations

from educe.errors import Error
from educe.ir.lowering.unknown import NEVER_STRUCTURES, unknown_function
from educe.ir.lowering.vocabulary import Vocabulary
from educe.syntax import nodes as s
from educe.types import type_of


def note_possible_structure(vocabulary: Vocabulary, node: s.Call) -> None:
    """`hour(9)` and `sin(x)` can only be structures. Refusing them here makes the loader read them so."""
    function = vocabulary.function(node.name.key)
    if function is None or vocabulary.is_complete or node.name.key in vocabulary.program.functions:
        return
    vocabulary.maybe_structures.add(node.name.key)
    for argument in node.arguments:
        word = isinstance(argument, s.Name) and not (
            argument.key in vocabulary.program.names or argument.key == "today"
        )
        family = type_of(argument.value).family if isinstance(argument, s.Literal) else None
        if word or family and function.takes.family not in (None, family):
            message = f"`{argument.span.text}` is nothing that `{node.name.text}` can work on"
            raise Error(message, argument.span, code="type-mismatch")


def refuse_unknown_function(vocabulary: Vocabulary, node: s.Expression, unified: bool = False) -> None:
    """Where a value is worked out, a name that nothing else uses is a function, and no structure.

    `unified` says that it stands beside another structure.
    """
    if isinstance(node, s.Conditional):
        refuse_unknown_function(vocabulary, node.then)
        refuse_unknown_function(vocabulary, node.otherwise)
        return
    if isinstance(node, s.Call):
        _refuse_lone_structure(vocabulary, node, unified)


def _refuse_lone_structure(vocabulary: Vocabulary, node: s.Call, unified: bool) -> None:
    if not is_structure(vocabulary, node):
        return
    pattern = unified or any(part.span.text == "_" for part in node.arguments)
    if node.name.key in NEVER_STRUCTURES or not pattern and vocabulary.stands_once(node.name):
        raise unknown_function(node.name)


def is_structure(vocabulary: Vocabulary, node: s.Expression) -> bool:
    """Whether it is written like a call, but names nothing that gives a value."""
    if not isinstance(node, s.Call):
        return False
    key, program = node.name.key, vocabulary.program
    supplied = (reasoner.functions for reasoner in program.reasoners.values())
    declared = key in program.names or key in program.functions or any(key in names for names in supplied)
    clock = key == "today" or key == "now" and not node.arguments
    return not (declared or clock or key == "certainty" or vocabulary.function(key))
