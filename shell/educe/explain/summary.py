"""A goal's outcome in a few lines."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from educe.engine.belief import Belief
from educe.explain.tree import Justification
from educe.explain.wording import (
    certainty,
    conflict_text,
    label_of,
    measures,
    number,
    rounded,
    shares_text,
    value_text,
)
from educe.ir.attributes import Attribute
from educe.types.values import Row, to_json

_MOST_NAMED = 10
_WITHOUT_VALUE = {"none": "none of its rules applies", "conflict": "in conflict"}


def summarise(
    attribute: Attribute, key: Row, belief: Belief, missing: Sequence[str], faults: Sequence[str]
) -> Justification:
    node = Justification(_title(attribute, key), kind="goal", cf=belief.cf or None)
    values = [
        value_text(attribute, value) if cf == 1 else f"{value_text(attribute, value)}, {certainty(cf)}"
        for value, cf in belief.believed
    ]
    if len(values) == 1:
        node.note = values[0]
    elif values:
        node.supports = [Justification(text, kind="value") for text in values]
    elif not measures(belief):
        node.note = _WITHOUT_VALUE.get(belief.status, "unknown")
    node.supports += [*_figures(belief), *_held_back(attribute, belief)]
    node.supports += [Justification(fault, kind="fault") for fault in faults]
    if missing:
        node.supports.append(_missing(missing, belief))
    if belief.status == "unknown" and not values and not node.supports:
        node.supports = _why_unknown(attribute, key, belief)
    return node


def _title(attribute: Attribute, key: Row) -> str:
    """The author's label or the name, then the arguments unless the label has them."""
    title = label_of(attribute, key) or attribute.name
    arguments = attribute.instance(key).removeprefix(attribute.name)
    return title + arguments if title in (attribute.name, attribute.label) else title


def _figures(belief: Belief) -> Iterator[Justification]:
    for measure, table in measures(belief).items():
        yield Justification(measure, shares_text(table))
    for measure, figure in (belief.detail or {}).items():
        if isinstance(figure, float):
            yield Justification(measure, number(figure))


def _held_back(attribute: Attribute, belief: Belief) -> Iterator[Justification]:
    word = "one side says" if belief.status == "conflict" else "provisionally"
    for value, cf in belief.provisional:
        yield Justification(f"{word} {value_text(attribute, value)}, {certainty(cf)}", kind="waiting")


def _missing(names: Sequence[str], belief: Belief) -> Justification:
    named = ", ".join(names[:_MOST_NAMED])
    if len(names) > _MOST_NAMED:
        named += f" and {len(names) - _MOST_NAMED} more"
    claim = "missing" if belief.status == "unknown" else "could still change with"
    return Justification(claim, named, kind="missing")


def _why_unknown(attribute: Attribute, key: Row, belief: Belief) -> list[Justification]:
    """Nothing is missing and nothing has failed."""
    weak = [
        Justification(attribute.proposition(key, value), f"cf {number(cf)} does not pass the threshold")
        for value, cf in (belief.evidence or {}).items()
    ]
    pointer = Justification(f"no answer is missing; `how {attribute.instance(key)}` shows why", kind="folded")
    return weak[:_MOST_NAMED] or [pointer]


def describe_conflicts(attribute: Attribute, key: Row, belief: Belief) -> list[dict[str, Any]]:
    name = attribute.instance(key)
    values = [to_json(value) for value, _ in belief.provisional]
    if belief.verdict is None:
        ancestors = " and ".join(map(rounded, (belief.detail or {}).get("ancestors", ())))
        message = f"{name} inherits from {ancestors}, which disagree. State {name} itself to settle it"
        return [{"attribute": name, "values": values, "rules": [], "message": message}]
    return [
        {
            "attribute": name,
            "values": values,
            "rules": [one.rule.label, other.rule.label],
            "message": conflict_text(key, one, other),
        }
        for one, other in belief.verdict.conflicts[:_MOST_NAMED]
    ]
