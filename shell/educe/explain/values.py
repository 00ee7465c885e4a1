"""Values, beliefs and certainties as messages."""

from __future__ import annotations

from collections.abc import Mapping

from educe.engine.belief import TOLERANCE, Belief
from educe.explain.numbers import cf_figure, rounded, value_figure
from educe.explain.templates import label_of
from educe.explain.tree import MOST_LISTED
from educe.ir.attributes import Attribute, Kind
from educe.messages import COMMAS, Message, Words
from educe.messages import reasons as m
from educe.types import type_of
from educe.types.domains import Domain
from educe.types.values import CERTAINTY_WORDS, NO, UNKNOWN, Row, Value, is_number, show, spell

_BARELY = 0.2


def certainty(cf: float) -> Message:
    words = (word for word, least in CERTAINTY_WORDS.items() if abs(cf) >= least - TOLERANCE)
    word = next(words, "maybe" if abs(cf) > _BARELY else "barely")
    return (m.UNLIKELY if cf < 0 else m.LIKELY)[word](cf=cf_figure(cf))


def written(value: Value) -> Words:
    """A value as a knowledge base has it, with a long number rounded."""
    return m.NUMBER(number=value_figure(value)) if is_number(value) else rounded(value)


def value_words(attribute: Attribute, value: Value) -> Words:
    """A value as the end user sees it: the author's label, or the value with its unit."""
    domain = attribute.domain
    if label := domain.labels.get(value):
        return label
    if not is_number(value):
        return domain.display(value) if domain.locale and type_of(value).temporal else show(value)
    if domain.currency:
        return amount(domain, value)
    figure = value_figure(value, domain)
    return m.QUANTITY(number=figure, unit=domain.unit) if domain.unit else m.NUMBER(number=figure)


def amount(domain: Domain | None, value: Value) -> Words:
    """The value of a term: as money if it is a whole number of its currency's smallest unit, and else as written."""
    if domain and domain.currency and is_number(value) and domain.rounded(value) == value:
        return domain.display(value)
    return written(value)


def statement(attribute: Attribute, key: Row, value: Value) -> Message:
    """A proposition, followed by the author's words for it."""
    denied = value is NO and not attribute.valued
    text = attribute.proposition(key, value, denied)
    if attribute.kind is Kind.SINGLE and text.endswith(f" = {spell(value)}"):
        said = m.EQUALS(subject=attribute.subject(key), value=value_words(attribute, value))
    else:
        said = m.AS_WRITTEN(text=text)
    return said if denied else glossed(said, attribute, value, key)


def glossed(said: Message, attribute: Attribute, value: Value, key: Row) -> Message:
    """Adds the author's label: that of the value, or that of the attribute if no value is named."""
    label = attribute.domain.labels.get(value)
    if value is UNKNOWN or not attribute.valued:
        label = label_of(attribute, key or (UNKNOWN,) * attribute.arity)
    return m.GLOSSED(text=said, label=label) if label else said


def title(attribute: Attribute, key: Row) -> Message:
    """The name of an instance, followed by the author's label for it."""
    return glossed(m.AS_WRITTEN(text=attribute.instance(key)), attribute, UNKNOWN, key)


def belief_words(attribute: Attribute, belief: Belief) -> Words:
    """All that is believed of an instance: `dim (cf 0.6), off (cf 0.3)`."""
    values = list(belief.believed)
    if belief.given and not values:
        values = [(value, cf) for value, cf in (belief.evidence or {}).items() if cf]
    if not values:
        return m.NONE() if belief.status == "none" else m.UNKNOWN()
    shown = [
        _weighed(attribute, value, cf, belief.copies.get((value,), 1)) for value, cf in values[:MOST_LISTED]
    ]
    if len(values) > MOST_LISTED:
        shown.append("…")
    return listed(shown)


def _weighed(attribute: Attribute, value: Value, cf: float, copies: int) -> Words:
    said = value_words(attribute, value)
    if copies > 1:
        said = m.TIMES(value=said, count=copies)
    if cf < 0:
        said = m.NOT_VALUE(value=said)
    return said if abs(cf) == 1 else m.WITH_CF(text=said, cf=cf_figure(abs(cf)))


def listed(items: list[Words]) -> Words:
    """Items with commas between them. No items give empty text, which a node takes for no note."""
    return COMMAS(items) if len(items) > 1 else items[0] if items else ""


def measures(belief: Belief) -> dict[str, dict[str, float]]:
    """What a reasoner gives for each value: a distribution, or belief and plausibility."""
    return {name: table for name, table in (belief.detail or {}).items() if isinstance(table, dict)}


def shares(table: Mapping[str, float]) -> Words:
    return listed([m.SHARE(value=value, share=cf_figure(share)) for value, share in table.items()])
