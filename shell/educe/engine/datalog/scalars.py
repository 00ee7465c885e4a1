"""Attributes without arguments, compiled to straight-line code."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

from educe.engine.belief import Belief
from educe.engine.codegen.compiler import Compiler, State
from educe.engine.codegen.runtime import blame
from educe.engine.codegen.straight import compile_certain, compile_graded
from educe.engine.combination import Combiner
from educe.engine.datalog.recency import recency_in
from educe.engine.memory import WorkingMemory
from educe.engine.probe import Probe, instantiate
from educe.engine.strata import Changes, Stratum
from educe.engine.verdict import Claim, Verdict
from educe.errors import Error
from educe.ir import program as p
from educe.ir.attributes import Attribute, Fact
from educe.types.functions import FAILURES
from educe.types.values import UNKNOWN, YES, Row, Value

_MOST_REMEMBERED = 2048
_RUNS_BEFORE_SPECIALISING = 50


class Outcomes(dict[Any, Belief]):
    """What an attribute's rules conclude, by their strengths. Few combinations occur, so each is settled once."""

    def __init__(self, combiner: Combiner) -> None:
        self.combiner = combiner
        self.attribute = attribute = combiner.attribute
        self.rules: Sequence[p.Rule] = [
            *(stated_rule(attribute, fact) for fact in attribute.facts),
            *attribute.rules,
        ]
        self.is_timed = "recency" in combiner.strategy
        self.room = 16 + _MOST_REMEMBERED // len(self.rules)

    def claims(self, strengths: Any) -> list[Claim]:
        """For each rule comes its strength, or, if its value is not constant, its matches."""
        outcomes = zip(self.rules, strengths if len(self.rules) > 1 else [strengths], strict=True)
        return [claim for rule, found in outcomes if found != -1 for claim in self.claims_of(rule, found)]

    def claims_of(self, rule: p.Rule, found: Any) -> list[Claim]:
        if type(found) is not tuple:
            return [Claim(rule, instantiate(rule.head.parts[0], {}) if rule.head.parts else YES, found)]
        best: dict[Value, float] = {}
        for _, value, strength in found:
            best[value] = max(strength, best.get(value, -1))
        matches = [match[1:] for match in found] if self.attribute.score else best.items()
        return [Claim(rule, v, min(s, 0) if v is UNKNOWN else s) for v, s in matches]

    def __missing__(self, strengths: Any) -> Belief:
        if len(self) >= self.room:
            self.clear()
        belief = self[strengths] = self.combiner.settle(self.claims(strengths))
        return belief

    def timed(self, strengths: Any, memory: WorkingMemory) -> Belief:
        return self.combiner.settle(self.claims(strengths), partial(recency_in, memory, ()))


class Block(Stratum):
    """Some attributes in an order in which each follows all that it reads."""

    def __init__(
        self, components: Sequence[p.Component], compiler: Compiler, combiners: Sequence[Combiner]
    ) -> None:
        outputs = [component.attributes[0] for component in components]
        reads = dict.fromkeys(read for component in components for read in component.reads)
        inside = set(outputs)
        super().__init__(outputs, [read for read in reads if read not in inside])
        self.compiler = compiler
        self.outcomes = [Outcomes(combiner) for combiner in combiners]
        self.timed = any(outcomes.is_timed for outcomes in self.outcomes)
        self.run_certain: Callable[..., bool] | None = None
        self.certain_runs = 0

    @cached_property
    def run(self) -> Callable[..., None]:
        return self.compiler.once(self, lambda: compile_graded(self.compiler, self.outcomes))

    def update(self, memory: WorkingMemory, changes: Changes | None) -> None:
        state = memory.state
        try:
            if self.run_certain and not memory.answers:
                try:
                    if self.run_certain(state):
                        return
                except FAILURES:
                    pass
            self.run(state, memory.answers, memory)
            if self.certain_runs < _RUNS_BEFORE_SPECIALISING:
                self._count_run(state)
        except Error as error:
            raise self._blame(memory, error) from error.__cause__

    def _blame(self, memory: WorkingMemory, error: Error) -> Error:
        """Straight-line code keeps no track of where it is; the place of the error, or a second try, tells."""
        for rule in (rule for attribute in self.outputs for rule in attribute.rules):
            if error.span:
                if (
                    rule.span.source is error.span.source
                    and rule.span.start <= error.span.start < rule.span.end
                ):
                    return blame(error, rule)
                continue
            try:
                list(self.compiler.claims(rule, ())(memory.state, [()]))
            except Error:
                return blame(error, rule)
        return error

    def _count_run(self, state: State) -> None:
        """A block that often runs on certain answers is worth a second compilation, for those alone."""
        self.certain_runs += all(state[read.slot].crisp for read in self.reads)
        if self.certain_runs >= _RUNS_BEFORE_SPECIALISING and self._can_be_certain():
            make = partial(compile_certain, self.compiler, self.outcomes, self.reads)
            self.run_certain = self.compiler.once((self, "certain"), make)

    def _can_be_certain(self) -> bool:
        if self.timed or not self.compiler.scalars.issuperset(self.reads):
            return False
        nodes = p.walk(*(rule.condition for attribute in self.outputs for rule in attribute.rules))
        return all(node.crisp and not node.foreign and type(node) is not p.Aggregate for node in nodes)

    def verdict(self, memory: WorkingMemory, attribute: Attribute, key: Row) -> Verdict | None:
        outcomes, probe = self.outcomes[self.outputs.index(attribute)], Probe(memory)
        claims = [Claim(rule, YES, probe.strength(rule.condition, {})) for rule in outcomes.rules]
        return outcomes.combiner.settle(claims).verdict


def stated_rule(attribute: Attribute, fact: Fact) -> p.Rule:
    """Beside rules, a stated fact is a rule without a condition."""
    head = p.Atom(attribute, tuple(map(p.Const, fact.row)))
    return p.Rule(name=None, span=fact.span, order=fact.order, head=head, cf=fact.cf, stated=True)


class Inference(Stratum):
    """Attributes that a reasoner provides."""

    def __init__(self, provider: p.Provider, reads: Sequence[Attribute], compiler: Compiler) -> None:
        super().__init__(provider.outputs, reads)
        self.provider = provider
        self.compiler = compiler
        self.read: Callable[..., Sequence[Any]] | None = None

    def update(self, memory: WorkingMemory, changes: Changes | None) -> None:
        state, answers = memory.state, memory.answers
        self.read = self.read or self.compiler.readings(self.provider.reads, ())
        for attribute, belief in zip(self.outputs, self.provider.solver.infer(self.read(state)), strict=True):
            state[attribute.slot] = answers[attribute.slot][()] if attribute.slot in answers else belief
