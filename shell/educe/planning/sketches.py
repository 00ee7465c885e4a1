"""Small derived relations, such as `clear` in a world of blocks, worked out afresh in each state.

While the world is small and certain, that is several times quicker than revising them in the model. The
model remains the way for everything else, and for a state in which this way fails.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from educe.engine.datalog.derivation import Derivation
from educe.engine.table import Table
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.planning.store import Store
from educe.planning.writer import Writer
from educe.types.functions import NoValue
from educe.types.values import Row

_MOST_ROWS = 200


class Sketch:
    def __init__(self, store: Store, attribute: Attribute, state: list[Any]) -> None:
        self.store = store
        self.stated = store.memory.stated[attribute.slot].rows
        self.table = state[attribute.slot] = Table(attribute)
        self.drawn: set[int] | None = None
        self.outgrown = False
        writer = Writer(store)
        with store.plan.initial.lock, writer.function("found") as name:
            for rule in attribute.rules:
                scope: dict[str, str] = {}
                with writer.block("for _ in ONCE:"):
                    writer.loops(p.conjuncts(rule.condition), scope)
                    writer.emit(f"found[({writer.terms(rule.head.parts, scope)})] = 0")
                    writer.emit(f"if len(found) > {_MOST_ROWS}: return")
        self.derive: Callable[[dict[Row, int]], None] = writer.finish(name, "S")(state)

    def draw(self) -> None:
        """Raises one of `FAILURES` if the model must take over."""
        if self.drawn is self.store.loaded:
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
        self.drawn = self.store.loaded


class Sketches:
    def __init__(self, store: Store) -> None:
        self.state = list(store.memory.state)
        """The model's, with the sketches in place of its derived tables."""
        self.store = store
        self._sketches: dict[Attribute, Sketch] = {}
        small = sum(len(numbers.start) for numbers in store.plain.values()) <= _MOST_ROWS
        for step in store.plan.eager if small else ():
            if isinstance(step, Derivation) and self._suits(step):
                self._sketches[step.outputs[0]] = Sketch(store, step.outputs[0], self.state)

    def _suits(self, step: Derivation) -> bool:
        store, attribute = self.store, step.outputs[0]
        if attribute not in store.varying or attribute not in store.needed or attribute in store.changing:
            return False
        if step.component.cyclic or not step.strict:
            return False
        stated = store.memory.stated[attribute.slot]
        return stated.crisp and attribute.slot not in store.memory.answers and all(map(self._has, step.reads))

    def _has(self, attribute: Attribute) -> bool:
        """Whether `state` holds it, plain and certain, in every state."""
        if attribute in self.store.varying:
            return attribute in self.store.plain or attribute in self._sketches
        crisp: bool = self.state[attribute.slot].crisp
        return crisp

    def under(self, attributes: Sequence[Attribute]) -> list[Sketch] | None:
        """Those to draw, in order, before reading these varying names. None if they are not enough."""
        if not all(map(self._has, attributes)):
            return None
        cone = self.store.plan.cone(attributes)
        return [sketch for attribute, sketch in self._sketches.items() if attribute in cone]
