"""The part of `how` for a fuzzy output that shows each rule, with its strength and the degrees of its tests."""

from __future__ import annotations

from collections.abc import Sequence

from educe.explain.numbers import Figure, cf_figure, rounded, value_figure
from educe.explain.tree import MOST_LISTED, Justification, shortened
from educe.ir import program as p
from educe.ir.printer import Printer
from educe.ir.solver import Readings
from educe.messages import Message
from educe.messages import fuzzy as m
from educe.messages.reasons import MORE_RULES
from educe.reasoners.fuzzy.rules import RuleGates
from educe.reasoners.protocol import Grounds
from educe.types.arithmetic import from_float

_MOST_FIRED = 40
_FEW_RULES = MOST_LISTED // 2
"""Up to so many, even the rules that do not fire are shown."""


def in_digits(value: float) -> str:
    """A number of the working, without the noise in the last digits of a float."""
    return rounded(from_float(float(f"{value:.12g}")))


def result_figure(value: float) -> Figure:
    return value_figure(from_float(value))


class RulesExplanation:
    def __init__(
        self, output: str, gates: RuleGates, reads: Sequence[p.Reading], readings: Readings, grounds: Grounds
    ) -> None:
        self.output = output
        self.gates = gates
        self.reads = reads
        self.readings = readings
        self.grounds = grounds
        self.least, self.greatest = gates.circuit.run(readings)
        strengths = [self.greatest[gate] for gate in gates.strengths]
        self.live = sorted(
            (i for i, strength in enumerate(strengths) if strength), key=lambda i: -strengths[i]
        )
        """The indexes of the rules that fire or may yet fire, the strongest first."""

    def nodes(self) -> list[Justification]:
        count, live = len(self.gates.rules), self.live
        shown = sorted(live[:_MOST_FIRED]) if count > _FEW_RULES else range(count)
        nodes = shortened([*map(self._rule, shown)], len(live), MORE_RULES)
        if idle := count - max(len(live), len(shown)):
            claim = m.OTHER_IDLE_RULES(count=idle) if live else m.IDLE_RULES(count=idle)
            nodes.append(Justification(claim, kind="folded"))
        return nodes

    def _rule(self, index: int) -> Justification:
        rule, condition = self.gates.rules[index], self.gates.conditions[index]
        strength = self._degree(self.gates.strengths[index])
        if rule.weight != 1:
            strength = m.WEIGHTED(
                degree=self._degree(condition), weight=cf_figure(rule.weight), strength=strength
            )
        note = m.FIRES(output=self.output, term=str(rule.term), strength=strength)
        supports = [] if rule.condition == p.ALWAYS else [self._test(condition)]
        return rule.justification(note, supports, self.reads, self.readings)

    def _test(self, gate: int) -> Justification:
        circuit, least = self.gates.circuit, self.least[gate]
        condition, reading, operator, parts = circuit.gates[gate]
        if reading is not None and reading not in circuit.inputs:
            return self.grounds(reading)
        known = least == self.greatest[gate]
        if operator:
            note = m.DEGREE_OF_PARTS(degree=self._degree(gate), operator=operator.name)
        else:
            note = m.DEGREE(degree=self._degree(gate)) if known else m.NOT_KNOWN()
        state = "unknown" if not known else "holds" if least else "fails"
        return Justification(Printer()(condition), note, [*map(self._test, parts)], "test", state, least)

    def _degree(self, gate: int) -> Figure | Message:
        least, greatest = cf_figure(self.least[gate]), cf_figure(self.greatest[gate])
        return least if least.exact == greatest.exact else m.BETWEEN(least=least, greatest=greatest)
