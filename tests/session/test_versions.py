"""The fingerprint of a knowledge base, and resuming under other rules."""

import pickle

import educe

FEE = (
    'ask n: integer "How many?". attribute fee: money unit "GBP". fee = n * 83. big if n > 3. goal fee, big.'
)


def test_the_fingerprint_follows_rules_and_data_alone(tmp_path):
    def version(text, rows="1", folder="a"):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "r.csv").write_text(f"x\n{rows}\n")
        (tmp_path / folder / "k.kb").write_text(f'relation r(x) from "r.csv".\n{text}')
        return educe.load(tmp_path / folder / "k.kb").fingerprint

    same = [FEE.replace(" * ", "*  # each\n"), f'{FEE} test "t": given n = 1 expect fee = 83.']
    assert {version(text, folder="b") for text in same} == {version(FEE)}
    others = [
        FEE.replace(old, new) for old, new in [("83", "8.3"), ("> 3", ">= 3"), ("How many", "How  many")]
    ]
    assert len({version(FEE), version(FEE, "2"), version(FEE, "1\n1"), *map(version, others)}) == 6


def test_results_reports_saved_sessions_and_pickles_carry_it():
    kb = educe.parse(FEE)
    result = kb.run({"n": 4})
    carried = [result.to_dict()["fingerprint"], kb.session().to_dict()["fingerprint"], result.fingerprint]
    assert {*carried, pickle.loads(pickle.dumps(kb)).fingerprint} == {kb.fingerprint}
    assert kb.fingerprint in result.report()


def test_resuming_under_other_rules_says_which_outcomes_changed():
    session = educe.parse(FEE).session()
    session.answer("n", 4)
    saved = session.to_dict()
    dearer = educe.parse(FEE.replace("83", "86.25"))
    assert dearer.resume(saved).changed == ["fee was £332.00, and under the present rules is £345.00"]
    assert educe.parse(FEE.replace("> 3", "> 2")).resume(saved).changed == []
    assert dearer.resume(dearer.resume(saved).to_dict()).changed == []
