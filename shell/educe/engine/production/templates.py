"""Writes the code of rules that differ only in their constants once."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import count
from typing import Any

from educe.engine.codegen.unit import Code
from educe.ir import program as p
from educe.types.values import EMPTY

_TRAITS: dict[type, Callable[[Any], Hashable]] = {
    p.Atom: lambda node: (node.attribute, node.fact),
    p.Read: lambda node: (p.Read, node.attribute),
    p.Compare: lambda node: (p.Compare, node.operator),
    p.Apply: lambda node: (p.Apply, node.function, node.operators),
    p.Build: lambda node: (p.Build, node.name),
    p.Not: lambda node: (p.Not, frozenset(node.shared)),
    p.Or: lambda node: (p.Or, frozenset(node.shared)),
    p.And: type,
    p.Unify: type,
    p.Template: type,
}
"""All that a writer takes from a node besides its children. Code for any other node is not shared."""


class Anatomy:
    """The shape of some nodes, which is all but the values of their constants, and the parts that fill it."""

    __slots__ = ("parts", "shape")

    def __init__(self, nodes: Sequence[p.Reading], owners: Iterable[object] = ()) -> None:
        """`owners` are other things that the code may refer to, such as its rule."""
        self.parts: list[Any] = [*owners]
        shape: list[Hashable] = []
        described = self._describe(nodes, shape)
        self.shape: Hashable = tuple(shape) if described else None

    def _describe(self, nodes: Sequence[Any], shape: list[Hashable]) -> bool:
        shape.append(len(nodes))
        for node in nodes:
            kind = type(node)
            if kind is p.Var:
                shape.append(node.name)
                continue
            self.parts.append(node)
            if kind is p.Const:
                shape.append(EMPTY if node.value is EMPTY else type(node.value).__name__)
            elif kind in _TRAITS:
                shape.append(_TRAITS[kind](node))
                if not self._describe(node.children, shape):
                    return False
            else:
                return False
        return True


class Template:
    def __init__(self, code: Code, places: dict[int, int]) -> None:
        """`places` says, by identity, where each part of the first rule stands in its anatomy."""
        self.code = code
        constants = list(enumerate(code.constants))
        self.gaps = [(number, places[id(value)]) for number, value in constants if id(value) in places]
        self.inner = [(number, Template(value, places)) for number, value in constants if type(value) is Code]

    def fill(self, parts: list[Any]) -> Code:
        constants = self.code.constants.copy()
        for number, place in self.gaps:
            constants[number] = parts[place]
        for number, template in self.inner:
            constants[number] = template.fill(parts)
        return Code(self.code.make, constants)


class Templates:
    def __init__(self) -> None:
        self._known: dict[Hashable, Template] = {}
        self._numbers: dict[Hashable, int] = {}
        self._counter = count(1)  # no two threads draw the same number from it

    def number(self, shape: Hashable) -> int:
        """Stands for a shape, and is quicker to hash."""
        return self._numbers.setdefault(shape, next(self._counter))

    def code(self, purpose: Hashable, anatomy: Anatomy, write: Callable[[], Code]) -> Code:
        """What `write` gives. It may depend on nothing but the purpose and the anatomy."""
        key = purpose, anatomy.shape
        if template := self._known.get(key):
            return template.fill(anatomy.parts)
        code = write()
        places = {id(part): place for place, part in enumerate(anatomy.parts)}
        if anatomy.shape and len(places) == len(anatomy.parts):  # a part that stands twice would be ambiguous
            self._known[key] = Template(code, places)
        return code
