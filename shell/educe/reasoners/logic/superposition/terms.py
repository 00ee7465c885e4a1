"""Unification, matching and substitution on the terms of clauses, whose variables are numbers.

The rule engine needs none of this: it matches patterns against values, which have no variables.
"""

from __future__ import annotations

from typing import TypeAlias

from educe.reasoners.logic.formulas import Term

Bindings: TypeAlias = dict[int, Term]


class Instance(dict[int, Term]):
    """Applies a unifier, and numbers the variables that remain from 0, as it meets them."""

    __slots__ = ("bindings", "count")

    def __init__(self, bindings: Bindings) -> None:
        self.bindings = bindings
        self.count = 0

    def __missing__(self, variable: int) -> Term:
        if variable in self.bindings:
            term = substitute(self.bindings[variable], self)
        else:
            term = self.count
            self.count += 1
        self[variable] = term
        return term


def substitute(term: Term, values: Bindings) -> Term:
    """Every variable must have a value. The common arities are spelt out, for this is the inner loop."""
    if type(term) is int:
        return values[term]
    size = len(term)
    if size == 3:
        symbol, left, right = term
        return (
            symbol,
            values[left] if type(left) is int else substitute(left, values),
            values[right] if type(right) is int else substitute(right, values),
        )
    if size == 1:
        return term
    if size == 2:
        return term[0], substitute(term[1], values)
    return (term[0], *[values[a] if type(a) is int else substitute(a, values) for a in term[1:]])


def replace(term: Term, old: Term, new: Term) -> Term:
    if term == old:
        return new
    if type(term) is int or len(term) == 1:
        return term
    if len(term) == 3:
        return term[0], replace(term[1], old, new), replace(term[2], old, new)
    return (term[0], *[replace(argument, old, new) for argument in term[1:]])


def match(pattern: Term, term: Term, bindings: Bindings) -> bool:
    """Extend the bindings so that the pattern becomes the term, whose own variables stay as they are."""
    if type(pattern) is int:
        return bindings.setdefault(pattern, term) == term  # type: ignore[no-any-return]
    if type(term) is int or pattern[0] != term[0]:
        return False
    for index in range(1, len(pattern)):
        part = pattern[index]
        if type(part) is int:
            if bindings.setdefault(part, term[index]) != term[index]:
                return False
        elif not match(part, term[index], bindings):
            return False
    return True


def unify(left: Term, right: Term, bindings: Bindings) -> bool:
    """Extend the bindings to a most general unifier. A value may hold variables that are bound in turn."""
    while type(left) is int and left in bindings:
        left = bindings[left]
    while type(right) is int and right in bindings:
        right = bindings[right]
    if type(left) is not int:
        if type(right) is not int:
            if left[0] != right[0]:
                return False
            if left is not right:
                for index in range(1, len(left)):
                    if not unify(left[index], right[index], bindings):
                        return False
            return True
        left, right = right, left
    if type(right) is int:
        if left != right:
            bindings[left] = right
        return True
    if len(right) > 1 and _occurs(left, right, bindings):
        return False
    bindings[left] = right
    return True


def _occurs(variable: int, term: Term, bindings: Bindings) -> bool:
    stack, seen = list(term[1:]), set()
    for part in stack:
        if type(part) is not int:
            stack += part[1:]
        elif part == variable:
            return True
        elif part in bindings and part not in seen:
            seen.add(part)
            stack.append(bindings[part])
    return False


def size(term: Term) -> int:
    if type(term) is int:
        return 1
    total = 1
    for part in term[1:]:
        total += 1 if type(part) is int else size(part)
    return total


def explodes(bindings: Bindings, most: int) -> bool:
    """Whether a unifier stands for a huge term. A chain of bindings can double the size at each link."""
    sizes: dict[int, int] = {}

    def measure(term: Term) -> int:
        if type(term) is not int:
            return 1 + sum(map(measure, term[1:]))
        if term not in sizes:
            sizes[term] = measure(bindings[term]) if term in bindings else 1
        return sizes[term]

    return any(measure(variable) > most for variable in bindings)
