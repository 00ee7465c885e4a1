"""`why`: the rule that a question serves, what it knows already, and so on up to the goal."""

from __future__ import annotations

from educe.engine.memory import WorkingMemory
from educe.engine.probe import instantiate
from educe.engine.questions.needs import Need
from educe.explain.citations import cite
from educe.explain.how import How
from educe.explain.templates import reason_of
from educe.explain.tree import Justification
from educe.explain.values import certainty, glossed, title
from educe.ir import program as p
from educe.ir.printer import Printer, is_lifted
from educe.messages import COMMAS, Message
from educe.messages import reasons as m
from educe.types.values import UNKNOWN


def chain(need: Need) -> list[Need]:
    """The need, what it is needed for, and so on. The last is a goal, or is wanted by an action rule."""
    needs = [need]
    while needs[-1].parent:
        needs.append(needs[-1].parent)
    return needs


def why(memory: WorkingMemory, need: Need) -> Justification:
    """One link of the chain: the rule or the reasoner that has this need."""
    subject, rule = need.attribute.instance(need.key), need.rule
    if rule is None:
        return Justification(m.IS_A_GOAL(subject=title(need.attribute, need.key)), kind="goal")
    if isinstance(rule, p.Provider):
        output = need.parent.attribute.name if need.parent else rule.outputs[0].name
        claim = m.IS_AN_INPUT(subject=subject, reasoner=rule.name, place=rule.span.place, output=output)
        return Justification(claim, need.reason or "", kind="reasoner", place=rule.span.place)
    how, show = How(memory, depth=0), Printer(need.bindings, rule.condition)
    claim = _to_conclude(subject, rule, need, show) if isinstance(rule, p.Rule) else _to_act(subject, rule)
    node = Justification(claim, need.reason or "", kind="rule")
    node.place, node.because = rule.span.place, reason_of(rule, how.probe, need.bindings)
    parts = [part for part in p.conjuncts(rule.condition) if not is_lifted(part)]
    node.supports = [how.explain(part, need.bindings, show) for part in parts]
    how.finish([node])
    for part, support in zip(parts, node.supports, strict=True):
        if support.state == "unknown":
            sought = any(reference.attribute is need.attribute for reference in p.references(part))
            support.note, support.supports = m.BEING_SOUGHT() if sought else m.STILL_TO_FIND(), []
    return node


def _to_conclude(subject: str, rule: p.Rule, need: Need, show: Printer) -> Message:
    attribute, parts = rule.head.attribute, rule.head.parts
    if attribute.score:
        score = show.subject(attribute, parts)
        return m.NEEDED_TO_ADD(subject=subject, rule=cite(rule), points=show(parts[-1]), score=score)
    aim = m.AS_WRITTEN(text=show.atom(rule.head, rule.cf < 0))
    if rule.cf > 0:
        key = tuple(instantiate(part, need.bindings) for part in parts[: attribute.arity])
        aim = glossed(aim, attribute, instantiate(parts[-1], {}) if attribute.valued else UNKNOWN, key)
    if not rule.strict:
        aim = m.WITH_CERTAINTY(text=aim, certainty=certainty(abs(rule.cf)))
    return m.NEEDED_TO_CONCLUDE(subject=subject, rule=cite(rule), conclusion=aim)


def _to_act(subject: str, rule: p.Labelled) -> Message:
    actions = rule.actions if isinstance(rule, p.ActionRule) else ()
    verbs = dict.fromkeys(f"{a.verb} {a.attribute.name}" if a.attribute else a.verb for a in actions)
    return m.NEEDED_TO_ACT(subject=subject, rule=cite(rule), actions=COMMAS(verbs))
