"""Gathers the rules that conclude fuzzy terms, and gives each output its system."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from educe.errors import Error
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.lowering.conclusions import read_cf
from educe.ir.lowering.conditions import Lowering
from educe.ir.lowering.fuzzy_sets import method_of
from educe.ir.lowering.vocabulary import subject_of, value_of
from educe.ir.membership import FuzzyTerm
from educe.ir.scopes import close_scopes
from educe.messages import fuzzy as m
from educe.messages import reasoners as shared
from educe.phrases import suggest
from educe.reasoners.claimed import claimed_branches
from educe.reasoners.fuzzy.averages import Monotonic, Sugeno
from educe.reasoners.fuzzy.mamdani import Mamdani
from educe.reasoners.fuzzy.rules import Formula, FuzzyRule
from educe.reasoners.fuzzy.system import System
from educe.reasoners.plugins import FORMATS, conclusions_of, statements_of
from educe.reasoners.protocol import Host, Reasoner
from educe.syntax import nodes as s
from educe.types import NUMBER
from educe.types.domains import Domain
from educe.types.words import fold


class Fuzzy(Reasoner):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        statements = statements_of(self.program)
        self.statements = {st.name.key: st for st in statements if type(st) is s.Fuzzy}
        written = list(conclusions_of(statements))
        outputs = {_name_in(conclusion) for _, conclusion in written if self._names_term(conclusion)}
        self._defaults = {
            conclusion.span
            for rule, conclusion in written
            if _is_default(rule, conclusion)
            and _name_in(conclusion) in outputs
            and not self._names_term(conclusion)
        }

    def _names_term(self, conclusion: s.Conclusion) -> bool:
        claim, _ = _without_not(conclusion.claim)
        is_words = isinstance(claim, s.Is) and isinstance(claim.value, s.Words)
        return is_words and _name_in(conclusion) in self.statements

    def claims(self, conclusion: s.Conclusion) -> bool:
        return self._names_term(conclusion) or conclusion.span in self._defaults

    def declare(self, statements: Sequence[s.Reasoner]) -> None:
        for key, statement in self.statements.items():
            path, name = statement.span.source.path, statement.name
            if path and path.suffix.lower() in FORMATS and not self.host.defines(key):  # a controller's input
                attribute = self.vocabulary.declare(name.text, name.span, Kind.SINGLE, Domain(NUMBER))
                attribute.fuzzy = statement
                self.ask(attribute, shared.WHAT_IS(name=name.text))
        if statements:
            mend = 'write `include "system.fis".`, or rules that conclude fuzzy terms'
            raise Error(
                "fuzzy inference needs no `reasoner` statement",
                statements[0].span,
                mend,
                code="needless-reasoner",
            )

    def finish(self) -> None:
        rules: dict[Attribute, list[FuzzyRule]] = {}
        defaults: dict[Attribute, p.Term] = {}
        for branch in claimed_branches(self):
            for conclusion in branch.conclusions:
                with self.vocabulary.collecting():
                    attribute = self._output(conclusion)
                    if conclusion.span in self._defaults:
                        defaults[attribute] = self._default(attribute, conclusion, attribute in defaults)
                        continue
                    fields = branch.fields(Lowering(self.vocabulary), attribute, threshold=0)
                    term, weight = self._term(attribute, conclusion), _weight(conclusion)
                    rules.setdefault(attribute, []).append(FuzzyRule(term=term, weight=weight, **fields))
        for attribute, group in rules.items():
            with self.vocabulary.collecting():
                assert attribute.fuzzy is not None
                solver = _system_for(attribute, group)(attribute, group, defaults.get(attribute))
                span = attribute.fuzzy.span
                self.provide(p.Provider(str(m.INFERENCE()), solver, solver.reads, (attribute,), span))

    def _default(self, attribute: Attribute, conclusion: s.Conclusion, is_second: bool) -> p.Term:
        claim = conclusion.claim
        if is_second or conclusion.weight or isinstance(claim, s.Is) and claim.negated:
            mend = f"write one `default {attribute.name} = NUMBER.`"
            raise Error(
                "a fuzzy output has one default, which is certain",
                conclusion.span,
                mend,
                code="fuzzy-default",
            )
        return self._number(value_of(claim) or claim)

    def _output(self, conclusion: s.Conclusion) -> Attribute:
        subject = subject_of(conclusion.claim)
        assert subject is not None
        attribute = self.vocabulary.find(s.name_of(subject))
        if attribute.arity or s.arguments_of(subject):
            mend = "conclude an attribute without arguments, and run one case for each instance"
            raise Error("a fuzzy output cannot have arguments", subject.span, mend, code="fuzzy-output")
        if not attribute.fuzzy or fold(attribute.name) in self.vocabulary.doubtful:
            error = Error(
                f"the fuzzy sets of `{attribute.name}` did not load", subject.span, code="fuzzy-output"
            )
            error.severity = "echo"
            raise error
        if attribute.domain.type.discrete:
            mend = f"declare it `number`, and use `round({attribute.name})` where a whole number is needed"
            raise Error(
                f"fuzzy rules give `{attribute.name}` fractions, so it cannot be `integer`",
                attribute.span,
                mend,
                code="fuzzy-output",
            )
        return attribute

    def _number(self, node: s.Expression) -> p.Term:
        term = Lowering(self.vocabulary).term(node)
        if term.family not in (None, "number"):
            raise Error("this is neither a shape nor a number", node.span, code="fuzzy-conclusion")
        close_scopes([term])
        return term

    def _term(self, attribute: Attribute, conclusion: s.Conclusion) -> FuzzyTerm | Formula:
        claim, negated = _without_not(conclusion.claim)
        assert isinstance(claim, s.Is) and isinstance(claim.value, s.Words)
        negated ^= claim.negated
        *hedges, name = claim.value.words
        if name.key in attribute.formulas:
            if hedges or negated:
                message = f"`{name.text}` is a number and no set, so it takes no hedge and no `not`"
                raise Error(message, claim.span, "give the rule a cf to weaken it", code="fuzzy-conclusion")
            return Formula(name.text, self._number(attribute.formulas[name.key]))
        if name.key not in attribute.sets:
            known = [*attribute.sets, *attribute.formulas]
            mend = suggest(name.text, known) or f"its terms are {', '.join(known)}"
            raise Error(
                f"`{attribute.name}` has no fuzzy term `{name.text}`",
                name.span,
                mend,
                code="unknown-fuzzy-term",
            )
        return replace(Lowering(self.vocabulary).fuzzy_term(attribute, claim.value.words), negated=negated)


def _is_default(rule: s.Rule, conclusion: s.Conclusion) -> bool:
    """Whether it is `default NAME = …`, without a condition."""
    outright = rule.priority == -math.inf and not rule.conditional
    return outright and isinstance(conclusion.claim, s.Comparison | s.Is)


def _without_not(claim: s.Expression) -> tuple[s.Expression, bool]:
    """What stands under any `not`, and whether they leave it negated."""
    negated = False
    while isinstance(claim, s.Not):
        claim, negated = claim.part, not negated
    return claim, negated


def _name_in(conclusion: s.Conclusion) -> str | None:
    subject = subject_of(conclusion.claim)
    return s.name_of(subject).key if subject else None


def _weight(conclusion: s.Conclusion) -> float:
    weight = read_cf(conclusion.weight)
    if weight < 0:
        raise Error(
            "the cf of a fuzzy rule is its weight, from 0 to 1",
            conclusion.span,
            "write `is not` instead",
            code="fuzzy-conclusion",
        )
    return weight


def _system_for(attribute: Attribute, rules: Sequence[FuzzyRule]) -> type[System]:
    assert attribute.fuzzy is not None
    first, method = rules[0], method_of(attribute.fuzzy)
    for rule in rules:
        if type(rule.term) is not type(first.term):
            message = (
                f"`{first.term}` and `{rule.term}` cannot be joined: one is a set and the other a number"
            )
            raise Error(
                message,
                rule.span,
                f"conclude only sets or only numbers for `{attribute.name}`",
                code="fuzzy-conclusion",
            )
    numbers = isinstance(first.term, Formula)
    if method.defuzzifier != "centroid" and numbers != (method.defuzzifier == "weighted_sum"):
        message = f"`using {method.defuzzifier}` does not apply to terms that are {'numbers' if numbers else 'sets'}"
        raise Error(message, attribute.fuzzy.using[0].span, "leave it out", code="fuzzy-method")
    return Sugeno if numbers else Monotonic if method.defuzzifier == "monotonic" else Mamdani
