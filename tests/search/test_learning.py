"""An estimate is learnt from samples, included, and planned with."""

import shutil

import educe
from educe.session.locating import bundled
from tests.benchmarks.planning import boards


def test_a_learnt_estimate_expands_fewer_nodes(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(bundled()["puzzle"], tmp_path)
    assert cli("plan", "puzzle.kb", "--samples", "solved.csv").exit_code == 0
    assert cli("learn", "linear", "solved.csv", "--target", "remaining", "-o", "learnt.kb").exit_code == 0
    kb = educe.parse(
        'include "puzzle.kb". include "learnt.kb". plan by_learnt: until solved estimate remaining.'
    )
    cases = [{f"place({t})" if t else "blank": at for at, t in enumerate(b, 1)} for b in boards(1, 30)]
    exact, learnt = ([kb.plan(name, case=case) for case in cases] for name in ("by_manhattan", "by_learnt"))
    assert sum(plan.expanded for plan in learnt) < 0.6 * sum(plan.expanded for plan in exact)
    assert [plan.cost for plan in learnt] == [plan.cost for plan in exact]
    assert any(plan.overshoot for plan in learnt)

    # The model's verdicts are remembered during a search, and must be those that a run gives.
    for frame in kb.plan("by_learnt", trace=True).trace[:40]:
        entry = frame.first[-1]
        assert kb.run(entry.state.replace(",", ";"))["remaining"].value == entry.h
