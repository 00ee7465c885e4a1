"""The cells that a batch adds to a row."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from educe.batch.layout import goal_name
from educe.engine.belief import Belief
from educe.errors import Error
from educe.explain.tree import Justification
from educe.ir import program as p
from educe.ir.attributes import Kind
from educe.session.result import Outcome, Result, instances
from educe.types.values import UNKNOWN, Compound, show, sort_key, to_python

_MOST_GROUNDS = 6


class GoalColumns:
    """The value, the cf and the status of one goal, and any measures that its reasoner reports."""

    def __init__(self, goal: p.Goal) -> None:
        self.goal = goal
        attribute, name = goal.attribute, goal_name(goal)
        self.multi = attribute.kind is Kind.MULTI
        values = [show(value) for value in attribute.domain.choices.values()] or ["yes", "no"]
        measures = getattr(attribute.provider.solver, "measures", ()) if attribute.provider else ()
        if attribute.estimate:
            measures, values = ["distribution"], attribute.estimate.solver.labels(attribute)
        self.measures = [(measure, value) for measure in measures for value in values]
        self.header = [name, f"{name}_cf", f"{name}_status"]
        self.header += [f"{name}_{m.replace('distribution', 'prob')}_{value}" for m, value in self.measures]
        self.numeric = [*self.header[1:2], *self.header[3:]]
        self.numeric += [name] * (attribute.domain.numeric and not self.multi and UNKNOWN not in goal.key)

    def of_belief(self, belief: Belief) -> tuple[Any, ...]:
        value = to_python(belief.value)
        if self.multi and belief.believed:
            value = "; ".join(show(each) for each, _ in belief.believed)
        elif isinstance(belief.value, Compound):
            value = show(belief.value)
        cells = value, float(round(belief.cf, 12)) if belief.cf else None, belief.status
        detail = belief.detail or {}
        measured = (detail.get(measure, {}).get(value) for measure, value in self.measures)
        return (*cells, *(None if x is None else float(round(x, 12)) for x in measured))

    def of_result(self, result: Result) -> tuple[Any, ...]:
        """A goal with variables lists its instances, with the least cf and the least settled status."""
        if self.goal.attribute.estimate:
            return self.of_belief(result[self.header[0]].belief)
        found = instances(result.memory, self.goal)
        if UNKNOWN not in self.goal.key:
            return self.of_belief(found[0][1])
        attribute = self.goal.attribute
        found.sort(key=lambda instance: [*map(sort_key, instance[0])])
        said = [
            (attribute.proposition(key, value, negated=belief.truth < 0), cf)
            for key, belief in found
            for value, cf in belief.believed
        ]
        statuses = {belief.status for _, belief in found}
        status = next((s for s in ("conflict", "unknown", "concluded") if s in statuses), "none")
        cf = float(round(min(cf for _, cf in said), 12)) if said else None
        return "; ".join(text for text, _ in said) or None, cf, status


def reason(result: Result) -> str:
    """For each goal, the rules that decided it or what it waits for, on one line."""
    return " ".join("; ".join(_reason(outcome) for outcome in result.outcomes.values()).split())


def _reason(outcome: Outcome) -> str:
    name, belief = outcome.name, outcome.belief
    if belief.status == "conflict":
        rules = (rule for c in outcome.result.conflicts if c["attribute"] == name for rule in c["rules"])
        return f"{name}: conflict between {' and '.join(dict.fromkeys(rules)) or 'its ancestors'}"
    if belief.status == "none":
        return f"{name}: none of its rules applies"
    if not belief.believed and not belief.detail:
        causes = outcome.faults
        if not causes and outcome.missing:
            causes = [f"no answer for {_some(outcome.missing)}"]
        return f"{name}: {_some(causes) or 'the evidence does not settle it'}"
    tree = outcome.result.how(name, depth=1)
    roots = [tree] if tree.claim else tree.supports
    several = outcome.attribute.kind is Kind.MULTI
    said = [f"{root.claim}: {_grounds(root)}" for root in roots[: len(belief.believed) if several else 1]]
    if several and belief.status == "unknown":
        lacking = f": no answer for {_some(outcome.missing)}" if outcome.missing else ""
        said.append(f"{name} may have more values{lacking}")
    return "; ".join(said)


def _grounds(node: Justification) -> str:
    rules = [step for step in node.supports if step.kind == "rule"]
    rules = [rule for rule in rules if rule.cf] or rules
    said = [f"{rule.claim}, as {rule.because or _tests(rule) or 'it always holds'}" for rule in rules]
    return _some(said or [step.text for step in node.supports], " + ") or node.note


def _tests(rule: Justification) -> str:
    said = []
    for test in rule.supports:
        failed = test.state == "fails"
        loose = (
            (failed or len(rule.supports) > 1) and " or " in test.claim or failed and " and " in test.claim
        )
        said.append((f"({test.claim})" if loose else test.claim) + " fails" * failed)
    return _some(said, " and ")


def _some(texts: Sequence[str], between: str = ", ") -> str:
    more = len(texts) - _MOST_GROUNDS
    return between.join(texts[:_MOST_GROUNDS]) + f" and {more} more" * (more > 0)


def complaint(error: Error) -> str:
    place = f" ({error.span.place})" if error.span else ""
    return " ".join((error.message + place + f"; {error.help}" * bool(error.help)).split())
