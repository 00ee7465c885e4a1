"""Backward chaining as a textbook shows it: the stack of goals, each rule that is tried, and each of its tests.

Every outcome is the engine's own. Only the order, depth first and from left to right, is laid out here.
"""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from educe.engine.memory import WorkingMemory
from educe.engine.probe import Bindings, Probe, tested_value
from educe.explain.chaining_forward import conclusion, indented, key_of
from educe.explain.numbers import cf_figure
from educe.explain.values import belief_words, written
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.printer import Printer, is_lifted
from educe.ir.scopes import free, is_pattern
from educe.messages import Message, Words
from educe.messages import chaining as m
from educe.types.values import UNKNOWN, YES, Row, Value

MOST_LINES = 1000
_DEEPEST = 60
_STACK_SHOWN = 6


class _Goal(NamedTuple):
    attribute: Attribute
    key: Row
    value: Value

    def __str__(self) -> str:
        if self.value is UNKNOWN:
            return self.attribute.instance(self.key)
        return self.attribute.proposition(self.key, self.value)


class _Line(NamedTuple):
    words: Message
    starts_goal: bool = False


class _TooDeep(Exception):
    pass


class _Search:
    def __init__(self, memory: WorkingMemory) -> None:
        self.probe = Probe(memory)
        self.stack: list[_Goal] = []
        self.done: set[_Goal] = set()

    def _line(self, words: Words, further: int = 0) -> _Line:
        return _Line(indented(words, 2 * len(self.stack) + further))

    def goal(self, goal: _Goal) -> Iterator[_Line]:
        attribute, key, _ = goal
        self.probe.memory.ensure([attribute])
        if goal in self.stack or goal in self.done or goal._replace(value=UNKNOWN) in self.done:
            yield self._line((m.ON_THE_STACK if goal in self.stack else m.AS_ABOVE)(goal=str(goal)))
            return
        if len(self.stack) >= _DEEPEST:
            raise _TooDeep
        stack = [str(each) for each in (goal, *reversed(self.stack))]
        shown = stack if len(stack) <= _STACK_SHOWN else [*stack[: _STACK_SHOWN - 2], "…", stack[-1]]
        yield self._line(m.GOAL(stack=m.STACK(shown)))._replace(starts_goal=True)
        self.stack.append(goal)
        if not self._is_answered(attribute, key):
            yield from self._ways(goal)
        if UNKNOWN not in key:
            value = belief_words(attribute, self.probe.belief(attribute, key))
            yield self._line(m.SO(subject=attribute.instance(key), value=value), -1)
        self.done.add(self.stack.pop())

    def _is_answered(self, attribute: Attribute, key: Row) -> bool:
        return UNKNOWN not in key and self.probe.belief(attribute, key).given

    def _ways(self, goal: _Goal) -> Iterator[_Line]:
        attribute, key, value = goal
        tried = False
        for rule in sorted(attribute.rules, key=lambda rule: (-rule.priority, rule.order)):
            head = rule.head.parts[-1] if attribute.kind is Kind.MULTI else None
            for_another = type(head) is p.Const and value is not UNKNOWN and head.value != value
            if not for_another and (bindings := self.probe.head_bindings(rule, key)) is not None:
                tried = True
                yield from self._rule(rule, bindings)
        if attribute.provider:
            yield self._line(m.BY_REASONER(name=attribute.provider.name), -1)
            yield from self._subgoals(attribute.provider.reads, {})
        elif attribute.inherits:
            yield self._line(m.BY_INHERITANCE(link=attribute.inherits.name), -1)
        elif not (tried or attribute.facts or attribute.asked):
            yield self._line(m.NO_RULE(), -1)

    def _rule(self, rule: p.Rule, bindings: Bindings) -> Iterator[_Line]:
        condition, negated = p.unfolded(rule.condition), rule.cf < 0
        show = Printer({name: v for name, v in bindings.items() if v is not UNKNOWN}, condition)
        attribute, parts = rule.head.attribute, rule.head.parts
        head: Words = show.atom(rule.head, negated)
        if attribute.score:
            head = m.POINTS(subject=show.subject(attribute, parts[:-1]), points=show(parts[-1]))
        if tests := [part for part in p.conjuncts(condition) if not is_lifted(part)]:
            yield self._line(m.TRY(rule=rule.label, condition=show(p.conjoin(*tests)), conclusion=head), -1)
        else:
            yield self._line(m.TRY_PLAIN(rule=rule.label, conclusion=head), -1)
        matches = yield from self._all(list(p.conjuncts(condition)), bindings, 1, show)
        for match, strength in matches:
            if strength > 0:
                key, value = conclusion(self.probe, rule, match)
                said: Words = attribute.proposition(key, value, negated)
                if attribute.score:
                    said = m.POINTS(subject=attribute.instance(key), points=written(value))
                cf = strength * abs(rule.cf)
                wording = m.RULE_HOLDS if cf == 1 else m.RULE_HOLDS_WITH
                yield self._line(wording(rule=rule.label, conclusion=said, cf=cf_figure(cf)))
        if (best := max((strength for _, strength in matches), default=-1)) <= 0:
            yield self._line((m.RULE_FAILS if best else m.RULE_UNDECIDED)(rule=rule.label))

    def _all(
        self, parts: list[p.Condition], bindings: Bindings, strength: float, show: Printer
    ) -> Generator[_Line, None, list[tuple[Bindings, float]]]:
        """Takes the tests in turn, and backtracks over their matches. Gives the matches of them all."""
        found: list[tuple[Bindings, float]] = []
        pending: list[tuple[list[p.Condition], Bindings, float, _Line | None]] = [
            (parts, bindings, strength, None)
        ]
        while pending:
            parts, bindings, strength, line = pending.pop()
            if line:
                yield line
            if not parts:
                found.append((bindings, strength))
                continue
            test = next((part for part in parts if _can_run(part, bindings)), None)
            test, rest = (
                (test, [part for part in parts if part is not test]) if test else (p.conjoin(*parts), [])
            )
            yield from self._before(test, bindings)
            matches = self.probe.solutions(test, bindings)
            if not matches:
                yield self._line(_verdict(show, test, bindings, -1))
            for match, own in reversed(matches):
                line = None if is_lifted(test) and own > 0 else self._line(_verdict(show, test, match, own))
                pending.append((rest, match, min(strength, own), line))
        return found

    def _before(self, test: p.Condition, bindings: Bindings) -> Iterator[_Line]:
        """The subgoals of a test. An `and` ends at a part that surely fails, and an `or` at one that surely holds."""
        if not isinstance(test, p.And | p.Or) or not free(test) <= bindings.keys():
            yield from self._subgoals([test], bindings)
            return
        for part in test.parts:
            yield from self._before(part, bindings)
            if free(part) <= bindings.keys():
                if self.probe.strength(part, bindings) == (1 if type(test) is p.Or else -1):
                    return

    def _subgoals(self, nodes: Iterable[p.Node], bindings: Bindings) -> Iterator[_Line]:
        for reference in p.references(*nodes):
            attribute, key = reference.attribute, key_of(self.probe, reference, bindings)
            if attribute.derived and not attribute.hidden and not self._is_answered(attribute, key):
                yield from self.goal(_goal(attribute, key, tested_value(reference, bindings)))


def _goal(attribute: Attribute, key: Row, value: Value = UNKNOWN) -> _Goal:
    """All the rules of a name with one value bear on each other, so it is sought as a whole."""
    return _Goal(
        attribute, key, value if attribute.kind is Kind.MULTI else UNKNOWN if attribute.valued else YES
    )


def _can_run(test: p.Condition, bindings: Bindings) -> bool:
    """Whether it can be taken by itself, with only these variables bound."""
    if type(test) is p.Atom and not test.attribute.on_demand:
        return all(is_pattern(term) or free(term) <= bindings.keys() for term in test.parts)
    if type(test) is p.Unify and is_pattern(test.left):
        return free(test.right) <= bindings.keys()
    return free(test) <= bindings.keys()


def _verdict(show: Printer, test: p.Condition, bindings: Bindings, strength: float) -> Message:
    shown = test.right if type(test) is p.Unify and is_lifted(test) else test
    text = show.with_bindings({name: v for name, v in bindings.items() if v is not UNKNOWN})(shown)
    if 0 < strength < 1:
        return m.HOLDS_WITH(test=text, cf=cf_figure(strength))
    return (m.HOLDS if strength > 0 else m.FAILS if strength else m.UNDECIDED)(test=text)


def backward_steps(memory: WorkingMemory, goals: Iterable[p.Goal]) -> Iterator[list[Message]]:
    """The lines of the trace, in steps that each begin with a new goal."""
    search, step, count = _Search(memory), list[Message](), 0
    lines = (line for goal in goals for line in search.goal(_goal(*goal)))
    try:
        for words, starts_goal in islice(lines, MOST_LINES):
            if starts_goal and step:
                yield step
                step = []
            step.append(words)
            count += 1
        whole = next(lines, None) is None
    except _TooDeep:
        whole = False
    yield [*step, m.NO_MORE_GOALS() if whole else m.CUT(count=count)]
