"""The built-in functions on text. Positions count from 1, and both ends are included."""

from __future__ import annotations

from collections.abc import Sequence

from educe import limits
from educe.errors import LimitError
from educe.messages import values as m
from educe.types.arithmetic import WrongType, as_whole
from educe.types.failures import Failure
from educe.types.markers import NO, YES, Value
from educe.types.values import List, make_list, show


def as_text(value: Value) -> str:
    if type(value) is not str:
        if value is YES or value is NO:  # text that spells one of these words may have been read as it
            return show(value)
        raise WrongType(value, "text")
    return value


def _joined(parts: Sequence[str], separator: str) -> str:
    """Bounded, since a rule that doubles a text would otherwise fill the memory in a few dozen steps."""
    if sum(map(len, parts)) + len(separator) * (len(parts) - 1) > limits.VALUE_SIZE:
        raise LimitError(m.TEXT_TOO_LONG(most=limits.VALUE_SIZE))
    return separator.join(parts)


def concat(*values: Value) -> str:
    return _joined([*map(show, values)], "")


def join(items: Value, separator: Value) -> str:
    if type(items) is not List:
        raise WrongType(items, "list")
    return _joined([*map(show, items)], as_text(separator))


def substring(text: Value, first: Value, last: Value = None) -> str:
    """What lies beyond the end of the text is left out."""
    if as_whole(first) < 1 or last is not None and as_whole(last) < 0:
        raise Failure(m.POSITIONS_FROM_ONE())
    return as_text(text)[first - 1 : last]


def split(text: Value, separator: Value) -> List:
    """Empty text has no parts."""
    if not as_text(separator):
        raise Failure(m.EMPTY_SEPARATOR())
    return make_list(as_text(text).split(as_text(separator)) if as_text(text) else ())
