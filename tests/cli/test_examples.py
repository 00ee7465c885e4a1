import json

import pytest

import educe
from educe.api import rulebase_of
from educe.session.locating import bundled


def test_every_example_is_listed_with_a_title(cli):
    listed = {
        entry["name"]: entry["title"] for entry in json.loads(cli("examples", "--json").stdout)["examples"]
    }
    assert list(listed) == list(bundled())
    assert listed["car"] == "Why won't the car start?"
    assert [name for name, title in listed.items() if not title] == []


@pytest.mark.parametrize("name", bundled())
def test_a_copy_loads_where_it_lands(cli, tmp_path, name):
    assert cli("examples", name, tmp_path / "new").exit_code == 0
    kb = educe.load(tmp_path / "new" / f"{name}.kb")
    assert kb.path.read_bytes() == bundled()[name].read_bytes()
    assert all(path.is_relative_to(tmp_path) for path in rulebase_of(kb).access.used)


def test_a_copy_can_be_named_and_goes_here_by_default(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (cli("examples", "car").stdout, cli("examples", "car", "van.kb").stdout) == (
        "car.kb\n",
        "van.kb\n",
    )


def test_nothing_is_overwritten_and_nothing_is_left_half_copied(cli, tmp_path):
    assert len(cli("examples", "vacuum_reflex", tmp_path).stdout.splitlines()) > 1
    (tmp_path / "vacuum_reflex.kb").unlink()
    assert cli("examples", "vacuum_reflex", tmp_path).stdout == f"{tmp_path / 'vacuum_reflex.kb'}\n"
    for path in tmp_path.iterdir():
        path.write_text("mine")
    before = sorted(tmp_path.iterdir())
    for target in (tmp_path, tmp_path / "other.kb"):
        done = cli("examples", "vacuum_reflex", target)
        assert (done.exit_code, sorted(tmp_path.iterdir())) == (1, before)
        assert "already exists" in done.stderr
    assert {path.read_text() for path in before} == {"mine"}


def test_a_misspelt_name_gets_a_suggestion(cli):
    done = cli("examples", "animal")
    assert (done.exit_code, "did you mean `animals`" in done.stderr) == (2, True)
