"""What a strategy settles before the loop starts: its clauses, its ordering and its weights."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from educe.reasoners.logic import formulas as f
from educe.reasoners.logic.certificates import ProofStep
from educe.reasoners.logic.clausal import ClauseSet
from educe.reasoners.logic.formulas import EQUALS, Formula, Literals
from educe.reasoners.logic.superposition.ordering import Ordering, PathOrdering

ANSWER = "$answer"
"""The name of a predicate that only records values. It is worked on last, so it takes part in no inference."""

_TOLERANCE = 1.5
"""A symbol is among a premise's rarest while it is at most this much commoner than the rarest."""
_DEFINITION_ROUNDS = 8
"""Levels are settled in a fixed number of rounds, because definitions may be circular."""
_ASKED_WEIGHT = 2


class Strategy(NamedTuple):
    selection: str
    """Which negative literal takes all the inferences of its clause: `largest`, `maximal` or `none`.
    With `support`, no ordering applies and every inference involves the question, which is incomplete."""
    picks: str
    """The cycle of queues: `w` by weight, `s` by weight among the question's descendants, `a` by age."""
    unfold: bool = False
    """Order predicates so that a defined one gives way to its definition."""
    paths: bool = False
    """Use the lexicographic path ordering, and not Knuth and Bendix's."""
    foreign: int = 2
    """The weight of a symbol that the question does not use. One that it uses weighs 2."""
    variable: int = 1
    """The weight of a variable."""
    compact: bool = False
    """A ground term of the question weighs as little as one symbol."""
    relevant: bool = False
    """Use only the premises that the question's symbols lead to, which is incomplete if that leaves any out."""


class Inputs:
    """The clauses that a loop starts from. Strategies that take the same ones share this."""

    def __init__(self, clauses: ClauseSet, relevant: bool = False) -> None:
        self.clauses = clauses
        chosen = _relevant(clauses) if relevant else clauses.inputs
        self.whole = len(chosen) == len(clauses.inputs)
        self.steps = without_pure_clauses(chosen)
        self.supported = [step.source in clauses.support for step in self.steps]
        """For each step, whether it is part of the question."""
        if not any(self.supported):
            self.supported = [not any(sign for sign, _ in step.literals) for step in self.steps]
        atoms = [atom for step in self.steps for _, atom in step.literals]
        self.uses = Counter(term[0] for term in f.subterms(*atoms) if type(term) is tuple)
        self.equality = self.uses.pop(EQUALS, 0) > 0
        steps = zip(self.steps, self.supported, strict=True)
        self.asked = [atom for step, supported in steps if supported for _, atom in step.literals]

    def ordering(self, strategy: Strategy) -> Ordering:
        """Rare symbols are large, so that they are the ones to be eliminated. Constants are small."""
        uses = self.uses
        ranked = sorted(uses, key=lambda symbol: (f.arity_of(symbol) > 0, _is_unary(symbol), -uses[symbol]))
        levels = {symbol: 0 for symbol in uses if f.is_predicate(symbol)}
        if strategy.unfold:
            levels |= _definition_levels(self.clauses)
        levels |= {symbol: -2 for symbol in levels if f.name_of(symbol) == ANSWER}
        weightless = ranked[-1] if ranked and _is_unary(ranked[-1]) else None
        kind = PathOrdering if strategy.paths else Ordering
        return kind({symbol: place for place, symbol in enumerate(ranked)}, levels, weightless)


class ClauseWeights:
    """Weighs clauses. The lighter one is, the sooner it is taken."""

    def __init__(self, inputs: Inputs, strategy: Strategy) -> None:
        asked = [*f.symbols(*inputs.asked), EQUALS]
        self.symbols = dict.fromkeys(inputs.uses, strategy.foreign) | dict.fromkeys(asked, _ASKED_WEIGHT)
        self.variable = strategy.variable
        terms = f.proper_terms(*inputs.asked) if strategy.compact else []
        self.compact = {term for term in terms if not f.variables(term)}

    def weigh(self, literals: Literals) -> int:
        parts = [atom for _, atom in literals]
        weight, symbols, variable, compact = 0, self.symbols, self.variable, self.compact
        for part in parts:
            if type(part) is int:
                weight += variable
            elif compact and part in compact:
                weight += _ASKED_WEIGHT
            else:
                weight += symbols[part[0]]
                parts += part[1:]
        return weight


def _is_unary(symbol: str) -> bool:
    return f.arity_of(symbol) == 1 and not f.is_predicate(symbol)


def without_pure_clauses(steps: list[ProofStep]) -> list[ProofStep]:
    """Leave out the clauses with a predicate that has one sign only, since no refutation can use them."""
    holders: dict[tuple[bool, str], set[int]] = {}
    for number, step in enumerate(steps):
        for sign, atom in step.literals:
            holders.setdefault((sign, atom[0]), set()).add(number)
    dropped: set[int] = set()
    pending = list(holders)
    while pending:
        sign, symbol = pending.pop()
        if symbol != EQUALS and not holders.get((not sign, symbol)) and f.name_of(symbol) != ANSWER:
            for number in list(holders.get((sign, symbol), ())):
                dropped.add(number)
                for other_sign, atom in steps[number].literals:
                    holders[other_sign, atom[0]].discard(number)
                    pending.append((not other_sign, atom[0]))
    return [step for number, step in enumerate(steps) if number not in dropped]


def _relevant(clauses: ClauseSet) -> list[ProofStep]:
    """A premise is taken to define its rarest symbols, and is wanted once one of those is (as in SInE)."""
    symbols = [f.symbols(*f.atoms(source.formula)) for source in clauses.sources]
    counts = Counter(symbol for each in symbols for symbol in each)
    defining: dict[str, list[int]] = {}
    for number, each in enumerate(symbols):
        least = min(map(counts.__getitem__, each), default=0)
        for symbol in each:
            if counts[symbol] <= _TOLERANCE * least:
                defining.setdefault(symbol, []).append(number)
    stack = [number for number, each in enumerate(symbols) if number in clauses.support or not each]
    wanted = set(stack)
    while stack:
        for symbol in symbols[stack.pop()]:
            stack += (more := set(defining.pop(symbol, ())) - wanted)
            wanted |= more
    return [step for step in clauses.inputs if step.source in wanted or not clauses.support]


def _definition_levels(clauses: ClauseSet) -> dict[str, int]:
    """Each predicate that an equivalence defines stands above those in its definition."""
    bodies: dict[str, list[str]] = {}
    for source in clauses.sources:
        formula = source.formula
        while formula.kind == "forall":
            formula = formula.parts[0]
        if formula.kind == "iff" or source.claim is None:
            head, body = formula.parts if _is_head(formula.parts[0]) else formula.parts[::-1]
            if _is_head(head):
                bodies.setdefault(head.term[0], [atom[0] for atom in f.atoms(body)])
    levels: dict[str, int] = {}
    for _ in range(_DEFINITION_ROUNDS):
        for symbol, used in bodies.items():
            levels[symbol] = 1 + max((levels.get(other, 0) for other in used if other != symbol), default=0)
    return levels


def _is_head(formula: Formula) -> bool:
    """Whether it is a predicate of variables alone."""
    if formula.kind != "atom" or formula.term[0] == EQUALS:
        return False
    return all(type(argument) is str for argument in formula.term[1:])
