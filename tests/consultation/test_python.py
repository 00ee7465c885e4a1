"""The Python interface: cases, questions, facts and host functions."""

import decimal
import os
import subprocess
import sys
from datetime import date
from decimal import Decimal

import pytest

import educe

CLINIC = """
ask fever "Fever?". ask age: integer 0..120 "Age?". ask dose: number unit "mg" "Dose?". ask born: date "Born?".
ask lights: one of bright, dim, dark, (off "switched off") "Lights?". ask symptom: any of cough, rash "Which?".
"""


def values(session_or_result, name):
    result = session_or_result if isinstance(session_or_result, educe.Result) else session_or_result.result()
    return dict(result[name].values)


@pytest.mark.parametrize(
    ("name", "typed", "expected"),
    [
        ("fever", "Y", {True: 1}),
        ("fever", "probably not", {False: 0.6}),
        ("fever", "yes cf 0.6", {True: 0.6}),
        ("fever", "no 0.7", {False: 0.7}),
        ("fever", "unknown", {}),
        ("lights", "2", {"dim": 1}),
        ("lights", "br", {"bright": 1}),
        ("lights", "Switched Off", {"off": 1}),
        ("lights", "dim 0.6, off 0.3", {"dim": 0.6, "off": 0.3}),
        ("lights", "probably dim", {"dim": 0.6}),
        ("symptom", "1, rash 0.5", {"cough": 1, "rash": 0.5}),
        ("symptom", "none", {}),
        ("age", "40 0.8", {40: 0.8}),
        ("dose", "2.50 mg", {Decimal("2.5"): 1}),
        ("born", "2000-02-29", {date(2000, 2, 29): 1}),
    ],
)
def test_typed_answers(name, typed, expected):
    session = educe.parse(CLINIC).session()
    session.answer(name, typed)
    assert values(session, name) == expected


@pytest.mark.parametrize(
    "case",
    [
        {"age": True},
        {"age": 121},
        {"age": 1.5},
        {"lights": "d"},
        {"lights": ["dim", "off"]},
        {"lights": ("dim", 80)},
        {"fever": "perhaps"},
        {"dose": float("inf")},
        {"dose": 1j},
        {"fevr": True},
    ],
    ids=str,
)
def test_an_answer_that_does_not_fit_is_refused(case):
    kb = educe.parse(CLINIC)
    kb.run({"age": 1})
    with pytest.raises(educe.AnswerError):
        kb.run(case)


def test_none_and_nan_are_unknown():
    result = educe.parse(CLINIC + "if age < 18 or dose < 1 then low.").run(
        {"age": None, "dose": float("nan")}
    )
    assert (result["low"].status, result["low"].missing) == ("unknown", ["age", "dose"])


def test_the_hosts_decimal_context_changes_nothing():
    with decimal.localcontext(prec=3):
        result = educe.parse(CLINIC + "total = dose * 1.0001 + 1.").run({"dose": 1234.5})
        assert result["total"].value == Decimal("1235.62345")


def asked(text, answers):
    session, names = educe.parse(text).session(), []
    while question := session.next_question():
        names.append(question.name)
        answer = answers.get(question.name, "yes")
        session.answer(question.name, answer.pop(0) if isinstance(answer, list) else answer)
    return names, session


ABCD = 'ask a "?". ask b "?". ask c "?". ask d "?". '


@pytest.mark.parametrize(
    ("rules", "answers", "order"),
    [
        ("g cf 0.5 if b and a. rule r priority 1: g if c.", {"c": "no"}, "cba"),
        ("g if a. rule r priority 1: g if c.", {}, "c"),
        ("g cf 0.5 if a. g cf 0.5 if b and c and not a.", {}, "a"),
        ("g if a or b.", {}, "a"),
        ("g if a or b.", {"a": "probably"}, "ab"),
        ("g if at least 2 of (a, b, c).", {}, "ab"),
        ("g if a. not g if a and b.", {}, "ab"),
        ("g if b is not unknown and a.", {}, "ba"),
        ("a if b. g if a.", {}, "b"),
        ("a if b. g if a.", {"b": "no"}, "ba"),
        ("g if a. h if b. goal h, g.", {}, "ba"),
        ("g = (if a then 1 else (if b then 2 else 3)).", {}, "a"),
        ("g if d. rule r priority 1: when b do add x. when a do add y.", {}, "bad"),
    ],
)
def test_the_order_of_questions(rules, answers, order):
    assert asked(ABCD + rules, answers)[0] == list(order)


def test_each_instance_is_asked_about_in_the_order_given():
    text = 'ask pump: any text "?". ask hot(?p) "Is {?p} hot?". if pump is ?p and hot(?p) then check(?p).'
    names, session = asked(text, {"pump": "west, east", "hot(east)": "no"})
    assert names == ["pump", "hot(west)", "hot(east)"]
    assert {name: goal.value for name, goal in session.result().items()} == {
        "check(west)": True,
        "check(east)": False,
    }


def test_the_agenda_suggests_asks_forgets_and_goes_on():
    text = """ask worked "Did it work?". step = 1.
        rule suggest priority 2: when step is ?n do print "try {?n}".
        when step is ?n and not worked do forget worked; set step = ?n + 1.
        when worked do print "done"; stop."""
    names, session = asked(text, {"worked": ["no", "no", "yes"]})
    assert (len(names), session.output) == (3, ["try 1", "try 2", "try 3", "done"])


def test_a_result_is_not_changed_by_later_answers():
    session = educe.parse(ABCD + "relation r(x). g if a and r(1).").session()
    session.answer("a", True)
    before = session.result()
    session.add("r", 1)
    assert (before["g"].value, session.result()["g"].value) == (False, True)


def test_facts_from_python():
    session = educe.parse("relation item(id, tier, ok). vip(?i) if item(?i, gold, yes).").session()
    assert [session.add("item", 1, " Gold ", True), session.add("item", id=1.0, tier="gold", ok=True)] == [
        True,
        False,
    ]
    assert session.add_all("item", [(2, "GOLD", 1), (3, "Tin Foil", [1, None]), {"id": 4}]) == 3
    assert session.facts("item") == [
        (1, "gold", True),
        (2, "gold", 1),
        (3, "Tin Foil", None),
        (4, None, None),
    ]
    assert session.facts("vip") == [(1,)]
    with pytest.raises(educe.AnswerError, match="takes 3 values"):
        session.add_all("item", [(5, "gold", True), (6,)])
    assert len(session.facts("item")) == 4


def test_an_empty_cell_in_mid_session_fires_nothing_again():
    session = educe.parse(
        'relation job(id, by). when job(?j, ?b) and not job(?b, _) do print "{?j}".'
    ).session()
    session.add("job", 1, 7)
    session.run()
    session.add("job", 2, 8)
    session.add("job", 3, None)
    session.run()
    assert session.output == ["1", "2"]


@pytest.mark.parametrize(
    "rule",
    [
        "rule r: when item(?x) do call risky(?x); add done(?x).",
        "rule r: when item(?x) and not risky(?x) do add done(?x).",
        "rule r: done(?x) if item(?x) and not risky(?x).",
        "rule r: done if item(_) and not risky(1).",
    ],
)
def test_a_host_error_reaches_the_caller(rule):
    def risky(value):
        raise ValueError("no network")

    session = educe.parse(
        f"function risky(x). relation item(x).\n{rule}", functions={"risky": risky}
    ).session()
    session.add("item", 1)
    with pytest.raises(educe.HostError, match="rule r.*no network") as raised:
        session.run()
    assert (raised.value.line, type(raised.value.__cause__)) == (2, ValueError)
    assert session.facts("item") == [(1,)]


def test_a_function_that_is_not_supplied_is_named():
    with pytest.raises(educe.HostError, match="`launch` was not supplied"):
        educe.parse("function launch(). go. when go do call launch().").run()


def test_text_never_becomes_code():
    text = '"); import os; os._exit(1) #\\ {x'
    session = educe.parse(f"""'a"); b(' if x({educe.types.values.quote(text)}). relation x(t).""").session()
    session.add("x", text)
    assert [goal.value for goal in session.result().values()] == [True]


def test_the_run_is_the_same_under_any_hash_seed(tmp_path):
    path = tmp_path / "order.kb"
    links = " ".join(f"link({a}, {b})." for a, b in zip("abcdefa", "bcdefge", strict=True))
    path.write_text(
        f"""{links} far(?x, ?y) if link(?x, ?y). far(?x, ?z) if far(?x, ?y) and link(?y, ?z).
        when far(?x, ?y) and not link(?x, ?y) do print "{{?x}}{{?y}}"."""
    )
    runs = {
        subprocess.check_output(
            [sys.executable, "-m", "educe", "run", path], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "123"
    }
    assert len(runs) == 1
    assert runs.pop().startswith(b"ac\nad\n")


def test_a_fact_replaces_an_earlier_answer():
    session = educe.parse("attribute age(?p): number.").session()
    session.add("age", "ann", 1)
    session.answer("age(ann)", 2)
    session.add("age", "ann", 3)
    assert session.query("age(ann)").value == 3


def test_answers_in_the_place_of_goals_are_refused():
    with pytest.raises(educe.AnswerError, match="answers, where goals belong"):
        educe.parse('ask cough "?". ill if cough.').session({"cough": True})


def test_a_question_has_what_a_form_needs():
    kb = educe.parse('ask w: number 0.5..9 unit "kg" "?". ask s: any of x, y "?". ill if w > 3 and s is x.')
    session = kb.session()
    question = session.next_question()
    assert [question.to_dict()[name] for name in ("minimum", "maximum", "unit")] == [0.5, 9, "kg"]
    session.answer(question, 4)
    assert session.next_question().expects == "any of x, y"


def test_a_whole_number_at_a_yes_no_question_is_no_certainty():
    session = educe.parse('ask a "?".').session()
    with pytest.raises(educe.AnswerError, match="takes yes or no"):
        session.answer("a", "3")


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_facts_come_from_a_dictionary_or_a_frame(library):
    session = educe.parse("relation sale(id, amount).").session()
    session.add("sale", {"amount": 5, "id": 1})
    session.add_all("sale", pytest.importorskip(library).DataFrame({"amount": [6, 7], "id": [2, 3]}))
    assert session.facts("sale") == [(1, 5), (2, 6), (3, 7)]
