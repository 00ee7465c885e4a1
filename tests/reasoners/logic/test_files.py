import json
import random
import sys
from contextlib import suppress
from itertools import permutations

import pytest

import educe
from educe.reasoners.logic import prove

SOCRATES = """% A comment. With a full stop.
/* A block
   comment. */
fof(men, axiom, ! [X] : (man(X) => mortal(X)), file('a.p', [note("x.y"), 1.5:b])).
cnf('a fact', hypothesis, ('man'(socrates))).
fof(3, conjecture, ? [X] : mortal(X)).
"""
CLAUSES = "c a comment\np cnf 3 3\n1 -2\n 3 0 -1 0\nc another\n2 0\n%\n0\n"


@pytest.fixture
def solve(tmp_path):
    def solve(text, name="problem.p", seconds=10):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return prove(tmp_path / name, seconds=seconds)

    return solve


@pytest.mark.parametrize(
    ("formula", "szs"),
    [
        ("(p <= q) <=> (q => p)", "Theorem"),
        ("(p <~> q) <=> ~ (p <=> q)", "Theorem"),
        ("(p ~| q) <=> (~ p & ~ q)", "Theorem"),
        ("(p ~& q) <=> (~ p | ~ q)", "Theorem"),
        ("$true & ~ $false", "Theorem"),
        ("~ a = b <=> a != b", "Theorem"),
        ("(! [X] : p(X) => q) <=> ((! [X] : p(X)) => q)", "Theorem"),
        ("'cat' = cat", "Theorem"),
        ("aB = ab", "CounterSatisfiable"),
        ("'1' = 1", "CounterSatisfiable"),
        ('"cat" != cat', "CounterSatisfiable"),
        ('"Apple" != "Pear" & 1 != 2 & 1/2 = 2/4', "Theorem"),
        ("(fof & include(cnf)) => fof", "Theorem"),
        ("$distinct(a, b, c) => a != c", "Theorem"),
    ],
)
def test_the_meaning_of_tptp(solve, formula, szs):
    assert solve(f"fof(goal, conjecture, {formula}).").szs == szs


def test_roles(solve):
    assert solve("cnf(a, axiom, p(X)). cnf(b, negated_conjecture, ~p(a)).").szs == "Unsatisfiable"
    assert solve("cnf(a, axiom, p(X) | q).").szs == "Satisfiable"
    assert (
        solve("fof(a, axiom, p). fof(b, conjecture, p). fof(c, conjecture, q).").szs == "CounterSatisfiable"
    )
    assert (
        solve("fof(a, axiom-local(x, [y]), p). fof(b, fi_predicates, q). fof(c, conjecture-1, p & q).").szs
        == "Theorem"
    )


def test_a_question_gets_its_answers_and_a_conjecture_none(solve):
    facts = "fof(a, axiom, p(a)). fof(b, axiom, p(b)). fof(c, axiom, q(a) | q(b))."
    either = solve(f"{facts} fof(d, question, ? [X] : q(X)).").status_lines()[1]
    assert either in [
        f"% SZS answers Tuple [({a}|{b})|_] for problem" for a, b in permutations(["[a]", "[b]"])
    ]
    both = solve(f"{facts} fof(d, question, ? [X] : p(X)).", seconds=100).status_lines()[1]
    assert both in [f"% SZS answers Tuple [{a},{b}|_] for problem" for a, b in permutations(["[a]", "[b]"])]
    assert solve(f"{facts} fof(d, conjecture, ? [X] : p(X)).").status_lines() == [
        "% SZS status Theorem for problem"
    ]


@pytest.mark.parametrize(("text", "szs"), [(SOCRATES, "Theorem"), (CLAUSES, "Satisfiable")])
def test_files_as_they_are_saved(solve, text, szs):
    saved = [text.replace("\n", end) for end in ("\n", "\r\n", "\r", " \t\n\n")]
    for content in [*saved, text.encode("utf-8-sig"), text.encode("utf-16"), text.rstrip()]:
        assert solve(content, "either.cnf").szs == szs


def test_include(solve, tmp_path):
    solve("fof(one, axiom, p). fof(two, axiom, q).", "Axioms/set.ax")
    assert solve("include('Axioms/set.ax'). fof(c, conjecture, q).").szs == "Theorem"
    assert solve("include('Axioms/set.ax'). fof(c, conjecture, q).", "Problems/SET/a.p").szs == "Theorem"
    assert solve("include('Axioms/set.ax', [one]). fof(c, conjecture, q).").szs == "CounterSatisfiable"
    solve("% Saved with carriage returns\rfof(one, axiom, p).\r", "old")
    assert solve("include(old, *). fof(c, conjecture, p).").szs == "Theorem"
    with pytest.raises(educe.Error, match="no formula called `three`"):
        solve("include('Axioms/set.ax', [three]).")


def test_dimacs(solve):
    assert solve(CLAUSES).model == {"1": False, "2": True, "3": True}
    assert solve(CLAUSES).status_lines()[1:] + solve(CLAUSES).outcome()[1:] == ["s SATISFIABLE", "v -1 2 3 0"]
    assert solve("p cnf 1 2\n1 0\n-1").szs == "Unsatisfiable"
    assert solve("p cnf 1 2\n1 0\n0\n").szs == "Unsatisfiable"
    assert solve("p cnf 0 0\n").szs == "Satisfiable"
    assert solve("1 1 -1 0\n").szs == "Satisfiable"


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("fof(a, axiom, p).\nfof(b, axiom, p & q | r).", 2, "`|` cannot stand here"),
        ("fof(a, axiom, p)", 1, "ends too soon"),
        ("\ntff(a, type, p: $o).", 2, "`tff`"),
        ("fof(a, axiom, $less(1, 2)).", 1, "`$less`"),
        ("fof(a, axiom, P).", 1, "is a term"),
        ("fof(a, guess, p).", 1, "not a role"),
        ("include('none.ax').", 1, "cannot find"),
        ("include('problem.p').", 1, "includes itself"),
        ("fof(a, axiom, " + "~ " * 5_000 + "p).", 1, "nested"),
        ("% nothing\n", None, "holds no formula"),
        ("p cnf 2 3\n1 2 0\n", 1, "declares 3 clauses"),
        ("p cnf 2 1\n1 3 0\n", 2, "variable 3"),
        ("p cnf 2 1\n1 x 0\n", 2, "no clause"),
        ("1 0\n% a remark\n-1 0\n", 3, "follows a line with `%`"),
        ("p -> q\np\n|- q\n", None, "neither a TPTP problem nor DIMACS"),
        ("p wcnf 2 1\n1 2 0\n", 1, "no clause"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_faulty_files(solve, text, line, message):
    with pytest.raises(educe.Error) as caught:
        solve(text)
    assert message in caught.value.message
    assert caught.value.line == line


def mutations(text, count):
    rng = random.Random(4)
    pieces = [
        *"()[],.:~!?&|='\"%0-$\\\n\x00é∀X",
        "=>",
        "/*",
        "9" * 5_000,
        "1e999999",
        "forall ",
        "|-",
        " is ",
    ]
    for _ in range(count):
        mutated = text
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(mutated))
            mutated = mutated[:at] + rng.choice([*pieces, "", ""]) + mutated[at + rng.randint(0, 3) :]
        yield mutated


@pytest.mark.parametrize("text", [SOCRATES, CLAUSES], ids=["tptp", "dimacs"])
def test_a_mutated_file_is_solved_or_refused(solve, text):
    for mutated in mutations(text, 300):
        with suppress(educe.Error):
            assert "fault" not in solve(mutated, seconds=0.5).reason


def test_a_mutated_formula_is_solved_or_refused():
    text = "forall x, ?y: p(x, 1.5) -> 'q r'(f(?y), \"t\"), ∃z [z != -3] |- not a is 2027-01-02 <-> true"
    for mutated in mutations(text, 500):
        with suppress(educe.Error):
            assert "fault" not in prove(mutated, seconds=0.5).reason


def test_the_satlib_problems_without_the_extra(data, monkeypatch):
    monkeypatch.setitem(sys.modules, "pysat.solvers", None)
    expected = json.loads((data / "logic/expected.json").read_text())
    paths = sorted((data / "logic/dimacs").glob("*.cnf"))
    assert paths
    for path in paths:
        proof = prove(path, seconds=60)
        assert (proof.szs, proof.checked) == (expected[f"dimacs/{path.name}"]["status"], True)


def test_pelletiers_problems_and_the_puzzles(data):
    expected = json.loads((data / "logic/expected.json").read_text())
    chosen = {name: entry for name, entry in expected.items() if entry["group"] in ("pelletier", "puzzle")}
    assert chosen
    for name, entry in chosen.items():
        assert prove(data / "logic" / name, seconds=60).szs == entry["status"], name
