"""What rules conclude together: the one statement of it, which every way of chaining uses."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache

from educe.engine.belief import Belief, believe, best_first, passes
from educe.engine.verdict import Claim, Tally, Verdict
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.specificity import canonical_conditions
from educe.types.arithmetic import total
from educe.types.functions import FAILURES
from educe.types.values import NO, UNKNOWN, YES, Value, sort_key

Recency = Callable[[Claim], float]
_conditions = lru_cache(maxsize=4096)(canonical_conditions)


def combine(contributions: Sequence[float]) -> float:
    """1 - Π(1 - c). Sorted, so that the order of the rules cannot change the last digit."""
    if len(contributions) < 2:
        return contributions[0] if contributions else 0
    return 1 if 1 in contributions else 1 - math.prod(sorted(1 - c for c in contributions))


def balance(belief: float, disbelief: float) -> float:
    """(MB - MD) / (1 - min(MB, MD)), as in EMYCIN."""
    least = min(belief, disbelief)
    if not least:
        return belief - disbelief
    return 0 if math.isclose(belief, disbelief, rel_tol=1e-14) else (belief - disbelief) / (1 - least)


class Combiner:
    """Settles the claims on the instances of one attribute."""

    def __init__(
        self,
        attribute: Attribute,
        threshold: float,
        strategy: tuple[str, ...],
        recursive: Collection[p.Rule] = (),
    ) -> None:
        self.attribute = attribute
        self.threshold = threshold
        self.strategy = attribute.strategy or strategy
        self.recursive = recursive
        self.single = attribute.kind is Kind.SINGLE

    def settle(self, claims: Sequence[Claim], recency: Recency | None = None) -> Belief:
        """Claims whose strength is -1 may be left out."""
        verdict = Verdict(claims)
        if self.attribute.score:
            return self._score(verdict)
        if self.attribute.selects:
            return self._first_hit(verdict)
        if len(claims) == 1 and self.single and claims[0].strength == claims[0].rule.cf == 1:
            return self._formula(verdict)
        active = [claim for claim in claims if claim.strength > 0 and claim.rule.cf]
        undecided = [claim for claim in claims if claim.strength == 0 and claim.rule.cf]
        if len(active) > 1:
            self._judge_clashes(verdict, active, recency)
        self._tally(verdict, [claim for claim in active if claim not in verdict.defeats])
        believed = {v: tally for v, tally in verdict.tallies.items() if passes(tally.cf, self.threshold) > 0}
        if len(active) > 1:
            self._find_conflicts(verdict, believed)
        if undecided or self.single and len(verdict.tallies) > 1:
            self._find_waits(verdict, undecided, recency)
        strengths, rest = self._strengths(verdict)
        if self.single and believed:
            rest, held = self._choose(verdict, believed, undecided, strengths, rest)
        elif self.single:
            held = []
        else:  # only a yes/no attribute has a provisional "no"
            held = [v for v in verdict.waits if verdict.tallies[v].cf > 0 or not self.attribute.valued]
        return self._conclude(verdict, strengths, rest, held, undecided)

    def _score(self, verdict: Verdict) -> Belief:
        scored = [claim for claim in verdict.claims if claim.strength > 0]
        if all(claim.strength for claim in verdict.claims):
            try:
                points = total([claim.value for claim in scored])
            except FAILURES:
                pass
            else:
                cf = min((claim.strength for claim in scored), default=1)
                return Belief(Kind.SINGLE, {points: cf}, -cf, verdict=verdict)
        return Belief(Kind.SINGLE, {}, 0, verdict=verdict)

    def _formula(self, verdict: Verdict) -> Belief:
        """One certain value. A formula gives another for each case, so this is never remembered, and must be quick."""
        (claim,) = verdict.claims
        verdict.kept, verdict.tallies[claim.value] = (
            [claim.value],
            Tally(claim.rule.priority, [claim], 1, 0, 1),
        )
        return Belief(Kind.SINGLE, {claim.value: 1}, verdict=verdict, evidence={claim.value: 1})

    def _first_hit(self, verdict: Verdict) -> Belief:
        """Each branch is as strong as its own condition and the failure of all before it."""
        strengths: dict[Value, float] = {}
        passed: float = 1
        for claim in sorted(verdict.claims, key=lambda claim: (claim.value, -claim.strength)):
            if claim.value in strengths:
                continue
            strengths[claim.value] = strength = min(claim.strength, passed)
            passed = min(passed, -claim.strength)
            if strength > 0:
                verdict.kept, verdict.tallies[claim.value] = [claim.value], self._tally_of([claim])
            if passed == -1:
                break
        return Belief(Kind.SINGLE, strengths, verdict=verdict)

    # Clashes

    def _clash(self, one: Claim, other: Claim) -> bool:
        """Both are strict. One that is undecided might turn out certain."""
        if one.rule.priority != other.rule.priority:
            return False
        if one.rule.cf != other.rule.cf:
            return one.value == other.value or UNKNOWN in (one.value, other.value)
        certain = one.strength in (0, 1) or other.strength in (0, 1)
        return self.single and one.rule.cf > 0 and one.value != other.value and certain

    def _beats(self, one: Claim, other: Claim, recency: Recency | None) -> str | None:
        """The method by which `one` wins a clash, if it does."""
        if not self.strategy:
            return "specificity" if _conditions(one.rule) > _conditions(other.rule) else None
        for method in (*self.strategy, "order"):
            if method == "specificity":
                lead: float = one.rule.tests - other.rule.tests
            elif method == "order":
                lead = other.rule.order - one.rule.order
            else:
                assert recency is not None
                times = [recency(claim) if claim.strength else math.inf for claim in (one, other)]
                lead = (times[0] > times[1]) - (times[0] < times[1])
            if lead:
                return method if lead > 0 else None
        return None

    def _rivals(self, claims: list[Claim]) -> list[list[Claim]]:
        """Groups of strict claims, outside which nothing can clash."""
        groups: dict[tuple[float, Value], list[Claim]] = {}
        for claim in claims:
            if claim.rule.strict:
                groups.setdefault((claim.rule.priority, None if self.single else claim.value), []).append(
                    claim
                )
        return [group for group in groups.values() if len({(c.value, c.rule.cf) for c in group}) > 1]

    def _judge_clashes(self, verdict: Verdict, active: list[Claim], recency: Recency | None) -> None:
        for group in self._rivals(active):
            by_rule: dict[p.Rule, list[Claim]] = {}
            for claim in group:
                by_rule.setdefault(claim.rule, []).append(claim)
            for claim in group:
                for rule, others in by_rule.items():
                    if rule is not claim.rule or recency:
                        other = next((other for other in others if self._clash(claim, other)), None)
                        if other and (method := self._beats(other, claim, recency)):
                            verdict.defeats[claim] = other, method
                            break

    def _find_conflicts(self, verdict: Verdict, believed: dict[Value, Tally]) -> None:
        floor = max((tally.priority for tally in believed.values() if self.single), default=-math.inf)
        counted = [
            claim for tally in verdict.tallies.values() if tally.priority >= floor for claim in tally.claims
        ]
        for group in self._rivals(counted):
            group.sort(key=lambda claim: (claim.rule.order, sort_key(claim.value)))
            paired: set[Claim] = set()
            for claim in group:
                if claim not in paired and (other := next((o for o in group if self._clash(claim, o)), None)):
                    verdict.conflicts.append((other, claim) if other in paired else (claim, other))
                    paired.update((claim, other))

    # Evidence

    def _tally(self, verdict: Verdict, active: list[Claim]) -> None:
        by_value: dict[Value, list[Claim]] = {}
        for claim in active:
            by_value.setdefault(claim.value, []).append(claim)
        for value, claims in by_value.items():
            verdict.tallies[value] = self._tally_of(claims)

    def _tally_of(self, claims: list[Claim]) -> Tally:
        priority = max(claim.rule.priority for claim in claims)
        counted = [claim for claim in claims if claim.rule.priority == priority]
        direct = [claim.contribution for claim in counted if claim.rule not in self.recursive]
        # Nothing may support itself, so recursion only offers alternatives.
        alternatives = [claim.contribution for claim in counted if claim.rule in self.recursive]
        belief = max([combine([cf for cf in direct if cf > 0]), *alternatives])
        disbelief = combine([-cf for cf in direct if cf < 0])
        return Tally(priority, counted, belief, disbelief, balance(belief, disbelief))

    def _find_waits(self, verdict: Verdict, undecided: list[Claim], recency: Recency | None) -> None:
        """A value waits while an undecided rule, or weak evidence of a higher priority, might overturn it."""
        tallies = verdict.tallies
        lowest = min((tally.priority for tally in tallies.values()), default=0)
        weak = [t for t in tallies.values() if self.single and t.priority > lowest and self._is_weak(t)]
        undecided = [claim for claim in undecided if claim.rule.strict or claim.rule.priority > lowest]
        for value, tally in tallies.items() if weak or undecided else ():
            if not passes(tally.cf, self.threshold):
                continue
            above = [other for other in weak if other.priority > tally.priority and tally.cf > 0]
            threats = [claim for other in above for claim in other.claims]
            threats += [claim for claim in undecided if self._threatens(claim, value, tally, recency)]
            if threats:
                verdict.waits[value] = threats

    def _is_weak(self, tally: Tally) -> bool:
        return tally.belief > 0 and not passes(tally.cf, self.threshold)

    def _threatens(self, claim: Claim, value: Value, tally: Tally, recency: Recency | None) -> bool:
        rule = claim.rule
        opposite = rule.cf * tally.cf < 0 and (claim.value == value or claim.value is UNKNOWN)
        another = self.single and tally.cf > 0 and rule.cf > 0 and claim.value != value
        if not (opposite or another):
            return False
        if rule.priority != tally.priority:
            return rule.priority > tally.priority
        agreeing = (own for own in tally.claims if own.rule.strict and own.rule.cf * tally.cf > 0)
        return rule.strict and not any(self._beats(own, claim, recency) for own in agreeing)

    def _strengths(self, verdict: Verdict) -> tuple[dict[Value, float], float]:
        """Each value on its own, before a single-valued attribute chooses among them."""
        rest: float = 0 if self.attribute.asked else -1
        strengths: dict[Value, float] = {}
        for _rule, value, strength in verdict.claims:
            strength = min(strength, 0)  # a rule that holds and leaves no evidence has not failed either
            if value is UNKNOWN:
                rest = max(rest, strength)
            elif strength > strengths.get(value, -1):
                strengths[value] = strength
        strengths = {value: max(strength, rest) for value, strength in strengths.items()}
        for value, tally in verdict.tallies.items():
            strengths[value] = 0 if value in verdict.waits else passes(tally.cf, self.threshold)
        for pair in verdict.conflicts:
            strengths.update((claim.value, 0) for claim in pair)
        return strengths, rest

    def _choose(
        self,
        verdict: Verdict,
        believed: dict[Value, Tally],
        undecided: list[Claim],
        strengths: dict[Value, float],
        rest: float,
    ) -> tuple[float, list[Value]]:
        """Keep the best of a single-valued attribute's values. Gives the new `rest`, and the values held back."""
        priority = max(tally.priority for tally in believed.values())
        kept = [value for value, tally in believed.items() if tally.priority == priority]
        sure = [value for value in kept if any(claim.contribution == 1 for claim in believed[value].claims)]
        kept = sure or kept
        if verdict.conflicts or any(value in verdict.waits for value in kept):
            strengths.update(dict.fromkeys(believed, 0))
            return rest, kept
        verdict.kept = kept
        best = max(believed[value].cf for value in kept)
        chosen = set(kept)
        standing = set(kept)
        if not sure:
            standing.update(value for value, tally in verdict.tallies.items() if tally.priority >= priority)
            standing.update(claim.value for claim in undecided if claim.rule.priority >= priority)
        for value in strengths:
            if value not in standing and UNKNOWN not in standing:
                strengths[value] = -best
                verdict.overridden.add(value)
            elif value in believed and value not in chosen:
                strengths[value] = 0
        return rest if UNKNOWN in standing else -best, []

    def _conclude(
        self,
        verdict: Verdict,
        strengths: dict[Value, float],
        rest: float,
        held: list[Value],
        undecided: list[Claim],
    ) -> Belief:
        evidence = {value: tally.cf for value, tally in verdict.tallies.items()}
        provisional = {value: evidence[value] for value in held}
        for pair in verdict.conflicts:
            provisional.update((claim.value, claim.contribution) for claim in pair if claim.rule.cf > 0)
        if not self.attribute.valued:
            sides = [*provisional.values(), *(c.contribution for pair in verdict.conflicts for c in pair)]
            provisional = {YES if cf > 0 else NO: abs(cf) for cf in sorted(sides, key=abs)}
        status = "conflict" if verdict.conflicts else None
        if self.attribute.kind is Kind.MULTI and not status:
            unsettled = self.attribute.asked or any(
                not strengths.get(claim.value, rest) for claim in undecided
            )
            status = "unknown" if unsettled or any(value in verdict.waits for value in evidence) else None
        return believe(
            self.attribute,
            strengths,
            rest,
            status=status,
            evidence=evidence,
            provisional=best_first(list(provisional.items())),
            verdict=verdict,
        )
