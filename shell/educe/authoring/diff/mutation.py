"""Turns one case into a similar one: at random, or so that a chosen rule is likely to hold."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from educe.authoring.diff.cases import Case
from educe.authoring.diff.edits import Edit
from educe.authoring.diff.inputs import Inputs
from educe.authoring.diff.versions import Name, Version
from educe.check import regions as r
from educe.check.analysis import reasoner_rules
from educe.engine.probe import instantiate, tested_value
from educe.explain.propositions import Proposition, comparison, concluding
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.session.inputs.answers import NO_VALUE
from educe.types import type_of
from educe.types.arithmetic import add
from educe.types.values import NOTHING, UNKNOWN, YES, Row, Value, fold

_Target = tuple[Version, p.Labelled, Attribute | None]
"""A rule to aim at, and what it concludes."""
_MOST_DEEP = 8
_MOST_SILENCED = 6


class Mutator:
    def __init__(self, inputs: Inputs, edits: Sequence[Edit]) -> None:
        self.inputs = inputs
        self.random = inputs.random
        self.rules = {
            version: [*version.program.rules, *version.program.action_rules]
            + [rule for attribute in version.program.attributes for rule in reasoner_rules(attribute)]
            for version in inputs.versions
        }
        self.readers: dict[Attribute, list[p.Labelled]] = defaultdict(list)
        for rule in (rule for rules in self.rules.values() for rule in rules):
            for attribute in p.names_read([rule.condition]):
                self.readers[attribute].append(rule)
        self.targets = [(x.version, x.rule, x.concludes) for x in edits] or self._reading_edited_statements()

    def _reading_edited_statements(self) -> list[_Target]:
        """Where no rule is edited but, say, a fuzzy set or a fact is: the rules that read what its statement names."""
        old, new = (
            {each.span.text for each in version.program.statements} for version in self.inputs.versions
        )
        words = {fold(word) for text in old ^ new for word in re.findall(r"\w+", text)}
        return [
            (version, rule, rule.head.attribute if isinstance(rule, p.Rule) else None)
            for version in self.inputs.versions
            for name, attribute in version.program.names.items()
            for rule in (self.readers[attribute] if name in words else ())
        ]

    def changed(self, case: Case) -> tuple[Case, Name | None]:
        """With one answer changed or left out. It gives the name too, if that alone differs."""
        random, inputs = self.random, self.inputs
        if inputs.dated and random.random() < 0.1:
            return case._replace(today=inputs.day()), None
        if inputs.versions.questions and random.random() < 0.15:
            return inputs.in_turn(case), None
        facts = [name for name in case.answers if name[0] not in inputs.attributes]
        if not (names := [*inputs.names(case.answers), *facts]):
            return case, None
        name = random.choice(names)
        other = case.without(name) if name in case.answers else case.having({})
        if name in facts:
            if random.random() < 0.8:
                other.answers[name[0], self._other_row(name[1])] = case.answers[name]
        elif name not in case.answers or random.random() > 0.1:
            other.answers[name] = inputs.answer(name, case.answers)
            if name[0] not in inputs.lists:
                if random.random() < 0.15:
                    self._equal_another(other, name)
                return other, name
            self._fill_members(other, case)
        return other, None

    def _equal_another(self, case: Case, name: Name) -> None:
        """A comparison of two inputs turns where they are equal, which chance would seldom bring."""
        line, domain = type_of(case.answers[name][0][0]), self.inputs.attributes[name[0]][-1][1].domain
        values = [parts[0][0] for other, parts in case.answers.items() if other != name]
        if line.ordered and (fitting := [x for x in values if type_of(x) is line and domain.admits(x)]):
            case.answers[name] = ((self.random.choice(fitting), 1),)

    def _fill_members(self, case: Case, before: Case) -> None:
        """Those that were there before keep their answers."""
        inputs = self.inputs
        while open_ := [
            x for x in inputs.names(case.answers) if x[0] in inputs.owners and x not in case.answers
        ]:
            case.answers.update((name, before.answers.get(name) or inputs.answer(name, {})) for name in open_)

    def _other_row(self, row: Row) -> Row:
        places = [at for at, value in enumerate(row) if type_of(value).ordered]
        if not places:
            return row
        at = self.random.choice(places)
        named = self.inputs.edited * 5 + self.inputs.constants
        values = [value for value in named if type_of(value) is type_of(row[at])]
        return (*row[:at], self.random.choice([*values, row[at]]), *row[at + 1 :])

    def aimed(self, case: Case) -> Case:
        """So that an edited rule holds, and perhaps those that lead from it to a goal; or else any rule."""
        random = self.random
        version = random.choice(list(self.rules))
        if self.targets and random.random() < 0.7:
            version, rule, concludes = random.choice(self.targets)
        elif self.rules[version]:
            rule, concludes = random.choice(self.rules[version]), None
        else:
            return case
        path = [rule]
        while concludes and self.readers[concludes] and len(path) < _MOST_DEEP and random.random() < 0.7:
            path.append(reader := random.choice(self.readers[concludes]))
            concludes = reader.head.attribute if isinstance(reader, p.Rule) else None
        aim = _Aim(self.inputs, version, case.having({}))
        for step in reversed(path):
            aim.at(step.condition, 1, 0)
        return aim.case


class _Aim:
    """Backward chaining that makes random choices and never checks them."""

    def __init__(self, inputs: Inputs, version: Version, case: Case) -> None:
        self.inputs = inputs
        self.random = inputs.random
        self.version = version
        self.case = case
        self.focus = self.random.randrange(12)
        """Picks the individual that variables stand for."""

    def at(self, node: p.Condition, sign: int, depth: int) -> None:
        if type(node) is p.Not:
            self.at(node.condition, -sign, depth)
        elif isinstance(node, p.Junction):
            parts = self.random.sample(node.parts, min(node.quorum(sign), len(node.parts)))
            for part in sorted(
                parts, key=lambda part: type(part) is not p.Not
            ):  # a row's own tests come last
                self.at(part, sign, depth)
        elif (test := comparison(node)) and type(test.term) is p.Read and self._name(test.term):
            self._compared(test.term, test.operator, test.constant, sign)
        elif type(node) is p.Atom and (name := self._name(node)):
            self._answered(name, node, sign)
        elif type(node) is p.Degree and type(node.subject) is p.Read and (name := self._name(node.subject)):
            answers = (self.inputs.answer(name, self.case.answers) for _ in range(6))
            numbers = [parts for parts in answers if type_of(parts[0][0]).numeric]
            if numbers:
                self.case.answers[name] = max(numbers, key=lambda x: sign * node.term.degree(float(x[0][0])))
        elif test and type_of(test.constant).temporal and sign > 0:
            self._suggest(test.term, test.constant)
        elif depth < _MOST_DEEP:
            for reference in p.references(node):
                self._concluded(reference, sign if isinstance(node, p.Reference) else 1, depth + 1)
            if test and sign > 0 and type_of(test.constant).numeric and self.random.random() < 0.3:
                self._suggest(test.term, test.constant)

    def _name(self, reference: p.Reference) -> Name | None:
        name, inputs = fold(reference.attribute.name), self.inputs
        if name not in inputs.attributes or name in inputs.lists:
            return None
        key = tuple(instantiate(part, {}) for part in reference.parts[: reference.attribute.arity])
        if UNKNOWN not in key:
            return name, key
        keys = inputs.keys_of(name, self.case.answers)
        return (name, keys[self.focus % len(keys)]) if keys else None

    def _compared(self, term: p.Read, operator: str, constant: Value, sign: int) -> None:
        """Half of the time it takes the value nearest to the constant."""
        partition, name = self.inputs.partition(self.version, term.attribute), self._name(term)
        if not name or not partition.decides(operator, constant):
            return
        regions = partition.where(operator, constant)
        regions = regions if sign > 0 else r.difference(partition.everything, regions)
        now = self.case.answers.get(name, ((UNKNOWN, 1),))[0][0]
        if (
            partition.orders(now)
            and r.intersection(regions, partition.where("=", now))
            and self.random.random() < 0.7
        ):
            return  # so that the second bound of a range keeps the first
        if count := r.size(regions):
            place = self.random.randrange(count)
            if partition.orders(constant) and self.random.random() < 0.5:
                place = count - 1 if (operator[0] == "<") == (sign > 0) else 0
            value = partition.example(r.nth(regions, place))
            if value is not NOTHING:
                self._move(name, value)

    def _move(self, name: Name, value: Value) -> None:
        self.case = self.case.moved(name, value, together=self.random.random() < 0.7)

    def _suggest(self, term: p.Term, constant: Value) -> None:
        """A formula often follows one of its inputs closely, so one of those is put at or near the constant."""
        line, plan = type_of(constant), self.version.rulebase.forward
        under = plan.cone(reference.attribute for reference in p.references(term))
        names = {
            fold(attribute.name): attribute for attribute in under if attribute.domain.family == line.family
        }
        if fitting := [
            name for name in self.case.answers if name[0] in names and name[0] in self.inputs.attributes
        ]:
            name, away = self.random.choice(fitting), self.random.choice((-30, -1, 0, 0, 1, 30))
            with suppress(ValueError):
                if names[name[0]].domain.admits(value := line.at(add(line.position(constant), away))):
                    self._move(name, value)

    def _answered(self, name: Name, atom: p.Atom, sign: int) -> None:
        value, answers = tested_value(atom, {}), self.case.answers
        if not atom.attribute.valued:
            answers[name] = ((YES, sign),)
        elif value is UNKNOWN:
            answers.setdefault(name, self.inputs.answer(name, answers))
        elif atom.attribute.kind is Kind.MULTI:
            others = [part for part in answers.get(name, ()) if part[0] not in (value, NOTHING, UNKNOWN)]
            answers[name] = (*others, *[(value, 1)] * (sign > 0)) or NO_VALUE

    def _concluded(self, reference: p.Reference, sign: int, depth: int) -> None:
        attribute = reference.attribute
        if name := self._name(reference):
            self.case.answers.setdefault(name, self.inputs.answer(name, self.case.answers))
        elif attribute.rules and not attribute.selects:
            sought = Proposition(attribute, (UNKNOWN,) * attribute.arity, tested_value(reference, {}))
            rules = [rule for rule, _ in concluding(sought) if rule.cf > 0]
            for rule in self.random.sample(rules, min(len(rules), 1 if sign > 0 else _MOST_SILENCED)):
                self.at(rule.condition, sign, depth)
