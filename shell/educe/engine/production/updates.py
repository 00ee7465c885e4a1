"""Writes the changes to one plain set of rows as functions with no loop over its indexes.

Most of the time of a firing goes into these.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from educe.engine.codegen.compiler import Compiler
from educe.engine.codegen.unit import Code, Unit, index_key, tuple_of
from educe.engine.production.conditions import ConditionWriter
from educe.engine.production.indexes import SMALL, Order
from educe.engine.production.routes import Outline, write_offers
from educe.ir.analysis.binding import Positions


class Layout(NamedTuple):
    """All that the code for a change depends on, but for the seeds that it inlines."""

    verb: str
    fields: Positions
    width: int
    indexed: tuple[tuple[Positions, bool], ...]
    """Each with whether it is unique."""
    ordered: tuple[Order, ...]
    undated: Positions
    gaps: bool
    followed: bool
    keyed: tuple[Positions, Positions] | None
    """The cells of the old row and of the new one that choose its route, or None if it concerns no condition."""
    phased: bool
    """Its routes are right only while a guard holds."""


@lru_cache(maxsize=1024)
def update_code(layout: Layout) -> Code:
    """Bound to a `StorePort` and a `SiteUpdate`, it gives the function of the update."""
    unit = Unit()
    return unit.finish(_Writer(unit, layout).function(), "port", "update")


def inlining_code(compiler: Compiler, layout: Layout, outlines: Sequence[Outline]) -> Code:
    """The same for a site that has one route. It is also bound to what `write_offers` needs."""
    writer = ConditionWriter(compiler)
    return writer.finish(
        _Writer(writer, layout).function(outlines), "port", "update", "S", "groups", "unbind"
    )


class _Writer:
    def __init__(self, unit: Unit, layout: Layout) -> None:
        self.unit, self.layout = unit, layout
        self.emit, self.hoist, self.block = unit.emit, unit.hoist, unit.block
        self.removes, self.adds = layout.verb != "add", layout.verb != "remove"
        self.old = [f"c{i}" for i in range(layout.width)]
        self.new = [f"n{i}" if i in layout.fields else cell for i, cell in enumerate(self.old)]
        """These two name the cells."""
        self.memory, self.store = self.hoist("port.memory"), self.hoist("port.store")
        self.rows, self.live = self.hoist("port.table.rows"), self.hoist("port.store.live")
        self.table_indexes = self.hoist("port.table.indexes")

    def function(self, outlines: Sequence[Outline] = ()) -> str:
        parameters = ["gone", *(self.new[i] for i in self.layout.fields)] if self.removes else ["new"]
        with self.unit.function(*parameters) as name:
            if self.removes:
                self._take()
                self._index_and_offer(outlines)
                self.emit("return come" if self.adds else "return")
                return name
            self.emit(f"t = {self.memory}.clock + 1; {tuple_of(self.new)} = new")
            with self.block("try:"):
                self.emit(f"if {self.rows}.setdefault(new, t) is not t: return False")
                self.emit(f"{self.memory}.clock = {self.store}.changed = t")
                self.emit(f"come = {self.live}[t] = t, new")
                self.emit(
                    f"if {self.layout.gaps or self.table_indexes}: del {self.rows}[new]; port.enlist(come)"
                )
                self._index_and_offer(outlines)
            with self.block("except BaseException:"):
                self.emit(f"{self.store}.changed = max({self.store}.changed, t); port.journal.abandon(t - 1)")
                self.emit("raise")
            self.emit("return True")
        return name

    def _take(self) -> None:
        self.emit(f"stamp, old = gone; {tuple_of(self.old)} = old")
        self.emit(f"t = {self.store}.changed = {self.memory}.clock + 1")
        self.emit(f"try: del {self.live}[stamp]")
        with self.block("except KeyError:"):
            self.emit("gone = port.successor(old)")
            lost = "raise port.lost(old) from None" if self.adds else "return"
            self.emit(f"if gone is None: {self.store}.changed = t - 1; {lost}")
            self.emit(f"del {self.live}[gone[0]]")
        self.emit(f"{self.memory}.clock = t")
        slow = self.layout.gaps or f"{self.hoist('port.twins')} or {self.table_indexes}"
        self.emit(f"if {slow}: port.delist(gone)")
        self.emit(f"else: del {self.rows}[old]")
        if self.adds:
            self.emit(f"new = {tuple_of(self.new)}")
            self.emit(f"come = {self.live}[t] = t, new")
            slow = self.layout.gaps or f"{self.table_indexes} or {self.rows}.setdefault(new, t) is not t"
            self.emit(f"if {slow}: port.enlist(come)")

    def _index_and_offer(self, outlines: Sequence[Outline]) -> None:
        for positions, unique in self.layout.indexed:
            index = self.hoist(f"port.store.index({positions})")
            old, new = (index_key([row[i] for i in positions]) for row in (self.old, self.new))
            if self.removes and self.adds and old == new:
                self._replace(f"{index}[{old}]", unique)
                continue
            if self.removes:
                self._leave(index, old, unique)
            if self.adds and unique:
                widen = f"{self.store}.widen({positions}, [come])"
                self.emit(f"if {index}.setdefault({new}, come) is not come: {widen}")
            elif self.adds:
                self.emit(f"if bucket := {index}.get({new}): bucket.append(come)")
                self.emit(f"else: {index}[{new}] = [come]")
        for key in self.layout.ordered:
            ordered = self.hoist(f"port.store.ordered[{key}]")
            self.emit(
                "; ".join([f"{ordered}.remove(gone)"] * self.removes + [f"{ordered}.add(come)"] * self.adds)
            )
        given = [i for i in self.layout.undated if not self.removes or i in self.layout.fields]
        if given:
            dated = " or ".join(f"type({self.new[i]}) in TEMPORAL" for i in given)
            self.emit(f"if {dated}: {self.store}.look_for_dates([come])")
        self._offer(outlines)

    def _leave(self, index: str, key: str, unique: bool) -> None:
        if unique:
            self.emit(f"del {index}[{key}]")
            return
        self.emit(f"bucket = {index}[{key}]")
        with self.block("if bucket[-1] is gone:"):
            self.emit("del bucket[-1]")
            self.emit(f"if not bucket: del {index}[{key}]")
            self.emit(f"elif bucket[-1][0] not in {self.live}: {self.store}.trim({index}, {key})")
        self.emit(f"elif len(bucket) <= {SMALL}: bucket.remove(gone)")
        self.emit(f"else: {self.store}.room -= 1")

    def _replace(self, place: str, unique: bool) -> None:
        if unique:
            self.emit(f"{place} = come")
            return
        self.emit(f"bucket = {place}")
        self.emit(f"if len(bucket) <= {SMALL}: bucket.remove(gone); bucket.append(come)")
        self.emit("elif bucket[-1] is gone: bucket[-1] = come")
        self.emit(f"else: bucket.append(come); {self.store}.room -= 1")

    def _offer(self, outlines: Sequence[Outline]) -> None:
        layout, unit = self.layout, self.unit
        change = f"{tuple_of(['gone'] * self.removes)}, {tuple_of(['come'] * self.adds)}, t"
        concerned = ["listeners", *["sleepers", "followers"] * layout.followed]
        self.emit(
            f"if ({' or '.join(self.hoist(f'port.{each}') for each in concerned)}) and port.tell({change}): pass"
        )
        # The change itself may have outdated the inlined seeds, as by widening an index.
        doubts = [f"update.epoch is not {self.hoist('update.epoch')}"] if outlines else []
        if layout.phased:
            doubts.append(f"{self.hoist('update.phase[1]')} not in {self.hoist('update.phase[0]')}")
        if doubts:
            self.emit(f"elif {' or '.join(doubts)}: port.offer({change})")
        if isinstance(unit, ConditionWriter):
            unit.cells |= {"gone": self.old, "come": self.new}
            with self.block("else:"):
                write_offers(unit, outlines)
        elif layout.keyed:
            cells = [
                f"{self.hoist(f'update.concerned.{side}.constants[{i}]')}.get({row[i]})"
                for side, row, positions in zip(
                    ("negated", "atoms"), (self.old, self.new), layout.keyed, strict=True
                )
                for i in positions
            ]
            key = index_key(cells)
            route = f"{self.hoist('update.routes')}[{key}]" if cells else self.hoist("update.routes[()]")
            self.emit(f"elif route := {route}:")
            facts = f"{'gone' if self.removes else None}, {'come' if self.adds else None}"
            self.emit(f" offer = route.offer; offer({facts}, t)")
