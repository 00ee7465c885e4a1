"""`educe diff`: who is affected by a change of the rules."""

import json
import shutil

import pytest

import educe
from educe.session.locating import bundled

OLD = """ask age: integer 0..120 "?". ask student "?". ask income: number 0.. "?". ask rent: number 0.. "?".
attribute price: money unit "GBP". function bill(price).
goal fare, price, relief.
rule young: if age < 18 then fare is child.
rule old: if age >= 65 then fare is senior.
default fare is full.
table prices first:
  | fare | student | then price |
  | full | no      | 5          |
  |      |         | 2.50       |
rule helped: if income - rent < 1234.56 and student then relief cf 0.8.
when price > 4 do call bill(price); print "billed".
"""
CASES = "id,age,student,income,rent\nann,65,no,9000,0\nbob,30,no,9000,0\ncy,10,yes,0,0\ndi,65,no,0,0\ned,200,no,0,0\n"


@pytest.fixture
def diff(cli, tmp_path):
    def diff(new, *options, old=OLD):
        for name, text in (("old.kb", old), ("new.kb", new), ("cases.csv", CASES)):
            (tmp_path / name).write_text(text)
        return cli("diff", tmp_path / "old.kb", tmp_path / "new.kb", *options)

    return diff


def test_rows_are_grouped_by_the_rule_that_made_the_difference(diff, tmp_path):
    done = diff(OLD.replace(">= 65", "> 65").replace("2.50", "2.75"), tmp_path / "cases.csv", "--json")
    found = json.loads(done.stdout)
    assert (done.exit_code, found["rows"], found["changed"], len(found["failed"])) == (1, 5, 3, 1)
    assert [(group["rules"], [row["label"] for row in group["rows"]]) for group in found["groups"]] == [
        (["rule old (new.kb:5) has changed"], ["ann", "di"]),
        (["row 2 of prices (new.kb:10) has changed"], ["cy"]),
    ]
    assert found["totals"] == {"price": {"before": 12.5, "after": 17.75, "change": 5.25}}
    assert [group["totals"]["price"]["change"] for group in found["groups"]] == [5, 0.25]


def test_a_table_that_no_change_touches(diff, tmp_path):
    done = diff(OLD.replace("< 18", "< 17"), tmp_path / "cases.csv")
    assert (done.exit_code, done.stdout.splitlines()[0]) == (0, "0 of 5 rows change")


def test_a_small_case_for_a_moved_threshold(diff):
    done = diff(OLD.replace(">= 65", "> 65"))
    assert done.exit_code == 1
    assert done.stdout.splitlines()[0] == "rule old (new.kb:5) has changed"
    assert "─ age = 65: fare: senior → full" in done.stdout


def outcome(text, given):
    calls = []
    try:
        result = educe.parse(text, functions={"bill": calls.append}).run(given)
    except educe.Error:
        return "refused"
    return [(goal.status, goal.values) for goal in result.values()], result.output, calls


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("< 1234.56", "<= 1234.56"),
        ("1234.56", "1234.57"),
        ("cf 0.8", "cf 0.81"),
        ("and student then", "or student then"),
        ("| full | no ", "| full | yes"),
        ("0..120", "0..119"),
        ('"billed"', '"Billed"'),
        ("bill(price);", "bill(price + 1);"),
        ("goal fare,", "threshold 0.3. goal fare,"),
        ("goal fare,", 'require age != 40 else "No". goal fare,'),
        ("rule young: if age < 18 then fare is child.", ""),
    ],
)
def test_each_case_that_is_printed_does_differ(diff, old, new):
    edited = OLD.replace(old, new)
    cases = json.loads(diff(edited, "--json").stdout)["cases"]
    assert cases
    for case in cases:
        assert outcome(OLD, case["given"]) != outcome(edited, case["given"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("age >= 65", "age > 64"),
        ("rule old:", "\n\nrule elderly:"),
        ("income - rent < 1234.56 and student", "student and income < 1234.56 + rent"),
    ],
)
def test_a_rewrite_that_changes_nothing(diff, old, new):
    done = diff(OLD.replace(old, new), "--tries", 500)
    assert (done.exit_code, "no proof" in done.stdout) == (0, True)


def test_a_goal_that_has_gone(diff):
    done = diff(OLD.replace(", relief.", "."), "--tries", 20)
    assert (done.exit_code, done.stdout.splitlines()[0]) == (1, "relief is no longer a goal")


def test_a_member_is_made_up_and_others_are_left_out(diff):
    old = """ask each child "Any?": name: text "?"; age: integer 0..25 "?"; ill "?".
        total = sum(10 for child is ?c and age(?c) < 16 and ill(?c))."""
    (case,) = json.loads(diff(old.replace("< 16", "<= 16"), "--json", old=old).stdout)["cases"][:1]
    assert "age: 16, ill: yes" in case["given"] and "name" not in case["given"]
    assert (
        educe.parse(old).run(case["given"])["total"].value + 10
        == case["changes"][0]["after"]["values"][0]["value"]
    )


@pytest.mark.parametrize(
    ("name", "old", "new"), [("redundancy", "| 508 ", "| 507 "), ("loan", "(60, 80, 100)", "(60, 81, 100)")]
)
def test_a_change_to_a_bundled_advisor(cli, tmp_path, name, old, new):
    shutil.copytree(bundled()[name].parent, tmp_path / "kb")
    text = bundled()[name].read_text()
    assert text.count(old) == 1
    (tmp_path / "kb" / "new.kb").write_text(text.replace(old, new))
    assert cli("diff", name, tmp_path / "kb" / "new.kb").exit_code == 1


def test_a_difference_where_two_inputs_are_equal_is_found(diff):
    old = 'ask began: date "?". ask ended: date "?". require ended >= began else "Too early.". long if ended > began.'
    done = diff(old.replace(">=", ">"), old=old)
    assert done.exit_code == 1 and "accepted → refused (Too early.)" in done.stdout
