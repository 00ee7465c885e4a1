"""The terminal side of the REPL: editing, history, highlighting and the bar."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from platformdirs import user_state_path
from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition, is_searching
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.lexers import Lexer
from prompt_toolkit.styles import Style

from educe.errors import printable
from educe.frontends.repl.commands import find_command
from educe.frontends.repl.completion import KEYWORDS, Completions

if TYPE_CHECKING:
    from educe.frontends.repl.shell import Shell

_TOKENS = re.compile(
    r'(?P<string>"[^"]*"?)|(?P<comment>#.*)|(?P<variable>\?\w+)|(?P<number>\b\d[\d_.]*)|(?P<word>\w+)|(?P<plain>.)'
)
_STYLE = {
    "keyword": "ansiblue bold",
    "string": "ansigreen",
    "comment": "italic ansibrightblack",
    "variable": "ansimagenta",
    "number": "ansicyan",
}


class Highlighter(Lexer):
    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        def line(number: int) -> StyleAndTextTuples:
            fragments: StyleAndTextTuples = []
            for found in _TOKENS.finditer(document.lines[number]):
                command = number == 0 and found.start() <= 1 and find_command(found[0])
                kind = "keyword" if command or found[0].casefold() in KEYWORDS else found.lastgroup
                fragments.append((f"class:{kind}", found[0]))
            return fragments

        return line


def _history() -> History:
    with suppress(OSError):
        path = user_state_path("educe", ensure_exists=True) / "history"
        path.touch(0o600)
        return FileHistory(path)
    return InMemoryHistory()


class Console:
    def __init__(self, shell: Shell) -> None:
        self.shell = shell
        keys = KeyBindings()
        keys.add("enter", filter=~is_searching)(self._enter)
        keys.add("c-c", filter=Condition(lambda: bool(get_app().current_buffer.text)))(self._clear)
        # Answers may be private, so only what is typed at the main prompt is kept on disk.
        self.main, self.asking = (
            PromptSession[str](
                history=history,
                completer=Completions(shell),
                complete_while_typing=False,
                lexer=Highlighter(),
                style=Style.from_dict(_STYLE),
                key_bindings=keys,
                bottom_toolbar=self._bar,
                reserve_space_for_menu=4,
                prompt_continuation="  ...  ",
                multiline=True,
            )
            for history in (_history(), InMemoryHistory())
        )

    def _clear(self, event: KeyPressEvent) -> None:
        """Ctrl-C first drops what is being typed, and only on an empty line pauses."""
        event.current_buffer.reset()

    def _enter(self, event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if self.shell.wants_more(buffer.text + "\n"):
            buffer.cursor_position = len(buffer.text)
            buffer.insert_text("\n")
        else:
            buffer.validate_and_handle()

    def _bar(self) -> str:
        shell, question = self.shell, self.shell.question
        if "\n" in get_app().current_buffer.text:
            return " a statement ends with a full stop, a query starts with ? │ Ctrl-C drops it"
        if question is None:
            return printable(
                f" {shell.kb.title or shell.kb.path or 'no knowledge base'} │ Tab completes │ help"
            )
        mark = ":" if question.type == "text" else ""
        commands = f"{mark}why, {mark}back, unknown, {mark}help"
        return printable(f" goal: {question.goal} │ {len(shell.session.answers)} answered │ {commands}")

    def read(self) -> str:
        return (self.asking if self.shell.question else self.main).prompt(self.shell.prompt)
