"""Decides whether `?n in 1..52` tests its variable, or goes through the whole numbers or the days.

It is lowered as two comparisons, and stays so wherever something else binds the variable: 2.5 is in 1..5.
Only a range that a rule cannot run without is turned into a generator.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise

from educe.ir import program as p
from educe.types.functions import RANGE


def _is_range(low: p.Condition, high: p.Condition) -> bool:
    """The two comparisons of a range have the same written variable on their left."""
    if not (
        type(low) is p.Compare and type(high) is p.Compare and (low.operator, high.operator) == (">=", "<=")
    ):
        return False
    if not {low.right.family, high.right.family} <= {None, "number", "date"}:
        return False
    return (
        type(low.left) is p.Var and type(high.left) is p.Var and low.left.span == high.left.span is not None
    )


class _Conjunction:
    """An `and` with ranges, each of which can be switched between a test and a generator."""

    def __init__(self, node: p.And) -> None:
        self.node, self.written = node, node.parts
        self.starts = [i for i, pair in enumerate(pairwise(node.parts)) if _is_range(*pair)]
        self.generating: set[int] = set()

    def switch(self, start: int) -> None:
        self.generating ^= {start}
        parts = list(self.written)
        for i in sorted(self.generating, reverse=True):
            (variable, low), (_, high) = parts[i].children, parts[i + 1].children
            assert isinstance(variable, p.Term) and isinstance(low, p.Term) and isinstance(high, p.Term)
            parts[i : i + 2] = [p.Member(variable, p.Apply(RANGE, (low, high)))]
        self.node.parts = tuple(parts)


def has_range(*nodes: p.Reading) -> bool:
    return any(type(node) is p.And and _Conjunction(node).starts for node in p.walk(*nodes))


def generate_all_ranges(nodes: Sequence[p.Reading]) -> list[tuple[_Conjunction, int]]:
    conjunctions = [_Conjunction(node) for node in p.walk(*nodes) if type(node) is p.And]
    ranges = [(conjunction, start) for conjunction in conjunctions for start in conjunction.starts]
    for conjunction, start in ranges:
        conjunction.switch(start)
    return ranges


def generate_ranges(nodes: Sequence[p.Reading], can_run: Callable[[], bool]) -> bool:
    """Make generators of as few ranges as `can_run` needs. If no choice satisfies it, nothing changes."""
    ranges = generate_all_ranges(nodes)
    possible = bool(ranges) and can_run()
    for conjunction, start in ranges:
        conjunction.switch(start)
        if possible and not can_run():
            conjunction.switch(start)
    return possible
