"""Structure mapping, after Gentner: the one-to-one pairing of things under which most of their relations agree."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from educe.types.values import List, Structure, Value, make_list

Pairing = dict[Value, Value]
"""From things of the source to things of the target."""

MOST_COMPARISONS = 1_000_000
_RELATION, _PROPERTY = 10, 1


def parts_of(value: Value) -> Sequence[Value]:
    return value.arguments if isinstance(value, Structure) else [*value] if isinstance(value, List) else ()


def things_in(value: Value, things: Set[Value]) -> list[Value]:
    if value in things:
        return [value]
    return list(dict.fromkeys(thing for part in parts_of(value) for thing in things_in(part, things)))


class Source(NamedTuple):
    things: Set[Value]
    alike: Mapping[str, str]
    """The target's names for relations of the source, where they differ."""

    def is_relation(self, fact: Value) -> bool:
        return len(things_in(fact, self.things)) > 1

    def weight(self, fact: Value) -> int:
        """Each relation counts, and so a relation between relations counts most. A property only breaks ties."""
        nested = sum(self.weight(part) for part in parts_of(fact) if isinstance(part, Structure))
        return nested + (_RELATION if self.is_relation(fact) else _PROPERTY)

    def carried(self, value: Value, pairing: Pairing) -> Value:
        """The same about the target."""
        if value in self.things:
            return pairing[value]
        parts = [self.carried(part, pairing) for part in parts_of(value)]
        if isinstance(value, Structure):
            return Structure(self.alike.get(value.name, value.name), tuple(parts))
        return make_list(parts) if isinstance(value, List) else value

    def pairing(self, fact: Value, other: Value, targets: Set[Value]) -> Pairing | None:
        """The pairing that turns one fact into the other, if there is one."""
        found: Pairing = {}
        pending = [(fact, other)]
        while pending:
            one, two = pending.pop()
            if one in self.things:
                if two not in targets or not _fits({one: two}, found):
                    return None
                found[one] = two
            elif len(parts_of(one)) == len(parts_of(two)):
                pending += zip(parts_of(one), parts_of(two), strict=True)
            else:
                return None
        return found if self.carried(fact, found) == other else None


def _fits(more: Pairing, pairing: Pairing) -> bool:
    return all(
        pairing[thing] == image if thing in pairing else image not in pairing.values()
        for thing, image in more.items()
    )


class Best(NamedTuple):
    pairing: Pairing
    rival: Pairing | None
    """Another that is just as good."""
    complete: bool
    """False if the search was cut short."""


class _Open(NamedTuple):
    """A fact of the source, with each way in which it can still match one of the target."""

    weight: int
    ways: list[Pairing]


def best_pairing(
    source: Source, facts: Sequence[Value], others: Sequence[Value], targets: Set[Value]
) -> Best:
    """Branch and bound. The weightiest fact that is open takes each of its matches in turn, and then none."""
    ordered = sorted(facts, key=source.weight, reverse=True)
    first = [
        _Open(source.weight(fact), [way for other in others if (way := source.pairing(fact, other, targets))])
        for fact in ordered
    ]
    best, most, rival, comparisons = Pairing(), 0, None, 0
    branches: list[Iterator[tuple[Pairing, int, list[_Open]]]] = [iter([({}, 0, first)])]
    while branches and comparisons < MOST_COMPARISONS:
        if (node := next(branches[-1], None)) is None:
            branches.pop()
            continue
        pairing, score, waiting = node
        still = []
        for weight, ways in waiting:
            comparisons += len(ways)
            ways = [way for way in ways if _fits(way, pairing)]
            if ways and ways[0].keys() <= pairing.keys():
                score += weight
            elif ways:
                still.append(_Open(weight, ways))
        if score > most:
            best, most, rival = pairing, score, None
        elif score == most and score and pairing != best:
            rival = rival or pairing
        bound = score + sum(fact.weight for fact in still)
        if still and (bound > most or bound == most and not rival):
            branches.append(_choices(pairing, score, still))
    return Best(best, rival, not branches)


def _choices(
    pairing: Pairing, score: int, waiting: list[_Open]
) -> Iterator[tuple[Pairing, int, list[_Open]]]:
    (weight, ways), *rest = waiting
    for way in ways:
        yield pairing | way, score + weight, rest
    yield pairing, score, rest
