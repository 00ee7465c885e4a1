"""What a name given to `plot` stands for, and the chart that suits it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from educe.explain.numbers import number
from educe.explain.values import measures, value_words
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.phrases import abridged, suggest
from educe.pictures import fuzzy
from educe.pictures.charts import BarChart, Chart, LineChart, Mark, Series, short_number
from educe.pictures.output import PictureError
from educe.pictures.solvers import bayesian_variables, neural_models
from educe.pictures.sweeps import sweep
from educe.reasoners.degrees import fuzzy_tests
from educe.session.consultation import Consultation
from educe.session.result import Outcome
from educe.types.values import fold, is_number

if TYPE_CHECKING:
    from educe.reasoners.neural.model import History
    from educe.session.rulebase import Rulebase

KINDS = ("sets", "output", "surface", "distribution", "training")
_MOST_NAMED = 12
_MOST_BARS = 60


def chart(
    consultation: Consultation, name: str | None, kind: str | None, over: Sequence[str]
) -> tuple[str, Chart]:
    rulebase = consultation.rulebase
    if over and kind not in (None, "surface"):
        raise PictureError(
            f"only a surface runs over inputs, and this is a plot of the kind {kind}",
            code="invalid-plot-axis",
        )
    kind = "surface" if over else kind
    name = name or _only_subject(rulebase, kind)
    if kind == "surface":
        return kind, sweep(consultation, name, over)
    trained = _histories(rulebase).get(fold(name))
    known = fold(name) in rulebase.program.names
    if kind == "training" or trained and kind is None and not (known and consultation.asked):
        if not trained:
            raise PictureError(
                f"`{name}` has no record of its training",
                help="`educe learn neural` keeps one",
                code="nothing-to-draw",
            )
        return "training", _training(name, trained)
    if not known and name.isidentifier():
        mend = suggest(name, [*(a.name for a in rulebase.program.names.values()), *_histories(rulebase)])
        raise PictureError(
            f"the knowledge base has nothing called `{name}`",
            help=mend or _choices(rulebase, kind),
            code="unknown-picture-subject",
        )
    if not rulebase.names_attribute(name):
        condition = rulebase.query_of(name).condition
        tested, tests = fuzzy.terms_in([condition]), fuzzy_tests(condition) or []
        if len(tested) == 1 and kind in (None, "sets"):
            [(attribute, terms)] = tested.items()
            joins = len({test.subject for test in tests}) == 1 and tests != [condition]
            return "sets", fuzzy.sets(
                consultation, attribute, [*terms.values()], (name, condition) if joins else None
            )
        return "surface", sweep(consultation, name, over)
    attribute = rulebase.attribute(name) if known else rulebase.goal(name, False).attribute
    match kind or _usual_kind(attribute, answered=bool(consultation.asked)):
        case "output":
            return "output", fuzzy.output(consultation, attribute)
        case "sets":
            return "sets", fuzzy.sets(consultation, attribute)
        case "surface":
            return "surface", sweep(consultation, name, over)
    return "distribution", _distribution(consultation, name)


def _usual_kind(attribute: Attribute, answered: bool) -> str:
    if attribute.fuzzy and attribute.provider and answered:
        return "output"
    if attribute.sets:
        return "sets"
    return "surface" if _is_quantity(attribute) else "distribution"


def _is_quantity(attribute: Attribute) -> bool:
    """Declared as a number or, where nothing is declared, given by formulas and never by a word."""
    if attribute.fuzzy or not attribute.domain.type.untyped or not (attribute.valued and attribute.rules):
        return bool(attribute.fuzzy or attribute.domain.numeric)
    values = (rule.head.parts[-1] for rule in attribute.rules)
    return all(type(value) is not p.Const or is_number(value.value) for value in values)


def _subjects(rulebase: Rulebase, kind: str | None) -> list[str]:
    program = rulebase.program
    goals = [goal.attribute for goal in program.goals if not goal.attribute.arity]
    offers = {
        "sets": [a.name for a in program.names.values() if a.sets],
        "output": [a.name for a in program.names.values() if a.fuzzy and a.provider],
        "surface": [a.name for a in goals if _is_quantity(a)],
        "distribution": [a.name for a in (*goals, *bayesian_variables(program)) if not _is_quantity(a)],
        "training": [name for name in _histories(rulebase) if name in program.names][:1],
    }
    return list(
        dict.fromkeys(offers[kind] if kind else (name for names in offers.values() for name in names))
    )


def _choices(rulebase: Rulebase, kind: str | None) -> str | None:
    names = _subjects(rulebase, kind)
    return f"name one of {abridged(names, _MOST_NAMED)}" if names else None


def _only_subject(rulebase: Rulebase, kind: str | None) -> str:
    names = _subjects(rulebase, kind)
    if not names:
        raise PictureError(
            "there is nothing here for such a plot",
            help="`educe graph` draws the rules",
            code="nothing-to-draw",
        )
    if len(names) > 1:
        raise PictureError(
            "say what to plot", help=_choices(rulebase, kind), code="ambiguous-picture-subject"
        )
    return names[0]


def _histories(rulebase: Rulebase) -> dict[str, History]:
    """By the folded name of each trained reasoner, and of each of its outputs."""
    found: dict[str, History] = {}
    for name, model in neural_models(rulebase.program).items():
        if model.history and model.history.loss:
            names = [name, *(output.name for output in model.outputs)]
            found |= dict.fromkeys(map(fold, names), model.history)
    return found


def _training(name: str, history: History) -> LineChart:
    records = {"training": history.loss, "validation": history.validation}
    curves = [
        Series(label, [*range(1, len(losses) + 1)], [*losses]) for label, losses in records.items() if losses
    ]
    kept = Mark(history.best, f"kept: epoch {history.best}")
    title = f"The training of {name}: {history.measure} by epoch"
    if len(history.loss) == 1:  # one point shows nothing
        title = (
            f"The training of {name} ended after one epoch: {history.measure} {short_number(history.loss[0])}"
        )
    return LineChart(title, "epoch", history.measure, curves, [kept])


def _distribution(consultation: Consultation, name: str) -> BarChart:
    """What a reasoner gives for each value; failing that, the cf of each value that has evidence."""
    consultation.rulebase.instance(name)
    outcome = consultation.result()[name]
    tables = measures(outcome.belief) or {
        "cf": _certainties(outcome, consultation.rulebase.program.threshold)
    }
    bars = BarChart(f"{outcome.name}: {' and '.join(tables)}", tables)
    if len(bars.values) <= _MOST_BARS:
        return bars
    last = list(tables.values())[-1]
    kept = sorted(last, key=lambda value: -last[value])[:_MOST_BARS]
    title = f"{bars.title}; the {_MOST_BARS} of {len(last):,} values from {number(last[kept[-1]])} up"
    return BarChart(title, {measure: {v: table.get(v, 0) for v in kept} for measure, table in tables.items()})


def _certainties(outcome: Outcome, threshold: float) -> dict[str, float]:
    attribute, believed = outcome.attribute, dict(outcome.belief.believed)
    if not believed:
        mend = f"answer {abridged(outcome.missing, _MOST_NAMED)}" if outcome.missing else None
        raise PictureError(
            f"no value of `{outcome.name}` is believed, so there is nothing to draw",
            help=mend,
            code="picture-needs-answers",
        )
    evidence = (outcome.belief.evidence or {}) if attribute.valued else {}
    # Evidence for a value that was overridden, or that waits, would be read as belief in it.
    shown = {value: cf for value, cf in evidence.items() if cf and cf <= threshold} | believed
    return {str(value_words(attribute, v)): float(shown[v]) for v in sorted(shown, key=lambda v: -shown[v])}
