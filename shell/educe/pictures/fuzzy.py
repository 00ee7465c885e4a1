"""Fuzzy sets with their hedges, and the set that a fuzzy output is taken from."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from educe.engine.probe import Probe
from educe.explain.numbers import number
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.membership import FuzzyTerm, Polyline, Shape
from educe.pictures.charts import LineChart, Mark, Series, short_number, spread
from educe.pictures.output import PictureError
from educe.pictures.solvers import concluded_term, providers
from educe.pictures.sweeps import axis_label, range_of
from educe.reasoners.degrees import degree
from educe.reasoners.protocol import rules_run_by
from educe.session.consultation import Consultation
from educe.session.result import Outcome
from educe.types.values import Value, is_number

if TYPE_CHECKING:
    from educe.reasoners.fuzzy.system import System

_POINTS = 401


def terms_in(nodes: Iterable[p.Reading]) -> dict[Attribute, dict[str, FuzzyTerm]]:
    found: dict[Attribute, dict[str, FuzzyTerm]] = {}
    for node in p.walk(*nodes):
        if type(node) is p.Degree and type(node.subject) is p.Read:
            found.setdefault(node.subject.attribute, {})[str(node.term)] = node.term
    return found


def _hedged_in_rules(program: p.Program, attribute: Attribute) -> list[FuzzyTerm]:
    rules: list[p.Labelled] = [*program.rules, *program.action_rules, *program.moves]
    rules += [rule for provider in providers(program) for rule in rules_run_by(provider)]
    tested = terms_in(rule.condition for rule in rules).get(attribute, {}).values()
    concluded = map(concluded_term, rules_run_by(attribute.provider))
    return [term for term in (*tested, *concluded) if type(term) is FuzzyTerm and term.hedges]


def _samples(shapes: Sequence[Shape], low: float, high: float) -> list[float]:
    """Where to evaluate the sets: also at each corner and just beside it, so that a vertical edge stays vertical."""
    step = (high - low) * 1e-9
    corners = {x + side for s in shapes if type(s) is Polyline for x in s.xs for side in (-step, 0, step)}
    centres = {x for shape in shapes if not isinstance(shape, Polyline) for x in shape.parameters}
    return sorted({*spread(low, high, _POINTS), *(x for x in corners | centres if low <= x <= high)})


def _window(attribute: Attribute, marks: Sequence[Mark]) -> tuple[float, float]:
    """The x range to draw: the attribute's range, or only the part in which its sets change if that is small."""
    assert attribute.fuzzy
    low, high = range_of(attribute) or (float(attribute.fuzzy.low), float(attribute.fuzzy.high))
    lines = [shape for shape in attribute.sets.values() if type(shape) is Polyline]
    xs = [x for line in lines for x in line.xs]
    if len(lines) < len(attribute.sets) or min(xs) < low or max(xs) > high:
        return low, high
    xs += [mark.x for mark in marks if low <= mark.x <= high]
    span = max(xs) - min(xs)
    if not 0 < span < (high - low) / 4:
        return low, high
    return max(low, min(xs) - span / 4), min(high, max(xs) + span / 4)


def sets(
    consultation: Consultation,
    attribute: Attribute,
    asked_for: Sequence[FuzzyTerm] = (),
    joined: tuple[str, p.Condition] | None = None,
) -> LineChart:
    """An attribute's sets, the hedged forms that are asked for or that rules use, and its value if that is known.

    `joined` is a condition that joins several tests of the attribute, with its text. It is drawn as an area.
    """
    if not attribute.sets:
        raise PictureError(
            f"`{attribute.name}` has no fuzzy sets",
            help="a `fuzzy` statement gives it some",
            code="nothing-to-draw",
        )
    extra = asked_for or _hedged_in_rules(consultation.rulebase.program, attribute)
    terms: dict[str, tuple[str, FuzzyTerm]] = {}
    for key, shape in attribute.sets.items():
        own = [FuzzyTerm(_written(attribute, key), shape), *(term for term in extra if term.shape is shape)]
        terms |= {str(term): (key, term) for term in own}
    value: Value = None if attribute.arity else consultation.result()[attribute.name].belief.value
    marks = (
        [Mark(float(value), f"{attribute.name} = {short_number(float(value))}")] if is_number(value) else []
    )
    window = _window(attribute, marks)
    xs = _samples(list(attribute.sets.values()), *window)
    curves = [
        Series(
            text + "".join(f" ({number(term.degree(mark.x))})" for mark in marks),
            xs,
            [term.degree(x) for x in xs],
            "hedged" if term.hedges or term.negated else "line",
            family,
        )
        for text, (family, term) in terms.items()
    ]
    if joined:

        def height(x: float) -> float:
            return degree(joined[1], lambda _: x)

        text = joined[0] + "".join(f" ({number(height(mark.x))})" for mark in marks)
        curves.append(Series(text, xs, [*map(height, xs)], "area"))
    label, whole = axis_label(attribute), range_of(attribute)
    if whole and window != whole:
        label += f"; level beyond this, from {short_number(whole[0])} to {short_number(whole[1])}"
    return LineChart(f"The fuzzy sets of {attribute.name}", label, "degree", curves, marks, (0, 1))


def _written(attribute: Attribute, key: str) -> str:
    written = attribute.fuzzy.sets if attribute.fuzzy else ()
    return next((name.text for name, _ in written if name.key == key), key)


def output(consultation: Consultation, attribute: Attribute) -> LineChart:
    """The clipped and joined set with the number taken from it; or each rule's number, and their average."""
    system = _system_of(attribute)
    outcome = consultation.result()[attribute.name]
    readings = _readings(system, outcome)
    heights = system.heights(readings)
    if heights is None:
        mend = f"answer {', '.join(outcome.missing)}" if outcome.missing else None
        raise PictureError(
            f"`{attribute.name}` is unknown, since a missing input could change a rule",
            help=mend,
            code="picture-needs-answers",
        )
    xs = _samples(list(attribute.sets.values()), system.low, system.high)
    curves = [
        Series(_written(attribute, key), xs, [*map(shape, xs)]) for key, shape in attribute.sets.items()
    ]
    method = "default"
    if any(heights):
        method, worked = _defuzzified(system, heights, readings)
        curves += worked
    title, marks = f"{attribute.name} is unknown", []
    if is_number(outcome.belief.value):
        value = float(outcome.belief.value)
        title, marks = (
            f"{attribute.name} = {short_number(value)}",
            [Mark(value, f"{method} {short_number(value)}")],
        )
    if not any(heights):
        title += ": no rule fires"
    top = max([1, *(y or 0 for curve in curves for y in curve.ys)])
    ends = [system.low, system.high, *(mark.x for mark in marks), *(curve.xs[0] for curve in curves)]
    return LineChart(title, axis_label(attribute), "degree", curves, marks, (0, top), (min(ends), max(ends)))


def _system_of(attribute: Attribute) -> System:
    from educe.reasoners.fuzzy.system import System

    if attribute.provider and isinstance(attribute.provider.solver, System):
        return attribute.provider.solver
    raise PictureError(
        f"no rule concludes a fuzzy term of `{attribute.name}`, so it is no fuzzy output",
        code="nothing-to-draw",
    )


def _readings(system: System, outcome: Outcome) -> Sequence[Any]:
    if outcome.belief.given:
        message = f"`{outcome.name}` is answered, so its rules do not decide it"
        raise PictureError(message, help="leave that answer out", code="fuzzy-output-answered")
    memory = outcome.result.memory
    memory.ensure(reference.attribute for reference in p.references(*system.reads))
    return Probe(memory).readings(system.reads, {})


def _defuzzified(
    system: System, heights: Sequence[float], readings: Sequence[Any]
) -> tuple[str, list[Series]]:
    """The name of the defuzzifier, and the joined set or the weighted numbers that it works on."""
    from educe.reasoners.fuzzy.averages import Average
    from educe.reasoners.fuzzy.mamdani import Mamdani

    if isinstance(system, Mamdani):
        [xs], [ys] = system.outline(heights)
        return system.method.defuzzifier, [Series("joined", xs.tolist(), ys.tolist(), "area")]
    assert isinstance(system, Average)
    return system.title, [
        Series(f"{term}: {short_number(x)} at {number(weight)}", [x], [weight], "stem")
        for term, weight, x in system.proposals(heights, readings)
        if math.isfinite(x)
    ]
