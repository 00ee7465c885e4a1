"""A trace: each rule that holds, in the order in which its conclusion was worked out."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from educe.engine.belief import Belief
from educe.engine.combination import Verdict
from educe.engine.memory import WorkingMemory
from educe.engine.strata import Stratum
from educe.engine.table import Table
from educe.explain.wording import conclusion_of, number, values_text
from educe.ir.attributes import Attribute
from educe.types.values import Row

_MOST_LISTED = 20


def trace(memory: WorkingMemory) -> Iterator[str]:
    for step in memory.plan.steps:
        for attribute in step.outputs if step in memory.fresh else ():
            if not attribute.hidden:
                yield from _attribute(memory, step, attribute)


def _attribute(memory: WorkingMemory, step: Stratum, attribute: Attribute) -> Iterator[str]:
    held = memory.state[attribute.slot]
    beliefs = {(): held} if isinstance(held, Belief) else held.weighed(None, ())
    weighed = [(key, belief) for key, belief in beliefs.items() if not belief.given]
    for key, belief in weighed[:_MOST_LISTED]:
        yield from _instance(attribute, key, belief, belief.verdict or step.verdict(memory, attribute, key))
    if isinstance(held, Table):
        for row in () if weighed else islice(held.rows, _MOST_LISTED):
            yield f"derived {attribute.proposition(row[: attribute.arity], attribute.value_in(row))}"
        if len(held.rows) > _MOST_LISTED:
            yield f"… {attribute.name} has {len(held.rows):,} facts in all"


def _instance(attribute: Attribute, key: Row, belief: Belief, verdict: Verdict | None) -> Iterator[str]:
    claims = [claim for claim in verdict.claims if claim.strength > 0] if verdict else []
    for claim in claims:
        line = f"{claim.rule.cite()} gives {conclusion_of(claim, key)} (cf {number(abs(claim.contribution))})"
        yield f"{line}, but loses a clash" if verdict and claim in verdict.defeats else line
    if len(claims) > 1 or attribute.provider and belief.believed:
        yield f"so {attribute.instance(key)} is {values_text(attribute, belief)}"
