"""Writes the common changes to a plain set of rows as one call each, with no loop over its indexes.

Nearly all the time of a firing goes into these changes.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from educe.engine.codegen.unit import Unit, tuple_of
from educe.engine.table import grown, leave
from educe.ir.analysis.binding import Positions
from educe.types.values import Row


class Layout(NamedTuple):
    """All that the code depends on."""

    indexed: tuple[Positions, ...]
    dispatched: Positions | None
    """Where the seeds of action rules have constants; None if there are no seeds."""


Shortcuts = tuple[Callable[[Row], bool], Callable[[Row], bool], Callable[[Row, Row], Row]]


@lru_cache(maxsize=1024)
def shortcuts(layout: Layout) -> Callable[..., Shortcuts]:
    """Takes a port, and gives its `add`, `remove` and `change`."""
    writer = _Writer(layout)
    with writer.function("row") as add:
        writer.unless_outdated("add(row)")
        writer.put_in("row", "return False")
        writer.emit("return True")
    with writer.function("row") as remove:
        writer.unless_outdated("remove(row)")
        writer.emit(f"if {writer.rows}.pop(row, None) is None: return False")
        writer.take_out("row")
        writer.emit("return True")
    with writer.function("old", "new") as change:
        writer.unless_outdated("change(old, new)")
        writer.emit(f"if {writer.rows}.pop(old, None) is None: raise port.lost(old)")
        writer.take_out("old")
        writer.put_in("new", "return new")
        writer.emit("return new")
    return writer.finish(tuple_of([add, remove, change]), "port")


class _Writer(Unit):
    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.layout = layout
        self.rows = self.hoist("port.rows")
        self.memory = self.hoist("port.memory")

    def unless_outdated(self, call: str) -> None:
        listeners, indexes = self.hoist("port.listeners"), self.hoist("port.table.indexes")
        self.emit(
            f"if {listeners} or len({indexes}) != {len(self.layout.indexed)}: return port.adapt().{call}"
        )

    def _bucket_of(self, row: str, positions: Positions) -> str:
        """Sets `key` and `bucket`, and gives the index."""
        index = self.hoist(f"port.table.index({positions})")
        self.emit(f"key = {_key(row, positions)}; bucket = {index}.get(key)")
        return index

    def put_in(self, row: str, if_there: str) -> None:
        self.emit(f"time = {self.memory}.clock + 1")
        self.emit(f"if {self.rows}.setdefault({row}, time) is not time: {if_there}")
        self.emit(f"{self.memory}.clock = time")
        for positions in self.layout.indexed:
            index = self._bucket_of(row, positions)
            self.emit(f"if bucket is None: {index}[key] = ({row},)")
            self.emit(f"elif type(bucket) is dict: bucket[{row}] = None")
            self.emit(f"else: {index}[key] = {self.constant(grown)}(bucket, {row})")
        if self.layout.dispatched is not None:
            seeds = "port.watch.seeds.by_key"
            if self.layout.dispatched:
                seeds = f"{self.hoist(seeds)}[{_key(row, self.layout.dispatched)}]"
            else:
                seeds = self.hoist(f"{seeds}[()]")
            with self.block(f"for seed in {seeds}:"):
                self.emit(f"if matches := seed.start({row}, time): seed.stack.append(matches)")

    def take_out(self, row: str) -> None:
        self.emit(f"{self.memory}.last_removal = {self.memory}.clock")
        for positions in self.layout.indexed:
            index = self._bucket_of(row, positions)
            self.emit(f"if len(bucket) == 1: del {index}[key]")
            self.emit(f"elif type(bucket) is dict: del bucket[{row}]")
            self.emit(f"else: {self.constant(leave)}({index}, key, {row})")


def _key(row: str, positions: Positions) -> str:
    cells = [f"{row}[{i}]" for i in positions]
    return cells[0] if len(cells) == 1 else tuple_of(cells)
