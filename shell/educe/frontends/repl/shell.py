"""The loop of the REPL: it reads a line, and shows the replies to it."""

from __future__ import annotations

import sys
from typing import Protocol

import click

from educe.api import Session, consultation_of
from educe.commands import lines
from educe.commands.dialogue import Dialogue
from educe.commands.dispatch import guarded, serve
from educe.commands.recovery import Recovery
from educe.commands.replies import Refusal, Replies
from educe.frontends import terminal
from educe.frontends.repl.display import show
from educe.messages import replies as m


class Reader(Protocol):
    def read(self, prompt: str) -> str:
        """The next line, or all the lines of a statement. Raises `EOFError` at the end."""

    def served(self) -> None:
        """The line that was read last has been served without a refusal."""


class PipeReader:
    """Lines are echoed, so that the output reads as a transcript."""

    def __init__(self, dialogue: Dialogue) -> None:
        self.dialogue = dialogue
        self._unread = ""

    def read(self, prompt: str) -> str:
        text, self._unread = self._unread or sys.stdin.readline().removeprefix("\ufeff"), ""
        if not text:
            raise EOFError
        while lines.is_unfinished(self.dialogue, text) and (line := sys.stdin.readline()):
            if lines.breaks_off(line):
                self._unread = line
                break
            text += line
        terminal.say(prompt + "\n".join(text.rstrip().splitlines()))
        return text

    def served(self) -> None:
        """Piped lines have no history."""


class Shell:
    def __init__(self, session: Session) -> None:
        self.interactive = sys.stdin.isatty()
        self.progress = terminal.Progress()
        self.dialogue = Dialogue(
            consultation_of(session),
            recovery=Recovery(self.interactive),
            on_print=terminal.say,
            on_progress=self.progress,
        )

    @property
    def session(self) -> Session:
        """The present one: `load`, `reload` and a typed statement each make another."""
        return self.dialogue.session

    def loop(self, consult: bool) -> None:
        dialogue, reader = self.dialogue, self._reader()
        self._show(dialogue.open(consult))
        while not dialogue.finished:
            try:
                self._show(dialogue.advance())
                if self.handle(reader.read("> " if dialogue.question else "educe> ")):
                    reader.served()
            except KeyboardInterrupt:
                if not self.interactive:
                    raise click.Abort from None
                self._show(dialogue.pause())
            except EOFError:
                if dialogue.question and not self.interactive:  # piped answers ran out: say what is known
                    self._show(dialogue.conclude())
                break
        if dialogue.recovery.kept:
            terminal.tell(m.KEPT())
        if dialogue.failed and not self.interactive:
            raise click.exceptions.Exit(1)

    def handle(self, typed: str) -> bool:
        """Serve a line. False if it was refused."""
        return self._show(serve(self.dialogue, typed))

    def _show(self, replies: Replies) -> bool:
        refused = False
        with self.progress:
            for reply in guarded(self.dialogue, replies):
                self.progress.clear()
                show(reply)
                refused |= isinstance(reply, Refusal)
        return not refused

    def _reader(self) -> Reader:
        if self.interactive and sys.stdout.isatty():
            from educe.frontends.repl.console import Console

            return Console(self.dialogue)
        return PipeReader(self.dialogue)
