"""Certainties, values and conflicts in words."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal

from educe.engine.belief import TOLERANCE, Belief
from educe.engine.combination import Claim
from educe.engine.probe import Bindings, Probe
from educe.explain.tree import MOST_LISTED
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.scopes import variables
from educe.types.values import CERTAINTY_WORDS, NO, UNKNOWN, Row, Value, is_number, show, spell

_BARELY = 0.2


def number(cf: float) -> str:
    """Three decimals at most, but never so rounded that a doubt looks like certainty or like nothing."""
    text = f"{cf:.3f}".rstrip("0").rstrip(".")
    return f"{cf:.6g}" if float(text) in (0, 1, -1) else text


def certainty(cf: float) -> str:
    words = (word for word, least in CERTAINTY_WORDS.items() if abs(cf) >= least - TOLERANCE)
    word = next(words, "maybe" if abs(cf) > _BARELY else "barely")
    return f"{word} not (cf {number(cf)})" if cf < 0 else f"{word} (cf {number(cf)})"


def rounded(value: Value) -> str:
    """A value as it is written, with a long decimal cut to six digits."""
    text = spell(value)
    if type(value) is Decimal and len(text) > 10 and abs(value.adjusted()) < 20:
        return spell(Decimal(f"{value:.{max(2, 5 - value.adjusted())}f}"))
    return text if len(text) < 200 else f"{text[:200]}…"


def value_text(attribute: Attribute, value: Value) -> str:
    """As the end user sees it: the author's label, or the value with its unit."""
    if not is_number(value):
        return attribute.domain.labels.get(value) or show(value)
    return attribute.domain.labels.get(value) or f"{rounded(value)} {attribute.domain.unit or ''}".rstrip()


def statement(attribute: Attribute, key: Row, value: Value) -> str:
    """A proposition, followed by the author's words for it."""
    denied = value is NO and not attribute.valued
    text = attribute.proposition(key, value, denied)
    if attribute.kind is Kind.SINGLE and " = " in text:
        text = f"{text.rpartition(' = ')[0]} = {value_text(attribute, value)}"
    return text if denied else text + gloss(attribute, value, key)


def label_of(attribute: Attribute, key: Row) -> str | None:
    """The author's label, with the arguments written in or after it."""
    label = attribute.label
    if label is None or not key:
        return label
    for variable, value in zip(attribute.fields, key, strict=False):
        text = "something" if value is UNKNOWN else show(value)
        label = re.sub(rf"(?i)\{{\s*{re.escape(variable)}\s*\}}", text.replace("\\", "\\\\"), label)
    return label


def gloss(attribute: Attribute, value: Value, key: Row = ()) -> str:
    """The label of a value; or of the attribute, where no value stands between them."""
    label = attribute.domain.labels.get(value)
    if value is UNKNOWN or not attribute.valued:
        label = label_of(attribute, key or (UNKNOWN,) * attribute.arity)
    return f" ({label})" if label else ""


def values_text(attribute: Attribute, belief: Belief) -> str:
    """All that is believed of an instance: `dim (cf 0.6), off (cf 0.3)`."""
    values = list(belief.believed)
    if belief.given and not values:
        values = [(value, cf) for value, cf in (belief.evidence or {}).items() if cf]
    shown = [_weighed(attribute, value, cf) for value, cf in values[:MOST_LISTED]]
    if len(values) > MOST_LISTED:
        shown.append("…")
    return ", ".join(shown) or ("none" if belief.status == "none" else "unknown")


def _weighed(attribute: Attribute, value: Value, cf: float) -> str:
    text = f"not {value_text(attribute, value)}" if cf < 0 else value_text(attribute, value)
    return text if abs(cf) == 1 else f"{text} (cf {number(abs(cf))})"


def measures(belief: Belief) -> dict[str, dict[str, float]]:
    """What a reasoner gives for each value: a distribution, or belief and plausibility."""
    return {name: table for name, table in (belief.detail or {}).items() if isinstance(table, dict)}


def shares_text(table: Mapping[str, float]) -> str:
    return ", ".join(f"{value} {number(share)}" for value, share in table.items())


def conclusion_of(claim: Claim, key: Row) -> str:
    return claim.rule.head.attribute.proposition(key, claim.value, negated=claim.rule.cf < 0)


def conflict_text(key: Row, one: Claim, other: Claim) -> str:
    attribute = one.rule.head.attribute
    if one.rule is other.rule:
        return (
            f"{one.rule.cite()} concludes both {conclusion_of(one, key)} and {conclusion_of(other, key)}. "
            f"Narrow its condition, or declare `{attribute.name}` as `any of …` if it can have several values"
        )
    return (
        f"{one.rule.cite()} concludes {conclusion_of(one, key)}, but {other.rule.cite()} concludes "
        f"{conclusion_of(other, key)}. Give one a `priority`, give one all the other's conditions and more, "
        f"or declare `strategy order for {attribute.name}.`"
    )


def reason_of(rule: p.Labelled, probe: Probe, bindings: Bindings) -> str | None:
    """The rule's `because`, with its values filled in."""
    return fill(rule.because, probe, bindings) if rule.because else None


def fill(text: p.Term, probe: Probe, bindings: Bindings) -> str:
    """Text with its values written in. A variable without a value stands as it is written."""
    if type(text) is p.Const:
        return show(text.value)
    probe.memory.ensure(reference.attribute for reference in p.references(text))
    unbound = {name: name for name in variables(text) if name[0] == "?"}
    parts = text.parts if type(text) is p.Template else (text,)
    values = (
        part.value if type(part) is p.Const else probe.value(part, {**unbound, **bindings})[0]
        for part in parts
    )
    return "".join(rounded(value) if is_number(value) else show(value) for value in values)


def prompt_of(attribute: Attribute, key: Row, probe: Probe) -> str:
    """The question for an instance, or its name if it has none."""
    if attribute.prompt is None:
        return attribute.instance(key)
    return fill(attribute.prompt, probe, dict(zip(attribute.fields, key, strict=False)))


def captioned(attribute: Attribute, key: Row, probe: Probe) -> Attribute:
    """A stand-in for the functions above, whose labels have this instance's values written in."""
    if not attribute.captions:
        return attribute
    arguments = dict(zip(attribute.fields, key, strict=False))
    labels = {value: fill(text, probe, arguments) for value, text in attribute.captions.items()}
    return replace(attribute, domain=replace(attribute.domain, labels=attribute.domain.labels | labels))
