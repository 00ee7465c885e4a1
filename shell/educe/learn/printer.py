"""The text that every learned knowledge base has: a heading, the questions and the goal."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Sequence

from educe.errors import printable
from educe.learn.dataset import Dataset, Draft
from educe.reasoners.features import Feature, written
from educe.types.values import spell_name
from educe.types.words import TRUTHS, fold, quote

WIDTH = 110


def comment(*lines: str) -> str:
    """Lines that start with a space are rows of a table, and are not wrapped."""
    parts = []
    for line in lines:
        line = printable(line).replace("\n", " ")
        parts += [line] if line[:1] in " " else textwrap.wrap(line, WIDTH - 2, break_on_hyphens=False)
    return "\n".join(f"# {part}".rstrip() for part in parts)


def shown(text: str) -> str:
    """Quoted text for a question or a `because`. Braces become brackets, since they would fill in values."""
    return quote(printable(" ".join(text.split())).replace("{", "(").replace("}", ")"))


def setting(name: str) -> str:
    """A name among a reasoner's settings, where `no` would be the truth value even in single quotes."""
    return quote(name) if fold(name) in TRUTHS else spell_name(name)


def joined(parts: Iterable[str], separator: str, start: str = "") -> str:
    """The parts joined, with a line break between two wherever a line would be too long."""
    # A word such as `and` opens the next line, and a comma or a semicolon ends this one.
    opening, closing = (separator.lstrip(), "") if separator[0] == " " else ("", separator.rstrip())
    first, *others = [*parts] or [""]
    lines, line, room = [], start + first, WIDTH - 8 - len(separator)
    for part in others:
        if len(line) + len(part) > room:
            lines.append(line + closing)
            line = f"    {opening}{part}"
        else:
            line += separator + part
    return "\n".join([*lines, line])


def declaration(word: str, feature: Feature, several: bool = False) -> str:
    start = f"{word} {spell_name(feature.name)}: "
    if not feature.nominal:
        return start + feature.sort
    if len(feature.values) < 2 and not several and word == "ask" or not feature.values:
        return f"{start}text"  # a menu of one would allow no other answer
    return joined(map(written, feature.values), ", ", f"{start}{'any' if several else 'one'} of ")


def question(feature: Feature, heading: str) -> str:
    words = re.sub(r"[_\s]+", " ", heading).strip()
    if feature.boolean or words.endswith("?"):
        words = f"{words[:1].upper()}{words[1:].rstrip('?')}?"
    else:
        words = f"What is the value of {words}?" if len(words) < 3 else f"What is the {words}?"
    return f"{declaration('ask', feature)} {shown(words)}."


def knowledge_base(data: Dataset, draft: Draft, title: str, heading: Sequence[str]) -> str:
    used, goal, inputs = set(draft.used), draft.goal or data.target, draft.inputs or data.inputs
    read = [feature for column, feature in enumerate(inputs) if column in used]
    unread = [feature for column, feature in enumerate(inputs) if column not in used]
    unread += (Feature(name, "word") for name in data.spare)
    blocks = [comment(*heading), f"title {shown(title)}."]
    if read and draft.asks:
        blocks.append("\n".join(question(feature, data.headings[feature.name]) for feature in read))
    if unread and draft.asks:
        note = comment("These columns play no part, so they are never asked. A case may still give them.")
        blocks.append("\n".join([note, *(f"{declaration('attribute', feature)}." for feature in unread)]))
    if not draft.declares_goal:
        blocks.append(f"{declaration('attribute', goal)}.\ngoal {spell_name(goal.name)}.")
    return "\n\n".join([*blocks, *draft.statements]) + "\n"
