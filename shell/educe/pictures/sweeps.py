"""How a result changes over the range of one or two inputs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

from educe.engine.belief import answered
from educe.engine.memory import WorkingMemory
from educe.engine.probe import Probe
from educe.errors import Error
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.scopes import free
from educe.pictures.charts import Chart, LineChart, Series, Surface, spread
from educe.pictures.output import PictureError
from educe.reasoners.degrees import degree, fuzzy_tests
from educe.session.consultation import Consultation
from educe.session.queries import Query
from educe.types.values import fold, from_float, is_number

_POINTS = {1: 201, 2: 41}


class Axis(NamedTuple):
    attribute: Attribute
    low: float
    high: float

    def points(self, most: int) -> list[float]:
        if not self.attribute.domain.type.discrete:
            return spread(self.low, self.high, most)
        return sorted({round(x) for x in spread(math.ceil(self.low), math.floor(self.high), most)})


def axis_label(attribute: Attribute) -> str:
    unit = attribute.domain.unit
    return f"{attribute.name} ({unit})" if unit else attribute.name


def range_of(attribute: Attribute) -> tuple[float, float] | None:
    for limits in (attribute.domain, attribute.fuzzy):
        if limits and is_number(limits.low) and is_number(limits.high):
            if 0 < float(limits.high) - float(limits.low) < math.inf:
                return float(limits.low), float(limits.high)
    return None


def _axis(consultation: Consultation, text: str) -> Axis:
    """`speed`, or `speed=0..50`."""
    name, _, limits = (part.strip() for part in text.partition("="))
    attribute = consultation.rulebase.attribute(name)
    if attribute.arity or not (attribute.domain.numeric or attribute.fuzzy):
        raise PictureError(
            f"`{attribute.name}` is not one number, so a plot cannot run over it", code="invalid-plot-axis"
        )
    mend = f'plot it over a range, such as "{attribute.name}=0..100"'
    found = range_of(attribute)
    if limits:
        ends = [attribute.domain.read(end, attribute.name) for end in limits.split("..")]
        if (
            len(ends) != 2
            or not all(map(is_number, ends))
            or not 0 < float(ends[1]) - float(ends[0]) < math.inf
        ):
            raise PictureError(
                f"{limits} is no range from a small number to a large one",
                help=mend,
                code="invalid-plot-range",
            )
        found = float(ends[0]), float(ends[1])
    if not found:
        raise PictureError(
            f"`{attribute.name}` has no range with two ends", help=mend, code="invalid-plot-range"
        )
    return Axis(attribute, *found)


def _axes(consultation: Consultation, name: str, over: Sequence[str], under: list[Attribute]) -> list[Axis]:
    if not over:
        over = [
            attribute.name
            for attribute in under
            if attribute.asked and not attribute.arity and (attribute.domain.numeric or attribute.fuzzy)
            if (attribute, ()) not in consultation.asked
        ]
        if not 1 <= len(over) <= 2:
            found = f"rests on {', '.join(over)}" if over else "rests on no number that is still open"
            raise PictureError(
                f"`{name}` {found}",
                help="name one or two inputs to plot it over (--over), and answer the rest",
                code="invalid-plot-axis",
            )
    axes = [_axis(consultation, text) for text in over]
    if len(axes) > 2 or len({axis.attribute for axis in axes}) < len(axes):
        raise PictureError("a plot runs over one input, or over two different ones", code="invalid-plot-axis")
    for axis in axes:
        if axis.attribute not in under:
            raise PictureError(f"`{name}` does not rest on `{axis.attribute.name}`", code="invalid-plot-axis")
    return axes


def sweep(consultation: Consultation, name: str, over: Sequence[str]) -> Chart:
    """`name` is an attribute or expression with a number for its value, or a condition, whose cf is drawn.

    Of a condition that has only fuzzy tests, the degree is drawn.
    """
    query = _query(consultation, name)
    under = _attributes_under(consultation, name, query)
    axes = _axes(consultation, name, over, under)
    height = partial(_height, consultation.memory.branch(), name, query, axes)
    grids = [axis.points(_POINTS[len(axes)]) for axis in axes]
    rows = [[height(x, *y) for x in grids[0]] for y in product(*grids[1:])]
    if all(z is None for row in rows for z in row):
        varied = {axis.attribute for axis in axes}
        open_ = [attribute.name for attribute in under if attribute.asked and attribute not in varied]
        mend = f"answer the other inputs: {', '.join(open_)}" if open_ else None
        raise PictureError(
            f"`{name}` is unknown over the whole range", help=mend, code="picture-needs-answers"
        )
    measure = axis_label(query.term.attribute) if type(query.term) is p.Read else name if query.term else "cf"
    y_range = None if query.term else (-1, 1)
    if query.term is None and fuzzy_tests(query.condition):
        measure, y_range = "degree", (0, 1)
    title = f"{name} over {' and '.join(axis.attribute.name for axis in axes)}"
    labels = [axis_label(axis.attribute) for axis in axes]
    if len(axes) == 2:
        return Surface(title, labels[0], labels[1], measure, grids[0], grids[1], rows)
    return LineChart(title, labels[0], measure, [Series(measure, grids[0], rows[0])], [], y_range)


def _query(consultation: Consultation, name: str) -> Query:
    named = consultation.rulebase.program.names.get(fold(name))
    if named and named.arity:
        consultation.rulebase.instance(name)  # refuses it, and shows how to name an instance
    query = consultation.rulebase.query_of(f"'{named.name}'" if named else name)
    if free(query.term or query.condition):
        raise PictureError(f"`{name}` has a variable, so it has no one value to draw", code="not-one-number")
    return query


def _attributes_under(consultation: Consultation, name: str, query: Query) -> list[Attribute]:
    cone = consultation.rulebase.forward.cone(query.reads)
    under = [attribute for attribute in consultation.rulebase.program.attributes if attribute in cone]
    if changed := [attribute.name for attribute in under if attribute.changed]:
        raise PictureError(
            f"`{name}` rests on `{changed[0]}`, which action rules change, and a plot fires none",
            code="plot-rests-on-actions",
        )
    return under


def _height(
    memory: WorkingMemory, name: str, query: Query, axes: Sequence[Axis], *point: float
) -> float | None:
    threshold = memory.plan.program.threshold
    for axis, x in zip(axes, point, strict=True):
        value = x if type(x) is int else from_float(x)
        memory.answer(axis.attribute, (), answered(axis.attribute, [(value, 1)], threshold))
    try:
        memory.ensure(query.reads)
        return _measured(Probe(memory), name, query)
    except Error as error:
        if error.code != "outside-fuzzy-range":
            raise
        return None


def _measured(probe: Probe, name: str, query: Query) -> float | None:
    if query.term is not None:
        return _number(probe, name, query.term)
    if tests := fuzzy_tests(query.condition):
        values = {test.subject: _number(probe, name, test.subject) for test in tests}
        known = {subject: value for subject, value in values.items() if value is not None}
        return degree(query.condition, known.__getitem__) if len(known) == len(values) else None
    return float(probe.strength(query.condition, {})) or None


def _number(probe: Probe, name: str, term: p.Term) -> float | None:
    value, cf = probe.value(term, {})
    if cf and not is_number(value):
        mend = f'draw the cf of one value: "{name} is VALUE"'
        raise PictureError(f"`{name}` is not a number", help=mend, code="not-one-number")
    return float(value) if cf and math.isfinite(value) else None
