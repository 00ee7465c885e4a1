"""Small pieces of text for people: suggestions, counts, lists and columns."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence

from educe.messages import Message
from educe.messages.replies import DID_YOU_MEAN


def suggestion(word: str, candidates: Iterable[str]) -> Message | None:
    """Ask "did you mean", but only about a candidate that is close."""
    from difflib import get_close_matches

    spellings = {name.casefold(): name for name in candidates if abs(len(name) - len(word)) <= 6}
    close = get_close_matches(word.casefold(), spellings, n=1, cutoff=0.72)
    # Two swapped letters spoil too much of a short word for that measure.
    close = close or [name for name in spellings if sorted(name) == sorted(word.casefold()) and len(name) > 2]
    return DID_YOU_MEAN(name=spellings[close[0]]) if close else None


def suggest(word: str, candidates: Iterable[str]) -> str | None:
    """A `suggestion` in English, for errors that only the author of a knowledge base reads."""
    found = suggestion(word, candidates)
    return str(found) if found else None


def abridged(texts: Sequence[str], most: int, joint: str = ", ") -> str:
    """A list for people to read, which ends in "…" where it is too long."""
    return joint.join([*texts[:most], "…"] if len(texts) > most else texts)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def plural(number: int, noun: str) -> str:
    """As a sentence has it: "no arguments", "1 argument"."""
    return counted(number, noun) if number else f"no {noun}s"


def aligned(rows: Sequence[Sequence[str]], right: Container[int] = ()) -> list[str]:
    """The lines of a table. `right` are the columns that hold numbers."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]

    def padded(column: int, cell: str) -> str:
        return cell.rjust(widths[column]) if column in right else cell.ljust(widths[column])

    return ["  ".join(map(padded, range(len(row)), row)).rstrip() for row in rows]
