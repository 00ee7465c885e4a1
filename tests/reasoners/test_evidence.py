"""Dempster's rule, against a combination of every choice of sets at once."""

import itertools
import math
import random

import pytest

import educe

FLU = """
ask fever "?". ask sneezing "?". ask season "?".
attribute disease: one of flu, cold, allergy.
rule hot: if fever then disease in [flu, cold] mass 0.6.
rule nose: if sneezing then disease in [cold, allergy] mass 0.7.
rule hay: if season then disease is allergy mass 0.5 because "the season is {season}".
"""


def value(kb, expression, case):
    session = kb.session()
    session.give(case, assume=True)
    return float(session.query(expression).value)


@pytest.mark.parametrize("seed", range(25))
def test_agrees_with_combining_all_at_once(seed):
    rng = random.Random(seed)
    frame = [f"h{i}" for i in range(rng.randint(2, 6))]
    lines, functions, case = [f"attribute x: one of {', '.join(frame)}."], [], {}
    for i in range(rng.randint(1, 5)):
        sets = [
            (rng.sample(frame, rng.randint(1, len(frame))), mass) for mass in rng.sample([0.1, 0.3, 0.55], 2)
        ]
        lines += [
            f'ask c{i} "?". if c{i} then '
            + "; ".join(f"x in [{', '.join(s)}] mass {m}" for s, m in sets)
            + "."
        ]
        cf = rng.choice([1, 1, 0.5, -1])
        case[f"c{i}"], strength = (True, cf), max(cf, 0)
        scaled = [(set(members), mass * strength) for members, mass in sets]
        functions.append([*scaled, (set(frame), 1 - sum(mass for _, mass in scaled))])
    products = [
        (set.intersection(*(members for members, _ in choice)), math.prod(mass for _, mass in choice))
        for choice in itertools.product(*functions)
    ]
    agreed = sum(mass for members, mass in products if members)

    def measures(event):
        within = sum(mass for members, mass in products if members and members <= event)
        return pytest.approx(
            [within / agreed, sum(mass for members, mass in products if members & event) / agreed]
        )

    kb, event = educe.parse("\n".join(lines)), rng.sample(frame, 2)
    assert [
        value(kb, f"{f}(x in [{', '.join(event)}])", case) for f in ("belief", "plausibility")
    ] == measures({*event})
    goal = kb.run(case).to_dict()["goals"]["x"]
    assert goal["conflict"] == pytest.approx(1 - agreed)
    for name in frame:
        assert [goal["belief"][name], goal["plausibility"][name]] == measures({name})


def test_how_shows_the_combination_table():
    how = str(educe.parse(FLU).run("fever; sneezing; season").how())
    assert "{flu, cold} ∩ {cold, allergy} = {cold}: 0.6 × 0.7 = 0.42" in how
    assert "{cold} ∩ {allergy} = conflict: 0.42 × 0.5 = 0.21" in how
    assert "the season is yes" in how
    assert "after dividing by 1 - 0.3" in how


def test_a_rule_reads_a_belief_and_its_questions_are_asked():
    kb = educe.parse(FLU + "if belief(disease is not allergy) >= 0.6 then rest.")
    session = kb.session()
    assert "rule hot (<text>:4) would give the mass {flu, cold} 0.6" in session.next_question().why()
    session.answer("fever", True)
    assert session.result()["rest"].value is True
    assert session.result()["rest"].missing == ["sneezing", "season"]
    session.answer("season", True)
    assert session.result()["rest"].value is False


def test_an_answer_outranks_the_rules():
    kb = educe.parse(FLU)
    assert value(kb, "belief(disease in [flu, allergy])", "sneezing; disease is flu cf 0.8") == 0.8
    assert value(kb, "plausibility(disease is cold)", "fever; disease is flu") == 0


def test_fifty_hypotheses():
    names = [f"h{i}" for i in range(50)]
    rules = " ".join(f"x is {name} mass 0.5." for name in names)
    goal = educe.parse(f"attribute x: one of {', '.join(names)}. {rules}").run().to_dict()["goals"]["x"]
    assert goal["belief"]["h7"] == pytest.approx(1 / 51)  # each value, and ignorance, has the mass 2^-50
    assert goal["plausibility"]["h7"] == pytest.approx(2 / 51)
    with pytest.raises(educe.Error, match="over 100,000 focal sets"):
        educe.parse(f"attribute x: one of {', '.join(names)}. {rules.replace(' is ', ' is not ')}").run()


def test_total_conflict_names_the_rules():
    kb = educe.parse("""
        attribute x: one of a, b, c, d. ask go "?".
        rule one: x is a mass 0.7; x is b mass 0.2; x is c mass 0.1.
        rule bystander: x is a mass 0.5.
        rule two: if go then x is d mass 1.
    """)
    with pytest.raises(educe.Error, match="total conflict: rule one .*; rule two") as refusal:
        kb.run("go")
    assert "bystander" not in refusal.value.message
    assert value(kb, "belief(x is d)", "go cf 0.9") == 0


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("if fever then disease is flu mass 0.6; disease is cold mass 0.5.", "sum to 1.1"),
        ("if fever then disease is flu mass -0.1.", "from 0 to 1"),
        ("if fever then disease is flue mass 0.1.", "did you mean `flu`"),
        ("if fever then disease not in [flu, cold, allergy] mass 0.1.", "empty"),
        ("if fever then illness is flu mass 0.1.", "one of"),
        ("if fever then season mass 0.1.", "one of"),
        ("if fever then disease is flu.", "nothing else can conclude it"),
        ("default disease is flu mass 0.1.", "priority"),
        ("if belief(fever) > 0.5 then x.", "one of"),
        ("if belief(disease is flu) > 0.5 then disease is cold mass 0.1.", "depend"),
    ],
)
def test_refused(text, words):
    with pytest.raises(educe.Error, match=words):
        educe.parse(FLU + text)
