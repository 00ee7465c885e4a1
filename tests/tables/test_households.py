"""Batches of cases with lists: nested rows, a row for each member, and a sheet for each list."""

import json
import random
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

import pandas
import polars
import pytest

import educe

RULES = """
ask rent: money unit "GBP" "?".
ask each adult "?": name: text "?".
ask each job of adult "?": pay: number "?".
ask each child "?": name: text "?"; born: date "?".
require rent >= 0 else "Rent cannot be negative.".
attribute spare: money unit "GBP".
goal adults, young, best, spare.
adults = count(?a for adult is ?a).
young = count(?c for child is ?c and born(?c) >= 2022-01-01).
earns(?a) = sum(pay(?j) for job(?a) is ?j) if adult is ?a.
best = max(earns(?a) for adult is ?a).
spare = sum(pay(?j) for adult is ?a and job(?a) is ?j) - rent.
"""
GOALS = ("adults", "young", "best", "spare")


def households(seed, size=6):
    rng = random.Random(seed)
    days = ["2019-05-01", "2022-01-01", "2024-12-31"]
    return [
        {
            "claim": f"c{n}",
            "rent": rng.randrange(5),
            "adult": [
                {"name": "Kim", "job": [{"pay": rng.choice([10, 10, 25])} for _ in range(rng.randrange(3))]}
                for _ in range(rng.randint(1, 3))
            ],
            "child": [{"name": "Sam", "born": rng.choice(days)} for _ in range(rng.randrange(4))],
        }
        for n in range(size)
    ]


def by_hand(case):
    earned = [sum(job["pay"] for job in adult["job"]) for adult in case["adult"]]
    young = sum(child["born"] >= "2022" for child in case["child"])
    return len(earned), young, max(earned), sum(earned) - case["rent"]


def results(rows):
    return [row["error"] or tuple(row[goal] for goal in GOALS) for row in rows]


def with_kinds(cases):
    """A column says what each row is, and a job follows its adult."""
    rows = [["claim", "rent", "role", "name", "born", "pay"]]
    for case in cases:
        for n, adult in enumerate(case["adult"]):
            rows.append([case["claim"], None if n else case["rent"], "Adult", adult["name"], None, None])
            rows += [[case["claim"], None, "job", None, None, job["pay"]] for job in adult["job"]]
        rows += [
            [case["claim"], None, "child", child["name"], child["born"], None] for child in case["child"]
        ]
    return rows


def as_joined(cases, seed):
    """As a database joins them: an adult is repeated beside each job, and the rows come in any order."""
    rows = []
    for case in cases:
        own = [case["claim"], case["rent"]]
        for n, adult in enumerate(case["adult"]):
            rows += [
                [*own, n, adult["name"], job["pay"], None, None] for job in adult["job"] or [{"pay": None}]
            ]
        rows += [[*own, None, None, None, child["name"], child["born"]] for child in case["child"]]
    random.Random(seed).shuffle(rows)
    return [["claim", "rent", "adult", "adult.name", "pay", "Child name", "born"], *rows]


def as_sheets(cases):
    adults = [(case["claim"], n, adult) for case in cases for n, adult in enumerate(case["adult"])]
    return {
        "Children": [
            ["claim", "name", "born"],
            *([c["claim"], *x.values()] for c in cases for x in c["child"]),
        ],
        "Claims": [["Claims of March"], ["claim", "rent"], *([c["claim"], c["rent"]] for c in cases)],
        "Adults": [["claim", "person", "name"], *([claim, n, adult["name"]] for claim, n, adult in adults)],
        "job": [["claim", "person", "pay"], *([c, str(n), j["pay"]] for c, n, a in adults for j in a["job"])],
    }


@pytest.mark.parametrize("seed", range(4))
def test_a_household_gives_one_result_in_every_layout(seed, save):
    kb, cases = educe.parse(RULES), households(seed)
    expected = list(map(by_hand, cases))
    assert results(kb.batch(cases)) == expected
    assert results(kb.batch(save("t.jsonl", "\n".join(map(json.dumps, cases))))) == expected
    assert results(kb.batch(save("t.csv", with_kinds(cases)), group="claim")) == expected
    assert results(kb.batch(save("t.xlsx", as_sheets(cases)))) == expected
    shuffled = kb.batch(save("t.tsv", as_joined(cases, seed)), group="claim")
    assert results(sorted(shuffled, key=lambda row: row["claim"])) == expected


@pytest.mark.parametrize("library", [pandas, polars])
def test_frames_and_parquet_hold_lists_or_rows_of_members(library, tmp_path):
    kb, cases = educe.parse(RULES), households(1)
    expected = list(map(by_hand, cases))
    polars.DataFrame(cases).write_parquet(tmp_path / "t.parquet")
    assert results(kb.batch(tmp_path / "t.parquet")) == expected
    header, *rows = with_kinds(cases)
    flat = library.DataFrame([dict(zip(header, row, strict=True)) for row in rows])
    for frame in (kb.batch(library.read_parquet(tmp_path / "t.parquet")), kb.batch(flat, group="claim")):
        assert type(frame) is library.DataFrame
        assert list(zip(*(frame[goal] for goal in GOALS), strict=True)) == expected


def test_the_output_has_a_row_for_each_case_and_can_be_run_again(save, cli):
    kb, cases = save("a.kb", RULES), households(2)
    done = cli(
        "batch", kb, save("t.csv", with_kinds(cases)), "--group", "claim", "-o", "out.csv", "--jobs", 2
    )
    assert done.exit_code == 0 and "6 rows" in done.stderr
    header, first, *_ = (kb.parent / "out.csv").read_text().splitlines()
    assert header.startswith("claim,rent,adult,child,adults,") and f",{by_hand(cases[0])[3]}.00,1.0," in first
    assert results(educe.load(kb).batch("out.csv")) == list(map(by_hand, cases))


def test_a_list_that_is_left_out_is_unknown_and_an_empty_one_is_none(save):
    kb = educe.parse(RULES)
    rows = kb.batch([{"child": []}, {"child": None}, {"rent": 1}], "young")
    assert [(row["young"], row["young_status"]) for row in rows] == [
        (0, "concluded"),
        *[(None, "unknown")] * 2,
    ]
    with pytest.warns(UserWarning, match="no column for rent, adult"):
        [row] = kb.batch(save("t.csv", "claim,born\na,\n"), group="claim")
    assert (row["young"], row["adults_status"]) == (0, "unknown")
    with pytest.warns(UserWarning, match="no column for born"):
        [row] = kb.batch(save("t.csv", "claim,child.name,bron\na,Al,2024-01-01\n"), "young", group="claim")
    assert row["young_status"] == "unknown"
    assert next(kb.batch("t.csv", "young", group="claim", columns={"bron": "born"}))["young"] == 1


def test_a_fault_fails_only_its_own_case(save):
    rows = "claim,rent,born\na,1,13/01/2020\na,,soon\nb,-1,\nc,1,\nc,2,\nd,1,02/01/2022\ne,1.005,\n"
    found = [
        row["error"] or row["young"]
        for row in educe.parse(RULES).batch(save("t.csv", rows), "young", group="claim")
    ]
    assert found[0].startswith("child[2].born: soon") and found[1] == "Rent cannot be negative."
    assert found[2:4] == ["the rows of this case disagree on `rent`: 1 and 2", 1] and "1.005" in found[4]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("claim,name\na,Al\n", "could be of adult or of child"),
        ("claim,born\na,2020-01-01\n,2021-01-01\n", "t.csv:3: the row has no `claim`"),
        ("claim,born\na,2020-01-01\na\n", "t.csv:3: the row has 1 cell"),
        ("claim,pay\na,5\n", "none of the adult"),
        ("claim,rent\na,5\n", "is a field of"),
        ("claim,born\na,01/02/2020\n", "--dates dmy"),
    ],
)
def test_rows_that_cannot_be_grouped_stop_the_batch(content, words, save, cli):
    done = cli("batch", save("a.kb", RULES), save("t.csv", content).name, "--group", "claim")
    assert done.exit_code == 2 and words in done.stderr and not done.stdout


@pytest.mark.parametrize(("claims", "words"), [(["a"], "no row"), (["a", "b", "b"], "2 rows")])
def test_a_member_must_belong_to_exactly_one_case(claims, words, save):
    sheets = {"claims": [["claim", "rent"], *([claim, 1] for claim in claims)]}
    sheets["child"] = [["claim", "born"], ["a", date(2020, 1, 1)], ["b", date(2020, 1, 1)]]
    with pytest.raises(educe.Error, match=f"sheet child, row 3: {words} of the sheet claims ha.* claim b"):
        educe.parse(RULES).batch(save("t.xlsx", sheets))


def test_a_broken_requirement_and_too_many_places_are_the_rows_errors(save):
    kb = educe.parse(
        'ask a: money unit "GBP" "?". require a < 5 else "{a} is too much.". attribute b: money unit "GBP". b = a * 2.'
    )
    good, large, fine = kb.batch(save("t.csv", "a\n2\n7\n0.001\n"))
    assert (str(good["b"]), large["error"]) == ("4.00", "£7.00 is too much.") and "0.001" in fine["error"]


def test_an_object_under_a_key_that_names_nothing_is_flattened(save):
    @dataclass
    class Application:
        loan: dict

    kb = educe.parse(
        'ask loan_rate: number "?". ask loan_terms_years: number "?". cost = loan_rate * loan_terms_years.'
    )
    case = {"loan": {"Rate": 1.5, "terms": {"years": 3}}}
    for rows in ([case], [Application(**case)], save("t.jsonl", json.dumps(case))):
        assert next(kb.batch(rows))["cost"] == Decimal("4.5")
    assert kb.batch(polars.DataFrame([case]))["cost"][0] == 4.5


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_a_field_with_a_default_needs_no_column(name, save):
    save(name, [["id"], [1]])
    kb = educe.parse(f'relation order(id, state = open, paid: yesno = no) from "{name}".')
    assert kb.session().query("order(1, open, no)").status == "yes"
