"""`how` for a fuzzy output: each degree, the strength of each rule, and the way to the number."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from educe.explain.tree import MOST_LISTED, Justification, shortened
from educe.explain.wording import number, rounded
from educe.ir import program as p
from educe.ir.printer import Printer
from educe.reasoners.protocol import Grounds
from educe.types.values import from_float

if TYPE_CHECKING:
    from educe.reasoners.fuzzy.system import System

_MOST_FIRED = 40
_FEW_RULES = MOST_LISTED // 2
"""Up to so many, even the rules that do not fire are shown."""


def in_digits(value: float) -> str:
    return rounded(from_float(float(f"{value:.12g}")))


class Explanation:
    def __init__(self, system: System, readings: Sequence[Any], grounds: Grounds) -> None:
        self.system = system
        self.readings = readings
        self.grounds = grounds
        self.least, self.greatest = system.circuit.run(readings)

    def nodes(self) -> list[Justification]:
        system = self.system
        strengths = [self.greatest[gate] for gate in system.strength_gates]
        live = sorted((i for i, strength in enumerate(strengths) if strength), key=lambda i: -strengths[i])
        taken = [reading for index in live for reading in system.needs(system.rules[index])]
        if not live and system.default is not None:
            taken.append(system.default)
        inputs = [
            reading
            for reading in dict.fromkeys([*system.circuit.numbers, *taken])
            if type(system.reads[reading]) is not p.Const
        ]
        return [*self._rules(live), self._outcome(), *map(self.grounds, inputs)]

    def _rules(self, live: list[int]) -> list[Justification]:
        """`live` are the rules that fire or may, the strongest first."""
        count = len(self.system.rules)
        shown = sorted(live[:_MOST_FIRED]) if count > _FEW_RULES else range(count)
        nodes = shortened([*map(self._rule, shown)], len(live), "rules")
        if idle := count - max(len(live), len(shown)):
            others = "other rules" if live else "rules"
            nodes.append(Justification(f"{idle:,} {others} have strength 0", kind="folded"))
        return nodes

    def _rule(self, index: int) -> Justification:
        system = self.system
        rule, condition = system.rules[index], system.condition_gates[index]
        strength = self._degree(system.strength_gates[index])
        if rule.weight != 1:
            strength = f"{self._degree(condition)} × weight {number(rule.weight)} = {strength}"
        note = f"{system.attribute.name} is {rule.term}, at strength {strength}"
        supports = [] if rule.condition == p.ALWAYS else [self._test(condition)]
        return rule.justification(note, supports, system.reads, self.readings)

    def _test(self, gate: int) -> Justification:
        circuit, least = self.system.circuit, self.least[gate]
        condition, reading, operator, parts = circuit.gates[gate]
        if reading is not None and reading not in circuit.numbers:
            return self.grounds(reading)
        known = least == self.greatest[gate]
        if operator:
            note = f"degree {self._degree(gate)}, the {operator.name} of"
        else:
            note = f"degree {self._degree(gate)}" if known else "not known"
        state = "unknown" if not known else "holds" if least else "fails"
        return Justification(Printer()(condition), note, [*map(self._test, parts)], "test", state, least)

    def _degree(self, gate: int) -> str:
        least, greatest = number(self.least[gate]), number(self.greatest[gate])
        return least if least == greatest else f"{least} to {greatest}"

    def _outcome(self) -> Justification:
        heights = self.system.heights(self.readings)
        if heights is None:
            return Justification("a missing input could change a rule, so there is no number yet")
        if any(heights):
            node = self.system.working(heights, self.readings)
            node.kind = "defuzzification"
            return node
        if self.system.default is None:
            return Justification("no rule fires, so there is no number")
        return Justification("no rule fires, so its default applies")
