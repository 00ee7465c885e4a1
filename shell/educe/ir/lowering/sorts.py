"""What loading can tell of the type of a term."""

from __future__ import annotations

from datetime import date

from educe.ir import program as p
from educe.types.domains import Domain
from educe.types.functions import BUILT_IN
from educe.types.values import NO, YES, Value, is_number

SORT_WORDS = {"number": "a number", "text": "text", "date": "a date", "yesno": "yes or no"}
_OF_DOMAINS = {"integer": "number", "time": "date", "any": None}


def sort_of(term: p.Term) -> str | None:
    """`number`, `text`, `date` or `yesno`; None if it could be any, or is none of them."""
    match term:
        case p.Var():
            return None
        case p.Const():
            return _value_sort(term.value)
        case p.Read():
            return domain_sort(term.attribute.domain)
        case p.Apply():
            return BUILT_IN[term.function].gives
        case p.Aggregate("count" | "sum" | "avg") | p.Certainty():
            return "number"
        case p.Today():
            return "date"
    return None


def domain_sort(domain: Domain) -> str | None:
    if domain.sort == "word":
        sorts = set(map(_value_sort, domain.choices.values()))
        return sorts.pop() if len(sorts) == 1 else None
    return _OF_DOMAINS.get(domain.sort, domain.sort)


def _value_sort(value: Value) -> str | None:
    if is_number(value):
        return "number"
    if value is YES or value is NO:
        return "yesno"
    if isinstance(value, date):
        return "date"
    return "text" if type(value) is str else None
