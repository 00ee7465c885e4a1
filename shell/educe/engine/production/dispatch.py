"""Finds the seeds that a changed fact concerns, by its constants and without trying the others."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import compress, groupby, repeat
from operator import itemgetter
from typing import NamedTuple

from educe.engine.datalog.prefilter import Prefilter
from educe.engine.production.discrimination import Remembered, by_lookups, by_range
from educe.engine.production.indexes import Fact, Index
from educe.engine.production.meter import Meter
from educe.engine.production.places import Place, Places
from educe.engine.production.routes import Group, Offered, Route
from educe.engine.production.seeds import Matching, Seed, offer_together
from educe.engine.production.sites import Site
from educe.engine.production.stores import USED
from educe.types.values import Row, Value

_MANY = 8
_MANY_FACTS = 500
_MANY_RULES = 40
_NONE = Places()


def _by_key(places: Places, unknown_fits: bool) -> Remembered[Value, list[Place]]:
    return Remembered(lambda key: places.fitting((key,) if len(places.positions) == 1 else key, unknown_fits))


class _Together(NamedTuple):
    """The negations of one rule that one fact may have blocked."""

    seeds: list[Seed]

    def offer(self, fact: Fact, time: int) -> None:
        offer_together([(seed, fact) for seed in self.seeds], time)


class _Toll(NamedTuple):
    """Counts the work of offering a fact to many seeds."""

    meter: Meter
    work: int

    def offer(self, fact: Fact, time: int) -> None:
        self.meter.work += self.work


class Routes(Remembered[Value, Route | None]):
    """For one site, by the cells of its old row and then its new row that conditions have constants for."""

    __slots__ = ("atoms", "keyed", "negated")

    def __init__(self, dispatch: Dispatch, negated: Places, atoms: Places) -> None:
        size, bare = len(negated.positions), len(negated.positions) + len(atoms.positions) == 1

        def find(key: Value) -> Route | None:
            cells = (key,) if bare else key
            return dispatch.route(negated.fitting(cells[:size], True) + atoms.fitting(cells[size:], False))

        super().__init__(find)
        self.negated, self.atoms = negated, atoms
        self.keyed = (negated.positions, atoms.positions) if negated.groups or atoms.groups else None


class Dispatch:
    """For one store of one session."""

    def __init__(self, matching: Matching, atoms: Places, negated: Places) -> None:
        self.matching = matching
        self.atoms = atoms
        self.negated = negated
        self._routes: dict[tuple[int, ...], Route] = {}
        self._seeds: dict[tuple[int, ...], list[Offered]] = {}
        self.atoms_by_key, self.negated_by_key = _by_key(atoms, False), _by_key(negated, True)
        self.added = Routes(self, _NONE, atoms)

    def routes(self, site: Site) -> Routes:
        """With a phase, they leave out the rules that some other fact of that name must wake."""

        def is_awake(place: Place) -> bool:
            guard, phase = place.pattern.guard, site.phase
            return not (guard and phase and guard[:2] == phase[:2] and guard.key != phase.key)

        def is_freed(place: Place) -> bool:
            """If a negation reads none of the changed fields, the new fact blocks all that the old one did."""
            return is_awake(place) and (site.verb == "remove" or not place.columns.isdisjoint(site.fields))

        def concerned() -> tuple[Places, Places]:
            atoms = _NONE if site.verb == "remove" else self.atoms.given(site.new, is_awake)
            return self.negated.given(site.old, is_freed), atoms

        return Routes(self, *self.matching.compiler.once((self.atoms, site), concerned))

    def seed(self, place: Place) -> Seed:
        return self.matching.seed(place.pattern, place.number)

    def guard_of(self, place: Place) -> tuple[Index, Value]:
        """A rule with no guard sleeps until each name that it matches has had a fact."""
        stores, pattern = self.matching.stores, place.pattern
        if pattern.guard and pattern.guard.number != place.number:
            return stores[pattern.guard.attribute].index(pattern.guard.positions), pattern.guard.key
        for atom in pattern.atoms:
            if not stores[atom.attribute].used:
                return stores[atom.attribute].used, None
        return USED, None

    def route(self, places: list[Place]) -> Route | None:
        """Many keys fit the same places, and then share their route."""
        identity = tuple(sorted(map(id, places)))
        if places and identity not in self._routes:
            self._routes[identity] = Route(self.matching, self._groups(places), identity)
        return self._routes.get(identity)

    def close(self) -> None:
        for route in self._routes.values():
            del route.offer
        vars(self).clear()

    def _groups(self, places: list[Place]) -> list[Group]:
        """Seeds with one guard share a group, as far as that keeps the order on each stack."""
        groups: list[Group] = []
        members: list[list[Place]] = []
        latest: dict[tuple[int, Value, bool], int] = {}
        level, earliest = -1.0, 0
        for place in sorted(places, key=itemgetter(0), reverse=True):
            index, key = self.guard_of(place)
            removed = place.is_negated
            if place.rank[0] != level:
                level, earliest = place.rank[0], 0
            if latest.get((id(index), key, removed), -1) < earliest:
                latest[id(index), key, removed] = len(groups)
                members.append([])
                groups.append(Group(index, key, removed, partial(self._woken, members[-1])))
            earliest = latest[id(index), key, removed]
            members[earliest].append(place)
        if len(groups) > _MANY:
            toll = _Toll(self.matching.meter, len(groups))
            groups.append(Group(USED, None, groups[0].removed, lambda: [toll]))
        return groups

    def _woken(self, places: list[Place]) -> list[Offered]:
        identity = tuple(map(id, places))
        if identity not in self._seeds:
            switch = by_range(places, self._each) or by_lookups(places, self.seed, self._each)
            self._seeds[identity] = [switch] if switch else self._each(places)
        return self._seeds[identity]

    def _each(self, places: list[Place]) -> list[Offered]:
        found: list[Offered] = []
        for _, group in groupby(places, itemgetter(0)):
            seeds = list(map(self.seed, group))
            found.append(_Together(seeds) if seeds[1:] else seeds[0])
        return found if len(found) <= _MANY else [*found, _Toll(self.matching.meter, 2 * len(found))]

    def offer_each(self, facts: Sequence[Fact]) -> None:
        """New facts that are each a change of their own, oldest first."""
        if not self.atoms.groups:
            return
        rows = list(map(itemgetter(1), facts))
        keys = self.atoms.keys(rows)
        if len(facts) > _MANY_FACTS and self.atoms.narrowed > _MANY_RULES:
            by_row = dict(zip(rows, facts, strict=True))
            if len(by_row) == len(facts):
                self._offer_filtered(by_row, keys)
                return
        by_key = {key: self._awake(key) for key in dict.fromkeys(keys)}
        if not any(by_key.values()):
            return
        for fact, groups in compress(zip(facts, map(by_key.get, keys), strict=True), map(by_key.get, keys)):
            for since, group in groups or ():
                if since <= fact[0]:  # a newer guard has a seed of its own
                    time = int(fact[0])
                    for seed in group.seeds or group.wake():
                        seed.offer(fact, time)

    def _awake(self, key: Value) -> list[tuple[float, Group]]:
        """Each with the stamp of the oldest fact of its guard."""
        groups = route.groups if (route := self.added[key]) else ()
        held = ((group.index.get(group.key), group) for group in groups)
        return [((each[0] if type(each) is list else each)[0], group) for each, group in held if each]

    def _offer_filtered(self, facts: dict[Row, Fact], keys: list[Value]) -> None:
        """The same, a rule at a time: the prefilter sorts the rows once, and gives each rule the few that it needs."""
        rows: dict[Value, list[Row]] = defaultdict(list)
        for row, key in zip(facts, keys, strict=True):
            rows[key].append(row)
        prefilter, offers = Prefilter(self.matching.state), list[tuple[Seed, Fact]]()
        pairs = [(place, same) for key, same in rows.items() for place in self.atoms_by_key[key]]
        for place, same in sorted(pairs, key=lambda pair: pair[0].rank, reverse=True):
            index, guard = self.guard_of(place)
            if guard in index and (passed := prefilter.narrow(same, place.row_filter)):
                offers += zip(repeat(self.seed(place)), map(facts.__getitem__, passed))
        offers.sort(key=lambda offer: offer[1][0])
        for seed, fact in offers:
            seed.stack.append((seed.source, fact, int(fact[0]), None, None))  # the filter has made the offer

    def concerned(self, gone: Sequence[Fact], come: Sequence[Fact]) -> Iterable[tuple[Place, Fact]]:
        """For a change to several facts at once."""
        for places, by_key, facts in (
            (self.negated, self.negated_by_key, gone),
            (self.atoms, self.atoms_by_key, come),
        ):
            for fact in facts if places.groups else ():
                for place in by_key[places.key_of(fact[1])]:
                    index, key = self.guard_of(place)
                    if key in index:
                        yield place, fact
