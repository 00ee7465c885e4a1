"""Long chains and wide rules work, and what would never end is stopped and named."""

import gc
from concurrent.futures import ThreadPoolExecutor

import pytest

import educe
from educe.api import consultation_of

SMALL = educe.Limits(firings=2000, facts=4000, calls=2000)


def test_a_chain_of_5000_rules_is_asked_and_explained():
    kb = educe.parse('ask a0 "?".\n' + "\n".join(f"if a{i} then a{i + 1}." for i in range(5000)))
    session = kb.session()
    question = session.next_question()
    assert "4,989 more levels" in question.why()
    session.answer(question.name, "yes")
    assert session.result()["a5000"].value is kb.run({"a0": True}, chain="backward")["a5000"].value is True
    tree = str(session.how("a5000"))
    assert "`how a4992` goes on from here" in tree
    assert len(tree.splitlines()) < 30


@pytest.mark.parametrize("start", ["a0(x).", 'ask a0(?x) "?".'])
def test_a_chain_of_rules_with_arguments(start):
    kb = educe.parse(start + "".join(f"\nif a{i}(?x) then a{i + 1}(?x)." for i in range(1200)))
    for chain in ("forward", "backward"):
        assert kb.run("a0(x)", chain=chain, goals=["a1200(x)"])["a1200(x)"].value is True


def test_a_chain_of_facts():
    kb = educe.parse(
        """relation next(a, b). live(0). live(?y) if live(?x) and next(?x, ?y).
        ends(?x, ?x) if next(_, ?x) and not next(?x, _). ends(?x, ?z) if next(?x, ?y) and ends(?y, ?z)."""
    )
    session = kb.session()
    session.add_all("next", [(i, i + 1) for i in range(20_000)])
    assert session.query("ends(0, ?z)")[0].bindings == {"z": 20_000}
    assert len(session.facts("live")) == 20_001
    assert "live(19992)" in session.how("live(20000)")
    session.remove("next", 10, 11)
    assert len(session.facts("live")) == 11


def test_a_bound_query_leaves_the_rest_of_the_relation_alone():
    kb = educe.parse(
        "relation e(a, b). p(?x, ?y) if e(?x, ?y). p(?x, ?z) if p(?x, ?y) and e(?y, ?z).", limits=SMALL
    )
    session = kb.session()
    session.add_all("e", [(i, i + 1) for i in range(1000)])
    assert len(session.query("p(900, ?x)")) == 100
    with pytest.raises(educe.LimitError):
        session.facts("p")


def test_many_alternatives_joins_and_operands():
    asks = " ".join(f'ask a{i} "?".' for i in range(120))
    wide = " and ".join(f"(a{i} or a{i + 1})" for i in range(0, 120, 2))
    joins = " and ".join(f"e(?x{i}, ?x{i + 1})" for i in range(30))
    kb = educe.parse(
        f"""{asks} wide if {wide}. ask n: number "?". total = {" + ".join(["n"] * 500)}.
        e(1, 2). e(2, 1). far(?x0, ?x30) if {joins}. graded(?x0, ?x30) cf 0.5 if {joins}.
        when {joins} do add seen(?x0, ?x30).
        deep if {"not (a0 and " * 22}a1{")" * 22}."""
    )
    result = kb.run({f"a{i}": i % 2 == 0 for i in range(120)} | {"n": 2})
    assert [
        result[name].value for name in ("wide", "total", "far(1, 1)", "graded(1, 1)", "seen(2, 2)", "deep")
    ] == [*(True, 1000, True, True, True, False)]


RUNAWAYS = [
    ("n = 0. rule spin: when n >= 0 do set n = n + 1.", "n >= 0"),
    ("n(0). rule spin: when n(?x) do add n(?x + 1).", "n(0)"),
    ("n(0). rule spin: n(?x + 1) if n(?x).", "n(?x)"),
    ("n(0). rule spin: n(?x + 1) cf 0.9 if n(?x).", "n(?x)"),
    ("n(z). rule spin: n(s(?x)) if n(?x).", "n(?x)"),
    ("n(2). rule spin: n(?x * ?x) if n(?x).", "n(?x)"),
    ("n(2). rule spin: when n(?x) do add n(?x * ?x).", "n(2)"),
    ("n([]). rule spin: n([?x | ?x]) if n(?x).", "n(?x)"),
    ("rule spin: up(?x) if ?x > 0 and up(?x + 1).", "up(1)"),
    ("rule spin: up(?x) cf 0.5 if ?x > 0 and up(?x + 1).", "up(1)"),
    ("n = 2. rule spin: big = 9 ^ 9 ^ (n * 9).", "big"),
]


@pytest.mark.parametrize("chain", ["forward", "backward"])
@pytest.mark.parametrize(("text", "query"), RUNAWAYS)
def test_a_runaway_is_stopped_and_named(text, query, chain):
    session = educe.parse(f"{text} other(1).", limits=SMALL).session()
    with pytest.raises(educe.LimitError, match="rule spin"):
        consultation_of(session).agenda.run()
        session.query(query, chain)
    assert session.facts("other") == [(1,)]
    assert gc.isenabled()


def test_a_run_that_ends_exactly_at_the_limit_is_no_runaway():
    assert educe.parse("n = 0. when n < 2000 do set n = n + 1.", limits=SMALL).session().run() == 2000


def test_one_knowledge_base_serves_many_threads():
    kb = educe.parse(
        """ask n: integer "?". relation e(a, b). twice = 2 * n.
        p(?x, ?y) if e(?x, ?y). p(?x, ?z) if p(?x, ?y) and e(?y, ?z). when p(0, ?y) do add seen(?y)."""
    )

    def work(n):
        session = kb.session()
        session.answer("n", n)
        session.add_all("e", [(i, i + 1) for i in range(n)])
        return session.run(), session.result()["twice"].value, len(session.query("p(1, ?y)", "backward"))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(2, 50))) == [(n, 2 * n, n - 1) for n in range(2, 50)]
    assert gc.isenabled()


def test_a_file_that_runs_often_keeps_its_answers():
    kb = educe.parse(
        'ask k: integer "?". ask p: any of a, b "?". f if k is ?v and ?v >= 40. n = count(?x for p is ?x).'
    )
    bound = educe.parse(
        'ask k: integer "?". f if k is ?v and ?v >= 40. half = k / 2. g if 1 / (half - 25) > 0.'
    )
    for k in range(60):
        assert (kb.run({"k": k})["f"].value, kb.run({"p": ["a"]})["n"].value) == (k >= 40, 1)
        result = bound.run({"k": k})
        assert (result["f"].value, result["g"].value) == (k >= 40, None if k == 50 else k > 50)


def test_nested_counts_compile_once_each():
    condition = "p(1)"
    for level in range(30):
        condition = f"count(1 for p(?y{level}) and {condition}) > 0"
    assert educe.parse(f"p(1). g if {condition}.").run()["g"].value is True


def test_a_decision_table_of_many_rules_for_one_attribute():
    rows = [(a, b) for a in range(30) for b in range(30)]
    rules = [f"if x = {a} and y >= {b} and y < {b + 1} then cell = {30 * a + b}; inside." for a, b in rows]
    kb = educe.parse("\n".join(['ask x: integer "?". ask y: number "?".', *rules]))
    for a, b in rows[::11]:  # enough of them for the code that certain cases get
        result = kb.run({"x": a, "y": b + 0.5})
        assert (result["cell"].value, result["inside"].value) == (30 * a + b, True)
    assert kb.run({"x": 29})["cell"].missing == ["y"]
    assert kb.run({"x": 30, "y": 1})["inside"].value is False
