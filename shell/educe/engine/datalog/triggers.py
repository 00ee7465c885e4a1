"""Which conclusions a changed row can touch, so that the cost of a change follows the change."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from educe.engine.table import Table
from educe.ir import program as p
from educe.ir.analysis.binding import Positions
from educe.ir.attributes import Attribute
from educe.types.values import UNKNOWN, Row, Value

Slices = dict[tuple[Attribute, Positions], dict[Row, None]]
"""Parts of tables: the instances that have one of some keys at some positions."""


class Everything(Exception):
    """An unknown cell stands where a value would narrow the search."""


class _Hop(NamedTuple):
    """One row matched: by number, the variables that it is looked up by and those that it binds."""

    attribute: Attribute
    positions: Positions
    keys: tuple[int, ...]
    binds: Positions


class Trigger:
    """One place where a rule reads a name."""

    def __init__(
        self,
        rule: p.Rule,
        reference: p.Reference,
        beside: Sequence[p.Condition],
        monotone: bool,
        listed: Callable[[Attribute], bool],
    ) -> None:
        self.rule = rule
        self.reference = reference
        self.beside = beside
        """The conditions `and`-ed with it, at every level on the way down to it."""
        self.monotone = monotone
        """A new row here can only add conclusions."""
        self.constants = [(i, part.value) for i, part in enumerate(reference.parts) if type(part) is p.Const]
        self._plan(listed)

    def _plan(self, listed: Callable[[Attribute], bool]) -> None:
        """Join outwards from the changed row until the head's arguments are bound. Tests are left out."""
        head = self.rule.head.parts[: self.rule.head.attribute.arity]
        atoms = [part for part in self.beside if type(part) is p.Atom and listed(part.attribute)]
        used = _names(head).union(*(_names(atom.parts) for atom in atoms))
        self.start = [
            part.value for node in (*atoms, self.rule.head) for part in node.parts if type(part) is p.Const
        ]
        numbers: dict[p.Term, int] = {p.Const(value): number for number, value in enumerate(self.start)}
        size = len(self.start)

        def hop(reference: p.Reference, first: bool) -> _Hop:
            nonlocal size
            parts = reference.parts
            positions = () if first else tuple(i for i, part in enumerate(parts) if part in numbers)
            binds = []
            for i, part in enumerate(parts):
                if type(part) is p.Var and part.name in used and part not in numbers:
                    numbers[part], size = size, size + 1
                    binds.append(i)
            return _Hop(
                reference.attribute, positions, tuple(numbers[parts[i]] for i in positions), tuple(binds)
            )

        def is_bound(part: p.Term) -> bool:
            return type(part) is p.Var and part in numbers

        self.hops = [hop(self.reference, True)]
        useful = 1
        while not all(is_bound(part) or type(part) is not p.Var for part in head):
            atom = next((atom for atom in atoms if any(map(is_bound, atom.parts))), None)
            if atom is None:
                break
            atoms.remove(atom)
            before = sum(map(is_bound, head))
            self.hops.append(hop(atom, False))
            useful = len(self.hops) if sum(map(is_bound, head)) > before else useful
        del self.hops[useful:]
        self.positions = tuple(i for i, part in enumerate(head) if part in numbers)
        self.key = [numbers[head[i]] for i in self.positions]

    def suspects(
        self, rows: Iterable[Row], tables: Callable[[Attribute], Iterable[Table]], slices: Slices
    ) -> None:
        """Add every instance whose matches, before or after the change, may use one of the rows."""
        for i, value in self.constants:
            rows = [row for row in rows if row[i] == value or row[i] is UNKNOWN]
        found = _extend([(tuple(self.start), rows)], self.hops[0].binds)
        for attribute, positions, keys, binds in self.hops[1:]:
            sources = tables(attribute)
            matched = (
                (values, table.candidates(positions, tuple([values[n] for n in keys])))
                for values in found
                for table in sources
            )
            found = _extend(matched, binds)
        if found:
            keys_found = slices.setdefault((self.rule.head.attribute, self.positions), {})
            for values in found:
                keys_found[tuple([values[n] for n in self.key])] = None


def _names(parts: Sequence[p.Term]) -> set[str]:
    return {part.name for part in parts if type(part) is p.Var}


def _extend(matched: Iterable[tuple[Row, Iterable[Row]]], binds: Positions) -> dict[tuple[Value, ...], None]:
    found = {(*values, *[row[i] for i in binds]): None for values, rows in matched for row in rows}
    if any(UNKNOWN in values for values in found):
        raise Everything
    return found


def triggers_of(rule: p.Rule, listed: Callable[[Attribute], bool]) -> Iterator[Trigger]:
    """`listed` tells the names whose tables hold all their rows."""

    def visit(node: p.Reading, beside: tuple[p.Condition, ...], monotone: bool) -> Iterator[Trigger]:
        if isinstance(node, p.Reference) and node.attribute.arity + listed(node.attribute):
            yield Trigger(rule, node, beside, monotone and type(node) is p.Atom, listed)
        if type(node) is p.And:
            for i, part in enumerate(node.parts):
                yield from visit(part, (*beside, *node.parts[:i], *node.parts[i + 1 :]), monotone)
        elif type(node) is p.Aggregate:
            yield from visit(node.condition, beside, False)
            yield from visit(node.term, (*beside, *p.conjuncts(node.condition)), False)
        else:
            for child in node.children:
                yield from visit(child, beside, monotone and type(node) is p.Or)

    return visit(rule.condition, (), True)
