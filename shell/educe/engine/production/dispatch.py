"""Finds the seeds that a changed fact concerns, by its constants and without trying the others."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import compress, groupby, repeat
from operator import itemgetter
from typing import NamedTuple

from educe.engine.datalog.prefilter import Prefilter
from educe.engine.production.discrimination import switch_for
from educe.engine.production.indexes import Fact, Index
from educe.engine.production.meter import Meter
from educe.engine.production.places import Bundle, Concerned, Place, Readers, Remembered, rank_of
from educe.engine.production.routes import Group, Offered, Route
from educe.engine.production.seeds import Matching, Seed, offer_together
from educe.engine.production.sites import ADD, REMOVE
from educe.engine.production.stores import USED
from educe.types.values import Row, Value

_MANY = 8
_MANY_FACTS = 500
_MANY_RULES = 40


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


class Dispatch:
    """For one store of one session."""

    def __init__(self, matching: Matching, readers: Readers) -> None:
        self.matching = matching
        self.readers = readers
        self._routes: dict[Bundle, Route] = {}
        self._seeds: dict[Bundle, list[Offered]] = {}

    def routes(self, concerned: Concerned) -> Remembered[Value, Route | None]:
        return Remembered(lambda key: self._route(concerned[key]))

    def seed(self, place: Place) -> Seed:
        return self.matching.seed(place.pattern, place.number)

    def guard_of(self, place: Place) -> tuple[Index, Value]:
        """A rule with no guard sleeps until each name that it matches has had a fact."""
        stores, pattern = self.matching.stores, place.pattern
        if (guard := pattern.guard) and guard.number != place.number:
            return stores[guard.attribute].index(guard.positions), guard.key
        for atom in pattern.atoms:
            if not stores[atom.attribute].used:
                return stores[atom.attribute].used, None
        return USED, None

    def _route(self, places: Bundle) -> Route | None:
        """Many keys fit the same places, and then share their route."""
        if places and places not in self._routes:
            self._routes[places] = Route(self.matching, self._groups(places), places)
        return self._routes.get(places)

    def close(self) -> None:
        for route in self._routes.values():
            del route.offer
        vars(self).clear()

    def _groups(self, places: Bundle) -> list[Group]:
        """Seeds with one guard share a group, as far as that keeps the order on each stack."""
        groups: list[Group] = []
        members: list[list[Place]] = []
        latest: dict[tuple[int, Value, bool], int] = {}
        level, earliest = -1, 0
        for place in places:
            index, key = self.guard_of(place)
            removed = place.is_negated
            if place.pattern.level != level:
                level, earliest = place.pattern.level, 0
            number = latest.get(kind := (id(index), key, removed), -1)
            if number < earliest:
                number = latest[kind] = len(groups)
                members.append([])
                groups.append(Group(index, key, removed, partial(self._woken, members[-1])))
            members[earliest := number].append(place)
        if len(groups) > _MANY:
            toll = _Toll(self.matching.meter, len(groups))
            groups.append(Group(USED, None, groups[0].removed, lambda: [toll]))
        return groups

    def _woken(self, members: list[Place]) -> list[Offered]:
        if (places := tuple(members)) not in self._seeds:
            switch = switch_for(self.matching, places, self._each)
            self._seeds[places] = [switch] if switch else self._each(places)
        return self._seeds[places]

    def _each(self, places: Bundle) -> list[Offered]:
        found: list[Offered]
        if places and places[0].is_negated:
            alike = (list(map(self.seed, same)) for _, same in groupby(places, rank_of))
            found = [_Together(seeds) if seeds[1:] else seeds[0] for seeds in alike]
        else:
            found = [*map(self.seed, places)]
        return found if len(found) <= _MANY else [*found, _Toll(self.matching.meter, 2 * len(found))]

    def offer_each(self, facts: Sequence[Fact]) -> None:
        """New facts that are each a change of their own, oldest first."""
        added = self.readers.at[ADD]
        if not added.keyed:
            return
        rows = list(map(itemgetter(1), facts))
        keys = added.atoms.keys(rows)
        if len(facts) > _MANY_FACTS and added.atoms.narrowed > _MANY_RULES:
            by_row = dict(zip(rows, facts, strict=True))
            if len(by_row) == len(facts):
                self._offer_filtered(by_row, keys)
                return
        by_key = {key: self._awake(added[key]) for key in dict.fromkeys(keys)}
        if not any(by_key.values()):
            return
        for fact, groups in compress(zip(facts, map(by_key.get, keys), strict=True), map(by_key.get, keys)):
            for since, group in groups or ():
                if since <= fact[0]:  # a newer guard has a seed of its own
                    time = int(fact[0])
                    for seed in group.seeds or group.wake():
                        seed.offer(fact, time)

    def _awake(self, places: Bundle) -> list[tuple[float, Group]]:
        """Each with the stamp of the oldest fact of its guard."""
        groups = route.groups if (route := self._route(places)) else ()
        held = ((group.index.get(group.key), group) for group in groups)
        return [((each[0] if type(each) is list else each)[0], group) for each, group in held if each]

    def _offer_filtered(self, facts: dict[Row, Fact], keys: list[Value]) -> None:
        """The same, a rule at a time: the prefilter sorts the rows once, and gives each rule the few that it needs."""
        rows: dict[Value, list[Row]] = defaultdict(list)
        for row, key in zip(facts, keys, strict=True):
            rows[key].append(row)
        prefilter, offers = Prefilter(self.matching.state), list[tuple[Seed, Fact]]()
        pairs = [(place, same) for key, same in rows.items() for place in self.readers.at[ADD][key]]
        for place, same in sorted(pairs, key=lambda pair: pair[0].rank, reverse=True):
            index, guard = self.guard_of(place)
            if guard in index and (passed := prefilter.narrow(same, place.row_filter)):
                offers += zip(repeat(self.seed(place)), map(facts.__getitem__, passed))
        offers.sort(key=lambda offer: offer[1][0])
        for seed, fact in offers:
            seed.stack.append((seed.source, fact, int(fact[0]), None, None))  # the filter has made the offer

    def concerned(self, gone: Sequence[Fact], come: Sequence[Fact]) -> Iterable[tuple[Place, Fact]]:
        """For a change to several facts at once."""
        for site, facts in (REMOVE, gone), (ADD, come):
            if facts and (by_key := self.readers.at[site]).keyed:
                places = by_key.atoms if site is ADD else by_key.negated
                for number, key in enumerate(places.keys([fact[1] for fact in facts])):
                    for place in by_key[key]:
                        index, guard = self.guard_of(place)
                        if guard in index:
                            yield place, facts[number]
