"""Agents on the command line: `educe run --events`, and the vacuum world."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from educe.errors import Error
from educe.frontends import terminal
from educe.frontends.cli import options

if TYPE_CHECKING:
    from educe.session.consultation import Consultation

_CHANCE = click.FloatRange(0, 1)


def _json_line(content: object) -> str:
    """With every digit, as `--json` has them. JSON escapes a line end in text, so any other is layout."""
    from educe.types.exact_json import dumps

    return re.sub(r"\n *", "", re.sub(r",\n *", ", ", dumps(content)))


def run_events(consultation: Consultation, path: Path, as_json: bool) -> None:
    """One line out for each percept in, written before the next is read."""
    from educe.agents import Agent
    from educe.agents.percepts import read_stream
    from educe.api import Session

    agent, name = Agent(Session(consultation)), "<stdin>" if str(path) == "-" else str(path)
    with click.open_file(str(path), "rb") as stream:
        for number, percept in read_stream(stream, name):  # type: ignore[arg-type]
            try:
                turn = agent.step(percept)
            except Error as error:
                error.message = f"{name}:{number}: {error.message}"
                raise
            terminal.say(_json_line(turn.to_dict()) if as_json else " ".join(str(turn).split("\n")))


@click.command()
@click.argument("agents", metavar="[KB]...", nargs=-1)
@click.option("--steps", type=click.IntRange(1), default=200, show_default=True, help="In each run.")
@click.option("--runs", type=click.IntRange(1), default=5, show_default=True)
@click.option(
    "--dirt",
    type=(_CHANCE, _CHANCE),
    default=(0.02, 0.2),
    show_default=True,
    metavar="A B",
    help="The chance that dirt falls on each square in one step.",
)
@click.option("--seed", type=int, default=0, show_default=True)
@options.functions
@options.as_json
def vacuum(
    agents: tuple[str, ...],
    steps: int,
    runs: int,
    dirt: tuple[float, float],
    seed: int,
    functions: Path | None,
    as_json: bool,
) -> None:
    """Score agents side by side in the vacuum world; without a KB, the bundled ones."""
    from educe.agents.vacuum import AGENTS, score
    from educe.phrases import aligned

    bases = {name: options.open_kb(name, functions) for name in agents or AGENTS}
    scores = {}
    for name, kb in bases.items():
        try:
            scores[name] = score(kb, steps, runs, dirt, seed)
        except Error as error:
            error.message = f"{name}: {error.message}"
            raise
    if as_json:
        return terminal.say_json({"agents": {name: found._asdict() for name, found in scores.items()}})
    rows = [[name, *(f"{number:.1f}" for number in found)] for name, found in scores.items()]
    return terminal.say("\n".join(aligned([["agent", "score", "clean", "moves"], *rows], right={1, 2, 3})))
