"""A pytest plugin: a throwaway PostgreSQL server on loopback, one for each process that runs tests."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def postgresql():
    """The SQLAlchemy URL of an empty database."""
    pytest.importorskip("psycopg")
    debian = map(str, Path("/usr/lib/postgresql").glob("*/bin"))
    initdb = shutil.which("initdb", path=os.pathsep.join([*debian, os.environ["PATH"]]))
    if not initdb:
        pytest.skip("PostgreSQL is not installed")
    pg_ctl = Path(initdb).with_name("pg_ctl")
    user = "nobody" if os.name == "posix" and os.geteuid() == 0 else None  # the server refuses to run as root
    password, port = secrets.token_hex(), _free_port()
    with tempfile.TemporaryDirectory() as folder:  # pytest's own folders are closed to other users

        def run(*command):
            subprocess.run(command, cwd=folder, user=user, check=True)

        if user:
            shutil.chown(folder, user)
        Path(folder, "password").write_text(password)
        run(initdb, "data", "-U", "educe", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "-N")
        options = f"-h 127.0.0.1 -p {port} -k '' -F"  # no Unix socket, and no waiting for the disk
        run(pg_ctl, "start", "-D", "data", "-l", "log", "-o", options)
        yield f"postgresql+psycopg://educe:{password}@127.0.0.1:{port}/postgres"
        run(pg_ctl, "stop", "-D", "data", "-m", "immediate")


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
