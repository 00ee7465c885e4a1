"""Search trees and maps. The figures for Romania are those of Russell and Norvig's chapter 3."""

import pytest

import educe
from educe import pictures


def taken(graph):
    steps = [node.label.replace("\n", " ") for node in graph.nodes if node.label[0].isdigit()]
    return sorted(steps, key=lambda label: int(label.partition(".")[0]))


def test_a_search_tree_is_numbered_in_the_order_of_expansion():
    graph = pictures.graph(educe.load("route"), kind="search")
    assert graph.title == "trip by astar: cost 418"
    assert taken(graph) == [
        "1. at(arad) g=0 h=366 f=366",
        "2. at(sibiu) g=140 h=253 f=393",
        "3. at(rimnicu) g=220 h=193 f=413",
        "4. at(fagaras) g=239 h=176 f=415",
        "5. at(pitesti) g=317 h=100 f=417",
        "6. at(bucharest) g=418 h=0 f=418",
    ]
    assert "at(bucharest)\ng=450 h=0 f=450" in [node.label for node in graph.nodes]
    assert [edge.label for edge in graph.edges if edge.bold] == [
        "drive 140",
        "drive 80",
        "drive 97",
        "drive 101",
    ]


def test_a_method_and_repeats_can_be_named():
    graph = pictures.graph(educe.load("route"), "trip greedy tree", kind="search")
    assert graph.title == "trip by greedy: cost 450" and len(graph.nodes) == 10
    with pytest.raises(educe.Error, match="no tree is drawn of hill"):
        pictures.graph(educe.load("route"), "hill", kind="search")


def test_a_large_problem_is_cut_short_or_refused():
    puzzle = educe.load("puzzle")
    assert pictures.graph(puzzle, "bfs", kind="search").title.endswith("the first 40 steps")
    with pytest.raises(educe.Error, match="300 states"):
        pictures.graph(puzzle, kind="map")


def test_the_map_has_each_town_and_road_once():
    graph = pictures.graph(educe.load("route"), kind="map", case="not at(arad); at(craiova)")
    assert (graph.title, len(graph.nodes), len(graph.edges)) == ("trip: cost 239", 20, 23)
    assert all(edge.both_ways for edge in graph.edges)
    assert {edge.label for edge in graph.edges if edge.bold} == {"138", "101"}
    assert graph.mermaid().count(" ===|") == 2


def test_a_missing_answer_is_not_drawn_as_no_plan():
    kb = educe.parse(
        'ask open "Open?". n = 0. move go: when open and n = 0 do set n = 1. plan p: until n = 1.'
    )
    assert all("open" in pictures.graph(kb, kind=kind).title for kind in ("search", "map"))
    assert pictures.graph(kb, kind="map", case={"open": False}).title == "p: no plan"
