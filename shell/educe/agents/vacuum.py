"""The vacuum world, in which agents are scored side by side.

There are two squares. After each step an agent earns a point for each clean square and loses one if it
moved; then dirt may fall. For one seed it falls in the same places, whatever the agent does.
"""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from educe.agents.agent import Agent
from educe.api import KnowledgeBase
from educe.errors import Error

AGENTS = tuple(f"vacuum_{kind}" for kind in ("table", "reflex", "model", "goal", "utility", "learning"))
SQUARES = ("a", "b")
DESTINATIONS = {"left": "a", "right": "b"}
ACTIONS = ("suck", *DESTINATIONS, "wait")


class Score(NamedTuple):
    """Means over the runs."""

    score: float
    clean: float
    """The points for clean squares."""
    moves: float


def score(kb: KnowledgeBase, steps: int, runs: int, dirt: Sequence[float], seed: int = 0) -> Score:
    """`dirt` is, for each square, the chance that dirt falls on it in one step."""
    random = Random(seed)
    lives = [_live(Agent(kb), steps, dirt, random) for _ in range(runs)]
    clean, moves = (sum(column) for column in zip(*lives, strict=True))
    return Score((clean - moves) / runs, clean / runs, moves / runs)


def _live(agent: Agent, steps: int, dirt: Sequence[float], random: Random) -> tuple[int, int]:
    location, dirty = random.choice(SQUARES), {square: random.random() < 0.5 for square in SQUARES}
    clean = moves = 0
    for _ in range(steps):
        turn = agent.step({"location": location, "status": "dirty" if dirty[location] else "clean"})
        action, *others = turn.actions or ["wait"]
        if others or action not in ACTIONS:
            raise Error(
                f"in step {turn.step} the agent answered {'; '.join(turn.actions)}",
                help=f"a vacuum agent gives one of {', '.join(ACTIONS)} for each percept",
                code="invalid-vacuum-action",
            )
        dirty[location] &= action != "suck"
        location = DESTINATIONS.get(action, location)
        moves += action in DESTINATIONS
        for square, chance in zip(SQUARES, dirt, strict=True):
            clean += not dirty[square]
            dirty[square] |= random.random() < chance
    return clean, moves
