"""Forward chaining, backward chaining and a naive reference agree on random programs."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import educe
from tests.engine.certainty_programs import random_answers, random_program, spell, write
from tests.reference import certainty as reference

randoms = st.randoms(use_true_random=True)


def expected_of(program, answers):
    known, statuses = reference.run(program.attributes, program.rules, answers, program.strategy)
    return known, {a.name: statuses[a.name] for a in program.concluded if a.name in statuses}


def believed(strengths):
    if "yes" in strengths:
        return {strengths["yes"] > 0: abs(strengths["yes"])} if strengths["yes"] else {}
    return {value: cf for value, cf in strengths.items() if cf > 0}


def outcome_of(outcome):
    return outcome.status, {value: pytest.approx(cf) for value, cf in outcome.values}


@settings(max_examples=150)
@given(randoms, st.sampled_from(["", "", "(?x)"]))
def test_both_directions_agree_with_the_reference(rng, argument):
    program = random_program(rng)
    kb = educe.parse(write(program, argument))
    thing = argument and "(it)"
    for _ in range(4):
        answers = random_answers(rng, program.attributes)
        known, statuses = expected_of(program, answers)
        case = {name + thing: answer for name, answer in answers.items()}
        for chain in ("forward", "backward"):
            goals = [name + thing for name in statuses]
            result = kb.run(case, chain=chain, goals=goals)
            for name, status in statuses.items():
                assert outcome_of(result[name + thing]) == (status, believed(known[name])), name
        assert result.how().supports
        assert list(result.to_dict()["goals"]) == goals


@settings(max_examples=20)
@given(randoms)
def test_many_certain_cases_agree_with_the_reference(rng):
    """A file that runs often gets other code for such cases."""
    program = random_program(rng, strict=rng.random() < 0.7)
    program = program._replace(rules=[r._replace(cf=1) if rng.random() < 0.8 else r for r in program.rules])
    kb = educe.parse(write(program))
    for _ in range(90):
        answers = random_answers(rng, program.inputs, certain=True, share=0.97)
        known, statuses = expected_of(program, answers)
        result = kb.run(answers)
        for name, status in statuses.items():
            assert outcome_of(result[name]) == (status, believed(known[name]))
    assert "a7" in result.how("a7")


@settings(max_examples=100)
@given(randoms)
def test_a_strict_conclusion_survives_later_answers(rng):
    program = random_program(rng, strict=True)
    kb = educe.parse(write(program))
    answers = random_answers(rng, program.attributes, certain=True, share=1)
    final = kb.run(answers)
    early = kb.run({name: answer for name, answer in answers.items() if rng.random() < 0.6})
    for attribute in program.concluded:
        if early[attribute.name].status in ("concluded", "none"):
            assert outcome_of(early[attribute.name]) == outcome_of(final[attribute.name])


@settings(max_examples=100)
@given(randoms, st.sampled_from(["", "(?x)"]), st.booleans())
def test_a_consultation_asks_all_that_matters_and_nothing_twice(rng, argument, strict):
    program = random_program(rng, strict)
    program = program.with_plain_inputs()
    kb = educe.parse(write(program, argument))
    thing = argument and "(it)"
    answers = {
        name + thing: answer for name, answer in random_answers(rng, program.attributes, True, 1).items()
    }
    goal = rng.choice(program.concluded).name + thing
    session, asked = kb.session(goals=[goal]), []
    while question := session.next_question():
        assert question.name not in asked
        assert "goal" in str(question.why())
        asked.append(question.name)
        session.answer(question.name, answers[question.name])
    found, expected = session.result()[goal], kb.run(answers)[goal]
    assert found.missing == []
    assert outcome_of(found) == outcome_of(kb.run({name: answers[name] for name in asked})[goal])
    assert outcome_of(found) == outcome_of(expected)


def consult(kb, goal, answers, volunteered=()):
    """The questions that were asked, and the outcome. One answer is volunteered before each question."""
    session, asked, waiting = kb.session(goals=[goal]), [], list(volunteered)
    while True:
        if waiting and (name := waiting.pop()) not in asked:
            session.answer(name, answers[name])
        if not (question := session.next_question()):
            return asked, outcome_of(session.result()[goal])
        asked.append(question.name)
        session.answer(question.name, answers.get(question.name))


@settings(max_examples=150)
@given(randoms, st.booleans())
def test_a_consultation_in_any_order_ends_as_a_run_with_all_answers(rng, certain):
    program = random_program(rng).with_plain_inputs()
    kb = educe.parse(write(program))
    for goal in program.concluded:
        answers = random_answers(rng, program.inputs, certain, share=rng.choice([1, 0.8]))
        known, statuses = expected_of(program, answers)
        volunteered = rng.sample(list(answers), rng.randint(0, len(answers) // 2))
        _, outcome = consult(kb, goal.name, answers, volunteered)
        assert outcome == (statuses[goal.name], believed(known[goal.name])), (goal.name, answers, volunteered)


UNRELATED = [
    'ask tier: one of basic, pro, Proof "?".',
    'ask shade: any of RED, Green "?".',
    "attribute mark: one of PRO, 'Blue'. mark is PRO.",
    'relation sale(item: text, at: time, amount: number). sale("Pro", 2026-06-30T09:00, 2.50).',
    'ask k: number "?". fuzzy k 0..1: low = rising(0, 1). hedge fairly = ?m ^ 0.8. other if k is fairly low.',
    "seen(pro). when seen(?x) do add noted(?x).",
]


@settings(max_examples=60)
@given(randoms)
def test_an_unrelated_declaration_changes_no_result(rng):
    program = random_program(rng)
    text, added = write(program), rng.sample(UNRELATED, 3)
    kb, larger = educe.parse(text), educe.parse("\n".join([*added[:2], text, added[2]]))
    goals = [a.name for a in program.concluded]
    for _ in range(4):
        answers = random_answers(rng, program.inputs)
        before, after = (each.run(answers, goals=goals) for each in (kb, larger))
        for name in goals + [a.name for a in program.inputs]:
            assert (after[name].status, after[name].values) == (before[name].status, before[name].values), (
                name
            )


@settings(max_examples=30)
@given(randoms, st.sampled_from(["", "(?x)"]))
def test_a_used_knowledge_base_behaves_as_a_fresh_one(rng, argument):
    program = random_program(rng).with_plain_inputs()
    text, thing = write(program, argument), argument and "(it)"
    goals = [a.name + thing for a in program.concluded]

    def case(certain=False):
        return {name + thing: answer for name, answer in random_answers(rng, program.inputs, certain).items()}

    def behaviour(kb, answers):
        result = kb.run(answers, goals=goals)
        return result.to_dict(), str(result.how()), [consult(kb, goal, answers) for goal in goals]

    used = educe.parse(text)
    for number in range(70):  # enough for the code that a file gets once it runs often
        used.run(case(certain=number > 5), chain=rng.choice(["forward", "backward"]), goals=goals)
    for attribute in program.concluded:
        consult(used, attribute.name + thing, case())
        session, claim = used.session(), spell(("is", attribute.name, attribute.values[0]), thing)
        session.query(f"count(1 for {claim}) > 0 or not {claim}")
        str(session.why_not(claim))
    answers = case()
    assert behaviour(used, answers) == behaviour(educe.parse(text), answers)


@settings(max_examples=60)
@given(randoms)
def test_instances_follow_answers_as_they_come_and_go(rng):
    """The things are an answer too, so until it comes every instance is undecided."""
    program = random_program(rng)
    program = program.with_plain_inputs()
    text = write(program, "(?x)").replace(" if ", " if thing is ?x and ")
    session = educe.parse(f'ask thing: any text "?".\n{text}').session()
    answers = {"one": {}, "two": {}}
    for number in range(10):
        thing, attribute = rng.choice(list(answers)), rng.choice(program.inputs)
        if answers[thing].pop(attribute.name, None) and rng.random() < 0.5:
            session.retract(f"{attribute.name}({thing})")
        else:
            answers[thing] |= random_answers(rng, [attribute], share=1)
            session.answer(f"{attribute.name}({thing})", answers[thing][attribute.name])
        if number == 2:
            session.answer("thing", "one, two")
        session.run()
        for thing in answers if number >= 2 else ():
            known, _ = expected_of(program, answers[thing])
            for a in program.concluded:
                value = rng.choice(a.values)
                test = spell(("is", a.name, value), f"({thing})")
                holds, fails = session.query(test), session.query(f"not {test}")
                found = holds[0].cf if holds else -fails[0].cf if fails else 0
                assert found == pytest.approx(known[a.name][value]), test
