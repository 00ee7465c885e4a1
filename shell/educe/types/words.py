"""Names and words: how they compare, and how they are spelt."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Mapping
from typing import TypeAlias

from educe.keywords import RESERVED
from educe.types.markers import NO, YES, Value

Lexicon: TypeAlias = Mapping[str, Value]
"""Words by their folded form."""

TRUTHS = {"yes": YES, "true": YES, "no": NO, "false": NO}
TYPED_TRUTHS = TRUTHS | {"y": YES, "t": YES, "1": YES, "1.0": YES, "n": NO, "f": NO, "0": NO, "0.0": NO}
BLANKS = frozenset({"unknown", "na", "n/a", "#n/a", "n.a.", "nan", "null", "\\n", "?", "_", "__", "–", "—"})
"""How exports spell an empty cell, folded. Each is a value like any other where the domain admits it."""
CERTAINTY_WORDS = {"definitely": 1, "almost certainly": 0.8, "probably": 0.6, "maybe": 0.4}
_SEPARATORS = re.compile(r"[\s_-]")
_WORD = re.compile(r"[^\W\d_]\w*")


class _Folded(dict[str, str]):
    """A cache that visitors cannot fill: it keeps a bounded number of short texts."""

    def __missing__(self, text: str) -> str:
        folded = _SEPARATORS.sub("_", unicodedata.normalize("NFC", text.strip().casefold()))
        if len(text) <= 100:
            if len(self) >= 16_384:
                self.clear()
            self[text] = folded
        return folded


fold: Callable[[str], str] = _Folded().__getitem__
"""The form in which names and words compare: no case, one separator, composed accents."""


def bare(key: str) -> str:
    """A folded word without full-width letters, quotes or invisible marks around it, or a full stop after it."""
    plain = key if key.isascii() else fold(unicodedata.normalize("NFKC", key))
    return plain.removesuffix(".").strip('"“”„\u200b\ufeff')


def read_word(text: str, words: Lexicon) -> Value:
    return words.get(fold(text)) or unicodedata.normalize("NFC", text)


def quote(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("\t", "\\t")
    return f'"{escaped}"'


def is_word(text: str) -> bool:
    """Whether it can be written without quotes."""
    return bool(_WORD.fullmatch(text)) and text.casefold() not in RESERVED


def spell_name(name: str) -> str:
    return name if is_word(name) else f"'{name}'"
