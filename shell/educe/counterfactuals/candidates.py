"""The answers that are worth trying for an input."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache, partial
from itertools import combinations

from educe.check.partitions import Partition, distance
from educe.engine.belief import Belief
from educe.engine.plan import EvaluationPlan
from educe.explain.propositions import comparison
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.membership import Polyline
from educe.session.inputs.answers import NO_VALUE, Parts
from educe.types.values import NOTHING, UNKNOWN, YES, Value, from_float

_MOST_COMBINED = 4
_MOST_NEAR = 24
_MOST_FAR = 200


def candidates_of(plan: EvaluationPlan) -> Candidates:
    found: Candidates = plan.compiler.once("candidates", lambda: Candidates(plan.program))
    return found


def _tested_constants(program: p.Program) -> Iterator[tuple[Attribute, Value]]:
    """Each value that a condition compares a name with, and the corners of its fuzzy sets."""
    conditions: list[p.Reading] = [
        rule.condition
        for rule in (*program.rules, *program.action_rules)
        if rule.order not in program.branches or not rule.title
    ]
    conditions += [requirement.condition for requirement in program.requirements]
    conditions += [branch.condition for branches in program.branches.values() for branch in branches]
    for attribute in program.attributes:
        conditions += attribute.provider.reads if attribute.provider else ()
        for shape in attribute.sets.values():
            corners = shape.xs if isinstance(shape, Polyline) else shape.parameters[:1]
            yield from ((attribute, from_float(x)) for x in corners if abs(x) < 1e15)
    for condition in conditions:
        nodes = list(p.walk(condition))
        atoms = [node for node in nodes if type(node) is p.Atom and node.attribute.valued]
        holders: dict[p.Term, Attribute] = {}
        for atom in atoms:
            if type(last := atom.parts[-1]) is p.Const:
                yield atom.attribute, last.value
            else:
                holders[last] = atom.attribute
        for term, _, constant in filter(None, map(comparison, nodes)):
            if owner := term.attribute if type(term) is p.Read else holders.get(term):
                yield owner, constant


class Candidates:
    """For one program. Between two constants that its rules name, one value stands for all."""

    def __init__(self, program: p.Program) -> None:
        self.constants: dict[Attribute, dict[Value, None]] = defaultdict(dict)
        for attribute, constant in _tested_constants(program):
            self.constants[attribute][constant] = None
        self.lists = {members.attribute for members in program.lists.values()}
        self._partitions: dict[Attribute, Partition] = {}
        self._remembered = lru_cache(maxsize=256)(self._sampled)

    def partition(self, attribute: Attribute) -> Partition:
        if attribute not in self._partitions:
            self._partitions[attribute] = Partition(attribute.domain, self.constants[attribute], closed=True)
        return self._partitions[attribute]

    def answers(self, attribute: Attribute, now: Belief, wanted: Value = UNKNOWN) -> list[Parts]:
        """The nearest to the present answer come first. One has the `wanted` value, if that fits."""
        if attribute in self.lists:  # nobody can be advised to have one child fewer
            return [] if now.believed or now.status == "none" else [NO_VALUE]
        if not attribute.valued:
            return [((YES, 1),), ((YES, -1),)]
        extra = [wanted] if wanted is not UNKNOWN and attribute.domain.admits(wanted) else []
        if attribute.kind is Kind.SINGLE:
            return [((value, 1),) for value in dict.fromkeys([*self.values(attribute, now.value), *extra])]
        held = [value for value, _ in now.believed for _ in range(now.copies.get((value,), 1))]
        named = dict.fromkeys([*attribute.domain.choices.values(), *self.constants[attribute], *held, *extra])
        return [
            tuple((value, 1) for value in values) or ((NOTHING, 1),) for values in _sets_near(held, named)
        ]

    def values(self, attribute: Attribute, now: Value, *near: Value) -> list[Value]:
        """Of very many, only some; but always those around each of `near`."""
        values, partition = self._remembered(attribute, now), self.partition(attribute)
        places = (partition.span_of(value)[0] for value in near if partition.orders(value))
        around = [value for at in places for value in partition.ordered[max(0, at - 2) : at + 3]]
        return list(dict.fromkeys((*values, *around))) if around else values

    def _sampled(self, attribute: Attribute, now: Value) -> list[Value]:
        partition, domain = self.partition(attribute), attribute.domain
        values = [value for value in partition.samples if value is not NOTHING]
        if domain.choices:
            return values
        line, near = partition.line, now if partition.orders(now) else None
        # The type's own samples serve formulas and reasoners, whose turning points the rules do not name.
        values = list(filter(domain.admits, dict.fromkeys([*values, *domain.samples(near)])))
        # A remedy is handed to Python and typed in again, so a third must be tried as the decimal that it becomes.
        ordered = sorted({line.to_python(value) for value in values if partition.orders(value)})
        if ordered:
            centre = ordered[len(ordered) // 2] if near is None else near
            ordered.sort(key=partial(distance, line, centre))
            stride = 1 + len(ordered) // _MOST_FAR
            ordered[_MOST_NEAR:-1] = ordered[_MOST_NEAR:-1:stride]
        return ordered + [value for value in values if not partition.orders(value)]


def _sets_near(held: list[Value], named: Collection[Value]) -> list[tuple[Value, ...]]:
    """The present values, then with ever more of the named ones put in or left out, and last none at all."""
    most = len(named) if len(named) <= _MOST_COMBINED else 1
    sets = []
    for count in range(most + 1):
        for toggled in combinations(named, count):
            sets.append((*(v for v in held if v not in toggled), *(v for v in toggled if v not in held)))
    return list(dict.fromkeys([*sets, ()]))
