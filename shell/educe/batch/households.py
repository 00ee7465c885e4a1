"""Flat tables as cases with lists: a row for each member, or a sheet for each list.

Either becomes a table with one row for each case, whose cell for a list holds its members, as in nested JSON.
The rows are held in memory, since those of one case may stand anywhere.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from educe.batch.member_columns import MemberColumns, key_text, whole_records
from educe.errors import AnswerError, Error
from educe.ir.members import Field, Members
from educe.tables.columns import Column
from educe.tables.header import is_blank, loose
from educe.tables.reading import Broken, Record
from educe.tables.table import Table
from educe.types.domains import Domain
from educe.types.words import fold

Member = dict[str, Any]


class Households(Table, ABC):
    """Its columns are the source's own that are no member's, and then one for each list without an owner."""

    def __init__(self, source: Table, own: Sequence[int], lists: Collection[Members]) -> None:
        self.source, self.own = source, own
        self.lists = [members for members in lists if not members.owner]
        header = [*(source.header[i] for i in own), *(members.name for members in self.lists)]
        super().__init__(source.name, header, self._cases, source.reading, source.unit, source.delimiter)
        self.lacking: list[Field] = []
        """The fields of these lists that have no column."""
        self.renamed: set[str] = set()
        """The columns that the user has mapped to fields."""

    def columns(
        self, domains: Mapping[Any, Domain | None], lists: Mapping[int, Domain] | None = None
    ) -> list[Column]:
        several = {self.own[i]: domain for i, domain in (lists or {}).items() if i < len(self.own)}
        return self._settle({self.own[i]: domain for i, domain in domains.items()}, several)

    @abstractmethod
    def _settle(self, domains: Mapping[int, Domain | None], several: Mapping[int, Domain]) -> list[Column]:
        """Read the source, whose inputs are at these positions. A fault that spoils every case stops it here."""

    @abstractmethod
    def _cases(self) -> Iterator[Record]: ...


class GroupedRows(Households):
    """The rows that agree in the column `key` are one case.

    A row holds a member of each list of which it fills a field, unless a column says which list it belongs to.
    A column named after a list identifies its members, so that one can be repeated beside each of its own members.
    """

    def __init__(
        self, source: Table, key: str, lists: Collection[Members], renames: Mapping[str, str | None]
    ) -> None:
        self._key = source.position(key)
        self._members = MemberColumns(source, lists, renames, [self._key])
        self._rows = whole_records(source)
        taken = {self._key, *self._members.positions}
        self._ids = {m: i for m in lists if (i := source.find(m.name)) is not None and i not in taken}
        taken.update(self._ids.values())
        self._kinds = {fold(members.name): members for members in lists}
        self._kind = next(
            (i for i in range(len(source.header)) if i not in taken and self._names_lists(i)), None
        )
        self._present = self._lists_in_rows(lists)
        own = [i for i in range(len(source.header)) if i == self._key or i not in taken and i != self._kind]
        super().__init__(source, own, self._present)
        self.lacking = [field for members in self._present for field in self._members.lacking(members)]
        self.renamed = self._members.renamed
        self._groups: dict[str, list[Record]] = {}
        self._inputs: Collection[int] = ()

    def _names_lists(self, position: int) -> bool:
        named = {fold(key_text(cells[position])) for _, cells in self._rows} - {""}
        return bool(named) and named <= self._kinds.keys()

    def _lists_in_rows(self, lists: Collection[Members]) -> list[Members]:
        """Owners come first. A list that has no column is left out, and so is unknown."""
        fields, table = self._members.fields, self._members.table
        present = [members for members in lists if fields[members] or members in self._ids]
        if self._kind is not None:
            named = {fold(key_text(cells[self._kind])) for _, cells in self._rows}
            present = [members for members in lists if members in present or members.key in named]
        for members in present:
            if members.owner and members.owner not in present:
                cause = f"{table.name} has columns of {members.name}, but none of the {members.owner.name} that has it"
                raise AnswerError(
                    cause, help=f"add a column `{members.owner.name}`", code="member-without-owner"
                )
            for other in present if self._kind is None else ():
                if other is not members and (shared := fields[members].keys() & fields[other].keys()):
                    title = table.header[min(shared)]
                    raise AnswerError(
                        f"the column `{title}` of {table.name} could be of {members.name} or of {other.name}",
                        help=f"call it `{members.name}.{title}` or `{other.name}.{title}`, "
                        f"or add a column that says `{members.name}` or `{other.name}` in each row",
                        code="ambiguous-table",
                    )
        if not present:
            cause = f"no column of {table.name} is a field of {' or '.join(m.name for m in lists)}"
            raise AnswerError(cause, help="name each column after its field", code="no-input-column")
        return sorted(present, key=lambda members: len(members.variables))

    def _settle(self, domains: Mapping[int, Domain | None], several: Mapping[int, Domain]) -> list[Column]:
        columns = self._members.settle(domains, several)
        self._inputs, self._groups = {*domains, *several}, {}
        for line, cells in self._rows:
            if not (key := key_text(cells[self._key])):
                cause = f"{self.place(line)}: the row has no `{self.source.header[self._key]}`"
                raise AnswerError(
                    cause, help="fill it in, to say which case the row belongs to", code="row-without-case"
                )
            self._groups.setdefault(key, []).append((line, cells))
        self.size = len(self._groups)
        return columns

    def _cases(self) -> Iterator[Record]:
        for rows in self._groups.values():
            cells = [_merged([row[i] for _, row in rows]) for i in self.own]
            try:
                self._check_agreement(rows)
                case = self._case(rows)
                yield rows[0][0], [*cells, *(case[members.name] for members in self.lists)]
            except Error as error:
                yield rows[0][0], Broken.of(cells, len(self.header), error.message)

    def _check_agreement(self, rows: list[Record]) -> None:
        for i in self._inputs if len(rows) > 1 else ():
            said = list(dict.fromkeys(filter(None, (key_text(cells[i]) for _, cells in rows))))
            if len(set(map(fold, said))) > 1:
                cause = (
                    f"the rows of this case disagree on `{self.source.header[i]}`: {' and '.join(said[:2])}"
                )
                raise AnswerError(cause, code="rows-disagree")

    def _case(self, rows: list[Record]) -> Member:
        case: Member = {members.name: [] for members in self.lists}
        latest: dict[Members, Member] = {}
        identified: dict[tuple[int, Members, str], Member] = {}
        for line, cells in rows:
            for members, fields in self._members_in(line, cells):
                owner = latest.get(members.owner) if members.owner else case
                if owner is None:
                    cause = f"{self.place(line)} has a {members.name}, but no row up to it has its owner"
                    raise AnswerError(cause, code="member-without-owner")
                name = key_text(cells[self._ids[members]]) if members in self._ids else ""
                member = identified.get((id(owner), members, name)) if name else None
                if member is None:
                    member = {own.name: [] for own in members.lists.values() if own in self._present}
                    identified[id(owner), members, name] = member
                    owner[members.name].append(member)
                for field, value in fields.items():
                    if member.setdefault(field, value) != value:
                        cause = f"{self.place(line)} gives the {members.name} {name} another `{field}`"
                        raise AnswerError(cause, code="rows-disagree")
                if latest.get(members) is not member:
                    latest = {m: held for m, held in latest.items() if f"?{members.key}" not in m.variables}
                    latest[members] = member
        return case

    def _members_in(self, line: int, cells: list[Any]) -> Iterator[tuple[Members, Member]]:
        kind = None if self._kind is None else self._kinds.get(fold(key_text(cells[self._kind])))
        fields = self._members.fields
        for members in self._present:
            named = members in self._ids and not is_blank(cells[self._ids[members]])
            filled = [i for i in fields[members] if not is_blank(cells[i])]
            if members is kind or self._kind is None and (named or filled):
                yield members, self._members.member(members, cells)
            elif stray := [i for i in filled if not kind or i not in fields[kind]]:
                cause = f"{self.place(line)} has a `{self.source.header[stray[0]]}`, but is no {members.name}"
                raise AnswerError(cause, code="bad-row")
            elif named:
                yield members, {}


def _merged(cells: list[Any]) -> Any:
    """A case's cell from those of its rows. Only a column that is not read can hold several."""
    filled = {fold(key_text(cell)): cell for cell in reversed(cells) if not is_blank(cell)}
    if len(filled) < 2:
        return next(iter(filled.values()), cells[0])
    return "; ".join(dict.fromkeys(filter(None, map(key_text, cells))))


class JoinedSheets(Households):
    """Each list has a sheet, whose rows name their case, or their owner, in the columns that both sheets have."""

    def __init__(
        self,
        source: Table,
        sheets: Mapping[Members, Table],
        key: str | None,
        renames: Mapping[str, str | None],
    ) -> None:
        self._sheets = dict(sorted(sheets.items(), key=lambda item: len(item[0].variables)))
        self._members = {
            members: MemberColumns(sheet, [members], renames) for members, sheet in sheets.items()
        }
        self._links = {members: self._link(members, source, key) for members in sheets}
        listed = {loose(members.name) for members in sheets}
        super().__init__(
            source, [i for i, title in enumerate(source.header) if loose(title) not in listed], sheets
        )
        self.lacking = [field for members, found in self._members.items() for field in found.lacking(members)]
        self.renamed = {title for found in self._members.values() for title in found.renamed}
        self._rows: list[tuple[Record, Member]] = []

    def _link(self, members: Members, source: Table, key: str | None) -> list[tuple[int, int]]:
        """The positions of the joining columns, in the list's sheet and in that of its owner."""
        sheet, fields = self._sheets[members], self._members[members].positions
        if members.owner and members.owner not in self._sheets:
            cause = f"{source.name} has a sheet for {members.name}, but none for the {members.owner.name} that has it"
            raise AnswerError(cause, help=f"add a sheet `{members.owner.name}`", code="member-without-owner")
        above = self._sheets[members.owner] if members.owner else source
        if key and not members.owner:
            return [(sheet.position(key), above.position(key))]
        shared = ((i, above.find(title)) for i, title in enumerate(sheet.header) if title and i not in fields)
        link = [(i, j) for i, j in shared if j is not None]
        if not link:
            cause = (
                f"the sheets `{sheet.sheet}` and `{above.sheet}` of {source.name} have no column in common"
            )
            raise AnswerError(
                cause, help="give both a column that says which rows belong together", code="no-such-column"
            )
        return link

    def _settle(self, domains: Mapping[int, Domain | None], several: Mapping[int, Domain]) -> list[Column]:
        columns = self.source.columns(domains, several)
        self._rows = [(record, {}) for record in self.source.records()]
        made: dict[Members | None, list[tuple[Record, Member]]] = {None: self._rows}
        for members, sheet in self._sheets.items():
            found, link = self._members[members], self._links[members]
            found.settle({}, {})
            above = self._sheets[members.owner] if members.owner else self.source
            owners: dict[tuple[str, ...], list[tuple[int, Member]]] = {}
            for (line, cells), owner in made[members.owner]:
                owner[members.name] = []
                owners.setdefault(tuple(key_text(cells[j]) for _, j in link), []).append((line, owner))
            made[members] = [(record, found.member(members, record[1])) for record in whole_records(sheet)]
            for (line, cells), member in made[members]:
                key = tuple(key_text(cells[i]) for i, _ in link)
                fitting = owners.get(key, []) if any(key) else []
                if len(fitting) != 1:
                    raise _no_one_owner(sheet, line, above, dict(zip(link, key, strict=True)), len(fitting))
                fitting[0][1][members.name].append(member)
        self.size = len(self._rows)
        return columns

    def _cases(self) -> Iterator[Record]:
        for (line, cells), case in self._rows:
            row = [*(cells[i] for i in self.own), *(case[members.name] for members in self.lists)]
            yield line, Broken.of(row, len(row), cells.fault, cells.mend) if type(cells) is Broken else row


def _no_one_owner(
    sheet: Table, line: int, above: Table, key: Mapping[tuple[int, int], str], found: int
) -> Error:
    said = " and ".join(f"{sheet.header[i]} {text or '(empty)'}" for (i, _), text in key.items())
    return AnswerError(
        f"{sheet.name}, sheet {sheet.sheet}, row {line}: "
        f"{f'{found} rows' if found else 'no row'} of the sheet {above.sheet} {'have' if found else 'has'} {said}",
        help="each row must belong to exactly one; the columns that both sheets have say to which",
        code="member-without-owner",
    )
