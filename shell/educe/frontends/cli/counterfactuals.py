"""Commands that look at a case under other answers."""

from __future__ import annotations

import click

from educe.frontends import terminal
from educe.frontends.cli import options


@click.command("why-not")
@click.argument("kb")
@click.argument("text", metavar="CONDITION|RULE")
@options.one_case
@options.as_json
def why_not(kb: str, text: str, case: options.Case, as_json: bool) -> None:
    """Show what stops a conclusion, and the changes that would give it."""
    from educe.counterfactuals import what_if, why_not

    consultation = case.open(kb)
    with options.usage():
        why_not.read_target(consultation.rulebase, text)
    tree = why_not.why_not(what_if.rehearse(consultation), text, start=consultation)
    return terminal.say_json(tree.to_dict()) if as_json else terminal.say_tree(tree)


@click.command("what-if")
@click.argument("kb")
@click.argument("answers")
@options.one_case
@options.as_json
def what_if(kb: str, answers: str, case: options.Case, as_json: bool) -> None:
    """Show the conclusions that other ANSWERS would change."""
    from educe.api import Session
    from educe.counterfactuals.what_if import as_case

    consultation = case.open(kb)
    with options.usage():
        as_case(consultation.rulebase, answers)
    result = Session(consultation).what_if(answers)
    return terminal.say_json(result.to_dict()) if as_json else terminal.say_tree(result.differences())
