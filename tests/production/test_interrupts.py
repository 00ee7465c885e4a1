"""An interrupt at any instruction loses nothing: a firing happens whole or not at all."""

import dis
import random
import sys

import pytest

import educe
from tests.production.programs import FUNCTIONS, WIDTHS, Maker, PhaseMaker, program_text
from tests.production.test_against_reference import PLAIN, ROUNDS, WORKED_OUT


def interrupted(work, after):
    """Raises KeyboardInterrupt before an instruction of the engine, as a signal may. Gives whether it came to that."""
    left = after

    def trace(frame, event, _):
        nonlocal left
        if (
            frame.f_code.co_name == "gc_callback"
        ):  # Hypothesis leaves one, in which an interrupt would be lost
            return None
        frame.f_trace_opcodes = True
        if event == "opcode" and not _is_leaving(frame):
            left -= 1
            if left == 0:
                raise KeyboardInterrupt
        return trace

    sys.settrace(trace)
    try:
        work()
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(None)
    return False


def _is_leaving(frame):
    """Python delivers signals only at calls and at the ends of loops, and so not amid the stores of a `finally`."""
    name = frame.f_code.co_name
    if name not in ("run", "fire", "_resume", "whole", "deferring", "once", "__exit__", "__enter__"):
        return False
    return dis.opname[frame.f_code.co_code[frame.f_lasti]] not in ("CALL", "JUMP_BACKWARD", "RESUME")


def observed(session):
    return session.firings, {name: sorted(map(str, session.facts(name))) for name in WIDTHS}, session.output


def untimed(observation):
    firings, facts, output = observation
    return [firing._replace(time=0) for firing in firings], facts, output


@pytest.mark.parametrize(
    ("kinds", "make", "tuned"),
    [(PLAIN, Maker, False), (PLAIN + WORKED_OUT, Maker, False), (PLAIN, PhaseMaker, True)],
)
def test_running_on_gives_what_an_uninterrupted_run_gives(kinds, make, tuned, request):
    if tuned:
        request.getfixturevalue("restless")
    stops = 0
    for number in range(ROUNDS):
        rng = random.Random(f"{len(kinds)} {number}")
        maker = make(rng)
        text = program_text([maker.rule(kinds, rng.choice([1, 1, 2, 3])) for _ in range(4)])
        kb = educe.parse(text.replace(" do ", ' do print "x"; '), functions=FUNCTIONS)
        facts = [(name, *maker.row(name)) for name in rng.choices(list(WIDTHS), k=25)]
        calm, session = kb.session(), kb.session()
        states = []
        for each in (calm, session):
            for fact in facts:
                each.add(*fact)
        for _ in range(13):
            states.append(untimed(observed(calm))[:2])
            calm.run(1)
        total, patience = len(states[-1][0]), 300
        while interrupted(lambda: session.run(total - len(session.firings)), rng.randint(1, patience)):  # noqa: B023
            assert untimed(observed(session))[:2] == states[len(session.firings)], text
            stops, patience = stops + 1, int(patience * 1.15)
        assert untimed(observed(session)) == (*states[-1], ["x"] * total), text
    assert stops > 5 * ROUNDS


def test_an_interrupted_call_is_made_again_and_the_earlier_ones_are_not():
    made = []

    def note(what):
        made.append(what)
        if made == ["first", "second"]:
            raise KeyboardInterrupt

    text = """function note(what). job(1).
        when job(?j) as ?f do remove ?f; call note(first); print "half way"; call note(second); add done(?j)."""
    session = educe.parse(text, functions={"note": note}).session()
    with pytest.raises(KeyboardInterrupt):
        session.run()
    assert (session.facts("job"), session.firings, len(session.waiting())) == ([(1,)], [], 1)
    assert session.run() == 1
    assert (made, session.output) == (["first", "second", "second"], ["half way"])
    assert (session.facts("job"), session.facts("done")) == ([], [(1,)])


def test_a_condition_whose_function_failed_is_tried_again():
    broken = [True]

    def score(n):
        if n == 2 and broken:
            raise OSError("down")
        return n

    text = "function score(n). n(1). n(2). n(3). go. rule pick: when go and n(?x) and score(?x) > 0 do add got(?x)."
    session = educe.parse(text, functions={"score": score}).session()
    with pytest.raises(educe.HostError, match="rule pick"):
        session.run()
    broken.clear()
    session.run()
    assert [firing.bindings["x"] for firing in session.firings] == [3, 2, 1]


def test_rows_are_added_all_or_not_at_all():
    kb = educe.parse(
        "relation n(x). n(0). big(?x) if n(?x) and ?x > 2. when big(?x) and n(?y) do add p(?x, ?y)."
    )
    outcomes = set()
    for after in range(1, 9000, 37):
        session = kb.session()
        session.run()
        interrupted(lambda: session.add_all("n", [(0,), (3,), (4,)]), after)  # noqa: B023
        outcomes.add((session.run(), session.query("count(?x for n(?x))").value))
    assert outcomes == {(0, 1), (8, 4)}
