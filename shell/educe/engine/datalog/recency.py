"""`strategy recency`: the time of the latest answer or fact that a rule rests on."""

from __future__ import annotations

from educe.engine.memory import WorkingMemory
from educe.engine.probe import Probe
from educe.engine.verdict import Claim
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.types.values import UNKNOWN, Row, Value


def recency_in(memory: WorkingMemory, key: Row, claim: Claim) -> float:
    probe = Probe(memory)
    latest: float = 0
    seen: set[tuple[Attribute, Row, Value]] = set()
    open_ = [(claim.rule, key, claim.value)]
    while open_:
        rule, key, value = open_.pop()
        if rule.stated:
            latest = max(latest, memory.time_of(rule.head.attribute, key, value))
            continue
        for bindings in [found for found, _ in probe.matches(rule, key, value)] or [
            probe.head_bindings(rule, key) or {}
        ]:
            for attribute, key, value in probe.grounds(rule.condition, bindings):
                if (attribute, key, value) in seen:
                    continue
                seen.add((attribute, key, value))
                latest = max(latest, memory.time_of(attribute, key, value))
                if key not in memory.answers.get(attribute.slot, ()):
                    rules: list[p.Rule] = attribute.rules
                    held = [rule for rule in rules if any(s > 0 for _, s in probe.matches(rule, key, value))]
                    open_ += [(rule, key, value if held else UNKNOWN) for rule in held or rules]
                    for read in p.references(*attribute.provider.reads) if attribute.provider else ():
                        latest = max(latest, memory.time_of(read.attribute, (), UNKNOWN))
    return latest
