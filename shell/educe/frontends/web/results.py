"""The pages at the end: the answers to check, the result, and what would change it."""

from __future__ import annotations

import time
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from educe.counterfactuals.what_if import with_answers
from educe.documents.markdown import to_html
from educe.engine.probe import Probe
from educe.engine.questions.needs import Need
from educe.explain import html
from educe.explain.members import MemberNames
from educe.explain.plain import Plain, capital
from educe.explain.public import reasons
from educe.explain.tree import Justification
from educe.explain.values import measures
from educe.frontends.web.exchange import Response
from educe.frontends.web.visit import Visit, addresses, link
from educe.ir.expansion.documents import is_document
from educe.messages import Words
from educe.messages import web as m
from educe.session.inputs.answers import Given, Parts
from educe.session.inputs.members import list_named
from educe.session.members import lineage
from educe.session.result import Outcome, Result
from educe.types.values import UNKNOWN, YES, is_number, spell

_MOST_OUTCOMES = 30
_MOST_MISSING = 20
_MOST_BARS = 12
_SECONDS_OF_TRIALS = 1.0


class Row(NamedTuple):
    question: str
    answer: str
    change: str
    is_list: bool = False


class Bar(NamedTuple):
    label: str
    low: float
    value: float
    high: float
    figure: str


class Finding(NamedTuple):
    subject: str
    value: str
    charts: list[tuple[Words, list[Bar]]]
    reasons: Justification | None


def answers(visit: Visit) -> Response:
    """By section, and within one in the order of declaration, with each member's answers together."""
    consultation, plain, program = visit.consultation, visit.plain, visit.rulebase.program
    known, names = addresses(consultation), MemberNames(Probe(consultation.memory))

    def order(given: Given) -> list[int]:
        owners = lineage(program, given.key[0]) if given.key else []
        places = [
            x for members, member in owners for x in (members.attribute.position or 0, member.arguments[-1])
        ]
        return [*places, given.attribute.position or 0]

    def group(given: Given) -> tuple[str | None, str | None]:
        owners = lineage(program, given.key[0]) if given.key else []
        member = capital(names.in_text(spell(owners[-1][1]))) if owners else None
        return (owners[0][0].attribute if owners else given.attribute).section, member

    def row(given: Given) -> Row:
        answer = plain.belief(given.attribute, given.key, consultation.memory.belief(*given.instance), 100)
        typed = given.attribute.domain.type.textual and not given.attribute.domain.choices
        change = link("question", answer=known[given.instance])
        is_list = list_named(program, given.attribute) is not None
        return Row(
            plain.question(*given.instance), str(answer) if typed else capital(answer), change, is_list
        )

    asked = sorted((given for given in consultation.answers if given.attribute.asked), key=order)
    consultation.memory.ensure({given.attribute for given in asked})
    groups = [(*heads, list(map(row, members))) for heads, members in groupby(asked, group)]
    return visit.page(
        "answers", groups=groups, notice=visit.state.get("notice"), finished=visit.question is None
    )


def _goals(result: Result) -> list[Outcome]:
    return [
        each for each in result.outcomes.values() if not is_document(result.rulebase.program, each.attribute)
    ]


def _standing(plain: Plain, outcome: Outcome, unknown: Words = "") -> tuple[str, str]:
    """A goal that only has probabilities stands at its likeliest value."""
    key = () if UNKNOWN in outcome.key else outcome.key
    subject, belief = capital(plain.subject(outcome.attribute, key)), outcome.belief
    if not belief.believed and (charts := _charts(plain, outcome)):
        likeliest = max(charts[0][1], key=lambda bar: bar.value)
        return subject, f"{likeliest.label} ({likeliest.figure})"
    if unknown and belief.status == "unknown" and not belief.believed:
        return subject, str(unknown)
    return subject, capital(plain.belief(outcome.attribute, outcome.key, belief))


def _charts(plain: Plain, outcome: Outcome) -> list[tuple[Words, list[Bar]]]:
    attribute, belief = outcome.attribute, outcome.belief
    values = {spell(value).strip('"'): value for value in attribute.domain.choices.values()}

    def bar(name: str, share: float) -> Bar:
        label = {"yes": m.YES(), "no": m.NO()}.get(name) or plain.value(
            attribute.domain, values.get(name, name)
        )
        return Bar(capital(label), 0, share, 1, _percent(share))

    charts: list[tuple[Words, list[Bar]]] = [
        (
            m.MEASURES[name](),
            [bar(*item) for item in sorted(table.items(), key=lambda item: -item[1])[:_MOST_BARS]],
        )
        for name, table in measures(belief).items()
        if name in m.MEASURES and table
    ]
    if (scale := attribute.fuzzy) and is_number(belief.value):
        low, high = (str(plain.value(attribute.domain, end)) for end in (scale.low, scale.high))
        figure = str(plain.value(attribute.domain, belief.value))
        position = Bar(f"{low} – {high}", float(scale.low), float(belief.value), float(scale.high), figure)
        charts.append(("", [position]))
    return charts


def _percent(share: float) -> str:
    """A slight chance is not shown as none, nor a slight doubt as certainty."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 - 1e-9 else f"{share:.0%}"


def result(visit: Visit) -> Response:
    consultation = visit.consultation
    waiting, found = visit.question, consultation.result()
    plain, goals, program = Plain(Probe(found.memory)), _goals(found), visit.rulebase.program
    findings = []
    for outcome in goals[:_MOST_OUTCOMES]:
        told = (
            None
            if UNKNOWN in outcome.key
            else reasons(found.memory, found.log, [(outcome.attribute, outcome.key)])
        )
        findings.append(
            Finding(*_standing(plain, outcome), _charts(plain, outcome), told and told.supports[0])
        )
    written = [found.outcome(each, ()) for each in program.names.values() if is_document(program, each)]
    return visit.page(
        "result",
        findings=findings,
        notice=visit.state.get("notice"),
        long=len(findings) > 3 or any(len(finding.value) > 32 for finding in findings),
        more=max(0, len(goals) - _MOST_OUTCOMES),
        printed=consultation.output[-200:],
        missing=_missing(visit, found, plain),
        finished=waiting is None,
        documents=[
            (link("document", name=each.name), Markup(to_html(each.value)))
            for each in written
            if each.status == "concluded"
        ],
        answered=bool(consultation.answers),
        has_choices=bool(goals)
        and any(True for given in consultation.answers for _ in _alternatives(visit, given)),
        how=Markup(html.tree(found.how())) if visit.site.author and found.goals else None,
    )


def _missing(visit: Visit, found: Result, plain: Plain) -> list[Row]:
    known = addresses(visit.consultation)
    needs = found.inquiry.all_under([Need(each.attribute, each.key) for each in found.outcomes.values()])
    instances = list(dict.fromkeys((need.attribute, need.key) for need in needs))[:_MOST_MISSING]
    return [
        Row(plain.question(*each), "", link("question", answer=known[each]) if each in known else "question")
        for each in instances
    ]


def _alternatives(visit: Visit, given: Given) -> Iterator[tuple[Words, Parts]]:
    attribute, domain = given.attribute, given.attribute.domain
    if not attribute.asked:
        return
    if not attribute.valued:
        options: list[tuple[Words, Parts]] = [(m.YES(), ((YES, 1),)), (m.NO(), ((YES, -1),))]
    elif attribute.repeatable:
        options = []
    else:
        options = [
            (capital(visit.plain.value(domain, value)), ((value, 1),)) for value in domain.choices.values()
        ]
    yield from (option for option in options if option[1] != given.parts)


def changes(visit: Visit) -> Response:
    """Tries each other choice for each answer, one at a time, on a copy that makes no call."""
    consultation, deadline = visit.consultation, time.process_time() + _SECONDS_OF_TRIALS

    def standing(found: Result) -> list[tuple[str, str]]:
        plain, outcomes = Plain(Probe(found.memory)), _goals(found)[:_MOST_OUTCOMES]
        return [_standing(plain, outcome, unknown=m.DEPENDS()) for outcome in outcomes]

    now, known = set(standing(consultation.result())), addresses(consultation)
    rows, complete = [], True
    for given in consultation.answers:
        tried = []
        for label, parts in _alternatives(visit, given):
            if not (complete := complete and time.process_time() < deadline):
                break
            then = standing(with_answers(consultation, [given._replace(parts=parts)]).result())
            if differing := [each for each in then if each not in now]:
                tried.append((label, differing))
        if tried:
            rows.append(
                (visit.plain.question(*given.instance), link("question", answer=known[given.instance]), tried)
            )
    return visit.page("changes", rows=rows, complete=complete)


def document(visit: Visit) -> Response | None:
    program, name = visit.rulebase.program, visit.request.query.get("name")
    found = visit.consultation.result()
    for attribute in program.names.values():
        if attribute.name == name and is_document(program, attribute) and found.outcome(attribute, ()).cf:
            return Response(200, found.document(name).html().encode(), filename=f"{name}.html")
    return None
