"""The outcomes that a saved session keeps, so that resuming under other rules can say which have changed."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from educe.errors import Error
from educe.explain.values import belief_words, measures, shares
from educe.messages import Message
from educe.messages import answers as m
from educe.session.consultation import Consultation
from educe.session.result import Outcome, Result
from educe.session.saving import snapshot as shot
from educe.types.values import spell

_MOST_OF_A_GOAL = 200


def outcomes_of(consultation: Consultation, wanted: set[str] | None = None) -> dict[str, shot.Outcome]:
    """Without names that are `wanted`, a goal with arguments counts only if it is cheap: it may be a huge table."""
    memory, found = consultation.memory, {}
    for goal in consultation.goals:
        attribute = goal.attribute
        built = memory.plan.stratum_of.get(attribute.slot) in memory.pending
        if (
            attribute.name in wanted
            if wanted is not None
            else not attribute.arity or built or memory.plan.program.lists
        ):
            with suppress(Error):  # it is reported where the goal is read, and must not stop a save
                for outcome in islice(
                    Result(consultation.rulebase, memory, [goal]).values(), _MOST_OF_A_GOAL
                ):
                    found[outcome.name] = _kept(outcome)
    return found


def _kept(outcome: Outcome) -> shot.Outcome:
    belief = outcome.belief
    values = [f"{spell(value)} cf {round(cf, 9):g}" for value, cf in belief.believed]
    tables = [str(shares(table)) for table in measures(belief).values()]
    text = "; ".join(tables) if tables and not values else str(belief_words(outcome.attribute, belief))
    return shot.Outcome(
        goal=outcome.attribute.name, exact="; ".join([belief.status, *values, *tables]), text=text
    )


def changes(taken: shot.Snapshot, consultation: Consultation) -> Sequence[Message]:
    """The saved outcomes that differ now, if other rules gave them."""
    if not taken.fingerprint or taken.fingerprint == consultation.rulebase.fingerprint():
        return ()
    before = taken.outcomes
    after = outcomes_of(consultation, {outcome.goal for outcome in before.values()})
    found = []
    for name in before | after:
        old, new = before.get(name), after.get(name)
        if not (old and new and old.exact == new.exact):
            texts = [each.text if each else m.NO_OUTCOME() for each in (old, new)]
            if old and new and old.text == new.text:
                texts = [old.exact, new.exact]
            found.append(m.OUTCOME_CHANGED(name=name, before=texts[0], after=texts[1]))
    return found
