"""Numbers that fall between the ranges that rules test, or between fuzzy sets."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from itertools import islice
from operator import or_
from typing import NamedTuple

from educe.check.faults import Fault
from educe.check.formulas import All, Box, Test, of_box, possible, ways
from educe.check.scales import cells, lowest
from educe.check.survey import Clause, Survey, is_closed, provided_rules
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.membership import Polyline
from educe.ir.printer import Printer

_MOST_REPORTED = 10
_MOST_NEIGHBOURS = 100
_Readers = dict[Attribute, list[p.Condition]]
"""The names that are concluded from fuzzy sets, each with the conditions of its rules."""


def _holes(covered: int) -> Iterator[tuple[int, int]]:
    """The first and last cell of each run that is not covered, but has covered cells on both sides."""
    inner = ((1 << covered.bit_length()) - (covered & -covered)) & ~covered if covered else 0
    while inner:
        first = lowest(inner)
        last = lowest(covered >> first) + first - 1
        yield first, last
        inner &= -1 << (last + 1)


def _run(first: int, last: int) -> int:
    """The mask of these cells and those between."""
    return (2 << last) - (1 << first)


def range_gaps(survey: Survey) -> Iterator[Fault]:
    for attribute, clauses in survey.clauses.items():
        if attribute.kind is Kind.SINGLE and is_closed(attribute) and clauses[1:]:
            yield from islice(_range_gaps(survey, attribute), _MOST_REPORTED)


class _Ladder(NamedTuple):
    """Rules that test one number, with the other tests that they have in common."""

    subject: int
    context: Box
    rungs: list[Clause]


def _ladders(survey: Survey, attribute: Attribute) -> Iterator[_Ladder]:
    groups: dict[tuple[int, frozenset[tuple[int, int]]], list[Clause]] = defaultdict(list)
    for clause in survey.clauses[attribute]:
        for subject in clause.own_box if clause.rule.cf == 1 else ():
            scale = survey.translator.scales[subject]
            if scale.ordered and not scale.domain.choices:
                rest = frozenset(item for item in clause.own_box.items() if item[0] != subject)
                for context in dict.fromkeys((frozenset[tuple[int, int]](), rest)):
                    groups[subject, context].append(clause)
    for (subject, context), rungs in groups.items():
        heads, conditions = {rung.head for rung in rungs}, {r.condition for r in rungs if not r.ground}
        fuzzy = any(type(survey.translator.subjects[s]) is p.Degree for rung in rungs for s in rung.own_box)
        if (len(heads) > 1 or len(conditions) > 1) and not fuzzy:
            yield _Ladder(subject, dict(context), rungs)


def _missing_rungs(survey: Survey, ladder: _Ladder) -> Iterator[tuple[int, int]]:
    node, scale = survey.translator.subjects[ladder.subject], survey.translator.scales[ladder.subject]
    masks = [rung.own_box[ladder.subject] & scale.all_ordered for rung in ladder.rungs]
    if all(mask.bit_count() == 1 and scale.samples[lowest(mask)] in scale.cuts for mask in masks):
        return  # a table of codes has no ranges
    for first, last in _holes(reduce(or_, masks)):
        low, has_low, high, has_high = scale.ends(first, last)
        between_wholes = not has_low and not has_high and low % 1 == 0 and high - low == 1
        if not between_wholes or _is_fractional(node):
            yield first, last


def _is_uncovered(survey: Survey, attribute: Attribute, box: Box) -> bool:
    """Whether there surely is a case in the box for which no rule gives a value."""
    positions = islice(cells(survey.index(attribute).overlapping(box)), _MOST_NEIGHBOURS)
    near = [survey.clauses[attribute][position] for position in positions]
    misses = (survey.deepened(survey.fails(other)) for other in near if other.rule.cf > 0)
    return len(near) < _MOST_NEIGHBOURS and next(ways(All((of_box(box), *misses))), None) is not None


def _range_gaps(survey: Survey, attribute: Attribute) -> Iterator[Fault]:
    reported = set()
    for ladder in _ladders(survey, attribute):
        for first, last in _missing_rungs(survey, ladder):
            box = ladder.context | {ladder.subject: _run(first, last)}
            if (ladder.subject, first) not in reported and _is_uncovered(survey, attribute, box):
                reported.add((ladder.subject, first))
                yield _range_gap(survey, ladder, first, last)


def _range_gap(survey: Survey, ladder: _Ladder, first: int, last: int) -> Fault:
    node, scale = survey.translator.subjects[ladder.subject], survey.translator.scales[ladder.subject]
    above = next(rung for rung in ladder.rungs if rung.own_box[ladder.subject] >> (last + 1) & 1)
    where = scale.describe(_written(node, above), first, last)
    message = f"a gap in the ranges: no rule gives {above.head.attribute.name} a value when {where}"
    if ladder.context:
        message += " and the other conditions of this rule hold"
    return Fault("gap", message, above.rule.span, "widen a range, or add a `default`", where)


def _written(node: p.Reading, clause: Clause) -> str:
    """A subject with the author's names for its variables."""
    for renamed, written in zip(p.walk(clause.condition), p.walk(clause.rule.condition), strict=True):
        if renamed == node:
            return Printer()(written)
    return Printer()(node)


def _is_fractional(node: p.Reading) -> bool:
    """Whether it surely can lie between two whole numbers, which a score or a count cannot."""
    nodes = [node]
    if type(node) is p.Read:
        if node.attribute.asked:
            return True
        nodes = [rule.condition for rule in node.attribute.rules]
    applied = [part for part in p.walk(*nodes) if type(part) is p.Apply]
    rounds = any(part.function in ("round", "floor", "ceil") for part in applied)
    return not rounds and any("/" in part.operators for part in applied)


def fuzzy_gaps(survey: Survey) -> Iterator[Fault]:
    fuzzy = [attribute for attribute in survey.program.attributes if len(attribute.sets) > 1]
    readers: dict[Attribute, _Readers] = defaultdict(dict)
    for reader in survey.program.attributes if fuzzy else ():
        conditions = [rule.condition for rule in (*reader.rules, *provided_rules(reader))]
        for node in p.walk(*conditions):
            if type(node) is p.Degree and type(node.subject) is p.Read:
                readers[node.subject.attribute][reader] = conditions
    for attribute in fuzzy:
        only_output = attribute.provider and not readers[attribute]
        if not only_output and all(type(shape) is Polyline for shape in attribute.sets.values()):
            yield from _fuzzy_gaps(survey, attribute, readers[attribute])


def _fuzzy_gaps(survey: Survey, attribute: Attribute, readers: _Readers) -> Iterator[Fault]:
    """A gap is harmless if all that is concluded from the sets has a rule that can hold there too."""
    shapes, scale = attribute.sets.values(), survey.translator.scale(attribute)
    covered = sum(1 << cell for cell, x in enumerate(scale.ordered) if any(s(float(x)) for s in shapes))
    for first, last in _holes(covered):
        gap = Test(survey.translator.subject(p.Read(attribute, ())), _run(first, last))
        wide = first < last
        silent = [
            reader.name
            for reader, conditions in readers.items()
            if (wide or reader.provider) and not any(possible(gap, survey.formula(c)) for c in conditions)
        ]
        if attribute.fuzzy and (silent or wide and not readers):
            where = scale.describe(attribute.name, first, last)
            message = f"a gap between the fuzzy sets: {where} is in none of them"
            if silent:
                message += f", so no rule for {' or '.join(silent[:3])} applies there"
            yield Fault("gap", message, attribute.fuzzy.span, "let neighbouring sets overlap", where)
