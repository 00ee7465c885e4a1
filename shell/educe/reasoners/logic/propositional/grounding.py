"""Ground clauses for the solver, and the way back from its result to a model or a refutation."""

from __future__ import annotations

from collections.abc import Callable, Generator
from itertools import repeat

from educe.reasoners.logic.certificates import Model, ProofStep
from educe.reasoners.logic.formulas import EQUALS, Literals, Term
from educe.reasoners.logic.propositional.sat import SatClause, SatSolver

_CLAUSES_PER_TURN = 10_000


class GroundClauses:
    def __init__(self) -> None:
        self.numbers: dict[Term, int] = {}
        self.clauses: list[SatClause] = []
        self.origins: list[ProofStep | None] = []
        """For each clause, the input clause that it is an instance of, or None for a law of equality."""
        self.substitutions: list[dict[int, Term] | None] = []
        """For each clause, the values of its origin's variables."""

    def add(
        self, literals: Literals, origin: ProofStep | None, values: dict[int, Term] | None = None
    ) -> None:
        numbers = self.numbers
        clause: dict[int, None] = {}
        for sign, atom in literals:
            if atom[0] == EQUALS:
                if atom[1] == atom[2]:
                    if sign:
                        return
                    continue
                atom = EQUALS, *sorted(atom[1:])
            number = numbers.setdefault(atom, len(numbers) + 1)
            clause[number if sign else -number] = None
        self.clauses.append(list(clause))
        self.origins.append(origin)
        self.substitutions.append(values)

    def solve(self, solver: SatSolver) -> Generator[None, None, bool | None]:
        for number, clause in enumerate(self.clauses):
            solver.add(clause)
            if number % _CLAUSES_PER_TURN == 0:
                yield
        solver.order.prime(self.clauses)
        return (yield from solver.run())

    def holding(self, true: list[bool]) -> list[Term]:
        return [atom for atom, number in self.numbers.items() if true[number]]

    def refutation(self, solver: SatSolver, binary: bool, tick: Callable[[], None]) -> list[ProofStep]:
        """With `binary`, each resolution is a step. Otherwise each learned clause is."""
        return _Transcript(self, solver, binary).steps_to_conflict(tick)


def herbrand_model(holding: list[Term], terms: list[Term]) -> Model:
    """The model in which just these atoms hold. Ground terms are different things unless an equation joins them.

    The terms include their arguments, and the equations are sorted and closed under transitivity.
    """
    least = {term: term for term in terms}
    for atom in holding:
        if atom[0] == EQUALS:
            least[atom[2]] = min(least[atom[2]], atom[1])
    things = {term: number for number, term in enumerate(dict.fromkeys(least.values()))}

    def key(term: Term) -> Term:
        return term if len(term) == 1 else (term[0], *(things[least[argument]] for argument in term[1:]))

    values = {key(term): things[least[term]] for term in terms}
    return Model(len(things) or 1, values | {key(atom): True for atom in holding if atom[0] != EQUALS})


def _key(clause: SatClause) -> tuple[int, ...]:
    """The same for equal clauses. It is a tuple because the garbage collector need not visit those."""
    return tuple(sorted(clause))


class _Transcript:
    """Writes out, as steps, the clauses that a solver's final conflict rests on."""

    def __init__(self, ground: GroundClauses, solver: SatSolver, binary: bool) -> None:
        self.solver = solver
        self.binary = binary
        self.ground = ground
        atoms = [*ground.numbers]
        self.literals = [(True, None), *zip(repeat(True), atoms), *zip(repeat(False), reversed(atoms))]
        """By the solver's number for each, so that the negative ones count from the end."""
        self.given = {id(clause): place for place, clause in enumerate(ground.clauses)}
        self.steps: list[ProofStep] = []
        self.written: dict[tuple[int, ...], int] = {}
        """The number of the step that states each clause."""
        self.inputs: dict[int, int] = {}
        """The number of the step that states each input clause, by the `id` of that input."""

    def steps_to_conflict(self, tick: Callable[[], None]) -> list[ProofStep]:
        conflict, written = self.solver.conflict, self.written
        assert conflict is not None
        stack: list[tuple[SatClause, list[SatClause] | None]] = [([] if conflict else conflict, None)]
        while stack:
            clause, chain = stack.pop()
            if _key(clause) in written:
                continue
            if id(clause) in self.given:
                self._write_given(clause)
            elif chain is None:  # its links come first
                tick()
                chain = self._chain_of(clause)
                stack.append((clause, chain))
                stack += [(link, None) for link in reversed(chain)]
            elif self.binary:
                self._write_resolvents(clause, chain)
            else:
                self._write(clause, "resolution", tuple([written[_key(link)] for link in chain]))
        return self.steps[: written[()] + 1]

    def _chain_of(self, clause: SatClause) -> list[SatClause]:
        """The clauses that resolve to this one. A unit or the empty clause starts from a reason of level 0."""
        solver = self.solver
        if id(clause) in solver.chains:
            chain = solver.chains[id(clause)][1]
        else:
            chain = [solver.reason[-clause[0]] if clause else solver.conflict or []]
        mentioned = set().union(*chain)
        fixed = [literal for literal in mentioned.difference(clause) if -literal not in mentioned]
        fixed.sort(key=abs)
        return chain + [[-literal] for literal in fixed]

    def _literals(self, clause: SatClause) -> Literals:
        return tuple([self.literals[literal] for literal in sorted(clause, key=abs)])

    def _write(self, clause: SatClause, rule: str, parents: tuple[int, ...], *values: dict[int, Term]) -> int:
        number = self.written.setdefault(_key(clause), len(self.steps))
        if number == len(self.steps):
            self.steps.append(ProofStep(self._literals(clause), rule, parents, values))
        return number

    def _write_given(self, clause: SatClause) -> None:
        place = self.given[id(clause)]
        step, values = self.ground.origins[place], self.ground.substitutions[place]
        if step is None:
            self._write(clause, "equality", ())
            return
        number = self.inputs.setdefault(id(step), len(self.steps))
        if number == len(self.steps):
            self.steps.append(step)
        if set(step.literals) == {self.literals[literal] for literal in clause}:
            self.written[_key(clause)] = number
        else:
            self._write(clause, "instance", (number,), values or {})

    def _write_resolvents(self, clause: SatClause, chain: list[SatClause]) -> None:
        resolvent, number = set(chain[0]), self.written[_key(chain[0])]
        for link in chain[1:]:
            pivot = next(literal for literal in link if -literal in resolvent)
            resolvent = (resolvent - {-pivot}) | (set(link) - {pivot})
            number = self._write(list(resolvent), "resolution", (number, self.written[_key(link)]))
        self.written[_key(clause)] = number
