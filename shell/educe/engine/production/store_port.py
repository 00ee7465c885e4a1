"""The port of a plain set of rows that action rules match. It keeps a store in step with the table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any

from educe.engine.production.definitions import Feed
from educe.engine.production.dispatch import Dispatch
from educe.engine.production.indexes import Fact
from educe.engine.production.ports import Observer, Port
from educe.engine.production.routes import Heat
from educe.engine.production.sites import ADD, REMOVE, Site, Update
from educe.engine.production.solutions import DirectSolutions
from educe.engine.production.stores import USED, FactStore
from educe.engine.production.updates import Layout, inlining_code, update_code
from educe.engine.production.views import View
from educe.ir.analysis.binding import Positions
from educe.ir.attributes import Attribute
from educe.types.values import Row

Change = tuple[Attribute, Sequence[Fact], Sequence[Fact]]
"""The facts that one change removed from a store, and those that it added."""


class SiteUpdate(Update):
    """Its function is generated, and written anew whenever the store gains an index.

    Until it is warm, it borrows the general code of the plain site: the one of its kind that knows no constant.
    """

    __slots__ = ("_general", "_heat", "_plain", "_port", "_site", "concerned", "epoch", "phase", "routes")

    def __init__(self, port: StorePort, site: Site) -> None:
        self._port, self._site = port, site
        self._heat = Heat(port.dispatch.matching.compiler, (port.attribute, site))
        self._plain = port.at(Site(*site[:2])) if any(site[2:]) else self
        self.unbind()

    def unbind(self) -> None:
        self.epoch = object()
        self._general: Callable[..., Any] | None = None
        self.apply = self._counting

    def close(self) -> None:
        del self.apply, self._general, self._plain, self._port

    def _counting(self, *arguments: Any) -> Any:
        if self._heat.is_hot():
            self.apply = self._bound(True)
            return self.apply(*arguments)
        plain = self if self._heat.is_warm else self._plain
        general = plain._general = plain._general or plain._bound(False)
        return general(*arguments)

    def _bound(self, inlines: bool) -> Any:
        port, site, matching = self._port, self._site, self._port.dispatch.matching
        store, self.phase = port.store, None
        if site.phase and (phases := matching.stores[site.phase.attribute]).has_one_at_most(self.unbind):
            self.phase = phases.index(site.phase.positions), site.phase.key
        self.concerned = port.dispatch.readers.at[site if self.phase else Site(*site[:4])]
        self.routes = port.dispatch.routes(self.concerned)
        if site.verb == "add":
            store.used |= USED
        route = self.routes[()] if self.concerned.keyed == ((), ()) else None
        outlines = route.outlines(self.unbind, self.phase) if route and inlines else None
        layout = Layout(
            *site[:2],
            port.table.width,
            tuple([(positions, positions in store.unique) for positions in store.indexes]),
            tuple(store.ordered),
            store.undated,
            port.has_gaps,
            port.is_followed,
            self.concerned.keyed,
            self.phase is not None,
        )
        if not (route and outlines):
            return update_code(layout)(port, self)
        code = matching.compiler.once(
            (layout, outlines), lambda: inlining_code(matching.compiler, layout, outlines)
        )
        return code(port, self, matching.state, route.groups, self.unbind)


class StorePort(Port):
    def __init__(
        self,
        observer: Observer,
        attribute: Attribute,
        dispatch: Dispatch,
        sleepers: list[View],
        spread: Callable[[list[Change], int, bool], bool],
    ) -> None:
        super().__init__(observer, attribute)
        self.dispatch = dispatch
        self.sleepers = sleepers
        self.spread = spread
        self.followers: list[tuple[DirectSolutions, Feed]] = []
        self.is_followed = False
        """Whether it has followers or may get sleepers. Settled before the first change."""
        self.twins: dict[Row, dict[float, None]] = {}
        """The stamps of the copies of each row that has had several, oldest first."""
        facts: list[Fact] = list(zip(self.rows.values(), self.rows, strict=True))
        for row, count in self.table.copies.items():
            self.twins[row] = dict.fromkeys(self.rows[row] + copy / count for copy in range(count))
            facts += [(stamp, row) for stamp in self.twins[row] if stamp != self.rows[row]]
        self.store = FactStore(attribute, sorted(facts, key=itemgetter(0)))
        self.store.on_new_index = self._unbind
        self.updates: dict[Site, SiteUpdate] = {}
        self.store.has_gaps = self.has_gaps
        for _, row in facts if self.has_gaps else ():
            self.store.count_gaps(row, 1)

    def _unbind(self) -> None:
        for update in self.updates.values():
            update.unbind()

    def at(self, site: Site) -> SiteUpdate:
        if site not in self.updates:
            self.updates[site] = SiteUpdate(self, site)
        return self.updates[site]

    @cached_property
    def _add(self) -> SiteUpdate:
        return self.at(ADD)

    @cached_property
    def _remove(self) -> SiteUpdate:
        return self.at(REMOVE)

    @cached_property
    def _set(self) -> SiteUpdate:
        return self.at(Site("change", (self.attribute.arity,)))

    def update(self, site: Site) -> Update:
        if site.verb == "add" and self.single:
            return super().update(site)
        return self.at(site)

    def add(self, row: Row) -> bool:
        return super().add(row) if self.single else bool(self._add.apply(row))

    def admit_gaps(self) -> None:
        self.has_gaps = self.store.has_gaps = True
        self._unbind()

    # For generated code

    def enlist(self, fact: Fact) -> None:
        """Enter a new fact in the table."""
        stamp, row = fact
        if row in self.rows:
            self.twins.setdefault(row, {self.rows[row]: None})[stamp] = None
        self._enter(row, int(stamp))
        if self.has_gaps:
            self.table.note_gaps(row)
            self.store.count_gaps(row, 1)

    def delist(self, fact: Fact) -> None:
        stamp, row = fact
        self._leave(row, every=False)
        if self.has_gaps:
            self.store.count_gaps(row, -1)
        if row in self.twins:
            del self.twins[row][stamp]
            if not self.twins[row]:
                del self.twins[row]

    def successor(self, row: Row) -> Fact | None:
        stamp = next(reversed(self.twins[row])) if row in self.twins else self.rows.get(row, 0)
        return self.store.live[stamp] if stamp >= self.observer.began + 1 else None

    def tell(self, gone: Sequence[Fact], come: Sequence[Fact], time: int) -> bool:
        """Tell the strata and views of a change to one fact. Gives whether that has seen to the seeds as well."""
        if gone and come:
            self._touch((gone[0][1], come[0][1]), True, replaced=True)
        else:
            self._touch(((gone or come)[0][1],), bool(come))
        return self.observer.is_behind and self.spread([(self.attribute, gone, come)], time, True)

    def offer(self, gone: Sequence[Fact], come: Sequence[Fact], time: int) -> None:
        self.spread([(self.attribute, gone, come)], time, False)

    def _touch(self, rows: Sequence[Row], wakes: bool, replaced: bool = False) -> None:
        if self.listeners:
            self.memory.touch(self.slot, rows)
        for follower, feed in self.followers:
            if not (replaced and feed.cells_of(rows[0]) == feed.cells_of(rows[1])):
                follower.touch(feed, rows)
        if wakes and self.sleepers:
            for view in self.sleepers:
                view.expire()
            self.sleepers.clear()

    # Changes by value

    def _facts(self, row: Row) -> list[Fact]:
        live = self.store.live
        return [live[stamp] for stamp in self.twins[row]] if row in self.twins else [live[self.rows[row]]]

    def _lookup(self, positions: Positions, key: Row) -> list[Row]:
        if len(positions) == self.table.width:
            return [key] * (key in self.rows)
        return list(dict.fromkeys([row for _, row in self.store.lookup(positions, key)]))

    def remove(self, row: Row) -> bool:
        stamp = self.rows.get(row)
        if stamp is None or self.twins:
            return super().remove(row)
        fact, time = self.store.live[stamp], self.memory.clock
        if self.store.room < 0:
            self.store.sweep()
        try:
            self.journal.note(self, fact)
            self._remove.apply(fact)
        except BaseException:
            self.journal.abandon(time)
            raise
        return True

    def set(self, row: Row) -> None:
        if self.single and self.journal.busy:
            held = self.store.lookup(self.key_positions, row[:-1])
            if len(held) == 1:
                self.journal.entries.append((self.memory.clock + 1, self, held[0]))
                self._set.apply(held[0], row[-1])
                return
        super().set(row)

    def _apply(self, gone: Sequence[Row], come: Sequence[Row], cf: float = 1, every: bool = True) -> None:
        memory, store = self.memory, self.store
        if store.room < 0:
            store.sweep()
        time = memory.clock + 1
        old = [fact for row in gone for fact in self._facts(row)[: None if every else 1]]
        new: list[Fact] = [(time, row) for row in come]
        try:
            for fact in old:
                self.journal.note(self, fact)
            store.changed = memory.clock = time
            for fact in old:
                store.delete(fact)
                self.delist(fact)
            store.insert(new)
            for fact in new:
                self.enlist(fact)
            self._touch([*gone, *come], bool(come))
            self.offer(old, new, time)
        except BaseException:
            self.journal.abandon(time - 1)
            raise

    def _extend(self, rows: list[Row]) -> None:
        memory = self.memory
        times = range(memory.clock + 1, memory.clock + 1 + len(rows))
        facts: list[Fact] = list(zip(times, rows, strict=True))
        stamped = dict(zip(rows, times, strict=True))
        self.store.changed = memory.clock = memory.clock + len(rows)
        self.store.insert(facts)
        if self.has_gaps or len(stamped) < len(rows) or not self.rows.keys().isdisjoint(stamped.keys()):
            for fact in facts:
                self.enlist(fact)
        else:
            self.table.extend(stamped)
        self._touch(rows, bool(rows))
        self.dispatch.offer_each(facts)

    def roll_back(self, time: int, noted: list[Any]) -> None:
        if self.store.changed > time:
            self.store.roll_back(time, noted)
            self.twins.clear()
            self.store.gaps, self.store.gap_columns = {}, 0
            self.table.copies.clear()
            self._refill({})
            for stamp, row in self.store.live.values():
                self.enlist((stamp, row))
                if stamp != int(stamp):
                    self.twins.setdefault(row, {stamp: None})
            self.store.changed = time
