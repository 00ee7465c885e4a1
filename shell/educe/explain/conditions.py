"""Explains why a condition holds, fails or is unknown, down to the propositions that it reads."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from educe.engine.probe import Bindings, instantiate
from educe.explain.numbers import cf_figure
from educe.explain.propositions import Proposition, join_order
from educe.explain.templates import captioned
from educe.explain.terms import TermExplainer
from educe.explain.tree import MOST_LISTED, Justification, shortened, state_of
from educe.explain.values import glossed, listed
from educe.ir import program as p
from educe.ir.printer import Printer, is_lifted, same_subject
from educe.ir.scopes import free, variables
from educe.messages import Message
from educe.messages import reasons as m
from educe.types.values import UNKNOWN, YES, Value, is_number

_LONGEST_CLAIM = 200


class ConditionExplainer(TermExplainer):
    def best_match(self, condition: p.Condition, bindings: Bindings) -> tuple[Bindings, float]:
        """Where every match has failed, the bindings stay as they are."""
        matches = self.probe.solutions(condition, bindings)
        return max(matches, key=lambda match: match[1]) if matches else (bindings, -1)

    def grounds(self, condition: p.Condition, bindings: Bindings) -> list[Justification]:
        """One node for each `and`-ed part of the best match; if the condition fails, for those that stop it."""
        show = Printer(bindings, condition)
        if not free(condition) <= bindings.keys() and type(condition) is not p.Atom:
            bindings, strength = self.best_match(condition, bindings)
            if strength == -1:
                return self._furthest(condition, bindings)
            show.bindings = bindings
        parts = p.conjuncts(condition)
        failing = [part for part in parts if self.probe.strength(part, bindings) < 0]
        nodes = []
        for part in failing or parts:
            if type(part) is p.Unify and is_lifted(part):
                nodes += self._formula(part.right, bindings, show)
            else:
                nodes.append(self.explain(part, bindings, show))
        return nodes

    def _furthest(self, condition: p.Condition, bindings: Bindings) -> list[Justification]:
        """No match at all: follow the joins as far as they go, and show the part that ends them."""
        steps = join_order(self.probe, condition, bindings)
        reached: list[Bindings] = [bindings]
        for done, step in enumerate(steps):
            further = self.probe.solutions(p.And(tuple(steps[: done + 1])), bindings)
            if not further:
                show = Printer(reached[0], condition)
                binders = [x for x in steps[:done] if free(x) - bindings.keys() and not is_lifted(x)]
                nodes = [self.explain(part, reached[0], show) for part in (*binders, step)]
                if len(reached) > 1:
                    nodes.append(Justification(m.NO_MATCH_GETS_FURTHER(), kind="folded"))
                return nodes
            reached = [found for found, _ in further[:2]]
        return []

    def explain(self, node: p.Condition, bindings: Bindings, show: Printer | None = None) -> Justification:
        strength = self.probe.strength(node, bindings)
        if isinstance(node, p.Atom | p.Or) and not set(variables(node)) <= bindings.keys():
            bindings = self._witness(node, bindings, strength)
            show = show and show.with_bindings(bindings)
        show = show or Printer(bindings, node)
        text = show(node)
        said = m.CONDITION(condition=text)
        line = Justification(said, kind="test", state=state_of(strength), cf=abs(strength) or None)
        line.connective = _connective(node)
        if type(node) is p.Not and node.every:
            return self._every(line, node, bindings)
        inner = node.condition if type(node) is p.Not else node
        if tested := self._tested(inner, bindings):
            if type(node) is p.Atom:
                labelled = captioned(tested.attribute, tested.key, self.probe)
                line.claim = glossed(said, labelled, tested.value, tested.key)
            elif type(node) is p.Or and strength > 0:
                held = m.CONDITION(condition=tested.attribute.proposition(tested.key, tested.value))
                line.branch = Justification(held, kind="test", state="holds", cf=strength)
            return self.proposition(line, tested)
        if type(inner) is p.Degree:
            return self._degree(line, inner, bindings, strength)
        if isinstance(inner, p.Or | p.AtLeast):
            self._alternatives(line, inner, bindings)
            if type(node) is p.Or and strength > 0:
                line.branch = line.supports[0]
            if len(text) > _LONGEST_CLAIM:
                line.claim = m.CONDITION(condition=f"{text[:_LONGEST_CLAIM]}…")
        elif isinstance(inner, p.And | p.Not | p.IsUnknown):
            line.supports = self.grounds(inner.condition if type(inner) is p.IsUnknown else inner, bindings)
        else:
            self._comparison(line, inner, bindings, strength)
        if 0 < abs(strength) < 1:
            cf = cf_figure(abs(strength))
            line.note = m.WITH_CF(text=line.note_words, cf=cf) if line.note_words else m.CF(cf=cf)
        return line

    def _witness(self, node: p.Atom | p.Or, bindings: Bindings, strength: float) -> Bindings:
        """The bindings of the match that gives a condition its strength, if it has one."""
        atoms: Sequence[p.Atom] = [node] if isinstance(node, p.Atom) else same_subject(node.parts)
        for atom in atoms:
            for found, matched in self.probe.solutions(atom, bindings):
                if matched == strength:
                    return found
        return bindings

    def _tested(self, node: p.Condition, bindings: Bindings) -> Proposition | None:
        """The one proposition that a test is about, if there is one."""
        value: Value = UNKNOWN
        reference: p.Reference
        match node:
            case p.Atom(attribute, parts):
                reference, value = node, instantiate(parts[-1], bindings) if attribute.valued else YES
            case p.HasValue() | p.IsUnknown(p.HasValue() | p.Atom()):
                reference = p.references(node)[0]
            case p.Or(parts) if atoms := same_subject(parts):
                reference = max(atoms, key=lambda atom: self.probe.strength(atom, bindings))
                if self.probe.strength(reference, bindings) >= 0:
                    value = instantiate(reference.parts[-1], bindings)
            case _:
                return None
        return Proposition(reference.attribute, self.probe.key(reference, bindings), value)

    def _alternatives(self, line: Justification, node: p.Or | p.AtLeast, bindings: Bindings) -> None:
        strengths = [self.probe.strength(part, bindings) for part in node.parts]
        shown = list(node.parts)
        if type(node) is p.AtLeast:
            line.note = m.SO_MANY_HOLD(count=sum(strength > 0 for strength in strengths))
        elif max(strengths, default=0) > 0:
            shown = [node.parts[strengths.index(max(strengths))]]
        nodes = [self.explain(part, bindings) for part in shown[:MOST_LISTED]]
        line.supports = shortened(nodes, len(shown), m.MORE_ALTERNATIVES)

    def _comparison(
        self, line: Justification, node: p.Condition, bindings: Bindings, strength: float
    ) -> None:
        binds = type(node) is p.Unify and type(node.left) is p.Var and strength > 0
        notes, line.supports = self._values(node.children, bindings, with_results=not binds)
        if not strength and (fault := self.probe.failure(node, bindings)):
            notes.append(fault)
        line.note = listed(notes)

    def _degree(
        self, line: Justification, test: p.Degree, bindings: Bindings, strength: float
    ) -> Justification:
        value, cf = self.probe.value(test.subject, bindings)
        notes, line.supports = self._values([test.subject], bindings)
        if is_number(value):
            notes.append(_degree_words(test, value, cf, strength))
        line.note = listed(notes)
        return line

    def _every(self, line: Justification, node: p.Not, bindings: Bindings) -> Justification:
        """`every(B for A)` is kept as `not (A and not B)`."""
        *parts, negated = p.conjuncts(node.condition)
        assert type(negated) is p.Not
        domain = p.conjoin(*parts)
        cases, exceptions = (
            [found for found, strength in self.probe.solutions(condition, bindings) if strength >= 0]
            for condition in (domain, node.condition)
        )
        if line.state == "fails":
            line.note = m.EXCEPTIONS(count=len(exceptions), cases=len(cases))
        else:
            line.note = m.CASES_TO_CHECK(count=len(cases))
        shown = exceptions or cases
        nodes = [
            self.explain(domain if UNKNOWN in found.values() else negated.condition, found)
            for found in shown[:MOST_LISTED]
        ]
        line.supports = shortened(nodes, len(shown), m.MORE_CASES)
        return line


def _connective(node: p.Condition) -> Literal["and", "or"] | None:
    """The outermost operator of a condition as it is printed."""
    if not isinstance(node, p.And | p.Or) or isinstance(node, p.Or) and same_subject(node.parts):
        return None
    parts = [part for part in node.parts if not is_lifted(part)]
    if len(parts) > 1:
        return "and" if type(node) is p.And else "or"
    return _connective(parts[0]) if parts else None


def _degree_words(test: p.Degree, value: Value, cf: float, strength: float) -> Message:
    term = test.term
    degree, plain = term.degree(float(value)), cf_figure(term.shape(float(value)))
    said = m.DEGREE(term=term.name, degree=plain)
    if term.hedges or term.negated:
        said = m.HEDGED_DEGREE(
            term=term.name, degree=plain, hedged=str(term), hedged_degree=cf_figure(degree)
        )
    if strength > 0 and cf < 1:
        return m.DEGREE_TIMES_CF(
            text=said, degree=cf_figure(degree), cf=cf_figure(cf), strength=cf_figure(strength)
        )
    if degree and strength < 0:
        return m.DEGREE_TOO_LOW(text=said, threshold=cf_figure(test.threshold))
    return said
