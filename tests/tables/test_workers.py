"""Local processes and a Dask cluster give the bytes that one process gives."""

import random
import socket
from pathlib import Path

import pytest

import educe

RULES = """
include "parts/net.kb".
relation rate(grade, percent: number) from "parts/rates.csv".
function audit(id).
ask id: integer "?". ask grade: one of gold, plain "?". ask x: number "?".
fee = y * ?p / 100 if grade is ?g and rate(?g, ?p).
checked = audit(id).
goal fee, checked.
"""
NET = "reasoner net: neural(inputs: [x], outputs: [y], layers: [layer(tansig, [[0.2]], [0.9])])."
PAST = 'reasoner past: cases(inputs: [grade], output: percent) from "rates.csv". goal percent.'
FUNCTIONS = """
import os, pathlib, signal

def audit(id):
    fuse = pathlib.Path({fuse!r})
    if id == 1500 and fuse.exists():
        fuse.rename(fuse.with_name(f"killed-{{os.getpid()}}"))
        os.kill(os.getpid(), signal.SIGKILL)
    return id % 7
"""


@pytest.fixture
def batch(save, cli, tmp_path):
    """Runs the batch, and gives what it printed, what it wrote, and what a serial run wrote."""
    rng = random.Random(1)
    rows = [
        [i, rng.choice(["gold", "plain", ""]), rng.uniform(-5, 5) if i % 999 else "bad"] for i in range(3200)
    ]
    save("in.csv", [["id", "grade", "x"], *rows])
    save("kb/main.kb", RULES), save("kb/parts/net.kb", f"{NET}\n{PAST}")
    save("kb/parts/rates.csv", "grade,percent\ngold,1.5\nplain,3\n")
    save("functions.py", FUNCTIONS.format(fuse=str(tmp_path / "fuse")))

    def run(*arguments):
        Path("out.csv").unlink(missing_ok=True)
        done = cli(
            "batch", "kb/main.kb", "in.csv", "-o", "out.csv", "--functions", "functions.py", *arguments
        )
        return done, Path("out.csv").exists() and Path("out.csv").read_bytes()

    done, serial = run()
    assert "4 rows failed" in done.stderr and serial.count(b"concluded") > 6000
    return lambda *arguments: (*run(*arguments), serial)


def test_processes_write_the_same_bytes(batch):
    done, written, serial = batch("--jobs", 2)
    assert done.exit_code == 1 and written == serial


def test_a_process_that_dies_is_an_error_and_leaves_no_file(batch, save):
    save("fuse", "")
    done, written, _ = batch("--jobs", 2)
    assert done.exit_code == 1 and "a worker process died" in done.stderr and not written


def test_a_cluster_that_loses_a_worker_writes_the_same_bytes(batch, save, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    (tmp_path / "elsewhere").mkdir()
    with monkeypatch.context() as there:
        there.chdir(tmp_path / "elsewhere")  # so the workers can find none of the files by themselves
        cluster = distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            silence_logs=50,
        )
    with cluster:
        workers = {f"killed-{nanny.pid}" for nanny in cluster.workers.values()}
        save("fuse", "")
        done, written, serial = batch("--scheduler", cluster.scheduler_address)
    [killed] = Path().glob("killed-*")
    assert killed.name in workers and len(workers) == 2
    assert "4 rows failed" in done.stderr and written == serial


def test_a_scheduler_that_does_not_answer_is_an_error(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("educe.batch.workers.CONNECTING", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(educe.Error, match="no Dask scheduler answers"):
            list(educe.parse('ask a "?". if a then b.').batch([{"a": True}], scheduler=address))
