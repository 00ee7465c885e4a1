"""What a session owes to the world outside: the date, and the calls that it makes."""

import json
import time
from datetime import date

import pytest

import educe

CARDS = """
relation card(id, expires: date).
valid(?c) if card(?c, ?e) and ?e >= today().
goal valid(?c).
"""
NOTICES = """
ask noted "?". function notify(card).
rule seen: when card(?c, _) do print "seen {?c}".
rule gone: when card(?c, ?e) and ?e < today() do print "expired {?c}"; call notify(?c).
"""
VALVE = """
ask hot "?". ask more "?". function valve(x). goal more.
rule a: when hot do call valve(open).
rule b: when not hot do call valve(shut).
"""


@pytest.fixture
def midnight(monkeypatch):
    """Calling it makes it the next day, by crossing the date line."""

    def move(zone="AAA-12"):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    move("AAA+12")
    yield move
    monkeypatch.undo()
    time.tzset()


def reopened(kb, session):
    return kb.resume(json.loads(json.dumps(session.to_dict())))


def test_today_follows_the_clock_unless_it_is_pinned(midnight):
    kb, day = educe.parse(CARDS), date.today()
    live, pinned = kb.session(), kb.session(today=day)
    for session in (live, pinned):
        session.add("card", 1, day)
        assert session.facts("valid") == [(1,)]
    earlier, saved, copy = live.result(), [live.to_dict(), pinned.to_dict()], live.copy()
    midnight()
    for session in (live, copy, kb.resume(saved[0])):
        assert (session.query("valid(1)").status, session.facts("valid"), session.today) == (
            "no",
            [],
            date.today(),
        )
    for session in (pinned, kb.resume(saved[1])):
        assert (session.facts("valid"), session.today) == ([(1,)], day)
    assert earlier["valid(1)"].value is True


@pytest.mark.parametrize("answered", [False, True])
def test_a_new_day_fires_what_it_makes_true_and_nothing_again(midnight, answered):
    calls = []
    kb = educe.parse(CARDS + NOTICES, {"notify": calls.append})
    session = kb.session()
    if answered:
        session.answer("noted", True)
    session.add_all("card", [(1, date(2000, 1, 1)), (2, date.today())])
    assert session.run() == 3
    saved, lines = session.to_dict(), list(session.output)
    midnight()
    for each in (session, kb.resume(saved)):
        assert (each.run(), each.run(), each.output) == (1, 0, [*lines, "expired 2"])
        each.answer("noted", False)
        again = reopened(kb, each)
        assert (again.run(), again.output) == (0, [*lines, "expired 2"])
    assert calls == [1, 2, 2]


def test_one_run_sees_one_day(midnight):
    text = """function wait(). relation seen(day). relation go(n). go(1). go(2).
    when go(?n) do add seen(today()); call wait(); print "{today()}"."""

    def wait():
        midnight()
        session.facts("seen")

    day, session = date.today(), educe.parse(text, {"wait": wait}).session()
    session.run()
    assert (session.output, session.today) == ([str(day)] * 2, date.today())


@pytest.mark.parametrize("saving", [False, True])
@pytest.mark.parametrize("going_back", [False, True])
def test_going_from_one_answer_to_another_and_back_calls_again(saving, going_back):
    calls = []
    kb = educe.parse(VALVE, {"valve": calls.append})
    session = kb.session()
    for hot in (True, True, False, False, True, False):
        if going_back:
            session.back()
        session.next_question()
        session.answer("hot", hot)
        session.next_question()
        session = reopened(kb, session) if saving else session
    assert calls == ["open", "shut", "open", "shut"]


def test_a_call_that_a_new_question_only_delays_is_not_made_twice():
    text = """ask a "?". ask b "?". ask c "?". function charge().
    rule first priority 2: when not a and b do print "b".
    rule second: when c do call charge()."""
    calls = []
    session = educe.parse(text, {"charge": lambda: calls.append(1)}).session()
    while question := session.next_question():
        session.answer(question, True)
    session.answer("a", False)
    assert session.next_question().name == "b"
    session.answer("b", True)
    assert (session.next_question(), session.output, calls) == (None, ["b"], [1])


def test_trying_a_case_makes_no_call():
    calls = []
    kb = educe.parse(VALVE + 'test "t": given hot; more expect more.', {"valve": calls.append})
    session = kb.session()
    assert session.what_if({"hot": True}).calls == ["valve(open)"]
    session.why_not("rule b")
    kb.check()
    assert calls == []


def test_now_follows_the_clock_and_a_replay_keeps_the_times_that_it_had(midnight):
    calls = []
    text = 'ask a "?". ask b "?". function log(t). when a do call log(now()). stamp = now(). goal b.'
    kb = educe.parse(text, {"log": calls.append})
    session = kb.session()
    session.answer("a", True)
    session.run()
    earlier = session.result()
    midnight("AAA+9")
    session.answer("b", True)
    for each in (session, reopened(kb, session)):
        assert (each.query("stamp").value - calls[0]).seconds // 3600 == 3
        reopened(kb, each).answer("b", False)
    assert (len(calls), (earlier["stamp"].value - calls[0]).seconds // 3600) == (1, 0)
