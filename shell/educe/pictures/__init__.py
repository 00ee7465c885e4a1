"""Graphs and plots of a knowledge base, or of a case. Both draw themselves in a notebook."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from educe.api import KnowledgeBase, Session, consultation_of, rulebase_of
from educe.errors import Error
from educe.phrases import suggest
from educe.pictures import diagrams, subjects
from educe.pictures.graphs import Graph
from educe.pictures.plots import Plot
from educe.session.consultation import Consultation
from educe.session.inputs.cases import Case

__all__ = ["Graph", "Plot", "graph", "plot"]


def graph(
    source: KnowledgeBase | Session,
    name: str | None = None,
    *,
    kind: str | None = None,
    case: Case | None = None,
) -> Graph:
    """`kind` is `rules`, `names`, `bayes`, `semantic`, `tree`, `neural`, `how`, `search` or `map`.

    A name keeps what bears on it.
    """
    _check(kind, diagrams.KINDS)
    consultation = _consultation(source, case)
    kind = kind or diagrams.usual_kind(consultation.rulebase, bool(case or consultation.asked))
    if isinstance(source, KnowledgeBase) and kind in diagrams.OF_A_CASE:
        consultation.fire()
    return diagrams.KINDS[kind](consultation, name)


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
    consultation = _consultation(source, case)
    if isinstance(source, KnowledgeBase) and case:
        consultation.fire()
    return Plot(*subjects.chart(consultation, name, kind, [over] if isinstance(over, str) else over))


def _check(kind: str | None, kinds: Iterable[str]) -> None:
    if kind is not None and kind not in kinds:
        mend = suggest(kind, kinds) or f"the kinds are {', '.join(kinds)}"
        raise Error(f"`{kind}` is no kind of picture", help=mend, code="unknown-picture-kind")


def _consultation(source: KnowledgeBase | Session, case: Case | None) -> Consultation:
    """What to draw. A case is only tried: it leaves the caller's session alone, and makes no real `call`."""
    if isinstance(source, Session):
        consultation = consultation_of(source).copy(rehearsal=True) if case else consultation_of(source)
    elif isinstance(source, KnowledgeBase):
        consultation = Consultation(rulebase_of(source), rehearsal=True)
    else:
        raise Error(
            "a picture is drawn from a knowledge base or a session",
            help="pass `educe.load(…)`",
            code="invalid-picture-source",
        )
    if case:
        consultation.give(case)
    return consultation
