"""Where reasoners alone decide the goals, whole columns go through NumPy, with no Python object for a row."""

from __future__ import annotations

from collections.abc import Sequence
from math import isnan, nan
from typing import Any, NamedTuple

import numpy as np

from educe.batch.chunks import Chunk, ColumnAnswers
from educe.batch.codes import UNFIT, Factor, code_of, codes_of, fits
from educe.engine.datalog.scalars import Inference
from educe.engine.plan import EvaluationPlan
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.reasoners.columns import distinct_rows
from educe.reasoners.protocol import ColumnSolver, estimator_of


class Stage(NamedTuple):
    solver: ColumnSolver
    reads: Sequence[Attribute]
    outputs: Sequence[Attribute]


def stages_of(plan: EvaluationPlan) -> list[Stage] | None:
    """None unless every stratum is a reasoner that takes columns, or a formula such as `risk = prob(fire)`."""
    stages = []
    for stratum in plan.eager:
        if isinstance(stratum, Inference):
            if not isinstance(stratum.provider.solver, ColumnSolver):
                return None
            stages.append(Stage(stratum.provider.solver, stratum.reads, stratum.outputs))
            continue
        for attribute in stratum.outputs:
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

    def evaluate(self, readers: list[ColumnAnswers], chunk: Chunk) -> tuple[list[Any], list[int]] | None:
        """The columns of the result, and the rows that must be worked out one by one; or None if all must."""
        if not self._decides_goals or any(r.attribute.derived or r.attribute.arity for r in readers):
            return None
        cells, size, which = list(chunk.cells.values()), chunk.size, slice(None)
        if all(type(column) is Factor for column in cells):  # few of the rows differ
            some, which = distinct_rows([(column.positions, len(column.values)) for column in cells], size)
            cells, size = [column[some] for column in cells], len(some)
        known = _Columns(size)
        for reader, column in zip(readers, cells, strict=True):
            codes = codes_of(reader, column)
            known.put(reader.attribute, codes, codes == UNFIT)
        if not self._work_out(known):
            return None
        left = {*np.flatnonzero(known.left[which]).tolist()} if known.left.any() else set()
        return self._result(known, which, chunk.size), sorted(left.union(chunk.faults))

    def _work_out(self, known: _Columns) -> bool:
        """False if something does not fit into columns."""
        for attribute in self._stated:
            if attribute not in known.columns:
                code = code_of(attribute, self.plan.start[attribute.slot])
                if code == UNFIT:
                    return False
                known.columns[attribute] = np.full(known.size, code)
        for solver, _, outputs in self.stages:
            found = solver.infer_columns(known.columns, known.size)
            if found is None:
                return False
            for attribute, column in zip(outputs, found, strict=True):
                known.put(attribute, column, ~fits(attribute, column))
        for provider, attributes in self.estimated.items():
            tables = estimator_of(provider).estimate_columns(known.columns, known.size, attributes)
            for attribute, table in zip(attributes, tables, strict=True):
                known.left |= np.isnan(table[:, 0])
                known.chances[attribute] = table
        return True

    def _result(self, known: _Columns, which: Any, size: int) -> list[Any]:
        """In the order of `GoalColumns.header`, and last the errors."""
        result: list[Any] = []
        for goal in self.goals:
            if goal.estimate:
                result += [_same(None, size), np.full(size, nan), _same("unknown", size)]
                result += [column[which] for column in known.chances[goal].T.round(12)]
            else:
                result += [known.columns[goal][which], np.ones(size), _same("concluded", size)]
        return [*result, _same(None, size)]


class _Columns:
    """The values of some cases so far, with an array of codes for each attribute."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.columns: dict[Attribute, Any] = {}
        self.chances: dict[Attribute, Any] = {}
        self.left = np.zeros(size, bool)
        """Which cases do not fit into columns, and must be worked out one by one."""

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
