"""A move does in a search just what the same rule does in a run."""

import heapq
from itertools import count
from typing import NamedTuple

import pytest

import educe


class World(NamedTuple):
    facts: str
    moves: list[tuple[str, str, str, str]]
    """Each with its variables, condition, actions and cost."""
    state: list[str]
    """Queries that together tell states apart."""
    goal: str
    given: str = ""


WORLDS = {
    "set and arithmetic": World(
        "big = 0. small = 0.",
        [
            ("", "big < 5", "set big = 5", "5 - big"),
            ("", "small > 0", "set small = 0", "0.5"),
            ("?n", "?n = min(big, 3 - small) and ?n > 0", "set big = big - ?n; set small = small + ?n", "1"),
        ],
        ["big", "small"],
        "big = 4",
    ),
    "an action reads what the one before it did": World(
        "a = 1. b = 1. total = a + b.",
        [("", "a < 30", "set a = a + b; set b = total", "b"), ("", "b > 1", "set b = 1; set b = b + 1", "1")],
        ["a", "b"],
        "a > 20",
    ),
    "derived names with negation": World(
        """block(a). block(b). block(c). on(a, table). on(b, table). on(c, a).
        clear(table). clear(?x) if block(?x) and not on(_, ?x).""",
        [
            (
                "?x, ?y, ?z",
                "on(?x, ?y) and clear(?x) and clear(?z) and ?z != ?x and ?z != ?y",
                "remove on(?x, ?y); add on(?x, ?z)",
                "1",
            )
        ],
        ["on(?x, ?y)"],
        "on(a, b) and on(b, c)",
    ),
    "recursion through changing facts": World(
        """slot(p, a). slot(a, b). slot(b, c). slot(c, a). slot(p, c). relation wire(x, y).
        live(p). live(?y) if live(?x) and wire(?x, ?y).""",
        [
            ("?x, ?y", "slot(?x, ?y) and live(?x) and not wire(?x, ?y)", "add wire(?x, ?y)", "2"),
            ("?x", "wire(?x, _)", "remove wire(?x, _)", "count(?n for live(?n))"),
        ],
        ["wire(?x, ?y)"],
        "wire(b, c) and not live(b)",
    ),
    "clauses that run on demand": World(
        """pile = [a, b, c]. banned(b).
        join([], ?l, ?l). join([?h | ?t], ?l, [?h | ?r]) if join(?t, ?l, ?r).
        free([?h | ?t]) if not banned(?h).""",
        [
            ("?n", "pile is [?h | ?t] and free([?h | ?t]) and join(?t, [?h], ?n)", "set pile = ?n", "1"),
            ("?x", "?x in [a, b] and not banned(?x)", "remove banned(_); add banned(?x)", "3"),
        ],
        ["pile", "banned(?x)"],
        "pile = [c, a, b]",
    ),
    "change, aggregates and or": World(
        "relation bin(name, load). bin(x, 3). bin(y, 0). bin(z, 1). heaviest = max(?n for bin(_, ?n)).",
        [
            (
                "?a, ?b",
                "bin(?a, ?m) as ?f and bin(?b, ?n) as ?g and ?a != ?b and (?m = heaviest or ?m = 1)",
                "change ?f(load: ?m - 1); change ?g(load: ?n + 1)",
                "heaviest",
            )
        ],
        ["bin(?b, ?n)"],
        "bin(y, 3) and every(?n < 1 for bin(x, ?n))",
    ),
    "equal facts": World(
        "relation coin(at). coin(0). coin(1). coin(2).",
        [
            ("?n", "coin(?n) as ?f and ?n < 3", "change ?f(at: ?n + 1)", "1"),
            ("", "coin(3) as ?f", "remove ?f", "2"),
            ("", "coin(1)", "remove coin(1)", "5"),
        ],
        [f"count(?n for coin(?n) and ?n = {n})" for n in range(4)],
        "sum(?n for coin(?n)) = 6 and not coin(2) and not coin(0)",
    ),
    "inputs that moves set and forget": World(
        """ask fuel: integer "?". ask tank: integer "?". ask door(?r): one of open, shut "?".
        room(hall). room(den).""",
        [
            ("", "fuel < tank", "set fuel = fuel + 1", "1"),
            ("?r", "room(?r) and fuel > 1", "set door(?r) is open; set fuel = fuel - 2", "1"),
            ("?r", "room(?r) and door(?r) is open", "forget door(?r)", "1"),
        ],
        ["fuel", "door(hall)", "door(den)"],
        "door(den) is open and door(hall) is unknown",
        "fuel = 1; tank = 3; door(hall) is shut",
    ),
    "an input with a stated value": World(
        'ask level: integer "?". level = 2. ask lamp: yesno "?".',
        [
            ("", "level < 4 and lamp", "set level = level + 1; set not lamp", "1"),
            ("", "not lamp", "set lamp", "1"),
        ],
        ["level", "lamp"],
        "level = 4",
        "not lamp",
    ),
    "uncertain facts": World(
        "site(a). site(b). ore(a) cf 0.5. rich(?s) if ore(?s) and certainty(ore(?s)) > 0.7.",
        [
            ("?s", "site(?s) and not ore(?s)", "add ore(?s) cf 0.5", "1"),
            ("?s", "ore(?s) and not rich(?s)", "add ore(?s) cf 0.9", "4"),
            ("?s", "rich(?s)", "remove ore(?s)", "1"),
        ],
        ["ore(?s)"],
        "rich(b) and not ore(a)",
    ),
    "fuzzy tests and priorities": World(
        """heat = 10. fuzzy heat 0..40: warm = rising(15.5, 17.5). default mode is idle.
        rule hot priority 1: if heat > 22 then mode is vent.""",
        [("", "mode is idle", "set heat = heat + 7", "1"), ("", "heat is warm", "set heat = heat - 5", "1")],
        ["heat"],
        "heat = 15",
    ),
    "several values, and empty cells": World(
        "attribute bag: any of key, coin, map. bag is key. relation note(text, page). attribute lit.",
        [
            ("?x", "?x in [coin, map] and bag is key", "add bag is ?x", "1"),
            ("", "bag is map", "set bag is coin; add lit; add note(text: seen)", "1"),
            ("", "lit", "add not lit; add bag is key", "1"),
        ],
        ["bag is ?x", "lit", "note(text: seen)"],
        "note(text: seen) and bag is key and not lit",
    ),
    "facts that are given": World(
        "at(a). speed = 1. road(a, b). road(b, c). road(c, a).",
        [("?x, ?y", "at(?x) and road(?x, ?y)", "remove at(?x); add at(?y); set speed = 5", "10 / speed")],
        ["at(?x)", "speed"],
        "at(a)",
        "not at(a); at(b); speed = 4",
    ),
}


def explore(world):
    """By running each move as an action rule: the number of states, and the least cost of the goal."""
    rules = "".join(
        f"relation go{n}({names.replace('?', '') or 'once'}).\n"
        f"when go{n}({names or 'now'}) as ?go and {condition} do remove ?go; {actions}.\n"
        for n, (names, condition, actions, _) in enumerate(world.moves)
    )
    start = educe.parse(f"{world.facts}\n{rules}").session()
    start.give(world.given)
    frontier, seen, best, serial = [(0, 0, start)], set(), None, count(1)
    while frontier:
        spent, _, session = heapq.heappop(frontier)
        key = str([session.query(text).to_dict() for text in world.state])
        if key in seen:
            continue
        seen.add(key)
        if best is None and session.query(world.goal).status == "yes":
            best = spent
        for n, (names, condition, _, cost) in enumerate(world.moves):
            for answer in session.query(condition):
                twin = session.copy()
                values = [answer.bindings[name.strip(" ?")] for name in names.split(",") if name]
                twin.add(f"go{n}", *values or ["now"])
                assert twin.run() == 1
                heapq.heappush(frontier, (spent + session.query(cost).value, next(serial), twin))
    return len(seen), best


@pytest.mark.parametrize("world", WORLDS.values(), ids=WORLDS)
def test_search_reaches_what_runs_reach(world):
    moves = "".join(
        f"move m{n}: when {condition} do {actions} cost {cost}.\n"
        for n, (_, condition, actions, cost) in enumerate(world.moves)
    )
    kb = educe.parse(f"{world.facts}\n{moves} plan reach: until {world.goal}. plan roam: until 1 = 2.")
    states, cheapest = explore(world)
    assert states > 2 and cheapest
    assert kb.plan("reach", "ucs", world.given).cost == cheapest
    for method in ("bfs", "dfs"):
        assert kb.plan("roam", method, world.given).expanded == states


@pytest.mark.parametrize(
    "estimate",
    [
        "sum(?w for at(?p) and weight(?p, ?w))",
        "2 * count(?p for at(?p) and ?p != c) + sum(?w / 4 for at(?p) and weight(?p, ?w)) - 1",
        "load + count(?p for weight(?p, _) and not at(?p))",
        "sum(6 / ?w for at(?p) and weight(?p, ?w) and ?w > 0)",
        "count(distinct ?w for at(?p) and weight(?p, ?w))",
        "max(?w for heavy(?p) and weight(?p, ?w))",
    ],
)
def test_an_estimate_has_the_value_that_a_query_gives(estimate):
    kb = educe.parse(f"""
        at(a). at(d). weight(a, 3). weight(b, 1.5). weight(c, 0). weight(d, 3). weight(d, 2).
        load = sum(?w for at(?p) and weight(?p, ?w)). heavy(?p) if at(?p).
        move hop: when at(?p) and weight(?q, _) and not at(?q) do remove at(?p); add at(?q).
        plan p: until 1 = 2 estimate {estimate}.""")
    taken = [frame.first[0] for frame in kb.plan(search="greedy", trace=True).trace]
    assert len(taken) == 6
    for entry in taken:
        session = kb.session()
        session.give("; ".join(f"{'not ' * (f'at({p})' not in entry.state)}at({p})" for p in "abcd"))
        assert entry.h == session.query(estimate).value


def test_a_search_prints_calls_and_changes_nothing():
    called = []
    kb = educe.parse(
        """n = 0. function ring(n).
        move up: when n < 5 do set n = n + 1; print "now {n}"; call ring(n); stop.
        plan p: until n = 2.""",
        functions={"ring": called.append},
    )
    session = kb.session()
    assert [step.printed for step in session.plan().moves] == [["now 1"], ["now 2"]]
    assert (called, session.output, session.query("n").value) == ([], [], 0)
    assert kb.plan().cost == 2


@pytest.mark.parametrize(
    ("move", "words"),
    [
        ("when n is ?n do set n = ?n + 1 cost 0 - 1", "the cost is -1"),
        ("when n is ?n do set n = ?n + 1 cost 1 / ?n", "the cost has no value: division by zero"),
        ("when n is ?n do set n = 1 / ?n", "`set` has no value"),
        ("when n is ?n do set n = ?n + 20", "20 does not fit n"),
    ],
)
def test_a_move_that_cannot_be_carried_out_is_named(move, words):
    kb = educe.parse(f"attribute n: integer 0..9. n = 0.\nmove up: {move}.\nplan p: until n = 2.")
    with pytest.raises(educe.Error, match=words) as raised:
        kb.plan()
    assert raised.value.line == 2


def test_a_missing_answer_is_not_no_plan():
    kb = educe.parse("""ask locked: yesno "?". at(hall).
        move enter: when at(hall) and not locked do remove at(hall); add at(vault).
        plan p: until at(vault).""")
    assert kb.plan().status == "gave_up"
    assert "no answer for locked" in kb.plan().reason
    assert kb.plan(case="locked").status == "none"
    assert kb.plan(case="not locked").cost == 1


def test_arithmetic_that_fails_only_rules_out_its_match():
    kb = educe.parse("""n = 6. move share: when ?d in [0, 2, 3] and ?m = n / ?d and ?m >= 1 do set n = ?m.
        plan one: until n = 1. plan five: until n = 5.""")
    assert (kb.plan("one").cost, kb.plan("five").status) == (2, "none")


def test_states_share_the_facts_that_have_not_changed():
    session = educe.parse("""relation lamp(n). at(0).
        move pass: when at(?n) and lamp(?n) and ?n < 3 do remove at(?n); add at(?n + 1); remove lamp(?n).
        move rest: when at(?n) and ?n >= 3 do remove at(?n); add at(?n + 1).
        plan p: until at(3000).""").session()
    session.add_all("lamp", range(20_000))
    assert session.plan(megabytes=5).cost == 3000  # a copy in each state would take 480 MB


def test_a_derived_relation_may_grow_large_or_become_uncertain():
    session = educe.parse("""relation item(n). n = 0. below(?i) if item(?i) and ?i < n * 150.
        odd(?i) if item(?i) and ?i < 2 and 6 / (n - 2) > ?i.
        move up: when n < 4 do set n = n + 1.
        plan many: until count(?i for below(?i)) = 450. plan late: until odd(1).""").session()
    session.add_all("item", range(500))
    assert (session.plan("many").cost, session.plan("late").cost) == (3, 3)


def test_a_move_starts_from_the_state_however_it_is_written():
    looked = []
    session = educe.parse(
        """function open(town). relation road(a, b). at(0).
        move drive: when road(?a, ?b) and open(?b) = yes and at(?a) do remove at(?a); add at(?b).
        plan p: until at(200).""",
        functions={"open": lambda town: not looked.append(town)},
    ).session()
    session.add_all("road", [(n, n + 1) for n in range(200)])
    assert session.plan().cost == 200 and len(looked) < 1000
