"""Finds faults in a knowledge base that loads, without being given a case."""

from __future__ import annotations

from educe.check import conflicts, gaps, reachability, redundancy, spelling, tables, usage
from educe.check.analysis import RuleAnalysis
from educe.check.faults import Fault
from educe.check.witness import Witnesses
from educe.engine.plan import EvaluationPlan

__all__ = ["Fault", "check"]


def check(plan: EvaluationPlan) -> list[Fault]:
    """Every fault found, in file order. No action runs, and no host function is called."""
    analysis = RuleAnalysis(plan)
    witnesses = Witnesses(analysis)
    faults = [
        *reachability.impossible_rules(analysis),
        *reachability.impossible_requirements(analysis),
        *reachability.baseless_recursion(analysis),
        *reachability.weak_conclusions(analysis),
        *redundancy.redundant_rules(analysis),
        *redundancy.overruled_rules(analysis),
        *redundancy.duplicate_action_rules(analysis),
        *redundancy.duplicate_reasoner_rules(analysis),
        *conflicts.open_conflicts(analysis, witnesses),
        *tables.table_faults(analysis, witnesses),
        *gaps.range_gaps(analysis),
        *gaps.fuzzy_gaps(analysis),
        *usage.unused_questions(plan),
        *usage.unreachable_rules(plan),
        *usage.single_variables(plan.program),
        *spelling.misspelt_conclusions(plan.program),
    ]
    # A written rule with several conclusions is several rules here, and is reported once.
    distinct = {(fault.code, fault.span, fault.topic): fault for fault in reversed(faults)}
    return sorted(distinct.values(), key=lambda f: (f.file or "", f.line or 0, f.column or 0, f.message))
