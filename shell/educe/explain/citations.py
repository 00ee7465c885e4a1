"""Rules, their conclusions and their conflicts, as explanations name them."""

from __future__ import annotations

from collections.abc import Iterable

from educe.engine.verdict import Claim
from educe.ir import program as p
from educe.messages import Message, Wording
from educe.messages import reasons as m
from educe.types.values import Row


def more_of(rules: Iterable[p.Labelled]) -> Wording:
    """The words for those of the rules that are not listed."""
    return m.MORE_ROWS if all(rule.title for rule in rules) else m.MORE_RULES


def conclusion_of(claim: Claim, key: Row) -> str:
    return claim.rule.head.attribute.proposition(key, claim.value, negated=claim.rule.cf < 0)


def conflict_between(key: Row, one: Claim, other: Claim) -> Message:
    """Names both sides, and tells the author how to settle it."""
    name = one.rule.head.attribute.name
    first, second = conclusion_of(one, key), conclusion_of(other, key)
    if one.rule is other.rule:
        return m.RULE_CONFLICTS_WITH_ITSELF(rule=one.rule.cite(), one=first, other=second, name=name)
    same_table = one.rule.title and one.rule.order == other.rule.order
    return (m.ROWS_CONFLICT if same_table else m.RULES_CONFLICT)(
        rule=one.rule.cite(), one=first, other_rule=other.rule.cite(), other=second, name=name
    )
