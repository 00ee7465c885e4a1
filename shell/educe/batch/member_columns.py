"""Which columns of a flat table hold the fields of which list, and the member that a row's cells make."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from educe.errors import AnswerError
from educe.ir.attributes import Kind
from educe.ir.members import Field, Members
from educe.tables.cells import as_text
from educe.tables.columns import Column
from educe.tables.header import Heading, is_blank, loose
from educe.tables.reading import Broken, Record
from educe.tables.table import Table
from educe.types.domains import Domain
from educe.types.host import is_missing
from educe.types.values import to_python


def field_titles(lists: Collection[Members]) -> list[str]:
    """A field's column is called `born` or `child.born`."""
    names = ((members.name, field.attribute.name) for members in lists for field in members.fields.values())
    return [title for name, field in names for title in (field, f"{name}.{field}")]


def key_text(cell: Any) -> str:
    """A cell that identifies a case or a member. One sheet may store as a number what another stores as text."""
    return "" if cell is None else as_text(cell).strip()


def whole_records(table: Table) -> list[Record]:
    """A row that cannot be read stops the batch, since some household would otherwise lack a member."""
    records = list(table.records())
    for line, cells in records:
        if type(cells) is Broken:
            raise AnswerError(f"{table.place(line)}: {cells.fault}", help=cells.mend, code="bad-row")
        if not table.delimiter:  # a frame has NaN for an empty cell
            cells[:] = [None if is_missing(cell) else cell for cell in cells]
    return records


class MemberColumns:
    """`renames` may map a column to a field, and `ignored` are the positions that are no field's."""

    def __init__(
        self,
        table: Table,
        lists: Collection[Members],
        renames: Mapping[str, str | None],
        ignored: Collection[int] = (),
    ) -> None:
        self.table = table
        titles, known = list(table.header), set(map(loose, field_titles(lists)))
        self.renamed = set()
        """The keys of `renames` that are settled here."""
        for title, name in renames.items():
            if (position := table.find(title)) is not None and (name is None or loose(name) in known):
                titles[position] = name or ""
                self.renamed.update([title] if name else [])
        heading = Heading(table.name, ["" if i in ignored else title for i, title in enumerate(titles)])
        self.fields: dict[Members, dict[int, Field]] = {
            members: _fields_in(heading, members) for members in lists
        }
        self._readers: dict[int, Column] = {}

    @property
    def positions(self) -> set[int]:
        return {position for fields in self.fields.values() for position in fields}

    def lacking(self, members: Members) -> list[Field]:
        found = self.fields[members].values()
        return [field for field in members.fields.values() if field not in found]

    def settle(self, domains: Mapping[int, Domain | None], lists: Mapping[int, Domain]) -> list[Column]:
        """Settle the notation of the fields together with that of other columns, whose readers it gives."""
        fields = {i: field.attribute for fields in self.fields.values() for i, field in fields.items()}
        several = {i: attribute.domain for i, attribute in fields.items() if attribute.kind is Kind.MULTI}
        single = {i: attribute.domain for i, attribute in fields.items() if i not in several}
        columns = self.table.columns({**domains, **single}, {**lists, **several})
        self._readers = {column.position: column for column in columns if column.position in single}
        return columns[: len(domains)]

    def member(self, members: Members, cells: Sequence[Any]) -> dict[str, Any]:
        """Its filled fields. A bad cell is kept as it is, and so fails its own case with the member's path."""
        found = {}
        for position, field in self.fields[members].items():
            if not is_blank(cell := cells[position]):
                reader = self._readers.get(position)
                found[field.attribute.name] = cell if reader is None else to_python(reader.attempt(cell))
        return found


def _fields_in(heading: Heading, members: Members) -> dict[int, Field]:
    found = {}
    for field in members.fields.values():
        name = field.attribute.name
        position = heading.find(f"{members.name}.{name}", field.domain)
        position = heading.find(name, field.domain) if position is None else position
        if position is not None:
            found[position] = field
    return found
