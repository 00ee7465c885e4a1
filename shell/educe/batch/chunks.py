"""Some cases as columns of cells, and how those cells become answers."""

from __future__ import annotations

from typing import Any, NamedTuple

from educe.batch.inputs import Input
from educe.errors import AnswerError, Error
from educe.files import parse_json
from educe.ir.attributes import Attribute
from educe.ir.program import Program
from educe.session.inputs.answers import NO_ANSWER, Given, read_answer
from educe.session.inputs.beliefs import Beliefs
from educe.session.inputs.members import list_named, read_members
from educe.types.notation import Notation
from educe.types.values import Row


class Chunk(NamedTuple):
    size: int
    cells: dict[Input, Any]
    """For each input, its cells: a list, or a NumPy array of numbers."""
    notations: dict[Input, Notation]
    faults: dict[int, str]
    """By index, the rows that could not even be read."""

    def take(self, rows: list[int]) -> Chunk:
        cells = {
            name: column[rows] if hasattr(column, "tolist") else [column[row] for row in rows]
            for name, column in self.cells.items()
        }
        faults = {index: self.faults[row] for index, row in enumerate(rows) if row in self.faults}
        return Chunk(len(rows), cells, self.notations, faults)


class ColumnAnswers(Beliefs):
    """What each cell of one column gives: a belief, None for no answer, or the error that refuses it."""

    def __init__(
        self, attribute: Attribute, key: Row, program: Program, notation: Notation, as_given: bool
    ) -> None:
        super().__init__(attribute, program, notation)
        self.key = key
        self.as_given = as_given
        """Whether a cell gives its `Given`s for a consultation, in place of a belief."""
        self.numeric &= not as_given
        self.refused = False
        self.members = list_named(program, attribute)

    def read(self, raw: Any) -> Any:
        try:
            if self.members:
                return tuple(read_members(self.members, self.key, _unpacked(raw)))
            if self.as_given or self.attribute.derived:
                parts = read_answer(self.attribute, raw, self.notation)
                if parts == NO_ANSWER and self.attribute.derived:  # an empty cell leaves it to the rules
                    return None
                if self.as_given:
                    return (Given(self.attribute, self.key, parts),)
            return super().read(raw)
        except Error as error:
            self.refused = True
            return error.with_traceback(None)

    def of(self, cells: Any) -> list[Any]:
        cells = cells.tolist() if hasattr(cells, "tolist") else cells
        if self.numeric and float in set(map(type, cells)):
            cells = [_usual(cell) if type(cell) is float else cell for cell in cells]
        try:
            return list(map(self.__getitem__, cells))
        except TypeError:  # a list cannot be remembered
            return [self[cell] if type(cell) is str else self.read(cell) for cell in cells]


def _unpacked(cell: Any) -> Any:
    """A format without lists holds one as JSON, and that is how a batch writes it."""
    if not (isinstance(cell, str) and cell.lstrip().startswith("[")):
        return cell
    try:
        return parse_json(cell)
    except ValueError as error:
        raise AnswerError(f"the list in a cell is not JSON: {error}", code="bad-row") from None


def _usual(number: float) -> float | None:
    """pandas turns whole numbers into floats once one is missing. Turned back, they hit the cache of answers."""
    if number != number:
        return None
    return int(number) if number.is_integer() and abs(number) < 1e15 else number
