"""What is believed of a name, as it would be written in a knowledge base."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

from educe.engine.belief import Belief
from educe.engine.memory import WorkingMemory
from educe.engine.table import Table
from educe.errors import Error
from educe.explain.numbers import number
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.session.instances import instances
from educe.types.values import NO, UNKNOWN, YES


def fact_lines(memory: WorkingMemory, attributes: Iterable[Attribute], most: int) -> Iterator[str]:
    """Up to `most` of each name. Names that only run on demand have nothing to list."""
    for attribute in (attribute for attribute in attributes if not attribute.on_demand):
        try:
            lines, total = _first_facts(memory, attribute, most)
        except Error as error:
            lines, total = [f"# {attribute.name}: {error.message}"], 0
        yield from lines
        if total > most:
            yield f"# … {total:,} facts of {attribute.name} in all"


def _first_facts(memory: WorkingMemory, attribute: Attribute, most: int) -> tuple[list[str], int]:
    """And how many there are in all. Of a plain table, which may be huge, only the first rows are read."""
    memory.ensure([attribute])
    table, copies = memory.contents(attribute), memory.copies(attribute)
    if type(table) is Table and table.crisp and not table.beliefs and not attribute.valued:
        rows = (row for row in table.rows for _ in range(copies.get(row, 1)))
        total = len(table.rows) + sum(copies.values()) - len(copies)
        return [attribute.proposition(row, YES) for row in islice(rows, most)], total
    lines = list(_facts(memory, attribute))
    return lines[:most], len(lines)


def _facts(memory: WorkingMemory, attribute: Attribute) -> Iterator[str]:
    contents, copies = memory.contents(attribute), memory.copies(attribute)
    stated_rows = () if attribute.derived or isinstance(contents, Belief) else contents.rows
    for key, belief in instances(memory, p.Goal(attribute, (UNKNOWN,) * attribute.arity)):
        if UNKNOWN in key and key in stated_rows:  # a row with an empty cell
            yield from [attribute.instance(key)] * copies.get(key, 1)
        for value, cf in belief.believed:
            denied = value is NO and not attribute.valued
            if belief.evidence or not denied:
                text = attribute.proposition(key, YES if denied else value, denied)
                line = text if cf == 1 else f"{text} cf {number(cf)}"
                yield from [line] * copies.get(attribute.row(key, value), 1)
