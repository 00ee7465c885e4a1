"""A batch over any iterable of mappings. Rows may leave keys out, or spell them in their own way."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from operator import itemgetter
from typing import Any, Protocol, TypeAlias, runtime_checkable

from educe.batch.batch import Batch
from educe.batch.chunks import Chunk
from educe.batch.inputs import Input
from educe.batch.layout import Layout
from educe.session.inputs.objects import as_mapping
from educe.tables.header import Heading, loose
from educe.tables.spool import pieces
from educe.types.values import spell

Case: TypeAlias = dict[Any, Any]
Shapes: TypeAlias = dict[tuple[Any, ...], Layout]
"""The layout for each series of keys that the rows of a chunk have."""
_NAME = "the batch"
_NO_MAPPING = "the row is not a mapping from names to answers"


@runtime_checkable
class _Keyed(Protocol):
    """What `dict` takes: also a row of sqlite3 or pandas, which is no `Mapping`."""

    def keys(self) -> Iterable[Any]: ...

    def __getitem__(self, key: Any, /) -> Any: ...


@runtime_checkable
class _NamedTuple(Protocol):
    def _asdict(self) -> Case: ...


def over_mappings(batch: Batch, rows: Iterable[Any]) -> Iterator[Case]:
    stream = map(_copied, rows)
    first = list(islice(stream, batch.evaluator.chunk_size))
    if keys := dict.fromkeys(chain.from_iterable(filter(None, first))):
        heading = Heading(_NAME, list({loose(title): title for title in map(_title, keys)}.values()))
        batch.settle(heading)
        batch.layout(heading, lambda _: True).warn(depth=1)
    header = batch.evaluator.header
    for (cases, shapes), columns in batch.run(_chunks(batch, chain(first, stream))):
        added = zip(*batch.evaluator.listed(columns), strict=True)
        for case, cells in zip(_renamed(cases, shapes), added, strict=True):
            case.update(zip(header, cells, strict=True))
            yield case


def _copied(row: Any) -> Case | None:
    """A generator may hand out one object again and again."""
    if type(row) is dict:
        return dict(row)
    if isinstance(row, _NamedTuple):
        return row._asdict()
    fields = row if isinstance(row, _Keyed) else as_mapping(row)
    return None if fields is None else dict(fields)


def _title(key: Any) -> str:
    """The key `("gram", "o1")` stands for the instance `gram(o1)`."""
    return f"{key[0]}({', '.join(map(spell, key[1:]))})" if type(key) is tuple and key else str(key)


def _chunks(batch: Batch, rows: Iterable[Case | None]) -> Iterator[tuple[Chunk, tuple[list[Case], Shapes]]]:
    @lru_cache(maxsize=64)
    def layout_of(keys: tuple[Any, ...]) -> Layout:
        heading = Heading(_NAME, list(map(_title, keys)))
        renames = {
            column: name for column, name in batch.choices.renames.items() if heading.find(column) is not None
        }
        return Layout(
            batch.rulebase,
            batch.evaluator.goals,
            heading,
            batch.evaluator.header,
            batch.choices._replace(renames=renames),
            lambda _: True,
        )

    for piece in pieces(rows, batch.evaluator.chunk_size):
        faults = {index: _NO_MAPPING for index, row in enumerate(piece) if row is None}
        cases = [row or {} for row in piece]
        shapes = {keys: layout_of(keys) for keys in dict.fromkeys(map(tuple, cases))}
        yield Chunk(len(cases), _gathered(cases, shapes), {}, faults), (cases, shapes)


def _gathered(rows: list[Case], shapes: Shapes) -> dict[Input, Any]:
    """The cells of each input."""
    if len(shapes) == 1:
        [(keys, layout)] = shapes.items()
        return {
            name: layout.cells(name, list(map(itemgetter(keys[position]), rows)))
            for name, position in layout.read.items()
        }
    cells: dict[Input, Any] = {name: [None] * len(rows) for layout in shapes.values() for name in layout.read}
    for index, row in enumerate(rows):
        keys = tuple(row)
        for name, position in shapes[keys].read.items():
            cells[name][index] = shapes[keys].cell(name, row[keys[position]])
    return cells


def _renamed(cases: list[Case], shapes: Shapes) -> list[Case]:
    """With `_given` after each key that the result also has."""
    renames = {
        keys: [
            key if new == old else new
            for key, old, new in zip(keys, layout.heading.titles, layout.kept, strict=True)
        ]
        for keys, layout in shapes.items()
        if layout.kept != layout.heading.titles
    }
    if not renames:
        return cases
    return [dict(zip(renames.get(tuple(case), case), case.values(), strict=True)) for case in cases]
