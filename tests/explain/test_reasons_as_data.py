"""A justification can be read by a program, and put into another language, without reading its English."""

import gettext
import json
from pathlib import Path

import pytest

import educe
from educe.messages import Message, render

CASES = Path(__file__).parents[1] / "cases"
LAMP = """ask a "?". ask b "?". ask c "?". ask colour: one of red, green, blue "?".
rule r: if (a or b and c) and colour in [red, blue] then ok.
rule s: if ok and a is unknown then fine.
"""


def nodes(tree):
    yield tree
    for support in tree.supports:
        yield from nodes(support)


@pytest.mark.parametrize("case", ["certainty", "conflict", "clauses", "instances", "strategy", "unknown"])
def test_every_node_of_the_rules_has_a_code(case):
    tree = educe.load(CASES / f"{case}.kb").run().how()
    said = [node for node in nodes(tree) if node.kind != "group"]
    assert said
    assert [node.claim for node in said if not isinstance(node.claim_words, Message)] == []
    json.dumps(tree.to_dict())


def test_a_rule_and_its_arithmetic_as_data():
    tree = educe.parse('ask a "?". rule r: if a then b cf 0.5.').run("a cf 0.8").how("b")
    [rule] = tree.to_dict()["supports"]
    assert (rule["code"], rule["arguments"]["name"]) == ("reason.named-rule", "r")
    assert rule["note_code"] == "reason.gives"
    assert rule["note_arguments"] == {"strength": "0.8", "cf": "0.5", "product": "0.4"}


def test_a_note_in_another_language():
    class German(gettext.NullTranslations):
        def pgettext(self, context, message):
            return {"reason.answer-was": "die Antwort war {value}", "reason.unknown": "unbekannt"}[context]

    tree = educe.parse(LAMP).run("a is unknown").how("a")
    assert render(tree.full_note, German()) == "die Antwort war unbekannt"


def test_a_test_tells_its_operator_and_the_branch_that_held():
    [rule] = educe.parse(LAMP).run("not a; b; c; colour is blue").how("ok").supports
    either, among = rule.supports
    assert (either.connective, either.branch.claim, either.branch.connective) == ("or", "b and c", "and")
    assert (among.connective, among.branch.claim) == (None, "colour is blue")


def test_a_conclusion_that_is_met_again_is_marked():
    tree = educe.parse('ask a "?". b if a. c if b. d if b and c.').run("a").how("d")
    first, second = (node for node in nodes(tree) if node.claim == "b")
    assert (first.repeated, second.repeated, second.note) == (False, True, "as above")


def test_the_default_of_an_input_is_shown_as_assumed():
    kb = educe.parse('ask n: number "N?". default n = 3. ok if n > 2.')
    for case in (None, "n is unknown"):
        assert "assumed, since n has no answer" in kb.run(case).how("ok")
    assert "assumed" not in kb.run("n = 3").how("ok")


def test_a_value_that_overrules_the_rules_is_shown_as_assumed():
    kb = educe.parse('ask total: number "?". discount = total / 10. price = total - discount.')
    text = str(kb.run({"total": 120}, assume={"discount": 19}).how("price"))
    assert "discount is 19: as answered; assumed in place of its rules" in text
    assert text.count("assumed") == 1


def test_a_repeated_value_of_an_answer_says_how_often_it_counts():
    kb = educe.parse('ask paid: any number "?". total = sum(?a for paid is ?a).')
    [rule] = kb.run({"paid": [100, 100, 250]}).how("total").supports
    [total] = rule.supports
    assert total.note == "3 matches"
    assert [node.text for node in total.supports] == [
        "paid is 100: as answered, and counts 2 times",
        "paid is 250: as answered",
    ]


def test_an_equal_row_says_how_often_it_counts(tmp_path):
    (tmp_path / "lines.csv").write_text("amount\n3\n3\n4\n")
    (tmp_path / "a.kb").write_text('relation line(amount) from "lines.csv". total = sum(?a for line(?a)).')
    [rule] = educe.load(tmp_path / "a.kb").run().how("total").supports
    twice, once = rule.supports[0].supports
    assert (twice.claim, twice.note_words.code, twice.note_words.arguments["count"]) == (
        "line(3)",
        "reason.counts",
        2,
    )
    assert (once.claim, once.note_words.code) == ("line(4)", "reason.stated")
