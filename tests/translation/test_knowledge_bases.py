"""`educe translate`, and a knowledge base in another language."""

import re
from pathlib import Path

import pytest
from babel.messages.pofile import read_po, write_po

import educe
from educe.api import KnowledgeBase, rulebase_of
from educe.session.locating import bundled
from educe.translation import best_language, languages, translated, write_translation

RULES = """
title "Rail fares".
locale "en-GB".
section "About you".
ask age: integer 0..120 "How old are you?" help "In whole years; 5% of people round up".
ask card: one of (gold "Gold card"), no_card "Which card do you hold?".
ask each bag "Any bags?" more "Another bag?" called "the {colour(?bag)} bag":
  colour: text "What colour is it?".
require age < 110 else "{age} seems too old.".
attribute price: money unit "EUR" "your fare".
goal price, ticket.
table fares first:
  | age  | then price | because                 |
  | < 18 | 1200.50    | Under 18, as {age} is   |
  |      | 5          |                         |
rule kind: if card is gold then lounge is "open" because "Gold card".
when age < 18 do print "Bring your passport".
document ticket: "Pay {price}.".
"""
GERMAN = {
    "Rail fares": "Fahrpreise",
    "About you": "Über Sie",
    "How old are you?": "Wie alt sind Sie?",
    "In whole years; 5% of people round up": "In ganzen Jahren",
    "Gold card": "Goldkarte",
    "no card": "keine Karte",
    "Which card do you hold?": "Welche Karte haben Sie?",
    "Any bags?": "Gepäck?",
    "Another bag?": "Noch etwas?",
    "the {colour(?bag)} bag": "Tasche in {colour(?bag)}",
    "What colour is it?": "Welche Farbe?",
    "{age} seems too old.": "Zu alt: {age}.",
    "your fare": "Ihr Fahrpreis",
    "Under 18, as {age} is": 'Mit {age} ist man "unter 18"',
    "Bring your passport": "Pass mitbringen",
    "Pay {price}.": "Zahlen Sie {price}.",
}


def entries(path):
    with open(path, "rb") as file:
        return read_po(file)


def fill_in(path, translate):
    catalog = entries(path)
    for entry in catalog:
        if entry.id:
            entry.string = translate(entry.id)
    with open(path, "wb") as file:
        write_po(file, catalog)


@pytest.fixture
def fares(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    Path("fares.kb").write_text(RULES)
    assert cli("translate", "fares.kb", "--to", "DE").stdout == "fares.de.po: 0 of 16 texts translated\n"
    assert {entry.id for entry in entries("fares.de.po")} == {"", *GERMAN}
    fill_in("fares.de.po", GERMAN.get)


def in_language(language):
    return KnowledgeBase(translated(rulebase_of(educe.load("fares.kb")), language))


def test_every_text_is_translated_and_no_value_is(fares):
    kb = in_language("de-AT")
    question = kb.session().next_question()
    assert (kb.title, question.section) == ("Fahrpreise", "Über Sie")
    assert (question.prompt, question.help) == ("Wie alt sind Sie?", "In ganzen Jahren")
    assert kb.session("lounge").next_question() and languages(rulebase_of(kb))[-1] == "de"
    result = kb.run({"age": 9, "card": "Goldkarte"})
    assert result["ticket"].value == "Zahlen Sie 1.200,50\u00a0€." and result.output == ["Pass mitbringen"]
    assert 'Mit 9 ist man "unter 18"' in result.how("price") and result["lounge"].value == "open"
    with pytest.raises(educe.AnswerError, match="Zu alt: 115"):
        kb.run({"age": 115})


def test_a_session_goes_on_in_another_language(fares):
    session = in_language("de").session()
    session.answer("age", 9), session.answer("card", "keine Karte")
    resumed = in_language("fr").resume(session.to_dict())
    assert rulebase_of(in_language("de")).fingerprint() == rulebase_of(in_language("fr")).fingerprint()
    assert not resumed.dropped and resumed.result()["ticket"].value == "Pay €1,200.50."


def test_an_update_keeps_every_translation_and_doubts_those_whose_text_changed(fares, cli):
    Path("fares.kb").write_text(
        RULES.replace("How old are you?", "How old are you now?").replace('title "Rail fares".', "")
    )
    assert (
        "14 of 15 texts translated, and 1 marked fuzzy" in cli("translate", "fares.kb", "--to", "de").stdout
    )
    assert in_language("de").session().next_question().prompt == "How old are you now?"
    cli("translate", "fares.kb", "--to", "de")
    Path("fares.kb").write_text(RULES)
    cli("translate", "fares.kb", "--to", "de")
    assert in_language("de").title == "Fahrpreise"
    assert "Wie alt sind Sie?" in Path("fares.de.po").read_text("utf-8")


@pytest.mark.parametrize("wrong", ["Zu alt.", "Zu alt: {age} {card}."])
def test_a_translation_can_change_only_the_wording(wrong, fares, cli):
    fill_in("fares.de.po", (GERMAN | {"{age} seems too old.": wrong}).get)
    done = cli("run", "fares.kb", "--language", "de")
    assert done.exit_code == 2 and re.search(r"fares.de.po:\d+: only one of a text and its", done.stderr)


def test_a_damaged_file_is_refused_and_left_as_it_is(fares, cli):
    Path("fares.de.po").write_text('msgid "a"\nmsgstr "b"\noops\n')
    done = cli("translate", "fares.kb", "--to", "de")
    assert (
        done.exit_code == 2 and "fares.de.po:3" in done.stderr and "oops" in Path("fares.de.po").read_text()
    )


def test_a_document_in_a_file_has_its_translation_beside_it(fares):
    Path("fares.kb").write_text(RULES.replace('ticket: "Pay {price}."', 'ticket from "ticket.md"'))
    Path("ticket.md").write_text("Age {age}"), Path("ticket.de.md").write_text("Alter {age}")
    assert in_language("de").run({"age": 9})["ticket"].value == "Alter 9"


def test_consult_speaks_the_language(fares, cli):
    done = cli("consult", "fares.kb", "--language", "de", input="viele\n9\n")
    assert "Wie alt sind Sie?" in done.stdout and "Ihr Fahrpreis" in done.stdout
    assert "erwartet wird eine ganze Zahl von 0 bis 120" in done.stderr
    assert cli("consult", "fares.kb", "--language", "klingon").exit_code == 2
    assert "no translation into fr" in cli("run", "fares.kb", "--language", "fr").stderr


@pytest.mark.parametrize("name", ["car", "loan", "shipping", "infection"])
def test_a_translated_knowledge_base_passes_its_tests(name, cli, tmp_path):
    assert name in bundled() and cli("translate", name, "--to", "fr").exit_code == 2
    cli("examples", name, tmp_path)
    rulebase = rulebase_of(educe.load(tmp_path / f"{name}.kb"))
    fill_in(write_translation(rulebase, "fr").path, lambda text: f"{text} (fr)")
    kb = KnowledgeBase(translated(rulebase, "fr"))
    assert kb.session().next_question().prompt.endswith("(fr)") and all(test.passed for test in kb.test())


@pytest.mark.parametrize(
    ("header", "chosen"),
    [
        ("de-AT,de;q=0.9,en;q=0.8", "de"),
        ("ja, pt;q=0.4, en-US;q=0.5", "en-GB"),
        ("pt-PT", "pt-BR"),
        ("de;q=0, *", "en-GB"),
        ("zh-Hant-TW", "zh-Hant"),
        (";;,q=,\0", "en-GB"),
    ],
)
def test_the_browser_chooses(header, chosen):
    assert best_language(header, ["en-GB", "de", "pt-BR", "zh", "zh-Hant"]) == chosen
