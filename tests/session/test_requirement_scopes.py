"""The `for` of a `require` has to list its matches."""

import pytest

import educe


@pytest.mark.parametrize("scope", ["?n in 1..3", "?n in 1..top", "low(?n)"])
def test_it_goes_through_a_range(scope):
    kb = educe.parse(f"""ask a: integer "?". top = 3. low(?n) if ?n in 1..3.
        for {scope}: require a != ?n else "Not {{?n}}.". twice = a * 2. goal twice.""")
    assert kb.run({"a": 4})["twice"].value == 8
    with pytest.raises(educe.AnswerError, match="Not 3"):
        kb.run({"a": 3})


@pytest.mark.parametrize("scope", ["?n > 3", "big(?n)"])
def test_one_that_lists_nothing_does_not_load(scope):
    with pytest.raises(educe.LoadError) as refusal:
        educe.parse(f'ask a: integer "?". big(?n) if ?n > 3.\nfor {scope}: require a != ?n else "No.".')
    assert refusal.value.line == 2
