"""Writes searches of ordered indexes: for joins, and for the scans inside views."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from educe.engine.codegen.compiler import Compiler
from educe.engine.codegen.crisp import CrispWriter, is_plain_lookup
from educe.engine.codegen.graded import GradedWriter
from educe.engine.codegen.terms import Scope
from educe.engine.production.meter import weight_of
from educe.engine.production.ranges import Range, bounds_on, ranges_of
from educe.ir import program as p
from educe.ir.analysis.binding import Positions
from educe.ir.scopes import free


def write_bounds(
    writer: CrispWriter,
    atom: p.Atom,
    search: Range,
    tests: Sequence[p.Condition],
    scope: Scope,
    blocked: Callable[[int, Scope], str] | None = None,
) -> list[str]:
    """Expressions in `value` for the lower bound and the upper one, or empty. `blocked` writes a negation's."""
    sides = []
    for side, column in enumerate((search.reach, search.column)):
        (name,) = free(atom.parts[column])
        inner = {**scope, name: "value"}
        each = [writer.holds(test, inner) for test in bounds_on(name, tests, scope.keys())[side]]
        each += [f"not {blocked(n, inner)}" for n, sign in search.negations if blocked and (sign > 0) == side]
        sides.append(" and ".join(each))
    return sides


def as_functions(bounds: Sequence[str]) -> str:
    return ", ".join(f"lambda value: {each}" if each else "None" for each in bounds)


class MeteredWriter(GradedWriter):
    """Its code is also bound to a `meter` and a `rule`, and keeps to the limits of a run."""

    weight = 10
    """The work of trying a row."""

    def open_scan(self, header: str) -> None:
        self.emit("if meter.work > meter.due: meter.check(rule)")
        self.open(header)
        self.emit(f"meter.work += {self.weight}")


class SearchingWriter(MeteredWriter, CrispWriter):
    weight = 1

    def __init__(self, compiler: Compiler, has_stores: bool) -> None:
        """With `has_stores`, its code is bound to `stores` that hold every name that it reads."""
        CrispWriter.__init__(self, compiler.modes, compiler.scalars.__contains__, compiler.is_table)
        self.has_stores = has_stores
        self._beside: dict[int, tuple[Sequence[p.Condition], bool]] = {}
        """By the identity of an atom: the conditions that it is joined with, and whether its matches are counted."""
        self._extremes: dict[int, tuple[int, str]] = {}
        """The same: a column, and `min` or `max` if no other row matters."""

    def steps(self, steps: list[p.Condition], scope: Scope, counting: bool = False) -> None:
        self._beside |= dict.fromkeys(map(id, steps), (steps, counting))
        super().steps(steps, scope, counting)

    def step(self, step: p.Condition, scope: Scope, counting: bool = False, leave: str = "continue") -> None:
        if computing := weight_of(step) // 2:
            self.emit(f"meter.work += {computing}")
        super().step(step, scope, counting, leave)

    def aggregate(self, term: p.Aggregate, scope: Scope) -> str:
        """`min` or `max` needs one row, if there is no test but bounds on its own variable."""
        atom, *tests = sorted(p.conjuncts(term.condition), key=lambda part: type(part) is not p.Atom)
        outer, value = {name for name in term.shared if name in scope}, term.term
        if term.function in ("min", "max") and type(atom) is p.Atom and type(value) is p.Var:
            bounded = all(
                any(test in side for side in bounds_on(value.name, [test], outer)) for test in tests
            )
            if bounded and value in atom.parts and value.name not in outer and is_plain_lookup(atom, outer):
                self._extremes[id(atom)] = atom.parts.index(value), term.function
        return super().aggregate(term, scope)

    def source(self, atom: p.Atom, positions: Positions, scope: Scope) -> str:
        rows, (tests, counting) = (
            super().source(atom, positions, scope),
            self._beside.get(id(atom), ((), True)),
        )
        column, wanted = self._extremes.get(id(atom), (None, "all" if counting else "any"))
        searches = ranges_of(atom, tests, scope.keys()) if column is None else [Range(column, column, 0, 0)]
        if not (searches and self.has_stores):
            return rows
        store = self.hoist(f"stores[{self.constant(atom.attribute)}]")
        bounds = as_functions(write_bounds(self, atom, searches[0], tests, scope))
        key = self.key(atom, positions, scope, bare=True)
        return f"{store}.within({rows}, {(positions, *searches[0][:2])}, {key}, {bounds}, {wanted!r})"
