"""Looking a knowledge base and a session over: their facts, rules and agenda."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, repeat

from educe.engine.memory import WorkingMemory
from educe.engine.production.agenda import ranks
from educe.engine.production.matches import rule_of
from educe.engine.table import Table
from educe.errors import Error
from educe.explain.numbers import number
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.messages import Message
from educe.messages import authoring as m
from educe.phrases import suggest
from educe.session.knowledge import KnowledgeBase
from educe.session.naming import all_rules, rules_called
from educe.session.result import Result, instances
from educe.session.session import Session
from educe.syntax import nodes as s
from educe.types.values import NO, UNKNOWN, YES, fold

_MOST_FACTS = 20


def facts(session: Session | Result, name: str, most: int) -> Iterator[str]:
    """What is believed, as it would be written. Names that only run on demand have nothing to list."""
    names = [session.kb.attribute(name)] if name else session.kb.program.names.values()
    for attribute in (attribute for attribute in names if not attribute.on_demand):
        try:
            lines, total = _first_facts(session.memory, attribute, most)
        except Error as error:
            lines, total = [f"# {attribute.name}: {error.message}"], 0
        yield from lines
        if total > most:
            yield f"# {m.FACTS_IN_ALL(total=total, name=attribute.name)}"


def _first_facts(memory: WorkingMemory, attribute: Attribute, most: int) -> tuple[list[str], int]:
    """The first facts, and how many there are. Of a plain table, which may be huge, only those rows are read."""
    memory.ensure([attribute])
    table = memory.contents(attribute)
    if type(table) is Table and table.crisp and not (table.beliefs or table.copies or attribute.valued):
        return [attribute.proposition(row, YES) for row in islice(table.rows, most)], len(table.rows)
    lines = list(_facts(memory, attribute))
    return lines[:most], len(lines)


def _facts(memory: WorkingMemory, attribute: Attribute) -> Iterator[str]:
    contents = memory.contents(attribute)
    stated_rows = contents.rows if isinstance(contents, Table) and not attribute.derived else {}
    for key, belief in instances(memory, p.Goal(attribute, (UNKNOWN,) * attribute.arity)):
        if UNKNOWN in key and key in stated_rows:  # a row with an empty field
            yield from repeat(attribute.instance(key), contents.copies.get(key, 1))
        for value, cf in belief.believed:
            denied = value is NO and not attribute.valued
            if belief.evidence or not denied:
                text = attribute.proposition(key, YES if denied else value, denied)
                times = contents.copies.get(attribute.row(key, value), 1)
                yield from repeat(text if cf == 1 else f"{text} cf {number(cf)}", times)


def _decides(rule: p.Labelled, attribute: Attribute) -> bool:
    if isinstance(rule, p.ActionRule):
        return any(action.attribute is attribute for action in rule.actions)
    return isinstance(rule, p.Rule) and rule.head.attribute is attribute


def _reads(rule: p.Labelled, attribute: Attribute) -> bool:
    return any(reference.attribute is attribute for reference in p.references(rule.condition))


def rules(kb: KnowledgeBase, name: str) -> list[s.Statement]:
    """The written rules, or those that read, conclude or change a name."""
    program = kb.program
    if name:
        attribute = kb.attribute(name)
        orders = {r.order for r in all_rules(program) if _decides(r, attribute) or _reads(r, attribute)}
    else:
        written = enumerate(program.statements)
        orders = {order for order, each in written if isinstance(each, s.Rule | s.ActionRule | s.Move)}
        orders -= {fact.order for attribute in program.attributes for fact in attribute.facts}
    return [program.statements[order] for order in sorted(orders)]


def statements(kb: KnowledgeBase, name: str) -> list[s.Statement]:
    """The rule of this name, or the declarations of an attribute and the rules that decide it."""
    program = kb.program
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
    subject: object = statement.subject if isinstance(statement, s.Declaration) else None
    if isinstance(statement, s.Relation | s.Fuzzy | s.Reasoner):
        subject = statement.name
    return isinstance(subject, s.Name | s.Call) and s.name_of(subject).key == fold(attribute.name)


def why_first(session: Session) -> str:
    return str(agenda_order(session))


def agenda_order(session: Session) -> Message:
    """What puts the first match on the agenda before the second."""
    waiting = session.agenda.waiting(2)
    if len(waiting) < 2:
        return m.NOTHING_ELSE_FIRES() if waiting else m.NOTHING_FIRES()
    (one, time), (other, other_time) = ((rule_of(match), match[1]) for match in waiting)
    strategy = session.kb.program.strategy
    if one.priority != other.priority:
        return m.BY_PRIORITY()
    if ranks(one, strategy)[0] == ranks(other, strategy)[0] and time != other_time:
        return m.BY_RECENCY()
    if one.tests > other.tests and "specificity" in strategy[: (*strategy, "order").index("order")]:
        return m.BY_SPECIFICITY()
    if one is not other:
        return m.BY_ORDER()
    return m.BY_NEWER_FACTS()
