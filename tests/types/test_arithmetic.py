"""Arithmetic is exact, up to a stated size."""

import decimal
import json
import math
import operator
import random
from decimal import Decimal
from fractions import Fraction

import pytest

import educe

SESSION = educe.parse("").session()
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


def random_expression(rng, depth):
    """Its text, and its value by `fractions`."""
    if not depth:
        text = rng.choice([f"{rng.randint(1, 400)}", f"{rng.randint(0, 2000)}.{rng.randint(1, 99):02}"])
        return text, Fraction(text)
    (left, a), (right, b) = random_expression(rng, depth - 1), random_expression(rng, rng.randrange(depth))
    sign = rng.choice([*OPERATORS, "^", "mod"])
    if sign == "^" or not b:
        exponent = rng.randint(-2 * bool(a), 3)
        return f"({left}) ^ {exponent}", a**exponent
    if sign == "mod":
        return f"mod({left}, {right})", a % b
    return f"({left}) {sign} ({right})", OPERATORS[sign](a, b)


@pytest.mark.parametrize("seed", range(4))
def test_random_expressions_agree_with_fractions(seed):
    rng = random.Random(seed)
    for _ in range(40):
        text, exact = random_expression(rng, 3)
        assert SESSION.query(f"({text}) * {exact.denominator}").value == exact.numerator, text
        assert SESSION.query(f"floor({text})").value == math.floor(exact), text
        cents = math.floor(abs(exact) * 100 + Fraction(1, 2)) * (-1 if exact < 0 else 1)
        assert SESSION.query(f"round({text}, 2) * 100").value == cents, text


@pytest.mark.parametrize(
    "text, value",
    [
        ("floor(400 / 12 * 3)", 100),
        ("1 / 8", Decimal("0.125")),
        ("2 / 3", Decimal("0.6666666666666666666666666667")),
        ("(1 / 3) ^ 200 * 3 ^ 200", 1),
        ("3 ^ -2 * 9", 1),
        ("avg(?x for ?x in [1, 1, 2]) * 3", 4),
        ("sum(1 / ?x for ?x in [2, 3, 6])", 1),
        ("round(-5 / 2)", -3),
        ("round(1250, -2)", 1300),
        ("987654321987654321987654321.5 * 1.01", Decimal("997530865207530865207530864.715")),
    ],
)
def test_python_gets_a_whole_number_or_a_decimal(text, value):
    got = SESSION.query(text).value
    assert (got, type(got)) == (value, type(value))


def test_a_loop_cannot_blow_a_fraction_up():
    kb = educe.parse("""
        relation newton(step, x). newton(0, 1).
        when newton(step: ?n, x: ?x) as ?f and ?n < 200 do change ?f(step: ?n + 1, x: (?x + 2 / ?x) / 2).
    """)
    session = kb.session()
    session.run()
    assert float(session.facts("newton")[0][1]) == pytest.approx(math.sqrt(2), abs=1e-15)


def test_a_sum_of_many_fractions_does_not_depend_on_their_order():
    kb = educe.parse("relation n(x). harmonic = sum(1 / ?x for n(?x)).")
    rows = [(n,) for n in range(1, 5001)]
    forward, backward = (kb.run({"n": each})["harmonic"].value for each in (rows, rows[::-1]))
    assert forward == backward
    assert float(forward) == pytest.approx(math.fsum(1 / n for (n,) in rows), abs=1e-14)


def test_json_keeps_every_digit(cli, tmp_path):
    (tmp_path / "t.kb").write_text('ask base: number "Base?". tax = base * 0.16.')
    done = cli("run", tmp_path / "t.kb", "--given", "base = 987654321987654321", "--json")
    value = json.loads(done.stdout, parse_float=Decimal)["goals"]["tax"]["values"][0]["value"]
    assert value == Decimal("158024691518024691.36")


def test_the_hosts_decimal_context_changes_nothing():
    with decimal.localcontext(prec=2, traps=[decimal.FloatOperation, decimal.Inexact]):
        kb = educe.parse("""
            ask t: number 0.5.. "?". fuzzy t 0..9: hot = rising(1.5, 3.5).
            x = abs(-t) * 1.001 + t / 7 * 7. warm if t is hot. few if count(?n for ?n in [1]) < 1.5.
        """)
        result = kb.run({"t": 2.5})
        assert (result["x"].value, result["warm"].cf) == (Decimal("5.0025"), 0.5)
        assert kb.run({"t": Decimal("2.5")}).to_dict() == result.to_dict()
        assert "5.0025" in result.how("x")
