"""The stated facts of a program, with which every session starts."""

from __future__ import annotations

import threading
from collections import Counter
from typing import Any

from educe.engine.belief import FALSE, NONE
from educe.engine.maintained import Maintained, find_maintained
from educe.engine.table import Table
from educe.ir import program as p
from educe.ir.analysis.binding import Modes
from educe.ir.attributes import Attribute, Kind
from educe.syntax import nodes as s
from educe.types.values import Row


class InitialFacts:
    """Shared by all the evaluation plans of one program."""

    def __init__(self, program: p.Program, modes: Modes) -> None:
        self.program = program
        self.modes = modes
        self.lock = threading.RLock()
        acting = bool(program.action_rules or program.moves)
        cyclic = {a for component in program.components if component.cyclic for a in component.attributes}
        self.scalars = {
            a
            for a in program.attributes
            if not a.arity and a not in cyclic and (a.provider or a.asked or a.rules or not acting)
        }
        self.stated = {a.slot: stated_table(a) for a in program.attributes if a not in self.scalars}
        facts = [(fact, a) for a in program.attributes if a not in self.scalars for fact in a.facts]
        self.maintained: list[Maintained] = []
        if any(attribute.arity for attribute in program.attributes):
            self.maintained = find_maintained(program, self._is_listed, len(program.attributes))
        self.hidden = range(len(program.attributes), len(program.attributes) + 2 * len(self.maintained))
        if self.hidden:
            nothing = Attribute("", 0, Kind.YESNO, program.statements[0].span, -1)
            self.stated |= dict.fromkeys(self.hidden, Table(nothing))
        self.clock = 0
        for fact, attribute in sorted(facts, key=lambda pair: pair[0].order):
            self._state(self.stated[attribute.slot], fact.row, fact.cf)
        for attribute in program.attributes:
            if attribute.origin and len(attribute.facts) > len(self.stated[attribute.slot].rows):
                self.stated[attribute.slot].copies = _repeated_rows(attribute, program)

    def _is_listed(self, attribute: Attribute) -> bool:
        return bool(attribute.arity) and not (attribute.on_demand or attribute.asked or attribute.score)

    def _state(self, table: Table, row: tuple[Any, ...], cf: float) -> None:
        if row not in table.rows:
            self.clock += 1
            table.add(row, self.clock)
            table.note_gaps(row)
            if cf != 1:
                table.cfs[row] = (cf,)
        elif cf != 1 or row in table.cfs:
            table.cfs[row] = (*table.cfs.get(row, (1,)), cf)


def _repeated_rows(attribute: Attribute, program: p.Program) -> dict[Row, int]:
    """Equal rows of a table all count, whereas a fact that the file states twice is one."""
    rows = Counter(f.row for f in attribute.facts if type(program.statements[f.order]) is s.Relation)
    return {row: count for row, count in rows.items() if count > 1}


def stated_table(attribute: Attribute) -> Table:
    return Table(attribute, (NONE if attribute.valued else FALSE) if attribute.derived else None)
