"""Limits count work, and work follows what a rule finds. Facts tried are counted, so nothing here is timed."""

import datetime
import random
from decimal import Decimal

import pytest

import educe
from educe.api import consultation_of

TRANSFER = """relation transfer(id, amount). relation account(name, balance). account(ann, 0). account(bob, 0).
    when transfer(_, ?a) as ?t and account(ann, ?x) as ?f and account(bob, ?y) as ?g
    do remove ?t; change ?f(balance: ?x - ?a); change ?g(balance: ?y + ?a)."""


def profiled(text, **options):
    session = educe.parse(text, **options).session()
    agenda = consultation_of(session).agenda
    agenda.start_profile()
    return session, agenda


def tried(agenda):
    return sum(row.tried for row in agenda.profile())


def test_transfers_cost_the_same_each():
    session, agenda = profiled(TRANSFER)
    session.add_all("transfer", [(i, 2) for i in range(5000)])
    assert session.run() == 5000
    assert sorted(session.facts("account")) == [("ann", -10_000), ("bob", 10_000)]
    assert tried(agenda) < 10 * 5000


@pytest.mark.parametrize(
    ("blocker", "backwards"),
    [("?j < ?i", False), ("?i < ?j", True), ("?j + 1 <= ?i", False), ("0 - ?j > 0 - ?i", False)],
)
def test_taking_the_least_costs_what_it_finds(blocker, backwards):
    session, agenda = profiled(
        f'relation item(id). when item(?i) as ?f and not (item(?j) and {blocker}) do remove ?f; print "{{?i}}".'
    )
    session.add_all("item", [(i,) for i in random.Random(1).sample(range(3000), 3000)])
    session.run()
    assert list(map(int, session.output)) == sorted(range(3000), reverse=backwards)
    assert tried(agenda) < 60 * 3000


@pytest.mark.parametrize("old", ["?t < ?now - 1000", "?now - ?t > 1000", "?age = ?now - ?t and ?age > 1000"])
def test_a_window_costs_what_expires(old):
    session, agenda = profiled(
        f"""relation event(at). relation tick(at). relation clock(now). clock(0).
        when tick(?t) as ?k and clock(_) as ?c do remove ?k; add event(?t); change ?c(now: ?t).
        when clock(?now) and event(?t) as ?e and {old} do remove ?e."""
    )
    for at in range(4000):
        session.add("tick", at)
        session.run()
    assert sorted(session.facts("event")) == [(at,) for at in range(2999, 4000)]
    assert tried(agenda) < 20 * 4000


def test_an_ordered_index_agrees_with_the_tests_on_mixed_values():
    """A time compares with a date by its day; a word or a number beside a date is unknown, and so never matches."""
    day = datetime.date(2026, 1, 1)
    days = [day + datetime.timedelta(n) for n in range(200)]
    others = [datetime.datetime(2026, 1, 11, 9), datetime.datetime(2026, 1, 12, 9), "soon", 7, Decimal("2.5")]
    session = educe.parse(
        """relation due(at). relation probe(n, at).
        when probe(?n, ?d) and due(?x) and ?x <= ?d and ?x >= add_days(?d, -1) do add hit(?n, ?x)."""
    ).session()
    session.add_all("due", [(each,) for each in (*days, *others)])
    for n in range(100):
        session.add("probe", n, days[10])
        session.run()
    found = session.facts("hit")
    assert all({x for m, x in found if m == n} == {days[9], days[10], others[0]} for n in (0, 99))


def test_a_join_beside_a_counter_is_remembered_at_a_cost_that_follows_its_facts():
    """The older half of the jobs take part in it."""
    session, agenda = profiled(
        """relation clock(now). relation job(id, machine). relation down(machine).
        when clock(?t) as ?c and ?t < 50 and job(?j, ?m) and down(?m) and mod(?j, 2) = 0 do change ?c(now: ?t + 1)."""
    )
    session.add_all("job", [(j, j) for j in (*range(0, 2000, 2), *range(1, 2000, 2))])
    session.add_all("down", [(m,) for m in range(2000)])
    session.add("clock", 0)
    assert session.run() == 50
    assert tried(agenda) < 10 * 2000


def test_a_remembered_join_may_be_linked_by_a_chain_of_equations():
    session = educe.parse(
        """relation a(id, x). relation b(id, x). relation tick(n).
        when tick(_) and a(?p, ?x) and b(?r, ?x) and ?p = ?q and ?q = ?r do add hit(?q)."""
    ).session()
    session.add_all("a", [(i, i % 5) for i in range(300)])
    session.add_all("b", [(i, 7 if i else 0) for i in range(300)])
    for n in range(30):
        session.add("tick", n)
        assert session.run() == 1


def test_a_negation_of_a_changing_field_outlasts_the_first_empty_cell():
    session = educe.parse(
        """relation task(id, owner). relation worker(id). relation leaves(id).
        when leaves(?w) and task(_, ?w) as ?t do change ?t(owner: nobody).
        when worker(?w) and not task(_, ?w) do add idle(?w)."""
    ).session()
    session.add_all("task", [(i, i) for i in range(300)])
    session.add("worker", 5)
    assert session.run() == 0
    session.add("task", None, 300)
    for worker in (6, 300, 301):
        session.add("worker", worker)
    assert (session.run(), session.facts("idle")) == (1, [(301,)])


def test_an_equation_under_not_is_a_lookup():
    session, agenda = profiled(
        "relation a(x). relation b(id, y). when a(?x) and not (b(_, ?y) and ?y = ?x) do add free(?x)."
    )
    session.add_all("b", [(i, 2 * i) for i in range(1000)])
    session.add_all("a", [(i,) for i in range(2000)])
    assert session.run() == 1000
    assert tried(agenda) <= 2000


@pytest.mark.parametrize(
    "condition",
    ["a(?i, ?x) and ?x < 900 and b(?i, ?y) and ?y < 2", "b(?i, ?y) and ?y < 2 and a(?i, ?x) and ?x < 900"],
)
def test_a_join_starts_from_the_atom_whose_tests_leave_least(condition):
    session, agenda = profiled(
        f"relation a(id, x). relation b(id, y). relation tick(n). when tick(_) and {condition} do add hit(?i)."
    )
    session.add_all("a", [(i, i) for i in range(1000)])
    session.add_all("b", [(i, i) for i in range(1000)])
    for n in range(200):
        session.add("b", 1000 + n, 5)
        session.add("tick", n)
        assert session.run() == 2
    assert tried(agenda) < 10 * 1000


def test_a_rule_whose_phase_is_absent_tries_nothing():
    session, agenda = profiled(
        "relation phase(p). relation n(x). when n(?a) and n(?b) and phase(go) do stop."
    )
    session.add_all("n", [(i,) for i in range(1000)])
    assert (session.run(), tried(agenda)) == (0, 0)


def test_a_long_join_is_stopped_and_named():
    numbers = " ".join(f"n({i})." for i in range(100))
    text = f"{numbers} go. rule wide: when go and n(?a) and n(?b) and n(?c) and mod(?a + ?b + ?c, 7) > 7 do stop."
    session = educe.parse(text, limits=educe.Limits(work=50_000)).session()
    for attempt in (session.run, session.waiting):
        with pytest.raises(
            educe.LimitError, match="50,000 units of work and was matching rule wide"
        ) as caught:
            attempt()
        assert "--limit work=" in caught.value.help


def test_a_run_that_is_stopped_goes_on_without_loss():
    session = educe.parse(TRANSFER, limits=educe.Limits(work=5000)).session()
    session.add_all("transfer", [(i, 1) for i in range(20)])
    session.run()
    stopped = educe.parse(TRANSFER, limits=educe.Limits(firings=7)).session()
    stopped.add_all("transfer", [(i, 1) for i in range(20)])
    for left in (13, 6):
        with pytest.raises(educe.LimitError, match="limit of 7 firings"):
            stopped.run()
        assert len(stopped.facts("transfer")) == left
    assert stopped.run() == 6
    assert stopped.firings == session.firings


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("n = 0. rule spin: when n >= 0 do set n = n + 1.", "n"),
        ("n(0). rule spin: when ?m = max(?x for n(?x)) do add n(?m + 1).", "n(0)"),
        ("n(1). rule spin: n(?x + ?y) if n(?x) and n(?y).", "n(?x)"),
        ("n(0). rule spin: n(?x + 1) cf 0.999999 if n(?x).", "n(?x)"),
    ],
)
@pytest.mark.parametrize(
    ("limits", "words"), [({"work": 200_000}, "units of work"), ({"seconds": 0}, "0 seconds")]
)
def test_work_or_a_deadline_stops_a_runaway(text, query, limits, words):
    session = educe.parse(text, limits=educe.Limits(**limits)).session()
    with pytest.raises(educe.LimitError, match=words) as caught:
        session.run()
        session.query(query)
    assert "rule spin" in caught.value.message


def test_limits_are_read_from_settings():
    assert educe.Limits().changed(["work=1e9", "firings=2,000", "seconds=0.5"]) == educe.Limits(
        work=10**9, firings=2000, seconds=0.5
    )
    for setting in ("fires=1", "work=lots", "work=-1", "work=1.5", "work"):
        with pytest.raises(ValueError, match="limit"):
            educe.Limits().changed([setting])


def test_a_profile_counts_each_rule():
    session, agenda = profiled(
        """n(1). n(2). n(3). go. relation never(x).
        rule pairs: when go and n(?a) and n(?b) and ?a < ?b do add pair(?a, ?b).
        rule idle: when never(_) do stop."""
    )
    session.run()
    pairs, idle = agenda.profile()
    assert (pairs.rule.name, pairs.firings, pairs.seconds > 0, pairs.tried >= 12) == ("pairs", 3, True, True)
    assert idle[1:] == (0, 0, 0)


def test_every_copy_of_a_row_is_matched_and_changed_for_itself():
    for more in (
        "",
        "pay(bob, 1, lost) cf 0.9.",
    ):  # an uncertain fact makes the whole relation a concluded one
        session = educe.parse(
            f"""relation pay(who, amount, state). {more}
            when pay(ann, ?a, open) as ?f do change ?f(state: done). paid = sum(?a for pay(ann, ?a, done))."""
        ).session()
        session.add_all("pay", [("ann", 5, "open")] * 3 + [("ann", 5, "done")])
        assert (session.run(), session.query("paid").value) == (3, 20)


def test_a_host_function_may_look_at_the_agenda_and_add_facts():
    seen = []

    def look(n):
        seen.append(len(session.waiting()))
        session.add("note", n, None)

    text = """function look(n). relation note(n, more). n(1). n(2). n(3). go.
        when go and n(?x) as ?f do remove ?f; call look(?x). when note(?n, _) do add noted(?n)."""
    session = educe.parse(text, functions={"look": look}).session()
    assert (session.run(), seen, len(session.facts("noted"))) == (6, [2, 1, 0], 3)


@pytest.mark.parametrize(
    ("test", "offsets"),
    [
        ("(?i = ?a or ?i = ?b)", [0, 2]),
        ("?i in [?a, ?b]", [0, 2]),
        ("not (?i != ?a and ?b != ?i)", [0, 2]),
        ("?i in ?list", [0, 4]),
        ("(?i = ?a + 2 or ?end = ?a + 1 and ?i >= 0)", [0, 2]),
        ("abs(?i - ?a) <= 2", [-2, 0, 2]),
        ("?d = abs(?a - ?i) and 3 > ?d", [-2, 0, 2]),
        ("?i <= ?a and ?a <= ?end", [0]),
        ("?end > ?a and ?i < ?b + 1", [0, 2]),
    ],
)
def test_a_choice_a_distance_or_an_interval_costs_what_it_finds(test, offsets):
    """The spans begin at the even numbers. An odd probe, beyond the last of them, finds none."""
    session, agenda = profiled(
        f"""relation probe(a, b, list). relation span(start, end).
        when probe(?a, ?b, ?list) and span(?i, ?end) and {test} do add hit(?a, ?i).
        when probe(?a, ?b, ?list) and not (span(?i, ?end) and {test}) do add missed(?a)."""
    )
    session.add_all("span", [(i, i + 1) for i in random.Random(2).sample(range(0, 8000, 2), 4000)])
    inside, beyond = range(10, 7990, 20), range(8011, 8811, 2)
    for a in (*inside, *beyond):
        session.add("probe", a, a + 2, [a + 4, a, a])
        session.run()
    assert sorted(session.facts("hit")) == [(a, a + offset) for a in inside for offset in offsets]
    assert sorted(session.facts("missed")) == [(a,) for a in beyond]
    assert tried(agenda) < 100 * 800


def test_bookings_that_come_and_go_are_found_as_intervals():
    session, agenda = profiled(
        """relation request(start, end). relation booking(start, end).
        rule book priority 1: when request(?s, ?e) as ?r and not (booking(?a, ?b) and ?a < ?e and ?b > ?s)
        do remove ?r; add booking(?s, ?e).
        rule refuse: when request(_, _) as ?r do remove ?r."""
    )
    rng, booked = random.Random(3), []
    for _ in range(3000):
        start = rng.randrange(50_000)
        end = start + rng.choice([1, 5, 20, 300])
        session.add("request", start, end)
        session.run()
        booked += [(start, end)] * all(a >= end or b <= start for a, b in booked)
        if rng.random() < 0.2:
            session.remove("booking", *booked.pop(rng.randrange(len(booked))))
    assert sorted(session.facts("booking")) == sorted(booked)
    assert tried(agenda) < 30 * 3000


def test_a_choice_of_dates_also_finds_the_times_of_those_days():
    session = educe.parse(
        """relation due(at). relation probe(n, days).
        when probe(?n, ?days) and due(?t) and ?t in ?days do add hit(?n, ?t)."""
    ).session()
    morning = datetime.datetime(2026, 1, 5, 9)
    session.add_all("due", [(morning,), *zip(range(300))])
    for n in range(60):
        session.add("probe", n, [n, morning.date()] if n == 59 else [n])
        session.run()
    assert set(session.facts("hit")) == {(59, morning), *((n, n) for n in range(60))}


@pytest.mark.parametrize(
    ("condition", "order"),
    [
        ("?k = min(?j for item(?j, _))", lambda key: key),
        ("?k = max(?j for item(?j, _) and ?j < 5000)", lambda key: -key),
        ("?k = min(?j for item(?j, ?g)) and not (item(_, ?h) and ?h < ?g)", lambda key: (key % 2, key)),
        ("not (item(?j, ?h) and (?h > ?g or ?h = ?g and ?j < ?k))", lambda key: (-(key % 2), key)),
    ],
)
def test_the_least_by_an_aggregate_or_by_two_keys_needs_no_scan(condition, order):
    text = f'relation item(key, group). when item(?k, ?g) as ?f and {condition} do remove ?f; print "{{?k}}".'
    session = educe.parse(text, limits=educe.Limits(work=1_500_000)).session()
    session.add_all("item", [(key, key % 2) for key in random.Random(1).sample(range(3000), 3000)])
    session.run()
    assert list(map(int, session.output)) == sorted(range(3000), key=order)


@pytest.mark.parametrize("rows", [[], [(None,)]])
def test_a_scan_inside_a_condition_counts_as_work_and_is_stopped(rows):
    """No square is negative, so each of 3,000 facts tries all. The facts that were added stay."""
    text = "relation p(i). rule square: when p(?a) and not (not (p(?i) and ?i * ?i < 0 - ?a)) do add c(?a)."
    session = educe.parse(text, limits=educe.Limits(work=100_000)).session()
    assert session.add_all("p", [*zip(range(3000)), *rows]) >= 3000
    with pytest.raises(educe.LimitError, match="units of work and was matching rule square") as caught:
        session.run()
    assert caught.value.message.startswith("the run did")
    assert len(session.facts("p")) == 3000 + len(rows)


@pytest.mark.parametrize("condition", ["not (not ({}))", "count(?i for {}) = 1"])
def test_a_changed_row_finds_the_cases_that_a_test_ties_it_to(condition):
    """Trying each of 2,000 alarms again after each of 1,000 changes would pass the limit."""
    near = condition.format("visit(?i) and ?i > ?a and ?i <= ?a + 5")
    session = educe.parse(
        f"""relation alarm(at). relation visit(at). relation report(at).
        when alarm(?a) and {near} do add answered(?a).
        when report(?t) do add visit(?t).""",
        limits=educe.Limits(work=1),
    ).session()
    session.add_all("alarm", zip(range(0, 20_000, 10)))
    session.add_all("report", zip(range(3, 20_000, 20)))
    session.run()
    assert sorted(session.facts("answered")) == [*zip(range(0, 20_000, 20))]


def test_many_changed_rows_that_each_touch_most_cases_cost_one_pass():
    session = educe.parse(
        "relation order(id). relation reply(id). when order(?a) and not (not (reply(?i) and ?i > ?a)) do add seen(?a).",
        limits=educe.Limits(work=1),
    ).session()
    session.add_all("order", zip(range(4000)))
    session.add_all("reply", zip(range(3001)))
    assert session.run() == 3000
