"""One case from start to end, without questions."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from datetime import date
from typing import Any

from educe.engine.codegen.runtime import Context
from educe.engine.memory import WorkingMemory
from educe.ir import program as p
from educe.session.consultation import Consultation
from educe.session.inputs.answers import Given
from educe.session.inputs.cases import Assumed, Entries, read_with_assumptions
from educe.session.members import Lists
from educe.session.requirements import refuse_broken
from educe.session.result import Result
from educe.session.rulebase import Rulebase


def run_case(
    rulebase: Rulebase,
    case: Any,
    goals: Sequence[p.Goal],
    chain: str = "forward",
    today: date | None = None,
    assume: Assumed = None,
    rehearsal: bool = False,
) -> Result:
    """A case may give what only rules conclude just as far as that is assumed. `Entries` are not checked."""
    plan = rulebase.forward if chain == "forward" else rulebase.evaluation_plan(chain, goals)
    if rulebase.quick and not assume:
        # The common case, where every answer is to a plain input or a list, needs no consultation.
        memory = WorkingMemory(plan, Context(rulebase.functions, today), rulebase.limits)
        slots, readers = memory.state, rulebase.readers
        try:
            for name, raw in case.items():
                try:
                    slot, beliefs = readers[name]
                except KeyError:
                    if rulebase.list_writers[name].write(memory, (), raw):
                        continue
                    raise
                try:
                    slots[slot] = beliefs[raw]
                except TypeError:  # a list cannot be remembered
                    slots[slot] = beliefs.read(raw)
        except (KeyError, AttributeError):
            pass
        else:
            if rulebase.program.requirements:
                refuse_broken(memory)
            return Result(rulebase, memory, goals).worked_out()
    entries, pinned = case if isinstance(case, Entries) else read_with_assumptions(rulebase, case, assume)
    Lists(rulebase.program, {}, {}).replacing(entries)  # which refuses an answer about no member
    consultation = Consultation(rulebase, goals, pinned or today or date.today(), rehearsal)
    state = consultation.state  # nothing will be revised, so the entries pass the journal by
    with state.agenda.deferring() if rulebase.program.action_rules else nullcontext():
        for entry in entries:
            if isinstance(entry, Given):
                state.enter(entry)
            else:
                state.add_rows(*entry)
    refuse_broken(state.memory)
    return consultation.conclude(chain)
