"""Where reasoners alone decide the goals, whole columns go through NumPy, with no Python object for a row."""

from __future__ import annotations

from collections.abc import Sequence
from math import isnan, nan
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from educe.batch.codes import UNFIT, Factor, code_of, codes_of, fits
from educe.engine.datalog.scalars import Inference
from educe.engine.plan import EvaluationPlan
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.reasoners.columns import distinct_rows
from educe.reasoners.protocol import ColumnSolver, estimator_of

if TYPE_CHECKING:
    from educe.batch.chunks import Answers, Chunk


class Stage(NamedTuple):
    solver: ColumnSolver
    reads: Sequence[Attribute]
    outputs: Sequence[Attribute]


def stages_of(plan: EvaluationPlan) -> list[Stage] | None:
    """None unless every step is a reasoner that takes columns, or a formula such as `risk = prob(fire)`."""
    stages = []
    for step in plan.eager:
        if isinstance(step, Inference):
            if not isinstance(step.provider.solver, ColumnSolver):
                return None
            stages.append(Stage(step.provider.solver, step.reads, step.outputs))
            continue
        for attribute in step.outputs:
            call = _sole_call(attribute)
            if call is None or not isinstance(call.solver, ColumnSolver):
                return None
            stages.append(Stage(call.solver, [read.attribute for read in p.references(call)], [attribute]))
    return stages


def _sole_call(attribute: Attribute) -> p.External | None:
    """The function of a reasoner that is all there is to this attribute."""
    if attribute.facts or attribute.arity or attribute.score or attribute.kind is not Kind.SINGLE:
        return None
    match attribute.rules:  # a formula is lowered to `?value = prob(…)`
        case [p.Rule(condition=p.Unify(value, p.External() as call), cf=1) as rule] if rule.head.parts == (
            value,
        ):
            return call
    return None


class Columnar:
    def __init__(self, plan: EvaluationPlan, stages: list[Stage], goals: Sequence[Attribute]) -> None:
        self.plan = plan
        self.stages = stages
        self.goals = goals
        self.estimated: dict[p.Provider, list[Attribute]] = {}
        for goal in goals:
            if goal.estimate:
                self.estimated.setdefault(goal.estimate, []).append(goal)
        outputs = {attribute for stage in stages for attribute in stage.outputs}
        reads = {attribute for stage in stages for attribute in stage.reads}
        reads.update(attribute for provider in self.estimated for attribute in provider.outputs)
        self._stated = [attribute for attribute in reads - outputs if not _is_open(plan, attribute)]
        self._decides_goals = all(
            not (goal.derived or goal.facts) if goal.estimate else goal in outputs for goal in goals
        )

    def evaluate(self, readers: list[Answers], chunk: Chunk) -> tuple[list[Any], list[int]] | None:
        """The columns of the result, and the rows that must go the general way; or None if all must."""
        if not self._decides_goals or any(r.attribute.derived or r.attribute.arity for r in readers):
            return None
        cells, size, which = list(chunk.cells.values()), chunk.size, slice(None)
        if all(type(column) is Factor for column in cells):  # few of the rows differ
            some, which = distinct_rows([(column.positions, len(column.values)) for column in cells], size)
            cells, size = [column[some] for column in cells], len(some)
        sheet = _Sheet(size)
        for reader, column in zip(readers, cells, strict=True):
            codes = codes_of(reader, column)
            sheet.put(reader.attribute, codes, codes == UNFIT)
        if not self._work_out(sheet):
            return None
        left = {*np.flatnonzero(sheet.left[which]).tolist()} if sheet.left.any() else set()
        return self._result(sheet, which, chunk.size), sorted(left.union(chunk.faults))

    def _work_out(self, sheet: _Sheet) -> bool:
        """False if something does not fit into columns."""
        for attribute in self._stated:
            if attribute not in sheet.columns:
                code = code_of(attribute, self.plan.start[attribute.slot])
                if code == UNFIT:
                    return False
                sheet.columns[attribute] = np.full(sheet.size, code)
        for solver, _, outputs in self.stages:
            found = solver.infer_columns(sheet.columns, sheet.size)
            if found is None:
                return False
            for attribute, column in zip(outputs, found, strict=True):
                sheet.put(attribute, column, ~fits(attribute, column))
        for provider, attributes in self.estimated.items():
            tables = estimator_of(provider).estimate_columns(sheet.columns, sheet.size, attributes)
            for attribute, table in zip(attributes, tables, strict=True):
                sheet.left |= np.isnan(table[:, 0])
                sheet.chances[attribute] = table
        return True

    def _result(self, sheet: _Sheet, which: Any, size: int) -> list[Any]:
        """In the order of `GoalColumns.header`, and last the errors."""
        result: list[Any] = []
        for goal in self.goals:
            if goal.estimate:
                result += [_same(None, size), np.full(size, nan), _same("unknown", size)]
                result += [column[which] for column in sheet.chances[goal].T.round(12)]
            else:
                result += [sheet.columns[goal][which], np.ones(size), _same("concluded", size)]
        return [*result, _same(None, size)]


class _Sheet:
    """What is known so far of some cases."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.columns: dict[Attribute, Any] = {}
        self.chances: dict[Attribute, Any] = {}
        self.left = np.zeros(size, bool)
        """The cases that must go the general way."""

    def put(self, attribute: Attribute, codes: Any, unfit: Any) -> None:
        self.left |= unfit
        self.columns[attribute] = np.where(unfit, nan, codes)


def _is_open(plan: EvaluationPlan, attribute: Attribute) -> bool:
    """Without an answer, nothing is known of it."""
    return isnan(code_of(attribute, plan.start[attribute.slot]))


def _same(cell: Any, size: int) -> Any:
    column = np.empty(size, object)  # full of None
    if cell is not None:
        column.fill(cell)
    return column
