"""Puts a question to the premises of a knowledge base, the nearest ones first."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from educe.engine.probe import Probe
from educe.errors import Span
from educe.ir.program import references
from educe.ir.scopes import close_scopes
from educe.reasoners.logic.deadline import Deadline
from educe.reasoners.logic.formulas import Premise, Problem
from educe.reasoners.logic.premises.facts import FactReader, Known
from educe.reasoners.logic.premises.links import linked
from educe.reasoners.logic.premises.theory import Theory
from educe.reasoners.logic.proof import Proof
from educe.reasoners.logic.prover import decide

if TYPE_CHECKING:
    from educe.session.session import Session


@dataclass
class Staged:
    question: Problem
    theory: Theory
    general: Sequence[Premise]
    """The axioms and rules."""
    known: Known

    @property
    def whole(self) -> Problem:
        return self._with([*self.general, *self.known.premises, *self.known.spare])

    def _with(self, premises: list[Premise]) -> Problem:
        return Problem(premises + self.question.premises, self.question.goals)

    def decide(self, method: str, deadline: Deadline) -> Proof:
        """The first stage gives the shortest work to read. A refutation stands only if the whole agrees."""
        near = premises = [*self.general, *self.known.premises]
        if self.question.goals:
            groups = [self.theory.symbols_of(premise.formula) for premise in premises]
            symbols = linked(groups, self.question.symbols)
            near = [
                each for each, group in zip(premises, groups, strict=True) if not symbols.isdisjoint(group)
            ]
        first = decide(self._with(near), method, deadline)
        if first.status == "refuted" and (self.known.spare or len(near) < len(premises)):
            second = decide(self.whole, "auto", deadline)
            return first if second.status == "refuted" else second
        return first


def question_in(session: Session, span: Span) -> Staged:
    """A typed question, with what the session now knows."""
    theory = Theory(session.kb.program)
    question = theory.names.question(span)
    general, attributes = theory.around(question)
    facts = FactReader(theory, attributes, theory.names.things_in(question))
    reads = tuple(facts.reads)
    close_scopes(reads)
    needed = [reference.attribute for reference in references(*reads)]
    model = session.model_for(needed)
    model.ensure(needed)
    return Staged(question, theory, general, facts.known(Probe(model).readings(reads, {}), {}))
