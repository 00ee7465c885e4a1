"""The part of `how` that adds up the entries of a joint table, as one does by hand."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from educe.explain.numbers import Figure, cf_figure, number
from educe.explain.tree import Justification, shortened
from educe.ir.attributes import Attribute
from educe.messages import COMMAS, Message
from educe.messages import probability as m
from educe.messages import reasoners as shared
from educe.reasoners.bayes.findings import Findings, describe, weights_of
from educe.reasoners.bayes.network import BayesianNetwork, JointTable

_MOST_ENTRIES = 32
Mask = Callable[[Sequence[Attribute]], Any]
"""For a table with an axis for each of these attributes, which entries lie in an event."""


def along(axes: Sequence[Attribute], attribute: Attribute, by_state: Sequence[Any]) -> Any:
    """One item for each state of the attribute, shaped to broadcast over a table with these axes."""
    return np.reshape(by_state, [-1 if axis is attribute else 1 for axis in axes])


def joint_sums(
    network: BayesianNetwork,
    targets: Sequence[int],
    events: Mapping[str, Mask],
    findings: Findings,
    condition: Mask | None = None,
) -> list[Justification]:
    """A node for each labelled event. None unless one written joint table holds all the variables concerned."""
    variables = [network.variables[variable] for variable in (*targets, *findings)]
    joint = variables[0].joint
    if joint is None or any(variable.joint is not joint for variable in variables):
        return []
    weights = np.ones(joint.table.shape) * (condition(joint.axes) if condition else 1)
    for variable, finding in findings.items():
        attribute, size = network.variables[variable].attribute, network.sizes[variable]
        weights = weights * along(joint.axes, attribute, weights_of(finding, size))
    total, nodes = float((joint.table * weights).sum()), []
    for label, event in events.items():
        chosen = weights * event(joint.axes)
        part = float((joint.table * chosen).sum())
        claim = m.FROM_JOINT_TABLE(event=label, place=joint.span.place)
        if (weights == 1).all():
            nodes.append(_sum(claim, joint, chosen))
            continue
        quotient = m.QUOTIENT(part=_figure(part), total=_figure(total), chance=cf_figure(part / total))
        supports = [_sum(m.ENTRIES_OF_EVENT(event=label), joint, chosen)]
        supports += [] if nodes else [_sum(m.ENTRIES_OF_EVIDENCE(), joint, weights)]
        nodes.append(Justification(claim, quotient, supports, place=joint.span.place))
    return nodes


def _sum(claim: Message, joint: JointTable, weights: Any) -> Justification:
    indexes = np.argwhere(weights > 0)
    terms, entries = [], []
    for index in map(tuple, indexes[:_MOST_ENTRIES].tolist()):
        term = shared.NUMBER(number=_figure(float(joint.table[index])))
        if weights[index] != 1:  # an uncertain finding
            term = shared.TIMES(left=term, right=number(float(weights[index])))
        terms.append(term)
        entries.append(Justification(COMMAS(map(describe, joint.axes, index)), term))
    note = shared.NUMBER(number=_figure(float((joint.table * weights).sum())))
    if len(indexes) > 1:
        note = shared.EQUALS(formula=shared.PLUS([*terms, *["…"] * (len(indexes) > len(terms))]), value=note)
    return Justification(claim, note, shortened(entries, len(indexes), m.MORE_ENTRIES))


def _figure(chance: float) -> Figure:
    """With more digits than a posterior gets, so that the sums can be checked."""
    return Figure(chance, f"{chance:.6g}")
