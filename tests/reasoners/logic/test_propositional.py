import random
import signal
import subprocess
import sys
import time
from itertools import product

import pytest

import educe
from educe.reasoners.logic import clauses, equivalent, prove, satisfiable, truth_table, valid
from tests.reasoners.logic.random_formulas import assignments, every_formula, propositional, truth, written

METHODS = ["auto", "table", "wang", "robinson", "resolution", "sat"]


def pigeons(holes):
    birds = range(holes + 1)
    somewhere = [" | ".join(f"p{b}_{h}" for h in range(holes)) for b in birds]
    alone = [f"~p{a}_{h} | ~p{b}_{h}" for h in range(holes) for b in birds for a in range(b)]
    return ", ".join(somewhere + alone) + " |-"


def decided(left, right, method, rng):
    """The status of a sequent, which must be that of a naive truth table. To give up is to fail."""
    text = " |- ".join(", ".join(written(each, rng) for each in side) for side in (left, right))

    def against(world):
        return all(truth(each, world) for each in left) and not any(truth(each, world) for each in right)

    proof = prove(text, method=method)
    assert proof.status == ("refuted" if any(map(against, assignments())) else "proved"), (text, proof.reason)
    assert proof.checked, text
    if proof.status == "refuted":
        assert against({(letter,): proof.model.get(letter, False) for letter in "pqrs"}), text
    return proof.status


@pytest.mark.parametrize("method", METHODS)
def test_every_method_decides_random_sequents_as_a_naive_truth_table_does(method):
    rng, outcomes = random.Random(1), set()
    for _ in range(200):
        letters, made = "pqrs"[: rng.randint(1, 4)], []
        left, right = (
            [propositional(rng, rng.randint(0, 4), letters, made) for _ in range(rng.randint(0, 3))]
            for _ in "lr"
        )
        outcomes.add(decided(left, right, method, rng))
    assert outcomes == {"proved", "refuted"}


@pytest.mark.parametrize("method", ["table", "wang", "robinson", "resolution"])
def test_every_method_decides_every_small_formula_on_either_side(method):
    rng, leaves = random.Random(3), [("atom", "p"), ("not", ("atom", "p")), ("true",), ("false",)]
    for formula in [*every_formula(1, leaves), *every_formula(2, leaves[:2]), *every_formula(1)]:
        decided([formula], [], method, rng)
        decided([], [formula], method, rng)


@pytest.mark.parametrize(
    ("text", "status"),
    [("q <-> ~q |- p", "proved"), ("q -> ~q, q |-", "proved"), ("(p & q) -> ~(p & q) |- ~p", "refuted")],
)
def test_wang_decides_a_formula_that_denies_its_own_part(text, status):
    assert prove(text, method="wang").status == status


def test_the_clauses_of_a_formula_are_equivalent_to_it():
    rng = random.Random(2)
    for _ in range(60):
        text = written(propositional(rng, 3), rng)
        form = clauses(text)
        for results in [*form.steps.values(), [clause["kowalski"] for clause in form.clauses]]:
            parts = [f"({result.replace('□', 'false')})" for result in results]
            assert equivalent(text, " & ".join(parts) or "true"), (text, results)


def test_kowalski_form_marks_horn_clauses():
    form = clauses("(p & q -> r) & (p -> q | r) & ~(p & r) & p")
    assert [(clause["kowalski"], clause["horn"]) for clause in form.clauses] == [
        ("p ∧ q → r", True),
        ("p → q ∨ r", False),
        ("p ∧ r → false", True),
        ("true → p", True),
    ]


@pytest.mark.parametrize(
    ("text", "bracketed"),
    [
        ("not p and q or r", "((not p) and q) or r"),
        ("p or q and r", "p or (q and r)"),
        ("p or q -> r", "(p or q) -> r"),
        ("p -> q -> r", "p -> (q -> r)"),
        ("p -> q <-> r", "(p -> q) <-> r"),
        (r"p /\ q \/ r ⊃ s ≡ p", "(((p and q) or r) -> s) <-> p"),
        ("(∀x)(∃y)(p(x) -> q(y)) & r", "(forall x: exists y: p(x) -> q(y)) and r"),
        ("p ⋀ q ⋁ r ≣ s", "((p and q) or r) <-> s"),
        ("∀x, ∃y P(x,y)", "forall x: exists y: p(x, y)"),
        (
            "∃x, y, ∀z, ∃w: r(x, y, z) -> r(z, w, w)",
            "exists x, y: forall z: exists w: r(x, y, z) -> r(z, w, w)",
        ),
        ("P AND Not Q", "p & ~q"),
        ("'traffic light'", "Traffic_Light"),
        ("notice or android", "(notice) | (android)"),
    ],
)
def test_precedence_and_spelling(text, bracketed):
    assert equivalent(text, bracketed)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("p -> q, q => p", "no `|-`"),
        ("p xor q", "not (p <-> q)"),
        ("p therefore q", "`∴`"),
        ("p, q &", "too soon"),
    ],
)
def test_a_slip_gets_its_own_mend(text, words):
    with pytest.raises(educe.Error) as caught:
        prove(text)
    assert words in f"{caught.value.message} {caught.value.help}"


def test_valid_satisfiable_and_equivalent():
    assert valid("((p -> q) -> p) -> p")
    assert not valid("p -> q")
    assert satisfiable("p -> q")
    assert not satisfiable("p & ~p")
    assert not equivalent("p -> q", "q -> p")


def test_a_truth_table_has_a_column_for_each_part():
    table = truth_table("~p | q").to_dict()
    assert [list(row.values()) for row in table["rows"]] == [
        [True, True, False, True],
        [True, False, False, False],
        [False, True, True, True],
        [False, False, True, True],
    ]
    assert table["formulas"] == [{"formula": "¬p ∨ q", "valid": False, "satisfiable": True, "models": 3}]


def test_wang_shows_each_step():
    assert [(step["line"], step["parents"]) for step in prove("p & ~q |- p & ~q", method="wang").steps] == [
        ("p ∧ ¬q ⊢ p ∧ ¬q", []),
        ("p, ¬q ⊢ p ∧ ¬q", [1]),
        ("p ⊢ p ∧ ¬q, q", [2]),
        ("p ⊢ p, q", [3]),
        ("p ⊢ ¬q, q", [3]),
        ("p, q ⊢ q", [5]),
    ]


@pytest.mark.parametrize("method", ["wang", "harvard"])
@pytest.mark.parametrize(
    ("text", "first_line", "status"),
    [
        ("p, q -> r, s", "p, q ⊢ r, s", "refuted"),
        ("p, (p -> q) → q", "p, p → q ⊢ q", "proved"),
        ("p -> q, q -> r => ~p, r", "p → q, q → r ⊢ ¬p, r", "proved"),
        ("-> p, ~p", "⊢ p, ¬p", "proved"),
        ("p, ~p -->", "p, ¬p ⊢", "proved"),
        ("p -> p", "⊢ p → p", "proved"),
        ("p, p -> q |- q", "p, p → q ⊢ q", "proved"),
    ],
)
def test_wang_takes_an_arrow_between_lists_for_the_turnstile(method, text, first_line, status):
    for proof in (prove(text, method=method), prove(text, educe.parse(""), method)):
        assert (proof.steps[0]["line"], proof.status, proof.method) == (first_line, status, "wang")


@pytest.mark.parametrize(("text", "method"), [("p -> q, q -> r, s", "wang"), ("p, q -> r, s", "auto")])
def test_an_arrow_that_may_be_an_implication_is_not_taken_for_the_turnstile(text, method):
    with pytest.raises(educe.Error, match=r"no `\|-`"):
        prove(text, method=method)


def test_a_comma_before_a_quantifier_still_separates_premises():
    assert prove("p(a), forall x: p(x) -> q(x), ∃y r(y), ∀x, ∃y s(x, y) |- q(a)").status == "proved"


def test_robinson_lists_only_the_clauses_that_it_uses_and_each_is_a_resolvent():
    steps = prove("idle | spare, " + pigeons(3), method="robinson").steps
    literals = {step["number"]: set(step["clause"].split(" ∨ ")) - {"□"} for step in steps}
    assert {parent for step in steps for parent in step["parents"]} == set(range(1, len(steps)))
    assert steps[-1]["clause"] == "□"
    assert not any("idle" in step["clause"] for step in steps)
    for step in (step for step in steps if step["parents"]):
        one, other = map(literals.get, step["parents"])
        [pivot] = [name for name in one | other if f"¬{name}" in one | other]
        assert literals[step["number"]] == (one | other) - {pivot, f"¬{pivot}"}


def test_robinson_lists_the_resolvents_of_a_proof_that_fails():
    proof = prove("p -> q, q -> r |- r -> p", method="robinson")
    assert [(step["clause"], step["parents"]) for step in proof.steps] == [
        ("¬p ∨ q", []),
        ("¬q ∨ r", []),
        ("r", []),
        ("¬p", []),
        ("¬p ∨ r", [1, 2]),
    ]
    assert proof.status == "refuted"
    assert "No new resolvent" in str(proof)
    assert prove("p -> q, q -> r |- r -> p").steps == []


def test_the_resolvents_of_a_proof_that_fails_are_closed_under_resolution():
    def opposite(literal):
        return literal[1:] if literal[0] == "¬" else f"¬{literal}"

    rng, derived = random.Random(4), 0
    for _ in range(40):
        given = [[rng.choice(["", "~"]) + letter for letter in rng.sample("pqrs", 3)] for _ in range(5)]
        proof = prove(", ".join(map(" | ".join, given)) + " |-", method="robinson")
        listed = {frozenset(step["clause"].split(" ∨ ")) for step in proof.steps}
        derived += len(proof.steps) - len(given)
        for one, other in product(listed, repeat=2):
            for pivot in (literal for literal in one if opposite(literal) in other):
                resolvent = (one - {pivot}) | (other - {opposite(pivot)})
                assert resolvent in listed or any(opposite(each) in resolvent for each in resolvent)
    assert derived > 40


def test_a_long_list_of_resolvents_is_cut_and_says_so():
    proof = prove(", ".join(f"p{n} -> p{n + 1}" for n in range(30)) + " |-", method="robinson")
    assert (proof.status, len(proof.steps)) == ("refuted", 200)
    assert "Only the first 200" in str(proof)


def test_a_long_chain_of_equivalences_does_not_blow_up():
    letters = [f"p{number}" for number in range(9)]
    assert prove(" <-> ".join(letters * 2)).status == "proved"
    with pytest.raises(educe.LimitError, match="too large"):
        clauses(" <-> ".join(letters * 2))


def test_a_table_too_long_to_list_still_decides():
    chain = ", ".join(f"p{number} -> p{number + 1}" for number in range(15))
    assert prove(f"{chain} |- p0 -> p15", method="table").status == "proved"
    assert prove(f"{chain} |- p15 -> p0", method="table").model["p15"] is True
    assert prove(pigeons(6), method="table").status == "gave_up"


@pytest.mark.parametrize("method", ["wang", "robinson", "resolution", "sat"])
def test_a_hard_problem_is_given_up_in_time(method, monkeypatch):
    monkeypatch.setitem(sys.modules, "pysat.solvers", None)
    proof = prove(pigeons(11), method=method, seconds=0.1)
    assert (proof.status, proof.steps, proof.model) == ("gave_up", [], None)


def test_python_sat_is_believed_only_where_no_proof_is_found_and_says_so(monkeypatch):
    pytest.importorskip("pysat")
    monkeypatch.setattr("educe.reasoners.logic.prover._ALONE", 0)
    assert prove(pigeons(5), method="sat").to_dict()["checked"]
    assert prove(pigeons(7).partition(", ")[2], method="sat").to_dict()["model"]
    monkeypatch.setattr("educe.reasoners.logic.prover._TO_CONFIRM", 0)
    proof = prove(pigeons(6), method="sat")
    assert (proof.status, proof.checked) == ("proved", False)
    assert "python-sat" in str(proof)


INTERRUPTED_TWICE = """
import signal, sys, time
from pysat.solvers import Glucose4
import educe
from educe.reasoners.logic import prover

def solve_and_tell(solver, *arguments, solve=Glucose4.solve_limited, told=[], **options):
    if not told:
        told.append(print("solving", flush=True))
    return solve(solver, *arguments, **options)

signal.signal(signal.SIGINT, signal.default_int_handler)
Glucose4.solve_limited, prover._ALONE = solve_and_tell, 0
try:
    educe.prove(sys.argv[1], method="sat", seconds=60)
except KeyboardInterrupt:
    print("stopped")
try:
    signal.raise_signal(signal.SIGINT)
    time.sleep(1)
except KeyboardInterrupt:
    print("stopped again")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="a child process cannot be sent Ctrl-C alone")
def test_ctrl_c_stops_python_sat_and_still_works_afterwards():
    pytest.importorskip("pysat")
    command = [sys.executable, "-c", INTERRUPTED_TWICE, pigeons(12)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout.readline() == "solving\n"
        time.sleep(0.2)  # so that the signal finds it inside the solver
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=120)[0] == "stopped\nstopped again\n"


def test_contradictory_premises_are_pointed_out():
    assert "contradict each other" in str(prove("p, ~p |- q"))
    assert "contradict each other" not in str(prove("p |- p"))


def test_long_and_deep_formulas():
    chain = " & ".join(f"(p{number} -> p{number + 1})" for number in range(1_500))
    assert prove(f"{chain} |- p0 -> p1500").status == "proved"
    assert prove("p & (q | (" * 70 + "p" + "))" * 70 + " |- p", method="wang").status == "proved"
