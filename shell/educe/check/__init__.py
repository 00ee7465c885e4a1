"""Finds faults in a knowledge base that loads, without being given a case."""

from __future__ import annotations

from educe.check import conflicts, gaps, reach, redundancy, spelling, usage
from educe.check.faults import Fault
from educe.check.survey import Survey
from educe.engine.plan import EvaluationPlan

__all__ = ["Fault", "check"]


def check(plan: EvaluationPlan) -> list[Fault]:
    """Every fault found, in file order. No action runs, and no host function is called."""
    survey = Survey(plan)
    faults = [
        *reach.impossible_rules(survey),
        *reach.baseless_recursion(survey),
        *reach.weak_conclusions(survey),
        *redundancy.redundant_rules(survey),
        *redundancy.overruled_rules(survey),
        *redundancy.duplicate_action_rules(survey),
        *redundancy.duplicate_provided_rules(survey),
        *conflicts.open_conflicts(survey),
        *gaps.range_gaps(survey),
        *gaps.fuzzy_gaps(survey),
        *usage.unused_questions(plan),
        *usage.unreachable_rules(plan),
        *usage.single_variables(plan.program),
        *spelling.misspelt_conclusions(plan.program),
    ]
    # A written rule with several conclusions is several rules here, and is reported once.
    distinct = {(fault.code, fault.span, fault.topic): fault for fault in reversed(faults)}
    return sorted(distinct.values(), key=lambda f: (f.file or "", f.line or 0, f.column or 0, f.message))
