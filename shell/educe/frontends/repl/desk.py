"""Commands for the author of a knowledge base."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from educe.authoring import listing, retracting
from educe.errors import Error
from educe.frontends import terminal
from educe.frontends.repl.reports import say_faults
from educe.phrases import plural
from educe.session import knowledge
from educe.session.locating import bundled
from educe.session.saving.rebuilding import carry_on, reanswer

if TYPE_CHECKING:
    from educe.frontends.repl.shell import Shell

_MOST_LISTED = 50


def _loaded(kb: knowledge.KnowledgeBase) -> None:
    rules = len({rule.order for rule in [*kb.program.rules, *kb.program.action_rules]})
    terminal.tell(f"{kb.title or kb.path}: {plural(rules, 'rule')}, {plural(len(kb.inputs), 'question')}")


def load(shell: Shell, name: str) -> None:
    if not name:
        raise Error("`load` needs a file", help=f"or one of {', '.join(bundled())}")
    kb = shell.kb.open(os.path.expanduser(name.strip("\"'")))
    shell.adopt(kb.session())
    shell.consulting = False
    _loaded(kb)
    shell.recovery.offer(kb)


def reload(shell: Shell, _: str) -> None:
    if shell.kb.path is None:
        raise Error("no file is loaded", help="try `load car`")
    typed = shell.typed_statements
    try:
        revised = reanswer(shell.session, shell.kb.open(shell.kb.path), terminal.say)
    except Error as error:
        terminal.say_error(error)
        return terminal.tell("The knowledge base and your answers are as they were.")
    shell.adopt(revised)
    if typed:
        terminal.tell("dropped the statements that were typed in")
    shell.consulting |= bool(shell.session.answers)
    return _loaded(shell.kb)


def query(shell: Shell, text: str) -> None:
    if not text:
        raise Error("`query` needs a condition", help="write it like `? parent(tom, ?x)`")
    terminal.say_answers(shell.session.query(text))


def facts(shell: Shell, name: str) -> None:
    lines = list(listing.facts(shell.session, name, 20 * _MOST_LISTED if name else _MOST_LISTED))
    terminal.say("\n".join(lines) or "nothing is known yet")


def rules(shell: Shell, name: str) -> None:
    found = listing.rules(shell.kb, name)
    terminal.say(
        "\n".join(f"{rule.span.place:<16} {' '.join(rule.span.text.split())}" for rule in found) or "no rules"
    )


def show(shell: Shell, name: str) -> None:
    if not name:
        raise Error("`show` needs the name of a rule or an attribute", help="`rules` and `facts` list them")
    for statement in listing.statements(shell.kb, name):
        terminal.say(f"# {statement.span.place}", dim=True)
        terminal.say(statement.span.text)


def retract(shell: Shell, text: str) -> None:
    if not text:
        raise Error("`retract` needs a fact, the name of an answer, or the name of a rule")
    try:
        smaller = retracting.without(shell.kb, text)
    except Error:  # the file cannot do without the statement, but the session can do without its fact
        if not retracting.retract(shell.session, text):
            raise
    else:
        if smaller:
            shell.adopt(carry_on(shell.session, smaller, terminal.say))
        elif not retracting.retract(shell.session, text):
            raise Error(
                f"`{text}` is no stated fact, answer or rule",
                help="`how` shows where a conclusion comes from",
            )
    shell.question = None
    terminal.tell("retracted")


def agenda(shell: Shell, _: str) -> None:
    waiting = shell.session.waiting(_MOST_LISTED + 1)
    for number, firing in enumerate(waiting[:_MOST_LISTED], 1):
        terminal.say(
            f"{number:>3}. {firing}" + (f"  [priority {firing.priority:g}]" if firing.priority else "")
        )
    if len(waiting) > _MOST_LISTED:
        terminal.say("     … and more")
    terminal.say(listing.why_first(shell.session))


def step(shell: Shell, count: str) -> None:
    if not (count or "1").isdecimal() or len(count) > 9:
        raise Error("`step` takes a number of firings")
    shell.consulting, shell.question = False, None  # or the consultation would fire the rest
    for _ in range(int(count or 1)):
        waiting = shell.session.waiting(1)
        terminal.say(f"firing {waiting[0]}" if waiting else "nothing can fire")
        if not shell.session.step():
            return


def run(shell: Shell, _: str) -> None:
    shell.question = None
    fired = shell.session.run()
    shell.show_trace()
    terminal.say(f"{plural(fired, 'rule')} fired")


def trace(shell: Shell, switch: str) -> None:
    on = {"on": True, "off": False, "": shell.traced is None}.get(switch.casefold())
    if on is None:
        raise Error("`trace` takes on or off")
    shell.traced = set() if on else None
    terminal.tell(f"trace is {'on' if on else 'off'}")
    shell.show_trace()


def test(shell: Shell, option: str) -> None:
    from educe.authoring.coverage import Coverage
    from educe.authoring.testing import run_tests

    if option.lstrip("-") not in ("", "coverage"):
        raise Error("`test` takes only `coverage`", help='a test is written `test "name": given … expect ….`')
    coverage = Coverage(shell.kb) if option else None
    terminal.say_tests(run_tests(shell.kb, coverage))
    if coverage:
        terminal.say(str(coverage))


def check(shell: Shell, _: str) -> None:
    say_faults(shell.kb.path.name if shell.kb.path else "the knowledge base", shell.kb.check())
