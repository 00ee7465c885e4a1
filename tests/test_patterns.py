"""Before Python 3.11.5, which Debian 12 lacks, a possessive repeat of a plain group can end in the wrong place."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
TOKEN = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|(?P<open>\((?:\?>)?)|(?P<close>\)(?:[*+?]\+)?)")


def repeats_a_plain_group(line):
    opened = []
    for token in TOKEN.finditer(line):
        if token["open"]:
            opened.append(token["open"])
        elif token["close"] and opened and opened.pop() == "(" and token["close"] != ")":
            return True
    return False


@pytest.mark.parametrize(("line", "plain"), [("(?:a|(?>b)c)*+", True), ("(?>a|(?:[)]b))*+", False)])
def test_the_search_tells_the_two_kinds_apart(line, plain):
    assert repeats_a_plain_group(line) is plain


def test_every_group_under_a_possessive_repeat_is_atomic():
    files = [*(ROOT / "shell").rglob("*.py"), *(ROOT / "grammar").glob("*.lark")]
    lines = [(file.name, line) for file in files for line in file.read_text("utf-8").splitlines()]
    assert [each for each in lines if "+" in each[1] and repeats_a_plain_group(each[1])] == []
