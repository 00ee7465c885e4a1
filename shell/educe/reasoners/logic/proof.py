"""The result of a prover, as text for people and as data for programs."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from educe.errors import printable
from educe.explain.tree import Justification
from educe.reasoners.logic.answers import Answer, extract_answers
from educe.reasoners.logic.certificates import Line, Model, Refutation, Table
from educe.reasoners.logic.display import models, steps
from educe.reasoners.logic.display.normal_form import NormalForm
from educe.reasoners.logic.formats import dimacs, tptp
from educe.reasoners.logic.formulas import Problem

_MOST_IN_HOW = 200


@dataclass(repr=False)
class Proof:
    problem: Problem
    method: str
    status: str = "gave_up"
    """`proved`, `refuted` or `gave_up`. Without a conclusion, the first two mean unsatisfiable and satisfiable."""
    reason: str = ""
    """Why it gave up, or what else a reader should know."""
    timed_out: bool = False
    checked: bool = True
    """False where there is nothing to check: after saturation, and on the word of python-sat."""
    refutation: Refutation | None = None
    lines: list[Line] | None = None
    table: Table | None = None
    world: Model | None = None
    other_answers: list[Answer] = field(default_factory=list)
    """More values for an existential conclusion. Each of these fits."""
    answers_left: bool = False
    """The search for other answers ended at a limit."""

    @property
    def szs(self) -> str:
        """The status in the words of the SZS ontology."""
        if self.status == "gave_up":
            return "Timeout" if self.timed_out else "GaveUp"
        if self.status == "proved":
            return "Theorem" if self.problem.goals else "Unsatisfiable"
        return "CounterSatisfiable" if self.problem.goals else "Satisfiable"

    @property
    def verdict(self) -> str:
        if self.status == "gave_up":
            return f"gave up: {self.reason}"
        return self.status if self.problem.goals else f"{self.status}: {self.szs.lower()}"

    @property
    def length(self) -> int:
        if self.refutation:
            return len(self.refutation.steps)
        return len(self.table.rows if self.table else self.lines or ())

    @cached_property
    def answers(self) -> list[Answer]:
        """Values for an existential conclusion. Of several, at least one fits."""
        return extract_answers(self.problem, self.refutation) if self.refutation else []

    @cached_property
    def normal_form(self) -> NormalForm:
        """The seven steps from the premises and the negated conclusion to clauses."""
        return NormalForm(self.problem)

    @cached_property
    def model(self) -> dict[str, Any] | None:
        """The truth of each proposition. A first-order model has a `domain`, `functions` and `predicates`."""
        return models.describe(self.problem, self.world) if self.world else None

    @cached_property
    def steps(self) -> list[dict[str, Any]]:
        """Numbered clauses, Wang's lines, or the rows of the table."""
        if self.refutation:
            return list(steps.of_refutation(self.problem, self.refutation))
        return steps.of_table(self.table) if self.table else steps.of_lines(self.lines or [])

    @property
    def from_contradiction(self) -> bool:
        """Whether the proof of a conclusion has no use for that conclusion."""
        if not (self.refutation and self.problem.goals):
            return False
        sources = self.refutation.sources
        claims = (sources[step.source].claim for step in self.refutation.steps if step.source is not None)
        return all(claim is None or claim < len(self.problem.premises) for claim in claims)

    def to_dict(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "steps": self.steps,
            "model": self.model or {},
            "szs": self.szs,
            "method": self.method,
            "checked": self.checked and self.status != "gave_up",
            "answers": self.answers,
            "other_answers": self.other_answers,
            "notes": self.notes(),
        }

    # For people

    def notes(self) -> list[str]:
        notes = [self.reason] if self.reason else []
        if self.from_contradiction:
            notes.append("The premises contradict each other, so anything follows from them.")
        if self.answers_left:
            notes.append("There may be more answers.")
        return notes

    def status_lines(self) -> list[str]:
        """What the tools of a problem file's format look for."""
        lines = [f"% SZS status {self.szs} for {self.problem.name}"]
        if self.problem.format == "dimacs":
            lines.append(dimacs.solution_line(self.szs))
        elif self.problem.wants_answers and self.answers:
            lines.append(
                tptp.answers_line(self.problem, [self.answers, *([row] for row in self.other_answers)])
            )
        return lines

    def work(self) -> list[str]:
        """The table, the tree or the numbered clauses."""
        if self.table:
            return steps.show_table(self.table, self.model, self._model_title)
        if self.lines:
            return steps.show_tree(self.lines, self.steps)
        if self.refutation:
            return self._abbreviations() + steps.show_clauses(self.problem, self.refutation)
        return []

    def _abbreviations(self) -> list[str]:
        return steps.abbreviations(self.refutation) if self.refutation else []

    @property
    def _model_title(self) -> str:
        return "counter-model" if self.problem.goals else "model"

    def findings(self) -> list[str]:
        """The answers or the model."""
        if self.answers:
            others = [f"also: {_bindings(answer)}" for answer in self.other_answers]
            return [f"answer: {'; or '.join(map(_bindings, self.answers))}", *others]
        if self.model is None:
            return []
        if self.problem.format == "dimacs":
            return dimacs.value_lines(self.model)
        show = models.show_assignment if self.problem.is_propositional else models.show_structure
        return show(self._model_title, self.model)

    def outcome(self) -> list[str]:
        """All but the work."""
        return [self.verdict, *self.findings(), *(self.notes() if self.status != "gave_up" else [])]

    def justification(self) -> list[Justification]:
        """The proof as it appears in `how`."""
        notes = [Justification(text, kind="note") for text in self._abbreviations() + self.notes()]
        lines = [
            Justification(f"{step['number']}. {step['clause']}", steps.grounds(step)) for step in self.steps
        ]
        if len(lines) > _MOST_IN_HOW:
            folded = Justification(f"… {len(lines) - _MOST_IN_HOW - 1} more steps", kind="folded")
            lines[_MOST_IN_HOW:-1] = [folded]
        if findings := self.findings():
            details = [Justification(line.strip()) for line in findings[1:]]
            lines.append(Justification(findings[0].rstrip(":"), "", details))
        return notes + lines

    def __str__(self) -> str:
        return printable("\n".join([*self.work(), *self.outcome()]))

    __repr__ = __str__


def _bindings(answer: Answer) -> str:
    return ", ".join(f"{name} = {value}" for name, value in answer.items())
