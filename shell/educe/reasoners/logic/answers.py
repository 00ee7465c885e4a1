"""Green's answer extraction, done after the search: follow the question's variables through the proof."""

from __future__ import annotations

from educe.reasoners.logic import formulas as f
from educe.reasoners.logic.certificates import Derivation, Position, ProofStep
from educe.reasoners.logic.formulas import Problem, Term

Answer = dict[str, str]
"""A value for each variable of the question. `_1`, `_2` and so on stand for anything."""

_MOST_ALTERNATIVES = 50
_MOST_SYMBOLS = 10_000


def extract_answers(problem: Problem, refutation: Derivation) -> list[Answer]:
    """Values for the leading `exists` of the goal. If there are several, the proof shows that one of them fits."""
    if len(problem.goals) != 1 or problem.goals[0].kind != "exists":
        return []
    source = next(n for n, source in enumerate(refutation.sources) if source.claim == len(problem.premises))
    asked = _asked(problem.goals[0], refutation.sources[source].witnesses)
    alternatives: list[list[Term]] = []
    """For each step, the answer literals that its clause would carry."""
    for number, step in enumerate(refutation.steps):
        if step.source == source:
            inherited = [[("answer", *asked.values())]]
        else:
            inherited = [alternatives[parent] for parent in step.parents]
        rows = _carried(inherited, step, number)
        if len(rows) > _MOST_ALTERNATIVES or sum(1 for _ in f.subterms(*rows)) > _MOST_SYMBOLS:
            return []
        alternatives.append(rows)
    return [dict(zip(asked, _texts(row, []), strict=True)) for row in alternatives[-1] if asked]


def _asked(goal: f.Formula, witnesses: dict[Position, tuple[Term, ...]]) -> dict[str, Term]:
    """The variable that stands for each name in the clauses of the negated goal."""
    asked: dict[str, Term] = {}
    path: Position = (0,)
    while goal.kind == "exists" and path in witnesses:
        asked |= zip(goal.term, witnesses[path], strict=True)
        goal, path = goal.parts[0], (*path, 0)
    return asked


def _carried(inherited: list[list[Term]], step: ProofStep, number: int) -> list[Term]:
    """The rows of each parent under the step's substitution for it, without repeats."""
    found = []
    for use, rows in enumerate(inherited):
        values = step.substitutions[use] if use < len(step.substitutions) else {}
        for row in rows:
            # A variable that has left its clause may be anything. It must not meet those of later clauses.
            apart = {name: f"{number} {use} {name}" for name in f.variables(row)}
            found.append(f.assign(row, apart | values))
    if len(found) < 2:
        return found
    fixed = f.variables_in(step.literals)
    return list({_texts(row, fixed): row for row in found}.values())


def _texts(row: Term, fixed: list[int]) -> tuple[str, ...]:
    free = [name for name in f.variables(row) if name not in fixed]
    names = {name: f"_{number}" for number, name in enumerate(free, 1)}
    return tuple(f.show_term(value, lambda name: names.get(name, f"?{name}")) for value in row[1:])
