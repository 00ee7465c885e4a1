"""The column `why`: for each goal, the rules that decided it or the answers that it waits for, on one line."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from educe.explain.tree import Justification
from educe.ir.attributes import Kind
from educe.messages import AND, COMMAS, SEMICOLONS, Separator, Words
from educe.messages import batch as m
from educe.session.result import Outcome, Result

_MOST_LISTED = 6


def reason(result: Result) -> str:
    reasons = [words for outcome in result.outcomes.values() for words in _reasons(result, outcome)]
    return " ".join(str(SEMICOLONS(reasons)).split())


def _reasons(result: Result, outcome: Outcome) -> list[Words]:
    name, belief = outcome.name, outcome.belief
    if belief.status == "conflict":
        rules = dict.fromkeys(rule for c in result.conflicts if c["attribute"] == name for rule in c["rules"])
        return [m.CONFLICT(name=name, rules=AND(rules)) if rules else m.INHERITED_CONFLICT(name=name)]
    if belief.status == "none":
        return [m.NO_RULE_APPLIES(name=name)]
    if not belief.believed and not belief.detail:
        if outcome.faults:
            return [m.BECAUSE(subject=name, grounds=_some(outcome.faults))]
        return [
            m.UNANSWERED(name=name, inputs=_some(outcome.missing))
            if outcome.missing
            else m.UNSETTLED(name=name)
        ]
    tree = result.how(name, depth=1)
    roots = [tree] if tree.claim_words else tree.supports
    several = outcome.attribute.kind is Kind.MULTI
    reasons: list[Words] = [
        m.BECAUSE(subject=root.claim_words, grounds=_grounds(root))
        for root in roots[: len(belief.believed) if several else 1]
    ]
    if several and belief.status == "unknown" and outcome.missing:
        reasons.append(m.MAY_HAVE_MORE_UNANSWERED(name=name, inputs=_some(outcome.missing)))
    elif several and belief.status == "unknown":
        reasons.append(m.MAY_HAVE_MORE(name=name))
    return reasons


def _grounds(conclusion: Justification) -> Words:
    rules = [stratum for stratum in conclusion.supports if stratum.kind == "rule"]
    rules = [rule for rule in rules if rule.cf] or rules
    grounds = list(map(_rule, rules)) or [
        m.BECAUSE(subject=stratum.claim_words, grounds=stratum.full_note)
        if stratum.full_note
        else stratum.claim_words
        for stratum in conclusion.supports
    ]
    return _some(grounds, m.PLUS) if grounds else conclusion.full_note


def _rule(rule: Justification) -> Words:
    tests = [deciding for test in rule.supports for deciding in _deciding(test)]
    if not (rule.because or tests):
        return m.RULE_ALWAYS_HOLDS(rule=rule.claim_words)
    grounds = rule.because or _some([_test(test, alone=len(tests) == 1) for test in tests], AND)
    return m.RULE_HELD(rule=rule.claim_words, grounds=grounds)


def _deciding(test: Justification) -> Iterator[Justification]:
    """Of an `or` that holds, only the alternative that held, and so on within it."""
    if test.branch:
        yield from _deciding(test.branch)
    elif test.connective == "and" and test.state == "holds" and test.supports:
        for part in test.supports:
            yield from _deciding(part)
    else:
        yield test


def _test(test: Justification, alone: bool) -> Words:
    failed = test.state == "fails"
    bracketed = test.connective and (failed or test.connective == "or" and not alone)
    condition = m.BRACKETED(condition=test.claim_words) if bracketed else test.claim_words
    return m.FAILS(condition=condition) if failed else condition


def _some(items: Sequence[Words], joined: Separator = COMMAS) -> Words:
    listed, more = joined(items[:_MOST_LISTED]), len(items) - _MOST_LISTED
    return m.AND_MORE(listed=listed, count=more) if more > 0 else listed
