"""Writes a consultation down as a `test` statement."""

from __future__ import annotations

import codecs
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from educe.authoring.testing import run_test
from educe.check.cases import WrittenMembers
from educe.counterfactuals.what_if import rehearse
from educe.errors import Error
from educe.explain.numbers import number, rounded
from educe.files import read_text, replacing
from educe.ir.attributes import Attribute, Kind
from educe.session.consultation import Consultation
from educe.session.inputs.answers import Given, written
from educe.session.result import Outcome, Result
from educe.session.rulebase import Rulebase
from educe.session.saving import snapshot as shot
from educe.session.saving.capture import capture
from educe.types import INTEGER
from educe.types.arithmetic import power, to_decimal
from educe.types.values import NO, UNKNOWN, YES, Row, Value, is_number, quote, show, spell, to_python

_WIDTH = 100


def _added_facts(session: Consultation) -> Counter[Given]:
    """Those that the case has stated, each with how many times."""
    taken, facts = capture(session), Counter[Given]()
    for event in (*([] if taken.state.fired else taken.state.changes), *taken.history):
        if type(event) is shot.Facts:
            attribute = session.rulebase.attribute(event.name)
            for row in event.rows:
                fact = Given(attribute, row[: attribute.arity], ((attribute.value_in(row), event.cf),))
                if not (event.once and fact in facts):
                    facts[fact] += 1
    return facts


def _given(session: Consultation, facts: Iterable[Given], members: WrittenMembers) -> Iterator[str]:
    if session.today and "today" not in session.rulebase.program.names:
        yield f"today = {session.today}"
    yield from members.calls
    for given in (*facts, *(Given(*instance, parts) for instance, parts in members.rest.items())):
        yield from written(given)


def _expected(outcome: Outcome, members: WrittenMembers) -> Iterator[str]:
    attribute, key, belief = outcome.attribute, tuple(map(members.renumbered, outcome.key)), outcome.belief
    subject = attribute.subject(key)
    if UNKNOWN in key or belief.status == "conflict":
        return
    if attribute.estimate and outcome.distribution:
        for label, chance in outcome.distribution.items():
            value = attribute.domain.read(label, attribute.name)
            event = attribute.proposition(
                key, value if attribute.valued else YES, value is NO and not attribute.valued
            )
            yield f"prob({event}) = {number(chance)} within 0.001"
    elif belief.believed:
        yield from (_believed(attribute, key, members.renumbered(value), cf) for value, cf in belief.believed)
    else:
        yield f"{subject} {'has no value' if belief.status == 'none' else 'is unknown'}"


def _is_short(number: Value) -> bool:
    """Whether explanations show it in full. Any other is recorded to six digits, as they show it."""
    return rounded(number) == spell(number) or INTEGER.holds(number)


def _believed(attribute: Attribute, key: Row, value: Value, cf: float) -> str:
    if attribute.kind is Kind.SINGLE and is_number(value) and not _is_short(value):
        last_digit = power(10, min(to_decimal(value).adjusted() - 5, -2))
        return f"{attribute.subject(key)} = {rounded(value)} within {show(last_digit)}"
    if (
        attribute.kind is Kind.MULTI and is_number(value) and to_python(value) != value
    ):  # `is` takes no quotient
        return f"{attribute.subject(key)} is ?value and ?value = {spell(value)} cf {number(cf)}"
    denied = value is NO and not attribute.valued
    return f"{attribute.proposition(key, value, denied)} cf {number(cf)}"


def _listed(word: str, items: list[str]) -> str:
    lines = [f"  {word}"]
    for position, item in enumerate(items):
        if position and len(lines[-1]) + len(item) > _WIDTH:
            lines.append(" " * (len(word) + 2))
        lines[-1] += f" {item};"
    return "\n".join(lines)[:-1]


def as_test(session: Consultation, name: str) -> str:
    """The statement has been run, and passes."""
    facts = _added_facts(session)
    members = WrittenMembers(
        session.rulebase.program, {given.instance: given.parts for given in session.answers}
    )
    given, expected = (
        list(_given(session, facts, members)),
        _expectations(rehearse(session).result(), members),
    )
    if not expected:
        raise Error(
            "there is no conclusion for a test to expect",
            help="consult first, or name a `goal`",
            code="nothing-to-record",
        )
    parts = [_listed(word, items) for word, items in (("given", given), ("expect", expected)) if items]
    text = "\n".join([f"test {quote(name)}:", *parts]) + "."
    if cause := _failure(session.rulebase, text):
        mend = "a test gives each answer once, and all at the start"
        for fact, times in facts.most_common(1):
            if times > 1:
                cause = f"{written(fact)[0]} is stated {times:,} times, and a test states a fact once"
                mend = "give equal rows a field that tells them apart"
        message = f"a `test` cannot repeat this session: {cause}"
        raise Error(message, help=f"{mend}; `save` keeps any session", code="cannot-record")
    return text


def _expectations(result: Result, members: WrittenMembers) -> list[str]:
    contested = dict.fromkeys(
        result.rulebase.instance(conflict["attribute"]) for conflict in result.conflicts
    )
    return [
        *(text for outcome in result.outcomes.values() for text in _expected(outcome, members)),
        *(f"conflict({name.subject(list(map(members.renumbered, key)))})" for name, key in contested),
        *(f"printed {quote(line)}" for line in dict.fromkeys(result.output)),
    ]


def _failure(rulebase: Rulebase, text: str) -> str | None:
    try:
        revised = rulebase.revised(rulebase.program.statements, text)
    except Error as error:
        return error.message
    failures = run_test(revised, revised.program.tests[-1]).failures
    return failures[0].message if failures else None


def append_test(path: Path, text: str) -> None:
    """The file keeps its encoding and its line ends."""
    read_text(path)
    content = path.read_bytes()
    marks = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
    encoding = marks.get(content[:2], "utf-8")
    before = content.decode(encoding)
    added = "\n" * (1 if before.endswith("\n") else 2) + text + "\n"
    with replacing(path) as scratch:
        scratch.write_bytes(
            content + added.replace("\n", "\r\n" if "\r\n" in before else "\n").encode(encoding)
        )
