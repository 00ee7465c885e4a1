"""Conflict-driven clause learning. Each learned clause keeps the chain of resolutions that gave it.

A literal is a number from 1, negative if negated. Lists by literal use Python's negative indices.
"""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator
from heapq import heapify, heappop, heappush
from typing import TypeAlias

SatClause: TypeAlias = list[int]

_MOST_REMEMBERED = 30_000_000
"""Links in all the chains together, which bounds the memory of a long search."""
_LINKS_PER_CHAIN = 40
"""What the lists and the entry of one chain take, counted in links."""
_RESTART_UNIT = 100
_DECAY = 1.05
_DECISION: SatClause = []


class SatSolver:
    def __init__(self, variables: int, proving: bool) -> None:
        self.proving = proving
        self.true = [False] * (2 * variables + 1)
        self.watches: list[list[SatClause]] = [[] for _ in self.true]
        """By literal, the clauses that have it in one of their first two places."""
        self.trail: list[int] = []
        self.decisions: list[int] = []
        """Where each level starts on the trail."""
        self.propagated = 0
        # These three are indexed by the false literal of each assigned variable: conflict analysis sees that one.
        self.level = [0] * len(self.true)
        self.place = [0] * len(self.true)
        self.reason = [_DECISION] * len(self.true)
        self.order = _Order(variables)
        self.learned: list[tuple[int, SatClause]] = []
        """The learned clauses, each after its literal block distance: the number of decision levels in it."""
        self.chains: dict[int, tuple[SatClause, list[SatClause]]] = {}
        """By `id`, each learned clause with the clauses resolved to get it, but for the units of level 0."""
        self.remembered = 0
        self.conflict: SatClause | None = None
        """A clause that the units falsify."""

    def add(self, clause: SatClause) -> None:
        """Add a clause that repeats no literal. Input clauses must be added before `run`."""
        if len(clause) > 1:
            self.watches[clause[0]].append(clause)
            self.watches[clause[1]].append(clause)
        elif not clause or self.true[-clause[0]]:
            self.conflict = clause
        elif not self.true[clause[0]]:
            self._assign(clause[0], clause)

    def run(self) -> Generator[None, None, bool | None]:
        """Yields often. Ends with whether the clauses are satisfiable, or None if the memory is used up."""
        intervals = _luby()
        steps, until_restart, most_learned = 0, _RESTART_UNIT * next(intervals), 1_000
        while self.conflict is None:
            steps += 1
            if steps % 64 == 0:
                yield
            conflict = self._propagate()
            if conflict is None:
                if until_restart <= 0:
                    until_restart = _RESTART_UNIT * next(intervals)
                    self._backtrack(0)
                if len(self.learned) > most_learned:
                    most_learned += 100
                    self._reduce()
                if not self._decide():
                    return True
            elif not self.decisions:
                self.conflict = conflict
            elif self.remembered > _MOST_REMEMBERED:
                return None
            else:
                until_restart -= 1
                self._learn(conflict)
        return False

    def _assign(self, literal: int, reason: SatClause) -> None:
        self.true[literal] = True
        self.level[-literal] = len(self.decisions)
        self.place[-literal] = len(self.trail)
        self.reason[-literal] = reason
        self.trail.append(literal)

    def _propagate(self) -> SatClause | None:
        """Assign what the clauses force. Gives a clause that has become false, if any."""
        true, watches, trail = self.true, self.watches, self.trail
        level, place, reason, current = self.level, self.place, self.reason, len(self.decisions)
        pending = trail[self.propagated :]
        for assigned in pending:
            falsified = -assigned
            watching = iter(watches[falsified])
            kept = watches[falsified] = []
            for clause in watching:
                other = clause[0]
                if other == falsified:
                    other = clause[0] = clause[1]
                    clause[1] = falsified
                if true[other]:
                    kept.append(clause)
                    continue
                index = len(clause) - 1
                while index > 1:
                    literal = clause[index]
                    if not true[-literal]:
                        clause[1], clause[index] = literal, falsified
                        watches[literal].append(clause)
                        break
                    index -= 1
                else:
                    kept.append(clause)
                    opposite = -other
                    if true[opposite]:
                        kept += watching
                        return clause
                    true[other] = True  # `_assign`, spelt out for the inner loop
                    level[opposite], place[opposite], reason[opposite] = current, len(trail), clause
                    trail.append(other)
                    pending.append(other)
        self.propagated = len(trail)
        return None

    def _decide(self) -> bool:
        literal = self.order.next_literal(self.true)
        if literal:
            self.decisions.append(len(self.trail))
            self._assign(literal, _DECISION)
        return bool(literal)

    def _backtrack(self, level: int) -> None:
        if level < len(self.decisions):
            self.propagated = start = self.decisions[level]
            self.order.release(self.trail[start:], self.true)
            del self.trail[start:], self.decisions[level:]

    def _learn(self, conflict: SatClause) -> None:
        clause, chain, seen = self._analyse(conflict)
        self.order.bump(seen)
        if self.proving:
            self.chains[id(clause)] = clause, chain
            self.remembered += len(chain) + len(clause) + _LINKS_PER_CHAIN
        if len(clause) > 1:
            self.learned.append((len(set(map(self.level.__getitem__, clause))), clause))
            self.add(clause)
        self._backtrack(self.level[clause[1]] if len(clause) > 1 else 0)
        self._assign(clause[0], clause)

    def _analyse(self, conflict: SatClause) -> tuple[SatClause, list[SatClause], set[int]]:
        """The clause to learn, its chain, and the false literals met on the way.

        It resolves back to the first unique implication point, and then cuts what the rest implies.
        """
        level, reason, trail, current = self.level, self.reason, self.trail, len(self.decisions)
        seen: set[int] = set()
        chain, earlier, pending, place = [conflict], [], 0, len(trail)
        antecedents = conflict
        while True:
            for literal in antecedents:
                if literal not in seen and level[literal]:
                    seen.add(literal)
                    if level[literal] == current:
                        pending += 1
                    else:
                        earlier.append(literal)
            place -= 1
            while (pivot := -trail[place]) not in seen:
                place -= 1
            pending -= 1
            if not pending:
                break
            chain.append(reason[pivot])
            antecedents = reason[pivot][1:]  # a reason has the literal that it forced in front
        clause = [pivot]
        for literal in sorted(earlier, key=self.place.__getitem__, reverse=True):
            cause = reason[literal]
            if cause and not any(map(level.__getitem__, set(cause[1:]) - seen)):
                chain.append(cause)
            else:
                clause.append(literal)
        return clause, chain, seen

    def _reduce(self) -> None:
        """Stop watching the half of the learned clauses that span the most levels."""
        self.learned.reverse()
        self.learned.sort(key=lambda entry: entry[0])
        half = len(self.learned) // 2
        dropped = {id(clause) for _, clause in self.learned[half:]}
        for literal in {literal for _, clause in self.learned[half:] for literal in clause[:2]}:
            self.watches[literal] = [clause for clause in self.watches[literal] if id(clause) not in dropped]
        self.learned = self.learned[half - 1 :: -1]


class _Order:
    """VSIDS with phase saving. The variable to decide next is the one most active in recent conflicts."""

    def __init__(self, variables: int) -> None:
        self.activity = [0.0] * (variables + 1)
        self.phase = [-variable for variable in range(variables + 1)]
        self.heap = [(0.0, variable) for variable in range(1, variables + 1)]
        self.queued = [True] * (variables + 1)
        """Whether the heap has an entry with the variable's present activity."""
        self.increment = 1.0

    def prime(self, clauses: Iterable[SatClause]) -> None:
        """Begin with the variables that many short clauses hold with both signs (after Jeroslow and Wang)."""
        weight = [0.0] * (2 * len(self.activity) - 1)
        for clause in clauses:
            share = 0.5 ** len(clause)
            for literal in clause:
                weight[literal] += share
        self._set([weight[variable] * weight[-variable] for variable in range(len(self.activity))])

    def _set(self, activity: list[float]) -> None:
        self.activity, self.increment = activity, 1.0
        self.heap = [(-each, variable) for variable, each in enumerate(activity) if variable]
        heapify(self.heap)

    def next_literal(self, true: list[bool]) -> int:
        """0 if every variable is assigned."""
        while self.heap:
            variable = heappop(self.heap)[1]
            self.queued[variable] = False
            if not true[variable] and not true[-variable]:
                return self.phase[variable]
        return 0

    def release(self, literals: list[int], true: list[bool]) -> None:
        """Unassign these literals, save their phases, and make their variables candidates again."""
        phase, queued, activity, heap = self.phase, self.queued, self.activity, self.heap
        for literal in literals:
            variable = abs(literal)
            true[literal] = False
            phase[variable] = literal
            if not queued[variable]:
                queued[variable] = True
                heappush(heap, (-activity[variable], variable))

    def bump(self, literals: Iterable[int]) -> None:
        activity, queued, increment = self.activity, self.queued, self.increment
        for variable in map(abs, literals):
            activity[variable] += increment
            queued[variable] = False
        self.increment *= _DECAY
        if self.increment > 1e100 or len(self.heap) > 8 * len(activity):
            self._set([each / self.increment for each in activity])


def _luby() -> Iterator[int]:
    """1, 1, 2, 1, 1, 2, 4, 1 and so on, by Knuth's reluctant doubling."""
    turn = length = 1
    while True:
        yield length
        turn, length = (turn + 1, 1) if turn & -turn == length else (turn, 2 * length)
