"""Lists, requirements and sections in a dialogue."""

import pytest

import educe
from educe.api import consultation_of
from educe.commands import replies as r
from educe.commands.dialogue import Dialogue
from educe.commands.dispatch import respond

HOME = """ask each adult "?" called "{name(?adult)}": name: text "?"; 'year of birth': integer "?".
ask each job of adult "?": pay: number "?".
total = sum(pay(?j) for adult is ?a and job(?a) is ?j). goal total.
"""
ADULTS = [
    {"name": "Mary Jane", "job": [{"pay": 1}, {"pay": 20}]},
    {"name": "Sam", "job": [{"pay": 300}]},
    {"name": "Sam", "job": [{"pay": 4000}]},
]


def said(dialogue, *lines):
    return [reply for line in lines for reply in respond(dialogue, line)]


@pytest.fixture
def home():
    session = educe.parse(HOME).session()
    session.give({"adult": ADULTS})
    return Dialogue(consultation_of(session))


@pytest.mark.parametrize(
    ("lines", "total"),
    [
        (["remove mary jane"], 4300),
        (["remove adult 3"], 321),
        (["remove Sam [adult 2]"], 4021),
        (["remove adult(2)"], 4021),
        (["remove job 2 of Mary Jane"], 4301),
        (["change job 1 of Mary Jane pay = 2"], 4322),
        (["change pay of job 2 of Mary Jane to 30"], 4331),
        (["change pay(job 2 of Mary Jane)", "30"], 4331),
        (["change job 2", "30"], 4331),
        (["add job of Mary Jane", "50000"], 54321),
        (["add another adult", "Bo", "y", "5", "n"], 4326),
    ],
)
def test_revising(home, lines, total):
    replies = said(home, *lines)
    assert [reply for reply in replies if isinstance(reply, r.Refusal)] == []
    assert home.session.result()["total"].value == total


def test_a_field_whose_name_has_of_in_it(home):
    said(home, "change Mary Jane's year of birth 1980")
    assert home.session.result()["'year of birth'(adult(1))"].value == 1980


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("remove Sam", "reply.which-member"),
        ("how name(Sam)", "reply.which-member"),
        ("remove Bo", "reply.no-such-member"),
        ("add job", "reply.whose"),
        ("add job of job 2", "reply.whose"),
        ("add adult of Mary Jane", "reply.has-no-owner"),
        ("add pet", "reply.add-needs"),
        ("change Mary Jane height 3", "reply.no-such-field"),
        ("document", "document.none"),
    ],
)
def test_what_is_unclear_changes_nothing(home, line, code):
    [refusal] = said(home, line)
    assert (refusal.error.code, home.session.result()["total"].value) == (code, 4321)


def test_sections_and_a_requirement():
    kb = educe.parse(
        """section "First". ask low: number "?". ask high: number "?". section "Second". ask k: number "?".
        require high >= low else "Too low.". gap = (high - low) * k. goal gap."""
    )
    dialogue = Dialogue(consultation_of(kb.session()))
    replies = said(dialogue, "consult", "5", "4", "7", "1")
    assert [reply.title for reply in replies if isinstance(reply, r.Section)] == ["First", "Second"]
    assert [reply.error.message for reply in replies if isinstance(reply, r.Refusal)] == ["Too low."]
    notice, *_, again = said(dialogue, "change low 9")
    assert (str(notice.words), again.question.name) == (
        "Too low. That takes back the answer for high.",
        "high",
    )
