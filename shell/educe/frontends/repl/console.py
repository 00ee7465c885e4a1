"""The terminal side of the REPL: editing, history, highlighting and the bar."""

from __future__ import annotations

import re
from collections.abc import Callable

from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition, is_searching
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.lexers import Lexer
from prompt_toolkit.styles import Style

from educe.commands.dialogue import Dialogue
from educe.commands.lines import is_unfinished
from educe.commands.privacy import holds_no_answer
from educe.commands.questions import takes_any_text
from educe.commands.table import find_command
from educe.errors import printable
from educe.frontends.repl.completion import Completions
from educe.frontends.repl.history import PrivateHistory
from educe.keywords import KEYWORDS
from educe.messages import Message
from educe.messages import replies as m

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


class Console:
    def __init__(self, dialogue: Dialogue) -> None:
        self.dialogue = dialogue
        self.history = PrivateHistory()
        self._to_keep = ""
        keys = KeyBindings()
        keys.add("enter", filter=~is_searching)(self._enter)
        keys.add("c-c", filter=Condition(lambda: bool(get_app().current_buffer.text)))(self._clear)
        # Questions have a history of their own, so that Up offers answers there and commands elsewhere.
        self.main, self.asking = (
            PromptSession[str](
                history=history,
                completer=Completions(dialogue),
                complete_while_typing=False,
                lexer=Highlighter(),
                style=Style.from_dict(_STYLE),
                key_bindings=keys,
                bottom_toolbar=lambda: printable(f" {self._bar()}"),
                reserve_space_for_menu=4,
                prompt_continuation="  ...  ",
                multiline=True,
            )
            for history in (self.history, InMemoryHistory())
        )

    def _clear(self, event: KeyPressEvent) -> None:
        """Ctrl-C first drops what is being typed, and only on an empty line pauses."""
        event.current_buffer.reset()

    def _enter(self, event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if is_unfinished(self.dialogue, buffer.text + "\n"):
            buffer.cursor_position = len(buffer.text)
            buffer.insert_text("\n")
        else:
            buffer.validate_and_handle()

    def _bar(self) -> Message:
        rulebase, question = self.dialogue.rulebase, self.dialogue.question
        if "\n" in get_app().current_buffer.text:
            return m.BAR_STATEMENT()
        if question is None:
            return m.BAR_IDLE(title=rulebase.title or rulebase.path or m.BAR_EMPTY())
        mark = ":" if takes_any_text(question) else ""
        commands = f"{mark}why, {mark}back, unknown, {mark}help"
        return m.BAR_QUESTION(
            goal=question.goal, answered=len(self.dialogue.consultation.answers), commands=commands
        )

    def read(self, prompt: str) -> str:
        line = (self.asking if self.dialogue.question else self.main).prompt(prompt)
        self._to_keep = line if holds_no_answer(self.dialogue, line) else ""
        return line

    def served(self) -> None:
        if self._to_keep:
            self.history.keep(self._to_keep)
