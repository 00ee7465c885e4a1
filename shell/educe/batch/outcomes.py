"""The cells that a batch adds to a row."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from educe.batch.inputs import goal_name
from educe.engine.belief import Belief
from educe.errors import Error
from educe.ir import program as p
from educe.ir.attributes import Kind
from educe.reasoners.protocol import MeasuringSolver, estimator_of
from educe.session.instances import instances
from educe.session.result import Result
from educe.types.values import UNKNOWN, Compound, show, sort_key, to_python


class GoalColumns:
    """The value, the cf and the status of one goal, and any measures that its reasoner reports."""

    def __init__(self, goal: p.Goal) -> None:
        self.goal = goal
        attribute, name = goal.attribute, goal_name(goal)
        self._to_python = attribute.domain.to_python if attribute.domain.currency else to_python
        self.multi = attribute.kind is Kind.MULTI
        values = [show(value) for value in attribute.domain.choices.values()] or ["yes", "no"]
        solver = attribute.provider and attribute.provider.solver
        measures: Sequence[str] = solver.measures if isinstance(solver, MeasuringSolver) else ()
        if attribute.estimate:
            measures, values = ["distribution"], list(estimator_of(attribute.estimate).labels(attribute))
        self.measures = [(measure, value) for measure in measures for value in values]
        self.header = [name, f"{name}_cf", f"{name}_status"]
        self.header += [f"{name}_{m.replace('distribution', 'prob')}_{value}" for m, value in self.measures]
        self.numeric = [*self.header[1:2], *self.header[3:]]
        self.numeric += [name] * (attribute.domain.numeric and not self.multi and UNKNOWN not in goal.key)

    def of_belief(self, belief: Belief) -> tuple[Any, ...]:
        value = self._to_python(belief.value)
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


def complaint(error: Error) -> str:
    place = f" ({error.span.place})" if error.span else ""
    return " ".join((error.message + place + f"; {error.help}" * bool(error.help)).split())
