"""A recorded test passes, and notices a change of the rules."""

import pytest

import educe


def recorded(rules, case):
    session = educe.parse(rules).session()
    session.give(case)
    return session.as_test("kept")


def passes(rules, test):
    (result,) = educe.parse(f"{rules}\n{test}").test()
    return result.passed


@pytest.mark.parametrize("total", ["100", "-100", "1", "0.000001", "123456789.01", "1e25", "1e-25", "300"])
@pytest.mark.parametrize(
    "rule",
    [
        "share = total / 3.",
        "share = total / 7919 / 7907.",
        "attribute share: any number. share is ?s if ?n in [3, 7919 * 7907] and ?s = total / ?n.",
        "share(?s) if ?s = total / 3.",
        "share = [total / 3].",
    ],
)
def test_a_quotient(rule, total):
    ask = 'ask total: number "?".'
    test = recorded(f"{ask} {rule}", f"total = {total}")
    assert passes(f"{ask} {rule}", test)
    assert not passes(f"{ask} {rule.replace('total', 'total * 1.001')}", test)


def test_a_large_amount_is_kept_to_the_cent():
    rules = 'ask net: number "?". gross = net * 1.19.'
    test = recorded(rules, "net = 123456789.01")
    assert not passes(rules.replace("1.19", "1.19 + 0.05"), test)


def test_a_time():
    rules = 'ask start: time "?". due = add_days(start, 1).'
    test = recorded(rules, "start = 2027-03-01T00:00")
    assert passes(rules, test) and not passes(rules.replace("1)", "1.5)"), test)


def test_an_answer_that_repeats_a_value():
    rules = 'ask paid: any number "?". total = sum(?p for paid is ?p).'
    test = recorded(rules, {"paid": [100, 100, 250]})
    assert "total = 450" in test and passes(rules, test)


def test_equal_rows_are_refused_with_the_reason():
    rules = "relation line(amount). total = sum(?a for line(?a))."
    with pytest.raises(educe.Error, match=r"line\(3\) is stated 2 times, and a test states a fact once"):
        recorded(rules, {"line": [[3], [3], [4]]})


def test_text_keeps_its_spelling():
    rules = 'ask code: text "?". ask tier: one of pro, free "?". label = lower(code). size = length(code). goal code.'
    test = recorded(rules, {"code": "PRO"})
    assert '"PRO"' in test and passes(rules, test)


DEFAULTED = 'ask age: integer "?". default age = 30. senior if age >= 65.'


@pytest.mark.parametrize("case", ["", "age is unknown", "age = 70"])
def test_an_input_with_a_default(case):
    assert passes(DEFAULTED, recorded(DEFAULTED, case))


@pytest.mark.parametrize(
    ("given", "unfired"), [("age = 70", [1]), ("age is unknown", [2]), ("age = 30", [1, 2])]
)
def test_the_default_of_an_input_is_covered_only_where_it_is_assumed(cli, tmp_path, given, unfired):
    path = tmp_path / "age.kb"
    path.write_text(
        f'{DEFAULTED.replace(" senior", chr(10) + "senior")}\ntest "t": given {given} expect age > 0.'
    )
    output = cli("test", str(path), "--coverage").stdout
    assert [line for line in (1, 2) if f"age.kb:{line}" in output] == unfired


def test_a_failure_tells_two_certainties_apart():
    kb = educe.parse('ask a "?". if a then f cf 0.7996. test "t": given a expect f cf 0.8004.')
    assert kb.test()[0].failures[0].message == "expected f cf 0.8004, but it holds with cf 0.7996"


def test_an_error_in_a_test_names_its_rule():
    kb = educe.parse('n = 0. rule halve: when n = 0 do set n = 1 / n. test "t": expect n = 1.')
    assert kb.test()[0].failures[0].message.startswith("in rule halve (<text>:1): `set` has no value")
