"""The work of a proof: numbered clauses, Wang's tree, or a truth table."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from educe.messages import Words
from educe.messages import logic as m
from educe.reasoners.logic import formulas as f
from educe.reasoners.logic.certificates import Derivation, ProofStep, SequentLine, TruthRows
from educe.reasoners.logic.formulas import Problem

Entry = dict[str, Any]
"""One step, with the keys of the JSON. Its `from` may still be a message."""

_LETTERS = "xyzuvw"
_WIDEST = 60
"""A longer line does not push out the remarks beside the others."""


def with_remarks(rows: list[tuple[str, str]]) -> list[str]:
    width = max((len(line) for line, _ in rows if len(line) <= _WIDEST), default=0)
    return [f"{line:<{width}}   {remark}".rstrip() for line, remark in rows]


# Numbered clauses


def namer(clause: int, mark: str = "") -> f.Namer:
    """Names the variables of one clause. They carry its number, such as x3, so no two clauses share one."""

    def name(variable: int) -> str:
        primes, letter = divmod(variable, len(_LETTERS))
        return f"{mark}{_LETTERS[letter]}{f.primes(primes)}{clause}"

    return name


def of_derivation(problem: Problem, derivation: Derivation) -> Iterator[Entry]:
    # Variables get a `?` if a constant could be taken for one.
    names = () if problem.is_propositional else map(f.name_of, problem.symbols)
    mark = "?" if any(re.fullmatch(rf"[{_LETTERS}]\d+", name) for name in names) else ""
    for number, step in enumerate(derivation.steps, 1):
        entry: Entry = {
            "number": number,
            "clause": f.show_clause(step.literals, namer(number, mark)),
            "rule": step.rule,
            "parents": [parent + 1 for parent in step.parents],
        }
        if step.source is not None:
            claim = derivation.sources[step.source].claim
            entry["from"] = m.DEFINITION() if claim is None else problem.claims[claim].label
        elif step.substitutions and (unifier := _unifier(step, number, mark)):
            entry["unifier"] = unifier
        yield entry


def _unifier(step: ProofStep, number: int, mark: str) -> dict[str, str]:
    unifier = {}
    for use, (parent, values) in enumerate(zip(step.parents, step.substitutions, strict=False)):
        copy = "*" * step.parents[:use].count(parent)
        for variable, value in values.items():
            unifier[namer(parent + 1, mark)(variable) + copy] = f.show_term(value, namer(number, mark))
    return unifier


def grounds(entry: Entry) -> Words:
    """What stands beside a clause: where it comes from, or the inference that gave it."""
    if "from" in entry:
        label: Words = entry["from"]
        return label
    inference = m.INFERENCE_RULES[entry["rule"]](parents=", ".join(map(str, entry["parents"])))
    if "unifier" not in entry:
        return inference
    pairs = ", ".join(f"{variable} ↦ {value}" for variable, value in entry["unifier"].items())
    return m.WITH_UNIFIER(inference=inference, unifier=f"{{{pairs}}}")


def show_clauses(problem: Problem, derivation: Derivation) -> list[str]:
    width, entries = len(str(len(derivation.steps))), of_derivation(problem, derivation)
    return with_remarks(
        [(f"{entry['number']:>{width}}. {entry['clause']}", str(grounds(entry))) for entry in entries]
    )


def abbreviations(derivation: Derivation) -> list[Words]:
    """The meaning of each name for a subformula that the derivation uses."""
    if not derivation.definitions:
        return []
    used = {atom[0] for step in derivation.steps for _, atom in step.literals}
    definitions = derivation.definitions.items()
    return [
        m.STANDS_FOR(name=f.show_term(head), formula=str(body))
        for head, body in definitions
        if head[0] in used
    ]


# Wang's algorithm


def of_lines(lines: list[SequentLine]) -> list[Entry]:
    show = cache(f.show)  # a line repeats most of the one above it
    return [
        {
            "number": number,
            "line": f"{', '.join(map(show, line.left))} ⊢ {', '.join(map(show, line.right))}".strip(),
            "rule": str(line.step),
            "parents": [] if line.parent is None else [line.parent + 1],
        }
        for number, line in enumerate(lines, 1)
    ]


def show_tree(lines: list[SequentLine], entries: list[Entry]) -> list[str]:
    """Only a split indents, so that a long run of simple steps stays on the page."""
    last_under = {line.parent: number for number, line in enumerate(lines)}
    rows = []
    margins: list[str] = []
    for number, (line, entry) in enumerate(zip(lines, entries, strict=True)):
        margin = "" if line.parent is None else margins[line.parent]
        branch = stem = ""
        if line.parent is not None and lines[line.parent].splits:
            branch, stem = ("└─ ", "   ") if number == last_under[line.parent] else ("├─ ", "│  ")
        margins.append(margin + stem)
        rows.append((f"{margin}{branch}{entry['number']}. {entry['line']}", str(line.step)))
    return with_remarks(rows)


# Truth tables


def headings(table: TruthRows) -> list[str]:
    return [*map(f.show_term, table.atoms), *map(f.show, table.columns)]


def of_table(table: TruthRows) -> list[Entry]:
    names = headings(table)
    rows = (dict(zip(names, row, strict=True)) for row in table.rows)
    return [{"number": number, "row": row} for number, row in enumerate(rows, 1)]


def show_table(table: TruthRows, marked: dict[str, bool] | None = None, mark: str = "") -> list[str]:
    """`mark` stands beside the row in which the atoms have the values of `marked`."""
    names = headings(table)
    letters = [{True: "T".center(len(name)), False: "F".center(len(name))} for name in names]
    wanted = None if marked is None else tuple(marked[name] for name in names[: len(table.atoms)])
    lines = [" │ ".join(names)]
    for row in table.rows:
        line = " │ ".join([letter[value] for letter, value in zip(letters, row, strict=True)])
        lines.append(f"{line}  ← {mark}" if line and row[: len(table.atoms)] == wanted else line)
    return lines
