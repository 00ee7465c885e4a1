"""Writes the code for single conditions of a join: unpacking a fact, a test, a lookup and a negation."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from educe.engine.codegen.compiler import Compiler
from educe.engine.codegen.crisp import CrispWriter, is_plain_lookup
from educe.engine.codegen.terms import Scope
from educe.engine.codegen.unit import tuple_of
from educe.engine.production.indexes import SMALL, union
from educe.engine.production.joins import Access, JoinPlan
from educe.engine.production.kinds import calls_host, equates, is_quick
from educe.engine.production.patterns import Negation, Pattern
from educe.engine.production.ranges import Choice, choices_of
from educe.engine.production.searches import as_functions, write_bounds
from educe.ir import program as p
from educe.ir.scopes import free
from educe.types.values import List, type_of


class Forms(NamedTuple):
    """What generated code assumes of the stores of a rule's conditions."""

    gaps: tuple[bool, ...]
    """For each, whether its facts may have unknown cells."""
    unique: frozenset[int]
    """The numbers of those that the plan finds by a unique index."""
    dated: bool
    """Whether a cell that the rule tests for equality may be a date or a time."""


def turn_of(test: p.Node) -> tuple[bool, bool]:
    """Orders tests: the quick ones first, and among them last those that nearly every fact passes."""
    unequal = isinstance(test, p.Comparison) and test.operator == "!="
    return not is_quick(test), is_quick(test) and (unequal or type(test) is p.Not and equates(test.condition))


def _cannot_fail(node: p.Node) -> bool:
    return not isinstance(node, p.ValueTest) or equates(node)


class ConditionWriter(CrispWriter):
    """In its code, the seed has the store of each condition of the pattern, and counts the facts tried."""

    def __init__(self, compiler: Compiler) -> None:
        super().__init__(compiler.modes, lambda attribute: False, lambda attribute: True)
        self.compiler = compiler
        self.cells: dict[str, list[str]] = {}
        """The locals that hold the cells of some facts already."""
        self.origins: dict[str, tuple[int, int]] = {}
        """For each local that holds a cell: the number of the condition, and the position."""

    def aim(self, pattern: Pattern, plan: JoinPlan, forms: Forms, seed: str = "seed") -> None:
        """What is written next is for this rule. Only an offer can have its seed under another name."""
        self.matched = pattern
        self.plan = plan
        self.gaps, self.unique, dated = forms
        self._undated = [] if dated else [pattern.atoms[number].parts[i] for number, i in pattern.equated]
        self.seed = seed
        self.conditions = pattern.conditions
        self._tested = free(*pattern.tests, *pattern.atoms[len(pattern.written) :])
        self._blockers: dict[int, str] = {}

    def live(self, number: int) -> str:
        return self.hoist(f"{self.seed}.stores[{number}].live")

    def _key(self, access: Access, scope: Scope) -> str:
        return self.key(self.conditions[access.number], access.key, scope, bare=True)

    def _index(self, access: Access) -> str:
        return self.hoist(f"{self.seed}.stores[{access.number}].index({access.key})")

    def bucket(self, access: Access, scope: Scope) -> str:
        """An expression for what the index has under the key, or None."""
        if access.transient:
            return f"{self.seed}.select({access.number}, {access.key}, {self._key(access, scope)}, t)"
        return f"{self._index(access)}.get({self._key(access, scope)})"

    def has_key(self, access: Access, scope: Scope) -> str:
        if access.transient:
            key, store = self._key(access, scope), f"{self.seed}.stores[{access.number}]"
            known = (
                f"{self.hoist(f'{store}.witnesses({access.key})')}.get({key}) in {self.live(access.number)}"
            )
            return f"({known} or {self.seed}.find_witness({access.number}, {access.key}, {key}))"
        return f"({self._key(access, scope)} in {self._index(access)})"

    def check_epoch(self) -> None:
        """For wherever other code has run, which may have changed the form of a store."""
        self.emit(f"if seed.epoch is not {self.hoist('seed.epoch')}: seed.start_again()")

    @contextmanager
    def unpacked(self, fact: str, width: int) -> Iterator[None]:
        """For a fact that several rules look at."""
        known = self.cells
        if width and fact not in known:
            self.cells = {**known, fact: [self.fresh() for _ in range(width)]}
            self.emit(f"_, {tuple_of(self.cells[fact])} = {fact}")
        yield
        self.cells = known

    def unpack(
        self, number: int, fact: str, stamp: str, known: Collection[int], scope: Scope, leave: str
    ) -> None:
        """Match the cells of a fact against its atom, but for those at the `known` positions."""
        parts = self.conditions[number].parts
        wanted = [i for i, part in enumerate(parts) if i not in known and self._matters(part)]
        cells = self.cells.get(fact) or [self.fresh() if i in wanted else "_" for i in range(len(parts))]
        self.origins.update({cells[i]: (number, i) for i in wanted})
        if wanted and fact not in self.cells:
            self.emit(f"{stamp}, {tuple_of(cells)} = {fact}")
        elif stamp != "_":
            self.emit(f"{stamp} = {fact}[0]")
        if self.gaps[number] and number < len(self.matched.atoms):  # an unknown cell matches only `_`
            for i in wanted:
                self.emit(f"if {cells[i]} is UNKNOWN: {leave}")
        for i in sorted(wanted, key=lambda i: type(parts[i]) is not p.Const):
            self.bind(parts[i], cells[i], scope, leave)

    def _matters(self, part: p.Term) -> bool:
        return type(part) is not p.Var or not part.anonymous or part.name in self._tested

    # Tests

    def equality(self, left: p.Term, right: p.Term, scope: Scope) -> str:
        """Python's own will do where one side cannot be a date or a time."""
        if left in self._undated or right in self._undated:
            return f"({self.term(left, scope)} == {self.term(right, scope)})"
        return super().equality(left, right, scope)

    def holds(self, node: p.Condition, scope: Scope) -> str:
        if type(node) is p.Member and type(node.collection) is p.Const and free(node) <= scope.keys():
            values = node.collection.value
            if type(values) is List and not any(type_of(value).temporal for value in values):
                return f"({self.term(node.item, scope)} in {self.constant(frozenset(values))})"
        return super().holds(node, scope)

    def test(self, test: p.Condition, scope: Scope, leave: str, unknown_passes: bool = False) -> None:
        """Leave unless a test holds, or an equation binds its pattern. Where plain code fails, the graded decides."""
        if is_quick(test) and free(test) <= scope.keys() and all(map(_cannot_fail, p.walk(test))):
            self.step(test, scope, leave=leave)
            return
        otherwise = leave
        if free(test) <= scope.keys():
            otherwise = f"if {self._strength(test, scope)} {'<' if unknown_passes else '<='} 0: {leave}"
        with self.block("try:"):
            self.step(test, scope, leave=leave)
        with self.block("except FAILURES:"):
            self.emit(otherwise)
        if calls_host(test):
            with self.block("finally:"):
                self.check_epoch()

    def _strength(self, condition: p.Condition, scope: Scope) -> str:
        names = tuple(sorted(free(condition) & scope.keys()))
        judge = f"{self.constant(self.compiler)}.strength({self.constant(condition)}, {self.constant(names)})"
        return f"{judge}(S, {', '.join(scope[name] for name in names)})"

    def _ordered(self, access: Access) -> str:
        assert access.range
        store = f"{self.seed}.stores[{access.number}]"
        return self.hoist(f"{store}.ordered_index({access.key}, {access.range.column}, {access.range.reach})")

    def _bounds(self, access: Access, tests: Sequence[p.Condition], scope: Scope) -> list[str]:
        assert access.range
        atom, negations = self.conditions[access.number], self.plan.negations
        return write_bounds(
            self, atom, access.range, tests, scope, lambda n, inner: self.blocked(negations[n], inner)
        )

    def narrow(self, access: Access, tests: Sequence[p.Condition], scope: Scope, bucket: str) -> None:
        """Set `near` to the part of a bucket that a search or a choice leaves."""
        if access.range:
            negated = [side for _, side in access.range.negations]
            downwards = 1 not in negated and (-1 in negated or not access.range.upper)
            bounds = as_functions(self._bounds(access, tests, scope))
            found = f"{self._ordered(access)}.between({self._key(access, scope)}, {bounds}, {downwards})"
        else:
            assert access.choice is not None
            atom = self.conditions[access.number]
            probes = [
                self._probe(access, each, scope)
                for each in choices_of(tests[access.choice], atom, scope.keys())
            ]
            found = f"{self.constant(union)}({', '.join(probes)})" if probes else "None"
        self.emit(f"try: near = {found} if len({bucket}) > {SMALL} else None")
        self.emit("except FAILURES: near = None")
        self.emit(f"if near is None: near = {bucket}")
        self.emit(f"elif len(near) > {4 * SMALL}: seed.count(near)")  # the loop may stop at its first fact

    def _probe(self, access: Access, choice: Choice, scope: Scope) -> str:
        atom = self.conditions[access.number]
        positions = tuple(sorted([*access.key, choice.position]))
        place = positions.index(choice.position)
        before, after = (self.key(atom, part, scope) for part in (positions[:place], positions[place + 1 :]))
        values = (
            self.items(choice.term, scope) if choice.is_list else tuple_of([self.term(choice.term, scope)])
        )
        return tuple_of([self._index(access._replace(key=positions)), before, values, after])

    # Negations

    def _negation(self, access: Access) -> Negation:
        return self.matched.negations[access.number - len(self.matched.atoms)]

    def is_inline(self, access: Access) -> bool:
        """Whether one lookup tells if a negation is blocked."""
        atom, tests, shared, _ = self._negation(access)
        unkeyed = [part for _, part in self._unkeyed(access)]
        compares = not unkeyed or access.number in self.unique and p.Build not in map(type, unkeyed)
        return is_plain_lookup(atom, set(shared)) and compares and not tests and not self.gaps[access.number]

    def _unkeyed(self, access: Access) -> list[tuple[int, p.Term]]:
        """The cells of a negated atom that have a value, and are not in the key of its index."""
        atom, _, shared, _ = self._negation(access)
        return [
            (i, part) for i, part in enumerate(atom.parts) if i not in access.key and free(part) <= {*shared}
        ]

    def blocked(self, access: Access, scope: Scope) -> str:
        """An expression for whether some fact blocks a negation."""
        negation = self._negation(access)
        if self.is_inline(access):
            if len(access.key) == len(negation.atom.parts):
                return f"({self.key(negation.atom, access.key, scope)} in {self.rows_of(negation.atom.attribute)})"
            same = [f" and held[1][{i}] == {self.term(part, scope)}" for i, part in self._unkeyed(access)]
            return (
                f"((held := {self.bucket(access, scope)}){''.join(same)})"
                if same
                else self.has_key(access, scope)
            )
        if access.number not in self._blockers:
            inner = {name: self.fresh() for name in negation.shared}
            with self.function(*inner.values()) as self._blockers[access.number]:
                self._find_blocker(access, negation, inner)
        return f"{self._blockers[access.number]}({', '.join(scope[name] for name in negation.shared)})"

    def _find_blocker(self, access: Access, negation: Negation, scope: Scope) -> None:
        number = access.number
        if self.gaps[number]:  # an unknown cell may hold any value, so no index can rule its row out
            columns = sum(1 << i for i, part in enumerate(negation.atom.parts) if self._matters(part))
            with self.block(f"if {self.hoist(f'{self.seed}.stores[{number}]')}.gap_columns & {columns}:"):
                self.emit(f"seed.credit -= len({self.live(number)})")
                self.emit(f"return {self._strength(negation.condition, scope)} >= 0")
        if access.range and number not in self.unique:
            self._search_blocker(access, negation, scope)
            return
        self.emit(f"facts = {self.bucket(access._replace(transient=False), scope)}")
        self.emit("if not facts: return False")
        if number in self.unique:
            self.emit("fact = facts")
            self._try_blocker(number, negation, access.key, scope, "return False")
            self.emit("return True")
            return
        if access.choice is not None:
            self.narrow(access, negation.tests, scope, "facts")
            self.emit("facts = near")
        with self.block(f"if len(facts) <= {3 * SMALL}:"):
            self.emit("seed.credit -= len(facts)")
            self.emit("if seed.credit < 0: seed.review()")
            with self.block("for fact in facts:"):
                self._try_blocker(number, negation, access.key, scope)
                self.emit(f"if fact[0] in {self.live(number)}: return True")
            self.emit("return False")
        # The fact that blocked it last time is the likeliest to do so again.
        last = self.hoist(f"[]  # {number}")
        with self.block(f"for fact in {last}:"):
            self._try_blocker(number, negation, (), scope)
            self.emit(f"if fact[0] in {self.live(number)}: return True")
        with self.block(f"for fact in seed.newest_first({number}, facts, seed.NEVER):"):
            self._try_blocker(number, negation, access.key, scope)
            self.emit(f"if fact[0] not in {self.live(number)}: continue")
            self.emit(f"{last}[:] = fact,")
            self.emit("return True")
        self.emit("return False")

    def _search_blocker(self, access: Access, negation: Negation, scope: Scope) -> None:
        """Goes in order of the variable, and stops where the rest are out of its bounds."""
        assert access.range
        index, key = self._ordered(access), self._key(access, scope)
        lower, upper = self._bounds(access, negation.tests, scope)
        start = f", lambda value: {lower}" if lower else ""
        self.emit("seed.credit -= 4")
        for facts, within in (
            (f"{index}.rising({key}{start})" if upper else f"{index}.falling({key})", upper or lower),
            (f"{index}.unordered[{key}].values() if {key} in {index}.unordered else ()", None),
        ):
            with self.block(f"for fact in {facts}:"):
                if within:
                    with self.block("try:"):
                        self.emit(f"value = fact[1][{access.range.column}]")
                        self.emit(f"if not ({within}): break")
                    self.emit("except FAILURES: pass")
                self.emit("seed.credit -= 2")
                self._try_blocker(access.number, negation, access.key, scope)
                self.emit("return True")
        self.emit("return False")

    def _try_blocker(
        self, number: int, negation: Negation, known: Collection[int], scope: Scope, leave: str = "continue"
    ) -> None:
        inner = dict(scope)
        self.unpack(number, "fact", "_", known, inner, leave)
        for test in sorted(negation.tests, key=turn_of):
            self.test(test, inner, leave, unknown_passes=True)
