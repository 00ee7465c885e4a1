"""Writes the changes to one plain set of rows as functions with no loop over its indexes.

Most of the time of a firing goes into these.
"""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from educe.engine.codegen.unit import Code, Unit, tuple_of
from educe.engine.production.stores import SMALL
from educe.ir.analysis.binding import Positions


class Layout(NamedTuple):
    """All that the code depends on."""

    indexed: tuple[Positions, ...]
    ordered: bool
    gaps: bool
    atoms: Positions | None
    negated: Positions | None
    """These two are where the conditions of rules have constants, or None if no such condition is concerned."""


@lru_cache(maxsize=1024)
def update_code(verb: str, fields: Positions, layout: Layout) -> Code:
    """Bound to a `StorePort` and its routes, it gives the function for `add`, `remove`, or `change` of some fields."""
    writer = _Writer(layout)
    with writer.function(*{"add": ["new"], "remove": ["gone"], "change": ["gone", "new"]}[verb]) as name:
        if verb == "change":
            writer.change(fields)
        else:
            (writer.add if verb == "add" else writer.remove)()
    return writer.finish(name, "port", "routes")


class _Writer(Unit):
    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.layout = layout
        self.memory, self.store = self.hoist("port.memory"), self.hoist("port.store")
        self.rows, self.live = self.hoist("port.table.rows"), self.hoist("port.store.live")
        self.table_indexes = self.hoist("port.table.indexes")

    def add(self) -> None:
        self.emit(f"if new in {self.rows}: return False")
        self.emit(f"t = {self.memory}.clock + 1")
        with self.block("try:"):
            self.emit(f"{self.memory}.clock = {self.store}.changed = t")
            self.emit(f"come = {self.live}[t] = t, new")
            self.emit(f"if {self.layout.gaps or self.table_indexes}: port.enlist(come)")
            self.emit(f"else: {self.rows}[new] = t")
            for positions in self.layout.indexed:
                self._enter(positions)
            self._finish(False, True)
        with self.block("except BaseException:"):
            self.emit("port.journal.abandon(t - 1)")
            self.emit("raise")
        self.emit("return True")

    def remove(self) -> None:
        self._take("return")
        for positions in self.layout.indexed:
            self._leave(positions)
        self._finish(True, False)

    def change(self, fields: Positions) -> None:
        self._take("raise port.lost(old)")
        self.emit(f"come = {self.live}[t] = t, new")
        quick = f"{self.table_indexes} or {self.rows}.setdefault(new, t) is not t"
        self.emit(f"if {self.layout.gaps or quick}: port.enlist(come)")
        for positions in self.layout.indexed:
            if set(fields).isdisjoint(positions):
                self._replace(positions)
            else:
                self._leave(positions)
                self._enter(positions)
        self._finish(True, True)
        self.emit("return come")

    def _take(self, if_lost: str) -> None:
        self.emit("stamp, old = gone")
        with self.block(f"if stamp not in {self.live}:"):
            self.emit("gone = port.successor(old)")
            self.emit(f"if gone is None: {if_lost}")
            self.emit("stamp = gone[0]")
        self.emit(f"t = {self.memory}.clock = {self.store}.changed = {self.memory}.clock + 1")
        self.emit(f"del {self.live}[stamp]")
        slow = self.layout.gaps or f"{self.hoist('port.twins')} or {self.table_indexes}"
        self.emit(f"if {slow}: port.delist(gone)")
        self.emit(f"else: del {self.rows}[old]")

    def _index(self, positions: Positions) -> str:
        return self.hoist(f"port.store.index({positions})")

    def _enter(self, positions: Positions) -> None:
        self.emit(f"key = {_key('new', positions)}; bucket = {self._index(positions)}.get(key)")
        self.emit(f"if bucket is None: {self._index(positions)}[key] = [come]")
        self.emit("else: bucket.append(come)")

    def _leave(self, positions: Positions) -> None:
        index = self._index(positions)
        self.emit(f"key = {_key('old', positions)}; bucket = {index}[key]; size = len(bucket)")
        self.emit(f"if size == 1: del {index}[key], bucket[0]")
        self.emit(f"elif size <= {SMALL}: bucket.remove(gone)")
        with self.block("elif bucket[-1] is not gone:"):
            self._bury()
        self.emit(f"elif size > {SMALL + 1} and bucket[-2][0] in {self.live}: del bucket[-1]")
        with self.block("else:"):
            self.emit(f"{self.store}.bury(bucket)")
            self.emit(f"if not bucket: del {index}[key]")

    def _replace(self, positions: Positions) -> None:
        self.emit(f"bucket = {self._index(positions)}[{_key('old', positions)}]")
        self.emit("if bucket[-1] is gone: bucket[-1] = come")
        self.emit(f"elif len(bucket) <= {SMALL}: bucket.remove(gone); bucket.append(come)")
        with self.block("else:"):
            self.emit("bucket.append(come)")
            self._bury()

    def _bury(self) -> None:
        self.emit(f"{self.store}.room -= 1")

    def _finish(self, removes: bool, adds: bool) -> None:
        layout = self.layout
        if layout.ordered:
            with self.block(f"for ordered in {self.hoist('port.store.ordered.values()')}:"):
                self.emit("; ".join(["ordered.remove(gone)"] * removes + ["ordered.add(come)"] * adds))
        gone, come = tuple_of(["gone"] * removes), tuple_of(["come"] * adds)
        followed = f"{self.hoist('port.listeners')} or {self.hoist('port.sleepers')} or {self.hoist('port.followers')}"
        self.emit(f"if ({followed}) and port.tell({gone}, {come}, t): pass")
        old = [_key("old", layout.negated)] if removes and layout.negated is not None else []
        new = [_key("new", layout.atoms)] if adds and layout.atoms is not None else []
        if old or new:
            fact = "gone if removed else come" if old and new else "gone" if old else "come"
            with (
                self.block("else:"),
                self.block(f"for index, key, removed, seeds in routes[{', '.join(old + new)}]:"),
            ):
                self.open("if key in index:")
                self.open("for seed in seeds:")
                self.emit(f"offer = seed.offer; offer({fact}, t)")  # quicker than calling it as a method


def _key(row: str, positions: Positions) -> str:
    cells = [f"{row}[{i}]" for i in positions]
    return cells[0] if len(cells) == 1 else tuple_of(cells)
