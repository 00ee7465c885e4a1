"""Finds the smallest changes of answers that make a condition hold. Each has been run before it is reported.

Abduction finds a remedy quickly, but may miss a smaller one. So every set of fewer changes
that meets the obstacles is tried after it, by size, as far as the number of trials allows.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import count, islice, takewhile
from operator import ne

from educe.counterfactuals.abduction import Abduction
from educe.counterfactuals.candidates import candidates_of
from educe.counterfactuals.obstacles import obstacles
from educe.counterfactuals.repairs import MOST_CHANGED
from educe.counterfactuals.situation import Situation
from educe.counterfactuals.trials import Intervention, Trials
from educe.engine.strata import Deadline
from educe.errors import Error
from educe.ir.attributes import Kind
from educe.session.consultation import Consultation
from educe.session.inputs.answers import Instance

_MOST_REPORTED = 5
_MOST_ROUNDS = 20
_MOST_NEARER = 24
_FEWEST_TRIALS, _MOST_TRIALS = 50, 2000
_EFFORT = 150_000
"""Trials, times the rules and facts that each has to go through."""
_ACTION_RULE_COST = 10


def _trials_allowed(session: Consultation) -> int:
    """A count and not a time, so that the same case gets the same answer on any machine."""
    program, memory = session.rulebase.program, session.memory
    facts = sum(len(table.rows) for table in memory.stated.values())
    size = 1 + len(program.rules) + _ACTION_RULE_COST * len(program.action_rules) + facts
    return max(_FEWEST_TRIALS, min(_MOST_TRIALS, _EFFORT // size))


class RemedySearch:
    def __init__(self, trials: Trials, seconds: float) -> None:
        self.trials = trials
        self.target = trials.target
        self.deadline = Deadline(seconds)
        self.complete = False
        """After `run`: whether all that is smaller than the first remedy has been ruled out."""
        self._found: dict[frozenset[Instance], Intervention] = {}

    def run(self) -> list[Intervention]:
        """The remedies, smallest first; of equal ones, those that revise the fewest answers."""
        self._abduce()
        self.complete = self._try_by_size()
        asked = self.trials.session.asked
        least = [changes for key, changes in self._found.items() if not any(k < key for k in self._found)]
        least.sort(key=lambda changes: (len(changes), sum(instance in asked for instance in changes)))
        return [self._nearest(changes) for changes in least[:_MOST_REPORTED]]

    def _nearest(self, changes: Intervention) -> Intervention:
        """Abduction also tries the farthest answer. Where that is the one that worked, a nearer one may do."""
        session = self.trials.session
        candidates = candidates_of(session.rulebase.forward)
        for instance, ((value, _), *others) in changes.items():
            if instance in session.asked and not others and instance[0].kind is Kind.SINGLE:
                values = candidates.values(instance[0], session.asked[instance].parts[0][0])
                for nearer in islice(takewhile(partial(ne, value), values), _MOST_NEARER):
                    other = changes | {instance: ((nearer, 1),)}
                    if (
                        not self.deadline.passed
                        and self.trials.works(other)
                        and self.trials.minimal(other) == other
                    ):
                        changes = other
                        break
        return changes

    @property
    def _least_size(self) -> int:
        return min(map(len, self._found), default=MOST_CHANGED + 1)

    def _try(self, changes: Intervention) -> bool:
        if frozenset(changes) in self._found:
            return True
        if not self.trials.works(changes):
            return False
        minimal = self.trials.minimal(changes)
        self._found.setdefault(frozenset(minimal), minimal)
        return True

    def _situation(self, changes: Intervention) -> tuple[Situation, Consultation]:
        session = self.trials.changed(changes)
        return Situation(self.target.memory_in(session), session.asked), session

    # Abduction

    def _abduce(self) -> None:
        """A repair may bring a new obstacle to light, which a later round repairs in turn."""
        tickets = count()
        queue: list[tuple[int, int, Intervention]] = [(0, next(tickets), {})]
        for _ in range(_MOST_ROUNDS):
            if not queue or queue[0][0] >= self._least_size:
                return
            for changes in self._repaired(heapq.heappop(queue)[2]):
                if self.deadline.passed or self._has_enough(len(changes)):
                    break
                if len(changes) <= MOST_CHANGED and not self.trials.was_tried(changes):
                    if not self._try(changes):
                        heapq.heappush(queue, (len(changes), next(tickets), changes))

    def _has_enough(self, size: int) -> bool:
        return sum(len(found) <= size for found in self._found) >= _MOST_REPORTED

    def _repaired(self, changes: Intervention) -> Iterator[Intervention]:
        """With each repair's nearest answers, and with its farthest."""
        if self.deadline.passed:
            return
        with suppress(Error):
            abduction = Abduction(self._situation(changes)[0], self.deadline)
            for repair in abduction.repairs(self.target.condition, {}):
                yield changes | {instance: answers[0] for instance, answers in repair.items()}
                yield changes | {instance: answers[-1] for instance, answers in repair.items()}

    # Exhaustive search

    def _try_by_size(self) -> bool:
        """Single changes are always tried, as other ways. Gives whether no smaller remedy can be left."""
        allowed = _trials_allowed(self.trials.session)
        level: list[Intervention] = [{}]
        size = 1
        while level and (size < self._least_size or size == 1 and not self._has_enough(1)):
            level = list(islice(self._widened(level), allowed + 1))
            whole = len(level) <= allowed
            for changes in level if whole or not self._found else ():
                if self.deadline.passed or self._has_enough(size):
                    break
                self._try(changes)
            if not whole or self.deadline.passed:
                return self._least_size <= size
            allowed -= len(level)
            size += 1
        return True

    def _widened(self, level: list[Intervention]) -> Iterator[Intervention]:
        """Each of these sets of changes, with another answer to one of its obstacles."""
        seen = set()
        for changes in level:
            for wider in () if self.deadline.passed else self._one_more(changes):
                if (key := frozenset(wider.items())) not in seen:
                    seen.add(key)
                    yield wider

    def _one_more(self, changes: Intervention) -> Iterator[Intervention]:
        with suppress(Error):
            situation, session = self._situation(changes)
            inputs = situation.inputs_among(obstacles(situation, self.target), self.target.condition, {})
            if session.journal and session.journal.question:  # the agenda waits for it
                inputs.append(session.journal.question[0])
            for instance in sorted(inputs, key=session.asked.__contains__):  # the unanswered first
                if instance not in changes:
                    yield from (changes | {instance: parts} for parts in situation.other_answers(instance))
