"""What one session does never changes a later session on the same knowledge base."""

import random

from hypothesis import given, settings
from hypothesis import strategies as st

import educe
from tests.engine import programs


def exercise(kb, seed):
    """All that a session shows as facts come and go, rules fire and queries are put."""
    rng, session, seen = random.Random(seed), kb.session(), []
    names = programs.STATED | programs.DERIVED[0]
    for _ in range(6):
        for _ in range(3):
            (session.add if rng.random() < 0.8 else session.remove)(*programs.fact(rng))
        seen += [firing and firing.rule for firing in (session.step() for _ in range(3))]
        query = " and ".join(map(programs.spell, programs.body(rng, names, names)[0]))
        seen.append(sorted(map(str, session.query(query))))
        seen.append(str(session.why_not(programs.spell(programs.fact(rng, programs.DERIVED[0])))))
    return seen, {name: sorted(session.facts(name)) for name in names}


@settings(max_examples=30)
@given(st.randoms(use_true_random=True))
def test_a_used_knowledge_base_of_clauses_and_action_rules_behaves_as_a_fresh_one(rng):
    clauses = programs.write_clauses(programs.strata(rng, layers=1), rng)
    verb = rng.choice(["add", "remove"])  # one of them alone, so that every run ends
    actions = programs.write_productions(
        rule._replace(actions=[action for action in rule.actions if action[0] == verb])
        for rule in programs.productions(rng, programs.DERIVED[0])
    )
    text = programs.HEADING + clauses + actions
    used = educe.parse(text)
    for seed in range(3):
        exercise(used, seed)
    assert exercise(used, 3) == exercise(educe.parse(text), 3)
