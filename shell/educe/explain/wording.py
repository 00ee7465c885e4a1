"""Going away: import from `numbers`, `templates` and `values`."""

from collections.abc import Mapping

from educe.engine.belief import Belief
from educe.explain import values
from educe.explain.numbers import number, rounded
from educe.explain.templates import captioned, label_of, prompt_of
from educe.explain.values import measures
from educe.ir.attributes import Attribute
from educe.types.values import Value

__all__ = ["captioned", "label_of", "measures", "number", "prompt_of", "rounded"]


def certainty(cf: float) -> str:
    return str(values.certainty(cf))


def value_text(attribute: Attribute, value: Value) -> str:
    return str(values.value_words(attribute, value))


def values_text(attribute: Attribute, belief: Belief) -> str:
    return str(values.belief_words(attribute, belief))


def shares_text(table: Mapping[str, float]) -> str:
    return str(values.shares(table))
