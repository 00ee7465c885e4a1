"""Conditions of the knowledge base that is being written, kept simple as they are joined and negated."""

from __future__ import annotations

from dataclasses import dataclass, field

from educe.errors import LimitError

LONGEST = 1_000_000
"""Of one written condition or term. Nested comparisons of conditions double in length at each level."""


def within_limit(text: str) -> str:
    if len(text) > LONGEST:
        mend = "split it over several decisions"
        raise LimitError(
            f"the expression comes to over {LONGEST:,} characters", help=mend, code="dmn-too-large"
        )
    return text


@dataclass(frozen=True)
class Condition:
    """A single test, which knows the text of its opposite, or parts that `and` or `or` joins."""

    text: str
    opposite: str = field(default="", compare=False)
    negative: bool = field(default=False, compare=False)
    """It is the opposite that reads better as the heading of a column."""
    word: str = field(default="", compare=False)
    parts: tuple[Condition, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        return self.text

    def __and__(self, other: Condition) -> Condition:
        return all_of(self, other)

    def __or__(self, other: Condition) -> Condition:
        return any_of(self, other)

    def __invert__(self) -> Condition:
        if self.word:
            return _joined("or" if self.word == "and" else "and", tuple(~part for part in self.parts))
        return Condition(self.opposite, self.text, not self.negative)

    @property
    def conjuncts(self) -> tuple[Condition, ...]:
        return self.parts if self.word == "and" else (self,)


ALWAYS = Condition("yes", word="and")
NEVER = Condition("no", word="or")


def test(text: str, opposite: str | None = None) -> Condition:
    return Condition(within_limit(text), opposite or f"not {text}")


def _joined(word: str, parts: tuple[Condition, ...]) -> Condition:
    neutral, decisive = (ALWAYS, NEVER) if word == "and" else (NEVER, ALWAYS)
    flat = dict.fromkeys(inner for part in parts for inner in (part.parts if part.word == word else (part,)))
    if decisive in flat:
        return decisive
    if len(flat) < 2:
        return next(iter(flat), neutral)
    text = f" {word} ".join(f"({part})" if part.word else part.text for part in flat)
    return Condition(within_limit(text), word=word, parts=tuple(flat))


def all_of(*parts: Condition) -> Condition:
    return _joined("and", parts)


def any_of(*parts: Condition) -> Condition:
    return _joined("or", parts)


def either(condition: Condition, then: Condition, otherwise: Condition) -> Condition:
    """`then` where the condition holds, and `otherwise` where it fails."""
    if then == otherwise:
        return then
    if then == ALWAYS:
        return condition | otherwise
    if otherwise == ALWAYS:
        return ~condition | then
    return condition & then | ~condition & otherwise
