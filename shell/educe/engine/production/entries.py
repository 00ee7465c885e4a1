"""What waits on the agenda's stacks."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from heapq import merge
from itertools import dropwhile, groupby
from typing import Any, NamedTuple, Protocol

from educe.engine.production.indexes import Fact
from educe.engine.production.matches import Match, precedence
from educe.engine.production.patterns import Pattern

Entry = tuple[int, Any, int, Iterator[Match] | None, Match | None]
"""The number of a source of matches, the fact and the time of a change, its firings if they have begun, and the latest
match that it has given. Each step of the iterator fires one match or more. It can always be made again from the rest.

A number, because the cyclic collector soon stops tracking a tuple of plain values, however many wait. With the number
0, matches that were collected stand in place of the fact.
"""
Stack = list[Entry]
NO_FACT: Fact = (0, ())


class Rules(Protocol):
    def holds(self, match: Match) -> bool: ...

    def fire(self, match: Match) -> None: ...


class Source(Protocol):
    @property
    def pattern(self) -> Pattern | None: ...

    @property
    def live(self) -> Container[float] | None:
        """If there is one, an entry is dead once its fact is not in here."""

    @property
    def act(self) -> Callable[[Fact, int, Match | None], Iterator[Match] | None]:
        """Fires the matches after the given one, at once or by the steps of an iterator."""

    def matches(self, fact: Fact, time: int, after: Match | None) -> Iterator[Match]: ...


class Stepping:
    """Fires matches one at a time. Looking ahead takes from the same iterator."""

    __slots__ = ("matches", "rules")

    def __init__(self, rules: Rules, matches: Iterator[Match]) -> None:
        self.rules = rules
        self.matches = matches

    def __iter__(self) -> Iterator[Match]:
        return self

    def __next__(self) -> Match:
        match = next(self.matches)
        self.rules.fire(match)
        return match


def later_than(after: Match | None, matches: Iterator[Match]) -> Iterator[Match]:
    if after is None:
        return matches
    place = precedence(after)
    return dropwhile(lambda match: precedence(match) <= place, matches)


class _Collected(NamedTuple):
    pattern: Pattern | None
    after: Callable[[Match | None], Iterable[Match]]


class Collections:
    """The source of matches that were found ahead of their time, and so must be checked again."""

    live = pattern = None

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    def matches(self, collected: Any, time: int, after: Match | None) -> Iterator[Match]:
        return filter(self.rules.holds, collected.after(after))

    def act(self, collected: Any, time: int, after: Match | None) -> Iterator[Match]:
        return Stepping(self.rules, self.matches(collected, time, after))


def merged(sources: Sequence[Source], entries: list[Entry]) -> Entry:
    """For those that one change gave one rule without any new fact of a written condition to order them by."""

    def later(after: Match | None) -> Iterable[Match]:
        each = (sources[number].matches(fact, time, after) for number, fact, time, _, _ in entries)
        return (next(same) for _, same in groupby(merge(*each, key=precedence)))

    number, _, time, _, _ = entries[0]
    return 0, _Collected(sources[number].pattern, later), time, None, None


def listed(matches: list[Match], time: int) -> Entry:
    def later(after: Match | None) -> Iterable[Match]:
        return matches[matches.index(after) + 1 :] if after else matches

    return 0, _Collected(None, later), time, None, None


def pattern_of(sources: Sequence[Source], entry: Entry) -> Pattern | None:
    return (sources[entry[0]] if entry[0] else entry[1]).pattern


def alive(sources: Sequence[Source], entries: Stack) -> Stack:
    return [each for each in entries if (live := sources[each[0]].live) is None or each[1][0] in live]


def restart(stacks: Iterable[Stack]) -> None:
    """Drop every iterator, since one may have ended by an exception, or hold code or facts that are out of date."""
    for stack in stacks:
        for place, (number, fact, time, running, after) in enumerate(stack):
            if running:
                stack[place] = number, fact, time, None, after
