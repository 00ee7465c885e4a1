"""Written rules whose conclusions a reasoner has claimed, so that it, and not the rule engine, runs them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from educe.errors import Error
from educe.explain.tree import Justification
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.lowering.branches import branch_condition
from educe.ir.lowering.conditions import Lowering
from educe.ir.scopes import close_scopes, free
from educe.messages import Words
from educe.reasoners.protocol import Reasoner
from educe.syntax import nodes as s
from educe.types.values import show


@dataclass(eq=False, slots=True, kw_only=True)
class ClaimedRule(p.Labelled):
    def justification(
        self, note: Words, supports: list[Justification], reads: Sequence[p.Reading], readings: Sequence[Any]
    ) -> Justification:
        node = Justification(self.cite(), note, supports, "rule", place=self.span.place)
        if isinstance(self.because, p.Const):
            node.because = show(self.because.value)
        elif self.because:
            node.because = show(readings[reads.index(self.because)][0])
        return node


def because_terms(rules: Iterable[ClaimedRule]) -> list[p.Term]:
    """The `because` texts with values in them, which a solver must read in order to show them."""
    return [rule.because for rule in rules if rule.because and not isinstance(rule.because, p.Const)]


class ClaimedBranch(NamedTuple):
    """The `then` or an `else` of a written rule, with the conclusions there that a reasoner draws."""

    rule: s.Rule
    order: int
    """The rule's place among the statements."""
    number: int
    conclusions: list[s.Conclusion]

    def fields(self, lowering: Lowering, output: Attribute, threshold: float | None = None) -> dict[str, Any]:
        """The keyword arguments that build the `ClaimedRule` of this branch."""
        rule = self.rule
        if rule.priority:
            raise Error(
                "these rules all count together, so none can have a priority or be a default",
                rule.span,
                "give it a smaller weight, or a narrower condition",
                code="claimed-rule-priority",
            )
        condition = branch_condition(lowering, rule, self.number, threshold)
        close_scopes([condition])
        return {
            "name": rule.name,
            "span": rule.span,
            "order": self.order,
            "condition": condition,
            "tests": lowering.tests,
            "because": _because(lowering, rule.because, output) if rule.because else None,
        }


def _because(lowering: Lowering, text: s.Literal, output: Attribute) -> p.Term:
    """A solver sees no match and cannot read its own output, so a text that needs either stays as written."""
    template = lowering.template(text)
    close_scopes([template])
    if free(template) or any(reference.attribute is output for reference in p.references(template)):
        return p.Const(text.value)
    return template


def claimed_branches(reasoner: Reasoner) -> Iterator[ClaimedBranch]:
    for order, statement in reasoner.program.expanded:
        if type(statement) is s.Rule:
            for number, branch in enumerate(statement.branches):
                if conclusions := [*filter(reasoner.claims, branch.conclusions)]:
                    yield ClaimedBranch(statement, order, number, conclusions)


def closed(condition: p.Condition) -> p.Condition:
    """The condition with its variables made local, so that reading it gives the strength of its best match."""
    return p.Or((condition,)) if free(condition) else condition
