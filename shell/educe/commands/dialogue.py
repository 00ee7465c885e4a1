"""The state that commands share, and the course of a consultation from one question to the next."""

from __future__ import annotations

from collections.abc import Callable

from educe.commands import questions
from educe.commands.recovery import Recovery
from educe.commands.replies import Conclusions, Notice, Replies, Text
from educe.errors import Error
from educe.explain.trace import trace
from educe.messages import Message
from educe.messages import replies as m
from educe.session.knowledge import KnowledgeBase
from educe.session.question import Question
from educe.session.session import Session
from educe.syntax.nodes import Statement

TYPED = "typed"
"""What stands for the file's name in the place of a statement that was typed in."""


class Dialogue:
    """One person's session, and where the conversation about it stands.

    `on_print` gets the lines that rules print, at once; without it they come among the replies.
    `on_progress` gets the nodes that a search has expanded and those that wait.
    """

    def __init__(
        self,
        session: Session,
        *,
        recovery: Recovery | None = None,
        on_print: Callable[[str], None] | None = None,
        on_progress: Callable[[int, int], None] | None = None,
    ) -> None:
        self.printed: list[str] = []
        """Lines that rules have printed, and that no reply has carried yet."""
        self.on_print = on_print or self.printed.append
        self.on_progress = on_progress
        self.recovery = recovery or Recovery(enabled=False)
        self.question: Question | None = None
        """The question that is waiting for its answer."""
        self.consulting = False
        """Whether `advance` seeks the next question."""
        self.why_level = 0
        self.traced: set[str] | None = None
        """While tracing, the lines that have been shown."""
        self.additions = 0
        """How many times statements have been typed in."""
        self.failed = False
        """The latest attempt to go on ended in an error of the rules."""
        self.finished = False
        self.session = session
        session.on_print = self.on_print

    @property
    def kb(self) -> KnowledgeBase:
        return self.session.kb

    @property
    def typed_statements(self) -> list[Statement]:
        statements = self.kb.program.statements
        return [s for s in statements if not s.span.source.path and s.span.source.name.startswith(TYPED)]

    def adopt(self, session: Session) -> Replies:
        """Go on with another session, and say which answers did not carry over into it."""
        self.session, session.on_print = session, self.on_print
        self.question = None
        return self._dropped()

    def _dropped(self) -> Replies:
        return (Notice(m.DROPPED(what=reason)) for reason in self.session.dropped)

    def open(self, consult: bool) -> Replies:
        """What is said before the first line is read."""
        yield from self._dropped()
        yield from self.start() if consult else [Notice(m.WELCOME())]
        if not self.session.asked:
            yield from self.recovery.offer(self.kb)

    def start(self) -> Replies:
        self.go_on()
        if self.kb.title and not self.session.asked:
            yield Text(self.kb.title, "heading")
        if self.kb.inputs and not self.session.asked:
            yield Notice(m.HOW_TO_ANSWER())

    def go_on(self) -> None:
        """Have `advance` seek the next question anew."""
        self.consulting, self.question = True, None

    def pause(self) -> Replies:
        notice = Notice(m.PAUSED() if self.consulting else m.HOW_TO_LEAVE())
        self.consulting, self.question = False, None
        yield notice

    def advance(self) -> Replies:
        """Run on to the next question, or to the conclusions."""
        if not self.consulting or self.question:
            return
        self.failed = False
        try:
            question = self.session.next_question()
            yield from self.new_trace()
            if not question:
                yield from self.conclude()
        except Error:
            self.consulting, self.failed = False, True
            raise
        if question:
            yield from self.recovery.keep(self.session)
            yield from self.ask(question)
        else:
            self.consulting = False
            self.recovery.discard()

    def ask(self, question: Question) -> Replies:
        self.consulting, self.question, self.why_level = True, question, 0
        yield questions.asking(question)

    def conclude(self) -> Replies:
        summary = self.session.result().summary()
        yield Conclusions(summary)
        if self.kb.program.plans and not self.session.asked:
            yield Notice(m.NEXT_PLAN())
        elif summary.supports:
            yield Notice(m.NEXT_HOW_OR_CHANGE() if self.session.asked else m.NEXT_HOW())
        else:
            yield Notice(m.NEXT_FACTS())

    def new_trace(self) -> Replies:
        """While tracing, the lines that have not been shown yet."""
        if self.traced is None:
            return
        lines: list[Message] = [m.FIRED_AT(firing=str(f), time=f.time) for f in self.session.firings]
        for line in (*lines, *trace(self.session.memory)):
            if (text := str(line)) not in self.traced:
                self.traced.add(text)
                yield Notice(line)
