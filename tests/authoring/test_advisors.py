"""Tests, coverage, recording, listings and `check` on tables, lists, requirements and documents."""

import re
from pathlib import Path
from random import Random

import pytest

import educe

FILES = Path(__file__).parents[1] / "cases"
REQUIRED = """ask x: integer "?". ask y: integer "?". total = x + y.
    require x > 0 else "x is too small". require y > 0 else "{y} is too small".\n"""


@pytest.mark.parametrize(
    ("test", "failure"),
    [
        ('given x = 0 expect refused "x is too small"', None),
        ('given x = 0; y = -2 expect refused "-2 is too small"; refused "x is too small"', None),
        (
            'given x = 1 expect refused "x is too small"',
            'refused with "x is too small", but they are accepted',
        ),
        ('expect refused "x is too small"', "but they are accepted"),
        ('given y = 0 expect refused "x is too small"', 'but they are refused with "0 is too small"'),
        ("given x = 0; y = 1 expect total = 1", 'the answers are refused: "x is too small"'),
        ('given x = 0; y = 1 expect refused "x is too small"; total = 1', "the answers are refused"),
    ],
)
def test_expect_refused(test, failure):
    (result,) = educe.parse(f'{REQUIRED} test "t": {test}.').test()
    assert [failure in each.message for each in result.failures] == ([True] if failure else [])


def test_coverage_counts_rows_and_requirements(cli, tmp_path):
    rows = "".join(f"| {x} | {x} | {-x} |\n" for x in range(1, 41))
    (tmp_path / "a.kb").write_text(
        f"{REQUIRED}table long first:\n| x | then a | then b |\n{rows}\n"
        "table twins:\n| x | add points |\n| 2 | 1 |\n| 2 | 5 |\n| 3 | 9 |\n"
        'test "t": given x = 2; y = 1 expect a = 2. test "u": given x = 0 expect refused "x is too small".'
    )
    output = cli("test", tmp_path / "a.kb", "--coverage").stdout
    assert "fired 5 of 46 rules" in output  # the formula, a requirement, one long row and both twins
    assert "row 1 of long" in output and "row 2 of long" not in output and "row 3 of twins" in output
    assert output.count("which no test breaks") == 1


HOUSE = """ask each adult "Any?" called "{name(?adult)}":
      name: text "?"; age: integer "?"; works "?"; role: one of head, lodger "?"; skill: any of sums, maps "?".
    ask each job of adult "Any?": pay: money unit "GBP" "?".
    for adult is ?a: earns(?a) = sum(pay(?j) for job(?a) is ?j).
    for adult is ?a: if works(?a) and age(?a) > 30 and role(?a) is head and skill(?a) is maps then guide(?a).
    oldest = max(age(?a) for adult is ?a). everyone = list(?a for adult is ?a).
    document note: "{for adult is ?a}{name(?a)} says \\"{age(?a)}\\".\\n{end}".
    goal earns(?a), guide(?a), oldest, everyone, note."""
FIELDS = {
    "name": ["Kim", "oldest", 'A "b" {c}', "yes"],
    "age": [20, -1, 45, None],
    "works": [True, False, (True, 0.6)],
    "role": ["head", "lodger"],
    "skill": [[], ["maps"], ["sums", "maps"]],
    "job": [[], [{"pay": 10.5}, {"pay": 10.5}], [{}]],
}


@pytest.mark.parametrize("seed", range(25))
def test_any_household_can_be_recorded(seed):
    random = Random(seed)
    adults = [
        {name: random.choice(values) for name, values in FIELDS.items() if random.random() < 0.85}
        for _ in range(random.randint(0, 3))
    ]
    kb = educe.parse(HOUSE)
    session = kb.session()
    session.give({"adult": adults})
    if adults and seed % 2:
        assert session.remove("adult(1)")
        adults.pop(0)
    if seed % 5 == 0:
        session.answer("adult", "yes")  # one more, and the list is open again
        adults.append({})
    test = session.as_test("kept")
    assert educe.parse(f"{HOUSE}\n{test}").test()[0].passed
    assert test.partition("expect")[0].count(" adult(") == len(adults)


def repl(cli, name, *lines):
    return cli(input="\n".join([f"load {FILES / name}", *lines, ""])).output


def test_the_new_statements_are_listed_and_shown(cli):
    listed = repl(cli, "household.kb", "rules")
    assert "require ended >= began" in listed and "document letter" in listed
    assert "require ended >= began" in repl(cli, "household.kb", "rules began")
    assert "ask each child" in repl(cli, "household.kb", "show born")
    assert "table fares first" in repl(cli, "tables.kb", "rules")
    assert "Small children go free" in repl(cli, "tables.kb", "show price")


def test_a_table_a_requirement_and_a_member_are_retracted(cli, tmp_path):
    (
        tmp_path / "a.kb"
    ).write_text("""ask each pet "Any?": legs: integer "?". total = sum(legs(?p) for pet is ?p).
        require total < 9 else "Too many legs".
        default size is unknown_size.
        table sizes:
        | total | then size |
        | > 0   | some      |
        """)
    lines = ["consult", "y", "4", "y", "2", "n", "retract pet(1)", "? total", "retract sizes", "? size"]
    output = repl(cli, tmp_path / "a.kb", *lines, "retract a.kb:2", "change legs(pet(2)) = 100", "? total")
    assert output.count("retracted") == 3
    assert re.findall(r"> \? \w+\n(.*)", output) == ["2", "unknown_size", "100"]


def codes(text):
    return [fault.code for fault in educe.parse(text).check()]


def test_check_heeds_requirements():
    ask, table = 'ask x: integer "?".', "\ntable t:\n| x | then g |\n| 0..9 | a |\n| >= 20 | b |\n"
    assert codes(ask + table) == ["gap", "gap"]
    assert codes(f'{ask} require x >= 0 and not x in 10..19 else "No".{table}') == []
    rules = "if x < 5 then g is a. if x > 5 then g is b. if x > 90 then g is c."
    assert codes(f"{ask} {rules}") == ["gap", "conflict"]
    assert codes(f'{ask} require x != 5 and x < 50 else "No". {rules}') == []
    assert codes(f'{ask} require x < 1 and x > 2 else "No". f if x > 0.') == ["never-holds"]


def test_check_knows_what_requirements_and_lists_read():
    assert (
        codes('ask x: integer "?". double = 2 * x. require double < 9 else "No". f if x > 0. goal f.') == []
    )
    assert (
        codes('ask each pet "Any?" called "{name(?pet)}": name: text "?". n = count(?p for pet is ?p).') == []
    )
    assert codes('ask each pet "Any?": name: text "?". n = count(?p for pet is ?p).') == ["unused-question"]


def test_a_conflict_between_rules_on_a_member_comes_with_that_member():
    rules = """ask each adult "Any?": age: integer "?". ask each job of adult "Any?": pay: integer "?".
        rate(?j) = 1 if adult is ?a and job(?a) is ?j and pay(?j) > 10.
        rate(?j) = 2 if adult is ?a and job(?a) is ?j and age(?a) > 65."""
    (fault,) = educe.parse(rules).check()
    assert fault.code == "conflict" and educe.parse(rules).run(fault.answers).conflicts
