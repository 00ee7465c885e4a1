"""The seeds of action rules: for each condition that a change can touch, the join that starts from it."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from educe.engine.codegen.compiler import Compiler, State
from educe.engine.production.conditions import Forms
from educe.engine.production.entries import NO_FACT, Collections, Source, Stack, Stepping, later_than, merged
from educe.engine.production.indexes import Bucket, Fact
from educe.engine.production.joins import START, Changing, JoinPlan, Planner, sharing_indexes
from educe.engine.production.matcher import join_code
from educe.engine.production.matches import Match, bindings_of, key_of, precedence
from educe.engine.production.meter import Meter, Profiler, weight_of
from educe.engine.production.patterns import Pattern
from educe.engine.production.sites import Update
from educe.engine.production.sizes import Sizes
from educe.engine.production.stores import FactStore
from educe.engine.table import Table
from educe.ir import program as p
from educe.ir.analysis.binding import Positions
from educe.ir.attributes import Attribute
from educe.types.values import UNKNOWN, Value

_CREDIT = 800
_GROWTH = 8
_TRIED_BY_A_GOOD_RUN = 12


class Replanned(Exception):
    """The join that is running has other code now, and should go on by that."""


@dataclass(eq=False, slots=True)
class Matching:
    """What the seeds of one session share."""

    compiler: Compiler
    state: State
    stores: Mapping[Attribute, FactStore]
    changing: Changing
    meter: Meter
    agenda: Any
    """Only generated code reaches through it."""
    profiler: Profiler | None = None
    unblocked: dict[tuple[Any, ...], int] = field(default_factory=dict)
    """When a removal made each match true. Nothing needs this once the stacks are empty."""
    seeds: dict[tuple[Pattern, int | None], Seed] = field(default_factory=dict)
    plans: dict[Hashable, JoinPlan] = field(default_factory=dict)
    sources: list[Source] = field(init=False)
    """By the number that their entries have."""

    def __post_init__(self) -> None:
        self.sources = [Collections(self)]

    def seed(self, pattern: Pattern, number: int | None) -> Seed:
        """Without a number, it only rechecks and fires matches."""
        if (pattern, number) not in self.seeds:
            self.seeds[pattern, number] = Seed(self, pattern, number)
        return self.seeds[pattern, number]

    def holds(self, match: Match) -> bool:
        """Whether a match has held ever since its time."""
        return bool(self.seed(match[0], None).function("recheck")(match))

    def fire(self, match: Match) -> None:
        self.seed(match[0], None).function("fire")(match)


class Seed:
    """One condition of one rule. Each of its functions is compiled when it is first needed."""

    __slots__ = (
        "_counted",
        "_functions",
        "_plan",
        "_planned",
        "act",
        "credit",
        "dependents",
        "epoch",
        "live",
        "matching",
        "number",
        "offer",
        "pattern",
        "runs",
        "source",
        "stack",
        "stores",
    )
    NEVER = math.inf

    def __init__(self, matching: Matching, pattern: Pattern, number: int | None) -> None:
        self.matching = matching
        self.pattern = pattern
        self.number = START if number is None else number
        self.stack: Stack = matching.agenda.stacks[pattern.level]
        self.stores = [matching.stores[atom.attribute] for atom in pattern.conditions]
        self.live = self.stores[self.number].live if 0 <= self.number < len(pattern.atoms) else None
        """For an atom: its entry on a stack is dead once its fact is not in here."""
        self._plan: JoinPlan | None = None
        self.credit = _CREDIT
        """Generated code takes off the facts that it tries, and calls `review` when none is left."""
        self.runs = 0
        self._counted = 0
        self._planned = 0, 0
        """The facts tried and the runs, as of the latest plan."""
        self.dependents: set[Callable[[], None]] = set()
        """To unbind the code that has its offer inlined."""
        self.unbind()
        self.source = len(matching.sources)
        matching.sources.append(self)

    def outdate(self) -> None:
        """Its code is wrong from now on, also that which is in the middle of a firing."""
        self.matching.agenda.room = 0
        self.unbind()

    def unbind(self) -> None:
        self.epoch = object()
        """Code that goes on after a pause makes sure that this is still the same."""
        while self.dependents:
            self.dependents.pop()()
        self.offer: Callable[[Fact, int], None] = self._first_offer
        self.act: Callable[[Fact, int, Match | None], Iterator[Match] | None] = self._first_act
        self._functions: dict[str, Any] = {}

    def close(self) -> None:
        self.dependents.clear()
        del self.offer, self.act, self._functions

    def function(self, purpose: str) -> Any:
        """`scan`, `recheck` or `fire`, which a run itself seldom needs."""
        if purpose not in self._functions:
            function = self._bound(purpose)
            self._functions[purpose] = self._with_gaps(function) if self._frees_gaps else function
        return self._functions[purpose]

    def _planner(self) -> Planner:
        return Planner(self.pattern, self.number, self.matching.changing)

    @property
    def plan(self) -> JoinPlan:
        """Like rules begin with the same."""
        if self._plan is None:
            pattern, matching = self.pattern, self.matching
            key = pattern.templates, pattern.anatomy.shape or pattern, self.number
            if key not in matching.plans:
                plan = matching.compiler.once(key, lambda: self._planner().first_plan())
                wakes = bool(plan.atoms and pattern.guard and pattern.guard.number == self.number)
                matching.plans[key] = sharing_indexes(plan, pattern, self.stores, matching.changing, wakes)
            self._plan = matching.plans[key]
        return self._plan

    def _bound(self, purpose: str) -> Any:
        compiler, pattern, number, plan = self.matching.compiler, self.pattern, self.number, self.plan
        forms = self.forms()
        while True:
            code = compiler.once(
                (pattern, number, purpose, forms, plan),
                lambda: join_code(compiler, purpose, pattern, number, plan, forms),  # noqa: B023
            )
            made = [len(store.indexes) for store in self.stores]
            function = code(self.matching.state, self)
            # Binding makes the indexes, and may prove a guess wrong.
            if made == [len(store.indexes) for store in self.stores] or forms == (forms := self.forms()):
                break
        for access in plan.atoms + plan.negations:
            if access.number in forms.unique:
                self.stores[access.number].unique.get(access.key, set()).add(self.outdate)
        profiler = self.matching.profiler
        return (
            profiler.timed_steps(pattern.rule, function, purpose in ("act", "scan")) if profiler else function
        )

    def forms(self) -> Forms:
        stores, plan = self.stores, self.plan
        unique = [
            each.number
            for each in plan.atoms + plan.negations
            # A snapshot always has buckets. A negation that a witness cannot decide reads the index.
            if not (each.transient and each in plan.atoms) and stores[each.number].seems_unique(each.key)
        ]
        dated = not all(stores[number].undated for number, _ in self.pattern.equated)
        return Forms(tuple([store.has_gaps for store in stores]), frozenset(unique), dated)

    @property
    def _frees_gaps(self) -> bool:
        return self.number >= len(self.pattern.atoms) and self.stores[self.number].has_gaps

    @property
    def has_offered(self) -> bool:
        return self.offer != self._first_offer

    def _first_offer(self, fact: Fact, time: int) -> None:
        self.offer = self._bound("offer")
        self.offer(fact, time)

    def _first_act(self, fact: Fact, time: int, after: Match | None) -> Iterator[Match] | None:
        if self.live is not None and fact[0] not in self.live:
            return None
        if self._frees_gaps:
            return Stepping(self.matching, self.matches(fact, time, after))
        self.act = self._bound("act")
        running: Iterator[Match] | None = self.act(fact, time, after)
        return running

    def _with_gaps(
        self, scan: Callable[[Fact, int], Iterator[Match]]
    ) -> Callable[[Fact, int], Iterator[Match]]:
        """A removed row with an unknown cell gives a join nothing to start from, so every match is tried."""
        matching, negation = self.matching, self.pattern.negations[self.number - len(self.pattern.atoms)]
        named = [
            i for i, part in enumerate(negation.atom.parts) if type(part) is not p.Var or not part.anonymous
        ]

        def freed(fact: Fact, time: int) -> Iterator[Match]:
            state, attribute = list(matching.state), negation.atom.attribute
            table = state[attribute.slot] = Table(attribute)
            table.add(fact[1])
            table.note_gaps(fact[1])
            blocks = matching.compiler.strength(negation.condition, negation.shared)
            for match in matching.seed(self.pattern, START).matches(NO_FACT, time, None):
                values = bindings_of(match, negation.shared).values()
                if blocks(state, *values) >= 0:
                    matching.unblocked[key_of(match)] = time
                    yield match

        return lambda fact, time: (freed if any(fact[1][i] is UNKNOWN for i in named) else scan)(fact, time)

    def matches(self, fact: Fact, time: int, after: Match | None) -> Iterator[Match]:
        return later_than(after, self.function("scan")(fact, time))

    # For generated code

    def update(self, number: int) -> Update:
        """For the rule's action with this number."""
        agenda = self.matching.agenda
        attribute, site = agenda.wiring.sites[self.pattern, number]
        update: Update = agenda.port(attribute).update(site)
        return update

    @staticmethod
    def start_again() -> None:
        raise Replanned

    @staticmethod
    def has_fired(match: Match, after: Match) -> bool:
        return precedence(match) <= precedence(after)

    @property
    def tried(self) -> int:
        return self._counted + _CREDIT - self.credit

    def select(self, number: int, positions: Positions, key: Value, time: int) -> Bucket | None:
        """Where an index would now cost less, the seed starts again with one."""
        if (snapshot := self.stores[number].snapshot(positions, time)) is not None:
            return snapshot.get(key)
        self._use_index(number)
        raise Replanned

    def find_witness(self, number: int, positions: Positions, key: Value) -> bool:
        store = self.stores[number]
        if positions in store.indexes:
            self._use_index(number)
        return store.find_witness(positions, key)

    def _use_index(self, number: int) -> None:
        self._plan = JoinPlan._make(
            tuple([each._replace(transient=False) if each.number == number else each for each in accesses])
            for accesses in self.plan
        )
        self.unbind()

    def newest_first(self, number: int, bucket: Bucket, below: float) -> Iterator[Fact]:
        """The last fact, of whatever age, and then those below a stamp. Often the first is enough."""
        last = bucket[-1]
        older = self.stores[number].parts(bucket, last[0] if last[0] < below else below)
        return chain((last,), chain.from_iterable(map(self.count, older)))

    def count(self, part: Bucket) -> Bucket:
        self.credit -= len(part)
        if self.credit < 0:
            self.review()
        return part

    def reduction(
        self, numbers: Sequence[int], takes_part: Callable[[Fact], bool]
    ) -> Callable[[Bucket], Bucket]:
        """Narrows a bucket to the facts that take part in a join, for as long as the join's stores do not change.

        That costs a pass over the bucket, so it waits until as many facts have been tried since the last change.
        """
        stores, live = [self.stores[number] for number in numbers], self.stores[numbers[0]].live
        version, since, kept = -1, 0, None

        def narrow(bucket: Bucket) -> Bucket:
            nonlocal version, since, kept
            latest = 0
            for store in stores:
                if store.changed > latest:
                    latest = store.changed
            if latest != version:
                version, since, kept = latest, self.tried, None
            if kept is None:
                if self.tried - since < len(bucket):
                    return bucket
                kept = [fact for fact in bucket if fact[0] in live and takes_part(fact)]
            return kept

        return narrow

    def review(self) -> None:
        """Check the limits, and plan the join again each time that its work has grown by `_GROWTH`."""
        meter, tried = self.matching.meter, self.tried
        weight = self.matching.compiler.once(
            (self.pattern, weight_of), lambda: weight_of(*self.pattern.all_tests)
        )
        meter.work += (tried - self._counted) * weight
        for store in set(self.stores):
            store.charge(tried - self._counted)
        self._counted, self.credit = tried, _CREDIT
        meter.check(self.pattern.rule)
        before, runs = self._planned
        # Planning and new indexes cost about as much as a few passes over the facts.
        if tried >= _GROWTH * before and tried > 4 * max([len(each.live) for each in self.stores], default=0):
            self._planned = tried, self.runs
            average = (tried - before) / max(1, self.runs - runs)
            if average > _TRIED_BY_A_GOOD_RUN:
                present = self.plan
                sizes = Sizes(self.matching.compiler, self.matching.state, self.pattern, self.stores)
                planner = self.matching.compiler.once((Planner, self.pattern, self.number), self._planner)
                plan = planner.better_plan(present, sizes, average, self.runs > 1)
                if plan != present:
                    self._plan = plan
                    self.unbind()
                    raise Replanned


def offer_together(offers: Sequence[tuple[Seed, Fact]], time: int) -> None:
    """To seeds of one rule."""
    stack = offers[0][0].stack
    size = len(stack)
    for seed, fact in offers:
        seed.offer(fact, time)
    if len(stack) > size + 1:
        stack[size:] = [merged(offers[0][0].matching.sources, stack[size:])]
