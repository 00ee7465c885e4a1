"""Text, joins, dates beside times, equal rows, and defaults for inputs."""

import random
from collections import Counter
from datetime import date, datetime

import pytest

import educe

CHAINS = pytest.mark.parametrize("chain", ["forward", "backward"])

# Text

UNRELATED = [
    'ask tier: one of basic, pro, yes "?".',
    'ask size: one of PRO, Gold "?".',
    "colour(pro). colour(GOLD).",
    "attribute other: one of gold, silver. other is gold.",
    'test "t": expect pro = pro.',
]


@pytest.mark.parametrize("other", UNRELATED)
def test_an_unrelated_statement_changes_no_text(other):
    rules = """
        ask code: text "?". ask card: one of gold, silver "?". function shout(x).
        echo = code. has_pr if contains(code, "PR"). same if code = "PRO". shown = card.
        loud = shout(code). literal = "Gold". word is pro if card is gold.
        goal echo, has_pr, same, shown, loud, literal, word.
    """
    for text in (other + rules, rules + other):
        result = educe.parse(text, functions={"shout": str.upper}).run({"code": "PRO", "card": "GOLD"})
        assert [result[goal].value for goal in result.outcomes] == [
            "PRO",
            True,
            True,
            "gold",
            "PRO",
            "Gold",
            "pro",
        ]
        assert educe.parse(text, functions={"shout": str.upper}).run('code is "Yes"')["echo"].value == "Yes"


def test_a_declaration_leaves_the_rows_of_another_relation_alone():
    session = educe.parse('ask tier: one of basic, pro "?". relation item(code).').session()
    session.add("item", "PRO")
    assert session.facts("item") == [("PRO",)]


def test_text_spells_the_words_that_it_is_compared_with():
    kb = educe.parse("""
        ask colour: text "?". ask tier: one of gold, basic "?". relation card(who, level).
        stop if colour is red. member(?w) if tier is ?t and card(?w, ?t). same if "GOLD" = tier.
    """)
    session = kb.session()
    session.give({"colour": "Red", "tier": "gold", "card": [("ann", "Gold")]})
    assert [session.query(text).status for text in ("stop", "member(ann)", "same")] == ["yes"] * 3
    assert session.query("card(?w, ?level)", level="GOLD")[0].bindings == {"w": "ann"}


def test_two_declarations_that_are_compared_may_spell_a_choice_differently():
    kb = educe.parse('ask a: one of Gold, tin "?". ask b: one of gold, lead "?". same if a = b.')
    assert kb.run({"a": "gold", "b": "gold"})["same"].value is True


# Joins

LOOKUP = 'ask code: text "?". fee = ?r if code is ?z and zone(?z, ?r). goal fee.'


@pytest.mark.parametrize(
    "rules, case",
    [
        ('relation zone(zip, rate) from "zones.csv".', {}),
        ("zone(90210, 7).", {}),
        ("relation zone(zip, rate).", {"zone": [(90210, 7)]}),
        ('relation raw(zip, rate) from "zones.csv". zone(?z, ?r) if raw(?z, ?r).', {}),
    ],
)
def test_an_untyped_field_is_read_as_what_it_is_joined_with(rules, case, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "zones.csv").write_text("zip,rate\n90210,7\n")
    assert educe.parse(rules + LOOKUP).run({"code": "90210", **case})["fee"].value == 7


TYPED = 'relation a(id: text). relation b(id: integer). relation c(on: date). relation d(at: time). ask n: number "?".'


@pytest.mark.parametrize(
    "rule",
    [
        "x if a(?i) and b(?i).",
        "x if a(?i) and b(?j) and ?i != ?j.",
        "x if a(?i) and ?i = 5.",
        "x if a(?i) and ?i in [1, 2].",
        "x if a(?i) and ?i = n.",
        "x if n is ?i and a(?i).",
        "x if b(?i) and a(?i + 1).",
        "e(?i) if a(?i). x if e(?i) and b(?i).",
        "x = count(?i for a(?i) and b(?i)).",
        "x if c(?i) and d(?i).",
        'when a(?i) and not b(?i) do print "x".',
    ],
)
def test_types_that_can_never_meet_are_refused(rule):
    with pytest.raises(educe.LoadError, match="can never match"):
        educe.parse(f"{TYPED}\n{rule}")


@pytest.mark.parametrize(
    "rule",
    [
        "x(?i) if a(?i) or b(?i).",
        "x if not a(?i) and not b(?i).",
        "x = count(?i for a(?i)) + count(?i for b(?i)).",
        "e(?i) if a(?i). e(?i) if b(?i). x if e(?i) and b(?i).",
        "x if b(?i) and n is ?i.",
    ],
)
def test_types_that_only_stand_side_by_side_load(rule):
    assert educe.parse(f"{TYPED}\n{rule}").run({"a": [("1",)], "b": [(1,)], "n": 1}).outcomes


# A time beside a date


@CHAINS
@pytest.mark.parametrize(
    "condition",
    [
        "sold = due",
        "not sold != due",
        "sold <= due and due >= sold and not sold > due",
        "sold is 2026-06-30",
        "sold = 2026-06-30",
        "due is 2026-06-30T09:00",
        "sold in [2026-06-29, 2026-06-30]",
        "sold is ?t and ?t in [2026-06-30]",
        "sold in 2026-01-01..2026-06-30",
        "max(sold, due) = due and min(sold, 2026-07-01) = sold",
        "contains([2026-06-30], sold)",
        "sale(2026-06-30)",
        "sale(?t) and ?t = due",
        "sale(?t) and holiday(?d) and ?d = ?t",
        "seen(?t) and ?t = 2026-06-30",
        "seen(?t) and holiday(?d) and ?t = ?d",
        "not (seen(?t) and holiday(?d) and ?t != ?d)",
        "max(?m for seen(?m) or holiday(?m)) = due",
        "holiday(?d) and not (not (sale(?t) and ?t = ?d))",
        "holiday(?d) and not (not (seen(?t) and ?d = ?t))",
        "holiday(?d) and ?same = add_days(?d, 0) and seen(?t) and ?t = ?same",
        "holiday(?d) and ?same = add_days(?d, 0) and not (not (sale(?t) and ?t = ?same))",
    ],
)
def test_a_time_is_compared_with_a_date_by_its_day(condition, chain):
    kb = educe.parse(f"""
        ask sold: time "?". ask due: date "?". relation sale(at: time). relation holiday(on: date).
        sale(2026-06-30T14:00). seen(2026-06-30T14:00). holiday(2026-06-30). one(1).
        plain if {condition}. listed(?n) if one(?n) and {condition}.
    """)
    for _ in range(60):  # a file that runs often gets other code
        result = kb.run({"sold": datetime(2026, 6, 30, 14), "due": date(2026, 6, 30)}, chain=chain)
    assert (result["plain"].value, result["listed(1)"].value) == (True, True)


# Equal rows

COUNTING = """
    relation line(who, amount: number). relation extra(amount: number). known(ann). known(bob).
    total = sum(?a for line(_, ?a)). lines = count(_ for line(_, _)). pairs = count(?a for line(_, ?a) and extra(?a)).
    kinds = count(distinct ?a for line(_, ?a)). threes = count(?w for known(?w) and line(?w, 3)).
    spent(?w) = sum(?a for line(?w, ?a)) if known(?w). points += ?a if line(_, ?a).
    either = sum(?a for line(ann, ?a) or line(bob, ?a) and ?a > 3).
"""


@pytest.mark.parametrize("seed", range(6))
def test_aggregates_count_equal_rows_through_every_change(seed):
    rng, session = random.Random(seed), educe.parse(COUNTING).session()
    lines, extras = [], []
    for _ in range(25):
        row = rng.choice(["ann", "bob"]), rng.randint(3, 4)
        match rng.randrange(5):
            case 0:
                session.add("line", *row)
                lines += [row] * (row not in lines)
            case 1:
                session.remove("line", *row)
                lines = [other for other in lines if other != row]
            case 2:
                session.add_all("extra", [row[1:]])
                extras.append(row[1])
            case _:
                rows = [row] * rng.randint(1, 2)
                session.add_all("line", rows)
                lines += rows
        amounts, counts = [amount for _, amount in lines], Counter(lines)
        expected = {
            "total": sum(amounts),
            "points": sum(amounts),
            "lines": len(lines),
            "pairs": sum(extras.count(amount) for amount in amounts),
            "kinds": len(set(amounts)),
            "threes": amounts.count(3),
            "spent(ann)": sum(amount for who, amount in lines if who == "ann"),
            "either": 3 * counts["ann", 3] + 4 * max(counts["ann", 4], counts["bob", 4]),
        }
        for chain in ("forward", "backward"):
            assert {name: session.query(name, chain).value for name in expected} == expected


@CHAINS
def test_equal_stated_rows_count_beside_rules(chain):
    kb = educe.parse("relation line(n). line(?n) if bonus(?n). bonus(5). total = sum(?n for line(?n)).")
    assert kb.run({"line": [(3,), (3,), (4,)]}, chain=chain)["total"].value == 15


def test_a_repeated_answer_counts_for_each_instance():
    kb = educe.parse('ask paid(?w): any number "?". goal total. total = sum(?x for paid(ann) is ?x).')
    assert kb.run({"paid(ann)": [100, 100, 250]})["total"].value == 450


# A default for an input

TAX = """
    ask income: number "?". ask deductions: number "?". ask receipts "?". ask audited "?".
    default deductions = 0. taxable = income - deductions. simple if deductions = 0 or receipts.
"""


def interview(kb, answers):
    session, asked = kb.session(), []
    while question := session.next_question():
        asked.append(question.name)
        session.answer(question, answers[question.name])
    return asked, session.result()


@pytest.mark.parametrize("reply, taxable", [("30", 70), ("unknown", 100)])
def test_an_input_with_a_default_is_asked(reply, taxable):
    asked, result = interview(educe.parse(TAX + "goal taxable."), {"income": 100, "deductions": reply})
    assert (asked, result["taxable"].value) == (["income", "deductions"], taxable)
    assert ("assumed" in result.how("taxable")) == (reply == "unknown")


def test_a_case_that_leaves_it_out_gets_the_default():
    outcome = educe.parse(TAX + "goal taxable.").run({"income": 100})["taxable"]
    assert (outcome.value, outcome.missing) == (100, [])


@pytest.mark.parametrize("reply, more", [("0", []), ("unknown", []), ("5", ["receipts"])])
def test_nothing_else_is_asked_for_the_sake_of_a_default(reply, more):
    asked, _ = interview(educe.parse(TAX + "goal simple."), {"deductions": reply, "receipts": True})
    assert asked == ["deductions", *more]


def test_an_action_rule_does_not_fire_on_a_default_before_its_question():
    kb = educe.parse('ask n: number "?". default n = 0. when n = 0 do print "none".')
    assert interview(kb, {"n": 3})[1].output == []
    assert interview(kb, {"n": "unknown"})[1].output == ["none"]


def test_a_rule_that_decides_an_input_spares_its_question_and_a_default_does_not():
    kb = educe.parse("""
        ask pupil "?". ask age: number "?". ask retired "?".
        if pupil then age = 12. default age = 70 if retired. goal fare. fare = age / 10.
    """)
    assert interview(kb, {"pupil": True})[0] == ["pupil"]
    assert interview(kb, {"pupil": False, "age": 40})[0] == ["pupil", "age"]
    assert interview(kb, {"pupil": False, "age": "unknown", "retired": True})[1]["fare"].value == 7


@pytest.mark.parametrize("rule", ["hit(?a) if {}.", "relation hit(who). when {} do add hit(?a)."])
@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("visit(?a, ?t) and holiday(?d) and ?t = ?d", [("ann",)]),
        ("visit(?a, ?t) and not (holiday(?d) and ?t = ?d)", []),
    ],
)
def test_an_untyped_time_from_the_host_does_not_miss_its_day_in_silence(rule, condition, expected):
    def hits(fields):
        session = educe.parse(
            f"relation visit({fields}). relation holiday(on). {rule.format(condition)}"
        ).session()
        session.add("holiday", date(2027, 1, 1))
        session.add("visit", "ann", datetime(2027, 1, 1, 9))
        session.run()
        return session.facts("hit")

    with pytest.raises(educe.AnswerError, match="`: time`"):
        hits("who, at")
    assert hits("who, at: time") == expected
