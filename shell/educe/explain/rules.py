"""Explains what rules conclude together: the evidence, who lost and why, and what is awaited."""

from __future__ import annotations

from collections.abc import Iterator, Set
from itertools import islice

from educe.engine.belief import Belief, passes
from educe.engine.combination import Claim, Tally, Verdict, combine
from educe.engine.memory import WorkingMemory
from educe.engine.probe import Bindings
from educe.explain.conditions import ConditionExplainer
from educe.explain.proofs import Proofs
from educe.explain.propositions import Proposition
from educe.explain.tree import MOST_LISTED, Justification, shortened
from educe.explain.wording import (
    captioned,
    conclusion_of,
    conflict_text,
    number,
    reason_of,
    rounded,
    statement,
)
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.types.values import UNKNOWN, YES, Row, Value

HOW_IT_WON = {
    "specificity": "is more specific",
    "recency": "rests on a later answer",
    "order": "comes first in the file",
}
_MOST_POINTS = 4 * MOST_LISTED


def why_kept(kept: Tally, overridden: Tally) -> str:
    return "has a higher priority" if kept.priority > overridden.priority else "is certain"


class RuleExplainer(ConditionExplainer):
    def __init__(self, memory: WorkingMemory) -> None:
        super().__init__(memory)
        self.proofs = Proofs(self.probe)
        self.threshold = memory.plan.program.threshold

    def verdict(self, attribute: Attribute, key: Row, belief: Belief) -> Verdict:
        step = self.memory.plan.stratum_of[attribute.slot]
        return belief.verdict or step.verdict(self.memory, attribute, key) or Verdict(())

    def _rules(self, sought: Proposition, belief: Belief) -> list[Justification]:
        attribute, key, _ = sought
        if UNKNOWN in key and (belief.has_value <= 0 or not attribute.valued):
            return self._failures(sought)
        if attribute.score:
            return self._score(attribute, key)
        if sought.value is UNKNOWN and belief.believed and belief.status == "concluded":
            sought = sought._replace(value=belief.value)
        verdict, any_value = self.verdict(attribute, key, belief), sought.value is UNKNOWN
        nodes = [*self._evidence(sought, belief, verdict), *self._rivals(sought, belief, verdict)]
        unproven = any_value or belief.test(sought.value) <= 0 and sought.value not in verdict.tallies
        if unproven and not verdict.conflicts:
            shown = {claim.rule for threats in verdict.waits.values() for claim in threats}
            shown |= {claim.rule for claim in verdict.claims if claim.strength > 0}
            nodes += self._failures(sought, shown, only_open=any_value and belief.has_value >= 0)
        if attribute.asked and not belief.believed:
            unanswered = f"{attribute.instance(key)} was not answered"
            nodes.append(Justification(unanswered, kind="answer", state="unknown"))
        return nodes

    def rule(self, claim: Claim, key: Row, note: str, bindings: Bindings | None = None) -> Justification:
        rule = claim.rule
        node = Justification(rule.cite(), note, kind="rule", place=rule.span.place)
        node.cf = claim.contribution or None
        if rule.stated:
            node.kind = "fact"
            node.claim = node.claim if rule.order >= 0 else "a fact added during the session"
            return node
        if bindings is None:
            best = max(self.probe.matches(rule, key, claim.value), key=lambda match: match[1], default=None)
            bindings = best[0] if best else self.probe.head_bindings(rule, key) or {}
        node.because = reason_of(rule, self.probe, bindings)
        node.supports = self.grounds(rule.condition, bindings)
        return node

    # Evidence

    def _evidence(self, sought: Proposition, belief: Belief, verdict: Verdict) -> Iterator[Justification]:
        """For the value; or, without one, for each value that is held back or too weak."""
        held_back = dict(belief.provisional)
        for value, tally in verdict.tallies.items():
            unsettled = value in held_back or not passes(tally.cf, self.threshold)
            if value == sought.value or sought.value is UNKNOWN and unsettled:
                nodes = self._tally(tally, sought.key)
                if _stands_by_default(tally, verdict):
                    alone = f"no other rule for {sought.attribute.instance(sought.key)} holds"
                    nodes[0].note = f"{nodes[0].note}; {alone}" if nodes[0].note else alone
                yield from nodes

    def _tally(self, tally: Tally, key: Row) -> list[Justification]:
        attribute, value = tally.claims[0].rule.head.attribute, tally.claims[0].value
        recursive = self.memory.plan.component_of[attribute].recursive
        if recursive and (derivation := self.proofs.derivation(attribute, attribute.row(key, value))):
            claim = next(claim for claim in tally.claims if claim.rule is derivation.rule)
            return [self.rule(claim, key, _product(claim), derivation.bindings)]
        claims = [claim for claim in tally.claims if claim.rule not in recursive] or tally.claims
        nodes = [self.rule(claim, key, note) for claim, note in _running_totals(claims[:MOST_LISTED])]
        nodes = shortened(nodes, len(claims), "rules")
        if 0 < min(tally.belief, tally.disbelief) < 1:
            mb, md, least = map(number, (tally.belief, tally.disbelief, min(tally.belief, tally.disbelief)))
            sums = f"({mb} − {md}) / (1 − {least}) = {number(tally.cf)}"
            nodes.append(Justification(f"for, MB = {mb}; against, MD = {md}", sums))
        return nodes

    def _score(self, attribute: Attribute, key: Row) -> list[Justification]:
        matches = [
            (rule, bindings, strength)
            for rule in attribute.rules
            for bindings, strength in self.probe.matches(rule, key)
            if strength >= 0
        ]
        nodes = []
        for rule, bindings, strength in matches[:_MOST_POINTS]:
            points = self.probe.value(rule.head.parts[-1], bindings)[0]
            note = f"adds {rounded(points)}" if strength else "is undecided"
            nodes.append(self.rule(Claim(rule, points, strength), key, note, bindings))
        return shortened(nodes, len(matches), "matches") or [Justification("no rule adds any points")]

    # Rivals

    def _rivals(self, sought: Proposition, belief: Belief, verdict: Verdict) -> list[Justification]:
        """Who lost and why, who is in conflict, and what a waiting value waits for."""
        attribute, key, value = sought

        def concerns(other: Value) -> bool:
            return attribute.kind is Kind.SINGLE or value is UNKNOWN or other == value

        holding = (claim for claim in verdict.claims if claim.strength > 0 and concerns(claim.value))
        nodes = list(
            islice(filter(None, (self._loss(claim, key, verdict) for claim in holding)), MOST_LISTED)
        )
        for one, other in verdict.conflicts[:MOST_LISTED]:
            if concerns(one.value):
                nodes.append(Justification("conflict", conflict_text(key, one, other), kind="conflict"))
        if value is UNKNOWN or not belief.test(value):
            threats = (claim for each, claims in verdict.waits.items() if concerns(each) for claim in claims)
            nodes += [self._threat(claim, key) for claim in islice(dict.fromkeys(threats), MOST_LISTED)]
        if value in verdict.overridden:
            kept = sought._replace(value=verdict.kept[0])
            said = statement(captioned(attribute, key, self.probe), key, kept.value)
            nodes.append(self.proposition(Justification(said), kept))
        return nodes

    def _loss(self, claim: Claim, key: Row, verdict: Verdict) -> Justification | None:
        """Why a rule that holds does not count, if it does not."""
        tally, kind = verdict.tallies.get(claim.value), "outranked"
        if claim in verdict.defeats:
            winner, method = verdict.defeats[claim]
            kind, note = "defeated", f"it lost to {winner.rule.cite()}, which {HOW_IT_WON[method]}"
        elif tally is None:
            return None
        elif claim.rule.priority < tally.priority:
            note = f"it is outranked by {tally.claims[0].rule.cite()}, which has a higher priority"
        elif claim.value in verdict.overridden and claim.rule.cf > 0 and passes(tally.cf, self.threshold):
            kept = verdict.tallies[verdict.kept[0]]
            note = f"it is overridden by {kept.claims[0].rule.cite()}, which {why_kept(kept, tally)}"
        else:
            return None
        return Justification(
            f"{claim.rule.cite()} would conclude {conclusion_of(claim, key)}", note, kind=kind
        )

    def _threat(self, claim: Claim, key: Row) -> Justification:
        said = conclusion_of(claim, key)
        weak = f"has weak evidence that {said}, at a higher priority"
        node = self.rule(claim, key, weak if claim.strength else f"might still conclude {said}")
        node.claim, node.kind = f"waits for {node.claim}", "waiting"
        return node

    # Rules that gave nothing

    def _failures(
        self, sought: Proposition, shown: Set[p.Rule] = frozenset(), only_open: bool = False
    ) -> list[Justification]:
        """The rules that failed or are undecided, each with what stopped it."""
        claims = list(self._silent(sought, shown))
        if only_open:
            claims = [claim for claim in claims if not claim.strength] or claims
        nodes = []
        for claim in claims[:MOST_LISTED]:
            note = "does not apply" if claim.strength < 0 else "holds for others"
            node = self.rule(claim, sought.key, note if claim.strength else "is undecided")
            node.because = node.cf = None
            if sought.value is UNKNOWN and claim.value is not UNKNOWN:
                node.claim += f" for {conclusion_of(claim, sought.key)}"
            nodes.append(node)
        return shortened(nodes, len(claims), "rules")

    def _silent(self, sought: Proposition, shown: Set[p.Rule]) -> Iterator[Claim]:
        attribute, key, value = sought
        for rule in attribute.rules:
            head = rule.head.parts[-1] if attribute.valued else p.Const(YES)
            gives = head.value if type(head) is p.Const else UNKNOWN
            if value is not UNKNOWN and gives is not UNKNOWN and gives != value:
                continue
            for_another_value = gives is UNKNOWN and value is not UNKNOWN
            if (rule not in shown or for_another_value) and self.probe.head_bindings(rule, key) is not None:
                yield Claim(rule, gives, max((s for _, s in self.probe.matches(rule, key)), default=-1))


def _stands_by_default(tally: Tally, verdict: Verdict) -> bool:
    rules = tally.claims[0].rule.head.attribute.rules
    holding = [claim.rule for claim in verdict.claims if claim.strength > 0]
    return len(rules) > len(holding) == 1 and tally.priority == p.DEFAULT_PRIORITY


def _running_totals(claims: list[Claim]) -> Iterator[tuple[Claim, str]]:
    """Each claim with its arithmetic. Evidence for and evidence against are summed apart."""
    sides: dict[bool, list[float]] = {True: [], False: []}
    for claim in claims:
        side, note = sides[claim.rule.cf > 0], _product(claim)
        before = combine(side)
        side.append(abs(claim.contribution))
        if 0 < before < 1:
            note = f"{note or 'gives 1'}; combined with {number(before)}: {number(combine(side))}"
        yield claim, note


def _product(claim: Claim) -> str:
    cf, against = abs(claim.rule.cf), claim.rule.cf < 0
    if claim.strength == cf == 1:
        return "says no" if against else ""
    text = f"gives {number(claim.strength)} × {number(cf)} = {number(claim.strength * cf)}"
    return f"{text} against" if against else text
