"""Plans the join that one seed starts: the order of its atoms, and the index by which each is found.

A first plan follows the written order and looks at no facts, so all sessions share it. A seed that then tries
many facts for each run is planned again, from the sizes in its own session. No plan changes the order of firing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from collections.abc import Set as Names
from functools import cache
from math import inf
from typing import NamedTuple

from educe.engine.codegen.crisp import is_plain_lookup
from educe.engine.production.patterns import Pattern
from educe.engine.production.ranges import Choice, Range, choices_of, ranges_of
from educe.engine.production.sizes import Sizes
from educe.engine.production.stores import FactStore
from educe.ir import program as p
from educe.ir.analysis.binding import Positions
from educe.ir.attributes import Attribute
from educe.ir.scopes import free, is_pattern

START = -1
"""The number of the seed that has no fact, and finds all older matches. A rule without atoms begins with it."""
_WORTH_ORDERING = 24
_WORTH_CHOOSING = 1 / 4
_FEW = 3
_LARGE = 200
Given = frozenset[str]
Changing = Mapping[Attribute, set[int]]
"""The fields that some action changes."""


class Access(NamedTuple):
    """How a join finds the facts for one condition."""

    number: int
    key: Positions
    range: Range | None = None
    choice: int | None = None
    """The number of a test, such as `?x in ?list`, whose values are looked up one by one."""
    partners: tuple[int, ...] = ()
    """The later atoms with which this one forms a join of its own, whose result is worth remembering."""
    transient: bool = False
    """It does without an index that is kept up to date: an atom reads a snapshot, and a negation has a witness."""

    @property
    def searches(self) -> bool:
        return self.range is not None or self.choice is not None


class JoinPlan(NamedTuple):
    atoms: tuple[Access, ...]
    negations: tuple[Access, ...]


def key_positions(atom: p.Atom, bound: Names[str]) -> Positions:
    """The cells that have a value by now. A list is left out, since building one may fail."""

    def has_value(part: p.Term) -> bool:
        if type(part) is p.Build:
            return part.name is not None and all(map(has_value, part.parts))
        return type(part) is not p.Var or part.name in bound

    return tuple([i for i, part in enumerate(atom.parts) if has_value(part)])


def binds(test: p.Condition, bound: Names[str]) -> bool:
    """Whether it is an equation that gives its pattern one value from the bound variables."""
    if type(test) is not p.Unify or any(isinstance(node, p.Choice | p.Aggregate) for node in p.walk(test)):
        return False
    return any(
        is_pattern(a) and free(b) <= bound for a, b in ((test.left, test.right), (test.right, test.left))
    )


def seed_tests(pattern: Pattern, seed: int) -> Sequence[p.Condition]:
    """For the seed of a negation: the tests by which the removed fact blocked a match."""
    return pattern.negations[seed - len(pattern.atoms)].tests if seed >= len(pattern.atoms) else ()


def tests_on(pattern: Pattern, seed: int, number: int) -> Sequence[p.Condition]:
    """Those that may narrow the facts of a condition."""
    return (
        seed_tests(pattern, number)
        if number >= len(pattern.atoms)
        else [*pattern.tests, *seed_tests(pattern, seed)]
    )


class _Ways(NamedTuple):
    """How the facts of a condition might be found, once certain variables are bound."""

    key: Positions
    ranges: list[Range]
    is_joined: bool
    """Whether some bound looks beyond the atom."""
    choices: dict[int, list[Choice]]
    """By the number of their test."""


class Planner:
    """All sessions share one, which remembers what follows from the variables that are bound."""

    def __init__(self, pattern: Pattern, seed: int, changing: Changing) -> None:
        self.pattern = pattern
        self.seed = seed
        self.changing = changing
        self._equations = [test for test in pattern.tests if type(test) is p.Unify]
        self.names = [free(atom) for atom in pattern.atoms]
        self.given = self._closed(free(pattern.conditions[seed]) if seed != START else set())
        self._ways = cache(self._find_ways)

    def _closed(self, names: Names[str], within: Names[str] | None = None) -> Given:
        """These variables, and those that equations then bind. Equations that go beyond `within` are left out."""
        bound = frozenset(names)
        tests = [test for test in self._equations if within is None or free(test) <= within]
        while more := [test for test in tests if not free(test) <= bound and binds(test, bound)]:
            bound |= free(*more)
        return bound

    def _walk(self, order: Sequence[int]) -> Iterator[tuple[int, Given]]:
        """Each atom with the variables that are bound before it."""
        bound = self.given
        for number in order:
            yield number, bound
            bound = self._closed(bound | self.names[number])

    def _order(self, choose: Callable[[list[int], Given], int]) -> list[int]:
        left, bound, order = [n for n in range(len(self.names)) if n != self.seed], self.given, []
        while left:
            lookups = (n for n in left if n >= len(self.pattern.written) and self.names[n] <= bound)
            order.append(number := next(lookups, None) or choose(left, bound))
            left.remove(number)
            bound = self._closed(bound | self.names[number])
        return order

    # The first plan

    def first_plan(self) -> JoinPlan:
        atoms = [Access(n, self._stable_key(n, bound)) for n, bound in self._walk(self._order(self._written))]
        negations = (
            Access(number, self._negated_key(number, set(negation.shared)))
            for number, negation in enumerate(self.pattern.negations, len(self.names))
        )
        return JoinPlan(tuple(atoms), tuple(negations))

    def _written(self, left: list[int], bound: Given) -> int:
        """The next atom as written, unless it would be scanned whole and others lead to it from what is bound."""
        reached = [left[0]]
        for number in reached:
            if self.names[number] & bound:
                return number
            names = self._closed(bound | self.names[number]) - bound
            reached += [n for n in left if n not in reached and self.names[n] & names]
        return left[0]

    def _stable_key(self, number: int, bound: Names[str]) -> Positions:
        """Rules share an index on the fields that never change, and test the others in the loop."""
        atom = self.pattern.conditions[number]
        key = key_positions(atom, bound)
        stable = tuple([i for i in key if i not in self.changing.get(atom.attribute, ())])
        return stable if any(type(atom.parts[i]) is not p.Const for i in stable) else key

    def _negated_key(self, number: int, shared: set[str]) -> Positions:
        """A whole row is looked up in the table, and needs no index."""
        atom = self.pattern.conditions[number]
        key = key_positions(atom, shared)
        return key if len(key) == len(atom.parts) else self._stable_key(number, shared)

    # Planning again

    def better_plan(self, plan: JoinPlan, sizes: Sizes, tried: float, repeats: bool) -> JoinPlan:
        """`tried` is the number of facts that a run of the present plan has tried on average, if it `repeats`."""

        def narrowest(left: list[int], bound: Given) -> int:
            return min(left, key=lambda number: sum(self._work(number, bound, sizes)))

        order, other = [access.number for access in plan.atoms], self._order(narrowest)
        # Another order must find all its matches to sort them, whereas the present one may be stopping early.
        if 2 * self._cost(other, sizes) < min(tried, self._cost(order, sizes)):
            order = other
        present = {access.number: access for access in plan.atoms}
        atoms = [
            self._access(present[number], bound, order[place + 1 :], sizes, tried)
            for place, (number, bound) in enumerate(self._walk(order))
        ]
        if atoms and plan.atoms[0].transient and atoms[0][:4] == plan.atoms[0][:4]:
            atoms[0] = atoms[0]._replace(transient=True) if repeats else plan.atoms[0]
        return JoinPlan(tuple(atoms), tuple(self._negated(access, sizes, tried) for access in plan.negations))

    def _find_ways(self, number: int, bound: Given) -> _Ways:
        pattern, atom = self.pattern, self.pattern.conditions[number]
        tests = tests_on(pattern, self.seed, number)
        negations = pattern.negations if number < len(pattern.atoms) else []
        ranges = ranges_of(atom, tests, bound, negations)
        joining = [test for test in tests if not free(test) <= free(atom)]
        choices = {n: found for n, test in enumerate(tests) if (found := choices_of(test, atom, bound))}
        is_joined = bool(ranges and ranges_of(atom, joining, bound, negations))
        return _Ways(key_positions(atom, bound), ranges, is_joined, choices)

    def _work(self, number: int, bound: Given, sizes: Sizes) -> tuple[float, float]:
        """How many facts one lookup tries, and how many of those match."""
        ways = self._ways(number, bound)
        size = sizes.bucket(number, ways.key)
        if size <= _WORTH_ORDERING:
            return size, size
        unions = [sizes.union(number, ways.key, each) for each in ways.choices.values()]
        most = min([size**0.5 if ways.is_joined else size, *unions])
        within_bounds, passing = sizes.shares(number)
        return min(size * within_bounds, most), min(size * passing, most)

    def _cost(self, order: Sequence[int], sizes: Sizes) -> float:
        cost, matches = 0.0, 1.0
        for number, bound in self._walk(order):
            tried, found = self._work(number, bound, sizes)
            cost += matches * (1 + tried)
            matches *= found
        return cost

    def _access(self, present: Access, bound: Given, later: list[int], sizes: Sizes, tried: float) -> Access:
        number, key, exact = present.number, present.key, self._ways(present.number, bound).key
        size = sizes.bucket(number, exact)
        if not set(key) <= set(exact) or sizes.bucket(number, key) > 4 + 2 * size:
            key = exact
        if size <= _WORTH_ORDERING:
            return Access(number, key)
        return self._search(present, bound, sizes, tried) or Access(
            number, key, partners=self._partners(number, bound, later)
        )

    def _search(self, present: Access, bound: Given, sizes: Sizes, tried: float) -> Access | None:
        """A union is made whole, and so must be smaller than what a scan tries before it stops."""
        number = present.number
        key, ranges, _, choices = self._ways(number, bound)
        most = min(tried if present.choice is None else inf, _WORTH_CHOOSING * sizes.bucket(number, key))
        unions = [(sizes.union(number, key, each), test) for test, each in choices.items()]
        if unions and min(unions)[0] <= most:
            return Access(number, key, choice=min(unions)[1])
        fitting = (
            each for each in ranges if each.reach == each.column or sizes.are_intervals(number, *each[:2])
        )
        return next((Access(number, key, each) for each in fitting), None)

    def _partners(self, number: int, bound: Given, later: list[int]) -> tuple[int, ...]:
        """The atom itself counts if tests or negations narrow it. Nothing counts if it depends on the seed."""
        names, partners = set(self.names[number]), []
        if names & bound:
            return ()
        bound = self._closed(bound | names)
        for other in later:
            given = self.names[other] & bound
            if given and given <= self._closed(names, names | self.names[other]):
                partners.append(other)
                names |= self.names[other]
            bound = self._closed(bound | self.names[other])
        narrowing = [*map(free, self.pattern.tests), *(set(each.shared) for each in self.pattern.negations)]
        return (number, *partners) if partners or any(each and each <= names for each in narrowing) else ()

    def _negated(self, access: Access, sizes: Sizes, tried: float) -> Access:
        if access.transient:
            return access
        number, shared = (
            access.number,
            frozenset(self.pattern.negations[access.number - len(self.names)].shared),
        )
        if (
            access.key != (exact := self._ways(number, shared).key)
            and sizes.bucket(number, access.key) > 2 * _FEW
        ):
            access = access._replace(key=exact)
        if sizes.bucket(number, access.key) > _WORTH_ORDERING:
            return self._search(access, shared, sizes, tried) or access
        return access


def sharing_indexes(
    plan: JoinPlan, pattern: Pattern, stores: Sequence[FactStore], changing: Changing, wakes: bool
) -> JoinPlan:
    """Spares large stores some indexes, which cost time to make and at every change.

    The seed that `wakes` a rule seldom runs, so its outermost loop needs none that is kept up to date. Nor does a
    negation that only asks whether some fact is in a certain state.
    """

    def shared(access: Access) -> Access:
        store, atom = stores[access.number], pattern.conditions[access.number]
        if len(store.live) <= _LARGE or access.key in store.indexes:
            return access
        if wakes and access is plan.atoms[0]:
            return access._replace(transient=True)
        if access.number >= len(pattern.atoms):
            negation = pattern.negations[access.number - len(pattern.atoms)]
            exists = not negation.tests and is_plain_lookup(atom, set(negation.shared))
            of_state = access.key and changing.get(atom.attribute, set()).issuperset(access.key)
            return access._replace(transient=True) if exists and of_state else access
        joined = [i for i in access.key if type(atom.parts[i]) is not p.Const]
        for key in (*store.unique, *zip(joined), tuple(joined), access.key):
            if set(key) <= set(access.key) and store.seems_unique(key):
                return access._replace(key=key)
        for key, index in store.indexes.items():
            if set(key) < set(access.key) and len(store.live) <= _FEW * len(index):
                return access._replace(key=key)
        return access

    return JoinPlan(tuple(map(shared, plan.atoms)), tuple(map(shared, plan.negations)))
