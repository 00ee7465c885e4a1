"""Finds the boxes that may overlap or contain a box, so that rules are not compared pair by pair."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

from educe.check.formulas import Box
from educe.check.partitions import lowest


class _AtMost:
    """The members whose key is at most a given one, as a bit mask."""

    def __init__(self, pairs: list[tuple[int, int]]) -> None:
        self.keys: list[int] = []
        self.members = [0]
        for key, member in sorted(pairs):
            if self.keys[-1:] != [key]:
                self.keys.append(key)
                self.members.append(self.members[-1])
            self.members[-1] |= 1 << member

    def __call__(self, key: int) -> int:
        return self.members[bisect_right(self.keys, key)]


class BoxIndex:
    """Gives boxes as a bit mask of positions. It compares only first and last regions, so it may give too many."""

    def __init__(self, boxes: Sequence[Box]) -> None:
        self.everything = (1 << len(boxes)) - 1
        masks: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for member, box in enumerate(boxes):
            for subject, mask in box.items():
                masks[subject].append((mask, member))
        self._starts = {s: _AtMost([(lowest(mask), m) for mask, m in pairs]) for s, pairs in masks.items()}
        self._ends = {
            s: _AtMost([(-mask.bit_length(), m) for mask, m in pairs]) for s, pairs in masks.items()
        }

    def _spanning(self, box: Box, whole: bool) -> int:
        found = self.everything
        for subject, mask in box.items():
            if starts := self._starts.get(subject):
                first, last = lowest(mask), mask.bit_length() - 1
                start, end = (first, last) if whole else (last, first)
                found &= starts(start) & self._ends[subject](-end - 1) | ~starts.members[-1]
        return found

    def overlapping(self, box: Box) -> int:
        return self._spanning(box, whole=False)

    def containing(self, box: Box) -> int:
        """On the subjects of this box. A member may constrain others too."""
        return self._spanning(box, whole=True)
