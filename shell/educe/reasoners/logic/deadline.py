"""The time limit of a search."""

from __future__ import annotations

import time
from collections.abc import Callable

from educe.messages import Message
from educe.messages import logic as m

SECONDS = 10.0


class GaveUp(Exception):
    """A search or a check stopped without an answer."""

    def __init__(self, reason: Message) -> None:
        super().__init__(reason)
        self.reason = reason


class TimedOut(GaveUp):
    pass


class Deadline:
    def __init__(
        self, seconds: float, clock: Callable[[], float] = time.monotonic, reason: Message | None = None
    ) -> None:
        self.seconds = seconds
        self.reason = reason or m.OUT_OF_TIME(seconds=seconds)
        self.clock = clock
        self.end = clock() + seconds

    @property
    def left(self) -> float:
        return self.end - self.clock()

    def check(self) -> None:
        if self.clock() > self.end:
            raise TimedOut(self.reason)

    def within(self, seconds: float) -> Deadline:
        """A deadline that ends after this many seconds, or with this one if that is sooner."""
        return Deadline(min(seconds, self.left), self.clock)

    def for_checking(self) -> Deadline:
        """A result that came at the last moment still gets a little time to be checked."""
        seconds = max(self.left, 0) + self.seconds / 5 + 0.1
        return Deadline(seconds, self.clock, m.CHECK_OUT_OF_TIME())
