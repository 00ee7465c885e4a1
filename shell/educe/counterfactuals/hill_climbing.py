"""Hill climbing over the answers, for a test that abduction cannot see into: a score, a formula or a reasoner.

Each round tries other answers to one input at a time, and keeps the one that comes nearest to reversing the test.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from educe.check.partitions import distance
from educe.counterfactuals.repairs import MOST_CHANGED, MOST_KEPT, Repair
from educe.counterfactuals.situation import Situation
from educe.engine.probe import Bindings, Probe, instantiate
from educe.engine.strata import Deadline
from educe.errors import Error
from educe.ir import program as p
from educe.session.inputs.answers import Instance, Parts
from educe.types.values import Value, is_number, type_of

_TURNED = math.inf
"""The nearness of answers under which the test comes out as wanted."""
_FARTHEST = 10**300
_ENOUGH_INPUTS = 40
"""A round that has found a better neighbour tries no more inputs than this."""
_MOST_INPUTS = 400


class _Neighbour(NamedTuple):
    nearness: float
    instance: Instance
    answer: Parts


class HillClimb:
    """Toward making a test hold, or with `sign` -1 fail."""

    def __init__(self, situation: Situation, test: p.Condition, bindings: Bindings, sign: int) -> None:
        self.situation = situation
        self.test = test
        self.bindings = bindings
        self.sign = sign
        self.reads = [reference.attribute for reference in p.references(test)]
        under = situation.memory.plan.cone(self.reads)
        self.inputs = situation.inputs_among(under, test, bindings)[:_MOST_INPUTS]
        self.memory = situation.memory.branch(detached=False)
        self.taken: Repair = {}

    def repairs(self, deadline: Deadline) -> list[Repair]:
        for _ in range(MOST_CHANGED if self.inputs else 0):
            turning, best = self._round(deadline)
            if turning:
                return turning
            answers = [(best.instance, best.answer)] if best else self._blanks_filled()
            if not answers:
                break
            for instance, answer in answers:
                self.taken[instance] = (answer,)
                self._enter(instance, answer)
        return []

    def _round(self, deadline: Deadline) -> tuple[list[Repair], _Neighbour | None]:
        """The repairs that one more answer completes, and the best neighbour that only comes nearer."""
        turning: list[Repair] = []
        best, nearest = None, self._nearness()
        for tried, instance in enumerate(self.inputs):
            if len(turning) == MOST_KEPT or best and tried >= _ENOUGH_INPUTS or deadline.passed:
                break
            neighbours = self._neighbours(instance)
            if fitting := tuple(
                neighbour.answer for neighbour in neighbours if neighbour.nearness == _TURNED
            ):
                turning.append(self.taken | {instance: fitting})
            for neighbour in neighbours:
                if neighbour.nearness > nearest:
                    best, nearest = neighbour, neighbour.nearness
        return turning, best

    def _neighbours(self, instance: Instance) -> list[_Neighbour]:
        attribute, key = instance
        neighbours = []
        for answer in self.situation.other_answers(instance):
            self._enter(instance, answer)
            neighbours.append(_Neighbour(self._nearness(), instance, answer))
        if instance in self.taken:
            self._enter(instance, self.taken[instance][0])
        else:
            before = self.situation.belief(attribute, key)
            self.memory.answer(attribute, key, None if attribute.derived and not before.given else before)
        return neighbours

    def _blanks_filled(self) -> list[tuple[Instance, Parts]]:
        """A formula has no value to improve on while any of its inputs is missing."""
        return [
            (instance, answer)
            for instance in self.inputs
            if instance not in self.taken
            and not instance[0].derived
            and self.situation.belief(*instance).status == "unknown"
            for answer in self.situation.other_answers(instance)[:1]
        ]

    def _enter(self, instance: Instance, answer: Parts) -> None:
        self.memory.answer(*instance, self.situation.belief_after(instance[0], answer))

    def _nearness(self) -> float:
        try:
            self.memory.ensure(self.reads)
            return _nearness(Probe(self.memory), self.test, self.bindings, self.sign)
        except Error:  # a reasoner refuses these answers
            return -math.inf


def _nearness(probe: Probe, test: p.Condition, bindings: Bindings, sign: int) -> float:
    """Grows as the test comes closer to turning."""
    strength = probe.strength(test, bindings) * sign
    if strength > 0:
        return _TURNED
    if isinstance(test, p.Comparison):
        left, right = (probe.value(side, bindings)[0] for side in (test.left, test.right))
        if _on_one_line(left, right):
            return -_distance(left, right)
    elif type(test) is p.Degree and is_number(value := probe.value(test.subject, bindings)[0]):
        return sign * test.term.degree(float(value))
    elif type(test) is p.Atom and test.attribute.valued:
        belief = probe.belief(test.attribute, probe.key(test, bindings))
        value = instantiate(test.parts[-1], bindings)
        if _on_one_line(value, belief.value):
            return -_distance(value, belief.value)
        if (evidence := belief.certainty(value)) is not None:
            return sign * evidence
    return strength or -10.0 * _FARTHEST  # any value is nearer than none


def _on_one_line(one: Value, other: Value) -> bool:
    return type_of(one).ordered and type_of(one).family == type_of(other).family


def _distance(one: Value, other: Value) -> float:
    return float(min(distance(type_of(one), one, other), _FARTHEST))
