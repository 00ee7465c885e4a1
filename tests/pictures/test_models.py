"""Decision trees and neural networks, drawn as what they are."""

import operator
import random

import pytest

import educe
from educe import pictures

TENNIS = """
ask outlook: one of sunny, overcast, rain "?". ask humidity: number "?". ask windy "?".
if outlook is sunny and humidity <= 75 then play.
if outlook is sunny and humidity > 75 then not play cf 0.9.
if outlook is overcast then play because "True of 4 rows".
if outlook is rain and windy then not play.
if outlook is rain and not windy then play.
"""
SIGNS = {">": operator.gt, "≥": operator.ge, "<": operator.lt, "≤": operator.le, "=": operator.eq}


def arrows(graph):
    return [(graph.nodes[e.source].label, e.label, graph.nodes[e.target].label) for e in graph.edges]


def test_rules_that_exclude_each_other_are_drawn_as_their_tree():
    assert arrows(pictures.graph(educe.parse(TENNIS), kind="tree")) == [
        ("outlook", "sunny", "humidity"),
        ("humidity", "≤ 75", "play"),
        ("humidity", "> 75", "not play\ncf 0.9"),
        ("outlook", "overcast", "play\nTrue of 4 rows"),
        ("outlook", "rain", "windy"),
        ("windy", "yes", "not play"),
        ("windy", "no", "play"),
    ]


def test_a_test_that_only_one_rule_makes_is_still_on_its_path():
    kb = educe.parse('ask a "?". ask n: number "?". if a and 1 <= n < 5 then x is p. if not a then x is q.')
    assert arrows(pictures.graph(kb, "x", kind="tree")) == [
        ("a", "yes", "n"),
        ("n", "≥ 1 and < 5", "x is p"),
        ("a", "no", "x is q"),
    ]


@pytest.mark.parametrize(
    "rules",
    [
        "if n > 1 then x is p. if n > 2 then x is q.",
        "if a or n > 1 then x is p.",
        "if n + 1 > 2 then x is p. if n <= 1 then x is q.",
        "if a then x is p. default x is q.",
        "if n > 2 and n < 1 then x is p.",
    ],
)
def test_other_rules_are_refused_as_a_tree(rules):
    with pytest.raises(educe.Error, match="not the leaves of a decision tree"):
        pictures.graph(educe.parse(f'ask a "?". ask n: number "?". {rules}'), "x", kind="tree")


def test_a_learned_tree_that_was_edited_out_of_shape_is_drawn_as_rules():
    text = 'ask n: number "?". rule x_leaf_1: if n <= 1 then x is p. rule x_leaf_2: if n > {} then x is q.'
    for bound, has_rules in ((1, False), (0, True)):
        graph = pictures.graph(educe.parse(text.format(bound)))
        assert any(node.kind == "rule" for node in graph.nodes) is has_rules


def fits(value, label):
    if value is None or label == "known":
        return ("unknown" in label.split(", ")) == (value is None)
    if isinstance(value, str):
        return value in label.split(", ")
    intervals = [part.split(" and ") for part in label.split(", ") if part != "unknown"]
    return any(
        all(bound == "known" or SIGNS[bound[0]](value, float(bound[2:])) for bound in bounds)
        for bounds in intervals
    )


@pytest.mark.parametrize("seed", range(4))
def test_following_a_learned_tree_by_eye_gives_what_its_rules_give(cli, tmp_path, seed):
    rng = random.Random(seed)

    def case():
        values = {"colour": rng.choice(["red", "green", "blue", "grey"]), "wet": rng.choice(["yes", "no"])}
        values |= {"size": rng.randint(0, 20), "age": rng.randint(0, 9)}
        return {name: None if seed % 2 and rng.random() < 0.2 else value for name, value in values.items()}

    rows = [[*("" if v is None else str(v) for v in case().values()), rng.choice("pqr")] for _ in range(80)]
    (tmp_path / "d.csv").write_text("\n".join(map(",".join, [[*case(), "sort"], *rows])))
    assert cli("learn", "tree", tmp_path / "d.csv", "--no-prune", "-o", tmp_path / "t.kb").exit_code == 0
    kb = educe.load(tmp_path / "t.kb")
    graph = pictures.graph(kb)
    assert len(graph.edges) == len(graph.nodes) - 1
    for given in (case() for _ in range(60)):
        node = 0
        while branches := [edge for edge in graph.edges if edge.source == node]:
            [node] = [edge.target for edge in branches if fits(given[graph.nodes[node].label], edge.label)]
        assert graph.nodes[node].label.split("\n")[0] == f"sort is {kb.run(given)['sort'].value}"


def test_a_network_is_drawn_with_its_weights_and_biases():
    kb = educe.parse("""
        ask a: number "?". ask b: number "?".
        reasoner xor: neural(inputs: [a, b], outputs: [odd], layers: [
            layer(hardlim, [[1, 2]], [-1.5]), layer(hardlim, [[3, 4, -5]], [-0.5], [0, 1])]).""")
    graph = pictures.graph(kb)
    hidden, output = "neuron 1.1\nhardlim, bias -1.5", "odd\nhardlim, bias -0.5"
    assert arrows(graph) == [
        ("a", "1", hidden),
        ("b", "2", hidden),
        ("a", "3", output),
        ("b", "4", output),
        (hidden, "-5", output),
    ]
    assert [edge.label for edge in graph.edges if edge.dashed] == ["-5"]
    assert arrows(pictures.graph(kb, "odd", kind="neural")) == arrows(graph)
    with pytest.raises(educe.Error, match="name one of xor"):
        pictures.graph(kb, "even", kind="neural")


def test_a_wide_layer_keeps_its_strongest_neurons_and_says_so():
    onward = [1, -20, 3, 4, 5, 6, 7, 8, 9, 2]
    kb = educe.parse(f"""
        ask a: number "?".
        reasoner wide: neural(inputs: [a], outputs: [y], layers: [
            layer(relu, {[[1]] * 10}, {[0] * 10}), layer(purelin, [{onward}], [0])]).""")
    graph = pictures.graph(kb)
    assert [label for source, label, _ in arrows(graph) if source != "a"] == [*map(str, onward[1:-1])]
    assert "8 of 10 neurons of layer 1" in graph.title


def test_a_crowded_layer_lists_its_weights_in_its_neurons():
    rows = [[10 * neuron + signal for signal in (1, 2, 3, 4)] for neuron in range(4)]
    kb = educe.parse(f"""
        ask a: number "?". ask b: number "?". ask c: number "?". ask d: number "?".
        reasoner full: neural(inputs: [a, b, c, d], outputs: [p, q, r, s], layers: [
            layer(purelin, {rows}, [0, 0, 7, 0])]).""")
    graph = pictures.graph(kb)
    assert "r\npurelin, bias 7\n21 × a\n22 × b\n23 × c\n24 × d" in [node.label for node in graph.nodes]
    assert [edge.label for edge in graph.edges] == [""] * 16
