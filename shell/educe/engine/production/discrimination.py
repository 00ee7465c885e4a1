"""Finds which of many seeds can take a fact by one test for them all, as a discrimination network does."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import compress
from math import floor
from typing import Any, NamedTuple

from educe.engine.codegen.unit import Code, Unit, index_key, tuple_of
from educe.engine.datalog.prefilter import Bounds
from educe.engine.production.indexes import Fact
from educe.engine.production.joins import JoinPlan
from educe.engine.production.places import Bundle, Place, Remembered
from educe.engine.production.routes import Offered
from educe.engine.production.seeds import Matching
from educe.ir import program as p
from educe.ir.analysis.binding import Positions
from educe.ir.attributes import Attribute
from educe.types.values import Row, Value

_WORTH_BOUNDING = 4
_WORTH_SHARING = 5
_MOST_SHARED = 12


class Switch(NamedTuple):
    offer: Callable[[Fact, int], None]


class _Test(NamedTuple):
    """What all sessions share of a switch."""

    code: Code
    passing: Remembered[Any, Bundle]
    """By the outcome of the test, which is None if it has no value."""


def switch_for(
    matching: Matching, places: Bundle, seeds_of: Callable[[Bundle], list[Offered]]
) -> Switch | None:
    if len(places) < _WORTH_BOUNDING:
        return None
    once = matching.compiler.once
    test = once((_by_range, places), lambda: _by_range(places))
    if (
        not test
        and len(places) >= _WORTH_SHARING
        and all(each.number < len(each.pattern.written) for each in places)
    ):
        plans = tuple([matching.seed(each.pattern, each.number).plan for each in places])
        test = once((places, plans), lambda: _by_lookups(places, plans))
    if not test:
        return None
    return Switch(test.code(matching.stores, Remembered(lambda outcome: seeds_of(test.passing[outcome]))))


def _test(unit: Unit, expression: str, passing: Callable[[Any], Iterable[Place]]) -> _Test:
    with unit.function("fact", "t") as name:
        unit.emit("row = fact[1]")
        unit.emit(f"try: outcome = {expression}")
        unit.emit("except FAILURES: outcome = None")
        unit.emit(f"for seed in {unit.hoist('seeds')}[outcome]: offer = seed.offer; offer(fact, t)")
    return _Test(unit.finish(name, "stores", "seeds"), Remembered(lambda outcome: tuple(passing(outcome))))


def _by_range(places: Bundle) -> _Test | None:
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
    return _test(unit, test, passing)


class _Lookup(NamedTuple):
    attribute: Attribute
    positions: Positions
    key: tuple[int | p.Const | None, ...]
    """Constants, and the positions of cells in the seed's fact."""


_Wanted = dict[tuple[int, int | None], Value]
"""Of the fact that a lookup finds: by a position and None, the constant there; and by a position and one in the
seed's fact, True, since the two cells are equal."""


def _first_lookup(place: Place, plan: JoinPlan) -> tuple[_Lookup | None, _Wanted]:
    """One that must find a fact, and for which the seed's own fact is enough."""
    own = place.pattern.atoms[place.number].parts
    for access in plan.atoms:
        atom = place.pattern.atoms[access.number]
        known = {
            i: part if type(part) is p.Const else own.index(part)
            for i, part in enumerate(atom.parts)
            if type(part) is p.Const or part in own
        }
        key = tuple([known.pop(i, None) for i in access.key])
        if int in map(type, key) and None not in key:
            wanted: _Wanted = {(i, each): True for i, each in known.items() if isinstance(each, int)}
            wanted |= {(i, None): each.value for i, each in known.items() if isinstance(each, p.Const)}
            return _Lookup(atom.attribute, access.key, key), wanted
    return None, {}


def _by_lookups(places: Bundle, plans: Sequence[JoinPlan]) -> _Test | None:
    """Where many seeds would begin with the same few lookups."""
    lookups = list(map(_first_lookup, places, plans))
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
    for (attribute, positions, parts), questions in asked.items():
        cells = [f"row[{part}]" if isinstance(part, int) else unit.constant(part) for part in parts]
        key, index = index_key(cells), unit.hoist(f"stores[{unit.constant(attribute)}].index({positions})")
        answers = tuple_of(
            f"{unit.constant(values)}.get(held[{i}])" if own is None else f"held[{i}] == row[{own}]"
            for (i, own), values in questions.items()
        )
        is_one = f"type(held := {index}.get({key})) is tuple and (held := held[1])"
        tests.append(f"{answers} if {is_one} else held is not None" if questions else f"{key} in {index}")
    return _test(unit, tuple_of(tests), passing)
