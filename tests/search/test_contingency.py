"""Plans with branches, and an agent that explores."""

import math
import re
from functools import cache
from itertools import pairwise
from random import Random

import pytest

import educe
from educe.session.locating import bundled

VACUUM = bundled()["vacuum_world"].read_text()


def test_a_vacuum_that_senses_its_place_and_the_dirt_there():
    kb = educe.parse(f"{VACUUM} dirt_here if at is ?s and dirty(?s).")
    plan = kb.plan(search="andor", starts=["dirty(b)", "not dirty(b)"], sense=["at", "dirt_here"])
    assert (str(plan.contingency), plan.cost) == ("[suck, right, if dirt_here then suck]", 3)
    assert [branch["if"] for branch in plan.to_dict()["branches"]] == ["dirt_here"]


def test_a_move_that_may_fail_for_ever_gives_no_plan():
    kb = educe.parse(f"{VACUUM} move right: when at is a do set at is a.")
    assert (kb.plan(search="andor").status, kb.plan().cost) == ("none", 3)


def test_an_endless_world():
    kb = educe.parse("""n = 0. move hop: when n >= 0 do set n = n + 1. move hop: when n >= 0 do set n = n + 2.
        plan p: until n >= 2.""")
    plan = kb.plan(search="andor")
    assert (str(plan.contingency), plan.cost) == ("[hop, if n = 1 then hop]", 2)


def test_what_cannot_be_sensed_is_refused():
    with pytest.raises(educe.Error, match="did you mean `dirty`"):
        educe.parse(VACUUM).plan(search="andor", sense="dirtty")
    with pytest.raises(educe.Error, match="does not sense"):
        educe.parse(VACUUM).plan(sense="dirty")


@pytest.mark.parametrize("seed", range(40))
def test_against_minimax_over_belief_states(seed):
    random, places = Random(seed), range(6)
    leads = {(a, p): set(random.choices(places, k=random.choice((1, 1, 2)))) for a in "xyz" for p in places}
    costs, bright = dict(zip("xyz", (1, 2, 3), strict=True)), set(random.sample(places, 3))
    homes, starts = set(random.sample(places, 2)), frozenset(random.sample(places, 2))
    moves = (
        f"move {action}: when at = {place} do set at = {end} cost {costs[action]}."
        for (action, place), ends in leads.items()
        for end in sorted(ends)
    )
    kb = educe.parse(
        f"at = 0. light if at in {sorted(bright)}. plan p: until at in {sorted(homes)}. {' '.join(moves)}"
    )

    def seen(belief):
        return [part for part in (belief & bright, belief - bright) if part]

    def after(action, belief):
        return frozenset(end for place in belief for end in leads[action, place])

    @cache
    def worst(belief, depth):
        if belief <= homes or not depth:
            return 0 if belief <= homes else math.inf
        return min(costs[a] + max(worst(part, depth - 1) for part in seen(after(a, belief))) for a in "xyz")

    def followed(plan, place):
        """The most that it can cost from a true place, or infinity if it may end elsewhere than at home."""
        if plan["moves"]:
            action, rest = plan["moves"][0]["move"], plan | {"moves": plan["moves"][1:]}
            return costs[action] + max(followed(rest, end) for end in leads[action, place])
        holding = (None, "light" if place in bright else "not light")
        branch = next((branch for branch in plan["branches"] if branch["if"] in holding), None)
        return followed(branch, place) if branch else 0 if place in homes else math.inf

    best = max(worst(part, 16) for part in seen(starts))
    plan = kb.plan(search="andor", starts=[f"at = {place}" for place in sorted(starts)], sense="light")
    assert plan.cost == (None if best == math.inf else best)
    if plan.found:
        assert max(followed(plan.to_dict(), place) for place in starts) == best


GO = "move go: when at(?a) and door(?a, ?b, ?km) do remove at(?a); add at(?b) cost ?km. at(0)."


@pytest.mark.parametrize("seed", range(30))
def test_an_explorer_finds_a_goal_whenever_every_move_can_be_undone(seed):
    random = Random(seed)
    doors = {(0, 1): 1} | {tuple(random.sample(range(12), 2)): random.randint(0, 5) for _ in range(13)}
    doors |= {(b, a): km for (a, b), km in doors.items()}
    reached = {0}
    for _ in range(12):
        reached |= {b for a, b in doors if a in reached}
    facts = " ".join(f"door({a}, {b}, {km})." for (a, b), km in doors.items())
    plan = educe.parse(f"{GO} {facts} plan p: until at(11).").plan(search="lrta", seconds=5)
    assert plan.status == ("found" if 11 in reached else "none")
    if plan.found:
        walk = [0, *(step.bindings["b"] for step in plan.moves)]
        assert walk[-1] == 11 and plan.cost == sum(doors[pair] for pair in pairwise(walk))


def test_an_explorer_cannot_know_of_a_one_way_door():
    kb = educe.parse(f"{GO} door(0, 1, 1). door(1, 2, 1). door(2, 1, 1). door(0, 9, 1). plan p: until at(9).")
    plan = kb.plan(search="lrta")
    assert (plan.status, kb.plan().cost) == ("gave_up", 1)
    assert re.search(r"dead end at at\([12]\)", plan.reason)
