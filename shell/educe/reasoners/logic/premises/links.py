"""Finds the names that are connected through premises that share them."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, KeysView, Sequence
from typing import TypeVar

Name = TypeVar("Name", bound=Hashable)


def linked(groups: Sequence[Collection[Name]], seeds: Iterable[Name]) -> KeysView[Name]:
    """The seeds and the names that a chain of overlapping groups joins to them, the nearest first."""
    holders: dict[Name, list[int]] = {}
    for number, group in enumerate(groups):
        for name in group:
            holders.setdefault(name, []).append(number)
    found = dict.fromkeys(seeds)
    queue, used = list(found), set()
    for name in queue:
        for number in holders.get(name, ()):
            if number not in used:
                used.add(number)
                new = dict.fromkeys(other for other in groups[number] if other not in found)
                found |= new
                queue += new
    return found.keys()
