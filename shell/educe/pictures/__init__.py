"""Graphs and plots of a knowledge base, or of a case. Both draw themselves in a notebook."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from educe.errors import Error
from educe.phrases import suggest
from educe.pictures import diagrams, subjects
from educe.pictures.graphs import Graph
from educe.pictures.plots import Plot
from educe.session.knowledge import Case, KnowledgeBase
from educe.session.session import Session

__all__ = ["Graph", "Plot", "graph", "plot"]


def graph(
    source: KnowledgeBase | Session,
    name: str | None = None,
    *,
    kind: str | None = None,
    case: Case | None = None,
) -> Graph:
    """`kind` is `rules`, `names`, `bayes`, `semantic` or `how`. With a name, only what bears on it is drawn."""
    _check(kind, diagrams.KINDS)
    session = _session(source, case)
    kind = kind or diagrams.usual_kind(session.kb, bool(case or session.asked))
    if source is session.kb and kind in diagrams.OF_A_CASE:
        session.fire()
    return diagrams.KINDS[kind](session, name)


def plot(
    source: KnowledgeBase | Session,
    name: str | None = None,
    *,
    kind: str | None = None,
    case: Case | None = None,
    over: Sequence[str] | str = (),
) -> Plot:
    """`kind` is `sets`, `output`, `surface`, `distribution` or `training`; without it, the name decides."""
    _check(kind, subjects.KINDS)
    session = _session(source, case)
    if source is session.kb and case:
        session.fire()
    return Plot(*subjects.chart(session, name, kind, [over] if isinstance(over, str) else over))


def _check(kind: str | None, kinds: Iterable[str]) -> None:
    if kind is not None and kind not in kinds:
        mend = suggest(kind, kinds) or f"the kinds are {', '.join(kinds)}"
        raise Error(f"`{kind}` is no kind of picture", help=mend, code="unknown-picture-kind")


def _session(source: KnowledgeBase | Session, case: Case | None) -> Session:
    """The session to draw. A caller's own session is copied before a case is added to it."""
    if isinstance(source, Session):
        session = source.copy() if case else source
    elif isinstance(source, KnowledgeBase):
        session = source.session()
    else:
        raise Error(
            "a picture is drawn from a knowledge base or a session",
            help="pass `educe.load(…)`",
            code="invalid-picture-source",
        )
    if case:
        session.give(case)
    return session
