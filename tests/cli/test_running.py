"""`educe run`, `query` and `test`: their JSON and their exit status."""

import json
from pathlib import Path

import pytest

CASES = Path(__file__).parents[1] / "cases"


@pytest.mark.parametrize("chain", ["forward", "backward"])
def test_run_as_json(cli, tmp_path, chain):
    case = tmp_path / "case.json"
    case.write_text('{"today_sky": "Rain", "rainfall": ["low", 0.8]}')
    done = cli("run", CASES / "forecast.kb", "--case", case, "--chain", chain, "--json")
    values = [{"value": "rain", "cf": 0.5}, {"value": "dry", "cf": 0.48}]
    goal = {"status": "concluded", "values": values, "provisional": [], "missing": ["temperature"]}
    result = json.loads(done.stdout)
    assert len(result.pop("fingerprint")) == 16
    assert result == {"goals": {"tomorrow": goal}, "conflicts": [], "output": [], "fired": 0}


def test_query_as_json(cli):
    def query(text):
        return json.loads(cli("query", CASES / "clauses.kb", text, "--json").stdout)

    assert query("rumour(?x) and ?x != p") == {
        "status": "yes",
        "answers": [{"bindings": {"x": "q"}, "cf": 0.54}],
    }
    assert query("append([1], [a], ?l)")["answers"][0]["bindings"] == {"l": [1, "a"]}
    assert query("spent(bob) * 2") == {"value": 5}
    assert [query(text)["status"] for text in ("reach(d, a)", "1 / 0 > 1")] == ["no", "unknown"]


def test_functions_come_from_the_users_file(cli, tmp_path):
    (tmp_path / "f.py").write_text("def double(x):\n    return 2 * x\n")
    (tmp_path / "k.kb").write_text("function double(x). y = double(21).")
    assert cli("run", tmp_path / "k.kb", "--functions", tmp_path / "f.py").stdout == "y: 42\n"
    assert cli("run", tmp_path / "k.kb").exit_code == 1


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["run", "nowhere.kb"], 2, "no knowledge base"),
        (["run", "car", "--given", "lights is dimm"], 2, "`dim`"),
        (["run", "car", "--goal", "falt"], 2, "`fault`"),
        (["run", "car", "--today", "soon"], 2, "date"),
        (["query", "car", "lights is"], 2, "ends too soon"),
        (["test", CASES / "unknown.kb"], 0, ""),
    ],
)
def test_exit_status(cli, arguments, status, message):
    done = cli(*arguments)
    assert (done.exit_code, message in done.stderr) == (status, True), done.stderr


def test_a_failing_test_exits_with_1(cli, tmp_path):
    (tmp_path / "k.kb").write_text('a. test "wrong": expect not a.')
    assert cli("test", tmp_path / "k.kb").exit_code == 1


@pytest.mark.parametrize("command", ["run", "query a.kb n(900)", "batch a.kb rows.csv --goal done"])
def test_a_limit_can_be_changed(command, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rules = 'ask go "?". n(0). when n(?x) and ?x < 900 do remove n(?x); add n(?x + 1). if n(900) then done.'
    (tmp_path / "a.kb").write_text(rules), (tmp_path / "rows.csv").write_text("go\nyes\n")
    arguments = ["run", "a.kb"] if command == "run" else command.split()
    assert cli(*arguments, "--limit", "firings=900").exit_code == 0
    assert cli(*arguments, "--limit", "firings=50").exit_code == 1
    wrong = cli(*arguments, "--limit", "firing=5")
    assert wrong.exit_code == 2 and "one of firings" in wrong.stderr


def test_a_case_overrules_the_rules_only_where_that_is_assumed(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.kb").write_text('ask total: number "?". discount = total / 10. due = total - discount.')
    (tmp_path / "case.json").write_text('{"total": 120, "discount": 119}')
    refused = cli("run", "a.kb", "--case", "case.json")
    assert refused.exit_code == 2 and "--assume" in refused.stderr and not refused.stdout
    assert cli("query", "a.kb", "due", "--case", "case.json", "--assume", "discount").stdout == "1\n"
    assert (
        cli("query", "a.kb", "due", "--given", "total = 120", "--assume", "discount = 20").stdout == "100\n"
    )
    assert cli("query", "a.kb", "due", "--given", "total = 120; discount = 20").stdout == "100\n"


@pytest.mark.parametrize("command", ["graph --kind how", "record first", "why-not late", "what-if go", "run"])
def test_a_command_that_only_looks_at_a_case_makes_no_call(command, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.kb").write_text(
        'function send(). ask go "?". when go do call send(). if not go then late.'
    )
    (tmp_path / "f.py").write_text("def send(): open('sent', 'w').close()")
    name, *rest = command.split()
    assert cli(name, "a.kb", *rest, "--given", "go", "--functions", "f.py").exit_code == 0
    assert (tmp_path / "sent").exists() == (name == "run")


@pytest.mark.parametrize(("limit", "status", "firings"), [(1000, 0, "900"), (50, 1, "50")])
def test_a_profile_counts_the_firings_even_of_a_run_that_is_stopped(limit, status, firings, cli, tmp_path):
    rules = "n(0). rule up: when n(?x) and ?x < 900 do remove n(?x); add n(?x + 1). rule idle: when n(-1) do stop."
    (tmp_path / "a.kb").write_text(rules)
    done = cli("run", tmp_path / "a.kb", "--profile", "--limit", f"firings={limit}")
    header, *rows = map(str.split, done.stderr.splitlines()[:3])
    assert done.exit_code == status and header[:2] == ["seconds", "firings"]
    assert {row[4]: row[1] for row in rows} == {"up": firings, "idle": "0"}
