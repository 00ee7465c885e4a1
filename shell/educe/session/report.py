"""A result as HTML: a whole page to keep, or a part of one for a notebook."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Protocol

from educe.engine.belief import Belief
from educe.engine.memory import WorkingMemory
from educe.engine.probe import Probe
from educe.explain import html
from educe.explain.members import MemberNames
from educe.explain.tables import marked_tables
from educe.explain.templates import captioned, prompt_of
from educe.explain.tree import Justification
from educe.explain.values import belief_words, measures
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.members import list_of
from educe.session.listing import fact_lines
from educe.session.rulebase import Rulebase
from educe.types.values import Row, fold, spell

_DEPTH = 40
"""Deeper than in a terminal: the reader can fold the tree, and cannot ask for more of it."""
_MOST_LISTED = 1000


class Reported(Protocol):
    """What a report reads of a `Result`."""

    rulebase: Rulebase
    memory: WorkingMemory
    goals: Sequence[p.Goal]
    output: Sequence[str]

    def summary(self) -> Justification: ...

    def how(self, text: str | None = None, depth: int | None = None) -> Justification: ...


def page(result: Reported, beliefs: Sequence[Belief]) -> str:
    """`beliefs` are those of the goals, in the order of the summary."""
    kb = result.rulebase
    answers, facts = list(_answers(result)), list(_facts(result))
    how = result.how(depth=_DEPTH) if result.goals else None
    sections = {
        "Conclusions": _conclusions(result, beliefs) if result.goals else "",
        "Output": html.lines(result.output) if result.output else "",
        "Answers": html.pairs(answers) if answers else "",
        "Facts": html.lines(facts) if facts else "",
        "Tables": "\n".join(marked_tables(Probe(result.memory), how, result.goals)) if how else "",
        "Explanation": html.tree(how) if how else "",
    }
    source = kb.path.name if kb.path else "a knowledge base"
    return html.page(
        kb.title or (kb.path.stem if kb.path else "Report"),
        {heading: content for heading, content in sections.items() if content},
        f"Concluded by educe from {source}, version {kb.fingerprint()}.",
    )


def in_notebook(result: Reported, beliefs: Sequence[Belief]) -> str:
    parts = [html.lines(result.output), _conclusions(result, beliefs)]
    if result.goals:
        parts.append(f"<details><summary>How</summary>{html.tree(result.how())}</details>")
    return html.fragment("\n".join(parts))


def outcome_in_notebook(summary: Justification, belief: Belief) -> str:
    return html.fragment(_with_bars(summary, belief))


def _conclusions(result: Reported, beliefs: Sequence[Belief]) -> str:
    left, nodes = iter(beliefs), result.summary().supports
    return "\n".join(_with_bars(node, next(left, None) if node.kind == "goal" else None) for node in nodes)


def _with_bars(node: Justification, belief: Belief | None) -> str:
    """A goal's summary, with bars in place of the numbers of its distribution."""
    tables = measures(belief) if belief else {}
    node.supports = [support for support in node.supports if support.kind != "measure"]
    return html.tree(node) + (html.shares(tables) if tables else "")


def _answered(result: Reported) -> dict[tuple[Attribute, Row], None]:
    """In the order in which the answers came. `run` enters plain inputs without noting a time."""
    memory, attributes = result.memory, result.rulebase.program.attributes
    timed = [(attributes[slot], key) for slot, key in sorted(memory.times, key=memory.times.__getitem__)]
    untimed = [(attribute, ()) for attribute in result.rulebase.scalars.values() if not attribute.derived]
    memory.ensure(attribute for attribute, _ in timed)
    return {instance: None for instance in (*timed, *untimed) if memory.belief(*instance).given}


def _answers(result: Reported) -> Iterator[tuple[str, str]]:
    """A list is answered with the names of its members, and the question about a member starts with its name."""
    probe, lists = Probe(result.memory), result.rulebase.program.lists
    names = MemberNames(probe)
    for attribute, key in _answered(result):
        answer = str(belief_words(captioned(attribute, key, probe), probe.belief(attribute, key)))
        prompt = prompt_of(attribute, key, probe)
        if key and list_of(lists, key[0]) and (name := names.in_text(spell(key[0]))) not in prompt:
            prompt = f"{name}: {prompt}"
        yield prompt, names.in_text(answer) if fold(attribute.name) in lists else answer


def _facts(result: Reported) -> Iterator[str]:
    """What holds of each name whose stated facts the case or an action changed, unless all are answers."""
    memory, answered = result.memory, _answered(result)
    for attribute in result.rulebase.program.names.values():
        table = memory.stated.get(attribute.slot)
        if table and table is not memory.plan.initial.stated[attribute.slot] and not attribute.asked:
            if any(
                (attribute, row[: attribute.arity]) not in answered for row in (*table.rows, *table.beliefs)
            ):
                yield from fact_lines(memory, [attribute], _MOST_LISTED)
