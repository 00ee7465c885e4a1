"""What generated code calls. Every public name here is visible to it, and nothing else is."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from types import CoroutineType
from typing import Any

from educe.engine.belief import TOLERANCE, Belief, Copies, Match, Summary
from educe.errors import AnswerError, Error, HostError
from educe.ir import program as p
from educe.ir.membership import FuzzyTerm
from educe.messages import values as m
from educe.phrases import abridged
from educe.types.arithmetic import WrongType
from educe.types.functions import AGGREGATES, FAILURES, NoValue, compare, is_member
from educe.types.host import from_python
from educe.types.temporal import TEMPORAL, same_day
from educe.types.values import (
    EMPTY,
    NO,
    UNKNOWN,
    YES,
    List,
    Marker,
    Row,
    Structure,
    Value,
    from_float,
    is_number,
    make_list,
    show,
    to_python,
)

Weight = list[float]
"""One number: the least cf of the values that an expression has read so far."""
Terms = Iterable[tuple[Value, float, bool]]
"""The matches of an aggregate: the term, the strength, and whether it may stand for many."""

_INFINITY = Decimal("Infinity")
_MOST_REMEMBERED = 50_000
ONCE = ((),)
SURE: Weight = [1]
MISMATCH = Marker("mismatch")


class Context:
    """What a run takes from outside the knowledge base. It stands last in the state."""

    __slots__ = ("date", "functions", "summaries", "time", "work")

    def __init__(self, functions: Mapping[str, Callable[..., Any]], today: date | None) -> None:
        self.functions = functions
        self.date = today
        self.time: datetime | None = None
        self.work = 0
        """Counts the facts that rules have tried, where a limit needs to know."""
        self.summaries = 0
        """Counts the times that one match has stood for many rows, which an aggregate needs to know."""

    def today(self) -> date:
        self.date = self.date or date.today()  # read once, so that one run never sees two days
        return self.date

    def now(self) -> datetime:
        """Read once, so that one run sees one time. A pinned day other than the present gives its midnight."""
        if self.time is None or self.time.date() != self.date:
            clock = datetime.now().replace(microsecond=0)
            self.date = self.date or clock.date()
            self.time = (
                clock if clock.date() == self.date else datetime.combine(self.date, datetime.min.time())
            )
        return self.time

    def call(self, call: p.HostCall, arguments: Row, wanted: bool = True) -> Value:
        if call.function not in self.functions:
            raise HostError(
                f"the function `{call.function}` was not supplied",
                call.span,
                f'pass `functions={{"{call.function}": …}}` when loading, or `--functions FILE.py`'
                + (f"; it has {abridged(list(self.functions), 8)}" if self.functions else ""),
                code="function-missing",
            )
        try:
            result = self.functions[call.function](*map(to_python, arguments))
        except Exception as error:
            raise HostError(
                f"`{call.function}` raised {type(error).__name__}: {error}", call.span, code="function-raised"
            ) from error
        if type(result) is CoroutineType:
            result.close()
            raise HostError(
                f"`{call.function}` is asynchronous, and rules cannot wait for it",
                call.span,
                "pass a plain function, which may start a task with `asyncio.create_task`",
                code="function-asynchronous",
            )
        try:
            value = from_python(call.result.localised(result), call.result.words) if wanted else YES
        except AnswerError as error:
            raise HostError(
                f"`{call.function}` returned: {error.message}",
                call.span,
                error.help,
                code="function-result-unfit",
            ) from None
        if value is UNKNOWN:
            raise NoValue(m.GAVE_NO_VALUE(function=call.function))
        return value


def blame(error: Error, rule: p.Labelled) -> Error:
    """Name the rule in an error that arose while it ran."""
    if not error.blamed:
        error.message = f"in {rule.cite().render()}: {error.message}"
        error.span = error.span or rule.span
        error.blamed = True
    return error


# Terms


def known(value: Value) -> Value:
    if value is UNKNOWN:
        raise NoValue(m.MISSING())
    return value


def read(weight: Weight, belief: Belief, name: str) -> Value:
    cf = belief.cf
    if cf < weight[0]:
        if not cf:
            raise NoValue(m.HAS_NO_VALUE(name=name))
        weight[0] = cf
    return belief.value


def decide(weight: Weight, strength: float) -> bool:
    if not strength:
        raise NoValue(m.UNKNOWN_CONDITION())
    weight[0] = min(weight[0], abs(strength))
    return strength > 0


def chain(operators: Sequence[Callable[[Value, Value], Value]], first: Value, *others: Value) -> Value:
    for apply, operand in zip(operators, others, strict=True):
        first = apply(first, operand)
    return first


def measured(number: float | None) -> float:
    if number is None:
        raise NoValue(m.NO_EVIDENCE())
    return number


def as_number(certainty: float) -> Value:
    """Without the noise in a float's last digits, which an exact comparison would take seriously."""
    return from_float(float(round(certainty, 12) or certainty))


def shown(*values: Value) -> str:
    return "".join(", ".join(map(show, value)) if type(value) is List else show(value) for value in values)


def collect(weight: Weight, function: str, distinct: bool, matches: Terms) -> Value:
    terms = []
    for term, strength, _ in matches:
        if strength >= 0:
            decide(weight, strength)
            terms.append(term)
    return AGGREGATES[function](list(dict.fromkeys(terms)) if distinct else terms)


def collect_known(weight: Weight, function: str, distinct: bool, matches: Terms) -> tuple[Value, int, bool]:
    """The aggregate of the known matches, how many are undecided, and whether one of those may stand for many."""
    matches = list(matches)
    undecided = [many for _, strength, many in matches if not strength]
    value = collect(weight, function, distinct, (match for match in matches if match[1]))
    return value, len(undecided), any(undecided)


def remember(memo: dict[Row, Any], key: Row, result: Any) -> Any:
    if len(memo) > _MOST_REMEMBERED:  # a join in which no key comes twice must not fill the memory
        memo.clear()
    memo[key] = result
    return result


def recall(weight: Weight, memo: dict[Row, Any], key: Row, work: Callable[..., Any], *arguments: Any) -> Any:
    """Remembers the result of `work` with its cf, or its failure."""
    if key not in memo:
        own: Weight = [1]
        try:
            remember(memo, key, (work(own, *arguments), own[0]))
        except FAILURES as failure:
            remember(memo, key, (failure.with_traceback(None), None))
    result, cf = memo[key]
    if cf is None:
        raise result.with_traceback(None)
    weight[0] = min(weight[0], cf)
    return result


def compare_aggregate(
    sign: str, function: str, known: Value, undecided: int, many: bool, other: Value
) -> bool:
    """Compare a count, minimum or maximum that the known matches may settle while others are undecided."""
    low = high = known
    if undecided and not (is_number(low) and is_number(other)):
        raise NoValue(m.UNDECIDED_MATCH())
    if undecided:
        if function == "min":
            low = -_INFINITY
        else:
            high = _INFINITY if function == "max" or many else high + undecided
        if compare(sign, low, other) != compare(sign, high, other) or sign in "!=" and low <= other <= high:
            raise NoValue(m.UNDECIDED_MATCH())
    return compare(sign, low, other)


# Tests


def items(value: Value) -> Iterable[Value]:
    if type(value) is not List:
        raise WrongType(value, "list")
    return value


def members(value: Value, cf: float) -> Iterable[tuple[Value, float]]:
    return ((item, cf) for item in value) if type(value) is List else [(UNKNOWN, 0)]


def degree(term: FuzzyTerm, threshold: float, value: Value, cf: float) -> float:
    if not is_number(value):
        return 0
    membership = term.degree(float(value))
    strength = membership * cf
    return strength if strength > (threshold and threshold + TOLERANCE) else membership - 1


def at_least(count: int, *strengths: float) -> float:
    return sorted(strengths, reverse=True)[count - 1]


def sure(strength: float) -> bool:
    """A test in code that knows only yes and no. Anything else sends the rule to the graded code."""
    if strength != 1 and strength != -1:
        raise NoValue(m.UNCERTAIN_TEST())
    return strength == 1


# Patterns, where a value may be unknown


def build(name: str | None, *parts: Value) -> Value:
    if UNKNOWN in parts:
        return UNKNOWN
    if name is not None:
        return Structure(name, parts)
    return make_list(parts[:-1], parts[-1]) if type(parts[-1]) is List else UNKNOWN


def take_apart(value: Value, name: str | None, count: int) -> Row | None:
    if value is UNKNOWN:
        return (UNKNOWN,) * count
    if name is not None:
        fits = type(value) is Structure and value.name == name and len(value.arguments) == count
        return value.arguments if fits else None
    parts = []
    for _ in range(count - 1):
        if type(value) is not List or value is EMPTY:
            return None
        parts.append(value.head)
        value = value.tail
    return (*parts, value)


def meet(one: Value, other: Value) -> Value:
    return other if one is UNKNOWN else one if other is UNKNOWN or one == other else MISMATCH


def repeated(copies: Copies, rows: Iterable[Row]) -> Iterable[Row]:
    """Each row as many times as it is stated."""
    return [row for row in rows for _ in range(copies.get(row, 1))] if copies else rows


def repeated_matches(copies: Copies, matches: Iterable[Match]) -> Iterable[Match]:
    return [match for match in matches for _ in range(copies.get(match[0], 1))] if copies else matches


def noting_summary(context: Context, matches: Iterable[Match]) -> Iterable[Match]:
    context.summaries += type(matches) is Summary
    return matches


def best_of(matches: Iterable[tuple[int | None, Row, Row, float]]) -> Iterable[tuple[Row, float]]:
    """The matches of an `or`, each as its branch, its shared and its own values, and its strength.

    Two branches that match in the same way are one match. Equal matches of one branch come from equal rows,
    and stay apart unless the branch is None.
    """
    best: dict[tuple[Row, Row, int], float] = {}
    seen: dict[tuple[int, Row, Row], int] = {}
    for branch, shared, own, strength in matches:
        copy = 0
        if branch is not None:
            copy = seen[branch, shared, own] = seen.get((branch, shared, own), 0) + 1
        best[shared, own, copy] = max(strength, best.get((shared, own, copy), -1))
    return [(shared, strength) for (shared, _, _), strength in best.items()]


NAMES: dict[str, Any] = {name: value for name, value in globals().items() if not p.is_anonymous(name)}
NAMES |= {"FAILURES": FAILURES, "NO": NO, "is_member": is_member, "same_day": same_day, "TEMPORAL": TEMPORAL}
