"""A message, the catalogue entry that words it, and how the two become text in some language."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Protocol, TypeAlias


class Translations(Protocol):
    """The part of `gettext.NullTranslations` that messages use. A message's code is its gettext context."""

    def pgettext(self, context: str, message: str, /) -> str: ...

    def npgettext(self, context: str, singular: str, plural: str, count: int, /) -> str: ...


_SPOKEN: ContextVar[Translations | None] = ContextVar("spoken", default=None)


@contextmanager
def speaking(translations: Translations | None) -> Iterator[None]:
    """Within it, `str()` of a message is in that language. Other threads and tasks keep theirs."""
    token = _SPOKEN.set(translations)
    try:
        yield
    finally:
        _SPOKEN.reset(token)


@dataclass(frozen=True, slots=True)
class Wording:
    """An entry of a catalogue. Calling it with its arguments gives a `Message`."""

    code: str
    english: str
    """A whole sentence or phrase, with a `{name}` for each argument."""
    plural: str | None = None
    """The English to use when the argument `count` is not 1."""

    def __call__(self, **arguments: object) -> Message:
        return Message(self, arguments)

    def fill(self, arguments: Mapping[str, object], translations: Translations | None) -> str:
        if self.plural is None:
            if translations is None:
                return self.english.format_map(arguments)
            template = translations.pgettext(self.code, self.english)
        else:
            count = arguments["count"]
            assert isinstance(count, int)
            if translations:
                template = translations.npgettext(self.code, self.english, self.plural, count)
            else:
                template = self.english if count == 1 else self.plural
        if translations:
            arguments = {
                name: value.render(translations) if isinstance(value, Message) else value
                for name, value in arguments.items()
            }
        return template.format_map(arguments)


@dataclass(frozen=True, slots=True)
class Separator:
    """A catalogue entry for what stands between the items of a list. Calling it gives the list as a `Message`."""

    code: str
    english: str

    def __call__(self, items: Iterable[Words]) -> Message:
        return Message(self, {"items": tuple(items)})

    def fill(self, arguments: Mapping[str, object], translations: Translations | None) -> str:
        items = arguments["items"]
        assert isinstance(items, tuple)
        between = translations.pgettext(self.code, self.english) if translations else self.english
        return between.join([render(item, translations) for item in items])


@dataclass(slots=True)
class Message:
    """Something to say to a person. `str()` gives it in English, or in the language of `speaking`."""

    wording: Wording | Separator
    arguments: Mapping[str, object]
    """Text, numbers and other messages."""

    @property
    def code(self) -> str:
        return self.wording.code

    def render(self, translations: Translations | None = None) -> str:
        return self.wording.fill(self.arguments, translations)

    def __str__(self) -> str:
        return self.wording.fill(self.arguments, _SPOKEN.get())

    def __hash__(self) -> int:
        return hash((self.code, frozenset(self.arguments.items())))

    def to_dict(self) -> dict[str, object]:
        """For JSON. An argument that is a message becomes such a dictionary too."""
        return {"code": self.code, "arguments": {name: _plain(x) for name, x in self.arguments.items()}}


Words: TypeAlias = str | Message
"""A message, or text that is never translated: a name, a value, a formula, or what a plug-in wrote."""


def render(words: Words, translations: Translations | None = None) -> str:
    return words if isinstance(words, str) else words.render(translations)


def _plain(argument: object) -> object:
    if isinstance(argument, Message):
        return argument.to_dict()
    if isinstance(argument, tuple):
        return [_plain(item) for item in argument]
    return argument if argument is None or isinstance(argument, int | float) else str(argument)


COMMAS = Separator("list.commas", ", ")
SEMICOLONS = Separator("list.semicolons", "; ")
AND = Separator("list.and", " and ")
OR = Separator("list.or", " or ")
