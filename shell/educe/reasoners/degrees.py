"""The degree of a condition that only joins fuzzy tests, from 0 to 1, as a textbook draws it.

Its cf would be misleading in a plot: a test that fails has a negative cf, down to -1.
"""

from __future__ import annotations

from collections.abc import Callable

from educe.ir import program as p


def fuzzy_tests(condition: p.Node) -> list[p.Degree] | None:
    """The fuzzy tests of a condition, or None if it tests anything else."""
    if isinstance(condition, p.Degree):
        return [condition]
    if not isinstance(condition, p.Junction | p.Not):
        return None
    parts = [fuzzy_tests(part) for part in condition.children]
    return [test for tests in parts for test in tests or ()] if parts and all(parts) else None


def degree(condition: p.Node, value_of: Callable[[p.Term], float]) -> float:
    """`or` is the union, `and` the intersection and `not` the complement. `value_of` gives what a test reads."""
    if isinstance(condition, p.Degree):
        return condition.term.degree(value_of(condition.subject))
    degrees = [degree(part, value_of) for part in condition.children]
    return condition.strength(degrees) if isinstance(condition, p.Junction) else 1 - degrees[0]
