"""What is concluded of one owner's members does not wait for the list of another owner."""

import pytest

import educe

KB = educe.parse("""
ask each adult "Any adults?" called "{name(?adult)}": name: text "Name?"; age: integer "Age?".
ask each job of adult "Any jobs?": pay: number "Pay?".
for adult is ?a and job(?a) is ?j: if age(?a) >= 67 then tax(?j) = 0 else tax(?j) = pay(?j) / 10.
total = sum(tax(?j) for adult is ?a and job(?a) is ?j).
goal total, tax(?j).
""")
AL = {"name": "Al", "age": 30, "job": [{"pay": 500}]}


@pytest.mark.parametrize("chain", ["forward", "backward"])
@pytest.mark.parametrize("other", [{"name": "Bo"}, {"name": "Bo", "age": 70}])
def test_an_open_list_of_another_owner_holds_nothing_up(chain, other):
    result = KB.run({"adult": [AL, other]}, chain=chain)
    assert result["tax(job(adult(1), 1))"].value == 50
    assert result["total"].status == "unknown"


def test_nor_does_an_open_list_of_owners():
    session = KB.session()
    session.add("adult", AL)
    assert session.result()["tax(job(adult(1), 1))"].value == 50
    assert session.result()["total"].status == "unknown"


def test_a_member_is_in_no_list_of_another_owner():
    session = KB.session()
    session.give({"adult": [AL, {"name": "Bo"}]})
    assert session.query("job(adult(2)) is job(adult(1), 1)").status == "no"
    assert session.query("job(adult(2)) is job(adult(2), 1)").status == "unknown"


def test_a_question_about_one_owner_is_not_explained_by_the_member_of_another():
    session = KB.session()
    session.give({"adult": [AL, {"name": "Bo"}]})
    assert "of Al" not in str(session.next_question().why())


@pytest.mark.parametrize("chain", ["forward", "backward"])
def test_the_same_holds_three_lists_deep(chain):
    kb = educe.parse("""
        ask each firm "?": exempt "?". ask each site of firm "?". ask each van of site "?": weight: number "?".
        for firm is ?f and site(?f) is ?s and van(?s) is ?v:
          if exempt(?f) then duty(?v) = 0 else duty(?v) = weight(?v) * 2.
        goal duty(?v).""")
    firms = [{"exempt": False, "site": [{"van": [{"weight": 7}]}]}, {"exempt": True}]
    assert kb.run({"firm": firms}, chain=chain)["duty(van(site(firm(1), 1), 1))"].value == 14
