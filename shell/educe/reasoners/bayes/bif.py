"""Reads the Bayesian Interchange Format."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import lark
import numpy as np

from educe.errors import Error, LimitError, Span
from educe.phrases import suggest
from educe.reasoners.arrays import Floats
from educe.reasoners.bayes.network import MOST_ENTRIES, check_size
from educe.reasoners.foreign import ForeignFile, Reader, first_line, named, parts_of, read_numbers, unquoted
from educe.syntax import nodes as s
from educe.syntax.parser import Parsed
from educe.types.words import fold

ROUNDING = 0.02
"""How far from 1 a row may sum, and still be renormalised."""
_QUOTED = r'"(?>[^"\\\n]|\\.)*+"'
# The two slashes of an address start no comment, and neither do any within a property of one line.
_KEPT = rf'{_QUOTED}|://|\b(?i:property)[ \t](?>{_QUOTED}|[^";{{}}\n])*+;'
_KEPT_OR_COMMENT = re.compile(rf"({_KEPT})|//[^\n]*|(?s:/\*.*?(?:\*/|\Z))")
_QUOTED_OR_BAR = re.compile(rf"({_QUOTED})|\|")
_NAME_THE_ENCODING = (
    'save the file as UTF-8, or write `reasoner NAME: bayes from "FILE" encoding "windows-1252".`'
)
_ITEMS = [
    re.compile(rf"{_QUOTED}|{item}")
    for item in (
        r'[^\s,"][^,"]*',  # between commas
        r'[^\s,"]+',  # between spaces, since commas are optional
        r'(?![\s,])(?:[(\[][^()\[\]]*[)\]]|[^,"]|,(?!\s))+',  # with commas of their own, as in (1, 2]
    )
]


class Variable(NamedTuple):
    name: s.Name
    states: list[str]
    positions: dict[str, int]
    """By folded state."""

    def position(self, state: str, span: Span) -> int:
        if (position := self.positions.get(fold(state))) is None:
            raise Error(
                f"`{self.name.text}` has no state `{state}`",
                span,
                suggest(state, self.states),
                code="foreign-undeclared",
            )
        return position


class Node(NamedTuple):
    name: s.Name
    states: list[str]
    parents: list[str]
    """Their folded names."""
    table: Floats
    span: Span


def read(file: ForeignFile) -> Parsed:
    """A network file by itself is the one statement that loads it."""
    source = file.source
    assert source.path is not None
    span = first_line(source)
    origin = s.Origin(source.path.name, {}, span)
    return Parsed([s.Reasoner(named(source.path.stem, span), named("bayes", span), (), origin, span)], [], [])


def _comments_blanked(text: str) -> str:
    return _KEPT_OR_COMMENT.sub(lambda found: found[1] or " " * len(found[0]), text)


def _splittings(text: str) -> Iterator[list[str]]:
    """The ways to read a list, the likeliest first."""
    for item in _ITEMS:
        yield [*map(unquoted, item.findall(text))]


def _items(text: str, count: int) -> list[str]:
    """The list split into `count` items if some way to split it gives that many, and else the likeliest way."""
    return next((items for items in _splittings(text) if len(items) == count), None) or next(
        _splittings(text)
    )


class BifReader(Reader):
    def __init__(self, file: ForeignFile) -> None:
        source = file.source
        if source.text.lstrip().startswith("<"):
            mend = "save the network in the plain BIF format"
            raise Error("this is XML, and not BIF", Span(source, 0, 1), mend, code="foreign-unsupported")
        super().__init__(file, "bif", _comments_blanked(source.text))
        self.variables: dict[str, Variable] = {}
        self.entries = 0

    def nodes(self) -> list[Node]:
        for block in parts_of(self.tree, "variable"):
            name, type_ = block.children
            self._check_decoded(name, *type_.children)
            self._declare(self.name(name), *type_.children)
        if not self.variables:
            raise Error(
                "this network has no variable",
                self.start,
                "a .bif file has `variable` blocks",
                code="foreign-invalid",
            )
        nodes: dict[str, Node] = {}
        for block in parts_of(self.tree, "probability"):
            self._check_decoded(*block.children)
            node = self._node(*block.children)
            if nodes.setdefault(node.name.key, node) is not node:
                raise Error(
                    f"`{node.name.text}` has a second `probability` block",
                    node.span,
                    "keep one",
                    code="duplicate-probability",
                )
        for key, (name, _, _) in self.variables.items():
            if key not in nodes:
                raise Error(
                    f"`{name.text}` has no `probability` block",
                    name.span,
                    "add its table",
                    code="missing-probability",
                )
        return [nodes[key] for key in self.variables]

    def _check_decoded(self, *tokens: lark.Token) -> None:
        """Comments within a token are blank by now, so only what is left of it counts."""
        for token in tokens:
            for found in re.finditer("\ufffd", token):
                position = self.span(token).start + found.start()
                self.file.check_decoded(position, position + 1, _NAME_THE_ENCODING)

    def _declare(self, name: s.Name, sort: Any, count: Any, listed: Any) -> None:
        if earlier := self.variables.get(name.key):
            message = f"`{name.text}` is the same name as `{earlier.name.text}` at {earlier.name.span.place}"
            raise Error(message, name.span, "rename one; names ignore letter case", code="foreign-invalid")
        if sort.lower() != "discrete":
            raise Error(
                f"educe has no `{sort}` variables, only discrete ones",
                self.span(sort),
                code="foreign-unsupported",
            )
        states = _items(listed, int(count))
        if len(states) != int(count) or not states or not all(map(str.strip, states)):
            raise Error(
                f"`{name.text}` declares {count} states, but lists {len(states)}",
                self.span(listed),
                code="foreign-invalid",
            )
        positions = {fold(state): position for position, state in enumerate(states)}
        if len(positions) < len(states):
            message = f"`{name.text}` lists a state twice"
            raise Error(
                message,
                self.span(listed),
                "rename one; case, `-` and `_` make no difference",
                code="foreign-invalid",
            )
        self.variables[name.key] = Variable(name, states, positions)

    def _family(self, heading: str, span: Span) -> list[Variable]:
        """The variable that a `probability` block is about, and then its parents."""
        listed = heading.strip().removeprefix("(").removesuffix(")")
        readings = _splittings(_QUOTED_OR_BAR.sub(lambda found: found[1] or ",", listed))
        names = min(readings, key=lambda names: sum(fold(name) not in self.variables for name in names))
        for name in names:
            if fold(name) not in self.variables:
                mend = suggest(name, (variable.name.text for variable in self.variables.values()))
                raise Error(f"no `variable` block declares `{name}`", span, mend, code="foreign-undeclared")
        if not names or len({*map(fold, names)}) < len(names):
            raise Error(
                "this block must name its variable, and each parent once", span, code="foreign-invalid"
            )
        return [self.variables[fold(name)] for name in names]

    def _node(self, heading: Any, *entries: Any) -> Node:
        span = self.span(heading)
        own, *parents = self._family(heading, span)
        shape = [len(variable.states) for variable in (*parents, own)]
        check_size(shape, "this table is too large", span)
        self.entries += math.prod(shape)
        if self.entries > MOST_ENTRIES:
            raise LimitError(
                f"the tables of this network have over {MOST_ENTRIES:,} entries in all",
                span,
                code="network-too-large",
            )
        table = self._unlisted(own, shape, entries)
        rows = self._rows(own, parents, [entry for entry in entries if entry.type == "ROW"])
        for index, row in rows.items():
            table[index] = row
        if (absent := np.isnan(table[..., 0])).any():
            index = tuple(map(int, np.unravel_index(absent.argmax(), absent.shape)))
            states = ", ".join(parent.states[state] for parent, state in zip(parents, index, strict=True))
            raise Error(
                f"the row ({states}) of `{own.name.text}` is missing",
                span,
                "add it, or a `default`",
                code="missing-probability",
            )
        table /= table.sum(axis=-1, keepdims=True)
        return Node(own.name, own.states, [parent.name.key for parent in parents], table, span)

    def _unlisted(self, own: Variable, shape: Sequence[int], entries: Sequence[Any]) -> Floats:
        """What holds where no row is listed: the `table`, or else the `default`, or else NaN."""
        table = np.full(shape, np.nan)
        for keyword, parts in (("default", ()), ("table", shape[:-1])):
            found = [entry for entry in entries if entry.type == keyword.upper()]
            if found[1:]:
                raise Error(
                    f"this block has a second `{keyword}`",
                    self.span(found[1]),
                    "keep one",
                    code="duplicate-probability",
                )
            for entry in found:
                rows = _distributions(own, entry[len(keyword) : -1], math.prod(parts), self.span(entry))
                table[...] = np.reshape(rows, [*parts, shape[-1]])
        return table

    def _rows(
        self, own: Variable, parents: Sequence[Variable], entries: Sequence[Any]
    ) -> dict[tuple[int, ...], list[float]]:
        rows: dict[tuple[int, ...], list[float]] = {}
        for entry in entries:
            span = self.span(entry)
            listed, _, numbers = entry[1:-1].rpartition(")")
            states = _items(listed, len(parents))
            if len(states) != len(parents):
                raise Error(
                    f"this row names {len(states)} states for {len(parents)} parents",
                    span,
                    code="foreign-invalid",
                )
            index = tuple(
                [parent.position(state, span) for parent, state in zip(parents, states, strict=True)]
            )
            if index in rows:
                raise Error("this row is given twice", span, "keep one", code="duplicate-probability")
            [rows[index]] = _distributions(own, numbers, 1, span)
        return rows


def _distributions(own: Variable, text: str, count: int, span: Span) -> list[list[float]]:
    """The numbers as `count` distributions. In a `table`, the variable's own state varies slowest."""
    numbers, needed = read_numbers(text, span), count * len(own.states)
    if len(numbers) != needed:
        raise Error(
            f"`{own.name.text}` needs {needed:,} numbers here, not {len(numbers):,}",
            span,
            code="foreign-invalid",
        )
    if min(numbers) < 0 or max(numbers) > 1 + ROUNDING:
        raise Error("a probability is a number from 0 to 1", span, code="invalid-probability")
    rows = [numbers[start::count] for start in range(count)]
    for total in map(sum, rows):
        if abs(total - 1) > ROUNDING + 1e-9:
            raise Error(
                f"a row sums to {total:.6g}, not to 1", span, "check its numbers", code="invalid-probability"
            )
    return rows
