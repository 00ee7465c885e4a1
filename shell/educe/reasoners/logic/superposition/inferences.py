"""The calculus: ordered resolution and superposition, with selection."""

from __future__ import annotations

from collections.abc import Iterator

from educe.reasoners.logic import formulas as f
from educe.reasoners.logic.formulas import EQUALS, Literal, Literals, Term
from educe.reasoners.logic.superposition.derivation import Clause, ParentUse, derive
from educe.reasoners.logic.superposition.index import TermIndex
from educe.reasoners.logic.superposition.simplification import Direction, Simplifier, readings
from educe.reasoners.logic.superposition.terms import (
    Bindings,
    Instance,
    explodes,
    replace,
    size,
    substitute,
    unify,
)

HEAVIEST = 4_000
"""A derived clause or a unifier that is larger than this is dropped."""
Derived = Iterator[Clause | None]
"""None stands for a tautology."""


class Calculus:
    """Draws the inferences between a given clause and the active ones."""

    def __init__(self, active: Simplifier, selection: str) -> None:
        self.active = active
        self.ordering = active.ordering
        self.selection = selection
        self.atoms = TermIndex(), TermIndex()
        """The eligible atoms by their sign, each with its clause and that clause's other literals."""
        self.sides = TermIndex()
        """The sides of eligible equations that may be replaced by the other."""
        self.targets = TermIndex()
        """The terms within eligible literals."""
        self.overflowed = False
        """Whether an inference was left out because its unifier was too large."""

    def index(self, clause: Clause) -> list[int]:
        """Make an active clause a partner of later ones. Gives the places of its eligible literals."""
        literals, eligible = clause.literals, self._eligible(clause)
        for place in eligible:
            sign, atom = literals[place]
            rest = literals[:place] + literals[place + 1 :]
            if atom[0] != EQUALS:
                self.active.file(clause, self.atoms[sign], atom, (clause, rest))
            elif sign:
                for direction in self._directions(atom):
                    self.active.file(clause, self.sides, direction.left, (clause, rest, direction))
        for term in self._targets(literals, eligible):
            self.active.file(clause, self.targets, term, clause)
        return eligible

    def consequences(self, given: Clause, eligible: list[int]) -> Derived:
        # Negative numbers keep the variables of the given clause apart from those of its partners.
        apart = {name: ~name for name in f.variables_in(given.literals)}
        literals = tuple((sign, substitute(atom, apart)) for sign, atom in given.literals)
        use = given, apart
        for place in eligible:
            sign, atom = literals[place]
            rest = literals[:place] + literals[place + 1 :]
            if atom[0] != EQUALS:
                yield from self._resolvents(sign, atom, rest, use)
            elif sign:
                yield from self._superpositions_from(atom, rest, use)
            elif (unifier := self._unifier(atom[1], atom[2])) is not None:
                yield derive(rest, "equality resolution", (use,), unifier)
            if sign or self.selection == "support":
                yield from self._factors(sign, atom, rest, use)
        for target in self._targets(literals, eligible):
            yield from self._superpositions_into(target, literals, use)

    # The rules

    def _resolvents(self, sign: bool, atom: Term, rest: Literals, use: ParentUse) -> Derived:
        for opposite, notes in self.atoms[not sign].find(atom, unifying=True):
            if (unifier := self._unifier(atom, opposite)) is not None:
                for other, other_rest in notes.values():
                    yield derive(rest + other_rest, "resolution", (use, (other, None)), unifier)

    def _superpositions_from(self, equation: Term, rest: Literals, use: ParentUse) -> Derived:
        for direction in self._directions(equation):
            for target, clauses in self.targets.find(direction.left, unifying=True):
                unifier = self._unifier(direction.left, target)
                if unifier is not None and self._may_shrink(direction, unifier):
                    for other in clauses.values():
                        changed = _replaced(other.literals, target, direction.right)
                        yield derive([*changed, *rest], "superposition", ((other, None), use), unifier)

    def _superpositions_into(self, target: Term, literals: Literals, use: ParentUse) -> Derived:
        given = use[0]
        for left, notes in self.sides.find(target, unifying=True):
            if (unifier := self._unifier(left, target)) is not None:
                for other, rest, direction in notes.values():
                    if other is not given and self._may_shrink(direction, unifier):
                        changed = _replaced(literals, target, direction.right)
                        yield derive([*changed, *rest], "superposition", (use, (other, None)), unifier)

    def _factors(self, sign: bool, atom: Term, rest: Literals, use: ParentUse) -> Derived:
        for other_sign, other in rest:
            if other_sign != sign or other[0] != atom[0]:
                continue
            if atom[0] != EQUALS:
                if (unifier := self._unifier(atom, other)) is not None:
                    yield derive(rest, "factoring", (use,), unifier)
            elif sign:
                yield from self._equality_factors(atom, other, rest, use)

    def _equality_factors(self, equation: Term, other: Term, rest: Literals, use: ParentUse) -> Derived:
        for direction in self._directions(equation):
            for _, other_left, other_right in readings(other):
                unifier = self._unifier(direction.left, other_left)
                if unifier is not None and self._may_shrink(direction, unifier):
                    condition = False, (EQUALS, direction.right, other_right)
                    yield derive([condition, *rest], "equality factoring", (use,), unifier)

    # Where they apply

    def _eligible(self, clause: Clause) -> list[int]:
        literals, selection = clause.literals, self.selection
        if len(literals) == 1 or (selection == "support" and not clause.supported):
            return list(range(len(literals)))
        negative = [place for place, (sign, _) in enumerate(literals) if not sign]
        if selection == "support":
            negative = negative or list(range(len(literals)))
        elif selection != "largest" or not negative:
            maximal = self.ordering.maximal(literals)
            if selection == "none" or not negative or len(maximal) == 1:
                return maximal
            negative = [place for place in negative if place in maximal] or negative
        return [max(negative, key=lambda place: _selection_rank(literals[place][1]))]

    def _directions(self, equation: Term) -> list[Direction]:
        """From each side that can be the larger to the other."""
        for _, left, right in readings(equation):
            if self.ordering.greater(left, right):
                return [Direction(left, right, True)]
        return [Direction(left, right, False) for _, left, right in readings(equation)]

    def _targets(self, literals: Literals, eligible: list[int]) -> list[Term]:
        """The terms that an equation may replace."""
        tops: list[Term] = []
        for place in eligible if self.active.equality else ():
            atom = literals[place][1]
            tops += (
                [direction.left for direction in self._directions(atom)] if atom[0] == EQUALS else atom[1:]
            )
        return [term for term in dict.fromkeys(f.subterms(*tops)) if type(term) is tuple]

    def _unifier(self, left: Term, right: Term) -> Bindings | None:
        unifier: Bindings = {}
        if not unify(left, right, unifier):
            return None
        if len(unifier) > 10 and explodes(unifier, HEAVIEST):
            self.overflowed = True
            return None
        return unifier

    def _may_shrink(self, direction: Direction, unifier: Bindings) -> bool:
        if direction.oriented:
            return True
        instance = Instance(unifier)
        left, right = substitute(direction.left, instance), substitute(direction.right, instance)
        return left != right and not self.ordering.greater(right, left)


def _replaced(literals: Literals, old: Term, new: Term) -> list[Literal]:
    return [(sign, replace(atom, old, new)) for sign, atom in literals]


def _selection_rank(atom: Term) -> tuple[int, int]:
    """Select what can be solved at once, then what is ground, then what has the fewest partners."""
    names = f.variables(atom)
    if atom[0] == EQUALS and type(atom[1]) is int and type(atom[2]) is int:
        return 2, 0
    return (0, 2 * size(atom) - len(names)) if names else (1, size(atom))


def solve_variables(clause: Clause | None) -> Clause | None:
    """Turn `x ≠ t ∨ C` into C with t for x. This is safe for completeness on input clauses only."""
    while clause:
        for sign, atom in clause.literals:
            unifier: Bindings = {}
            solvable = not sign and atom[0] == EQUALS and (atom[1] == atom[2] or int in map(type, atom))
            if solvable and unify(atom[1], atom[2], unifier):
                clause = derive(clause.literals, "equality resolution", ((clause, None),), unifier)
                break
        else:
            break
    return clause
