"""The check that an estimate is admissible and consistent."""

import json
import math
from itertools import product
from random import Random

import pytest

import educe

MOVES = """move go: when at(?a) and road(?a, ?b, ?km) do remove at(?a); add at(?b) cost ?km.
    plan trip: until at(?p) and home(?p) estimate sum(?h for at(?p) and h(?p, ?h))."""


def checked(text, **settings):
    return educe.parse(text).session().planner().check_estimate(**settings)


@pytest.mark.parametrize("seed", range(60))
def test_it_agrees_with_floyd_and_warshall(seed):
    random, places = Random(seed), range(6)
    roads = [(0, 1, 2), *((*random.sample(places, 2), random.randint(0, 6)) for _ in range(9))]
    homes = random.sample(places, random.randint(1, 2))
    far = {(a, b): 0 if a == b else math.inf for a, b in product(places, repeat=2)}
    for a, b, km in roads:
        far[a, b] = min(far[a, b], km)
    for via, a, b in product(places, repeat=3):
        far[a, b] = min(far[a, b], far[a, via] + far[via, b])
    true = [min(far[place, home] for home in homes) for place in places]
    h = [max(0, min(cost, 20) - random.choice((0,) * 8 + (1, 3, 5, -1))) for cost in true]
    reached = [place for place in places if far[0, place] < math.inf]
    over = max(h[place] - true[place] for place in reached)
    fall = max(h[a] - km - h[b] for a, b, km in roads if a in reached)

    facts = [
        *(f"road{road}." for road in roads),
        *(f"home({p})." for p in homes),
        *map("h{}.".format, enumerate(h)),
    ]
    found = checked(f"at(0). {' '.join(facts)} {MOVES}")
    assert found.states == len(reached)
    assert found.admissible == (over <= 0)
    assert found.consistent == (fall <= 0 and not any(h[home] for home in homes if home in reached))
    if over > 0:
        assert found.overshoot.estimate - found.overshoot.cost == over
    if fall > 0:
        worst = found.inconsistency
        assert worst.estimate - worst.cost - worst.next_estimate == fall


def test_the_straight_line_to_bucharest_is_consistent():
    found = educe.load("route").session().planner().check_estimate()
    assert (found.admissible, found.consistent, found.states) == (True, True, 20)


def test_an_estimate_above_0_at_the_goal_is_neither():
    found = checked(f"at(a). road(a, b, 5). home(b). h(a, 2). h(b, 1). {MOVES}")
    assert (found.admissible, found.consistent) == (False, False)
    assert found.to_dict()["overshoot"] == {"state": "at(b)", "estimate": 1, "cost": 0}
    assert "not 0 at every goal" in str(found)


@pytest.mark.parametrize(("estimate", "verdict"), [("max(0, 3 - n)", None), ("max(0, 6 - 2 * n)", False)])
def test_an_endless_space_can_show_a_fault_but_never_that_there_is_none(estimate, verdict):
    text = f"n = 0. move up: when n >= 0 do set n = n + 1. plan p: until n = 3 estimate {estimate}."
    found = checked(text, megabytes=0.05)
    assert (found.admissible, found.consistent) == (verdict, verdict)
    assert "limit of 0.05 MB" in found.to_dict()["reason"]


def test_a_move_that_lacks_an_answer_leaves_it_unsettled():
    found = checked("""ask ferry "?". n = 0. move sail: when ferry and n = 0 do set n = 2.
        move walk: when n < 2 do set n = n + 1. plan p: until n = 2 estimate 2 - n.""")
    assert (found.admissible, found.consistent) == (None, None)
    assert "no answer for ferry" in str(found)


def test_a_plan_without_an_estimate_is_refused():
    with pytest.raises(educe.Error, match="no estimate to check"):
        checked("n = 0. move up: when n < 2 do set n = n + 1. plan p: until n = 2.")


def test_on_the_command_line(cli):
    found = json.loads(cli("plan", "route", "--check-estimate", "--json").stdout)
    assert (found["admissible"], found["consistent"], found["overshoot"]) == (True, True, None)
    assert cli("plan", "route", "--check-estimate", "--compare").exit_code == 2
