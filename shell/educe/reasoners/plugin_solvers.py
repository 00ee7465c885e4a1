"""The solvers of a `Plugin`, which turn beliefs into plain Python values and back."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

from educe.engine.belief import UNDECIDED, Belief, believe, certain, passes
from educe.errors import Error, HostError
from educe.explain.numbers import number
from educe.explain.tree import Justification
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.solver import Wanted
from educe.messages import COMMAS
from educe.messages import reasoners as m
from educe.reasoners.protocol import Grounds, Input, Plugin, Values
from educe.syntax import nodes as s
from educe.types.host import from_python
from educe.types.values import NO, UNKNOWN, YES, Value, to_python


@contextmanager
def attributed_to(statement: s.Reasoner) -> Iterator[None]:
    """Whatever a plug-in raises reaches the user with the statement's name and place."""
    name = statement.name.text
    try:
        yield
    except Error as error:
        error.span = error.span or statement.span
        raise
    except ValueError as error:
        raise HostError(f"in the reasoner `{name}`: {error}", statement.span, code="plugin-failed") from error
    except Exception as error:
        message = f"the reasoner `{name}` raised {type(error).__name__}: {error}"
        raise HostError(message, statement.span, code="plugin-failed") from error


def plain(value: Value) -> Any:
    """As a plug-in gets it: what a host gets, but with floats for decimals."""
    return _with_floats(to_python(value))


def _with_floats(python: Any) -> Any:
    if isinstance(python, Decimal):
        return float(python)
    return tuple(map(_with_floats, python)) if type(python) is tuple else python


def _least_cf(readings: Sequence[Belief]) -> float:
    """Like a formula, a plug-in's output is no surer than its inputs."""
    return min([belief.cf for belief in readings if belief.cf], default=1)


def _weighed(result: Any) -> Iterable[tuple[Any, Any]]:
    """Pairs of value and cf, from any form that `infer` may give."""
    if isinstance(result, Mapping):
        return result.items()
    return [result] if isinstance(result, tuple) and len(result) == 2 else [(result, 1)]


class PluginSolver:
    """Decides the outputs of one `reasoner` statement. It reads the whole of each input."""

    def __init__(
        self, plugin: Plugin, statement: s.Reasoner, outputs: list[Attribute], program: p.Program
    ) -> None:
        self.plugin = plugin
        self.statement = statement
        self.outputs = outputs
        self.program = program
        declared = plugin.inputs
        self.inputs = dict(declared) if isinstance(declared, Mapping) else dict.fromkeys(declared, Input())
        self.reads: list[Attribute] = []
        self._required = [name for name, wanted in self.inputs.items() if not wanted.optional]

    def values(self, readings: Sequence[Belief]) -> dict[str, Any]:
        found = {}
        for name, attribute, belief in zip(self.inputs, self.reads, readings, strict=True):
            if attribute.kind is not Kind.MULTI:
                found[name] = plain(belief.value)
            elif belief.status in ("concluded", "none"):
                found[name] = tuple(plain(value) for value, _ in belief.believed)
            else:
                found[name] = None
        return found

    def _lacking(self, values: Values) -> list[str]:
        return [name for name in self._required if values[name] is None]

    def infer(self, readings: Sequence[Belief]) -> Sequence[Belief]:
        values = self.values(readings)
        with attributed_to(self.statement):
            return self._beliefs({} if self._lacking(values) else self.plugin.infer(values), readings)

    def infer_many(self, cases: Sequence[Sequence[Belief]]) -> Sequence[Sequence[Belief]]:
        values = [self.values(readings) for readings in cases]
        ready = [row for row, each in enumerate(values) if not self._lacking(each)]
        with attributed_to(self.statement):
            results = self.plugin.infer_many([values[row] for row in ready]) if ready else []
            by_row = dict(zip(ready, results, strict=True))
            return [self._beliefs(by_row.get(row, {}), readings) for row, readings in enumerate(cases)]

    def _beliefs(self, results: Values, readings: Sequence[Belief]) -> list[Belief]:
        names = self.plugin.outputs
        if not isinstance(results, Mapping) or not results.keys() <= names.keys():
            raise ValueError(f"`infer` must give a dict whose keys are among {', '.join(names)}")
        trust = _least_cf(readings)
        return [
            self._belief(a, results.get(name), trust) for name, a in zip(names, self.outputs, strict=True)
        ]

    def _belief(self, attribute: Attribute, result: Any, trust: float) -> Belief:
        evidence: dict[Value, float] = {}
        for raw, cf in _weighed(result):
            if not (isinstance(cf, numbers.Real) and -1 <= float(cf) <= 1):
                raise ValueError(f"a certainty factor runs from -1 to 1, so it cannot be {cf!r}")
            domain = attribute.domain
            value = domain.read(domain.rounded(from_python(raw)) if domain.currency else raw, attribute.name)
            if value is not UNKNOWN:
                evidence[value] = float(cf) * trust
        if attribute.kind is Kind.YESNO and evidence:
            evidence = {YES: max(-1, min(1, evidence.get(YES, 0) - evidence.get(NO, 0)))}
        strengths = {value: passes(cf, self.program.threshold) for value, cf in evidence.items()}
        best = max(strengths.values(), default=0)
        if best == 1:  # a certain value overrides the others
            strengths = {value: 1 if cf == 1 else -1 for value, cf in strengths.items()}
        return believe(attribute, strengths, -max(best, 0), evidence=evidence)

    def seek(self, readings: Sequence[Belief], output: int) -> Wanted:
        return [(index, None) for index in range(len(readings))]

    def explain(self, readings: Sequence[Belief], output: int, grounds: Grounds) -> list[Justification]:
        values = self.values(readings)
        if lacking := self._lacking(values):
            steps = [Justification(m.NEEDS(name=self.statement.name.text, inputs=COMMAS(lacking)))]
        else:
            with attributed_to(self.statement):
                steps = list(self.plugin.explain(values, list(self.plugin.outputs)[output]))
            if (trust := _least_cf(readings)) < 1:
                steps.append(Justification(f"× {number(trust)}", m.LEAST_CF()))
        return [*steps, *map(grounds, range(len(readings)))]


class FunctionSolver:
    """Calls one function of a plug-in. It reads the arguments of the call."""

    def __init__(self, function: Callable[..., Any], statement: s.Reasoner, program: p.Program) -> None:
        self.function = function
        self.statement = statement
        self.program = program

    def infer(self, readings: Sequence[tuple[Value, float]]) -> Sequence[Belief]:
        if any(value is UNKNOWN for value, _ in readings):
            return [UNDECIDED]
        with attributed_to(self.statement):
            result = from_python(self.function(*(plain(value) for value, _ in readings)), self.program.words)
        trust = min((cf for _, cf in readings), default=1)
        return [UNDECIDED if result is UNKNOWN else certain(result, trust)]

    def seek(self, readings: Sequence[Any], output: int) -> Wanted:
        return [(index, None) for index in range(len(readings))]

    def explain(self, readings: Sequence[Any], output: int, grounds: Grounds) -> list[Justification]:
        place = self.statement.span.place
        source = Justification(m.FUNCTION_OF(name=self.statement.name.text, place=place), place=place)
        return [source, *map(grounds, range(len(readings)))]
