"""Repairs, which are untested guesses at the answers that would make a condition hold or fail, and how they combine.

A list of repairs holds alternatives. An empty repair means that nothing need change.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain, combinations, islice
from typing import TypeAlias

from educe.ir.attributes import Kind
from educe.session.inputs.answers import Instance, Parts

Repair: TypeAlias = dict[Instance, tuple[Parts, ...]]
"""For each input to change, the answers that would do, best first."""

MOST_CHANGED = 16
MOST_KEPT = 8


def smallest(repairs: Iterable[Repair]) -> list[Repair]:
    distinct = {frozenset((i, answers[0]) for i, answers in repair.items()): repair for repair in repairs}
    return sorted(distinct.values(), key=len)[:MOST_KEPT]


def any_of(needs: Iterable[Iterable[Repair]]) -> list[Repair]:
    return smallest(chain.from_iterable(needs))


def all_of(needs: Iterable[list[Repair]]) -> list[Repair]:
    found: list[Repair] = [{}]
    for repairs in needs:
        merged = (_merged(one, other) for one in found for other in repairs)
        found = smallest(repair for repair in merged if repair is not None)
        if not found:
            break
    return found


def some_of(count: int, needs: Iterable[list[Repair]]) -> list[Repair]:
    if count == 1:
        return any_of(needs)
    easiest_first = sorted(filter(None, needs), key=lambda repairs: len(repairs[0]))
    return any_of(map(all_of, islice(combinations(easiest_first, count), 2 * MOST_KEPT)))


def _merged(one: Repair, other: Repair) -> Repair | None:
    both = other | one
    if len(both) > MOST_CHANGED:
        return None
    for instance in one.keys() & other.keys():
        allowed = set(other[instance])
        shared = tuple(answer for answer in one[instance] if answer in allowed)
        if not shared and instance[0].kind is not Kind.MULTI:  # its values are put right one at a time
            return None
        both[instance] = shared or one[instance]
    return both
