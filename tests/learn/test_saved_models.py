"""Model files of version 1 keep opening. The files in saved/, and their outputs, come from educe 0.2.0."""

import json
from pathlib import Path

import pytest

import educe

SAVED = Path(__file__).with_name("saved")
OUTPUTS = json.loads((SAVED / "outputs.json").read_text())


@pytest.mark.parametrize("target", ["grade", "price", "sound"], ids=["neural", "linear", "perceptron"])
def test_a_saved_model_gives_the_outputs_that_it_gave(target):
    kb = educe.load(SAVED / f"{target}.kb")
    for case, row, (value, cf) in zip(
        OUTPUTS["cases"], kb.batch(OUTPUTS["cases"]), OUTPUTS[target], strict=True
    ):
        outcome = kb.run(case)[target]
        if isinstance(value, float):
            assert [float(outcome.value), float(row[target])] == pytest.approx([value] * 2, rel=1e-12)
        else:
            assert [outcome.value, row[target]] == [value] * 2
        assert outcome.cf == (None if cf is None else pytest.approx(cf, rel=1e-12))
