"""What the names and rules of a program may rest on, which tells an inquiry where it need not look."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from educe.engine.plan import EvaluationPlan
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.scopes import free, variables


class Traits:
    def __init__(self, plan: EvaluationPlan) -> None:
        self.plan = plan
        self.open: set[Attribute] = set()
        """An input or a failing computation may lie under these."""
        self.unsteady: set[Attribute] = set()
        """An answer may change these even where they are certain."""
        for component in plan.program.components:
            if self._is_open(component):
                self.open.update(component.attributes)
            if self._is_unsteady(component):
                self.unsteady.update(component.attributes)
        self._steady: dict[int, tuple[p.Reading, bool]] = {}
        self._finders: dict[p.Labelled, p.Condition] = {}

    def _is_open(self, component: p.Component) -> bool:
        own = any(name.asked or name.provider for name in component.attributes)
        return own or not self.open.isdisjoint(component.reads)

    def _is_unsteady(self, component: p.Component) -> bool:
        if not self.unsteady.isdisjoint(component.reads):
            return True
        for name in component.attributes:
            if name.provider or name.rules and self.plan.is_timed(name):
                return True
            if any(not node.steady for node in p.walk(*(rule.condition for rule in name.rules))):
                return True
        return False

    def is_steady(self, node: p.Reading) -> bool:
        """Whether it stays as it is once it is certain."""
        if id(node) not in self._steady:
            steady = not any(
                not part.steady or isinstance(part, p.Reference) and part.attribute in self.unsteady
                for part in p.walk(node)
            )
            self._steady[id(node)] = node, steady  # holding the node keeps its id its own
        return self._steady[id(node)][1]

    def finder(self, rule: p.Labelled, given: Iterable[str]) -> p.Condition:
        """The rule's condition without the tests whose failure an answer could undo."""
        if rule not in self._finders:
            self._finders[rule] = self._finder(rule.condition, given)
        return self._finders[rule]

    def _finder(self, condition: p.Condition, given: Iterable[str]) -> p.Condition:
        if self.is_steady(condition):
            return condition
        parts, written = p.conjuncts(condition), {name for name in free(condition) if p.is_written(name)}
        steady = [part for part in parts if self.is_steady(part)]
        binding = [part for part in parts if self.is_steady(part) or type(part) is p.Atom and free(part)]
        for kept in (steady, binding):
            with self.plan.initial.lock:
                schedule = self.plan.compiler.modes.schedule(kept, given)
            if not schedule.stuck and written <= schedule.bound:
                return p.And(tuple(kept))
        return condition

    def cells_of(self, rule: p.Rule) -> list[int] | None:
        """The slots of the beliefs that decide all about a rule, where nothing else does."""
        if variables(rule.head, rule.condition) or any(not n.pure for n in p.walk(rule.condition)):
            return None
        names = [reference.attribute for reference in p.references(rule.head, rule.condition)]
        return [name.slot for name in names] if self.plan.scalars.issuperset(names) else None

    @cached_property
    def asking_rules(self) -> list[p.ActionRule]:
        """The action rules that an answer could make fire, by priority and then file order."""
        rules = self.plan.program.action_rules
        asking = [r for r in rules if any(ref.attribute in self.open for ref in p.references(r.condition))]
        return sorted(asking, key=lambda rule: -rule.priority)
