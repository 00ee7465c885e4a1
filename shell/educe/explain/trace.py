"""A trace: each rule that holds, in the order in which its conclusion was worked out."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from educe.engine.belief import Belief
from educe.engine.memory import WorkingMemory
from educe.engine.strata import Stratum
from educe.engine.table import Table
from educe.engine.verdict import Verdict
from educe.explain.citations import conclusion_of
from educe.explain.numbers import cf_figure
from educe.explain.values import belief_words
from educe.ir.attributes import Attribute
from educe.messages import Message
from educe.messages import reasons as m
from educe.types.values import Row

_MOST_LISTED = 20


def trace(memory: WorkingMemory) -> Iterator[Message]:
    for stratum in memory.plan.strata:
        for attribute in stratum.outputs if stratum in memory.fresh else ():
            if not attribute.hidden:
                yield from _attribute(memory, stratum, attribute)


def _attribute(memory: WorkingMemory, stratum: Stratum, attribute: Attribute) -> Iterator[Message]:
    held = memory.contents(attribute)
    beliefs = {(): held} if isinstance(held, Belief) else held.weighed(None, ())
    weighed = [(key, belief) for key, belief in beliefs.items() if not belief.given]
    for key, belief in weighed[:_MOST_LISTED]:
        yield from _instance(
            attribute, key, belief, belief.verdict or stratum.verdict(memory, attribute, key)
        )
    if isinstance(held, Table):
        for row in () if weighed else islice(held.rows, _MOST_LISTED):
            yield m.DERIVED(fact=attribute.proposition(row[: attribute.arity], attribute.value_in(row)))
        if len(held.rows) > _MOST_LISTED:
            yield m.FACTS_IN_ALL(name=attribute.name, count=len(held.rows))


def _instance(attribute: Attribute, key: Row, belief: Belief, verdict: Verdict | None) -> Iterator[Message]:
    claims = [claim for claim in verdict.claims if claim.strength > 0] if verdict else []
    for claim in claims:
        wording = m.RULE_GIVES_BUT_LOSES if verdict and claim in verdict.defeats else m.RULE_GIVES
        yield wording(
            rule=claim.rule.cite(),
            conclusion=conclusion_of(claim, key),
            cf=cf_figure(abs(claim.contribution)),
        )
    if len(claims) > 1 or attribute.provider and belief.believed:
        yield m.SO(subject=attribute.instance(key), value=belief_words(attribute, belief))
