import json
import random
import subprocess
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pytest

import educe

HERE = Path(__file__).parent
SAMPLE = HERE / "loan.v1.json"
LOAN = (HERE / "loan.kb").read_text()


def test_opens_a_file_of_version_1():
    calls = []
    session = educe.load(HERE / "loan.kb", {"notify": calls.append}).resume(SAMPLE)
    assert (session.next_question().name, session.output, calls) == (
        "guarantor",
        ["That is a low income."],
        [],
    )
    session.answer("guarantor", "yes")
    assert (session.result()["approved"].value, session.result()["approved"].cf) == (True, 0.8)
    assert (session.today, session.facts("debt")) == (date(2027, 1, 2), [(400,)])


def test_a_file_that_the_first_release_wrote_resumes_whole():
    calls = []
    kb = educe.load(HERE / "saved" / "depot.kb", {"notify": calls.append})
    session = kb.resume(HERE / "saved" / "depot.json")
    assert (session.dropped, session.today) == ([], date(2027, 1, 2))
    assert session.output == ["weighed 3", "weighed 2", "weighed 1"]
    assert sorted(session.facts("weighed")) == [(1,), (2,), (3,)]
    assert [
        (answer.bindings["id"], answer.bindings["w"]) for answer in session.query("parcel(?id, ?w, _)")
    ] == [
        (1, Decimal("2.5")),
        (3, 7),
    ]
    assert session.next_question().name == "budget"
    session.answer("budget", 20)
    assert (session.result()["send"].value, session.result()["send"].cf) == (True, 0.8)
    session.answer("urgent", "yes")  # the answer about the courier was kept, and its call has been made
    assert (session.next_question(), session.output[-1], calls) == (None, "van booked", [])


def test_a_session_travels_as_a_dictionary():
    kb = educe.parse(LOAN, {"notify": lambda text: None})
    session = kb.resume(SAMPLE)
    state = session.to_dict()
    assert state == json.loads(json.dumps(state))
    resumed = kb.resume(state)
    assert (resumed.answers, resumed.facts("debt")) == (session.answers, [(400,)])
    with pytest.raises(educe.LoadError, match="the dictionary is no saved session"):
        kb.resume({"income": 3})


def test_run_and_query_start_from_a_saved_session(cli, tmp_path):
    session = educe.load("car").session()
    session.give("not engine_turns; battery_age = 6")
    session.save(tmp_path / "s.json")
    assert cli("query", "car", "battery_age + 1", "--session", tmp_path / "s.json").stdout == "7\n"
    done = cli("run", "car", "--session", tmp_path / "s.json", "--goal", "battery_age", "--json")
    assert json.loads(done.stdout)["goals"]["battery_age"]["values"] == [{"value": 6, "cf": 1}]


def test_a_new_process_goes_on_and_finds_the_knowledge_base_beside_the_file(tmp_path):
    done = subprocess.run(
        ["educe", "resume", SAMPLE], input="y\n", text=True, capture_output=True, cwd=tmp_path
    )
    assert "Do you have a guarantor?" in done.stdout
    assert "approved: yes" in done.stdout
    assert "low income" not in done.stdout


@pytest.mark.parametrize(
    ("old", "new", "words", "kept"),
    [
        ("employed", "salaried", "employed does not fit job", ["income"]),
        ("job", "work", "nothing called `job`", ["income"]),
        ('"EUR"', '"USD"', "given in EUR", ["job"]),
        ("number 0..", "number 1600..", "1500.5 does not fit income", ["job"]),
        (
            'ask job: one of employed, freelance "How do you work?"',
            "job is employed",
            "no longer a question",
            ["income"],
        ),
        ("debt(", "debt(_, ", None, None),
    ],
)
def test_a_changed_knowledge_base_keeps_what_fits(old, new, words, kept):
    text = LOAN.replace(old, new).replace("relation debt(_,", "relation debt(to,")
    session = educe.parse(text, {"notify": print}).resume(SAMPLE)
    [dropped] = session.dropped
    assert (words or "other fields") in dropped
    assert [given.name for given in session.answers] == (kept or ["income", "job"])


def test_every_kind_of_value_survives(tmp_path):
    kb = educe.parse('relation r(v). ask m: any text "?". ask t: text "?". ask u "?". ask k(?x): number "?".')
    values = [
        1,
        2**70,
        Decimal("0.1"),
        "1",
        "é\n\x1b",
        True,
        date(2027, 1, 2),
        datetime(2027, 1, 2, 9, 30),
        (1, ("a",)),
    ]
    values.append(educe.Structure("f", (1, "b")))
    session = kb.session(goals=["k(a)"])
    session.add_all("r", [(value,) for value in values])
    session.give({"m": [], "t": "yes", "u": None, "k(a)": (2.5, 0.6)})
    session.save(tmp_path / "s.json")
    resumed = kb.resume(tmp_path / "s.json")
    assert [(type(v), v) for (v,) in resumed.facts("r")] == [(type(v), v) for v in values]
    assert (resumed.answers, list(resumed.result())) == (session.answers, ["k(a)"])
    assert (tmp_path / "s.json").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("steps", range(10))
def test_a_run_goes_on_where_it_was_saved(steps, tmp_path):
    kb = educe.load(HERE.parent / "cases" / "actions.kb")
    session = kb.session()
    session.add("order", 4, "nut", "open")
    session.run(steps)
    session.save(tmp_path / "s.json")
    resumed = kb.resume(tmp_path / "s.json")
    assert list(map(str, resumed.waiting())) == list(map(str, session.waiting()))
    assert resumed.run() == session.run()
    assert resumed.output == session.output
    for name in ("order", "stock", "shipped", "heard", "live"):
        assert sorted(resumed.facts(name)) == sorted(session.facts(name))


def test_the_order_of_answers_survives_for_recency(tmp_path):
    kb = educe.load(HERE.parent / "cases" / "strategy.kb")
    session = kb.session()
    session.give("drill; smoke")
    session.save(tmp_path / "s.json")
    assert kb.resume(tmp_path / "s.json").result()["by_time"].value == "leave"


def test_save_overwrites_only_a_session(tmp_path):
    session, notes = educe.parse('ask a "?".').session(), tmp_path / "notes.kb"
    notes.write_text("mine")
    with pytest.raises(educe.Error, match="is no saved session"):
        session.save(notes)
    assert notes.read_text() == "mine"
    with pytest.raises(educe.Error, match="cannot write"):
        session.save(tmp_path / "missing" / "s.json")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("{", "not JSON"),
        ('{"age": 3}', "is no saved session"),
        ('{"format": "educe-session", "version": 3}', "version 3"),
        (SAMPLE.read_text().replace("0.8", "8"), "damaged at history.3"),
        ("[" * 100_000, "not JSON"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_refused(text, words, tmp_path, cli):
    (tmp_path / "s.json").write_text(text)
    done = cli("resume", tmp_path / "s.json", "--kb", HERE / "loan.kb")
    assert (done.exit_code, words in done.stderr) == (2, True)


def test_no_damage_gives_anything_but_an_error(tmp_path):
    kb, rng = educe.parse(LOAN, {"notify": lambda text: None}), random.Random(0)
    kb.resume(SAMPLE).save(tmp_path / "whole.json")
    junk = [
        None,
        True,
        -1,
        1e308,
        "",
        "debt",
        "job",
        "approved",
        "remove",
        "set",
        "run",
        [],
        [[]],
        {},
        {"nothing": True},
    ]
    junk += [
        [[None, 1]],
        {"number": "NaN"},
        {"number": "1e9999999"},
        {"date": "x"},
        [[1, 2]],
        [[{"nothing": True}]],
    ]
    refused = 0
    for _ in range(400):
        content = node = json.loads((tmp_path / "whole.json").read_text())
        while True:
            key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
            if not (node[key] and isinstance(node[key], dict | list)) or rng.random() < 0.15:
                break
            node = node[key]
        node[key] = rng.choice(junk)
        (tmp_path / "s.json").write_text(json.dumps(content))
        try:
            session = kb.resume(tmp_path / "s.json")
            session.next_question()
            str(session.how())
        except educe.Error:
            refused += 1
    assert 50 < refused < 400
