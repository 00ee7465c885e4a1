"""Each learner on a table whose answer is known."""

import random
import re
from itertools import combinations, product
from pathlib import Path

import pytest

import educe
from educe.learn import learn

ROUGH = [
    (1, 2, 3, 1, 50),
    (1, 2, 1, 2, 5),
    (2, 2, 3, 2, 30),
    (2, 3, 3, 2, 10),
    (3, 5, 1, 3, 4),
    (3, 5, 1, 4, 1),
]


def clean(learned):
    assert learned.kb.check() == []
    return learned.kb


def test_rough_sets_on_the_worked_table(table):
    learned = learn("rough", table("a,b,c,decision,n", ROUGH), "decision", count="n")
    found, kb = learned.details, clean(learned)
    reducts = {", ".join(each["values"]): each["reducts"] for each in found["objects"]}
    assert reducts == {
        "a = 1, b = 2, c = 3": [["a", "c"]],
        "a = 1, b = 2, c = 1": [["a", "c"], ["b", "c"]],
        "a = 2, b = 2, c = 3": [["a"]],
        "a = 2, b = 3, c = 3": [["a"], ["b"]],
        "a = 3, b = 5, c = 1": [["a"], ["b"]],
    }
    assert (found["core"], found["reducts"], found["dependency"]) == (["a", "c"], [["a", "c"]], 0.95)
    assert [(each["lower"], each["upper"]) for each in found["approximations"]] == [
        (50, 50),
        (45, 45),
        (0, 5),
        (0, 5),
    ]
    marks = [(each["decision"], each["support"], each["mark"]) for each in found["measures"]]
    assert marks == [
        (1, 50, "correct"),
        (2, 40, "deterministic"),
        (2, 5, "deterministic"),
        (3, 4, "complete"),
        (4, 1, "complete"),
    ]
    for case in ({"a": 3}, {"a": 3, "b": 5, "c": 1}):
        assert kb.run(case)["decision"].values == [(3, pytest.approx(0.8)), (4, pytest.approx(0.2))]


def test_rough_rules_that_share_rows_are_not_counted_twice(table):
    doubtful = [(*cells, decision) for cells in ((1, 1), (1, 0), (0, 1)) for decision in "xxxy"]
    kb = clean(learn("rough", table("p,q,d", [*doubtful, (0, 0, "y")])))
    assert kb.run({"p": 1, "q": 1})["d"].values == [("x", 0.75), ("y", 0.25)]


@pytest.mark.parametrize("seed", range(8))
def test_reducts_equal_those_found_by_trying_every_subset(table, seed):
    draw = random.Random(seed)
    decisions = {tuple(draw.choices("uvw", k=5)): "xy"[n % 2] for n in range(14)}

    def enough(columns):
        return all(
            any(a[c] != b[c] for c in columns)
            for a, b in combinations(decisions, 2)
            if decisions[a] != decisions[b]
        )

    subsets = [set(s) for size in range(6) for s in combinations(range(5), size) if enough(s)]
    least = [s for s in subsets if not any(other < s for other in subsets)]
    learned = learn(
        "rough", table("c0,c1,c2,c3,c4,d", [(*cells, d) for cells, d in decisions.items()]), holdout=0
    )
    assert learned.details["reducts"] == [[f"c{c}" for c in sorted(s)] for s in least]
    assert learned.details["core"] == [f"c{c}" for c in sorted(set.intersection(*least))]
    assert learned.training.accuracy == 1


def test_rough_sets_find_the_concept_in_a_large_table(table):
    draw = random.Random(0)
    rows = [draw.choices(range(3), k=12) for _ in range(4000)]
    found = learn("rough", table([*"abcdefghijkl", "y"], [(*r, (r[2] + r[7]) % 3) for r in rows])).to_dict()
    assert (found["reducts"], found["rules"], found["accuracy"]) == ([["c", "h"]], 10, 1)  # 9 and the default


def test_each_rough_rule_of_a_large_noisy_table_is_certain_and_least(table):
    numpy = pytest.importorskip("numpy")
    cells = numpy.unique(numpy.random.default_rng(0).integers(4, size=(6000, 9)), axis=0)
    decisions = numpy.random.default_rng(1).integers(2, size=len(cells))
    rows = numpy.column_stack([cells, decisions]).tolist()
    learned = learn("rough", table([*(f"c{n}" for n in range(9)), "d"], rows), holdout=0)
    rules = re.findall(r"(?s)  if (.*?)then d is (\d).*?support (\d+)", learned.text())
    assert learned.training.accuracy == 1 and len(rules) > 1500
    for condition, decision, support in rules[::10]:
        tests = [cells[:, int(c)] == int(value) for c, value in re.findall(r"c(\d) = (\d)", condition)]
        assert decisions[numpy.all(tests, axis=0)].tolist() == [int(decision)] * int(support)
        for spare in range(len(tests)):
            assert len(set(decisions[numpy.all(tests[:spare] + tests[spare + 1 :], axis=0)])) == 2


@pytest.mark.parametrize("seed", range(8))
def test_the_first_split_of_a_tree_is_the_best_of_all(table, seed):
    draw = random.Random(seed)
    rows = [
        (draw.choice([*range(9), ""]), draw.choice([*"pqrst", ""]), draw.choice("uvw")) for _ in range(45)
    ]

    def gini(sides):
        groups = [[row[2] for row, side in zip(rows, sides, strict=True) if side == s] for s in set(sides)]
        return sum(len(group) - sum(group.count(y) ** 2 for y in "uvw") / len(group) for group in groups)

    cuts = [
        [blank if x == "" else x < cut for x, _, _ in rows] for cut in range(9) for blank in (False, True)
    ]
    sets = [
        [w in some for _, w, _ in rows] for size in (1, 2, 3) for some in combinations([*"pqrst", ""], size)
    ]
    learned = learn("tree", table("x,w,y", rows), depth=1, holdout=0)
    said = [row["y"] for row in learned.kb.batch("cases.csv")]
    assert len(set(said)) == 2 and gini(said) == pytest.approx(min(map(gini, cuts + sets)))


def test_a_tree_at_its_limit_keeps_the_most_telling_splits(table, monkeypatch):
    peer = pytest.importorskip("sklearn.tree").DecisionTreeRegressor(max_leaf_nodes=12, random_state=0)
    for module in ("induction", "pruning"):
        monkeypatch.setattr(f"educe.learn.trees.{module}.MOST_LEAVES", 12)
    draw = random.Random(0)
    inputs = [(draw.randrange(999), draw.randrange(999)) for _ in range(400)]
    truth = [(a / 100) ** 3 + b / 10 + draw.random() for a, b in inputs]
    rows = [(*row, y) for row, y in zip(inputs, truth, strict=True)]
    learned = learn("tree", table("a,b,y", rows), prune=False, holdout=0)
    said = [float(row["y"]) for row in learned.kb.batch("cases.csv")]
    assert said == pytest.approx(peer.fit(inputs, truth).predict(inputs).tolist(), abs=0.01)


def test_a_perceptron_reports_weights_that_give_its_truth_table(table):
    rows = [(a, b, a & b) for a, b in product((0, 1), repeat=2)]
    report = str(learn("perceptron", table("a,b,y", rows))).replace("− ", "-").replace("+ ", "")
    bias, *weights = map(float, re.search(r"y is 1 if (\S+) (\S+) × a (\S+) × b ≥ 0", report).groups())
    assert [bias + weights[0] * a + weights[1] * b >= 0 for a, b, _ in rows] == [y for *_, y in rows]
    assert "too few" in report and "folds" not in report


def test_associations_equal_those_found_by_counting_every_set(table):
    draw = random.Random(0)
    baskets = [set(draw.sample("abcdefg", draw.randint(1, 5))) for _ in range(60)]

    def count(items):
        return sum(basket >= set(items) for basket in baskets)

    def confidence(given, then):
        return count([*given, then]) / count(given)

    expected = {
        (frozenset(given), then)
        for size in (1, 2, 3)
        for given in combinations("abcdefg", size)
        for then in set("abcdefg") - set(given)
        if count([*given, then]) >= 3 and confidence(given, then) >= 0.5
        if all(
            confidence(part, then) < confidence(given, then)
            for n in range(size)
            for part in combinations(given, n)
        )
    }
    path = table("items", [[", ".join(sorted(basket))] for basket in baskets])
    found = learn("associations", path, item="items", length=4).details["associations"]
    assert {(frozenset(rule["given"]), rule["then"]) for rule in found} == expected and len(expected) > 10


def test_a_tree_finds_numeric_splits_and_prunes_noise(table):
    draw = random.Random(0)
    rows = [(age, draw.random(), (20 <= age < 60) ^ (draw.random() < 0.1)) for age in [*range(80)] * 8]
    learned = learn("tree", table("age,noise,works", rows), holdout=0)
    assert learned.details["rules"] == 3 < learn("tree", "cases.csv", prune=False, holdout=0).details["rules"]
    assert "if 19.5 < age <= 59.5" in learned.text()
    assert clean(learned).run({})["works"].status == "unknown"


def test_a_tree_learns_exclusive_or_and_numbers(table):
    assert (
        learn("tree", table("p,q,y", [(p, q, p != q) for p, q in product("ab", repeat=2)])).training.accuracy
        == 1
    )
    kb = learn("tree", table("x,y", [(x, 1.5 if x < 10 else 1000.25) for x in range(20)])).kb
    assert [float(kb.run({"x": x})["y"].value) for x in (0, 50)] == [1.5, 1000.25]


SPORT = """sky,air,humidity,wind,water,forecast,enjoy
sunny,warm,normal,strong,warm,same,yes
sunny,warm,high,strong,warm,same,yes
rainy,cold,high,strong,warm,change,no
sunny,warm,high,strong,cool,change,yes
"""


def test_candidate_elimination_step_by_step(table):
    learned = learn("versionspace", table(SPORT))
    kb, found = clean(learned), learned.details
    assert found["trace"][2]["G"] == ["air is warm", "forecast is same", "sky is sunny"]
    assert found["S"] == ["sky is sunny and air is warm and wind is strong"]
    assert found["G"] == ["air is warm", "sky is sunny"]
    cases = [("sunny", "warm"), ("rainy", "cold"), ("sunny", "cold")]
    outcomes = [kb.run({"sky": sky, "air": air, "wind": "strong"})["enjoy"] for sky, air in cases]
    assert [(o.status, o.value) for o in outcomes] == [
        ("concluded", True),
        ("concluded", False),
        ("unknown", None),
    ]
    assert kb.run({"sky": "sunny", "air": "warm", "wind": "light"})["enjoy"].status == "unknown"


@pytest.mark.parametrize(
    ("text", "specific", "general"),
    [
        ("x,y\n3,yes\n7,yes\n1,no\n9,no\n", "x >= 3 and x <= 7", "x > 1 and x < 9"),
        ("x,y\nred,yes\nblue,yes\ngreen,no\n", "x in [red, blue]", "x in [red, blue]"),
        (
            "p,q,y\nred,red,yes\nblue,blue,yes\nred,blue,no\n",
            "p is ?x1_2 and q is ?x1_2",
            "p is ?x1_2 and q is ?x1_2",
        ),
    ],
    ids=["interval", "alternative", "variable"],
)
def test_ways_to_generalise(table, text, specific, general):
    learned = learn("versionspace", table(text), holdout=0)
    assert (learned.details["S"], learned.details["G"]) == ([specific], [general])
    kb = clean(learned)
    assert [row["y"] for row in kb.batch("cases.csv")] == [line.endswith("yes") for line in text.split()[1:]]


def test_climbing_a_hierarchy_covers_relatives_never_seen(table):
    links = "square polygon, triangle polygon, hexagon polygon, circle oval, polygon figure, oval figure"
    Path("shapes.kb").write_text("".join("isa({}, {}). ".format(*link.split()) for link in links.split(",")))
    kb = clean(
        learn("versionspace", table("shape,y\nsquare,yes\ncircle,no\ntriangle,yes\n"), hierarchy="shapes.kb")
    )
    assert [kb.run({"shape": shape})["y"].value for shape in ("hexagon", "circle", None)] == [
        True,
        False,
        None,
    ]


@pytest.mark.parametrize("seed", range(6))
def test_the_boundaries_equal_those_of_the_listed_version_space(table, seed):
    draw, domains = random.Random(seed), ["ab", "cde", "fg", "hij"]
    rows = [tuple(map(draw.choice, domains)) for _ in range(5)] + [("a", "c", "f", "h"), ("b", "d", "g", "i")]

    def covers(hypothesis, row):
        return all(wanted in (None, cell) for wanted, cell in zip(hypothesis, row, strict=True))

    concept = ("a", None, "f", None)
    space = [
        h
        for h in product(*([None, *d] for d in domains))
        if all(covers(h, r) == covers(concept, r) for r in rows)
    ]

    def spelt(hypotheses):
        return sorted(" and ".join(f"c{n} is {v}" for n, v in enumerate(h) if v) for h in hypotheses)

    found = learn(
        "versionspace", table("c0,c1,c2,c3,y", [(*r, covers(concept, r)) for r in rows]), holdout=0
    ).details
    assert found["G"] == spelt(h for h in space if not any(g != h and covers(g, h) for g in space))
    assert found["S"] == spelt(h for h in space if not any(s != h and covers(h, s) for s in space))


def test_a_collapse_names_its_row(table):
    with pytest.raises(educe.Error, match="cases.csv:4: the version space collapses"):
        learn("versionspace", table("x,y\n1,yes\n5,yes\n3,no\n"))


WEATHER = (
    [("yes", "no", "yes")] * 3 + [("no", "yes", "yes")] * 2 + [("no", "no", "no")] * 4 + [("no", "no", "yes")]
)


def test_naive_bayes_equals_the_hand_calculation(table):
    kb = clean(learn("bayes", table("rain,sprinkler,wet", WEATHER)))
    wet, dry = 7 / 12 * 4 / 8, 5 / 12 * 1 / 6
    assert kb.run({"rain": True})["wet"].distribution["yes"] == pytest.approx(wet / (wet + dry), abs=1e-5)


def test_bayes_counts_the_tables_of_a_given_structure(table):
    learned = learn(
        "bayes", table("rain,sprinkler,wet", WEATHER), structure="rain, sprinkler -> wet", smoothing=0
    )
    assert (
        "prob(rain) = 0.3." in learned.text()
        and "prob(wet | not rain, not sprinkler) = 0.2." in learned.text()
    )
    assert learned.training.accuracy == 0.9 and clean(learned)


def test_bayes_asks_for_the_number_behind_a_band(table):
    kb = clean(learn("bayes", table("age,old", [(age, age > 40) for age in range(80)])))
    assert kb.session().next_question().name == "age"
    assert kb.run({"age": 70.5})["old"].distribution["yes"] > 0.95


def test_learned_cases_cite_the_table(table):
    result = clean(learn("cases", table("x,y", [(1, "+"), (2, "+"), (8, "-"), (9, "-")]), k=1)).run({"x": 7})
    assert result["y"].value == "-" and "case cases.csv:4" in result.how("y")


def test_hopfield_stores_the_typical_row_of_each_class(table):
    rows = [
        (*bits, name)
        for bits, name in [("111000", "top")] * 2 + [("110000", "top")] + [("101010", "odd")] * 2
    ]
    learned = learn("hopfield", table("a,b,c,d,e,f,y", rows), holdout=0)
    assert "pattern(top, [1, 1, 1, 0, 0, 0])" in learned.text()
    assert clean(learned).run({"a": 1, "b": 1, "e": 0})["y"].value == "top"


BASKETS = [
    "bread milk",
    "bread nappies beer eggs",
    "milk nappies beer cola",
    "bread milk nappies beer",
    "bread milk nappies cola",
]
GOODS = ["bread", "milk", "nappies", "beer", "eggs", "cola"]


@pytest.mark.parametrize("form", ["wide", "long", "cells"])
def test_associations_in_each_form_of_table(table, form):
    baskets = [basket.split() for basket in BASKETS]
    header, rows, options, case = {
        "wide": (
            GOODS,
            [[int(good in b) for good in GOODS] for b in baskets],
            {},
            {"nappies": 1, "bread": 1, "milk": 0},
        ),
        "long": (
            "order,item",
            [(n, good) for n, b in enumerate(baskets) for good in b],
            {"basket": "order", "item": "item"},
            {"item": ["nappies", "bread"]},
        ),
        "cells": (
            "item",
            [[", ".join(b)] for b in baskets],
            {"item": "item"},
            {"item": ["nappies", "bread"]},
        ),
    }[form]
    learned = learn("associations", table(header, rows), support=0.4, **options)
    found = {(*rule["given"], rule["then"]): rule for rule in learned.details["associations"]}
    rule = found["nappies", "beer"]
    assert (rule["support"], rule["confidence"], rule["lift"]) == (0.6, 0.75, 1.25)
    assert ("bread", "milk") not in found  # its lift is below 1
    assert ("beer", 0.75) in clean(learned).run(case)["also"].values


def test_clusters_are_found_and_described(table):
    pytest.importorskip("sklearn")
    draw, centres = random.Random(0), [(20, 10)] * 30 + [(60, 10)] * 20 + [(60, 90)] * 10
    learned = learn(
        "clusters", table("age,spend", [(draw.gauss(a, 2), draw.gauss(s, 3)) for a, s in centres])
    )
    assert [segment["rows"] for segment in learned.details["segments"]] == [30, 20, 10]
    assert learned.details["fidelity"] == 1
    assert clean(learned).run({"age": 65, "spend": 80})["segment"].value == "segment_3"
