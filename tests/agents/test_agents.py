"""Agents on streams of percepts, and the vacuum world."""

import json
import subprocess
from random import Random

import pytest

import educe
from educe.agents import Agent
from educe.agents.vacuum import score

SHOP = """
    relation order(id, item). relation stock(item). ask open: yesno "?". level = 0. function ship(id).
    rule sell: when open and order(?id, ?item) as ?o and stock(?item) do remove ?o; print "sold {?id}"; call ship(?id).
    rule warn: when level > 5 do print "high".
    rule note: when stock(tea) do add tea_seen.
"""


def shop():
    return Agent(educe.parse(SHOP, functions={"ship": lambda number: None}))


def actions(agent, *percepts):
    return [agent.step(percept).actions for percept in percepts]


def test_facts_come_stay_and_go():
    assert actions(
        shop(),
        {"order": {"id": 1, "item": "tea"}, "stock": "tea"},
        {"open": True},
        {"order": [2, "tea"]},
        {"remove": {"stock": ["tea"]}, "add": {"order": [[3, "tea"], [4, "jam"]]}},
        {"remove": {"order": {"id": 3}}, "stock": ["tea", "jam"]},
        {"open": None, "order": [5, "jam"]},
    ) == [[], ["sold 1", "ship(1)"], ["sold 2", "ship(2)"], [], ["sold 4", "ship(4)"], []]


def test_the_same_percept_is_a_new_event():
    agent = shop()
    assert actions(agent, {"level": 7}, {"level": 7}, {}, "level = 7") == [["high"], ["high"], [], ["high"]]
    assert [str(agent.step({"stock": "tea"})) for _ in range(2)] == ["5: fired note", "6: fired note"]


def test_a_percept_that_does_not_fit_changes_nothing():
    agent = shop()
    with pytest.raises(educe.AnswerError):
        agent.step({"level": 9, "open": "ajar"})
    assert agent.step({}).actions == []


def test_goals_are_told_when_they_change(cli, tmp_path):
    (tmp_path / "fan.kb").write_text('ask heat: number "?". if heat > 30 then fan is on else fan is off.')
    lines = "".join(f'{{"heat": {heat}}}\n' for heat in (35, 30.5, 20))
    assert (
        cli("run", tmp_path / "fan.kb", "--events", "-", input=lines).stdout
        == "1: fan: on\n2: -\n3: fan: off\n"
    )
    turns = cli("run", tmp_path / "fan.kb", "--events", "-", "--json", input=lines).stdout.splitlines()
    assert [json.loads(turn)["goals"]["fan"]["values"][0]["value"] for turn in turns] == ["on", "on", "off"]


def test_a_given_answer_is_followed_by_percepts_and_not_revised(cli):
    lines = '{"status": "clean"}\n{"location": "b"}\n'
    done = cli("run", "vacuum_model", "--given", "location is a", "--events", "-", input=lines)
    assert done.stdout == "1: right\n2: wait\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_people_save_them(cli, tmp_path, encoding):
    text = '{"Location": "A", "status": "Dirty"}\r\n\r\n  {"status": "clean"}'
    (tmp_path / "e.jsonl").write_bytes(text.encode(encoding))
    assert cli("run", "vacuum_reflex", "--events", tmp_path / "e.jsonl").stdout == "1: suck\n2: right\n"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (b"{status: 1}", "not JSON"),
        (b'{"status": "dirty", "status": "clean"}', "given twice"),
        (b"[1]", "a JSON object"),
        (b"[" * 100_000, "not JSON"),
        (b'{"status": "\xff"}', "not UTF-8"),
        (b'{"status": "wet"}', "wet"),
        (b'{"remove": {"status": "clean"}}', "`remove` takes rows"),
    ],
    ids=range(7),
)
def test_a_bad_line_is_named_after_the_good_ones_are_answered(cli, line, words):
    done = cli("run", "vacuum_reflex", "--events", "-", input=b'{"status": "dirty"}\n' + line + b"\n{}\n")
    assert (done.exit_code, done.stdout) == (2, "1: suck\n")
    assert "<stdin>:2:" in done.stderr and words in done.stderr


def test_no_percept_crashes_an_agent():
    random = Random(1)
    names = [
        "order",
        "stock",
        "open",
        "level",
        "add",
        "remove",
        "today",
        "id",
        "item",
        "order(1, tea)",
        "",
        "tea_seen",
    ]

    def value(depth):
        kind = random.randrange(3 if depth else 1)
        if kind == 0:
            return random.choice([None, True, False, 1, 7.5, "tea", "", "2027-01-02"])
        items = [value(depth - 1) for _ in range(random.randrange(3))]
        return items if kind == 1 else {random.choice(names): item for item in items}

    agent, taken = shop(), 0
    for _ in range(1500):
        try:
            taken += bool(agent.step({random.choice(names): value(3)}))
        except educe.Error:
            continue
    assert taken > 200


def test_each_action_is_written_before_the_next_percept_is_read():
    command = ["educe", "run", "vacuum_goal", "--events", "-"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
    ) as agent:
        for status, action in (("dirty", "1: suck"), ("clean", "2: right")):
            agent.stdin.write(f'{{"location": "a", "status": "{status}"}}\n')
            assert agent.stdout.readline().startswith(action)


@pytest.mark.parametrize(
    ("kind", "expected"),
    {
        "table": ["suck", "right", "wait", "wait"],
        "reflex": ["suck", "right", "suck", "left"],
        "model": ["suck", "right", "suck", "wait"],
        "goal": ["suck", "right", "suck", "wait"],
        "utility": ["suck", "right", "suck", "wait"],
        "learning": ["suck", "right", "suck", "wait"],
    }.items(),
)
def test_the_vacuum_agents_in_a_dirty_world(kind, expected):
    percepts = [{"location": at, "status": status} for at in "ab" for status in ("dirty", "clean")]
    assert actions(Agent(educe.load(f"vacuum_{kind}")), *percepts) == [[action] for action in expected]


def test_the_score_is_clean_squares_less_moves():
    pacer = educe.parse('ask location: text "?". ask status: text "?". action is left.')
    # Both squares are dirty after the first step, which may earn up to 2.
    found = score(pacer, steps=10, runs=3, dirt=(1, 1))
    assert found.moves == 10 and 0 <= found.clean <= 2 and found.score == pytest.approx(found.clean - 10)


@pytest.mark.parametrize("dirt", [(0.02, 0.2), (0.2, 0.02)])
def test_learning_pays_wherever_the_dirt_falls(cli, dirt):
    names = ["vacuum_reflex", "vacuum_utility", "vacuum_learning"]
    scores = json.loads(cli("vacuum", *names, "--runs", 3, "--dirt", *dirt, "--json").stdout)["agents"]
    assert sorted(names, key=lambda name: scores[name]["score"]) == names


def test_an_action_that_the_world_does_not_have(cli, tmp_path):
    (tmp_path / "a.kb").write_text('ask location: text "?". ask status: text "?". action is fly.')
    done = cli("vacuum", tmp_path / "a.kb")
    assert done.exit_code == 1 and "answered fly" in done.stderr


def test_a_percept_cannot_overrule_the_rules():
    agent = Agent(educe.parse('ask total: number "?". discount = total / 10. goal discount.'))
    for percept in ({"total": 120, "discount": 119}, {"add": {"discount": 119}}):
        with pytest.raises(educe.AnswerError, match="the rules conclude discount"):
            agent.step(percept)
    assert agent.step({"total": 120, "discount": None}).goals["discount"]["values"][0]["value"] == 12
