"""`how` adds up the entries of a joint table. The numbers are worked by hand."""

import pytest

import educe

TABLE = """ask ache: yesno "?". ask gum: yesno "?". goal cavity.
prob(cavity, ache, catch) = 0.108.         prob(cavity, ache, not catch) = 0.012.
prob(cavity, not ache, catch) = 0.072.     prob(cavity, not ache, not catch) = 0.008.
prob(not cavity, ache, catch) = 0.016.     prob(not cavity, ache, not catch) = 0.064.
prob(not cavity, not ache, catch) = 0.144. prob(not cavity, not ache, not catch) = 0.576.
prob(gum | cavity) = 0.5. prob(gum | not cavity) = 0.1.
"""


@pytest.mark.parametrize(
    ("call", "case", "lines"),
    [
        ("prob(cavity)", {}, ["0.108 + 0.012 + 0.072 + 0.008 = 0.2", "cavity, not ache, catch: 0.072"]),
        ("prob(cavity or ache)", {}, ["0.108 + 0.012 + 0.072 + 0.008 + 0.016 + 0.064 = 0.28"]),
        ("prob(cavity | ache)", {}, ["0.12 / 0.2 = 0.6", "0.108 + 0.012 + 0.016 + 0.064 = 0.2"]),
        ("prob(not cavity)", {"ache": True}, ["0.08 / 0.2 = 0.4", "0.016 + 0.064 = 0.08"]),
        ("prob(cavity | ache or catch)", {}, ["0.192 / 0.416 = 0.462"]),
        ("prob(cavity, catch)", {"ache": (True, 0.5)}, ["0.108 + 0.072 × 0.5 = 0.144", "0.144 / 0.6 = 0.24"]),
    ],
)
def test_the_entries_that_are_summed(call, case, lines):
    how = str(educe.parse(f"{TABLE} y = {call}.").run(case, goals="y").how())
    assert [line for line in lines if line not in how] == []


def test_a_goal_has_a_sum_for_each_value():
    kb = educe.parse("""goal sky. ask wet: yesno "?".
        prob(sky is rain, wet) = 0.3. prob(sky is snow, wet) = 0.1. prob(sky is sun, wet) = 0.
        prob(sky is rain, not wet) = 0.05. prob(sky is snow, not wet) = 0.05. prob(sky is sun, not wet) = 0.5.""")
    how = kb.run({"wet": True}).how()
    assert "0.3 / 0.4 = 0.75" in how and "0.1 / 0.4 = 0.25" in how and "0 / 0.4 = 0" in how


def test_no_sum_is_shown_where_a_finding_lies_outside_the_table():
    kb = educe.parse(TABLE)
    assert "joint table" in kb.run({"ache": True}).how()
    assert "joint table" not in kb.run({"ache": True, "gum": True}).how()
