"""What a command can give back. A front end has one way of showing each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

from educe.errors import Error
from educe.messages import Words

if TYPE_CHECKING:
    from educe.authoring.testing import TestResult
    from educe.documents.output import Document
    from educe.explain.tree import Justification
    from educe.pictures.plots import Plot
    from educe.planning.plans import Comparison, Plan
    from educe.session.queries import Answers
    from educe.session.question import Question


@dataclass(frozen=True, slots=True)
class Text:
    """A part of the result."""

    words: Words
    role: Literal["plain", "heading", "comment"] = "plain"


@dataclass(frozen=True, slots=True)
class Notice:
    """A remark on what has happened or on what to do next, which is no part of the result."""

    words: Words


@dataclass(frozen=True, slots=True)
class Understood:
    """How an answer was taken, where that is not plain from what was typed."""

    words: Words


@dataclass(frozen=True, slots=True)
class Refusal:
    error: Error


@dataclass(frozen=True, slots=True)
class Asking:
    question: Question
    hint: Words
    """What kind of answer fits; empty where the menu or the question says it."""
    menu: Sequence[str]
    """The choices, which can be answered by their number, from 1."""
    again: bool


@dataclass(frozen=True, slots=True)
class Explanation:
    tree: Justification


@dataclass(frozen=True, slots=True)
class Conclusions:
    """The outcome of each goal."""

    tree: Justification


@dataclass(frozen=True, slots=True)
class Table:
    """Rows of a label and what belongs to it: a command and its help, or a place and its rule."""

    rows: Sequence[tuple[str, Words]]
    of: Literal["commands", "rules"]


@dataclass(frozen=True, slots=True)
class Ranking:
    """A numbered list."""

    items: Sequence[Words]
    complete: bool


@dataclass(frozen=True, slots=True)
class QueryAnswers:
    answers: Answers


@dataclass(frozen=True, slots=True)
class TestResults:
    results: Sequence[TestResult]


@dataclass(frozen=True, slots=True)
class Faults:
    name: Words
    """Of the knowledge base that was checked."""
    faults: Sequence[Error]


@dataclass(frozen=True, slots=True)
class SearchResult:
    found: Plan | Comparison


@dataclass(frozen=True, slots=True)
class Section:
    """The questions that follow belong to another section."""

    title: str


@dataclass(frozen=True, slots=True)
class Written:
    document: Document


@dataclass(frozen=True, slots=True)
class Drawing:
    picture: Plot


Reply: TypeAlias = (
    Text
    | Notice
    | Understood
    | Refusal
    | Asking
    | Explanation
    | Conclusions
    | Table
    | Ranking
    | QueryAnswers
    | TestResults
    | Faults
    | SearchResult
    | Section
    | Written
    | Drawing
)
Replies: TypeAlias = Iterator[Reply]
"""A command does its work as its replies are taken, so a front end can show each as it comes."""
