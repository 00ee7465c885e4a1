"""The traces of forward and backward chaining, against a textbook interpreter."""

import random
import re
from pathlib import Path

import pytest

import educe
from educe.session.locating import bundled

FILES = [*bundled().values(), *sorted((Path(__file__).parents[1] / "cases").glob("*.kb"))]


@pytest.fixture
def trace(cli, tmp_path):
    def run(text, *arguments):
        (tmp_path / "a.kb").write_text(text)
        done = cli("run", tmp_path / "a.kb", "--trace", *arguments)
        assert done.exit_code == 0, done.stderr
        return done.stderr

    return run


def horn_rules(seed, cyclic):
    chance = random.Random(seed)
    heads = [n for n in range(3, 9) for _ in range(chance.randint(1, 2))]
    chance.shuffle(heads)
    rules = [
        (chance.sample([n for n in range(9 if cyclic else h) if n != h], chance.randint(1, 2)), h)
        for h in heads
    ]
    text = "".join(
        f"rule r{n}: if {' and '.join(f'p{b}' for b in body)} then p{head}.\n"
        for n, (body, head) in enumerate(rules)
    )
    return rules, f'p0. p1. ask p2 "?". goal p8.\n{text}'


@pytest.mark.parametrize("seed", range(30))
def test_forward_cycles_are_those_of_a_plain_interpreter(trace, seed):
    rules, text = horn_rules(seed, cyclic=seed % 2)
    facts, fired, expected = {0, 1}, set(), []
    while ready := [n for n, (body, _) in enumerate(rules) if n not in fired and facts.issuperset(body)]:
        expected.append(", ".join(f"r{n}" for n in ready))
        fired.add(ready[0])
        facts.add(rules[ready[0]][1])
    shown = trace(text, "--given", "not p2")
    assert re.findall("conflict set: (.*)", shown) == expected
    assert sorted(map(int, re.findall(r"new fact: p(\d)", shown))) == sorted(facts - {0, 1})


@pytest.mark.parametrize("seed", range(15))
def test_backward_chaining_tries_what_a_plain_interpreter_does(trace, seed):
    rules, text = horn_rules(seed, cyclic=False)
    known, expected = {0: True, 1: True, 2: False}, []

    def prove(goal):
        if goal not in known:
            outcomes = []
            for n, (body, _) in filter(lambda item: item[1][1] == goal, enumerate(rules)):
                outcomes.append(all(map(prove, body)))
                expected.append((str(n), "gives" if outcomes[-1] else "fails"))
            known[goal] = any(outcomes)
        return known[goal]

    prove(8)
    assert (
        re.findall(r"r(\d+) (gives|fails)", trace(text, "--given", "not p2", "--chain", "backward"))
        == expected
    )


def test_a_rule_waits_for_all_the_evidence_that_it_reads(trace):
    shown = trace(
        "a. rule top: if b then c. rule one: if a then b cf 0.5. rule two priority 0: if a then b cf 0.6."
        "rule faint priority 1: if a then d cf 0.1."
    )
    assert re.findall(r"fire (\w+)", shown) == ["faint", "one", "two", "top"]
    for words in ("highest priority", "cf 0.1 is not beyond the threshold of 0.2", "gives c with cf 0.8"):
        assert words in shown


def test_variables_and_left_recursion(trace):
    text = "e(a, b). e(b, c). rule base: r(?x, ?y) if e(?x, ?y). rule more: r(?x, ?z) if r(?x, ?y) and e(?y, ?z)."
    assert re.findall("new fact: (.*)", trace(text)) == ["r(a, b)", "r(b, c)", "r(a, c)"]
    shown = trace(text, "--chain", "backward", "--goal", "r(a, c)")
    assert "on the stack already" in shown and "more gives r(a, c)" in shown


def test_action_rules_say_why_they_went_first_and_stop_still_stops(trace):
    shown = trace(
        'n(1). n(2). rule each: when n(?x) do print "{?x}"; stop. rule urgent priority 1: when n(1) do print "!".'
    )
    first, second = re.findall("fired (.*)", shown)
    assert "urgent" in first and "priority" in first and "n(2)" in second and "later change" in second


def test_a_long_chain_is_cut(trace):
    text = "p0. goal p400." + "".join(f"if p{n} then p{n + 1}.\n" for n in range(400))
    assert "only the outcome" in trace(text) and "the trace stops" in trace(text, "--chain", "backward")


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_trace_changes_no_result(cli, path):
    given = re.search(r"\bgiven\s(.*?)\sexpect\b", path.read_text("utf-8"), re.DOTALL)
    case = ["--given", given[1]] if given and cli("run", path, "--given", given[1]).exit_code == 0 else []
    plain = cli("run", path, *case)
    for chain in ("forward", "backward"):
        traced = cli("run", path, *case, "--trace", "--chain", chain)
        assert (traced.exit_code, traced.stdout) == (plain.exit_code, plain.stdout), traced.exception


def test_step_in_the_repl(cli):
    lines = [
        "a. rule one: if a then b. rule two: if b then c.",
        "step",
        "step 2",
        "step backward",
        "step backward",
    ]
    shown = cli(input="\n".join([*lines, ""])).stdout.split("educe> step")[1:]
    assert "new fact: b" in shown[0] and "two" not in shown[0]
    assert "new fact: c" in shown[1] and "ends" in shown[1] and "new fact: b" not in shown[1]
    assert "try two" in shown[2] and "goal b ← c" in shown[3] and "try two" not in shown[3]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("mb(ill)", 0.92),
        ("MD(ill)", 0.5),
        ("mb(c)", 0.0),
        ("md(c)", 1),
        ("mb(sort is x)", 0.1),
        ("mb(never)", 0),
        ("md(never)", 0),
        ("mb(open)", None),
    ],
)
def test_belief_and_disbelief_can_be_queried(query, expected):
    session = educe.parse(
        'a. ask c "?". ask open "?". if a then ill cf 0.8. if not c then ill cf 0.6. if a then ill cf -0.5.'
        "if a then sort is x cf 0.1. if c then never cf 0.7."
    ).session()
    session.answer("c", False)
    value = session.query(query).value
    assert (value if value is None else float(value)) == expected
    with pytest.raises(educe.Error, match="one proposition"):
        session.query("mb(a and c)")
