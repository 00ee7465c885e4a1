"""Graphs. What they should hold is read off the knowledge bases by hand."""

import json
import random
import re
import shutil
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

import pytest

import educe
from educe import pictures
from educe.session.locating import bundled

CASES = Path(__file__).parents[1] / "cases"
needs_graphviz = pytest.mark.skipif(
    not (shutil.which("dot") or find_spec("pygraphviz")), reason="Graphviz is not installed"
)

PLANT = """
ask dry: yesno "Dry?". ask leaves: one of green, yellow "Leaves?". ask days: number "Days?".
rule thirst: if dry and 3 < days then thirsty cf 0.8.
rule drown: if not dry and leaves is yellow then trouble is drowned.
rule parch: if thirsty then trouble is parched.
rule water: if trouble is parched then advice is water.
"""
CAVITY = "prob(cavity) = 0.2. prob(ache | cavity) = 0.6. prob(ache | not cavity) = 0.1."
HOSTILE = [
    '<script>alert("x")</script>',
    "a\\n\\N &amp; b",
    '"]; n9 -> n0; //',
    "%%{init}%% `b` #35;",
    "年龄",
]


def arrows(graph):
    labels = [node.label for node in graph.nodes]
    return {(labels[edge.source], labels[edge.target], edge.label, edge.dashed) for edge in graph.edges}


def test_each_rule_stands_between_what_it_reads_and_what_it_concludes():
    assert arrows(pictures.graph(educe.parse(PLANT))) == {
        ("dry", "thirst", "", False),
        ("days", "thirst", "> 3", False),
        ("thirst", "thirsty", "cf 0.8", False),
        ("dry", "drown", "", True),
        ("leaves", "drown", "yellow", False),
        ("drown", "trouble is drowned", "", False),
        ("thirsty", "parch", "", False),
        ("parch", "trouble is parched", "", False),
        ("trouble is parched", "water", "", False),
        ("water", "advice is water", "", False),
    }


def test_a_name_keeps_only_what_bears_on_it():
    kb = educe.parse(PLANT)
    kept = {node.label for node in pictures.graph(kb, "trouble is drowned").nodes}
    assert kept == {"dry", "leaves", "drown", "trouble is drowned"}
    assert {"drown", "parch"} <= {node.label for node in pictures.graph(kb, "trouble").nodes}
    with pytest.raises(educe.Error, match="did you mean `trouble`"):
        pictures.graph(kb, "troubel")


def test_what_outranks_a_value_bears_on_it():
    kb = educe.parse("""ask a "?". ask b "?".
        rule red priority 2: if a then sign is severe.
        rule amber: if b then sign is mild.
        default sign is fine.
        rule home: if sign is fine then discharge.""")
    assert arrows(pictures.graph(kb, "discharge")) >= {
        ("red\npriority 2", "sign is severe", "", False),
        ("sign is severe", "sign is mild", "outranks", True),
        ("sign is mild", "sign is fine", "outranks", True),
        ("<text>:4\ndefault", "sign is fine", "", False),
    }
    assert "amber" not in {node.label for node in pictures.graph(kb, "sign is severe").nodes}


def test_prob_has_an_arrow_from_what_it_names_and_rests_on_the_whole_network():
    kb = educe.parse(CAVITY + "rule worry: if prob(cavity) > 0.5 then visit.")
    assert arrows(pictures.graph(kb, "visit")) == {
        ("cavity", "ache", "", False),
        ("cavity", "worry", "prob", False),
        ("worry", "visit", "", False),
    }


def test_the_graph_of_names_agrees_with_random_rules():
    chance = random.Random(1)
    for _ in range(10):
        rules = [(chance.sample(range(head), 2), head) for head in range(3, 12) for _ in range(2)]
        text = "".join(f'ask a{i} "?".' + "\n" for i in range(3))
        text += "\n".join(f"if a{one} or not a{other} then a{head}." for (one, other), head in rules)
        expected = {(f"a{read}", f"a{head}", "", False) for reads, head in rules for read in reads}
        assert arrows(pictures.graph(educe.parse(text), kind="names")) == expected


def test_actions_and_fuzzy_rules_are_drawn():
    assert ("ship\npriority 1", "stock(item, left, reorder_at)", "change", False) in arrows(
        pictures.graph(educe.load("orders"))
    )
    drawn = {
        (source, label)
        for source, _, label, _ in arrows(pictures.graph(educe.load(CASES / "fuzzy.kb"), "tip"))
    }
    assert {("service", "poor"), ("food", "rancid"), ("fuzzy.kb:35", "cheap")} <= drawn


def test_a_bayesian_network_shows_its_posteriors():
    kb = educe.parse(CAVITY)
    # 0.2 × 0.6 + 0.8 × 0.1 = 0.2, and 0.12 / 0.2 = 0.6.
    assert arrows(pictures.graph(kb)) == {("cavity\nyes 0.2\nno 0.8", "ache\nyes 0.2\nno 0.8", "", False)}
    assert arrows(pictures.graph(kb, case="ache")) == {("cavity\nyes 0.6\nno 0.4", "ache\nyes", "", False)}


def test_a_semantic_network_shows_what_is_said_and_not_what_is_inherited():
    graph = pictures.graph(educe.load(CASES / "network.kb"), "penguin")
    assert arrows(graph) == {
        ("pingu", "penguin\nlocomotion: swimming", "isa", False),
        ("penguin\nlocomotion: swimming", "bird\nlocomotion: flying", "isa", False),
        ("bird\nlocomotion: flying", "animal\nbreathes", "isa", False),
    }


def test_an_explanation_draws_a_shared_ground_once():
    kb = educe.parse(
        'ask a "?". if a then b. rule one: if b then c cf 0.5. rule two: if b then d. goal c, d.'
    )
    graph = pictures.graph(kb, case={"a": True})
    [shared] = [place for place, node in enumerate(graph.nodes) if node.label.split("\n")[0] == "b"]
    users = sorted(graph.nodes[edge.target].label[:8] for edge in graph.edges if edge.source == shared)
    assert users == ["rule one", "rule two"]


def hostile_network():
    session = educe.parse("relation link(a, b).").session()
    session.add_all("link", [(text, "hub") for text in HOSTILE])
    return pictures.graph(session, kind="semantic")


def texts_in(svg):
    return {element.text for element in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")}


@needs_graphviz
def test_text_stays_text_in_svg():
    svg = hostile_network().svg()
    assert texts_in(svg) == {*HOSTILE, "hub", "link"}
    assert svg.count('class="edge"') == len(HOSTILE)


def test_the_graphviz_of_the_extra_serves_where_there_is_no_dot(monkeypatch):
    pytest.importorskip("pygraphviz")
    monkeypatch.setenv("PATH", "")
    assert texts_in(hostile_network().svg()) == {*HOSTILE, "hub", "link"}


def test_text_stays_text_in_mermaid():
    labels = re.findall(r'^  n\d+\("(.*)"\):::', hostile_network().mermaid(), re.MULTILINE)
    assert {re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) for label in labels} == {
        *HOSTILE,
        "hub",
    }
    assert not set('<>"`%&\\') & set("".join(labels))


def test_without_graphviz_the_mend_is_named_and_a_notebook_gets_mermaid(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("educe.pictures.graphviz.find_spec", lambda name: None)
    graph = pictures.graph(educe.parse(PLANT))
    (tmp_path / "old.svg").write_text("kept")
    with pytest.raises(educe.Error, match=r"\[plot\]"):
        graph.save(tmp_path / "old.svg")
    assert (tmp_path / "old.svg").read_text() == "kept"
    assert graph._repr_mimebundle_()["text/markdown"].startswith("```mermaid\nflowchart LR")


def test_a_huge_graph_is_written_but_not_laid_out():
    graph = pictures.graph(
        educe.parse("a0.\n" + "\n".join(f"if a{i} then a{i + 1}." for i in range(1000))), "a1000"
    )
    assert graph.dot().count(" -> ") == 2000
    with pytest.raises(educe.LimitError, match="2,001 nodes"):
        graph.svg()


@pytest.mark.parametrize("name", bundled())
def test_every_bundled_file_has_a_graph(name, cli):
    done = cli("graph", name, "--json")
    assert done.exit_code == 0
    assert json.loads(done.stdout)["nodes"]


@needs_graphviz
@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("g.dot", b"digraph"),
        ("g.mmd", b"flowchart"),
        ("g.SVG", b"<?xml"),
        ("g.png", b"\x89PNG"),
        ("g.pdf", b"%PDF"),
    ],
)
def test_the_name_of_the_file_gives_the_format(cli, tmp_path, name, start):
    assert cli("graph", "pneumonia", "-o", tmp_path / name).exit_code == 0
    assert (tmp_path / name).read_bytes().startswith(start)


def test_a_knowledge_base_is_not_overwritten_by_mistake(cli, tmp_path):
    path = tmp_path / "plant.kb"
    path.write_text(PLANT)
    done = cli("graph", path, "-o", path)
    assert (done.exit_code, path.read_text()) == (2, PLANT)
    assert ".svg" in done.stderr


@pytest.mark.parametrize("draw", [partial(pictures.graph, kind="how"), pictures.plot])
def test_a_picture_of_a_case_makes_no_real_call(draw):
    calls = []
    text = """function order(item). ask low "?". ask late "?". attribute state: one of ordered, fine.
        when low do call order(milk); set state is ordered.
        when not low do call order(nothing); set state is fine."""
    kb = educe.parse(text, functions={"order": calls.append})
    assert "ordered" in str(draw(kb, "state", case={"low": True}).to_dict())
    session = kb.session()
    session.answer("low", False)
    session.run()
    draw(session, "state", case={"low": True})
    assert calls == ["nothing"]
