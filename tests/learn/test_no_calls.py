"""Trying cases makes no real `call`, and a table may hold the results that only rules conclude."""

from pathlib import Path

import pytest

import educe
from educe.learn import generalize, learn, tune

PAYING = """ask amount: number 0..100 "Amount?". function pay(x).
if amount > 5 then large cf 0.7. if large then notable. goal large.
rule r: when amount > 5 do call pay(amount).
test "nine": given amount = 9 expect large."""
PAST = [(9, "yes", "yes"), (8, "yes", "yes"), (1, "no", "no"), (7, "no", "yes")]


@pytest.fixture
def paying():
    calls = []
    return educe.parse(PAYING, {"pay": calls.append}), calls


@pytest.mark.parametrize("target", [(), ("large", "notable")])
def test_tune_makes_no_call_but_the_tuned_copy_does(table, paying, target):
    pytest.importorskip("scipy")
    kb, calls = paying
    tuned = tune(kb, table("amount,large,notable", PAST), target, generations=3, population=5)
    assert (calls, tuned.scores["tuning"]["cases"]) == ([], 4)
    tuned.kb.run({"amount": 9})
    assert calls == [9]


def test_generalize_makes_no_call(paying):
    kb, calls = paying
    assert generalize(kb, "notable", case={"amount": 9}).conditions == ["amount > 5"]
    assert calls == []


def test_nor_do_the_commands(table, cli):
    pytest.importorskip("scipy")
    path = table("amount,large,notable", PAST)
    Path("pay.kb").write_text(PAYING)
    Path("host.py").write_text("def pay(x): open('paid', 'w').close()")
    assert "tuning cases" in cli("tune", "pay.kb", path, "--functions", "host.py", "--generations", 2).stdout
    done = cli("generalize", "pay.kb", "notable", "--given", "amount = 9", "--functions", "host.py")
    assert "amount > 5" in done.stdout
    assert not Path("paid").exists()


def test_a_hierarchy_may_have_action_rules(table):
    Path("kinds.kb").write_text("function log(x). isa(a, k). isa(b, k). when isa(?x, k) do call log(?x).")
    path = table("x,y", [("a", "yes"), ("b", "yes"), ("c", "no")])
    assert learn("versionspace", path, "y", hierarchy="kinds.kb").training.accuracy == 1
