"""The agenda: which action rule fires next, and the loop that fires them within the limits of a run."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence, Sized
from contextlib import contextmanager
from itertools import repeat

from educe.engine.codegen.runtime import blame
from educe.engine.memory import WorkingMemory
from educe.engine.production.effects import Effects
from educe.engine.production.entries import Entry, Stack, Stepping, alive, listed, pattern_of, restart
from educe.engine.production.log import FIRINGS_IN_A_PAGE, Entries, Record
from educe.engine.production.matches import Identity, Match, identity_of, key_of, time_of
from educe.engine.production.meter import Exhausted, Profiler, RuleProfile
from educe.engine.production.network import Network, ranks
from educe.engine.production.seeds import Replanned
from educe.engine.production.store_port import StorePort
from educe.errors import Error, LimitError
from educe.ir import program as p
from educe.ir.attributes import Attribute

__all__ = ["Agenda", "ranks"]

_FIRINGS_BETWEEN_CHECKS = 64
_FIRINGS_BETWEEN_COUNTS = 1000
_WORK_FOR_A_FIRING = 20
_WORK_FOR_A_CHANGE = 15
_WORK_FOR_A_STEP = 1500
"""A consultation looks for a question before each firing."""


class Agenda(Network):
    def __init__(self, memory: WorkingMemory, graded: Collection[Attribute] = ()) -> None:
        """`graded` are stated names that are about to get an uncertain answer."""
        super().__init__(memory, graded)
        self.stopped = False
        self.say: Callable[[str], None] = lambda line: None
        self.output: Sized = ()
        """Where `say` keeps its lines."""
        self.effects = Effects(self.journal, lambda line: self.say(line), lambda: len(self.output))
        self._is_watched = (
            memory.limits.seconds is not None or memory.limits.firings < _FIRINGS_BETWEEN_CHECKS
        )

    @property
    def fired(self) -> int:
        return self.firings.fired

    @property
    def log(self) -> Entries:
        """The clock before and after each of the latest firings, and its match."""
        return self.firings.read()

    def _firings_by_rule(self) -> Counter[p.ActionRule]:
        return Counter({pattern.rule: count for pattern, count in self.firings.counts().items()})

    def fired_rules(self) -> set[p.ActionRule]:
        return set(self._firings_by_rule())

    def close(self) -> None:
        """Break its reference cycles, so that it is freed at once. The memory and the log can still be read."""
        memory = self.memory
        for view in self.views.values():
            memory.forget(view)
        for seed in self.matching.seeds.values():
            seed.close()
        for store in self.stores.values():
            store.on_new_index = store.on_date = _nothing
            store.unique = {positions: set() for positions in store.unique}
        for port in self.ports.values():
            for update in port.updates.values() if isinstance(port, StorePort) else ():
                update.close()
        for dispatch in self.dispatch.values():
            dispatch.close()
        for part in (*self.ports.values(), self.effects, self.journal):
            vars(part).clear()
        for stack in self.stacks:
            stack.clear()
        self.stale.clear()
        self.matching.seeds.clear()
        self.matching.sources.clear()
        self.matching.agenda, self.meter.count_facts = None, int
        del self.effects, self.matching, self.meter

    # Profiles

    def start_profile(self, earlier: Iterable[RuleProfile] = ()) -> None:
        """Measure each rule from now on, on top of an earlier profile."""
        self.matching.profiler = Profiler(earlier)
        self.matching.profiler.firings.subtract(self._firings_by_rule())
        self.rebind()

    def profile(self) -> list[RuleProfile]:
        """Every action rule, the slowest first."""
        profiler = self.matching.profiler or Profiler()
        tried, firings = profiler.tried.copy(), self._firings_by_rule()
        firings.update(profiler.firings)
        for seed in self.matching.seeds.values():
            tried[seed.pattern.rule] += seed.tried
        rules = self.memory.plan.program.action_rules
        rows = [RuleProfile(r, profiler.seconds.get(r, 0), firings[r], tried[r]) for r in rules]
        return sorted(rows, key=lambda row: -row.seconds)

    # Looking ahead

    def waiting(self, most: int | None = None) -> list[Match]:
        """The matches that can fire, in order. They stay on the agenda."""
        self._resume()
        self._restart_meter()
        found: list[Match] = []
        try:
            for stack in self.stacks:
                if stack and (most is None or len(found) < most):
                    found += self._look_ahead(stack, None if most is None else most - len(found))
        except BaseException as failure:
            restart(self.stacks)
            if isinstance(failure, Exhausted):
                raise failure.error(self.log) from None
            raise
        return found

    def _look_ahead(self, stack: Stack, most: int | None) -> list[Match]:
        """The stack changes in one step at the end, so that an interrupt loses nothing.

        A host function may look while a run goes on. That must leave the stack as it is, whose entries are then
        behind the log.
        """
        log, sources, taken = self.firings, self.matching.sources, list[Match]()
        fired = list(map(log.match_of, log.page[1::2])) if self.running else []
        depth, unfinished = len(stack), list[Entry]()
        while depth and not unfinished:
            depth -= 1
            number, fact, time, running, after = stack[depth]
            if self.running or not isinstance(running, Stepping):
                running = None
            while len(taken) != most:
                try:
                    running = running or Stepping(self.matching, sources[number].matches(fact, time, after))
                    if (match := next(running.matches, None)) is None:
                        break
                except Replanned:
                    running = None
                except Error as error:
                    if pattern := pattern_of(sources, stack[depth]):
                        blame(error, pattern.rule)
                    raise
                else:
                    after = match
                    taken += [match] * (match not in fired)
            else:
                unfinished = [(number, fact, time, running, after)]
        if not self.running:
            ahead = [listed(taken, max(map(time_of, taken)))] if taken else []
            stack[depth:] = unfinished + ahead
        return taken

    def take_over(self, waiting: Sequence[Identity], spent: Collection[Identity] | None = None) -> None:
        """Go on where another agenda left off. The `spent` matches, or all that were not `waiting`, have fired."""
        places: dict[Identity, list[int]] = defaultdict(list)  # equal rows give matches of one identity
        for place, identity in reversed(list(enumerate(waiting))):
            places[identity].append(place)
        self._resume()
        self.meter.start(self.memory.clock)
        for stack in self.stacks:
            kept: list[tuple[int, Match]] = []
            try:
                matches = self._look_ahead(stack, None)
            except Exhausted as failure:
                raise failure.error(self.log) from None
            for match in matches:
                identity = identity_of(match)
                if places.get(identity):
                    kept.append((places[identity].pop(), match))
                elif spent is not None and identity not in spent and identity not in places:
                    kept.append((-1, match))
            kept.sort(key=lambda pair: pair[0])
            stack[:] = [listed([match for _, match in kept], 0)] if kept else []

    # Firing

    def _resume(self) -> None:
        if self.deferred and not self.running:
            self._restart_meter()
            try:
                self.deferred, self.running = False, True
                self.catch_up()
            except Error:
                self.deferred = True
                raise
            finally:
                self.running = False

    @contextmanager
    def one_run(self) -> Iterator[None]:
        """The runs inside count against the limits together."""
        outer = self._shared_run
        if outer is None:
            self.meter.start(self.memory.clock)
        try:
            self._shared_run = outer or _Run(self).fire
            yield
        finally:
            self._shared_run = outer

    def run(self, most: int | None = None) -> int:
        """Fire until nothing can, a rule stops the run, or `most` have fired. Gives the number fired."""
        if self.running or self.deferred or self.stale:
            self._prepare()
        self.stopped = False
        if not any(self.stacks):
            return 0
        page, journal = self.firings.page, self.journal
        before = page[0] + len(page) // 2  # as `fired` has it, which costs a short run a tenth more
        try:
            self.running = journal.busy = True
            if self._shared_run:
                self.meter.work += _WORK_FOR_A_STEP
                self._shared_run(most)
            elif most is not None or self._is_watched:
                self.meter.start(self.memory.clock)
                if most is not None and most <= _FIRINGS_BETWEEN_CHECKS and not self._is_watched:
                    self.fire(max(most, 0))
                else:
                    _Run(self).fire(most)
            else:  # most runs are short, and need no watching
                meter = self.meter
                meter.work = 0
                meter.clock = self.memory.clock
                if self.fire(_FIRINGS_BETWEEN_CHECKS):
                    _Run(self, _FIRINGS_BETWEEN_CHECKS).fire(None)
        except Exhausted as failure:
            raise failure.error(self.log) from None
        finally:
            self.running = journal.busy = False
        fired: int = page[0] + len(page) // 2 - before
        return fired

    def _prepare(self) -> None:
        if self.running:
            raise Error(
                "a host function cannot start a run from inside one",
                help="let the rules go on when it returns",
                code="run-inside-run",
            )
        self.deferred = True
        self._resume()

    def fire(self, most: int) -> bool:
        """Gives whether there may be more to fire."""
        stacks, sources, page = self.stacks, self.matching.sources, self.firings.page
        if len(page) > 2 * FIRINGS_IN_A_PAGE:
            self.firings.turn()
            self.tidy()
        self.room = room = len(page) + 2 * most
        while (mark := len(page)) < self.room:
            for stack in stacks:
                if stack:
                    break
            else:
                if self.matching.unblocked:
                    self.matching.unblocked.clear()
                return False
            number, fact, time, running, after = stack[place := len(stack) - 1]
            try:
                try:
                    if running is None:
                        act = sources[number].act  # quicker than calling it as a method
                        running = act(fact, time, after)
                    if running is not None and (after := next(running, None)):
                        stack[place] = number, fact, time, running, after
                    else:
                        del stack[place]
                except Replanned:
                    self._break_off((number, fact, time, None, None), stack, place, mark)
            except BaseException as failure:
                self._recover(failure, (number, fact, time, None, None), stack, place, mark)
                raise
        if not self.room:
            return not self.stopped and self.fire((room - len(page)) // 2)
        return True

    def _break_off(self, entry: Entry, stack: Stack, place: int, mark: int) -> None:
        """An exception has ended the entry's iterator. The page had the length `mark` when it was taken up."""
        log = self.firings
        if len(stack) > place and stack[place][:3] == entry[:3]:
            stack[place] = *entry[:4], log.match_of(log.page[-2]) if log.page[mark:] else stack[place][4]

    def _recover(self, failure: BaseException, entry: Entry, stack: Stack, place: int, mark: int) -> None:
        """An error in an action leaves the earlier ones standing. Any other firing under way is taken back."""
        log, record = self.firings, self.firings.under_way
        match = log.match_of(record) if record else None
        if isinstance(failure, Error) and (
            pattern := match[0] if match else pattern_of(self.matching.sources, entry)
        ):
            blame(failure, pattern.rule)
        if match and isinstance(failure, Error) and not isinstance(failure, LimitError):
            log.page.append(self.memory.clock)
            self.matching.unblocked[key_of(match)] = time_of(match)  # its facts may remain
            record = None
        elif record:
            del log.page[-1]
        self._break_off(entry, stack, place, mark)
        if record:
            self._take_back(record)

    def _take_back(self, record: Record) -> None:
        journal, match = self.journal, self.firings.match_of(record)
        for atom, fact in zip(match[0].written, match[2:], strict=False):
            if isinstance(port := self.ports.get(atom.attribute), StorePort):
                journal.note(port, fact)  # an action may have removed it
        self.stopped = False
        journal.roll_back(record[-1])


def _nothing() -> None:
    pass


class _Run:
    """A run that is long enough to need watching."""

    def __init__(self, agenda: Agenda, fired: int = 0) -> None:
        self.agenda = agenda
        self.limits = agenda.memory.limits
        self.end = agenda.fired - fired + self.limits.firings
        self.facts = agenda.count_facts()
        self.entries = self.swept = sum(map(len, agenda.stacks))
        self.due = agenda.fired + _FIRINGS_BETWEEN_COUNTS

    def fire(self, most: int | None) -> None:
        agenda, memory, meter = self.agenda, self.agenda.memory, self.agenda.meter
        stop = self.end if most is None else min(self.end, agenda.fired + most)
        wanted = most is None or agenda.fired + most > self.end
        stride = _FIRINGS_BETWEEN_CHECKS if meter.deadline else FIRINGS_IN_A_PAGE
        while (fired := agenda.fired) < stop:
            clock, derived = memory.clock, memory.context.work
            heights = list(map(len, agenda.stacks))
            if not agenda.fire(min(stop - fired, stride)):
                return
            if sum(map(len, agenda.stacks)) > sum(heights) + stride // 2:
                self._sweep(heights)
            meter.work += (agenda.fired - fired) * _WORK_FOR_A_FIRING + (
                memory.clock - clock
            ) * _WORK_FOR_A_CHANGE
            meter.work += memory.context.work - derived
            meter.check()
            if fired >= self.due:
                self.due = fired + _FIRINGS_BETWEEN_COUNTS
                self._check_growth()
        if wanted and agenda.waiting(1):
            raise Exhausted(f"reached the limit of {self.limits.firings:,} firings", "firings")

    def _sweep(self, heights: Iterable[int]) -> None:
        """Drop the dead entries above these heights."""
        for stack, height in zip(self.agenda.stacks, heights, strict=False):
            stack[height:] = alive(self.agenda.matching.sources, stack[height:])

    def _check_growth(self) -> None:
        agenda, most = self.agenda, self.limits.facts
        if agenda.count_facts() - self.facts > most // 3:
            raise Exhausted(f"added more than {most // 3:,} facts", "facts")
        if sum(map(len, agenda.stacks)) > 2 * self.swept + 10_000:
            self._sweep(repeat(0))
            self.swept = sum(map(len, agenda.stacks))
            if self.swept - self.entries > most:
                raise Exhausted(f"left more than {most:,} changes waiting to be matched", "facts")
