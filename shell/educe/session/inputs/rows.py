"""Facts from the host program, as rows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import repeat
from operator import itemgetter
from typing import Any

from educe.engine.codegen.unit import Unit, tuple_of
from educe.engine.production.sites import Update
from educe.errors import AnswerError
from educe.ir.attributes import Attribute
from educe.messages import COMMAS, Message
from educe.messages import answers as m
from educe.session.inputs.objects import as_mapping, records
from educe.types.values import UNKNOWN, Row, Value
from educe.types.words import fold

_MOST_REMEMBERED = 10_000
_LONGEST_REMEMBERED = 200


class Rows:
    """Turns the host program's values into rows of one name."""

    def __init__(self, attribute: Attribute) -> None:
        self.attribute = attribute
        self.names = list(attribute.fields or map(str, range(1, attribute.arity + 1)))
        self.domains = attribute.columns
        if attribute.valued:
            self.names.append("value")
        self.width = len(self.names)
        self.defaults = {position: default.value for position, default in attribute.defaults.items()}
        self.positions = {fold(name): position for position, name in enumerate(self.names)}
        self.positions |= {name: position for position, name in enumerate(self.names)}
        self.unbounded = [
            not (domain.expected and domain.expected.textual)
            and (domain.type.untyped or domain.type.numeric)
            and domain.low is None
            and domain.high is None
            for domain in self.domains
        ]
        """For each field, whether any whole number fits it."""
        self.known: list[dict[str, Value]] = [{} for _ in self.domains]

    def cell(self, position: int, raw: Any) -> Value:
        if type(raw) is int and self.unbounded[position]:
            return raw
        known = self.known[position]
        if type(raw) is str and (value := known.get(raw)) is not None:
            return value
        value = self.domains[position].read(raw, f"{self.names[position]} of {self.attribute.name}")
        if type(raw) is str and len(raw) <= _LONGEST_REMEMBERED:
            if len(known) > _MOST_REMEMBERED:
                known.clear()
            known[raw] = value
        return value

    @cached_property
    def passing_on(self) -> Callable[[Update], Callable[[tuple[Any, ...]], Any]]:
        """Makes a function that reads a row and applies an update to it. Most cells take no call.

        That function gives None, and does nothing, unless each field has a known value.
        """
        unit, names = Unit(), [f"raw{i}" for i in range(self.width)]
        cell = unit.constant(self.cell)
        with unit.function("values") as name:
            unit.emit(f"try: {tuple_of(names)} = values")
            unit.emit("except ValueError: return None")
            for i, raw in enumerate(names):
                read = (
                    f"type({raw}) is str and {unit.constant(self.known[i])}.get({raw}) or {cell}({i}, {raw})"
                )
                unfit = f"type({raw}) is not int and " * self.unbounded[i]
                unit.emit(f"if {unfit}({raw} := {read}) is UNKNOWN: return None")
            unit.emit(f"apply = update.apply; return apply({tuple_of(names)})")
        return unit.finish(name, "update")

    @cached_property
    def _known_row(self) -> Callable[[tuple[Any, ...]], Row | None]:
        return self.passing_on(Update(tuple))

    def row(self, values: tuple[Any, ...]) -> Row:
        if len(values) != self.width:
            return self._of_other_width(values)
        return self._known_row(values) or tuple(map(self.cell, range(self.width), values))

    def _of_other_width(self, values: tuple[Any, ...]) -> Row:
        if len(values) == 1 and (fields := as_mapping(values[0])) is not None:
            return self.named((), fields)
        if 0 < len(values) < self.width and self.defaults.keys() >= set(range(len(values), self.width)):
            return self.named(values, {})
        raise AnswerError(
            m.WRONG_WIDTH(name=self.attribute.name, wanted=len(self.names), given=len(values)),
            help=self._fields(),
        )

    def _fields(self) -> Message | None:
        return m.ITS_FIELDS(fields=COMMAS(self.names)) if self.attribute.field_domains else None

    def cells(self, values: Sequence[Any], fields: Mapping[str, Any]) -> dict[int, Any]:
        """By position, the values that are given."""
        given = dict(enumerate(values))
        for name, raw in fields.items():
            position = self.positions.get(name, self.positions.get(fold(str(name))))
            if position is None or position in given:
                cause = m.NO_SUCH_FIELD if position is None else m.FIELD_TWICE
                raise AnswerError(cause(name=self.attribute.name, field=str(name)), help=self._fields())
            given[position] = raw
        return given

    def named(self, values: Sequence[Any], fields: Mapping[str, Any]) -> Row:
        """A field that is left out has its default, or else is an empty cell."""
        given = self.defaults | self.cells(values, fields)
        return self.row(tuple(map(given.get, range(max(len(values), self.width)))))

    def _column(self, position: int, column: Sequence[Any]) -> list[Value] | None:
        """The values of a column, or None if they stay as they are. Each distinct text is read once."""
        kinds = set(map(type, column))
        if kinds == {int} and self.unbounded[position]:
            return None
        if not kinds <= {int, str}:
            return list(map(self.cell, repeat(position), column))
        read = {raw: self.cell(position, raw) for raw in set(column)}
        return (
            None if all(raw == value for raw, value in read.items()) else list(map(read.__getitem__, column))
        )

    def many(self, rows: Iterable[Any]) -> tuple[list[Row], bool]:
        """The rows, and whether any has an unknown cell. A whole table is checked before any of it is added."""
        listed = list(records(rows))
        if set(map(type, listed)) <= {tuple, list} and set(map(len, listed)) == {len(self.names)}:
            return self._by_columns(listed)
        made = list(map(self._any_row, listed))
        return made, any(UNKNOWN in row for row in made)

    def _any_row(self, raw: Any) -> Row:
        if (fields := as_mapping(raw)) is not None:
            return self.named((), fields)
        return self.row(tuple(raw) if isinstance(raw, list | tuple) else (raw,))

    def _by_columns(self, rows: list[Sequence[Any]]) -> tuple[list[Row], bool]:
        # `zip(*rows)` would make an iterator for each row, and so set off the cyclic collector.
        given = [list(map(itemgetter(position), rows)) for position in range(self.width)]
        read = [self._column(position, column) for position, column in enumerate(given)]
        if not any(read):
            return list(map(tuple, rows)), False
        columns = [new or old for new, old in zip(read, given, strict=True)]
        gaps = any(UNKNOWN in column for column in read if column)
        return list(zip(*columns, strict=True)), gaps
