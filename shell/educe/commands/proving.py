"""The `prove` command."""

from __future__ import annotations

import re
from pathlib import Path

from educe.commands.dialogue import Dialogue
from educe.commands.replies import Notice, Replies, Text
from educe.errors import Error
from educe.messages import replies as m
from educe.reasoners import logic
from educe.reasoners.logic.deadline import SECONDS

_OPTION = re.compile(r"(?<!\S)--(?:(method|seconds|answers)[=\s]\s*(\S+)|(steps)\b)")


def prove(dialogue: Dialogue, argument: str) -> Replies:
    """The options are those of `educe prove`. The session's answers count as premises."""
    settings = {name or flag: value for name, value, flag in _OPTION.findall(argument)}
    text = _OPTION.sub("", argument).strip()
    if re.fullmatch(r'"[^"]*"', text):
        text = text[1:-1]
    if not text:
        raise Error(m.NOTHING_TO_PROVE(), help=m.HOW_TO_PROVE())
    try:
        seconds = float(settings.get("seconds", SECONDS))
        answers = int(settings["answers"]) if "answers" in settings else None
    except ValueError:
        raise Error(m.PROVE_TAKES(), help=m.HOW_TO_PROVE()) from None
    method = settings.get("method", "auto").casefold()
    is_file = re.fullmatch(r"[^\s&|>]+\.(p|cnf)", text)
    try:
        if is_file:
            proof = logic.prove(Path(text), None, method, seconds, answers)
        else:
            proof = dialogue.session.prove(text, method, seconds, answers)
    except KeyboardInterrupt:
        yield Notice(m.SEARCH_STOPPED())
        return
    if "steps" in settings:
        yield Text("\n".join([*proof.normal_form.work(), ""]))
    if is_file:
        yield Text("\n".join(proof.status_lines()))
    yield Text(str(proof))
