"""Propositional clauses in the DIMACS CNF format. It is lines of numbers, and needs no grammar."""

from __future__ import annotations

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

from educe.errors import Error, Source, Span
from educe.reasoners.logic import formulas as f
from educe.reasoners.logic.formulas import Formula, Premise, Problem

_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_HEADER = re.compile(r"p\s+cnf\s+(\d{1,12})\s+(\d{1,12})", re.ASCII)
_NUMBERS = re.compile(r"(?:[-+]?\d{1,12}(?:\s+|$))+", re.ASCII)
_SIGN_OF_DIMACS = re.compile(r"^[ \t]*(?:p\s+\w+\s+\d|[-+]?\d+(?:\s|$))", re.MULTILINE)
_LAYOUT = "one `p cnf VARIABLES CLAUSES` comes first, and then whole numbers, with a 0 after each clause"


class _Header(NamedTuple):
    variables: int
    clauses: int
    span: Span


def recognises(text: str) -> bool:
    return _SIGN_OF_DIMACS.search(text) is not None


def read_dimacs(source: Source) -> Problem:
    header, numbers = _read_lines(source)
    literals: dict[int, Formula] = {}
    for variable in set(map(abs, numbers)):
        literals[variable] = f.atom(f.predicate(str(variable)))
        literals[-variable] = f.negation(literals[variable])
    premises: list[Premise] = []
    clause = []
    for number in [*numbers, 0] if any(numbers[-1:]) else numbers:  # the last clause may lack its 0
        if number:
            clause.append(literals[number])
        else:
            premises.append(Premise(f.join("or", clause), f"clause {len(premises) + 1}"))
            clause.clear()
    if header and len(premises) != header.clauses:
        message = f"the header declares {header.clauses} clauses, but the file has {len(premises)}"
        raise Error(
            message,
            header.span,
            "see that the file is whole and each clause ends with 0, or correct the header",
            code="dimacs-header-mismatch",
        )
    if not header and not premises:
        raise Error(f"{source.name} holds no clause", code="empty-problem")
    return Problem(premises, [], Path(source.name).stem, "dimacs")


def _read_lines(source: Source) -> tuple[_Header | None, list[int]]:
    header: _Header | None = None
    numbers: list[int] = []
    ended = False
    for found in _LINE.finditer(source.text):
        line = found[0]
        if line[0] == "%":  # SATLIB ends its files so, and the 0 that follows is no empty clause
            ended = True
        elif _NUMBERS.fullmatch(line):
            row = list(map(int, line.split()))
            if not ended:
                numbers += row
            elif any(row) and not header:  # with one, the count of clauses tells whether any are lost
                message = "this clause follows a line with `%`, which ends the file"
                raise Error(
                    message, Span(source, *found.span()), "start a comment with `c`", code="dimacs-syntax"
                )
            if header and not ended and (largest := max(map(abs, row))) > header.variables:
                message = f"the header declares {header.variables} variables, but this is variable {largest}"
                raise Error(
                    message, Span(source, *found.span()), "correct the header", code="dimacs-header-mismatch"
                )
        elif not header and not numbers and (counts := _HEADER.fullmatch(line)):
            header, ended = _Header(int(counts[1]), int(counts[2]), Span(source, *found.span())), False
        elif line[0] != "c" and not ended:
            raise Error(
                "this line is no clause, header or comment",
                Span(source, *found.span()),
                _LAYOUT,
                code="dimacs-syntax",
            )
    return header, numbers


# The result, as the SAT competitions have it


def solution_line(szs: str) -> str:
    return f"s {szs.upper() if szs in ('Satisfiable', 'Unsatisfiable') else 'UNKNOWN'}"


def value_lines(model: dict[str, bool]) -> list[str]:
    literals = [name if truth else f"-{name}" for name, truth in model.items()]
    return [f"v {line}" for line in textwrap.wrap(" ".join([*literals, "0"]), 76, break_on_hyphens=False)]
