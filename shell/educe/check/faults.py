"""What `check` reports."""

from __future__ import annotations

from typing import Any

from educe.errors import Error, Span
from educe.ir import program as p
from educe.ir.printer import Printer
from educe.messages import Message, Words


class Fault(Error):
    """A flaw in a knowledge base that loads. It is returned, never raised."""

    severity = "warning"

    def __init__(
        self,
        code: str,
        message: Message,
        span: Span,
        help: Words,
        topic: str = "",
        answers: str | None = None,
    ) -> None:
        """`code` is the kind of fault that the manual lists, such as `subsumed`. Its message's code is finer."""
        super().__init__(message, span, help, code=code)
        self.topic = topic
        """Tells apart faults of one kind at one place."""
        self.answers = answers
        """Answers that show it, as `--given` takes them."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Fault, (self.code, self.cause, self.span, self.mend, self.topic, self.answers)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"code": self.code, "answers": self.answers}


def conclusion(rule: p.Rule) -> str:
    return Printer(within=rule.condition).atom(rule.head, rule.cf < 0)
