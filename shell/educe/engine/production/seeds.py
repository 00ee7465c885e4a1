"""What waits on the agenda's stacks: for each change and each condition that it touched, a join to be run."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from heapq import merge
from itertools import chain, dropwhile, groupby
from typing import Any

from educe.engine.codegen.compiler import Compiler, State
from educe.engine.production.joins import START, JoinPlan, Planner, sharing_indexes
from educe.engine.production.matcher import join_code
from educe.engine.production.matches import Match, bindings_of, key_of, precedence
from educe.engine.production.meter import Meter, Profiler
from educe.engine.production.patterns import Pattern
from educe.engine.production.stores import Bucket, Fact, FactStore
from educe.engine.table import Table
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.scopes import free
from educe.types.values import UNKNOWN

Entry = Any
"""A tuple of a source, a fact and a time. Once the source has started it is a list: its iterator, that tuple, and
the latest of its matches that has fired. An iterator that an exception has ended is made again from those."""
Stack = list[Entry]
NO_FACT: Fact = (0, ())
_CREDIT = 2000
_GROWTH = 8
_TRIED_BY_A_GOOD_RUN = 12


class Replanned(Exception):
    """The join that is running has a better plan now, and should go on by that."""


@dataclass(eq=False, slots=True)
class Matching:
    """What the seeds of one session share."""

    compiler: Compiler
    state: State
    stores: Mapping[Attribute, FactStore]
    changing: Mapping[Attribute, Collection[int]]
    meter: Meter
    profiler: Profiler | None = None
    unblocked: dict[tuple[Any, ...], int] = field(default_factory=dict)
    """When a removal made each match true. Nothing needs this once the stacks are empty."""
    seeds: dict[tuple[Pattern, int | None], Seed] = field(default_factory=dict)

    def seed(self, pattern: Pattern, number: int | None, stack: Stack) -> Seed:
        """Without a number, it only rechecks matches."""
        if (pattern, number) not in self.seeds:
            self.seeds[pattern, number] = Seed(self, pattern, number, stack)
        return self.seeds[pattern, number]

    def holds(self, match: Match) -> bool:
        """Whether a match has held ever since its time."""
        seed = self.seeds.get((match[0], None)) or self.seed(match[0], None, [])
        return seed.recheck(match)


class Seed:
    """One condition of one rule. Each of its functions is compiled when it is first needed."""

    __slots__ = (
        "_counted",
        "_plan",
        "_planned",
        "credit",
        "last_blocker",
        "live",
        "matching",
        "number",
        "offer",
        "once",
        "pattern",
        "recheck",
        "runs",
        "scan",
        "stack",
        "stores",
        "unblocked",
    )
    NEVER = math.inf

    def __init__(self, matching: Matching, pattern: Pattern, number: int | None, stack: Stack) -> None:
        self.matching = matching
        self.pattern = pattern
        self.number = START if number is None else number
        self.stack = stack
        self.stores = [matching.stores[atom.attribute] for atom in pattern.conditions]
        self.live = self.stores[self.number].live if 0 <= self.number < len(pattern.atoms) else None
        """For an atom: its entry on a stack is dead once its fact is not in here."""
        self.once = len(pattern.atoms) == 1 and free(*pattern.tests) <= free(*pattern.atoms)
        """For an atom: whether a scan has at most one match."""
        self.unblocked = matching.unblocked
        self.last_blocker: dict[int, list[Fact]] = defaultdict(list)
        self._plan: JoinPlan | None = None
        self.credit = _CREDIT
        """Generated code takes off the facts that it tries, and calls `review` when none is left."""
        self.runs = 0
        self._counted = 0
        self._planned = 0, 0
        """The facts tried and the runs, as of the latest plan."""
        self.unbind()

    def unbind(self) -> None:
        self.offer: Callable[[Fact, int], None] = self._first_offer
        self.scan: Callable[[Fact, int], Iterator[Match]] = self._first_scan
        self.recheck: Callable[[Match], bool] = self._first_recheck

    def close(self) -> None:
        del self.offer, self.scan, self.recheck

    def _planner(self) -> Planner:
        return Planner(self.pattern, self.number, self.matching.changing)

    @property
    def plan(self) -> JoinPlan:
        if self._plan is None:
            shape = self.pattern.anatomy.shape or self.pattern
            key = JoinPlan, self.pattern.templates, shape, self.number
            plan = self.matching.compiler.once(key, lambda: self._planner().first_plan())
            wakes = self.pattern.guard is not None and self.pattern.guard.number == self.number
            self._plan = sharing_indexes(plan, self.stores, wakes) if plan.atoms else plan
        return self._plan

    def _bound(self, purpose: str) -> Any:
        compiler, pattern, number, plan = self.matching.compiler, self.pattern, self.number, self.plan
        gaps = tuple([store.has_gaps for store in self.stores])
        code = compiler.once(
            (pattern, number, purpose, gaps, plan),
            lambda: join_code(compiler, purpose, pattern, number, plan, gaps),
        )
        return code(self.matching.state, self.stores, self)

    def _first_offer(self, fact: Fact, time: int) -> None:
        offer, profiler = self._bound("offer"), self.matching.profiler
        self.offer = profiler.timed(self.pattern.rule, offer) if profiler else offer
        self.offer(fact, time)

    def _first_scan(self, fact: Fact, time: int) -> Iterator[Match]:
        scan, profiler = self._bound("scan"), self.matching.profiler
        if self.number >= len(self.pattern.atoms) and self.stores[self.number].has_gaps:
            scan = self._with_gaps(scan)
        self.scan = profiler.timed_scan(self.pattern.rule, scan) if profiler else scan
        return self.scan(fact, time)

    def _first_recheck(self, match: Match) -> bool:
        recheck: Callable[[Match], bool] = self._bound("recheck")
        self.recheck = recheck
        return recheck(match)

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
            for match in matching.seed(self.pattern, START, self.stack).scan(NO_FACT, time):
                values = bindings_of(match, negation.shared).values()
                if blocks(state, *values) >= 0:
                    self.unblocked[key_of(match)] = time
                    yield match

        return lambda fact, time: (freed if any(fact[1][i] is UNKNOWN for i in named) else scan)(fact, time)

    def rest(self, fact: Fact, time: int, fired: Match) -> Iterator[Match]:
        return _after(fired, self.scan(fact, time))

    # For generated code

    @property
    def tried(self) -> int:
        return self._counted + _CREDIT - self.credit

    def newest_first(self, number: int, bucket: Bucket, below: float) -> Iterator[Fact]:
        """The last fact, of whatever age, and then the live ones below a stamp. Often the first is enough."""
        last = bucket[-1]
        older = self.stores[number].parts(bucket, last[0] if last[0] < below else below)
        return chain((last,), chain.from_iterable(map(self._count, older)))

    def _count(self, part: Bucket) -> Bucket:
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

    def _weight(self) -> int:
        """Trying a fact costs more in a rule whose tests compute."""
        pattern = self.pattern

        def weigh() -> int:
            tests = [*pattern.tests, *(test for negation in pattern.negations for test in negation.tests)]
            return min(
                1
                + sum(
                    10 if node.foreign else 3 * node.invents * len(node.children) for node in p.walk(*tests)
                ),
                16,
            )

        return self.matching.compiler.once((pattern, "weight"), weigh)

    def review(self) -> None:
        """Check the limits, and plan the join again each time that its work has grown by `_GROWTH`."""
        meter, tried = self.matching.meter, self.tried
        meter.work += (tried - self._counted) * self._weight()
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
                plan = self._planner().better_plan(present, self.stores, average)
                if plan != present:
                    self._plan = plan
                    self.unbind()
                    raise Replanned


def _after(fired: Match, matches: Iterator[Match]) -> Iterator[Match]:
    place = precedence(fired)
    return dropwhile(lambda match: precedence(match) <= place, matches)


class Merged:
    """The seeds that one change gave one rule without any new fact of a written condition to order them by."""

    live = None

    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries
        self.pattern: Pattern = entries[0][0].pattern

    def scan(self, fact: Fact, time: int) -> Iterator[Match]:
        matches = merge(*(seed.scan(fact, time) for seed, fact, time in self.entries), key=precedence)
        return filter(self.entries[0][0].matching.holds, (next(same) for _, same in groupby(matches)))

    def rest(self, fact: Fact, time: int, fired: Match) -> Iterator[Match]:
        return _after(fired, self.scan(fact, time))


def offer_together(offers: Iterable[tuple[Seed, Fact]], stack: Stack, time: int) -> None:
    size = len(stack)
    for seed, fact in offers:
        seed.offer(fact, time)
    if len(stack) > size + 1:
        stack[size:] = [(Merged(stack[size:]), NO_FACT, time)]


class Listed:
    """Matches that were found ahead of their time, and so must be checked again."""

    pattern = live = None

    def __init__(self, matching: Matching, matches: list[Match]) -> None:
        self.holds = matching.holds
        self.matches = matches

    def scan(self, fact: Fact, time: int) -> Iterator[Match]:
        return filter(self.holds, self.matches)

    def rest(self, fact: Fact, time: int, fired: Match) -> Iterator[Match]:
        return filter(self.holds, self.matches[self.matches.index(fired) + 1 :])


def started(waiting: Entry, fired: Match | None = None) -> Entry:
    """The running entry for a waiting one, going on after a match."""
    source, fact, time = waiting
    return [source.rest(fact, time, fired) if fired else source.scan(fact, time), waiting, fired]


def restart(stacks: Iterable[Stack]) -> None:
    """Make every iterator again, since one may have ended by an exception, or hold facts of before a roll-back."""
    for stack in stacks:
        for entry in stack:
            if type(entry) is list:
                entry[0] = _later(entry[1], entry[2])


def _later(waiting: Entry, fired: Match | None) -> Iterator[Match]:
    yield from started(waiting, fired)[0]
