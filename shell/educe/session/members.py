"""How the answers that stand must change when members of lists come and go. Nothing here changes them itself."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from educe.errors import AnswerError
from educe.ir import program as p
from educe.ir.members import Members, list_of
from educe.messages import answers as m
from educe.session.inputs.answers import NO_ANSWER, Given, Instance
from educe.session.inputs.cases import Entry
from educe.session.inputs.members import (
    AWAITING,
    CLOSED,
    end_of,
    is_awaiting,
    is_stray,
    list_answer,
    list_named,
    members_of,
    read_fields,
    read_members,
)
from educe.session.inputs.typed import read_yes_or_no
from educe.types.values import Row, Structure, Value, show
from educe.types.words import fold

__all__ = ["Change", "Lists", "is_awaiting", "lineage", "members_of"]


class Change(NamedTuple):
    entries: Sequence[Entry]
    withdrawn: Sequence[Given] = ()


def lineage(program: p.Program, value: Value) -> list[tuple[Members, Structure]]:
    """A member and those that it belongs to, the outermost first. Of any other value, nothing."""
    found: list[tuple[Members, Structure]] = []
    while members := list_of(program.lists, value):
        found.insert(0, (members, value))
        value = value.arguments[0]
    return found


class Lists:
    """The lists of one consultation, as its answers have them."""

    def __init__(
        self, program: p.Program, asked: Mapping[Instance, Given], retired: Mapping[Instance, int]
    ) -> None:
        """`retired` has the highest number that has been removed from each list, which is not used again."""
        self.program = program
        self.asked = asked
        self.retired = retired

    def _is_list(self, given: Given) -> bool:
        return list_named(self.program, given.attribute) is not None

    def _about(self, key: Row) -> list[Structure]:
        return [member for value in key for _, member in lineage(self.program, value)]

    def answers_about(self, members: Collection[Structure]) -> list[Given]:
        """Those on their fields, and on the lists within them."""
        wanted = set(members)
        return [g for g in self.asked.values() if not wanted.isdisjoint(self._about(g.key))] if wanted else []

    def with_members(self, given: Given) -> list[Given]:
        """An answer, and all that goes when it is taken back."""
        return [given, *self.answers_about(members_of(given) if self._is_list(given) else ())]

    def _next_number(self, instance: Instance) -> int:
        numbers = (member.arguments[-1] for member in members_of(self.asked.get(instance)))
        return 1 + max(self.retired.get(instance, 0), max(numbers, default=0))

    # Answers

    def read(self, members: Members, key: Row, answer: Any) -> list[Given]:
        """`yes` adds a member and `no` closes the list. Anything else is read as the whole list."""
        attribute = members.attribute
        if isinstance(answer, str) and fold(answer) != "none":
            answer = read_yes_or_no(answer)
        if answer is not None and not isinstance(answer, bool):
            return read_members(members, key, answer)
        listed = members_of(self.asked.get((attribute, key)))
        if answer:
            listed.append(members.member(key, self._next_number((attribute, key))))
        return [
            list_answer(
                attribute, key, listed, AWAITING if answer else NO_ANSWER if answer is None else CLOSED
            )
        ]

    def answering(self, entries: Sequence[Entry]) -> Change:
        """One more member, or the end of a list, leaves the members before it as they are."""
        match entries:
            case [Given(attribute, key) as new] if self._is_list(new):
                before = members_of(self.asked.get((attribute, key)))
                if members_of(new)[: len(before)] == before:
                    return self._checked(Change(entries))
        return self.replacing(entries)

    def replacing(self, entries: Sequence[Entry]) -> Change:
        """A list takes the place of the one that stands, so what was said of the old members goes."""
        if not self.program.lists:
            return Change(entries)
        new = {entry.instance: entry for entry in entries if isinstance(entry, Given)}
        lists = (instance for instance, given in new.items() if self._is_list(given))
        old = self.answers_about([member for each in lists for member in members_of(self.asked.get(each))])
        return self._checked(Change(entries, [given for given in old if given.instance not in new]))

    def _checked(self, change: Change) -> Change:
        """An answer about a member that is in no list would be lost without a word."""
        answers = [entry for entry in change.entries if isinstance(entry, Given)]
        lists: dict[Instance, Given | None] = {given.instance: None for given in change.withdrawn}
        lists |= {given.instance: given for given in answers if self._is_list(given)}
        if stray := next((given for given in answers if is_stray(self.program, *given.instance)), None):
            raise AnswerError(m.NOT_OF_A_MEMBER(name=stray.name), help=m.NAME_MEMBER())
        present: dict[Instance, set[Structure]] = {}
        for value in {value for given in answers for value in given.key}:
            for members, member in lineage(self.program, value):
                instance = members.attribute, member.arguments[:-1]
                if instance not in present:
                    present[instance] = set(members_of(lists.get(instance, self.asked.get(instance))))
                if member not in present[instance]:
                    raise AnswerError(m.NO_SUCH_MEMBER(member=show(member)), help=m.ADD_MEMBER_FIRST())
        return change

    # Adding and removing

    def adding(self, members: Members, key: Row, objects: Iterable[Any]) -> tuple[list[Structure], Change]:
        """The new members, and the change that adds them. A list that is open stays so."""
        attribute, added = members.attribute, self.appending(read_members(members, key, objects))
        first = added.entries[0]
        assert isinstance(first, Given)
        old = self.asked.get((attribute, key))
        listed = members_of(first)
        entries = [list_answer(attribute, key, listed, end_of(old)), *added.entries[1:]]
        return listed[len(members_of(old)) :], Change(entries if listed else [])

    def appending(self, entries: Sequence[Entry]) -> Change:
        """The members of these lists come after those that stand, and are numbered on from them."""
        answers = [entry for entry in entries if isinstance(entry, Given)]
        fresh = {member for given in answers if self._is_list(given) for member in members_of(given)}
        outer = [g for g in answers if self._is_list(g) and members_of(g) and fresh.isdisjoint(g.key)]
        offsets = {given.instance: self._next_number(given.instance) - 1 for given in outer}

        def moved(value: Value) -> Value:
            if value not in fresh:
                return value
            *owner, number = value.arguments
            offset = offsets.get((self.program.lists[value.name].attribute, tuple(owner)), 0)
            return Structure(value.name, (*map(moved, owner), number + offset))

        def shifted(given: Given) -> Given:
            parts = tuple((moved(value), cf) for value, cf in given.parts)
            if given.instance in offsets and (old := self.asked.get(given.instance)):
                listed = [*members_of(old), *map(moved, members_of(given))]
                return list_answer(*given.instance, listed, end_of(old))
            return Given(given.attribute, tuple(map(moved, given.key)), parts)

        new = [shifted(entry) if isinstance(entry, Given) else entry for entry in entries]
        emptied = [g for g in answers if self._is_list(g) and not members_of(g) and fresh.isdisjoint(g.key)]
        return self._checked(Change(new, self.replacing(emptied).withdrawn))

    def matching(self, members: Members, key: Row, fields: Mapping[str, Any]) -> list[Structure]:
        """The members that were given these fields."""
        wanted = read_fields(members, members.member(key, 1), fields, members.name)
        return [
            member
            for member in members_of(self.asked.get((members.attribute, key)))
            if all(self.asked.get((g.attribute, (member,))) == g._replace(key=(member,)) for g in wanted)
        ]

    def removing(self, members: Sequence[Structure]) -> Change | None:
        """They are of one list. None if it has none of them."""
        if not members:
            return None
        instance = self.program.lists[members[0].name].attribute, members[0].arguments[:-1]
        old, going = self.asked.get(instance), set(members)
        if going.isdisjoint(members_of(old)):
            return None
        others = [each for each in members_of(old) if each not in going]
        return Change([list_answer(*instance, others, end_of(old))], self.answers_about(going))

    # Going back

    def undoing(self, answers: Sequence[Given], in_place: bool) -> tuple[Given, Change]:
        """The latest of these answers, and the change that takes it back. Of a list that is only its last step.

        A journal keeps a list `in_place` where it was first answered, though it ended after its members.
        """
        latest: dict[Structure, int] = {}
        for place, given in enumerate(answers):
            latest.update(dict.fromkeys(self._about(given.key), place))

        def rank(place: int) -> tuple[int, bool, int]:
            given = answers[place]
            listed = members_of(given) if self._is_list(given) else []
            if listed and is_awaiting(given) and listed[-1] in latest:
                return -1, False, 0  # the answers about its last member came after it
            last = max([place, *(latest.get(member, 0) for member in listed if in_place)])
            return last, last > place, -len(self._about(given.key))

        given = answers[max(range(len(answers)), key=rank)]
        listed = members_of(given) if self._is_list(given) else []
        kept = listed[:-1] if is_awaiting(given) else listed
        if not kept:
            return given, Change([], self.with_members(given))
        return given, Change([list_answer(*given.instance, kept, AWAITING)])
