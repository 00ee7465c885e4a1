"""Finds the statements that an author asks to see, and says why the agenda is in its order."""

from __future__ import annotations

from educe.engine.production.agenda import ranks
from educe.engine.production.matches import rule_of, time_of
from educe.errors import Error
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.messages import Message
from educe.messages import authoring as m
from educe.phrases import suggest
from educe.session.consultation import Consultation
from educe.session.naming import all_rules, rules_called
from educe.session.rulebase import Rulebase
from educe.syntax import nodes as s
from educe.types.values import fold

_MOST_FACTS = 20
_RULES = s.Rule | s.ActionRule | s.Move | s.Table | s.Requirement | s.Document


def _decides(rule: p.Labelled, attribute: Attribute) -> bool:
    if isinstance(rule, p.ActionRule):
        return any(action.attribute is attribute for action in rule.actions)
    return isinstance(rule, p.Rule) and rule.head.attribute is attribute


def _reads(rule: p.Labelled, attribute: Attribute) -> bool:
    return any(reference.attribute is attribute for reference in p.references(rule.condition))


def rules(rulebase: Rulebase, name: str) -> list[s.Statement]:
    """The written rules, or those that read, conclude or change a name."""
    program = rulebase.program
    if name:
        attribute = rulebase.attribute(name)
        requirements = (rule for each in program.requirements for rule in each.attribute.rules)
        orders = {
            r.order
            for r in (*all_rules(program), *requirements)
            if _decides(r, attribute) or _reads(r, attribute)
        }
    else:
        written = enumerate(program.statements)
        orders = {order for order, each in written if isinstance(each, _RULES)}
        orders -= {fact.order for attribute in program.attributes for fact in attribute.facts}
    return [program.statements[order] for order in sorted(orders)]


def statements(rulebase: Rulebase, name: str) -> list[s.Statement]:
    """The rule of this name, or the declarations of an attribute and the rules that decide it."""
    program = rulebase.program
    orders = {rule.order for rule in rules_called(program, name)}
    if attribute := program.names.get(fold(name.strip("'\""))):
        orders |= {rule.order for rule in all_rules(program) if _decides(rule, attribute)}
        orders |= {fact.order for fact in attribute.facts[:_MOST_FACTS]}
        orders |= {order for order, each in enumerate(program.statements) if _declares(each, attribute)}
    if not orders:
        known = [*(rule.label for rule in all_rules(program)), *(a.name for a in program.names.values())]
        raise Error(
            f"there is no rule or attribute called `{name}`", help=suggest(name, known), code="unknown-name"
        )
    return [program.statements[order] for order in sorted(orders)]


def _declares(statement: s.Statement, attribute: Attribute) -> bool:
    if attribute.provider and attribute.provider.span == statement.span:
        return True
    if isinstance(statement, s.AskEach):
        return statement.name.key == fold(attribute.name) or any(
            _declares(x, attribute) for x in statement.fields
        )
    subject: object = statement.subject if isinstance(statement, s.Declaration) else None
    if isinstance(statement, s.Relation | s.Fuzzy | s.Reasoner):
        subject = statement.name
    return isinstance(subject, s.Name | s.Call) and s.name_of(subject).key == fold(attribute.name)


def agenda_order(session: Consultation) -> Message:
    """What puts the first match on the agenda before the second."""
    waiting = session.agenda.waiting(2)
    if len(waiting) < 2:
        return m.NOTHING_ELSE_FIRES() if waiting else m.NOTHING_FIRES()
    (one, time), (other, other_time) = ((rule_of(match), time_of(match)) for match in waiting)
    strategy = session.rulebase.program.strategy
    if one.priority != other.priority:
        return m.BY_PRIORITY()
    if ranks(one, strategy)[0] == ranks(other, strategy)[0] and time != other_time:
        return m.BY_RECENCY()
    if one.tests > other.tests and "specificity" in strategy[: (*strategy, "order").index("order")]:
        return m.BY_SPECIFICITY()
    if one is not other:
        return m.BY_ORDER()
    return m.BY_NEWER_FACTS()
