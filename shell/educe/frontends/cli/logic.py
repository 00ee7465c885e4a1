"""Commands for logic: proofs, truth tables and clauses."""

from __future__ import annotations

import os
from pathlib import Path

import click

from educe.errors import Error
from educe.frontends import terminal
from educe.frontends.cli import options

_PROBLEM_FILES = (".p", ".cnf", ".tptp", ".ax", ".dimacs")
_LONGEST_SHOWN = 200


@click.command()
@click.argument("arguments", metavar='[KB] "A, B |- C" | FILE', nargs=-1, required=True)
@click.option(
    "--method",
    type=click.Choice(
        ["auto", "table", "wang", "harvard", "robinson", "resolution", "sat"], case_sensitive=False
    ),
    default="auto",
    show_default=True,
)
@click.option(
    "--seconds",
    type=click.FloatRange(0, min_open=True),
    default=10.0,
    show_default=True,
    help="When to give up.",
)
@click.option(
    "--answers",
    type=click.IntRange(1),
    metavar="N",
    help="The most answers to seek for `exists`, in all the time.",
)
@click.option("--steps", is_flag=True, help="Show the way to clauses first, and a proof of any length.")
@options.given
@options.as_json
def prove(
    arguments: tuple[str, ...],
    method: str,
    seconds: float,
    answers: int | None,
    steps: bool,
    given: tuple[str, ...],
    as_json: bool,
) -> None:
    """Prove or refute a formula, a sequent, or a TPTP or DIMACS file.

    With a KB, its axioms, certain facts and plain rules are premises too.
    """
    from educe.api import Session
    from educe.reasoners import logic

    *first, text = arguments
    if first[1:] or given and not first:
        raise click.UsageError(
            'give one formula, in quotes, after the knowledge base: educe prove KB "p |- q"'
        )
    session = Session(options.Case(given).open(first[0], rehearsal=True)) if first else None
    with options.usage():
        if text.lower().endswith(".kb"):
            raise Error(
                "there is nothing to prove",
                help=f'add a formula, as in: educe prove {text} "p -> q"',
                code="bad-argument",
            )
        is_file = _names_a_file(text)
        proof = logic.prove(Path(text) if is_file else text, session, method, seconds, answers)
        normal_form = proof.normal_form if steps and not is_file else None
    if as_json:
        return terminal.say_json(
            proof.to_dict() | ({"normal_form": normal_form.to_dict()} if normal_form else {})
        )
    if normal_form:
        terminal.say("\n".join([*normal_form.work(), ""]))
    if is_file:
        terminal.say("\n".join(proof.status_lines()))
        if proof.length > _LONGEST_SHOWN and not steps:
            terminal.say("\n".join(proof.outcome()))
            return terminal.tell(f"The work has {proof.length:,} steps; --steps shows them.")
    return terminal.say(str(proof))


def _names_a_file(text: str) -> bool:
    """A formula may end in `.p` too, as `q | forall y.p` does."""
    if text.lower().endswith(_PROBLEM_FILES) and set(text).isdisjoint("&|>"):
        return True
    return not text.isidentifier() and os.path.isfile(text)


@click.command()
@click.argument("formulas", metavar="FORMULA...", nargs=-1, required=True)
@options.as_json
def truth(formulas: tuple[str, ...], as_json: bool) -> None:
    """Print a truth table: valid, satisfiable, equivalent."""
    from educe.reasoners import logic

    with options.usage():
        table = logic.truth_table(*formulas)
    return terminal.say_json(table.to_dict()) if as_json else terminal.say(str(table))


@click.command()
@click.argument("formula")
@options.as_json
def clauses(formula: str, as_json: bool) -> None:
    """Bring a formula to clauses, step by step."""
    from educe.reasoners import logic

    with options.usage():
        form = logic.clauses(formula)
    return terminal.say_json(form.to_dict()) if as_json else terminal.say(str(form))
