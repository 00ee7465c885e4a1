"""The facts that action rules match (alpha memories), and their indexes."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from itertools import chain, islice
from operator import indexOf, itemgetter
from typing import Any, TypeVar, cast

from educe.engine.production.indexes import (
    SMALL,
    Bound,
    Bucket,
    Fact,
    Index,
    Order,
    OrderedIndex,
    Wanted,
    enter,
    grouped,
    unique_index,
)
from educe.engine.table import gaps, getter
from educe.ir.analysis.binding import Positions
from educe.ir.attributes import Attribute
from educe.types.temporal import TEMPORAL
from educe.types.values import UNKNOWN, Row, Value

T = TypeVar("T")
USED: Index = {None: (0, ())}
_ROOM = 2000
_SAMPLE = 200
_SEARCH = 40
"""What starting a search costs, in facts."""


class FactStore:
    __slots__ = (
        "_searched",
        "_snapshots",
        "_statistics",
        "_witnesses",
        "attribute",
        "changed",
        "gap_columns",
        "gaps",
        "has_gaps",
        "indexes",
        "live",
        "on_date",
        "on_new_index",
        "ordered",
        "room",
        "swept_room",
        "undated",
        "unique",
        "used",
    )

    def __init__(self, attribute: Attribute, facts: Sequence[Fact] = ()) -> None:
        self.attribute = attribute
        self.live = dict(zip(map(itemgetter(0), facts), facts, strict=True))
        """By stamp, oldest first."""
        self.indexes: dict[Positions, Index] = {}
        self.ordered: dict[Order, OrderedIndex] = {}
        self.used: Index = dict(USED) if facts else {}
        """Empty until the store has had a fact. It has the form of an index, so that it can guard a rule."""
        self.unique: dict[Positions, set[Callable[[], None]]] = {}
        """The indexes in which no two facts have shared a key so far, each with whom to tell when that ends."""
        self._snapshots: dict[Positions, tuple[int, Index]] = {}
        self._witnesses: dict[Positions, dict[Value, float]] = {}
        self._searched = 0
        self._statistics: dict[Hashable, tuple[int, int, Any]] = {}
        self.changed = 0
        """The time of its latest change."""
        self.has_gaps = False
        """Whether its rows may have unknown cells, which generated code must then look for."""
        self.gap_columns = 0
        """A bit for each column in which some row has an unknown cell."""
        self.gaps: dict[int, int] = {}
        """How many rows that is, by column."""
        self.on_new_index: Callable[[], None] = lambda: None
        """Also called when an index ceases to be unique, and at the first date."""
        self.undated: Positions = ()
        """The columns that are watched for dates and times, which equal each other by day, until one has had any."""
        self.on_date: Callable[[], None] = lambda: None
        self.room = self.swept_room = _ROOM
        """How many more removed facts the large buckets may list before a sweep, now and just after one."""

    def index(self, positions: Positions) -> Index:
        if positions not in self.indexes:
            facts = self.live.values()
            index = unique_index(positions, facts) if self.seems_unique(positions) else {}
            self.on_new_index()
            if len(index) == len(facts):
                self.unique[positions] = set()
            else:
                self.unique.pop(positions, None)
                index = grouped(positions, facts)
            self.indexes[positions] = index
        return self.indexes[positions]

    def seems_unique(self, positions: Positions) -> bool:
        """Sure if the index exists, and otherwise a guess that spares making it."""
        if positions in self.indexes:
            return positions in self.unique
        if len(self.live) < 2 or len(positions) == self.attribute.arity + self.attribute.valued:
            return True

        def are_distinct(count: int) -> bool:
            keys = set(map(getter(positions), map(itemgetter(1), islice(self.live.values(), count))))
            return len(keys) == min(count, len(self.live))

        return self.statistic(positions, lambda: are_distinct(SMALL) and are_distinct(_SAMPLE))

    def statistic(self, key: Hashable, measure: Callable[[], T]) -> T:
        """What `measure` gave, until a quarter of the facts may be others."""
        time, size, value = self._statistics.get(key, (0, -1, None))
        if self.changed - time + abs(len(self.live) - size) > size // 4:
            value = measure()
            self._statistics[key] = self.changed, len(self.live), value
        return cast(T, value)

    def has_one_at_most(self, tell: Callable[[], None]) -> bool:
        """If so, `tell` is called when that ends."""
        if len(self.live) <= 1:
            self.index(())
        self.unique.get((), set()).add(tell)
        return () in self.unique

    def widen(self, positions: Positions, facts: Collection[Fact]) -> None:
        """Give a unique index buckets, and enter these facts. It stays the same dictionary."""
        self.on_new_index()
        for tell in self.unique[positions]:
            tell()
        del self.unique[positions]
        index = self.indexes[positions]
        index.update({key: [fact] for key, fact in index.items()})
        enter(index, positions, facts)

    def ordered_index(self, positions: Positions, column: int, reach: int) -> OrderedIndex:
        if (key := (positions, column, reach)) not in self.ordered:
            index = OrderedIndex(*key)
            index.fill(self.live.values())
            self.on_new_index()
            self.ordered[key] = index
        return self.ordered[key]

    def within(
        self, rows: Collection[Row], order: Order, key: Value, lower: Bound, upper: Bound, wanted: Wanted
    ) -> Iterable[Row]:
        """Narrows the rows that have a key, if they are many."""
        if len(rows) <= 3 * SMALL:
            return rows
        found = self.ordered_index(*order).rows(key, lower, upper, wanted)
        # Where the bounds are wide, one of the first few rows will do, and the search never starts.
        return chain(islice(rows, SMALL // 2), found) if wanted == "any" else found

    def lookup(self, positions: Positions, key: Row) -> list[Fact]:
        found = self.index(positions).get(key[0] if len(key) == 1 else key)
        if found is None:
            return []
        return [found] if positions in self.unique else [fact for fact in found if fact[0] in self.live]

    def snapshot(self, positions: Positions, time: int) -> Index | None:
        """An index of at least the facts as of a time. It has buckets, which may end in removed facts.

        None if an index that is kept up to date would cost less: unless a third of the facts are new since the last.
        """
        taken, index = self._snapshots.get(positions, (-1, {}))
        if taken < min(time, self.changed):
            third = next(islice(reversed(self.live), len(self.live) // 3, None), -1)
            if positions in self.indexes or third < taken + 1:
                self._snapshots.pop(positions, None)
                return None
            index = grouped(positions, self.live.values())
            self._snapshots[positions] = max(time, self.changed), index
        return index

    def witnesses(self, positions: Positions) -> dict[Value, float]:
        """For some keys, the stamp of a fact that has the key. It may have been removed."""
        return self._witnesses.setdefault(positions, {})

    def find_witness(self, positions: Positions, key: Value) -> bool:
        """Whether a fact has the key. It notes the oldest, which the order of firing leaves for last.

        Once such searches have cost more than an index would have, it makes one.
        """
        if positions in self.indexes or self._searched > 2 * (self.changed + len(self.live)):
            return key in self.index(positions)
        keys = map(getter(positions), map(itemgetter(1), self.live.values()))
        try:
            place = indexOf(keys, key)
        except ValueError:
            self._searched += _SEARCH + len(self.live)
            return False
        self._searched += _SEARCH + place + len(self.live) // 16  # it also steps over what was removed
        self._witnesses[positions][key] = next(islice(self.live, place, None))
        return True

    def watch_for_dates(self, columns: Positions, on_date: Callable[[], None]) -> None:
        self.undated, self.on_date = columns, on_date
        self.look_for_dates(self.live.values())

    def look_for_dates(self, facts: Collection[Fact]) -> None:
        cells = (map(itemgetter(i), map(itemgetter(1), facts)) for i in self.undated)
        if not TEMPORAL.isdisjoint(map(type, chain.from_iterable(cells))):
            self.on_date()
            self.undated = ()
            self.on_new_index()

    def count_gaps(self, row: Row, step: int) -> None:
        """For a row that comes, with a `step` of 1, or goes, with -1."""
        if UNKNOWN in row:
            for column in gaps(row):
                self.gaps[column] = self.gaps.get(column, 0) + step
            self.gap_columns = sum([1 << column for column, count in self.gaps.items() if count])

    # Changes

    def insert(self, facts: list[Fact]) -> None:
        """They are newer than all others, and in order."""
        if facts:
            self.used |= USED
        if self.undated:
            self.look_for_dates(facts)
        self.live.update(zip(map(itemgetter(0), facts), facts, strict=True))
        for positions, index in self.indexes.items():
            if positions in self.unique:
                new = unique_index(positions, facts)
                if len(new) == len(facts) and new.keys().isdisjoint(index.keys()):
                    index |= new
                else:
                    self.widen(positions, facts)
            elif index or len(facts) <= SMALL:
                enter(index, positions, facts)
            else:
                index.update(grouped(positions, facts))
        for ordered in self.ordered.values():
            ordered.add_all(facts)

    def delete(self, fact: Fact) -> None:
        del self.live[fact[0]]
        for positions, index in self.indexes.items():
            key = getter(positions)(fact[1])
            if positions in self.unique:
                del index[key]
            elif (bucket := index[key])[-1] is fact:
                self.trim(index, key)
            elif len(bucket) <= SMALL:
                bucket.remove(fact)
            else:
                self.room -= 1  # finding it would cost more than a later sweep
        for ordered in self.ordered.values():
            ordered.remove(fact)

    def trim(self, index: Index, key: Value) -> None:
        """Take the removed facts off the end of a bucket."""
        bucket, live = index[key], self.live
        while bucket and bucket[-1][0] not in live:
            del bucket[-1]
        if not bucket:
            del index[key]

    def sweep(self) -> None:
        """Clear the removed facts out of all buckets. Scans do that too as they go, so this only saves memory."""
        spent, self.swept_room = self.swept_room - self.room, _ROOM + len(self.live) * len(self.indexes)
        if spent <= self.swept_room:  # the store has grown, and a sweep would not pay yet
            self.room = self.swept_room - spent
            return
        self.room = self.swept_room
        live = self.live
        for positions in self.indexes.keys() - self.unique.keys():
            for bucket in self.indexes[positions].values():
                if len(bucket) > SMALL:
                    bucket[:] = [fact for fact in bucket if fact[0] in live]

    def charge(self, tried: int) -> None:
        """A join has tried this many facts. The likely share of removed ones brings the sweep nearer."""
        spent = self.swept_room - self.room
        self.room -= tried * spent // (spent + 2 * self.swept_room)
        if self.room < 0:
            self.sweep()

    def roll_back(self, time: int, removed: list[Fact]) -> None:
        """Return to the facts as of a time. Generated code holds the dictionaries, so they stay the same objects."""
        removed += self.live.values()
        facts = sorted({fact[0]: fact for fact in removed if fact[0] < time + 1}.values())
        self.live.clear()
        self._snapshots.clear()
        for witnesses in self._witnesses.values():
            witnesses.clear()
        for index in self.indexes.values():
            index.clear()
        for ordered in self.ordered.values():
            ordered.clear()
        self.insert(facts)

    # Reading

    def parts(self, bucket: Bucket, below: float) -> Iterator[Bucket]:
        """The facts with a stamp below a bound, newest first and a few at a time. Some may have been removed.

        Often only the first is wanted, so a large bucket is never copied whole. It may change between parts.
        """
        live, size = self.live, 8
        while end := bisect_left(bucket, (below,)):
            start = end - size if end > size else 0
            part, above, below = bucket[start:end], below, bucket[start][0]
            if self.room < self.swept_room:
                part = bucket[start:end] = [fact for fact in part if fact[0] in live]
            part.reverse()
            yield part
            # If the join has used them all up, their memory is free for the facts that it makes next.
            if live.keys().isdisjoint(map(itemgetter(0), part)):
                del bucket[bisect_left(bucket, (below,)) : bisect_left(bucket, (above,))]
            if size < 128:
                size *= 4
