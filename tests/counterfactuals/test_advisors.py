"""`why not` and `what if` on tables, lists, requirements and documents."""

from decimal import Decimal
from pathlib import Path
from random import Random

import pytest

import educe
from tests.check.test_tables import ASKS, CASES, matching, random_rows, table, written

FILES = Path(__file__).parents[1] / "cases"
FAMILY = """began = 2026-01-01; ended = 2026-07-01; adult(name: "Kim", job: [job(pay: 2000), job(pay: 1500)]);
    child(name: "Sam", born: 2024-05-05); child(name: "Al", born: 2019-02-02)"""


def session(kb, case=""):
    opened = kb.session()
    opened.give(case)
    return opened


@pytest.fixture
def family():
    return session(educe.load(FILES / "household.kb"), FAMILY)


@pytest.mark.parametrize("seed", range(12))
def test_each_row_that_can_decide_is_reached_by_the_fewest_changes(seed):
    rows, random = random_rows(seed), Random(seed)
    kb, now = educe.parse(ASKS + written(rows, True)), random.choice(CASES)
    fewest = {}
    for case in CASES:
        if hits := matching(rows, case):
            fewest[hits[0]] = min(fewest.get(hits[0], 9), sum(case[name] != now[name] for name in now))
    for row in random.sample(sorted(fewest), min(3, len(fewest))):
        tree = session(kb, now).why_not(f"row {row + 1} of t")
        assert (tree.reason == "holds") == (fewest[row] == 0)
        assert not tree.complete or min((len(x.answers) for x in tree.changes), default=0) == fewest[row]
        assert tree.changes or not fewest[row]
        for remedy in tree.changes:
            assert kb.run(now | remedy.answers)["out"].value == f"v{row}"


@pytest.mark.parametrize("now", [3, 900])
def test_a_late_row_of_a_long_table_of_thresholds(now):
    kb = educe.parse(
        'ask x: number "?".\n' + table(True, ["x", "then band"], *([f"< {i}", i] for i in range(1000)))
    )
    (remedy,) = session(kb, {"x": now}).why_not("band = 617").changes
    assert remedy.text.startswith("x at least 616 but below 617")


def test_a_row_is_named_by_its_number():
    opened = session(educe.load(FILES / "tables.kb"), "age = 4; student")
    tree = opened.why_not("row 3 of fares")
    assert "row 1 of fares" in tree and tree.changes[0].answers == {"age": 18}
    for text, words in (("fares", "name one of its rows"), ("row 9 of fares", "from 1 to 4")):
        with pytest.raises(educe.Error, match=words):
            opened.why_not(text)


def test_a_change_is_to_one_member_and_names_it(family):
    changes = family.why_not("award > 0").changes
    assert changes[0].text.startswith("pay(job 1 of Kim) at most £1,500.00")
    assert [len(remedy.answers) for remedy in changes] == [1, 1]
    for remedy in changes:
        assert family.what_if(remedy.answers)["award"].value == Decimal("1203.60")
        assert family.what_if(remedy.given)["award"].value == Decimal("1203.60")


def test_a_change_breaks_no_requirement(family):
    (remedy,) = family.why_not("rate(child(2)) = 120.60").changes
    assert remedy.text.startswith("born(Al) on or after 2 July 2021 but on or before 1 July 2026")
    kb = educe.parse('ask x: integer "?". require x < 10 else "Too many". big if x > 20.')
    assert session(kb, "x = 1").why_not("big").changes == []


def test_a_field_that_has_no_answer_yet_and_never_the_loss_of_a_member():
    kb = educe.parse("""ask each pet "Any?": barks "?". quiet if count(?p for pet is ?p and barks(?p)) = 0.
        few if count(?p for pet is ?p) < 2.""")
    opened = session(kb, {"pet": [{"barks": False}, {}]})
    assert [remedy.answers for remedy in opened.why_not("quiet").changes] == [{"barks(pet(2))": False}]
    assert opened.why_not("few").changes == []


def test_what_if_adds_a_typed_member(family):
    other = family.what_if('child(name: "Bo", born: 2025-01-01) and pay(job(adult(1), 1)) = 100')
    assert other["award"].value == Decimal("1927.20")
    assert "rate(Bo): none → £120.60" in str(other)
    assert "- You get no allowance." in str(other) and "Your claim ended" not in str(other)
    assert family.query("count(?c for child is ?c)").value == 2


def test_what_if_takes_a_list_in_a_mapping_as_the_whole_list(family):
    other = family.what_if({"child": [{"name": "Bo", "born": "2025-01-01"}], "adult": []})
    assert other["award"].value == Decimal("723.60")
    assert "rate(Al): £80.00 → none" in str(other)


def test_what_if_refuses_what_a_requirement_does(family):
    with pytest.raises(educe.AnswerError, match="cannot end before it begins"):
        family.what_if("began = 2027-01-01")
