"""Remedies: changes of answers that have been run and work, as people and programs are told them."""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple

from educe.counterfactuals.candidates import candidates_of
from educe.counterfactuals.margins import margin
from educe.counterfactuals.trials import Intervention, Trials, in_order
from educe.engine.probe import Probe
from educe.engine.strata import Deadline
from educe.explain.members import MemberNames
from educe.ir.attributes import Kind
from educe.messages import AND, COMMAS, Message, Words
from educe.messages import counterfactuals as m
from educe.session.inputs.answers import Given, written
from educe.types.values import NOTHING, YES, Value, spell, to_json, to_python

_MOST_ALTERNATIVES = 12


class Remedy(NamedTuple):
    words: Message
    """For people: `income above 1000 (say 1001) and not student`."""
    answers: dict[str, Any]
    """As `what_if` and `give` take them."""
    given: str
    """The same, as `--given` takes them."""

    @property
    def text(self) -> str:
        return str(self.words)

    def __str__(self) -> str:
        return self.text

    def to_dict(self) -> dict[str, Any]:
        answers = {name: to_json(tuple(v) if type(v) is list else v) for name, v in self.answers.items()}
        return {"text": self.text, "answers": answers, "given": self.given}


class RemedyWriter:
    """Puts changes into words. It tries values near each new answer too, to say which others would do as well."""

    def __init__(self, trials: Trials, seconds: float) -> None:
        self.trials = trials
        self.asked = trials.session.asked
        self.candidates = candidates_of(trials.session.rulebase.forward)
        self.names = MemberNames(Probe(trials.session.memory))
        self.deadline = Deadline(seconds)

    def remedy(self, changes: Intervention) -> Remedy:
        answers = in_order(changes)
        return Remedy(
            AND(self.names.in_words(self._in_words(given, changes)) for given in answers),
            {given.name: _in_python(given) for given in answers},
            "; ".join(part for given in answers for part in written(given)),
        )

    def _in_words(self, given: Given, changes: Intervention) -> Words:
        attribute, key, parts = given
        value = parts[0][0]
        if value is NOTHING or not attribute.valued:
            return self._noting_certainty(written(given)[0], given)
        if attribute.kind is Kind.MULTI:
            return f"{given.name} is {', '.join(spell(each) for each, _ in parts)}"
        present = self.asked.get(given.instance, given).parts[0][0]
        values, partition = (
            self.candidates.values(attribute, present, value),
            self.candidates.partition(attribute),
        )
        works = partial(self._works_with, changes, given)
        if partition.orders(value) and not attribute.domain.choices:
            text = margin(given.name, value, values, partition, works)
            return attribute.proposition(key, value) if self.deadline.passed else text
        others = [spell(other) for other in values[:_MOST_ALTERNATIVES] if other != value and works(other)]
        answer = self._noting_certainty(attribute.proposition(key, value), given)
        return m.OR_VALUES(answer=answer, values=COMMAS(others)) if others else answer

    def _noting_certainty(self, answer: str, given: Given) -> Words:
        """Says "for certain" if that is all that tells the change from the present answer."""
        if given.instance not in self.asked:
            return answer
        (value, cf), (old_value, old_cf) = given.parts[0], self.asked[given.instance].parts[0]
        return m.FOR_CERTAIN(answer=answer) if value == old_value and cf * old_cf > 0 else answer

    def _works_with(self, changes: Intervention, given: Given, value: Value) -> bool:
        return not self.deadline.passed and self.trials.works(changes | {given.instance: ((value, 1),)})


def _in_python(given: Given) -> Any:
    if not given.attribute.valued:
        return given.parts == ((YES, 1),)
    values = [to_python(value) for value, _ in given.parts if value is not NOTHING]
    return values[0] if values and given.attribute.kind is Kind.SINGLE else values
