"""Offers a change to the seeds that it concerns: by a loop at first, and by code of its own once that pays."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, Protocol

from educe.engine.codegen.compiler import Compiler
from educe.engine.codegen.unit import Code
from educe.engine.production.conditions import ConditionWriter, Forms
from educe.engine.production.indexes import Fact, Index
from educe.engine.production.joins import JoinPlan
from educe.engine.production.matcher import write_offer
from educe.engine.production.patterns import Pattern
from educe.engine.production.seeds import Matching, Seed
from educe.types.values import Value

_STRIDE = 16
_HOT = 500
"""The uses, in all sessions of a program, that earn a site or a route code of its own."""
_MOST_INLINED = 8
_MOST_GROUPS = 40


class Offered(Protocol):
    @property
    def offer(self) -> Callable[[Fact, int], None]: ...


class Group:
    """Seeds that are awake while a key is in the index of their guard. They are made when first needed."""

    __slots__ = ("index", "key", "make", "removed", "seeds")

    def __init__(
        self, index: Index, key: Value, removed: bool, make: Callable[[], Sequence[Offered]]
    ) -> None:
        self.index = index
        self.key = key
        self.removed = removed
        """They take the fact that went, and not the one that came."""
        self.make = make
        self.seeds: Sequence[Offered] = ()

    def wake(self) -> Sequence[Offered]:
        self.seeds = self.make()
        return self.seeds


class _Inlined(NamedTuple):
    pattern: Pattern
    number: int
    plan: JoinPlan
    forms: Forms


class Outline(NamedTuple):
    """All that the code for a group depends on."""

    guarded: bool
    removed: bool
    seeds: tuple[_Inlined | None, ...]
    """None for one that is called."""


class Heat:
    """Counts the uses of general code, to tell when special code should replace it."""

    __slots__ = ("_left", "_stride", "_total", "is_warm")

    def __init__(self, compiler: Compiler, key: Hashable) -> None:
        self._total = compiler.once((Heat, key), lambda: [0])
        self._left = self._stride = _STRIDE
        self.is_warm = False
        """It has had some use in this session. Work is counted alike, whatever other sessions have done."""

    def is_hot(self) -> bool:
        """Counts one use. After each yes it waits twice as long, since special code may soon be out of date."""
        self._left -= 1
        if self._left > 0:
            return False
        self._total[0] += self._stride
        self.is_warm = True
        if hot := self._total[0] > _HOT:
            self._stride *= 2
        self._left = self._stride
        return hot


class Route:
    """For one kind of change. The least urgent group comes first, as a stack takes them."""

    __slots__ = ("groups", "heat", "matching", "offer")

    def __init__(self, matching: Matching, groups: list[Group], key: Hashable) -> None:
        self.matching = matching
        self.groups = groups
        self.heat = Heat(matching.compiler, key)
        self.unbind()

    def unbind(self) -> None:
        self.offer: Callable[[Any, Any, int], None] = self._loop

    def _loop(self, gone: Fact, come: Fact, time: int) -> None:
        for group in self.groups:
            if group.key in group.index:
                for seed in group.seeds or group.wake():
                    offer = seed.offer  # quicker than calling it as a method
                    offer(gone if group.removed else come, time)
        if self.heat.is_hot() and (outlines := self.outlines(self.unbind)):
            compiler = self.matching.compiler
            code = compiler.once(outlines, lambda: _write(compiler, outlines))
            self.offer = code(self.matching.state, self.groups, self.unbind)

    def outlines(
        self, unbind: Callable[[], None], held: tuple[Index, Value] | None = None
    ) -> tuple[Outline, ...] | None:
        """For code that `unbind` will drop when it is out of date, and that runs only while a guard is `held`.

        A seed is inlined only if it has been offered a fact before, and so has its indexes.
        """
        if len(self.groups) > _MOST_GROUPS or self.matching.profiler:
            return None
        for group in self.groups:
            if group.key in group.index and not group.seeds:
                group.wake()
        outlines = []
        for group in self.groups:
            seeds: list[_Inlined | None] = [None] * len(group.seeds)
            for place, seed in enumerate(group.seeds if len(group.seeds) <= _MOST_INLINED else ()):
                if isinstance(seed, Seed) and seed.has_offered:
                    seed.dependents.add(unbind)
                    seeds[place] = _Inlined(seed.pattern, seed.number, seed.plan, seed.forms())
            for_good = group.key is None and None in group.index
            holds = for_good or held is not None and held[0] is group.index and held[1] == group.key
            outlines.append(Outline(not holds, group.removed, tuple(seeds)))
        return tuple(outlines)


def _write(compiler: Compiler, outlines: Sequence[Outline]) -> Code:
    writer = ConditionWriter(compiler)
    with writer.function("gone", "come", "t") as name:
        write_offers(writer, outlines)
    return writer.finish(name, "S", "groups", "unbind")


def write_offers(writer: ConditionWriter, outlines: Sequence[Outline]) -> None:
    """The code has the facts as `gone` and `come`, and is bound to the route's `groups` and to `unbind`."""
    for number, (guarded, removed, seeds) in enumerate(outlines):
        group, fact = writer.hoist(f"groups[{number}]"), "gone" if removed else "come"
        first = next(filter(None, seeds), None)
        width = len(first.pattern.conditions[first.number].parts) if first else 0
        with writer.nested():
            if guarded:
                writer.open(f"if {writer.hoist(f'{group}.key')} in {writer.hoist(f'{group}.index')}:")
            if not seeds:
                writer.emit("unbind()")
                writer.emit(f"for each in {group}.wake(): each.offer({fact}, t)")
            with writer.unpacked(fact, width):
                for place, each in enumerate(seeds):
                    seed = writer.hoist(f"{group}.seeds[{place}]")
                    if each:
                        writer.aim(each.pattern, each.plan, each.forms, seed)
                        write_offer(writer, each.number, fact)
                    else:
                        writer.emit(f"offer = {seed}.offer; offer({fact}, t)")
