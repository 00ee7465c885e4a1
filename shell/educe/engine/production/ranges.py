"""Finds the tests that an index can answer: bounds, which change once as a variable rises, and choices of values."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from collections.abc import Set as Names
from dataclasses import replace
from itertools import chain, permutations, starmap
from typing import NamedTuple

from educe.engine.production.kinds import is_plain_term
from educe.engine.production.patterns import Negation
from educe.ir import program as p
from educe.ir.scopes import free

_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_SLOPES = {"seconds": (-1, 1), "days": (-1, 1), "add_days": (1, 1), "floor": (1,), "ceil": (1,)}
"""For each argument of a function: 1 if the result never falls as it rises, and -1 if it never rises."""


class Bounds(NamedTuple):
    """The tests that low values of a variable fail, and those that high values fail."""

    lower: list[p.Compare]
    upper: list[p.Compare]


class Range(NamedTuple):
    """A search of an ordered index."""

    column: int
    reach: int
    """The column that its lower bounds are on. In a search of intervals that is their other end."""
    lower: int
    upper: int
    """How many tests bound it on each side. That depends on the signs of constants, and so tells code apart."""
    negations: tuple[tuple[int, int], ...] = ()
    """The negations that bound it too, each by its number and its side."""

    @property
    def tightness(self) -> int:
        return bool(self.lower) + bool(self.upper) + 2 * len(self.negations)


def ranges_of(
    atom: p.Atom, tests: Sequence[p.Condition], bound: Names[str], negations: Sequence[Negation] = ()
) -> list[Range]:
    """The tightest first."""
    names = {
        i: part.name for i, part in enumerate(atom.parts) if type(part) is p.Var and part.name not in bound
    }
    bounds, ranges = {i: bounds_on(name, tests, bound) for i, name in names.items()}, []
    for i, (lower, upper) in bounds.items():
        sides = ((n, _side_of(names[i], each, bound)) for n, each in enumerate(negations))
        ranges.append(Range(i, i, len(lower), len(upper), tuple(pair for pair in sides if pair[1])))
    for start, end in permutations(bounds, 2):
        if bounds[start].upper and bounds[end].lower:
            ranges.append(Range(start, end, len(bounds[end].lower), len(bounds[start].upper)))
    return sorted([each for each in ranges if each.tightness], key=lambda each: -each.tightness)


def bounds_on(name: str, tests: Sequence[p.Condition], bound: Names[str]) -> Bounds:
    """From the tests that need no variable but this one and those that are bound."""
    bounds, known = Bounds([], []), {name, *bound}
    definitions = {
        test.left.name: test.right
        for test in tests
        if type(test) is p.Unify and type(test.left) is p.Var and test.left.name not in known
    }
    for test in tests:
        expanded = (
            (sign, _expanded(left, definitions), _expanded(right, definitions))
            for sign, left, right in _comparisons(test)
        )
        for sign, left, right in chain.from_iterable(starmap(_without_abs, expanded)):
            if free(left, right) <= known and (slope := _total([(1, left), (-1, right)], name)):
                (bounds.lower if (slope > 0) == (">" in sign) else bounds.upper).append(
                    p.Compare(sign, left, right)
                )
    return bounds


def _side_of(name: str, negation: Negation, bound: Names[str]) -> int:
    """1 if the negation can only come to fail as the variable rises, -1 if only to hold, and 0 if either."""
    if (
        name not in negation.shared
        or name in free(negation.atom)
        or not {name, *bound} >= set(negation.shared)
    ):
        return 0
    sides = set()
    for test in (test for test in negation.tests if name in free(test)):
        lower, upper = bounds_on(name, [test], free(test))
        sides.add(bool(lower) - bool(upper))
    return sides.pop() if len(sides) == 1 else 0


class Choice(NamedTuple):
    """The cell at a position equals a term, or one of its items."""

    position: int
    term: p.Term
    is_list: bool


def choices_of(test: p.Condition, atom: p.Atom, bound: Names[str], holds: bool = True) -> list[Choice]:
    """One of them is true of every fact for which the test holds, or else fails."""
    if type(test) is p.Not:
        return choices_of(test.condition, atom, bound, not holds)
    if isinstance(test, p.And | p.Or):
        each = [choices_of(part, atom, bound, holds) for part in test.parts]
        if isinstance(test, p.And) == holds:
            return next(filter(None, each), [])
        return list(chain(*each)) if all(each) else []
    pairs = []
    if type(test) is p.Member and holds and type(test.collection) is not p.Apply:
        pairs = [(test.item, test.collection)]
    elif isinstance(test, p.Comparison) and test.operator == ("=" if holds else "!="):
        pairs = [(test.left, test.right), (test.right, test.left)]
    return [
        Choice(atom.parts.index(cell), term, type(test) is p.Member)
        for cell, term in pairs
        if type(cell) is p.Var and cell.name not in bound and cell in atom.parts
        if free(term) <= bound and is_plain_term(term)
    ]


def may_bound(test: p.Condition) -> bool:
    return bool(_comparisons(test))


def _comparisons(test: p.Condition) -> list[tuple[str, p.Term, p.Term]]:
    if type(test) is p.Unify:
        return [("<=", test.left, test.right), (">=", test.left, test.right)]
    if type(test) is p.Compare and test.operator in _OPPOSITE:
        return [(test.operator, test.left, test.right)]
    if type(test) is p.Not and type(inner := test.condition) is p.Compare and inner.operator in _OPPOSITE:
        return [(_OPPOSITE[inner.operator], inner.left, inner.right)]
    return []


def _without_abs(sign: str, left: p.Term, right: p.Term) -> list[tuple[str, p.Term, p.Term]]:
    """`abs(x) < c` bounds x on both sides."""
    small, large = (left, right) if "<" in sign else (right, left)
    if type(small) is not p.Apply or small.function != "abs":
        return [(sign, left, right)]
    opposite = p.Apply("-", (p.Const(0), *small.parts), ("-",))
    return [(sign.replace(">", "<"), each, large) for each in (*small.parts, opposite)]


def _expanded(term: p.Term, definitions: dict[str, p.Term]) -> p.Term:
    """With `?age = ?now - ?born`, a test of `?age` is one of `?born`."""
    if type(term) is p.Var and term.name in definitions:
        return _expanded(definitions[term.name], {k: v for k, v in definitions.items() if k != term.name})
    if type(term) is p.Apply and definitions:
        return replace(term, parts=tuple(_expanded(part, definitions) for part in term.parts))
    return term


def _total(terms: Iterable[tuple[int | None, p.Term]], name: str) -> int | None:
    """The slope of a sum of terms with these signs. None stands for a slope that is not known."""
    slopes = set()
    for sign, term in terms:
        slope = _slope(term, name)
        if slope is None or slope and sign is None:
            return None
        slopes.add(slope * (sign or 0))
    return None if {1, -1} <= slopes else sum(slopes)


def _slope(term: p.Term, name: str) -> int | None:
    if type(term) is p.Var or type(term) is p.Const:
        return int(term == p.Var(name))
    if type(term) is not p.Apply:
        return None  # nor may a search call the host
    signs: Sequence[int | None] = _SLOPES.get(term.function, [None] * len(term.parts))
    if term.operators and set(term.operators) <= {"+", "-"}:
        signs = [1, *(1 if operator == "+" else -1 for operator in term.operators)]
    elif term.operators in (("*",), ("/",)):
        left, right = term.parts
        signs = [_sign(right), _sign(left) if term.operators == ("*",) else None]
    return _total(zip(signs, term.parts, strict=True), name)


def _sign(term: p.Term) -> int | None:
    if type(term) is p.Const and term.type.numeric and term.value:
        return 1 if term.value > 0 else -1
    return None
