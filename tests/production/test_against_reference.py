"""Random action rules fire exactly as the naive reference has them, match for match."""

import os
import random
from datetime import date, datetime

import pytest

import educe
from tests.production.programs import CLAUSES, FUNCTIONS, WIDTHS, Maker, PhaseMaker, SearchMaker, program_text
from tests.reference.production import Machine

PLAIN = ["test", "test", "not", "not", "least", "bind", "choose"]
WORKED_OUT = ["not all", "exists", "every", "or", "at least", "aggregate", "input", "concluded"]
ROUNDS = int(os.environ.get("EDUCE_ROUNDS", "40"))


def described(firing):
    bindings = {f"?{name.lstrip('?')}": value for name, value in firing.bindings.items()}
    return int(firing.rule[1:]), bindings


def agree(rng, kinds, sizes=(0, 1, 1, 2, 2, 3, 4), values=4, facts=14, maker=Maker, count=(1, 4)):
    maker = maker(rng, values)
    rules = [maker.rule(kinds, rng.choice(sizes)) for _ in range(rng.randint(*count))]
    text = program_text(rules)
    session, machine = educe.parse(text, functions=FUNCTIONS).session(), Machine(rules, CLAUSES, FUNCTIONS)
    session.run(0)
    for turn in range(5):
        for _ in range(rng.randint(1, 4) if turn else facts):
            name, roll = rng.choice([*WIDTHS, "b", "c", "e", "e"]), rng.random()
            row = maker.row(name)
            if roll < 0.15 and machine.rows(name):
                row = rng.choice(machine.rows(name))[1]
                session.remove(name, *row)
                machine.remove(name, row)
            elif roll < 0.25 and machine.rows(name):
                row = rng.choice(machine.rows(name))[1]
                session.add_all(name, [row])
                machine.change(come=(name, row))
            else:
                session.add(name, *row)
                machine.add(name, row)
        if rng.random() < 0.3:
            most = rng.choice([1, 3, None])
            expected = [machine.describe(key)[::2] for key in machine.waiting()[:most]]
            assert list(map(described, session.waiting(most))) == expected, text
        most, before = rng.choice([1, 3, 12, 25]), len(session.firings)
        expected = [firing[::2] for firing in machine.run(most)]
        session.run(most)
        assert list(map(described, session.firings[before:])) == expected, text
        for name in WIDTHS:
            assert set(session.facts(name)) == {row for _, row in machine.rows(name)}, text
    return len(session.firings)


def many(seed, *arguments, **options):
    fired = [agree(random.Random(f"{seed} {number}"), *arguments, **options) for number in range(ROUNDS)]
    assert sum(fired) > 2 * ROUNDS


def test_joins_negations_and_bindings():
    many("plain", PLAIN)


def test_conditions_that_are_worked_out():
    many("worked out", PLAIN + WORKED_OUT * 2)


def test_plans_and_indexes_change_no_order(restless):
    many("restless", [*PLAIN, "least", "least", "test"], sizes=(1, 1, 2, 2, 3), values=6, facts=35)


def test_joins_by_equations(restless):
    many("equal", ["equal", "equal", "equal", "test", "not"], sizes=(2, 3, 4), values=3, facts=30)


def test_all_kinds_under_changing_plans(restless):
    many("everything", PLAIN + WORKED_OUT, facts=22)


def test_rules_in_phases(restless):
    many("phases", PLAIN, sizes=(0, 0, 1), values=3, facts=30, maker=PhaseMaker, count=(4, 9))


def test_choices_and_intervals(restless):
    many("search", ["join", "join", "not"], sizes=(1, 1, 2), values=7, facts=45, maker=SearchMaker)


def test_bounds_inside_aggregates(restless):
    kinds = ["exists", "aggregate", "aggregate", "concluded"]
    many("bounds", kinds, sizes=(1, 1, 1, 2), values=6, facts=30, maker=SearchMaker, count=(1, 2))


def test_long_rules():
    many("long", [*PLAIN, "exists"], sizes=(1, 13, 17, 24), values=2, facts=7)


@pytest.mark.parametrize("at_once", [False, True])
def test_many_rules_of_one_shape_share_their_tests(at_once):
    """Ranges, partners and lookups that many rules have in common are checked once, for one row or for many."""
    rng = random.Random(4)
    rules = []
    for _ in range(60):
        low, tests = rng.randrange(30), rng.sample(["<", "<=", ">", ">="], 2)
        bounds = [(sign, "?x", low + 9 * ("<" in sign)) for sign in tests] * (rng.random() < 0.9)
        kind = rng.randrange(3)
        atoms = [("atom", "e", ["?x", "?y", kind]), ("atom", "b", ["?y", rng.randrange(2)])]
        rules.append((rng.randrange(2), atoms + bounds * bool(kind), [("add", "a", [0])]))
    session, machine = educe.parse(program_text(rules)).session(), Machine([], {}, {})
    rows = {"b": [(y, y % 3) for y in range(4)]}
    rows["e"] = list({(rng.randrange(-2, 42), rng.randrange(40), rng.randrange(3)): 0 for _ in range(700)})
    for name, each in rows.items():
        session.add_all(name, each) if at_once else [session.add(name, *row) for row in each]
        for row in each:
            machine.change(come=(name, row))
    machine.rules = rules
    machine.settle()
    machine.matches = {
        key: max(key[1])[0] for key in machine.matches
    }  # with no negation, that of its newest fact
    assert (
        list(map(described, session.waiting()))
        == [machine.describe(key)[::2] for key in machine.waiting()]
        != []
    )


@pytest.mark.parametrize(
    ("condition", "fired"),
    [
        ("b(?y) and ?x != ?y", 2),
        ("b(?y) and (?x = ?y or ?y = 7)", 2),
        ("not (b(?y) and ?y != 7 and (?x = ?y or ?y = 8))", 0),
    ],
)
def test_a_join_takes_a_time_as_equal_to_its_day(condition, fired):
    session = educe.parse(f"relation a(x). relation b(y). when a(?x) and {condition} do print ?x.").session()
    session.add_all("b", [(datetime(2024, 3, 1, 9),), (datetime(2024, 3, 2, 9),), (7,)])
    session.add("a", date(2024, 3, 1))
    assert session.run() == fired


@pytest.mark.parametrize(
    ("arrival", "rules"),
    [
        ("b", ""),
        ("late", "when late(?t) do add b(?t)."),
        ("late", "when late(?t) as ?l and b(0) as ?f do remove ?l; change ?f(y: ?t)."),
        ("late", "b(?t) if late(?t)."),
    ],
)
def test_the_first_time_may_come_after_a_join_has_run(restless, arrival, rules):
    session = educe.parse(
        f"""relation a(x). relation b(y). relation late(at). b(0). b(1). {rules}
        when a(?n) and b(?y) and (?y = add_days(2024-02-29, ?n) or ?y = ?n) do add same(?n)."""
    ).session()
    for n in range(2, 9):
        session.add("a", n)
        session.add("b" if arrival == "b" else "a", -n)
        session.run()
    session.add(arrival, datetime(2024, 3, 3, 9))
    session.run()
    assert (3,) in session.facts("same") and (4,) not in session.facts("same")


def test_a_day_equals_the_earliest_time_of_its_group():
    session = educe.parse(
        """relation order(day, user). relation visit(at, user).
        when order(?d, ?u) and ?d = min(?t for visit(?t, ?u)) do add out(?u)."""
    ).session()
    session.add_all("order", [(date(2026, 1, 5), 1), (date(2026, 1, 6), 2)])
    session.add_all("visit", [(datetime(2026, 1, 5, 9), 1), (datetime(2026, 1, 7, 9), 2)])
    session.run()
    assert list(session.facts("out")) == [(1,)]
