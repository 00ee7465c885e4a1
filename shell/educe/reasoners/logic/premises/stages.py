"""Puts a question to the premises of a knowledge base, the nearest ones first."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from educe.engine.memory import WorkingMemory
from educe.engine.probe import Probe
from educe.errors import Span
from educe.ir.attributes import Attribute
from educe.ir.program import Program, references
from educe.ir.scopes import close_scopes
from educe.reasoners.logic.deadline import Deadline
from educe.reasoners.logic.formulas import Premise, Problem
from educe.reasoners.logic.premises.facts import CaseFacts, FactReader
from educe.reasoners.logic.premises.links import linked
from educe.reasoners.logic.premises.theory import Theory
from educe.reasoners.logic.proof import Proof
from educe.reasoners.logic.prover import decide

MemoryFor: TypeAlias = Callable[[Sequence[Attribute]], WorkingMemory]
"""Gives the working memory of a case, in which these attributes can be evaluated."""


@dataclass
class StagedQuestion:
    question: Problem
    theory: Theory
    general: Sequence[Premise]
    """The axioms and rules."""
    known: CaseFacts

    @property
    def whole(self) -> Problem:
        return self._with([*self.general, *self.known.premises, *self.known.spare])

    def _with(self, premises: list[Premise]) -> Problem:
        return Problem(premises + self.question.premises, self.question.goals)

    def decide(self, method: str, deadline: Deadline) -> Proof:
        """Try the premises that share symbols with the question, since they give the shortest work to read.

        A counter-model of those counts only if all the premises together have one too.
        """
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


def question_in(program: Program, memory_for: MemoryFor, span: Span, arrow_sequent: bool) -> StagedQuestion:
    """A typed question, with the facts that the case has now."""
    theory = Theory(program)
    question = theory.names.question(span, arrow_sequent=arrow_sequent)
    general, attributes = theory.around(question)
    facts = FactReader(theory, attributes, theory.names.things_in(question))
    reads = tuple(facts.reads)
    close_scopes(reads)
    needed = [reference.attribute for reference in references(*reads)]
    memory = memory_for(needed)
    memory.ensure(needed)
    return StagedQuestion(question, theory, general, facts.known(Probe(memory).readings(reads, {}), {}))
