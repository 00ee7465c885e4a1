"""Makes up cases for two versions of a knowledge base, around the values that their rules name."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from random import Random

from educe.authoring.diff.cases import Case
from educe.authoring.diff.versions import Name, Version, Versions
from educe.batch.inputs import is_input
from educe.check.partitions import Partition
from educe.counterfactuals.candidates import candidates_of
from educe.errors import AnswerError
from educe.explain.propositions import only_rules_conclude
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.members import Members, list_of
from educe.session.inputs.answers import NO_VALUE, Parts, group_findings
from educe.types import DATE, type_of
from educe.types.arithmetic import add, from_float, from_ratio, multiply, rounded
from educe.types.values import NOTHING, UNKNOWN, YES, List, Row, Value, fold

CENT = from_ratio(1, 100)
"""The step by which a number is moved, where its type has none."""
_MADE_UP = ("first", "second")
_CFS = (0.15, 0.25, 0.35, 0.5, 0.7, 0.9)
_MOST_MEMBERS = 4
_MOST_ASKED_AGAIN = 6


def _constants(program: p.Program) -> Iterator[Value]:
    """Every number and date that its rules and facts name."""
    rules = [*program.action_rules, *(rule for a in program.attributes for rule in a.rules if not a.selects)]
    values = [node.value for node in p.walk(*(rule.condition for rule in rules)) if type(node) is p.Const]
    values += [value for a in program.attributes for fact in a.facts[:1000] for value in fact.row]
    values += [end for a in program.attributes for end in (a.domain.low, a.domain.high)]
    for value in values:
        if type(value) is List:
            values += value
        elif type_of(value).ordered:
            yield value


class Inputs:
    """The inputs of both versions, and random answers to them."""

    def __init__(self, versions: Versions, today: date, random: Random) -> None:
        self.versions = versions
        self.today = today
        self.random = random
        self.attributes: dict[str, list[tuple[Version, Attribute]]] = defaultdict(list)
        self.lists: dict[str, Members] = {**versions.old.program.lists, **versions.new.program.lists}
        for version in versions:
            sought = {goal.attribute for goal in version.goals if not goal.attribute.estimate}
            for attribute in version.program.names.values():
                if is_input(attribute) and (attribute.asked or attribute not in sought):
                    self.attributes[fold(attribute.name)].append((version, attribute))
        self.owners: dict[str, list[Members]] = defaultdict(list)
        for members in self.lists.values():
            for name in (*members.fields, *members.lists):
                self.owners[name].append(members)
        self.keys: dict[int, dict[Row, None]] = defaultdict(dict)
        """By their number, the arguments that inputs are known to be asked for."""
        before, after = (Counter(_constants(version.program)) for version in versions)
        self.constants = list(before | after)
        self.edited = list((before - after) + (after - before))
        """The constants that one version names more often than the other."""
        conditions = (rule.condition for version in versions for rule in version.program.rules)
        actions = (x for version in versions for rule in version.program.action_rules for x in rule.actions)
        self._forgotten = {fold(x.attribute.name) for x in actions if x.attribute} & versions.questions
        self.dated = p.reads_today(conditions)

    def of_tests(self) -> Iterator[Case]:
        for test in (test for version in self.versions for test in version.program.tests):
            with suppress(AnswerError):
                given = [x for x in group_findings(test.given) if not only_rules_conclude(x.attribute)]
                self.note_keys(each.key for each in given if each.attribute.asked)
                yield Case(
                    {(fold(x.attribute.name), x.key): x.parts for x in given}, test.today or self.today
                )

    def at_edited_ends(self) -> Iterator[Case]:
        """For each input whose range was edited: at and beside each end."""
        for name, sides in self.attributes.items():
            ranges = dict.fromkeys((attribute.domain.low, attribute.domain.high) for _, attribute in sides)
            if len(ranges) == 1:
                continue
            partition = self.partition(*sides[-1])
            for end in dict.fromkeys(end for ends in ranges for end in ends):
                for steps in (0, -1, 1) if partition.orders(end) else ():
                    line, case = partition.line, self.fresh()
                    with suppress(ValueError):  # beyond the calendar
                        value = line.at(add(line.position(end), multiply(steps, partition.step or CENT)))
                        yield case.having(
                            {(name, key): ((value, 1),) for key in self.keys_of(name, case.answers)}
                        )

    def note_keys(self, keys: Iterable[Row]) -> None:
        for key in keys:
            if key and not any(list_of(self.lists, value) for value in key):
                self.keys[len(key)][key] = None

    def keys_of(self, name: str, answers: dict[Name, Parts]) -> list[Row]:
        arity = self.attributes[name][0][1].arity
        if name in self.owners:
            listed = (value for (of, _), parts in answers.items() if of in self.lists for value, _ in parts)
            return [(value,) for value in listed if any(x.holds(value) for x in self.owners[name])]
        return list(self.keys[arity]) if arity else [()]

    def names(self, answers: dict[Name, Parts]) -> list[Name]:
        return [(name, key) for name in self.attributes for key in self.keys_of(name, answers)]

    def fresh(self) -> Case:
        """Some have few answers that are yes, since a long rule for "no" needs that, and some have gaps."""
        case, yes = Case({}, self.day()), self.random.choice((0.1, 0.3, 0.5, 0.7, 0.9))
        answered = self.random.choice((1, 1, 1, 0.85, 0.4))
        seen: set[Name] = set()
        while open_ := [name for name in self.names(case.answers) if name not in seen]:
            for name in open_:
                seen.add(name)
                if self.random.random() < answered or name[0] in self.lists:
                    case.answers[name] = self.answer(name, case.answers, yes)
        return self.in_turn(case) if self.versions.questions and self.random.random() < 0.5 else case

    def in_turn(self, case: Case) -> Case:
        """As an interview, with new replies to the questions that actions make it ask again."""
        yes = self.random.choice((0.1, 0.5, 0.9))
        again = {
            name: tuple(self.answer(name, case.answers, yes) for _ in range(_MOST_ASKED_AGAIN))
            for name in self.names(case.answers)
            if name[0] in self._forgotten
        }
        return case._replace(again=again)

    def day(self) -> date:
        days = (
            [value for value in self.edited * 5 + self.constants if DATE.holds(value)] if self.dated else []
        )
        with suppress(OverflowError):
            if days and self.random.random() < 0.5:
                day: date = self.random.choice(days) + timedelta(self.random.choice((-1, 0, 1)))
                return day
        return self.today

    def answer(self, name: Name, answers: dict[Name, Parts], yes: float = 0.5) -> Parts:
        random = self.random
        version, attribute = random.choice(self.attributes[name[0]])
        if members := self.lists.get(name[0]):
            count = random.choice((0, 1, 1, 1, 2, 2, 3, _MOST_MEMBERS))
            return tuple((members.member(name[1], number + 1), 1) for number in range(count)) or NO_VALUE
        cf = random.choice(_CFS) if random.random() < 0.04 and not attribute.estimate else 1
        if not attribute.valued:
            return ((YES, cf if random.random() < yes else -cf),)
        if attribute.kind is Kind.SINGLE:
            now = answers.get(name, ((UNKNOWN, 1),))[0][0]
            return ((self.value(version, attribute, now), cf),)
        choices = list(attribute.domain.choices.values())
        values = [x for x in choices if random.random() < yes * random.random() * 1.5]
        if not choices:
            values = list(
                dict.fromkeys(self.value(version, attribute, UNKNOWN) for _ in range(random.randint(1, 2)))
            )
            self.note_keys((value,) for value in values if value in _MADE_UP)
        return tuple((value, 1) for value in values if value is not NOTHING) or NO_VALUE

    def partition(self, version: Version, attribute: Attribute) -> Partition:
        return candidates_of(version.rulebase.forward).partition(attribute)

    def value(self, version: Version, attribute: Attribute, now: Value) -> Value:
        random, partition, domain = self.random, self.partition(version, attribute), attribute.domain
        for _ in range(8):
            with suppress(ValueError, IndexError):  # beyond the calendar, or nothing to choose from
                value = domain.rounded(self._any_value(partition, now if partition.orders(now) else None))
                if value is not NOTHING and domain.admits(value):
                    return value
        return random.choice(domain.samples() or [NOTHING])

    def _any_value(self, partition: Partition, now: Value) -> Value:
        random, line, domain = self.random, partition.line, partition.domain
        way = random.random()
        if domain.choices or way < 0.3 or not domain.type.ordered and not partition.ordered:
            return random.choice([*partition.samples, *(_MADE_UP if domain.type.textual else ())])
        if way < 0.6:
            named = self.edited if self.edited and way < 0.48 else self.constants
            constant = random.choice([value for value in named if partition.orders(value)])
            step = random.choice((partition.step or 1, partition.step or CENT))
            return line.at(add(line.position(constant), multiply(step, random.choice((-1, 0, 0, 1)))))
        if way < 0.7:
            return random.choice(domain.samples(now))
        if now is not None and way < 0.85:
            scale = (
                10 ** random.uniform(0, 3.5)
                if line.temporal
                else max(1.0, abs(float(now))) * random.random() ** 2
            )
            place = float(line.position(now)) + random.uniform(-scale, scale)
        else:
            known = [*partition.ordered, *domain.samples(now)]
            low, high = sorted(float(line.position(random.choice(known))) for _ in range(2))
            place = random.uniform(low, high)
        return line.at(rounded(from_float(place), 0 if abs(place) > 100 else 2))
