"""Queries: all the answers of a condition, or the value of an expression."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from educe.engine.belief import Belief
from educe.engine.memory import WorkingMemory
from educe.engine.probe import Bindings, Probe, instantiate, tested_value
from educe.errors import AnswerError, Error, LoadError
from educe.ir import program as p
from educe.ir.analysis.safety import check_bound
from educe.ir.attributes import Attribute, Kind
from educe.ir.loader import Loader
from educe.ir.lowering.conditions import Lowering
from educe.ir.scopes import close_scopes, free, variables
from educe.ir.spelling import WordClasses
from educe.messages import answers as m
from educe.phrases import suggest
from educe.syntax import nodes as s
from educe.syntax.parser import parse_expression
from educe.types import YESNO
from educe.types.domains import Domain
from educe.types.functions import FUNCTIONS, NoValue
from educe.types.host import from_python
from educe.types.values import UNKNOWN, Row, Value, from_float, sort_key, to_json, to_python
from educe.types.words import Lexicon

_MEASURES = ("mb", "md")
_VARIABLE = re.compile(r"\?\w*")


class Query(NamedTuple):
    condition: p.Condition
    term: p.Term | None
    """Set if the query is an expression."""
    names: tuple[str, ...]
    reads: tuple[Attribute, ...]
    words: Mapping[str, Lexicon]
    """For each variable, the words that a value given for it may spell."""
    measure: str | None = None
    """`mb` or `md`, if that is asked of the condition."""


class Answer(NamedTuple):
    bindings: dict[str, Any]
    cf: float


class Answers(Sequence[Answer]):
    """The answers of a condition. For an expression there is one, or none, and `value` is its value."""

    status = "unknown"
    """`yes`, `no` or `unknown`."""
    value: Any = None
    is_expression = False
    fault: str | None = None

    def __init__(
        self, columns: Mapping[str, int], rows: Sequence[Row], cfs: Sequence[float] | None = None
    ) -> None:
        """`columns` says where in a row each variable's value stands. Answers are made as they are read."""
        self._columns = list(columns.items())
        self._rows = rows
        self._cfs = cfs or [1] * len(rows)

    def __len__(self) -> int:
        return len(self._rows)

    def _answer(self, row: Row, cf: float) -> Answer:
        bindings = {}
        for name, column in self._columns:
            value = row[column]
            bindings[name] = value if type(value) in (int, str) else to_python(value)
        return tuple.__new__(Answer, (bindings, cf))

    def __iter__(self) -> Iterator[Answer]:
        return map(self._answer, self._rows, self._cfs)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return list(self)[index]
        return self._answer(self._rows[index], self._cfs[index])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))

    def to_dict(self) -> dict[str, Any]:
        if self.is_expression:
            return {"value": to_json(self.value)} | ({"fault": self.fault} if self.fault else {})
        answers = [
            {
                "bindings": {name: to_json(value) for name, value in answer.bindings.items()},
                "cf": round(float(answer.cf), 12),
            }
            for answer in sorted(
                self, key=lambda answer: (-answer.cf, [*map(sort_key, answer.bindings.values())])
            )
        ]
        return {"status": self.status, "answers": answers}


def _is_expression(lowering: Lowering, node: s.Expression) -> bool:
    if attribute := lowering.attribute_of(node):
        return attribute.valued
    if isinstance(node, s.Call):
        return node.name.key not in FUNCTIONS or FUNCTIONS[node.name.key].gives is not YESNO
    if isinstance(node, s.Aggregate):
        return node.function.key != "every"
    return isinstance(node, s.Arithmetic | s.Literal | s.Conditional | s.ListOf | s.Name)


def lower_query(loader: Loader, text: str, given: tuple[str, ...] = ()) -> Query:
    """`given` are the variables whose values come with each call."""
    node, lowering = parse_expression(text), Lowering(loader.vocabulary, in_rule=True)
    attribute = lowering.attribute_of(node)
    if type(node) is s.Call and node.name.key in _MEASURES and not attribute:
        if node.name.key not in loader.program.functions:
            return _lower_measure(loader, node)
    if (
        attribute
        and attribute.valued
        and (attribute.kind is Kind.MULTI or set(_VARIABLE.findall(text.casefold())) - set(given))
    ):
        node = s.Is(node, False, s.Variable("?value", node.span), node.span)
    lowering.threshold = 0
    try:
        term = lowering.term(node) if _is_expression(lowering, node) else None
        condition = p.ALWAYS if term else lowering.condition(node)
    except Error as error:
        others, loader.vocabulary.errors = loader.vocabulary.errors, []
        raise (LoadError([error, *others]) if others else error) from None
    if type(condition) is not p.Atom or not loader.modes.accepts(condition.attribute, ()):
        close_scopes([condition, term or p.ALWAYS], _shown(condition).union(given))
        check_bound(loader.modes, condition, [term or p.ALWAYS], node.span, given)
    classes = WordClasses()
    classes.link([term or condition])
    lexicons = classes.settle_query()
    written = variables(term or condition)
    if stray := [name for name in given if name not in written]:
        raise Error(
            f"the query has no variable `{stray[0]}`",
            node.span,
            suggest(stray[0], written),
            code="no-such-variable",
        )
    sought = free(condition).difference(given)
    names = tuple(name for name in written if p.is_written(name) and name in sought)
    return Query(
        condition, term, names, tuple({r.attribute: None for r in p.references(term or condition)}), lexicons
    )


def _lower_measure(loader: Loader, call: s.Call) -> Query:
    inner = lower_query(loader, call.arguments[0].span.text) if len(call.arguments) == 1 else None
    if not inner or type(inner.condition) is not p.Atom or free(inner.condition):
        raise Error(
            f"`{call.name.text}` takes one proposition, without variables",
            call.span,
            f"write `{call.name.text}(fever)` or `{call.name.text}(illness is flu)`",
            code="wrong-arguments",
        )
    return inner._replace(measure=call.name.key)


def _measured(memory: WorkingMemory, atom: p.Atom, measure: str) -> Answers:
    """MYCIN's measure of belief or of disbelief. An answer or a fact is evidence on one side."""
    attribute, key, value = atom.attribute, Probe(memory).key(atom, {}), tested_value(atom, {})
    belief = memory.belief(attribute, key)
    verdict = belief.verdict
    if attribute.rules and not (verdict or belief.given):
        verdict = memory.plan.stratum_of[attribute.slot].verdict(memory, attribute, key)
    cf, sides = belief.certainty(value), None
    if verdict and value in verdict.tallies:
        sides = verdict.tallies[value].belief, verdict.tallies[value].disbelief
    elif cf is not None:
        weighed = cf > 0 or belief.given or belief.detail or value in (belief.evidence or ())
        sides = (max(cf, 0), max(-cf, 0)) if weighed else (0, 0)
    answers = Answers({}, [()] if sides else [])
    answers.is_expression, answers.status = True, "yes" if sides else "unknown"
    answers.value = (
        to_python(from_float(round(float(sides[_MEASURES.index(measure)]), 12))) if sides else None
    )
    return answers


def given_values(values: Mapping[str, Any], query: Query) -> dict[str, Value]:
    """The host's values for the variables of a query."""
    given = {name: from_python(value, query.words[name]) for name, value in values.items()}
    if missing := [name for name, value in given.items() if value is UNKNOWN]:
        raise AnswerError(m.MISSING_VALUE(variable=missing[0]), help=m.LEAVE_VARIABLE_OUT())
    return given


def _shown(condition: p.Condition) -> set[str]:
    """An `or` at the top gives its answers too, for the variables that each side binds."""
    found: set[str] = set()
    for part in p.conjuncts(condition):
        if type(part) is p.Or and part.parts:
            sides = [[test for test in p.conjuncts(side) if type(test) is not p.Not] for side in part.parts]
            found |= set.intersection(*(set(variables(*side)) for side in sides))
    return found


def answer(memory: WorkingMemory, query: Query, given: Bindings) -> Answers:
    memory.ensure(query.reads)
    probe = Probe(memory)
    if query.measure and type(query.condition) is p.Atom:
        return _measured(memory, query.condition, query.measure)
    if query.term:
        value, cf = probe.value(query.term, given)
        answers = Answers({}, []) if value is UNKNOWN else Answers({}, [()], [cf])
        convert = query.term.attribute.domain.to_python if type(query.term) is p.Read else to_python
        answers.is_expression, answers.value = True, convert(value)
        answers.status = "yes" if answers else "unknown"
        fault = None if answers else probe.failure(query.term, given)
        answers.fault = str(fault) if fault else None
        return answers
    if (found := _looked_up(memory, query, given)) is not None:
        found.status = "yes" if found else "no"
        return found
    best = _best_matches(probe, query, given)
    held = {row: cf for row, cf in best.items() if cf > 0}
    answers = Answers({name[1:]: i for i, name in enumerate(query.names)}, list(held), list(held.values()))
    answers.status = "yes" if answers else "unknown" if 0 in best.values() else "no"
    return answers


def _looked_up(memory: WorkingMemory, query: Query, given: Bindings) -> Answers | None:
    """One crisp atom of constants and distinct variables needs no compiling: its table has the answers."""
    atom = query.condition
    if type(atom) is not p.Atom or not query.names or not memory.table_of(atom.attribute).crisp:
        return None
    known = {
        i: value for i, part in enumerate(atom.parts) if (value := instantiate(part, given)) is not UNKNOWN
    }
    wanted = [i for i, part in enumerate(atom.parts) if type(part) is p.Var and part.name in query.names]
    if not len(wanted) == len(query.names) == len(atom.parts) - len(known):
        return None
    try:
        rows = memory.table_of(atom.attribute).lookup(tuple(known), tuple(known.values()))
    except NoValue:  # on demand, it has only now turned out not to be crisp
        return None
    return Answers({name[1:]: i for name, i in zip(query.names, wanted, strict=True)}, list(rows))


def _best_matches(probe: Probe, query: Query, given: Bindings) -> dict[Row, float]:
    condition = query.condition
    if not query.names:
        return {(): probe.strength(condition, given)}
    best: dict[Row, float] = {}
    for bindings, strength in probe.solutions(condition, given):
        row = tuple([bindings[name] for name in query.names])
        best[row] = max(strength, best.get(row, -1))
    return best


def facts(memory: WorkingMemory, attribute: Attribute) -> list[tuple[Any, ...]]:
    memory.ensure([attribute])
    held = memory.contents(attribute)
    if isinstance(held, Belief):
        rows = [row for row, strength in held.rows(attribute, ()) if strength > 0]
    else:
        rows = [row for row in held.rows if held.grades.get(row, 1) > 0] if held.grades else list(held.rows)
    if copies := memory.copies(attribute):
        rows = [row for row in rows for _ in range(copies.get(row, 1))]
    if any(domain.currency for domain in attribute.columns):
        return [tuple(map(Domain.to_python, attribute.columns, row)) for row in rows]
    if set(map(type, chain.from_iterable(rows))) <= {int, str}:
        return rows
    return [tuple(map(to_python, row)) for row in rows]
