"""`why not` for a session: what was asked about, the tree, and the changes that would help."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from educe.counterfactuals.remedies import Describer, Remedy
from educe.counterfactuals.search import Search
from educe.counterfactuals.trials import Target, Trials
from educe.engine.memory import WorkingMemory
from educe.errors import Error
from educe.explain.how import DEPTH
from educe.explain.tree import Justification, state_of
from educe.explain.why_not import WhyNotExplainer, reason_in
from educe.ir import program as p
from educe.ir.printer import Printer
from educe.ir.scopes import free
from educe.session.naming import rules_called, spelt_out
from educe.types.values import UNKNOWN, fold

if TYPE_CHECKING:
    from educe.session.knowledge import KnowledgeBase
    from educe.session.session import Session

SECONDS = 2.0
"""Processor time after which the search for changes stops, however few trials it has made."""


@dataclass(slots=True, repr=False, eq=False)
class WhyNot(Justification):
    reason: str = "failed"
    """`holds`, or the nearest miss: `conflict`, `waiting`, `outranked`, `below threshold`, `unknown`, `failed`."""
    changes: list[Remedy] = field(default_factory=list)
    """The smallest changes of answers that were found to make it hold, smallest first."""
    complete: bool = True
    """False if there were too many changes to try, so that a smaller one may exist."""

    def to_dict(self) -> dict[str, Any]:
        changes = [change.to_dict() for change in self.changes]
        return Justification.to_dict(self) | {
            "reason": self.reason,
            "changes": changes,
            "complete": self.complete,
        }


def why_not(session: Session, text: str, depth: int | None = None, start: Session | None = None) -> WhyNot:
    """`start` is the session as it was before its action rules ran, if changes are to be tried from there."""
    target = read_target(session.kb, text)
    rule = target.rule
    if type(rule) is p.Rule and not (free(rule.head) or rule.head.attribute.score) and target.is_met(session):
        target = Target(rule.head if rule.cf > 0 else p.Not(rule.head))  # it holds, but may have lost
    return explain(session, target.model_in(session), target, DEPTH if depth is None else depth, start=start)


def read_target(kb: KnowledgeBase, text: str) -> Target:
    """A name is an attribute if it can be, else a value, else a rule."""
    text = text.strip().rstrip("?").strip()
    if not text:
        raise Error("`why not` needs a conclusion or a rule", help="write it like `why not fault is battery`")
    text = spelt_out(kb.program, text)
    rules = [rule for rule in rules_called(kb.program, text) if rule not in kb.program.moves]
    if rules and fold(text.strip("'\"")) not in kb.program.names:
        return Target(rules[0].condition, rules[0])
    if kb.names_attribute(text) and "?" not in text:
        attribute, key = kb.goal(text, False)
        parts = tuple(p.Var(f"_{i}") if v is UNKNOWN else p.Const(v) for i, v in enumerate(key))
        if UNKNOWN not in key and attribute.valued:
            return Target(p.HasValue(attribute, parts))
        if UNKNOWN in key and not attribute.on_demand and not attribute.asked:
            return Target(p.Atom(attribute, (*parts, p.Var("_value")) if attribute.valued else parts))
    query = kb.query_of(text)
    if query.term:
        raise Error(f"`{text}` is a value, and no condition", help=f"compare it, as in `why not {text} > 0`")
    return Target(query.condition)


def explain(
    session: Session,
    memory: WorkingMemory,
    target: Target,
    depth: int,
    seconds: float = SECONDS,
    start: Session | None = None,
) -> WhyNot:
    acting = bool(session.kb.program.action_rules)
    explainer = WhyNotExplainer(target.model_in(session, memory), session.agenda if acting else None, depth)
    holds = target.is_met(session, memory)
    root = explainer.finish([_root(explainer, target, holds)])
    if holds:
        note = _note("it has fired" if target.is_firing else "it does hold")
        return WhyNot("", supports=[note, root], kind="group", reason="holds")
    trials = Trials(start or session, target)
    if acting and target.is_met(trials.unchanged):
        note = _note("it needs only the rules on the agenda to fire")
        return WhyNot("", supports=[root, note], kind="group", reason="waiting")
    tree = WhyNot("", supports=[root], kind="group", reason=_reason(root))
    _add_remedies(tree, trials, seconds)
    return tree


def _note(text: str) -> Justification:
    return Justification(text, kind="note")


def _add_remedies(tree: WhyNot, trials: Trials, seconds: float) -> None:
    search = Search(trials, seconds)
    found = search.run()
    describer = Describer(trials, seconds)
    tree.changes, tree.complete = [describer.remedy(changes) for changes in found], search.complete
    if found:
        first, *others = (remedy.text for remedy in tree.changes)
        ways = [Justification(text, kind="change") for text in (first, *(f"or {text}" for text in others))]
        aim = "it would fire if" if trials.target.is_firing else "it would hold if"
        tree.supports.append(Justification(aim, supports=ways, kind="changes"))
        if not search.complete:
            tree.supports.append(_note("a smaller change may exist: there were too many to try them all"))
    elif trials.session.kb.inputs:
        cut = "" if search.complete else ", but there were too many to try them all"
        tree.supports.append(_note(f"no change of answers was found that would help{cut}"))


def _root(explainer: WhyNotExplainer, target: Target, holds: bool) -> Justification:
    rule, probe = target.rule, explainer.probe
    if type(rule) is p.ActionRule:
        return explainer.action_rule(rule, {})
    matches = probe.solutions(target.condition, {})
    bindings, strength = max(matches, key=lambda match: match[1], default=({}, -1))
    if type(rule) is p.Rule:
        node = Justification(rule.cite(), place=rule.span.place, state=state_of(strength), kind="rule")
        node.note = f"for {Printer(bindings, rule.condition).atom(rule.head, rule.cf < 0)}"
        node.supports = explainer.grounds(rule.condition, bindings)
        return node
    return explainer.explain(target.condition, bindings if holds else {})


def _reason(root: Justification) -> str:
    """That of the first conclusion that stops it."""
    node = root
    while not reason_in([node, *node.supports]) and node.supports and node.kind in ("test", "rule"):
        node = next((part for part in node.supports if part.state != "holds"), node.supports[0])
    found = reason_in([node]) or reason_in(node.supports)
    if found in (None, "failed", "unknown"):
        return (
            "unknown" if root.state == "unknown" else "failed" if root.state == "fails" else found or "failed"
        )
    return found
