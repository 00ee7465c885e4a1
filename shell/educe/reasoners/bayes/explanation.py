"""`how` for a posterior: the prior, then how far each finding moves it given those before."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from educe.errors import LimitError
from educe.explain.numbers import cf_figure
from educe.explain.tree import Justification, shortened
from educe.messages import COMMAS, Message
from educe.messages import probability as m
from educe.messages import reasoners as shared
from educe.reasoners.bayes.findings import Finding, Findings, describe, with_finding
from educe.reasoners.bayes.inference import ExactInference
from educe.reasoners.protocol import Grounds

Chances: TypeAlias = dict[str, float]
"""By the label of a state. The probability of one event has an empty label."""
_MOST_OBSERVATIONS = 30
_NO_MOVE = 1e-12


class Observation(NamedTuple):
    variable: int
    finding: Finding
    assumed: bool
    """It stands after the bar of a `prob`, and so has no grounds."""


class Update(NamedTuple):
    before: Chances
    after: Chances
    expected: float | None
    """The probability that a hard finding had beforehand."""


class PosteriorExplanation:
    def __init__(
        self, inference: ExactInference, chances: Callable[[Findings], Chances], grounds: Grounds
    ) -> None:
        self.inference = inference
        self.network = inference.network
        self.chances = chances
        self.grounds = grounds

    def nodes(self, findings: Findings, assumed: Findings, premise: str = "") -> list[Justification]:
        """The `premise` is a condition that the chances assume from the start."""
        observations = [
            Observation(variable, finding, assumed=False) for variable, finding in findings.items()
        ]
        observations += [
            Observation(variable, finding, assumed=True) for variable, finding in assumed.items()
        ]
        shown = observations[:_MOST_OBSERVATIONS]
        try:
            first, updates = self.chances({}), self._updates(shown, with_rule=not premise)
        except LimitError:  # with fewer findings the tables are larger, so the prior may be out of reach
            nodes = [Justification(m.TOO_WIDE_FOR_STEPS())]
            told = [self.grounds(observation.variable) for observation in shown if not observation.assumed]
        else:
            claim = m.PRIOR_GIVEN(condition=premise) if premise else m.PRIOR()
            nodes = [Justification(claim, _listed(first), kind="prior")]
            told = [*map(self._node, shown, updates)]
        nodes += shortened(told, len(told) + len(observations) - len(shown), m.MORE_FINDINGS)
        for variable, finding in assumed.items():
            findings = with_finding(findings, variable, finding, self.network.sizes[variable])
        chances = _listed(self.chances(findings))
        note = chances if findings else m.NO_FINDING(chances=chances)
        return [*nodes, Justification(m.POSTERIOR(), note, kind="posterior", place=self.network.span.place)]

    def _updates(self, observations: list[Observation], with_rule: bool) -> list[Update]:
        findings: Findings = {}
        updates, before = [], self.chances(findings)
        for variable, finding, _ in observations:
            expected = None
            if with_rule and isinstance(finding, int):
                expected = self.inference.marginal(variable, findings)[finding]
            findings = with_finding(findings, variable, finding, self.network.sizes[variable])
            updates.append(Update(before, after := self.chances(findings), expected))
            before = after
        return updates

    def _node(self, observation: Observation, update: Update) -> Justification:
        finding = describe(self.network.variables[observation.variable].attribute, observation.finding)
        claim = m.ASSUMPTION(finding=finding) if observation.assumed else m.FINDING(finding=finding)
        supports = [] if observation.assumed else [self.grounds(observation.variable)]
        label = _most_moved(update)
        before, after = update.before[label], update.after[label]
        if abs(after - before) <= _NO_MOVE:
            return Justification(claim, m.DOES_NOT_MOVE(), supports, kind="finding")
        if update.expected and before:
            rule = (
                f"{after * update.expected / before:.4g} × {before:.4g} / {update.expected:.4g} = {after:.4g}"
            )
            supports.insert(0, Justification(m.BAYES_RULE(), rule))
        moves = m.MOVES_STATE if label else m.MOVES_IT
        note = moves(state=label, before=cf_figure(before), after=cf_figure(after), change=after - before)
        return Justification(claim, note, supports, kind="finding")


def _most_moved(update: Update) -> str:
    """The label whose probability changed most. Two states always change alike, and then it is the first."""
    if len(update.after) <= 2:
        return next(iter(update.after))
    return max(update.after, key=lambda label: abs(update.after[label] - update.before[label]))


def _listed(chances: Chances) -> Message:
    if "" in chances:
        return shared.NUMBER(number=cf_figure(chances[""]))
    return COMMAS(shared.LABELLED(label=label, number=cf_figure(chance)) for label, chance in chances.items())
