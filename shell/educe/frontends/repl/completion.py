"""What Tab offers in the REPL."""

from __future__ import annotations

from collections.abc import Iterable

from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document

from educe.commands.completion import offers, path_begun
from educe.commands.dialogue import Dialogue
from educe.errors import printable


class Completions(Completer):
    def __init__(self, dialogue: Dialogue) -> None:
        self.dialogue = dialogue

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterable[Completion]:
        typed = document.text_before_cursor
        for text, replaces, meaning in offers(self.dialogue, typed):
            yield Completion(text, -replaces, display_meta=printable(str(meaning)))
        if (path := path_begun(typed)) is not None:
            yield from PathCompleter(expanduser=True).get_completions(Document(path), complete_event)
