"""Equal facts all count in a search, and costs are exact."""

import decimal
from collections import Counter
from random import Random

import pytest

import educe

STEP = "relation coin(at). move push: when coin(?n) as ?f and ?n < 3 do change ?f(at: ?n + 1)."


@pytest.mark.parametrize("search", ["bfs", "ucs", "astar", "ids"])
def test_a_change_onto_an_equal_fact_loses_neither(search):
    kb = educe.parse(f"""{STEP} coin(1). coin(2).
        plan p: until sum(?n for coin(?n)) = 6 estimate sum(3 - ?n for coin(?n)).""")
    plan = kb.plan(search=search)
    assert (plan.cost, plan.end) == (3, "coin(3), coin(3)")


def test_two_facts_can_change_places():
    kb = educe.parse("""relation coin(at). coin(1). coin(2). turns = 0.
        move swap: when coin(1) as ?f and coin(2) as ?g do change ?f(at: 2); change ?g(at: 1); set turns = 1.
        plan p: until turns = 1.""")
    assert kb.plan().end == "coin(1), coin(2), turns = 1"


def test_a_search_from_both_ends_passes_through_equal_facts():
    kb = educe.parse("""relation coin(at). coin(1). coin(2).
        next(1, 2, 1). next(2, 3, 5). next(3, 4, 1).
        move push: when coin(?a) as ?f and next(?a, ?b, ?km) do change ?f(at: ?b)
          cost (if count(?n for coin(?n) and ?n = ?a) = 2 then 0 else ?km).
        plan p: until coin(3) and coin(4).""")
    # A coin leaves another for nothing: 1 to join it at 2, 0 to leave, 5 to follow, 0 to leave again.
    assert kb.plan(search="bidirectional").cost == kb.plan(search="ucs").cost == 6


@pytest.mark.parametrize("seed", range(12))
def test_states_are_multisets(seed, tmp_path):
    start = Random(seed).choices(range(4), k=3 + seed % 2)
    (tmp_path / "coins.csv").write_text("\n".join(map(str, ["at", *start])))
    (tmp_path / "coins.kb").write_text("""relation coin(at) from "coins.csv".
        move push: when coin(?n) as ?f and ?n < 3 do change ?f(at: ?n + 1).
        move spend: when coin(3) as ?f do remove ?f.
        move sweep: when coin(1) do remove coin(1).
        move mint: when coin(0) as ?f do remove ?f; add coin(2).
        plan roam: until 1 = 2 estimate sum(?n + 1 for coin(?n)).""")

    def successors(coins):
        yield from (coins - Counter([n]) + Counter([n + 1] * (n < 3)) for n in coins)
        yield Counter({n: times for n, times in coins.items() if n != 1})
        yield (coins - Counter([0])) | Counter([2] * (0 in coins))

    def reachable(coins, seen):
        if (state := tuple(sorted(coins.elements()))) not in seen:
            seen.add(state)
            for successor in successors(coins):
                reachable(successor, seen)
        return seen

    states = reachable(Counter(start), set())
    taken = [
        frame.first[0] for frame in educe.load(tmp_path / "coins.kb").plan(search="greedy", trace=True).trace
    ]
    assert sorted((entry.state, entry.h) for entry in taken) == sorted(
        (", ".join(f"coin({n})" for n in state) or "no facts", sum(state) + len(state)) for state in states
    )


THIRDS = """n = 0. move up: when n < 6 do set n = n + 1 cost (if n < 3 then 1 / 3 else 0.25).
    plan p: until n = 6 estimate (6 - n) / 7."""


@pytest.mark.parametrize("search", ["ucs", "astar", "bidirectional", "hill", "anneal"])
def test_fractions_and_decimals_add_up_exactly(search):
    assert educe.parse(THIRDS).plan(search=search).cost == decimal.Decimal("1.75")


def test_the_precision_that_the_host_has_set_changes_no_plan():
    kb = educe.parse("""at(a). road(a, b, 100.01). road(b, d, 100.04). road(a, c, 100.02). road(c, d, 100.02).
        move go: when at(?a) and road(?a, ?b, ?km) do remove at(?a); add at(?b) cost ?km. plan p: until at(d).""")
    with decimal.localcontext(prec=3):
        assert kb.plan().cost == decimal.Decimal("200.04")
