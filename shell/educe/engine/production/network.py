"""Connects the facts of one session to the seeds of its action rules."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from educe.engine.datalog.prefilter import filter_of
from educe.engine.memory import WorkingMemory
from educe.engine.plan import EvaluationPlan
from educe.engine.production.definitions import Definition
from educe.engine.production.dispatch import Dispatch
from educe.engine.production.entries import NO_FACT, Stack, restart
from educe.engine.production.joins import START
from educe.engine.production.log import Log
from educe.engine.production.meter import Exhausted, Meter
from educe.engine.production.patterns import Pattern, Sorter
from educe.engine.production.places import NO_FILTER, Place, Readers, Remembered, rank_of
from educe.engine.production.ports import AnswerPort, Observer, Port
from educe.engine.production.seeds import Matching, offer_together
from educe.engine.production.sites import Site, site_of
from educe.engine.production.solutions import DirectSolutions, Solutions, Switches
from educe.engine.production.store_port import Change, StorePort
from educe.engine.production.stores import FactStore
from educe.engine.production.views import Mirror, View
from educe.errors import Error
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.types.values import UNKNOWN

_WORK_FOR_A_VIEW = 100


def ranks(rule: p.ActionRule, strategy: Sequence[str]) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """What counts before recency and what counts after it. The least comes first."""
    measures = {"specificity": -rule.tests, "order": rule.order}
    methods = [*(strategy or ["recency"]), "order", "recency"]
    cut = methods.index("recency")
    before, after = ([measures[m] for m in part if m != "recency"] for part in (methods[:cut], methods[cut:]))
    return (-rule.priority, *before), tuple(after)


class Wiring:
    """What the sessions of one program share, given the stated names that hold uncertain answers."""

    def __init__(self, plan: EvaluationPlan, graded: Collection[Attribute]) -> None:
        program, sorter = plan.program, Sorter(plan, graded)
        ranked = [ranks(rule, program.strategy) for rule in program.action_rules]
        levels = {level: number for number, level in enumerate(sorted({level for level, _ in ranked}))}
        self.levels = len(levels)
        self.patterns = [
            sorter.pattern(rule, n, levels[ranked[n][0]]) for n, rule in enumerate(program.action_rules)
        ]
        self.readers: dict[Attribute, Readers] = defaultdict(Readers)
        """For each name that rules match."""
        self.sites = Remembered(self._site)
        """By a rule and the number of an action: the name that it changes, and how."""
        self.unconditional: list[Place] = []
        self.equated: dict[Attribute, set[int]] = defaultdict(set)
        for pattern, (_, rank) in zip(self.patterns, ranked, strict=True):
            stated = [
                atom for atom in pattern.atoms[: len(pattern.written)] if sorter.is_stated(atom.attribute)
            ]
            for number, atom in enumerate(pattern.conditions):
                columns = (
                    i for i, part in enumerate(atom.parts) if type(part) is not p.Var or not part.anonymous
                )
                ranking = pattern.level, *rank, pattern.number, min(number, len(pattern.written))
                partners = [each for each in stated if each is not atom]
                row_filter = (
                    filter_of(atom, partners, pattern.tests) if number < len(pattern.written) else NO_FILTER
                )
                place = Place(ranking, pattern, number, frozenset(columns), row_filter)
                readers = self.readers[atom.attribute]
                (readers.negated if place.is_negated else readers.atoms).enter(*p.constants_of(atom), place)
            for number, position in pattern.equated:
                self.equated[pattern.atoms[number].attribute].add(position)
            if not pattern.atoms:
                self.unconditional.append(Place((pattern.level, *rank, pattern.number), pattern, START))
        self.unconditional.sort(key=rank_of, reverse=True)
        self.switches = {name: [each for _, each in pairs] for name, pairs in sorter.switches.items()}
        self.views = {
            name: (Definition(name, rule, plan), rule, guard) for name, (rule, guard) in sorter.views.items()
        }
        self.direct: set[Attribute] = set()
        """The views that read only plain stated facts. Each name that they read has a store."""
        for name, (definition, _, _) in self.views.items():
            plain = all(sorter.is_stated(read) and read not in graded for read in definition.reads)
            if plain and definition.feeds is not None:
                self.direct.add(name)
                self.readers.update({read: self.readers[read] for read in definition.reads})
        self.changing: dict[Attribute, set[int]] = {}
        """The fields that some action changes."""
        self.given_gaps: set[Attribute] = set()
        """The relations to which some action adds a fact with an empty cell."""
        for action in (action for rule in program.action_rules for action in rule.actions):
            if action.attribute and action.verb == "change":
                changed = [i for i, term in enumerate(action.terms) if term is not None]
                self.changing.setdefault(action.attribute, set()).update(changed)
            if action.attribute and p.Const(UNKNOWN) in action.terms:
                self.given_gaps.add(action.attribute)

    def _site(self, action: tuple[Pattern, int]) -> tuple[Attribute, Site]:
        pattern, number = action
        attribute = pattern.rule.actions[number].attribute
        assert attribute
        readers = self.readers.get(attribute) or Readers()
        return attribute, site_of(pattern, number, readers.negated.positions, readers.atoms.positions)


class Network(Observer):
    def __init__(self, memory: WorkingMemory, graded: Collection[Attribute] = ()) -> None:
        """`graded` are stated names that are about to get an uncertain answer."""
        plan = memory.plan
        answered = (
            a for a in plan.program.attributes if a.slot in memory.stated and memory.stated[a.slot].beliefs
        )
        super().__init__(memory, frozenset([*graded, *(a for a in answered if not (a.derived or a.asked))]))
        self.wiring = wiring = plan.compiler.once(
            (Wiring, frozenset(self.graded)), lambda: Wiring(plan, self.graded)
        )
        self.state = memory.state
        self.stacks: list[Stack] = [[] for _ in range(wiring.levels)]
        """One for each priority, the highest first."""
        self.running = False
        self._shared_run: Callable[[int | None], None] | None = None
        """Fires for several runs whose work, with that of the changes between them, counts together."""
        self.room = 0
        """Firing goes on while the page of the log is shorter than this. Whatever must break it off sets it to 0."""
        self.firings = Log(wiring.patterns, memory.limits.log)
        self.stale: deque[View] = deque()
        self.sleepers: dict[Attribute, list[View]] = defaultdict(list)
        """The stale views of sleeping rules, by the name of the guard that may wake them."""
        self.ports: dict[Attribute, Port | AnswerPort] = {}
        self.views: dict[Attribute, View] = {}
        self.stores: dict[Attribute, FactStore] = {}
        self.meter = Meter(memory.limits, self.count_facts)
        self.matching = Matching(plan.compiler, memory.state, self.stores, wiring.changing, self.meter, self)
        self.dispatch = {
            attribute: Dispatch(self.matching, readers) for attribute, readers in wiring.readers.items()
        }
        self.journal.owners.append(self)
        for attribute in wiring.readers:
            self._connect(attribute)
        for attribute, columns in wiring.equated.items():
            self.stores[attribute].watch_for_dates(tuple(sorted(columns)), self.rebind)
        for view in self.views.values():
            if view.guard and isinstance(port := self.ports.get(view.guard.attribute), StorePort):
                port.is_followed = True
            if isinstance(view, DirectSolutions):
                for feed in view.definition.feeds or ():
                    port = self.ports[feed.attribute]
                    assert isinstance(port, StorePort)
                    port.followers.append((view, feed))
                    port.is_followed = True
        self._start()

    def _connect(self, attribute: Attribute) -> None:
        wiring, view = self.wiring, self._view(attribute)
        if view:
            self.views[attribute], self.stores[attribute] = view, view.store
            self.journal.owners.append(view)
            return
        port = self.ports[attribute] = StorePort(
            self, attribute, self.dispatch[attribute], self.sleepers[attribute], self.spread
        )
        self.stores[attribute] = port.store
        if attribute in wiring.given_gaps:
            port.admit_gaps()

    def _view(self, attribute: Attribute) -> View | None:
        wiring = self.wiring
        if attribute in wiring.switches:
            return Switches(attribute, wiring.switches[attribute], self.memory.plan.compiler, self.stale)
        if attribute in wiring.views:
            definition, rule, guard = wiring.views[attribute]
            view = (
                DirectSolutions(attribute, definition, self.stale, self.meter, self.stores)
                if attribute in wiring.direct
                else Solutions(attribute, definition, self.stale, self.meter)
            )
            view.rule, view.guard = rule, guard
            return view
        return Mirror(attribute, self.stale) if attribute.derived or attribute in self.graded else None

    def _start(self) -> None:
        for place in self.wiring.unconditional:
            self.matching.seed(place.pattern, START).offer(NO_FACT, 0)
        filled = [(name, list(store.live.values())) for name, store in self.stores.items() if store.live]
        pairs = sorted(
            [(fact[0], number, fact) for number, (_, facts) in enumerate(filled) for fact in facts]
        )
        for number, run in groupby(pairs, itemgetter(1)):
            self.dispatch[filled[number][0]].offer_each(list(map(itemgetter(2), run)))
        self.catch_up()

    def port(self, attribute: Attribute) -> Port | AnswerPort:
        if attribute not in self.ports:
            if attribute.asked or attribute in self.memory.plan.scalars:
                self.ports[attribute] = AnswerPort(self, attribute)
            else:
                self.ports[attribute] = Port(self, attribute, self.views.get(attribute))
            if attribute in self.wiring.given_gaps:
                self.ports[attribute].admit_gaps()
        return self.ports[attribute]

    def admit_gaps(self, attribute: Attribute) -> None:
        """Must come before the first row with an unknown cell."""
        store = self.stores.get(attribute)
        recompile = store is not None and not store.has_gaps
        self.port(attribute).admit_gaps()
        if recompile:
            self.rebind()

    def rebind(self) -> None:
        """The code of the joins is out of date."""
        for seed in self.matching.seeds.values():
            seed.outdate()

    def tidy(self) -> None:
        """Between firings: let go of what is kept only for speed."""
        self.journal.entries.clear()
        for store in self.stores.values():
            if store.room < 0:
                store.sweep()

    def _restart_meter(self) -> None:
        """Unless the work that follows is part of a run."""
        if not (self.running or self._shared_run):
            self.meter.start(self.memory.clock)

    def count_facts(self) -> int:
        return sum(len(port.rows) for port in self.ports.values() if isinstance(port, Port))

    def roll_back(self, time: int, noted: list[Any]) -> None:
        for stack in self.stacks:
            while stack and stack[-1][2] > time:
                stack.pop()
        self.stale.clear()  # every view queues again
        for views in self.sleepers.values():
            views.clear()
        self.rebind()
        restart(self.stacks)

    # Changes

    @property
    def began(self) -> int:
        record = self.firings.under_way
        return record[-1] if record else self.memory.clock

    @property
    def is_behind(self) -> bool:
        return bool(self.stale) and not self.deferred

    def announce(self, time: int) -> None:
        if self.stale:
            self.spread([], time)

    def catch_up(self) -> None:
        if self.stale and not self.deferred:
            time = self.memory.clock
            try:
                self.memory.clock = time + 1
                self.spread([], time + 1)
            except Error:
                raise
            except BaseException:
                self.journal.abandon(time)
                raise

    def spread(self, changes: list[Change], time: int, lazily: bool = False) -> bool:
        """Push the seeds of one change to some stores, and of all that it made true in the views.

        With `lazily`, it pushes none and gives False if no view gained a fact: the caller has a quicker way then.
        """
        given = len(changes)
        try:
            if self.stale and not self.deferred:
                self._follow(changes, time)
            if lazily and len(changes) == given:
                changes = []
                return False
        except Error:
            if self.running:
                raise
            self.deferred = True  # the next run meets the error again, and reports it
        finally:
            if changes:
                self._offer(changes, time)
        return True

    def _offer(self, changes: list[Change], time: int) -> None:
        offers = [
            (place, self.dispatch[attribute], fact)
            for attribute, gone, come in changes
            for place, fact in self.dispatch[attribute].concerned(gone, come)
        ]
        self.meter.work += 10 * len(offers)
        if len(offers) == 1:
            place, dispatch, fact = offers[0]
            return dispatch.seed(place).offer(fact, time)
        # Equal ranks keep their order, so the newest fact is matched first.
        offers.sort(key=lambda offer: offer[0].rank, reverse=True)
        for _, group in groupby(offers, lambda offer: offer[0].rank):
            seeds = [(dispatch.seed(place), fact) for place, dispatch, fact in group]
            first = seeds[0][0]
            if first.number < len(first.pattern.written):
                for seed, fact in seeds:
                    seed.offer(fact, time)
            else:
                offer_together(seeds, time)
        return None

    def _follow(self, changes: list[Change], time: int) -> None:
        stale, profiler = self.stale, self.matching.profiler
        self._restart_meter()
        while stale:
            view = stale[0]  # it stays there if a rule under it fails
            if view.guard and view.guard.key not in self.stores[view.guard.attribute].index(
                view.guard.positions
            ):
                self.sleepers[view.guard.attribute].append(stale.popleft())
                continue
            try:
                if profiler and view.rule:
                    profiler.timed(view.rule, view.refresh)(self.memory)
                else:
                    view.refresh(self.memory)
            except Exhausted as failure:
                raise failure.error(self.firings.read()) from None
            self.meter.work += _WORK_FOR_A_VIEW
            stale.popleft()
            if (view.gone or view.come) and (come := view.apply(self.journal, time)):
                attribute = view.store.attribute
                changes.append((attribute, (), come))
                if sleepers := self.sleepers.get(attribute):
                    stale += sleepers
                    sleepers.clear()
