"""The public classes: their names, and that a knowledge base is a value."""

import gc
import pickle
import re
import weakref
from pathlib import Path

import pytest

import educe
from educe.api import consultation_of
from educe.session.locating import bundled

ROOT = Path(__file__).parents[2]
REACH = """
relation link(a, b).
reach(?x, ?y) if link(?x, ?y). reach(?x, ?z) if reach(?x, ?y) and link(?y, ?z).
n = count(?y for reach(0, ?y)). goal n.
"""


@pytest.mark.parametrize("kind", [educe.KnowledgeBase, educe.Session])
def test_the_public_names_are_those_of_the_manual(kind):
    rows = (ROOT / "docs" / "python.md").read_text(encoding="utf-8").splitlines()
    (row,) = (row for row in rows if row.startswith(f"| `{kind.__name__}` |"))
    kb = educe.parse(REACH)
    made = kb if kind is educe.KnowledgeBase else kb.session()
    assert {name for name in dir(made) if name[0] != "_"} == set(re.findall(r"`(\w+)`", row)[1:])


def test_a_knowledge_base_cannot_be_changed():
    kb = educe.parse(REACH)
    for name in ("title", "run", "other"):
        with pytest.raises(AttributeError):
            setattr(kb, name, 1)


@pytest.mark.parametrize("name", bundled())
def test_a_knowledge_base_pickles_to_an_equal_one_before_and_after_use(name):
    kb = educe.load(name)
    unused = pickle.loads(pickle.dumps(kb))
    question = kb.session().next_question()
    copy = pickle.loads(pickle.dumps(kb))
    assert copy == kb == unused and hash(copy) == hash(kb) and kb != educe.parse(REACH)
    assert repr(copy.session().next_question()) == repr(question)
    assert copy.run().to_dict() == kb.run().to_dict()


def test_a_pickle_needs_none_of_the_files_and_holds_no_password(tmp_path):
    (tmp_path / "pay.csv").write_text("amount\n3\n3\n4\n")
    (tmp_path / "more.kb").write_text("total = sum(?a for pay(?a)).")
    (tmp_path / "main.kb").write_text('relation pay(amount: number) from "pay.csv". include "more.kb".')
    kb = educe.load(tmp_path / "main.kb", allow=["postgresql://me:secret@db/shop"])
    (tmp_path / "pay.csv").write_text("amount\n1\n")
    assert kb != educe.load(tmp_path / "main.kb")
    for path in tmp_path.iterdir():
        path.unlink()
    pickled = pickle.dumps(kb)
    assert b"secret" not in pickled and pickle.loads(pickled).run()["total"].value == 10


def test_the_library_never_touches_the_collector():
    """The command line and the workers of a batch are processes of educe's own."""
    own = {"frontends", "workers.py"}
    library = (path for path in Path(educe.__file__).parent.rglob("*.py") if own.isdisjoint(path.parts))
    using = re.compile(r"^\s*(import|from) gc\b", re.MULTILINE)
    assert [path.name for path in library if using.search(path.read_text(encoding="utf-8"))] == []


@pytest.mark.parametrize(
    "rules", ["", 'ask a "?". function f(). when a and link(0, 1) do print "x"; call f().']
)
def test_sessions_and_results_are_freed_without_the_collector(rules):
    session = educe.parse(REACH + rules, {"f": list}).session()
    gc.disable()
    try:
        session.give({"link": [(0, 1), (1, 2)]} | ({"a": True} if rules else {}))
        session.run()
        result = session.result()
        assert result.to_dict()["goals"]["n"]["values"][0]["value"] == 2
        consultation = consultation_of(session)
        watched = list(map(weakref.ref, (result, consultation, consultation.state)))
        del session, result, consultation
        assert [each() for each in watched] == [None] * len(watched)
    finally:
        gc.enable()
