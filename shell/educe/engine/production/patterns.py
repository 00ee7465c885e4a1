"""Sorts the condition of an action rule into the parts that a join is made of.

Those are atoms, negated atoms, and tests on their variables. Any other part reads facts in a way of its own, as
an aggregate does. Its solutions are kept in a *view*, which the join reads as one more atom.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from educe.engine.maintained import hidden_relation
from educe.engine.plan import EvaluationPlan
from educe.engine.production.kinds import calls_host, equates, is_pure
from educe.engine.production.rewrites import (
    by_keys,
    equated,
    groups,
    is_key,
    spelt_out,
    stands_once,
    uncounted,
    with_constants,
)
from educe.engine.production.templates import Anatomy, Templates
from educe.ir import program as p
from educe.ir.analysis.binding import Positions, is_plain_test
from educe.ir.attributes import Attribute
from educe.ir.printer import is_lifted
from educe.ir.scopes import free, is_pattern
from educe.types.values import Value


class Negation(NamedTuple):
    """`not (atom and tests)`. A fact that fits the atom, and fails none of the tests, blocks the match."""

    atom: p.Atom
    tests: tuple[p.Condition, ...]
    shared: tuple[str, ...]
    """The variables that it takes from the rest of the rule."""
    condition: p.Condition
    """The atom and the tests as one condition."""


class Guard(NamedTuple):
    """An atom without variables, such as a phase. Its rule sleeps while the key is not in that index of its store."""

    attribute: Attribute
    positions: Positions
    key: Value
    number: int
    """Its place among the atoms."""


@dataclass(eq=False, slots=True)
class Pattern:
    rule: p.ActionRule
    number: int
    """Stands for it in tuples, since the cyclic collector soon stops tracking a tuple of plain values."""
    level: int
    """The number of its stack."""
    written: list[p.Atom]
    """The atoms that the author wrote, and then one for each stated value that a test reads."""
    atoms: list[p.Atom]
    """The same with all that is known of their constants, and then the views."""
    negations: list[Negation]
    tests: list[p.Condition]
    variables: list[str]
    """Those that tell one match from another, sorted."""
    guard: Guard | None
    consumed: tuple[int, ...]
    """The atoms whose facts are sure to be gone after a firing."""
    templates: Templates
    """Shared by the patterns of one program."""
    computed: list[str] = field(init=False)
    """The variables that tests bind. A match holds their values, since none of its facts does."""
    conditions: list[p.Atom] = field(init=False)
    """The atoms and then the negated ones. A seed is known by its place here."""
    chooses: bool = field(init=False)
    """Whether two matches may have the same written facts, and differ only in their values."""
    equated: list[tuple[int, int]] = field(init=False)
    """The cells whose variables a test sets equal or unequal to another, by their atoms and positions."""
    _anatomy: Anatomy | None = field(init=False, default=None)
    _acting: Anatomy | None = field(init=False, default=None)

    def __post_init__(self) -> None:
        self.computed = named(free(*self.tests) - free(*self.atoms))
        self.conditions = [*self.atoms, *(negation.atom for negation in self.negations)]
        self.chooses = not free(*self.atoms[: len(self.written)]).issuperset(self.variables)
        tests = p.walk(*self.all_tests)
        names = free(*(node for node in tests if equates(node) and p.Const not in map(type, node.children)))
        self.equated = [
            (number, i)
            for number, atom in enumerate(self.atoms if names else ())
            for i, part in enumerate(atom.parts)
            if type(part) is p.Var and part.name in names
        ]

    @property
    def all_tests(self) -> list[p.Condition]:
        """With those of its negations."""
        return [*self.tests, *(test for negation in self.negations for test in negation.tests)]

    @property
    def anatomy(self) -> Anatomy:
        """Its shape is a number, the same for two rules that differ only in their constants."""
        if self._anatomy is None:
            negated = [negation.condition for negation in self.negations]
            anatomy = Anatomy([*self.atoms, *negated, *self.tests], [self])
            if anatomy.shape:
                counts = len(self.written), len(self.atoms), self.guard and self.guard.number
                anatomy.shape = self.templates.number(
                    (anatomy.shape, counts, *(n.shared for n in self.negations))
                )
            self._anatomy = anatomy
        return self._anatomy

    @property
    def acting(self) -> Anatomy:
        """The anatomy of the conditions and the actions together."""
        if self._acting is None:
            actions, shape = self.rule.actions, self.anatomy.shape
            terms = [term for action in actions for term in action.terms if term]
            anatomy = Anatomy(terms, [*self.anatomy.parts, *actions])
            verbs = [(a.verb, a.attribute, a.fact, a.cf, *map(bool, a.terms)) for a in actions]
            anatomy.shape = anatomy.shape and shape and self.templates.number((anatomy.shape, shape, *verbs))
            self._acting = anatomy
        return self._acting


def named(variables: Iterable[str]) -> list[str]:
    return sorted([name for name in variables if not p.is_anonymous(name)])


class Sorter:
    """Sorts the rules of one program."""

    def __init__(self, plan: EvaluationPlan, graded: Collection[Attribute]) -> None:
        """`graded` are the stated names that hold uncertain answers."""
        self.plan = plan
        self.graded = graded
        self.templates = Templates()
        self.views: dict[Attribute, tuple[p.ActionRule, Guard | None]] = {}
        """Each hidden relation, whose one rule defines it, with the action rule that reads it and its guard."""
        self.switches: dict[Attribute, list[tuple[p.ActionRule, p.Condition]]] = {}
        """Conditions on names without arguments. Many share one hidden relation, of the numbers of those that hold."""

    def is_stated(self, attribute: Attribute) -> bool:
        return self.plan.is_listed(attribute) and not attribute.derived

    def pattern(self, rule: p.ActionRule, number: int, level: int) -> Pattern:
        parts = _Parts(self, rule)
        atoms = with_constants(parts.atoms, parts.tests)
        if switched := [part for part in parts.others if self._is_switch(part)]:
            atoms.append(self._switch(rule, p.conjoin(*switched)))
        tests = parts.tests + parts.others
        guard = next((_guard(atom, n) for n, atom in enumerate(atoms) if _is_constant(atom, tests)), None)
        others = [part for part in parts.others if not self._is_switch(part)]
        atoms += [self._view(rule, guard, part, parts) for part in others]
        named_facts = {action.fact for action in rule.actions if action.fact}
        consumed = tuple(
            n
            for n, atom in enumerate(parts.atoms)
            if atom.fact in named_facts
            and self.is_stated(atom.attribute)
            and atom.attribute not in self.graded
        )
        return Pattern(
            rule,
            number,
            level,
            parts.atoms,
            atoms,
            parts.negations,
            parts.tests,
            parts.variables,
            guard,
            consumed,
            self.templates,
        )

    def _is_switch(self, part: p.Condition) -> bool:
        reads = (reference.attribute for reference in p.references(part))
        return not (free(part) or calls_host(part)) and self.plan.scalars.issuperset(reads)

    def _switch(self, rule: p.ActionRule, condition: p.Condition) -> p.Atom:
        attribute = next(reversed(self.switches), None)
        if (
            attribute is None or len(self.switches[attribute]) == 64
        ):  # a change tries all of one relation again
            attribute = hidden_relation(rule, [p.Var("#switch")], p.ALWAYS, -1).attribute
        conditions = self.switches.setdefault(attribute, [])
        conditions.append((rule, condition))
        return p.Atom(attribute, (p.Const(len(conditions) - 1),))

    def _view(self, rule: p.ActionRule, guard: Guard | None, part: p.Condition, parts: _Parts) -> p.Atom:
        """The part is joined with as few of the rule's other conditions as will bind its variables."""
        outer = free(*parts.atoms)
        names = sorted([name for name in free(part) if not p.is_anonymous(name) or name in outer])
        atoms = [atom for atom in parts.atoms if not _is_constant(atom, [part, *parts.tests])]
        near = [atom for atom in atoms if free(atom) & free(part)]
        contexts: list[Sequence[p.Condition]] = [[], *([atom] for atom in (*groups(part, near), *near))]
        contexts += [atoms, [*atoms, *(other for other in parts.others if other is not part)]]
        bodies: list[Sequence[p.Condition]] = [[*context, part] for context in contexts]
        if type(part) is p.Not and type(part.condition) is p.Not:  # "there exists" may bind its own
            bodies.insert(1, p.conjuncts(part.condition.condition))
        for body in bodies:
            steps, bound, stuck = self.plan.compiler.modes.schedule([*body, *parts.tests], ())
            if bound.issuperset(names) and not any(each in stuck for each in body):
                break
        # A test narrows the view, but one that calls the host is made here only if the part needs its result.
        needed = bool(self.plan.compiler.modes.schedule(body, ()).stuck)
        tests = [test for test in parts.tests if test in steps and (needed or is_plain_test(test))]
        if not needed:
            tests = [test for test in tests if free(test) <= free(*body)]
        head = hidden_relation(rule, [p.Var(name, rule.span) for name in names], p.conjoin(*body, *tests), -1)
        self.views[head.attribute] = rule, guard
        return head


class _Parts:
    def __init__(self, sorter: Sorter, rule: p.ActionRule) -> None:
        self.sorter = sorter
        self.rule = rule
        self.variables = named(free(rule.condition))
        self.atoms: list[p.Atom] = []
        self.negations: list[Negation] = []
        self.tests: list[p.Condition] = []
        self.others: list[p.Condition] = []
        for part in map(uncounted, p.conjuncts(rule.condition)):
            if type(part) is p.Atom and sorter.plan.is_listed(part.attribute):
                self.atoms.append(part)
            elif is_plain_test(part):
                self.tests.append(part)
            elif not (type(part) is p.Not and all(map(self._negate, by_keys(part)))):
                part = self._joined(part)
                if is_pure(part):
                    self.tests.append(spelt_out(part))
                else:
                    self.others.append(part)

    def _negate(self, negation: p.Not) -> bool:
        """Takes it if it negates one stated atom, with tests."""
        parts = p.conjuncts(negation.condition)
        reading = [part for part in parts if not is_pure(part)]
        if len(reading) != 1 or type(atom := reading[0]) is not p.Atom:
            return False
        if not self.sorter.is_stated(atom.attribute) or atom.attribute in self.sorter.graded:
            return False
        shared, equations, tests = set(negation.shared), list[p.Condition](), list[p.Condition]()
        cells: list[p.Term] = list(atom.parts)
        for test in (part for part in parts if part is not atom):
            local, value = equated(test, shared)
            if type(test) is p.Unify and is_lifted(test) and free(test.right) <= shared:
                equations.append(test)  # a computed argument, which is worked out before the lookup
                shared |= free(test)
            elif local and value and is_key(value, shared) and stands_once(local, parts, cells):
                cells[cells.index(p.Var(local))] = p.Const(value.value) if type(value) is p.Const else value
            else:
                tests.append(spelt_out(test))
        if not free(*tests) <= shared | free(atom):
            return False
        atom = p.Atom(atom.attribute, tuple(cells))
        self.tests += equations
        used = tuple(sorted(shared & free(atom, *tests)))
        self.negations.append(Negation(atom, tuple(tests), used, p.conjoin(atom, *tests)))
        return True

    def _joined(self, part: p.Condition) -> p.Condition:
        """Reading a stated value is matching its fact, so that `set` makes a new match."""
        if isinstance(part, p.Comparison):
            return part.mapped(self._joined_term)
        if isinstance(part, p.Not) and isinstance(part.condition, p.Comparison):
            inner = self._joined(part.condition)
            return p.Not(inner, shared=part.shared | (free(inner) - free(part.condition)))
        return part

    def _joined_term(self, term: p.Term) -> p.Term:
        if isinstance(term, p.Read) and term.attribute.valued and self.sorter.is_stated(term.attribute):
            if all(map(is_pattern, term.parts)) and free(term) <= set(self.variables):
                return self._value_of(term)
        return term.mapped(self._joined_term) if isinstance(term, p.Apply | p.Build) else term

    def _value_of(self, read: p.Read) -> p.Term:
        for atom in self.atoms:
            if atom.attribute is read.attribute and atom.parts[:-1] == read.parts:
                return atom.parts[-1]
        value = p.Var(f"_read{len(self.atoms)}", self.rule.span)
        self.atoms.append(p.Atom(read.attribute, (*read.parts, value)))
        return value


def _guard(atom: p.Atom, number: int) -> Guard:
    positions, constants = p.constants_of(atom)
    return Guard(atom.attribute, positions, constants[0] if len(constants) == 1 else constants, number)


def _is_constant(atom: p.Atom, tests: Sequence[p.Condition]) -> bool:
    names = free(atom)
    return (
        all(map(p.is_anonymous, names))
        and p.Build not in map(type, atom.parts)
        and names.isdisjoint(free(*tests))
    )
