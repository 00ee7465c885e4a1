"""The names of the methods, and their settings. It imports nothing slow, because `--help` reads it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from educe.errors import Error
from educe.phrases import suggest

COMPARED = ("bfs", "dfs", "dls", "ids", "ucs", "greedy", "astar", "bidirectional", "hill", "anneal")
METHODS = (*COMPARED, "andor", "lrta")
"""The last two know less than the others: how a move will turn out, or where it leads."""
INFORMED = ("greedy", "hill", "anneal")
"""These cannot do without an estimate."""
CHEAPEST = ("ucs", "astar", "bidirectional")
_OTHER_NAMES = {
    "a*": "astar",
    "a_star": "astar",
    "a star": "astar",
    "a-star": "astar",
    "and-or": "andor",
    "lrta*": "lrta",
}

DEPTH = 20
SECONDS_TO_COMPARE = 3.0


class Settings(NamedTuple):
    tree: bool = False
    """Do not detect repeated states."""
    depth: int | None = None
    """The most moves that `dls` and `ids` try."""
    seconds: float = 30.0
    """Of processor time."""
    megabytes: float = 500.0
    seed: int = 0
    restarts: int = 100
    trace: bool = False
    sense: Sequence[str] = ()
    """For `andor`: the names that the agent perceives. Without any, it perceives the whole state."""
    progress: Callable[[int, int], None] | None = None
    """Is told now and then how many nodes have been expanded, and how many wait."""


def find_method(name: str) -> str:
    folded = name.strip().casefold()
    method = _OTHER_NAMES.get(folded, folded)
    if method not in METHODS:
        mend = suggest(name, METHODS) or f"write one of {', '.join(METHODS)}"
        raise Error(f"`{name}` is no search method", help=mend, code="no-such-search")
    return method


def read_settings(given: dict[str, Any]) -> Settings:
    """None stands for the default."""
    for name, value in given.items():
        if name not in Settings._fields:
            mend = suggest(name, Settings._fields) or f"the settings are {', '.join(Settings._fields)}"
            raise Error(f"a search has no setting `{name}`", help=mend, code="invalid-search-setting")
        if value is None:
            continue
        if name in ("depth", "restarts") and not (isinstance(value, int) and value >= 0):
            raise Error(
                f"`{name}` takes a whole number, 0 or more, and not {value!r}", code="invalid-search-setting"
            )
        if name in ("seconds", "megabytes") and not (isinstance(value, int | float) and value >= 0):
            raise Error(
                f"`{name}` takes a number, 0 or more, and not {value!r}", code="invalid-search-setting"
            )
    if isinstance(given.get("sense"), str):
        given = given | {"sense": [given["sense"]]}
    return Settings(**{name: value for name, value in given.items() if value is not None})
