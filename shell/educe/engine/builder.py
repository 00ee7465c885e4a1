"""Builds an evaluation plan: chooses a kind of stratum for each component of a program."""

from __future__ import annotations

from collections.abc import Collection

from educe.engine.codegen.straight import RULES_IN_A_FUNCTION
from educe.engine.datalog.aggregates import IncrementalAggregate
from educe.engine.datalog.demand import OnDemand
from educe.engine.datalog.derivation import Derivation
from educe.engine.datalog.indexed import Indexed, is_worth_indexing
from educe.engine.datalog.scalars import Block, Inference
from educe.engine.initial import InitialFacts
from educe.engine.plan import EvaluationPlan
from educe.engine.strata import Stratum
from educe.ir import program as p
from educe.ir.analysis.strata import reads_of
from educe.ir.attributes import Attribute


def build_plan(
    initial: InitialFacts, backward: bool = False, goals: Collection[Attribute] = ()
) -> EvaluationPlan:
    """With `goals`, what they rest on gets strata of its own, so that nothing else need be worked out."""
    plan, program = EvaluationPlan(initial, backward), initial.program
    builder = _Builder(plan)
    # What action rules read is worked out again after each answer, so it is set apart in the same way.
    watched = p.references(*(rule.condition for rule in program.action_rules))
    wanted = plan.cone(goals or {reference.attribute for reference in watched})
    builder.add_strata([c for c in program.components if c.attributes[0] in wanted])
    builder.add_strata([c for c in program.components if c.attributes[0] not in wanted])
    for rule in program.action_rules if plan.maintained else ():
        for maintained in plan.maintained.get(id(rule.condition), ()):
            builder.add_hidden(maintained.matches)
    plan.eager = [stratum for stratum in plan.strata if stratum.outputs[0].slot not in initial.hidden]
    return plan


class _Builder:
    def __init__(self, plan: EvaluationPlan) -> None:
        self.plan = plan

    def add_strata(self, components: list[p.Component]) -> None:
        block: list[p.Component] = []
        size = 0
        for component in components:
            attribute = component.attributes[0]
            if not attribute.derived or attribute.slot in self.plan.stratum_of:
                continue
            indexed = attribute in self.plan.scalars and is_worth_indexing(attribute)
            indexed = indexed and not self.plan.is_timed(attribute)
            alone = (
                indexed
                or attribute not in self.plan.scalars
                or attribute.provider
                or not self._is_simple(component)
            )
            if block and (alone or size > RULES_IN_A_FUNCTION):
                self._add_block(block)
                block, size = [], 0
            if attribute.provider:
                self.add(Inference(attribute.provider, component.reads, self.plan.compiler))
            elif attribute not in self.plan.scalars:
                self.add((OnDemand if attribute in self.plan.lazy else Derivation)(component, self.plan))
            elif indexed:
                self.add(Indexed(component, self.plan.compiler, self.plan.combiner(attribute)))
            elif alone:
                self._add_block([component])
            else:
                block.append(component)
                size += len(attribute.rules)
        if block:
            self._add_block(block)

    def _is_simple(self, component: p.Component) -> bool:
        """Whether it is so cheap and harmless that it may be worked out along with its neighbours."""
        if not all(read in self.plan.scalars for read in component.reads):
            return False
        calls = self.plan.program.functions or self.plan.program.reasoners
        conditions = [rule.condition for rule in component.attributes[0].rules]
        return not (calls and any(node.foreign for node in p.walk(*conditions)))

    def _add_block(self, components: list[p.Component]) -> None:
        self.add(
            Block(components, self.plan.compiler, [self.plan.combiner(c.attributes[0]) for c in components])
        )

    def add_hidden(self, attribute: Attribute) -> None:
        """A relation of the engine's own, which is worked out only when something asks for it."""
        stages = (tuple(attribute.rules),)
        self.add(
            Derivation(p.Component((attribute,), tuple(reads_of(attribute)), stages, frozenset()), self.plan)
        )

    def _add_aggregates(self, stratum: Stratum) -> None:
        for attribute in stratum.outputs:
            for rule in attribute.rules:
                for maintained in self.plan.maintained.get(id(rule.condition), ()):
                    if maintained.matches is attribute:  # this is the stratum behind the aggregate
                        continue
                    if maintained.matches.slot not in self.plan.stratum_of:
                        self.add_hidden(maintained.matches)
                    stratum.aggregates.append(IncrementalAggregate(maintained))

    def add(self, stratum: Stratum) -> None:
        if self.plan.maintained:
            self._add_aggregates(stratum)
        self.plan.strata.append(stratum)
        self.plan.stratum_of.update((attribute.slot, stratum) for attribute in stratum.outputs)
        for read in stratum.reads:
            if self.plan.is_table(read):
                stratum.tables.append(read.slot)
            else:
                self.plan.readers.setdefault(read.slot, []).append(stratum)
