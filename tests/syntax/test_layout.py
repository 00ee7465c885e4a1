"""`educe format`. Expected layouts are written by hand."""

import random
import re
import shutil
from pathlib import Path

import pytest

import educe
from educe.syntax.layout import formatted
from educe.syntax.parser import comments, source_of
from educe.syntax.tokens import tokens
from tests.engine import programs

ROOT = Path(__file__).parents[2]
BUNDLED = sorted((ROOT / "kb").glob("*.kb"))

LAYOUTS = [
    ("", ""),
    ("\n\n  # only this  \n\n", "# only this\n"),
    ('ASK  age:number 0 .. 120 UNIT "y""Age?" .', 'ask age: number 0..120 unit "y" "Age?".\n'),
    (
        "attribute t:number -5 .. -1.\nattribute u:number..5.",
        "attribute t: number -5..-1.\nattribute u: number ..5.\n",
    ),
    ('ask n:integer 1.."N?".', 'ask n: integer 1.. "N?".\n'),
    ("x=-y*( 2- -z )^2+15%-1.", "x = -y * (2 - -z) ^ 2 + 15% - 1.\n"),
    (
        "IF a AND(b OR NOT c)THEN f ( ?x,[1|?t] )CF - 0.5.",
        "if a and (b or not c) then f(?x, [1 | ?t]) cf -0.5.\n",
    ),
    ("Title is Goal.", "Title is Goal.\n"),
    ("rule r :\nif a\n\nand b\n      then c#why\n.", "rule r:\n  if a\n    and b\n  then c  #why\n    .\n"),
    ("if a\n# about b\nand b then c.", "if a\n  # about b\n  and b then c.\n"),
    ('a.\n\n\n\n   b.# "c\nd.', 'a.\n\nb.  # "c\nd.\n'),
    ("p(a).p(bcd).\np(long).   p(e).\nq.   r. s.", "p(a).     p(bcd).\np(long).  p(e).\nq. r. s.\n"),
    ('document d:"a  \n\n\n   # b".', 'document d: "a  \n\n\n   # b".\n'),
    ("axiom   a: forall X:  p(X)->q (X).", "axiom a: forall X: p(X)->q (X).\n"),
    ("p(12-3). x = north-east+1/2.", "p(12-3). x = north-east + 1/2.\n"),
    ("x  = the+1.", "x  = the+1.\n"),
    ("\ufeffa .\r\nb .", "\ufeffa.\r\nb.\r\n"),
    (
        'table t first: # head\n|城市|then fee\n# cheap\n|"a|b"|1 # one\n|--|\n||22|\n. a.',
        "table t first:  # head\n  | 城市  | then fee |\n  |-------|----------|\n  # cheap\n"
        '  | "a|b" | 1        |  # one\n  |-------|----------|\n  |       | 22       |\na.\n',
    ),
    ("table t: |--|--|\n|a|then b|\n|1|", "table t:\n  | a | then b |\n  |---|--------|\n  | 1 |\n"),
]


@pytest.mark.parametrize(("written", "expected"), LAYOUTS)
def test_layout(written, expected):
    assert formatted(written) == expected
    assert formatted(expected) == expected


def roughened(text, rng, line_breaks):
    """With other blanks between its tokens and, with `line_breaks`, new lines and comments as well."""
    parts, taken = [], 0
    for number, token in enumerate(tokens(source_of("", text).whole)):
        gap = text[taken : token.start]
        line = text[text.rfind("\n", 0, token.start) + 1 : token.end]
        if "\n" in gap:
            gap = gap.rstrip(" ") + " " * rng.randrange(6)
        elif gap and not line.lstrip().startswith("|"):
            gap = rng.choice([" ", "  ", "\t", *(["\n", f" # note {number}\n"] if line_breaks else [])])
            in_phrase = token.kind in ("word", "string") and parts[-1].isalpha() and "#" in gap
            gap = " " if in_phrase or token.text in ("|", ":") else gap
        parts += gap, token.text
        taken = token.end
    return "".join(parts)


def comments_of(text):
    return [span.text.rstrip() for span in comments(source_of("", text))]


def outcome(kb):
    """The goals and the tests, without the places that they cite."""
    tests = [(result.name, result.passed) for result in kb.test()]
    return re.sub(r"(\.kb|<text>):\d+", "", str(kb.run({}))), tests


@pytest.mark.parametrize("path", BUNDLED, ids=lambda path: path.stem)
def test_a_roughened_file_keeps_its_comments_and_results(path, tmp_path):
    text, rng = path.read_text("utf-8"), random.Random(path.name)
    assert formatted(roughened(text, rng, False)) == formatted(text)
    rough = roughened(text, rng, True)
    laid_out = formatted(rough)
    assert formatted(laid_out) == laid_out
    assert comments_of(laid_out) == comments_of(rough)
    shutil.copytree(path.parent, tmp_path / "kb")
    (tmp_path / "kb" / path.name).write_text(laid_out, "utf-8")
    assert outcome(educe.load(tmp_path / "kb" / path.name)) == outcome(educe.load(path))


@pytest.mark.parametrize("seed", range(30))
def test_formatting_keeps_the_facts_of_a_random_program(seed):
    rng = random.Random(seed)
    strata = programs.strata(rng)
    facts = "".join(
        f"{name}({', '.join(rng.choices('abc', k=n))}).\n" for name, n in [*programs.STATED.items()] * 4
    )
    rough = roughened(facts + programs.write_clauses(strata, rng), rng, True)
    assert formatted(rough) != rough
    assert outcome(educe.parse(formatted(rough))) == outcome(educe.parse(rough))


def test_the_command(cli, tmp_path):
    good, bad, hidden = tmp_path / "good.kb", tmp_path / "bad.kb", tmp_path / ".venv" / "other.kb"
    hidden.parent.mkdir()
    for file in (good, hidden):
        file.write_text("a  .")
    assert (cli("format", "--check", tmp_path).exit_code, good.read_text()) == (1, "a  .")
    bad.write_text("if  a then.")
    done = cli("format", tmp_path)
    assert done.exit_code == 2 and "bad.kb:1:" in done.output
    assert [file.read_text() for file in (good, bad, hidden)] == ["a.\n", "if  a then.", "a  ."]
    assert cli("format", "--check", good).exit_code == 0
    assert cli("format", tmp_path / "absent.kb").exit_code == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_keeps_its_encoding_and_line_ends(cli, tmp_path, encoding):
    file = tmp_path / "a.kb"
    file.write_bytes("é  .\r\nb.".encode(encoding))
    assert cli("format", file).exit_code == 0
    assert file.read_bytes() == "é.\r\nb.\r\n".encode(encoding)


def test_a_failed_write_leaves_the_file_whole(cli, tmp_path, monkeypatch):
    def fill_the_disk(path, content):
        path.write_text("a")
        raise OSError(28, "No space left on device")

    file = tmp_path / "a.kb"
    file.write_text("a  .")
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    assert cli("format", file).exit_code == 2
    assert [each.read_text() for each in tmp_path.iterdir()] == ["a  ."]
