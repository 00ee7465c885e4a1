"""Small knowledge bases that pin one point of the language each. Their `test` statements hold the answers."""

import pytest

import educe

SAMPLES = {
    "spellings of names": """
        ask 'Traffic Light': one of Red, 'flashing amber' "?". ask स्थिति: one of अच्छा, बुरा "?".
        if the traffic_light is a flashing_amber and स्थिति is अच्छा then CAREFUL.
        test "": given 'traffic-light' is "Flashing Amber"; स्थिति is अच्छा expect careful.""",
    "yes is not 1": """
        flag(a, yes). flag(b, 1). flag(c, 1.0).
        test "": expect count(?x for flag(?x, yes)) = 1; count(?x for flag(?x, 1)) = 2; not flag(a, 1).""",
    "other text is exact": """
        name("Ann Lee"). tier(gold).
        test "": expect not name("ann lee"); tier("GOLD"); lower("GOLD") = "gold"; length("Gold") = 4.""",
    "numbers": """
        test "": expect 50_000 = 5e4; .5 = 1 / 2; -2 ^ 2 = -4; 2 ^ 3 ^ 2 = 512; 2 ^ -1 = 0.5; 10 - 2 - 3 = 5;
            round(-2.5) = -3; round(1250, -2) = 1300; mod(7.5, 2) = 1.5; mod(7, -3) = -2; floor(-0.5) = -1;
            ceil(0.1) = 1; sqrt(2.25) = 1.5; log(8, 2) = 3; abs(-3) = 3; max(1, 2.5) = 2.5; min([3, 2]) = 2;
            1 / 3 * 3 = 1; 2 <= 2 < 12; 1 <> 2; 1 == 1; 3 not in 4..5.""",
    "dates": """
        ask born: date "?". ask seen: time "?". age = years(born, today()).
        if seen >= 2027-01-02 then recent.
        test "": given born = 2000-02-29; today = 2027-02-28; seen = 2027-01-02T09:30
          expect age = 26; recent; add_days(born, 1) = 2000-03-01; seconds(2027-01-02, seen) = 34200.""",
    "expressions in shown text": """
        n(2). dose = 320 / 3. when n(?x) do print "{?x + 1} of {round(dose, 1)}".
        test "": expect printed "3 of 106.7".""",
    "whole months": """
        test "": expect months(2026-01-31, 2026-02-28) = 0; months(2026-01-15, 2027-03-15) = 14;
            months(2027-03-15, 2026-01-16) = -13; years(2027-03-15, 2026-01-16) = -1.""",
    "a certainty is compared without the noise of floats": """
        ask a "?". ask b "?". if a then h cf 0.8. if b then h cf -0.6.
        if a then even cf 0.1. if a then even cf 0.2. if b then even cf -0.28.
        test "": given a; b expect certainty(h) = 0.5; not certainty(h) > 0.5; certainty(even) = 0.""",
    "a failed computation is unknown": """
        ask n: number "?". ratio = 1 / n. if sqrt(n - 1) > 0 then big. if not big then small.
        test "": given n = 0 expect ratio is unknown; big is unknown; small is unknown.""",
    "else if, and choices": """
        ask n: number "?". attribute fee: number.
        if n < 10 then size is small else if n < 20 then size is medium else size is large.
        fee = (if size is small then 1 else if size is medium then 2 else n).
        test "": given n = 15 cf 0.7 expect size is medium cf 0.7; fee = 2 cf 0.7.""",
    "at most and none of": """
        ask a "?". ask b "?". ask c "?". few if at most 1 of (a, b, c). clear if none of (a, b).
        test "": given a; b expect not few; not clear.
        test "": given not a; not b expect few; clear.
        test "": given a; not b expect few is unknown.""",
    "own names shadow functions": """
        length(rope) = 3. max = 7. test "": expect length(rope) = 3; max + 1 = 8.""",
    "hedges and negation": """
        ask h: number "?". fuzzy h 0..10: tall = rising(0, 10); mid = gaussian(5, 1); z = pi(0, 4, 6, 10).
        hedge fairly = ?m ^ 0.5. hedge very = ?m ^ 3.
        ask b "?". if not (h is tall or b) then neither.
        test "": given h = 4; not b
          expect h is fairly tall cf 0.6325; h is very tall cf 0.064; h is quite tall cf 0.253;
                 h is mid cf 0.6065; h is z cf 1; neither cf 0.6.""",
    "unification": """
        test "": expect f(?x, b) = f(a, ?y) and ?x = a and ?y = b; [1, 2 | ?t] = [?h, 2, 3] and ?t = [3];
            not ?x = f(?x); not f(?x) = g(?x); not f(?x, ?x) = f(1, 2); ?x in [1, 2] and ?x > 1.""",
    "aggregates": """
        sale(1, ann, 10). sale(2, ann, 10). refund(1, ann, 10).
        test "": expect count(distinct ?a for sale(_, _, ?a)) = 1; avg(?a for sale(_, _, ?a)) = 10;
            sum(?a for sale(_, ann, ?a) or refund(_, ann, ?a)) = 30; list(?i for sale(?i, _, _)) = [1, 2];
            max(?a for sale(_, bob, ?a)) is unknown; sum(?a for sale(_, bob, ?a)) = 0.""",
    "an empty cell": """
        relation order(id, customer, amount). order(1, ann, 500). order(id: 2, customer: bob). order(id: 3, amount: 5).
        big(?o) if order(id: ?o, amount: ?a) and ?a > 100.
        test "": expect big(1); big(2) is unknown; not big(3); count(?o for order(id: ?o)) = 3;
            sum(?a for order(amount: ?a)) is unknown; order(customer: cy) is unknown; not order(1, cy, _);
            count(?o for big(?o)) >= 1; count(?o for big(?o)) is unknown.""",
    "an unanswered input that would bind": """
        ask pump: any text "?". critical(north). at_risk(?p) if pump is ?p and critical(?p).
        safe if not at_risk(_).
        test "": expect at_risk(north) is unknown; not at_risk(south); safe is unknown.
        test "": given pump is south expect safe.""",
    "an instance that its own answers rule out": """
        ask pump: any text "?". ask noise(?p): one of grinding, quiet "?". critical(north).
        trouble(?p) if pump is ?p and noise(?p) is grinding.
        urgent(?p) if pump is ?p and noise(?p) is grinding and critical(?p).
        test "": given noise(north) is quiet
          expect not trouble(north); not urgent(north); trouble(south) is unknown.""",
    "clauses about an instance that is asked": """
        ask fever(?p) "?". flu(?p) cf 0.5 if fever(?p). parent(ann, bob).
        carrier(?p) if flu(?p). carrier(?p) if parent(?p, ?c) and carrier(?c).
        test "": given fever(bob); not fever(ann) expect carrier(ann) cf 0.5; flu(cy) is unknown.""",
    "values of one attribute count as names": """
        ask fur "?". attribute kind: any of mammal, reptile, pet, animal.
        kind is mammal if fur. kind is reptile cf 0.5 if not kind is mammal. kind is animal if kind is reptile.
        test "": given not fur expect kind is animal cf 0.5; kind is not mammal.
        test "": expect kind is unknown.""",
    "a cycle of plain names": """
        ask x "?". a if b. b if a. b if x.
        test "": given not x expect not a.
        test "": given x cf 0.5 expect a cf 0.5.
        test "": expect a is unknown.""",
    "scores with arguments": """
        person(ann). person(bob). fine(ann, 1, 20). fine(ann, 2, 20).
        points(?p) += ?n if fine(?p, _, ?n). points(?p) += 1 if person(?p).
        test "": expect points(ann) = 41; points(bob) = 1; points(cy) = 0.""",
    "one rule that gives two values": """
        born(ann, 1990). born(ann, 1991). year(?p) = ?y if born(?p, ?y).
        test "": expect conflict(year(ann)).""",
    "an answer outranks rules": """
        ask adult "?". ask age: number "?". adult if age >= 18.
        test "": given age = 30 expect adult.
        test "": given age = 3 expect adult is unknown.
        test "": given age = 30; not adult expect not adult.""",
    "recency looks through rules": """
        ask a "?". ask b "?". strategy recency. c if a. x is one if c. x is two if b.
        test "": given b; a expect x is one.
        test "": given a; b expect x is two.""",
    "a proof uses every answer": """
        ask man(?x) "?". axiom forall x: man(x) -> mortal(x). someone if provable(exists x: mortal(x)).
        test "": given man("Zeno of Elea") expect someone.""",
    "a reasoner is no surer than its inputs": """
        ask x: number "?". reasoner n: neural(inputs: [x], outputs: [y], layers: [layer(purelin, [[2]], [1])]).
        test "": given x = 3 cf 0.6 expect y = 7 cf 0.6.""",
    "inheritance": """
        inherit pacifist, legs via isa. isa(nixon, quaker). isa(nixon, republican). isa(ann, quaker).
        pacifist(quaker). not pacifist(republican). isa(quaker, person). legs(person) = 2 cf 0.9.
        isa(person, quaker).
        test "": expect conflict(pacifist(nixon)); pacifist(ann); legs(nixon) = 2 cf 0.9; not pacifist(rex).""",
    "list clauses": """
        member(?x, [?x | _]). member(?x, [_ | ?t]) if member(?x, ?t).
        evens([], []). evens([?h | ?t], [?h | ?r]) if mod(?h, 2) = 0 and evens(?t, ?r).
        evens([?h | ?t], ?r) if mod(?h, 2) = 1 and evens(?t, ?r).
        pick([], []). pick([?h | ?t], [?h | ?r]) if pick(?t, ?r). pick([_ | ?t], ?r) if pick(?t, ?r).
        size(leaf(_), 1). size(node(?l, ?r), ?a + ?b) if size(?l, ?a) and size(?r, ?b).
        test "": expect count(?x for member(?x, [a, b, a])) = 2; evens([1, 2, 3, 4], [2, 4]);
            count(?s for pick([1, 2, 3], ?s)) = 8; size(node(leaf(a), node(leaf(b), leaf(c))), 3);
            not member(c, [a]).""",
    "a comparison of unlike values is unknown": """
        item(1, 5). item(2, heavy). big(?i) if item(?i, ?w) and ?w > 3. small(?i) if item(?i, _) and not big(?i).
        test "": expect big(1); big(2) is unknown; small(2) is unknown; not small(1).""",
    "set makes a new fact": """
        n = 0. when n < 3 do set n = n + 1; print "n is {n}".
        test "": expect n = 3; printed "n is 1"; printed "n is 3".
        test "": given n = 5 expect n = 5.""",
    "a match fires once while it holds": """
        item(1). n = 0. when item(?i) and ?i < 5 do add item(?i + 1).
        rule alarm priority 1: when count(?i for item(?i)) > 2 do set n = n + 1.
        test "": expect n = 1; item(5).""",
    "stop": """
        go. rule a priority 1: when go do stop; add first. when go do add second.
        test "": expect first; not second.""",
    "strategies on the agenda": """
        strategy specificity. a. b. c. relation won(rule).
        when a and b and not won(_) do add won(long). when c and not won(_) do add won(short).
        test "": expect won(long).""",
    "an uncertain fact that an action adds": """
        go. when go do add risk cf 0.6. alert if risk. when alert do print "alert".
        test "": expect alert cf 0.6; printed "alert".""",
    "an empty cell blocks a negation": """
        relation order(id, customer). customer(ann). order(id: 1).
        when customer(?c) and not order(customer: ?c) do add idle(?c).
        test "": expect not idle(ann).""",
}


@pytest.mark.parametrize("name", SAMPLES)
def test_sample(name):
    results = educe.parse(SAMPLES[name]).test()
    assert results
    assert [str(failure) for result in results for failure in result.failures] == []


def test_a_failing_expectation_fails():
    kb = educe.parse(
        """ask a "?". b cf 0.5 if a. x is p if a. x is q if a.
        test "wrong": given not a expect b.
        test "unknown": expect not b.
        test "cf": given a expect b cf 0.6.
        test "conflict": given a expect x is unknown.
        test "no conflict": given not a expect conflict(x).
        test "printed": expect printed "hello"."""
    )
    assert [result.passed for result in kb.test()] == [False] * 6


@pytest.mark.parametrize("spacing", [", ", " , "])
def test_plain_facts_read_the_same_however_they_are_spaced(spacing):
    session = educe.parse("Edge(7, Gold, no, test).\ntest(the_end, 1).".replace(", ", spacing)).session()
    assert session.facts("edge") == [(7, "Gold", False, "test")]
    assert session.query("TEST(?X, 1)".replace(", ", spacing))[0].bindings == {"x": "the_end"}


def test_a_file_is_included_once(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "main.kb").write_text('include "parts/a.kb". include "parts/b.kb". title "Main".')
    (tmp_path / "parts" / "a.kb").write_text('include "b.kb". include "../main.kb". title "A".')
    (tmp_path / "parts" / "b.kb").write_text("points += 1.")
    kb = educe.load(tmp_path / "main.kb")
    assert (kb.title, kb.run()["points"].value) == ("Main", 1)


def test_the_main_files_threshold_stands(tmp_path):
    (tmp_path / "main.kb").write_text('threshold 0.5. include "part.kb". weak cf 0.3.')
    (tmp_path / "part.kb").write_text("threshold 0.1.")
    assert educe.load(tmp_path / "main.kb").run()["weak"].status == "unknown"
    with pytest.raises(educe.LoadError, match="another threshold"):
        educe.parse("threshold 0.1. threshold 0.3.")


def test_a_goal_says_which_computation_failed():
    kb = educe.parse('ask a: number "?".\nrule share: c = 3 / a.\nif c > 1 then big.')
    assert kb.run({"a": 0})["big"].faults == ["division by zero in rule share (<text>:2)"]
    assert kb.run()["big"].faults == []


def test_a_rule_below_the_deciding_priority_is_not_asked_for():
    kb = educe.parse(
        """ask a "?". ask b "?". default d is fine.
        rule high priority 1: if a then d is severe. if b then d is mild."""
    )
    assert kb.run({"a": True})["d"].missing == []
    assert kb.run({"a": False})["d"].missing == ["b"]
