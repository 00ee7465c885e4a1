"""`educe plan`, and `plan` in the REPL."""

import csv
import json
import os
import subprocess
from pathlib import Path

import pytest

from educe.planning.methods import COMPARED


def test_json(cli):
    found = json.loads(cli("plan", "route", "--search", "astar", "--json").stdout)
    assert (found["status"], found["cost"], found["expanded"]) == ("found", 418, 5)
    assert found["moves"][0] == {
        "move": "drive",
        "bindings": {"from": "arad", "to": "sibiu", "km": 140},
        "cost": 140,
    }


def test_the_trace_gives_g_h_and_f_in_order(cli):
    done = cli("plan", "route", "--trace")
    second = done.stderr.split("step 2\n")[1].split("step 3")[0]
    assert [line.split()[-4:] for line in second.splitlines()] == [
        ["g=140", "h=253", "f=393", "at(sibiu)"],
        ["g=118", "h=329", "f=447", "at(timisoara)"],
        ["g=75", "h=374", "f=449", "at(zerind)"],
    ]
    assert "g=" not in done.stdout


def test_compare_agrees_with_each_method_alone(cli):
    table = json.loads(cli("plan", "route", "--compare", "--json").stdout)["searches"]
    assert tuple(table) == COMPARED
    for method, row in table.items():
        alone = json.loads(cli("plan", "route", "--search", method, "--json").stdout)
        assert row | {"seconds": 0} == alone | {"seconds": 0}


def test_compare_says_why_a_method_is_left_out(cli):
    done = cli("plan", "vacuum_world", "--compare")
    assert "bidirectional  not applicable" in done.stdout and "cannot be reversed" in done.stdout


def test_no_plan_and_giving_up_are_told_apart(cli):
    none = cli("plan", "route", "--given", "not at(arad); at(paris)")
    cut = cli("plan", "route", "--search", "dls", "--depth", 2)
    assert (none.exit_code, none.stdout[:8], cut.exit_code, cut.stdout[:8]) == (0, "No plan:", 0, "Gave up:")


def test_either_and_start_multiply(cli):
    done = cli(
        "plan", "vacuum_world", "--start", "at is a", "--start", "at is b;",
        "--either", "dirty(a) or not dirty(a)", "--either", "dirty(b) OR not dirty(b)", "--trace",
    )  # fmt: skip
    assert "one of 8 states" in done.stderr and "4 moves" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["car"], "has no plan"),
        (["route", "--plan", "trap"], "did you mean `trip`"),
        (["route", "--depth", "3"], "--depth is for"),
        (["route", "--seconds", "nan"], "0 or more"),
        (["route", "--compare", "--trace"], "one at a time"),
        (["route", "--either", "at(arad)"], "two sides"),
        (["route", *["--either", "at(arad) or at(iasi)"] * 13], "possible starts"),
        (["route", "--start", "art(arad)"], "art"),
        (["route", "--samples", "out.txt"], "end its name with .csv"),
        (["queens", "--search", "bidirectional"], "cannot be reversed"),
        (["route", "--samples", "out.csv", "--search", "greedy"], "does not find true costs"),
    ],
)
def test_wrong_usage(cli, arguments, words):
    done = cli("plan", *arguments)
    assert done.exit_code == 2 and words in done.stderr


def test_samples_hold_true_costs(cli, tmp_path):
    assert cli("plan", "route", "--samples", tmp_path / "s.csv", "--problems", 300).exit_code == 0
    rows = list(csv.DictReader((tmp_path / "s.csv").read_text().splitlines()))
    costs = {int(row["distance"]): int(row["remaining"]) for row in rows}
    assert len(costs) == len(rows) > 12
    # By hand from the map: Arad, Sibiu, Fagaras, Craiova and Bucharest.
    assert [costs[distance] for distance in (366, 253, 176, 160, 0)] == [418, 278, 211, 239, 0]


def test_no_samples_come_from_an_estimate_that_overshoots(cli, tmp_path):
    (tmp_path / "w.kb").write_text(
        "n = 0. move up: when n < 9 do set n = n + 1. plan p: until n = 3 estimate 9 - n."
    )
    done = cli("plan", tmp_path / "w.kb", "--samples", tmp_path / "s.csv")
    assert done.exit_code == 1 and "overshoots" in done.stderr and not (tmp_path / "s.csv").exists()


def test_the_hash_seed_changes_nothing():
    command = [
        "educe",
        "plan",
        Path(__file__).parents[1] / "cases" / "romania.kb",
        "--search",
        "anneal",
        "--trace",
    ]
    runs = [
        subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONHASHSEED": seed}, check=True)
        for seed in "12"
    ]
    assert (runs[0].stdout, runs[0].stderr) == (runs[1].stdout, runs[1].stderr)


def test_the_repl_plans_from_the_facts_as_they_stand(cli):
    lines = (
        "load route\nplan\nplan trip greedy\nretract at(arad)\nat(craiova).\nplan dls depth 2\nplan astra\n"
    )
    done = cli(input=lines)
    assert [line.split(",")[1] for line in done.stdout.splitlines() if " moves, " in line] == [
        " cost 418",
        " cost 450",
        " cost 239",
    ]
    assert "did you mean `astar`" in done.stderr
