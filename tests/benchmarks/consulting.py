"""Every command of a consultation, on each shape of knowledge base, at 500 rules and at 5,000.

The commands of the REPL are thin, so they time the Python methods of the same names too.
"""

import gc
import io
import json
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import cache, partial
from pathlib import Path

from click.testing import CliRunner

import educe
from educe.api import rulebase_of
from educe.frontends.cli import educe as command_line
from educe.frontends.repl.shell import Shell
from tests.benchmarks.growth import FOLDER
from tests.benchmarks.harness import Row, best_of, tenfold
from tests.benchmarks.shapes import SHAPES

QUESTIONS = 40


class Desk:
    """A sample in files of its own, loaded."""

    def __init__(self, shape, seed, size):
        self.sample = sample = SHAPES[shape](seed, size)
        self.folder = Path(FOLDER.name, f"{shape}-{seed}-{size}")
        self.folder.mkdir()
        (self.folder / "case.json").write_text(json.dumps(sample.case))
        self.path = self.folder / "sample.kb"
        self.path.write_text(sample.text)
        self.kb = educe.load(self.path)
        self.words = sample._asdict() | {"goal": rulebase_of(self.kb).program.goals[0].attribute.name}
        self.answered()
        gc.freeze()  # or every later row would pay for the collector to go through this sample

    def answered(self):
        session = self.kb.session()
        session.give(self.sample.case)
        session.run()
        return session

    def unanswered(self):
        session = self.kb.session()
        session.give({name: rows for name, rows in self.sample.case.items() if type(rows) is list})
        return session


desk_of = cache(Desk)


def typing(*lines):
    """Lines at the REPL, after the case is answered."""

    def prepare(desk):
        shell = Shell(desk.answered())

        def work():
            with chdir(desk.folder), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                for line in lines:
                    shell.handle(line.format(**desk.words))

        return work

    return prepare


def command(*arguments):
    def work(desk):
        with chdir(desk.folder):
            done = CliRunner().invoke(command_line, [word.format(**desk.words) for word in arguments])
        assert done.exit_code == 0 or arguments[0] == "check", done.output

    return lambda desk: partial(work, desk)


def calling(work):
    return lambda desk: partial(work, desk.answered())


def interview(desk):
    """The first questions, each with its `why`."""
    session = desk.unanswered()

    def work():
        for _ in range(QUESTIONS):
            if question := session.next_question():
                str(question.why(0))
                session.answer(question.name, desk.sample.case[question.name])

    return work


def testing(desk):
    kb = educe.parse(f"{desk.sample.text}\n{desk.answered().as_test('sample')}")
    shell = Shell(kb.session())

    def work():
        with redirect_stdout(io.StringIO()):
            shell.handle("test coverage")

    return work


CASE = ("sample.kb", "--case", "case.json")
JOBS = {
    "give": lambda desk: desk.answered,
    "kb.run": lambda desk: lambda: desk.kb.run(desk.sample.case).to_dict(),
    "kb.run, unanswered": lambda desk: lambda: desk.unanswered().result().to_dict(),
    "questions": interview,
    "copy": calling(lambda session: session.copy().result().to_dict()),
    "as_test": calling(lambda session: session.as_test("sample")),
    "test coverage": testing,
    "how": typing("how"),
    "why not": typing("why not {missed}"),
    "what if": typing("what if {name} is {other}"),
    "change": typing("change {name} {other}", "? {missed}"),
    "back": typing("back", "? {missed}"),
    "restart": typing("restart"),
    "answers": typing("answers"),
    "facts": typing("facts"),
    "rules": typing("rules", "rules {goal}"),
    "show": typing("show {goal}"),
    "agenda": typing("change {name} {other}", "agenda", "step", "run"),
    "trace": typing("trace on"),
    "check": typing("check"),
    "report": typing("report report.html"),
    "save": typing("save"),
    "save and resume": typing("save", "resume sample.session.json"),
    "reload": typing("reload"),
    "a statement": typing("rule more: extra if {missed}."),
    "retract": typing("retract {name}"),
    "educe run": command("run", *CASE, "--how", "--json"),
    "educe run backward": command("run", *CASE, "--chain", "backward", "--trace"),
    "educe query": command("query", *CASE, "{missed}"),
    "educe why-not": command("why-not", *CASE, "{missed}"),
    "educe what-if": command("what-if", *CASE, "{name} is {other}", "--json"),
    "educe record": command("record", *CASE, "sample"),
    "educe check": command("check", "sample.kb"),
}


def job_on(shape, job, seed, size):
    return job(desk_of(shape, seed, size))


def over_shapes(job, seed, scale):
    """The times of all shapes, added up."""
    times = {
        shape: [best_of(2, partial(job_on, shape, job, seed, int(size * scale)))[0] for size in (500, 5000)]
        for shape in SHAPES
    }
    small, large = map(sum, zip(*times.values(), strict=True))
    slowest = max(times, key=lambda shape: times[shape][1])
    return tenfold(small, large, after=f"; slowest: {slowest}, {times[slowest][1]:.3g} s")


ROWS = [
    Row(f"six shapes: {name}", "12 times a tenth", 1, partial(over_shapes, job)) for name, job in JOBS.items()
]
