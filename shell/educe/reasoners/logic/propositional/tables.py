"""Truth tables. A column is the bits of one integer, so a connective is one operation on all the rows."""

from __future__ import annotations

from functools import reduce
from operator import and_, or_

from educe.messages import logic as m
from educe.reasoners.logic import formulas as f
from educe.reasoners.logic.certificates import TruthRows
from educe.reasoners.logic.deadline import Deadline, GaveUp
from educe.reasoners.logic.formulas import Formula, Term

MOST_ATOMS = 24
MOST_LISTED = 12
"""With more atoms than this, the rows are worked out but not listed."""


class Columns:
    """The rows run as in a textbook: from all true, with the last atom changing fastest."""

    def __init__(self, formulas: list[Formula], deadline: Deadline) -> None:
        self.atoms = f.atoms(*formulas)
        if len(self.atoms) > MOST_ATOMS:
            raise GaveUp(m.TABLE_TOO_LONG(count=len(self.atoms), limit=MOST_ATOMS))
        self.deadline = deadline
        self.height = 1
        self._atoms: dict[Term, int] = {}
        for atom in reversed(self.atoms):
            self._atoms = {other: bits | bits << self.height for other, bits in self._atoms.items()}
            self._atoms[atom] = (1 << self.height) - 1
            self.height *= 2
        self.full = (1 << self.height) - 1

    def of(self, formula: Formula) -> int:
        if formula.kind == "atom":
            return self._atoms[formula.term]
        self.deadline.check()
        parts = map(self.of, formula.parts)
        if formula.kind in ("and", "or"):
            return reduce(and_, parts, self.full) if formula.kind == "and" else reduce(or_, parts, 0)
        denied = self.full ^ next(parts)
        if formula.kind == "not":
            return denied
        return denied | next(parts) if formula.kind == "implies" else denied ^ next(parts)

    def first_row(self, column: int) -> list[Term]:
        """The atoms that are true in the first row where the column is."""
        return [atom for atom in self.atoms if self._atoms[atom] & column & -column]

    def table(self, formulas: list[Formula]) -> TruthRows:
        """A lone formula has a column for each of its parts."""
        shown = _inside_out(formulas[0]) if len(formulas) == 1 else formulas
        columns = [formula for formula in dict.fromkeys(shown) if formula.kind != "atom"]
        bits = [*map(self._atoms.get, self.atoms), *map(self.of, columns)]
        truths = [[digit == "1" for digit in reversed(f"{column:0{self.height}b}")] for column in bits]
        return TruthRows(self.atoms, columns, list(zip(*truths, strict=True)) or [()])


def _inside_out(formula: Formula) -> list[Formula]:
    """Each subformula after its parts, as the columns of a table that is filled in by hand."""
    return [inner for part in formula.parts for inner in _inside_out(part)] + [formula]
