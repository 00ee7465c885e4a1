"""An optional object that is null or empty leaves its fields out."""

import pytest

import educe

KB = educe.parse("""ask loan_rate: number "?". ask each child "?": school_fee: number "?".
cost = loan_rate * 2. fees = sum(school_fee(?c) for child is ?c).""")


@pytest.mark.parametrize("nothing", [None, {}])
def test_its_fields_are_unknown(nothing):
    result = KB.run({"loan": nothing, "child": [{"school": nothing}]})
    assert result["cost"].missing == ["loan_rate"]
    assert result["fees"].missing == ["school_fee(child(1))"]
    assert KB.run({"loan_rate": 4, "loan": nothing})["cost"].value == 8


@pytest.mark.parametrize("case", [{"lone": None}, {"loa": {}}, {"loan": 0}, {"loan": []}])
def test_a_slip_is_still_refused(case):
    with pytest.raises(educe.AnswerError, match="nothing called"):
        KB.run(case)


@pytest.mark.parametrize(
    "case",
    [
        {"loan_rate": 4, "Loan Rate": 5},
        {"loan_rate": 4, "loan": {"rate": 5}},
        {"LOAN_RATE": 4, "loan_rate": 5},
    ],
)
def test_an_input_with_two_values_under_two_spellings_is_refused(case):
    kb = educe.parse("attribute loan_rate: number. twice = 2 * loan_rate.")
    assert kb.run({"Loan Rate": 4, "LOAN_RATE": 4, "loan": {"rate": 4}})["twice"].value == 8
    with pytest.raises(educe.AnswerError, match="gives loan_rate two values"):
        kb.run(case)
