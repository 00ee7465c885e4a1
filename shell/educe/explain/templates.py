"""The author's own texts (questions, labels and `because`), with values written into their `{…}`."""

from __future__ import annotations

import re
from dataclasses import replace

from educe.engine.probe import Bindings, Probe
from educe.explain.numbers import rounded
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.scopes import variables
from educe.types.values import UNKNOWN, Row, is_number, show


def fill(text: p.Term, probe: Probe, bindings: Bindings) -> str:
    """Text with its values written in. A variable without a value stands as it is written."""
    if type(text) is p.Const:
        return show(text.value)
    probe.memory.ensure(reference.attribute for reference in p.references(text))
    unbound = {name: name for name in variables(text) if p.is_written(name)}
    parts = text.parts if type(text) is p.Template else (text,)
    values = (
        part.value if type(part) is p.Const else probe.value(part, {**unbound, **bindings})[0]
        for part in parts
    )
    return "".join(rounded(value) if is_number(value) else show(value) for value in values)


def reason_of(rule: p.Labelled, probe: Probe, bindings: Bindings) -> str | None:
    """The rule's `because`, with its values filled in."""
    return fill(rule.because, probe, bindings) if rule.because else None


def prompt_of(attribute: Attribute, key: Row, probe: Probe) -> str:
    """The question for an instance, or its name if it has none."""
    if attribute.prompt is None:
        return attribute.instance(key)
    return fill(attribute.prompt, probe, dict(zip(attribute.fields, key, strict=False)))


def label_of(attribute: Attribute, key: Row) -> str | None:
    """The author's label, with the arguments written in or after it."""
    label = attribute.label
    if label is None or not key:
        return label
    for variable, value in zip(attribute.fields, key, strict=False):
        text = "something" if value is UNKNOWN else show(value)
        label = re.sub(rf"(?i)\{{\s*{re.escape(variable)}\s*\}}", text.replace("\\", "\\\\"), label)
    return label


def captioned(attribute: Attribute, key: Row, probe: Probe) -> Attribute:
    """A copy of the attribute whose value labels have this instance's values written in."""
    if not attribute.captions:
        return attribute
    arguments = dict(zip(attribute.fields, key, strict=False))
    labels = {value: fill(text, probe, arguments) for value, text in attribute.captions.items()}
    return replace(attribute, domain=replace(attribute.domain, labels=attribute.domain.labels | labels))
