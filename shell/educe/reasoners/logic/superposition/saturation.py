"""The given-clause loop.

Only active clauses take part in inferences and simplification. The others wait in queues by weight and age.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Generator, Iterator
from heapq import heapify, heappop, heappush
from itertools import chain, count, cycle, islice

from educe.reasoners.logic.certificates import ProofStep
from educe.reasoners.logic.formulas import Literals
from educe.reasoners.logic.superposition.derivation import Clause, from_input, steps_to
from educe.reasoners.logic.superposition.inferences import HEAVIEST, Calculus, solve_variables
from educe.reasoners.logic.superposition.simplification import Simplifier
from educe.reasoners.logic.superposition.strategies import ClauseWeights, Inputs, Strategy

_MOST_WAITING = 45_000
_MOST_ACTIVE = 30_000
_INFERENCES_PER_TURN = 32
SATURATED = "saturated"


class Saturation:
    def __init__(self, inputs: Inputs, strategy: Strategy) -> None:
        self.inputs = inputs
        self.strategy = strategy
        self.weights = ClauseWeights(inputs, strategy)
        self.active = Simplifier(inputs.ordering(strategy), inputs.equality)
        self.calculus = Calculus(self.active, strategy.selection)
        self.waiting = _Queues()
        self.complete = strategy.selection != "support" and inputs.whole
        """True while nothing that a refutation could need has been left out."""

    def run(self) -> Generator[None, None, list[ProofStep] | str | None]:
        """Yields often. Ends with a refutation, with `SATURATED`, or with None if it cannot tell."""
        for clause in self.clauses():
            if clause and not clause.literals:
                return steps_to(clause)
            yield
        return SATURATED if self.complete else None

    def clauses(self) -> Iterator[Clause | None]:
        """Each clause as it becomes active, and the empty one as soon as it is found. None marks a pause."""
        for step, supported in zip(self.inputs.steps, self.inputs.supported, strict=True):
            clause = solve_variables(from_input(step, supported))
            if clause and clause.literals and not supported and self.strategy.selection == "support":
                self.active.add(clause)
                self.calculus.index(clause)
                yield None
            else:
                yield self._enqueue(clause)
        for queue in cycle(self.strategy.picks):
            picked = self.waiting.pop(queue)
            if picked is None:
                break
            given = self.active.simplify(picked, thorough=True)
            if given and given.literals:
                yield from self._activate(given)
            else:
                yield given
            if len(self.waiting.seen) > _MOST_WAITING:
                self.complete &= not self.waiting.forget()
            if len(self.active.filed) > _MOST_ACTIVE:
                self.complete = False
                break
        self.complete &= not self.calculus.overflowed

    def _activate(self, given: Clause) -> Iterator[Clause | None]:
        displaced = list(self.active.displace(given))
        self.active.add(given)
        yield given
        consequences = self.calculus.consequences(given, self.calculus.index(given))
        for number, clause in enumerate(chain(displaced, consequences), 1):
            empty = self._enqueue(clause)
            if empty or number % _INFERENCES_PER_TURN == 0:
                yield empty

    def _enqueue(self, clause: Clause | None) -> Clause | None:
        """Gives back the clause if it turns out empty."""
        seen = self.waiting.seen
        if clause is None or clause.literals in seen:
            return None
        clause = self.active.simplify(clause, thorough=False)
        if clause is None or not clause.literals:
            return clause
        if clause.literals not in seen:
            weight = self.weights.weigh(clause.literals)
            if weight <= HEAVIEST or clause.input:
                self.waiting.push(clause, weight)
            else:
                self.complete = False
        return None


class _Queues:
    """The passive clauses. A clause taken from one queue leaves a stale entry in the others, which is skipped."""

    def __init__(self) -> None:
        self.by_weight: dict[str, list[tuple[int, int]]] = {"w": [], "s": []}
        """Heaps of weight and age. They hold no clause, so that the garbage collector need not visit them."""
        self.clauses: dict[int, Clause] = {}
        """Those that still wait, by age."""
        self.by_age: deque[int] = deque()
        self.seen: set[Literals] = set()
        self._ages = count()

    def push(self, clause: Clause, weight: int) -> None:
        self.seen.add(clause.literals)
        age = next(self._ages)
        self.clauses[age], entry = clause, (weight, age)
        heappush(self.by_weight["w"], entry)
        if clause.supported:
            heappush(self.by_weight["s"], entry)
        self.by_age.append(age)

    def pop(self, name: str) -> Clause | None:
        while self.by_age:
            queue = self.by_weight.get(name)
            if clause := self.clauses.pop(heappop(queue)[1] if queue else self.by_age.popleft(), None):
                return clause
        return None

    def forget(self) -> int:
        """Bound the memory: keep the clauses that some queue will reach soonest. Gives how many are lost."""
        share = _MOST_WAITING // 6
        waiting = self.clauses
        kept = set(islice(waiting, share))
        for queue in self.by_weight.values():
            kept.update([age for _, age in sorted(queue) if age in waiting][:share])
        for queue in self.by_weight.values():
            queue[:] = [entry for entry in queue if entry[1] in kept]
            heapify(queue)
        self.clauses = {age: clause for age, clause in waiting.items() if age in kept}
        self.by_age = deque(self.clauses)
        self.seen = {clause.literals for clause in self.clauses.values()}
        return len(waiting) - len(kept)
