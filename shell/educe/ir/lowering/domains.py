"""Turns the type that a declaration writes into a domain."""

from __future__ import annotations

from educe.errors import Error
from educe.ir.attributes import Kind
from educe.ir.lowering.vocabulary import Vocabulary
from educe.syntax import nodes as s
from educe.syntax.slips import refuse_leading_zero
from educe.types import TYPES, WORD, YESNO
from educe.types.domains import Domain
from educe.types.values import fold, show

_TYPES = {name: type_ for name, type_ in TYPES.items() if type_.declarable}
_OTHER_NAMES = {"bool": "yesno", "boolean": "yesno", "int": "integer", "float": "number", "real": "number"}
_OTHER_NAMES |= {"decimal": "number", "string": "text", "str": "text", "datetime": "time"}


def kind_of(type_: s.Type | None, domain: Domain) -> Kind:
    return Kind.MULTI if type_ and type_.multi else Kind.YESNO if domain.type.boolean else Kind.SINGLE


def declared_domain(vocabulary: Vocabulary, type_: s.Type | None) -> Domain:
    """A question or an attribute without a type is yes or no."""
    if type_ is None:
        return Domain(YESNO)
    if type_.name is None:
        domain = Domain(WORD)
        for choice, label in type_.choices:
            if len(choice.span.text) > 2:  # `01` to `12` are months or hours
                refuse_leading_zero(choice)
            value = vocabulary.word(choice.text if isinstance(choice, s.Name) else choice.value)
            if fold(show(value)) in domain.choices:
                raise Error(
                    f"`{show(value)}` is listed twice",
                    choice.span,
                    "remove one",
                    code="duplicate-declaration",
                )
            domain.choices[fold(show(value))] = value
            vocabulary.capitals.add(show(value))
            if label and label.value:
                domain.labels[value] = label.value
        return domain
    named = _TYPES.get(type_.name.key)
    if named is None or named.boolean and type_.multi:
        other = _OTHER_NAMES.get(type_.name.key)
        raise Error(
            f"`{'any ' * type_.multi}{type_.name.text}` is not a type",
            type_.name.span,
            f"write `{other}`" if other else f"the types are {', '.join(_TYPES)}, `one of …` and `any of …`",
            code="unknown-type",
        )
    if fault := named.unit_fault(type_.unit):
        raise Error(fault, type_.span, code="bad-currency")
    domain = Domain(named, unit=type_.unit)
    ends = [end for end in (type_.low, type_.high) if end is not None]
    if ends and (not named.ordered or not all(map(domain.admits, ends))):
        raise Error(
            f"this range does not fit `{named.name}`",
            type_.span,
            f"give it ends that are {domain.describe()}",
            code="bad-range",
        )
    if ends != sorted(ends):
        raise Error(
            "this range is empty", type_.span, f"write `{show(ends[1])}..{show(ends[0])}`", code="bad-range"
        )
    domain.low, domain.high = type_.low, type_.high
    return domain
