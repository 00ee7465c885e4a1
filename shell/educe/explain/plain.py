"""Names and values for the public: the author's questions and labels, and never the notation of the language."""

from __future__ import annotations

from collections.abc import Iterable

from educe.engine.belief import TOLERANCE, Belief
from educe.engine.probe import Probe
from educe.explain.numbers import displayed, rounded
from educe.explain.templates import called, captioned, fill, label_of, prompt_of
from educe.explain.tree import MOST_LISTED
from educe.ir.attributes import Attribute, Kind
from educe.ir.expansion.documents import is_document
from educe.ir.members import list_of
from educe.messages import COMMAS, Words
from educe.messages import public as m
from educe.messages.reasons import QUANTITY
from educe.types import TEXT, type_of
from educe.types.domains import Domain
from educe.types.values import CERTAINTY_WORDS, NO, YES, Row, Value, fold, is_number


def capital(words: Words) -> str:
    text = str(words)
    return text[:1].upper() + text[1:]


class Plain:
    def __init__(self, probe: Probe) -> None:
        self.probe = probe
        self.program = probe.memory.plan.program

    def value(self, domain: Domain, value: Value) -> Words:
        if label := domain.labels.get(value):
            return label
        if value is YES or value is NO:
            return m.YES() if value is YES else m.NO()
        if members := list_of(self.program.lists, value):
            return called(members, value, self.probe)
        if is_number(value) and not domain.currency:
            number = displayed(domain, value) if domain.locale else rounded(value)
            return QUANTITY(number=number, unit=domain.unit) if domain.unit else number
        text = displayed(domain, value)
        return text.replace("_", " ") if type_of(value).textual and domain.type is not TEXT else text

    def weighed(self, domain: Domain, value: Value, cf: float) -> Words:
        words = self.value(domain, value)
        if cf < 0:
            words = m.NOT(value=words)
        if abs(cf) > 1 - TOLERANCE:
            return words
        word = next((word for word in m.SURE if abs(cf) >= CERTAINTY_WORDS[word] - TOLERANCE), "maybe")
        return m.SURE[word](value=words)

    def belief(self, attribute: Attribute, key: Row, belief: Belief, most: int = MOST_LISTED) -> Words:
        values: Iterable[tuple[Value, float]] = belief.believed
        if belief.believed and is_document(self.program, attribute):
            return m.READY()
        if belief.given and not belief.believed:
            values = [(value, cf) for value, cf in (belief.evidence or {}).items() if cf]
        domain = captioned(attribute, key, self.probe).domain
        shown = [self.weighed(domain, value, cf) for value, cf in values]
        if shown:
            return COMMAS([*shown[:most], "…"] if len(shown) > most else shown)
        if belief.status == "unknown":
            return m.NOT_ANSWERED() if attribute.asked and not belief.given else m.NOT_KNOWN()
        if belief.status == "conflict":
            return m.UNSETTLED()
        return m.NONE() if attribute.kind is Kind.MULTI else m.DOES_NOT_APPLY()  # "none" could be taken for 0

    def subject(self, attribute: Attribute, key: Row) -> Words:
        """Its label, or else its name in words. The arguments follow, unless the label has them."""
        labelled = captioned(attribute, key, self.probe)
        label = label_of(labelled, key)
        if label and not key and attribute.caption and attribute.arity:  # its braces have nothing to show
            label = None
        subject = label or attribute.name.replace("_", " ")
        if not key or attribute.caption or label != attribute.label:
            return subject
        arguments = (self.value(column, value) for column, value in zip(attribute.columns, key, strict=False))
        return m.OF(subject=subject, arguments=COMMAS(arguments))

    def question(self, attribute: Attribute, key: Row) -> str:
        """As it was put, for an input."""
        name, owner = fold(attribute.name), list_of(self.program.lists, key[0]) if key else None
        if (members := self.program.lists.get(name)) and members.prompt:
            return fill(members.prompt, self.probe, members.owner_bindings(key))
        if owner and name in owner.fields and (prompt := owner.fields[name].prompt):
            return fill(prompt, self.probe, owner.bindings(key[0]))
        return prompt_of(attribute, key, self.probe)
