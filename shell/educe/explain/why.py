"""`why`: the rule that a question serves, what it knows already, and so on up to the goal."""

from __future__ import annotations

from educe.engine.memory import WorkingMemory
from educe.engine.probe import instantiate
from educe.engine.questions.needs import Need
from educe.explain.how import How
from educe.explain.tree import Justification
from educe.explain.wording import certainty, gloss, reason_of
from educe.ir import program as p
from educe.ir.printer import Printer, is_lifted
from educe.types.values import UNKNOWN


def chain(need: Need) -> list[Need]:
    """The need, what it is needed for, and so on. The last is a goal, or is wanted by an action rule."""
    needs = [need]
    while needs[-1].parent:
        needs.append(needs[-1].parent)
    return needs


def why(memory: WorkingMemory, need: Need) -> Justification:
    """One level."""
    subject, rule = need.attribute.instance(need.key), need.rule
    if rule is None:
        return Justification(
            f"{subject}{gloss(need.attribute, UNKNOWN, need.key)} is a goal of this consultation", kind="goal"
        )
    if isinstance(rule, p.Provider):
        output = need.parent.attribute.name if need.parent else rule.outputs[0].name
        claim = f"{subject} is an input of {rule.name} ({rule.span.place}), which works out {output}"
        return Justification(claim, need.reason or "", kind="reasoner", place=rule.span.place)
    how, show = How(memory, depth=0), Printer(need.bindings, rule.condition)
    aim = _concluding(rule, need, show) if isinstance(rule, p.Rule) else _acting(rule)
    node = Justification(f"{subject} is needed by {rule.cite()}, to {aim}", need.reason or "", kind="rule")
    node.place, node.because = rule.span.place, reason_of(rule, how.probe, need.bindings)
    parts = [part for part in p.conjuncts(rule.condition) if not is_lifted(part)]
    node.supports = [how.explain(part, need.bindings, show) for part in parts]
    how.finish([node])
    for part, support in zip(parts, node.supports, strict=True):
        if support.state == "unknown":
            sought = any(reference.attribute is need.attribute for reference in p.references(part))
            support.note, support.supports = "being sought now" if sought else "still to find out", []
    return node


def _concluding(rule: p.Rule, need: Need, show: Printer) -> str:
    attribute, parts = rule.head.attribute, rule.head.parts
    if attribute.score:
        return f"add {show(parts[-1])} to {show.subject(attribute, parts)}"
    aim = f"conclude {show.atom(rule.head, rule.cf < 0)}"
    if rule.cf > 0:
        key = tuple(instantiate(part, need.bindings) for part in parts[: attribute.arity])
        aim += gloss(attribute, instantiate(parts[-1], {}) if attribute.valued else UNKNOWN, key)
    return aim if rule.strict else f"{aim}, {certainty(abs(rule.cf))}"


def _acting(rule: p.Labelled) -> str:
    actions = rule.actions if isinstance(rule, p.ActionRule) else ()
    return ", ".join(
        dict.fromkeys(f"{a.verb} {a.attribute.name}" if a.attribute else a.verb for a in actions)
    )
