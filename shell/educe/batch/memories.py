"""Many cases through a knowledge base without action rules. They need no consultation, only a working memory each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from educe.batch.batched_inference import joint_work, nodes_in
from educe.batch.chunks import ColumnAnswers
from educe.engine.codegen.runtime import Context
from educe.engine.memory import WorkingMemory
from educe.engine.strata import Stratum
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.session.rulebase import Rulebase
from educe.types.values import Row


class CaseMemories:
    def __init__(self, rulebase: Rulebase, today: date) -> None:
        self.rulebase = rulebase
        self.today = today
        self._bases: dict[frozenset[Attribute], WorkingMemory] = {}
        self._joint_work = joint_work(rulebase.forward)

    def of(self, readers: Sequence[ColumnAnswers], cases: Iterable[Row]) -> Iterable[WorkingMemory]:
        """Each has its case's beliefs, and what the reasoners that take many cases at once make of them."""
        memories: Iterable[WorkingMemory] = self._answered(readers, cases)
        if self._joint_work:
            memories = list(memories)
            for work in self._joint_work:
                work(memories)
        return memories

    def _answered(self, readers: Sequence[ColumnAnswers], cases: Iterable[Row]) -> Iterator[WorkingMemory]:
        plan = self.rulebase.forward
        base = self._base(frozenset(reader.attribute for reader in readers))
        # Where nothing asks when an answer came, or what it overrules, it can go straight into the state.
        plain = self.rulebase.quick and all(
            r.attribute in plan.scalars and not r.attribute.derived for r in readers
        )
        slots = [reader.attribute.slot for reader in readers]
        for case in cases:
            memory = base.with_beliefs(slots, case if plain else ())
            if not plain:
                for reader, belief in zip(readers, case, strict=True):
                    if belief is not None:
                        memory.answer(reader.attribute, reader.key, belief)
            yield memory

    def _base(self, inputs: frozenset[Attribute]) -> WorkingMemory:
        """What no case can change, such as the closure of a table, is worked out once for all."""
        if inputs not in self._bases:
            rulebase, varying = self.rulebase, set(inputs) | self.rulebase.forward.lazy
            base = WorkingMemory(
                rulebase.forward,
                Context(rulebase.functions, self.today),
                rulebase.limits,
            )
            for stratum in rulebase.forward.eager:
                constant = varying.isdisjoint([*stratum.reads, *stratum.outputs])
                if constant and not (rulebase.functions and _calls_host(stratum)):
                    base.ensure(stratum.outputs)
                else:
                    varying.update(stratum.outputs)
            self._bases = {inputs: base}
        return self._bases[inputs]


def _calls_host(stratum: Stratum) -> bool:
    return any(isinstance(node, p.HostCall) for node in nodes_in(stratum))
