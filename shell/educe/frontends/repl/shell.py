"""The loop of the REPL: it asks, reads a line, and hands it to whatever serves it."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial

import click

from educe.errors import AnswerError, Error
from educe.explain.trace import trace
from educe.frontends import terminal
from educe.frontends.repl import lines, prompts
from educe.frontends.repl.commands import command_like, find_command
from educe.frontends.repl.lines import Sort
from educe.frontends.repl.recovery import Recovery
from educe.session.inputs.answers import Given
from educe.session.knowledge import KnowledgeBase
from educe.session.question import Question
from educe.session.saving.rebuilding import carry_on
from educe.session.session import Session
from educe.syntax.nodes import Statement
from educe.types.values import fold

TYPED = "typed"
"""What stands for the file's name in the place of a statement that was typed in."""


class Shell:
    def __init__(self, session: Session) -> None:
        self.question: Question | None = None
        """The question that is waiting for its answer."""
        self.consulting = False
        self.why_level = 0
        self.traced: set[str] | None = None
        """While tracing, the lines that have been shown."""
        self.finished = False
        self.interactive = sys.stdin.isatty()
        self.recovery = Recovery(self.interactive)
        self._statements = 0
        self._unread = ""
        self._broke_down = False
        self.adopt(session)

    @property
    def kb(self) -> KnowledgeBase:
        return self.session.kb

    @property
    def prompt(self) -> str:
        return "> " if self.question else "educe> "

    def adopt(self, session: Session) -> None:
        self.session, session.on_print = session, terminal.say
        self.question = None
        for reason in session.dropped:
            terminal.tell(f"dropped {reason}")

    @property
    def typed_statements(self) -> list[Statement]:
        statements = self.kb.program.statements
        return [s for s in statements if not s.span.source.path and s.span.source.name.startswith(TYPED)]

    # The loop

    def loop(self, consult: bool) -> None:
        read = self._reader()
        if consult:
            self.start()
        else:
            terminal.tell("educe: type `load car` and then `consult`, or `help`.")
        if not self.session.asked:
            self.recovery.offer(self.kb)
        while not self.finished:
            self._guarded(self._advance)
            try:
                self._guarded(partial(self.handle, read()))
            except KeyboardInterrupt:
                self._pause()
            except EOFError:
                if self.question and not self.interactive:  # piped answers ran out: say what is known
                    self._guarded(self.report)
                break
        if self.recovery.kept:
            terminal.tell("Your answers are kept: next time, `resume` goes on from here.")
        if self._broke_down and not self.interactive:
            raise click.exceptions.Exit(1)

    def _reader(self) -> Callable[[], str]:
        if self.interactive and sys.stdout.isatty():
            from educe.frontends.repl.console import Console

            return Console(self).read
        return self._read_piped

    def _read_piped(self) -> str:
        """Lines are echoed, so that the output reads as a transcript."""
        text, self._unread = self._unread or sys.stdin.readline().removeprefix("\ufeff"), ""
        if not text:
            raise EOFError
        while self.wants_more(text) and (line := sys.stdin.readline()):
            if lines.breaks_off(line):
                self._unread = line
                break
            text += line
        terminal.say(self.prompt + "\n".join(text.rstrip().splitlines()))
        return text

    def wants_more(self, text: str) -> bool:
        return lines.goes_on(text, self.question, self.kb.program.words)

    def _guarded(self, action: Callable[[], None]) -> None:
        try:
            action()
        except Error as error:
            terminal.say_error(error)
            if self.question:
                prompts.put(self.question, again=True)
        except KeyboardInterrupt:
            self._pause()

    def _pause(self) -> None:
        if not self.interactive:
            raise click.Abort
        if self.consulting:
            terminal.tell("Paused; your answers are kept. `consult` goes on, and `quit` leaves.")
        else:
            terminal.tell("`quit` or Ctrl-D leaves.")
        self.consulting, self.question = False, None

    # Consulting

    def start(self) -> None:
        if self.kb.title and not self.session.asked:
            terminal.say(self.kb.title, bold=True)
        if self.kb.inputs and not self.session.asked:
            terminal.tell("Answer, or type `why`, `unknown`, `back` or `help`.")
        self.go_on()

    def go_on(self) -> None:
        """Seek the next question anew."""
        self.consulting, self.question = True, None

    def _advance(self) -> None:
        if not self.consulting or self.question:
            return
        self._broke_down = False
        try:
            question = self.session.next_question()
            self.show_trace()
            if not question:
                self.report()
        except Error:
            self.consulting, self._broke_down = False, True
            raise
        if question:
            self.recovery.keep(self.session)
            self.ask(question)
        else:
            self.consulting = False
            self.recovery.discard()

    def ask(self, question: Question) -> None:
        self.consulting, self.question, self.why_level = True, question, 0
        prompts.put(question)

    def report(self) -> None:
        summary = self.session.result().summary()
        terminal.say()
        terminal.say_tree(summary)
        if self.kb.program.plans and not self.session.asked:
            terminal.tell("`plan` looks for moves that reach the goal, and `quit` leaves.")
        elif summary.supports and not self.session.asked:
            terminal.tell("`how` explains this, and `quit` leaves.")
        elif summary.supports:
            terminal.tell("`how` explains this, `change NAME` revises an answer, and `quit` leaves.")
        else:
            terminal.tell("Done. `facts` lists what is known, and `quit` leaves.")

    def show_trace(self) -> None:
        if self.traced is not None:
            firings = (f"fired {firing} (change {firing.time})" for firing in self.session.firings)
            for line in (*firings, *trace(self.session.memory)):
                if line not in self.traced:
                    self.traced.add(line)
                    terminal.tell(line)

    # Lines

    def handle(self, typed: str) -> None:
        if "\0" in typed:
            raise Error("this line is not plain text", help="if it comes from a file, save that as UTF-8")
        question = self.question
        sort, text = lines.sort_line(typed, question, self.kb.program.words)
        if sort is Sort.ANSWER and question:
            self._answer(question, text)
        elif sort is Sort.COMMAND:
            self._command(text)
        elif sort is Sort.STATEMENT:
            self._state(text)
        elif sort is Sort.NONSENSE:
            word = text.split()[0]
            mend = "`help` lists the commands; a statement ends with a full stop, and a query starts with `?`"
            raise Error(f"`{word}` is not a command", help=command_like(word) or mend)
        if question and question is self.question and sort is not Sort.COMMENT and not self.finished:
            prompts.put(question, again=True)

    def _command(self, text: str) -> None:
        found = find_command(text)
        assert found is not None
        command, argument = found
        if argument and not command.argument:
            raise Error(
                f"`{command.name}` takes nothing after it", help=f"`help {command.name}` says what it does"
            )
        if command.name != "why":
            self.why_level = 0
        command.run(self, argument)

    def _answer(self, question: Question, text: str) -> None:
        try:
            parts = lines.read_reply(question, text, self.kb.program.words)
        except AnswerError as error:
            error.help = error.help or command_like(text) or "answer again, or type `unknown` or `help`"
            raise
        given = Given(question.attribute, question.need.key, parts)
        meaning = prompts.understood(given, self.session.memory)
        if find_command(text) and not question.attribute.domain.choices:
            terminal.tell(f"  taken as the answer; for the command, type `:back` and then `:{text}`")
        elif question.attribute.domain.choices and fold(meaning) != fold(text):
            terminal.tell(f"  {meaning}")
        self.session.accept(given)
        self.question = None

    def _state(self, text: str) -> None:
        name = TYPED + (str(self._statements + 1) if self._statements else "")
        self.adopt(
            carry_on(self.session, self.kb.revised(self.kb.program.statements, text, name), terminal.say)
        )
        self._statements += 1
        terminal.tell("added")
