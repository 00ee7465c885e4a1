"""Connects the tables that action rules read to the matchers that a change must seed."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING, Any, TypeVar

from educe.engine.datalog.prefilter import Mesh, Prefilter, mesh_of
from educe.engine.production.matcher import Start, matcher
from educe.engine.production.matches import Match
from educe.engine.production.patterns import Pattern
from educe.engine.strata import Changes, Stratum
from educe.engine.table import Table, getter
from educe.ir.analysis.binding import Positions
from educe.ir.attributes import Attribute
from educe.types.values import Row, Value, sort_key

if TYPE_CHECKING:
    from educe.engine.memory import WorkingMemory
    from educe.engine.production.agenda import Agenda

Stack = list[Iterator[Match]]
Started = tuple[int, Stack, Iterator[Match]]
Key = TypeVar("Key")
Found = TypeVar("Found")
_MOST_REMEMBERED = 50_000


class Seed:
    """One condition of one rule. Its matcher is compiled when a row first reaches it."""

    __slots__ = ("agenda", "number", "pattern", "rank", "stack", "start", "tables")

    def __init__(
        self,
        agenda: Agenda,
        pattern: Pattern,
        number: int,
        stack: Stack,
        rank: tuple[float, ...],
        tables: list[dict[Row, int]],
    ) -> None:
        self.agenda = agenda
        self.pattern = pattern
        self.number = number
        self.stack = stack
        self.rank = rank + (number,)
        """Among the seeds of one change, the least is matched first."""
        self.start: Start = self._first
        self.tables = tables
        """The rows of each of the rule's atoms."""

    def is_pointless(self) -> bool:
        """While another of the rule's tables is empty, its rows will seed the matches when they come."""
        return not all(self.tables)

    def _first(self, row: Row, time: int) -> Iterator[Match] | None:
        if self.is_pointless():
            return None
        agenda = self.agenda
        self.start = matcher(agenda.memory.plan.compiler, self.pattern, self.number)(agenda.state, agenda)
        return self.start(row, time)

    def sift(self, rows: Collection[Row], sieve: Prefilter) -> Collection[Row]:
        """The rows that are worth a call each."""
        if not rows or self.is_pointless():
            return ()
        return sieve.sift(
            rows, self.agenda.memory.plan.compiler.once((self.pattern, self.number, Mesh), self._mesh)
        )

    def _mesh(self) -> Mesh:
        partners = list(self.pattern.atoms)
        return mesh_of(partners.pop(self.number), partners, self.pattern.tests)


class Remembered(dict[Key, Found]):
    """Finds what it lacks. A subscript is quicker than a call to a cached function."""

    def __init__(self, find: Callable[[Key], Found]) -> None:
        self.find = find

    def __missing__(self, key: Key) -> Found:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        found = self[key] = self.find(key)
        return found


class Dispatch:
    """Finds the seeds that a row's constants fit, least urgent first, without trying the others."""

    __slots__ = ("by_key", "groups", "key", "positions")

    def __init__(self) -> None:
        self.groups: dict[Positions, dict[Row, list[Seed]]] = {}
        self.positions: Positions = ()
        self.key: Callable[[Row], Value] = len  # the same for every row, until a seed has a constant
        self.by_key = Remembered(self._find)

    def enter(self, positions: Positions, constants: Row, seed: Seed) -> None:
        if positions not in self.groups:
            self.groups[positions] = {}
            self.positions = tuple(sorted({*self.positions, *positions}))
            self.key = getter(self.positions) if self.positions else self.key
        self.groups[positions].setdefault(constants, []).append(seed)

    def _find(self, key: Any) -> list[Seed]:
        cells = dict(zip(self.positions, key if len(self.positions) > 1 else (key,), strict=False))
        found: list[Seed] = []
        for positions, seeds in self.groups.items():
            found += seeds.get(tuple([cells[i] for i in positions]), ())
        return sorted(found, key=attrgetter("rank"), reverse=True)

    def __call__(self, row: Row) -> list[Seed]:
        return self.by_key[self.key(row)]


class Blocker:
    """The negated atoms that look at one table by the same positions."""

    def __init__(self, table: Table, positions: Positions) -> None:
        self.key = getter(positions)
        self.whole = len(positions) == table.width
        self.held: dict[Any, Any] = table.rows if self.whole else table.index(positions)
        self.freed: dict[Value, int] = {}
        """When each key lost its last row. Older generators leave such matches to the newer one."""
        self.seeds = Dispatch()


class Watch:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.seeds = Dispatch()
        self.blockers: dict[Positions, Blocker] = {}

    def started(self, rows: dict[Row, int], sieve: Prefilter) -> list[Started]:
        """The generators for rows that are each a change of their own, a seed at a time."""
        grouped: dict[Seed, list[Row]] = {}
        for positions, by_constants in self.seeds.groups.items():
            if all(seed.is_pointless() for seeds in by_constants.values() for seed in seeds):
                continue
            index: defaultdict[Value, list[Row]] = defaultdict(list)
            for key, row in zip(map(getter(positions), rows), rows, strict=True):
                index[key].append(row)
            for constants, seeds in by_constants.items():
                grouped.update(
                    dict.fromkeys(seeds, index[constants[0] if len(constants) == 1 else constants])
                )
        return [
            (time, seed.stack, matches)
            for seed in sorted(grouped, key=attrgetter("rank"), reverse=True)
            for row in seed.sift(grouped[seed], sieve)
            if (matches := seed.start(row, time := rows[row]))
        ]

    def events(self, gone: Any, come: Any, time: int) -> list[tuple[Seed, Row]]:
        """The seeds of a change that has already been made to the table."""
        events = []
        for blocker in self.blockers.values() if gone else ():
            for row in gone:
                key = blocker.key(row)
                if (row if blocker.whole else key) not in blocker.held and blocker.freed.get(key) != time:
                    blocker.freed[key] = time
                    for seed in blocker.seeds(row):
                        events.append((seed, row))
        for row in come:
            for seed in self.seeds(row):
                events.append((seed, row))
        return events


def seed_all(batches: Iterable[tuple[Watch, dict[Row, int]]], sieve: Prefilter) -> None:
    started = [each for watch, rows in batches for each in watch.started(rows, sieve)]
    for _, stack, matches in sorted(started, key=itemgetter(0)):
        stack.append(matches)


class Mirror(Stratum):
    """Keeps the rows of a derived or uncertain name that hold, stamped with when they came to hold."""

    def __init__(self, attribute: Attribute, stale: deque[Mirror]) -> None:
        """It joins `stale` now, and whenever it falls behind."""
        super().__init__((), (attribute,))
        self.stale = stale
        self.expire()
        self.tables.append(attribute.slot)
        self.watch = Watch(Table(attribute))
        self.come: list[Row] = []

    def expire(self) -> None:
        self.stale.append(self)

    def update(self, memory: WorkingMemory, changes: Changes | None) -> None:
        attribute, mirror = self.reads[0], self.watch.table
        source = memory.state[attribute.slot]
        stated = memory.stated[attribute.slot].rows if not attribute.rules else {}
        for row in changes[attribute.slot] if changes else {**mirror.rows, **source.rows}:
            holds = source.holds(row)
            if row in mirror.rows and (not holds or stated.get(row, 0) > mirror.rows[row]):
                mirror.remove(row)
                memory.last_removal = memory.clock
            if holds and row not in mirror.rows:
                self.come.append(row)

    def stamp(self, time: int) -> list[Row]:
        """Enter the new rows, in an order that does not depend on how they were derived."""
        come, self.come = (
            sorted(self.come, key=lambda row: [sort_key(value) for value in row], reverse=True),
            [],
        )
        for row in come:
            self.watch.table.add(row, time)
        return come
