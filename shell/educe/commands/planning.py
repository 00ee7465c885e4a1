"""The `plan` command."""

from __future__ import annotations

from typing import Any

from educe.commands.dialogue import Dialogue
from educe.commands.replies import Replies, SearchResult
from educe.errors import Error
from educe.messages import COMMAS
from educe.messages import replies as m
from educe.phrases import suggestion
from educe.planning.methods import METHODS
from educe.types.values import fold

_SWITCHES = ("compare", "trace", "tree")
_NUMBERS = ("depth", "restarts", "seed", "seconds", "megabytes")


def plan(dialogue: Dialogue, argument: str) -> Replies:
    """`plan [NAME] [SEARCH] [compare] [trace] [tree] [depth N]`, in any order."""
    plans = dialogue.rulebase.program.plans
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
                raise Error(m.TAKES_WHOLE_NUMBER(option=key), help=m.WRITE_LIKE(example=f"{key} 10"))
            settings[key] = int(number)
        elif plans and word not in ("--search", "--plan"):
            others = [*(known.name for known in plans.values()), *METHODS, *_SWITCHES]
            usage = m.HOW_TO_PLAN(words=COMMAS(others), numbers=COMMAS(_NUMBERS))
            raise Error(m.NOT_A_PLAN(word=word), help=suggestion(word, [*others, *_NUMBERS]) or usage)
    planner = dialogue.session.planner(name)
    if settings.pop("compare", False):
        yield SearchResult(planner.compare(progress=dialogue.on_progress, **settings))
    else:
        yield SearchResult(planner.search(method, progress=dialogue.on_progress, **settings))
