"""Sorts the condition of an action rule into what the agenda can match lazily.

That is atoms, negated atoms and tests on their variables. A rule that needs more has its whole
condition kept as a hidden derived relation, and joins with that.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from typing import Any

from educe.engine.codegen.crisp import is_plain_lookup
from educe.engine.codegen.graded import MOST_LOOPS
from educe.engine.codegen.templates import Anatomy
from educe.engine.datalog.aggregates import hidden_relation
from educe.engine.plan import EvaluationPlan
from educe.ir import program as p
from educe.ir.analysis.binding import Positions, is_plain_test
from educe.ir.attributes import Attribute
from educe.ir.printer import is_lifted
from educe.ir.scopes import free, is_pattern
from educe.types.values import Row

_BEYOND_TESTS = (p.Atom, p.Read, p.HasValue, p.Whole, p.HostCall, p.External, p.Aggregate)
"""These read the state or may fail, and only a derived relation can take them up again afterwards."""


@dataclass(eq=False, slots=True)
class Pattern:
    rule: p.ActionRule
    atoms: list[p.Atom]
    negations: list[p.Atom]
    tests: list[p.Condition]
    variables: list[str]
    written: int
    """How many of the atoms the author wrote."""
    constants: list[tuple[Positions, Row]] = field(init=False)
    """For each atom and then each negation, where it has constants, and which."""
    anatomy: Anatomy = field(init=False)

    def __post_init__(self) -> None:
        self.anatomy = Anatomy([*self.atoms, *self.negations, *self.tests], [self])
        self.constants = [p.constants_of(atom) for atom in self.atoms + self.negations]


def pattern_of(plan: EvaluationPlan, number: int, graded: Collection[Attribute]) -> Pattern:
    """`graded` are the stated names that hold unknown cells or uncertain answers."""
    rule = plan.program.action_rules[number]
    parts = _Parts(plan, rule)
    atoms, variables = parts.atoms, parts.variables
    if parts.can_match_lazily(graded):
        return Pattern(rule, atoms, parts.negations, parts.tests, variables, len(atoms))
    matches = plan.compiler.once((rule, "matches"), lambda: _all_matches(plan, number, variables))
    return Pattern(rule, [*atoms, matches], [], [], variables, len(atoms))


class _Parts:
    def __init__(self, plan: EvaluationPlan, rule: p.ActionRule) -> None:
        self.plan = plan
        self.rule = rule
        self.variables = sorted([name for name in free(rule.condition) if name[0] != "_"])
        self.atoms: list[p.Atom] = []
        self.negations: list[p.Atom] = []
        self.tests: list[p.Condition] = []
        self.plain_negations = True
        """An index of stated facts tells whether each holds."""
        for part in p.conjuncts(rule.condition):
            if type(part) is p.Atom and plan.is_listed(part.attribute):
                self.atoms.append(part)
            elif is_plain_test(part):
                self.tests.append(part)
            elif not (type(part) is p.Not and self._negate(part)):
                self.tests.append(self._joined(part))

    def can_match_lazily(self, graded: Collection[Attribute]) -> bool:
        if not self.plain_negations or len(self.atoms) > MOST_LOOPS:
            return False
        if graded and any(atom.attribute in graded for atom in self.atoms + self.negations):
            return False
        if any(isinstance(node, _BEYOND_TESTS) for node in p.walk(*filterfalse(is_plain_test, self.tests))):
            return False
        binders: list[p.Condition] = [*self.atoms, *(test for test in self.tests if type(test) is p.Unify)]
        return free(*self.tests) <= self.plan.compiler.modes.reach(binders, ())[0]

    def _is_stated(self, attribute: Attribute) -> bool:
        return self.plan.is_listed(attribute) and not attribute.derived

    def _negate(self, negation: p.Not) -> bool:
        """Takes it if it negates one atom, perhaps with computed arguments."""
        *equations, atom = p.conjuncts(negation.condition) or (negation,)
        if type(atom) is not p.Atom or not all(map(is_lifted, equations)):
            return False
        known = negation.shared | free(*(p.children(equation)[0] for equation in equations))
        self.plain_negations &= (
            self._is_stated(atom.attribute) and is_plain_lookup(atom, known) and free(*equations) <= known
        )
        self.tests += equations
        self.negations.append(atom)
        return True

    def _joined(self, node: Any) -> Any:
        """Reading a stated value is matching its fact, so that `set` makes a new match."""
        if type(node) is p.Read and node.attribute.valued and self._is_stated(node.attribute):
            if all(map(is_pattern, node.parts)) and free(node) <= set(self.variables):
                return self._value_of(node)
        if isinstance(node, p.Apply | p.Build):
            return replace(node, parts=tuple(map(self._joined, node.parts)))
        if isinstance(node, p.Compare | p.Unify):
            return replace(node, left=self._joined(node.left), right=self._joined(node.right))
        if type(node) is p.Not and isinstance(node.condition, p.Compare | p.Unify):
            inner = self._joined(node.condition)
            return p.Not(inner, shared=node.shared | (free(inner) - free(node.condition)))
        return node

    def _value_of(self, read: p.Read) -> p.Term:
        for atom in self.atoms:
            if atom.attribute is read.attribute and atom.parts[:-1] == read.parts:
                return atom.parts[-1]
        value = p.Var(f"_read{len(self.atoms)}", self.rule.span)
        self.atoms.append(p.Atom(read.attribute, (*read.parts, value)))
        return value


def _all_matches(plan: EvaluationPlan, number: int, variables: list[str]) -> p.Atom:
    rule = plan.program.action_rules[number]
    row = [p.Var(name, rule.span) for name in variables]
    head = hidden_relation(rule, row, rule.condition, plan.initial.spare[number])
    plan.add_hidden(head.attribute)
    return head
