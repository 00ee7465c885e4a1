"""What a case may give, and how the text of an answer is read."""

from datetime import date
from decimal import Decimal

import pytest

import educe

SHOP = """
ask total: number "Total?".
ask rush "Rush?". rush if total > 1000.
relation friend(a, b). friend(?x, ?y) if friend(?y, ?x).
default vat = 20.
if total > 100 then discount = 10.
vip if total > 500.
close(?x) if friend(me, ?x).
pay = total - discount.
goal pay.
"""
LISTS = educe.parse("""
ask child: any text "?". ask payment: any number "?". ask day: any date "?".
ask sign: any of cough, rash "?". ask name: text "?".
children = count(?c for child is ?c). paid = sum(?x for payment is ?x). signs = count(?s for sign is ?s).
""")


@pytest.mark.parametrize(
    "case",
    [
        {"discount": 119},
        "discount = 119",
        {"vip": False},
        {"close": ["bo"]},
        {"close(bo)": True},
        "close(bo)",
    ],
)
def test_a_case_cannot_give_what_only_rules_conclude(case):
    kb = educe.parse(SHOP)
    session = kb.session()
    for give in (kb.run, session.give):
        with pytest.raises(educe.AnswerError, match="the rules conclude .*\n.*assume"):
            give(case)
    with pytest.raises(educe.AnswerError, match="the rules conclude discount"):
        session.give({"total": 120, "vip": True, "discount": 119}, assume=["vip"])
    with pytest.raises(educe.AnswerError, match="the rules conclude discount"):
        session.answer("discount", 119)
    assert session.answers == []


def test_a_case_may_give_inputs_rows_defaults_and_empty_values():
    result = educe.parse(SHOP).run(
        {"total": 120, "rush": True, "friend": [("bo", "me")], "vat": 5, "discount": None}
    )
    assert [result[name].value for name in ("pay", "rush", "close(bo)", "vat")] == [110, True, True, 5]


@pytest.mark.parametrize(
    ("more", "assume"),
    [
        ({}, {"discount": 119}),
        ({}, "discount = 119"),
        ({"discount": 119}, ["discount"]),
        ({"discount": 119}, "discount"),
        ({"discount": 119}, True),
    ],
)
def test_an_assumption_overrules_the_rules_and_is_saved(more, assume):
    kb = educe.parse(SHOP)
    assert kb.run({"total": 120} | more, assume=assume)["pay"].value == 1
    session = kb.session()
    session.give({"total": 120} | more, assume=assume)
    assert kb.resume(session.to_dict()).result()["pay"].value == 1
    session.answer("discount", 118, assume=True)
    assert session.result()["pay"].value == 2


def readings(name, text):
    """Typed, in a case, in a cell, and after saving."""
    typed, given = LISTS.session(), LISTS.session()
    typed.answer(name, text)
    given.give({name: text})
    return [[value for (value,) in s.facts(name)] for s in (typed, given, LISTS.resume(typed.to_dict()))]


@pytest.mark.parametrize(
    ("name", "text", "values"),
    [
        ("child", "Ann, Ben", ["Ann", "Ben"]),
        ("child", "Sam, Sam", ["Sam", "Sam"]),
        ("child", "Lee, Ann; Lee, Ben", ["Lee, Ann", "Lee, Ben"]),
        ("child", '"Lee, Ann", "no", "A and B"', ["Lee, Ann", "no", "A and B"]),
        ("child", "none", []),
        ("child", "unknown", []),
        ("payment", "100, 100, 250", [100, 100, 250]),
        ("payment", "100; 100; 250;", [100, 100, 250]),
        ("payment", "1,200.50", [Decimal("1200.5")]),
        ("day", "Jan 5, 2027", [date(2027, 1, 5)]),
        ("day", "2027-01-05, 2027-01-06", [date(2027, 1, 5), date(2027, 1, 6)]),
        ("sign", "cough, rash; cough", ["cough", "rash"]),
    ],
)
def test_a_list_reads_the_same_however_it_comes(name, text, values):
    assert [sorted(found) for found in readings(name, text)] == [sorted(values)] * 3


def test_repeats_count():
    case = {"child": "Sam, Sam", "payment": [100, 100, 250], "sign": ["rash", "rash"]}
    goals = ["children", "paid", "signs"]
    assert [LISTS.run(case)[goal].value for goal in goals] == [2, 450, 1]
    (row,) = LISTS.batch([case | {"payment": "100; 100; 250"}], goals)
    assert [row[goal] for goal in goals] == [2, 450, 1]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("child", "Ann and Ben"),
        ("child", "no"),
        ("child", "0"),
        ("payment", "100,100,250"),
        ("payment", "3 1"),
    ],
)
def test_a_list_with_two_readings_is_refused(name, text):
    with pytest.raises(educe.AnswerError, match="could be"):
        LISTS.session().answer(name, text)
    with pytest.raises(educe.AnswerError, match="could be"):
        LISTS.run({name: text})


@pytest.mark.parametrize("name", ["name", "child"])
@pytest.mark.parametrize("value", [{"first": "Ann"}, {"a": 1}, {}, [{"a": 0.5}]])
def test_an_object_is_no_text(name, value):
    with pytest.raises(educe.AnswerError, match="an object does not fit"):
        LISTS.run({name: value})
    assert LISTS.run({name: {"value": "Ann", "cf": 0.8}})[name].values == [("Ann", 0.8)]


@pytest.mark.parametrize("case", [{"a": True, "b": True}, {"b": True, "a": True}])
def test_the_answers_of_a_case_are_one_change(case):
    kb = educe.parse("""ask a "?". ask b "?". ask c "?". relation r(x). r(1). d if r(1). goal c.
        when d do print "d". when a do print "a". when b do print "b".""")
    session = kb.session()
    session.give(case)
    session.run()
    session.answer("c", True)
    session.back()
    assert [kb.run(case).output, session.output, kb.resume(session.to_dict()).output] == [["a", "b", "d"]] * 3
