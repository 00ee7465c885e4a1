"""A result as HTML: a whole page to keep, or a part of one for a notebook."""

from __future__ import annotations

from collections.abc import Iterator

from educe.authoring import listing
from educe.engine.probe import Probe
from educe.explain import html
from educe.explain.tree import Justification
from educe.explain.wording import captioned, measures, prompt_of, values_text
from educe.ir.attributes import Attribute
from educe.session.result import Outcome, Result
from educe.types.values import Row

_DEPTH = 40
"""Deeper than in a terminal: the reader can fold the tree, and cannot ask for more of it."""
_MOST_LISTED = 1000


def page(result: Result) -> str:
    kb = result.kb
    answers, facts = list(_answers(result)), list(_facts(result))
    sections = {
        "Conclusions": conclusions(result) if result.goals else "",
        "Output": html.lines(result.output) if result.output else "",
        "Answers": html.pairs(answers) if answers else "",
        "Facts": html.lines(facts) if facts else "",
        "Explanation": html.tree(result.how(depth=_DEPTH)) if result.goals else "",
    }
    source = kb.path.name if kb.path else "a knowledge base"
    return html.page(
        kb.title or (kb.path.stem if kb.path else "Report"),
        {heading: content for heading, content in sections.items() if content},
        f"Concluded by educe from {source}.",
    )


def in_notebook(result: Result) -> str:
    parts = [html.lines(result.output), conclusions(result)]
    if result.goals:
        parts.append(f"<details><summary>How</summary>{html.tree(result.how())}</details>")
    return html.fragment("\n".join(parts))


def outcome_in_notebook(outcome: Outcome) -> str:
    return html.fragment(_with_bars(outcome.summary(), outcome))


def conclusions(result: Result) -> str:
    outcomes = iter(result.values())
    nodes = result.summary().supports
    return "\n".join(
        _with_bars(node, next(outcomes, None) if node.kind == "goal" else None) for node in nodes
    )


def _with_bars(node: Justification, outcome: Outcome | None) -> str:
    """A goal's summary, with bars in place of the numbers of its distribution."""
    tables = measures(outcome.belief) if outcome else {}
    node.supports = [support for support in node.supports if support.claim not in tables]
    return html.tree(node) + (html.shares(tables) if tables else "")


def _answered(result: Result) -> dict[tuple[Attribute, Row], None]:
    """In the order in which the answers came. `run` enters plain inputs without noting a time."""
    memory, attributes = result.memory, result.kb.program.attributes
    timed = [(attributes[slot], key) for slot, key in sorted(memory.times, key=memory.times.__getitem__)]
    untimed = [(attribute, ()) for attribute in result.kb.scalars.values() if not attribute.derived]
    memory.ensure(attribute for attribute, _ in timed)
    return {instance: None for instance in (*timed, *untimed) if memory.belief(*instance).given}


def _answers(result: Result) -> Iterator[tuple[str, str]]:
    probe = Probe(result.memory)
    for attribute, key in _answered(result):
        answer = values_text(captioned(attribute, key, probe), probe.belief(attribute, key))
        yield prompt_of(attribute, key, probe), answer


def _facts(result: Result) -> Iterator[str]:
    """What holds of each name whose stated facts the case or an action changed, unless all are answers."""
    memory, answered = result.memory, _answered(result)
    for attribute in result.kb.program.names.values():
        table = memory.stated.get(attribute.slot)
        if table and table is not memory.plan.initial.stated[attribute.slot] and not attribute.asked:
            if any(
                (attribute, row[: attribute.arity]) not in answered for row in (*table.rows, *table.beliefs)
            ):
                yield from listing.facts(result, attribute.name, _MOST_LISTED)
