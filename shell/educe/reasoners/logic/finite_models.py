"""The search for finite models: for each size in turn, flat clauses become a propositional problem.

In a flat clause every argument is a variable, and a function is a relation with one more argument.
"""

from __future__ import annotations

from collections.abc import Collection, Generator, Iterator
from itertools import combinations, compress, count, product
from typing import NamedTuple

from educe.reasoners.logic import formulas as f
from educe.reasoners.logic.certificates import Model, ProofStep
from educe.reasoners.logic.formulas import EQUALS, Literals, Term
from educe.reasoners.logic.propositional.sat import SatClause, SatSolver

_MOST_INSTANCES = 500_000
_MOST_ORDERED = 200
"""Symmetry is broken for this many constants only, since its clauses grow with the square of their number."""
_MOST_SPLIT = 200
"""A clause with more variables than this is left whole."""
_CLAUSES_PER_TURN = 2_000


class FlatLiteral(NamedTuple):
    """A literal of a flat clause."""

    sign: bool
    symbol: str
    variables: tuple[int, ...]


def search_models(inputs: list[ProofStep]) -> Generator[None, None, Model | None]:
    flattener = _Flattener()
    for step in inputs:
        flattener.add(step.literals)
        yield
    for size in count(1):
        encoding = _Encoding(flattener.clauses, flattener.functions, size)
        if encoding.instances() > _MOST_INSTANCES or encoding.is_needless():
            break
        solver = SatSolver(encoding.variables, proving=False)
        for number, clause in enumerate(encoding.clauses()):
            solver.add(clause)
            if number % _CLAUSES_PER_TURN == 0:
                yield
        if (yield from solver.run()):
            return encoding.model(solver.true)
    return None


class _Encoding:
    """The problem for one size. Each symbol has a block of propositions, one for each row of things."""

    def __init__(self, flat_clauses: list[list[FlatLiteral]], functions: Collection[str], size: int) -> None:
        self.flat_clauses = flat_clauses
        self.functions = functions
        self.size = size
        flats = (flat for clause in flat_clauses for flat in clause if flat.symbol != EQUALS)
        self.widths = {flat.symbol: len(flat.variables) for flat in flats}
        self.constants = [symbol for symbol in functions if self.widths[symbol] == 1]
        self.blocks: dict[str, range] = {}
        self.variables = 0
        for symbol, width in self.widths.items():
            self.blocks[symbol] = range(self.variables + 1, self.variables + 1 + size**width)
            self.variables += size**width

    def instances(self) -> int:
        of_clauses: int = sum(self.size ** len(_variables(clause)) for clause in self.flat_clauses)
        of_functions: int = sum(self.size ** (self.widths[symbol] + 1) // 2 for symbol in self.functions)
        return of_clauses + of_functions

    def is_needless(self) -> bool:
        """Whether this size can be skipped: with constants as the only functions, one thing for each is enough."""
        return len(self.constants) == len(self.functions) and self.size > max(1, len(self.constants))

    def clauses(self) -> Iterator[SatClause]:
        yield from self._symmetry_breaking()
        for symbol in self.functions:  # each has exactly one value
            for first in self.blocks[symbol][:: self.size]:
                values = range(first, first + self.size)
                yield list(values)
                yield from ([-one, -other] for one, other in combinations(values, 2))
        for clause in self.flat_clauses:
            yield from self._instances_of(clause)

    def _symmetry_breaking(self) -> Iterator[SatClause]:
        """Things are interchangeable, so each constant takes one that is in use, or the next."""
        blocks = [self.blocks[symbol] for symbol in self.constants]
        for number, block in enumerate(blocks[:_MOST_ORDERED]):
            for thing in range(1, self.size):
                yield [-block[thing], *(earlier[thing - 1] for earlier in blocks[thing - 1 : number])]

    def _instances_of(self, clause: list[FlatLiteral]) -> Iterator[SatClause]:
        """The ground instances of a flat clause, built one literal at a time for all assignments at once."""
        names, size = _variables(clause), self.size
        wanted = [True] * size ** len(names)
        columns = []
        for sign, symbol, arguments in clause:
            if symbol == EQUALS:  # an instance in which the two are one thing is true already
                gaps = _column(0, [(name == arguments[0]) - (name == arguments[1]) for name in names], size)
                wanted = [keep and gap != 0 for keep, gap in zip(wanted, gaps, strict=True)]
            else:
                unit = 1 if sign else -1
                strides = dict.fromkeys(names, 0)
                for power, name in enumerate(reversed(arguments)):
                    strides[name] += unit * size**power
                columns.append(_column(unit * self.blocks[symbol].start, list(strides.values()), size))
        rows = compress(zip(*columns, strict=True) if columns else [()] * len(wanted), wanted)
        may_repeat = len({(flat.sign, flat.symbol) for flat in clause}) < len(clause)
        return map(list, map(set, rows) if may_repeat else rows)

    def model(self, true: list[bool]) -> Model:
        values: dict[Term, int] = {}
        for symbol, block in self.blocks.items():
            if "/" not in symbol:  # one of the links, which lack the mark of a kind and an arity
                continue
            rows = product(range(self.size), repeat=self.widths[symbol])
            for row in compress(rows, true[block.start : block.stop]):
                if symbol in self.functions:
                    values[(symbol, *row[:-1])] = row[-1]
                else:
                    values[(symbol, *row)] = True
        return Model(self.size, values)


def _column(start: int, strides: list[int], size: int) -> list[int]:
    """A linear function of the variables, at each of their assignments."""
    column = [start]
    for stride in strides:
        offsets = [stride * thing for thing in range(size)]
        column = [value + offset for value in column for offset in offsets]
    return column


def _variables(clause: list[FlatLiteral]) -> list[int]:
    return list(dict.fromkeys(name for flat in clause for name in flat.variables))


class _Flattener:
    """Instances grow with the power of a clause's variables, so naming and splitting both keep those few."""

    def __init__(self) -> None:
        self.clauses: list[list[FlatLiteral]] = []
        self.functions: dict[str, None] = {}
        self._links = (f"link{number}" for number in count())
        """New symbols that name ground terms and join split clauses. They are no part of a model."""
        self._named: dict[Term, Term] = {}

    def add(self, literals: Literals) -> None:
        self._flatten(tuple((sign, (atom[0], *map(self._name_ground, atom[1:]))) for sign, atom in literals))

    def _name_ground(self, term: Term) -> Term:
        """A ground term with arguments becomes a new constant."""
        if type(term) is int or len(term) == 1:
            return term
        term = term[0], *map(self._name_ground, term[1:])
        if any(type(argument) is int or len(argument) > 1 for argument in term[1:]):
            return term
        if term not in self._named:
            self._named[term] = (next(self._links),)
            self._flatten(((True, (EQUALS, term, self._named[term])),))
        return self._named[term]

    def _flatten(self, literals: Literals) -> None:
        flats: list[FlatLiteral] = []
        names: dict[Term, int] = {}
        same: list[tuple[int, int]] = []

        def name(term: Term) -> int:
            if type(term) is int:
                return term
            if term not in names:
                names[term] = ~len(names)
                flats.append(relation(False, term, names[term]))
            return names[term]

        def relation(sign: bool, term: Term, value: int) -> FlatLiteral:
            self.functions[term[0]] = None
            return FlatLiteral(sign, term[0], (*map(name, term[1:]), value))

        for sign, atom in literals:
            if atom[0] != EQUALS:
                flats.append(FlatLiteral(sign, atom[0], tuple(map(name, atom[1:]))))
                continue
            left, right = sorted(atom[1:], key=lambda side: type(side) is int or side in names)
            if not sign:
                same.append((name(left), name(right)))
            elif type(left) is int:
                flats.append(FlatLiteral(True, EQUALS, (left, right)))
            else:
                flats.append(relation(True, left, name(right)))
        while same:
            renaming = dict([same.pop()])
            same = [(renaming.get(a, a), renaming.get(b, b)) for a, b in same]
            flats = [
                flat._replace(variables=tuple(f.assign(v, renaming) for v in flat.variables))
                for flat in flats
            ]
        self._split(list(dict.fromkeys(flats)))

    def _split(self, clause: list[FlatLiteral]) -> None:
        """Move the literals of the least connected variable to a clause of their own, joined by a new predicate."""
        while 2 < len(names := _variables(clause)) < _MOST_SPLIT:
            neighbours: dict[int, set[int]] = {name: set() for name in names}
            for flat in clause:
                for name in flat.variables:
                    neighbours[name].update(flat.variables)
            group = min(neighbours.values(), key=len)
            if len(group) == len(names):
                break
            inner = [flat for flat in clause if group.issuperset(flat.variables)]
            outer = [flat for flat in clause if not group.issuperset(flat.variables)]
            link = FlatLiteral(
                True, next(self._links), tuple(name for name in _variables(outer) if name in group)
            )
            self.clauses.append([*inner, link])
            clause = [link._replace(sign=False), *outer]
        self.clauses.append(clause)
