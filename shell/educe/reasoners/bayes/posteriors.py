"""A network as the engine sees it: beliefs go in as findings, and distributions come out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from educe.engine.belief import Belief
from educe.explain.tree import Justification
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.reasoners.bayes.elimination import Scope
from educe.reasoners.bayes.explanation import Story
from educe.reasoners.bayes.findings import Finding, Findings, describe, finding_of
from educe.reasoners.bayes.inference import Inference
from educe.reasoners.bayes.network import Network
from educe.reasoners.bayes.questions import Sought, useful_readings
from educe.reasoners.columns import distinct_rows, states_in
from educe.reasoners.protocol import Grounds
from educe.types.values import UNKNOWN, Value

if TYPE_CHECKING:
    from educe.engine.memory import WorkingMemory
    from educe.reasoners.protocol import Floats

_MOST_REMEMBERED = 4096


class Estimated(Belief):
    """A variable without a finding has a distribution and no value: a probability is no cf."""

    __slots__ = ()
    cf = truth = has_value = rest = 0
    value, status, given, verdict, evidence = UNKNOWN, "unknown", False, None, None
    believed = provisional = ()
    strengths: dict[Value, float] = {}

    def __init__(self, detail: Mapping[str, Any]) -> None:
        self.detail = detail


class Posteriors:
    """The `estimate` of every variable of one network. It reads them all, in order."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.inference = Inference(network)
        self.attributes = [variable.attribute for variable in network.variables]
        self.reads = tuple(map(p.Whole, self.attributes))
        self._found: dict[tuple[int, Belief], Finding | None] = {}
        self._useful = lru_cache(maxsize=4)(self._find_useful)  # a result asks more than once
        self._read: Callable[[WorkingMemory], Sequence[Belief]] | None = None

    def labels(self, attribute: Attribute) -> tuple[str, ...]:
        return self.network.variables[self.network.index[attribute]].labels

    def findings(self, readings: Sequence[Belief]) -> Findings:
        findings, found = {}, self._found
        for variable, belief in enumerate(readings):
            if belief.evidence or belief.cf:
                try:
                    finding = found[variable, belief]
                except KeyError:
                    if len(found) > _MOST_REMEMBERED:
                        found.clear()
                    finding = found[variable, belief] = finding_of(self.attributes[variable], belief)
                if finding is not None:
                    findings[variable] = finding
        return findings

    def _reader(self, memory: WorkingMemory) -> Callable[[WorkingMemory], Sequence[Belief]]:
        """Where nothing is derived, the beliefs stand ready in the state."""
        attributes = self.attributes
        if len(attributes) > 1 and all(a in memory.plan.scalars and not a.derived for a in attributes):
            pick = itemgetter(*(attribute.slot for attribute in attributes))
            return lambda memory: pick(memory.state)

        def read(memory: WorkingMemory) -> Sequence[Belief]:
            memory.ensure(attributes)
            return [*map(memory.belief, attributes)]

        return read

    def estimate(self, memory: WorkingMemory, attributes: Sequence[Attribute]) -> list[Belief]:
        self._read = self._read or self._reader(memory)
        return self._estimated(self._read(memory), attributes)

    def _estimated(self, readings: Sequence[Belief], attributes: Sequence[Attribute]) -> list[Belief]:
        network = self.network
        targets, findings = [*map(network.index.__getitem__, attributes)], self.findings(readings)
        beliefs: list[Belief] = []
        for target, chances in zip(targets, self.inference.marginals(targets, findings), strict=False):
            variable, held = network.variables[target], readings[target]
            if type(findings.get(target)) is int:  # exactly 1 and 0
                chances = [*map(float, map(round, chances))]
            detail = {"distribution": dict(zip(variable.labels, chances, strict=False))}
            has_own = target in findings or held.verdict
            beliefs.append(_with_detail(variable.attribute, held, detail) if has_own else Estimated(detail))
        return beliefs

    def distinct_joints(
        self, targets: Sequence[Scope], columns: Mapping[Attribute, Floats], rows: int, shared: Findings
    ) -> tuple[list[Floats], Any]:
        """For each scope, the posteriors of the distinct cases; and which of those cases each row is."""
        index, sizes = self.network.index, self.network.sizes
        known = sorted(index[attribute] for attribute in columns if attribute in index)
        states = {v: states_in(self.attributes[v], columns[self.attributes[v]]) for v in known}
        some, which = distinct_rows([(column + 1, sizes[v] + 1) for v, column in states.items()], rows)
        states = {v: chosen for v, column in states.items() if (chosen := column[some]).max() >= 0}
        return [self.inference.joint_columns(scope, states, len(some), shared) for scope in targets], which

    def estimate_columns(
        self, columns: Mapping[Attribute, Floats], rows: int, attributes: Sequence[Attribute]
    ) -> list[Floats]:
        """For each attribute, a row of probabilities for each case. See `ColumnSolver`."""
        targets = [(self.network.index[attribute],) for attribute in attributes]
        joints, which = self.distinct_joints(targets, columns, rows, {})
        return [joint.take(which, axis=0) for joint in joints]

    def infer(self, readings: Sequence[Belief]) -> Sequence[Belief]:
        return self._estimated(readings, self.attributes)

    def seek(self, readings: Sequence[Belief], output: int) -> Iterable[tuple[int, str | None]]:
        return self._useful(tuple(readings), output)

    def _find_useful(self, readings: Sequence[Belief], output: int) -> list[tuple[int, str | None]]:
        attribute = self.attributes[output]
        names = [f"prob({describe(attribute, state)})" for state in range(self.network.sizes[output])]
        sought = Sought((output,), names, np.asarray)
        useful = useful_readings(self.inference, sought, self.findings(readings), readings)
        return [(variable, reason) for variable, reason in useful if variable != output]

    def explain(self, readings: Sequence[Belief], output: int, grounds: Grounds) -> list[Justification]:
        labels = self.network.variables[output].labels

        def chances(findings: Findings) -> dict[str, float]:
            return dict(zip(labels, self.inference.marginal(output, findings), strict=True))

        return Story(self.inference, chances, grounds).tell(self.findings(readings), {})


def _with_detail(attribute: Attribute, held: Belief, detail: Mapping[str, Any]) -> Belief:
    return Belief(
        attribute.kind,
        held.strengths,
        held.rest,
        status=held.status,
        evidence=held.evidence,
        provisional=held.provisional,
        verdict=held.verdict,
        given=held.given,
        detail=detail,
    )
