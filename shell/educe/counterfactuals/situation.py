"""One state of a session, as the search for changes sees it: what can be answered, and how else."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from educe.counterfactuals.candidates import candidates_of
from educe.engine.belief import Belief, answered
from educe.engine.memory import WorkingMemory
from educe.engine.probe import Bindings, Probe, instantiate
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.members import Field, Members
from educe.session.inputs.answers import Given, Instance, Parts
from educe.types.values import UNKNOWN, Row, Value


class Situation:
    def __init__(self, memory: WorkingMemory, asked: Mapping[Instance, Given]) -> None:
        self.memory = memory
        self.probe = Probe(memory)
        self.program = memory.plan.program
        self.candidates = candidates_of(memory.plan)
        self._asked = asked
        self._answered_keys: dict[Attribute, list[Row]] = defaultdict(list)
        for attribute, key in asked:
            self._answered_keys[attribute].append(key)

    @cached_property
    def _owners(self) -> dict[Attribute, list[Value]]:
        """For each field of a list, and each list within one: the members that have it."""
        owners: dict[Attribute, list[Value]] = {}
        for members in self.program.lists.values():
            answers = (
                self._asked[members.attribute, key] for key in self._answered_keys.get(members.attribute, ())
            )
            listed = [value for given in answers for value, _ in given.parts if members.holds(value)]
            parts: list[Field | Members] = [*members.fields.values(), *members.lists.values()]
            for part in parts:
                owners.setdefault(part.attribute, []).extend(listed)
        return owners

    def is_input(self, attribute: Attribute) -> bool:
        left_to_host = not (attribute.derived or attribute.changed or attribute.facts or attribute.arity)
        return attribute.asked or left_to_host or attribute in self._answered_keys

    def belief(self, attribute: Attribute, key: Row) -> Belief:
        self.memory.ensure([attribute])
        return self.memory.belief(attribute, key)

    def belief_after(self, attribute: Attribute, answer: Parts) -> Belief:
        return answered(attribute, answer, self.program.threshold)

    def other_answers(self, instance: Instance) -> list[Parts]:
        """The nearest to the present answer come first."""
        present = self._asked.get(instance)
        answers = self.candidates.answers(instance[0], self.belief(*instance))
        return [parts for parts in answers if not present or parts != present.parts]

    def inputs_among(
        self, attributes: Iterable[Attribute], node: p.Condition, bindings: Bindings
    ) -> list[Instance]:
        """Of an input with arguments: the instances that `node` may name, then those that have an answer."""
        named = [
            tuple(instantiate(part, bindings) for part in reference.parts[: reference.attribute.arity])
            for reference in p.references(node)
        ]
        found: list[Instance] = []
        owners = self._owners
        for attribute in sorted(filter(self.is_input, attributes), key=lambda attribute: attribute.slot):
            keys = [key for key in [(), *named] if len(key) == attribute.arity and UNKNOWN not in key]
            if attribute in owners:
                keys = [(member,) for member in owners[attribute]]
            found += [(attribute, key) for key in [*keys, *self._answered_keys.get(attribute, ())]]
        return list(dict.fromkeys(found))
