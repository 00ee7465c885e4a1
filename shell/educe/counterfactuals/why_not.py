"""`why not` for a session: what was asked about, the tree, and the changes that would help."""

from __future__ import annotations

import re
from typing import Any

from educe.counterfactuals.remedies import Remedy, RemedyWriter
from educe.counterfactuals.search import RemedySearch
from educe.counterfactuals.trials import Target, Trials
from educe.engine.memory import WorkingMemory
from educe.errors import Error
from educe.explain.how import DEPTH
from educe.explain.tree import Justification, state_of
from educe.explain.why_not import WhyNotExplainer, reason_in
from educe.ir import program as p
from educe.ir.printer import Printer
from educe.ir.scopes import free
from educe.messages import Message
from educe.messages import counterfactuals as m
from educe.session.consultation import Consultation
from educe.session.naming import rules_called, spelt_out
from educe.session.rulebase import Rulebase
from educe.types.values import UNKNOWN, fold

_ROW = re.compile(
    r"row\s+(?P<number>\d+)\s+of\s+(?:table\s+)?(?P<table>[^,(]+?)(?:\s*[,(].*)?", re.IGNORECASE
)
SECONDS = 2.0
"""Processor time after which the search for changes stops, however few trials it has made."""


class WhyNot(Justification):
    """The tree of what stops a conclusion, and the changes that would give it."""

    __slots__ = ("changes", "complete", "reason")
    reason: str
    """`holds`, or the nearest miss: `conflict`, `waiting`, `outranked`, `below threshold`, `unknown`, `failed`."""
    changes: list[Remedy]
    """The smallest changes of answers that were found to make it hold, smallest first."""
    complete: bool
    """False if there were too many changes to try, so that a smaller one may exist."""

    def __init__(self, supports: list[Justification], reason: str) -> None:
        super().__init__("", supports=supports, kind="group")
        self.reason, self.changes, self.complete = reason, [], True

    def to_dict(self) -> dict[str, Any]:
        changes = [change.to_dict() for change in self.changes]
        return super().to_dict() | {
            "reason": self.reason,
            "changes": changes,
            "complete": self.complete,
        }


def why_not(
    session: Consultation, text: str, depth: int | None = None, start: Consultation | None = None
) -> WhyNot:
    """`start` is the session as it was before its action rules ran, if changes are to be tried from there."""
    target = read_target(session.rulebase, text)
    rule = target.rule
    if type(rule) is p.Rule and not (free(rule.head) or rule.head.attribute.score) and target.is_met(session):
        target = Target(rule.head if rule.cf > 0 else p.Not(rule.head))  # it holds, but may have lost
    return explain(session, target.memory_in(session), target, DEPTH if depth is None else depth, start=start)


def read_target(rulebase: Rulebase, text: str) -> Target:
    """A name is an attribute if it can be, else a value, else a rule."""
    text = text.strip().rstrip("?").strip()
    if not text:
        raise Error(
            "`why not` needs a conclusion or a rule",
            help="write it like `why not fault is battery`",
            code="no-condition",
        )
    if row := _row_called(rulebase.program, text):
        return Target(row.condition, row)
    text = spelt_out(rulebase.program, text)
    rules = [rule for rule in rules_called(rulebase.program, text) if rule not in rulebase.program.moves]
    if rules and fold(text.strip("'\"")) not in rulebase.program.names:
        if rules[0].title and rules[0].span != rules[-1].span:
            mend = f"name one of its rows, as in `why not {rules[-1].title}`"
            raise Error(f"`{text}` is a table", help=mend, code="no-condition")
        return Target(rules[0].condition, rules[0])
    if rulebase.names_attribute(text) and "?" not in text:
        attribute, key = rulebase.goal(text, False)
        parts = tuple(p.Var(f"_{i}") if v is UNKNOWN else p.Const(v) for i, v in enumerate(key))
        if UNKNOWN not in key and attribute.valued:
            return Target(p.HasValue(attribute, parts))
        if UNKNOWN in key and not attribute.on_demand and not attribute.asked:
            return Target(p.Atom(attribute, (*parts, p.Var("_value")) if attribute.valued else parts))
    query = rulebase.query_of(text)
    if query.term:
        raise Error(
            f"`{text}` is a value, and no condition",
            help=f"compare it, as in `why not {text} > 0`",
            code="no-condition",
        )
    return Target(query.condition)


def _row_called(program: p.Program, text: str) -> p.Labelled | None:
    """For `row 7 of fares`: the rule for its first output."""
    if not (named := _ROW.fullmatch(text)):
        return None
    key = fold(named["table"].strip("'\""))
    rows = (row for rows in program.branches.values() if fold(rows[0].name or "") == key for row in rows)
    numbered = {str(row.title.arguments["number"]): row for row in rows if isinstance(row.title, Message)}
    if not numbered:
        return None
    if (row := numbered.get(named["number"])) is None:
        first, *_, last = [*numbered, *numbered]
        mend = f"its rows run from {first} to {last}"
        raise Error(f"{named['table']} has no row {named['number']}", help=mend, code="no-such-row")
    if rule := next((rule for rule in program.rules if rule.span == row.span), None):
        return rule
    raise Error(f"{row.title} concludes nothing", row.span, "ask about another row", code="no-condition")


def explain(
    session: Consultation,
    memory: WorkingMemory,
    target: Target,
    depth: int,
    seconds: float = SECONDS,
    start: Consultation | None = None,
) -> WhyNot:
    acting = bool(session.rulebase.program.action_rules)
    explainer = WhyNotExplainer(target.memory_in(session, memory), session.agenda if acting else None, depth)
    holds = target.is_met(session, memory)
    root = explainer.finish([_root(explainer, target, holds)])
    if holds:
        note = _note(m.HAS_FIRED() if target.is_firing else m.DOES_HOLD())
        return WhyNot([note, root], "holds")
    trials = Trials(start or session, target)
    if acting and target.is_met(trials.unchanged):
        note = _note(m.ONLY_WAITING())
        return WhyNot([root, note], "waiting")
    tree = WhyNot([root], _reason(root))
    _add_remedies(tree, trials, seconds)
    return tree


def _note(words: Message) -> Justification:
    return Justification(words, kind="note")


def _add_remedies(tree: WhyNot, trials: Trials, seconds: float) -> None:
    search = RemedySearch(trials, seconds)
    found = search.run()
    writer = RemedyWriter(trials, seconds)
    tree.changes, tree.complete = [writer.remedy(changes) for changes in found], search.complete
    if found:
        first, *others = (remedy.words for remedy in tree.changes)
        ways = [
            Justification(way, kind="change") for way in (first, *(m.OR_CHANGE(change=x) for x in others))
        ]
        aim = m.WOULD_FIRE() if trials.target.is_firing else m.WOULD_HOLD()
        tree.supports.append(Justification(aim, supports=ways, kind="changes"))
        if not search.complete:
            tree.supports.append(_note(m.PERHAPS_SMALLER()))
    elif trials.session.rulebase.inputs:
        tree.supports.append(_note(m.NO_CHANGE() if search.complete else m.NO_CHANGE_SO_FAR()))


def _root(explainer: WhyNotExplainer, target: Target, holds: bool) -> Justification:
    rule, probe = target.rule, explainer.probe
    if type(rule) is p.ActionRule:
        return explainer.action_rule(rule, {})
    matches = probe.solutions(target.condition, {})
    bindings, strength = max(matches, key=lambda match: match[1], default=({}, -1))
    if type(rule) is p.Rule:
        node = Justification(rule.cite(), place=rule.span.place, state=state_of(strength), kind="rule")
        node.note_words = m.FOR_CONCLUSION(
            conclusion=Printer(bindings, rule.condition).atom(rule.head, rule.cf < 0)
        )
        node.supports = explainer.rule_grounds(rule, bindings)
        return node
    return explainer.explain(target.condition, bindings if holds else {})


def _reason(root: Justification) -> str:
    """The `kind` of the nearest miss, at the first conclusion down the failing path."""
    node = root
    while not reason_in([node, *node.supports]) and node.supports and node.kind in ("test", "rule"):
        node = next((part for part in node.supports if part.state != "holds"), node.supports[0])
    found = reason_in([node]) or reason_in(node.supports)
    if found in (None, "failed", "unknown"):
        return (
            "unknown" if root.state == "unknown" else "failed" if root.state == "fails" else found or "failed"
        )
    return found
