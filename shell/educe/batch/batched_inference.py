"""Reasoners that take many cases at once, among rules that take them one by one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from educe.engine.datalog.scalars import Inference
from educe.engine.memory import WorkingMemory
from educe.engine.plan import EvaluationPlan
from educe.engine.strata import Stratum
from educe.errors import Error
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.reasoners.protocol import ForeseeingSolver, ManySolver


def nodes_in(stratum: Stratum) -> Iterable[Any]:
    parts: list[Any] = [
        part for a in stratum.outputs for rule in a.rules for part in (rule.head, rule.condition)
    ]
    return p.walk(*parts, *(stratum.provider.reads if isinstance(stratum, Inference) else ()))


def joint_work(plan: EvaluationPlan) -> list[Callable[[list[WorkingMemory]], None]]:
    """What is worth doing for all the memories of a chunk at once, in order."""
    work: list[Callable[[list[WorkingMemory]], None]] = []
    for stratum in plan.eager:
        if plan.program.has_estimates:
            work += [partial(_foresee, plan, *found) for found in _foreseeable_calls(stratum)]
        if isinstance(stratum, Inference) and isinstance(stratum.provider.solver, ManySolver):
            work.append(partial(_infer, plan, stratum, stratum.provider.solver))
    return work


def _foreseeable_calls(stratum: Stratum) -> Iterator[tuple[p.External, ForeseeingSolver]]:
    """Those whose readings are ready before the stratum runs."""
    outputs = set(stratum.outputs)
    for node in nodes_in(stratum):
        if type(node) is p.External and isinstance(node.solver, ForeseeingSolver):
            if outputs.isdisjoint(reference.attribute for reference in p.references(node)):
                yield node, node.solver


def _readings(
    plan: EvaluationPlan,
    reads: tuple[p.Reading, ...],
    needed: Sequence[Attribute],
    memories: Iterable[WorkingMemory],
) -> dict[WorkingMemory, Sequence[Any]]:
    """A case that fails here is left out, so that it fails again alone, with an error of its own."""
    read, found = plan.compiler.readings(reads, ()), {}
    derived = [attribute for attribute in needed if attribute.slot in plan.stratum_of]
    for memory in memories:
        try:
            memory.ensure(derived)
            found[memory] = read(memory.state)
        except Error:
            continue
    return found


def _foresee(
    plan: EvaluationPlan, call: p.External, solver: ForeseeingSolver, memories: list[WorkingMemory]
) -> None:
    needed = [reference.attribute for reference in p.references(call)]
    solver.foresee(list(_readings(plan, call.parts, needed, memories).values()))


def _infer(
    plan: EvaluationPlan, stratum: Inference, solver: ManySolver, memories: list[WorkingMemory]
) -> None:
    stale = [memory for memory in memories if stratum not in memory.fresh]
    cases = _readings(plan, stratum.provider.reads, stratum.reads, stale)
    try:
        found = solver.infer_many(list(cases.values())) if cases else []
    except Error:  # each case finds out alone whether it is the one
        return
    for memory, beliefs in zip(cases, found, strict=True):
        memory.put_inferred(stratum, beliefs)
