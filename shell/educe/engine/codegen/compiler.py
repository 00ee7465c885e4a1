"""Compiles rules and conditions when they are first needed, once for all sessions and threads."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, Protocol, TypeVar

from educe.engine.codegen.crisp import CrispWriter
from educe.engine.codegen.graded import MOST_LOOPS, GradedWriter
from educe.engine.codegen.unit import Code, tuple_of
from educe.ir import program as p
from educe.ir.analysis.binding import Modes, Positions
from educe.ir.attributes import Attribute
from educe.ir.scopes import free
from educe.types.values import Row, Value

T = TypeVar("T")
State = list[Any]
"""For each slot a `Belief`, or a table of them; then the `Context`."""
Memo = dict[Row, Any]
"""Aggregates and negations that have been worked out. Calls may share one while what they read stays as it is."""


class Claims(Protocol):
    def __call__(self, state: State, keys: Sequence[Row], memo: Memo | None = None, /) -> Iterator[Any]: ...


_GIVEN_MEMO = "{} if memo is None else memo"

_MOST_PROBES = 50_000


def _computes(*nodes: p.Reading) -> bool:
    """A recursion through these may never end, so their work is counted."""
    return any(node.invents for node in p.walk(*nodes))


class Compiler:
    def __init__(
        self,
        modes: Modes,
        scalars: set[Attribute],
        is_table: Callable[[Attribute], bool],
        lock: threading.RLock,
    ) -> None:
        self.modes = modes
        self.scalars = scalars
        """The names without arguments whose slot holds a `Belief` itself."""
        self.is_table = is_table
        self.aggregate_slots: dict[int, int] = {}
        """By the identity of a part of a rule, the slot of its running total. Only a stratum's code reads one."""
        self._lock = lock
        self._compiled: dict[Hashable, Any] = {}
        self._probes: dict[Hashable, tuple[Any, Callable[..., Any]]] = {}
        """By the identity of a node, which is kept alive so that no other object takes that identity."""

    def graded(self) -> GradedWriter:
        return GradedWriter(self.modes, self.scalars.__contains__)

    def crisp(self) -> CrispWriter:
        return CrispWriter(self.modes, self.scalars.__contains__, self.is_table)

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        compiled: T = self._compiled.get(key, self)
        if compiled is self:  # None is a result too
            with self._lock:  # scheduling extends the shared `modes`
                if key not in self._compiled:
                    self._compiled[key] = make()
                compiled = self._compiled[key]
        return compiled

    # Rules

    def _aggregate_slots_for(self, head: p.Atom) -> dict[int, int]:
        """The rule behind one running total reads no other, which might not be up to date yet."""
        behind = head.attribute.hidden and head.attribute.slot + 1 in self.aggregate_slots.values()
        return {} if behind else self.aggregate_slots

    def claims(self, rule: p.Rule, positions: Positions) -> Claims:
        """Yields the instance, the value and the strength of each match whose head has one of the keys."""
        found: Claims | None = self._compiled.get((rule, positions))
        return found or self.seeded_claims(
            (rule, positions), rule.head, [rule.head.parts[i] for i in positions], p.conjuncts(rule.condition)
        )

    def seeded_claims(
        self, key: Hashable, head: p.Atom, seed: Sequence[p.Term], parts: Sequence[p.Condition]
    ) -> Claims:
        """The same for any conditions, with keys that are matched against `seed`."""

        def make() -> Claims:
            writer, scope = self.graded(), dict[str, str]()
            arity, writer.aggregate_slots = head.attribute.arity, self._aggregate_slots_for(head)
            writer.metered = _computes(head, *parts)
            with writer.function("S", "keys", "memo=None") as name:
                writer.memoize(scope, *parts, memo=_GIVEN_MEMO)
                writer.bind_all(seed, "keys", scope)
                strength = writer.join(parts, scope, counting=head.attribute.score)
                row = [writer.pattern(part, scope) for part in head.parts]
                writer.emit(
                    f"yield {tuple_of(row[:arity])}, {row[arity] if row[arity:] else 'YES'}, {strength}"
                )
            return writer.function_of(name)

        return self.once(key, make)

    def derivation(
        self, key: Hashable, head: p.Atom, seed: Sequence[p.Term], parts: Sequence[p.Condition]
    ) -> Callable[[State], Callable[..., bool | None]]:
        """Adds to `found` each row not in `rows` that follows from a seed. True if `room` ran out."""

        def write() -> Code:
            writer, scope = self.crisp(), dict[str, str]()
            writer.aggregate_slots, writer.metered = self._aggregate_slots_for(head), _computes(head, *parts)
            with writer.function("seeds", "rows", "found", "room") as name:
                writer.memoize(scope, *parts)
                writer.bind_all(seed, "seeds", scope)
                steps = self.modes.schedule(parts, scope).steps
                # One last loop adds no more rows than a table has, so the room is checked just before it.
                loops = [i for i, step in enumerate(steps) if isinstance(step, p.Atom | p.Or | p.Member)]
                last = loops[-1] if 0 < len(loops) <= MOST_LOOPS else len(steps)
                writer.steps(steps[:last], scope)
                writer.emit("if len(found) > room: return True")
                writer.steps(steps[last:], scope)
                writer.emit(f"row = ({writer.terms(head.parts, scope)})")
                writer.emit("if row not in rows: found[row] = 0")
            return writer.finish(name, "S")

        return self.once(("derivation", key), write)

    # Probes: single conditions and terms, for queries, questions and explanations

    def _probe(
        self, kind: str, node: Any, names: tuple[str, ...], write: Callable[[GradedWriter, Any], None]
    ) -> Callable[..., Any]:
        key = kind, id(node), names
        entry = self._probes.get(key)
        if entry is None:
            with self._lock:
                writer = self.graded()
                scope = {name: writer.fresh() for name in names}
                with writer.function("S", *scope.values(), "memo=None") as function:
                    if kind != "readings":
                        writer.memoize(scope, node, memo=_GIVEN_MEMO)
                    write(writer, scope)
                if len(self._probes) > _MOST_PROBES:
                    self._probes = {}
                entry = self._probes[key] = node, writer.function_of(function)
        return entry[1]

    def strength(self, condition: p.Condition, names: tuple[str, ...]) -> Callable[..., float]:
        def write(writer: GradedWriter, scope: dict[str, str]) -> None:
            writer.emit(f"return {writer.strength(condition, scope)}")

        return self._probe("strength", condition, names, write)

    def value(self, term: p.Term, names: tuple[str, ...]) -> Callable[..., tuple[Value, float]]:
        """Gives the value and its cf, or raises one of `FAILURES`."""

        def write(writer: GradedWriter, scope: dict[str, str]) -> None:
            writer.emit("w = [1]")
            writer.emit(f"return {writer.term(term, scope)}, w[0]")

        return self._probe("value", term, names, write)

    def readings(
        self, readings: tuple[p.Reading, ...], names: tuple[str, ...]
    ) -> Callable[..., Sequence[Any]]:
        def write(writer: GradedWriter, scope: dict[str, str]) -> None:
            writer.emit(f"return {writer.readings(readings, scope)}")

        return self._probe("readings", readings, names, write)

    def solutions(
        self, condition: p.Condition, names: tuple[str, ...]
    ) -> Callable[..., Iterator[tuple[dict[str, Value], float]]]:
        """Yields the bindings and the strength of each match that has not surely failed."""

        def write(writer: GradedWriter, scope: dict[str, str]) -> None:
            writer.open("for _ in ONCE:")
            strength = writer.join(p.conjuncts(condition), scope, counting=True)
            wanted = free(condition) | set(names)
            pairs = (f"{writer.constant(name)}: {local}" for name, local in scope.items() if name in wanted)
            writer.emit(f"yield {{{', '.join(pairs)}}}, {strength}")

        return self._probe("solutions", condition, names, write)
