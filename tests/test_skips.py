"""In CI, no test is skipped without a listed reason."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.skips import NO_DATA

FILES = {
    "test_whole_file.py": "import pytest\npytest.importorskip('no_such_package')",
    "test_each.py": f"""
import pytest

@pytest.mark.skipif(True, reason="no program")
def test_marked(): pass

def test_inside(): pytest.skip("no server")

@pytest.mark.parametrize("url", [])
def test_without_parameters(url): pass

def test_listed(): pytest.skip({NO_DATA!r})
""",
}


@pytest.mark.parametrize(
    ("ci", "options", "outcome"),
    [
        ("", [], "5 skipped"),
        ("true", ["--continue-on-collection-errors"], "1 failed, 1 skipped, 3 errors"),
        ("true", ["-n", "1"], "1 failed, 1 skipped, 3 errors"),
    ],
)
def test_a_skip_fails_in_ci_alone(ci, options, outcome, tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "tests.skips", *options],
        cwd=tmp_path,
        env=os.environ | {"CI": ci, "PYTHONPATH": str(Path(__file__).parents[1])},
        capture_output=True,
        text=True,
    )
    assert done.stdout.splitlines()[-1].startswith(f"{outcome} in "), done.stdout
    assert done.returncode == (1 if ci else 0)
