"""Nothing that only tries a case makes a `call` action reach the host."""

import pytest

import educe

RULES = """
ask amount: number "?". ask urgent "?". function pay(amount). n = 0.
goal verdict.
if amount > 100 then verdict is large. if urgent then verdict is rushed.
rule big: when amount > 100 do call pay(amount); print "paid".
rule small: when amount <= 100 do call pay(amount).
move up: when n < 2 do set n = n + 1; call pay(n).
plan p: until n = 2.
test "large": given amount = 500; not urgent expect verdict is large; printed "paid".
test "fails": given amount = 5; not urgent expect printed "paid".
"""
TRIALS = {
    "why not": lambda kb, session: session.why_not("verdict is large").changes,
    "why not a rule": lambda kb, session: session.why_not("big").changes,
    "what if": lambda kb, session: session.what_if({"amount": 500}).calls == ["pay(500)"],
    "what if on a day": lambda kb, session: session.what_if("amount = 500; today = 2030-01-01").calls,
    "check": lambda kb, session: "conflict" in [fault.code for fault in kb.check()],
    "test": lambda kb, session: [result.passed for result in kb.test()] == [True, False],
    "record": lambda kb, session: session.as_test("kept"),
    "plan": lambda kb, session: session.plan().cost == 2,
    "plan from a case": lambda kb, session: kb.plan(case="amount = 500").cost == 2,
    "plan from several starts": lambda kb, session: session.plan(starts=["amount = 500", "amount = 7"]).found,
}


@pytest.mark.parametrize("progress", ["answered", "run", "interviewed"])
@pytest.mark.parametrize("trial", TRIALS.values(), ids=TRIALS)
def test_the_host_is_not_called(trial, progress):
    paid = []
    kb = educe.parse(RULES, functions={"pay": paid.append})
    session = kb.session()
    if progress == "interviewed":
        while question := session.next_question():
            session.answer(question.name, {"amount": 50, "urgent": False}[question.name])
    else:
        session.give({"amount": 50, "urgent": False})
    if progress == "run":
        session.run()
    made = list(paid)
    assert trial(kb, session)
    assert paid == made
    session.run()
    assert paid == [50]


def test_the_command_line_needs_no_function_to_test_and_cover(cli, tmp_path):
    (tmp_path / "pay.kb").write_text(RULES.rpartition("test ")[0])
    done = cli("test", str(tmp_path / "pay.kb"), "--coverage")
    assert (done.exit_code, "1 passed, 0 failed" in done.stdout) == (0, True)
