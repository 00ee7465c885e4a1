"""The result of a prover, as text for people and as data for programs."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from educe.errors import printable
from educe.explain.tree import Justification
from educe.messages import Message, Words
from educe.messages import logic as m
from educe.reasoners.logic.answers import Answer, extract_answers
from educe.reasoners.logic.certificates import Derivation, Model, SequentLine, TruthRows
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
    remark: Message | None = None
    """Why the prover gave up, or what else a reader should know."""
    timed_out: bool = False
    checked: bool = True
    """False where there is nothing to check: after saturation, and on the word of python-sat."""
    refutation: Derivation | None = None
    resolvents: Derivation | None = None
    """What Robinson's method derives where it finds no refutation."""
    lines: list[SequentLine] | None = None
    table: TruthRows | None = None
    world: Model | None = None
    """The model as the checker reads it. `model` gives it in the names of the problem."""
    other_answers: list[Answer] = field(default_factory=list)
    """More values for an existential conclusion. Each of these fits."""
    answers_left: bool = False
    """The search for other answers ended at a limit."""

    @property
    def reason(self) -> str:
        return str(self.remark or "")

    @property
    def szs(self) -> str:
        """The status in the words of the SZS ontology."""
        if self.status == "gave_up":
            return "Timeout" if self.timed_out else "GaveUp"
        if self.status == "proved":
            return "Theorem" if self.problem.goals else "Unsatisfiable"
        return "CounterSatisfiable" if self.problem.goals else "Satisfiable"

    @property
    def verdict(self) -> Message:
        if self.status == "gave_up":
            return m.GAVE_UP(reason=self.remark)
        if self.status == "proved":
            return m.PROVED() if self.problem.goals else m.UNSATISFIABLE()
        return m.REFUTED() if self.problem.goals else m.SATISFIABLE()

    @property
    def _clauses(self) -> Derivation | None:
        return self.refutation or self.resolvents

    @property
    def length(self) -> int:
        if self._clauses:
            return len(self._clauses.steps)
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
        if self._clauses:
            entries = steps.of_derivation(self.problem, self._clauses)
            return [entry | {"from": str(entry["from"])} if "from" in entry else entry for entry in entries]
        return steps.of_table(self.table) if self.table else steps.of_lines(self.lines or [])

    @property
    def from_contradiction(self) -> bool:
        """Whether the proof never uses the negated conclusion, so that the premises alone are contradictory."""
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
            "notes": [*map(str, self.notes())],
        }

    # For people

    def notes(self) -> list[Message]:
        notes = [self.remark] if self.remark else []
        if self.from_contradiction:
            notes.append(m.FROM_CONTRADICTION())
        if self.answers_left:
            notes.append(m.MORE_ANSWERS())
        return notes

    def status_lines(self) -> list[str]:
        """The SZS and DIMACS result lines, which other tools read."""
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
            return steps.show_table(self.table, self.model, str(self._model_title))
        if self.lines:
            return steps.show_tree(self.lines, self.steps)
        if self._clauses:
            return [*map(str, self._abbreviations()), *steps.show_clauses(self.problem, self._clauses)]
        return []

    def _abbreviations(self) -> list[Words]:
        return steps.abbreviations(self._clauses) if self._clauses else []

    @property
    def _model_title(self) -> Message:
        return m.COUNTER_MODEL() if self.problem.goals else m.MODEL()

    def _findings(self) -> tuple[Words, list[Words]] | None:
        """The answers or the model, as a first line and the lines under it."""
        if self.answers:
            others: list[Words] = [m.OTHER_ANSWER(values=_bindings(each)) for each in self.other_answers]
            return m.ANSWER(values=m.ALTERNATIVES(map(_bindings, self.answers))), others
        if self.model is None:
            return None
        if self.problem.format == "dimacs":
            first, *rest = dimacs.value_lines(self.model)
            return first, [*rest]
        if self.problem.is_propositional:
            return models.show_assignment(self._model_title, self.model), []
        return models.show_structure(self._model_title, self.model)

    def outcome(self) -> list[str]:
        """The lines that follow the work: the verdict, the answers or the model, and the notes."""
        lines: list[Words] = [self.verdict]
        if findings := self._findings():
            first, rest = findings
            is_structure = self.model is not None and not self.problem.is_propositional
            lines += [f"{first}:", *(f"  {line}" for line in rest)] if is_structure else [first, *rest]
        return [*map(str, [*lines, *(self.notes() if self.status != "gave_up" else [])])]

    def justification(self) -> list[Justification]:
        """The proof as it appears in `how`."""
        notes = [Justification(text, kind="note") for text in [*self._abbreviations(), *self.notes()]]
        entries = steps.of_derivation(self.problem, self.refutation) if self.refutation else ()
        lines = [
            Justification(f"{each['number']}. {each['clause']}", steps.grounds(each)) for each in entries
        ]
        if len(lines) > _MOST_IN_HOW:
            folded = Justification(m.MORE_STEPS(count=len(lines) - _MOST_IN_HOW - 1), kind="folded")
            lines[_MOST_IN_HOW:-1] = [folded]
        if findings := self._findings():
            lines.append(Justification(findings[0], "", [*map(Justification, findings[1])]))
        return notes + lines

    def __str__(self) -> str:
        return printable("\n".join([*self.work(), *self.outcome()]))

    __repr__ = __str__


def _bindings(answer: Answer) -> str:
    return ", ".join(f"{name} = {value}" for name, value in answer.items())
