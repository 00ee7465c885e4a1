"""Runs the rows of a table as tests: a column that is named after a conclusion holds what is expected of it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from educe.authoring.case_table import CaseRow, CaseSource, CaseTable
from educe.authoring.coverage import Coverage
from educe.authoring.expected import Mismatch, mismatch_of_cf, mismatch_of_status, mismatch_of_value
from educe.authoring.testing import Failure, TestResult, explain_failure
from educe.batch.inputs import goal_name, instance_titled, split_instance
from educe.batch.outcomes import GoalColumns
from educe.errors import AnswerError, Error, Source, Span
from educe.explain.propositions import only_rules_conclude
from educe.ir import program as p
from educe.messages import COMMAS, Words
from educe.messages import authoring as m
from educe.phrases import suggest
from educe.session.consultation import Consultation
from educe.session.inputs.cases import Entries
from educe.session.requirements import RequirementError, broken
from educe.session.result import Outcome, Result
from educe.session.rulebase import Rulebase
from educe.tables.header import is_blank, loose
from educe.types.notation import Notation
from educe.types.values import UNKNOWN, fold, quote, show

_MOST_EXPLAINED = 20
"""Finding the changes that would help takes long, so later failures only say what was expected and what came."""
_Compare = Callable[[Outcome, Any, Notation], Mismatch | None]
_SUFFIXES: dict[str, _Compare] = {"": mismatch_of_value, "_cf": mismatch_of_cf, "_status": mismatch_of_status}


class _Column(NamedTuple):
    position: int
    goal: p.Goal
    compare: _Compare


class TableTests:
    def __init__(self, rulebase: Rulebase, source: CaseSource) -> None:
        self.rulebase = rulebase
        program = rulebase.program
        concluded = (a.name for a in program.names.values() if only_rules_conclude(a) and not a.arity)
        goals = source.goals or [*map(goal_name, program.goals), *concluded]
        self.cases = cases = CaseTable(rulebase, source._replace(goals=tuple(dict.fromkeys(goals))))
        self.today = cases.batch.evaluator.settings.today
        self.notation = Notation(cases.table.reading.decimal, cases.table.reading.dates)
        self.goals = cases.batch.evaluator.goals
        self.columns = [column for item in cases.unread.items() if (column := self._column(*item))]
        taken = {column.position for column in self.columns}
        others = {loose(title): position for position, title in cases.unread.items() if position not in taken}
        self.refused, self.printed = others.pop("refused", None), others.pop("printed", None)
        self._refuse_slips([cases.unread[position] for position in others.values()])
        self.rows = list(cases.cases())
        if not self.rows:
            raise AnswerError(f"{cases.table.name} has no cases", help="add a row for each", code="no-cases")
        self._source = Source(cases.table.name, "\n" * max(row.line for row in self.rows))
        self._explained = 0

    def _column(self, position: int, title: str) -> _Column | None:
        for suffix, compare in _SUFFIXES.items():
            written = title[: len(title) - len(suffix)]
            name, arguments = split_instance(written)
            for attribute, key in self.goals if fold(title).endswith(suffix) else ():
                if arguments and attribute.arity and loose(name) == loose(attribute.name):
                    key = instance_titled(self.rulebase, attribute, written).key
                    return _Column(position, p.Goal(attribute, key), compare)
                if suffix and UNKNOWN in key:
                    continue
                found = (
                    self.cases.table.heading.find(attribute.name, attribute.domain) if not suffix else None
                )
                if (
                    loose(written) == loose(goal_name(p.Goal(attribute, key)))
                    or found == position
                    and not key
                ):
                    return _Column(position, p.Goal(attribute, key), compare)
        return None

    def _refuse_slips(self, titles: list[str]) -> None:
        """A column that is not read tests nothing, and nobody would notice."""
        table, names = self.cases.table.name, list(dict.fromkeys(map(goal_name, self.goals)))
        tested = {goal_name(column.goal) for column in self.columns}
        for title in titles:
            if mend := suggest(title, set(names) - tested):
                cause = f"the column `{title}` of {table} is neither an input nor a conclusion"
                raise AnswerError(
                    cause, help=f"{mend} If it is a note, add --ignore '{title}'", code="no-such-column"
                )
        if not self.columns and self.refused is None and self.printed is None:
            raise AnswerError(
                f"no column of {table} holds an expected result",
                help=f"name one after a goal, such as `{names[0] if names else 'printed'}`",
                code="nothing-expected",
            )

    def name_of(self, row: CaseRow) -> str:
        place = self.cases.table.place(row.line)
        return f"{place}: {row.label}" if row.label else place

    def run(self, row: CaseRow, coverage: Coverage | None = None) -> TestResult:
        """No `call` action reaches the host."""
        span = Span(self._source, row.line - 1, row.line - 1)
        try:
            failures = (
                [Failure(row.fault, span, "forward")]
                if row.fault
                else list(self._failures(row, span, coverage))
            )
        except Error as error:
            failures = [Failure(error.message, error.span or span, "forward")]
        return TestResult(self.name_of(row), span, failures)

    def _cell(self, row: CaseRow, position: int | None) -> str | None:
        return (
            None if position is None or is_blank(row.cells[position]) else show(row.cells[position]).strip()
        )

    def _failures(self, row: CaseRow, span: Span, coverage: Coverage | None) -> Iterator[Failure]:
        session = Consultation(self.rulebase, self.goals, self.today, rehearsal=True)
        refused, printed = self._cell(row, self.refused), self._cell(row, self.printed)
        filled = [column for column in self.columns if not is_blank(row.cells[column.position])]
        try:
            session.give(Entries(list(row.answers), None))
        except RequirementError:
            if words := self._refusal(session.rehearse(row.answers), None if filled else refused, coverage):
                yield Failure(words, span, "forward")
            return
        if coverage:
            coverage.follow(session, ())
        else:
            session.fire()
        if refused:
            yield Failure(m.NOT_REFUSED(expected=quote(refused)), span, "forward")
        elif not filled and not printed:
            yield Failure(m.EXPECTS_NOTHING(), span, "forward")
        if printed and printed not in (*session.output, "; ".join(session.output)):
            lines = COMMAS(map(quote, session.output[:10]))
            wording = m.NOT_PRINTED if session.output else m.NOTHING_PRINTED
            yield Failure(wording(line=quote(printed), lines=lines), span, "forward")
        result = session.result()
        for column in filled:
            if mismatch := self._mismatch(result, column, row.cells[column.position]):
                explanation = None
                if mismatch.condition and self._explained < _MOST_EXPLAINED:
                    self._explained += 1
                    with suppress(Error):
                        explanation = explain_failure(session, mismatch.condition)
                yield Failure(mismatch.words, span, "forward", explanation)

    def _refusal(self, trial: Consultation, expected: str | None, coverage: Coverage | None) -> Words | None:
        breaches = broken(trial.memory)
        messages = [breach.message(trial.memory) for breach in breaches]
        if coverage:
            coverage.note_broken(breach.requirement for breach in breaches)
        if expected is None:
            return m.REFUSED(message=quote(messages[0]))
        if expected in messages or fold(expected) == "yes":
            return None
        return m.OTHERWISE_REFUSED(expected=quote(expected), messages=COMMAS(map(quote, messages)))

    def _mismatch(self, result: Result, column: _Column, cell: Any) -> Mismatch | None:
        attribute, key = goal = column.goal
        if UNKNOWN not in key:
            result.memory.ensure([attribute])
            return column.compare(result.outcome(attribute, key), cell, self.notation)
        found = GoalColumns(goal).of_result(result)[0] or "none"  # its instances, as a batch lists them
        if _items(found) == _items(show(cell)):
            return None
        return Mismatch(m.EXPECTED_GOT(name=attribute.name, expected=show(cell), got=found))


def _items(text: str) -> set[str]:
    return {fold(" ".join(item.split())) for item in text.split(";")}
