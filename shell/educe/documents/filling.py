"""Puts values into a template. The engine works the values out, so it also knows which questions they need.

Each slot of a template has one term. A slot that holds others has a list for its value: a `Choice` gives the number
of its branch and then the values of that branch's slots; a `Loop` gives, for each match, the values of its variables
and then those of its slots; an `Untyped` gives its value, and then the matches of each of its loops.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from educe.documents.markdown import Plain, joined
from educe.engine.belief import Belief
from educe.explain.numbers import displayed
from educe.explain.tree import Justification
from educe.ir.attributes import Kind
from educe.ir.solver import Readings, Wanted
from educe.types.domains import Domain
from educe.types.values import EMPTY, UNKNOWN, List, Structure, Value, sort_key


class Shown(NamedTuple):
    """A value, in the author's labels and in the locale."""

    domain: Domain


class Included(NamedTuple):
    """Another document, which is Markdown already."""


class Choice(NamedTuple):
    branches: Sequence[Body]


class Loop(NamedTuple):
    variables: int
    body: Body
    between: str = ""


class Untyped(NamedTuple):
    """A value that may turn out to be a member of a list. Each loop has one turn for a member of its own list."""

    shown: Shown
    as_member: Sequence[Loop]


Slot: TypeAlias = Shown | Included | Choice | Loop | Untyped
Body: TypeAlias = Sequence[str | Slot]


class Filler:
    """The solver of one document. It reads one term for each slot at the top of the template."""

    def __init__(self, body: Body) -> None:
        self.body = body

    def infer(self, readings: Readings) -> Sequence[Belief]:
        if any(value is UNKNOWN for value, _ in readings):
            return [Belief(Kind.SINGLE, {}, 0)]
        text = joined(self._filled(self.body, (value for value, _ in readings)))
        return [Belief(Kind.SINGLE, {text: min((cf for _, cf in readings), default=1)}, -1)]

    def seek(self, readings: Readings, output: int) -> Wanted:
        return [(index, None) for index in range(len(readings))]

    def explain(
        self, readings: Readings, output: int, grounds: Callable[[int], Justification]
    ) -> list[Justification]:
        return [grounds(index) for index in range(len(readings))]

    def _filled(self, body: Body, values: Iterable[Value]) -> Iterator[str]:
        values = iter(values)
        for piece in body:
            if isinstance(piece, str):
                yield piece
            elif isinstance(piece, Shown):
                yield Plain(displayed(piece.domain, next(values)))
            elif isinstance(piece, Included):
                yield next(values)
            elif isinstance(piece, Choice):
                branch, *inner = next(values)
                yield from self._filled(piece.branches[branch], inner)
            elif isinstance(piece, Untyped):
                value, *turns = next(values)
                named = (each for each in zip(piece.as_member, turns, strict=True) if each[1] is not EMPTY)
                slot, value = next(named, (piece.shown, value))
                yield from self._filled([slot], [value])
            else:
                yield from self._repeated(piece, [list(match) for match in next(values)])

    def _repeated(self, loop: Loop, matches: list[list[Value]]) -> Iterator[str]:
        matches.sort(key=lambda match: [_order(value) for value in match[: loop.variables]])
        for number, match in enumerate(matches):
            if number:
                yield loop.between
            yield from self._filled(loop.body, match[loop.variables :])


def _order(value: Value) -> tuple[int, Any]:
    """That of values, but a structure goes by its arguments, so that `child(2)` comes before `child(10)`."""
    if isinstance(value, Structure):
        return 4, (value.name, [_order(argument) for argument in value.arguments])
    return (3, [_order(item) for item in value]) if isinstance(value, List) else sort_key(value)
