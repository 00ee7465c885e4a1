"""`how` for a posterior: the prior, then how far each finding moves it given those before."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from educe.errors import LimitError
from educe.explain.tree import Justification, shortened
from educe.explain.wording import number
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
        observations = [Observation(variable, finding, assumed=False) for variable, finding in findings.items()]
        observations += [Observation(variable, finding, assumed=True) for variable, finding in assumed.items()]
        shown = observations[:_MOST_OBSERVATIONS]
        try:
            first, updates = self.chances({}), self._updates(shown, with_rule=not premise)
        except LimitError:  # fewer findings cut the network less
            nodes = [Justification("the network is too wide to work out the prior and each move")]
            told = [self.grounds(observation.variable) for observation in shown if not observation.assumed]
        else:
            claim = f"prior, given {premise}" if premise else "prior"
            nodes = [Justification(claim, _listed(first), kind="prior")]
            told = [*map(self._node, shown, updates)]
        nodes += shortened(told, len(told) + len(observations) - len(shown), "findings")
        for variable, finding in assumed.items():
            findings = with_finding(findings, variable, finding, self.network.sizes[variable])
        note = _listed(self.chances(findings)) + ("" if findings else ", since there is no finding")
        return [*nodes, Justification("posterior", note, kind="posterior", place=self.network.span.place)]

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
        claim = f"the {'assumption' if observation.assumed else 'finding'} {finding}"
        supports = [] if observation.assumed else [self.grounds(observation.variable)]
        label = _most_moved(update)
        before, after = update.before[label], update.after[label]
        if abs(after - before) <= _NO_MOVE:
            return Justification(claim, "does not move it", supports, kind="finding")
        if update.expected and before:
            rule = f"{after * update.expected / before:.4g} × {before:.4g} / {update.expected:.4g} = {after:.4g}"
            supports.insert(0, Justification("Bayes' rule", rule))
        note = f"moves {label or 'it'} from {number(before)} to {number(after)} ({after - before:+.3g})"
        return Justification(claim, note, supports, kind="finding")


def _most_moved(update: Update) -> str:
    """Of two states, each moves as far as the other, and the first is the natural one."""
    if len(update.after) <= 2:
        return next(iter(update.after))
    return max(update.after, key=lambda label: abs(update.after[label] - update.before[label]))


def _listed(chances: Chances) -> str:
    return ", ".join(f"{label} {number(chance)}".lstrip() for label, chance in chances.items())
