"""The provers beside E and Glucose. Both are compiled programs, so these floors are below 1.

The first is 68 solved problems to the 79 of E. A scale below 1 takes a sample of the problems.
The growth rows prove, check and print, on a small input and on ten times that.
"""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

import educe
from educe.errors import Source
from educe.reasoners import logic
from educe.reasoners.logic.deadline import Deadline
from educe.reasoners.logic.formats.dimacs import read_dimacs
from educe.reasoners.logic.formats.files import read_problem
from educe.reasoners.logic.prover import decide
from tests.benchmarks.growth import FOLDER, growth
from tests.benchmarks.harness import Row, Skip, Timing, timed

DATA = Path(os.environ.get("EDUCE_DATA", Path(__file__).parents[3] / "shared" / "data")) / "logic"
SECONDS = 5
WITH_MODEL = {"Satisfiable", "CounterSatisfiable"}
WITHOUT_MODEL = {"Theorem", "Unsatisfiable", "ContradictoryAxioms"}


def by_educe(path):
    return decide(read_problem(path), "auto", Deadline(SECONDS, time.process_time)).szs


def by_e(path):
    command = ["eprover", "--auto", "--silent", f"--cpu-limit={SECONDS}", path.name]
    output = subprocess.run(command, cwd=path.parent, capture_output=True, text=True, check=False).stdout
    return [*re.findall(r"SZS status (\w+)", output), "GaveUp"][0]


def tptp(seed, scale):
    """The cost is the time allotted per solved problem, so the ratio is that of the numbers solved."""
    if not (DATA / "tptp").is_dir() or not shutil.which("eprover"):
        raise Skip("it needs eprover, and EDUCE_DATA set to the folder of public data files")
    expected = json.loads((DATA / "expected.json").read_text())
    paths = sorted((DATA / "tptp").glob("*.p"))
    paths = random.Random(seed).sample(paths, max(5, round(len(paths) * min(scale, 1))))
    unsolved = {by_educe: [], by_e: []}
    for path in paths:
        right = WITH_MODEL if expected[f"tptp/{path.name}"]["status"] in WITH_MODEL else WITHOUT_MODEL
        for prover, missed in unsolved.items():
            status = prover(path)
            assert status not in (WITH_MODEL | WITHOUT_MODEL) - right, (
                f"{prover.__name__}: {path.name} {status}"
            )
            missed += [] if status in right else [path.stem]
    ours, theirs = (len(paths) - len(missed) for missed in unsolved.values())
    left = ", ".join(sorted(unsolved[by_educe])) or "none"
    allotted = SECONDS * len(paths)
    return Timing(
        allotted / ours, allotted / theirs, f"{ours} and {theirs} of {len(paths)} solved; educe misses {left}"
    )


def three_sat(seed, scale):
    """Random 3-SAT at the threshold, with educe's own solver. Its time includes reading and checking."""
    try:
        from pysat.solvers import Glucose4
    except ImportError:
        raise Skip('it needs python-sat: pip install ".[sat]"') from None
    rng, ours, theirs = random.Random(seed), 0, 0
    count = max(1, round(20 * scale))
    for _ in range(count):
        clauses = [[n * rng.choice((1, -1)) for n in rng.sample(range(1, 101), 3)] for _ in range(430)]
        source = Source("random", "".join(f"{a} {b} {c} 0\n" for a, b, c in clauses))
        with patch.dict(sys.modules, {"pysat.solvers": None}):
            seconds, proof = timed(lambda source=source: decide(read_dimacs(source), "auto", Deadline(60)))
        peer_seconds, satisfiable = timed(lambda clauses=clauses: Glucose4(bootstrap_with=clauses).solve())
        assert proof.status == ("refuted" if satisfiable else "proved")
        ours, theirs = ours + seconds, theirs + peer_seconds
    return Timing(ours / count, theirs / count, "100 variables, 430 clauses")


def proving(status, prove, *arguments):
    def work():
        proof = prove(*arguments, seconds=120)
        assert (proof.status, proof.checked) == (status, True)
        return str(proof)

    return work


def from_file(status, name, lines):
    path = Path(FOLDER.name, name)
    path.write_text("\n".join(lines))
    return proving(status, educe.prove, path)


def typed_chain(seed, size):
    premises = ", ".join(f"p{n} -> p{n + 1}" for n in range(size))
    return proving("proved", educe.prove, f"{premises} |- p0 -> p{size}")


def dimacs_model(seed, size):
    rng, variables = random.Random(seed), range(1, 5 * size)
    clauses = ([n * rng.choice((1, -1)) for n in rng.sample(variables, 3)] for _ in range(10 * size))
    return from_file("refuted", "loose.cnf", (f"{a} {b} {c} 0" for a, b, c in clauses))


def dimacs_refutation(seed, size):
    last = 10 * size
    return from_file(
        "proved", "chain.cnf", ["1 0", *(f"-{n} {n + 1} 0" for n in range(1, last)), f"-{last} 0"]
    )


def tptp_axioms(seed, size):
    axioms = [f"fof(a{n}, axiom, ! [X, Y] : ((p{n}(X) & r(X, Y)) => p{n + 1}(f(Y))))." for n in range(size)]
    question = ["fof(b, axiom, p0(a) & ! [X] : r(X, X)).", "fof(c, conjecture, ? [X] : p5(X))."]
    return from_file("proved", "axioms.p", axioms + question)


def among_facts(seed, size):
    facts = " ".join(f"{'greek' if n % 2 else 'roman'}(n{n})." for n in range(size))
    kb = educe.parse(f"{facts} axiom forall x: greek(x) -> man(x). axiom forall x: man(x) -> mortal(x).")
    return proving("refuted", kb.prove, "mortal(n2)")


def to_clauses(seed, size):
    text = " & ".join(f"(forall x: p{n}(x) -> exists y: q(x, y) & r{n}(y))" for n in range(size // 2))
    return lambda: str(logic.clauses(text))


def loading_axioms(seed, size):
    return partial(educe.parse, "\n".join(f"axiom forall x: p{n}(x) -> p{n + 1}(x)." for n in range(size)))


JOBS = {
    "prove a typed chain": typed_chain,
    "prove DIMACS, satisfiable": dimacs_model,
    "prove DIMACS, unsatisfiable": dimacs_refutation,
    "prove TPTP among many axioms": tptp_axioms,
    "prove among many facts": among_facts,
    "clauses": to_clauses,
    "loading axioms": loading_axioms,
}
ROWS = [
    Row("TPTP problems solved in 5 s each", "E", 0.86, tptp),
    Row("Random 3-SAT, checked", "Glucose 4", 0, three_sat),
    *(Row(f"growth: {name}", "12 times a tenth", 1, partial(growth, job)) for name, job in JOBS.items()),
]
