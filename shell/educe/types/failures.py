"""How a computation says that it has no value."""

from __future__ import annotations

from educe.messages import Words

FAILURES = (ArithmeticError, TypeError, ValueError)
"""What an expression raises when it has no value. Its test is then unknown."""


class Failure(ValueError):
    """A computation that fails for a reason which its message gives."""

    def __init__(self, reason: Words) -> None:
        super().__init__(reason)
        self.reason = reason


class NoValue(Failure):
    """An expression reads something that has no value."""
