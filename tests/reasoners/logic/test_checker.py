import ast
from pathlib import Path

import pytest

from educe.reasoners.logic import checker, clausal, prove
from educe.reasoners.logic import formulas as f
from educe.reasoners.logic.certificates import ClauseSource, Derivation, ProofStep
from educe.reasoners.logic.checker import Rejected, check_lines, check_model, check_refutation, check_table
from educe.reasoners.logic.formats.notation import Notation, typed
from educe.reasoners.logic.superposition import inferences

THEOREMS = [
    "p | q, p -> r, q -> r |- r",
    "forall x: man(x) -> mortal(x), exists x: man(x) |- exists x: mortal(x)",
    "f(?x) = g(?x), p(g(a)) |- p(f(a))",
]


def problem(text):
    return Notation().question(typed(text))


def with_step(refutation, number, **changes):
    steps = list(refutation.steps)
    steps[number] = steps[number]._replace(**changes)
    return refutation._replace(steps=steps)


def test_the_checker_imports_nothing_of_the_provers():
    files = Path(checker.__file__).parent.glob("*.py")
    nodes = [node for file in files for node in ast.parse(file.read_text("utf-8")).body]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom) and "educe" in node.module}
    assert modules
    assert all(module.startswith(checker.__name__) for module in modules)


@pytest.mark.parametrize("text", THEOREMS)
def test_a_tampered_step_is_rejected(text):
    proof = prove(text)
    check_refutation(proof.problem, proof.refutation)
    for number, step in enumerate(proof.refutation.steps):
        changes = [{"literals": step.literals[1:]}] if step.literals else []
        changes += [{"literals": ((not sign, atom), *step.literals[1:])} for sign, atom in step.literals[:1]]
        if step.parents:
            changes += [{"parents": step.parents[:1]}, {"parents": (number, *step.parents[1:])}]
        if step.parents and any(step.substitutions):
            wrong = (
                dict.fromkeys(each, f.function(f"other{n}")) for n, each in enumerate(step.substitutions)
            )
            changes.append({"substitutions": tuple(wrong)})
        for change in changes:
            with pytest.raises(Rejected):
                check_refutation(proof.problem, with_step(proof.refutation, number, **change))


def test_a_proof_must_end_and_be_of_this_problem():
    proof = prove(THEOREMS[0])
    with pytest.raises(Rejected, match="empty clause"):
        check_refutation(proof.problem, proof.refutation._replace(steps=proof.refutation.steps[:-1]))
    with pytest.raises(Rejected, match="premise"):
        check_refutation(problem("p | q, p -> r, r -> q |- r"), proof.refutation)


def test_a_skolem_constant_must_be_new(monkeypatch):
    monkeypatch.setattr(clausal.ClauseSet, "_fresh", lambda self, stem: "sk")
    proof = prove("exists x: rich(x) |- forall x: rich(x)")
    assert proof.status == "gave_up"
    assert "not new" in proof.reason


def test_a_skolem_function_must_take_its_variables(monkeypatch):
    swapped = problem("∀x ∃y loves(x, y) |- ∃y ∀x loves(x, y)")
    one, other = f.function("one"), f.function("other")
    premise, denial = (claim.formula for claim in swapped.claims)
    sources = [
        ClauseSource(premise, 0, {(): ("x",), (0,): (one,)}),
        ClauseSource(denial, 1, {(0,): ("y",), (0, 0): (other,)}),
    ]
    steps = [
        ProofStep(((True, f.predicate("loves", 0, one)),), "input", (), ({"x": 0},), 0),
        ProofStep(((False, f.predicate("loves", other, 0)),), "input", (), ({"y": 0},), 1),
        ProofStep((), "resolution", (0, 1), ({0: other}, {0: one})),
    ]
    with pytest.raises(Rejected, match="leaves out a variable"):
        check_refutation(swapped, Derivation(steps, sources, {}))


def test_a_definition_may_not_be_circular():
    liar = f.atom(f.predicate("liar"))
    source = ClauseSource(f.Formula("iff", (liar, f.negation(liar))), None, {})
    steps = [ProofStep(((sign, liar.term),), "input", (), (), 0) for sign in (True, False)]
    forged = Derivation(
        [*steps, ProofStep((), "resolution", (0, 1))], [source], {liar.term: f.negation(liar)}
    )
    with pytest.raises(Rejected, match="definition"):
        check_refutation(problem("p"), forged)


def test_a_faulty_unifier_gives_no_proof(monkeypatch):
    def careless(left, right, bindings):
        bindings.update(
            (a, b) for a, b in zip(left, right, strict=True) if type(a) is int and type(b) is tuple
        )
        return True

    monkeypatch.setattr(inferences, "unify", careless)
    proof = prove("p(?x, ?x) | q, ~q |- p(f(a), b)")
    assert proof.status == "gave_up"
    assert "checker rejected" in proof.reason


def test_a_tampered_model_is_rejected():
    proof = prove("exists x: rich(x) |- forall x: rich(x)")
    rich = f.predicate("rich", 0)[0]
    for values in ({}, {(rich, 0): True, (rich, 1): True}):
        with pytest.raises(Rejected):
            check_model(proof.problem, proof.world._replace(values=values))
    with pytest.raises(Rejected, match="leaves the model"):
        check_model(problem("a != b |-"), proof.world._replace(values={f.function("a"): 7}))


def test_a_tampered_tree_is_rejected():
    proof = prove("p <-> q, q | r, ~r |- p", method="wang")
    stray = f.atom(f.predicate("stray"))
    for number, line in enumerate(proof.lines):
        for changed in (line._replace(left=(*line.left, stray)), line._replace(subject=None)):
            with pytest.raises(Rejected):
                check_lines(proof.problem, [*proof.lines[:number], changed, *proof.lines[number + 1 :]])
    with pytest.raises(Rejected):
        check_lines(proof.problem, proof.lines[:-1])


def test_a_tampered_table_is_rejected():
    proof = prove("p, p -> q |- q", method="table")
    rows = proof.table.rows
    for changed in (rows[1:], [(*rows[0][:-1], False), *rows[1:]]):
        with pytest.raises(Rejected):
            check_table(proof.problem, proof.table._replace(rows=changed))
    with pytest.raises(Rejected, match="counter-model"):
        check_table(problem("q, p -> q |- p"), proof.table)
