"""Rounds what a rule or an action concludes for money, so that what is shown is what is used."""

from __future__ import annotations

from educe.ir import program as p
from educe.types.domains import Domain
from educe.types.functions import TO_CURRENCY


def rounded_for(domain: Domain, term: p.Term) -> p.Term:
    """A constant that rounding changes is wrapped like any other term, so that `how` can say so."""
    if not domain.currency or _is_rounded(domain, term):
        return term
    return p.Apply(TO_CURRENCY, (term, p.Const(domain.currency)))


def _is_rounded(domain: Domain, term: p.Term) -> bool:
    match term:
        case p.Const(value):
            return bool(domain.rounded(value) == value)
        case p.Read(attribute):
            return attribute.domain.currency == domain.currency
        case p.Var():
            return term.anonymous
    return False


def as_concluded(domain: Domain, term: p.Term) -> p.Term:
    """A constant as it will stand once it is rounded, for checking it against the domain."""
    return p.Const(domain.rounded(term.value)) if domain.currency and type(term) is p.Const else term
