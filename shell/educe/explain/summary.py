"""A goal's outcome in a few lines."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from educe.engine.belief import Belief
from educe.engine.memory import WorkingMemory
from educe.engine.probe import Probe
from educe.explain.citations import conflict_between
from educe.explain.members import name_members
from educe.explain.numbers import cf_figure, rounded
from educe.explain.templates import label_of
from educe.explain.tree import Justification, tell_numbers_apart
from educe.explain.values import certainty, measures, shares, value_words
from educe.ir.attributes import Attribute
from educe.ir.expansion.documents import is_document
from educe.messages import AND, COMMAS, Message, Words
from educe.messages import reasons as m
from educe.types.values import Row, Value, to_json

_MOST_NAMED = 10
_WITHOUT_VALUE = {"none": m.NO_RULE_APPLIES, "conflict": m.IN_CONFLICT}


def summarise(
    attribute: Attribute,
    key: Row,
    belief: Belief,
    missing: Sequence[str],
    faults: Sequence[Words],
    memory: WorkingMemory,
) -> Justification:
    node = Justification(m.AS_WRITTEN(text=_heading(attribute, key)), kind="goal", cf=belief.cf or None)
    values = [
        value_words(attribute, value) if cf == 1 else _with_certainty(attribute, value, cf)
        for value, cf in belief.believed
    ]
    if values and is_document(memory.plan.program, attribute):
        node.supports = [
            Justification(m.AS_WRITTEN(text=line), kind="line") for line in belief.value.strip().split("\n")
        ]
    elif len(values) == 1:
        node.note = values[0]
    elif values:
        node.supports = [Justification(m.AS_WRITTEN(text=words), kind="value") for words in values]
    elif not measures(belief):
        node.note = _WITHOUT_VALUE.get(belief.status, m.UNKNOWN)()
    node.supports += [*_figures(belief), *_held_back(attribute, belief)]
    node.supports += [Justification(m.FAULT(fault=fault), kind="fault") for fault in faults]
    if missing:
        node.supports.append(_missing(missing, belief))
    if belief.status == "unknown" and not values and not node.supports:
        node.supports = _why_unknown(attribute, key, belief)
    return tell_numbers_apart(name_members(node, Probe(memory)))


def _heading(attribute: Attribute, key: Row) -> str:
    """The author's label or the name, then the arguments unless the label has them."""
    heading = label_of(attribute, key) or attribute.name
    arguments = attribute.instance(key).removeprefix(attribute.name)
    return (
        heading + arguments
        if heading in (attribute.name, attribute.label) and not attribute.caption
        else heading
    )


def _with_certainty(attribute: Attribute, value: Value, cf: float) -> Message:
    return m.WITH_CERTAINTY(text=value_words(attribute, value), certainty=certainty(cf))


def _figures(belief: Belief) -> Iterator[Justification]:
    for measure, table in measures(belief).items():
        yield Justification(m.AS_WRITTEN(text=measure), shares(table), kind="measure")
    for measure, figure in (belief.detail or {}).items():
        if isinstance(figure, float):
            yield Justification(m.AS_WRITTEN(text=measure), m.NUMBER(number=cf_figure(figure)))


def _held_back(attribute: Attribute, belief: Belief) -> Iterator[Justification]:
    wording = m.ONE_SIDE_SAYS if belief.status == "conflict" else m.PROVISIONALLY
    for value, cf in belief.provisional:
        yield Justification(wording(values=_with_certainty(attribute, value, cf)), kind="waiting")


def _missing(names: Sequence[str], belief: Belief) -> Justification:
    named = COMMAS(names[:_MOST_NAMED])
    if len(names) > _MOST_NAMED:
        named = m.AND_MORE(names=named, count=len(names) - _MOST_NAMED)
    claim = m.MISSING() if belief.status == "unknown" else m.COULD_CHANGE_WITH()
    return Justification(claim, named, kind="missing")


def _why_unknown(attribute: Attribute, key: Row, belief: Belief) -> list[Justification]:
    """For a goal that is unknown although no answer is missing and no calculation has failed."""
    weak = [
        Justification(
            m.AS_WRITTEN(text=attribute.proposition(key, value)), m.BELOW_THRESHOLD(cf=cf_figure(cf))
        )
        for value, cf in (belief.evidence or {}).items()
    ]
    return weak[:_MOST_NAMED] or [Justification(m.SEE_HOW(subject=attribute.instance(key)), kind="folded")]


def describe_conflicts(attribute: Attribute, key: Row, belief: Belief) -> list[dict[str, Any]]:
    name = attribute.instance(key)
    values = [to_json(value) for value, _ in belief.provisional]
    if belief.verdict is None:
        ancestors = AND(map(rounded, (belief.detail or {}).get("ancestors", ())))
        message = str(m.ANCESTORS_CONFLICT(subject=name, ancestors=ancestors))
        return [{"attribute": name, "values": values, "rules": [], "message": message}]
    return [
        {
            "attribute": name,
            "values": values,
            "rules": [one.rule.label, other.rule.label],
            "message": str(conflict_between(key, one, other)),
        }
        for one, other in belief.verdict.conflicts[:_MOST_NAMED]
    ]
