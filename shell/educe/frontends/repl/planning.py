"""`plan` in the REPL, and how a search is shown there and on the command line."""

from __future__ import annotations

import sys
import time
from typing import TYPE_CHECKING, Any

import click

from educe.errors import Error
from educe.frontends import terminal
from educe.phrases import suggest
from educe.planning.methods import METHODS
from educe.planning.plans import Comparison, Plan
from educe.types.values import fold

if TYPE_CHECKING:
    from educe.frontends.repl.shell import Shell

_SWITCHES = ("compare", "trace", "tree")
_NUMBERS = ("depth", "restarts", "seed", "seconds", "megabytes")


class Progress:
    """Says nothing of a quick search. On a terminal it keeps to one line, which it wipes at the end."""

    def __init__(self) -> None:
        self.live = sys.stderr.isatty()
        self.interval = 0.25 if self.live else 5
        self.due = time.monotonic() + 2 * self.interval
        self.shown = False

    def __call__(self, expanded: int, waiting: int) -> None:
        if time.monotonic() > self.due:
            self.due, self.shown = time.monotonic() + self.interval, True
            line = f"searching: {expanded:,} nodes expanded, {waiting:,} waiting"
            click.echo(f"\r{line}\x1b[K" if self.live else line, err=True, nl=not self.live)

    def clear(self) -> None:
        if self.live and self.shown:
            click.echo("\r\x1b[K", err=True, nl=False)

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *error: object) -> None:
        self.clear()


def show(found: Plan | Comparison) -> None:
    for number, frame in enumerate(found.trace or () if isinstance(found, Plan) else (), 1):
        terminal.tell("\n".join(frame.lines(number)))
    terminal.say(str(found))


def plan(shell: Shell, argument: str) -> None:
    """`plan [NAME] [SEARCH] [compare] [trace] [tree] [depth N]`, in any order."""
    plans = shell.kb.program.plans
    name, method, settings = None, "astar", dict[str, Any]()
    words = iter(argument.replace("=", " ").rstrip(".").split())
    for word in words:
        key = fold(word.removeprefix("--")).replace("a*", "astar")
        if key in plans and name is None:
            name = key
        elif key in METHODS:
            method = key
        elif key in _SWITCHES:
            settings[key] = True
        elif key in _NUMBERS:
            number = next(words, "")
            if not number.isdecimal() or len(number) > 18:
                raise Error(f"`{key}` takes a whole number", help=f"write it like `{key} 10`")
            settings[key] = int(number)
        elif plans and word not in ("--search", "--plan"):
            names = [known.name for known in plans.values()]
            raise Error(
                f"`{word}` is neither a plan nor a search",
                help=suggest(word, [*names, *METHODS, *_SWITCHES, *_NUMBERS])
                or f"write {', '.join([*names, *METHODS, *_SWITCHES])}, or {', '.join(_NUMBERS)} with a number",
            )
    planner = shell.session.planner(name)
    with Progress() as progress:
        if settings.pop("compare", False):
            found: Plan | Comparison = planner.compare(progress=progress, **settings)
        else:
            found = planner.search(method, progress=progress, **settings)
    show(found)
