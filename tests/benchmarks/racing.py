"""Runs one CLIPS program in CLIPS and, translated, in educe, and checks that both end with the same facts."""

import tempfile
from collections import defaultdict
from pathlib import Path

import educe
from educe.engine.codegen import unit
from educe.engine.production import updates
from tests.benchmarks.harness import Timing, timed
from tests.benchmarks.translator import Translator, relation


def environment_for(texts, folder):
    import clips

    class Silence(clips.Router):
        def query(self, name):
            return name == "stdout"

        def write(self, name, text):
            pass

    environment = clips.Environment()
    environment.add_router(Silence("silence", 40))
    for text in texts:
        path = Path(folder, "program.clp")
        path.write_text(text.replace("atan2", "own-atan2"))  # clipspy has a function of that name
        environment.load(str(path))
    return environment


def plain(row):
    return tuple(cell if isinstance(cell, int) else str(cell).lower() for cell in row)


def race(texts, facts="", events=(), *, translator=None, functions=None, compared=None, rounds=3):
    """From the first fact to the end of the run; neither side is timed on loading its rules.

    The facts go in one at a time. After them each event, a template's name and its cells, is added and run. The
    sides take turns, so that a busy machine slows both. educe's first turn also compiles the rules that it needs.
    """
    translator = translator or Translator(*texts)
    rows, events = list(translator.rows(facts)), list(events)
    ours = [(relation(name), *cells) for name, *cells in events]
    header = "".join(
        f"function {name}({', '.join(f.__code__.co_varnames[: f.__code__.co_argcount])}).\n"
        for name, f in (functions or {}).items()
    )
    kb = educe.parse(header + translator.text, functions=functions)
    unit._compile.cache_clear()
    updates.update_code.cache_clear()

    def run_educe():
        session = kb.session()
        add, run = session.add, session.run
        for row in rows:
            add(*row)
        run()
        for event in ours:
            add(*event)
            run()
        return session

    def run_clips(environment, path, handlers):
        environment.reset()
        if facts:
            environment.load_facts(str(path))
        environment.run()
        for name, *cells in events:
            handlers[name](*cells)
        return environment

    kinds = {event[0] for event in events}
    feeders = "".join(feeder(name, translator.templates[name]) for name in kinds)
    ours_took, theirs_took = [], []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "facts")
        path.write_text(facts)
        for _ in range(rounds):
            environment = environment_for([*texts, feeders], folder)
            handlers = {name: environment.find_function(f"feed-{name}") for name in kinds}
            theirs_took.append(timed(lambda: run_clips(environment, path, handlers))[0])  # noqa: B023
            session = None
            seconds, session = timed(run_educe)
            ours_took.append(seconds)
    expected = defaultdict(set)
    for fact in environment.facts():
        if (name := fact.template.name) in translator.templates:
            expected[name].add(plain(fact[slot] for slot in translator.templates[name]))
    for name in compared or translator.templates:
        assert set(map(plain, session.facts(relation(name)))) == expected[name], name
    note = f"{session.result().fired:,} firings; first run {ours_took[0]:.3g} s"
    return Timing(min(ours_took), min(theirs_took), note)


def feeder(name, slots):
    cells = " ".join(f"({slot} ?{slot})" for slot in slots)
    return f"(deffunction feed-{name} ({' '.join(f'?{slot}' for slot in slots)}) (assert ({name} {cells})) (run))"
