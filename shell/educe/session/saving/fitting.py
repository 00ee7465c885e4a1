"""Finds what the names and values of a snapshot are in a knowledge base, which may have changed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from educe.errors import AnswerError, Error
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.messages import Message
from educe.messages import answers as m
from educe.session import journal as j
from educe.session.inputs.answers import Given, checked
from educe.session.inputs.members import is_stray, list_named
from educe.session.rulebase import Rulebase
from educe.session.saving import snapshot as shot
from educe.types.domains import Domain
from educe.types.values import NOTHING, UNKNOWN, YES, Row, Value
from educe.types.words import fold


class Fitter:
    def __init__(self, kb: Rulebase) -> None:
        self.kb = kb
        self.dropped: dict[Message, None] = {}
        """What did not fit, and why."""

    def goals(self, names: list[str] | None) -> list[p.Goal]:
        goals = []
        for name in names or ():
            try:
                goals.append(self.kb.goal(name))
            except Error as error:
                self.dropped[m.DROPPED_GOAL(name=name, cause=error.cause)] = None
        return goals or self.kb.program.goals

    def events(self, saved: Iterable[shot.Event]) -> Iterator[j.Event]:
        for event in saved:
            try:
                yield from self._events(event)
            except AnswerError as error:
                assert not isinstance(event, shot.Run | shot.Day | shot.Time)
                self.dropped[m.DROPPED(what=event.name, cause=error.cause)] = None

    def _events(self, event: shot.Event) -> list[j.Event]:
        match event:
            case shot.Run(kind="run"):
                return [j.Ran(event.most)]
            case shot.Run(kind=kind):
                return [j.Advanced() if kind == "ask" else j.Grouped(kind == "begin")]
            case shot.Time():
                return [j.NewTime(event.before, event.after)]
            case shot.Day():
                return [j.NewDay(event.before, event.after)]
            case shot.Answer(kind="percept"):
                return [j.Perceived(self._given(event))]
            case shot.Answer():
                return [j.Answered(self._given(event), event.occasion)]
            case shot.Removal():
                attribute = self._stated(event)
                columns = [attribute.columns[position] for position in event.positions]
                return [j.Removed(attribute, event.positions, row) for row in self.rows(columns, event.rows)]
        attribute = self._stated(event)
        rows = self._admitted(attribute, self.rows(attribute.columns, event.rows))
        return [j.Added(attribute, rows, UNKNOWN in chain.from_iterable(rows), event.once)] if rows else []

    # Answers

    def _given(self, answer: shot.Answer) -> Given:
        attribute = self.kb.attribute(answer.name)
        _check_kind(attribute, answer)
        if is_stray(self.kb.program, attribute, answer.arguments):
            raise AnswerError(m.OTHER_KIND())
        members = list_named(self.kb.program, attribute)
        if members and not all(members.holds(v) or v is UNKNOWN or v is NOTHING for v, _ in answer.values):
            raise AnswerError(m.OTHER_KIND())

        def read(value: Value) -> Value:
            special = value is UNKNOWN or value is NOTHING
            return value if special else attribute.domain.read(value, attribute.name)

        parts = checked(attribute, [(read(value), cf) for value, cf in answer.values])
        return Given(attribute, tuple(map(Domain.spelt, attribute.columns, answer.arguments)), parts)

    # Facts

    def rows(self, columns: Sequence[Domain], rows: list[Row]) -> list[Row]:
        """Text may have become a word of the knowledge base, and so be spelt as that is."""
        for position, column in enumerate(columns):
            if any(column.spelt(value) != value for value in {row[position] for row in rows}):
                return [tuple(map(Domain.spelt, columns, row)) for row in rows]
        return rows

    def _stated(self, event: shot.Facts | shot.Removal) -> Attribute:
        attribute = self.kb.attribute(event.name)
        if attribute.provider or attribute.score:
            raise AnswerError(m.NOW_WORKED_OUT())
        fields = range(attribute.arity + attribute.valued)
        positions = event.positions if type(event) is shot.Removal else fields
        if not set(map(len, event.rows)) <= {len(positions)} or not set(positions) <= set(fields):
            raise AnswerError(m.OTHER_FIELDS())
        return attribute

    def _admitted(self, attribute: Attribute, rows: list[Row]) -> list[Row]:
        domains = dict(enumerate(attribute.field_domains))
        if attribute.valued:
            domains[attribute.arity] = attribute.domain
        for position, domain in domains.items():
            misfits = {
                v for v in {row[position] for row in rows} if v is not UNKNOWN and not domain.admits(v)
            }
            for row in rows if misfits else ():
                if row[position] in misfits:
                    fact = attribute.proposition(row[: attribute.arity], attribute.value_in(row))
                    self.dropped[m.DROPPED(what=fact, cause=m.NO_LONGER_FITS())] = None
            rows = [row for row in rows if row[position] not in misfits]
        return rows


def _check_kind(attribute: Attribute, answer: shot.Answer) -> None:
    """Whether the name still means what it did when the answer was given."""
    values = [value for value, _ in answer.values if value not in (UNKNOWN, NOTHING)]
    was_valued = values != [YES] or YES in attribute.domain.choices.values()
    if (
        attribute.arity != len(answer.arguments)
        or not answer.values
        or values
        and was_valued != attribute.valued
    ):
        raise AnswerError(m.OTHER_KIND())
    if answer.question and not attribute.asked:
        raise AnswerError(m.NO_LONGER_ASKED())
    unit = attribute.domain.unit
    if values and answer.unit and unit and fold(answer.unit) != fold(unit):
        raise AnswerError(m.OTHER_UNIT(old=answer.unit, new=unit))
