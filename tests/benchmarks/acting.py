"""Action rules, beside CLIPS."""

import random
from functools import partial

import educe
from educe.engine.codegen import unit
from tests.benchmarks.harness import Row, Timing, best_of
from tests.benchmarks.peers import clips, load_facts


def templates(relations):
    return [
        f"(deftemplate {name} {' '.join(f'(slot {f})' for f in fields.split())})"
        for name, fields in relations.items()
    ]


def declarations(relations):
    return "".join(f"relation {name}({', '.join(fields.split())}).\n" for name, fields in relations.items())


def slots(relations, facts):
    return [
        (name, *(f"({field} {value})" for field, value in zip(relations[name].split(), row, strict=True)))
        for name, rows in facts.items()
        for row in rows
    ]


def rows_in(environment, name):
    return {
        tuple(str(v) if isinstance(v, str) else v for _, v in fact)
        for fact in environment.find_template(name).facts()
    }


def race(relations, text, rules, facts, compiling=False):
    """From adding the facts to the end of the run. Gives both times, then both engines."""
    text = declarations(relations) + text
    kb = educe.parse(text)

    def ours():
        if compiling:
            unit._compile.cache_clear()
        session = (educe.parse(text) if compiling else kb).session()
        for name, rows in facts.items():
            session.add_all(name, rows)
        session.run()
        return session

    def prepare():
        environment = clips(templates(relations) + ([] if compiling else rules))
        load = load_facts(environment, slots(relations, facts))

        def theirs():
            for rule in rules if compiling else ():
                environment.build(rule)
            load()
            environment.run()
            return environment

        return theirs

    (seconds, session), (theirs, environment) = best_of(3, lambda: ours), best_of(2, prepare)
    return seconds, theirs, session, environment


SEATING = {
    "guest": "name sex hobby",
    "last_seat": "seat",
    "seating": "seat1 name1 name2 seat2 id pid done",
    "path": "id name seat",
    "chosen": "id name hobby",
    "counter": "c",
    "context": "state",
}


def seating(seed, scale):
    """Depth-first seating in the style of Miss Manners: neighbours differ in sex and share a hobby."""
    rng, size = random.Random(seed), int(64 * scale) * 2
    guests = [
        (f"n{i}", "mf"[i % 2], f"h{h}") for i in range(size) for h in rng.sample(range(5), rng.randint(2, 5))
    ]
    text = """
    when context(start) as ?f and guest(name: ?n) and counter(?c) as ?k
    do add seating(1, ?n, ?n, 1, ?c, 0, y); add path(?c, ?n, 1); change ?k(c: ?c + 1); change ?f(state: assign).
    when context(assign) as ?f and seating(seat2: ?s, name2: ?n, id: ?id, done: y) and guest(?n, ?x, ?h)
      and guest(?g, ?y, ?h) and ?x != ?y and counter(?c) as ?k
      and not path(id: ?id, name: ?g) and not chosen(?id, ?g, ?h)
    do add seating(?s, ?n, ?g, ?s + 1, ?c, ?id, n); add path(?c, ?g, ?s + 1); add chosen(?id, ?g, ?h);
       change ?k(c: ?c + 1); change ?f(state: copy).
    rule copy priority 1: when context(copy) and seating(id: ?id, pid: ?p, done: n) and path(?p, ?n, ?s)
      and not path(id: ?id, name: ?n) do add path(?id, ?n, ?s).
    when context(copy) as ?f and seating(done: n) as ?s do change ?s(done: y); change ?f(state: check).
    rule last priority 1: when context(check) as ?f and last_seat(?l) and seating(seat2: ?l)
    do change ?f(state: finish).
    when context(check) as ?f do change ?f(state: assign).
    when context(finish) do stop."""
    rules = [
        """(defrule first ?f <- (context (state start)) (guest (name ?n)) ?k <- (counter (c ?c)) =>
        (assert (seating (seat1 1) (name1 ?n) (name2 ?n) (seat2 1) (id ?c) (pid 0) (done y))
        (path (id ?c) (name ?n) (seat 1))) (modify ?k (c (+ ?c 1))) (modify ?f (state assign)))""",
        """(defrule next ?f <- (context (state assign)) (seating (seat2 ?s) (name2 ?n) (id ?id) (done y))
        (guest (name ?n) (sex ?x) (hobby ?h)) (guest (name ?g) (sex ~?x) (hobby ?h)) ?k <- (counter (c ?c))
        (not (path (id ?id) (name ?g))) (not (chosen (id ?id) (name ?g) (hobby ?h))) =>
        (assert (seating (seat1 ?s) (name1 ?n) (name2 ?g) (seat2 (+ ?s 1)) (id ?c) (pid ?id) (done n))
        (path (id ?c) (name ?g) (seat (+ ?s 1))) (chosen (id ?id) (name ?g) (hobby ?h)))
        (modify ?k (c (+ ?c 1))) (modify ?f (state copy)))""",
        """(defrule copy (declare (salience 1)) (context (state copy)) (seating (id ?id) (pid ?p) (done n))
        (path (id ?p) (name ?n) (seat ?s)) (not (path (id ?id) (name ?n))) =>
        (assert (path (id ?id) (name ?n) (seat ?s))))""",
        """(defrule copied ?f <- (context (state copy)) ?s <- (seating (done n)) =>
        (modify ?s (done y)) (modify ?f (state check)))""",
        """(defrule last (declare (salience 1)) ?f <- (context (state check)) (last_seat (seat ?l))
        (seating (seat2 ?l)) => (modify ?f (state finish)))""",
        "(defrule again ?f <- (context (state check)) => (modify ?f (state assign)))",
        "(defrule finish (context (state finish)) => (halt))",
    ]
    facts = {"guest": guests, "last_seat": [(size,)], "counter": [(1,)], "context": [("start",)]}
    seconds, theirs, session, environment = race(SEATING, text, rules, facts)
    for path in (session.facts("path"), rows_in(environment, "path")):  # either may find any right seating
        last = max(row[0] for row in path)
        table = [name for _, name in sorted((seat, name) for id_, name, seat in path if id_ == last)]
        traits = [({g[1] for g in guests if g[0] == n}, {g[2] for g in guests if g[0] == n}) for n in table]
        assert len(set(table)) == size
        assert all(a[0] != b[0] and a[1] & b[1] for a, b in zip(traits, traits[1:], strict=False))
    return Timing(seconds, theirs, f"{size} guests")


SCREENING = {
    "payment": "id account merchant kind amount",
    "account": "id country age",
    "merchant": "id trade risk",
    "alert": "rule payment",
}


def screening(count, acting, compiling, seed, scale):
    """Rules with constants, ranges and two- or three-way joins, on 30,000 facts."""
    rng, size = random.Random(seed), int(1000 * scale)
    pick = rng.randrange
    facts = {
        "account": [(i, f"c{pick(20)}", pick(18, 90)) for i in range(4 * size)],
        "merchant": [(i, f"t{pick(10)}", pick(100)) for i in range(size)],
        "payment": [(i, pick(4 * size), pick(size), f"k{pick(40)}", pick(10_000)) for i in range(25 * size)],
    }
    text, rules = [], []
    for number in range(count):
        kind, low, country, age, trade = (
            f"k{pick(40)}",
            pick(9000),
            f"c{pick(20)}",
            pick(18, 70),
            f"t{pick(10)}",
        )
        body = f"payment(?p, ?a, ?m, {kind}, ?x) and ?x >= {low} and ?x < {low + 1000}"
        body += f" and account(?a, {country}, ?y) and ?y > {age}"
        peer = f"(payment (id ?p) (account ?a) (merchant ?m) (kind {kind})"
        peer += f" (amount ?x&:(>= ?x {low})&:(< ?x {low + 1000})))"
        peer += f" (account (id ?a) (country {country}) (age ?y&:(> ?y {age})))"
        if number % 2:
            body, peer = f"{body} and merchant(?m, {trade}, _)", f"{peer} (merchant (id ?m) (trade {trade}))"
        text.append(
            f"when {body} do add alert({number}, ?p)." if acting else f"alert({number}, ?p) if {body}."
        )
        rules.append(f"(defrule r{number} {peer} => (assert (alert (rule {number}) (payment ?p))))")
    seconds, theirs, session, environment = race(SCREENING, "\n".join(text), rules, facts, compiling)
    assert set(session.facts("alert")) == rows_in(environment, "alert") != set()
    return Timing(seconds, theirs)


def stream(seed, scale):
    """Add, run, remove, against 20,000 standing facts, with negation."""
    rng, relations = (
        random.Random(seed),
        {"limit": "account most", "trusted": "account", "event": "id account amount", "alarm": "id"},
    )
    facts = {
        "limit": [(i, rng.randrange(1000)) for i in range(15_000)],
        "trusted": [(i,) for i in rng.sample(range(15_000), 5000)],
    }
    events = [(i, rng.randrange(15_000), rng.randrange(1000)) for i in range(int(30_000 * scale))]
    text = "when event(?e, ?a, ?x) and limit(?a, ?m) and ?x > ?m and not trusted(?a) do add alarm(?e)."
    rules = [
        """(defrule over (event (id ?e) (account ?a) (amount ?x)) (limit (account ?a) (most ?m&:(> ?x ?m)))
        (not (trusted (account ?a))) => (assert (alarm (id ?e))))""",
        "(deffunction handle (?e ?a ?x)"
        " (bind ?f (assert (event (id ?e) (account ?a) (amount ?x)))) (run) (retract ?f))",
    ]

    def ours(session):
        for event in events:
            session.add("event", *event)
            session.run()
            session.remove("event", *event)
        return set(session.facts("alarm"))

    def peer(environment):
        handle = environment.find_function("handle")
        for event in events:
            handle(*event)
        return environment

    seconds, found = best_of(3, lambda: partial(ours, race(relations, text, rules, facts)[2]))
    theirs, environment = best_of(2, lambda: partial(peer, race(relations, text, rules, facts)[3]))
    assert found == rows_in(environment, "alarm") != set()
    return Timing(seconds, theirs, f"{len(events):,} events")


def labelling(seed, scale):
    """21 rules in five phases. Each phase relabels every item, by its own fields or by its neighbour's."""
    rng, size = random.Random(seed), int(20_000 * scale)
    relations = {"phase": "step", "item": "id stage kind label", "link": "item weight"}
    facts = {
        "item": [(i, 0, f"k{rng.randrange(4)}", 0) for i in range(size)],
        "link": [(i, rng.randrange(100)) for i in range(size)],
        "phase": [(0,)],
    }
    text = ["rule next priority -1: when phase(?s) as ?p and ?s < 5 do change ?p(step: ?s + 1)."]
    rules = [
        "(defrule next (declare (salience -1)) ?p <- (phase (step ?s&:(< ?s 5))) => (modify ?p (step (+ ?s 1))))"
    ]
    for step in range(5):
        for kind in range(4):
            new, joins = f"k{rng.randrange(4)}", kind % 2
            gain = "?w" if joins else rng.randrange(1, 9)
            text.append(
                f"when phase({step}) and item(?i, {step}, k{kind}, ?l) as ?f{' and link(?i, ?w)' * joins}"
                f" do change ?f(stage: {step + 1}, kind: {new}, label: ?l + {gain})."
            )
            rules.append(
                f"(defrule r{step}{kind} (phase (step {step}))"
                f" ?f <- (item (id ?i) (stage {step}) (kind k{kind}) (label ?l))"
                f"{' (link (item ?i) (weight ?w))' * joins}"
                f" => (modify ?f (stage {step + 1}) (kind {new}) (label (+ ?l {gain}))))"
            )
    seconds, theirs, session, environment = race(relations, "\n".join(text), rules, facts)
    assert set(session.facts("item")) == rows_in(environment, "item")
    return Timing(seconds, theirs, f"{session.result().fired:,} firings")


def polling(seed, scale):
    """A counter changes 2,000 times in a rule whose other conditions are a nearly empty join."""
    rng, ticks = random.Random(seed), int(2000 * scale)
    relations = {"clock": "now", "job": "id machine", "down": "machine", "stalled": "job"}
    facts = {
        "job": [(i, rng.randrange(500)) for i in range(500)] + [(500, 1000)],
        "down": [(1000 + i,) for i in range(500)],
        "clock": [(0,)],
    }
    text = f"""when clock(?t) as ?c and ?t < {ticks} do change ?c(now: ?t + 1).
        rule poll priority 1: when clock(?t) and job(?j, ?m) and down(?m) do add stalled(?j)."""
    rules = [
        f"(defrule tick ?c <- (clock (now ?t&:(< ?t {ticks}))) => (modify ?c (now (+ ?t 1))))",
        """(defrule poll (declare (salience 1)) (job (id ?j) (machine ?m)) (down (machine ?m)) (clock (now ?t))
        => (assert (stalled (job ?j))))""",
    ]
    seconds, theirs, session, environment = race(relations, text, rules, facts)
    assert all(set(session.facts(name)) == rows_in(environment, name) for name in relations)
    return Timing(seconds, theirs)


ROWS = [
    Row("seating", "CLIPS", 25, seating),
    Row("screening: 2,000 clauses", "CLIPS", 3, partial(screening, 2000, False, False)),
    Row("screening: 2,000 clauses, with loading", "CLIPS", 1, partial(screening, 2000, False, True)),
    Row("screening: 200 clauses", "CLIPS", 1, partial(screening, 200, False, False)),
    Row("screening: 2,000 action rules", "CLIPS", 3, partial(screening, 2000, True, False)),
    Row("screening: 2,000 action rules, with loading", "CLIPS", 1, partial(screening, 2000, True, True)),
    Row("screening: 200 action rules", "CLIPS", 1, partial(screening, 200, True, False)),
    Row("stream", "CLIPS", 1.5, stream),
    Row("labelling", "CLIPS", 1.5, labelling),
    Row("polling", "CLIPS", 0.4, polling),
]
