"""The instances that a goal stands for, and the names that can be in conflict."""

from __future__ import annotations

from collections.abc import Iterator

from educe.engine.belief import Belief
from educe.engine.memory import WorkingMemory
from educe.engine.probe import Probe
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.types.values import UNKNOWN, Row, Value


def instances(memory: WorkingMemory, goal: p.Goal) -> list[tuple[Row, Belief]]:
    """The instances of a goal that have evidence, might yet get some, or were asked about."""
    attribute, key = goal
    memory.ensure([attribute])
    probe = Probe(memory)
    if UNKNOWN not in key:
        return [(key, probe.belief(attribute, key))]
    positions = tuple(i for i, value in enumerate(key) if value is not UNKNOWN)
    values, held = tuple(key[i] for i in positions), memory.table_of(attribute)
    keys: dict[Row, None] = {(thing,): None for thing in _named_by_answers(memory, attribute)}
    keys |= {row[: attribute.arity]: None for row, strength in held.match(positions, values) if strength >= 0}
    for instance, belief in held.weighed(positions, values).items():
        if (belief.evidence or belief.detail) and all(instance[i] == key[i] for i in positions):
            keys[instance] = None
    return [(instance, probe.belief(attribute, instance)) for instance in keys]


def _named_by_answers(memory: WorkingMemory, attribute: Attribute) -> Iterator[Value]:
    """The things that the user named and its rules are about. They are listed even where every rule fails."""
    for rule in attribute.rules if attribute.arity == 1 else ():
        for part in p.conjuncts(rule.condition):
            if type(part) is p.Atom and part.attribute.asked and part.attribute.valued:
                if part.parts == rule.head.parts[:1] and type(part.parts[0]) is p.Var:
                    yield from (value for value, _ in memory.belief(part.attribute).believed)


def can_conflict(attribute: Attribute) -> bool:
    signs = {rule.cf for rule in attribute.rules if rule.strict} | {fact.cf for fact in attribute.facts}
    return attribute.derived and (
        attribute.kind is Kind.SINGLE or -1 in signs or attribute.inherits is not None
    )
