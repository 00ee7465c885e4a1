"""Plots, judged by their numbers, and by the text in what is drawn."""

import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import educe
from educe import pictures

CASES = Path(__file__).parents[1] / "cases"
MEAL = {"service": 3, "food": 8}


@pytest.fixture(scope="module")
def fuzzy():
    return educe.load(CASES / "fuzzy.kb")


def curves(plot):
    return {curve.label: curve for curve in plot.chart.curves}


def at(curve, x):
    return np.interp(x, curve.xs, curve.ys)


def test_sets_come_with_the_hedges_that_rules_use(fuzzy):
    drawn = curves(pictures.plot(fuzzy, "height"))
    assert list(drawn) == ["short", "average", "tall", "very tall"]
    assert [at(drawn[name], 184) for name in drawn] == pytest.approx([0, 0.1, 0.4, 0.16], abs=1e-3)


def test_a_test_names_the_hedges_and_an_answer_is_marked(fuzzy):
    plot = pictures.plot(fuzzy, "height is not extremely tall", case="height = 184")
    assert "not extremely tall (0.936)" in curves(plot)  # 1 - 0.4³
    assert [mark.x for mark in plot.chart.marks] == [184]


def test_an_upright_edge_stays_upright():
    kb = educe.parse(
        'ask x: number "?". fuzzy x 0..10: box = trapezoid(2.001, 2.001, 7, 7). if x is box then y.'
    )
    box = curves(pictures.plot(kb, "x"))["box"]
    assert [at(box, x) for x in (2.0009, 2.0011, 6.9999, 7.0001)] == [0, 1, 1, 0]


def test_the_mark_of_an_output_is_the_centroid_of_the_area_drawn(fuzzy):
    plot = pictures.plot(fuzzy, "tip", case=MEAL)
    area, xs = curves(plot)["joined"], np.linspace(0, 30, 30_001)
    assert [at(area, x) for x in (5, 15, 25)] == pytest.approx([0.4, 0.6, 0.5])
    # Clipped triangles of area 5h(2 - h): (3.2 × 5 + 4.2 × 15 + 3.75 × 25) / 11.15.
    assert plot.chart.marks[0].x == pytest.approx(15.4933, abs=1e-4)
    assert np.average(xs, weights=at(area, xs)) == pytest.approx(15.4933, abs=1e-3)


def test_a_sugeno_output_shows_each_number_at_its_weight(fuzzy):
    plot = pictures.plot(fuzzy, "quick_tip", case=MEAL)
    assert {curve.xs[0]: curve.ys[0] for curve in plot.chart.curves} == pytest.approx({5: 0.4, 18: 0.5})


def test_an_output_without_a_number_says_why(fuzzy):
    plot = pictures.plot(fuzzy, "weight", case="height = 150")
    assert (plot.chart.title, plot.chart.marks) == ("weight is unknown: no rule fires", [])
    with pytest.raises(educe.Error, match="answer food"):
        pictures.plot(fuzzy, "tip", case="service = 3")


def test_a_surface_agrees_with_single_runs(fuzzy):
    surface = pictures.plot(fuzzy, "tip", kind="surface").chart
    assert surface.zs[surface.ys.index(8)][surface.xs.index(3)] == pytest.approx(15.4933, abs=1e-4)
    for row, column in [(0, 0), (40, 0), (0, 40), (7, 33), (29, 11)]:
        case = {"service": surface.xs[column], "food": surface.ys[row]}
        assert surface.zs[row][column] == pytest.approx(float(fuzzy.run(case)["tip"].value))


def test_an_unknown_is_a_gap_and_not_zero(fuzzy):
    [curve] = pictures.plot(fuzzy, "weight", over="height=170..190").chart.curves
    heights = dict(zip(curve.xs, curve.ys, strict=True))
    assert (heights[175], heights[184]) == (None, pytest.approx(90))


AGES = """ask age: number "?". ask pay: number "?".
fuzzy age 0..100: young = falling(20, 40); old = rising(50, 70). fuzzy pay 0..10: high = rising(0, 10)."""


@pytest.mark.parametrize("over", [(), "age"])
@pytest.mark.parametrize(
    ("test", "degrees"),
    [
        ("age is young or age is old", [1, 0.1, 0, 0.75]),
        ("age is not young and age is not very old", [0, 0.9, 1, 0.4375]),
        ("not (age is young or age is old)", [0, 0.9, 1, 0.25]),
    ],
)
def test_fuzzy_tests_are_joined_as_sets(test, degrees, over):
    joined = pictures.plot(educe.parse(AGES), test, over=over).chart.curves[-1]
    assert [at(joined, x) for x in (10, 38, 45, 65)] == pytest.approx(degrees, abs=1e-3)


def test_a_union_over_two_inputs_is_the_greater_degree():
    surface = pictures.plot(educe.parse(AGES), "age is old or pay is high").chart
    assert (surface.z_label, surface.zs[0][0]) == ("degree", 0)
    assert surface.zs[surface.ys.index(1)][surface.xs.index(45)] == pytest.approx(0.1)
    assert surface.zs[surface.ys.index(1)][surface.xs.index(60)] == pytest.approx(0.5)


def test_a_plot_leaves_a_gap_where_a_number_is_outside_the_range_of_its_sets():
    kb = educe.parse("""
        ask n: integer 0..8 "?". twice = 2 * n.
        fuzzy twice 4..12: large = rising(0, 12). fuzzy risk 0..10: middling = triangle(0, 5, 10).
        if twice is large then risk is middling.""")
    [curve] = pictures.plot(kb, "risk", over="n").chart.curves
    assert curve.ys == [None, None, 5, 5, 5, 5, 5, None, None]


def test_a_sweep_leaves_the_session_alone_and_keeps_to_whole_numbers():
    session = educe.parse('ask n: integer 1..4 "?". ask k: number "?". y = n * k.').session()
    session.give({"n": 1, "k": 2})
    [curve] = pictures.plot(session, "y", over="n").chart.curves
    assert (curve.xs, curve.ys, session.result()["y"].value) == ([1, 2, 3, 4], [2, 4, 6, 8], 2)


def test_the_only_formula_is_drawn_over_its_only_input():
    [curve] = pictures.plot(educe.parse('ask n: integer 1..3 "?". square = n * n.')).chart.curves
    assert (curve.xs, curve.ys) == ([1, 2, 3], [1, 4, 9])


def test_distributions_beliefs_and_certainties():
    bayes = educe.parse("prob(cavity) = 0.2. prob(ache | cavity) = 0.6. prob(ache | not cavity) = 0.1.")
    assert pictures.plot(bayes, "cavity", case="ache").chart.measures == {
        "distribution": pytest.approx({"yes": 0.6, "no": 0.4})
    }
    evidence = pictures.plot(
        educe.load(CASES / "evidence.kb"), "disease", case="fever; sneezing; not hay_season"
    )
    assert evidence.chart.measures["belief"]["cold"] == pytest.approx(0.42)
    assert evidence.chart.measures["plausibility"]["flu"] == pytest.approx(0.3)
    rules = educe.parse('ask a "?". if a then x is p cf 0.6; x is not q cf 0.3.')
    assert pictures.plot(rules, "x", case="a").chart.measures == {"cf": pytest.approx({"p": 0.6, "q": -0.3})}


def test_a_training_curve_is_the_history_in_the_model_file(cli, tmp_path):
    (tmp_path / "d.csv").write_text(
        "x,y\n" + "".join(f"{x},{'low' if x < 20 else 'high'}\n" for x in range(40))
    )
    assert cli("learn", "neural", tmp_path / "d.csv", "--target", "y", "-o", tmp_path / "m.kb").exit_code == 0
    history = json.loads((tmp_path / "m.json").read_text())["history"]
    drawn = json.loads(cli("plot", tmp_path / "m.kb", "--json").stdout)
    assert (drawn["kind"], drawn["curves"][0]["ys"]) == ("training", history["loss"])
    assert drawn["marks"][0]["x"] == history["best"]


def test_bars_in_the_terminal_are_as_long_as_their_numbers():
    kb = educe.parse("prob(rain) = 0.2.")
    _, yes, no = pictures.plot(kb, "rain").text(80).split("\n")
    assert (yes.count("█"), no.count("█")) == (10, 40)


@pytest.mark.parametrize("width", [40, 61, 100])
@pytest.mark.parametrize("name", ["height", "tip", "quick_tip"])
def test_a_drawing_fits_the_terminal(fuzzy, name, width):
    assert max(map(len, pictures.plot(fuzzy, name, case=MEAL).text(width).split("\n"))) == width


def test_a_set_in_the_terminal_is_full_where_its_degree_is_one():
    kb = educe.parse('ask x: number "?". fuzzy x 0..10: up = rising(5, 5.01). if x is up then y.')
    top = pictures.plot(kb, "x is up", kind="sets").text(44).split("\n")[1]
    assert set(top.split("│")[1].lstrip()[-8:]) == {"█"}
    assert top.split("│")[1].startswith(" " * 5)


def test_text_stays_text():
    pytest.importorskip("matplotlib")
    names = ["<script>", "$5 to $\\frac", "_hidden", "年龄"]
    sets = "; ".join(f"'{name}' = triangle({i}, {i + 1}, {i + 2})" for i, name in enumerate(names))
    plot = pictures.plot(educe.parse(f'ask x: number unit "\\u001b[2J" "?". fuzzy x 0..5: {sets}.'), "x")
    assert set(names) <= set(ElementTree.fromstring(plot.svg()).itertext())
    assert "\x1b" not in plot.text()


@pytest.mark.parametrize(
    ("arguments", "name", "start"),
    [
        (["tip", "--given", "service = 3; food = 8"], "p.png", b"\x89PNG"),
        (["tip", "--over", "service", "--over", "food"], "p.svg", b"<?xml"),
        (["fits_team", "--given", "height = 190"], "p.pdf", b"%PDF"),
        (["quick_tip", "--given", "service = 3; food = 8"], "p.svg", b"<?xml"),
        (["height"], "p.txt", b"The fuzzy sets of height"),
    ],
)
def test_files(cli, tmp_path, arguments, name, start):
    pytest.importorskip("matplotlib")
    assert cli("plot", CASES / "fuzzy.kb", *arguments, "-o", tmp_path / name).exit_code == 0
    assert (tmp_path / name).read_bytes().startswith(start)


def test_without_matplotlib_the_terminal_still_draws(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    done = cli("plot", "car", "battery_age", "-o", tmp_path / "p.svg")
    assert (done.exit_code, list(tmp_path.iterdir())) == (1, [])
    assert '".[plot]"' in done.stderr
    assert "very old" in cli("plot", "car", "battery_age").stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "name one of height, service"),
        (["hieght"], "did you mean `height`"),
        (["tip", "--over", "height"], "does not rest on `height`"),
        (["tip", "--over", "service"], "answer the other inputs: food"),
        (["tip", "--over", "service=9..1"], "no range"),
        (["tip", "--over", "service=0..99"], "0 to 10"),
        (["tip", "--over", "food", "--over", "food"], "two different"),
        (["height", "--kind", "output"], "no fuzzy output"),
        (["tip", "--kind", "training"], "no record of its training"),
        (["fits_team"], "answer height"),
    ],
)
def test_what_cannot_be_drawn_is_explained(cli, arguments, words):
    done = cli("plot", CASES / "fuzzy.kb", *arguments)
    assert done.exit_code == 2
    assert words in done.stderr


def test_the_repl_draws_the_session(cli, tmp_path):
    lines = [
        "3",
        "8",
        "plot tip",
        "plot service is very good",
        "plot tip over food",
        f"graph how tip to {tmp_path}/h.dot",
    ]
    typed = "\n".join([*lines, f"report {tmp_path}/r.html", ""])
    done = cli("consult", CASES / "fuzzy.kb", "--goal", "tip", input=typed)
    assert "error" not in done.stderr
    assert all(words in done.stdout for words in ("▲ centroid 15.49", "very good (0.36)", "tip over food"))
    assert "centroid" in (tmp_path / "h.dot").read_text()
    assert "15.49" in (tmp_path / "r.html").read_text()
