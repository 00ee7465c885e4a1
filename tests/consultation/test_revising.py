import json
import random
from collections import Counter
from pathlib import Path

import pytest

import educe
from tests.consultation import programs

CASES = Path(__file__).parents[1] / "cases"
FIXES = """
ask kind: one of a, b "?". ask worked "Did it work?". relation trying(fix). relation cured(fix).
rule yes priority 9: when trying(?f) as ?t and worked do remove ?t; add cured(?f); stop.
rule no priority 9: when trying(?f) as ?t and not worked do remove ?t; forget worked.
rule one priority 3: when kind is a do print "try one"; add trying(one).
rule two priority 2: when kind is a do print "try two"; add trying(two).
rule three priority 1: when kind is b do print "try three"; add trying(three).
"""


def consult(session, answers):
    """Answers as far as they go. Gives the question that it ends on."""
    while (question := session.next_question()) and question.name in answers:
        session.answer(question.name, answers[question.name])
    return question and question.name


@pytest.mark.parametrize("seed", range(80))
def test_any_sequence_of_revisions_equals_a_fresh_run(seed, tmp_path):
    rng = random.Random(seed)
    text, calls = (programs.acting if seed % 2 else programs.concluding)(rng), []
    kb = educe.parse(text, {"note": calls.append})
    session, final = kb.session(), {}
    reference = educe.parse(text, {"note": lambda k: None})
    standing, seen = [], 0
    for _ in range(14):
        question = session.next_question()
        # Each rule prints its number and calls with it. A call of the run that stood is not made again.
        new, seen = [f"r{number}" for number in calls[seen:]], len(calls)
        assert max(Counter(standing + new).values(), default=1) == 1
        standing = list(session.output) if seed % 2 else []
        assert set(standing) <= {f"r{number}" for number in calls}
        fresh = reference.session()
        if not seed % 2:
            fresh.give(final)
        assert (question and question.name) == consult(fresh, final)
        assert {given.name for given in session.answers} == set(final)
        assert session.output == fresh.output
        expected = fresh.result() if seed % 2 else reference.run(final)
        if not question or not seed % 2:
            assert session.result().to_dict()["goals"].keys() == expected.to_dict()["goals"].keys()
            assert [goal.values for goal in session.result().values()] == [
                goal.values for goal in expected.values()
            ]
        step = rng.choice(["answer"] * 4 + ["change", "change", "back", "retract", "save", "what if"])
        name = question.name if question and step == "answer" else rng.choice(list(final) or ["a"])
        if step == "answer" and question or step == "change" and final:
            final[name] = programs.answer(rng, name)
            session.answer(name, final[name])
        elif step == "back":
            final.pop(session.back(), None)
        elif step == "retract":
            assert session.retract(name) == (name in final)
            final.pop(name, None)
        elif step == "save":
            made = list(calls)
            session.save(tmp_path / "s.json")
            session = kb.resume(tmp_path / "s.json")
            assert (calls, session.dropped) == (made, [])
        elif step == "what if":
            made = list(calls)
            session.what_if({name: programs.answer(rng, name)})
            assert calls == made


def test_an_answer_that_became_irrelevant_is_kept():
    session = educe.parse(
        'ask a "?". ask b "?". ask c "?". if a and b then g is x. if not a and c then g is y.'
    ).session()
    consult(session, {"a": True, "b": True})
    session.answer("a", False)
    assert consult(session, {"c": True}) is None
    session.answer("a", True)
    assert session.next_question() is None
    assert session.result()["g"].value == "x"


def test_an_answer_about_one_fix_is_none_about_another():
    session, shown = educe.parse(FIXES).session(), []
    session.on_print = shown.append
    for answer in ("a", "no", "yes"):
        session.answer(session.next_question().name, answer)
    assert (session.next_question(), session.facts("cured")) == (None, [("two",)])
    session.answer("kind", "b")
    assert (session.next_question().name, session.facts("cured")) == ("worked", [])
    assert shown == ["try one", "try two", "try three"]
    session.answer("kind", "a")
    assert (session.next_question(), session.facts("cured")) == (None, [("two",)])
    assert [session.back(), session.back()] == ["worked", "worked"]
    assert (session.next_question().name, session.output) == ("worked", ["try one"])


def test_what_a_host_function_added_survives_a_revision(tmp_path):
    text = 'ask a "?". ask b "?". function book(). relation ticket(n). when a do call book(). goal b.'
    numbers = iter(range(7, 99))
    kb = educe.parse(text, {"book": lambda: session.add("ticket", next(numbers))})
    session = kb.session()
    consult(session, {"a": True, "b": True})
    session.answer("b", False)
    session.save(tmp_path / "s.json")
    assert session.facts("ticket") == kb.resume(tmp_path / "s.json").facts("ticket") == [(7,)]


def test_a_revision_that_fails_changes_nothing():
    def risky(n):
        return 1 // n

    text = 'ask n: integer "?". function risky(n). when n is ?n do print "{?n}"; call risky(?n).'
    session = educe.parse(text, {"risky": risky}).session()
    consult(session, {"n": 1})
    with pytest.raises(educe.HostError):
        session.answer("n", 0)
    assert (session.query("n").value, session.output) == (1, ["1"])
    session.answer("n", 2)
    assert session.output == ["2"]


def test_restart_keeps_facts_and_makes_its_own_calls():
    calls = []
    text = 'ask a "?". function f(x). relation r(x). when a and r(?x) do call f(?x).'
    session = educe.parse(text, {"f": calls.append}).session()
    session.add("r", 1)
    consult(session, {"a": True})
    session.restart()
    assert (session.answers, session.facts("r")) == ([], [(1,)])
    consult(session, {"a": True})
    assert calls == [1, 1]


def test_what_if_gives_the_changes_and_leaves_the_session():
    session = educe.load(CASES / "unknown.kb").session()
    session.give("age = 30; not student")
    result = session.what_if({"age": 12})
    assert (result["pays"].value, session.result()["pays"].value) == (False, True)
    changes = [
        (change.name, change.before.value, change.after.value, change.goal) for change in result.changes
    ]
    assert changes == [("pays", True, False, True), ("exempt", False, True, False)]
    assert "pays: yes → no" in str(result)
    assert str(session.what_if("age = 31 and not student?")) == "nothing would change"


def test_what_if_tells_of_actions_and_does_none():
    calls = []
    text = 'ask a "?". function f(x). when a do print "hello"; call f(1).'
    session = educe.parse(text, {"f": calls.append}).session()
    session.on_print = calls.append
    result = session.what_if({"a": True})
    assert (result.printed, result.calls, calls) == (["hello"], ["f(1)"], [])


def test_what_if_on_relations():
    text = 'ask open "?". road(a, b). road(b, c) if open. way(?x, ?y) if road(?x, ?y) or road(?x, ?z) and way(?z, ?y).'
    session = educe.parse(text).session()
    session.answer("open", False)
    assert {change.name for change in session.what_if("open").changes} == {
        "road(b, c)",
        "way(b, c)",
        "way(a, c)",
    }


def test_what_if_on_a_network():
    text = 'ask ache "?". prob(cavity) = 0.2. prob(ache | cavity) = 0.6. prob(ache | not cavity) = 0.1. goal cavity.'
    [change] = educe.parse(text).session().what_if({"ache": True}).changes
    assert (change.before.distribution["yes"], change.after.distribution["yes"]) == pytest.approx((0.2, 0.6))


def test_what_if_on_the_command_line(cli):
    done = cli("what-if", CASES / "conflict.kb", "penguin", "--given", "bird; not penguin", "--json")
    [change] = json.loads(done.stdout)["changes"]
    assert (change["name"], change["after"]["values"][0]["value"]) == ("flies", False)
    assert cli("what-if", CASES / "conflict.kb", "pengiun").exit_code == 2
