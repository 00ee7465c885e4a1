"""Which errors and faults an open file shows, and where."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from educe.errors import Error, Span
from educe.frontends.lsp.renaming import file_of
from educe.frontends.lsp.workspace import Analysis, real
from educe.syntax import nodes as s


class Problem(NamedTuple):
    error: Error
    analysis: Analysis
    span: Span | None
    """Where the open file shows it: its own place, or the statement that reads the file in which it lies."""

    @property
    def is_elsewhere(self) -> bool:
        return self.span != self.error.span

    @property
    def message(self) -> str:
        error = self.error
        place = f"{error.span.place}: " if error.span and self.is_elsewhere else ""
        return place + error.message + (f"\n{error.help}" if error.help else "")


def problems(analyses: list[Analysis], path: Path) -> list[Problem]:
    """A file that several knowledge bases include has the errors of any, but only the faults that all find."""
    found = {_identity(each): each for analysis in analyses for each in _errors(analysis, path)}
    faults = [
        {_identity(each): each for each in _faults(analysis, path)}
        for analysis in analyses
        if analysis.rulebase
    ]
    shared = (
        [each for key, each in faults[0].items() if all(key in rest for rest in faults)] if faults else []
    )
    return [*found.values(), *shared]


def _identity(problem: Problem) -> tuple[object, ...]:
    return problem.span and problem.span.start, problem.error.code, problem.error.message


def _errors(analysis: Analysis, path: Path) -> Iterator[Problem]:
    for error in analysis.errors:
        span = error.span and _shown_at(analysis, path, error.span)
        if span or path == analysis.root or not error.span:
            yield Problem(error, analysis, span)


def _faults(analysis: Analysis, path: Path) -> Iterator[Problem]:
    """Those of an included file are shown when that is open. A workbook never is."""
    for fault in analysis.faults or ():
        if fault.span and (file_of(fault.span) == path or file_of(fault.span) not in analysis.parsed):
            if span := _shown_at(analysis, path, fault.span):
                yield Problem(fault, analysis, span)


def _shown_at(analysis: Analysis, path: Path, span: Span) -> Span | None:
    """Follows the statements that name files back from the span's file to the open one."""
    for _ in range(len(analysis.stamps) + 1):
        file = file_of(span)
        if file == path:
            return span
        naming = (place for place, named in _files_named(analysis) if named == file)
        if (found := next(naming, None)) is None:
            return None
        span = found
    return None


def _files_named(analysis: Analysis) -> Iterator[tuple[Span, Path]]:
    for file, parsed in analysis.parsed.items():
        for statement in s.other_than_rules(parsed.statements):
            if (named := file_named(statement)) and "\0" not in named[1]:
                yield named[0], real(file.parent / named[1])


def file_named(statement: s.Statement) -> tuple[Span, str] | None:
    """The location after `include` or `from`, and where it is written."""
    if isinstance(statement, s.Setting) and statement.word == "include":
        return statement.value.span, str(statement.value.value)
    if isinstance(statement, s.Table | s.Relation | s.Reasoner | s.Document) and statement.origin:
        return statement.origin.span, statement.origin.location
    return None
