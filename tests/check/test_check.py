import itertools
import json
import random
import re
from pathlib import Path

import pytest

import educe
from educe.session.locating import bundled

FLAWED = Path(__file__).parent / "flawed.kb"
ASKS = """
ask a "?". ask b "?". ask c "?". ask n: integer 0..4 "?". ask w: one of x, y, z "?".
"""
CASES = [
    dict(zip("abcnw", values, strict=True))
    for values in itertools.product((True, False), (True, False), (True, False), range(5), "xyz")
]


def codes(text):
    return [fault.code for fault in educe.parse(text).check() if fault.code != "unused-question"]


def test_finds_each_planted_flaw_and_nothing_else():
    lines = enumerate(FLAWED.read_text().splitlines(), 1)
    planted = [(number, found[1]) for number, line in lines if (found := re.search(r"  # ([a-z-]+)$", line))]
    assert [(fault.line, fault.code) for fault in educe.load(FLAWED).check()] == planted


def test_the_answers_of_each_conflict_show_it():
    kb = educe.load(FLAWED)
    conflicts = [fault for fault in kb.check() if fault.code == "conflict"]
    assert len(conflicts) == 3
    for fault in conflicts:
        assert any(found["attribute"].startswith(fault.topic) for found in kb.run(fault.answers).conflicts)


@pytest.mark.parametrize("name", bundled())
def test_bundled_knowledge_bases_are_clean(name):
    assert [str(fault) for fault in educe.load(name).check()] == []


@pytest.mark.parametrize(
    "rules",
    [
        "if a then f. if a and b then not f. if a and b and c then f.",  # an exception to an exception
        "if a then g is p. if b then g is q. rule both priority 1: if a and b then g is r.",
        "strategy order for g. if a then g is p. if b then g is q.",
        "if n < 2 then g is p. if n >= 2 then g is q.",
        "if n <= 1 then g is p. if n >= 2 then g is q.",
        "if n < 1 then g is p. if n > 3 then g is q. default g is r.",
        "if n < 1 then odd. if n > 3 then odd.",
        "if a then s += 1. if a and b then s += 1. if s <= 0 then g is p. if s >= 1 then g is q.",
        "if a then f cf 0.15. if b then f cf 0.15.",
        "if a then g is p cf 0.5. if b then g is q cf 0.5. if g is p and g is q then torn.",
        'ask m: any of u, v "?". if m is u and m is v then f.',
        "relation r(i). relation s(i). f(?x) if r(?x) and not s(?x). f(?x) if r(?x) and s(_).",
        'relation r(i, j). when r(?x, ?_other) do print "{?x}".',
        "if a then f cf 0.5. if a and b then f.",
        "if a then typical. if b then atypical. if c then stage_1_cancer. if c then stage_12_cancer.",
        "if a then g is hypertension cf 0.5. if b then g is hypotension cf 0.5.",
        "attribute g: any of nephritis, nephrtis. if a then g is nephritis. if b then g is nephrtis.",
        "at(1). next(up, 1, 2). move go: when at(?p) and next(?way, ?p, ?q) do remove at(?p); add at(?q).",
        "function risky(k). if risky(n) then g is p. if not risky(n) then g is q.",
    ],
)
def test_stays_quiet_on_sound_rules(rules):
    assert codes(ASKS + rules) == []


@pytest.mark.parametrize(
    ("rules", "code"),
    [
        ("relation r(i). f(?x) if r(?x). f(?y) if r(?y).", "duplicate"),
        ("relation r(i). relation s(i). f(?x) if r(?x). f(?y) if s(?y) and r(?y).", "subsumed"),
        ("if a or b then f. if b and c then f.", "subsumed"),
        ("if a then s += 1. if a then s += 1.", "duplicate"),
        ("relation r(i). f if r(?x) and ?x > 5 and ?x < 2.", "never-holds"),
        ("f if at least 2 of (a, b, c) and not a and not b.", "never-holds"),
        ('ask d: date "?". f if d > 2020-01-01 and d < 2020-01-02.', "never-holds"),
        ('ask d: date "?". if d < 2020-01-01 then g is p. if d > 2020-01-01 then g is q.', "gap"),
        ("if a then f. if b then not f.", "conflict"),
        ("if a then refer_urgently. if b then refer_urgenty.", "misspelt"),
        ("if a then g is pneumonia. if not a then g is pnuemonia.", "misspelt"),
        (
            'ask s: any of x, y "?". if s has a value then danger. if b then days = 3. if g is cold then days = 5.'
            "rule p priority 1: if a and danger then g is severe. if a then g is cold.",
            "conflict",
        ),
        ("attribute g: one of p, q. if a then g is p mass 0.5. if a then g is p mass 0.5.", "duplicate"),
        ("attribute g: one of p, q. if a and not a then g is p mass 0.5.", "never-holds"),
        ("if a then s += 2. if b then s += 2. if s > 3 then g is p. if c then g is q.", "conflict"),
        (
            'ask t: number 0..100 "?". fuzzy t 0..100: lo = falling(0, 60); hi = rising(50, 100).'
            "f if t is hi and t < 20.",
            "never-holds",
        ),
        (
            'ask t: number 0..100 "?". fuzzy t 0..100: lo = falling(0, 40); hi = rising(60, 100).'
            "fuzzy v 0..1: off = falling(0, 1); on = rising(0, 1). if t is lo then v is on. if t is hi then v is off.",
            "gap",
        ),
    ],
)
def test_finds(rules, code):
    assert codes(ASKS + rules) == [code]


def condition(rng, depth=0):
    if depth < 2 and rng.random() < 0.7 - 0.4 * depth:
        parts = [condition(rng, depth + 1) for _ in range(rng.randint(2, 3))]
        return "not " * (rng.random() < 0.15) + "(" + rng.choice([" and ", " and ", " or "]).join(parts) + ")"
    numeric = f"n {rng.choice(['<', '<=', '>', '>=', '=', '!='])} {rng.randint(0, 4)}"
    word = f"w is {rng.choice(['', 'not '])}{rng.choice('xyz')}"
    return rng.choice([rng.choice(["", "not "]) + rng.choice("abc"), numeric, word])


@pytest.mark.parametrize("seed", range(40))
def test_agrees_with_trying_every_case(seed):
    rng = random.Random(seed)
    one, other = condition(rng), condition(rng)
    kb = educe.parse(f"{ASKS} p if {one}. q if {other}. if {one} then g is u. if {other} then g is v.")
    results = [kb.run(case) for case in CASES]
    p, q = ({i for i, result in enumerate(results) if result[name].value} for name in "pq")
    found = [fault.code for fault in kb.check()]
    assert found.count("never-holds") == 2 * ((not p) + (not q))
    assert ("conflict" in found) == any(result["g"].status == "conflict" for result in results)
    if p and q:
        expected = ["duplicate"] if p == q else ["subsumed"] if p < q or q < p else []
        reported = codes(f"{ASKS} f if {one}. f if {other}.")
        always = len(CASES) in (len(p), len(q))  # a rule that always holds is still undecided without answers
        assert reported == expected or always and not reported


def test_thousands_of_rules_for_one_attribute():
    rules = [f"if k >= {10 * i} and k < {10 * i + 10 - (i == 700)} then g = {i}." for i in range(2000)]
    faults = educe.parse('ask k: integer "?".\n' + "\n".join(rules)).check()
    assert [fault.message for fault in faults] == [
        "a gap in the ranges: no rule gives g a value when k = 7009"
    ]


def test_the_findings_of_a_network_are_used():
    text = 'ask rain "?". goal wet. prob(wet) = 0.5. prob(rain | wet) = 0.8. prob(rain | not wet) = 0.1.'
    assert educe.parse(text).check() == []


def test_a_rule_that_repeats_the_evidence_of_another():
    """With all three answers both rules for `dry` fire, so the first two count twice: 0.6 + 0.7 - 0.42."""
    [fault] = educe.load(FLAWED.parents[1] / "cases" / "forecast.kb").check()
    assert (fault.code, fault.line, fault.message[-7:]) == ("counted-twice", 12, "cf 0.88")


def test_calls_no_host_function():
    called = []
    text = ASKS + "function f(k). if f(n) and a then g is p. if b then g is q. when a do call f(1)."
    educe.parse(text, {"f": called.append}).check()
    assert called == []


def test_exit_status_and_json(cli, tmp_path):
    assert cli("check", "car").exit_code == 0
    done = cli("check", FLAWED, "--json")
    assert done.exit_code == 1
    first = json.loads(done.stdout)["problems"][0]
    assert (first["code"], first["line"], first["severity"]) == ("unused-question", 10, "warning")
    (tmp_path / "broken.kb").write_text("if then.")
    assert cli("check", FLAWED, tmp_path / "broken.kb").exit_code == 2
