"""Opening the table of a batch, with its members gathered into their cases where they have rows of their own."""

from __future__ import annotations

from typing import Any

from educe.batch.batch import Batch
from educe.batch.households import GroupedRows, JoinedSheets
from educe.batch.inputs import goal_name, inputs_of, prompt_of
from educe.batch.member_columns import field_titles
from educe.errors import AnswerError
from educe.ir.members import Members
from educe.tables.formats import open_table, sheets_of
from educe.tables.header import loose
from educe.tables.reading import Reading
from educe.tables.table import Table

_PLURALS = {"children": "child", "people": "person"}


def open_cases(batch: Batch, location: Any, reading: Reading) -> Table:
    rulebase, goals, group, renames = (
        batch.rulebase,
        batch.evaluator.goals,
        batch.group,
        batch.choices.renames,
    )
    inputs, lists = (
        [*inputs_of(rulebase, goals), *batch.choices.assumed],
        list(rulebase.program.lists.values()),
    )
    names = [
        *renames,
        *(a.name for a in inputs),
        *filter(None, map(prompt_of, inputs)),
        *map(goal_name, goals),
    ]
    if group and not lists:
        mend = "rows are grouped into the members of an `ask each`"
        raise AnswerError(
            "the knowledge base has no list to group rows into", help=mend, code="bad-batch-option"
        )
    titles = sheets_of(location) if lists else []
    sheets = {
        m: title for title in titles for m in lists if _is_named_after(title, m) and title != reading.sheet
    }
    if sheets and len(sheets) < len(titles):
        table = open_table(
            location,
            reading._replace(other_sheets=tuple(sheets.values())),
            [*names, group] if group else names,
        )
        known = [*filter(None, table.header), *field_titles(lists), *(members.name for members in lists)]
        opened = {
            m: open_table(location, reading._replace(sheet=t, header=None), known) for m, t in sheets.items()
        }
        return JoinedSheets(table, opened, group, renames)
    if group:
        return GroupedRows(
            open_table(location, reading, [*names, group, *field_titles(lists)]), group, lists, renames
        )
    return open_table(location, reading, names)


def _is_named_after(title: str, members: Members) -> bool:
    """In the singular or the plural."""
    name, written = loose(members.name), loose(title)
    plurals = (f"{name}s", f"{name}es", f"{name.removesuffix('y')}ies")
    return written in plurals or _PLURALS.get(written, written) == name
