"""`educe convert` writes files that give the results of other tools on the originals."""

import json
from pathlib import Path

import pytest

import educe


@pytest.fixture
def converted(cli, tmp_path):
    def load(path):
        copy = tmp_path / f"{Path(path).name}.kb"
        done = cli("convert", path, "-o", copy)
        assert done.exit_code == 0, done.output
        return educe.load(copy)

    return load


def test_networks_give_the_published_posteriors(data, converted):
    expected = json.loads((data / "bayes" / "expected.json").read_text())
    for path in sorted(data.glob("bayes/*.bif")):
        kb = converted(path)
        for case in expected[path.stem][:5]:
            found = kb.run(case["evidence"], goals=[case["target"]])[case["target"]].distribution
            assert found == pytest.approx(case["posterior"], abs=1e-6), path.name


def test_fuzzy_systems_give_the_published_outputs(data, converted):
    expected = json.loads((data / "fuzzy" / "expected.json").read_text())
    for path in sorted(data.glob("fuzzy/*.f??")):
        if not expected[path.name]["cases"]:  # a file with a fault
            continue
        kb, original = converted(path), educe.load(path)
        for case in expected[path.name]["cases"][:5]:
            result = kb.run(case["inputs"])
            assert [*result] == [*original.run(case["inputs"])]
            for name, value in case["outputs"].items():
                assert float(result[name].value) == pytest.approx(
                    value, abs=expected[path.name]["abs_tolerance"]
                )


def test_states_and_names_of_a_network_stay_as_they_are(converted, tmp_path):
    (path := tmp_path / "odd.bif").write_text(
        """network n { }
        variable table { type discrete [ 2 ] { TRUE, FALSE }; }
        variable "it's {table}" { type discrete [ 5 ] { a, 3, 03, "not", "table" }; }
        probability ( table ) { table 0.2, 0.8; }
        probability ( "it's {table}" | table ) { (TRUE) 0.1, 0.3, 0.6, 0, 0; (FALSE) 0.8, 0.15, 0.04, 1e-2, 0; }"""
    )
    kb = converted(path)
    assert kb.run({"it's {table}": 3})["table"].distribution == pytest.approx({"TRUE": 1 / 3, "FALSE": 2 / 3})
    found = kb.run({"table": True})["it's {table}"].distribution
    assert found == pytest.approx({"a": 0.1, "3": 0.3, "03": 0.6, "not": 0, "table": 0})


def test_formulas_weights_hedges_and_defaults_are_kept(converted, tmp_path):
    (path := tmp_path / "valve.fcl").write_text(
        """FUNCTION_BLOCK valve
        VAR_INPUT x : REAL; y : REAL; END_VAR VAR_OUTPUT out : REAL; END_VAR
        FUZZIFY x TERM low := (2, 1) (6, 0); TERM a := (2, 0) (6, 1) (8, 0); END_FUZZIFY
        DEFUZZIFY out TERM shut := -4; TERM wide := FUNCTION (x - (y - 1)) * 10; METHOD : COGS; DEFAULT := 7;
        END_DEFUZZIFY
        RULEBLOCK main
          RULE 1 : IF x IS very low THEN out IS shut;
          RULE 2 : IF x IS a AND NOT (x IS low) THEN out IS wide WITH 0.5;
        END_RULEBLOCK END_FUNCTION_BLOCK"""
    )
    kb = converted(path)
    assert kb.run({"x": 4, "y": 2})["out"].value == 13  # (0.25 * -4 + 0.25 * 30) / 0.5
    assert kb.run({"x": 9, "y": 2})["out"].value == 7


def test_nothing_is_overwritten_or_half_written(cli, data, tmp_path):
    asia, copy = data / "bayes" / "asia.bif", tmp_path / "asia.kb"
    copy.write_text("mine")
    assert "already exists" in cli("convert", asia, "-o", copy).output
    (broken := tmp_path / "broken.dmn").write_text("<definitions")
    assert cli("convert", broken, "-o", copy, "--force").exit_code == 2
    assert "cannot convert" in cli("convert", copy).output
    assert copy.read_text() == "mine"
    assert cli("convert", asia, "-o", copy, "--force").exit_code == 0
    assert copy.read_text() == cli("convert", asia).output
