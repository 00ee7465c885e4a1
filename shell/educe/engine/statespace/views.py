"""Small derived relations, such as `clear` in a world of blocks, worked out afresh in each state.

While the world is small and certain, that is several times quicker than maintaining them incrementally. The
working memory derives everything else, and these too once they grow large or meet uncertainty.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from educe.engine.datalog.derivation import Derivation
from educe.engine.statespace.store import StateStore
from educe.engine.statespace.writer import StateWriter
from educe.engine.table import Table
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.types.functions import NoValue
from educe.types.values import Row

_MOST_ROWS = 200


class View:
    """One derived relation, recomputed from its rules whenever another state is loaded."""

    def __init__(self, store: StateStore, attribute: Attribute, state: list[Any]) -> None:
        self.store = store
        self.stated = store.memory.stated[attribute.slot].rows
        self.table = state[attribute.slot] = Table(attribute)
        self.computed_for: set[int] | None = None
        self.outgrown = False
        writer = StateWriter(store)
        with store.plan.initial.lock, writer.function("found") as name:
            for rule in attribute.rules:
                scope: dict[str, str] = {}
                with writer.block("for _ in ONCE:"):
                    writer.loops(p.conjuncts(rule.condition), scope)
                    writer.emit(f"found[({writer.terms(rule.head.parts, scope)})] = 0")
                    writer.emit(f"if len(found) > {_MOST_ROWS}: return")
        self.derive: Callable[[dict[Row, int]], None] = writer.finish(name, "S")(state)

    def refresh(self) -> None:
        """Raises one of `FAILURES` if the working memory must derive the relation instead."""
        if self.computed_for is self.store.loaded:
            return
        rows = dict(self.stated)
        if not self.outgrown:
            self.derive(rows)
        self.outgrown |= len(rows) > _MOST_ROWS
        if self.outgrown:
            raise NoValue("the relation is too large")
        self.table.rows.clear()
        for _, index in self.table.indexes.values():
            index.clear()  # in place, because compiled code holds it
        self.table.extend(rows)
        self.computed_for = self.store.loaded


class Views:
    """The derived relations that are worth recomputing, in the order of their strata."""

    def __init__(self, store: StateStore) -> None:
        self.state = list(store.memory.state)
        """What compiled code reads: the memory's slots, with the views in place of its derived tables."""
        self.store = store
        self._views: dict[Attribute, View] = {}
        small = sum(len(numbers.start) for numbers in store.plain.values()) <= _MOST_ROWS
        for stratum in store.plan.eager if small else ():
            if isinstance(stratum, Derivation) and self._suits(stratum):
                self._views[stratum.outputs[0]] = View(store, stratum.outputs[0], self.state)

    def _suits(self, stratum: Derivation) -> bool:
        store, attribute = self.store, stratum.outputs[0]
        if attribute not in store.varying or attribute not in store.needed or attribute in store.changing:
            return False
        if stratum.component.cyclic or not stratum.strict:
            return False
        stated = store.memory.stated[attribute.slot]
        return (
            stated.crisp and attribute.slot not in store.memory.answers and all(map(self._has, stratum.reads))
        )

    def _has(self, attribute: Attribute) -> bool:
        """Whether `state` holds it, plain and certain, in every state."""
        if attribute in self.store.varying:
            return attribute in self.store.plain or attribute in self._views
        crisp: bool = self.state[attribute.slot].crisp
        return crisp

    def under(self, attributes: Sequence[Attribute]) -> list[View] | None:
        """The views to refresh, in order, before reading these varying names. None if only the memory can tell."""
        if not all(map(self._has, attributes)):
            return None
        cone = self.store.plan.cone(attributes)
        return [view for attribute, view in self._views.items() if attribute in cone]
