"""`why not` and `what if` on exact numbers, times, equal rows and inputs with a default."""

from datetime import date, datetime
from decimal import Decimal, Inexact, localcontext

import pytest

import educe


def session(rules, given=""):
    opened = educe.parse(rules).session()
    opened.give(given)
    return opened


@pytest.mark.parametrize(
    ("declaration", "test", "given", "change"),
    [
        ("number", "x / 12 * 3 >= 100", "x = 100", "x at least 400 (say 1000)"),
        ("number 0..100", "x * 3 > 100", "x = 10", "x at least 33.34 (say 40)"),
        ("integer", "x / 3 > 2.5", "x = 1", "x at least 8 (say 10)"),
        ("number", "x > 1.00000000000000000000000000000001 and x < 1.00000000000000000000000000000003", "x = 0",
         "x above 1.00000000000000000000000000000001 but below 1.00000000000000000000000000000003"
         " (say 1.00000000000000000000000000000002)"),
        ("date", "x > 2027-03-01T09:30", "x = 2027-01-01", "x after 2027-03-01 (say 2027-03-02)"),
        ("date", "x >= 2027-03-01T09:30", "x = 2027-01-01", "x on or after 2027-03-01"),
        ("time", "x > 2027-03-01", "x = 2027-01-01T12:00", "x on or after 2027-03-02T00:00"),
        ("time", "x = 2027-03-01", "x = 2027-01-01T12:00",
         "x on or after 2027-03-01T00:00 but before 2027-03-02T00:00"),
        ("time", "x <= 2027-03-01T09:30", "x = 2027-04-01T12:00", "x on or before 2027-03-01T09:30"),
    ],
)  # fmt: skip
def test_a_change_names_its_range_and_works(declaration, test, given, change):
    rules = f'ask x: {declaration} "?". ok if {test}.'
    (remedy,) = session(rules, given).why_not("ok").changes
    assert remedy.text == change
    assert type(remedy.answers["x"]) in (int, Decimal, date, datetime)
    for case in (remedy.answers, remedy.given):
        assert educe.parse(rules).run(case)["ok"].value is True


def test_two_numbers_that_differ_late_are_shown_apart():
    opened = session('ask total: number "?". share = total / 3.', "total = 100")
    before, after = str(opened.what_if("total = 100.00001")).removeprefix("share: ").split(" → ")
    assert before != after
    assert Decimal(before) < Decimal(after) and round(Decimal(after), 4) == Decimal("33.3333")


def test_a_fraction_differs_from_the_decimal_that_python_gets_for_it():
    rules = f'ask exact "?". share = (if exact then 1 / 3 else 0.{"3" * 28}).'
    assert [change.name for change in session(rules, "exact").what_if("not exact").changes] == ["share"]


MERGING = """relation coin(at). coin(1). coin(2). coin(3). ask merge: integer "?". goal coin(?n).
    when coin(?n) as ?f and ?n > 1 and ?n <= merge do change ?f(at: 1)."""


def test_what_if_shows_a_fact_that_only_comes_more_often():
    other = session(MERGING, "merge = 2").what_if("merge = 3")
    assert "coin(1): yes (2 times) → yes (3 times)" in str(other)
    change = next(change for change in other.to_dict()["changes"] if change["name"] == "coin(1)")
    assert [change[side]["repeats"] for side in ("before", "after")] == [
        [{"value": True, "times": times}] for times in (2, 3)
    ]


PAYMENTS = 'ask paid: any number "?". total = sum(?p for paid is ?p). goal paid, total.'


def test_what_if_shows_a_value_that_an_answer_repeats():
    text = str(session(PAYMENTS, {"paid": [100, 250]}).what_if({"paid": [100, 100, 250]}))
    assert text.splitlines() == ["paid: 100, 250 → 100 (2 times), 250", "total: 350 → 450"]


def test_a_change_keeps_the_values_that_an_answer_repeats():
    opened = session(f"{PAYMENTS} ok if paid is 7 and total = 207.", {"paid": [100, 100]})
    assert opened.why_not("ok").changes[0].answers == {"paid": [100, 100, 7]}


DEFAULTED = """ask age: integer 0..120 "?". default age = 30. ask member "?". default not member.
    senior if age >= 65. invited if member. young if age < 40."""


@pytest.mark.parametrize(
    ("subject", "given", "change"),
    [
        ("senior", "", "age at least 65"),
        ("senior", "age = 50", "age at least 65"),
        ("invited", "", "member"),
        ("not young", "", "age at least 40"),
        ("age = 30", "age = 50", "age = 30"),
    ],
)
def test_an_input_with_a_default_can_still_be_answered(subject, given, change):
    assert [remedy.text for remedy in session(DEFAULTED, given).why_not(subject).changes] == [change]


def test_the_precision_that_the_host_has_set_changes_nothing():
    rules = """ask x: number "?". if x < 1000.125 then g is p. if x > 1000.375 then g is q.
        ok if x * 1.19 > 2000.555. goal g, ok."""

    def answers():
        opened = session(rules, "x = 1234.5678")
        faults = [fault.message for fault in educe.parse(rules).check()]
        return faults, str(opened.why_not("ok")), str(opened.why_not("g is p")), opened.as_test("t")

    usual = answers()
    with localcontext(prec=2, traps=[Inexact]):
        assert answers() == usual
