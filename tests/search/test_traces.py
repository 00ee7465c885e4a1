"""What a trace shows beside the frontier."""

import pytest

import educe

LINE = """at(0). next(0, 1). next(1, 2). next(2, 3). next(3, 4).
    move go: when at(?a) and next(?a, ?b) do remove at(?a); add at(?b).
    plan walk: until at(4) estimate sum(12 - 3 * ?n for at(?n))."""


def frames(search, **settings):
    return educe.parse(LINE).plan(search=search, trace=True, **settings).to_dict()["trace"]


def test_iterative_deepening_shows_each_limit():
    # Under the limit d, the search takes the d + 1 places up to it.
    assert [frame["depth_limit"] for frame in frames("ids")] == [d for d in range(5) for _ in range(d + 1)]
    assert {frame["depth_limit"] for frame in frames("dls", depth=7)} == {7}


def test_bidirectional_search_shows_its_direction():
    taken = [(frame["direction"], frame["frontier"][0]["state"]) for frame in frames("bidirectional")]
    assert taken == [("forward", "at(0)"), ("backward", "at(4)"), ("forward", "at(1)"), ("backward", "at(3)")]


def test_annealing_shows_its_temperature():
    # It starts at the estimate's step of 3, and cools a hundredfold in 1,000 tries. Every try here is accepted.
    expected = [3, *(3 / 100 ** (tries / 1000) for tries in range(4))]
    assert [frame["temperature"] for frame in frames("anneal")] == pytest.approx(expected)


def test_other_methods_show_only_the_frontier():
    for search in ("bfs", "dfs", "astar", "hill"):
        assert {key for frame in frames(search) for key in frame} == {"frontier", "size"}


@pytest.mark.parametrize(
    ("search", "heading"),
    [
        ("ids", "step 2, depth limit 1"),
        ("bidirectional", "step 2, backward from the goal"),
        ("anneal", "step 3, temperature 2.986"),
    ],
)
def test_the_command_line_shows_them(cli, tmp_path, search, heading):
    (tmp_path / "line.kb").write_text(LINE)
    assert (
        heading in cli("plan", str(tmp_path / "line.kb"), "--search", search, "--trace").stderr.splitlines()
    )
