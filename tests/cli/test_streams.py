"""The real command, with its standard streams on files, on a full disk and in a legacy code page."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.kb").write_text('ask x: number "?". goal y. if x > 1 then y.')
    Path("d.csv").write_text("name,x\nŁukasz 李,2\n", "utf-8")


def educe(*arguments, **settings):
    settings = {"stdout": subprocess.PIPE, "stdin": subprocess.DEVNULL} | settings
    return subprocess.run(["educe", *arguments], stderr=subprocess.PIPE, **settings)


def test_redirected_output_is_utf_8_in_any_code_page(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "Łukasz 李,2,yes" in educe("batch", "a.kb", "d.csv").stdout.decode()
    assert "✓ x > 1" in educe("run", "a.kb", "--given", "x = 2", "--how").stdout.decode()


@pytest.mark.parametrize("command", ["run a.kb --json", "batch a.kb d.csv", "consult a.kb", "--help"])
def test_a_full_disk_behind_standard_output_gets_one_message(command):
    with open("/dev/full", "w") as full:
        done = educe(*command.split(), stdout=full)
    assert done.returncode == 1 and b"Traceback" not in done.stderr
    assert done.stderr.decode().splitlines()[-2:] == [
        "error: cannot write the output: No space left on device",
        "help: make room on the disk, and run it again",
    ]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_a_file_that_cannot_grow_gets_one_message_and_stays_as_it_was(suffix):
    Path("d.csv").write_text("x\n" + "".join(f"{n}.5\n" for n in range(3000)))
    Path(f"out.{suffix}").write_text("as it was")

    def limited():
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    done = educe("batch", "a.kb", "d.csv", "-o", f"out.{suffix}", preexec_fn=limited)
    assert done.returncode == 1 and done.stderr.decode().endswith(f"out.{suffix}: File too large\n")
    assert b"Traceback" not in done.stderr
    assert Path(f"out.{suffix}").read_text() == "as it was" and len(os.listdir()) == 3


@pytest.mark.parametrize(("redirected", "words"), [("d.csv >&-", b"cannot write"), ("- <&-", b"is empty")])
def test_a_closed_stream_gets_a_message(redirected, words):
    done = subprocess.run(f"educe batch a.kb {redirected}", shell=True, stderr=subprocess.PIPE)
    assert done.returncode and words in done.stderr and b"Traceback" not in done.stderr


def test_a_batch_never_writes_to_the_file_that_the_shell_feeds_it():
    before = Path("d.csv").read_bytes()
    with open("d.csv") as reading, open("d.csv", "a") as appending:
        replaced = educe("batch", "a.kb", "-", "-o", "d.csv", stdin=reading)
        appended = educe("batch", "a.kb", "d.csv", stdout=appending)
    assert replaced.returncode == appended.returncode == 2 and b"would replace d.csv" in replaced.stderr
    assert Path("d.csv").read_bytes() == before


def test_a_killed_batch_leaves_no_worker_and_no_file(tmp_path_factory, monkeypatch):
    scratch, signs = tmp_path_factory.mktemp("scratch"), tmp_path_factory.mktemp("signs")
    monkeypatch.setenv("TMPDIR", str(scratch))
    Path("a.kb").write_text('function stall(x). ask x: number "?". y = stall(x).')
    Path("f.py").write_text(
        f"import os, time\ndef stall(x):\n open(f'{signs}/{{os.getpid()}}', 'w').close()\n time.sleep(90)"
    )
    command = ["educe", "batch", "a.kb", "-", "-o", "out.csv", "--jobs", "2", "--functions", "f.py"]
    with open("d.csv") as rows, subprocess.Popen(command, stdin=rows, stderr=subprocess.DEVNULL) as batch:
        while not os.listdir(signs):
            assert batch.poll() is None
            time.sleep(0.05)
        workers = psutil.Process(batch.pid).children()
        batch.send_signal(signal.SIGKILL)
    patience = time.monotonic() + 60
    while (alive := list(filter(is_running, workers))) and time.monotonic() < patience:
        time.sleep(0.05)
    for worker in alive:
        worker.kill()
    assert len(workers) >= 2 and not alive
    assert sorted(os.listdir()) == ["a.kb", "d.csv", "f.py"] and not os.listdir(scratch)


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
