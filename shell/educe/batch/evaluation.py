"""Working out one chunk of cases. Each gets the result that `kb.run` would give it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from educe.batch.chunks import Chunk, ColumnAnswers
from educe.batch.inputs import Input
from educe.batch.memories import CaseMemories
from educe.batch.outcomes import GoalColumns, complaint
from educe.batch.reasons import reason
from educe.errors import Error
from educe.session.inputs.answers import Given
from educe.session.inputs.cases import Case, Entries
from educe.session.requirements import refuse_broken
from educe.session.result import Result
from educe.session.rulebase import Rulebase
from educe.session.runs import run_case
from educe.types.notation import UNSETTLED, Notation
from educe.types.values import Row, from_float

if TYPE_CHECKING:
    from educe.batch.columnar import Columnar

_CHUNK, _COLUMNAR_CHUNK = 1000, 10_000


class Settings(NamedTuple):
    goals: tuple[str, ...]
    why: bool
    today: date
    assumed: tuple[Case, ...] = ()
    """What is assumed in every row."""


class Evaluator:
    def __init__(self, rulebase: Rulebase, settings: Settings) -> None:
        self.rulebase = rulebase
        self.settings = settings
        self.goals = rulebase.goals(settings.goals)
        self.columns = [GoalColumns(goal) for goal in dict.fromkeys(self.goals)]
        self.printing = bool(rulebase.program.action_rules) and not self.goals
        """Without goals, the result of a row is what its actions print."""
        self.header = [name for columns in self.columns for name in columns.header]
        self.header += ["output"] * self.printing
        self.numeric = {name for c in self.columns for name in c.numeric}
        """The columns that hold numbers, even where all are empty."""
        self.error_column = len(self.header)
        self.header += ["error", "why"][: 1 + settings.why]
        self._assumed = [entry for case in settings.assumed for entry in rulebase.read_case(case).entries]
        self._one_by_one = bool(rulebase.program.action_rules or rulebase.program.lists or self._assumed)
        """Whether each row needs a consultation of its own, and not just a working memory."""
        self._answers: dict[tuple[Input, Notation], ColumnAnswers] = {}
        self._memories = CaseMemories(rulebase, settings.today)
        self._columnar = self._find_columnar()
        self.chunk_size = _COLUMNAR_CHUNK if self._columnar else _CHUNK

    def _find_columnar(self) -> Columnar | None:
        program = self.rulebase.program
        monetary = any(goal.attribute.domain.currency for goal in self.goals)
        if self.settings.why or self._one_by_one or program.requirements or monetary:
            return None
        if not (program.has_estimates or any(attribute.provider for attribute in program.attributes)):
            return None
        from educe.batch.columnar import Columnar, stages_of

        stages = stages_of(self.rulebase.forward)
        goals = [columns.goal.attribute for columns in self.columns]
        return None if stages is None else Columnar(self.rulebase.forward, stages, goals)

    def listed(self, columns: list[Any]) -> list[list[Any]]:
        """Arrays as lists of the values that `kb.run` gives."""
        values, lists = {goal.header[0] for goal in self.columns}, []
        for name, column in zip(self.header, columns, strict=True):
            cells = column if type(column) is list else column.tolist()
            if type(column) is not list and column.dtype.kind == "f":
                cells = [None if x != x else from_float(x) if name in values else x for x in cells]
            lists.append(cells)
        return lists

    def evaluate(self, chunk: Chunk) -> list[Any]:
        """One column for each name in `header`."""
        readers = [self._reader(name, chunk.notations.get(name, UNSETTLED)) for name in chunk.cells]
        found = self._columnar and self._columnar.evaluate(readers, chunk)
        if not found:
            return list(map(list, zip(*self._rows(readers, chunk), strict=True)))
        columns, left = found
        for index, row in zip(left, self._rows(readers, chunk.take(left)) if left else (), strict=True):
            for column, cell in zip(columns, row, strict=True):
                column[index] = cell
        return columns

    def _reader(self, name: Input, notation: Notation) -> ColumnAnswers:
        if (name, notation) not in self._answers:
            attribute = name.attribute(self.rulebase)
            self._answers[name, notation] = ColumnAnswers(
                attribute, name.key, self.rulebase.program, notation, self._one_by_one
            )
        return self._answers[name, notation]

    def _rows(self, readers: list[ColumnAnswers], chunk: Chunk) -> list[Row]:
        columns = [reader.of(cells) for reader, cells in zip(readers, chunk.cells.values(), strict=True)]
        cases: list[Row] = list(zip(*columns, strict=True)) if columns else [()] * chunk.size
        suspects = [column for reader, column in zip(readers, columns, strict=True) if reader.refused]
        refusals = _refusals(suspects) | chunk.faults
        if not refusals:
            return list(self._results(readers, cases))
        rows = self._results(readers, [case for index, case in enumerate(cases) if index not in refusals])
        return [self._failed(refusals[i]) if i in refusals else next(rows) for i in range(chunk.size)]

    def _results(self, readers: list[ColumnAnswers], cases: list[Row]) -> Iterator[Row]:
        """Equal cases are worked out once, unless the host may count its calls, or answer otherwise each time."""
        program = self.rulebase.program
        distinct = cases if program.functions else list(dict.fromkeys(cases))
        rows = map(self._consulted, distinct) if self._one_by_one else self._concluded(readers, distinct)
        if len(distinct) == len(cases):
            return rows
        return map(dict(zip(distinct, rows, strict=True)).__getitem__, cases)

    def _failed(self, message: str) -> Row:
        return (*[None] * self.error_column, message, *[None] * self.settings.why)

    def _consulted(self, case: Sequence[Sequence[Given] | None]) -> Row:
        try:
            entries = Entries([*chain.from_iterable(filter(None, case)), *self._assumed], None)
            return self._described(run_case(self.rulebase, entries, self.goals, today=self.settings.today))
        except Error as error:
            return self._failed(complaint(error))

    def _described(self, result: Result) -> Row:
        cells = [cell for columns in self.columns for cell in columns.of_result(result)]
        cells += ["; ".join(result.output) or None] * self.printing
        return (*cells, None, reason(result)) if self.settings.why else (*cells, None)

    def _concluded(self, readers: list[ColumnAnswers], cases: list[Row]) -> Iterator[Row]:
        cells = self.rulebase.forward.scalars
        simple = not self.settings.why and all(a in cells and not a.estimate for a, _ in self.goals)
        goals = [(columns.goal.attribute, _Described(columns)) for columns in self.columns]
        checked = bool(self.rulebase.program.requirements)
        for memory in self._memories.of(readers, cases):
            try:
                if checked:
                    refuse_broken(memory)
                memory.chain_forward()
                if simple:
                    row: list[Any] = []
                    for attribute, described in goals:
                        row += described[memory.contents(attribute)]
                    yield (*row, None)
                else:
                    yield self._described(Result(self.rulebase, memory, self.goals))
            except Error as error:
                yield self._failed(complaint(error))


class _Described(dict[Any, Row]):
    """Rules reach few different beliefs, so each becomes cells once in a chunk."""

    def __init__(self, columns: GoalColumns) -> None:
        self.describe = columns.of_belief

    def __missing__(self, belief: Any) -> Row:
        cells = self[belief] = self.describe(belief)
        return cells


def _refusals(columns: list[list[Any]]) -> dict[int, str]:
    """By index, what is wrong with the answers of a row."""
    found: dict[int, list[str]] = {}
    for column in columns:
        for index, answer in enumerate(column):
            if isinstance(answer, Error):
                found.setdefault(index, []).append(complaint(answer))
    return {index: "; ".join(complaints) for index, complaints in found.items()}
