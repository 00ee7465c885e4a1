"""Writes the lazy matchers of action rules, after Miranker's LEAPS.

A change *seeds* a generator for each condition that it touches. The generator yields the matches that
this change completed, newest facts first, and checks after each firing that they still hold. Every match
belongs to exactly one seed, so refraction needs no record of what has fired.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, filterfalse, islice
from typing import Any

from educe.engine.codegen.compiler import Compiler
from educe.engine.codegen.crisp import CrispWriter
from educe.engine.codegen.graded import MOST_LOOPS
from educe.engine.codegen.terms import Scope
from educe.engine.codegen.unit import Code, tuple_of
from educe.engine.production.matches import Match
from educe.engine.production.patterns import Pattern
from educe.engine.table import Table
from educe.errors import LimitError
from educe.ir import program as p
from educe.ir.analysis.binding import Positions, bound_positions
from educe.ir.attributes import Kind
from educe.ir.scopes import free
from educe.types.values import Row

Start = Callable[[Row, int], Iterator[Match] | None]
NEVER = 1 << 62
_WORTH_REDUCING = 24
_WORTH_PARTING = 200


def negated_positions(pattern: Pattern, atom: p.Atom) -> Positions:
    return bound_positions(atom, free(*pattern.atoms, *pattern.tests))


def is_simple(term: p.Term, scope: Scope) -> bool:
    return type(term) is p.Const or type(term) is p.Var and term.name in scope


def newest_first(bucket: Any) -> Iterator[Row]:
    """Copies a large bucket a part at a time, because the first row is often the only one wanted."""

    def parts() -> Iterator[Iterable[Row]]:
        size, seen = 8, set[Row]()
        while True:
            part = list(islice(reversed(bucket), size))
            yield filterfalse(seen.__contains__, part) if seen else part
            if len(part) < size:
                return
            seen.update(part)
            size *= 16

    return chain.from_iterable(parts())


class Reduction:
    """The rows of a join's first atom that take part in it, kept while the joined tables gain nothing.

    Without it, every change elsewhere in the rule would search the whole join again.
    """

    def __init__(self, tables: Sequence[Table], joins: Callable[[Row], Any]) -> None:
        self.tables = [table.rows for table in tables]
        self.joins = joins
        self.version: list[int] = []
        self.rows: list[Row] | None = None

    def __call__(self, bucket: Any) -> Iterable[Row]:
        version = [next(reversed(rows.values()), 0) for rows in self.tables]
        if version != self.version:
            self.version, self.rows = version, None
            return newest_first(bucket)
        if self.rows is None:
            self.rows = list(filter(self.joins, reversed(bucket)))
        return self.rows


@dataclass(slots=True)
class _Level:
    """The tests of whether what one loop has matched no longer holds."""

    removed: list[str] = field(default_factory=list)
    blocked: list[str] = field(default_factory=list)


class _Matcher:
    """The code for one seed: an atom's new row, the row that last blocked a negation, or the start."""

    def __init__(self, compiler: Compiler, pattern: Pattern, seed: int) -> None:
        self.compiler = compiler
        self.writer = CrispWriter(compiler.modes, lambda attribute: False, lambda attribute: True)
        self.pattern = pattern
        self.seed = seed
        self.scope: Scope = {}
        self.rows: dict[int, str] = {}
        self.levels = [_Level()]
        """The seed, and then each loop."""
        self.loops: list[int] = []
        self.in_order = True
        atoms, negations = pattern.atoms, pattern.negations
        self.atoms = {id(atom): number for number, atom in enumerate(atoms) if number != seed}
        self.negations = [(atom, len(atoms) + number) for number, atom in enumerate(negations)]

    def compile(self) -> Code:
        writer, pattern, scope = self.writer, self.pattern, self.scope
        with writer.function("seed", "t") as start:
            self._bind_seed()
            parts = [*(atom for atom in pattern.atoms if id(atom) in self.atoms), *pattern.tests]
            hidden = [part for part in parts if type(part) is p.Atom and part.attribute.hidden]
            rest = [part for part in parts if part not in hidden]  # the hidden relation has done the joining
            steps = [*hidden, *writer.modes.schedule(rest, {*scope, *free(*hidden)}).steps]
            while steps and type(steps[0]) is not p.Atom:
                self._test(steps.pop(0), "return")
            self._guard(steps)
            for atom in pattern.negations:  # a removal will seed its own generator
                positions = negated_positions(pattern, atom)
                if all(is_simple(atom.parts[i], scope) for i in positions):
                    writer.emit(f"if {writer.exists(atom, positions, scope)}: return")
            arguments = ["seed", "t", *dict.fromkeys(scope.values())]
            with writer.function(*arguments) as scan:
                self._scan(steps)
            matches = f"{scan}({', '.join(arguments)})"
            writer.emit(f"return {matches if self.in_order else f'agenda.rechecker.in_order({matches})'}")
        return writer.finish(start, "S", "agenda")

    def _bind_seed(self) -> None:
        pattern, writer = self.pattern, self.writer
        if self.seed < 0:
            return
        positive = self.seed < len(pattern.atoms)
        atom = (pattern.atoms + pattern.negations)[self.seed]
        positions = range(len(atom.parts)) if positive else negated_positions(pattern, atom)
        # The agenda has already chosen this seed by its constants.
        self._unpack(atom, "seed", [i for i in positions if type(atom.parts[i]) is not p.Const], "return")
        if positive:
            self.rows[self.seed] = "seed"
            self.levels[0].removed.append(f"{writer.rows_of(atom.attribute)}.get(seed) != t")

    def _unpack(self, atom: p.Atom, row: str, positions: Sequence[int], leave: str) -> None:
        cells = [self.writer.fresh() if i in positions else "_" for i in range(len(atom.parts))]
        if positions:
            self.writer.emit(f"{tuple_of(cells)} = {row}")
        for i in positions:
            self.writer.bind(atom.parts[i], cells[i], self.scope, leave)

    def _guard(self, steps: list[p.Condition]) -> None:
        """A missing partner will seed its own generator when it comes, so none is needed now."""
        bound = set(self.scope)
        likeliest_to_fail = sorted(steps, key=lambda step: free(step).isdisjoint(bound))
        for atom in likeliest_to_fail:
            if type(atom) is p.Atom:
                positions = tuple(
                    i for i in bound_positions(atom, bound) if type(atom.parts[i]) is not p.Build
                )
                keyed = (
                    not free(atom).isdisjoint(bound) or atom is steps[0] or len(positions) == len(atom.parts)
                )
                found = self.writer.exists(atom, positions if keyed else (), self.scope)
                self.writer.emit(f"if not ({found}): return")

    def _test(self, test: p.Condition, leave: str) -> None:
        writer, scope = self.writer, self.scope
        names = tuple(sorted(free(test)))
        safe = isinstance(test, p.Unify | p.Compare) and getattr(test, "operator", "!=") == "!="
        if safe and all(type(side) in (p.Var, p.Const) for side in p.children(test)):
            return writer.step(test, scope, leave=leave)
        if set(names) <= scope.keys():
            judge = f"{writer.constant(self.compiler)}.strength({writer.constant(test)}, {writer.constant(names)})"
            otherwise = f"if {judge}(S, {', '.join(scope[name] for name in names)}) <= 0: {leave}"
        else:
            otherwise = leave
        with writer.block("try:"):
            writer.step(test, scope, leave=leave)
        with writer.block("except FAILURES:"):
            writer.emit(otherwise)
        return None

    def _require(self, lapse: str, tests: list[str]) -> None:
        self.writer.emit(f"if {lapse}: {'continue' if self.loops else 'return'}")
        tests.append(lapse)

    def _lapsed(self, level: _Level) -> str:
        """No row need be looked up again while nothing has been removed."""
        memory = self.writer.hoist("agenda.memory")
        removed = f"{memory}.last_removal >= t and ({' or '.join(level.removed)})"
        return " or ".join([removed, *level.blocked] if level.removed else level.blocked)

    def _late(self, number: int) -> str:
        """Of two conditions that one change made true, the earlier one owns the match."""
        return ">= t" if number < self.seed else "> t"

    def _negate(self) -> None:
        writer, scope = self.writer, self.scope
        for atom, number in list(self.negations):
            positions = negated_positions(self.pattern, atom)
            if free(*(atom.parts[i] for i in positions)) <= scope.keys():
                self.negations.remove((atom, number))
                freed = writer.hoist(f"agenda.freed({writer.constant(atom.attribute)}, {positions})")
                since = f"{freed} and {freed}.get({writer.key(atom, positions, scope, True)}, -1)"
                self._require(
                    f"{writer.exists(atom, positions, scope)} or {since} {self._late(number)}",
                    self.levels[-1].blocked,
                )

    def _scan(self, steps: list[p.Condition]) -> None:
        writer, pattern = self.writer, self.pattern
        for lapse in self.levels[0].removed:
            writer.emit(f"if {lapse}: return")
        self._negate()
        for number, step in enumerate(steps):
            if type(step) is p.Atom:
                self._atom(step, steps[number + 1 :])
            else:
                self._test(step, "continue" if self.loops else "return")
            if number + 1 == len(steps) or type(steps[number + 1]) is p.Atom:
                self._negate()
                self._require_row()
        rows = [self.rows[number] for number in range(len(pattern.atoms))]
        values = [self.scope[name] for name in pattern.variables]
        writer.emit(f"yield {tuple_of([writer.constant(pattern), 't', *rows, *values])}")
        if self.loops:
            self._resume()

    def _resume(self) -> None:
        """After a firing, leave every loop inside the outermost one whose match has lapsed."""
        writer = self.writer
        if lapsed := self._lapsed(self.levels[0]):
            writer.emit(f"if {lapsed}: return")
        middle = list(enumerate(self.levels))[1:-1]
        if not middle:
            return
        writer.emit(
            f"lapsed = {''.join(f'{number} if {self._lapsed(level)} else ' for number, level in middle)}0"
        )
        writer.emit("if lapsed: break")
        for level, _ in reversed(middle):
            writer.depth -= 1
            writer.emit(f"if 0 < lapsed < {level}: break")
            writer.emit("lapsed = 0")

    def _atom(self, atom: p.Atom, later: list[p.Condition]) -> None:
        writer, scope, number = self.writer, self.scope, self.atoms[id(atom)]
        positions = bound_positions(atom, set(scope))
        row = self.rows[number] = writer.fresh("r")
        self.in_order &= all(earlier < number for earlier in self.loops if earlier >= 0)
        if len(positions) == len(atom.parts):
            writer.emit(f"{row} = {writer.key(atom, positions, scope)}")
        else:
            if len(self.loops) > MOST_LOOPS + 4:
                rule = self.pattern.rule
                raise LimitError(
                    f"{rule.cite()} has too many conditions with `_`", rule.span, "split it in two"
                )
            if not self.loops:
                writer.emit("lapsed = 0")
            writer.emit(f"bucket = {writer.source(atom, positions, scope)}")
            if reduced := self._reduction(atom, later):
                large, least = reduced, _WORTH_REDUCING
            else:
                large, least = f"{writer.constant(newest_first)}(bucket)", _WORTH_PARTING
            writer.open(f"for {row} in [*bucket][::-1] if len(bucket) < {least} else {large}:")
            single = atom.attribute.kind is Kind.SINGLE and len(positions) == atom.attribute.arity
            self.loops.append(-1 if single and atom.attribute.arity not in positions else number)
            self.levels.append(_Level())
        self._unpack(atom, row, [i for i in range(len(atom.parts)) if i not in positions], "continue")

    def _require_row(self) -> None:
        """The latest atom's row must still be there, and not be too new. Its tests are quicker, and come first."""
        number, row = next(reversed(self.rows.items()))
        rows = self.writer.rows_of(self.pattern.atoms[number].attribute)
        lapse = f"{rows}.get({row}, {NEVER}) {self._late(number)}"
        self._require(lapse, self.levels[-1].removed)

    def _reduction(self, atom: p.Atom, later: list[p.Condition]) -> str | None:
        writer, bound = self.writer, set(self.scope)
        names, group = free(atom), list[p.Condition]()
        for step in later if names.isdisjoint(bound) else ():
            if free(step).isdisjoint(bound) and (
                free(step) <= names or type(step) is p.Atom and free(step) & names
            ):
                group.append(step)
                names |= free(step)
        if not group:
            return None
        scope: Scope = {}
        helper = CrispWriter(writer.modes, writer.is_scalar, writer.is_table)
        with helper.function("row") as joins:
            with helper.block("try:"):
                helper.bind_all(atom.parts, "(row,)", scope)
                helper.loops(group, scope)
                helper.emit("return True")
            helper.emit("except FAILURES: return True")
        tables = tuple_of(writer.slot(step.attribute) for step in (atom, *group) if type(step) is p.Atom)
        bind = writer.constant(helper.finish(joins, "S"))
        return writer.hoist(f"{writer.constant(Reduction)}({tables}, {bind}(S))") + "(bucket)"


def matcher(compiler: Compiler, pattern: Pattern, seed: int) -> Callable[..., Start]:
    """`seed` numbers the atoms and then the negations; -1 is the start of the session."""

    def make() -> Code:
        purpose = "matcher", seed, len(pattern.atoms), len(pattern.negations), *pattern.variables
        return compiler.templates.code(
            purpose, pattern.anatomy, lambda: _Matcher(compiler, pattern, seed).compile()
        )

    return compiler.once((pattern, seed), make)
