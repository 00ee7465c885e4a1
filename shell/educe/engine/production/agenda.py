"""The agenda: which action rule fires next, and the loop that fires them.

There is no stored conflict set. Each priority has a stack of generators, one for each condition that a
change touched, so the top of the first stack that is not empty yields the match to fire.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager

from educe.engine.codegen.runtime import blame
from educe.engine.datalog.prefilter import Prefilter
from educe.engine.memory import WorkingMemory
from educe.engine.production.firing import actions_of
from educe.engine.production.matcher import negated_positions
from educe.engine.production.matches import Identity, Match, identity_of, rule_of
from educe.engine.production.patterns import Pattern, pattern_of
from educe.engine.production.ports import AnswerPort, Port
from educe.engine.production.rechecking import Rechecker
from educe.engine.production.watches import Blocker, Mirror, Remembered, Seed, Stack, Watch, seed_all
from educe.engine.strata import Deadline
from educe.errors import Error, LimitError
from educe.ir import program as p
from educe.ir.analysis.binding import Positions
from educe.ir.attributes import Attribute
from educe.types.values import UNKNOWN, Row, Value

_FIRINGS_BETWEEN_CHECKS = 32
_SECONDS_FOR_EACH_FACT = 1e-4


def ranks(rule: p.ActionRule, strategy: Sequence[str]) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """What counts before recency and what counts after it. The least comes first."""
    measures = {"specificity": -rule.tests, "order": rule.order}
    methods = [*(strategy or ["recency"]), "order", "recency"]
    cut = methods.index("recency")
    before, after = ([measures[m] for m in part if m != "recency"] for part in (methods[:cut], methods[cut:]))
    return (-rule.priority, *before), tuple(after)


class Agenda:
    def __init__(self, memory: WorkingMemory, graded: Collection[Attribute] = ()) -> None:
        """`graded` are stated names that are about to get an unknown cell or an uncertain answer."""
        self.memory = memory
        plan, program = memory.plan, memory.plan.program
        self.graded = {*graded, *(a for a in program.attributes if _is_graded(memory, a))}
        self.graded.update(plan.compiler.once("gaps", lambda: _given_gaps(program)))
        self.state = list(memory.state)
        """What matchers read: the model's state, with a mirror in place of each derived table."""
        self.watches: dict[Attribute, Watch] = {}
        self.rechecker = Rechecker(memory, self.watches)
        self.stale: deque[Mirror] = deque()
        self.ports: dict[Attribute, Port | AnswerPort] = {}
        self.actions = Remembered(self._actions_for)
        self.log: deque[tuple[int, int, Match]] = deque(maxlen=memory.limits.log)
        """The clock before and after each of the latest firings, and its match."""
        self.freed_keys: list[dict[Value, int]] = []
        self.fired = 0
        self.stopped = False
        self.running = False
        self.deferred = False
        self.say: Callable[[str], None] = lambda line: None
        self.on_forget: Callable[[Attribute, Row], None] = lambda attribute, key: None
        self.stacks: list[Stack] = []
        """One for each priority, the highest first."""
        self._start(self._connect_rules())

    def _connect_rules(self) -> list[Seed]:
        """Gives the seeds of the rules that can match before there is any fact."""
        plan, graded = self.memory.plan, frozenset(self.graded)
        rules, strategy, once = plan.program.action_rules, plan.program.strategy, plan.compiler.once
        patterns = once(
            ("patterns", graded), lambda: [pattern_of(plan, n, graded) for n in range(len(rules))]
        )
        ranked = once("ranks", lambda: [ranks(rule, strategy) for rule in rules])
        stack_of = {level: Stack() for level in sorted({level for level, _ in ranked})}
        self.stacks += stack_of.values()
        pairs = zip(patterns, ranked, strict=True)
        return [seed for each, (level, rank) in pairs for seed in self._connect(each, stack_of[level], rank)]

    def _connect(self, pattern: Pattern, stack: Stack, rank: tuple[float, ...]) -> Iterator[Seed]:
        watches = [self._watch(atom.attribute) for atom in pattern.atoms]
        tables = [watch.table.rows for watch in watches]
        for number, watch in enumerate(watches):
            positions, constants = pattern.constants[number]
            watch.seeds.enter(positions, constants, Seed(self, pattern, number, stack, rank, tables))
        for number, atom in enumerate(pattern.negations, len(watches)):
            watch, seed = self._watch(atom.attribute), Seed(self, pattern, number, stack, rank, tables)
            positions = negated_positions(pattern, atom)
            if positions not in watch.blockers:
                watch.blockers[positions] = Blocker(watch.table, positions)
                self.freed_keys.append(watch.blockers[positions].freed)
            watch.blockers[positions].seeds.enter(*pattern.constants[number], seed)
        if not pattern.atoms:
            yield Seed(self, pattern, -1, stack, rank, tables)

    def _watch(self, attribute: Attribute) -> Watch:
        if attribute not in self.watches:
            if attribute.derived or attribute in self.graded:
                self.watches[attribute] = Mirror(attribute, self.stale).watch
            else:
                self.watches[attribute] = Watch(self.memory.own(attribute))
            self.state[attribute.slot] = self.watches[attribute].table
        return self.watches[attribute]

    def _start(self, unconditional: list[Seed]) -> None:
        self._push([(seed, ()) for seed in unconditional], 0)
        seed_all([(watch, watch.table.rows) for watch in self.watches.values()], Prefilter(self.state))
        self.catch_up()

    def port(self, attribute: Attribute) -> Port | AnswerPort:
        if attribute not in self.ports:
            answer = attribute.asked or attribute in self.memory.plan.scalars
            self.ports[attribute] = (AnswerPort if answer else Port)(self, attribute)
        return self.ports[attribute]

    def freed(self, attribute: Attribute, positions: Positions) -> dict[Value, int]:
        return self.watches[attribute].blockers[positions].freed

    # Changes

    def announce(self, watch: Watch | None, gone: Sequence[Row], come: Sequence[Row], time: int) -> None:
        """Seed the matchers for one change, and for the derived facts that it made true."""
        events = watch.events(gone, come, time) if watch else []
        try:
            if self.stale and not self.deferred:
                self._follow(events, time)
        except Error:
            if self.running:
                raise
            self.deferred = True  # the next run meets the error again, and reports it
        finally:
            if events:
                self._push(events, time)

    def _follow(self, events: list[tuple[Seed, Row]], time: int) -> None:
        while self.stale:
            mirror = self.stale[0]  # it stays there if a rule under it fails
            self.memory.refresh(mirror)
            self.stale.popleft()
            events += mirror.watch.events((), mirror.stamp(time), time)

    def catch_up(self) -> None:
        """What follows from changes that were not announced counts as one more change."""
        if self.stale:
            self.memory.clock += 1
            self.announce(None, (), (), self.memory.clock)

    @contextmanager
    def deferring(self) -> Iterator[None]:
        before, self.deferred = self.deferred, True
        try:
            yield
        finally:
            self.deferred = before
        self.catch_up()

    def _push(self, events: list[tuple[Seed, Row]], time: int) -> None:
        if len(events) > 1:
            # Equal ranks keep their order, so the last row is matched first.
            events.sort(key=lambda event: event[0].rank, reverse=True)
        for seed, row in events:
            if matches := seed.start(row, time):
                seed.stack.append(matches)

    # Looking ahead

    def waiting(self, most: int | None = None) -> list[Match]:
        """The matches that can fire, in order. They stay on the agenda."""
        self._resume()
        found: list[Match] = []
        for stack in self.stacks:
            taken: list[Match] = []
            while stack and (most is None or len(found) + len(taken) < most):
                if match := next(stack[-1], None):
                    taken.append(match)
                else:
                    stack.pop()
            if taken:
                stack.append(self.rechecker.replay(taken))
            found += taken
        return found

    def take_over(self, waiting: Sequence[Identity], spent: Collection[Identity] | None = None) -> None:
        """Go on where another agenda left off. The `spent` matches, or all that were not `waiting`, have fired."""
        place = {identity: number for number, identity in enumerate(waiting)}
        self._resume()
        for stack in self.stacks:
            matches = [(identity_of(match), match) for generator in reversed(stack) for match in generator]
            kept = [
                pair for pair in matches if pair[0] in place or spent is not None and pair[0] not in spent
            ]
            kept.sort(key=lambda pair: place.get(pair[0], -1))
            stack[:] = [self.rechecker.replay([match for _, match in kept])]

    # Firing

    def _resume(self) -> None:
        if self.deferred and not self.running:
            self.deferred, self.running = False, True
            try:
                self.catch_up()
            except Error:
                self.deferred = True
                raise
            finally:
                self.running = False

    def run(self, most: int | None = None) -> int:
        """Fire until nothing can, a rule stops the run, or `most` have fired. Gives the number fired."""
        if self.running:
            raise Error(
                "a host function cannot start a run from inside one",
                help="let the rules go on when it returns",
            )
        if self.deferred:
            self._resume()
        elif not any(self.stacks):
            self.stopped = False
            self._forget_freed()
            return 0
        before = self.fired
        self.running = True
        self.stopped = False
        first = most if most is not None and most < _FIRINGS_BETWEEN_CHECKS else _FIRINGS_BETWEEN_CHECKS
        try:
            if first > 0 and self._fire(first) and first != most:
                self._fire_many(before, most)
        except BaseException:
            self.deferred = True
            raise
        finally:
            self.running = False
        return self.fired - before

    def _fire(self, most: int) -> bool:
        """Gives whether there may be more to fire."""
        stacks, actions, memory, note = self.stacks, self.actions, self.memory, self.log.append
        left, urgent = most, stacks[0] if stacks else []
        try:
            while left and not self.stopped:
                for stack in stacks:
                    if stack:
                        break
                else:
                    self._forget_freed()
                    return False
                matches = stack[-1]
                for match in matches:
                    start = memory.clock
                    left -= 1
                    try:
                        actions[match[0]](match)
                    except Error as error:
                        raise blame(error, rule_of(match)) from error.__cause__
                    finally:
                        note((start, memory.clock, match))
                    # Nothing can come before the top of the first stack, so that needs no new search.
                    if not (left and urgent and urgent[-1] is matches) or self.stopped:
                        break
                else:
                    del stack[-1]
            return not self.stopped
        finally:
            self.fired += most - left

    def _forget_freed(self) -> None:
        """No generator is left that needs to know when a negation came to hold."""
        for freed in self.freed_keys:
            freed.clear()

    def _actions_for(self, pattern: Pattern) -> Callable[[Match], None]:
        fire: Callable[[Match], None] = actions_of(self.memory.plan.compiler, pattern)(
            self.memory.state, self
        )
        return fire

    def _size(self) -> int:
        return sum(len(port.rows) for port in self.ports.values() if type(port) is Port)

    def _fire_many(self, before: int, most: int | None) -> None:
        limits, size = self.memory.limits, self._size()
        facts = size + sum(len(watch.table.rows) for watch in self.watches.values())
        deadline = Deadline(limits.seconds + facts * _SECONDS_FOR_EACH_FACT)
        end = before + (limits.firings if most is None else min(most, limits.firings))
        while self.fired < end:
            if not self._fire(min(end - self.fired, _FIRINGS_BETWEEN_CHECKS)):
                return
            if deadline.passed:
                raise self.runaway(f"was still going after {deadline.seconds:.0f} seconds")
            if self.fired % 1024 < _FIRINGS_BETWEEN_CHECKS and self._size() - size > limits.facts // 3:
                raise self.runaway(f"added more than {limits.facts // 3:,} facts")
        if (most is None or most > limits.firings) and self.waiting(1):
            raise self.runaway(f"reached the limit of {limits.firings:,} firings")

    def runaway(self, what: str) -> LimitError:
        busiest = Counter(rule_of(match) for _, _, match in self.log).most_common(3)
        named = ", ".join(f"{rule.cite()}: {count:,}" for rule, count in busiest)
        return LimitError(
            f"the run {what}; the busiest rules of its last {len(self.log):,} firings were {named}",
            busiest[0][0].span if busiest else None,
            "`change` and `set` make a new fact, which may match again: add a condition that ends the loop. "
            "From Python, `limits=` allows more",
        )


def _is_graded(memory: WorkingMemory, attribute: Attribute) -> bool:
    table = memory.stated.get(attribute.slot)
    return (
        table is not None
        and not attribute.derived
        and not attribute.asked
        and bool(table.masks or table.beliefs)
    )


def _given_gaps(program: p.Program) -> list[Attribute]:
    """The relations to which some action adds a fact with an empty cell."""
    actions = (action for rule in program.action_rules for action in rule.actions)
    return [action.attribute for action in actions if action.attribute and p.Const(UNKNOWN) in action.terms]
