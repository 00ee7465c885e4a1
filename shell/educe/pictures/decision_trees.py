"""Rules that exclude each other, drawn as the decision tree whose leaves they are.

A learned tree is saved as one rule for each leaf, so its shape is recovered from their conditions. The values of
each tested attribute are cut into regions that no test tells apart, and a set of regions is a bit mask. An
attribute makes a fork where it sorts the rules into groups whose regions do not overlap.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import groupby
from typing import NamedTuple

from educe.explain.numbers import number
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.phrases import abridged
from educe.pictures.graphs import Edge, Graph
from educe.pictures.output import PictureError
from educe.types.values import NO, YES, Value, show, sort_key, type_of

_MOST_VALUES = 6
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


class _Regions:
    """The regions of one attribute. Bit 2n + 1 is its nth constant, and the last bit is "unknown".

    On a line of numbers or dates the even bits are the gaps between the constants. Otherwise bit 0 is every
    value that is not listed.
    """

    def __init__(self, attribute: Attribute, constants: Iterable[Value]) -> None:
        listed = list(attribute.domain.choices.values()) if attribute.valued else [YES, NO]
        values = dict.fromkeys([*listed, *constants])
        self.on_a_line = bool(values) and all(type_of(value).ordered for value in values)
        self.constants = sorted(values, key=sort_key) if self.on_a_line else list(values)
        self.bits = {value: 2 * place + 1 for place, value in enumerate(self.constants)}
        self.unknown = 1 << 2 * len(values) + 1
        self.known = sum(1 << bit for bit in self.bits.values()) | (not listed)
        if self.on_a_line and not listed:
            self.known = self.unknown - 1
        self._as_intervals = self.on_a_line and not listed

    def outcomes(self, test: p.Node) -> tuple[int, int]:
        """The regions in which a test holds, and those in which it fails."""
        match test:
            case p.Junction():
                holding, failing = zip(*map(self.outcomes, test.parts), strict=True)
                return _in_at_least(test.quorum(1), holding), _in_at_least(test.quorum(-1), failing)
            case p.Not():
                holds, fails = self.outcomes(test.condition)
                return fails, holds
            case p.IsUnknown():
                return self.unknown, self.known
            case p.HasValue():
                return self.known, 0
            case p.Atom(parts=()):
                holds = 1 << self.bits[YES]
            case p.Atom(parts=(p.Const(value),)):
                holds = 1 << self.bits[value]
            case p.Comparison(left=p.Read(), right=p.Const(value)):
                holds = self._compared(test.operator, value, 1)
            case p.Comparison(left=p.Const(value), right=p.Read()):
                holds = self._compared(test.operator, value, -1)
            case _:
                raise _NoTree
        return holds, self.known & ~holds

    def _compared(self, sign: str, constant: Value, side: int) -> int:
        """`side` is 1 if the attribute stands on the left of the sign, and -1 if on the right."""
        if not self.on_a_line and sign not in ("=", "!="):
            raise _NoTree
        same = 1 << self.bits[constant]
        parts = {-side: same - 1, 0: same, side: -2 * same}
        return self.known & sum(mask for order, mask in parts.items() if _COMPARISONS[sign](order, 0))

    def describe(self, regions: int, within: int) -> str:
        """The label of a branch. A bound that the path to it (`within`) sets already is left out."""
        if regions & self.known == within & self.known and within & ~regions == self.unknown:
            return "known"
        if self._as_intervals:
            bits = range(2 * len(self.constants) + 1)
            runs = [[*run] for inside, run in groupby(bits, lambda bit: regions >> bit & 1) if inside]
            labels = [self._interval(run[0], run[-1], within & self.known) for run in runs]
        else:
            labels = [show(value) for value, bit in self.bits.items() if regions >> bit & 1]
            labels += ["any other"] * (regions & 1)
        return abridged(labels + ["unknown"] * bool(regions & self.unknown), _MOST_VALUES)

    def _interval(self, first: int, last: int, within: int) -> str:
        if first == last and first % 2:
            return f"= {show(self.constants[first // 2])}"
        bounds = []
        if within & (1 << first) - 1:
            bounds.append(f"{'≥' if first % 2 else '>'} {show(self.constants[(first - 1) // 2])}")
        if within >> last + 1:
            bounds.append(f"{'≤' if last % 2 else '<'} {show(self.constants[last // 2])}")
        return " and ".join(bounds) or "known"


def _in_at_least(count: int, masks: Sequence[int]) -> int:
    """The bits that are set in `count` or more of the masks."""
    reached = [-1] + [0] * count
    for mask in masks:
        for times in range(count, 0, -1):
            reached[times] |= reached[times - 1] & mask
    return reached[count]


class _NoTree(Exception):
    """The rules are not the leaves of a decision tree."""


class _Leaf(NamedTuple):
    rule: p.Rule
    regions: dict[Attribute, int]
    """Where the rule holds, for each attribute that it tests, in the order of its tests."""


def is_learned_tree(program: p.Program) -> bool:
    """Whether the file is from `educe learn tree`, and no edit since has made it anything but a tree."""
    learned = all(re.search(r"_leaf_\d+$", rule.name or "") for rule in program.rules)
    if not learned or program.action_rules or len({rule.head.attribute for rule in program.rules}) != 1:
        return False
    try:
        _Tree(program.rules, "")
    except _NoTree:
        return False
    return True


def decision_tree(target: Attribute, title: str) -> Graph:
    try:
        return _Tree(target.rules, title).graph
    except _NoTree:
        raise PictureError(
            f"the rules for `{target.name}` are not the leaves of a decision tree",
            help="each must compare inputs with fixed values, and exclude the others; `--kind rules` draws any",
            code="not-a-decision-tree",
        ) from None


class _Tree:
    def __init__(self, rules: Sequence[p.Rule], title: str) -> None:
        tests = {
            rule: [(_subject(test), test) for test in p.conjuncts(p.unfolded(rule.condition))]
            for rule in rules
        }
        constants: dict[Attribute, list[Value]] = {}
        for attribute, test in (pair for pairs in tests.values() for pair in pairs):
            found = (node.value for node in p.walk(test) if isinstance(node, p.Const))
            constants.setdefault(attribute, []).extend(found)
        self.regions = {attribute: _Regions(attribute, values) for attribute, values in constants.items()}
        leaves = [_Leaf(rule, {}) for rule in rules]
        for rule, regions in leaves:
            for attribute, test in tests[rule]:
                regions[attribute] = regions.get(attribute, -1) & self.regions[attribute].outcomes(test)[0]
        if not leaves or not all(all(leaf.regions.values()) for leaf in leaves):
            raise _NoTree
        self.graph = Graph(title, "TB")
        self._draw(leaves)

    def _draw(self, every_leaf: list[_Leaf]) -> None:
        whole = {attribute: regions.known | regions.unknown for attribute, regions in self.regions.items()}
        stack: list[tuple[list[_Leaf], dict[Attribute, int], int | None, str]] = [
            (every_leaf, whole, None, "")
        ]
        while stack:
            leaves, path, parent, label = stack.pop()
            here = len(self.graph.nodes)
            if parent is not None:
                self.graph.edges.append(Edge(parent, here, label))
            if fork := _fork(leaves, path):
                attribute, branches = fork
                self.graph.node(here, attribute.name, "input")
                for regions, group in reversed(branches):
                    label = self.regions[attribute].describe(regions, path[attribute])
                    stack.append((group, path | {attribute: regions}, here, label))
            elif len(leaves) == 1:
                self.graph.node(here, _conclusion(leaves[0].rule), "goal")
            else:
                raise _NoTree


def _subject(test: p.Condition) -> Attribute:
    """The one attribute that a test reads."""
    read = {reference.attribute for reference in p.references(test)}
    if len(read) != 1 or (attribute := read.pop()).arity or attribute.kind is Kind.MULTI:
        raise _NoTree
    return attribute


def _fork(
    leaves: list[_Leaf], path: dict[Attribute, int]
) -> tuple[Attribute, list[tuple[int, list[_Leaf]]]] | None:
    """The first attribute that separates the leaves, with the regions and the leaves of each branch.

    A lone leaf gets a fork of one branch for each test that the path to it does not show yet.
    """
    for attribute in leaves[0].regions:
        groups: dict[int, list[_Leaf]] = {}
        for leaf in leaves:
            regions = leaf.regions.get(attribute, path[attribute])
            overlapping = [other for other in groups if other & regions]
            members = [member for other in overlapping for member in groups.pop(other)]
            groups[reduce(operator.or_, overlapping, regions)] = [*members, leaf]
        if len(groups) > 1 or (len(leaves) == 1 and path[attribute] not in groups):
            return attribute, sorted(groups.items(), key=lambda branch: branch[0] & -branch[0])
    return None


def _conclusion(rule: p.Rule) -> str:
    attribute, parts = rule.head.attribute, rule.head.parts
    if not all(isinstance(part, p.Const) for part in parts):
        return str(rule.title or rule.label)
    *key, value = p.constants_of(rule.head)[1] + (YES,) * (not attribute.valued)
    lines = [attribute.proposition(key, value, negated=rule.cf < 0)]
    lines += [] if rule.strict else [f"cf {number(abs(rule.cf))}"]
    lines += [show(rule.because.value)] if isinstance(rule.because, p.Const) else []
    return "\n".join(lines)
