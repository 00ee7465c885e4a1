"""Commands for the members of lists, and how a member is named in any command."""

from __future__ import annotations

import re
from collections.abc import Iterator

from educe.commands.dialogue import Dialogue
from educe.commands.replies import Notice, Replies
from educe.engine.probe import Probe
from educe.errors import Error
from educe.explain.members import MemberNames, all_members
from educe.explain.templates import called, numbered
from educe.ir.members import Members
from educe.messages import COMMAS
from educe.messages import replies as m
from educe.phrases import abridged, suggestion
from educe.types.values import Structure, fold, spell, spell_name

_MOST_NAMED = 12
_CALL = re.compile(r"""(\w+|'[^']+')\(([^()]+)\)|"(?:[^"\\]|\\.)*\"""")


def _plain(text: str) -> str:
    return fold(" ".join(text.strip().strip("\"'").split()))


def shown_names(dialogue: Dialogue) -> dict[str, str]:
    """The name of every member as explanations show it, by its notation."""
    names = MemberNames(Probe(dialogue.consultation.memory))
    return {
        key: name
        for members in dialogue.rulebase.program.lists.values()
        for key, name in names.of_list(members).items()
    }


def _spellings(dialogue: Dialogue) -> Iterator[tuple[Structure, set[str]]]:
    probe, shown = Probe(dialogue.consultation.memory), shown_names(dialogue)
    names = MemberNames(probe)
    for members in dialogue.rulebase.program.lists.values():
        for member in all_members(probe, members):
            name, number = called(members, member, probe), str(numbered(members, member, probe))
            short = f"{members.name} {member.arguments[-1]}"
            ways = (spell(member), shown[spell(member)], name, f"{members.name} {name}", number, short)
            yield member, set(map(_plain, (*ways, str(names.number(members, member)))))


class Roster:
    """Finds a member by what a person may call it: `Sam`, `child Sam`, `child 2`, `job 1 of Kim` or `child(2)`."""

    def __init__(self, dialogue: Dialogue) -> None:
        self.dialogue = dialogue
        self.by_name: dict[str, list[Structure]] = {}
        for member, spellings in _spellings(dialogue):
            for spelling in spellings:
                self.by_name.setdefault(spelling, []).append(member)

    def find(self, text: str) -> Structure | None:
        found = self.by_name.get(_plain(text), [])
        if len(found) > 1:
            probe, lists = Probe(self.dialogue.consultation.memory), self.dialogue.rulebase.program.lists
            names = MemberNames(probe)
            ways = [f"`{names.number(lists[each.name], each)}`" for each in found]
            raise Error(
                m.WHICH_MEMBER(name=text.strip()), help=m.WRITE_ONE_OF(ways=abridged(ways, _MOST_NAMED))
            )
        return found[0] if found else None

    def member(self, text: str) -> Structure:
        if member := self.find(text):
            return member
        names = list(shown_names(self.dialogue).values())
        listed = m.THE_MEMBERS(names=abridged(names, _MOST_NAMED)) if names else m.NO_MEMBERS_YET()
        raise Error(m.NO_SUCH_MEMBER(name=text.strip()), help=suggestion(text.strip(), names) or listed)

    def leading(self, text: str) -> tuple[Structure, str] | None:
        """The member with the longest name that starts the text, and the rest."""
        for gap in reversed(list(re.finditer(r"(?:['’]s)?(?:\s+|$)|(?==)", text))[:20]):
            if member := self.find(text[: gap.start()]):
                return member, text[gap.end() :]
        return None


def in_notation(dialogue: Dialogue, text: str) -> str:
    """Explanations show `rate(Sam)` for `rate(child(2))`, so commands take that too."""
    program = dialogue.rulebase.program
    if not program.lists or "(" not in text:
        return text
    roster = Roster(dialogue)

    def call(found: re.Match[str]) -> str:
        attribute = program.names.get(fold(found[1].strip("'"))) if found[1] else None
        if attribute is None or attribute.facts or attribute.field_domains:  # their arguments are plain words
            return found[0]
        arguments = (spell(member) if (member := roster.find(x)) else x for x in found[2].split(","))
        return f"{found[1]}({','.join(arguments)})"

    return _CALL.sub(call, text)


def field_change(dialogue: Dialogue, argument: str) -> tuple[Structure, str | None, str] | None:
    """The member, the field and the rest of `Sam`, `Sam born …` or `born of Sam …`. None if no member is named."""
    lists = dialogue.rulebase.program.lists
    if not lists:
        return None
    roster = Roster(dialogue)
    field, *owner = re.split(r"(?i)\s+of\s+", argument, maxsplit=1)
    if owner and any(_plain(field) in members.fields for members in lists.values()):
        member, rest = roster.leading(owner[0]) or (roster.member(owner[0]), "")
    elif found := roster.leading(argument):
        member, rest = found
        if not rest:
            return member, None, ""
        field, rest = _leading_field(lists[member.name], rest)
    else:
        return None
    fields = lists[member.name].fields
    if _plain(field) not in fields:
        names = [each.attribute.name for each in fields.values()]
        raise Error(m.NO_SUCH_FIELD(list=member.name, field=field), help=m.THE_FIELDS(names=COMMAS(names)))
    return member, _plain(field), rest


def _leading_field(members: Members, text: str) -> tuple[str, str]:
    ends = [gap.start() for gap in re.finditer(r"\s+|=|$", text)][:20]
    end = next((end for end in reversed(ends) if _plain(text[:end]) in members.fields), ends[0])
    return text[:end], text[end:]


def _lists(dialogue: Dialogue) -> dict[str, Members]:
    if lists := dialogue.rulebase.program.lists:
        return lists
    raise Error(m.NO_LISTS(), help=m.FACTS_OTHERWISE())


def add(dialogue: Dialogue, argument: str) -> Replies:
    """`add child`, or `add job of Kim`. The consultation then asks about the new member."""
    lists = _lists(dialogue)
    found = re.fullmatch(r"(?is)(?:(?:an?|another)\s+)?(.*?)(?:\s+(?:of|to|for)\s+(.+)|\((.+)\))?", argument)
    assert found is not None
    name, owner = _plain(found[1]), found[2] or found[3]
    if _plain(argument) in lists:
        name, owner = _plain(argument), None
    members = lists.get(name) if argument or len(lists) > 1 else next(iter(lists.values()))
    if members is None:
        names = [each.name for each in lists.values()]
        raise Error(m.ADD_NEEDS(), help=suggestion(name, names) or m.THE_LISTS(names=COMMAS(names)))
    instance = spell_name(members.name) + _owner(dialogue, members, owner)
    member = dialogue.consultation.add_member(instance, {})
    dialogue.go_on()
    yield Notice(m.MEMBER_ADDED(member=numbered(members, member, Probe(dialogue.consultation.memory))))


def _owner(dialogue: Dialogue, members: Members, text: str | None) -> str:
    """As the argument of the list. Where only one could be meant, it need not be named."""
    if members.owner is None:
        if text:
            raise Error(m.HAS_NO_OWNER(list=members.name), help=m.WRITE_LIKE(example=f"add {members.name}"))
        return ""
    owners = all_members(Probe(dialogue.consultation.memory), members.owner)
    named = [Roster(dialogue).member(text)] if text else owners
    if len(named) != 1 or named[0] not in owners:
        example = f"add {members.name} of {members.owner.name} 1" if owners else f"add {members.owner.name}"
        raise Error(m.WHOSE(list=members.name, owner=members.owner.name), help=m.WRITE_LIKE(example=example))
    return f"({spell(named[0])})"


def remove(dialogue: Dialogue, argument: str) -> Replies:
    first = next(iter(_lists(dialogue).values()))
    if not argument:
        raise Error(m.REMOVE_NEEDS(), help=m.WRITE_LIKE(example=f"remove {first.name} 2"))
    member = Roster(dialogue).member(argument)
    name = shown_names(dialogue)[spell(member)]
    dialogue.consultation.remove_member(spell(member))
    dialogue.go_on()
    yield Notice(m.MEMBER_REMOVED(member=name))
