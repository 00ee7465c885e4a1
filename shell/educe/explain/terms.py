"""Explains the value of an expression: what it read, and how an aggregate or a reasoner came to its part.

It is the first of a line of explainers, each built on the one before: terms, conditions, rules, `how`, `why not`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

from educe.engine.memory import WorkingMemory
from educe.engine.probe import Bindings, Probe, instantiate
from educe.explain.propositions import Proposition
from educe.explain.templates import captioned
from educe.explain.tree import MOST_LISTED, Justification, shortened
from educe.explain.values import belief_words, listed, value_words, written
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.printer import Printer
from educe.ir.scopes import free
from educe.messages import Message, Words
from educe.messages import reasons as m
from educe.types import INTEGER
from educe.types.values import UNKNOWN, YES, Row, Value, is_number


class TermExplainer(ABC):
    def __init__(self, memory: WorkingMemory) -> None:
        self.memory = memory
        self.probe = Probe(memory)
        self.operands: set[Value] = set()
        """The fractional numbers that conditions and formulas show in full. A rounded number must not look like one."""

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

    def believed(self, attribute: Attribute, key: Row) -> Words:
        return belief_words(captioned(attribute, key, self.probe), self.probe.belief(attribute, key))

    def subject(self, attribute: Attribute, key: Row) -> Justification:
        belief = self.probe.belief(attribute, key)
        line = Justification(m.IS(subject=attribute.instance(key), value=self.believed(attribute, key)))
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
        return [Justification(_equation(show(term), value), listed(notes), supports, "formula")]

    def _values(
        self, terms: Sequence[p.Reading], bindings: Bindings, with_results: bool = True
    ) -> tuple[list[Words], list[Justification]]:
        """The values in these terms, in words, and the grounds for those that are more than a sure answer."""
        notes: dict[Words, None] = {}
        supports: list[Justification] = []
        stack = list(reversed(terms))
        while stack:
            term = stack.pop()
            if not isinstance(term, p.Term) or not free(term) <= bindings.keys():
                continue
            below = list(reversed(term.children))
            if type(term) is p.Read:
                attribute, key = term.attribute, self.probe.key(term, bindings)
                belief = self.probe.belief(attribute, key)
                text = m.IS(subject=attribute.instance(key), value=value_words(attribute, belief.value))
                plain_answer = attribute.asked and not attribute.derived and belief.cf in (0, 1)
                if text not in notes and not plain_answer:
                    supports.append(self.subject(attribute, key))
                notes[text] = None
            elif isinstance(term, p.Const | p.Var):
                if is_number(value := instantiate(term, bindings)) and not INTEGER.holds(value):
                    self.operands.add(value)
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
                    notes[m.IS(subject=Printer(bindings)(term), value=written(value))] = None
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
        shown = [*undecided, *held]
        line.note = m.MATCHES(count=len(held))
        if undecided:
            line.note = m.MATCHES_AND_UNDECIDED(count=len(held), undecided=len(undecided))
            if value is UNKNOWN:
                line.claim = m.IS_UNKNOWN(subject=Printer(bindings)(term))
        elif held and term.function in ("min", "max"):
            extreme = (match for match in held if self.probe.value(term.term, match)[0] == value)
            shown = [next(extreme, held[0])]
        listed_matches, covered = _first_distinct(shown)
        nodes = [self.explain(term.condition, match) for match in listed_matches]
        line.supports = shortened(nodes, len(nodes) + len(held) + len(undecided) - covered, m.MORE_MATCHES)


def _first_distinct(matches: list[Bindings]) -> tuple[list[Bindings], int]:
    """The matches to list, and how many they stand for. Equal rows give equal matches, whose one line counts them."""
    distinct: list[Bindings] = []
    covered = 0
    for match in matches:
        if match not in distinct:
            if len(distinct) == MOST_LISTED:
                break
            distinct.append(match)
        covered += 1
    return distinct, covered


def _equation(term: str, value: Value) -> Message:
    return m.HAS_NO_VALUE(subject=term) if value is UNKNOWN else m.EQUALS(subject=term, value=written(value))
