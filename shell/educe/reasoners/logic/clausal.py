"""Formulas to clauses: definitions, negation normal form, Skolem functions, distribution."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import count
from math import prod
from typing import Any

from educe.reasoners.logic import formulas as f
from educe.reasoners.logic.certificates import ClauseSource, Derivation, Position, ProofStep
from educe.reasoners.logic.deadline import Deadline
from educe.reasoners.logic.formulas import Formula, Literals, Problem, Term

_MOST_DISTRIBUTED = 24
"""A subformula gets a name of its own where distribution would make more clauses than this."""
_MOST_MULTIPLIED = 4
"""A subformula is also named where more than this many parts of its parent have several clauses each."""
_ADDING_POLARITY = {"and": 1, "or": -1, "implies": -1}
"""The polarity at which a connective adds up the clauses of its parts. At the other it multiplies them."""
_DUAL = {"forall": "exists", "exists": "forall"}
_NO_WITNESSES: dict[Position, tuple[Term, ...]] = {}
Counts = tuple[int, int]
"""How many clauses a formula makes when it is denied, and when it is asserted."""


class ClauseSet:
    """The clauses of a problem's claims, with all that the checker needs to trace them back."""

    def __init__(self, problem: Problem, deadline: Deadline, abbreviate: bool = True) -> None:
        self.problem = problem
        self.sources: list[ClauseSource] = []
        self.definitions: dict[Term, Formula] = {}
        self.inputs: list[ProofStep] = []
        self.support: set[int] = set()
        """The set of support: the numbers of the sources that come from the question."""
        self.skolemised: list[Formula] = []
        self._deadline = deadline
        self._counters = {"sk": count(1), "def": count(1)}
        self._defining: deque[Formula] = deque()
        shared: dict[int, f.Literal] = {}
        for number, claim in enumerate(problem.claims):
            first = len(self.sources)
            if (clauses := _as_clauses(claim.formula, shared)) is not None:
                self._add(ClauseSource(claim.formula, number, _NO_WITNESSES), claim.formula, clauses)
            elif abbreviate:
                self._normalise(self._abbreviate(claim.formula, 1)[0], number)
            else:
                self._normalise(claim.formula, number)
            while self._defining:
                self._normalise(self._defining.popleft(), None)
            if claim.supports:
                self.support.update(range(first, len(self.sources)))

    def refutation(self, steps: list[ProofStep]) -> Derivation:
        """The steps that the last one rests on, inputs first."""
        used = {len(steps) - 1}
        for number in reversed(range(len(steps))):
            if number in used:
                used.update(steps[number].parents)
        inputs = {id(step): number for number, step in enumerate(self.inputs)}
        order = sorted(used, key=lambda number: inputs.get(id(steps[number]), len(inputs) + number))
        places = {old: new for new, old in enumerate(order)}
        kept = []
        for step in map(steps.__getitem__, order):
            parents = tuple([places[parent] for parent in step.parents])
            kept.append(ProofStep(step.literals, step.rule, parents, step.substitutions) if parents else step)
        return Derivation(kept, self.sources, self.definitions)

    @cached_property
    def _taken(self) -> set[str]:
        return {f.name_of(symbol).casefold() for symbol in self.problem.symbols}

    def _fresh(self, stem: str) -> str:
        names = (f"{stem}{number}" for number in self._counters[stem])
        return next(name for name in names if name not in self._taken)

    def _abbreviate(self, formula: Formula, polarity: int) -> tuple[Formula, Counts]:
        """The polarity is 1 where the formula is asserted, -1 where it is denied, and 0 where both."""
        kind = formula.kind
        if kind == "atom":
            return formula, (1, 1)
        polarities = [0 if kind == "iff" else polarity] * len(formula.parts)
        if kind in ("not", "implies"):
            polarities[0] = -polarity
        done = [self._abbreviate(*pair) for pair in zip(formula.parts, polarities, strict=True)]
        parts, counts = [part for part, _ in done], [made for _, made in done]
        if kind == "iff" or polarity != _ADDING_POLARITY.get(kind, polarity):
            sizes = [_relevant(*pair) for pair in zip(counts, polarities, strict=True)]
            large = sorted((index for index, made in enumerate(sizes) if made > 1), key=sizes.__getitem__)
            while large and (
                len(large) > _MOST_MULTIPLIED
                or _relevant(_combine(kind, counts), polarity) > _MOST_DISTRIBUTED
            ):
                index = large.pop()
                parts[index], counts[index] = self._define(parts[index], polarities[index]), (1, 1)
        return formula._replace(parts=tuple(parts)), _combine(kind, counts)

    def _define(self, body: Formula, polarity: int) -> Formula:
        names = f.free_variables(body)
        head = f.atom(f.predicate(self._fresh("def"), *names))
        self.definitions[head.term] = body
        link = Formula("implies" if polarity else "iff", (body, head) if polarity < 0 else (head, body))
        self._defining.append(f.quantify("forall", names, link))
        return head

    def _normalise(self, formula: Formula, claim: int | None) -> None:
        skolemiser = _Skolemiser(lambda: self._fresh("sk"))
        normal = skolemiser.walk(formula, True, (), {})
        self._add(ClauseSource(formula, claim, skolemiser.witnesses), normal, distribute(normal))

    def _add(self, source: ClauseSource, normal: Formula, clauses: list[Literals]) -> None:
        self._deadline.check()
        for literals in clauses:
            renamings: tuple[dict[Any, Term], ...] = ()
            if source.witnesses:
                renaming = {name: number for number, name in enumerate(f.variables_in(literals))}
                literals = tuple((sign, f.assign(term, renaming)) for sign, term in literals)
                renamings = (renaming,)
            self.inputs.append(ProofStep(literals, "input", (), renamings, len(self.sources)))
        self.sources.append(source)
        self.skolemised.append(normal)


class _Skolemiser:
    """Brings one formula to negation normal form, with Skolem terms, and a new name for each universal."""

    def __init__(self, fresh_function: Callable[[], str]) -> None:
        self.fresh_function = fresh_function
        self.witnesses: dict[Position, tuple[Term, ...]] = {}
        self.uses: Counter[str] = Counter()

    def walk(self, formula: Formula, sign: bool, path: Position, values: dict[str, Term]) -> Formula:
        kind, parts, term = formula
        if kind == "atom":
            return f.literal(sign, f.assign(term, values) if values else term)
        if kind not in f.QUANTIFIERS:
            return _expanded(formula, sign, lambda part, sign, n: self.walk(part, sign, (*path, n), values))
        universal = (kind == "forall") == sign
        if universal:
            witnesses = tuple(map(self._fresh_variable, term))
        else:
            arguments = f.variables(*(values[name] for name in f.free_variables(formula)))
            witnesses = tuple(f.function(self.fresh_function(), *arguments) for _ in term)
        self.witnesses[path] = witnesses
        body = self.walk(parts[0], sign, (*path, 0), values | dict(zip(term, witnesses, strict=True)))
        return f.quantify("forall", witnesses, body) if universal else body

    def _fresh_variable(self, name: str) -> str:
        primes = self.uses[name]
        self.uses[name] += 1
        return name + f.primes(primes)


def _expanded(formula: Formula, sign: bool, convert: Callable[[Formula, bool, int], Formula]) -> Formula:
    """A signed connective in terms of `and` and `or`. `convert` gets each part with its sign and its number."""
    kind, parts, _ = formula
    if kind == "iff":
        first, second = parts
        there = [convert(first, not sign, 0), convert(second, True, 1)]
        back = [convert(second, False, 3), convert(first, sign, 2)]
        return _flat("and", [_flat("or", there), _flat("or", back)])
    signs = [sign] * len(parts)
    if kind in ("not", "implies"):
        signs[0] = not sign
    converted = [convert(part, signs[number], number) for number, part in enumerate(parts)]
    return _flat("and" if (kind == "and") == sign else "or", converted)


def negations_inward(formula: Formula, sign: bool = True) -> Formula:
    kind, parts, term = formula
    if kind == "atom":
        return f.literal(sign, term)
    if kind in f.QUANTIFIERS:
        return Formula(kind if sign else _DUAL[kind], (negations_inward(parts[0], sign),), term)
    return _expanded(formula, sign, lambda part, sign, _: negations_inward(part, sign))


def distribute(normal: Formula) -> list[Literals]:
    """The clauses of a formula that has only `and`, `or` and `forall` above its literals; no tautologies."""
    kind, parts, term = normal
    if kind == "atom":
        return [((True, term),)]
    if kind == "not":
        return [((False, parts[0].term),)]
    if kind != "or":
        return list(dict.fromkeys(clause for part in parts for clause in distribute(part)))
    choices = [distribute(part) for part in parts]
    if not all(choices):
        return []
    clauses: list[list[f.Literal]] = [[]]
    for choice in choices:
        if len(choice) == 1:
            for clause in clauses:
                clause += choice[0]
        else:
            clauses = [[*clause, *more] for clause in clauses for more in choice]
    return _without_tautologies(clauses)


def _without_tautologies(clauses: list[list[f.Literal]]) -> list[Literals]:
    distinct = map(dict.fromkeys, clauses)
    return [tuple(clause) for clause in distinct if len({term for _, term in clause}) == len(clause)]


def count_clauses(formula: Formula) -> Counts:
    if formula.kind == "atom":
        return 1, 1
    return _combine(formula.kind, [count_clauses(part) for part in formula.parts])


def _combine(kind: str, counts: list[Counts]) -> Counts:
    denied, asserted = [pair[0] for pair in counts], [pair[1] for pair in counts]
    if kind == "and":
        return prod(denied), sum(asserted)
    if kind == "or":
        return sum(denied), prod(asserted)
    if kind == "implies":
        return asserted[0] + denied[1], denied[0] * asserted[1]
    if kind == "iff":
        return prod(asserted) + prod(denied), denied[0] * asserted[1] + asserted[0] * denied[1]
    return (asserted[0], denied[0]) if kind == "not" else counts[0]


def _relevant(counts: Counts, polarity: int) -> int:
    return counts[polarity > 0] if polarity else max(counts)


def _flat(kind: str, parts: Iterable[Formula]) -> Formula:
    return f.join(kind, (inner for part in parts for inner in (part.parts if part.kind == kind else (part,))))


def _as_clauses(formula: Formula, shared: dict[int, f.Literal]) -> list[Literals] | None:
    """The formula as one clause, or as none if it is a tautology. None unless it is a ground clause already.

    `shared` has one literal for each formula object, since a large file uses the same few again and again.
    """
    literals = []
    for part in formula.parts if formula.kind == "or" else (formula,):
        if (literal := shared.get(id(part))) is None:
            atom = part.parts[0] if part.kind == "not" else part
            if atom.kind != "atom":
                return None
            literal = shared[id(part)] = atom is part, atom.term
        literals.append(literal)
    if len({term for _, term in literals}) == len(literals):
        return [tuple(literals)]
    return _without_tautologies([literals])
