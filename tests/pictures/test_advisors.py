"""Tables, lists and requirements in graphs."""

import educe
from educe import pictures

FAMILY = """
ask began: date "Since?". ask ended: date "Until?".
require ended >= began else "Too early.".
ask each adult "Adults?": name: text "The adult's name?".
ask each child "Children?": name: text "The child's name?"; age: number "Age?".
for child is ?c: table rates first:
  | age(?c) | name(?c) | then rate(?c) |
  | < 5     |          | 120           |
  |         | "Al"     | 80            |
"""


def arrows(graph):
    return {
        (graph.nodes[edge.source].label, edge.label, graph.nodes[edge.target].label) for edge in graph.edges
    }


def test_a_table_is_one_box_and_a_list_points_to_its_fields():
    table, name = "table rates\nfirst of 2 rows", "name(?adult or ?child)"
    assert arrows(pictures.graph(educe.parse(FAMILY))) == {
        *(("began", "", "require ended >= began"), ("ended", "", "require ended >= began")),
        *(("adult", "each", name), ("child", "each", name), ("child", "each", "age(?child)")),
        *(("child", "", table), (name, "", table), ("age(?child)", "", table), (table, "", "rate(_)")),
    }


def test_a_long_chain_is_one_box_and_can_be_drawn_as_a_tree():
    branches = " else ".join(f"if n < {i} then band = {i}" for i in range(40))
    kb = educe.parse(f'ask n: number "n?". rule bands: {branches}.')
    assert arrows(pictures.graph(kb)) == {("n", "", "bands\n40 branches"), ("bands\n40 branches", "", "band")}
    tree = pictures.graph(kb, "band", kind="tree")
    assert len(tree.nodes) == 41 and ("n", "≥ 6 and < 7", "band = 7") in arrows(tree)
