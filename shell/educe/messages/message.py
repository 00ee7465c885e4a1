"""A message, and the catalogue entry that words it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Wording:
    """An entry of a catalogue. Calling it with its arguments gives a `Message`."""

    code: str
    english: str
    """A whole sentence or phrase, with a `{name}` for each argument."""

    def __call__(self, **arguments: object) -> Message:
        return Message(self, arguments)


@dataclass(frozen=True, slots=True)
class Message:
    wording: Wording
    arguments: Mapping[str, object]
    """Text, numbers and other messages."""

    @property
    def code(self) -> str:
        return self.wording.code

    def __str__(self) -> str:
        return self.wording.english.format_map(self.arguments)
