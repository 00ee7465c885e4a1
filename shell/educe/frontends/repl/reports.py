"""Reports that the REPL and the command line print alike."""

from __future__ import annotations

from collections.abc import Sequence

from educe.errors import Error
from educe.frontends import terminal

_MOST_SHOWN = 100


def say_faults(name: str, faults: Sequence[Error]) -> None:
    for fault in faults[:_MOST_SHOWN]:
        heading, *rest = str(fault).split("\n")
        terminal.say(heading, fg="yellow")
        terminal.say("\n".join([*rest, ""]))
    found = f"{name}: {len(faults) or 'no'} {'fault' if len(faults) == 1 else 'faults'} found"
    terminal.say(f"{found}; `educe check --json` lists them all" if len(faults) > _MOST_SHOWN else found)
