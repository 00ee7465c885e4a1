"""The decision tables that conclude a goal or that its explanation cites, as HTML, with the rows that decide marked."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby, islice

from educe.engine.probe import Probe
from educe.explain import html
from educe.explain.members import MemberNames
from educe.explain.tree import Justification
from educe.ir import program as p
from educe.ir.scopes import free
from educe.messages import Message
from educe.phrases import abridged, counted
from educe.syntax import nodes as s
from educe.types.values import Row, show

_LONGEST_WHOLE = 40
_MOST_MARKED = 100
_NEIGHBOURS = 2
_MOST_NAMED = 4

Marks = dict[int, dict[Row, bool]]
"""By the index of a row: the values of the table's `for` that it speaks of, and whether it is sure to apply."""


def marked_tables(probe: Probe, explanation: Justification, goals: Sequence[p.Goal]) -> Iterator[str]:
    program = probe.memory.plan.program
    cited = _cited(explanation) | {rule.name for goal in goals for rule in goal.attribute.rules if rule.title}
    orders = {each.name: order for order, each in enumerate(program.statements) if isinstance(each, s.Table)}
    for table in program.tables:
        if table.name in cited and (rows := program.branches.get(orders[table.name])):
            probe.memory.ensure({each.attribute for each in p.references(*(row.condition for row in rows))})
            marks = _marks(probe, table, rows)
            sheet = (
                [table.origin.location, *filter(None, [table.origin.options.get("sheet")])]
                if table.origin
                else []
            )
            caption = (
                f"{table.name} ({', '.join(sheet) or table.span.place}){'' if marks else ': no row applies'}"
            )
            header = ["row", *(cell.text for cell in table.rows[0].cells)]
            yield html.grid(caption, header, _lines(table, rows, marks, MemberNames(probe)))


def _cited(explanation: Justification) -> set[object]:
    """The names of the tables whose rows it mentions."""
    said: list[object] = [node.claim_words for _, node, _ in explanation.lines()]
    names = set()
    for words in said:
        if isinstance(words, Message):
            names.add(words.arguments.get("table"))
            said += words.arguments.values()
    return names


def _marks(probe: Probe, table: s.Table, rows: Sequence[p.Labelled]) -> Marks:
    """In a `first` table, the first row that does not fail decides, or holds up the rest."""
    shared = set.intersection(*(free(row.condition) for row in rows)) if table.scope else set()
    variables = sorted(filter(p.is_written, shared))
    marks: Marks = {}
    settled: set[Row] = set()
    for index, row in enumerate(rows):
        for bindings, strength in probe.solutions(row.condition, {}):
            key = tuple(bindings[name] for name in variables if name in bindings)
            if strength >= 0 and key not in settled:
                found = marks.setdefault(index, {})
                found[key] = found.get(key, False) or strength > 0
        if table.first:
            settled.update(marks.get(index, ()))
        if settled and not variables:
            break
    return marks


def _lines(
    table: s.Table, rows: Sequence[p.Labelled], marks: Marks, names: MemberNames
) -> Iterator[tuple[str, str, Sequence[str]]]:
    """Of a long table, only the marked rows and their neighbours."""
    cells = {row.span: [cell.text for cell in row.cells] for row in table.rows}
    surest_first = sorted(marks, key=lambda index: not any(marks[index].values()))
    near = range(-_NEIGHBOURS, _NEIGHBOURS + 1)
    kept = {index + step for index in islice(surest_first, _MOST_MARKED) for step in near}
    for is_shown, run in groupby(range(len(rows)), lambda i: len(rows) <= _LONGEST_WHOLE or i in kept):
        indexes = [*run]
        if not is_shown:
            yield "folded", f"… {counted(len(indexes), 'row')}", ()
        for index in indexes if is_shown else ():
            row, found = rows[index], marks.get(index, {})
            style = "applies" if any(found.values()) else "undecided" if found else "plain"
            whom = [
                ", ".join(map(show, key))
                for key, sure in found.items()
                if key and sure == (style == "applies")
            ]
            mark = {"applies": " ✓ applies", "undecided": " ? undecided", "plain": ""}[style]
            mark += f" for {abridged([*map(names.in_text, whom)], _MOST_NAMED)}" * bool(whom)
            yield style, f"{row.title.arguments['number'] if row.title else index + 1}{mark}", cells[row.span]
