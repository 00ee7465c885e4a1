"""Explains the value of an expression: what it read, and how an aggregate or a reasoner came to its part.

It is the first of a line of explainers, each built on the one before: terms, conditions, rules, `how`, `why not`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

from educe.engine.memory import WorkingMemory
from educe.engine.probe import Bindings, Probe
from educe.explain.propositions import Proposition
from educe.explain.tree import MOST_LISTED, Justification, shortened
from educe.explain.wording import captioned, rounded, value_text, values_text
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.printer import Printer
from educe.ir.scopes import free
from educe.types.values import UNKNOWN, YES, Row, Value


class TermExplainer(ABC):
    def __init__(self, memory: WorkingMemory) -> None:
        self.memory = memory
        self.probe = Probe(memory)

    @abstractmethod
    def proposition(self, node: Justification, sought: Proposition) -> Justification:
        """Complete the node with the grounds for this proposition."""

    @abstractmethod
    def explain(self, node: p.Condition, bindings: Bindings) -> Justification:
        """One node for a condition."""

    @abstractmethod
    def grounds(self, condition: p.Condition, bindings: Bindings) -> list[Justification]:
        """A node for each part of a condition that matters."""

    def reading(self, reading: p.Reading, bindings: Bindings) -> Justification:
        """The grounds for a term, or for one input of a reasoner."""
        if isinstance(reading, p.Condition):
            return self.explain(reading, bindings)
        if isinstance(reading, p.Whole | p.Read):
            return self.subject(reading.attribute, self.probe.key(reading, bindings))
        return self._formula(reading, bindings, Printer(bindings))[0]

    def believed(self, attribute: Attribute, key: Row) -> str:
        return values_text(captioned(attribute, key, self.probe), self.probe.belief(attribute, key))

    def subject(self, attribute: Attribute, key: Row) -> Justification:
        belief = self.probe.belief(attribute, key)
        line = Justification(f"{attribute.instance(key)} is {self.believed(attribute, key)}")
        line.cf = belief.cf or None
        return self.proposition(line, Proposition(attribute, key, belief.value if attribute.valued else YES))

    def _formula(self, term: p.Term, bindings: Bindings, show: Printer) -> list[Justification]:
        if not free(term) <= bindings.keys():
            return []
        if isinstance(term, p.Aggregate | p.External):
            return [self._computed(term, bindings)]
        notes, supports = self._values([term], bindings, with_results=False)
        value = self.probe.value(term, bindings)[0]
        if value is UNKNOWN and (fault := self.probe.failure(term, bindings)):
            notes.append(fault)
        return [Justification(_equation(show(term), value), ", ".join(notes), supports, "formula")]

    def _values(
        self, terms: Sequence[p.Reading], bindings: Bindings, with_results: bool = True
    ) -> tuple[list[str], list[Justification]]:
        """The values in these terms, in words, and the grounds for those that are more than a sure answer."""
        notes: dict[str, None] = {}
        supports: list[Justification] = []
        stack = list(reversed(terms))
        while stack:
            term = stack.pop()
            if not isinstance(term, p.Term) or not free(term) <= bindings.keys():
                continue
            below = list(reversed(p.children(term)))
            if type(term) is p.Read:
                attribute, key = term.attribute, self.probe.key(term, bindings)
                belief = self.probe.belief(attribute, key)
                text = f"{attribute.instance(key)} is {value_text(attribute, belief.value)}"
                plain_answer = attribute.asked and not attribute.derived and belief.cf in (0, 1)
                if text not in notes and not plain_answer:
                    supports.append(self.subject(attribute, key))
                notes[text] = None
            elif type(term) is p.Choice:
                strength = self.probe.strength(term.condition, bindings)
                supports.append(self.explain(term.condition, bindings))
                below = [term.then if strength > 0 else term.otherwise] if strength else []
            elif isinstance(term, p.Aggregate | p.External | p.Certainty):
                supports.append(self._computed(term, bindings))
                below = []
            elif (
                isinstance(term, p.HostCall | p.Today)
                or with_results
                and type(term) is p.Apply
                and term in terms
            ):
                if (value := self.probe.value(term, bindings)[0]) is not UNKNOWN:
                    notes[f"{Printer(bindings)(term)} is {rounded(value)}"] = None
            stack += below
        return list(notes), supports

    def _computed(self, term: p.Aggregate | p.External | p.Certainty, bindings: Bindings) -> Justification:
        value = self.probe.value(term, bindings)[0]
        line = Justification(_equation(Printer(bindings)(term), value))
        if isinstance(term, p.Certainty):
            line.supports = self.grounds(term.condition, bindings)
        elif isinstance(term, p.External):
            readings = self.probe.readings(term.parts, bindings)
            line.kind = "reasoner"
            line.supports = term.solver.explain(readings, 0, lambda i: self.reading(term.parts[i], bindings))
        else:
            line.kind = "aggregate"
            self._matches(line, term, bindings, value)
        return line

    def _matches(self, line: Justification, term: p.Aggregate, bindings: Bindings, value: Value) -> None:
        found = self.probe.solutions(term.condition, bindings)
        held = [match for match, strength in found if strength > 0]
        undecided = [match for match, strength in found if strength == 0]
        shown = [*undecided, *held][:MOST_LISTED]
        line.note = f"{len(held):,} {'match' if len(held) == 1 else 'matches'}"
        if undecided:
            line.claim = line.claim.replace(" has no value", " is unknown")
            line.note += f", and {len(undecided):,} undecided"
        elif held and term.function in ("min", "max"):
            extreme = (match for match in held if self.probe.value(term.term, match)[0] == value)
            shown = [next(extreme, held[0])]
        nodes = [self.explain(term.condition, match) for match in shown]
        line.supports = shortened(nodes, len(held) + len(undecided), "matches")


def _equation(term: str, value: Value) -> str:
    return f"{term} has no value" if value is UNKNOWN else f"{term} = {rounded(value)}"
