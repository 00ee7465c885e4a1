"""The bundled rule knowledge bases, used as a person or a program uses them."""

import random
from decimal import Decimal
from pathlib import Path

import pytest

import educe


def interview(kb, answer):
    session, asked = kb.session(), []
    while question := session.next_question():
        asked.append(question.name)
        session.answer(question.name, answer(question))
    return asked, session


def test_the_transcript_of_the_flat_battery(cli):
    done = cli("consult", "car", input=(Path(__file__).parents[1] / "cli" / "flat_battery.txt").read_text())
    assert "error" not in done.stderr
    assert "a flat or worn battery, almost certainly (cf 0.928)" in done.stdout
    assert "rule flat_battery" in done.stdout


@pytest.mark.parametrize(("name", "most"), [("car", 11), ("animals", 7)])
def test_an_interview_is_short_whatever_the_answers(name, most):
    kb, chance = educe.load(name), random.Random(1)
    for _ in range(60):
        asked, _ = interview(kb, lambda question: chance.choice(question.choices or ["0", "4"]))
        assert len(asked) <= most


def test_the_printer_tries_one_fix_after_another():
    answers = {
        "trouble": ["silent"],
        "power_light": ["no", "yes"],
        "test_page": ["yes"],
        "jobs_waiting": ["yes"],
        "link": ["network"],
        "works_now": ["no", "no", "yes"],
    }
    _, session = interview(educe.load("printer"), lambda question: answers[question.name].pop(0))
    assert not any(answers.values())
    assert [line.split()[0] for line in session.output] == ["Push", "Cancel", "Put"]
    assert (session.facts("cure"), session.result()["outcome"].value) == ([("network",)], "mended")


def test_nothing_is_asked_of_an_organism_that_its_stain_rules_out():
    answers = {"organism": "a, b", "gram(a)": "negative", "shape(a)": "rod", "grows_in_air(a)": "yes"}
    answers |= {"site(a)": "urine", "compromised": "no", "gram(b)": "positive", "shape(b)": "coccus"}
    answers |= {"growth(b)": "clumps"}
    asked, session = interview(
        educe.load("infection"), lambda question: answers.get(question.name, "unknown")
    )
    assert sorted(asked) == sorted(answers)
    assert session.result()["identity(a)"].cf == pytest.approx(0.9)  # 1 - 0.2 × 0.5


def test_the_order_monitor_follows_events():
    session = educe.load("orders").session()

    def happens(name, **fields):
        session.add(name, **fields)
        session.run()
        return {row[0]: row[-1] for row in session.facts("order")}

    lamps = {"customer": "acme", "item": "lamp", "state": "new"}
    happens("stock", item="lamp", left=10, reorder_at=3)
    assert happens("order", id=1, quantity=7, amount=700, **lamps) == {1: "accepted"}
    assert happens("order", id=2, quantity=4, amount=400, **lamps) == {1: "accepted", 2: "held"}
    assert happens("payment", id=1, order=1, amount=350) == {1: "accepted", 2: "held"}
    assert happens("payment", id=2, order=1, amount=350) == {1: "shipped", 2: "held"}
    assert sorted(session.facts("alert")) == [("credit", 2), ("reorder", "lamp")]
    assert happens("approved", order=2)[2] == "accepted"
    assert happens("payment", id=3, order=2, amount=400)[2] == "accepted"  # three lamps are left
    assert happens("delivery", id=1, item="lamp", quantity=20)[2] == "shipped"
    assert (session.facts("stock"), session.facts("alert")) == ([("lamp", 19, 3)], [("credit", 2)])
    assert session.output == [
        "order 2 is held: credit",
        "order 1 is shipped",
        "reorder lamp: 3 left",
        "order 2 is released",
        "order 2 is shipped",
    ]


def test_a_family_is_interviewed_and_gets_its_letter(cli):
    """Sam has 52 weeks at £25.60 and Al 43 at £16.95. £8,000 over the threshold takes back 40%."""
    adults = ["y", "Kim", "£68,000", "y", "Lee", "59,000", "n"]
    children = ["y", "Sam", "y", "y", "Al", "n", "5 June 2024", "1/6/2024", "05/04/2025", "n"]
    done = cli("consult", "family_tax", input="\n".join(["2024", *adults, *children, ""]))
    assert "The claim for Al cannot end before it begins." in done.stdout + done.stderr
    assert "Lee pays £11,032.00 of income tax" in done.stdout
    assert (
        "You get £2,060.05 of Child Benefit" in done.stdout and "£824.00 of it is taken back" in done.stdout
    )


def test_lowering_the_additional_rate_threshold_costs_five_points_on_the_difference():
    kb, adults = educe.load("family_tax"), [{"name": "Kim", "income": 175_000}]
    before, after = (kb.run({"tax_year": year, "adult": adults})["income_tax"].value for year in (2022, 2023))
    assert after - before == (150_000 - 125_140) * Decimal("0.05") == 1243
