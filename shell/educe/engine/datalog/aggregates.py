"""Counts, sums and tests over a whole relation, kept up to date so that a change need not rescan it.

The matches of such a part of a rule are a hidden relation, and a gauge adds up how that changes. Code
that finds no reading in the gauge's slot works the part out in the ordinary way.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple

from educe.engine.strata import Changes, Stratum
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.scopes import free
from educe.types.functions import EXACT, NoValue, divide, total
from educe.types.values import Row, Value, is_number

if TYPE_CHECKING:
    from educe.engine.memory import WorkingMemory

_UNFIT = (p.Or, p.Member, p.HostCall, p.External)
"""With these, equal rows could be different matches, or a result could change by itself."""


class Measured(NamedTuple):
    """A part of a rule that shares no variable with the rest."""

    rule: p.Labelled
    node: p.Aggregate | p.Condition
    matches: Attribute


class Reading:
    __slots__ = ("rows", "sum")

    def __init__(self) -> None:
        self.rows: dict[Row, None] = {}
        self.sum = Decimal(0)

    def value(self, function: str) -> Value:
        if function == "count":
            return len(self.rows)
        if function == "avg" and not self.rows:
            raise NoValue("nothing matches")
        return total([self.sum]) if function == "sum" else divide(total([self.sum]), len(self.rows))


class IncrementalAggregate(Stratum):
    def __init__(self, measured: Measured) -> None:
        super().__init__((), (measured.matches,))
        self.tables.append(measured.matches.slot)
        self.slot = measured.matches.slot + 1
        self.adds = type(measured.node) is p.Aggregate and measured.node.function != "count"

    def update(self, memory: WorkingMemory, changes: Changes | None) -> None:
        table, reading = memory.state[self.tables[0]], memory.state[self.slot]
        memory.state[self.slot] = None
        if (
            memory.plan.stratum_of[self.tables[0]] in memory.graded
        ):  # an undecided match may hide behind a sure one
            return
        if changes is None or reading is None:
            reading, touched = Reading(), table.rows
        else:
            touched = changes[self.tables[0]]
        for row in touched:
            present = row in table.rows
            if present == (row in reading.rows):
                continue
            if self.adds and not is_number(row[-1]):
                return
            if present:
                reading.rows[row] = None
            else:
                del reading.rows[row]
            if self.adds:
                reading.sum = (EXACT.add if present else EXACT.subtract)(reading.sum, row[-1])
        memory.state[self.slot] = reading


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
            if reads and all(map(is_listed, reads)) and not any(isinstance(each, _UNFIT) for each in nodes):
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
