import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

import educe
from educe.api import rulebase_of
from educe.authoring.testing import expected_text
from educe.session.locating import bundled
from tests.consultation import programs

CASES = Path(__file__).parents[1] / "cases"
KB = """ask n: integer "?". relation seen(x).
rule big: if n > 9 then size is big else size is small.
rule odd: if n = 1 then odd.
rule empty: total([], 0) if n has a value.
rule more: total([?h | ?t], ?s) if total(?t, ?r) and ?s = ?r + ?h.
rule half: half(?x, ?y) if ?y = ?x / 2.
rule see: when size is big and n is ?n do add seen(?n).
rule say: when odd do print "odd".
test "big": given n = 10 expect size is big; total([1, 2], 3).
"""
FAILING = 'test "wrong": given n = 3 expect size is big; printed "odd".'


def test_coverage_lists_what_no_test_fired(cli, tmp_path):
    (tmp_path / "a.kb").write_text(KB)
    coverage = json.loads(cli("test", tmp_path / "a.kb", "--coverage", "--json").stdout)["coverage"]
    assert (coverage["rules"], coverage["fired"]) == (8, 4)
    assert [rule["rule"] for rule in coverage["unfired"]] == ["big", "odd", "half", "say"]
    done = cli("test", tmp_path / "a.kb", "--coverage")
    assert done.exit_code == 0
    assert "never fired: rule big (a.kb:2), for size is small" in done.stdout


def test_coverage_counts_the_rules_of_reasoners(cli):
    coverage = json.loads(cli("test", CASES / "fuzzy.kb", "--coverage", "--json").stdout)["coverage"]
    assert (coverage["rules"], coverage["unfired"]) == (7, [])


def test_a_failing_test_shows_its_why_not(cli, tmp_path):
    (tmp_path / "a.kb").write_text(KB + FAILING)
    done = cli("test", tmp_path / "a.kb")
    assert done.exit_code == 1
    for words in ("n > 9: n is 3", "n above 9", "rule say", "it would fire if"):
        assert words in done.stdout


@pytest.mark.parametrize("seed", range(20))
def test_a_recorded_test_passes_and_notices_a_change(seed):
    rng = random.Random(seed)
    text = programs.concluding(rng)
    session = educe.parse(text).session()
    while question := session.next_question():
        session.answer(question.name, programs.answer(rng, question.name))
    statement = session.as_test('a "case"')
    assert [result.passed for result in educe.parse(text + statement).test()] == [True]
    other = "p" if session.result()["g"].value != "p" else "q"
    spoilt = f"{text} rule top priority 9: g is {other}. {statement}"
    assert [result.passed for result in educe.parse(spoilt).test()] == [False]


@pytest.mark.parametrize(
    "path", [*sorted(CASES.glob("*.kb")), *bundled().values()], ids=lambda path: path.stem
)
def test_real_cases_can_be_recorded_saved_and_asked_why_not(path, tmp_path):
    kb = educe.load(path)
    tests = [t for t in rulebase_of(kb).program.tests if all(e.refused is None for e in t.expectations)]
    for test in tests[:2]:
        session = kb.session(today=test.today)
        given = test.span.text.partition("given")[2].rpartition("expect")[0] if test.given else ""
        session.give(assume=given)
        session.run()
        session.save(tmp_path / "s.json")
        assert kb.resume(tmp_path / "s.json").result().to_dict() == session.result().to_dict()
        if any("_" not in name for name in session.result()):
            assert session.as_test("again").startswith('test "again":')
        for expectation in test.expectations[:2]:
            if expectation.printed is None and not expectation.conflict and expectation.cf is None:
                assert session.why_not(expected_text(expectation)).reason == "holds"


def test_a_session_that_no_test_can_repeat_is_refused():
    session = educe.load("printer").session()
    for answer in ("feeding", "yes", "no", "yes"):
        session.answer(session.next_question().name, answer)
    with pytest.raises(educe.Error, match="cannot repeat this session"):
        session.as_test("twice")


def test_record_on_the_command_line(cli):
    done = cli("record", CASES / "forecast.kb", "wet", "--given", "today_sky is rain; rainfall is low cf 0.8")
    assert done.stdout.startswith(
        'test "wet":\n  given today_sky is rain; rainfall is low cf 0.8\n  expect tomorrow is '
    )


def test_pytest_collects_the_tests_of_knowledge_bases(tmp_path):
    (tmp_path / "test_a.kb").write_text(KB + FAILING)
    (tmp_path / "hosted.kb").write_text('function twice(x). y = twice(2). test "host": expect y = 4.')
    (tmp_path / "ignored.kb").write_text("if then")
    (tmp_path / "host.py").write_text("def twice(x):\n    return 2 * x\n")
    (tmp_path / "pytest.ini").write_text(
        "[pytest]\neduce_files = test_*.kb hosted.kb\neduce_functions = host.py\n"
    )
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, text=True, capture_output=True
    )
    assert "1 failed, 2 passed" in done.stdout
    assert "n > 9: n is 3" in done.stdout
    assert "test_a.kb::wrong" in done.stdout
