"""The way from formulas to clauses, in the seven steps of a textbook."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from educe.errors import LimitError, printable
from educe.reasoners.logic import formulas as f
from educe.reasoners.logic.clausal import ClauseSet, count_clauses, distribute, negations_inward
from educe.reasoners.logic.deadline import Deadline
from educe.reasoners.logic.display.steps import namer, with_remarks
from educe.reasoners.logic.formulas import Formula, Literals, Problem

_MOST_CLAUSES = 10_000
_MOST_PARTS = 300_000


class NormalForm:
    def __init__(self, problem: Problem) -> None:
        self.formulas = [claim.formula for claim in problem.claims]
        made = [count_clauses(part)[1] for part in f.subformulas(*self.formulas)]
        if max(made, default=0) > _MOST_CLAUSES or sum(map(_expanded_size, self.formulas)) > _MOST_PARTS:
            raise LimitError(
                f"the normal form is too large to show: the limit is {_MOST_CLAUSES:,} clauses of one formula",
                help="the provers avoid this growth by naming subformulas",
                code="normal-form-too-large",
            )
        self._clauses = ClauseSet(problem, Deadline(float("inf")), abbreviate=False)

    @cached_property
    def steps(self) -> dict[str, list[str]]:
        """What stands after each step, by its title. Propositional formulas skip the steps on variables."""
        skolemised = self._clauses.skolemised
        clauses = [distribute(formula) for formula in skolemised]
        quantified = any(part.kind in f.QUANTIFIERS for part in f.subformulas(*self.formulas))
        stages: dict[str, Iterable[object]] = {
            "Eliminate implications": map(_without_implications, self.formulas),
            "Move negations inward": map(negations_inward, self.formulas),
        }
        if quantified:
            stages["Replace existential variables by Skolem functions"] = skolemised
            stages["Drop universal quantifiers"] = map(_without_universals, skolemised)
        stages["Distribute ∨ over ∧"] = [f.join("and", map(_disjunction, each)) for each in clauses]
        stages["Split into clauses"] = [f.show_clause(clause) for each in clauses for clause in each]
        if quantified:
            stages["Rename the variables of each clause"] = [clause["clause"] for clause in self.clauses]
        return {title: [*map(str, stage)] for title, stage in stages.items()}

    @cached_property
    def clauses(self) -> list[dict[str, Any]]:
        """Each with its Kowalski form, and whether it is Horn: it has at most one positive literal."""
        return [_describe(step.literals, number) for number, step in enumerate(self._clauses.inputs, 1)]

    def to_dict(self) -> dict[str, Any]:
        steps = [{"step": title, "result": result} for title, result in self.steps.items()]
        return {"steps": steps, "clauses": self.clauses}

    def work(self) -> list[str]:
        before = [*map(str, self.formulas)]
        lines = ["Start with", *(f"   {text}" for text in before)]
        for number, (title, result) in enumerate(self.steps.items(), 1):
            if result == before:
                lines.append(f"{number}. {title}: nothing to do")
            else:
                lines.append(f"{number}. {title}")
                lines += [f"   {text}" for text in result or ["no clause: all are always true"]]
            before = result
        return lines

    def __str__(self) -> str:
        rows = [(f"   {clause['kowalski']}", "Horn" if clause["horn"] else "") for clause in self.clauses]
        return printable("\n".join([*self.work(), *(["Kowalski form"] if rows else []), *with_remarks(rows)]))

    __repr__ = __str__


def _describe(literals: Literals, number: int) -> dict[str, Any]:
    name = namer(number)
    body = [f.show_term(atom, name) for sign, atom in literals if not sign]
    head = [f.show_term(atom, name) for sign, atom in literals if sign]
    kowalski = f"{' ∧ '.join(body) or 'true'} → {' ∨ '.join(head) or 'false'}"
    return {"clause": f.show_clause(literals, name), "kowalski": kowalski, "horn": len(head) <= 1}


def _expanded_size(formula: Formula) -> int:
    return 1 + sum(map(_expanded_size, formula.parts)) * (2 if formula.kind == "iff" else 1)


def _without_implications(formula: Formula) -> Formula:
    parts = tuple(map(_without_implications, formula.parts))
    if formula.kind not in ("implies", "iff"):
        return formula._replace(parts=parts)
    halves = [parts] if formula.kind == "implies" else [parts, parts[::-1]]
    return f.join("and", [f.join("or", [f.negation(first), second]) for first, second in halves])


def _without_universals(formula: Formula) -> Formula:
    if formula.kind == "forall":
        return _without_universals(formula.parts[0])
    return formula._replace(parts=tuple(map(_without_universals, formula.parts)))


def _disjunction(literals: Literals) -> Formula:
    return f.join("or", [f.literal(sign, atom) for sign, atom in literals])
