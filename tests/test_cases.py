"""Knowledge bases with known right answers, and those that must be refused."""

import re
from pathlib import Path

import pytest

import educe
from educe.session.locating import bundled

CASES = Path(__file__).parent / "cases"


@pytest.mark.parametrize(
    "path", [*sorted(CASES.glob("*.kb")), *bundled().values()], ids=lambda path: path.stem
)
def test_its_own_tests_pass_in_both_directions(path):
    results = educe.load(path).test()
    assert results
    assert [f"{result.name}: {failure}" for result in results for failure in result.failures] == []


@pytest.mark.parametrize("path", sorted(CASES.glob("refused/*.kb")), ids=lambda path: path.stem)
def test_refused_with_its_line_and_words(path, cli):
    line, words = re.match(r".*names line (\d+) and: (.*)", path.read_text()).groups()
    done = cli("check", path)
    assert done.exit_code == 2
    assert f"{path.name}:{line}:" in done.stderr
    assert words in re.sub(r"(?m)^ *\d* \|.*$", "", done.stderr)
