"""Kinds of action rule that a lazy matcher finds hard, each written in CLIPS and translated; and equal rewrites."""

import random
from functools import partial

import educe
from tests.benchmarks.harness import Row, Timing, best_of, tenfold
from tests.benchmarks.racing import race


def program(templates, *rules):
    declared = (
        f"(deftemplate {name} {' '.join(f'(slot {s})' for s in slots.split())})"
        for name, slots in templates.items()
    )
    return ["\n".join([*declared, *rules])]


def listed(templates, **rows):
    return "\n".join(
        f"({name} {' '.join(f'({slot} {cell})' for slot, cell in zip(templates[name].split(), row, strict=True))})"
        for name in rows
        for row in rows[name]
    )


def phases(seed, scale):
    """Cells are relabelled in six phases, by their neighbours. A phase ends when no cell is left in it."""
    rng, size = random.Random(seed), int(5000 * scale)
    templates = {"phase": "step", "cell": "id stage kind label", "link": "from to weight"}
    rules = [
        """(defrule next (declare (salience -1)) ?p <- (phase (step ?s&:(< ?s 6))) (not (cell (stage ?s)))
        => (modify ?p (step (+ ?s 1))))"""
    ]
    for step in range(6):
        start, end = (
            f"(phase (step {step})) ?c <- (cell (id ?i) (stage {step}) (label ?l)",
            f"(stage {step + 1})",
        )
        rules += [
            f"(defrule plain{step} {start} (kind a)) => (modify ?c {end} (kind {rng.choice('bc')}) (label (+ ?l 1))))",
            f"""(defrule linked{step} {start} (kind b)) (link (from ?i) (weight ?w))
            => (modify ?c {end} (kind {rng.choice("ac")}) (label (+ ?l ?w))))""",
            f"""(defrule after{step} {start} (kind c)) (link (from ?i) (to ?j)) (not (cell (id ?j) (stage {step})))
            => (modify ?c {end} (kind {rng.choice("ab")})))""",
        ]
    cells = [(i, 0, rng.choice("abc"), 0) for i in range(size)]
    links = [(i, rng.randrange(-1, i), rng.randrange(9)) for i in range(size)]
    return race(program(templates, *rules), listed(templates, cell=cells, link=links, phase=[(0,)]))


def tallies(seed, scale):
    """Events pass five rules: they move a clock, count towards a tally, raise alarms, and expire after 200 ticks."""
    rng, size = random.Random(seed), int(10_000 * scale)
    templates = {"event": "at user amount", "seen": "at user", "clock": "now", "tally": "user n"}
    templates |= {"cap": "user most", "alarm": "user at"}
    rules = [
        """(defrule large (declare (salience 3)) (event (at ?t) (user ?u) (amount ?a))
        (cap (user ?u) (most ?m&:(> ?a ?m))) => (assert (alarm (user ?u) (at ?t))))""",
        """(defrule open (declare (salience 2)) (event (user ?u)) (not (tally (user ?u)))
        => (assert (tally (user ?u) (n 0))))""",
        """(defrule note (declare (salience 1)) ?e <- (event (at ?t) (user ?u)) ?k <- (tally (user ?u) (n ?n))
        ?c <- (clock)
        => (retract ?e) (modify ?k (n (+ ?n 1))) (assert (seen (at ?t) (user ?u))) (modify ?c (now ?t)))""",
        """(defrule expire (declare (salience -1)) (clock (now ?now))
        ?s <- (seen (at ?t&:(< ?t (- ?now 200))) (user ?u))
        ?k <- (tally (user ?u) (n ?n)) => (retract ?s) (modify ?k (n (- ?n 1))))""",
        "(defrule close (declare (salience -2)) ?k <- (tally (n 0)) => (retract ?k))",
    ]
    facts = listed(templates, cap=[(user, rng.randrange(900, 1000)) for user in range(500)], clock=[(0,)])
    events = [("event", at, rng.randrange(500), rng.randrange(1000)) for at in range(1, size)]
    return race(program(templates, *rules), facts, events)


def checks(seed, scale):
    """Five rules on each event with no window: tallies are kept for each user, and the event is then removed."""
    rng, size = random.Random(seed), int(20_000 * scale)
    templates = {
        "event": "id user amount",
        "tally": "user n",
        "cap": "user most",
        "trusted": "user",
        "alarm": "user",
    }
    rules = [
        """(defrule large (declare (salience 3)) (event (user ?u) (amount ?a)) (cap (user ?u) (most ?m&:(> ?a ?m)))
        (not (trusted (user ?u))) => (assert (alarm (user ?u))))""",
        """(defrule open (declare (salience 2)) (event (user ?u)) (not (tally (user ?u)))
        => (assert (tally (user ?u) (n 0))))""",
        """(defrule note (declare (salience 1)) ?e <- (event (user ?u)) ?k <- (tally (user ?u) (n ?n))
        => (retract ?e) (modify ?k (n (+ ?n 1))))""",
        "(defrule trust ?k <- (tally (user ?u) (n ?n&:(> ?n 20))) => (retract ?k) (assert (trusted (user ?u))))",
        "(defrule lapse (trusted (user ?u)) ?a <- (alarm (user ?u)) => (retract ?a))",
    ]
    facts = listed(templates, cap=[(user, rng.randrange(800, 1000)) for user in range(1000)])
    events = [("event", at, rng.randrange(1000), rng.randrange(1000)) for at in range(size)]
    return race(program(templates, *rules), facts, events)


def screening(seed, scale):
    """200 rules with constants, ranges and joins, on 30,000 facts that are added one at a time."""
    rng, size = random.Random(seed), int(1000 * scale)
    pick = rng.randrange
    templates = {
        "account": "id country age",
        "merchant": "id trade",
        "payment": "id account merchant kind amount",
    }
    rules = []
    for number in range(200):
        low, trade = pick(9000), f"(merchant (id ?m) (trade t{pick(10)}))" * (number % 2)
        rules.append(
            f"""(defrule r{number} (payment (id ?p) (account ?a) (merchant ?m) (kind k{pick(40)})
            (amount ?x&:(>= ?x {low})&:(< ?x {low + 1000})))
            (account (id ?a) (country c{pick(20)}) (age ?y&:(> ?y {pick(18, 70)})))
            {trade} => (assert (alert (rule {number}) (payment ?p))))"""
        )
    facts = listed(
        templates,
        account=[(i, f"c{pick(20)}", pick(18, 90)) for i in range(4 * size)],
        merchant=[(i, f"t{pick(10)}") for i in range(size)],
        payment=[(i, pick(4 * size), pick(size), f"k{pick(40)}", pick(10_000)) for i in range(25 * size)],
    )
    return race(program(templates | {"alert": "rule payment"}, *rules), facts)


def transfers(size, seed, scale):
    """Each firing changes two facts that every waiting match joins with."""
    templates = {"transfer": "id amount", "account": "name balance"}
    rule = """(defrule pay ?t <- (transfer (amount ?a)) ?f <- (account (name ann) (balance ?x))
        ?g <- (account (name bob) (balance ?y))
        => (retract ?t) (modify ?f (balance (- ?x ?a))) (modify ?g (balance (+ ?y ?a))))"""
    rows = [(i, i % 7 + 1) for i in range(int(size * scale))]
    return race(
        program(templates, rule), listed(templates, account=[("ann", 10**6), ("bob", 0)], transfer=rows)
    )


def least(size, seed, scale):
    """Items are taken in order of a key, which is how a rule sorts."""
    rng, templates = random.Random(seed), {"item": "key", "place": "key number", "counter": "n"}
    rule = """(defrule take ?i <- (item (key ?k)) (not (item (key ?other&:(< ?other ?k)))) ?c <- (counter (n ?n))
        => (retract ?i) (assert (place (key ?k) (number ?n))) (modify ?c (n (+ ?n 1))))"""
    keys = [(key,) for key in rng.sample(range(10**6), int(size * scale))]
    return race(program(templates, rule), listed(templates, item=keys, counter=[(0,)]))


def counter(seed, scale):
    """The least that a firing can do."""
    templates = {"counter": "n"}
    rule = f"""(defrule count ?c <- (counter (n ?n&:(< ?n {int(30_000 * scale)})))
        => (modify ?c (n (+ ?n 1))))"""
    return race(program(templates, rule), listed(templates, counter=[(0,)]))


def paths(seed, scale):
    """Rules that only add: the paths along a chain."""
    templates = {"edge": "from to", "path": "from to"}
    rules = [
        "(defrule first (edge (from ?a) (to ?b)) => (assert (path (from ?a) (to ?b))))",
        "(defrule more (path (from ?a) (to ?b)) (edge (from ?b) (to ?c)) => (assert (path (from ?a) (to ?c))))",
    ]
    return race(
        program(templates, *rules), listed(templates, edge=[(i, i + 1) for i in range(int(200 * scale))])
    )


def seconds_for(text, facts, events=()):
    kb = educe.parse(text)

    def work():
        session = kb.session()
        for name, rows in facts.items():
            session.add_all(name, rows)
        fired = session.run()
        for event in events:
            session.add(*event)
            fired += session.run()
        return fired

    return best_of(3, lambda: work)


def many_transfers(seed, scale):
    text = """relation transfer(id, amount). relation account(name, balance).
        when transfer(_, ?a) as ?t and account(ann, ?x) as ?f and account(bob, ?y) as ?g
        do remove ?t; change ?f(balance: ?x - ?a); change ?g(balance: ?y + ?a)."""
    sizes = int(10_000 * scale), int(100_000 * scale)
    facts = (
        {"account": [("ann", 0), ("bob", 0)], "transfer": [(i, 1) for i in range(size)]} for size in sizes
    )
    return tenfold(*(seconds_for(text, each)[0] for each in facts))


def window(seed, scale):
    """The same events expire against a clock, with 100 and then 1,000 of them live."""

    def cost(live):
        text = f"""relation event(at). relation tick(at). relation clock(now). clock(0).
            when tick(?t) as ?k and clock(_) as ?c do remove ?k; add event(?t); change ?c(now: ?t).
            when clock(?now) and event(?t) as ?e and ?now - ?t > {live} do remove ?e."""
        return seconds_for(text, {}, [("tick", at) for at in range(int(20_000 * scale))])[0]

    small, large = cost(100), cost(1000)
    return Timing(large, 1.5 * small, f"{1e6 * large / (20_000 * scale):.1f} µs an event")


REWRITES = {
    "in against or": [
        "phase(go) and job(?j, ?k, _) as ?f and ?k in [a, c]",
        "phase(go) and job(?j, ?k, _) as ?f and (?k is a or ?k is c)",
        "phase(go) and job(?j, ?k, _) as ?f and not (?k is not a and ?k is not c)",
        "phase(go) and ?k in [a, c, p, q, r, s, t, u, v, w] and job(?j, ?k, _) as ?f",
    ],
    "a phase first or last": [
        "phase(go) and job(?j, a, ?w) as ?f and worker(?w, ?s) and ?s > 2",
        "job(?j, a, ?w) as ?f and worker(?w, ?s) and ?s > 2 and phase(go)",
        "job(?j, ?k, ?w) as ?f and phase(?p) and worker(?w, ?s) and 2 < ?s and ?p is go and ?k is a",
    ],
    "the order of conditions": [
        "job(?j, _, ?w) as ?f and worker(?w, ?s) and skill(?s, ?d) and not closed(?d) and phase(go)",
        "phase(go) and skill(?s, ?d) and job(?j, _, ?w) as ?f and worker(?w, ?s) and not closed(?d)",
        "not closed(?d) and worker(?w, ?s) and skill(?s, ?d) and job(?j, _, ?w) as ?f and phase(go)",
        "phase(go) and job(?j, _, ?v) as ?f and worker(?w, ?s) and ?v = ?w and skill(?s, ?d) and not closed(?d)",
    ],
    "the least": [
        "phase(go) and job(?j, _, _) as ?f and not (job(?i, _, _) and ?i < ?j)",
        "job(?j, _, _) as ?f and not (job(?i, _, _) and ?j > ?i) and phase(go)",
        "phase(go) and job(?j, _, _) as ?f and not (job(?i, _, _) and ?i + 1 <= ?j)",
        "phase(go) and job(?j, _, _) as ?f and every(?i >= ?j for job(?i, _, _))",
        "phase(go) and job(?j, _, _) as ?f and ?j = min(?i for job(?i, _, _))",
    ],
    "a neighbour": [
        "phase(go) and job(?j, _, ?w) as ?f and worker(?v, _) and (?v = ?w - 1 or ?v = ?w or ?v = ?w + 1)",
        "phase(go) and job(?j, _, ?w) as ?f and worker(?v, _) and ?v in [?w - 1, ?w, ?w + 1]",
        "phase(go) and job(?j, _, ?w) as ?f and worker(?v, _) and ?w - 1 <= ?v <= ?w + 1",
        "phase(go) and job(?j, _, ?w) as ?f and worker(?v, _) and abs(?v - ?w) <= 1",
    ],
    "there is one": [
        "phase(go) and job(?j, _, ?w) as ?f and not (not (worker(?w, _)))",
        "phase(go) and job(?j, _, ?w) as ?f and count(?s for worker(?w, ?s)) > 0",
        "phase(go) and job(?j, _, ?w) as ?f and worker(?w, _)",
    ],
    "there is none": [
        "phase(go) and job(?j, _, ?w) as ?f and not (worker(?w, ?s) and ?s > 2)",
        "phase(go) and job(?j, _, ?w) as ?f and not (worker(?v, ?s) and ?v = ?w and ?s > 2)",
        "phase(go) and job(?j, _, ?w) as ?f and every(?s <= 2 for worker(?w, ?s))",
        "phase(go) and job(?j, _, ?w) as ?f and count(?s for worker(?w, ?s) and ?s > 2) = 0",
    ],
}


def rewrites(conditions, seed, scale):
    """Equal rules take at most three times as long as one another."""
    rng, size = random.Random(seed), int(8000 * scale)
    facts = {
        "worker": [(w, rng.randrange(6)) for w in range(size // 10)],
        "skill": [(s, s % 3) for s in range(6)],
        "closed": [(0,)],
        "job": [(j, rng.choice("abc"), rng.randrange(size // 8)) for j in rng.sample(range(size), size)],
        "phase": [("go",)],
    }
    heading = "relation job(id, kind, worker). relation worker(id, skill). relation skill(id, desk)."
    heading += " relation closed(desk). relation phase(name)."
    runs = [seconds_for(f"{heading} when {each} do remove ?f; add done(?j).", facts) for each in conditions]
    assert len({fired for _, fired in runs}) == 1 and runs[0][1]
    times = [seconds for seconds, _ in runs]
    return Timing(max(times), 3 * min(times), ", ".join(f"{seconds:.3f}" for seconds in times))


ROWS = [
    Row("phases", "CLIPS", 1.5, phases),
    Row("events with tallies", "CLIPS", 1.5, checks),
    Row("events with tallies and a window", "CLIPS", 1.5, tallies),
    Row("screening, a fact at a time", "CLIPS", 2, screening),
    Row("counter", "CLIPS", 0, counter),
    Row("paths by action rules", "CLIPS", 0, paths),
    Row("transfers: 1,000", "CLIPS", 1, partial(transfers, 1000)),
    Row("transfers: ten times as many", "12 times a tenth", 1, many_transfers),
    Row("window: ten times as wide", "1.5 times a tenth", 1, window),
    *(Row(f"least of {size:,}", "CLIPS", 1, partial(least, size)) for size in (200, 2000)),
    *(
        Row(f"rewrites: {name}", "3 times the quickest", 1, partial(rewrites, each))
        for name, each in REWRITES.items()
    ),
]
