"""Writes the joins of action rules as Python.

`offer(fact, t)` makes the quickest tests when a change happens, and pushes the seed if it passes. `scan(fact, t)`
yields the matches that the change at time `t` completed, in the order in which they fire, and checks after each
that what its loops have matched still holds. `act(fact, t, after)` has the same loops with the actions inside, and
yields only when something else must fire first. `recheck` and `fire` take a match that `scan` has found.

A match belongs to the seed of its newest fact, so refraction needs no record of it. The exception is a match that
a removal unblocked. Its seed is newer than any other that can reach it, and so runs first: it notes the match in
`unblocked`, where the older seeds look.
"""

from __future__ import annotations

from educe.engine.codegen.compiler import Compiler
from educe.engine.codegen.unit import Code, tuple_of
from educe.engine.production.conditions import ConditionWriter, Forms
from educe.engine.production.firing import FEW_LEVELS, write_firing
from educe.engine.production.joins import JoinPlan
from educe.engine.production.kinds import is_quick, is_sum
from educe.engine.production.loops import Loops
from educe.engine.production.patterns import Pattern
from educe.ir import program as p
from educe.ir.scopes import free

_MOST_PROBED = 3
_WORTH_PROBING = 6
_PARAMETERS = {
    "offer": ["fact", "t"],
    "scan": ["fact", "t"],
    "act": ["fact", "t", "after"],
    "recheck": ["match"],
    "fire": ["match"],
}


def join_code(
    compiler: Compiler, purpose: str, pattern: Pattern, seed: int, plan: JoinPlan, forms: Forms
) -> Code:
    """`purpose` names the function. The code is bound to the state and the seed."""

    def write() -> Code:
        writer = ConditionWriter(compiler)
        writer.aim(pattern, plan, forms)
        with writer.function(*_PARAMETERS[purpose]) as name:
            getattr(_Functions(writer, seed), purpose)()
        return writer.finish(name, "S", "seed")

    anatomy = pattern.acting if purpose in ("act", "fire") else pattern.anatomy
    level = min(pattern.level, FEW_LEVELS + 1) if purpose == "act" else 0
    return pattern.templates.code((purpose, seed, plan, forms, level), anatomy, write)


def write_offer(writer: ConditionWriter, seed: int, fact: str) -> None:
    """A missing partner or a blocker needs no seed now: its own coming or going will make one.

    The code is a loop that runs once, so that several offers can follow each other in one function.
    """
    with writer.block("while True:"):
        depth = writer.depth
        _Offer(writer, seed).probe(fact)
        while writer.depth > depth:
            writer.depth -= 1
            if writer.depth > depth:
                writer.emit("else: continue")
            writer.emit("break")


class _Offer(Loops):
    @property
    def leave(self) -> str:
        return "continue" if self.nesting else "break"

    def probe(self, changed: str) -> None:
        writer, pattern = self.writer, self.pattern
        stack, source = writer.hoist(f"{writer.seed}.stack"), writer.hoist(f"{writer.seed}.source")
        push = f"{stack}.append(({source}, {changed}, t, None, None)); break"
        if self.seed >= len(pattern.atoms) and writer.gaps[self.seed]:
            return writer.emit(push)
        self._bind_seed(changed)
        guard = pattern.guard and pattern.guard.number
        self.atoms = [access for access in self.atoms if access.number != guard and not access.transient]
        while True:
            for test in [test for test in self.tests if is_quick(test) and free(test) <= self.scope.keys()]:
                self.tests.remove(test)
                writer.test(test, self.scope, self.leave)
            for test in [test for test in self.tests if is_sum(test) and free(test) <= self.scope.keys()]:
                self.tests.remove(test)
                with writer.block("try:"):
                    writer.step(test, self.scope, leave=self.leave)
                writer.emit("except Exception: pass")  # the scan meets it again, and decides or reports it
            for each in [each for each in self.negations if writer.is_inline(each)]:
                if self._has_shared(each) and self._is_ready(each, True):
                    self.negations.remove(each)
                    writer.emit(f"if {writer.blocked(each, self.scope)}: {self.leave}")
            ready = [
                each for each in self.atoms if each.number not in self.buckets and self._is_ready(each, True)
            ]
            known = [each for each in self.atoms if each in ready or each.number in self.buckets]
            access = next((each for each in known if each.number in writer.unique), None)
            if not access and self.nesting < _MOST_PROBED and known and known[0] is self.atoms[0]:
                access = known[0]
            goes_on = access and (len(known) < len(self.atoms) or self._may_fail())
            for each in sorted(ready, key=lambda each: not free(pattern.atoms[each.number])):
                if goes_on:
                    bucket = self.buckets[each.number] = writer.fresh("b")
                    writer.emit(f"{bucket} = {writer.bucket(each, self.scope)}")
                writer.emit(f"if not {bucket if goes_on else writer.has_key(each, self.scope)}: {self.leave}")
            if not (access and goes_on):
                return writer.emit(push)
            self.atoms.remove(access)
            fact = bucket = self.buckets[access.number]
            if access.number not in writer.unique:
                writer.emit(f"if len({bucket}) > {_WORTH_PROBING}: {push}")
                writer.open(f"for {(fact := writer.fresh('f'))} in {bucket}:")
                self.nesting += 1
            writer.unpack(access.number, fact, "_", access.key, self.scope, self.leave)

    def _may_fail(self) -> bool:
        """Whether the facts of the atoms that are left could show an offer to be pointless."""
        if any(is_quick(test) or is_sum(test) for test in self.tests):
            return True
        unchecked = (
            part
            for access in self.atoms
            for position, part in enumerate(self.pattern.atoms[access.number].parts)
            if position not in access.key
        )
        return any(type(part) is not p.Var or part.name in self.scope for part in unchecked)


class _Functions(Loops):
    """Writes the body of one of a seed's functions."""

    def offer(self) -> None:
        write_offer(self.writer, self.seed, "fact")

    def act(self) -> None:
        self.acts = True
        self.given.append("after")
        self.scan()

    def scan(self) -> None:
        writer = self.writer
        self.given.append("t")
        is_atom = 0 <= self.seed < len(self.pattern.atoms)
        self._bind_seed("fact", "stamp" if is_atom else "_")
        if is_atom:
            self.facts[self.seed], self.stamps[self.seed] = "fact", "stamp"
            self.lapses[0].append(gone := f"stamp not in {writer.live(self.seed)}")
            writer.emit(f"if {gone}: return")
        if any(self._too_new(access.number) == "u" for access in self.atoms):
            writer.emit("u = t + 1")
            self.given.append("u")
        self._settle()
        if self.atoms or self.tests:
            writer.emit("lapsed = 0; seed.runs += 1")
        self._blocks()

    def _unpack_match(self) -> None:
        writer, pattern = self.writer, self.pattern
        self.facts = {number: writer.fresh("f") for number in range(len(pattern.atoms))}
        self.scope = {name: writer.fresh() for name in pattern.computed}
        writer.emit(f"{tuple_of(['_', 't', *self.facts.values(), *self.scope.values()])} = match")

    def fire(self) -> None:
        self._unpack_match()
        write_firing(self.writer, self.facts, self.scope)

    def recheck(self) -> None:
        """Whether a match that was found ahead of its time has held ever since."""
        writer, pattern = self.writer, self.pattern
        self._unpack_match()
        for number, atom in enumerate(pattern.atoms):
            stamp = self.stamps[number] = writer.fresh("s")
            unused = [
                i for i, part in enumerate(atom.parts) if not pattern.negations or type(part) is p.Const
            ]
            writer.unpack(number, self.facts[number], stamp, unused, self.scope, "return")
            writer.emit(f"if {stamp} not in {writer.live(number)}: return")
        for access in self.negations:
            writer.emit(f"if {writer.blocked(access, self.scope)}: return")
        self._skip_if_unblocked_later()
        writer.emit("return True")
