"""Picks, for a recursive conclusion, a derivation that does not rest on the conclusion itself."""

from __future__ import annotations

from typing import NamedTuple

from educe.engine.belief import TOLERANCE
from educe.engine.probe import Bindings, Probe, instantiate
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.scopes import free
from educe.types.values import Row

Fact = tuple[Attribute, Row]


class Derivation(NamedTuple):
    rule: p.Rule
    bindings: Bindings


class _Attempt(NamedTuple):
    """A derivation that proves its fact once all its premises are proved."""

    fact: Fact
    derivation: Derivation
    premises: list[Fact]


class Proofs:
    def __init__(self, probe: Probe) -> None:
        self.probe = probe
        self.proved: dict[Fact, Derivation | None] = {}
        """The derivation chosen for each fact, or None where rules that are not recursive prove it."""
        self.options: dict[Fact, list[Fact]] = {}
        """For each fact that has been expanded, the premises of all its derivations."""
        self.waiting: dict[Fact, list[_Attempt]] = {}
        """For each premise that is not proved yet, the derivations that need it."""

    def derivation(self, attribute: Attribute, row: Row) -> Derivation | None:
        """Depth first, and without recursion. A fact is proved once all the premises of one match are."""
        goal = attribute, row
        stack, visited = [(goal, goal)], set[Fact]()
        while stack and goal not in self.proved:
            fact, parent = stack.pop()
            if fact in self.proved or parent in self.proved or fact in visited:
                continue
            visited.add(fact)
            if fact not in self.options:
                self._expand(fact)
            stack += ((premise, fact) for premise in reversed(self.options[fact]))
        return self.proved.get(goal)

    def _expand(self, fact: Fact) -> None:
        attribute, row = fact
        component = self.probe.memory.plan.component_of[attribute]
        key, value = row[: attribute.arity], attribute.value_in(row)
        cf = self.probe.memory.table_of(attribute).test(row)
        self.options[fact] = []
        matches = [
            Derivation(rule, bindings)
            for rule in attribute.rules
            if rule in component.recursive
            for bindings, strength in self.probe.matches(rule, key, value)
            if strength * rule.cf >= cf - TOLERANCE
        ]
        if not matches or self._direct(fact, component) >= cf - TOLERANCE:
            return self._prove(fact, None)
        for match in matches:
            premises = self._premises(match.rule.condition, match.bindings, component)
            if all(premise in self.proved for premise in premises):
                return self._prove(fact, match)
            self.options[fact] += premises
            for premise in premises:
                self.waiting.setdefault(premise, []).append(_Attempt(fact, match, premises))
        return None

    def _direct(self, fact: Fact, component: p.Component) -> float:
        """The cf that the fact has without its recursive rules."""
        attribute, row = fact
        memory = self.probe.memory
        settler = memory.plan.stratum_of[attribute.slot].settlers[attribute]  # type: ignore[attr-defined]
        rules = [rule for rule in attribute.rules if rule not in component.recursive]
        key = row[: attribute.arity]
        belief = settler.decide(memory, rules, tuple(range(len(key))), [key]).get(key)
        return belief.test(attribute.value_in(row)) if belief else -1

    def _premises(self, node: p.Condition, bindings: Bindings, component: p.Component) -> list[Fact]:
        if not any(reference.attribute in component.attributes for reference in p.references(node)):
            return []
        if not free(node) <= bindings.keys():
            bindings = max(self.probe.solutions(node, bindings), key=lambda match: match[1])[0]
        if type(node) is p.Atom:
            return [(node.attribute, tuple(instantiate(part, bindings) for part in node.parts))]
        if not isinstance(node, p.Junction):
            return []
        parts = node.parts
        if node.needed < len(parts):
            parts = tuple(sorted(parts, key=lambda part: -self.probe.strength(part, bindings))[: node.needed])
        return [premise for part in parts for premise in self._premises(part, bindings, component)]

    def _prove(self, fact: Fact, derivation: Derivation | None) -> None:
        open_ = [(fact, derivation)]
        while open_:
            fact, derivation = open_.pop()
            if fact not in self.proved:
                self.proved[fact] = derivation
                for parent, way, premises in self.waiting.pop(fact, ()):
                    if all(premise in self.proved for premise in premises):
                        open_.append((parent, way))
