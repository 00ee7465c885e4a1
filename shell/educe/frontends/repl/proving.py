"""The `prove` command."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

from educe.errors import Error
from educe.frontends import terminal
from educe.reasoners import logic
from educe.reasoners.logic.deadline import SECONDS

if TYPE_CHECKING:
    from educe.frontends.repl.shell import Shell

_OPTION = re.compile(r"(?<!\S)--(?:(method|seconds|answers)[=\s]\s*(\S+)|(steps)\b)")
_USAGE = "write `prove p -> q, p |- q`, with `--method wang`, `--seconds 30` or `--steps` if you like"


def prove(shell: Shell, argument: str) -> None:
    """The options are those of `educe prove`. The session's answers count as premises."""
    settings = {name or flag: value for name, value, flag in _OPTION.findall(argument)}
    text = _OPTION.sub("", argument).strip()
    if re.fullmatch(r'"[^"]*"', text):
        text = text[1:-1]
    if not text:
        raise Error("there is nothing to prove", help=_USAGE)
    try:
        seconds = float(settings.get("seconds", SECONDS))
        answers = int(settings["answers"]) if "answers" in settings else None
    except ValueError:
        raise Error("`--seconds` and `--answers` each take a number", help=_USAGE) from None
    method = settings.get("method", "auto").casefold()
    is_file = re.fullmatch(r"[^\s&|>]+\.(p|cnf)", text)
    try:
        proof = logic.prove(
            Path(text) if is_file else text, None if is_file else shell.session, method, seconds, answers
        )
    except KeyboardInterrupt:
        return terminal.tell("The search was stopped.")
    if "steps" in settings:
        terminal.say("\n".join([*proof.normal_form.work(), ""]))
    if is_file:
        terminal.say("\n".join(proof.status_lines()))
    return terminal.say(str(proof))
