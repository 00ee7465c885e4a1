"""What a search hands to the checker. These are plain records, with no logic in them."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

from educe.messages import Message
from educe.reasoners.logic.formulas import Formula, Literals, Term

Position: TypeAlias = tuple[int, ...]
"""The indices that lead from a formula down to a subformula.

The parts of `a ↔ b` are 0 and 1, and again 2 and 3 in its second half.
"""


class ClauseSource(NamedTuple):
    """A formula that clauses are made from."""

    formula: Formula
    claim: int | None
    """Which of the problem's claims it abbreviates; None for a definition."""
    witnesses: dict[Position, tuple[Term, ...]]
    """For each quantifier, the variables or Skolem terms that stand for its names."""


class ProofStep(NamedTuple):
    """One clause of a refutation, with the inference that gave it."""

    literals: Literals
    rule: str
    parents: tuple[int, ...] = ()
    """Earlier steps, counted from 0."""
    substitutions: tuple[dict[Any, Term], ...] = ()
    """The instance of each parent that is used, if any has variables. An input has its renaming here."""
    source: int | None = None
    """For an input clause, the number of its `ClauseSource`."""


class Derivation(NamedTuple):
    """Clauses derived from a problem. It is a refutation if the last is empty."""

    steps: list[ProofStep]
    sources: list[ClauseSource]
    definitions: dict[Term, Formula]


class Model(NamedTuple):
    """An interpretation over `size` things, numbered from 0. What is not listed is false, or is thing 0."""

    size: int
    values: dict[Term, int]
    """The thing or the truth value of each symbol, keyed by `(symbol, thing, thing, …)`."""


class SequentLine(NamedTuple):
    """A line of Wang's algorithm."""

    left: tuple[Formula, ...]
    right: tuple[Formula, ...]
    parent: int | None
    step: Message
    subject: Formula | None
    """The formula that the step takes apart, or that closes the line. None if the line is open."""
    splits: bool = False


class TruthRows(NamedTuple):
    """A truth table, written out."""

    atoms: list[Term]
    columns: list[Formula]
    rows: list[tuple[bool, ...]]
    """The values of the atoms, then those of the columns."""
