"""The members of two owners that are called alike can still be told apart."""

import subprocess
import sys

import educe

JOBS = """
ask each adult "Adults?" called "{name(?adult)}": name: text "Name?".
ask each job of adult "Jobs?": pay: number "Pay?".
total = sum(pay(?j) for adult is ?a and job(?a) is ?j).
goal total.
"""


def test_an_explanation_numbers_the_owner():
    adults = [{"name": "Sam", "job": [{"pay": pay}]} for pay in (1, 2)]
    text = str(educe.parse(JOBS).run({"adult": adults}).how("total"))
    assert "pay(job 1 of Sam [job 1 of adult 1]) is 1" in text
    assert "pay(job 1 of Sam [job 1 of adult 2]) is 2" in text


def test_the_repl_offers_names_that_differ_and_takes_them(tmp_path):
    (tmp_path / "jobs.kb").write_text(JOBS)
    answers = "y Sam y 100 n y Sam y 20 n n".split()
    lines = [*answers, "remove job 1 of Sam", "remove job 1 of adult 2"]
    command = [sys.executable, "-m", "educe", str(tmp_path / "jobs.kb")]
    done = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True, check=True)
    assert "`job 1 of adult 1`, `job 1 of adult 2`" in done.stdout + done.stderr
    assert done.stdout.index("total: 120") < done.stdout.index("total: 100")
