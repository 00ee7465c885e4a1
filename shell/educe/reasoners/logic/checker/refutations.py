"""Verifies each step of a refutation, by unit propagation and congruence closure."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from educe.reasoners.logic.checker.basics import Rejected, Tick, inside, put, require
from educe.reasoners.logic.checker.inputs import Scan, check_new_symbols, check_source, implies

if TYPE_CHECKING:
    from educe.reasoners.logic.certificates import Derivation, ProofStep
    from educe.reasoners.logic.formulas import Literals, Problem, Term

_TRIVIAL = "t = t"


def check_refutation(problem: Problem, proof: Derivation, tick: Tick = lambda: None) -> None:
    """Every step follows, and the last is the empty clause."""
    check_steps(problem, proof, tick)
    require(proof.steps and not proof.steps[-1].literals, "the last step is not the empty clause")


def check_steps(problem: Problem, proof: Derivation, tick: Tick = lambda: None) -> None:
    """Each input follows from a claim, and each other step from its parents."""
    claims = [claim.formula for claim in problem.claims]
    check_new_symbols(claims, proof)
    scans: dict[int, Scan] = {}  # for each source that has been checked
    for number, step in enumerate(proof.steps):
        tick()
        if step.source is None:
            if step.parents and not 0 <= min(step.parents) <= max(step.parents) < number:
                raise Rejected(f"step {number + 1} cites a later one")
            follows = _follows(step, proof.steps)
        else:
            if not 0 <= step.source < len(proof.sources):
                raise Rejected(f"step {number + 1} has no source")
            if step.source not in scans:
                check_source(claims, proof.sources[step.source], proof.definitions)
                scans[step.source] = {}
            renaming = step.substitutions[0] if step.substitutions else {}
            follows = implies(proof.sources[step.source], step.literals, renaming, scans[step.source])
        if not follows:
            raise Rejected(f"step {number + 1} does not follow")


def _follows(step: ProofStep, steps: list[ProofStep]) -> bool:
    """Whether denying the step makes an instance of a parent false. Variables act as constants."""
    parents = [steps[parent].literals for parent in step.parents]
    for index, values in enumerate(step.substitutions[: len(parents)]):
        parents[index] = tuple((sign, put(term, values)) for sign, term in parents[index])
    parents.reverse()  # the order in which a chain of resolutions propagates
    truth = {term: not sign for sign, term in step.literals}
    return _propagates(parents, truth) or _propagates_with_equality(parents, truth)


def _propagates(clauses: list[Literals], truth: dict[Term, bool]) -> bool:
    """Whether unit propagation reaches a false clause. It adds to `truth` what it finds on the way."""
    while True:
        known = len(truth)
        for clause in clauses:
            left = {(sign, term) for sign, term in clause if truth.get(term, sign) == sign}
            if not left:
                return True
            if len(left) == 1:
                sign, term = left.pop()
                truth[term] = sign
        if len(truth) == known:
            return False


def _propagates_with_equality(clauses: list[Literals], truth: dict[Term, bool]) -> bool:
    """The same, where the atoms that the true equations make equivalent count as one."""
    atoms = [*{term for clause in clauses for _, term in clause}.union(truth)]
    while True:
        key = _congruence(atoms, [atom for atom, sign in truth.items() if sign and atom[0] == "="])
        merged = {_TRIVIAL: True}
        if any(merged.setdefault(key[atom], sign) != sign for atom, sign in truth.items()):
            return True
        if _propagates([tuple((sign, key[atom]) for sign, atom in clause) for clause in clauses], merged):
            return True
        found = {atom: merged[key[atom]] for atom in atoms if key[atom] in merged}
        if len(found) == len(truth):
            return False
        truth = found


def _congruence(atoms: list[Term], equations: list[Term]) -> dict[Term, Any]:
    """A key for each atom, the same for those that the equations make equivalent."""
    terms = set(inside(argument for atom in atoms for argument in atom[1:]))
    number = {term: n for n, term in enumerate(terms)}
    leader = list(range(len(number)))

    def find(node: int) -> int:
        while leader[node] != node:
            leader[node] = node = leader[leader[node]]
        return node

    def key(atom: Term) -> Any:
        classes = [find(number[argument]) for argument in atom[1:]]
        if atom[0] != "=":
            return atom[0], *classes
        return _TRIVIAL if classes[0] == classes[1] else frozenset(classes)

    applications = [
        (n, term[0], [number[argument] for argument in term[1:]])
        for term, n in number.items()
        if type(term) is tuple
    ]
    pending = [(number[left], number[right]) for _, left, right in equations]
    while pending:
        for one, other in pending:
            leader[find(one)] = find(other)
        first: dict[Any, int] = {}
        alike = [(n, first.setdefault((symbol, *map(find, parts)), n)) for n, symbol, parts in applications]
        pending = [(one, other) for one, other in alike if find(one) != find(other)]
    return {atom: key(atom) for atom in atoms}
