"""The truth table of some formulas, with what it shows of each."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from educe.errors import printable
from educe.reasoners.logic.certificates import TruthRows
from educe.reasoners.logic.display import steps


@dataclass(repr=False)
class TruthTable:
    table: TruthRows
    models: dict[str, int]
    """For each formula, the number of rows in which it is true."""
    equivalent: bool | None
    """Whether all the formulas have the same column; None for a single one."""

    def to_dict(self) -> dict[str, Any]:
        height = len(self.table.rows)
        formulas = [
            {"formula": name, "valid": count == height, "satisfiable": count > 0, "models": count}
            for name, count in self.models.items()
        ]
        rows = [entry["row"] for entry in steps.of_table(self.table)]
        return {"rows": rows, "formulas": formulas, "equivalent": self.equivalent}

    def _verdict(self, count: int) -> str:
        height = len(self.table.rows)
        if count in (0, height):
            return "valid" if count else "unsatisfiable"
        return f"satisfiable but not valid: true in {count} of {height} rows"

    def __str__(self) -> str:
        lines = steps.show_table(self.table)
        lines += [f"{name} is {self._verdict(count)}" for name, count in self.models.items()]
        if self.equivalent is not None:
            lines.append("they are equivalent" if self.equivalent else "they are not equivalent")
        return printable("\n".join(lines))

    __repr__ = __str__
