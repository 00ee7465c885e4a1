"""Writes Python for conditions over plain sets, where everything is yes or no.

This code checks nothing. Where a test turns out to be uncertain it raises one of `FAILURES`, and its
caller turns to the graded code for the same rules.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from educe.engine.codegen.graded import MOST_LOOPS, GradedWriter
from educe.engine.codegen.terms import Scope
from educe.engine.codegen.unit import index_key, tuple_of
from educe.ir import program as p
from educe.ir.analysis.binding import Modes, Positions, bound_positions, has_own_variables
from educe.ir.attributes import Attribute
from educe.ir.scopes import exposed, free
from educe.types.functions import AGGREGATES
from educe.types.values import EMPTY


class CrispWriter(GradedWriter):
    def __init__(
        self, modes: Modes, is_scalar: Callable[[Attribute], bool], is_table: Callable[[Attribute], bool]
    ) -> None:
        super().__init__(modes, is_scalar)
        self.is_table = is_table

    def variable(self, local: str) -> str:
        return local

    def pattern(self, term: p.Term, scope: Scope) -> str:
        return self.term(term, scope)

    def rows_of(self, attribute: Attribute) -> str:
        return self.hoist(f"{self.slot(attribute)}.rows")

    def index_of(self, attribute: Attribute, positions: Positions) -> str:
        return self.hoist(f"{self.slot(attribute)}.index({positions})")

    def key(self, atom: p.Atom, positions: Positions, scope: Scope, bare: bool = False) -> str:
        parts = [self.term(atom.parts[i], scope) for i in positions]
        return index_key(parts) if bare else tuple_of(parts)

    def source(self, atom: p.Atom, positions: Positions, scope: Scope) -> str:
        """An expression for the rows that have the atom's values at these positions."""
        if not self.is_table(atom.attribute) or len(positions) == len(atom.parts):
            return f"{self.slot(atom.attribute)}.lookup({positions}, {self.key(atom, positions, scope)})"
        if not positions:
            return self.rows_of(atom.attribute)
        return f"{self.index_of(atom.attribute, positions)}.get({self.key(atom, positions, scope, True)}, ())"

    def exists(self, atom: p.Atom, positions: Positions, scope: Scope) -> str:
        if self.is_scalar(atom.attribute) and len(positions) == len(atom.parts):
            return f"{self.atom(atom, scope)} > 0"
        if not self.is_table(atom.attribute) or not positions:
            return self.source(atom, positions, scope)
        if len(positions) == len(atom.parts):
            return f"{self.key(atom, positions, scope)} in {self.rows_of(atom.attribute)}"
        return f"{self.key(atom, positions, scope, True)} in {self.index_of(atom.attribute, positions)}"

    def holds(self, node: p.Condition, scope: Scope) -> str:
        """An expression for whether the condition has a match."""
        if type(node) is p.Atom and is_plain_lookup(node, set(scope)):
            return f"({self.exists(node, bound_positions(node, set(scope)), scope)})"
        if not free(node) <= scope.keys() and type(node) is not p.HasValue:
            inner = self.passing(scope, node)
            arguments = ", ".join(inner.values())
            with self.function(arguments) as name, self.block("for _ in ONCE:"):
                self.loops(p.conjuncts(node), inner)
                self.emit("return True")
            return self.maintained(node, "{}.rows", f"{name}({arguments})")
        match node:
            case p.Not(condition):
                return self.memoized(node, scope, f"(not {self.holds(condition, scope)})")
            case p.And(parts):
                return f"({' and '.join(self.holds(part, scope) for part in parts) or True})"
            case p.Or(parts):
                return f"({' or '.join(self.holds(part, scope) for part in parts) or False})"
            case p.Comparison(operator="="):
                return self.equality(node.left, node.right, scope)
            case p.Comparison(operator="!="):
                return f"(not {self.equality(node.left, node.right, scope)})"
            case p.Comparison():
                return f"({self.term(node.left, scope)} {node.operator} {self.term(node.right, scope)})"
            case p.Member():
                return self.membership(node, scope)
        return f"sure({self.strength(node, scope)})"

    def strength(self, node: p.Condition, scope: Scope) -> str:
        """Rarer tests are left to the graded code, in a unit of their own."""
        names = sorted(free(node) & scope.keys())
        graded = GradedWriter(self.modes, self.is_scalar)
        inner = {name: graded.fresh() for name in names}
        with graded.function("S", *inner.values()) as function:
            graded.emit(f"return {graded.strength(node, inner)}")
        return f"{self.constant(graded.function_of(function))}(S, {', '.join(scope[name] for name in names)})"

    def aggregate(self, term: p.Aggregate, scope: Scope) -> str:
        inner = self.passing(scope, term)
        arguments = ", ".join(inner.values())
        with self.function(arguments) as name:
            self.emit("terms = []")
            self.memoize(inner, *term.children)
            with self.block("for _ in ONCE:"):
                self.loops(p.conjuncts(term.condition), inner, counting=True)
                self.emit(f"terms.append({self.term(term.term, inner)})")
            self.emit("S[-1].work += len(terms)")
            terms = "list(dict.fromkeys(terms))" if term.distinct else "terms"
            self.emit(f"return {self.constant(AGGREGATES[term.function])}({terms})")
        return self.memoized(term, scope, f"{name}({arguments})")

    def term(self, term: p.Term, scope: Scope) -> str:
        if type(term) is p.Build and _whole(term) in scope:
            return scope[_whole(term)]
        if type(term) is p.Choice:
            test = self.holds(term.condition, scope)
            return f"({self.term(term.then, scope)} if {test} else {self.term(term.otherwise, scope)})"
        if type(term) is p.Read:
            return "read(SURE" + super().term(term, scope).removeprefix("read(w")
        return super().term(term, scope)

    # Joins

    def bind(self, pattern: p.Term, value: str, scope: Scope, leave: str = "continue") -> None:
        if type(pattern) is p.Var and pattern.name not in scope:
            scope[pattern.name] = value
        elif free(pattern) <= scope.keys() and type(pattern) is not p.Build:
            differs = "is not" if pattern == p.Const(EMPTY) else "!="
            self.emit(f"if {value} {differs} {self.term(pattern, scope)}: {leave}")
        else:
            assert type(pattern) is p.Build
            names = [self.fresh() for _ in pattern.parts]
            if pattern.name is None and len(names) > 1:
                self.emit(f"if type({value}) is not List: {leave}")
                for rest, head in zip([value] + [names[-1]] * len(names), names[:-1], strict=False):
                    self.emit(f"if {rest} is EMPTY: {leave}")
                    self.emit(f"{head} = {rest}.head; {names[-1]} = {rest}.tail")
            else:
                self.emit(f"parts = take_apart({value}, {self.constant(pattern.name)}, {len(names)})")
                self.emit(f"if parts is None: {leave}")
                self.emit(f"{tuple_of(names)} = parts")
            for part, name in zip(pattern.parts, names, strict=True):
                self.bind(part, name, scope, leave)
            scope[_whole(pattern)] = value

    def scan(self, atom: p.Atom, positions: Positions, source: str, scope: Scope) -> None:
        """Loop over rows that are known to fit the atom at `positions`."""
        cells = ["_" if i in positions else self.fresh() for i in range(len(atom.parts))]
        if self.metered:
            source, rows = self.fresh(), source
            self.emit(f"{source} = {rows}; S[-1].work += 3 * len({source})")
        self.open_scan(f"for {tuple_of(cells)} in {source}:")
        for part, cell in zip(atom.parts, cells, strict=True):
            if cell != "_":
                self.bind(part, cell, scope)

    def loops(self, parts: Sequence[p.Condition], scope: Scope, counting: bool = False) -> None:
        """Leave the writer inside the loops over all matches, with `scope` extended."""
        steps, _, stuck = self.modes.schedule(parts, scope)
        assert not stuck
        self.memoize(scope, *parts)
        self.steps(steps, scope, counting)

    def steps(self, steps: list[p.Condition], scope: Scope, counting: bool = False) -> None:
        start = self.depth
        for number, step in enumerate(steps):
            if self.depth - start == MOST_LOOPS:
                return self._generate([steps[number:]], scope, counting, None)
            self.step(step, scope, counting)
        return None

    def step(self, step: p.Condition, scope: Scope, counting: bool = False, leave: str = "continue") -> None:
        closed = free(step) <= scope.keys()
        if type(step) is p.Or and (not closed or counting and has_own_variables(step)):
            branches = [self.modes.schedule(p.conjuncts(part), scope).steps for part in step.parts]
            self._generate(branches, scope, counting, step)
        elif counting and type(step) is p.Atom and step.attribute.repeatable:
            positions = bound_positions(step, set(scope))
            rows = self.source(step, positions, scope)
            self.scan(step, positions, f"repeated({self.slot(step.attribute)}.copies, {rows})", scope)
        elif closed:
            self.emit(f"if not {self.holds(step, scope)}: {leave}")
        elif type(step) is p.Atom:
            positions = bound_positions(step, set(scope))
            self.scan(step, positions, self.source(step, positions, scope), scope)
        elif type(step) is p.Member:
            value = self.fresh()
            self.open(f"for {value} in items({self.term(step.collection, scope)}):")
            self.bind(step.item, value, scope)
        else:
            assert type(step) is p.Unify
            pattern, source = self.sides(step, scope)
            value = self.fresh()
            self.emit(f"{value} = {self.term(source, scope)}")
            self.bind(pattern, value, scope, leave)

    def _generate(
        self, branches: list[list[p.Condition]], scope: Scope, counting: bool, choice: p.Or | None
    ) -> None:
        """Loop over the matches of the branches of an `or`, or of the tail of a long join."""
        names = choice.shared if choice else free(*branches[0])
        outer = {name: local for name, local in scope.items() if name in names}
        new = sorted(names - outer.keys())
        own = sorted(exposed(choice) - names) if choice and counting else []
        with self.function(*outer.values()) as function:
            self.emit("yield from ()")
            for number, branch in enumerate(branches):
                inner = dict(outer)
                with self.block("for _ in ONCE:"):
                    self.steps(branch, inner, counting)
                    found, identity = (tuple_of(inner.get(v, "None") for v in each) for each in (new, own))
                    self.emit(
                        f"yield {number}, {found}, {identity}, 1" if choice and counting else f"yield {found}"
                    )
        scope.update({name: self.fresh() for name in new})
        matches = f"{function}({', '.join(outer.values())})"
        targets = tuple_of(scope[name] for name in new)
        if choice and counting:
            self.open(f"for {targets}, _ in best_of({matches}):")
        else:
            self.open(f"for {targets} in {f'dict.fromkeys({matches})' if choice else matches}:")


def _whole(pattern: p.Build) -> str:
    """Stands in a scope for the value that a pattern took apart, so that it is never built again."""
    return f"#{id(pattern)}"


def is_plain_lookup(atom: p.Atom, bound: set[str]) -> bool:
    """Whether an index alone tells if the atom has a match."""
    loose = [part for part in atom.parts if not free(part) <= bound]
    return all(type(part) is p.Var for part in loose) and len(set(loose)) == len(loose)
