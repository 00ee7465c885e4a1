"""Messages as data: a stable code and its arguments, which only a front end puts into words."""

from educe.messages.message import Message, Wording

__all__ = ["Message", "Wording"]
