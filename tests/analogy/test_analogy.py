"""Analogy, against hand calculations and against trying every pairing."""

import json
import random
from itertools import permutations, product

import pytest

import educe
from educe.analogy import analogy

BASE = "likes(a, b). likes(x, y). "


def test_the_atom(cli):
    done = cli("analogy", "atom", "--source", "Sun,planet", "--target", "electron, nucleus", "--json")
    found = json.loads(done.stdout)
    assert found["mapping"] == {"sun": "nucleus", "planet": "electron"} and not found["notes"]
    assert {c["fact"]: (c["status"], pytest.approx(c["cf"])) for c in found["conjectures"]} == {
        "revolves(electron, nucleus)": ("open", 3 / 7),
        "causes(heavier(nucleus, electron), revolves(electron, nucleus))": ("open", 3 / 7),
        "apart(nucleus, electron)": ("confirmed", 3 / 7),
        "yellow(nucleus)": ("refuted", 3 / 14),
    }


@pytest.mark.parametrize("seed", range(25))
def test_no_pairing_matches_more_relations(seed):
    chance = random.Random(seed)
    one, other = (
        chance.sample([(r, *pair) for r, pair in product("pq", permutations(things, 2))], 9)
        for things in ("bcde", "vwxyz")
    )
    kb = educe.parse(" ".join(f"{r}({s}, {t})." for r, s, t in one + other))
    sources, targets = ({thing for fact in facts for thing in fact[1:]} for facts in (one, other))
    pairings = (dict(zip("bcde", images, strict=True)) for images in permutations("vwxyz", 4))
    most = max(sum((r, to[s], to[t]) in other for r, s, t in one) for to in pairings)
    found = analogy(kb, sources, targets)
    assert len(found.matches) == most and len(set(found.mapping.values())) == len(found.mapping)


def test_a_relation_between_relations_outweighs_plain_ones_and_looks():
    kb = educe.parse(
        "causes(more(a, b), flows(a, b)). near(a, b). above(a, b). wet(a)."
        "causes(more(x, y), flows(x, y)). near(y, x). above(y, x). wet(y)."
    )
    assert analogy(kb, "a b".split(), "x y".split()).mapping == {"a": "x", "b": "y"}


@pytest.mark.parametrize(
    ("more", "status", "reason"),
    [
        ("tall(a).", "open", "nothing"),
        ("tall(a). tall(?p) if rich(?p). rich(b).", "open", "nothing"),
        ("tall(a). not tall(x).", "refuted", ""),
        ("not tall(a). tall(x).", "refuted", "tall(x)"),
        ("not tall(a). not tall(?p) if small(?p). small(x).", "confirmed", "not tall(x)"),
        ("size(a) = 3. size(x) = 4.", "refuted", "size(x) = 4"),
        ("tall(a). seen(?p) if tall(?p). not seen(x).", "refuted", "gives seen(x)"),
        ("tall(a). seen(?p) if tall(?p). not seen(?p) if shy(?p). shy(x).", "refuted", "conflict"),
        ('tall(a). require count(?p for tall(?p)) < 2 else "One giant only.".', "refuted", "One giant only."),
    ],
)
def test_a_conjecture_is_tested(more, status, reason):
    found = analogy(educe.parse(BASE + more), ["a", "b"], ["x", "y"]).conjectures[0]
    assert (found.status, found.cf) == (status, 0.25 if "rich" not in more else pytest.approx(1 / 6))
    assert reason in found.reason


def test_the_rows_of_a_table_are_facts(tmp_path):
    (tmp_path / "likes.csv").write_text("who,whom\na,b\nx,y\nb,a\n")
    (tmp_path / "k.kb").write_text('relation likes(who, whom) from "likes.csv".')
    assert len(analogy(tmp_path / "k.kb", ["a", "b"], ["x", "y"]).conjectures) == 1


def test_names_may_differ_and_doubts_are_told():
    kb = educe.parse("pulls(a, b). pulls(b, a). big(c). draws(x, y). draws(y, x).")
    assert "no analogy" in str(analogy(kb, ["a", "b"], ["x", "y"]))
    found = analogy(kb, ["a", "b", "c"], ["x", "y"], {"pulls": "draws"})
    assert len(found.matches) == 2 and not found.conjectures
    assert "just as good" in found.notes[0] and "corresponds to c" in found.notes[1]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--source sunn --target nucleus", "sun"),
        ("--source sun --target sun", "in both"),
        ("--source sun --target nucleus --alike yellow=heavier", "same arguments"),
        ("--source sun --target nucleus --alike yellow", "two names"),
    ],
)
def test_refusals(cli, arguments, said):
    done = cli("analogy", "atom", *arguments.split())
    assert done.exit_code == 2 and said in done.stderr
