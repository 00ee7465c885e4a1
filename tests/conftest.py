import os
import sysconfig
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from educe.frontends.cli import educe as command_line
from tests import postgresql, skips

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_configure(config):
    config.pluginmanager.register(postgresql)
    config.pluginmanager.register(skips)


@pytest.fixture(autouse=True)
def _own_environment(tmp_path_factory, monkeypatch):
    """Tests run the `educe` beside this Python, and leave the user's history and sessions alone."""
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"])
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))


@pytest.fixture
def cli():
    """Runs the command line in this process: `cli("run", "car", input="…")`."""
    return lambda *arguments, input=None: CliRunner().invoke(
        command_line, [str(argument) for argument in arguments], input=input, catch_exceptions=False
    )


@pytest.fixture
def data():
    """The folder of other people's data files, which are read in place and never committed."""
    folder = Path(os.environ.get("EDUCE_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(skips.NO_DATA)
    return folder
