"""Commands without a terminal, as a page would use them."""

import subprocess
import sys

import pytest

import educe
from educe.api import consultation_of
from educe.commands import replies as r
from educe.commands.dialogue import Dialogue
from educe.commands.dispatch import respond
from educe.commands.privacy import holds_no_answer

LAMP = """ask others "Do the others work?".
ask bulb: one of whole, broken "How is the bulb?".
ask age: number "How old?".
relation parent(a, b).
goal cause.
rule burnt: if others and bulb is broken then cause is filament.
"""


def dialogue_of(text):
    return Dialogue(consultation_of(educe.parse(text).session()))


def test_a_consultation_is_all_replies_and_prints_nothing(capsys):
    dialogue = dialogue_of(LAMP)
    *_, first = respond(dialogue, "consult")
    assert (first.question.name, first.again) == ("others", False)
    [second] = respond(dialogue, "y")
    assert second.menu == ["whole", "broken"]
    refusal, again = respond(dialogue, "purple")
    assert isinstance(refusal.error, educe.AnswerError)
    assert (again.question.name, again.again) == ("bulb", True)
    understood, conclusions, advice = respond(dialogue, "2")
    assert understood == r.Understood("broken")
    assert str(conclusions.tree) == "cause: filament"
    assert advice.words.code == "reply.next-how-or-change"
    [refusal] = respond(dialogue, "back twice")
    assert (refusal.error.code, refusal.error.cause.arguments) == ("reply.takes-nothing", {"command": "back"})
    assert capsys.readouterr() == ("", "")


def test_printed_lines_come_in_their_place_among_the_replies():
    dialogue = dialogue_of('order(1). order(2). rule ship: when order(?o) do print "sent {?o}".')
    assert [str(reply.words) for reply in respond(dialogue, "step 2")] == [
        "firing ship: order(2)",
        "sent 2",
        "firing ship: order(1)",
        "sent 1",
    ]


def test_commands_need_no_terminal_library():
    code = "import sys, educe.commands.dispatch, educe.commands.completion; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"click", "prompt_toolkit", "educe.frontends"} & set(loaded.split())


@pytest.mark.parametrize(
    "line",
    [
        "yes",
        "broken",
        "change others yes",
        ":CHANGE age=54",
        "what if others",
        "what-if age = 54",
        "others.",
        "not others.",
        "age = 54.",
        "parent(ann, bob).",
        "default age = 54.",
        "if others then ok. age = 54.",
        "rule mine: if others then ok.\nbulb is broken.",
        'test "me": given age = 54 expect cause is filament.',
        "save test 54 and broken",
        "retract others",
        "? age = 54",
        "age = 54?",
        "? parent(ann, ?x)",
        "how broken",
        "why not bulb is broken",
        "prove others",
    ],
)
def test_a_line_that_could_give_an_answer_away_is_private(line):
    assert not holds_no_answer(dialogue_of(LAMP), line)


@pytest.mark.parametrize(
    "line",
    ["how", "how cause", "show burnt", "change age", "load car", "? parent(?x, _)", "if others then ok."],
)
def test_a_harmless_line_is_private_only_at_a_question(line):
    dialogue = dialogue_of(LAMP)
    assert holds_no_answer(dialogue, line)
    list(respond(dialogue, "consult"))
    assert not holds_no_answer(dialogue, line)
