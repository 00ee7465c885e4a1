"""Writing to a terminal: results to standard output, messages to standard error, colour where it is wanted."""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING, Any

import click

from educe.errors import Error, printable
from educe.messages import Words

if TYPE_CHECKING:
    from educe.authoring.testing import TestResult
    from educe.explain.tree import Justification
    from educe.session.queries import Answers

_STATES = {"holds": "green", "fails": "red", "unknown": "yellow"}
_KINDS = {"rule": "cyan", "conflict": "red", "fault": "red", "waiting": "yellow", "missing": "yellow"}


def styled(text: str, **style: Any) -> str:
    text = printable(text)
    return text if os.environ.get("NO_COLOR") or not text else click.style(text, **style)


def width() -> int:
    """For drawings: the terminal's, but no more than is easy to take in."""
    from shutil import get_terminal_size

    return min(get_terminal_size().columns, 100)


def say(text: str = "", **style: Any) -> None:
    click.echo(styled(text, **style) if style else printable(text))


def tell(text: Words) -> None:
    """A message, which is no part of the result."""
    click.echo(styled(str(text), dim=True), err=True)


def say_json(content: Any) -> None:
    click.echo(json.dumps(content, indent=2))  # ASCII, so that no text in it can drive the terminal


def say_error(error: Error) -> None:
    for line in str(error).split("\n"):
        colour = (
            "cyan"
            if line.startswith("help:")
            else "red"
            if line.strip(" |^") == "" or "error: " in line
            else None
        )
        colour = "yellow" if "warning: " in line else colour
        click.echo(styled(line, fg=colour) if colour else line, err=True)


def say_tree(tree: Justification) -> None:
    for branch, node, because in tree.lines():
        colour = _STATES.get(node.state or "") or _KINDS.get(node.kind)
        if because or node.kind == "folded":
            line = styled(node.line(because), dim=True, italic=because)
        else:
            text = node.line(False)
            cut = len(text) - len(printable(f": {node.note}")) if node.note else len(text)
            line = styled(text[:cut], fg=colour, bold=not branch) + text[cut:]
        click.echo(styled(branch, dim=True) + line)


def say_answers(answers: Answers) -> None:
    from educe.explain.wording import certainty
    from educe.types.domains import from_python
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


def say_tests(results: list[TestResult]) -> None:
    for result in results:
        click.echo(
            f"{styled('ok  ', fg='green') if result.passed else styled('FAIL', fg='red')} {printable(result.name)}"
        )
        for failure in result.failures:
            say("\n".join(f"     {line}" for line in str(failure).split("\n")))
    passed = sum(result.passed for result in results)
    say(f"{passed} passed, {len(results) - passed} failed")
