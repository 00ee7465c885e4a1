"""What every method promises of the file that it writes."""

import json
import random
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest

import educe
from educe.api import rulebase_of
from educe.learn import learn, learning

NAMES = [
    "default",
    "Age (years)",
    "it's {on}",
    "if",
    "größe",
    "2nd",
    "a",
    "goal",
    "count",
    "cost",
    "the end",
    "prob",
]
NAMES += ["test", "none", "x.y", "rule", "mass", "print", "source", "a#b", "yes", "today", "any", "at least"]
WORDS = [
    "a",
    "unknown",
    "very",
    "not",
    'say "hi"',
    "{x}",
    "007",
    "5more",
    "+",
    "-",
    "a\\b",
    "x # y",
    "é",
    "no",
    "cf",
]


def awkward(seed, target):
    """A noisy table with blanks, and with names and words that are also parts of the language."""
    draw = random.Random(seed)
    words, classes = draw.sample(WORDS, 4), draw.sample(WORDS, 3)
    rows = []
    for _ in range(70):
        word, number, flag = draw.choice(words), round(draw.uniform(-5, 5), 2), draw.random() < 0.5
        day = date(2026, 1, 1) + timedelta(draw.randrange(300))
        level = (words.index(word) // 2 + (number > 1) + flag + (day.month > 6) + (draw.random() < 0.1)) % 3
        result = {"word": classes[level], "yesno": level > 0, "code": level, "number": level * 2.5 + number}[
            target
        ]
        row = [word, number, flag, day, draw.randrange(3), result]
        rows.append(
            [("" if (n + seed) % 2 and n < 5 and draw.random() < 0.12 else c) for n, c in enumerate(row)]
        )
    return draw.sample(NAMES, 6), rows


CASES = [
    (m, t)
    for m in ("tree", "rough", "bayes", "cases", "neural", "linear", "perceptron")
    for t in ("word", "yesno", "code")
]
CASES += [(method, "number") for method in ("tree", "cases", "neural", "linear")]


@pytest.mark.parametrize(("seed", "case"), list(enumerate(CASES)), ids=str)
def test_the_file_is_clean_and_gives_what_the_report_measured(table, monkeypatch, seed, case):
    method, target = case
    header, rows = awkward(seed, target)
    scored, evaluate = [], learning.evaluation.evaluate
    monkeypatch.setattr(
        learning.evaluation,
        "evaluate",
        lambda data, splits, fits, how: scored.extend(fits) or evaluate(data, splits, fits, how),
    )
    learned = learn(method, table(header, rows), holdout=0, **({"epochs": 20} if method == "neural" else {}))
    kb, data = learned.kb, learned.data
    assert kb.check() == []

    # The training rows, then new mixtures of their entries, some with an unknown that training never met.
    mixed = np.random.default_rng(seed).permuted(data.entries, axis=0)
    mixed[np.arange(20), np.arange(20) % mixed.shape[1]] = np.nan
    entries = np.vstack([data.entries, mixed])
    for row, said in zip(entries, scored[0].predict(entries), strict=True):
        result = kb.run({f.name: f.decode(entry) for f, entry in zip(data.inputs, row, strict=True)})
        outcome = result[data.target.name]
        assert result.conflicts == []
        if method == "bayes":
            shares = outcome.distribution
            name = ("no", "yes")[int(said)] if target == "yesno" else str(data.target.decode(said))
            assert shares[name] == pytest.approx(max(shares.values()), rel=1e-4)
        elif data.target.ordered and outcome.value is not None:
            assert float(outcome.value) == pytest.approx(said)
        else:
            assert outcome.value == data.target.decode(said)
    assert str(result.how())


PETS = [("fur", "yes", "cat"), ("fur", "no", "dog"), ("scales", "yes", "fish"), ("scales", "no", "fish")] * 5


def test_the_command_reports_and_never_overwrites(table, cli):
    command = [
        "learn",
        "tree",
        table("coat,purrs,pet", PETS),
        "--target",
        "Pet",
        "--folds",
        "5",
        "-o",
        "pet.kb",
    ]
    report = json.loads(cli(*command, "--json").stdout)
    assert (report["accuracy"], report["baseline"], report["files"]) == (1, 0.5, ["pet.kb"])
    assert report["confusion"]["fish"] == {"cat": 0, "dog": 0, "fish": 10}
    Path("pet.kb").write_text("# mine")
    refused = cli(*command)
    assert (refused.exit_code, Path("pet.kb").read_text()) == (2, "# mine") and "--force" in refused.stderr
    assert "Accuracy 100.0% by 5 folds; the majority baseline is 50.0%" in cli(*command, "--force").stdout
    assert cli("check", "pet.kb").exit_code == 0


def test_the_model_beside_it_is_protected_and_the_data_always(table, cli):
    Path("pet.json").write_text(json.dumps([{"coat": coat, "pet": pet} for coat, _, pet in PETS]))
    assert "already exists" in cli("learn", "linear", table("coat,purrs,pet", PETS), "-o", "pet.kb").stderr
    assert "what is being read" in cli("learn", "linear", "pet.json", "-o", "pet.kb", "--force").stderr
    assert not Path("pet.kb").exists()


def test_held_out_rows_are_not_learned_from(table):
    draw = random.Random(0)
    learned = learn(
        "rough", table("p,q,r,y", [(*draw.choices(range(10), k=3), draw.choice("ab")) for _ in range(300)])
    )
    assert learned.training.accuracy > 0.9 and learned.accuracy < 0.65


def test_identifiers_are_left_out_with_a_warning(table, cli):
    path = table(
        "name,CustomerId,seq,coat,purrs,pet", [(f"n{n}", 7 * n, n, *pet) for n, pet in enumerate(PETS)]
    )
    done = cli("learn", "tree", path, "--target", "pet", "--json")
    assert json.loads(done.stdout)["inputs"] == ["seq", "coat", "purrs"]
    assert all(f"`{name}`" in done.stderr for name in ("name", "CustomerId", "seq"))
    assert "name" in learn("tree", path, keep="name", ignore="seq").to_dict()["inputs"]


def test_a_column_that_no_rule_reads_may_still_be_given(table):
    rows = [(n, 1, coat, purrs, coat) for n, (coat, purrs, _) in enumerate(PETS)]
    kb = learn("tree", table("id,same,coat,purrs,pet", rows)).kb
    assert [attribute.name for attribute in rulebase_of(kb).inputs] == ["coat"]
    assert kb.run({"id": 3, "same": 1, "coat": "fur", "purrs": True})["pet"].value == "fur"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("trees", "did you mean `tree`"),
        ("tree --target pets", "did you mean `pet`"),
        ("tree --epochs 5", "takes no --epochs"),
        ("tree --folds 1", "--folds is a whole number from 2"),
        ("tree --folds 50", "20 rows cannot make 50 folds"),
        ("tree --ignore coat,purrs", "no column to learn from"),
        ("tree --task number", "is not a number"),
        ("tree -o nowhere/x.kb", "there is no folder"),
        ("neural --hidden 4x", "--hidden lists numbers"),
        ("neural --hidden 0", "at least one neuron"),
        ("neural --hidden 9000,9000", "weights"),
        ("neural --rate nan", "--rate is a number"),
        ("clusters --target pet", "predicts no column"),
        ("bayes --structure pet->coat->pet", "has a cycle"),
        ("versionspace", "--positive"),
        ("hopfield", "is not a unit"),
    ],
)
def test_wrong_usage_is_explained(table, cli, arguments, words):
    method, *more = arguments.split()
    done = cli("learn", method, table("coat,purrs,pet", PETS), *more)
    assert done.exit_code == 2 and words in done.stderr


@pytest.mark.parametrize("method", ["tree", "rough", "cases", "bayes"])
def test_the_word_unknown_is_not_a_blank_and_any_heading_serves(table, method):
    rows = [("unknown", n % 2, "p") for n in range(6)] + [("", 0, "q"), ("poor", 1, "r")] * 3
    kb = learn(method, table("yes,prob,y", rows), holdout=0).kb
    outcome = kb.run({"yes": "unknown", "prob_2" if method == "bayes" else "prob": 0})["y"]
    assert (outcome.value or max(outcome.distribution, key=outcome.distribution.get)) == "p"
    assert method == "bayes" or kb.run({"prob": 0})["y"].value == "q"


def test_a_stray_word_among_numbers_is_not_taken_for_a_category(table):
    with pytest.raises(educe.Error, match="cases.csv:32: ten"):
        learn("tree", table("age,y", [*((n, n > 9) for n in range(30)), ("ten", True)]))


def test_a_european_export_gives_the_same_rules(table):
    rows = [(n / 4, "yes" if n > 10 else "no") for n in range(20)]
    clean = learn("tree", table("size,big", rows), "big")
    saved = "\ufeffSizes\r\n\r\nsize;big\r\n" + "".join(
        f"{str(x).replace('.', ',')};{y.upper()}\r\n" for x, y in rows
    )
    assert learn("tree", table(saved), "big").text() == clean.text()
    assert "if size > 2.6\n  then big" in clean.text()


def test_rows_and_frames_serve_as_well_as_files():
    pandas = pytest.importorskip("pandas")
    rows = [{"coat": coat, "purrs": purrs == "yes", "pet": pet} for coat, purrs, pet in PETS]
    for data in (rows, pandas.DataFrame(rows)):
        assert learn("tree", data, "pet").kb.run({"coat": "fur", "purrs": False})["pet"].value == "dog"


def test_numpy_is_enough_and_a_missing_extra_gets_its_hint(table):
    path = table("coat,purrs,pet", PETS)
    script = f"""
import sys
sys.modules.update(dict.fromkeys(["sklearn", "scipy", "pandas"]))
import educe.learn
for method in "tree rough neural linear perceptron clusters".split():
    try:
        print(educe.learn.learn(method, {path!r}).kb.title)
    except educe.Error as error:
        print(error.help)
"""
    *titles, hint = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True
    ).stdout.splitlines()
    assert len(titles) == 5 and all("learned from" in title for title in titles) and '".[learn]"' in hint


@pytest.mark.parametrize(
    ("method", "name", "least"), [("rough", "car", 0.9), ("tree", "vote", 0.93), ("neural", "zoo", 0.93)]
)
def test_accuracy_on_public_tables(data, method, name, least):
    learned = learn(method, data / "tables" / f"{name}.csv", folds=10)
    assert learned.accuracy >= least and learned.kb.check() == []
