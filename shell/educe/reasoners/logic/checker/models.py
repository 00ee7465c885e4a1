"""Evaluates the stated formulas in a model, and in each row of a truth table."""

from __future__ import annotations

from itertools import product
from typing import TYPE_CHECKING

from educe.reasoners.logic.checker.basics import Rejected, Tick, connect, require

if TYPE_CHECKING:
    from educe.reasoners.logic.certificates import Model, TruthRows
    from educe.reasoners.logic.formulas import Formula, Problem, Term

Values = dict[str, int | None]
"""The thing that each variable stands for; None while it has none yet."""


def check_model(problem: Problem, model: Model, tick: Tick = lambda: None) -> None:
    """Every premise is true in the model, and every goal false."""
    require(model.size > 0, "the model is empty")
    evaluator = _Evaluator(model, tick)
    for claim in problem.claims:
        if not evaluator.truth(claim.formula, {}, False):
            raise Rejected(f"the model does not satisfy the {claim.label}")


class _Evaluator:
    def __init__(self, model: Model, tick: Tick) -> None:
        self.things = range(model.size)
        self.table = model.values
        self.tick = tick

    def truth(self, formula: Formula, values: Values, partial: bool) -> bool | None:
        """None where it depends on a variable that has no value yet.

        With `partial`, inner quantifiers try no values: that is a quick look at whether the outer values decide.
        """
        kind, parts, term = formula
        if kind == "atom":
            return self._holds(term, values)
        if kind == "or":  # as `connect` has it, but without a generator for each clause of a large file
            found: bool | None = False
            for part in parts:
                if value := self.truth(part, values, partial):
                    return True
                found = None if value is None else found
            return found
        if kind == "not":
            value = self.truth(parts[0], values, partial)
            return None if value is None else not value
        if kind in ("forall", "exists"):
            return self._quantified(formula, values | dict.fromkeys(term), partial)
        return connect(kind, (self.truth(part, values, partial) for part in parts))

    def _holds(self, atom: Term, values: Values) -> bool | None:
        if len(atom) == 1:
            return bool(self.table.get(atom))
        arguments = [self._thing(argument, values) for argument in atom[1:]]
        if None in arguments:
            return None
        return arguments[0] == arguments[1] if atom[0] == "=" else bool(self.table.get((atom[0], *arguments)))

    def _thing(self, term: Term, values: Values) -> int | None:
        if type(term) is not tuple:
            return values[term]
        arguments = [self._thing(argument, values) for argument in term[1:]]
        if None in arguments:
            return None
        found = self.table.get((term[0], *arguments), 0)
        require(found in self.things, "a function leaves the model")
        return found

    def _quantified(self, formula: Formula, values: Values, partial: bool) -> bool | None:
        """Gives the variables values one by one, and only while those so far leave the body open."""
        decisive, names = formula.kind == "exists", formula.term
        stack = [(values, 0)]
        while stack:
            self.tick()
            values, done = stack.pop()
            found = self.truth(formula.parts[0], values, partial or done < len(names))
            if partial or found is decisive:
                return found
            if found is None:
                stack += [(values | {names[done]: thing}, done + 1) for thing in self.things]
        return not decisive


def check_table(problem: Problem, table: TruthRows, tick: Tick = lambda: None) -> None:
    """Every assignment has its row, every entry is right, and no row is a counter-model."""

    def truth(formula: Formula, values: dict[Term, bool]) -> bool | None:
        if formula.kind == "atom":
            require(formula.term in values, "an atom has no column")
            return values[formula.term]
        return connect(formula.kind, (truth(part, values) for part in formula.parts))

    width = len(table.atoms)
    assignments = set(product((True, False), repeat=width))
    require({row[:width] for row in table.rows} == assignments, "a row is missing")
    for row in table.rows:
        tick()
        values = dict(zip(table.atoms, row, strict=False))
        require(row[width:] == tuple(truth(column, values) for column in table.columns), "an entry is wrong")
        require(not all(truth(claim.formula, values) for claim in problem.claims), "a row is a counter-model")
