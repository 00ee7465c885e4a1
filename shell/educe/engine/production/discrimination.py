"""Finds which of many seeds can take a fact by one test for them all, as a discrimination network does."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import compress
from math import floor
from typing import Any, NamedTuple, TypeVar

from educe.engine.codegen.unit import Unit, index_key, tuple_of
from educe.engine.datalog.prefilter import Bounds
from educe.engine.production.indexes import Fact
from educe.engine.production.places import Place
from educe.engine.production.routes import Offered
from educe.engine.production.seeds import Seed
from educe.engine.production.stores import FactStore
from educe.ir import program as p
from educe.ir.analysis.binding import Positions
from educe.types.values import Row, Value

Key = TypeVar("Key")
Found = TypeVar("Found")
SeedsOf = Callable[[list[Place]], list[Offered]]
_MOST_REMEMBERED = 50_000
_WORTH_BOUNDING = 4
_WORTH_SHARING = 5
_MOST_SHARED = 12


class Remembered(dict[Key, Found]):
    """Finds what it lacks. A subscript is quicker than a call to a cached function."""

    __slots__ = ("find",)

    def __init__(self, find: Callable[[Key], Found]) -> None:
        self.find = find

    def __missing__(self, key: Key) -> Found:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        found = self[key] = self.find(key)
        return found


class Switch(NamedTuple):
    offer: Callable[[Fact, int], None]


def _switch(unit: Unit, test: str, passing: Callable[[Any], Iterable[Place]], seeds_of: SeedsOf) -> Switch:
    """`passing` gives the places for an outcome of the test of `row`, which is None if the test has no value."""
    seeds = unit.constant(Remembered(lambda outcome: seeds_of(list(passing(outcome)))))
    with unit.function("fact", "t") as name:
        unit.emit("row = fact[1]")
        unit.emit(f"try: outcome = {test}")
        unit.emit("except FAILURES: outcome = None")
        unit.emit(f"for seed in {seeds}[outcome]: offer = seed.offer; offer(fact, t)")
    return Switch(unit.function_of(name))


def by_range(places: list[Place], seeds_of: SeedsOf) -> Switch | None:
    """Where many rules bound one column by numbers."""
    filters = [place.row_filter.bounds for place in places]
    columns = [each.column for each in filters if each]
    if not columns or columns.count(column := max(set(columns), key=columns.count)) < _WORTH_BOUNDING:
        return None
    bounds = [each if each and each.column == column else Bounds(column, None, None) for each in filters]
    # A span leaves out its upper end, which must therefore lie above the bound.
    spans = [(low, None if high is None else floor(high) + 1) for _, low, high in bounds]
    ends = sorted({end for span in spans for end in span if end is not None})
    numbers = {end: number for number, end in enumerate(ends, 1)}
    reach = [range(numbers.get(low, 0), numbers.get(high, len(ends) + 1)) for low, high in spans]

    def passing(reached: int | None) -> Iterable[Place]:
        """The value has reached so many ends."""
        return compress(places, [reached is None or reached in each for each in reach])

    unit = Unit()
    test = f"{unit.constant(bisect_right)}({unit.constant(ends)}, row[{column}])"
    return _switch(unit, test, passing, seeds_of)


class _Lookup(NamedTuple):
    store: FactStore
    positions: Positions
    key: tuple[int | p.Const | None, ...]
    """Constants, and the positions of cells in the seed's fact."""


_Wanted = dict[tuple[int, int | None], Value]
"""Of the fact that a lookup finds: by a position and None, the constant there; and by a position and one in the
seed's fact, True, since the two cells are equal."""


def _first_lookup(seed: Seed) -> tuple[_Lookup | None, _Wanted]:
    """One that must find a fact, and for which the seed's own fact is enough."""
    own = seed.pattern.atoms[seed.number].parts
    for access in seed.plan.atoms:
        known = {
            i: part if type(part) is p.Const else own.index(part)
            for i, part in enumerate(seed.pattern.atoms[access.number].parts)
            if type(part) is p.Const or part in own
        }
        key = tuple([known.pop(i, None) for i in access.key])
        if int in map(type, key) and None not in key:
            wanted: _Wanted = {(i, each): True for i, each in known.items() if isinstance(each, int)}
            wanted |= {(i, None): each.value for i, each in known.items() if isinstance(each, p.Const)}
            return _Lookup(seed.stores[access.number], access.key, key), wanted
    return None, {}


def by_lookups(places: list[Place], seed_of: Callable[[Place], Seed], seeds_of: SeedsOf) -> Switch | None:
    """Where many seeds would begin with the same few lookups."""
    if len(places) < _WORTH_SHARING or any(each.number >= len(each.pattern.written) for each in places):
        return None
    lookups = [_first_lookup(seed_of(place)) for place in places]
    asked: dict[_Lookup, dict[tuple[int, int | None], dict[Value, Value]]] = {}
    for lookup, wanted in lookups:
        questions = asked.setdefault(lookup, defaultdict(dict)) if lookup else {}
        for question, value in wanted.items():
            questions[question][value] = value
    if not 0 < len(asked) <= min(2 * len(places) // 3, _MOST_SHARED):
        return None

    def passing(outcome: tuple[bool | Row, ...]) -> Iterable[Place]:
        """Each lookup gives whether there is a fact or, where a unique index has one, what is asked of it."""
        found = dict(zip(asked, outcome, strict=True))
        for place, (lookup, wanted) in zip(places, lookups, strict=True):
            answers = found[lookup] if lookup else True
            if lookup and isinstance(answers, tuple):
                answers = wanted.items() <= set(zip(asked[lookup], answers, strict=True))
            if answers:
                yield place

    unit, tests = Unit(), []
    for (store, positions, parts), questions in asked.items():
        cells = [f"row[{part}]" if isinstance(part, int) else unit.constant(part) for part in parts]
        key, index = index_key(cells), unit.constant(store.index(positions))
        answers = tuple_of(
            f"{unit.constant(values)}.get(held[{i}])" if own is None else f"held[{i}] == row[{own}]"
            for (i, own), values in questions.items()
        )
        is_one = f"type(held := {index}.get({key})) is tuple and (held := held[1])"
        tests.append(f"{answers} if {is_one} else held is not None" if questions else f"{key} in {index}")
    return _switch(unit, tuple_of(tests), passing, seeds_of)
