"""A piece of generated Python.

Nothing that a knowledge base says becomes source text: constants reach the code as arguments, and names
as numbers. That keeps users' text from ever running, and lets rules of one shape share one compilation.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import count
from typing import Any

from educe.engine.codegen import runtime
from educe.ir.program import Const

_BOUND = re.compile(r"\b[ik]\d+\b")
"""The names of constants and of hoisted values."""


@lru_cache(maxsize=4096)
def _compile(source: str) -> Callable[..., Any]:
    scope: dict[str, Any] = {}
    exec(compile(source, "<rules>", "exec"), runtime.NAMES, scope)
    make: Callable[..., Any] = scope["make"]
    return make


class Code:
    """Called with the unit's parameters, it runs the prologue and gives the result."""

    __slots__ = ("constants", "make")

    def __init__(self, make: Callable[..., Any], constants: list[Any]) -> None:
        self.make = make
        self.constants = constants
        """A `Const` stands for its value."""

    def __call__(self, *arguments: Any) -> Any:
        return self.make(
            *[each.value if type(each) is Const else each for each in self.constants], *arguments
        )


class Unit:
    def __init__(self) -> None:
        self._constants: dict[int, str] = {}
        self._values: list[Any] = []
        self._prologue: dict[str, str] = {}
        self._finished: list[str] = []
        self._lines: list[str] = []
        self._numbers = count()
        self.depth = 1

    def fresh(self, prefix: str = "v") -> str:
        return f"{prefix}{next(self._numbers)}"

    def constant(self, value: Any) -> str:
        if id(value) not in self._constants:
            self._constants[id(value)] = f"k{len(self._values)}"
            self._values.append(value)
        return self._constants[id(value)]

    def hoist(self, expression: str) -> str:
        """A name for something that is looked up once, when the code is bound to a state."""
        if expression not in self._prologue:
            self._prologue[expression] = self.fresh("i")
        return self._prologue[expression]

    def emit(self, line: str) -> None:
        self._lines.append(" " * self.depth + line)

    def open(self, header: str) -> None:
        """Start a block that lasts until the enclosing `block` or `function` ends."""
        self.emit(header)
        self.depth += 1

    @contextmanager
    def nested(self) -> Iterator[None]:
        """Close, at the end, every block that was opened inside."""
        depth = self.depth
        yield
        self.depth = depth

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        depth = self.depth
        self.open(header)
        yield
        self.depth = depth

    @contextmanager
    def function(self, *parameters: str) -> Iterator[str]:
        """Write a function beside the one being written, and give its name."""
        name, outer = self.fresh("f"), (self._lines, self.depth)
        self._lines, self.depth = [], 2
        yield name
        # Default arguments are quicker than a closure, and give the cyclic collector a tuple and not many cells.
        body = "\n".join(self._lines)
        bound = [f"{each}={each}" for each in dict.fromkeys(_BOUND.findall(body))]
        self._finished += [f" def {name}({', '.join([*filter(None, parameters), *bound])}):", body]
        self._lines, self.depth = outer

    def finish(self, result: str, *parameters: str) -> Code:
        header = f"def make({', '.join([*self._constants.values(), *parameters])}):"
        prologue = [f" {name} = {expression}" for expression, name in self._prologue.items()]
        return Code(
            _compile("\n".join([header, *prologue, *self._finished, f" return {result}"])), self._values
        )

    def function_of(self, name: str) -> Callable[..., Any]:
        """One of its functions, for a unit without parameters."""
        function: Callable[..., Any] = self.finish(name)()
        return function


def tuple_of(items: Iterable[str]) -> str:
    return f"({''.join(f'{item}, ' for item in items)})"


def index_key(cells: Sequence[str]) -> str:
    """As an index has it: the bare value for one cell, and otherwise a tuple."""
    return cells[0] if len(cells) == 1 else tuple_of(cells)
