"""The latest firings, kept so that a firing costs little and leaves the cyclic collector nothing to go through."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from educe.engine.production.matches import Match
from educe.engine.production.patterns import Pattern

Entries = deque[tuple[int, int, Match]]
"""The clock before and after each firing, and its match."""
Record = tuple[Any, ...]
"""A match with the number of its pattern in front, and the clock before the firing at its end."""
FIRINGS_IN_A_PAGE = 256


class Log:
    """Generated code appends a record to the page before a firing, and the clock after it.

    The page begins with the number of earlier firings. So its length tells how many there have been, and whether
    one is under way, wherever an interrupt comes.
    """

    def __init__(self, patterns: Sequence[Pattern], most: int) -> None:
        self.page: list[Any] = [0]
        self._patterns = patterns
        self._pages: deque[tuple[Any, ...]] = deque(maxlen=most // FIRINGS_IN_A_PAGE + 2)
        self._counts: Counter[int] = Counter()
        self._entries: Entries = deque(maxlen=most)
        self._read = 0

    @property
    def fired(self) -> int:
        earlier: int = self.page[0]
        return earlier + (len(self.page) - 1) // 2

    def carry_over(self, fired: int, entries: Sequence[tuple[int, int, Match]]) -> None:
        """Must come before the first firing."""
        self.page[0] = self._read = fired
        self._entries += entries

    @property
    def under_way(self) -> Record | None:
        return None if len(self.page) % 2 else self.page[-1]

    def match_of(self, record: Record) -> Match:
        return self._patterns[record[0]], *record[1:-1]

    def turn(self) -> None:
        self._pages.append(tuple(self.page))
        self._counts.update(map(itemgetter(0), self.page[1::2]))
        self.page[:] = (self.fired,)

    def counts(self) -> Counter[Pattern]:
        counts = self._counts + Counter(map(itemgetter(0), self.page[1:-1:2]))
        return Counter({self._patterns[number]: count for number, count in counts.items()})

    def read(self) -> Entries:
        for page in (*self._pages, self.page):
            start = 1 + 2 * max(self._read - page[0], 0)
            pairs = zip(page[start::2], page[start + 1 :: 2], strict=False)
            self._entries += [(record[-1], end, self.match_of(record)) for record, end in pairs]
            self._read = max(self._read, page[0] + (len(page) - 1) // 2)
        self._pages.clear()
        return self._entries
