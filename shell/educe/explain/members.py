"""Members of lists, under the names by which people know them: `born(Sam)` for `born(child(2))`."""

from __future__ import annotations

import re
from collections import Counter

from educe.engine.probe import Probe
from educe.explain.templates import called, numbered
from educe.explain.tree import Justification
from educe.ir.members import Members
from educe.messages import Message, Words
from educe.messages import reasons as m
from educe.types.values import Row, Structure, spell, spell_name


def members_in(probe: Probe, members: Members, key: Row) -> list[Structure]:
    """Those of one owner, or with an empty key those of a list without owners, in their order."""
    found = (value for value, _ in probe.belief(members.attribute, key).believed if members.holds(value))
    return sorted(found, key=lambda member: member.arguments[-1])


def all_members(probe: Probe, members: Members) -> list[Structure]:
    keys = [(owner,) for owner in all_members(probe, members.owner)] if members.owner else [()]
    return [member for key in keys for member in members_in(probe, members, key)]


class MemberNames:
    """Conditions and instances are printed in the notation of the language. This puts names into that text."""

    def __init__(self, probe: Probe) -> None:
        self.probe = probe
        self.lists = {spell_name(key): members for key, members in probe.memory.plan.program.lists.items()}
        heads = "|".join(map(re.escape, self.lists))
        self._opening = re.compile(rf"(?<![\w'])({heads})\((?=\d|(?:{heads})\()")
        self._names: dict[Members, dict[str, str]] = {}

    def of_list(self, members: Members) -> dict[str, str]:
        """By the notation of each member. Two that are called alike also get their numbers."""
        if members not in self._names:
            names = {each: called(members, each, self.probe) for each in all_members(self.probe, members)}
            times = Counter(names.values())
            self._names[members] = {
                spell(each): name
                if times[name] == 1
                else str(m.NAME_AND_NUMBER(name=name, number=self.number(members, each)))
                for each, name in names.items()
            }
        return self._names[members]

    def number(self, members: Members, member: Structure) -> Message:
        """What tells it from all others: "job 1 of Kim", or "job 1 of adult 2" if two adults are called Kim."""
        if members.owner:
            owner = member.arguments[0]
            if self.of_list(members.owner).get(spell(owner)) != called(members.owner, owner, self.probe):
                number = self.number(members.owner, owner)
                return m.MEMBER_OF(list=members.name, number=member.arguments[-1], owner=str(number))
        return numbered(members, member, self.probe)

    def in_text(self, text: str) -> str:
        if not self.lists:
            return text
        parts: list[str] = []
        taken = 0
        for opening in self._opening.finditer(text):
            start = opening.start()
            if start >= taken:
                end = _after_brackets(text, opening.end())
                if name := self.of_list(self.lists[opening[1]]).get(text[start:end]):
                    parts += text[taken:start], name
                    taken = end
        return "".join([*parts, text[taken:]])

    def in_words(self, words: Words) -> Words:
        if isinstance(words, str):
            return self.in_text(words)
        return Message(words.wording, {name: self._in_argument(x) for name, x in words.arguments.items()})

    def _in_argument(self, argument: object) -> object:
        if isinstance(argument, tuple):
            return tuple(map(self._in_argument, argument))
        return self.in_words(argument) if isinstance(argument, str | Message) else argument


def _after_brackets(text: str, inside: int) -> int:
    depth = 1
    for position in range(inside, len(text)):
        depth += {"(": 1, ")": -1}.get(text[position], 0)
        if not depth:
            return position + 1
    return len(text)


def name_members(root: Justification, probe: Probe) -> Justification:
    """Lines that tell what to type next, and the lines of a document, stay as they are."""
    if probe.memory.plan.program.lists:
        names, nodes = MemberNames(probe), [root]
        for node in nodes:
            if node.kind not in ("folded", "line"):
                node.claim, node.note = names.in_words(node.claim_words), names.in_words(node.note_words)
            nodes += node.supports
    return root
