"""A change to a member that breaks a requirement never costs the list."""

import pytest

import educe

KB = educe.parse("""
ask each adult "?": age: integer "?".
ask each job of adult "?": pay: number "?".
for adult is ?a: require age(?a) >= 18 else "Too young.".
for adult is ?a and job(?a) is ?j: require pay(?j) > 0 else "No pay.".
total = sum(age(?a) for adult is ?a) + sum(pay(?j) for adult is ?a and job(?a) is ?j).
""")


def interviewed():
    session = KB.session()
    for reply in "yes 30 yes 100 no yes 40 yes 200 no no".split():
        session.answer(session.next_question(), reply)
    return session


def given():
    session = KB.session()
    session.give({"adult": [{"age": 30, "job": [{"pay": 100}]}, {"age": 40, "job": [{"pay": 200}]}]})
    return session


@pytest.mark.parametrize("start", [interviewed, given])
@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("age(adult(1))", 3, "Too young"),
        ("age(adult(2))", 3, "Too young"),
        ("pay(job(adult(1), 1))", 0, "No pay"),
    ],
)
def test_the_change_is_refused_and_all_members_stay(start, name, value, message):
    session = start()
    with pytest.raises(educe.AnswerError, match=message):
        session.answer(name, value)
    assert session.result()["total"].value == 370
    assert session.next_question() is None
