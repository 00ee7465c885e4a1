"""Writes Python for conditions with strengths and unknowns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from educe.engine.codegen.terms import Scope, TermWriter
from educe.engine.codegen.unit import tuple_of
from educe.ir import program as p
from educe.ir.analysis.binding import bound_positions, has_own_variables
from educe.ir.scopes import exposed, free

MOST_LOOPS = 12  # Python refuses more than 20 nested blocks
_SIGNS = {"=": "==", "!=": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
_MIRROR = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}


class GradedWriter(TermWriter):
    # Conditions: each gives an expression for the strength of the best match

    def strength(self, node: p.Condition, scope: Scope) -> str:
        if not free(node) <= scope.keys():
            return self.maintained(node, "(1 if {}.rows else -1)", self._best_match(node, scope))
        match node:
            case p.Atom():
                return self.atom(node, scope)
            case p.Not(condition):
                return self.memoized(node, scope, f"(-{self.strength(condition, scope)})")
            case p.And(parts):
                return self._extreme([self.strength(part, scope) for part in parts], -1)
            case p.Or(parts):
                return self._extreme([self.strength(part, scope) for part in parts], 1)
            case p.AtLeast(count, parts):
                return f"at_least({count}, {', '.join(self.strength(part, scope) for part in parts)})"
            case p.HasValue(attribute, parts):
                return f"{self.belief(attribute, parts, scope)}.has_value"
            case p.IsUnknown(condition):
                return f"(-1 if {self.strength(condition, scope)} else 1)"
            case p.Degree(subject, term, threshold):
                return f"degree({self.constant(term)}, {self.constant(threshold)}, *{self.valued(subject, scope)})"
            case p.Comparison():
                return self._comparison(node, node.operator, node.left, node.right, scope)
        assert type(node) is p.Member
        return self._test(node, scope, partial(self.membership, node))

    def atom(self, atom: p.Atom, scope: Scope) -> str:
        parts = [self.pattern(part, scope) for part in atom.parts]
        if not self.is_scalar(atom.attribute):
            return f"{self.slot(atom.attribute)}.test({tuple_of(parts)})"
        return self.slot(atom.attribute) + (f".test({parts[0]})" if parts else ".truth")

    def _extreme(self, strengths: list[str], decisive: int) -> str:
        """The minimum or maximum, which stops at the first part that decides it."""
        if len(strengths) < 2:
            return strengths[0] if strengths else f"({-decisive})"
        names = [text if text.isidentifier() else self.fresh("t") for text in strengths]
        tests = (
            name if name is text else f"({name} := {text})"
            for name, text in zip(names, strengths, strict=True)
        )
        sign = "<" if decisive < 0 else ">"
        a, b, c = [*names, ""][:3]
        if len(names) == 2:
            extreme = f"{a} if {a} {sign} {b} else {b}"
        elif len(names) == 3:
            extreme = (
                f"({a} if {a} {sign} {c} else {c}) if {a} {sign} {b} else {b} if {b} {sign} {c} else {c}"
            )
        else:
            extreme = f"{'min' if decisive < 0 else 'max'}({', '.join(names)})"
        return f"({decisive} if {' or '.join(f'{test} == {decisive}' for test in tests)} else {extreme})"

    def _test(self, node: p.Condition, scope: Scope, test: Callable[[Scope], str]) -> str:
        return self._guarded(node, scope, lambda inner: f"w[0] if {test(inner)} else -w[0]", "0")

    def _comparison(self, node: p.Condition, sign: str, left: p.Term, right: p.Term, scope: Scope) -> str:
        if type(left) is p.Const or type(right) is p.Aggregate:
            sign, left, right = _MIRROR[sign], right, left
        if type(left) is p.Read and type(right) is p.Const and self.is_scalar(left.attribute):
            attribute = left.attribute
            numbers = attribute.domain.numeric and not attribute.derived and right.type.numeric
            if numbers or sign in "!=" and not right.type.temporal:
                cell, value = self.slot(attribute), self.literal(right)  # this one cannot fail
                return f"({cell}.cf and ({cell}.cf if {cell}.value {_SIGNS[sign]} {value} else -{cell}.cf))"
        operator = self.constant(sign)

        def test(inner: Scope) -> str:
            if type(left) is not p.Aggregate or not left.bounded:
                return f"compare({operator}, {self.terms((left, right), inner)})"
            other, function = self.term(right, inner), self.constant(left.function)
            known = self._collected("collect_known", left, inner)
            bounded = f"compare_aggregate({operator}, {function}, *{known}, {other})"
            return self.maintained(left, f"compare({operator}, {{}}.count, {other})", bounded)

        return self._test(node, scope, test)

    def _best_match(self, node: p.Condition, scope: Scope) -> str:
        inner = self.passing(scope, node)
        arguments = ["S", *inner.values()]
        with self.function(*arguments) as name:
            self.emit("best = -1")
            with self.block("for _ in ONCE:"):
                if type(node) is p.HasValue:  # `age(_) has a value`
                    node = p.Atom(node.attribute, (*node.parts, *[p.Var("#")] * node.attribute.valued))
                strength = self.join(p.conjuncts(node), inner)
                self.emit(f"if {strength} == 1: return 1")
                self.emit(f"if {strength} > best: best = {strength}")
            self.emit("return best")
        return f"{name}({', '.join(arguments)})"

    # Joins: nested loops, inside a loop that the caller has opened

    def bind(self, pattern: p.Term, value: str, scope: Scope) -> None:
        """Match a value against a pattern, or go on to the next match."""
        if type(pattern) is p.Var and pattern.name not in scope:
            scope[pattern.name] = value
        elif type(pattern) is p.Build:
            names, parts = [self.fresh() for _ in pattern.parts], self.fresh()
            self.emit(f"{parts} = take_apart({value}, {self.constant(pattern.name)}, {len(names)})")
            self.emit(f"if {parts} is None: continue")
            self.emit(f"{tuple_of(names)} = {parts}")
            for part, name in zip(pattern.parts, names, strict=True):
                self.bind(part, name, scope)
        else:
            met = self.fresh()
            self.emit(f"{met} = meet({self.pattern(pattern, scope)}, {value})")
            self.emit(f"if {met} is MISMATCH: continue")
            if type(pattern) is p.Var:
                scope[pattern.name] = met

    def bind_all(self, patterns: Sequence[p.Term], source: str, scope: Scope) -> None:
        names = [self.fresh() for _ in patterns]
        self.open(f"for {tuple_of(names)} in {source}:")
        for pattern, name in zip(patterns, names, strict=True):
            self.bind(pattern, name, scope)

    def join(self, parts: Sequence[p.Condition], scope: Scope, counting: bool = False) -> str:
        """Leave the writer inside the loops over all matches, with `scope` extended. Gives their strength."""
        steps, _, stuck = self.modes.schedule(parts, scope, patient=True)
        assert not stuck
        self.memoize(scope, *parts)
        strength = self._steps(steps, scope, counting)
        nested = [step for step in steps if type(step) is p.Atom and step.attribute.owned]
        for atom in nested:  # an inner list may have told which member an open list left unknown
            if any(inner.parts[0] == atom.parts[1] for inner in nested):
                self.emit(f"if {self.atom(atom, scope)} == -1: continue")
        return strength

    def _steps(self, steps: list[p.Condition], scope: Scope, counting: bool) -> str:
        strength, loops = "1", 0
        for number, step in enumerate(steps):
            depth, current = self.depth, self.fresh("s")
            if loops == MOST_LOOPS:
                self._rest(steps[number:], scope, counting, current)
            else:
                self._step(step, steps[number + 1 :], scope, counting, current)
            self.emit(f"if {current} == -1: continue")
            if strength != "1":
                self.emit(f"if {strength} < {current}: {current} = {strength}")
            if loops == MOST_LOOPS:
                return current
            strength, loops = current, loops + self.depth - depth
        return strength

    def _rest(self, steps: list[p.Condition], scope: Scope, counting: bool, strength: str) -> None:
        inner = self.passing(scope, *steps)
        arguments = ["S", *inner.values()]
        with self.function(*arguments) as name, self.block("for _ in ONCE:"):
            result = self._steps(steps, inner, counting)
            self.emit(f"yield {tuple_of(inner.values())}, {result}")
        scope.update({variable: self.fresh() for variable in inner})
        self.open(f"for {tuple_of(scope[v] for v in inner)}, {strength} in {name}({', '.join(arguments)}):")

    def _step(
        self, step: p.Condition, later: Sequence[p.Condition], scope: Scope, counting: bool, strength: str
    ) -> None:
        names = free(step)
        closed = names <= scope.keys()
        # A bound atom is scanned too: it may narrow a variable that is unknown so far.
        if type(step) is p.Atom and (names or counting and step.attribute.repeatable):
            self._scan(step, later, scope, counting, strength)
        elif type(step) is p.Or and (not closed or counting and has_own_variables(step)):
            self._alternatives(step, scope, counting, strength)
        elif closed:
            self.emit(f"{strength} = {self.strength(step, scope)}")
        elif type(step) is p.Member:
            value = self.fresh()
            self.open(f"for {value}, {strength} in members(*{self.valued(step.collection, scope)}):")
            self.bind(step.item, value, scope)
        else:
            assert type(step) is p.Unify
            pattern, source = self.sides(step, scope)
            value = self.fresh()
            self.emit(f"{value}, {strength} = {self.valued(source, scope)}")
            self.bind(pattern, value, scope)

    def sides(self, equation: p.Unify, scope: Scope) -> tuple[p.Term, p.Term]:
        """The pattern that an equation binds, and the term that gives its value."""
        known = free(equation.right) <= scope.keys()
        return (equation.left, equation.right) if known else (equation.right, equation.left)

    def _scan(
        self, atom: p.Atom, later: Sequence[p.Condition], scope: Scope, counting: bool, strength: str
    ) -> None:
        positions = bound_positions(atom, set(scope))
        key = tuple_of(self.pattern(atom.parts[i], scope) for i in positions)
        skipped = tuple(i for i, part in enumerate(atom.parts) if type(part) is p.Var and part.anonymous)
        cells = [self.fresh() for _ in atom.parts]
        table, is_table = self.slot(atom.attribute), not self.is_scalar(atom.attribute)
        blanks = self._blanks(later, scope) if is_table and len(positions) < len(cells) else []
        match = (
            f"({table}.match_undecided if {' or '.join(blanks)} else {table}.match)"
            if blanks
            else f"{table}.match"
        )
        matches = f"{match}({positions}, {key}, {skipped})"
        if counting and is_table and (positions or blanks):
            matches = f"noting_summary(S[-1], {matches})"
        if counting and atom.attribute.repeatable:
            matches = f"repeated_matches({self.slot(atom.attribute)}.copies, {matches})"
        self.open_scan(f"for {tuple_of(cells)}, {strength} in {matches}:")
        if self.metered or counting:
            self.emit("S[-1].work += 5")
        narrowed: set[str] = set()
        for i, (part, cell) in enumerate(zip(atom.parts, cells, strict=True)):
            if i in positions and type(part) is p.Var and part.name not in narrowed:
                scope[part.name] = cell
                narrowed.add(part.name)
            elif type(part) is not p.Const:
                self.bind(part, cell, scope)

    def open_scan(self, header: str) -> None:
        """Start a loop over the rows of an atom."""
        self.open(header)

    def _blanks(self, steps: Sequence[p.Condition], scope: Scope) -> list[str]:
        """Expressions that tell already now that one of these comparisons will lack a value."""
        sides = [side for step in steps if type(step) is p.Compare for side in step.children]
        found = []
        for side in sides:
            for operand in _operands(side):
                if type(operand) is p.Var and operand.name in scope:
                    found.append(f"{scope[operand.name]} is UNKNOWN")
                elif type(operand) is p.Read and self.is_scalar(operand.attribute):
                    found.append(f"not {self.slot(operand.attribute)}.cf")
        return list(dict.fromkeys(found))

    def _alternatives(self, choice: p.Or, scope: Scope, counting: bool, strength: str) -> None:
        outer, shared = self.passing(scope, choice), sorted(choice.shared)
        own = sorted(exposed(choice) - choice.shared) if counting else []
        arguments = ["S", *outer.values()]
        with self.function(*arguments) as name:
            self.emit("yield from ()")
            for number, branch in enumerate(choice.parts):
                inner = dict(outer)
                with self.block("for _ in ONCE:"):
                    result = self.join(p.conjuncts(branch), inner, counting)
                    found, identity = (
                        tuple_of(inner.get(v, "None") for v in names) for names in (shared, own)
                    )
                    self.emit(f"yield {number if counting else None}, {found}, {identity}, {result}")
        scope.update({variable: self.fresh() for variable in shared})
        self.open(
            f"for {tuple_of(scope[v] for v in shared)}, {strength} in best_of({name}({', '.join(arguments)})):"
        )


def _operands(term: p.Node) -> list[p.Node]:
    """Arithmetic has no value unless all of these have one."""
    return [each for part in term.parts for each in _operands(part)] if type(term) is p.Apply else [term]
