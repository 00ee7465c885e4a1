"""What forward and backward chaining over a component of names with arguments have in common."""

from __future__ import annotations

from functools import cached_property

from educe.engine.datalog.claims import ClaimSettler
from educe.engine.datalog.triggers import Trigger, triggers_of
from educe.engine.memory import WorkingMemory
from educe.engine.plan import EvaluationPlan
from educe.engine.strata import Stratum, may_invent
from educe.engine.verdict import Verdict
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.types.values import UNKNOWN, Row


class TableStratum(Stratum):
    """Decides a component whose names are kept in tables."""

    def __init__(self, component: p.Component, plan: EvaluationPlan) -> None:
        super().__init__(component.attributes, component.reads)
        self.component = component
        self.plan = plan
        self.rules = [rule for stage in component.stages for rule in stage]
        self.tables += [~attribute.slot for attribute in self.outputs]
        self.timed = any(map(plan.is_timed, self.outputs))

    @cached_property
    def settlers(self) -> dict[Attribute, ClaimSettler]:
        return {a: ClaimSettler(self.plan.combiner(a, self.component.recursive)) for a in self.outputs}

    @cached_property
    def inventor(self) -> p.Rule | None:
        """A rule by which the recursion might never end."""
        return next(
            (rule for rule in self.rules if rule in self.component.recursive and may_invent(rule)), None
        )

    @cached_property
    def strict(self) -> bool:
        """Whether crisp facts can only give crisp conclusions here."""
        if any(a.kind is Kind.SINGLE or a.asked or a.graded or a.inherits for a in self.outputs):
            return False
        for rule in self.rules:
            for node in p.walk(rule.condition):
                counted = type(node) is p.AtLeast and rule in self.component.recursive
                if counted or not node.crisp:
                    return False
        return all(rule.cf == 1 for rule in self.rules)

    @cached_property
    def triggers(self) -> dict[int, list[Trigger]]:
        """By slot, each place where a rule reads that name."""
        found: dict[int, list[Trigger]] = {}
        for rule in self.rules:
            for trigger in triggers_of(rule, self.plan.is_listed):
                found.setdefault(trigger.reference.attribute.slot, []).append(trigger)
        return found

    def verdict(self, memory: WorkingMemory, attribute: Attribute, key: Row) -> Verdict | None:
        settler = self.settlers[attribute]
        known = tuple(i for i, cell in enumerate(key) if cell is not UNKNOWN or attribute.on_demand)
        claims = settler.claims(memory, attribute.rules, known, [tuple(key[i] for i in known)])
        return settler.settle(memory, key, claims.get(key, [])).verdict

    def is_crisp(self, memory: WorkingMemory) -> bool:
        return (
            self.strict
            and self not in memory.graded
            and all(memory.state[read.slot].crisp for read in self.reads)
            and not any(a.slot in memory.answers or memory.stated[a.slot].masks for a in self.outputs)
        )
