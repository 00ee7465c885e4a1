"""`diff` without a table: searches for cases on which two versions differ, and makes each small.

It is a fuzzer. Cases start from the tests and from random answers, and are changed at random or aimed at an edited
rule. A case is kept for further changes if it shows something new: an edited test that comes out another way, or
another concluded name that differs. Where one number reverses an edited test, bisection finds the threshold.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator
from contextlib import suppress
from datetime import date
from itertools import islice
from random import Random
from typing import Any, NamedTuple

from educe.authoring.diff.cases import Case, Inputs, Name
from educe.authoring.diff.edits import Blame, holds
from educe.authoring.diff.mutation import Mutator
from educe.authoring.diff.versions import Difference, Run, Version, Versions
from educe.engine.strata import Deadline
from educe.errors import Error
from educe.explain.tree import Justification
from educe.ir import program as p
from educe.ir.scopes import free
from educe.messages import AND, SEMICOLONS, Message, Words
from educe.messages import diff as m
from educe.session.inputs.answers import NO_VALUE
from educe.session.result import Outcome, Result
from educe.types.arithmetic import divide, from_ratio, multiply
from educe.types.values import fold, is_number, type_of

TRIES, SECONDS = 3000, 30.0
_MOST_FOUND = 20
_MOST_OF_A_CAUSE = 3
_ENOUGH_DIFFERING = 60
"""After so many cases that show only known differences, a rarer one is sought only a little longer."""
_MOST_WATCHED = 40
_MOST_BISECTIONS = 40
_CENT = from_ratio(1, 100)


class Finding(NamedTuple):
    given: str
    """The case, as `--given` takes it."""
    differences: list[Difference]
    cause: tuple[Message, ...]


class _Signature(NamedTuple):
    edited: tuple[bool, ...]
    """How the edited tests come out."""
    turning: tuple[bool, ...]
    """How the comparisons of concluded names come out."""
    infected: bool
    """Whether some concluded name differs."""

    def turns(self, other: _Signature) -> bool:
        """Whether a threshold that is worth finding lies between the two cases."""
        return (
            self.edited != other.edited or (self.infected or other.infected) and self.turning != other.turning
        )


class _Trial(NamedTuple):
    case: Case
    before: Run
    after: Run
    differences: list[Difference]


class SearchDiff:
    def __init__(
        self, versions: Versions, today: date, tries: int = TRIES, seconds: float = SECONDS, seed: int = 0
    ) -> None:
        self.versions = versions
        self.notes = versions.notes
        self.findings: list[Finding] = []
        self.tried = self.failed = 0
        """`failed` counts the cases that both versions refuse, or cannot run."""
        self._random = Random(seed)
        self._inputs = Inputs(versions, today, self._random)
        self._blame = Blame(versions)
        self._mutator = Mutator(self._inputs, self._blame.edits)
        self._watched = list(islice(self._edited_tests(), _MOST_WATCHED))
        edited = {fold(edit.concludes.name) for edit in self._blame.edits if edit.concludes}
        plan = versions.new.rulebase.forward
        self._downstream = [
            (old, new)
            for old, new in self._blame.pairs[: 10 * _MOST_WATCHED]
            if not edited or any(fold(name.name) in edited for name in plan.cone([new]))
        ][:_MOST_WATCHED]
        self._thresholds = list(islice(self._tests_of_numbers(), _MOST_WATCHED))
        self._seen: set[Hashable] = set()
        self._kept: list[Case] = []
        self._infected: list[Case] = []
        """Cases in which some concluded name differs."""
        self._known: set[Hashable] = set()
        self._repeats = self._bisections = 0
        self._deadline = Deadline(seconds)
        self._search(tries)

    @property
    def found(self) -> bool:
        return bool(self.findings or self.notes)

    def _edited_tests(self) -> Iterator[tuple[Version, p.Condition]]:
        for version, rule, _, _ in self._blame.edits:
            yield version, rule.condition
            tests = (
                node for node in p.walk(rule.condition) if isinstance(node, p.Comparison) and not free(node)
            )
            yield from ((version, test) for test in islice(tests, 6))

    def _tests_of_numbers(self) -> Iterator[p.Condition]:
        """The old version's comparisons of what may differ. A slight difference shows only where one of them turns."""
        names = {old for old, _ in self._downstream if old.derived}
        for node in p.walk(
            *(rule.condition for rule in self.versions.old.program.rules[: 50 * _MOST_WATCHED])
        ):
            if (
                type(node) is p.Compare
                and not free(node)
                and any(x.attribute in names for x in p.references(node))
            ):
                yield node

    def _search(self, tries: int) -> None:
        random, inputs = self._random, self._inputs
        for case in list(inputs.of_tests()):
            self._kept.append(case)
            self._try(case)
        while self.tried < tries and len(self.findings) < _MOST_FOUND and not self._deadline.passed:
            if self._repeats == _ENOUGH_DIFFERING:
                tries, self._repeats = min(tries, self.tried + tries // 5), self._repeats + 1
            way = random.random()
            pool = self._infected if self._infected and random.random() < 0.6 else self._kept
            case = random.choice(pool) if pool and way < 0.75 else inputs.fresh()
            if way < 0.2 or 0.75 <= way < 0.92:
                case = self._mutator.aimed(case)
            outcomes = self._try(case) if way < 0.2 or way >= 0.75 or random.random() < 0.5 else None
            for _ in range(random.randint(1, 3) if way < 0.8 else 0):
                other, name = self._mutator.changed(case)
                now = self._try(other)
                if name and outcomes and now and now.turns(outcomes):
                    self._bisect(case, other, name, outcomes)
                case, outcomes = other, now

    def _run(self, case: Case) -> _Trial:
        runs = []
        for version in self.versions:
            try:
                runs.append(version.run(case.given(version), case.today))
            except Error as error:
                runs.append(Run(None, error))
        return _Trial(case, runs[0], runs[1], self.versions.differences(*runs))

    def _try(self, case: Case) -> _Signature | None:
        trial = self._run(case)
        self.tried += 1
        if trial.differences:
            self._report(trial)
        before, after = trial.before.result, trial.after.result
        if before is None or after is None:
            self.failed += not trial.differences
            return None
        if self.tried < 300 and not self.tried % 10:
            self._note_missing(after)
        memories = {self.versions.old: before.memory, self.versions.new: after.memory}
        outcomes = tuple(holds(memories[version], test) for version, test in self._watched)
        differing = tuple(
            self._blame.differs(*pair, before.memory, after.memory) for pair in self._downstream
        )
        values = [
            (x.name, x.status, None if is_number(x.belief.value) else x.belief.value)
            for x in after.outcomes.values()
        ]
        if news := {(outcomes, differing), *((any(differing), *value) for value in values[:20])} - self._seen:
            self._seen |= news
        if news or any(differing) and len(self._infected) < 50:
            (self._infected if any(differing) else self._kept).append(case)
        turning = tuple(holds(before.memory, test) for test in self._thresholds)
        return _Signature(outcomes, turning, any(differing))

    def _note_missing(self, result: Result) -> None:
        """The arguments for which the rules want an input."""
        if any(attributes[0][1].arity for attributes in self._inputs.attributes.values()):
            for outcome in islice(result.outcomes.values(), 5):
                with suppress(Error):
                    self._inputs.note_keys(result.rulebase.instance(name)[1] for name in outcome.missing[:20])

    def _bisect(self, one: Case, other: Case, name: Name, outcomes: _Signature) -> None:
        partition = self._inputs.partition(*self._inputs.attributes[name[0]][-1])
        ends = [case.answers.get(name, NO_VALUE)[0][0] for case in (one, other)]
        if (
            self._bisections >= _MOST_BISECTIONS
            or partition.domain.choices
            or not all(map(partition.orders, ends))
        ):
            return
        self._bisections += 1
        line, step = partition.line, partition.step or _CENT
        same, turned = (math.floor(divide(line.position(end), step)) for end in ends)
        while abs(same - turned) > 1 and not self._deadline.passed:
            middle = (same + turned) // 2
            case = Case(one.answers | {name: ((line.at(multiply(middle, step)), 1),)}, one.today)
            same, turned = (
                (middle, turned) if (now := self._try(case)) and now[:2] == outcomes[:2] else (same, middle)
            )

    # Findings

    def _report(self, trial: _Trial) -> None:
        cause = self._blame.of(trial.before, trial.after, trial.differences)
        kind = _kind(trial.differences[0])
        if (cause, kind) in self._known or sum(x.cause == cause for x in self.findings) >= _MOST_OF_A_CAUSE:
            self._repeats += 1
            return
        self._known.add((cause, kind))
        self._repeats = 0
        small = self._shrunk(trial, kind)
        cause = self._blame.of(small.before, small.after, small.differences)
        if (cause, kind) not in {(x.cause, _kind(x.differences[0])) for x in self.findings}:
            given = self._inputs.text(small.case)
            if all(given != finding.given for finding in self.findings):
                self.findings.append(Finding(given, small.differences, cause))

    def _shrunk(self, trial: _Trial, kind: Hashable) -> _Trial:
        """Without each answer and member that the difference can do without."""
        shrinking = True
        while shrinking:
            shrinking = False
            for name in [None, *trial.case.answers]:
                for case in self._smaller(trial.case, name):
                    if kind in map(_kind, (smaller := self._run(case)).differences):
                        trial, shrinking = smaller, True
                        break
        return trial._replace(differences=sorted(trial.differences, key=lambda x: _kind(x) != kind))

    def _smaller(self, case: Case, name: Name | None) -> Iterator[Case]:
        if name is None:
            yield from [Case(case.answers, self._inputs.today)] * (case.today != self._inputs.today)
        elif parts := case.answers.get(name):
            yield case.without(name)
            for at in reversed(range(len(parts) if parts[1:] else 0)):
                if (
                    name[0] not in self._inputs.lists or at == len(parts) - 1
                ):  # members are numbered without gaps
                    gone = Case(case.answers | {name: parts[at : at + 1]}, case.today).without(name)
                    yield Case(gone.answers | {name: parts[:at] + parts[at + 1 :]}, case.today)
            if len(parts) == 1 and abs(parts[0][1]) != 1:
                yield Case(case.answers | {name: ((parts[0][0], math.copysign(1, parts[0][1])),)}, case.today)

    def tree(self) -> Justification:
        nodes = [Justification(note, kind="note") for note in self.notes]
        for cause in dict.fromkeys(finding.cause for finding in self.findings):
            cases = [
                Justification(
                    x.given or m.NO_ANSWERS(), SEMICOLONS(d.words for d in x.differences[:5]), kind="change"
                )
                for x in self.findings
                if x.cause == cause
            ]
            nodes.append(Justification(AND(cause), supports=cases, kind="rule"))
        wording = m.MAY_BE_MORE if self.findings else m.NONE_FOUND
        nodes.append(Justification(wording(count=self.tried), kind="note"))
        if self.failed * 2 > self.tried:
            nodes.append(Justification(m.MOST_FAILED(failed=self.failed), kind="note"))
        return Justification("", supports=nodes, kind="group")

    def to_dict(self) -> dict[str, Any]:
        cases = [
            {
                "given": x.given,
                "rules": list(map(str, x.cause)),
                "changes": [d.to_dict() for d in x.differences],
            }
            for x in self.findings
        ]
        return {
            "cases": cases,
            "tried": self.tried,
            "failed": self.failed,
            "notes": list(map(str, self.notes)),
        }


def _kind(difference: Difference) -> Hashable:
    """Differences are alike if they are of one goal and go between the same words, whatever the numbers."""

    def side(outcome: Outcome | Words) -> Hashable:
        if not isinstance(outcome, Outcome):
            return None
        listed = outcome.attribute.domain.type.enumerated or not outcome.attribute.valued
        word = outcome.belief.value if listed or outcome.attribute.domain.type.untyped else None
        return outcome.status, None if type_of(word).ordered else word

    name = difference.attribute.name if difference.attribute else difference.name
    return name, side(difference.before), side(difference.after)
