"""Commands for the author of a knowledge base."""

from __future__ import annotations

import os
from itertools import takewhile
from operator import eq

from educe.api import KnowledgeBase
from educe.authoring import listing, retracting
from educe.commands.dialogue import Dialogue
from educe.commands.replies import (
    Faults,
    Notice,
    QueryAnswers,
    Ranking,
    Refusal,
    Replies,
    Table,
    TestResults,
    Text,
)
from educe.errors import Error
from educe.explain.chaining_backward import backward_steps
from educe.explain.chaining_forward import forward_cycles
from educe.messages import COMMAS
from educe.messages import replies as m
from educe.session.consultation import Consultation
from educe.session.listing import fact_lines
from educe.session.locating import bundled
from educe.session.rulebase import Rulebase
from educe.session.saving.restore import carry_on, reanswer

_MOST_LISTED = 50


def _loaded(rulebase: Rulebase) -> Notice:
    rules = len({rule.order for rule in [*rulebase.program.rules, *rulebase.program.action_rules]})
    return Notice(
        m.LOADED(
            title=str(rulebase.title or rulebase.path),
            rules=m.RULES(count=rules) if rules else m.NO_RULES(),
            questions=m.QUESTIONS(count=len(rulebase.inputs)) if rulebase.inputs else m.NO_QUESTIONS(),
        )
    )


def load(dialogue: Dialogue, name: str) -> Replies:
    if not name:
        raise Error(m.LOAD_NEEDS(), help=m.OR_ONE_OF(names=COMMAS(bundled())))
    rulebase = dialogue.rulebase.open(os.path.expanduser(name.strip("\"'")))
    yield from dialogue.adopt(Consultation(rulebase))
    dialogue.consulting = False
    yield _loaded(rulebase)
    yield from dialogue.recovery.offer(rulebase)


def reload(dialogue: Dialogue, _: str) -> Replies:
    if dialogue.rulebase.path is None:
        raise Error(m.NO_FILE_LOADED(), help=m.TRY_LOAD())
    typed = dialogue.typed_statements
    try:
        revised = reanswer(
            dialogue.consultation, dialogue.rulebase.open(dialogue.rulebase.path), dialogue.on_print
        )
    except Error as error:
        yield Refusal(error)
        yield Notice(m.NOT_RELOADED())
        return
    yield from dialogue.adopt(revised)
    if typed:
        yield Notice(m.DROPPED_STATEMENTS())
    dialogue.consulting |= bool(dialogue.consultation.answers)
    yield _loaded(dialogue.rulebase)


def query(dialogue: Dialogue, text: str) -> Replies:
    if not text:
        raise Error(m.QUERY_NEEDS(), help=m.WRITE_LIKE(example="? parent(tom, ?x)"))
    yield QueryAnswers(dialogue.consultation.query(text))


def facts(dialogue: Dialogue, name: str) -> Replies:
    rulebase = dialogue.rulebase
    attributes = [rulebase.attribute(name)] if name else rulebase.program.names.values()
    most = 20 * _MOST_LISTED if name else _MOST_LISTED
    lines = list(fact_lines(dialogue.consultation.memory, attributes, most))
    yield Text("\n".join(lines) or m.NOTHING_KNOWN())


def rules(dialogue: Dialogue, name: str) -> Replies:
    rows = [
        (rule.span.place, " ".join(rule.span.text.split())) for rule in listing.rules(dialogue.rulebase, name)
    ]
    yield Table(rows, "rules") if rows else Text(m.NO_RULES())


def show(dialogue: Dialogue, name: str) -> Replies:
    if not name:
        raise Error(m.SHOW_NEEDS(), help=m.SEE_RULES_AND_FACTS())
    for statement in listing.statements(dialogue.rulebase, name):
        yield Text(f"# {statement.span.place}", "comment")
        yield Text(statement.span.text)


def retract(dialogue: Dialogue, text: str) -> Replies:
    if not text:
        raise Error(m.RETRACT_NEEDS())
    try:
        smaller = retracting.without(dialogue.rulebase, text)
    except Error:  # the file cannot do without the statement, but the session can do without its fact
        if not retracting.retract(dialogue.consultation, text):
            raise
    else:
        if smaller:
            yield from dialogue.adopt(carry_on(dialogue.consultation, smaller, dialogue.on_print))
        elif not retracting.retract(dialogue.consultation, text):
            raise Error(m.NOTHING_TO_RETRACT(text=text), help=m.SEE_HOW())
    dialogue.question = None
    yield Notice(m.RETRACTED())


def agenda(dialogue: Dialogue, _: str) -> Replies:
    waiting = dialogue.consultation.waiting(_MOST_LISTED + 1)
    items = [
        m.WITH_PRIORITY(firing=str(firing), priority=firing.priority) if firing.priority else str(firing)
        for firing in waiting[:_MOST_LISTED]
    ]
    yield Ranking(items, complete=len(waiting) <= _MOST_LISTED)
    yield Text(listing.agenda_order(dialogue.consultation))


def step(dialogue: Dialogue, text: str) -> Replies:
    """Fire action rules. In a file without any, or if a direction is named, show the chaining."""
    words = text.casefold().split()
    chain = words.pop(0) if words[:1] in (["forward"], ["backward"]) else None
    count = " ".join(words) or "1"
    if not count.isdecimal() or len(count) > 9:
        raise Error(m.STEP_TAKES())
    dialogue.consulting, dialogue.question = False, None  # or the consultation would fire the rest
    program = dialogue.rulebase.program
    if chain or program.rules and not program.action_rules:
        yield from _chain(dialogue, chain or "forward", int(count))
        return
    for _ in range(int(count)):
        waiting = dialogue.consultation.waiting(1)
        yield Text(m.FIRING(firing=str(waiting[0])) if waiting else m.NOTHING_CAN_FIRE())
        if not dialogue.consultation.step():
            return


def _chain(dialogue: Dialogue, chain: str, count: int) -> Replies:
    """The next steps. It goes back to where the chaining now differs, and begins again after its end."""
    consultation = dialogue.consultation
    memory = consultation.memory_for((), "forward")
    steps = list(forward_cycles(memory) if chain == "forward" else backward_steps(memory, consultation.goals))
    texts = [list(map(str, lines)) for lines in steps]
    start = len(list(takewhile(bool, map(eq, texts, dialogue.stepped)))) % len(steps)
    dialogue.stepped = texts[: start + count]
    yield from (Text(line) for lines in steps[start : start + count] for line in lines)


def run(dialogue: Dialogue, _: str) -> Replies:
    dialogue.question = None
    fired = dialogue.consultation.run()
    yield from dialogue.new_trace()
    yield Text(m.RULES_FIRED(count=fired) if fired else m.NO_RULES_FIRED())


def trace(dialogue: Dialogue, switch: str) -> Replies:
    on = {"on": True, "off": False, "": dialogue.traced is None}.get(switch.casefold())
    if on is None:
        raise Error(m.TRACE_TAKES())
    dialogue.traced = set() if on else None
    yield Notice(m.TRACE_ON() if on else m.TRACE_OFF())
    yield from dialogue.new_trace()


def test(dialogue: Dialogue, option: str) -> Replies:
    from educe.authoring.coverage import Coverage
    from educe.authoring.testing import run_tests

    if option.lstrip("-") not in ("", "coverage"):
        raise Error(m.TEST_TAKES(), help=m.HOW_TO_WRITE_A_TEST())
    coverage = Coverage(dialogue.rulebase) if option else None
    yield TestResults(run_tests(dialogue.rulebase, coverage))
    if coverage:
        yield Text(str(coverage))


def check(dialogue: Dialogue, _: str) -> Replies:
    yield Faults(
        dialogue.rulebase.path.name if dialogue.rulebase.path else m.THE_KNOWLEDGE_BASE(),
        KnowledgeBase(dialogue.rulebase).check(),
    )
