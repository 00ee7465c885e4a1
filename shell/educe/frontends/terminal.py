"""Writing to a terminal: results to standard output, messages to standard error, colour where it is wanted."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from educe.errors import Error, LoadError, printable
from educe.messages import Words
from educe.messages import replies as m

if TYPE_CHECKING:
    from educe.authoring.testing import TestResult
    from educe.explain.tree import Justification
    from educe.planning.plans import Comparison, Plan
    from educe.session.queries import Answers

_MOST_FAULTS = 100
_STATES = {"holds": "green", "fails": "red", "unknown": "yellow"}
_KINDS = {"rule": "cyan", "conflict": "red", "fault": "red", "waiting": "yellow", "missing": "yellow"}


def styled(text: str, **style: Any) -> str:
    text = printable(text)
    return text if os.environ.get("NO_COLOR") or not text else click.style(text, **style)


def width() -> int:
    """For drawings: the terminal's, but no more than is easy to take in."""
    from shutil import get_terminal_size

    return min(get_terminal_size().columns, 100)


def say(words: Words = "", **style: Any) -> None:
    text = str(words)
    click.echo(styled(text, **style) if style else printable(text))


def tell(text: Words) -> None:
    """A message, which is no part of the result."""
    click.echo(styled(str(text), dim=True), err=True)


def say_json(content: Any) -> None:
    from educe.types.exact_json import dumps

    click.echo(dumps(content))


def say_error(error: Error) -> None:
    colours = {}
    for fault in error.errors[:_MOST_FAULTS] if isinstance(error, LoadError) else [error]:
        lines = str(fault).split("\n")
        if fault.help:
            colours[lines[-1 - fault.help.count("\n")]] = "cyan"
        colours[lines[0]] = "yellow" if fault.severity == "warning" else "red"
    for line in str(error).split("\n"):
        colour = colours.get(line) if line.strip(" |^") else "red"  # the carets under an excerpt
        click.echo(styled(line, fg=colour) if colour else line, err=True)


def say_tree(tree: Justification) -> None:
    for branch, node, because in tree.lines():
        colour = _STATES.get(node.state or "") or _KINDS.get(node.kind)
        if because or node.kind == "folded":
            line = styled(node.line(because), dim=True, italic=because)
        else:
            text, note = node.line(False), node.note
            cut = len(text) - len(printable(f": {note}")) if note else len(text)
            line = styled(text[:cut], fg=colour, bold=not branch) + text[cut:]
        click.echo(styled(branch, dim=True) + line)


def say_answers(answers: Answers) -> None:
    from educe.explain.values import certainty
    from educe.types.host import from_python
    from educe.types.values import show, sort_key, spell

    if answers.is_expression:
        fault = f" ({answers.fault})" if answers.fault else ""
        return say(show(from_python(answers.value, {})) + fault)
    for answer in sorted(
        answers, key=lambda answer: (-answer.cf, [*map(sort_key, answer.bindings.values())])
    ):
        pairs = ", ".join(
            f"?{name} = {spell(from_python(value, {}))}" for name, value in answer.bindings.items()
        )
        say((pairs or "yes") + ("" if answer.cf == 1 else f", {certainty(answer.cf)}"))
    return None if answers else say(answers.status)


def say_tests(results: Sequence[TestResult]) -> None:
    for result in results:
        click.echo(
            f"{styled('ok  ', fg='green') if result.passed else styled('FAIL', fg='red')} {printable(result.name)}"
        )
        for failure in result.failures:
            say("\n".join(f"     {line}" for line in str(failure).split("\n")))
    passed = sum(result.passed for result in results)
    say(m.TESTS_PASSED(passed=passed, failed=len(results) - passed))


def say_faults(name: Words, faults: Sequence[Error]) -> None:
    for fault in faults[:_MOST_FAULTS]:
        heading, *rest = str(fault).split("\n")
        say(heading, fg="yellow")
        say("\n".join([*rest, ""]))
    found = m.FAULTS(name=name, count=len(faults)) if faults else m.NO_FAULTS(name=name)
    say(m.SEE_ALL_FAULTS(found=found) if len(faults) > _MOST_FAULTS else found)


def say_search(found: Plan | Comparison) -> None:
    from educe.planning.plans import Plan

    for number, frame in enumerate(found.trace or () if isinstance(found, Plan) else (), 1):
        tell("\n".join(frame.lines(number)))
    say(str(found))


class Progress:
    """Reports on a search within a `with`, unless it is quick. On a terminal it keeps to one line, and wipes that."""

    def __init__(self) -> None:
        self.live = sys.stderr.isatty()
        self.interval = 0.25 if self.live else 5
        self.due = 0.0
        self.shown = False

    def __call__(self, expanded: int, waiting: int) -> None:
        if time.monotonic() > self.due:
            self.due, self.shown = time.monotonic() + self.interval, True
            line = m.SEARCHING(expanded=expanded, waiting=waiting)
            click.echo(f"\r{line}\x1b[K" if self.live else line, err=True, nl=not self.live)

    def clear(self) -> None:
        if self.live and self.shown:
            click.echo("\r\x1b[K", err=True, nl=False)
        self.shown = False

    def __enter__(self) -> Progress:
        self.due = time.monotonic() + 2 * self.interval
        return self

    def __exit__(self, *error: object) -> None:
        self.clear()
