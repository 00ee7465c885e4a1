"""Clauses and action rules agree with naive references, on random programs and random changes."""

import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import educe
from tests.engine import programs
from tests.reference import relations as reference

randoms = st.randoms(use_true_random=True)
DERIVED = {name: arity for names in programs.DERIVED for name, arity in names.items()}


def edit(rng, session, stated, names=programs.STATED):
    fact = rng.choice(list(stated)) if stated and rng.random() < 0.4 else programs.fact(rng, names)
    if fact in stated:
        assert session.remove(*fact)
        del stated[fact]
    else:
        assert session.add(*fact)
        stated[fact] = None


def strength_of(session, fact, chain):
    text = programs.spell(fact)
    holds, fails = session.query(text, chain), session.query(f"not {text}", chain)
    return holds[0].cf if holds else -fails[0].cf if fails else 0


@settings(max_examples=120)
@given(randoms, st.booleans())
def test_derived_facts_follow_every_change(rng, graded):
    strata = programs.strata(rng, graded)
    session, stated = educe.parse(programs.HEADING + programs.write_clauses(strata, rng)).session(), {}
    for changes in (14, 1, 1, 3, 1):
        for _ in range(changes):
            edit(rng, session, stated, programs.STATED | ({"p": 2} if rng.random() < 0.2 else {}))
        facts = reference.model(strata, stated)
        for name in rng.sample(list(DERIVED), 3):
            expected = {fact[1:] for fact, strength in facts.items() if fact[0] == name and strength > 0}
            for chain in ("backward", "forward"):
                fact = programs.fact(rng, {name: DERIVED[name]})
                assert strength_of(session, fact, chain) == pytest.approx(facts.get(fact, -1))
                answers = session.query(programs.spell((*fact[:-1], "?v")), chain)
                assert {(*fact[1:-1], a.bindings["v"]) for a in answers} == {
                    r for r in expected if r[:-1] == fact[1:-1]
                }
            assert set(session.facts(name)) == expected
            for row in sorted(expected)[:1]:
                assert "added during the session" in session.how(programs.spell((name, *row)), depth=30)
            assert session.how(programs.spell(fact)).to_dict()


def run_beside(rng, rules, strata, exact):
    text = programs.HEADING + programs.write_clauses(strata, rng) + programs.write_productions(rules)
    session, agenda = educe.parse(text).session(), reference.Agenda(rules, strata)
    for changes in (10, 2, 2):
        for _ in range(changes):
            fact = programs.fact(rng)
            present = fact in agenda.stated
            (session.remove if present else session.add)(*fact)
            agenda.change(*((fact, None) if present else (None, fact)))
        for _ in range(12):
            if rng.random() < 0.15:
                assert len(session.waiting()) == len(agenda.since) - len(agenda.fired)
            firing = session.step()
            allowed = [agenda.first()] if exact and agenda.candidates() else agenda.candidates()
            if not firing:
                assert not allowed
                break
            allowed.sort(key=agenda.rank, reverse=True)  # of matches on equal rows, the first counts
            by_name = {(rules[m[0]].name, frozenset((k[1:], v) for k, v in m[3])): m for m in allowed}
            assert (firing.rule, frozenset(firing.bindings.items())) in by_name
            agenda.fire(by_name[firing.rule, frozenset(firing.bindings.items())])
        assert {(name, *row) for name in programs.STATED for row in session.facts(name)} == set(agenda.stated)


@settings(max_examples=120)
@given(randoms)
def test_the_exact_order_of_firing(rng):
    rules = programs.productions(rng, simple=True)
    run_beside(rng, rules, [], exact=True)


@settings(max_examples=60)
@given(randoms)
def test_firing_on_derived_facts_and_aggregates(rng):
    run_beside(
        rng, programs.productions(rng, programs.DERIVED[0]), programs.strata(rng, layers=1), exact=False
    )


def in_prolog(node):
    word, *parts = node
    terms = [str(part).replace("?", "V") for part in parts]
    if word in ("<", "!="):
        return " ".join([terms[0], {"<": "<", "!=": "=\\="}[word], terms[1]])
    if word == "not":
        return f"\\+ ({in_prolog(parts[0])})"
    if word == "count":
        return f"aggregate_all(count, ({in_prolog(parts[1])}), N), N >= {parts[0]}"
    if word in ("and", "or"):
        return f"({(', ' if word == 'and' else '; ').join(map(in_prolog, parts))})"
    return f"{word}({', '.join(terms)})"


@pytest.mark.skipif(not shutil.which("swipl"), reason="SWI-Prolog is not installed")
@settings(max_examples=12)
@given(randoms)
def test_pure_programs_agree_with_swi_prolog(tmp_path_factory, rng):
    strata, facts = programs.strata(rng), sorted({programs.fact(rng) for _ in range(16)})
    lines = [f":- dynamic {name}/{arity}." for name, arity in programs.STATED.items()]
    lines += [
        f":- table {name}/{arity}.\n:- discontiguous {name}/{arity}." for name, arity in DERIVED.items()
    ]
    lines += [f"{in_prolog(fact)}." for fact in facts]
    for clause in (clause for clauses in strata for clause in clauses):
        ordered = sorted(clause.body, key=lambda part: part[0] in ("not", "count", "<", "!="))
        lines.append(f"{in_prolog(clause.head)} :- {', '.join(map(in_prolog, ordered))}.")
    goals = ", ".join(in_prolog((name, "_", "_")[: arity + 1]) for name, arity in DERIVED.items())
    lines.append(f"main :- forall((member(G, [{goals}]), G), (print(G), nl)).")
    path = tmp_path_factory.mktemp("prolog") / "program.pl"
    path.write_text("\n".join(lines))
    printed = subprocess.run(
        ["swipl", "-q", "-g", "main", "-t", "halt", path], capture_output=True, text=True
    )
    assert printed.returncode == 0

    stated = " ".join(f"{programs.spell(fact)}." for fact in facts)
    session = educe.parse(programs.HEADING + programs.write_clauses(strata, rng) + stated).session()
    found = {programs.spell((name, *row)).replace(" ", "") for name in DERIVED for row in session.facts(name)}
    assert found == set(printed.stdout.split())
