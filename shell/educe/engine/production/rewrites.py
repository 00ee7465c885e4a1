"""Brings conditions that mean the same into the one form that is matched best."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import permutations

from educe.engine.production.kinds import equates, is_quick
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.scopes import free, variables
from educe.types.values import List

_MOST_SPELT_OUT = 8


def uncounted(part: p.Condition) -> p.Condition:
    """`count(…) = 0` says that there is none, and `count(…) > 0` that there is one. Neither needs a count."""
    if (
        not isinstance(part, p.Comparison)
        or type(part.left) is not p.Aggregate
        or type(part.right) is not p.Const
    ):
        return part
    counted, test = part.left, (part.operator, part.right.value)
    if counted.function != "count" or type(counted.term) is not p.Var:
        return part
    none = p.Not(counted.condition, shared=counted.shared)
    if test in (("=", 0), ("<=", 0), ("<", 1)):
        return none
    return p.Not(none, shared=counted.shared) if test in ((">", 0), (">=", 1), ("!=", 0)) else part


def by_keys(negation: p.Not) -> list[p.Not]:
    """An order by several keys, as in `?a < ?x or ?a = ?x and ?b < ?y`, becomes one negation for each.

    An ordered index can answer those. If one is a plain negation, all are.
    """
    parts = p.conjuncts(negation.condition)
    known = free(*(part for part in parts if type(part) is p.Atom)) | negation.shared
    choice = next((part for part in parts if _is_order(part) and known.issuperset(variables(part))), None)
    if not isinstance(choice, p.Or) or len(parts) == 1 or not free(*parts) <= known:
        return [negation]
    others = [part for part in parts if part is not choice]
    return [p.Not(p.conjoin(*others, each), shared=negation.shared) for each in choice.parts]


def _is_order(test: p.Condition) -> bool:
    """Whether it is an `or` of quick tests with a bound in each branch."""

    def has_bound(branch: p.Condition) -> bool:
        return any(type(each) is p.Compare and not equates(each) for each in p.conjuncts(branch))

    return type(test) is p.Or and is_quick(test) and all(map(has_bound, test.parts))


def with_constants(atoms: list[p.Atom], tests: list[p.Condition]) -> list[p.Atom]:
    """`phase(?p) and ?p = go` is matched as `phase(go)`. The equation stays, and binds the variable."""
    values = {}
    for test in tests:
        name, value = equated(test, ())
        if name and type(value) is p.Const and _is_exact(value):
            values[name] = value.value

    def cell(part: p.Term) -> p.Term:
        return p.Const(values[part.name]) if type(part) is p.Var and part.name in values else part

    return [replace(atom, parts=tuple(map(cell, atom.parts))) for atom in atoms] if values else list(atoms)


def spelt_out(test: p.Condition) -> p.Condition:
    """`?x in [a, b]` becomes `?x = a or ?x = b`, so that both are matched by the same code."""
    if isinstance(test, p.And | p.Or):
        return replace(test, parts=tuple(map(spelt_out, test.parts)))
    if type(test) is p.Not:
        return replace(test, condition=spelt_out(test.condition))
    if type(test) is not p.Member or type(test.item) is not p.Var:
        return test
    listed, items = test.collection, p.written_items(test.collection)
    if type(listed) is p.Const and type(listed.value) is List:
        items = tuple(map(p.Const, listed.value))
    if not 0 < len(items) <= _MOST_SPELT_OUT or not all(isinstance(item, p.Var | p.Const) for item in items):
        return test
    return p.Or(tuple(p.Unify(test.item, item) for item in items), shared=free(test))


def groups(part: p.Condition, atoms: Sequence[p.Atom]) -> Iterator[p.Atom]:
    """`offer(?item, ?p) and ?p = min(?q for offer(?item, ?q))` has one solution for each item.

    Gives such an atom without the variables that the aggregate does not read. A value from another column must
    still be compared with each row, since a date equals the times of its day.
    """
    for variable, value in permutations(part.children) if type(part) is p.Unify else ():
        if type(variable) is p.Var and type(value) is p.Aggregate:
            columns = set(_columns(value.term, p.conjuncts(value.condition)))
            for atom in atoms:
                if value.type.numeric or columns.intersection(_columns(variable, [atom])):
                    cells = (
                        p.Var(f"_any{i}") if type(cell) is p.Var and cell.name not in free(value) else cell
                        for i, cell in enumerate(atom.parts)
                    )
                    yield p.Atom(atom.attribute, tuple(cells))


def _columns(term: p.Term, parts: Sequence[p.Condition]) -> Iterator[tuple[Attribute, int]]:
    return (
        (each.attribute, each.parts.index(term))
        for each in parts
        if type(each) is p.Atom and term in each.parts
    )


def equated(test: p.Condition, bound: Collection[str]) -> tuple[str | None, p.Term | None]:
    """The unbound variable that an equation gives a value, and that value."""
    if type(test) is p.Unify:
        for one, other in ((test.left, test.right), (test.right, test.left)):
            if type(one) is p.Var and one.name not in bound:
                return one.name, other
    return None, None


def is_key(term: p.Term, bound: Collection[str]) -> bool:
    """An equation of two variables that might compare a time with a date has become a plain test by now."""
    return _is_exact(term) if type(term) is p.Const else type(term) is p.Var and term.name in bound


def _is_exact(constant: p.Const) -> bool:
    """Whether `=` holds for just the values that an index finds under it. A date also equals the times of its day."""
    return not constant.type.temporal


def stands_once(name: str, parts: Sequence[p.Condition], cells: list[p.Term]) -> bool:
    """Whether a variable is one of the cells, and is named by nothing else but its equation."""
    return p.Var(name) in cells and sum(node == p.Var(name) for node in p.walk(*parts)) == 2
