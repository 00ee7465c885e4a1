"""Long `else if` chains and many rules of one shape, which run through an index, agree with a plain scan."""

import operator
import random
from datetime import date, datetime

import pytest

import educe

SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "!=": operator.ne}
INPUTS = 'ask n: number "?". ask k: one of a, b, c "?". ask y "?". ask t: time "?". goal out.\n'


def random_test(rng):
    """Its text, the input that it reads, and its truth for a value."""
    low, sign, choice, day = rng.randrange(20), rng.choice([*SIGNS]), rng.choice("abc"), rng.randint(1, 5)
    return rng.choice(
        [
            (f"n {sign} {low}", "n", lambda n: SIGNS[sign](n, low)),
            (f"{low} {sign} n * 2", "n", lambda n: SIGNS[sign](low, n * 2)),
            (f"n in {low}..{low + 2}", "n", lambda n: low <= n <= low + 2),
            (f"n = {low}", "n", lambda n: n == low),
            (f"(n < {low} or n > {low + 9})", "n", lambda n: n < low or n > low + 9),
            (f"n * n > n + {low}", "n", lambda n: n * n > n + low),
            (f"k is {choice}", "k", lambda k: k == choice),
            (f"k not in [a, {choice}]", "k", lambda k: k not in ("a", choice)),
            ("y", "y", lambda y: y),
            ("not y", "y", lambda y: not y),
            (f"t {sign} 2027-01-0{day}", "t", lambda t: SIGNS[sign](t.date(), date(2027, 1, day))),
        ]
    )


def random_case(rng):
    values = {
        "n": rng.randrange(42) / 2,
        "k": rng.choice("abc"),
        "y": rng.random() < 0.5,
        "t": datetime(2027, 1, rng.randint(1, 5), rng.choice([0, 13])),
    }
    return {name: (value, rng.choice([1, 1, 1, 0.7])) for name, value in values.items() if rng.random() < 0.9}


def strength(row, case):
    signed = [
        0 if name not in case else case[name][1] * (1 if holds(case[name][0]) else -1)
        for _, name, holds in row
    ]
    return min(signed)


def rows_of(rng, count):
    rows = [[random_test(rng) for _ in range(rng.randint(3, 5))] for _ in range(count)]
    return rows, [" and ".join(text for text, _, _ in row) for row in rows]


@pytest.mark.parametrize("count", [8, 40, 90])
@pytest.mark.parametrize("seed", range(3))
def test_a_chain_takes_its_first_branch_that_holds(seed, count):
    rng = random.Random(seed)
    rows, texts = rows_of(rng, count)
    kb = educe.parse(
        INPUTS + " else ".join(f"if {text} then out = {i}" for i, text in enumerate(texts)) + "."
    )
    for _ in range(40):
        case, passed, strengths = random_case(rng), 1, []
        for row in rows:
            strengths.append(min(passed, strength(row, case)))
            passed = min(passed, -strength(row, case))
        best = max(strengths)
        expected = (
            ("concluded", strengths.index(best), best) if best > 0 else ("none" if best else "unknown",)
        )
        outcome = kb.run(case, chain=rng.choice(["forward", "backward"]))["out"]
        assert (outcome.status, outcome.value, outcome.cf)[: len(expected)] == expected
        session = kb.session()
        while question := session.next_question():
            session.answer(question, case.get(question.name))
        asked = session.result()["out"]
        assert (asked.status, asked.value, asked.cf) == (outcome.status, outcome.value, outcome.cf)


@pytest.mark.parametrize("seed", range(3))
def test_many_rules_each_count(seed):
    rng = random.Random(seed)
    rows, texts = rows_of(rng, 150)
    rules = "".join(f"if {text} then out is {i}.\n" for i, text in enumerate(texts))
    kb = educe.parse(f"{INPUTS}attribute out: any number.\n{rules}")
    for _ in range(40):
        case = random_case(rng)
        expected = {i: cf for i, row in enumerate(rows) if (cf := strength(row, case)) > 0}
        assert dict(kb.run(case)["out"].values) == expected


def test_a_long_chain_asks_no_further_than_the_branch_that_holds():
    inputs = "".join(f'ask q{i} "?".' for i in range(50))
    session = educe.parse(
        inputs + " else ".join(f"if q{i} then out = {i}" for i in range(50)) + "."
    ).session()
    asked = []
    while question := session.next_question():
        asked.append(question.name)
        session.answer(question, question.name == "q2")
    assert (asked, session.result()["out"].value) == (["q0", "q1", "q2"], 2)


@pytest.mark.parametrize("chain", ["forward", "backward"])
def test_a_long_chain_applies_to_each_match(chain):
    branches = " else ".join(f"if ?h < {limit} then size(?p) = {limit}" for limit in range(10, 500, 10))
    kb = educe.parse(f"relation height(who, cm). for height(?p, ?h): {branches} else size(?p) = 0.")
    result = kb.run({"height": [("a", 5), ("b", 184), ("c", 900), ("d", None)]}, chain=chain)
    assert [result[f"size({who})"].value for who in "abcd"] == [10, 190, 0, None]
