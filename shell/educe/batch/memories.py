"""Many cases through a knowledge base without action rules. They need no session, only a working memory each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import TYPE_CHECKING

from educe.batch.batched_inference import joint_work, nodes_in
from educe.batch.chunks import ColumnAnswers
from educe.engine.codegen.runtime import Context
from educe.engine.memory import WorkingMemory
from educe.engine.strata import Stratum
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.types.values import Row

if TYPE_CHECKING:
    from educe.session.knowledge import KnowledgeBase


class CaseMemories:
    def __init__(self, kb: KnowledgeBase, today: date) -> None:
        self.kb = kb
        self.today = today
        self._bases: dict[frozenset[Attribute], WorkingMemory] = {}
        self._joint_work = joint_work(kb.forward)

    def of(self, readers: Sequence[ColumnAnswers], cases: Iterable[Row]) -> Iterable[WorkingMemory]:
        """Each has its case's beliefs, and what the reasoners that take many cases at once make of them."""
        memories: Iterable[WorkingMemory] = self._answered(readers, cases)
        if self._joint_work:
            memories = list(memories)
            for work in self._joint_work:
                work(memories)
        return memories

    def _answered(self, readers: Sequence[ColumnAnswers], cases: Iterable[Row]) -> Iterator[WorkingMemory]:
        plan, limits = self.kb.forward, self.kb.limits
        base = self._base(frozenset(reader.attribute for reader in readers))
        # Where nothing asks when an answer came, or what it overrules, it can go straight into the state.
        plain = self.kb.quick and all(
            r.attribute in plan.scalars and not r.attribute.derived for r in readers
        )
        slots, context = [reader.attribute.slot for reader in readers], base.state[-1]
        for case in cases:
            memory = WorkingMemory(plan, context, limits)
            if base.fresh:
                memory.state[:] = base.state
                memory.fresh |= base.fresh
            if plain:
                state = memory.state
                for slot, belief in zip(slots, case):  # noqa: B905
                    state[slot] = belief
            else:
                for reader, belief in zip(readers, case, strict=True):
                    if belief is not None:
                        memory.answer(reader.attribute, reader.key, belief)
            yield memory

    def _base(self, inputs: frozenset[Attribute]) -> WorkingMemory:
        """What no case can change, such as the closure of a table, is worked out once for all."""
        if inputs not in self._bases:
            kb, varying = self.kb, set(inputs) | self.kb.forward.lazy
            base = WorkingMemory(kb.forward, Context(kb.functions, kb.program.words, self.today), kb.limits)
            for stratum in kb.forward.eager:
                constant = varying.isdisjoint([*stratum.reads, *stratum.outputs])
                if constant and not (kb.functions and _calls_host(stratum)):
                    base.ensure(stratum.outputs)
                else:
                    varying.update(stratum.outputs)
            self._bases = {inputs: base}
        return self._bases[inputs]


def _calls_host(stratum: Stratum) -> bool:
    return any(isinstance(node, p.HostCall) for node in nodes_in(stratum))
