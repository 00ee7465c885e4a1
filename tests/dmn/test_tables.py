"""Decision tables of each hit policy, against a plain reading of the standard."""

import random
from itertools import product

import pytest

import educe
from tests.dmn.models import decision, given, item, output, table, values

NUMBER_TESTS = {
    "2": lambda v: v == 2,
    "0, 3": lambda v: v in (0, 3),
    "not(1, 2)": lambda v: v not in (1, 2),
    "!= 1": lambda v: v != 1,
    "null": lambda v: v is None,
    "not(null)": lambda v: v is not None,
    "< 2": lambda v: v is not None and v < 2,
    ">= 2": lambda v: v is not None and v >= 2,
    "not(< 2)": lambda v: v is not None and v >= 2,
    "[1..2]": lambda v: v in (1, 2),
    "(0..3)": lambda v: v in (1, 2),
    "<= -1, > 2": lambda v: v in (-2, -1, 3),
    "? * ? = 1": lambda v: v in (-1, 1),
}
TEXT_TESTS = {
    '"a"': lambda v: v == "a",
    '"A", "yes"': lambda v: v in ("A", "yes"),
    'not("a")': lambda v: v != "a",
    '"other"': lambda v: False,
    '> "a"': lambda v: v == "yes",
}
TRUTH_TESTS = {
    "true": lambda v: v is True,
    "false": lambda v: v is False,
    "not(true)": lambda v: v is not True,
}
COLUMNS = {
    "n": (NUMBER_TESTS, lambda n, t: n),
    "n - 1": (NUMBER_TESTS, lambda n, t: n - 1),
    "partial": (NUMBER_TESTS, lambda n, t: n if n > 0 else None),
    "partial - 1": (NUMBER_TESTS, lambda n, t: n - 1 if n > 0 else None),
    "t": (TEXT_TESTS, lambda n, t: t),
    "n > 1": (TRUTH_TESTS, lambda n, t: n > 1),
    "partial > 1": (TRUTH_TESTS, lambda n, t: n > 1 if n > 0 else None),
}
RANKING = [30, 10, 20]
POLICIES = {
    "UNIQUE": lambda hits: hits[0] if len(set(hits)) == 1 else "conflict",
    "ANY": lambda hits: hits[0] if len(set(hits)) == 1 else "conflict",
    "FIRST": lambda hits: hits[0],
    "PRIORITY": lambda hits: min(hits, key=RANKING.index),
    "RULE ORDER": tuple,
    "COLLECT": tuple,
    "OUTPUT ORDER": lambda hits: tuple(sorted(hits, key=RANKING.index)),
    "COLLECT/SUM": sum,
    "COLLECT/MIN": min,
    "COLLECT/MAX": max,
    "COLLECT/COUNT": len,
}


@pytest.mark.parametrize("policy", POLICIES)
def test_random_tables_agree_with_a_scan_of_their_rules(load, policy):
    chance, compared = random.Random(policy), 0
    gives_list = POLICIES[policy]([10]) == (10,)
    for _ in range(25):
        names = chance.sample([*COLUMNS], 2)
        rows = [
            [*(chance.choice(["-", "-", *COLUMNS[name][0]]) for name in names), chance.choice(RANKING)]
            for _ in range(chance.randint(1, 4))
        ]
        default = chance.choice([None, None, 0, 20])
        computed = "PRI" not in policy and "OUT" not in policy and chance.random() < 0.3
        written = [[*row[:2], f"{row[2]} + 0" if computed else str(row[2])] for row in rows]
        outputs = [output(values="30, 10, 20", default=None if default is None else str(default))]
        try:
            kb = load(
                item("letters", "string", chance.choice([None, '"a", "A", "yes"', '"a", "yes"'])),
                *(given("n"), given("t", "letters"), decision("partial", "if n > 0 then n else null")),
                decision("d", table(policy, names, written, outputs), "partial"),
                decision("after", "if d = null then 0 else 1", "d"),
            )
        except educe.LoadError as error:
            assert policy in ("UNIQUE", "ANY") and "matches whenever" in error.message, str(error)
            continue
        for n, t in product(range(-1, 4), ("a", "yes")):
            columns = [(COLUMNS[name][0], COLUMNS[name][1](n, t)) for name in names]
            hits = [
                row[2]
                for row in rows
                if all(cell == "-" or tests[cell](v) for cell, (tests, v) in zip(row, columns, strict=False))
            ]
            unmatched = 0 if default is None and "COUNT" in policy else default
            unmatched = (default,) if gives_list and default is not None else unmatched
            expected = POLICIES[policy](hits) if hits else unmatched
            found = values(kb, {"n": n, "t": t})
            assert found["d"] == expected, (names, rows, n, t)
            assert expected == "conflict" or found["after"] == (expected is not None)
            compared += 1
    assert compared > 100


def test_a_boolean_output_without_a_match_is_not_no(load):
    kb = load(
        given("n"),
        decision("d", table("UNIQUE", ["n"], [("< 0", "false"), ("> 0", "true")])),
        decision("whole", table("UNIQUE", ["n"], [("< 0", "false"), (">= 0", "n > 5")])),
        decision("opposite", "not(d)", "d"),
    )
    assert values(kb, {"n": 0}) == {"d": None, "whole": False, "opposite": None}
    assert values(kb, {"n": -1}) == {"d": False, "whole": False, "opposite": True}
    assert values(kb, {"n": 6}) == {"d": True, "whole": True, "opposite": False}


def test_a_rule_whose_output_is_null_beats_later_rules_and_the_default(load):
    rows = [("1", "null"), ("2", ""), ("< 5", "7")]
    kb = load(given("n"), decision("d", table("FIRST", ["n"], rows, [output(default="9")])))
    assert [values(kb, {"n": n})["d"] for n in (1, 2, 3, 5)] == [None, None, 7, 9]


def test_an_output_that_reads_a_null_is_null(load):
    kb = load(
        *(given("n"), decision("partial", "if n > 1 then n else null")),
        decision("d", table("FIRST", ["n"], [("> 0", "partial * 2"), ("-", "0")]), "partial"),
        decision(
            "flag", table("UNIQUE", ["n"], [("> 0", "partial > 2")], [output(default="false")]), "partial"
        ),
    )
    assert [values(kb, {"n": n})["d"] for n in (0, 1, 2)] == [0, None, 4]
    assert [values(kb, {"n": n})["flag"] for n in (0, 1, 2, 3)] == [False, None, False, True]


def test_cells_may_read_other_inputs(load):
    rows = [("limit", "-", '"same"'), ("(limit..limit * 2]", "-", '"near"'), ("-", "flu", '"flu"')]
    kb = load(
        *(
            item("names", "string", many=True),
            given("flu", "names"),
            given("n"),
            given("limit"),
            given("t", "string"),
        ),
        decision("d", table("RULE ORDER", ["n", "t"], rows)),
    )
    assert values(kb, {"n": 4, "limit": 4, "t": "a", "flu": ["a", "b"]}) == {"d": ("same", "flu")}
    assert values(kb, {"n": 8, "limit": 4, "t": "c", "flu": ["a", "b"]}) == {"d": ("near",)}


def test_a_missing_input_holds_up_only_what_it_could_change(load):
    rows = [("< 5", "-", '"free"'), ("-", "true", '"half"'), ("-", "-", '"full"')]
    kb = load(
        given("age"), given("student", "boolean"), decision("d", table("FIRST", ["age", "student"], rows))
    )
    assert values(kb, {"age": 3}) == {"d": "free"}
    assert kb.run({"age": 30})["d"].missing == ["student"]
    assert "row 2 of d" in str(kb.run({"age": 30, "student": True}).how("d"))


def test_a_value_that_a_column_does_not_list_gives_no_value(load):
    kb = load(
        given("n"), decision("d", table("COLLECT/SUM", [("n", "[18..120]")], [("-", "1"), ("> 50", "2")]))
    )
    assert [values(kb, {"n": n})["d"] for n in (17, 18, 60)] == [None, 1, 3]


def test_lists_of_rows_are_read_by_their_outputs(load):
    rows = [("> 0", '"a"', "1"), ("> 1", '"b"', "2")]
    kb = load(
        *(given("n"), decision("d", table("COLLECT", ["n"], rows, [output("code"), output("fee")]))),
        decision("total", 'if list contains(d.code, "b") then sum(d.fee) else -1', "d"),
    )
    assert values(kb, {"n": 2}) == {"d_code": ("a", "b"), "d_fee": (1, 2), "total": 3}
    assert values(kb, {"n": 0}) == {"d_code": None, "d_fee": None, "total": -1}


def test_a_long_list_keeps_its_order(load):
    kb = load(
        given("n"), decision("d", table("RULE ORDER", ["n"], [(f"> {i}", str(-i)) for i in range(400)]))
    )
    assert values(kb, {"n": 1000}) == {"d": tuple(range(0, -400, -1))}


def test_all_bad_cells_come_in_one_run(load):
    rows = [("<", "1"), ("1", "2"), ('"a"', "sort(n)")]
    with pytest.raises(educe.LoadError) as caught:
        load(given("n"), decision("d", table("FIRST", ["n"], rows)), decision("after", "d + 1", "d"))
    places = [(error.message.partition(":")[0], error.span.text) for error in caught.value.errors]
    assert places == [
        ("decision `d`, rule 1", "&lt;"),
        ("decision `d`, rule 3", '"a"'),
        ("decision `d`, rule 3", "sort(n)"),
    ]
