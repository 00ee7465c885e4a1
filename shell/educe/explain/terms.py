"""Explains the value of an expression: what it read, and how an aggregate or a reasoner came to its part.

It is the first of a line of explainers, each built on the one before: terms, conditions, rules, `how`, `why not`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

from educe.engine.memory import WorkingMemory
from educe.engine.probe import Bindings, Probe, instantiate
from educe.explain.numbers import rounded
from educe.explain.propositions import Proposition
from educe.explain.templates import captioned
from educe.explain.tree import MOST_LISTED, Justification, shortened
from educe.explain.values import amount, belief_words, listed, value_words, written
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.domains import domain_of
from educe.ir.expansion.documents import is_document, names_a_member
from educe.ir.printer import Printer
from educe.ir.scopes import free
from educe.messages import Message, Words
from educe.messages import reasons as m
from educe.types import INTEGER
from educe.types.arithmetic import multiply
from educe.types.domains import Domain
from educe.types.functions import RANGE, TO_CURRENCY
from educe.types.money import MONEY, Band, bands_of
from educe.types.values import UNKNOWN, YES, Row, Value, is_number


class TermExplainer(ABC):
    omits_answers = True
    """A sure answer that a formula reads is told in the formula's note, and gets no node of its own."""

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
        assert isinstance(reading, p.Term)
        return self._formula(reading, bindings, Printer(bindings))[0]

    def is_document(self, attribute: Attribute) -> bool:
        return is_document(self.memory.plan.program, attribute)

    def believed(self, attribute: Attribute, key: Row) -> Words:
        return belief_words(captioned(attribute, key, self.probe), self.probe.belief(attribute, key))

    def _holding(self, attribute: Attribute, key: Row, value: Words) -> Message:
        """The text of a document is too long for a line."""
        if self.is_document(attribute) and self.probe.belief(attribute, key).believed:
            return m.DOCUMENT_READY(subject=attribute.name)
        return m.IS(subject=attribute.instance(key), value=value)

    def subject(self, attribute: Attribute, key: Row) -> Justification:
        belief = self.probe.belief(attribute, key)
        line = Justification(self._holding(attribute, key, self.believed(attribute, key)))
        line.cf = belief.cf or None
        return self.proposition(line, Proposition(attribute, key, belief.value if attribute.valued else YES))

    def _formula(self, term: p.Term, bindings: Bindings, show: Printer) -> list[Justification]:
        if not free(term) <= bindings.keys():
            return []
        if type(term) is p.Apply and term.function == TO_CURRENCY:
            return self._rounded(term, bindings, show)
        if isinstance(term, p.Aggregate | p.External):
            return [self._computed(term, bindings)]
        if type(term) is p.Apply and term.function == "bands":
            return [self._bands(term, bindings)]
        notes, supports = self._values([term], bindings, with_results=False)
        value = self.probe.value(term, bindings)[0]
        if value is UNKNOWN and (fault := self.probe.failure(term, bindings)):
            notes.append(fault)
        return [
            Justification(
                _equation(show(term), value, domain_of(term, {})), listed(notes), supports, "formula"
            )
        ]

    def _rounded(self, term: p.Apply, bindings: Bindings, show: Printer) -> list[Justification]:
        """An amount that is concluded, and its rounding if that changed it."""
        formula, currency = term.parts
        domain = Domain(MONEY, unit=instantiate(currency, {}), locale=self.memory.plan.program.locale)
        nodes = [] if isinstance(formula, p.Const | p.Var) else self._formula(formula, bindings, show)
        exact, kept = (self.probe.value(each, bindings)[0] for each in (formula, term))
        if kept is not UNKNOWN and kept != exact:
            self.operands.add(kept)
            nodes.append(
                Justification(m.ROUNDED(exact=written(exact), amount=domain.display(kept)), kind="rounding")
            )
        return nodes

    def _bands(self, term: p.Apply, bindings: Bindings) -> Justification:
        """The share of each band that the amount reaches."""
        value, domain = self.probe.value(term, bindings)[0], domain_of(term, {})
        notes, supports = self._values(term.parts, bindings, with_results=False)
        line = Justification(_equation(Printer(bindings)(term), value, domain), listed(notes), kind="formula")
        bands = (
            []
            if value is UNKNOWN
            else bands_of(*(self.probe.value(part, bindings)[0] for part in term.parts))
        )
        reached = [_band(band, domain) for band in bands if band.part]
        if value is UNKNOWN and (fault := self.probe.failure(term, bindings)):
            line.note = listed([*notes, fault])
        line.supports = [*shortened(reached[: 2 * MOST_LISTED], len(reached), m.MORE_BANDS), *supports]
        return line

    def contents(self, term: p.Reading, bindings: Bindings) -> list[Justification]:
        """What a document shows, and the conditions that chose it. `term` is one of the parts of its template."""
        if type(term) is p.Build:
            return [node for part in term.parts for node in self.contents(part, bindings)]
        if type(term) is p.Choice and type(term.then) is p.Aggregate:
            return self._turns(term.then, bindings)
        if type(term) is p.Choice and type(term.then) is p.Build:
            strength = self.probe.strength(term.condition, bindings)
            chosen = (
                self.contents(term.then if strength > 0 else term.otherwise, bindings) if strength else []
            )
            return [self.explain(term.condition, bindings), *chosen]
        return [] if isinstance(term, p.Const | p.Var) else [self.reading(term, bindings)]

    def _turns(self, loop: p.Aggregate, bindings: Bindings) -> list[Justification]:
        """One node for each match of a `{for}`."""
        found = [match for match in self.probe.solutions(loop.condition, bindings) if match[1] >= 0]
        if names_a_member(loop.condition):
            return [node for match, strength in found if strength for node in self.contents(loop.term, match)]
        nodes = []
        for match, strength in found[:MOST_LISTED]:
            inner = self.contents(loop.term, {**bindings, **match}) if strength else []
            said = m.CONDITION(condition=Printer(match)(loop.condition))
            each = Justification(m.FOR_MATCH(condition=said), "", inner, kind="match")
            nodes.append(each if inner else self.explain(loop.condition, match))
        return shortened(nodes, len(found), m.MORE_MATCHES) or [self.explain(loop.condition, bindings)]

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
                text = self._holding(attribute, key, value_words(attribute, belief.value))
                plain_answer = (
                    self.omits_answers and attribute.asked and not attribute.derived and belief.cf in (0, 1)
                )
                if text not in notes and not plain_answer:
                    supports.append(self.subject(attribute, key))
                notes[text] = None
            elif isinstance(term, p.Const | p.Var):
                if is_number(value := instantiate(term, bindings)) and not INTEGER.holds(value):
                    self.operands.add(value)
            elif type(term) is p.Apply and term.function == "bands":
                supports.append(self._bands(term, bindings))
                below = []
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
                and term.function != RANGE
            ):
                if (value := self.probe.value(term, bindings)[0]) is not UNKNOWN:
                    notes[m.IS(subject=Printer(bindings)(term), value=written(value))] = None
            stack += below
        return list(notes), supports

    def _computed(self, term: p.Aggregate | p.External | p.Certainty, bindings: Bindings) -> Justification:
        value = self.probe.value(term, bindings)[0]
        line = Justification(_equation(Printer(bindings)(term), value, domain_of(term, {})))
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

    def _match(self, term: p.Aggregate, match: Bindings) -> Justification:
        """One match of an aggregate. If what it adds reads any name, those values stand under it."""
        test = self.explain(term.condition, match)
        if test.state != "holds" or not p.references(term.term) or not free(term.term) <= match.keys():
            return test
        added = self.reading(term.term, match)
        return Justification(m.FOR_MATCH(condition=test.claim_words), "", [test, added], kind="match")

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
        nodes = [self._match(term, {**bindings, **match}) for match in listed_matches]
        line.supports = shortened(nodes, len(nodes) + len(held) + len(undecided) - covered, m.MORE_MATCHES)


def _first_distinct(matches: Sequence[Bindings]) -> tuple[list[Bindings], int]:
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


def _band(band: Band, domain: Domain | None) -> Justification:
    low = amount(domain, band.low)
    claim = m.TOP_BAND(low=low) if band.high is None else m.BAND(low=low, high=amount(domain, band.high))
    percent = rounded(multiply(band.rate, 100))
    note = m.BAND_SHARE(part=amount(domain, band.part), percent=percent, share=amount(domain, band.share))
    return Justification(claim, note, kind="band")


def _equation(term: str, value: Value, domain: Domain | None) -> Message:
    return (
        m.HAS_NO_VALUE(subject=term)
        if value is UNKNOWN
        else m.EQUALS(subject=term, value=amount(domain, value))
    )
