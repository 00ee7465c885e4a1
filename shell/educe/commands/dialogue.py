"""The state that commands share, and the course of a consultation from one question to the next."""

from __future__ import annotations

from collections.abc import Callable

from educe.api import Session
from educe.commands import questions
from educe.commands.recovery import Recovery
from educe.commands.replies import Conclusions, Notice, Replies, Section, Text
from educe.engine.probe import Probe
from educe.engine.questions.needs import Need
from educe.errors import Error
from educe.explain.members import MemberNames
from educe.explain.trace import trace
from educe.messages import COMMAS, Message
from educe.messages import replies as m
from educe.session.consultation import Consultation
from educe.session.inputs.cases import Entries
from educe.session.question import Question
from educe.session.rulebase import Rulebase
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
        consultation: Consultation,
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
        self.queued: list[Need] = []
        """Questions that a `change` puts next, whether or not a goal needs them."""
        self.section: str | None = None
        """That of the latest question."""
        self.why_level = 0
        self.traced: set[str] | None = None
        """While tracing, the lines that have been shown."""
        self.stepped: list[list[str]] = []
        """The steps of chaining that `step` has shown."""
        self.additions = 0
        """How many times statements have been typed in."""
        self.failed = False
        """The latest attempt to go on ended in an error of the rules."""
        self.finished = False
        self.consultation = consultation
        consultation.on_print = self.on_print

    @property
    def rulebase(self) -> Rulebase:
        return self.consultation.rulebase

    @property
    def session(self) -> Session:
        """The consultation under its public face, which also plans, proves, saves and tries other answers."""
        return Session(self.consultation)

    @property
    def typed_statements(self) -> list[Statement]:
        statements = self.rulebase.program.statements
        return [s for s in statements if not s.span.source.path and s.span.source.name.startswith(TYPED)]

    def adopt(self, consultation: Consultation) -> Replies:
        """Go on with another session, and say which answers did not carry over into it."""
        self.consultation, consultation.on_print = consultation, self.on_print
        self.question, self.queued = None, []
        return self._dropped()

    def _dropped(self) -> Replies:
        yield from (Notice(m.DROPPED(what=reason)) for reason in self.consultation.dropped)
        yield from map(Notice, self.consultation.changed)

    def open(self, consult: bool) -> Replies:
        """What is said before the first line is read."""
        yield from self._dropped()
        yield from self.start() if consult else [Notice(m.WELCOME())]
        if not self.consultation.asked:
            yield from self.recovery.offer(self.rulebase)

    def start(self) -> Replies:
        self.go_on()
        self.section = None
        if self.rulebase.title and not self.consultation.asked:
            yield Text(self.rulebase.title, "heading")
        if self.rulebase.inputs and not self.consultation.asked:
            yield Notice(m.HOW_TO_ANSWER())

    def go_on(self) -> None:
        """Have `advance` seek the next question anew."""
        self.consulting, self.question, self.queued = True, None, []

    def pause(self) -> Replies:
        notice = Notice(m.PAUSED() if self.consulting else m.HOW_TO_LEAVE())
        self.consulting, self.question, self.queued = False, None, []
        yield notice

    def advance(self) -> Replies:
        """Run on to the next question, or to the conclusions."""
        if not self.consulting or self.question:
            return
        if self.queued:
            yield from self.ask_again(self.queued.pop(0))
            return
        self.failed = False
        try:
            question = self.consultation.next_question()
            yield from self.new_trace()
            if not question:
                yield from self.conclude()
        except Error:
            self.consulting, self.failed = False, True
            raise
        if question:
            yield from self.recovery.keep(self.consultation)
            yield from self.ask(question)
        else:
            self.consulting = False
            self.recovery.discard()

    def ask(self, question: Question) -> Replies:
        self.consulting, self.question, self.why_level = True, question, 0
        if question.section and question.section != self.section:
            yield Section(question.section)
        self.section = question.section
        yield questions.asking(question)

    def ask_again(self, need: Need) -> Replies:
        """The old answer stands until there is a new one."""
        so_far = self.consultation.asked.get((need.attribute, need.key))
        return self.ask(Question(self.consultation.memory, need, so_far))

    def submit(self, answer: Entries) -> Replies:
        """Enter an answer, and say which later ones a requirement takes back for it."""
        withdrawn = self.consultation.submit(answer)
        self.question = None
        if withdrawn:
            names = COMMAS(
                map(MemberNames(Probe(self.consultation.memory)).in_text, (given.name for given in withdrawn))
            )
            yield Notice(m.ASKED_AGAIN(broken=self.consultation.broken, names=names))

    def conclude(self) -> Replies:
        summary = self.consultation.result().summary()
        yield Conclusions(summary)
        if self.rulebase.program.plans and not self.consultation.asked:
            yield Notice(m.NEXT_PLAN())
        elif summary.supports and self.consultation.asked and self.rulebase.program.lists:
            yield Notice(m.NEXT_WITH_LISTS())
        elif summary.supports:
            yield Notice(m.NEXT_HOW_OR_CHANGE() if self.consultation.asked else m.NEXT_HOW())
        else:
            yield Notice(m.NEXT_FACTS())

    def new_trace(self) -> Replies:
        """While tracing, the lines that have not been shown yet."""
        if self.traced is None:
            return
        lines: list[Message] = [m.FIRED_AT(firing=str(f), time=f.time) for f in self.consultation.firings]
        for line in (*lines, *trace(self.consultation.memory)):
            if (text := str(line)) not in self.traced:
                self.traced.add(text)
                yield Notice(line)
