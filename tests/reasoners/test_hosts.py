"""A host may pickle a knowledge base with any reasoner in it, share it, and set its own decimal context."""

import decimal
import pickle
from pathlib import Path

import pytest

import educe
from educe.learn import learn, tune

FUZZY = """ask x: number 0..10 "?". ask z: number 0..10 "?". ask wet: yesno "?".
fuzzy x 0..10: low = falling(1.5, 8); high = sigmoid(6, 1.25). fuzzy z 0..10: mid = bell(5, 2.5, 2).
fuzzy y 0.5..20.5 {}: {}. goal y.
if x is very low and z is indeed mid or wet then y is a cf 0.75.
if at least 2 of (x is high, z is not mid, z is more or less mid) then y is b.
default y = 1.5."""
SETS = "a = falling(2.5, 12); b = s_curve(8, 19.25)"
INPUTS = {"x": 4.25, "z": 6.5, "wet": False}
MODELS = {
    "mamdani": (FUZZY.format("", SETS), INPUTS),
    "bounded": (FUZZY.format("using bisector, and_bounded, or_bounded, bounded_sum", SETS), INPUTS),
    "monotonic": (FUZZY.format("using monotonic, and_product, or_probabilistic", SETS), INPUTS),
    "sugeno": (FUZZY.format("", "a = 2.125; b = x / 3 + 0.1"), INPUTS),
    "hedge": ("hedge rather = ?d ^ 1.5. " + FUZZY.format("", SETS).replace("very", "rather"), INPUTS),
    "bayes": (
        """ask wet: yesno "?". ask cold: yesno "?". goal rain, y. y = prob(rain | not cold).
        prob(rain) = 1 / 3. prob(wet | rain) = 0.925. prob(wet | not rain) = 0.125.
        prob(cold | rain) = 0.6. prob(cold | not rain) = 0.25.""",
        {"wet": True},
    ),
    "evidence": (
        """ask wet: yesno "?". ask cold: yesno "?". attribute sky: one of rain, snow, sun. goal sky, y.
        if wet then sky in [rain, snow] mass 0.6125; sky is sun mass 0.1875.
        if cold then sky is snow mass 0.55. y = belief(sky is snow).""",
        {"wet": True, "cold": (True, 0.9)},
    ),
    "neural": (
        """ask x: number "?".
        reasoner n: neural(inputs: [x], outputs: [y], layers: [layer(tansig, [[1 / 3]], [-0.125])]).""",
        {"x": 1.75},
    ),
    "hopfield": (
        """ask a: yesno "?". ask b: yesno "?". ask c: yesno "?".
        reasoner h: hopfield(inputs: [a, b, c], output: y, patterns: [pattern(top, [1, 1, -1])]).""",
        {"a": True},
    ),
    "cases": ('reasoner c: cases(inputs: [x], output: y, k: 2) from "past.csv".', {"x": 1.75}),
    "fcl": ('include "a.fcl".', {"x": 0.375}),
    "bif": ('reasoner n: bayes from "a.bif". goal size.', {}),
}
FILES = {
    "near.csv": "x,y2\n0.1,1\n0.7,5\n",
    "past.csv": "x,y\n1.25,10.125\n2.5,20.25\n7.125,3.5\n",
    "a.bif": "variable size { type discrete [2] { 1.25, 2.125 }; } probability (size) { table 0.333, 0.667; }",
    "a.fcl": """FUNCTION_BLOCK f VAR_INPUT x : REAL; END_VAR VAR_OUTPUT y : REAL; END_VAR
        FUZZIFY x TERM on := (0.125, 0) (1.5, 1); END_FUZZIFY
        DEFUZZIFY y TERM a := GAUSS 1.25 0.5; TERM b := TRIAN 1 2.5 6.125; DEFAULT := 0.5; END_DEFUZZIFY
        RULEBLOCK r RULE 1 : IF x IS on THEN y IS b WITH 0.875; END_RULEBLOCK END_FUNCTION_BLOCK""",
}


pytestmark = pytest.mark.filterwarnings("ignore:the batch has no column")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)


def use(kb, case):
    """All that a host sees of one case."""
    result, question = kb.run(case), kb.session().next_question()
    rows = list(kb.batch([case] * 12))
    return result.to_dict(), str(result.how()), question and str(question.why()), rows


@pytest.mark.parametrize("name", MODELS)
def test_a_pickled_copy_gives_the_same_and_use_leaves_no_trace_in_it(name):
    text, case = MODELS[name]
    kb = educe.parse(text)
    fresh = pickle.dumps(kb)
    expected = [use(kb, case) for _ in range(3)]
    used = pickle.dumps(kb)
    for file in FILES:
        Path(file).unlink()
    assert [use(pickle.loads(each), case) for each in (fresh, used, used)] == expected
    assert len(used) < len(fresh) + 100  # the starts of the source's lines, once a place has been cited


def test_a_fraction_reaches_every_reasoner_as_its_number():
    kb = educe.parse("""ask n: number "?". x = n / 3.
        fuzzy x 0..1: on = rising(0, 1). fuzzy y 0..9: part = x * 6. if x is on then y is part.
        reasoner net: neural(inputs: [x], outputs: [z], layers: [layer(purelin, [[9 / 7]], [1 / 7])]).
        reasoner c: cases(inputs: [x], output: y2, k: 1) from "near.csv".
        prob(rain) = 1 / 3. thrice = 3 * prob(rain).""")
    result = kb.run({"n": 2})
    assert [float(result[name].value) for name in ("y", "z", "y2", "thrice")] == pytest.approx([4, 1, 5, 1])
    assert float(next(iter(kb.batch([{"n": 2}], "z")))["z"]) == pytest.approx(1)


def hostile():
    """Two digits, and every signal raises."""
    context = decimal.Context(prec=2, rounding=decimal.ROUND_UP, Emin=-1, Emax=1, capitals=0)
    context.traps = dict.fromkeys(context.traps, True)
    return decimal.localcontext(context)


@pytest.mark.parametrize("name", MODELS)
def test_the_decimal_context_of_the_host_changes_nothing(name):
    text, case = MODELS[name]
    with hostile():
        found = use(educe.parse(text), case)
    assert found == use(educe.parse(text), case)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("prob(rain) = 12.125.", "write `0.12125`"),
        ("attribute s: one of a, b. if yes then s is a mass 0.6255; s is b mass 0.3755.", "sum to 1.001"),
    ],
)
def test_nor_does_it_change_a_refusal(text, words):
    with hostile(), pytest.raises(educe.Error) as refusal:
        educe.parse(text)
    assert words in str(refusal.value)


@pytest.mark.parametrize("method", ["tree", "linear", "cases"])
def test_nor_does_it_change_what_is_learned(method):
    with hostile():
        text = learn(method, "past.csv", "y").text()
    assert text == learn(method, "past.csv", "y").text()


def test_nor_does_it_change_what_is_tuned():
    pytest.importorskip("scipy")
    cases = [INPUTS | {"x": x, "y": decimal.Decimal(y)} for x, y in ((1, "3.125"), (9, "17.375"))]
    with hostile():
        text = tune(educe.parse(MODELS["sugeno"][0]), cases, generations=2, population=5).text
    assert text == tune(educe.parse(MODELS["sugeno"][0]), cases, generations=2, population=5).text
