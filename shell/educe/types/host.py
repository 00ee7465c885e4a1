"""Values of the host program as values of the language."""

from __future__ import annotations

import math
import numbers
from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import Enum
from typing import Any

from educe import limits
from educe.errors import AnswerError
from educe.messages import values as m
from educe.types.arithmetic import from_float, from_ratio, tidy, too_large
from educe.types.markers import NO, UNKNOWN, YES, Value
from educe.types.notation import naive
from educe.types.values import make_list, type_of
from educe.types.words import Lexicon, read_word

NO_WORDS: Lexicon = {}
_MOST_BITS = int(3.33 * limits.DIGITS)


def is_missing(raw: Any) -> bool:
    """None, NaN, or what pandas has for them."""
    if isinstance(raw, float | Decimal):
        return raw.is_nan() if isinstance(raw, Decimal) else math.isnan(raw)
    return raw is None or type(raw).__name__ in ("NAType", "NaTType")


def from_python(raw: Any, words: Lexicon = NO_WORDS, depth: int = 0) -> Value:
    """`None` and NaN are unknown. Text that spells one of `words` is that word."""
    kind = type(raw)
    if kind is int:
        if raw.bit_length() > _MOST_BITS:
            raise too_large()
        return raw
    if isinstance(raw, str):
        return read_word(str.__str__(raw), words)
    if isinstance(raw, (list, tuple)) and depth < limits.VALUE_DEPTH:
        items = [from_python(item, words, depth + 1) for item in raw]
        return UNKNOWN if UNKNOWN in items else make_list(items)
    if isinstance(raw, Enum) and not isinstance(raw, int):
        return read_word(raw.value if isinstance(raw.value, str) else raw.name, words)
    if kind is bool:
        return words.get("yes", YES) if raw else words.get("no", NO)
    if is_missing(raw):
        return UNKNOWN
    if isinstance(raw, float | Decimal):
        if isinstance(raw, float) and math.isinf(raw):
            raise AnswerError(m.INFINITE())
        return tidy(raw) if isinstance(raw, Decimal) else from_float(float(raw))
    if isinstance(raw, date):
        return naive(raw) if isinstance(raw, datetime) else date.fromordinal(raw.toordinal())
    if getattr(raw, "shape", None) == () and hasattr(raw, "dtype"):
        return from_python(_numpy_item(raw), words)
    if isinstance(raw, numbers.Rational):
        return from_ratio(int(raw.numerator), int(raw.denominator))
    if not isinstance(raw, list | tuple) and not type_of(raw).untyped:
        return raw
    if isinstance(raw, numbers.Real):
        return from_python(float(raw))
    if kind.__name__ == "UUID":
        return str(raw)
    mend = m.PASS_A_COUNT() if isinstance(raw, timedelta) else m.PASS_A_VALUE(depth=limits.VALUE_DEPTH)
    raise AnswerError(m.FOREIGN(kind=kind.__name__), help=mend)


def _numpy_item(scalar: Any) -> Any:
    match scalar.dtype.kind:
        case "f":  # a float32 has a shortest form of its own, which widening it would lose
            return float(str(scalar))
        case "m":
            return None if scalar != scalar else timedelta()
        case "M" if type(scalar.item()) is int:  # finer than Python's microseconds
            return scalar.astype("datetime64[us]").item()
    return scalar.item()
