"""A computation that fails inside a document is named in the result."""

import pytest

import educe


@pytest.mark.parametrize("template", ["{1 / n}", "{if n < 1}{1 / n}{end}", "{for ?i in 0..2}{?i / n}{end}"])
def test_the_result_names_the_failure(template):
    kb = educe.parse(f'ask n: number "?". document letter: "{template}".')
    [fault] = kb.run({"n": 0})["letter"].faults
    assert fault.startswith("division by zero")
    assert kb.run({})["letter"].faults == []


def test_so_does_a_failure_in_the_term_of_an_aggregate():
    kb = educe.parse('ask n: number "?". total = sum(?i / n for ?i in 1..2).')
    [fault] = kb.run({"n": 0})["total"].faults
    assert fault.startswith("division by zero")
