"""Messages as data: a stable code and its arguments, which only a front end puts into words.

`message.py` has the types. Every other module here is the catalogue of one part of educe.
"""

from educe.messages.message import (
    AND,
    COMMAS,
    OR,
    SEMICOLONS,
    Message,
    Separator,
    Translations,
    Wording,
    Words,
    render,
    speaking,
)

__all__ = [
    "AND",
    "COMMAS",
    "OR",
    "SEMICOLONS",
    "Message",
    "Separator",
    "Translations",
    "Wording",
    "Words",
    "render",
    "speaking",
]
