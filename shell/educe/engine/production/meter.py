"""Counts the work of action rules: against the limits of a run, and rule by rule for a profile."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from inspect import isgenerator
from time import perf_counter
from typing import Any, NamedTuple, ParamSpec, TypeVar

from educe.engine.production.log import Entries
from educe.engine.production.matches import rule_of
from educe.engine.strata import Deadline
from educe.errors import LimitError
from educe.ir import program as p
from educe.limits import Limits

P = ParamSpec("P")
T = TypeVar("T")
_FEW_FIRINGS = 64
_WORK_FOR_EACH_FACT = 300
_WORK_BETWEEN_CHECKS = 50_000


def weight_of(*tests: p.Condition) -> int:
    """The work of trying a fact, which is more where tests compute."""
    nodes = p.walk(*tests)
    return min(1 + sum(10 if node.foreign else 3 * node.invents * len(node.children) for node in nodes), 16)


class Exhausted(Exception):
    """A run has passed a limit."""

    def __init__(self, what: str, limit: str, rule: p.ActionRule | None = None) -> None:
        self.what = what
        self.limit = limit
        self.rule = rule
        """The rule whose join was running."""

    def error(self, log: Entries) -> LimitError:
        """It names the busiest rules."""
        busiest = Counter(rule_of(match) for _, _, match in log).most_common(3)
        message, culprit = f"the run {self.what}", self.rule or (busiest[0][0] if busiest else None)
        if self.rule:
            message += f" and was matching {self.rule.cite().render()}"
        if busiest:
            named = ", ".join(f"{rule.cite().render()}: {count:,}" for rule, count in busiest)
            message += f"; the busiest rules of its last {len(log):,} firings were {named}"
        mend = "`change` and `set` make a new fact, which may match again: add a condition that ends the loop"
        if self.rule and len(log) < _FEW_FIRINGS:
            mend = (
                "conditions that share no variable are tried in every combination: join them, or narrow them"
            )
        error = LimitError(
            message,
            culprit.span if culprit else None,
            f"{mend}. To allow more, pass `--limit {self.limit}=…`, or `limits=` from Python",
            code="runaway-run",
        )
        error.blamed = True
        return error


class Meter:
    """One unit of work is about one fact tried in a join."""

    __slots__ = ("clock", "count_facts", "deadline", "due", "limits", "work")

    def __init__(self, limits: Limits, count_facts: Callable[[], int]) -> None:
        self.limits = limits
        self.count_facts = count_facts
        self.work = 0
        """Since the run began."""
        self.due = _WORK_BETWEEN_CHECKS
        """The work at which the code of a view checks the limits."""
        self.clock = 0
        """When it began. There were no more facts than that."""
        self.deadline: Deadline | None = None

    def start(self, clock: int) -> None:
        self.work, self.due, self.clock = 0, _WORK_BETWEEN_CHECKS, clock
        if self.limits.seconds is not None:
            self.deadline = Deadline(self.limits.seconds)

    def check(self, rule: p.ActionRule | None = None) -> None:
        most, self.due = self.limits.work, self.work + _WORK_BETWEEN_CHECKS
        if self.work > most and self.work > most + _WORK_FOR_EACH_FACT * min(self.clock, self.count_facts()):
            raise Exhausted(f"did more than {most:,} units of work", "work", rule)
        if self.deadline and self.deadline.passed:
            raise Exhausted(f"was still going after {self.deadline.seconds:g} seconds", "seconds", rule)


class RuleProfile(NamedTuple):
    rule: p.ActionRule
    seconds: float
    """Spent on matching it and on its actions."""
    firings: int
    tried: int
    """The facts that its joins looked at."""


class Profiler:
    def __init__(self, earlier: Iterable[RuleProfile] = ()) -> None:
        self.seconds: dict[p.ActionRule | None, float] = {}
        self.firings: Counter[p.ActionRule] = Counter()
        self.tried: Counter[p.ActionRule] = Counter()
        for rule, seconds, firings, tried in earlier:
            self.seconds[rule], self.firings[rule], self.tried[rule] = seconds, firings, tried
        self._rule: p.ActionRule | None = None
        self._since = perf_counter()

    def _switch(self, rule: p.ActionRule | None) -> p.ActionRule | None:
        before, now = self._rule, perf_counter()
        self.seconds[before] = self.seconds.get(before, 0) + now - self._since
        self._rule, self._since = rule, now
        return before

    def timed(self, rule: p.ActionRule | None, work: Callable[P, T]) -> Callable[P, T]:
        """The time inside `work` goes to the rule, but for that of other timed work inside it."""

        def timed(*arguments: P.args, **named: P.kwargs) -> T:
            before = self._switch(rule)
            try:
                return work(*arguments, **named)
            finally:
                self._switch(before)

        return timed

    def timed_steps(self, rule: p.ActionRule, work: Callable[..., Any], tries: bool) -> Callable[..., Any]:
        """If `work` gives a generator, its steps are timed too. With `tries`, each call counts as a fact tried."""

        def timed(*arguments: Any) -> Any:
            self.tried[rule] += tries
            result = self.timed(rule, work)(*arguments)
            return iter(self.timed(rule, result.__next__), None) if isgenerator(result) else result

        return timed
