"""Traces input clauses back to the problem's claims, through definitions and Skolem functions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeAlias

from educe.reasoners.logic.checker.basics import inside, put, require

if TYPE_CHECKING:
    from educe.reasoners.logic.certificates import ClauseSource, Derivation, Position
    from educe.reasoners.logic.formulas import Formula, Literals, Term

Scan: TypeAlias = "dict[Position, int]"
"""Where each conjunction of a source last gave a clause. The next search starts there, which keeps it linear."""


def check_new_symbols(claims: list[Formula], proof: Derivation) -> None:
    """Each definition and Skolem function has a symbol of its own, so any model can be extended to them."""
    witnesses = (term for source in proof.sources for terms in source.witnesses.values() for term in terms)
    new = Counter(term[0] for term in [*proof.definitions, *witnesses] if type(term) is tuple)
    if not new:
        return
    taken = _symbols(claims) | {"="}
    require(max(new.values()) == 1 and not taken & new.keys(), "a new symbol is not new")
    for head, body in proof.definitions.items():
        require(_symbols([body]) <= taken, "a definition uses a symbol that comes later")
        plain = all(type(argument) is str for argument in head[1:])
        require(plain and _free(body) <= set(head[1:]), "a definition leaves out a variable")
        taken.add(head[0])


def check_source(claims: list[Formula], source: ClauseSource, definitions: dict[Term, Formula]) -> None:
    """A source must be a claim with names for some of its parts, or the definition of one such name."""
    formula = source.formula
    if source.claim is not None:
        stated = _unfolded(formula, definitions) if definitions else formula
        known = 0 <= source.claim < len(claims) and stated == claims[source.claim]
        require(known, "a premise is not one of the problem's")
        return
    kind, sides, _ = formula.parts[0] if formula.kind == "forall" else formula
    require(not _free(formula) and kind in ("implies", "iff"), "a definition is malformed")
    readings = (sides, sides[::-1])
    defined = any(head.kind == "atom" and definitions.get(head.term) == body for head, body in readings)
    require(defined, "a definition says more than it may")


def _unfolded(formula: Formula, definitions: dict[Term, Formula]) -> Formula:
    if formula.kind == "atom":
        return _unfolded(definitions[formula.term], definitions) if formula.term in definitions else formula
    return formula._replace(parts=tuple([_unfolded(part, definitions) for part in formula.parts]))


def implies(source: ClauseSource, clause: Literals, renaming: dict[Any, Term], scan: Scan) -> bool:
    """Whether the formula of a source, with its witnesses, implies the clause."""
    return _Implication(source, clause, renaming, scan).holds(source.formula, True, (), {})


class _Implication:
    def __init__(self, source: ClauseSource, clause: Literals, renaming: dict[Any, Term], scan: Scan) -> None:
        self._source = source
        self._clause = set(clause)
        self._renaming = renaming
        self._scan = scan

    def holds(self, formula: Formula, sign: bool, path: Position, values: dict[Any, Term]) -> bool:
        kind, parts, term = formula
        if kind == "atom":
            return (sign, put(put(term, values), self._renaming) if term[1:] else term) in self._clause
        if kind == "not":
            return self.holds(parts[0], not sign, (*path, 0), values)
        if kind in ("forall", "exists"):
            witnesses = self._witnesses(formula, (kind == "exists") == sign, path, values)
            return self.holds(parts[0], sign, (*path, 0), values | witnesses)

        def part(index: int, sign: bool) -> bool:
            return self.holds(parts[index % len(parts)], sign, (*path, index), values)

        if kind == "iff":
            return (part(0, not sign) and part(1, True)) or (part(2, sign) and part(3, False))
        if kind == "implies":
            return (part(0, False) and part(1, True)) if sign else (part(0, True) or part(1, False))
        if (kind == "and") != sign:
            return all(part(index, sign) for index in range(len(parts)))
        start = self._scan.get(path, 0)
        for index in chain(range(start, len(parts)), range(start)):
            if part(index, sign):
                self._scan[path] = index
                return True
        return False

    def _witnesses(
        self, formula: Formula, existential: bool, path: Position, values: dict[Any, Term]
    ) -> dict[Any, Term]:
        witnesses = self._source.witnesses.get(path, ())
        require(len(witnesses) == len(formula.term), "a quantifier has no witness")
        if existential:
            needed = _variables(values[name] for name in _free(formula))
            for witness in witnesses:
                skolem = type(witness) is tuple and all(type(argument) is str for argument in witness[1:])
                require(skolem and needed <= set(witness[1:]), "a Skolem term leaves out a variable")
        else:
            require(all(type(witness) is str for witness in witnesses), "a universal has no variable")
        return dict(zip(formula.term, witnesses, strict=True))


def _variables(terms: Iterable[Term]) -> set[Any]:
    return {term for term in inside(terms) if type(term) is not tuple}


def _free(formula: Formula) -> set[Any]:
    if formula.kind == "atom":
        return _variables([formula.term])
    return set().union(*map(_free, formula.parts)) - set(formula.term or ())


def _symbols(formulas: Iterable[Formula]) -> set[str]:
    stack, atoms = list(formulas), set()
    while stack:
        kind, parts, term = stack.pop()
        stack += parts
        if kind == "atom":
            atoms.add(term)
    return {term[0] for term in inside(atoms) if type(term) is tuple}
