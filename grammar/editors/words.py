"""Patterns for the words of the language, which Python and TextMate read alike. Case must be ignored."""

from collections.abc import Iterable

from educe.keywords import CONSTANTS, KEYWORDS, PHRASES
from educe.types.values import TYPES


def _any_of(words: Iterable[str]) -> str:
    return r"\b(?:" + "|".join(word.replace(" ", r"\s+") for word in words) + r")\b"


KEYWORD = _any_of((*PHRASES, *(word for word in KEYWORDS if word not in CONSTANTS)))
CONSTANT = _any_of(CONSTANTS)
TYPE = _any_of(name for name, each in TYPES.items() if each.declarable) + r"(?!\s*\()"
