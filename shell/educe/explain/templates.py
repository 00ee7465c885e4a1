"""The author's own texts (questions, labels and `because`), with values written into their `{…}`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

from educe.engine.probe import Bindings, Probe
from educe.explain.numbers import displayed, value_figure
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.domains import bound_by, domain_of
from educe.ir.members import Members, list_of
from educe.ir.scopes import variables
from educe.messages import Message
from educe.messages import reasons as m
from educe.types import type_of
from educe.types.domains import Domain
from educe.types.values import UNKNOWN, Row, Structure, is_number, show
from educe.types.words import fold


def fill(
    text: p.Term, probe: Probe, bindings: Bindings, bound: Mapping[str, p.Term | Domain] | None = None
) -> str:
    """Text with its values written in. A variable without a value stands as it is written.

    `bound` tells where the variables come from, as `bound_by` gives it, so that an amount is shown as money.
    """
    if type(text) is p.Const:
        return show(text.value)
    probe.memory.ensure(reference.attribute for reference in p.references(text))
    unbound = {name: name for name in variables(text) if p.is_written(name)}
    parts = text.parts if type(text) is p.Template else (text,)
    bindings = {**unbound, **bindings}
    return "".join(
        show(part.value) if type(part) is p.Const else _shown(part, probe, bindings, bound or {})
        for part in parts
    )


def _shown(term: p.Term, probe: Probe, bindings: Bindings, bound: Mapping[str, p.Term | Domain]) -> str:
    """Money, and with a locale also numbers and dates, are shown as the person who is advised reads them."""
    value, program = probe.value(term, bindings)[0], probe.memory.plan.program
    if members := list_of(program.lists, value):
        return called(members, value, probe)
    if (domain := domain_of(term, bound)) and domain.currency and is_number(value):
        return displayed(domain, value)
    if is_number(value):
        return str(value_figure(value, Domain(unit=domain.unit if domain else None, locale=program.locale)))
    return Domain(locale=program.locale).display(value) if type_of(value).temporal else show(value)


def called(members: Members, member: Structure, probe: Probe) -> str:
    """By the list's `called`, or as "child 2" without one and while a part of it is unknown."""
    text, bindings = members.called, members.bindings(member)
    if text:
        probe.memory.ensure(reference.attribute for reference in p.references(text))
        parts = text.parts if type(text) is p.Template else (text,)
        values = [probe.value(part, bindings)[0] for part in parts if type(part) is not p.Const]
        if UNKNOWN not in values and member not in values:
            return fill(text, probe, bindings)
    return str(numbered(members, member, probe))


def numbered(members: Members, member: Structure, probe: Probe) -> Message:
    if members.owner:
        owner = called(members.owner, member.arguments[0], probe)
        return m.MEMBER_OF(list=members.name, number=member.arguments[-1], owner=owner)
    return m.MEMBER(list=members.name, number=member.arguments[-1])


def reason_of(rule: p.Labelled, probe: Probe, bindings: Bindings) -> str | None:
    """The rule's `because`, with its values filled in."""
    return fill(rule.because, probe, bindings, bound_by(rule.condition)) if rule.because else None


def prompt_of(attribute: Attribute, key: Row, probe: Probe) -> str:
    """The question for an instance, or its name if it has none."""
    members = list_of(probe.memory.plan.program.lists, key[0]) if key else None
    if members and (field := members.fields.get(fold(attribute.name))) and field.prompt:
        return fill(field.prompt, probe, members.bindings(key[0]))  # lists that share a field word it apart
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
    """A copy of the attribute whose label, and the labels of whose values, have this instance's values written in."""
    caption = attribute.caption if len(key) == attribute.arity and UNKNOWN not in key else None
    if not (attribute.captions or caption):
        return attribute
    arguments = dict(zip(attribute.fields, key, strict=False))
    labels = {value: fill(text, probe, arguments) for value, text in attribute.captions.items()}
    label = fill(caption, probe, arguments) if caption else attribute.label
    return replace(
        attribute, label=label, domain=replace(attribute.domain, labels=attribute.domain.labels | labels)
    )
