"""`prob(…) = …` statements: the rows of a network, and joint tables."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from educe.errors import Error, LimitError, Span
from educe.explain.numbers import number
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.lowering.conditions import Lowering
from educe.ir.lowering.vocabulary import Vocabulary
from educe.reasoners.arrays import Floats
from educe.reasoners.bayes.findings import describe
from educe.reasoners.bayes.network import MOST_AXES, Definition, JointTable
from educe.reasoners.columns import passing_states
from educe.reasoners.events import attributes_in, lower_event, states_of
from educe.syntax import nodes as s
from educe.types import WORD
from educe.types.arithmetic import divide, is_number
from educe.types.domains import Domain
from educe.types.values import Value, show
from educe.types.words import TRUTHS, fold

SLACK = 1e-6
MOST_STATED = 1_000_000


class StatedRow(NamedTuple):
    event: dict[Attribute, int]
    given: dict[Attribute, list[int]]
    """The states of each parent that the row covers."""
    chance: float
    span: Span


def call_of(conclusion: s.Conclusion) -> s.Call | None:
    """The `prob(…)` on the left of the conclusion, if it is a row."""
    match conclusion.claim:
        case s.Comparison((s.Call(s.Name(key="prob"), arguments) as call, _), ("=",)):
            return None if any(type(argument) is s.Variable for argument in arguments) else call
    return None


def _mentions(node: s.Expression) -> Iterator[tuple[s.Name, s.Expression | None]]:
    """Each name in an event, with a value that it is given."""
    match node:
        case s.Name():
            yield node, None
        case s.Not(part):
            yield from _mentions(part)
        case s.Junction(_, parts):
            for part in parts:
                yield from _mentions(part)
        case s.Is(s.Name() as name, _, s.Words(values)) | s.In(s.Name() as name, _, s.ListOf(values)):
            yield from ((name, value) for value in values)
        case s.Is(s.Name() as name, _, value) | s.Comparison((s.Name() as name, value), ("=",)):
            yield name, value


def declare_variables(vocabulary: Vocabulary, calls: Sequence[s.Call]) -> None:
    """Declare each name of these rows. One that has no declaration gets the values that the rows mention."""
    found: dict[str, tuple[s.Name, dict[str, Value]]] = {}
    for call in calls:
        for name, node in (m for event in call.arguments + call.given for m in _mentions(event)):
            choices = found.setdefault(name.key, (name, {}))[1]
            if isinstance(node, s.Name | s.Literal):
                value = node.text if isinstance(node, s.Name) else node.value
                choices.setdefault(fold(show(value)), value)
    for name, choices in found.values():
        if choices.keys() <= TRUTHS.keys():
            vocabulary.declare(name.text, name.span, Kind.YESNO)
        else:
            vocabulary.declare(name.text, name.span, Kind.SINGLE, Domain(WORD, choices))


def check_variable(attribute: Attribute, span: Span) -> None:
    if attribute.arity or attribute.kind is Kind.MULTI or attribute.valued and not attribute.domain.choices:
        raise Error(
            f"`{attribute.name}` cannot be a network variable, which is yes/no or `one of`, without arguments",
            span,
            "let a rule conclude a yes/no attribute from it, and use that here",
            code="network-variable",
        )


def _states(vocabulary: Vocabulary, nodes: Sequence[s.Expression], span: Span) -> dict[Attribute, list[int]]:
    found: dict[Attribute, list[int]] = {}
    for part in p.conjuncts(lower_event(Lowering(vocabulary, in_rule=False), nodes)):
        attribute, *others = attributes_in(part)
        check_variable(attribute, span)
        if others or attribute in found:
            raise Error(
                "a row names each of its variables once, by itself",
                span,
                "write a row for each case",
                code="invalid-probability-row",
            )
        found[attribute] = np.flatnonzero(passing_states(part)).tolist()
    return found


def lower_row(vocabulary: Vocabulary, rule: s.Rule, conclusion: s.Conclusion, call: s.Call) -> StatedRow:
    if rule.conditional or rule.priority or conclusion.weight:
        mend = "put the condition after a bar: `prob(a | b) = 0.5.`"
        raise Error(
            "a probability is stated outright, with no `if`, priority or cf",
            conclusion.span,
            mend,
            code="invalid-probability-row",
        )
    assert isinstance(conclusion.claim, s.Comparison)
    written = conclusion.claim.operands[1]
    term = Lowering(vocabulary).term(written)
    value: Value = term.value if type(term) is p.Const else None
    if not (is_number(value) and 0 <= value <= 1):
        percent = is_number(value) and 1 < value <= 100
        mend = (
            f"write `{show(divide(value, 100))}`" if percent else "write a number, or arithmetic on numbers"
        )
        raise Error("a probability is a number from 0 to 1", written.span, mend, code="invalid-probability")
    event, given = _states(vocabulary, call.arguments, call.span), _states(vocabulary, call.given, call.span)
    if not event or any(len(states) != 1 for states in event.values()) or given and len(event) > 1:
        raise Error(
            "a row gives the probability of one value",
            call.span,
            "write a row for each value",
            code="invalid-probability-row",
        )
    return StatedRow(
        {attribute: states[0] for attribute, states in event.items()}, given, float(value), rule.span
    )


def _said(attributes: Iterable[Attribute], states: Iterable[Any]) -> str:
    return ", ".join(
        str(describe(attribute, int(state))) for attribute, state in zip(attributes, states, strict=True)
    )


def _filled(axes: Sequence[Attribute], rows: Sequence[StatedRow]) -> Floats:
    """A table with an axis for each attribute, and NaN wherever no row gives a probability."""
    shape = [len(states_of(attribute)) for attribute in axes]
    if math.prod(shape) > MOST_STATED or len(shape) > MOST_AXES:
        message = f"this table has over {MOST_STATED:,} entries or {MOST_AXES} variables"
        raise LimitError(message, rows[0].span, "give the variable fewer parents", code="network-too-large")
    table, owners = np.full(shape, np.nan), dict[tuple[int, ...], StatedRow]()
    for row in rows:
        for index in product(*(row.given[a] if a in row.given else [row.event[a]] for a in axes)):
            if owners.setdefault(index, row) is not row:
                raise Error(
                    f"this probability is already given at {owners[index].span.place}",
                    row.span,
                    "keep one",
                    code="duplicate-probability",
                )
            table[index] = row.chance
    return table


def _define(attribute: Attribute, parents: Sequence[Attribute], table: Floats, span: Span) -> Definition:
    return Definition(attribute, tuple(map(show, states_of(attribute))), tuple(parents), table, span)


def joint_table(rows: Sequence[StatedRow]) -> list[Definition]:
    """By the chain rule, a joint table is a network in which each variable has all earlier ones as parents."""
    axes, span = list(rows[0].event), rows[0].span
    table = _filled(axes, rows)
    if np.isnan(table).any():
        index = np.unravel_index(np.isnan(table).argmax(), table.shape)
        raise Error(
            "a row of this joint table is missing",
            span,
            f"add `prob({_said(axes, index)}) = ….`",
            code="missing-probability",
        )
    if abs(table.sum() - 1) > SLACK:
        raise Error(
            f"this joint table sums to {table.sum():.7g}, not to 1",
            span,
            "check its numbers",
            code="invalid-probability",
        )
    definitions, joint = [], JointTable(tuple(axes), table, span)
    while axes:
        attribute, total = axes.pop(), table.sum(axis=-1, keepdims=True)
        conditional = np.divide(table, total, out=np.full(table.shape, 1 / table.shape[-1]), where=total > 0)
        definitions.append(replace(_define(attribute, axes, conditional, span), joint=joint))
        table = total[..., 0]
    return definitions[::-1]


def conditional_table(attribute: Attribute, rows: Sequence[StatedRow], gaps: int = 0) -> Definition:
    """Up to `gaps` rows may be left as NaN, for a marginal to settle."""
    parents = _parents(attribute, rows)
    table = _filled([*parents, attribute], rows)
    for index in np.ndindex(table.shape[:-1]):
        if gaps and np.isnan(table[index]).all():
            gaps -= 1
        else:
            table[index] = _completed(
                attribute, table[index].tolist(), dict(zip(parents, index, strict=True)), rows
            )
    return _define(attribute, parents, table, rows[0].span)


def _parents(attribute: Attribute, rows: Sequence[StatedRow]) -> list[Attribute]:
    for row in rows:
        if row.given.keys() != rows[0].given.keys():
            names = ", ".join(dict.fromkeys(parent.name for each in rows for parent in each.given))
            raise Error(
                f"this row of `{attribute.name}` has other parents than the one at {rows[0].span.place}",
                row.span,
                f"name all of {names} after the `|` in each row",
                code="invalid-probability-row",
            )
    return list(rows[0].given)


def _completed(
    attribute: Attribute, chances: list[float], given: dict[Attribute, int], rows: Sequence[StatedRow]
) -> list[float]:
    """One distribution, in which a state that is left out gets the rest."""

    def bar() -> str:
        return f" | {_said(given, given.values())}" if given else ""

    absent = [state for state, chance in enumerate(chances) if math.isnan(chance)]
    total = sum(chance for chance in chances if not math.isnan(chance))
    if len(absent) > 1:
        missing = f"prob({describe(attribute, absent[0])}{bar()})"
        raise Error(
            f"the row `{missing}` is missing",
            rows[0].span,
            f"add `{missing} = ….`",
            code="missing-probability",
        )
    if total > 1 + SLACK or not absent and total < 1 - SLACK:
        row = next(row for row in rows if all(state in row.given[parent] for parent, state in given.items()))
        raise Error(
            f"the probabilities of `{attribute.name}{bar()}` sum to {total:.7g}, not to 1",
            row.span,
            "check its numbers; one value that the attribute declares may be left out, and gets the rest",
            code="invalid-probability",
        )
    for state in absent:
        chances[state] = max(0, round(1 - total, 15))
    total = sum(chances)
    return [chance / total for chance in chances]


def tables_of(rows: Sequence[StatedRow]) -> tuple[list[Definition], Definition | None]:
    """What the rows about the same variables define, and any marginal that stands beside conditional rows."""
    attribute, *others = rows[0].event
    if others:
        return joint_table(rows), None
    plain, given = [row for row in rows if not row.given], [row for row in rows if row.given]
    if not (plain and given):
        return [conditional_table(attribute, rows)], None
    if len(given[0].given) > 1 or any(variable.valued for variable in (attribute, *given[0].given)):
        raise Error(
            f"`{attribute.name}` has parents, so its own probability follows from their rows",
            plain[0].span,
            "remove this row; only a yes/no variable with one yes/no parent may give it",
            code="invalid-probability-row",
        )
    marginal = conditional_table(attribute, plain)
    return [conditional_table(attribute, given, gaps=1)], marginal


def settle_by_marginal(definition: Definition, marginal: Definition, parent: Sequence[float]) -> None:
    """The law of total probability gives the row that was left out, or checks those that are there."""
    table, wanted, name = definition.table, float(marginal.table[0]), definition.attribute.name
    known = float(np.nansum(table[:, 0] * parent))
    gap = np.isnan(table[:, 0])
    room = float(gap @ parent)
    if not known * (1 - SLACK) <= wanted <= (known + room) * (1 + SLACK):
        allowed = number(known) + (f" to {number(known + room)}" if room else "")
        message = f"prob({name}) cannot be {number(wanted)}: the other rows make it {allowed}"
        raise Error(message, marginal.span, "check the numbers", code="invalid-probability")
    chance = min(1, max(0, (wanted - known) / room)) if room else 0.5
    table[gap] = chance, 1 - chance
