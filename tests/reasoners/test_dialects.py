"""What jFuzzyLogic, fuzzylite and aGrUM make of files that leave something unsaid."""

import math
import shutil
import subprocess

import numpy as np
import pytest

import educe


def controller(terms, rules, method="COG", accumulation="MAX", activation="MIN", limits=""):
    """One input, whose degree is its value. Each rule is a term with a weight."""
    lines = [
        *("FUNCTION_BLOCK f", "VAR_INPUT", "x : REAL;", "END_VAR", "VAR_OUTPUT", "y : REAL;", "END_VAR"),
        *("FUZZIFY x", "RANGE := (0 .. 1);", "TERM on := (0, 0) (1, 1);", "END_FUZZIFY", "DEFUZZIFY y"),
        *(f"TERM {name} := {shape};" for name, shape in terms.items()),
        *(limits, f"METHOD : {method};", f"ACCU : {accumulation};", "END_DEFUZZIFY"),
        *("RULEBLOCK r", "AND : MIN;", f"ACT : {activation};"),
        *(f"RULE {n} : if x is on then y is {term} with {w}" for n, (term, w) in enumerate(rules, 1)),
        *("END_RULEBLOCK", "END_FUNCTION_BLOCK"),
    ]
    return "\n".join(lines)


@pytest.fixture
def load(tmp_path):
    def written(name, text, encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return educe.load(tmp_path / name)

    return written


def outputs(kb, x):
    """From one case, and from a batch."""
    return [float(kb.run({"x": x})["y"].value), float(next(iter(kb.batch([{"x": x}])))["y"])]


@pytest.mark.parametrize(
    ("shape", "low", "high"),
    [
        # The ends are those of `estimateUniverse` in jFuzzyLogic's membership functions.
        ("GAUSS 5 2", -3, 13),
        ("GAUSS2 2 1 3 2", -2, 11),
        ("GAUSS2 2 3 3 0.5", -10, 5),
        ("GBELL 2 1 5", 5 - 2 * math.sqrt(999), 5 + 2 * math.sqrt(999)),
        ("SIGM 3 5", 2, 8),
        ("SIGM -2 5", 0.5, 9.5),
        ("TRIAN 1 2 7", 1, 7),
        ("TRAPE -1 2 3 7", -1, 7),
        ("(1, 1) (7, 0)", 1, 7),
        # fuzzylite's shapes end as their counterparts do, or at their last corner.
        ("Gaussian 5 2", -3, 13),
        ("Bell 5 2 3", 5 - 2 * 999 ** (1 / 6), 5 + 2 * 999 ** (1 / 6)),
        ("SigmoidProduct 2 3 -1 6", -3, 15),
        ("SigmoidDifference 2 3 3 6", -1, 9),
        ("Ramp 7 1", 1, 7),
        ("SShape 1 7", 1, 7),
        ("PiShape 1 2 3 7", 1, 7),
    ],
)
def test_an_output_without_a_range_spans_its_terms(load, shape, low, high):
    terms = {"a": shape, "b": "TRIAN 3 3.5 4.5"}
    # Where a set is negated, every inch of the range counts.
    for rules in ([("a", 1), ("b", 1)], [("not b", 1)]):
        ranged = load("a.fcl", controller(terms, rules, limits=f"RANGE := ({low} .. {high});"))
        for x in (0.001, 0.7):
            assert outputs(load("b.fcl", controller(terms, rules)), x) == pytest.approx(outputs(ranged, x))


def test_a_weak_rule_sees_a_gaussian_cut_off_at_four_deviations(load):
    kb = load("a.fcl", controller({"a": "GAUSS 0 1", "b": "GAUSS 5 1"}, [("a", 1)]))
    xs = np.linspace(-4, 9, 200_001)
    degrees = np.minimum(np.exp(-xs * xs / 2), 1e-5)
    assert outputs(kb, 1e-5) == pytest.approx([xs @ degrees / degrees.sum()] * 2, abs=1e-3)


ACCUMULATIONS = {
    "MAX": np.maximum,
    "SUM": np.add,
    "UnboundedSum": np.add,
    "BSUM": lambda a, b: np.minimum(1, a + b),
    "NSUM": lambda a, b: (a + b) / np.maximum(1, a + b),
    "PROBOR": lambda a, b: a + b - a * b,
    "ASUM": lambda a, b: a + b - a * b,
}
"""As the tools apply them: rule after rule, at each point of the output."""
RULES = [("a", 1), ("b", 0.5), ("a", 0.8), ("c", 0.9)]
XS = np.linspace(0, 10, 100_001)
CURVES = {
    "a": ("Triangle 0 3 7", np.interp(XS, [0, 3, 7], [0, 1, 0])),
    "b": ("Gaussian 8 1", np.exp(-((XS - 8) ** 2) / 2)),
    "c": ("Trapezoid 2 4 5 9", np.interp(XS, [2, 4, 5, 9], [0, 1, 1, 0])),
}


@pytest.mark.parametrize("accumulation", ACCUMULATIONS)
@pytest.mark.parametrize("x", [0.2, 1])
def test_singletons_accumulate_point_by_point(load, accumulation, x):
    places, heights = {"a": 0, "b": 9, "c": 9}, {0: 0, 9: 0}
    for term, weight in RULES:
        heights[places[term]] = ACCUMULATIONS[accumulation](heights[places[term]], x * weight)
    kb = load("a.fcl", controller(places, RULES, "COGS", accumulation))
    assert outputs(kb, x) == pytest.approx([9 * heights[9] / sum(heights.values())] * 2)


@pytest.mark.parametrize("accumulation", ACCUMULATIONS)
@pytest.mark.parametrize("activation", ["MIN", "PROD"])
@pytest.mark.parametrize("method", ["COG", "COA"])
def test_curves_accumulate_point_by_point(load, accumulation, activation, method):
    terms = {name: shape for name, (shape, _) in CURVES.items()}
    kb = load("a.fcl", controller(terms, RULES, method, accumulation, activation, "RANGE := (0 .. 10);"))
    total, imply = np.zeros_like(XS), np.minimum if activation == "MIN" else np.multiply
    for term, weight in RULES:
        total = ACCUMULATIONS[accumulation](total, imply(CURVES[term][1], 0.9 * weight))
    expected = (
        XS @ total / total.sum() if method == "COG" else XS[total.cumsum().searchsorted(total.sum() / 2)]
    )
    assert outputs(kb, 0.9) == pytest.approx([expected] * 2, abs=1e-3)


def test_cogs_over_ramps_is_tsukamoto(load):
    terms = {"a": "Ramp 0 4", "b": "Ramp 10 6"}
    kb = load("a.fcl", controller(terms, [("a", 1), ("b", 0.5)], "COGS", limits="RANGE := (0 .. 10);"))
    assert outputs(kb, 0.5) == pytest.approx([(0.5 * 2 + 0.25 * 9) / 0.75] * 2)


@pytest.mark.skipif(not shutil.which("fuzzylite"), reason="needs Debian's fuzzylite")
@pytest.mark.parametrize(
    ("method", "accumulation"),
    [*(("COG", word) for word in ("MAX", "BSUM", "NSUM", "ASUM", "UnboundedSum")), ("COGS", "MAX")],
)
def test_fuzzylite_agrees_on_each_accumulation(load, tmp_path, method, accumulation):
    terms = {name: shape for name, (shape, _) in CURVES.items()}
    if method == "COGS":
        terms = {"a": "Ramp 1 4", "b": "Sigmoid 5 -2", "c": "Ramp 9 6"}
    kb = load("a.fcl", controller(terms, RULES, method, accumulation, limits="RANGE := (0 .. 10);"))
    (tmp_path / "in.fld").write_text("0.9\n")
    command = ["fuzzylite", "-i", "a.fcl", "-of", "fld", "-d", "in.fld"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert outputs(kb, 0.9) == pytest.approx([float(said.split()[-1])] * 2, abs=0.01)


FCL = controller({"a": 0, "b": 9}, [("a", 1), ("b", 0.5)], "COGS")
FIS = "\n".join(
    """[System] Name='demo' Type='sugeno' NumInputs=1 NumOutputs=1 NumRules=2
    AndMethod='min' OrMethod='max' DefuzzMethod='wtaver'
    [Input1] Name='x' Range=[0,1] NumMFs=1 MF1='on':'linsmf',[0,1]
    [Output1] Name='y' Range=[0,9] NumMFs=2 MF1='a':'constant',[0] MF2='b':'constant',[9]
    [Rules] 1,1(1):1 1,2(0.5):1""".split()
)
BIF = """network n { }
variable tap { type discrete [ 2 ] { open, shut }; }
probability ( tap ) { table 0.3, 0.7; }
"""


@pytest.mark.parametrize(
    ("encoding", "words"), [("latin-1", "máxima ñ"), ("cp1251", "шум"), ("shift_jis", "表示")]
)
def test_comments_may_be_in_any_encoding(load, encoding, words):
    fcl = f"// {words}\n(* {words} *)" + FCL.replace("END_VAR", f"/* {words} */ END_VAR // {words}")
    fis = f"% {words}\n" + FIS.replace("Name='x'", f"Name='x' # it's {words}").replace("demo", words)
    for kb in (load("a.fcl", fcl, encoding), load("a.fis", fis, encoding)):
        assert outputs(kb, 1) == [3, 3]
        str(kb.run({"x": 1}).how()).encode()
    bif = f"// {words}\n" + BIF.replace("shut", f"shut// {words}\n").replace(
        "n {", f"n {{ property by {words} ;"
    )
    assert load("a.bif", bif, encoding).run({})["tap"].distribution == {"open": 0.3, "shut": 0.7}


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("a.fcl", FCL.replace("TERM on", "TERM máx"), 10),
        ("a.fis", FIS.replace("'on'", "'máx'"), 14),
        ("a.bif", BIF.replace("open", "máx"), 2),
        ("a.bif", BIF.replace("tap", "máx"), 2),
    ],
    ids=["fcl", "fis", "state", "variable"],
)
def test_a_name_in_another_encoding_is_refused_at_its_place(load, name, text, line):
    with pytest.raises(educe.Error, match="not UTF-8") as refusal:
        load(name, "\n" + text, "latin-1")
    assert (refusal.value.line, "as UTF-8" in refusal.value.help) == (line + 1, True)


def test_a_network_file_may_name_its_encoding(load, tmp_path):
    (tmp_path / "a.bif").write_text(BIF.replace("open", "máx"), "latin-1")
    kb = load("a.kb", 'reasoner n: bayes from "a.bif" encoding "windows-1252". goal tap.')
    assert kb.run({})["tap"].distribution == {"máx": 0.3, "shut": 0.7}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("open, shut", 'open, // "open"\n shut// "shut"\n'),  # as in aGrUM's Water.bif
        ("shut", "shut// the usual state\n"),
        ("shut", "shut// a, b; }\n"),
        ("shut", "shut/* a, b; } */"),
        ("open", "open// first\n"),
        ("variable tap", "variable tap// the only one\n"),
        ("( tap )", "( tap// no parents\n)"),
        ("table", "table// 0.5, 0.5;\n"),
        ("discrete", "discrete// finite\n"),
        ("{ type", "{ property see example.org//tap; type"),
        ("{ type", "{ // property a;\n property see\n http://example.org; type"),
    ],
)
def test_two_slashes_start_a_comment_wherever_they_stand(load, old, new):
    kb = load("a.bif", BIF.replace(old, new))
    assert kb.run({})["tap"].distribution == {"open": 0.3, "shut": 0.7}
