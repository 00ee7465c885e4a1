"""Counts, sums and tests over a whole relation, kept up to date so that a change need not rescan it.

The matches of such a part of a rule are a hidden relation, and a gauge adds up how that changes. Code
that finds no reading in the gauge's slot works the part out in the ordinary way.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from educe.engine.probe import bind_patterns, instantiate
from educe.engine.strata import Changes, Stratum
from educe.engine.table import Table
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.scopes import free
from educe.messages import values as m
from educe.types.arithmetic import Total, divide
from educe.types.functions import NoValue
from educe.types.values import UNKNOWN, Row, Value, is_number

if TYPE_CHECKING:
    from educe.engine.memory import WorkingMemory


class Measured(NamedTuple):
    """A part of a rule that shares no variable with the rest."""

    rule: p.Labelled
    node: p.Aggregate | p.Condition
    matches: Attribute


class Reading:
    """The matches of an aggregate as of its last update, and their total."""

    __slots__ = ("count", "rows", "sum")

    def __init__(self) -> None:
        self.rows: dict[Row, int] = {}
        """Each match, with how many times it counts: equal stated rows give one match several times."""
        self.count = 0
        self.sum = Total()

    def value(self, function: str) -> Value:
        if function == "count":
            return self.count
        if function == "avg" and not self.count:
            raise NoValue(m.NO_MATCH())
        return self.sum.value() if function == "sum" else divide(self.sum.value(), self.count)


class IncrementalAggregate(Stratum):
    def __init__(self, measured: Measured) -> None:
        super().__init__((), (measured.matches,))
        self.matches = measured.matches
        self.slot = measured.matches.slot + 1
        self.adds = type(measured.node) is p.Aggregate and measured.node.function != "count"
        (rule,) = measured.matches.rules
        self.variables = rule.head.parts
        counted = p.conjuncts(rule.condition) if type(measured.node) is p.Aggregate else ()
        self.atoms = [atom for atom in counted if type(atom) is p.Atom and atom.attribute.repeatable]
        self.tables += dict.fromkeys([self.matches.slot, *(atom.attribute.slot for atom in self.atoms)])

    def update(self, memory: WorkingMemory, changes: Changes | None) -> None:
        table, reading = memory.table_of(self.matches), memory.state[self.slot]
        memory.state[self.slot] = None
        if memory.plan.stratum_of[self.matches.slot] in memory.graded:
            return  # an undecided match may hide behind a sure one
        repeats = any(memory.copies(atom.attribute) for atom in self.atoms)
        touched: Iterable[Row]
        if changes is None or reading is None:
            reading, touched = Reading(), table.rows
        else:
            touched = changes.get(self.matches.slot, ())
            if repeats or reading.count > len(reading.rows):
                touched = [*touched, *self._using(table, changes)]
        for row in touched:
            weight = row in table.rows and (self._weight(memory, row) if repeats else 1)
            if gain := weight - reading.rows.pop(row, 0):
                if self.adds and not is_number(row[-1]):
                    return
                reading.count += gain
                if self.adds:
                    reading.sum.add(row[-1], gain)
            if weight:
                reading.rows[row] = weight
        memory.state[self.slot] = reading

    def _weight(self, memory: WorkingMemory, match: Row) -> int:
        bindings = bind_patterns(self.variables, match, {}) or {}
        return math.prod(
            memory.copies(atom.attribute).get(tuple(instantiate(part, bindings) for part in atom.parts), 1)
            for atom in self.atoms
        )

    def _using(self, matches: Table, changes: Changes) -> Iterator[Row]:
        """The matches that use a changed row, whose number of copies may be another now."""
        for atom in self.atoms:
            for row in changes.get(atom.attribute.slot, ()):
                if (bindings := bind_patterns(atom.parts, row, {})) is not None:
                    values = [instantiate(variable, bindings) for variable in self.variables]
                    known = tuple(i for i, value in enumerate(values) if value is not UNKNOWN)
                    yield from matches.lookup(known, tuple(values[i] for i in known))


def _closed_parts(rule: p.Labelled) -> Iterator[p.Aggregate | p.Condition]:
    if isinstance(rule, p.Rule) and not free(rule.head) and not rule.head.attribute.score:
        if not rule.head.attribute.arity and free(rule.condition):
            yield rule.condition
            return
    for node in p.walk(*(part for part in p.conjuncts(rule.condition) if type(part) is not p.Atom)):
        if type(node) is p.Aggregate and node.function in ("count", "sum", "avg"):
            if not node.shared and not node.distinct:
                yield node
        elif (
            type(node) is p.Not and not node.shared and type(node.condition) is p.And and free(node.condition)
        ):
            yield node.condition


def find_measured(program: p.Program, is_listed: Callable[[Attribute], bool], slot: int) -> list[Measured]:
    """Each takes two slots from `slot` on: one for its matches, and one for its gauge."""
    found: list[Measured] = []
    rules = [rule for attribute in program.attributes if not attribute.on_demand for rule in attribute.rules]
    for rule in (*rules, *program.action_rules):
        for node in _closed_parts(rule):
            nodes = list(p.walk(node))
            reads = [reference.attribute for reference in p.references(node)]
            if reads and all(map(is_listed, reads)) and not any(n.branches or n.foreign for n in nodes):
                found.append(Measured(rule, node, _matches(rule, node, slot + 2 * len(found))))
    return found


def _matches(rule: p.Labelled, node: p.Aggregate | p.Condition, slot: int) -> Attribute:
    condition = node.condition if isinstance(node, p.Aggregate) else node
    row = [p.Var(name) for name in sorted(free(condition))]
    if isinstance(node, p.Aggregate):
        row.append(p.Var("#term"))
        condition = p.conjoin(condition, p.Unify(row[-1], node.term))
    return hidden_relation(rule, row, condition, slot).attribute


def hidden_relation(rule: p.Labelled, row: Sequence[p.Var], condition: p.Condition, slot: int) -> p.Atom:
    """The head of a new relation that lists the matches of a condition. Its errors cite `rule`."""
    attribute = Attribute(rule.label, len(row), Kind.YESNO, rule.span, slot, hidden=True)
    head = p.Atom(attribute, tuple(row))
    attribute.rules.append(
        p.Rule(name=rule.name, span=rule.span, order=rule.order, head=head, condition=condition)
    )
    return head
