"""Equal rows all count, and a session keeps them."""

import gc
import json
from decimal import Decimal
from pathlib import Path

import pandas
import pytest

import educe

SAVED = Path(__file__).parents[1] / "consultation" / "saved"
LINES = 'relation line(amount: number). ask a "?". total = sum(?x for line(?x)). goal total, a.'
ROWS = [(3,), (3,), (4,)]


@pytest.mark.parametrize("rules", ["", 'when a do print "a".', 'when line(?x) do print "{?x}".'])
@pytest.mark.parametrize("asking_first", [False, True])
def test_equal_rows_survive_all_that_is_done_to_a_session(rules, asking_first):
    kb = educe.parse(LINES + rules)
    assert kb.run({"line": ROWS})["total"].value == 10
    session = kb.session()
    if asking_first:
        session.next_question()
    session.add_all("line", pandas.DataFrame({"amount": [3, 4]}))
    session.add_all("line", [3])
    assert session.add("line", 3) is False
    session.answer("a", True)
    session.back()
    for each in (session, session.copy(), kb.resume(json.loads(json.dumps(session.to_dict())))):
        assert (sorted(each.facts("line")), each.result()["total"].value) == (ROWS, 10)


def test_a_copy_of_a_row_of_the_file_is_saved():
    kb = educe.parse(LINES + "line(3).")
    session = kb.session()
    session.add_all("line", [3, 3])
    assert kb.resume(session.to_dict()).result()["total"].value == 9


def test_a_float32_column_keeps_its_shortest_form():
    session = educe.parse(LINES).session()
    session.add_all("line", pandas.DataFrame({"amount": [0.1]}, dtype="float32"))
    assert session.facts("line") == [(Decimal("0.1"),)]


def test_a_fraction_is_saved_exactly():
    kb = educe.parse("relation share(x). relation cake(x). cake(100). when cake(?x) do add share(?x / 3).")
    session = kb.session()
    session.run()
    resumed = kb.resume(json.loads(json.dumps(session.to_dict())))
    assert (resumed.query("share(?x) and ?x * 3 = 100").status, resumed.run()) == ("yes", 0)


@pytest.mark.parametrize(
    ("file", "added", "waiting"),
    [
        ("till.json", [("eve", 3)], ["bob", "ann", "ann", "ann"]),
        ("till_journal.json", [("eve", 3), ("fay", 4)], ["ann"] * 3),
    ],
)
def test_a_half_fired_run_of_version_1_over_equal_rows_goes_on(file, added, waiting):
    calls = []
    kb = educe.load(SAVED / "till.kb", {"notify": calls.append})
    first = kb.resume(SAVED / file)
    for session in (kb.resume(first.to_dict()), first):
        assert (session.dropped, session.output[:3], calls) == ([], ["eve 3", "dee 1", "dee 1"], [])
        assert sorted(session.facts("sale")) == [("ann", 5)] * 3 + [
            ("bob", 7),
            ("dee", 1),
            ("dee", 1),
            *added,
        ]
        assert (session.run(), calls) == (len(waiting), waiting)
        calls.clear()


def test_a_run_over_rows_leaves_nothing_for_the_collector():
    kb = educe.parse(LINES)
    kb.run({"line": ROWS}).to_dict()
    gc.collect()
    gc.disable()
    try:
        kb.run({"line": ROWS}).to_dict()
        assert gc.collect() == 0
    finally:
        gc.enable()
