"""The genetic algorithm, against hand calculations and against trying every choice."""

import json
import random
import re
from datetime import date
from decimal import Decimal
from itertools import product

import pytest

import educe
from educe.optimize import optimize

PARABOLA = 'ask x: integer 0..15 "x?". f = 15 * x - x ^ 2.'
START = ["1100", "0100", "0001", "1110", "0111", "1001"]


@pytest.mark.parametrize("selection", ["tournament", "roulette", "rank"])
@pytest.mark.parametrize("crossover", ["one-point", "two-point", "uniform"])
def test_breeding_alone_beats_its_first_generation(selection, crossover):
    names = [f"b{n}" for n in range(16)]
    kb = educe.parse(" ".join(f'ask {name} "?". if {name} then ones += 1.' for name in names))
    best = optimize(
        kb,
        maximize="ones ^ 3",
        selection=selection,
        crossover=crossover,
        polish=False,
        population=12,
        generations=30,
    )
    tops = [generation["best"] for generation in best.history]
    assert tops == sorted(tops) and tops[0] < 14**3 <= tops[-1]


def test_the_parabola():
    kb = educe.parse(PARABOLA)
    best = optimize(kb, maximize="f")
    assert best.value == 56 == kb.run(best.inputs)["f"].value
    assert optimize(kb, minimize="f").value == 0
    assert optimize(educe.parse(PARABOLA.replace("integer", "number")), maximize="f").value == Decimal(
        "56.25"
    )


@pytest.mark.parametrize(
    ("selection", "shares"),
    [
        ("roulette", [n / 218 for n in (36, 44, 14, 14, 56, 54)]),
        ("rank", [n / 21 for n in (3, 4, 1.5, 1.5, 6, 5)]),
        ("tournament", [n / 36 for n in (5, 7, 2, 2, 11, 9)]),
    ],
)
def test_the_chance_of_being_picked(selection, shares):
    best = optimize(educe.parse(PARABOLA), maximize="f", start=START, generations=0, selection=selection)
    assert re.findall(r"[\d.]+%", "\n".join(best.trace())) == [f"{share:.1%}" for share in shares]


def test_each_mating_of_the_trace_can_be_redone():
    best = optimize(
        educe.parse(PARABOLA), maximize="f", start=START, generations=9, elite=0, crossover_rate=1
    )
    matings = re.findall(r"(\d+) × (\d+), swapping bits? (\d).* → (\d+), (\d+)", "\n".join(best.trace()))
    assert len(matings) == 27
    for one, other, first, *children in matings:
        cut = int(first) - 1
        assert children == [one[:cut] + other[cut:], other[:cut] + one[cut:]]


@pytest.mark.parametrize("seed", range(5))
def test_a_knapsack_is_packed_to_within_a_tenth_of_the_best(seed):
    chance = random.Random(seed)
    items = [(chance.randint(1, 20), chance.randint(1, 20)) for _ in range(13)]
    rules = [f"if packed is i{n} then weight += {w}; worth += {v}." for n, (w, v) in enumerate(items)]
    kb = educe.parse(
        f'ask packed: any of {", ".join(f"i{n}" for n in range(13))} "?". {" ".join(rules)}'
        'require weight <= 35 else "Too heavy.".'
    )
    totals = [
        [sum(item[side] for item, bit in zip(items, bits, strict=True) if bit) for side in (0, 1)]
        for bits in product((0, 1), repeat=13)
    ]
    best = optimize(kb, maximize="worth", seed=seed)
    assert 0.9 <= best.value / max(worth for weight, worth in totals if weight <= 35) <= 1
    assert kb.run(best.inputs, goals=["worth"])["worth"].value == best.value


def test_dates_money_and_narrow_ranges():
    kb = educe.parse(
        'ask d: date 2024-01-01..2024-12-31 "?". ask p: money 1..5 unit "GBP" "?". ask e: number 0.001..0.002 "?".'
    )
    best = optimize(kb, minimize="abs(days(2024-02-29, d)) + abs(p - 2.371) + e", generations=5)
    assert best.inputs == {"d": date(2024, 2, 29), "p": Decimal("2.37"), "e": Decimal("0.001")}


def test_no_call_reaches_the_host():
    calls = []
    text = 'function tell(x). ask x: integer 0..3 "?". when x > 1 do call tell(x); set y = 2 * x.'
    assert optimize(educe.parse(text, functions={"tell": calls.append}), maximize="y").value == 6
    assert not calls


def test_an_undecided_requirement_allows_nothing():
    kb = educe.parse(PARABOLA + 'ask most: number "?". require x <= most else "No.".')
    best = optimize(kb, maximize="f", vary="x")
    assert (best.found, best.value, best.inputs) == (False, None, {}) and "undecided" in best.faults[0]
    session = kb.session()
    session.answer("most", 3)
    assert optimize(session, maximize="f").inputs == {"x": 3}


def test_the_configurator(cli, tmp_path):
    done = cli(
        "optimize",
        "computer",
        "--maximize",
        "speed",
        "--given",
        "budget = 900",
        "--json",
        "--plot",
        tmp_path / "p.txt",
    )
    assert json.loads(done.stdout)["value"] == 126
    assert "generation" in (tmp_path / "p.txt").read_text()
    done = cli(
        "optimize",
        "computer",
        "--maximize",
        "speed",
        "--given",
        "budget = 100",
        "--generations",
        "3",
        "--plot",
        "-",
    )
    assert done.exit_code == 1 and "over the budget" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("", "name one thing"),
        ("--maximize speed", "`budget` has no range with both ends"),
        ("--maximize tower", "not a number"),
        ("--maximize speed --vary price", "not an input"),
        ("--maximize speed --vary modules --start 101,000", "must be 2 bits"),
        ("--maximize speed --vary modules --elite 40", "elite"),
        ("--maximize speed --vary modules --mutation-rate 2", "from 0 to 1"),
        ("--maximize 1+1", "no input"),
    ],
)
def test_refusals(cli, arguments, said):
    done = cli("optimize", "computer", *arguments.split())
    assert done.exit_code == 2 and said in done.stderr
