"""A Bayesian network as questions and `prob` rows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np

from educe.dmn.writing import listed, shown, spelt
from educe.ir.attributes import Attribute
from educe.ir.program import Program
from educe.keywords import GRAMMAR_WORDS, RESERVED
from educe.messages import reasoners as wordings
from educe.reasoners.bayes.network import Definition
from educe.reasoners.bayes.reasoner import definitions_in
from educe.reasoners.events import states_of
from educe.types.values import spell
from educe.types.words import fold, quote

_TAKEN = {*GRAMMAR_WORDS, *RESERVED, "a", "an"}
"""After `is`, these would not be read as plain words."""


def write(program: Program, title: str) -> str:
    definitions = definitions_in(program)
    events = {attribute: _events(definition) for attribute, definition in definitions.items()}
    questions = [line for definition in definitions.values() for line in _question(definition)]
    tables = ("\n".join(_rows(definition, events)) for definition in definitions.values())
    return "\n\n".join([f"title {quote(title)}.", "\n".join(questions), *tables]) + "\n"


def _states(definition: Definition) -> list[str]:
    """There are none for a plain yes/no variable. States such as TRUE and FALSE stay, since results name them."""
    if definition.labels == ("yes", "no") and not definition.attribute.valued:
        return []
    values = states_of(definition.attribute) if definition.attribute.valued else definition.labels
    return [
        quote(value) if isinstance(value, str) and fold(value) in _TAKEN else spell(value) for value in values
    ]


def _question(definition: Definition) -> list[str]:
    name, states = definition.attribute.name, _states(definition)
    prompt = shown(str((wordings.WHAT_IS if states else wordings.WHETHER)(name=name)))
    return (
        listed(f"ask {spelt(name)}: one of", states, f" {prompt}.")
        if states
        else [f"ask {spelt(name)} {prompt}."]
    )


def _events(definition: Definition) -> list[str]:
    name = spelt(definition.attribute.name)
    return [f"{name} is {state}" for state in _states(definition)] or [name, f"not {name}"]


def _rows(definition: Definition, events: Mapping[Attribute, list[str]]) -> Iterator[str]:
    own = events[definition.attribute] if _states(definition) else events[definition.attribute][:1]
    for index in np.ndindex(*definition.table.shape[:-1]):
        given = ", ".join(
            events[parent][state] for parent, state in zip(definition.parents, index, strict=True)
        )
        for event, chance in zip(own, definition.table[index], strict=False):
            yield f"prob({event}{' | ' * bool(given)}{given}) = {chance:.15g}."
