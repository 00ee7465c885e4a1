"""Forward chaining as a textbook shows it: cycle by cycle, each with its conflict set.

The engine takes whole names in the order of their dependencies, and so has no such cycles. They are laid out here
from the matches that it found. A match enters the conflict set once all that it reads is settled.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from educe.engine.belief import passes
from educe.engine.memory import WorkingMemory
from educe.engine.probe import Bindings, Probe
from educe.explain.numbers import cf_figure, rounded
from educe.explain.trace import trace
from educe.explain.values import belief_words, written
from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.scopes import free, is_pattern
from educe.messages import COMMAS, Message, Words
from educe.messages import chaining as m
from educe.types.values import UNKNOWN, YES, Row, Value

MOST_CYCLES = 300
_MOST_LISTED = 8


@dataclass(eq=False)
class _Match:
    """A rule that holds, with one set of bindings; or a reasoner, which has no rule."""

    attribute: Attribute
    key: Row
    reads: list[tuple[Attribute, Row, Value]]
    name: Words
    order: float
    rule: p.Rule | None = None
    value: Value = UNKNOWN
    cf: float = 0

    @property
    def priority(self) -> float:
        return self.rule.priority if self.rule else 0

    def concerns(self, attribute: Attribute, key: Row) -> bool:
        fitting = (wanted is UNKNOWN or wanted == own for wanted, own in zip(key, self.key, strict=False))
        return attribute is self.attribute and all(fitting)


def indented(line: Words, depth: int = 1) -> Message:
    return m.INDENTED(indent="  " * depth, line=line)


def key_of(probe: Probe, reference: p.Reference, bindings: Bindings) -> Row:
    """The instance that it reads, as far as the bindings tell."""
    arguments = reference.parts[: reference.attribute.arity]
    if all(is_pattern(term) or free(term) <= bindings.keys() for term in arguments):
        return probe.key(reference, bindings)
    return (UNKNOWN,) * len(arguments)


def conclusion(probe: Probe, rule: p.Rule, bindings: Bindings) -> tuple[Row, Value]:
    head = rule.head
    return probe.key(head, bindings), probe.value(head.parts[-1], bindings)[
        0
    ] if head.attribute.valued else YES


def _reads(probe: Probe, nodes: tuple[p.Node, ...], bindings: Bindings) -> list[tuple[Attribute, Row, Value]]:
    """The value is `UNKNOWN` unless one proposition is all that is asked for."""
    found = []
    for node in nodes:
        if type(node) is p.Or and free(node) <= bindings.keys():
            certain = [side for side in node.parts if probe.strength(side, bindings) == 1]
            found += _reads(probe, (certain[0],) if certain else node.parts, bindings)
        elif type(node) is p.And:
            found += _reads(probe, node.parts, bindings)
        elif type(node) is p.Atom and free(node) <= bindings.keys():
            value = probe.value(node.parts[-1], bindings)[0] if node.attribute.valued else YES
            found.append((node.attribute, probe.key(node, bindings), value))
        else:
            found += [(each.attribute, key_of(probe, each, bindings), UNKNOWN) for each in p.references(node)]
    return found


def _matches(probe: Probe) -> Iterator[_Match]:
    for attribute in probe.memory.plan.program.attributes:
        if attribute.hidden or attribute.on_demand:
            continue
        probe.memory.ensure([attribute])
        if (provider := attribute.provider) and not attribute.arity:
            if probe.belief(attribute).believed and not probe.belief(attribute).given:
                yield _Match(attribute, (), _reads(probe, provider.reads, {}), provider.name, float("inf"))
        for rule in attribute.rules:
            for bindings, strength in probe.matches(rule, (UNKNOWN,) * attribute.arity):
                key, value = conclusion(probe, rule, bindings) if strength > 0 else ((), UNKNOWN)
                if value is not UNKNOWN and not probe.belief(attribute, key).given:
                    shown = [f"{name} = {rounded(v)}" for name, v in bindings.items() if p.is_written(name)]
                    name = m.WITH_BINDINGS(rule=rule.label, bindings=COMMAS(shown)) if shown else rule.label
                    reads = _reads(probe, (rule.condition,), bindings)
                    yield _Match(attribute, key, reads, name, rule.order, rule, value, strength * rule.cf)


class _Cycles:
    def __init__(self, probe: Probe, matches: list[_Match]) -> None:
        self.probe, self.plan = probe, probe.memory.plan
        self.waiting = sorted(matches, key=lambda match: (-match.priority, match.order))
        self.facts: set[tuple[Attribute, Row, Value]] = set()
        """What has been concluded, and will stand."""
        self.feeders = {match: [self._feeders(match, *read[:2]) for read in match.reads] for match in matches}

    def _feeders(self, reader: _Match, attribute: Attribute, key: Row) -> set[_Match]:
        """The matches that a read depends on. Behind a name whose own are not listed, those are all under it."""
        if attribute.hidden or attribute.on_demand or attribute.inherits:
            under = self.plan.cone([attribute]) - {*self.plan.component_of[reader.attribute].attributes}
            return {match for match in self.waiting if match.attribute in under}
        return {match for match in self.waiting if match.concerns(attribute, key)}

    def _is_ready(self, match: _Match, waiting: set[_Match]) -> bool:
        return all(
            read in self.facts or feeders.isdisjoint(waiting)
            for read, feeders in zip(match.reads, self.feeders[match], strict=True)
        )

    def __iter__(self) -> Iterator[list[Message]]:
        for number in range(1, len(self.waiting) + 1):
            waiting = set(self.waiting)
            ready = [match for match in self.waiting if self._is_ready(match, waiting)] or self.waiting[:1]
            self.waiting.remove(first := ready[0])
            names = [match.name for match in ready[:_MOST_LISTED]]
            if len(ready) > _MOST_LISTED:
                names.append(m.AND_MORE(count=len(ready) - _MOST_LISTED))
            if len(ready) == 1:
                why = m.ONLY_ONE
            elif first.priority > ready[1].priority:
                why = m.BY_PRIORITY
            else:
                why = m.BY_FACTS if first.rule is ready[1].rule else m.BY_PLACE
            lines = [m.CONFLICT_SET(rules=COMMAS(names)), why(rule=first.name), *self._fire(first)]
            yield [m.CYCLE(number=number), *map(indented, lines)]

    def _fire(self, match: _Match) -> Iterator[Message]:
        attribute, key, value = match.attribute, match.key, match.value
        belief, subject = self.probe.belief(attribute, key), attribute.instance(key)
        if attribute.score:
            yield m.ADDS(points=written(value), subject=subject)
        elif match.rule:
            said = attribute.proposition(key, value, negated=match.cf < 0)
            if (attribute, key, value) in self.facts and match.cf > 0:
                yield m.KNOWN_ALREADY(fact=said)
                return
            if abs(match.cf) == 1 and belief.test(value) == match.cf:
                self.facts.add((attribute, key, value))
                yield m.NEW_FACT(fact=said)
                return
            yield m.GIVES(conclusion=said, cf=cf_figure(abs(match.cf)))
            if self.plan.component_of[attribute].recursive:  # its other derivations may rest on this one
                self.facts.add((attribute, key, value))
        if not any(other.concerns(attribute, key) for other in self.waiting):
            cf, threshold = (belief.evidence or {}).get(value), self.plan.program.threshold
            if cf is not None and not belief.believed and not passes(cf, threshold):
                yield m.TOO_WEAK(cf=cf_figure(cf), threshold=cf_figure(threshold))
            else:
                yield m.SO(subject=subject, value=belief_words(attribute, belief))


def forward_cycles(memory: WorkingMemory) -> Iterator[list[Message]]:
    """The lines of each cycle, and last the line that ends the run."""
    probe = Probe(memory)
    matches = list(islice(_matches(probe), MOST_CYCLES + 1))
    if len(matches) > MOST_CYCLES:
        yield [m.TOO_MANY(count=MOST_CYCLES), *trace(memory)]
        return
    yield from _Cycles(probe, matches)
    yield [m.FINISHED()]
