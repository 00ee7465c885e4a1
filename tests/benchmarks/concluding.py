"""Rules that conclude, beside CLIPS and SWI-Prolog."""

import random
import subprocess
import sys

import educe
from tests.benchmarks.harness import Row, Skip, Timing, best_of
from tests.benchmarks.peers import clips, load_facts, prolog


def consult(seed, scale):
    """300 attribute rules in three layers, and 30 answers a case. Every goal is read."""
    rng = random.Random(seed)
    inputs = {f"q{i}": ["low", "mid", "high"] for i in range(30)}
    layers, rules = [[(name, value) for name, values in inputs.items() for value in values]], []
    for prefix, count in (("a", 50), ("b", 40), ("g", 20)):
        heads = [(f"{prefix}{i}", None) for i in range(count)]
        for number in range(100):
            conditions = [rng.choice(layers[-1]), *rng.sample(layers[-1] + layers[0], rng.randint(1, 2))]
            rules.append((list(dict(conditions).items()), heads[number % count][0]))
        layers.append(heads)
    goals = [name for name, _ in layers[-1]]
    cases = [
        {name: rng.choice(values) for name, values in inputs.items()} for _ in range(int(10_000 * scale))
    ]

    text = [f'ask {name}: one of {", ".join(values)} "?".' for name, values in inputs.items()]
    text += [
        f"if {' and '.join(f'{n} is {v}' if v else n for n, v in body)} then {head}." for body, head in rules
    ]
    kb = educe.parse("\n".join([*text, f"goal {', '.join(goals)}."]))

    def ours():
        found = []
        for case in cases:
            result = kb.run(case)
            found.append([goal for goal in goals if result[goal].value])
        return found

    def fact(name, value):
        return f"(goal {name})" if name in goals else f"({name} {value or ''})"

    environment = clips(
        [
            *(
                f"(defrule r{i} {' '.join(fact(*c) for c in body)} => (assert {fact(head, None)}))"
                for i, (body, head) in enumerate(rules)
            ),
            f"(deffunction case ({' '.join(f'?{name}' for name in inputs)}) (reset)"
            f" (assert {' '.join(f'({name} ?{name})' for name in inputs)}) (run) (bind ?found (create$))"
            " (do-for-all-facts ((?f goal)) TRUE (bind ?found (create$ ?found ?f:implied))) ?found)",
        ]
    )
    calls = [f"(case {' '.join(case.values())})" for case in cases]
    theirs, expected = best_of(1, lambda: lambda: [environment.eval(call) for call in calls])
    seconds, found = best_of(3, lambda: ours)
    assert [set(goals) for goals in found] == [set(map(str, goals)) for goals in expected] and any(found)
    return Timing(seconds, theirs, f"{len(cases):,} cases")


def beside_clips(text, constructs, facts, name):
    """From adding the facts to having them all derived."""
    kb = educe.parse(text)

    def ours():
        session = kb.session()
        for relation, rows in facts.items():
            session.add_all(relation, rows)
        session.run()
        return session

    def prepare():
        environment = clips(constructs)
        load = load_facts(environment, [(relation, *row) for relation, rows in facts.items() for row in rows])
        return lambda: (load(), environment.run(), environment)[-1]

    theirs, environment = best_of(2, prepare)
    seconds, session = best_of(3, lambda: ours)
    expected = {tuple(fact) for fact in environment.find_template(name).facts()}
    assert set(session.facts(name)) == expected and expected
    return Timing(seconds, theirs, f"{len(expected):,} facts")


CLOSURE = "relation edge(a, b). path(?x, ?y) if edge(?x, ?y). path(?x, ?z) if path(?x, ?y) and edge(?y, ?z)."


def closure(seed, scale):
    rng, size = random.Random(seed), int(700 * scale**0.5)
    edges = {(i, i + 1) for i in range(size)} | {
        tuple(sorted(rng.sample(range(size), 2))) for _ in range(size // 4)
    }
    rules = [
        "(defrule base (edge ?x ?y) => (assert (path ?x ?y)))",
        "(defrule step (path ?x ?y) (edge ?y ?z) => (assert (path ?x ?z)))",
    ]
    return beside_clips(CLOSURE, rules, {"edge": sorted(edges)}, "path")


def closure_memory(seed, scale):
    """In a process of its own. The row's "times" are megabytes."""
    if sys.platform != "linux":
        raise Skip("it reads /proc")
    script = f"""import educe, re
session = educe.parse({CLOSURE!r}).session()
session.add_all("edge", [(i, i + 1) for i in range({int(1414 * scale**0.5)})])
session.run()
print(len(session.facts("path")), int(re.search(r"VmHWM:.*?([0-9]+)", open("/proc/self/status").read())[1]) // 1024)"""
    facts, megabytes = map(int, subprocess.check_output([sys.executable, "-c", script]).split())
    return Timing(megabytes, 300 * scale, f"{megabytes} MB for {facts:,} facts")


def same_generation(seed, scale):
    rng, size = random.Random(seed), int(1200 * scale**0.5)
    parents = [(child, rng.randrange(child)) for child in range(1, size)]
    text = """relation parent(child, elder).
        peer(?x, ?y) if parent(?x, ?p) and parent(?y, ?p).
        peer(?x, ?y) if parent(?x, ?a) and peer(?a, ?b) and parent(?y, ?b)."""
    rules = [
        "(defrule base (parent ?x ?p) (parent ?y ?p) => (assert (peer ?x ?y)))",
        "(defrule step (peer ?a ?b) (parent ?x ?a) (parent ?y ?b) => (assert (peer ?x ?y)))",
    ]
    return beside_clips(text, rules, {"parent": parents}, "peer")


def tabled(seed, scale):
    """200 different bound queries, as text, on a graph whose whole closure is never wanted.

    Neither side is timed while Python reads its answers.
    """
    rng, size = random.Random(seed), int(20_000 * scale)
    edges = sorted({(i, i // 400 * 400 + rng.randrange(400)) for i in range(size) for _ in range(2)})
    starts = rng.sample(range(size), 200)
    program = ":- table path/2.\npath(X,Y) :- edge(X,Y).\npath(X,Z) :- path(X,Y), edge(Y,Z).\n"
    program += "\n".join(f"edge{edge}." for edge in edges)
    theirs, expected = prolog(program, f"aggregate_all(count, (member(S, {starts}), path(S, _)), Result)")

    def prepare():
        session = educe.parse(CLOSURE).session()
        session.add_all("edge", edges)
        return lambda: [session.query(f"path({start}, ?x)") for start in starts]

    seconds, answers = best_of(3, prepare)
    found = sum(len({answer.bindings["x"] for answer in each}) for each in answers)
    assert found == int(expected)
    return Timing(seconds, theirs, f"{found:,} answers")


def lists(seed, scale):
    """Naive reverse of different lists, so that no remembered call helps."""
    rng, length = random.Random(seed), 200
    inputs = [rng.sample(range(10**6), length) for _ in range(int(30 * scale))]
    program = """app([], L, L). app([H|T], L, [H|R]) :- app(T, L, R).
        nrev([], []). nrev([H|T], R) :- nrev(T, S), app(S, [H], R)."""
    theirs, expected = prolog(
        program, f"aggregate_all(sum(H), (member(L, {inputs}), nrev(L, [H|_])), Result)"
    )
    kb = educe.parse(
        """append([], ?l, ?l). append([?h | ?t], ?l, [?h | ?r]) if append(?t, ?l, ?r).
        reverse([], []). reverse([?h | ?t], ?r) if reverse(?t, ?s) and append(?s, [?h], ?r).
        relation input(items)."""
    )

    def ours():
        session = kb.session()
        session.add_all("input", [(items,) for items in inputs])
        return [answer.bindings["r"] for answer in session.query("input(?l) and reverse(?l, ?r)")]

    seconds, found = best_of(3, lambda: ours)
    assert [list(items) for items in found] == [items[::-1] for items in inputs]
    assert sum(items[0] for items in found) == int(expected)
    inferences = len(inputs) * (length + 1) * (length + 2) / 2
    return Timing(seconds, theirs, f"{inferences / seconds / 1e6:.1f}M inferences a second")


ROWS = [
    Row("consult", "CLIPS", 10, consult),
    Row("closure", "CLIPS", 2, closure),
    Row("closure: same generation", "CLIPS", 2, same_generation),
    Row("closure: memory", "300 MB", 1, closure_memory),
    Row("tabled", "SWI-Prolog", 1, tabled),
    Row("lists", "SWI-Prolog", 0, lists),
]
