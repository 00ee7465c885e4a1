"""Damaged knowledge bases and tables either work or get an `educe.Error`. EDUCE_FUZZ=20 runs 20 times as many."""

import os
import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

import educe
from educe.limits import Limits
from educe.tables import read_table

ROUNDS = int(os.environ.get("EDUCE_FUZZ", 1))
SAMPLES = [path.read_text("utf-8") for path in sorted(Path(__file__).parents[1].glob("cases/*.kb"))]
TOKEN = re.compile(r'(?:"[^"\n]*"|\??\w+(?:\.\d+)?|\S)\s*')
ODD = [
    *"( ) [ ] { } | , ; : . .. = += < ^ - / * _ ? ?x ' \" “ \\ \0 \u202e \u00a0 ∀ -> |- :-".split(" "),
    *'0 -1 1.5 1e999 1e-999 9^9^9 ٣ ² 2027-02-30 2027-01-02 2027-01-02T09:30 [] f() \'\' "" "{" "{?x}"'.split(),
    *"not and or if then else is in as for cf yes no unknown default priority every count sum list min".split(),
    *"certainty prob belief provable today very mass distinct number text date from has".split(),
]
SMALL = Limits(firings=300, facts=3000, calls=1000, seconds=0.2)


def kind(token):
    """A token that takes the place of one of its kind often still parses, and so reaches the later passes."""
    return (
        "word"
        if token[:1].isalpha()
        else "number"
        if token[:1].isdigit()
        else token[:1] in '?"' and token[:1]
    )


def mutated(rng):
    tokens = TOKEN.findall(re.sub("#.*", "", rng.choice(SAMPLES)))
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        at, other = rng.randrange(len(tokens)), rng.randrange(len(tokens))
        kin = [token.strip() for token in tokens + ODD if kind(token) == kind(tokens[at])]
        match rng.randrange(9):
            case 0:
                del tokens[at : at + rng.randint(1, 4)]
            case 1:
                tokens.insert(at, f"{rng.choice(ODD)} ")
            case 2:
                tokens[at] = f"{rng.choice(ODD)} "
            case 3:
                tokens[at:at] = tokens[other : other + rng.randint(1, 12)]
            case _:
                tokens[at] = f"{rng.choice(kin)} " if tokens[at][-1].isspace() else rng.choice(kin)
    return "".join(tokens)


def exercise(text):
    """Whether it loads. Each part is tried, whatever the others raise."""
    try:
        kb = educe.parse(text, limits=SMALL)
    except educe.Error as error:
        assert error.message in str(error) or not error.message.isprintable()
        return False
    for use in (
        kb.test,
        kb.check,
        lambda: kb.run().to_dict(),
        lambda: str(kb.run(chain="backward").how()),
        lambda: (question := kb.session().next_question()) and question.why(),
    ):
        with suppress(educe.Error):
            use()
    return True


def test_a_damaged_knowledge_base_never_crashes():
    loaded = [exercise(mutated(random.Random(seed))) for seed in range(240 * ROUNDS)]
    assert 0.05 < sum(loaded) / len(loaded) < 0.95


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".xlsx", ".parquet", ".sqlite"])
def test_a_damaged_table_never_crashes(suffix, save):
    rows = [
        ["Title"],
        ["id", "amount", "day", "ok"],
        ["007", "1,234.5", "13/04/2027", "Y"],
        ["2", "(3)", "", "no"],
    ]
    rows += [["3", "4e2", "2027-01-02T09:30+01:00", "?"], ["Total", "1,631.5", "", ""]]
    path = save(f"table{suffix}", rows if suffix in (".csv", ".xlsx") else rows[1:])
    content, refused = path.read_bytes(), 0
    for seed in range(25 * ROUNDS):
        rng, damaged = random.Random(seed), bytearray(content)
        for _ in range(rng.randint(1, 6)):
            at = rng.randrange(len(damaged))
            piece = rng.choice(
                [rng.randbytes(1), rng.choice(ODD).encode(), b"\n", b"9" * 5000, b"1e99999999"]
            )
            damaged[at : at + rng.choice([0, 1, len(piece)])] = piece
        path.write_bytes(damaged)
        try:
            data = read_table(path)
            assert {len(row) for row in data.rows} == {len(data.names)}
        except educe.Error:
            refused += 1
    assert refused
