"""A name with several values is inherited value by value."""

import random

import pytest

import educe

BIRDS = """inherit has via isa. attribute has(?x): any text.
isa(bird, animal). isa(canary, bird). isa(kiwi, bird).
has(animal) is skin. has(bird) is wings. has(canary) is song. has(kiwi) is not wings.
"""


def parts(kb, thing, chain="forward"):
    return {answer.bindings["v"] for answer in kb.session().query(f"has({thing}) is ?v", chain)}


def test_values_add_up_and_can_be_denied():
    kb = educe.parse(BIRDS)
    assert parts(kb, "canary") == {"skin", "wings", "song"} and parts(kb, "kiwi") == {"skin"}
    how = kb.session().how
    assert "inherited" not in str(how("has(canary) is song"))
    assert "from animal" in str(how("has(canary) is skin")) and "wings" not in str(how("has(canary) is skin"))


def test_parents_who_disagree_are_in_conflict():
    kb = educe.parse(BIRDS + "isa(mix, kiwi). isa(mix, moth). has(moth) is wings. goal has(mix).")
    assert kb.run()["has(mix)"].status == "conflict" and parts(kb, "mix") == {"skin"}


def test_an_undecided_exception_is_waited_for():
    kb = educe.parse(BIRDS + 'ask clipped "?". if clipped then has(canary) is not wings.')
    session = kb.session()
    assert [session.query(f"has(canary) is {v}").status for v in ("wings", "skin")] == ["unknown", "yes"]
    session.answer("clipped", False)
    assert session.query("has(canary) is wings").status == "yes"


@pytest.mark.parametrize("seed", range(20))
def test_in_a_tree_the_nearest_that_speaks_of_a_value_decides_it(seed):
    chance = random.Random(seed)
    parent = {n: chance.randrange(n) for n in range(1, 8)}
    said = {(chance.randrange(8), chance.choice("uvw")): chance.random() < 0.7 for _ in range(8)}
    kb = educe.parse(
        f"inherit has via isa. attribute has(?x): {'any text' if seed % 2 else 'any of u, v, w'}. "
        + "".join(f"isa(n{child}, n{above}). " for child, above in parent.items())
        + "".join(f"has(n{n}) is {'' if holds else 'not '}{value}. " for (n, value), holds in said.items())
    )

    def has(n, value):
        return said.get((n, value), n in parent and has(parent[n], value))

    for n in range(8):
        for chain in ("forward", "backward"):
            assert parts(kb, f"n{n}", chain) == {value for value in "uvw" if has(n, value)}
