"""The latest firings, kept so that a long run gives Python's cyclic collector little to go through."""

from __future__ import annotations

from collections import deque
from typing import Any

from educe.engine.production.matches import Match

Entries = deque[tuple[int, int, Match]]
"""The clock before and after each firing, and its match."""
_FIRINGS_IN_A_PAGE = 64


class Log:
    """The agenda writes the items of each match, and then the two times, to a flat page. Reading makes the entries."""

    def __init__(self, most: int) -> None:
        self.page: list[Any] = []
        self.full_at = _FIRINGS_IN_A_PAGE
        """The number of the firing after which the page should be turned."""
        self._pages: deque[list[Any]] = deque(maxlen=most // _FIRINGS_IN_A_PAGE + 2)
        self._entries: Entries = deque(maxlen=most)

    def turn(self, fired: int) -> None:
        self._pages.append(self.page)
        self.page, self.full_at = [], fired + _FIRINGS_IN_A_PAGE

    def read(self) -> Entries:
        """An interrupted firing may have left part of a record, which is dropped."""
        for page in (*self._pages, self.page):
            start, entries = 0, []
            while start < len(page):
                end = start + 2 + len(page[start].atoms) + len(page[start].computed)
                if end + 2 <= len(page):
                    entries.append((page[end], page[end + 1], tuple(page[start:end])))
                start = end + 2
            page.clear()
            self._entries += entries
        self._pages.clear()
        return self._entries
