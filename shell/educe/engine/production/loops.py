"""Writes the nested loops of a join, which yield its matches in the order in which they fire."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import takewhile
from operator import itemgetter
from typing import Any

from educe.engine.codegen.compiler import Compiler
from educe.engine.codegen.terms import Scope
from educe.engine.codegen.unit import tuple_of
from educe.engine.production.conditions import ConditionWriter, turn_of
from educe.engine.production.firing import must_give_way, write_firing
from educe.engine.production.indexes import SMALL
from educe.engine.production.joins import START, Access, binds, seed_tests, tests_on
from educe.engine.production.kinds import calls_host, is_quick
from educe.ir import program as p
from educe.ir.scopes import free
from educe.types.values import Row, sort_key

_MOST_NESTED = 14  # Python refuses more than 20 nested blocks


def _sort_by_value(found: list[tuple[Any, ...]], facts: int, values: int) -> None:
    """Each entry has some facts and then some values. The newest facts come first, and then the least values."""
    if len(found) > 1:
        found.sort(key=lambda entry: [sort_key(value) for value in entry[facts : facts + values]])
        found.sort(key=itemgetter(slice(facts)), reverse=True)


def _alternatives(
    compiler: Compiler, test: p.Condition, given: Row, wanted: Row, *arguments: Any
) -> list[Row]:
    """The values that an `or` or an `in` can give its unbound variables."""
    solutions = compiler.solutions(test, given)(*arguments)
    return list(
        {tuple([found[name] for name in wanted]): None for found, strength in solutions if strength > 0}
    )


class Loops:
    """The nested loops of one function, and what they have bound so far."""

    def __init__(self, writer: ConditionWriter, seed: int) -> None:
        self.writer = writer
        self.pattern = pattern = writer.matched
        self.seed = seed
        self.scope: Scope = {}
        self.facts: dict[int, str] = {}
        self.stamps: dict[int, str] = {}
        self.buckets: dict[int, str] = {}
        self.atoms = list(writer.plan.atoms)
        self.negations = list(writer.plan.negations)
        self.tests = list(pattern.tests)
        self.blocking = list(seed_tests(pattern, seed))
        """These four list what the code has yet to look at."""
        self.lapses: list[list[str]] = [[]]
        """For the seed and then each loop that yields: the tests of whether what it matched no longer holds."""
        self.unwound: set[int] = set()
        """The levels that the code may put in `lapsed`, to leave several loops at once."""
        self.probed: set[int] = set()
        self.given: list[str] = []
        """The locals that all its loops may read."""
        self.nesting = 0
        self.is_split = False
        """Its inner loops are in a function of their own."""
        self.acts = False
        """It fires its matches."""
        self.timeless = False
        """It matches facts of any age."""

    @property
    def leave(self) -> str:
        return "continue" if self.nesting else "return"

    def _too_new(self, number: int) -> str:
        """The least stamp that the seed leaves to others. Of one change's new facts, the earliest owns the match."""
        return "t" if number < self.seed or self.seed == START else "u"

    def _bind_seed(self, fact: str, stamp: str = "_") -> None:
        if self.seed != START:
            constants = p.constants_of(self.pattern.conditions[self.seed])[0]  # these chose the seed
            self.writer.unpack(self.seed, fact, stamp, constants, self.scope, self.leave)

    # Conditions that need no loop

    def _is_ready(self, access: Access, quick: bool = False) -> bool:
        parts = [self.pattern.conditions[access.number].parts[i] for i in access.key]
        return free(*parts) <= self.scope.keys() and not (quick and p.Build in map(type, parts))

    def _has_shared(self, access: Access) -> bool:
        return self.scope.keys() >= set(
            self.pattern.negations[access.number - len(self.pattern.atoms)].shared
        )

    def _require(self, lapse: str) -> None:
        self.writer.emit(f"if {lapse}: {self.leave}")
        self.lapses[-1].append(lapse)

    def _test(self, allowed: Callable[[p.Condition], bool]) -> None:
        """Make the allowed tests whose variables are bound, and follow the equations that bind more."""
        scope, writer = self.scope, self.writer
        while True:
            for tests in (self.tests, self.blocking):
                ready = [test for test in tests if free(test) <= scope.keys() and allowed(test)]
                for test in sorted(ready, key=turn_of):
                    tests.remove(test)
                    writer.test(test, scope, self.leave, unknown_passes=tests is self.blocking)
            equation = next(
                (test for test in self.tests if binds(test, scope.keys()) and allowed(test)), None
            )
            if equation is None:
                return
            self.tests.remove(equation)
            writer.test(equation, scope, self.leave)

    def _settle(self) -> None:
        """All that can be decided with the variables that are bound now. The host is called last."""
        for allowed in (lambda test: not calls_host(test), lambda test: True):
            while True:
                self._test(allowed)
                self._look_up()
                if not (access := next(iter(self._fetchable()), None)):
                    break
                fact = self.writer.fresh("f")
                self.writer.emit(f"{fact} = {self.writer.bucket(access, self.scope)}")
                self.writer.emit(f"if {fact} is None: {self.leave}")
                self._take(access, fact)

    def _fetchable(self) -> list[Access]:
        """The atoms that can have only one fact now. None may bind what a search before it was planned to bind."""
        unique = self.writer.unique
        before = takewhile(
            lambda each: each.number in unique or not (each.searches or each.partners), self.atoms
        )
        return [access for access in before if access.number in unique and self._is_ready(access)]

    def _take(self, access: Access, fact: str) -> None:
        """Match a fact that an index gave. A bucket may list removed ones."""
        writer, number = self.writer, access.number
        self.atoms.remove(access)
        self.facts[number], self.stamps[number] = fact, (stamp := writer.fresh("s"))
        writer.unpack(number, fact, stamp, access.key, self.scope, self.leave)
        self._test(is_quick)
        gone = f"{stamp} not in {writer.live(number)}"
        late = [] if self.timeless else [f"{stamp} >= {self._too_new(number)}"]
        if unfit := late + [gone] * (number not in writer.unique):
            writer.emit(f"if {' or '.join(unfit)}: {self.leave}")
        self.lapses[-1].append(gone)

    def _look_up(self) -> None:
        """A lookup is made as soon as its key is known, since no loop before its own can make up for a miss."""
        writer = self.writer
        for access in sorted(self.negations, key=writer.is_inline, reverse=True):
            if self._has_shared(access):
                self.negations.remove(access)
                self._require(writer.blocked(access, self.scope))
        for access in self.atoms:
            if access.number in self.probed or not self._is_ready(access) or access in self._fetchable():
                continue
            self.probed.add(access.number)
            if access.number in writer.unique:
                self._require(f"not {writer.has_key(access, self.scope)}")
                continue
            bucket = self.buckets[access.number] = writer.fresh("b")
            writer.emit(f"{bucket} = {writer.bucket(access, self.scope)}")
            if access is self.atoms[0] or self.timeless:
                writer.emit(f"if not {bucket}: {self.leave}")
            else:
                self._require(f"not {bucket} or {bucket}[0][0] >= {self._too_new(access.number)}")

    # Loops

    def _next_block(self) -> list[Access] | None:
        """An atom in its written order has a lazy loop. Any others form a block, whose matches are sorted.

        None stands for a last block, of all that is left, in which some condition binds a variable in several ways.
        """
        pattern, bound = self.pattern, set(self.scope)
        left = sorted([access.number for access in self.atoms if access.number < len(pattern.written)])
        for size, access in enumerate(self.atoms, 1):
            atom = pattern.atoms[access.number]
            if access.number >= len(pattern.written) and not free(atom) <= bound:
                break
            bound |= free(atom)
            written = sorted([each.number for each in self.atoms[:size] if each.number in left])
            if written == left[: len(written)]:
                return self.atoms[:size]
        return None

    def _blocks(self) -> None:
        writer, first, depths = self.writer, len(self.lapses), []
        block: list[Access] | None = []
        while block is not None and (self.atoms or self.tests):
            if self.nesting >= _MOST_NESTED:
                self.is_split = True
                with self._continued(["lapsed"]) as call:
                    self._blocks()
                    writer.emit("return lapsed")
                writer.emit(f"lapsed = yield from {call[0]}")
                break
            depths.append(writer.depth)
            self.lapses.append([])
            block = self._next_block()
            if block and len(block) == 1:
                self._loop(block[0])
            else:
                self._sorted(block or list(self.atoms), by_value=block is None)
        else:
            self._yield()
        for level, depth in reversed(list(enumerate(depths, first))):
            if level < len(self.lapses) - 1 and min(self.unwound, default=level) < level:
                with writer.block("if lapsed:"):
                    writer.emit(f"if lapsed < {level}: break")
                    writer.emit("lapsed = 0")
            elif level in self.unwound:
                writer.emit("lapsed = 0")
            writer.depth = depth

    def _yield(self) -> None:
        """After the firing, the code leaves the loops inside the outermost whose match no longer holds."""
        writer, pattern = self.writer, self.pattern
        self._skip_if_unblocked_later()
        facts = [self.facts[number] for number in range(len(pattern.atoms))]
        values = [self.scope[name] for name in pattern.computed]
        match = tuple_of([writer.constant(pattern), "t", *facts, *values])
        if self.acts:
            with writer.block("if after:"):
                writer.emit(f"if seed.has_fired({match}, after): {self.leave}")
                writer.emit("after = None")
        consumed = pattern.consumed if self.acts else ()
        if self.seed >= len(pattern.atoms) and not consumed:
            writer.emit(f"{writer.hoist('seed.matching.unblocked')}[{self._key()}] = t")
        gone = {f"{self.stamps[number]} not in {writer.live(number)}" for number in consumed}
        ends = next((level for level, each in enumerate(self.lapses) if gone & {*each}), len(self.lapses) - 1)
        if self.acts:
            write_firing(writer, self.facts, self.scope)
            if ends == 0 and not self.is_split:  # no other match is left, and so it needs no generator
                writer.emit("return")
                return
        with writer.block(f"if {must_give_way(writer)}:") if self.acts else nullcontext():
            writer.emit(f"yield {match}")
            writer.check_epoch()
        for level, lapses in enumerate(self.lapses[:-1][: ends + 1]):
            if lapses:
                writer.emit(f"if {level == ends or ' or '.join(lapses)}: {self._unwind(level)}")

    def _unwind(self, level: int) -> str:
        """The statement that goes on with the next fact of an outer loop. Level 0 is the seed."""
        if not level and not self.is_split:
            return "return"
        if level == len(self.lapses) - 2:
            return "break"
        self.unwound.add(level or -1)
        return f"lapsed = {level or -1}; break"

    def _key(self) -> str:
        """As `matches.key_of` has it."""
        stamps = [self.stamps[number] for number in range(len(self.pattern.atoms))]
        values = [self.scope[name] for name in self.pattern.computed]
        return tuple_of([self.writer.hoist("seed.pattern.number"), *stamps, *values])

    def _skip_if_unblocked_later(self) -> None:
        if self.pattern.negations:
            unblocked = self.writer.hoist("seed.matching.unblocked")
            self.writer.emit(f"if {unblocked} and {unblocked}.get({self._key()}, 0) > t: {self.leave}")

    def _locals(self) -> list[str]:
        groups = (self.facts, self.stamps, self.buckets, self.scope)
        return list(dict.fromkeys(name for group in groups for name in group.values()))

    @contextmanager
    def _continued(self, more: list[str]) -> Iterator[list[str]]:
        """Write the inner loops as a function of their own. The list then holds the call."""
        arguments = [*self.given, *more, *self._locals()]
        nesting, call = self.nesting, list[str]()
        self.nesting = 0
        with self.writer.function(*arguments) as name:
            yield call
        self.nesting = nesting
        call.append(f"{name}({', '.join(arguments)})")

    def _loop(self, access: Access) -> None:
        writer, number = self.writer, access.number
        bucket, late = self._narrowed(access), "seed.NEVER" if self.timeless else self._too_new(number)
        with writer.block(f"if (size := len({bucket})) <= {4 * SMALL}:"):
            writer.emit("seed.credit -= size")
            if not self.nesting % 2:  # two such loops cannot take long
                writer.emit("if seed.credit < 0: seed.review()")
            # A firing may change any bucket, and an inner scan may sweep a large one.
            writer.emit(f"facts = {bucket}[::-1]")
        writer.emit(f"else: facts = seed.newest_first({number}, {bucket}, {late})")
        writer.open(f"for {(fact := writer.fresh('f'))} in facts:")
        self.nesting += 1
        self._take(access, fact)
        self._settle()

    def _narrowed(self, access: Access) -> str:
        """The name of the facts that a loop must try: its bucket, or the part of it that can match."""
        writer, bucket = self.writer, self.buckets[access.number]
        if access.searches and not self.timeless:
            writer.narrow(access, tests_on(self.pattern, self.seed, access.number), self.scope, bucket)
            return "near"
        if access.partners and not self.timeless:
            writer.emit(f"near = {self._reduction(access)}({bucket})")
            return "near"
        return bucket

    def _reduction(self, access: Access) -> str:
        """Remembers which facts take part in a join that does not depend on the seed."""
        writer, pattern, inner = self.writer, self.pattern, Loops(self.writer, START)
        inner.timeless = True
        inner.atoms = [each for each in self.atoms if each.number in access.partners[1:]]
        names = free(*(pattern.atoms[number] for number in access.partners))
        inner.tests = [test for test in self.tests if free(test) <= names]
        inner.negations = [
            each
            for each in self.negations
            if names >= set(pattern.negations[each.number - len(pattern.atoms)].shared)
        ]
        read = (*access.partners, *(each.number for each in inner.negations))
        with writer.function("fact") as takes_part:
            writer.unpack(access.number, "fact", "_", access.key, inner.scope, "return")
            inner._settle()
            inner._eagerly(list(inner.atoms), lambda: writer.emit("return True"), "if {}: return True", [])
        return writer.hoist(f"seed.reduction({read}, lambda fact: {takes_part}(fact))")

    def _eagerly(
        self, block: Sequence[Access], finish: Callable[[], None], call: str, more: list[str]
    ) -> None:
        """Loops that never yield. `call` is the statement by which they go on in another function."""
        for place, access in enumerate(block):
            if access not in self.atoms:  # it needed no loop
                continue
            if self.nesting >= _MOST_NESTED:
                with self._continued(more) as calls:
                    self._eagerly(block[place:], finish, call, more)
                return self.writer.emit(call.format(calls[0]))
            self._loop(access)
        return finish()

    def _sorted(self, block: list[Access], by_value: bool) -> None:
        """Find all the matches of a block, and then loop over them in the order in which they fire."""
        writer, pattern, found = self.writer, self.pattern, self.writer.fresh("found")
        before, nesting = set(self._locals()), self.nesting
        numbers = sorted(access.number for access in block if access.number < len(pattern.written))
        entry: list[str] = []

        def finish() -> None:
            if by_value:
                self._choose()
            entry.extend(self.facts[number] for number in numbers)
            entry.extend(self.scope[name] for name in pattern.variables if by_value)
            entry.extend(name for name in self._locals() if name not in before and name not in entry)
            writer.emit(f"{found}.append({tuple_of(entry)})")

        writer.emit(f"{found} = []")
        with writer.nested():
            self._eagerly(block, finish, "{}", [found])
        if by_value:
            writer.emit(
                f"{writer.constant(_sort_by_value)}({found}, {len(numbers)}, {len(pattern.variables)})"
            )
        else:
            writer.emit(f"{found}.sort(reverse=True)")
        writer.open(f"for {tuple_of(entry)} in {found}:")
        self.nesting = nesting + 1
        if self.lapses[-1]:
            writer.emit(f"if {' or '.join(self.lapses[-1])}: continue")

    def _choose(self) -> None:
        """Loop over the values of the variables that no atom binds. The general code finds them all at once."""
        writer, scope = self.writer, self.scope
        steps = writer.modes.schedule(self.tests, scope.keys()).steps
        while step := next((step for step in steps if step in self.tests), None):
            self.tests.remove(step)
            given = tuple(sorted(free(step) & scope.keys()))
            wanted = tuple(sorted(free(step) - scope.keys()))
            arguments = [writer.compiler, step, given, wanted]
            call = (
                f"{', '.join(map(writer.constant, arguments))}, S, {', '.join(scope[name] for name in given)}"
            )
            scope.update({name: writer.fresh() for name in wanted})
            writer.open(
                f"for {tuple_of(scope[name] for name in wanted)} in {writer.constant(_alternatives)}({call}):"
            )
            self.nesting += 1
            writer.emit("seed.credit -= 20")
            writer.emit("if seed.credit < 0: seed.review()")
            self._settle()
